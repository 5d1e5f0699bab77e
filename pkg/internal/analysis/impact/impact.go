// Package impact says what a change affects: which declarations changed, and
// which entry points and tests can run them.
//
// Changes are found by comparing the tokens of declarations with the base
// revision's, which is never compiled. A seed is a node that may behave
// differently now. A test is selected when it, a fixture, or a framework that
// it starts reaches a seed. To widen is to select every test that can see a
// module, for a change that no chain of calls explains.
//
// Safety comes before size. Not seen: files that git ignores, a document whose
// path nothing spells out, the environment, and a test that depends on what an
// unselected test left behind.
package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/source"
)

// A Result is the effect of one change.
type Result struct {
	// Changed holds the IDs of the declarations that differ, sorted.
	Changed     []string
	Tests       []Test
	EntryPoints []EntryPoint
	// RunAll says that no selection is safe. Tests then holds every test.
	RunAll bool
	// Gaps make the answer incomplete; Notes do not.
	Gaps, Notes []notice.Note
	// Known is every test of the project, selected or not.
	Known []framework.Test

	state *program.Program
}

// A Test is a selected test.
type Test struct {
	framework.Test
	Reason Reason
	// Why leads from the test to a seed, if calls do.
	Why []graph.Edge
}

// A Reason says how a test came to be selected.
type Reason string

// The reasons, most direct first.
const (
	Changed    Reason = "changed"    // the test itself is a seed
	Calls      Reason = "calls"      // it reaches one
	Fixture    Reason = "fixture"    // what the runner calls or makes for it does
	Context    Reason = "context"    // what a container that it starts may call does
	Reflection Reason = "reflection" // it holds an affected class, and uses reflection
	Recorded   Reason = "recorded"   // a recorded run of it met the change, or failed
	Widened    Reason = "widened"    // see the notes
)

// An EntryPoint is one that reaches a seed, other than a test or a fixture.
type EntryPoint struct {
	graph.EntryPoint
	Why []graph.Edge
}

// An Analysis collects a change, and then works out its effect.
type Analysis struct {
	state  *program.Program
	walker *graph.Walker

	changed map[string]bool
	seeds   map[graph.Node]bool
	lost    map[graph.Type]bool // types that have lost a member
	// changedWiring holds the roots in which something changed that a container reads
	// when it starts.
	changedWiring map[*graph.Root]bool
	widened       map[*graph.Root]bool
	// basis holds what the result rests on. Where doubts can alter it, doubted holds
	// their compilations, and assumed the seeds that stand for them.
	basis   *program.Basis
	doubted map[string]bool
	assumed map[graph.Node]bool
	edited  map[*source.File]bool
	records Records // or nil
	runAll  bool
	notes   []notice.Note
	gaps    []notice.Note

	managed map[graph.Type]framework.Managed
	files   map[*source.File]*compiledFile
	marked  map[*outline.Decl]aspects
	sought  map[string]bool // names whose mentions are marked
}

// New starts the analysis of a change to a compiled state.
func New(state *program.Program) *Analysis {
	a := &Analysis{
		state: state, walker: state.Graph.Walker(graph.Options{Safe: true, Possible: graph.WalkConfined}),
		changed: map[string]bool{}, seeds: map[graph.Node]bool{}, lost: map[graph.Type]bool{},
		changedWiring: map[*graph.Root]bool{}, widened: map[*graph.Root]bool{},
		managed: map[graph.Type]framework.Managed{}, files: map[*source.File]*compiledFile{},
		basis: state.NewBasis(), doubted: map[string]bool{}, assumed: map[graph.Node]bool{}, edited: map[*source.File]bool{},
		marked: map[*outline.Decl]aspects{}, sought: map[string]bool{},
	}
	for _, managed := range framework.ManagedTypes(state.Graph) {
		a.managed[managed.Type] = managed
	}
	return a
}

// AddNode adds a method, or a statement, whose code is taken to have changed.
func (a *Analysis) AddNode(n graph.Node) {
	a.changed[n.ID()] = true
	a.seeds[n] = true
	a.basis.AddCode(n)
}

// RunAll gives up on a selection, for the reason that a note gives.
func (a *Analysis) RunAll(format string, args ...any) {
	a.runAll = true
	a.notes = append(a.notes, notice.Notef("run-all", "All tests must run: "+format+".", args...))
}

// Result works out the effect of all that was added.
func (a *Analysis) Result(ctx context.Context) (*Result, error) {
	seeds, reach, err := a.reachWithDoubts(ctx)
	if err != nil {
		return nil, err
	}
	r := &Result{Changed: slices.Sorted(maps.Keys(a.changed)), Known: framework.Tests(a.state.Graph), state: a.state}
	r.EntryPoints = a.entryPoints(reach)
	a.widenForProviders(reach)
	if len(r.Known) == 0 && len(seeds)+len(a.widened) > 0 && a.hasTestSources() {
		a.RunAll("the project has test sources, and no test was found in the compiled code. With --classes, name the tests' classes too")
	}
	a.runAllForDoubts(r.Known)
	if r.Tests, err = a.selectTests(ctx, r.Known, seeds); err != nil {
		return nil, err
	}
	r.RunAll, r.Gaps, r.Notes = a.runAll, a.gaps, a.notes
	return r, nil
}

// entryPoints returns those that reach a seed, and the routes that take or give
// an object whose mapping to JSON or the like does.
func (a *Analysis) entryPoints(reach graph.Reach) (affected []EntryPoint) {
	mapped := a.affectedProperties(reach)
	for _, entry := range a.state.Graph.Model().EntryPoints() {
		if reach.Has(entry.Method.Node()) && !isOfTests(entry) {
			affected = append(affected, EntryPoint{entry, reach.Chain(entry.Method.Node())})
			continue
		}
		if entry.Kind != framework.KindHTTP {
			continue
		}
		for _, name := range symbol.ClassesIn(cmp.Or(entry.Method.Code().Signature(), entry.Method.Descriptor())) {
			if t, _ := entry.Class.Home().Type(name); mapped[t].Valid() {
				affected = append(affected, EntryPoint{entry, chainVia(entry.Method, graph.Reflection, mapped[t], reach)})
				break
			}
		}
	}
	return affected
}

// chainVia returns the chain from a method that a framework calls on behalf of
// another, with that step first.
func chainVia(from graph.Method, kind graph.Kind, called graph.Method, reach graph.Reach) []graph.Edge {
	if called == from {
		return reach.Chain(from.Node())
	}
	line, _ := from.Code().Lines()
	step := graph.Edge{From: from.Node(), To: called.Node(), Declared: called.Node(), Kind: kind, Line: line}
	return append([]graph.Edge{step}, reach.Chain(called.Node())...)
}

func (a *Analysis) hasTestSources() bool {
	return slices.ContainsFunc(a.state.Sources.Files(), func(f *source.File) bool { return f.Test })
}

func isOfTests(entry graph.EntryPoint) bool {
	return entry.Kind == framework.KindTest || entry.Kind == framework.KindFixture
}

// seed marks methods, which may be synthetic, as behaving differently.
func (a *Analysis) seed(methods ...graph.Method) {
	for _, n := range a.walker.NodesFor(methods...) {
		a.seeds[n] = true
	}
}
