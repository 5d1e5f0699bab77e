package impact

import (
	"context"
	"maps"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/source"
)

// reachWithDoubts walks from the seeds to their callers. Code that the graph may not
// show, and that could call something on the way, is taken to. A file whose words
// say so becomes a seed. For any other such code, every test that can see it is
// selected.
func (a *Analysis) reachWithDoubts(ctx context.Context) (seeds []graph.Node, reach graph.Reach, err error) {
	handled := map[*program.Doubt]bool{}
	for {
		seeds = slices.SortedFunc(maps.Keys(a.seeds), graph.Node.Compare)
		reach, err = a.walker.Reach(ctx, seeds, graph.ToCallers)
		if err != nil || a.basis.Doubtless() {
			return seeds, reach, err
		}
		for n, edge := range reach.Nodes {
			a.basis.AddCallers(n)
			a.basis.AddCaller(edge)
		}
		for _, roots := range []map[*graph.Root]bool{a.widened, a.widenedForFile, a.changedWiring} {
			for root := range roots {
				a.basis.AddUsers(a.state.CompilationOf(root))
			}
		}
		for t := range a.rewired {
			a.basis.AddUsers(a.state.CompilationOf(t.Root()))
		}
		doubts := a.basis.Doubts()
		for _, d := range doubts {
			if !handled[d] && !a.seedFile(d) {
				a.doubted[d.Compilation] = true
			}
			handled[d] = true
		}
		if len(a.seeds) == len(seeds) {
			a.gaps = append(a.gaps, program.NotesOf(doubts)...)
			return seeds, reach, nil
		}
	}
}

// seedFile reports whether a doubt could be narrowed to the methods of one file.
func (a *Analysis) seedFile(d *program.Doubt) bool {
	if !d.ByName() || a.edited[d.File] {
		return false
	}
	classes := a.state.ClassesOf(d.File)
	for _, t := range classes {
		for _, n := range a.walker.NodesFor(slices.Collect(t.Methods())...) {
			if !a.seeds[n] {
				a.assumed[n] = true
			}
			a.seedNode(n)
		}
	}
	return len(classes) > 0
}

func (a *Analysis) seesDoubt(compilation string) bool {
	for id := range a.doubted {
		if a.state.Sees(compilation, id) {
			return true
		}
	}
	return false
}

// runAllForDoubts gives up on a selection if doubts have selected every test, or
// tests that have no class to be named by.
func (a *Analysis) runAllForDoubts(known []framework.Test) {
	if len(a.doubted) == 0 || a.runAll {
		return
	}
	spared := slices.ContainsFunc(known, func(test framework.Test) bool { return !a.seesDoubt(a.state.CompilationOf(test.Class.Root())) })
	compiled := map[*source.File]bool{}
	for t := range a.state.Graph.Types(graph.Project) {
		if file, ok := a.state.FileOf(t); ok {
			compiled[file] = true
		}
	}
	unnamed := slices.ContainsFunc(a.state.Sources.Files(), func(file *source.File) bool {
		return file.Test && !compiled[file] && file.MayDeclareTypes() && a.seesDoubt(file.Compilation)
	})
	if !spared || unnamed {
		a.RunAll("the index is incomplete, as the other notes say")
	}
}
