package linkage

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/index/store"
)

// A loader indexes classpath entries for one test.
type loader struct {
	t     *testing.T
	index *index.Index
}

func newLoader(t *testing.T) loader {
	s, err := store.Open(t.TempDir())
	fixture.Check(t, err)
	ix := index.New(s, fixture.Cached(t, "jdk-indexes", func(string) {}), framework.Watch())
	t.Cleanup(func() {
		fixture.Check(t, ix.Close())
		fixture.Check(t, s.Close())
	})
	return loader{t, ix}
}

func (l loader) version(path string) Version {
	roots, _, err := l.index.Load(l.t.Context(), []index.Entry{{Path: path}}, index.Options{Release: 17})
	fixture.Check(l.t, err)
	return Version{&graph.Root{Path: path, Origin: graph.Library, Units: roots[0][0].Units}, roots[0][0].OpenClasses}
}

// roots returns those of the project's folders, then the libraries', then the JDK's.
func (l loader) roots(own []string, libraries ...string) (roots []*graph.Root) {
	for i, path := range slices.Concat(own, libraries) {
		if roots = append(roots, l.version(path).Root); i < len(own) {
			roots[i].Origin = graph.Project
		}
	}
	jdk, err := l.index.JDK(l.t.Context(), fixture.JDK(l.t, "17"), index.Options{})
	fixture.Check(l.t, err)
	return append(roots, &graph.Root{Origin: graph.JDK, Units: jdk.Root.Units})
}

func (l loader) snapshot(app string, libraries ...string) *graph.Snapshot {
	return graph.New(l.roots([]string{app}, libraries...), nil)
}

func unpack(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	fixture.Check(t, err)
	return fixture.Unpack(t, string(text))
}

func classpath(entries ...string) string {
	return strings.Join(entries, string(filepath.ListSeparator))
}

// failuresOnJVM runs each class of app, and returns the linkage error of those that throw one.
func failuresOnJVM(t *testing.T, app string, libraries ...string) map[string]string {
	failures, ran := map[string]string{}, 0
	for line := range strings.Lines(fixture.Java(t, "testdata", "-cp", classpath(append(libraries, app)...), "Run.java", app)) {
		name, outcome, _ := strings.Cut(strings.TrimSpace(line), " ")
		if outcome == "ok" {
			ran++
		} else {
			failures[name] = outcome
		}
	}
	if t.Logf("on the JVM, %d uses run and %d fail", ran, len(failures)); ran == 0 {
		t.Fatal("nothing runs")
	}
	return failures
}

// compareWithJVM checks that the findings are in exactly the classes that fail, and
// that each failure is the one that a finding foretells.
func compareWithJVM(t *testing.T, findings []Finding, failures map[string]string) {
	t.Helper()
	errorsOf := map[Problem]string{
		MissingClass: "NoClassDefFoundError", MissingMethod: "NoSuchMethodError", MissingField: "NoSuchFieldError",
		Inaccessible: "IllegalAccessError VerifyError", Final: "IllegalAccessError IncompatibleClassChangeError",
		Abstract: "AbstractMethodError InstantiationError", Incompatible: "IncompatibleClassChangeError AbstractMethodError VerifyError",
	}
	foretold := map[string]bool{}
	for _, f := range findings {
		name, _, _ := strings.Cut(strings.TrimPrefix(f.Type.Name(), "app."), "$")
		if failures[name] == "" {
			t.Errorf("%s runs, but: %s", name, f.Message())
		}
		foretold[name] = foretold[name] || slices.Contains(strings.Fields(errorsOf[f.Problem]), failures[name])
	}
	for name, thrown := range failures {
		if !foretold[name] {
			t.Errorf("%s throws %s, and no finding says so", name, thrown)
		}
	}
}
