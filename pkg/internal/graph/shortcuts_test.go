package graph_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// springCore has much reflection of every sort.
func springCore(t *testing.T) *graph.Snapshot {
	return snapshotOf(t, fixture.Artifact(t, "org.springframework:spring-core:6.2.19"))
}

func sampleOf[T any](all []T, size int) []T {
	rand.New(rand.NewPCG(7, 8)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	if fixture.Long() {
		size *= 10
	}
	return all[:min(size, len(all))]
}

// A walker that has been asked much reads all references and groups the guesses.
func TestALongWalkFindsWhatAShortOneDoes(t *testing.T) {
	t.Parallel()
	snapshot := springCore(t)
	var all []graph.Node
	for class := range snapshot.Types(graph.Project) {
		all = append(all, methodsOf(class)...)
	}
	for _, options := range []graph.Options{{Possible: graph.ListPossible}, {Possible: graph.WalkConfined, Safe: true}} {
		used, edges := snapshot.Walker(options), 0
		for _, n := range all {
			used.Callers(n)
		}
		for _, n := range sampleOf(slices.Clone(all), 100) {
			got, want := used.Callers(n), snapshot.Walker(options).Callers(n)
			if edges += len(want); !slices.Equal(got, want) {
				t.Errorf("%+v: %s has %d callers after many questions, and %d at first", options, n.ID(), len(got), len(want))
			}
		}
		if edges < 100 {
			t.Errorf("%+v: the sample has only %d callers", options, edges)
		}
	}
}

// Towards callees a guess finds all that it may run, and towards callers one method at a time.
func TestDirectionsAgreeOnReflection(t *testing.T) {
	t.Parallel()
	snapshot := springCore(t)
	for _, options := range []graph.Options{{Possible: graph.WalkConfined}, {Wide: true}} {
		var possible []graph.Edge
		forward := snapshot.Walker(options)
		for _, class := range snapshot.Tagged(segment.TagOpenReflection, "") {
			for _, n := range methodsOf(class) {
				possible = append(possible, sampleOf(slices.DeleteFunc(forward.Callees(n), func(e graph.Edge) bool { return e.Kind != graph.Possible }), 8)...)
			}
		}
		backward := snapshot.Walker(options)
		for _, edge := range possible {
			if !slices.Contains(backward.Callers(edge.To), edge) {
				t.Errorf("%+v: the callers of %s lack %s at line %d", options, edge.To.ID(), edge.From.ID(), edge.Line)
			}
		}
		if len(possible) < 20 {
			t.Errorf("%+v: only %d calls are possible", options, len(possible))
		}
	}
}

func TestEdgesThatAreOnlyCountedAreTheSame(t *testing.T) {
	t.Parallel()
	snapshot := springCore(t)
	type found struct {
		graph.Edge
		depth int
	}
	collect := func(onlyCounts func() bool) (ordered []found, counted map[found]int) {
		w := snapshot.Walker(graph.Options{Possible: graph.ListPossible, MaxTraced: 50, OnlyCounts: onlyCounts})
		start := node(t, snapshot, "org.springframework.util.Assert#notNull(java.lang.Object,java.lang.String)")
		counted = map[found]int{}
		fixture.Check(t, w.Walk(t.Context(), []graph.Node{start}, graph.ToCallers, 0, func(edge graph.Edge, depth int) bool {
			counted[found{edge, depth}]++
			ordered = append(ordered, found{edge, depth})
			return true
		}))
		return ordered, counted
	}
	inOrder, want := collect(nil)
	inAnyOrder, got := collect(func() bool { return true })
	if !maps.Equal(got, want) || slices.Equal(inOrder, inAnyOrder) {
		t.Errorf("%d edges are counted and %d listed, or no order was spared", len(inAnyOrder), len(inOrder))
	}
}

func TestAWalkSaysWhenItLeftReceiversUntraced(t *testing.T) {
	t.Parallel()
	snapshot := snapshotOf(t, fixture.Javac(t, fixture.Unpack(t, `
-- p/All.java --
package p;
class End { static void end() {} }
class Near implements Runnable { public void run() { End.end(); } }
class RunsNear { static void run(Runnable job) { job.run(); } }
class GivesNear { static void give() { RunsNear.run(new Near()); } }
class Far implements java.util.concurrent.Callable<Object> { public Object call() { GivesNear.give(); return null; } }
class RunsFar { static void run(java.util.concurrent.Callable<?> job) throws Exception { job.call(); } }
class GivesFar { static void give() throws Exception { RunsFar.run(new Far()); } }
`)))
	for classes, wantsFar := range map[int]bool{0: true, 1: false} {
		w := snapshot.Walker(graph.Options{Possible: graph.ListPossible, MaxTracedClasses: classes})
		edges := walk(t, w, node(t, snapshot, "p.End#end()"), graph.ToCallers, 0)
		from := func(class string) bool {
			return slices.ContainsFunc(edges, func(e graph.Edge) bool { return e.From.Type().Name() == class })
		}
		if !from("p.RunsNear") || from("p.RunsFar") != wantsFar || w.Gaps.Untraced == wantsFar {
			t.Errorf("with %d classes: near %t, far %t, and the gap is %t", classes, from("p.RunsNear"), from("p.RunsFar"), w.Gaps.Untraced)
		}
	}
}
