package framework

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const platformSuite = "org.junit.platform.suite.api."

// plainLibraries run or read only the code that they are handed. The list narrows
// a selection: any other library may find the project's classes by itself.
var plainLibraries = []string{
	"java.", "jdk.", "sun.", "com.sun.", "jakarta.", "org.w3c.", "org.xml.", "kotlin.", "scala.", "groovy.", "org.codehaus.groovy.", "lombok.", "[",
	"org.junit.", "junit.", "org.testng.", "org.opentest4j.", "org.junitpioneer.", "junitparams.", "com.tngtech.java.junit.dataprovider.", "net.jqwik.",
	"org.mockito.", "org.easymock.", "org.jmock.", "org.powermock.", "mockit.", "io.mockk.", "org.assertj.", "org.hamcrest.", "org.awaitility.",
	"com.google.common.", "com.google.testing.", "org.apache.commons.", "org.slf4j.", "org.apache.logging.", "ch.qos.logback.",
	"org.testcontainers.", "com.github.tomakehurst.wiremock.", "okhttp3.mockwebserver.", "mockwebserver3.", "uk.org.webcompere.systemstubs.",
	"com.fasterxml.jackson.", "tools.jackson.", "com.google.gson.", "org.springframework.", "reactor.", "io.reactivex.",
}

// isUnknown reports whether a name is that of a library's class, or a missing one,
// of which nothing is known.
func isUnknown(from graph.Type, name string) bool {
	if hasAnyPrefix(standard(name), plainLibraries...) || isContainer(name) {
		return false
	}
	t, found := from.Home().Type(name)
	return !found || t.Origin() == graph.Library
}

// extendsUnknown is isUnknown for a class and, if it is the project's, its supertypes.
func extendsUnknown(from graph.Type, name string) bool {
	t, found := from.Home().Type(name)
	if !found || !own(t) {
		return isUnknown(from, name)
	}
	for _, super := range t.Ancestors() {
		if class := super.Class(); own(super) && class.Super() != "" && isUnknown(t, class.Super()) {
			return true
		}
	}
	return false
}

// unknownPlugIn returns a runner, an engine's annotation, an extension, a rule or a
// superclass of a test class that is not known, or "". With a valid method, it looks
// at that method's annotations instead.
func (p *project) unknownPlugIn(t graph.Type, m graph.Method) string {
	if !m.Valid() && extendsUnknown(t, t.Name()) {
		return t.Class().Super()
	}
	for _, super := range onlyOwn(slices.Clone(t.Ancestors())) {
		written := "" // the last annotation that is not the platform's own
		for _, u := range p.usesIn(super) {
			if u.method != m {
				continue
			}
			_, found := t.Home().Type(u.name)
			switch {
			case u.name == extendWith || u.name == runWith || u.name == testNG+"Listeners":
				for _, name := range u.texts("value") {
					if extendsUnknown(t, name) {
						return name
					}
				}
			case u.name == testable && !m.Valid() && written != "":
				return written
			case !isUnknown(t, u.name) || hasAnyPrefix(standard(u.name), inert...):
			case !found:
				return u.name
			default:
				written = u.name
			}
		}
		for i := range super.Class().NumFields() {
			field := super.Class().Field(i)
			plugged := slices.ContainsFunc(field.Annotations(), func(a segment.Annotation) bool {
				return a.Type == junit4+"Rule" || a.Type == junit4+"ClassRule" || a.Type == jupiter+"extension.RegisterExtension"
			})
			for _, name := range symbol.ClassesIn(field.Descriptor()) {
				if plugged && !m.Valid() && extendsUnknown(t, name) {
					return name
				}
			}
		}
	}
	return ""
}

// renamesTests reports whether t's runner may know its tests by other names than
// their methods', as Parameterized does.
func (p *project) renamesTests(t graph.Type) bool {
	runner, custom := p.onType(t.Ancestors(), runWith)
	if !custom {
		return t.Extends(junit3Case)
	}
	return !hasAnyPrefix(runner.text("value"), junit4+"runners.JUnit4", junit4+"runners.BlockJUnit4ClassRunner", "org.mockito.", "org.springframework.")
}

// findsOwnFixtures reports whether t's runner may call methods of t by conventions of its own.
func (p *project) findsOwnFixtures(t graph.Type) bool {
	runner, custom := p.onType(t.Ancestors(), runWith)
	return custom && p.renamesTests(t) && !strings.HasPrefix(runner.text("value"), junit4)
}

// isSuite reports whether t has a runner run the tests of other classes.
func (p *project) isSuite(t graph.Type) bool {
	if runner, ok := p.onType(t.Ancestors(), runWith); ok {
		return slices.Contains([]string{"Suite", "Enclosed", "Categories", "AllTests", "JUnitPlatform"}, symbol.SimpleName(runner.text("value")))
	}
	return p.has(t, platformSuite+"Suite") ||
		slices.ContainsFunc(named(members(t), "suite"), func(m graph.Method) bool { return m.Descriptor() == "()Ljunit/framework/Test;" })
}

// unlistedTests returns a test for each class that a runner may take, and that is
// not among those whose tests are known.
func (p *project) unlistedTests(listed map[graph.Type]bool) (tests []Test) {
	for t := range p.Types(graph.Project) {
		name := simpleName(t)
		likeTest := strings.HasPrefix(name, "Test") || slices.ContainsFunc([]string{"Test", "Tests", "TestCase", "IT", "ITCase", "Spec", "Suite"},
			func(suffix string) bool { return strings.HasSuffix(name, suffix) })
		if listed[t] || !t.Root().Test && !likeTest || !concrete(t) || !standalone(t) || len(constructors(t)) == 0 {
			continue
		}
		test := Test{Class: t, Top: t, Method: constructors(t)[0], Whole: true, Suite: p.isSuite(t), Unknown: p.unknownPlugIn(t, graph.Method{})}
		runner, marked := p.onType(t.Ancestors(), runWith, testable)
		selectsClasses := p.has(t, platformSuite+"SelectClasses", platformSuite+"SelectPackages") && !p.has(t, platformSuite+"IncludeEngines")
		switch {
		case test.Unknown != "":
		case p.has(t, platformSuite+"Suite") && !selectsClasses:
			test.Unknown = platformSuite + "Suite"
		case marked && !test.Suite && runner.name == runWith && p.findsOwnFixtures(t):
			test.Unknown = runner.text("value")
		}
		// With no jar, only its name tells a test from a helper.
		hidden := likeTest && t.Root().Test && slices.ContainsFunc(t.Ancestors(), func(super graph.Type) bool {
			return own(super) && super.Class().IsAnnotated()
		}) && len(p.Named(test.Unknown)) == 0
		if test.Suite || test.Unknown != "" && (marked || hidden) {
			test.Fixtures, test.Context = members(t), p.startsContext(t)
			tests = append(tests, test)
		}
	}
	return tests
}

// tagsOf returns the tags, categories and groups of a test.
func (p *project) tagsOf(chain []graph.Type, m graph.Method) (tags []string) {
	add := func(u use) {
		switch u.name {
		case jupiter + "Tag":
			tags = appendNew(tags, strings.TrimSpace(u.text("value")))
		case testNGTest:
			tags = appendNew(tags, u.texts("groups")...)
		case junit4 + "experimental.categories.Category":
			for _, name := range u.texts("value") {
				tags = appendNew(tags, name)
				if category, ok := m.Type.Home().Type(name); ok {
					for _, super := range onlyOwn(slices.Clone(category.Ancestors())) {
						tags = appendNew(tags, super.Name())
					}
				}
			}
		}
	}
	for u := range p.usesOn(chain, m) {
		add(u)
	}
	return tags
}

// usesOn yields the annotations of some classes and their ancestors, and of one method.
func (p *project) usesOn(chain []graph.Type, m graph.Method) iter.Seq[use] {
	return func(yield func(use) bool) {
		for _, t := range chain {
			for _, super := range t.Ancestors() {
				for _, u := range p.usesIn(super) {
					if u.method.Valid() && super != m.Type {
						break
					}
					if (!u.method.Valid() || u.method == m) && !yield(u) {
						return
					}
				}
			}
		}
	}
}

// linkDependencies fills in Needs: what TestNG's annotations name, and for a class
// whose tests run in a fixed order, and so may share state, all of them.
func (p *project) linkDependencies(tests []Test) {
	byClass := map[graph.Type][]int{}
	for i, test := range tests {
		byClass[test.Class] = append(byClass[test.Class], i)
	}
	for i := range tests {
		test := &tests[i]
		var methods, groups []string
		for _, super := range onlyOwn(slices.Clone(test.Class.Ancestors())) {
			for _, u := range p.usesIn(super) {
				applies := !u.method.Valid() || u.method.Name() == test.Method.Name() || u.name != testNGTest
				switch {
				case u.name == jupiter+"TestMethodOrder" && !strings.HasSuffix(u.text("value"), "$Random"), u.name == junit4+"FixMethodOrder",
					u.name == testNGTest && u.text("priority") != "":
					test.Needs = slices.Clip(byClass[test.Class])
				case applies && strings.HasPrefix(u.name, testNG):
					methods, groups = append(methods, u.texts("dependsOnMethods")...), append(groups, u.texts("dependsOnGroups")...)
				}
			}
		}
		if len(methods)+len(groups) == 0 {
			continue
		}
		isMethod, isGroup := matcherOf(methods), matcherOf(groups)
		for j, other := range tests {
			name := other.Method.Name()
			byName := other.Class == test.Class && isMethod(name) || isMethod(other.Class.Name()+"."+name) || isMethod(other.Method.Type.Name()+"."+name)
			if test.Class.Home().Holds(other.Class) && (byName || slices.ContainsFunc(other.Tags, isGroup)) {
				test.Needs = append(test.Needs, j)
			}
		}
	}
}

// matcherOf takes names that may be regular expressions. One that cannot be read matches all.
func matcherOf(patterns []string) func(string) bool {
	compiled, err := regexp.Compile("^(?:" + strings.Join(patterns, "|") + ")$")
	return func(name string) bool {
		return err != nil || slices.Contains(patterns, name) || compiled.MatchString(name)
	}
}
