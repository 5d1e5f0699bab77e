package graph_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
)

// tangle returns a seeded program with many targets to a call, and its methods.
func tangle(t *testing.T) (*graph.Snapshot, []graph.Node) {
	const classes = 40
	random := rand.New(rand.NewPCG(1, 2))
	var source strings.Builder
	source.WriteString("-- p/All.java --\npackage p;\ninterface A { void a(); }\ninterface B<T> { void b(T t); }\nclass S { static A a; static B<String> b; }\n")
	body := func() string {
		other := fmt.Sprint("C", random.IntN(classes))
		calls := []string{"", "", "S.a.a();", "S.b.b(null);", other + ".s();", other + ".s();", "new " + other + "().own();",
			"S.a = " + other + "::s;", "S.a = () -> " + other + ".s();"}
		return calls[random.IntN(len(calls))] + calls[random.IntN(2)*random.IntN(len(calls))]
	}
	for i := range classes {
		fmt.Fprintf(&source, "class C%d implements %s { public void a() {%s}\n public void b(String s) {%s}\n static void s() {%s}\n void own() {%s} }\n",
			i, []string{"A", "B<String>"}[i%2], body(), body(), body(), body())
	}
	snapshot := snapshotOf(t, fixture.Javac(t, fixture.Unpack(t, source.String())))
	var all []graph.Node
	for class := range snapshot.Types(graph.Project) {
		all = append(all, methodsOf(class)...)
	}
	return snapshot, all
}

// firstEdges is a Reach that visits every edge.
func firstEdges(t *testing.T, w *graph.Walker, start graph.Node, direction graph.Direction) map[graph.Node]graph.Edge {
	first := map[graph.Node]graph.Edge{start: {}}
	fixture.Check(t, w.Walk(t.Context(), []graph.Node{start}, direction, 0, func(edge graph.Edge, _ int) bool {
		if _, seen := first[direction.Far(edge)]; !seen {
			first[direction.Far(edge)] = edge
		}
		return true
	}))
	return first
}

// countPaths counts the paths of at most so many calls, from the plain edges of Callees.
func countPaths(w *graph.Walker, trail []graph.Node, end graph.Node, calls int) (count int) {
	joined := map[graph.Node]bool{}
	for _, edge := range w.Callees(trail[len(trail)-1]) {
		left := calls
		if edge.Kind != graph.Contains {
			left--
		}
		switch {
		case joined[edge.To] || left < 0 || calls == 0:
		case edge.To == end:
			count++
		case !slices.Contains(trail, edge.To):
			count += countPaths(w, append(slices.Clip(trail), edge.To), end, left)
		}
		joined[edge.To] = true
	}
	return count
}

func TestSharedWalksAgreeWithPlainEdges(t *testing.T) {
	t.Parallel()
	snapshot, all := tangle(t)
	checkBothDirections(t, snapshot, slices.Collect(snapshot.Types(graph.Project)))
	w, random := snapshot.Walker(graph.Options{Safe: true}), rand.New(rand.NewPCG(3, 4))
	isOwn := func(n graph.Node) bool { return n.Method.Name() == "own" }
	called, err := w.CalledFrom(t.Context(), all, isOwn)
	fixture.Check(t, err)
	paths := 0
	for _, i := range random.Perm(len(all))[:60] {
		start := all[i]
		for _, direction := range []graph.Direction{graph.ToCallees, graph.ToCallers} {
			reach, err := w.Reach(t.Context(), []graph.Node{start}, direction)
			fixture.Check(t, err)
			want := firstEdges(t, w, start, direction)
			if len(reach.Nodes) != len(want) {
				t.Errorf("%s reaches %d nodes, want %d", start.ID(), len(reach.Nodes), len(want))
			}
			for n, edge := range want {
				if reach.Nodes[n] != edge || reach.Distance(n) != len(reach.Chain(n)) {
					t.Errorf("%s reaches %s by another edge, or at another distance", start.ID(), n.ID())
				}
			}
		}
		callers := walk(t, w, start, graph.ToCallers, 0)
		if want := slices.ContainsFunc(callers, func(e graph.Edge) bool { return isOwn(e.From) }); want && !called[start] ||
			called[start] && !want && !slices.ContainsFunc(callers, func(e graph.Edge) bool { return e.From.Lambda() != "" }) {
			t.Errorf("CalledFrom says %t of %s", called[start], start.ID())
		}
		if len(callers) == 0 {
			continue
		}
		const depth = 3
		from := callers[random.IntN(min(len(callers), 50))].From
		found, more, err := w.Paths(t.Context(), []graph.Node{from}, []graph.Node{start}, depth, 1<<20)
		fixture.Check(t, err)
		byLength := func(a, b []graph.Edge) int { return len(a) - len(b) }
		if want := countPaths(w, []graph.Node{from}, start, depth); len(found) != want || more || !slices.IsSortedFunc(found, byLength) {
			t.Errorf("%d paths from %s to %s, want %d in order of length", len(found), from.ID(), start.ID(), want)
		}
		paths += len(found)
	}
	if paths == 0 || len(called) == 0 || len(called) == len(all) {
		t.Errorf("the program has %d paths, and %d of %d methods are called", paths, len(called), len(all))
	}

	taken, err := w.Explore(t.Context(), all, func(graph.Edge) bool { return true }, func(graph.Node) {})
	fixture.Check(t, err)
	for _, end := range all {
		last := w.Callers(end)
		up, err := w.Reach(t.Context(), []graph.Node{end}, graph.ToCallers)
		fixture.Check(t, err)
		missed := len(slices.DeleteFunc(slices.Clone(all), func(n graph.Node) bool { return n == end || !up.Has(n) }))
		taken.Chains(all, last, func(start graph.Node, shortest func() []graph.Edge) {
			if chain := shortest(); !start.Encloses(chain[0].From) || chain[len(chain)-1].To != end {
				t.Errorf("the chain from %s to %s has other ends", start.ID(), end.ID())
			}
			if start != end {
				missed--
			}
		})
		if missed != 0 {
			t.Errorf("the chains to %s are %d too few", end.ID(), missed)
		}
	}
}

func TestAWalkEndsAtItsMemoryLimit(t *testing.T) {
	snapshot := graph.New([]*graph.Root{jdkRoot(t)}, nil)
	all := methodsOf(snapshot.Named("java.util.Arrays")[0])
	t.Setenv("JATLAS_WALK_MB", "4")
	var held [][]byte
	w := snapshot.Walker(graph.Options{})
	var err error
	for round := 0; err == nil && round < 4; round++ {
		err = w.Walk(t.Context(), all, graph.ToCallees, 0, func(graph.Edge, int) bool { return true })
		held = append(held, make([]byte, 8<<20))
		runtime.GC()
	}
	runtime.KeepAlive(held)
	if err == nil || notice.AsError(err).Code != "walk-too-large" {
		t.Fatalf("the walk ended with %v", err)
	}
	_, err = snapshot.Walker(graph.Options{}).Reach(t.Context(), all, graph.ToCallees)
	fixture.Check(t, err)
}

// crowd returns a program with so many methods that a guess has several bundles, and a
// search for paths can end early.
func crowd(t *testing.T) *graph.Snapshot {
	const classes, methods = 90, 30
	random := rand.New(rand.NewPCG(5, 6))
	var source strings.Builder
	source.WriteString("-- p/All.java --\npackage p;\n")
	for i := range classes {
		fmt.Fprintf(&source, "class C%d { static Object made = new Object();\n", i)
		for m := range methods {
			fmt.Fprintf(&source, " public static void m%d() {", m)
			for range 4 {
				fmt.Fprintf(&source, " C%d.m%d();", random.IntN(classes), random.IntN(methods))
			}
			source.WriteString(" }\n")
		}
		if i < 2 {
			fmt.Fprintf(&source, ` static void find(String name, boolean known) throws Exception {
				C%d.m0(); (known ? C7.class : Class.forName(name)).getMethod("m" + name); }`, i+40)
		}
		source.WriteString("}\n")
	}
	return snapshotOf(t, fixture.Javac(t, fixture.Unpack(t, source.String())))
}

func TestLargeWalksAgreeWithPlainEdges(t *testing.T) {
	t.Parallel()
	snapshot := crowd(t)
	for _, id := range []string{"p.C0", "p.C1"} {
		w, site := snapshot.Walker(graph.Options{Wide: true, Scope: graph.All}), node(t, snapshot, id+"#find(java.lang.String,boolean)")
		walked, plain := map[graph.Edge]int{}, map[graph.Edge]int{}
		named := map[graph.Node]bool{}
		for _, edge := range walk(t, w, site, graph.ToCallees, 1) {
			walked[edge]++
		}
		for _, edge := range w.Callees(site) {
			if plain[edge]++; edge.Kind != graph.Possible {
				continue
			}
			if !slices.Contains(w.Callers(edge.To), edge) {
				t.Errorf("the callers of %s lack %s", edge.To.ID(), site.ID())
			}
			if strings.HasPrefix(edge.To.Method.Name(), "m") {
				named[edge.To] = true
			}
		}
		if !maps.Equal(walked, plain) || len(named) != 90*30 {
			t.Errorf("%s has %d edges in a walk and %d alone, with %d methods by name", id, len(walked), len(plain), len(named))
		}
	}

	from := []graph.Node{node(t, snapshot, "p.C5#m0()")}
	near := slices.DeleteFunc(walk(t, snapshot.Walker(graph.Options{}), from[0], graph.ToCallees, 2), func(e graph.Edge) bool { return e.Kind != graph.Direct })
	to := []graph.Node{near[len(near)-1].To}
	w := snapshot.Walker(graph.Options{Asked: to})
	const most = 3
	few, more, err := w.Paths(t.Context(), from, to, 0, most)
	fixture.Check(t, err)
	if len(few) != most || !more {
		t.Fatalf("%d paths, and more is %t", len(few), more)
	}
	longest := len(few[most-1])
	shorter := slices.IndexFunc(few, func(path []graph.Edge) bool { return len(path) == longest })
	if want := countPaths(w, from, to[0], longest-1); shorter != want || countPaths(w, from, to[0], longest) < most {
		t.Errorf("%d paths have fewer than %d calls, want %d", shorter, longest, want)
	}
}
