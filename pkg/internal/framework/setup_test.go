package framework_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/index/store"
)

func joinPaths(paths ...string) string { return strings.Join(paths, string(filepath.ListSeparator)) }

// frameworkJars returns the real frameworks, as Maven resolves testdata/pom.xml.
func frameworkJars(t *testing.T, mavenArgs ...string) []string {
	return jarsOf(t, "testdata/pom.xml", mavenArgs...)
}

func jarsOf(t *testing.T, path string, mavenArgs ...string) []string {
	pom, err := os.ReadFile(path)
	fixture.Check(t, err)
	dir := fixture.Cached(t, "frameworks-"+fixture.Key(append(mavenArgs, string(pom))...), func(dir string) {
		fixture.Write(t, dir, "pom.xml", string(pom))
		fixture.Output(t, fixture.Maven(t, dir, append(mavenArgs, "-q", "-Dmdep.outputFile=classpath",
			"org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath")...))
	})
	classpath, err := os.ReadFile(filepath.Join(dir, "classpath"))
	fixture.Check(t, err)
	return filepath.SplitList(string(classpath))
}

// oracles returns the classes of the programs that ask the frameworks themselves.
func oracles(t *testing.T) string {
	jars := frameworkJars(t)
	return fixture.Cached(t, "oracles-"+fixture.Digest(t, "testdata/oracle"), func(dir string) {
		fixture.Check(t, os.CopyFS(dir, os.DirFS(fixture.Javac(t, "testdata/oracle", "-proc:none", "-cp", joinPaths(jars...)))))
	})
}

// A loader makes snapshots over one index.
type loader struct {
	index *index.Index
	jdk   *index.JDK
}

func newLoader(t testing.TB) loader {
	st, err := store.Open(t.TempDir())
	fixture.Check(t, err)
	ix := index.New(st, config.Home(fixture.SharedHome(t)).JDKIndex(), framework.Watch())
	t.Cleanup(func() {
		fixture.Check(t, ix.Close())
		fixture.Check(t, st.Close())
	})
	jdk, err := ix.JDK(t.Context(), fixture.JDK(t, "17"), index.Options{})
	fixture.Check(t, err)
	return loader{ix, jdk}
}

func (l loader) snapshot(t testing.TB, classes, libraries []string) *graph.Snapshot {
	var entries []index.Entry
	for i, path := range slices.Concat(classes, libraries) {
		entries = append(entries, index.Entry{Path: path, Own: i < len(classes)})
	}
	loaded, _, err := l.index.Load(t.Context(), entries, index.Options{})
	fixture.Check(t, err)
	roots := []*graph.Root{{Origin: graph.JDK, Units: l.jdk.Root.Units}}
	for _, root := range slices.Concat(loaded...) {
		origin := graph.Library
		if root.Own {
			origin = graph.Project
		}
		roots = append(roots, &graph.Root{Path: root.Path, Origin: origin, Units: root.Units})
	}
	return graph.New(roots, nil, framework.Known{})
}

// only returns the lines that start with one of the words, sorted.
func only(lines []string, words ...string) []string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		word, _, _ := strings.Cut(line, " ")
		return !slices.Contains(words, word)
	})
	slices.Sort(lines)
	return lines
}

func expectSame(t *testing.T, want, got []string) {
	t.Helper()
	if len(want) == 0 {
		t.Fatal("nothing is expected")
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}
