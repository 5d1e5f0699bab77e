package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// JUnit 5 and 6 have the same annotations.
const (
	jupiter       = "org.junit.jupiter.api."
	jupiterParams = "org.junit.jupiter.params."
	jupiterTest   = jupiter + "Test"
	testTemplate  = jupiter + "TestTemplate"
	nested        = jupiter + "Nested"
	extendWith    = jupiter + "extension.ExtendWith"
	testable      = "org.junit.platform.commons.annotation.Testable"
)

func (p *project) jupiterSuites(heirs []graph.Type) []suite {
	candidates := append(p.bearers(testable), heirs...)
	inner := map[graph.Type][]graph.Type{}
	for _, t := range classesUnder(p.bearers(nested)) {
		if outer, ok := t.Home().Type(t.Class().Outer()); ok && !t.Is(segment.Static|segment.Private|segment.Local|segment.Anonymous) {
			inner[outer] = append(inner[outer], t)
			candidates = append(candidates, outer)
		}
	}
	var suites []suite
	var visit func(outer suite, t graph.Type)
	visit = func(outer suite, t graph.Type) {
		s := p.jupiterSuite(outer, t)
		suites = append(suites, s)
		for _, super := range t.Ancestors() {
			// A nested class that extends its outer one would contain itself.
			if slices.ContainsFunc(inner[super], func(class graph.Type) bool { return slices.Contains(s.chain, class) }) {
				continue
			}
			for _, class := range inner[super] {
				visit(s, class)
			}
		}
	}
	for _, t := range classesUnder(candidates) {
		if standalone(t) {
			visit(suite{}, t)
		}
	}
	return suites
}

// jupiterSuite takes a method for a test only if the declaration that runs
// has the annotation: overriding one switches it off.
func (p *project) jupiterSuite(outer suite, t graph.Type) suite {
	s := suite{chain: append(slices.Clip(outer.chain), t)}
	s.fixtures = append(slices.Clip(outer.fixtures), p.marked(t, jupiter+"BeforeEach", jupiter+"AfterEach", jupiter+"BeforeAll", jupiter+"AfterAll",
		jupiterParams+"BeforeParameterizedClassInvocation", jupiterParams+"AfterParameterizedClassInvocation",
		"org.springframework.test.context.DynamicPropertySource",
		"org.springframework.test.context.transaction.BeforeTransaction", "org.springframework.test.context.transaction.AfterTransaction")...)
	for _, super := range t.Ancestors() {
		// The uses of the class come first, then those of each method together.
		for uses := p.usesIn(super); len(uses) > 0; {
			m, n := uses[0].method, 1
			for n < len(uses) && uses[n].method == m {
				n++
			}
			if !m.Valid() {
				s.fixtures = append(s.fixtures, jupiterFixtures(s.chain, uses[:n])...)
			} else if isJupiterTest(t, m, uses[:n]) {
				s.tests = append(s.tests, testCase{m, jupiterFixtures(s.chain, uses[:n])})
			}
			uses = uses[n:]
		}
	}
	return s
}

func isJupiterTest(t graph.Type, m graph.Method, uses []use) bool {
	has := func(name string) bool { return slices.ContainsFunc(uses, func(u use) bool { return u.name == name }) }
	if !has(testable) || m.Is(segment.Private|segment.Static) {
		return false
	}
	suspends := strings.Contains(m.Descriptor(), "Lkotlin/coroutines/Continuation;)")
	if (has(jupiterTest) || has(testTemplate)) && !returnsVoid(m) && !suspends {
		return false
	}
	running, _ := t.Runs(m)
	return running == m
}

// jupiterFixtures returns what the annotations of one class or method name.
func jupiterFixtures(chain []graph.Type, uses []use) []testFixture {
	var fixtures []testFixture
	for _, u := range uses {
		var references []string
		switch u.name {
		case extendWith, jupiterParams + "provider.ArgumentsSource", jupiter + "DisplayNameGeneration", jupiter + "TestMethodOrder":
			fixtures = append(fixtures, plugIns(u, "value")...)
		case jupiter + "condition.EnabledIf", jupiter + "condition.DisabledIf":
			references = u.texts("value")
		case jupiterParams + "provider.MethodSource":
			if references = u.texts("value"); references == nil && u.method.Valid() {
				references = []string{u.method.Name()}
			}
		case jupiterParams + "provider.FieldSource":
			for _, reference := range u.texts("value") {
				if class, _, ok := strings.Cut(reference, "#"); ok {
					references = append(references, class+"#<clinit>")
				}
			}
		}
		for _, reference := range references {
			name, _, _ := strings.Cut(reference, "(")
			classes := chain
			if class, member, ok := strings.Cut(name, "#"); ok {
				classes, name = ownAmong(chain[0], []string{class}), member
			}
			for _, t := range classes {
				for _, m := range named(members(t), name) {
					if m != u.method {
						fixtures = append(fixtures, testFixture{u.mark(), t, m})
					}
				}
			}
		}
	}
	return fixtures
}
