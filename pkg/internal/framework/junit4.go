package framework

import (
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

const (
	junit4       = "org.junit."
	junit4Test   = junit4 + "Test"
	junit4Theory = junit4 + "experimental.theories.Theory"
	runWith      = junit4 + "runner.RunWith"
	junit3Case   = "junit.framework.TestCase"
)

// junit4Suites keeps a test that is overridden, with or without the annotation.
func (p *project) junit4Suites(heirs []graph.Type) []suite {
	var suites []suite
	listeners := p.runListeners(junit4 + "runner.notification.RunListener")
	for _, t := range classesUnder(append(p.bearers(junit4Test, junit4Theory), heirs...)) {
		ancestors := t.Ancestors()
		runner, custom := p.onType(ancestors, runWith)
		if !standalone(t) || !custom && t.Extends(junit3Case) {
			continue
		}
		s := suite{chain: []graph.Type{t}}
		for _, m := range p.inherited(t, ancestors, junit4Test, junit4Theory) {
			if !s.has(m) {
				s.tests = append(s.tests, testCase{method: m})
			}
		}
		const parameterized, theories = junit4 + "runners.Parameterized$", junit4 + "experimental.theories."
		s.fixtures = p.marked(t, junit4+"Before", junit4+"After", junit4+"BeforeClass", junit4+"AfterClass", junit4+"Rule", junit4+"ClassRule",
			parameterized+"Parameters", parameterized+"BeforeParam", parameterized+"AfterParam", theories+"DataPoint", theories+"DataPoints")
		s.fixtures = append(s.fixtures, keep(listeners, func(f testFixture) bool { return t.Home().Holds(f.class) })...)
		if custom {
			s.fixtures = append(s.fixtures, plugIns(runner, "value")...)
		}
		suites = append(suites, s)
	}
	return suites
}

func (p *project) junit3Suites() []suite {
	var suites []suite
	for _, t := range p.subtypes(junit3Case) {
		if !concrete(t) || !standalone(t) {
			continue
		}
		s := suite{chain: []graph.Type{t}}
		for _, super := range t.Ancestors() {
			for m := range super.Methods() {
				if !strings.HasPrefix(m.Name(), "test") || m.Descriptor() != "()V" || !m.Is(segment.Public) {
					continue
				}
				if running, ok := runs(t, m); ok && !s.has(running) {
					s.tests = append(s.tests, testCase{method: running})
				}
			}
		}
		for _, m := range append(overrides(t), named(members(t), "suite")...) {
			if !s.has(m) {
				s.fixtures = append(s.fixtures, testFixture{m.Name(), t, m})
			}
		}
		suites = append(suites, s)
	}
	return suites
}
