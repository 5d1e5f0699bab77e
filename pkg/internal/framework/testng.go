package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

const (
	testNG       = "org.testng.annotations."
	testNGTest   = testNG + "Test"
	dataProvider = testNG + "DataProvider"
)

// testNGFixtures lists the annotations of methods that run for the tests of
// other classes too.
func testNGFixtures() []string {
	return []string{testNG + "BeforeSuite", testNG + "AfterSuite", testNG + "BeforeTest", testNG + "AfterTest",
		testNG + "BeforeGroups", testNG + "AfterGroups", testNG + "Factory"}
}

func (p *project) testNGSuites(heirs []graph.Type) []suite {
	var global []testFixture
	for u := range p.onMethods(testNGFixtures()...) {
		implementations(u.method, func(t graph.Type, m graph.Method) {
			global = append(append(global, testFixture{u.mark(), t, m}), p.dataProviders(t, u)...)
		})
	}
	for _, u := range p.usesOf(testNG + "Listeners") {
		global = append(global, plugIns(u, "value")...)
	}
	global = append(global, p.runListeners("org.testng.ITestNGListener")...)
	var suites []suite
	for _, t := range classesUnder(append(p.bearers(testNGTest), heirs...)) {
		if !standalone(t) {
			continue
		}
		s := suite{chain: []graph.Type{t}, fixtures: p.marked(t, testNG+"BeforeMethod", testNG+"AfterMethod", testNG+"BeforeClass", testNG+"AfterClass")}
		for _, f := range global {
			if t.Home().Holds(f.class) {
				s.fixtures = append(s.fixtures, f)
			}
		}
		add := func(u use, m graph.Method) {
			if !s.has(m) {
				s.tests = append(s.tests, testCase{m, append(p.dataProviders(t, u), plugIns(u, "retryAnalyzer")...)})
			}
		}
		for u, m := range p.inherited(t, t.Ancestors(), testNGTest) {
			add(u, m)
		}
		for _, m := range members(t) {
			if class, ok := p.onType(m.Type.Ancestors(), testNGTest); ok && p.testByClass(m) {
				if running, ok := runs(t, m); ok {
					add(class, running)
				}
			}
		}
		suites = append(suites, s)
	}
	return suites
}

// testByClass reports whether @Test on its class makes m a test.
func (p *project) testByClass(m graph.Method) bool {
	return m.Is(segment.Public) && returnsVoid(m) && !strings.HasPrefix(m.Name(), "<") &&
		!slices.ContainsFunc(p.usesIn(m.Type), func(u use) bool {
			return u.method == m && hasAnyPrefix(u.name, testNG+"Before", testNG+"After")
		})
}

func (p *project) dataProviders(t graph.Type, test use) []testFixture {
	name := test.text("dataProvider")
	if name == "" {
		return nil
	}
	t = append(ownAmong(t, test.texts("dataProviderClass")), t)[0]
	var fixtures []testFixture
	for u, m := range p.inherited(t, t.Ancestors(), dataProvider) {
		if cmp.Or(u.text("name"), m.Name()) == name {
			fixtures = append(fixtures, testFixture{u.mark(), t, m})
		}
	}
	return fixtures
}
