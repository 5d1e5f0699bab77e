package graph_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// TestRecallOnECJ runs a real program, and checks that what it executed is
// reachable from its main method with the default options.
func TestRecallOnECJ(t *testing.T) {
	t.Parallel()
	jar := fixture.ECJJar(t)
	snapshot := snapshotOf(t, jar)
	sources := fixture.Unzip(t, fixture.Artifact(t, fixture.Lang3+":jar:sources"))
	if !fixture.Long() {
		sources = filepath.Join(sources, "org", "apache", "commons", "lang3", "concurrent")
	}
	const main = "org.eclipse.jdt.internal.compiler.batch.Main"
	executed := touchedMethods(t, snapshot, sources, "-cp", jar, main, "-17", "-nowarn", "-encoding", "UTF-8",
		"-cp", fixture.Artifact(t, fixture.Lang3), "-d", t.TempDir(), ".")

	starts := []graph.Node{node(t, snapshot, main+"#main(java.lang.String[])")}
	reach, err := snapshot.Walker(graph.Options{}).Reach(t.Context(), starts, graph.ToCallees)
	fixture.Check(t, err)
	reached := map[graph.Method]bool{}
	for n := range reach.Nodes {
		reached[n.Body()] = true
	}

	var all, reachable, ran, recalled int
	for class := range snapshot.Types(graph.Project) {
		for m := range class.Methods() {
			// Bridges, accessors and switch tables are never shown; lambdas are.
			if m.Is(segment.Abstract) || m.Generated() && !m.Is(segment.Private) {
				continue
			}
			all++
			if reached[m] {
				reachable++
			}
			if !executed[m] {
				continue
			}
			ran++
			if reached[m] {
				recalled++
			} else {
				t.Errorf("executed but not reachable: %s", m.ID())
			}
		}
	}
	t.Logf("recall %d of %d executed (%.2f%%); %d of %d methods reachable (%.1f%%)",
		recalled, ran, 100*float64(recalled)/float64(ran), reachable, all, 100*float64(reachable)/float64(all))
	const withEverySubtype = 0.917
	if float64(reachable) >= withEverySubtype*float64(all) {
		t.Error("following receivers rules nothing out")
	}
	if ran < 3000 {
		t.Error("too little ran for a real compile")
	}
}

func TestDirectionsAgreeOnECJ(t *testing.T) {
	t.Parallel()
	snapshot := snapshotOf(t, fixture.ECJJar(t))
	classes := slices.Collect(snapshot.Types(graph.Project))
	if !fixture.Long() {
		rand.New(rand.NewPCG(3, 1)).Shuffle(len(classes), func(i, j int) { classes[i], classes[j] = classes[j], classes[i] })
		classes = classes[:6]
	}
	checkBothDirections(t, snapshot, classes)
}
