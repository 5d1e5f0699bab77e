package framework

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Test is one test method on one class. A disabled test counts.
type Test struct {
	// Class is the class that runners name, which may inherit Method.
	Class graph.Type
	// Top is the class to hand to a runner. For a @Nested test it is the
	// outermost one, and may be a subclass of the class that Class is written in.
	Top    graph.Type
	Method graph.Method
	// Fixtures is whatever else the runner calls for this test: constructors,
	// class initializers, set-up and tear-down methods, argument sources and
	// extensions, those of enclosing classes too. Tests share these slices.
	Fixtures []graph.Method
	// Context says that an annotation or a superclass starts a container, which
	// can run any managed type and any entry point that the test's module sees.
	Context bool
	// LeavesOut holds the types that this container is known not to have.
	LeavesOut map[graph.Type]bool
	// Unknown names a runner, an extension or a library through which the test may
	// run or read any code that it can see. It is "" if there is none.
	Unknown string
	// Suite says that it runs the tests of other classes.
	Suite bool
	// Needs holds the places, among all tests, of those that must run with it.
	Needs []int
	// Whole says that the runner may know the test by another name than Method's, so
	// that only its whole class can be asked for.
	Whole bool
	// Platform says that it is written for JUnit Jupiter.
	Platform bool
	// Tags are its tags, categories and groups.
	Tags []string
}

// Name returns that of the method, or "*" for a class whose tests are not known.
func (t Test) Name() string {
	if t.Method.Name() == symbol.Constructor {
		return "*"
	}
	return t.Method.Name()
}

// Tests returns the project's tests, by class. A class that a runner takes and whose
// tests cannot be listed counts as one, with its constructor as Method.
func Tests(s *graph.Snapshot) []Test {
	p := newProject(s)
	var tests []Test
	listed, blind, controllers := map[graph.Type]bool{}, blindness{}, sync.OnceValue(p.scannedControllers)
	for _, suite := range p.suites() {
		class := suite.class()
		shared := Test{Class: class, Top: suite.chain[0], Whole: p.renamesTests(class), Suite: p.isSuite(class)}
		for _, t := range suite.chain {
			listed[t] = true
			shared.Fixtures = slices.Concat(shared.Fixtures, constructors(t), named(members(t), symbol.ClassInitializer))
			shared.Context = shared.Context || p.startsContext(t)
			shared.Unknown = cmp.Or(shared.Unknown, p.unknownPlugIn(t, graph.Method{}))
		}
		if shared.Context {
			shared.LeavesOut = p.leftOutOfSlice(suite.chain, controllers)
		} else if shared.Unknown == "" && len(suite.chain) == 1 {
			shared.Unknown = blind.through(class)
		}
		if p.findsOwnFixtures(class) {
			shared.Fixtures = appendNew(shared.Fixtures, slices.DeleteFunc(members(class), suite.has)...)
		}
		shared.Fixtures = slices.Clip(appendFixtures(shared.Fixtures, suite.fixtures))
		for _, c := range suite.tests {
			test := shared
			test.Method, test.Fixtures, test.Tags = c.method, appendFixtures(shared.Fixtures, c.fixtures), p.tagsOf(suite.chain, c.method)
			test.Unknown = cmp.Or(test.Unknown, p.unknownPlugIn(class, c.method))
			for u := range p.usesOn(suite.chain, c.method) {
				test.Platform = test.Platform || u.name == jupiterTest || u.name == testTemplate || u.name == jupiter+"TestFactory"
				// TestNG's filter goes by the class that declares a method.
				test.Whole = test.Whole || u.name == testNGTest && c.method.Type != class
			}
			tests = append(tests, test)
		}
	}
	p.linkDependencies(tests)
	return append(tests, p.unlistedTests(listed)...)
}

// A suite is one class's tests under one runner.
type suite struct {
	chain    []graph.Type // the enclosing instances' classes, then the class itself
	tests    []testCase
	fixtures []testFixture
}

type testCase struct {
	method   graph.Method
	fixtures []testFixture
}

type testFixture struct {
	label  string
	class  graph.Type
	method graph.Method
}

func (s *suite) class() graph.Type { return s.chain[len(s.chain)-1] }

func (s *suite) has(m graph.Method) bool {
	return slices.ContainsFunc(s.tests, func(test testCase) bool { return test.method == m })
}

func appendFixtures(methods []graph.Method, fixtures []testFixture) []graph.Method {
	for _, f := range fixtures {
		methods = appendNew(methods, f.method)
	}
	return methods
}

func (p *project) suites() []suite {
	// A class can inherit all its tests from a library, and then has no annotation.
	inLibraries := slices.DeleteFunc(p.mayBear(testable, junit4Test, junit4Theory, testNGTest), own)
	heirs := slices.DeleteFunc(classesUnder(inLibraries), func(t graph.Type) bool {
		name := simpleName(t)
		return !t.Root().Test && !strings.Contains(name, "Test") && !strings.HasSuffix(name, "IT")
	})
	suites := slices.Concat(p.jupiterSuites(heirs), p.junit4Suites(heirs), p.junit3Suites(), p.testNGSuites(heirs))
	return slices.DeleteFunc(suites, func(s suite) bool { return len(s.tests) == 0 })
}

func (d *description) tests() {
	enter := func(fixtures []testFixture) {
		for _, f := range fixtures {
			if own(f.method.Type) && f.method.Name() != symbol.Constructor {
				d.enter(KindFixture, f.label, f.class, f.method)
			}
		}
	}
	for _, suite := range d.suites() {
		enter(suite.fixtures)
		for _, test := range suite.tests {
			d.enter(KindTest, simpleName(suite.class())+"#"+test.method.Name(), suite.class(), test.method)
			enter(test.fixtures)
		}
	}
}

// standalone reports whether a runner can instantiate t with no enclosing object.
func standalone(t graph.Type) bool {
	return !t.Is(segment.Private|segment.Anonymous|segment.Local) && (!t.Is(segment.Nested) || t.Is(segment.Static))
}

// marked returns the methods of t that have one of the annotations, as fixtures.
func (p *project) marked(t graph.Type, names ...string) []testFixture {
	var fixtures []testFixture
	for u, m := range p.inherited(t, t.Ancestors(), names...) {
		fixtures = append(fixtures, testFixture{u.mark(), t, m})
	}
	return fixtures
}

// plugIns returns the fixtures in the project's classes that u names, such as
// an extension, a runner or a provider of arguments.
func plugIns(u use, attribute string) []testFixture {
	var fixtures []testFixture
	for _, t := range ownAmong(u.owner, u.texts(attribute)) {
		for _, m := range append(constructors(t), overrides(t)...) {
			fixtures = append(fixtures, testFixture{u.mark(), t, m})
		}
	}
	return fixtures
}

// runListeners returns the fixtures of the listeners that no code makes. A suite file or the build's
// settings may name such a one for every test.
func (p *project) runListeners(base string) (fixtures []testFixture) {
	for _, i := range p.implementersOf("", base) {
		isMade := false
		for _, site := range p.Mentions(i.class.Name()) {
			isMade = isMade || site.Op == segment.OpNew
		}
		if !isMade && standalone(i.class) {
			for _, m := range append(constructors(i.class), overrides(i.class)...) {
				fixtures = append(fixtures, testFixture{"listener", i.class, m})
			}
		}
	}
	return fixtures
}

func returnsVoid(m graph.Method) bool { return strings.HasSuffix(m.Descriptor(), ")V") }

// MarksOnlyATest reports whether an annotation, as source spells it, makes its
// method a test and has no effect on any other.
func MarksOnlyATest(annotation string) bool { return annotation == "Test" }

// OnlyDescribes reports whether an annotation, as source spells it, never makes a method a hook or a mapping.
func OnlyDescribes(annotation string) bool {
	return slices.Contains([]string{"Override", "SuppressWarnings", "SafeVarargs", "Deprecated", "Nullable"}, annotation)
}

// Given returns what runs when the runner or an extension makes objects for a
// test: of its parameters' types, its annotated fields' types, and the classes
// that its annotations name.
func (test Test) Given(walker *graph.Walker) (methods []graph.Method) {
	names := symbol.ClassesIn(test.Method.Descriptor())
	annotated := slices.Clone(test.Method.Code().Annotations())
	for _, t := range slices.Concat(test.Class.Ancestors(), test.Top.Ancestors()) {
		if t.Origin() != graph.Project {
			continue
		}
		annotated = append(annotated, t.Class().Annotations()...)
		for i := range t.Class().NumFields() {
			if field := t.Class().Field(i); len(field.Annotations()) > 0 {
				names = append(names, symbol.ClassesIn(field.Descriptor())...)
			}
		}
	}
	for _, annotation := range annotated {
		names = annotation.AppendTypes(names)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if t, ok := test.Class.Home().Type(name); ok && t.Origin() == graph.Project {
			methods = append(methods, walker.Implied(t)...)
		}
	}
	return methods
}
