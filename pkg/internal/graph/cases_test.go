package graph_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

var compilers = []string{"javac", "ecj"}

// An expectation is one line of a case's header; see testdata/cases/README.md.
type expectation struct {
	text, verb, from, to string
	words                []string
}

var expectationLine = regexp.MustCompile(`(?m)^(call|nocall|reach|noreach) +(\S+) -> (\S+)(.*)$`)

func expectations(header []byte) (all []expectation) {
	for _, match := range expectationLine.FindAllStringSubmatch(string(header), -1) {
		all = append(all, expectation{match[0], match[1], match[2], match[3], strings.Fields(match[4])})
	}
	return all
}

// compileCases leaves each case's classes in NAME/COMPILER/app and /lib.
func compileCases(t *testing.T, cases map[string]*txtar.Archive) string {
	dir := t.TempDir()
	var jobs strings.Builder
	for name, archive := range cases {
		level := "17"
		if match := regexp.MustCompile(`(?m)^release (\d+)`).FindSubmatch(archive.Comment); match != nil {
			level = string(match[1])
		}
		for _, compiler := range compilers {
			out := filepath.Join(dir, name, compiler)
			sources := map[string][]string{}
			for _, file := range archive.Files {
				part := "app"
				if strings.HasPrefix(file.Name, "lib/") {
					part = "lib"
				}
				fixture.Write(t, filepath.Join(dir, name, "src"), file.Name, string(file.Data))
				if strings.HasSuffix(file.Name, ".java") {
					sources[part] = append(sources[part], filepath.Join(dir, name, "src", file.Name))
				} else {
					fixture.Write(t, filepath.Join(out, part), file.Name, string(file.Data))
				}
			}
			fixture.Check(t, os.MkdirAll(filepath.Join(out, "lib"), 0o755))
			for _, part := range []string{"lib", "app"} {
				if len(sources[part]) > 0 {
					flags := []string{compiler, "-g", "-nowarn", "-proc:none", "-source", level, "-target", level,
						"-cp", filepath.Join(out, "lib"), "-d", filepath.Join(out, part)}
					jobs.WriteString(strings.Join(append(flags, sources[part]...), "\t") + "\n")
				}
			}
		}
	}
	fixture.Write(t, dir, "jobs", jobs.String())
	fixture.Java(t, "testdata", "-cp", fixture.ECJJar(t), "CompileAll.java", filepath.Join(dir, "jobs"))
	return dir
}

func TestCases(t *testing.T) {
	t.Parallel()
	cases := map[string]*txtar.Archive{}
	for _, path := range fixture.Files(t, filepath.Join(fixture.Repo(), "testdata", "cases"), ".txtar") {
		archive, err := txtar.ParseFile(path)
		fixture.Check(t, err)
		cases[strings.TrimSuffix(filepath.Base(path), ".txtar")] = archive
	}
	dir := compileCases(t, cases)
	for name, archive := range cases {
		t.Run(name, func(t *testing.T) {
			wanted := expectations(archive.Comment)
			if !slices.ContainsFunc(wanted, func(e expectation) bool { return strings.HasPrefix(e.verb, "no") }) {
				t.Error("the case has no near miss")
			}
			var edges [][]string
			for _, compiler := range compilers {
				out := filepath.Join(dir, name, compiler)
				snapshot := snapshotOf(t, filepath.Join(out, "app"), filepath.Join(out, "lib"))
				for _, e := range wanted {
					if problem := e.check(t, snapshot); problem != "" {
						t.Errorf("%s: %s: %s", compiler, e.text, problem)
					}
				}
				checkBothDirections(t, snapshot, slices.Collect(snapshot.Types(graph.Project)))
				edges = append(edges, projectEdges(t, snapshot))
				if compiler == "javac" {
					checkEntered(t, snapshot, out, wanted)
				}
			}
			if diff := cmp.Diff(edges[0], edges[1]); diff != "" {
				t.Errorf("javac (-) and ECJ (+) differ:\n%s", diff)
			}
		})
	}
}

func (e expectation) check(t *testing.T, snapshot *graph.Snapshot) (problem string) {
	from, to := node(t, snapshot, e.from), node(t, snapshot, e.to)
	options := graph.Options{Wide: slices.Contains(e.words, "wide")}
	if slices.Contains(e.words, "libraries") {
		options.Scope = graph.Libraries
	}
	if slices.Contains(e.words, "possible") {
		options.Possible = graph.ListPossible
	}
	if to.Type().Origin() != graph.Project {
		options.Asked = []graph.Node{to}
	}
	depth := 1
	if strings.HasSuffix(e.verb, "reach") {
		depth = 0
	}
	lists := func(start graph.Node, direction graph.Direction, id string) bool {
		return slices.ContainsFunc(walk(t, snapshot.Walker(options), start, direction, depth), func(edge graph.Edge) bool {
			otherKind := func(word string) bool { return strings.HasPrefix(word, "kind=") && word != "kind="+string(edge.Kind) }
			return direction.Far(edge).ID() == id && !slices.ContainsFunc(e.words, otherKind)
		})
	}
	want := !strings.HasPrefix(e.verb, "no")
	if lists(from, graph.ToCallees, e.to) != want {
		return "callees disagree"
	}
	if e.verb != "noreach" && lists(to, graph.ToCallers, e.from) != want {
		return "callers disagree"
	}
	return ""
}

// checkEntered holds the header itself to a run of the program.
func checkEntered(t *testing.T, snapshot *graph.Snapshot, out string, wanted []expectation) {
	launch := []string{"-cp", "app" + string(filepath.ListSeparator) + "lib", "app.Main"}
	if _, err := os.Stat(filepath.Join(out, "app", "module-info.class")); err == nil {
		launch = []string{"-p", "app", "-m", "app/app.Main"}
	}
	entered := touchedMethods(t, snapshot, out, launch...)
	for _, e := range wanted {
		to := node(t, snapshot, e.to)
		if !strings.HasPrefix(e.verb, "no") && !to.Method.Is(segment.Abstract|segment.Native) && !entered[to.Method] {
			t.Errorf("%s: a run of the program does not enter the callee", e.text)
		}
	}
}

// projectEdges lists who calls whom, with no lines, kinds or lambdas.
func projectEdges(t *testing.T, snapshot *graph.Snapshot) (pairs []string) {
	walker := snapshot.Walker(graph.Options{})
	for class := range snapshot.Types(graph.Project) {
		for _, start := range methodsOf(class) {
			for _, edge := range walk(t, walker, start, graph.ToCallees, 1) {
				pairs = append(pairs, edge.From.ID()+" -> "+edge.To.ID())
			}
		}
	}
	slices.Sort(pairs)
	return slices.Compact(pairs)
}

// checkBothDirections checks that every edge that leaves the classes is also
// found from its other end, under each set of options.
func checkBothDirections(t *testing.T, snapshot *graph.Snapshot, classes []graph.Type) {
	for _, options := range []graph.Options{{}, {Possible: graph.ListPossible}, {Wide: true}, {Scope: graph.Libraries, Safe: true}} {
		walker := snapshot.Walker(options)
		callers := map[graph.Node]map[graph.Edge]bool{}
		for _, class := range classes {
			fixture.Check(t, walker.Walk(t.Context(), methodsOf(class), graph.ToCallees, 1, func(edge graph.Edge, _ int) bool {
				if edge.To.Method.Valid() && edge.To.Method.Generated() {
					t.Errorf("%s shows the synthetic %s", edge.From.ID(), edge.To.ID())
				}
				if callers[edge.To] == nil {
					callers[edge.To] = map[graph.Edge]bool{}
					for _, back := range walker.Callers(edge.To) {
						callers[edge.To][back] = true
					}
				}
				if !callers[edge.To][edge] {
					t.Errorf("%+v: the callers of %s %s lack the %s edge from %s %s at line %d",
						options, edge.To.ID(), edge.To.Lambda(), edge.Kind, edge.From.ID(), edge.From.Lambda(), edge.Line)
				}
				return true
			}))
		}
	}
}
