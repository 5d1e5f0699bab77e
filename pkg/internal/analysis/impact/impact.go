// Package impact says what a change affects: which declarations changed, and
// which entry points and tests can run them.
//
// Changes are found by comparing the tokens of declarations with the base
// revision's, which is never compiled. A seed is a node that may behave
// differently now. A test is selected when it, a fixture, or a framework that
// it starts reaches a seed, and for any change if it uses something that is not
// modelled. To widen is to select every test that can see a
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
	"sync"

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
	// Untested holds the IDs of the changed methods that no test reaches, sorted.
	Untested  []string
	Contracts []Contract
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
	// Excluded says that the build does not hand it to a runner.
	Excluded bool
}

// A Reason says how a test came to be selected.
type Reason string

// The reasons.
const (
	Changed    Reason = "changed"    // the test itself is a seed
	Calls      Reason = "calls"      // it reaches one
	Recorded   Reason = "recorded"   // a recorded run of it met the change, or failed
	Fixture    Reason = "fixture"    // what the runner calls or makes for it reaches one
	Context    Reason = "context"    // what a container that it starts may call does
	Reflection Reason = "reflection" // it holds an affected class, and uses reflection that fits
	Depends    Reason = "depends"    // it must run with another that is selected
	Unmodelled Reason = "unmodelled" // it may run or read any code that it can see
	Widened    Reason = "widened"    // see the notes
)

// reasons lists them, most direct first.
var reasons = []Reason{Changed, Calls, Recorded, Fixture, Context, Reflection, Depends, Unmodelled, Widened}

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
	// diverging holds the seeds that differ only from some places in their code on.
	diverging map[graph.Node]outline.Divergence
	lost      map[graph.Type]bool // types that have lost a member
	// reshaped holds the types whose list of methods differs, and fresh the methods
	// that are new or have another header.
	reshaped map[graph.Type]bool
	fresh    map[graph.Method]bool
	// written holds the methods whose own source changed.
	written   map[graph.Method]bool
	contracts []contract
	// editedRoots holds those with any changed declaration, or a resource that code names.
	editedRoots map[*graph.Root]bool
	// rewired holds the managed types with a member that a container may read differently.
	rewired map[graph.Type]bool
	// changedWiring holds the roots in which something changed that a container reads
	// when it starts.
	changedWiring map[*graph.Root]bool
	widened       map[*graph.Root]bool
	// widenedForFile holds the roots that are widened only for resources, and
	// resources those files. A record can tell which tests read them.
	widenedForFile map[*graph.Root]bool
	resources      []string
	// sources are the Java files that have changed, and existed before and still do. readings
	// are the ways in which a test may read changed code as data.
	sources        []string
	readings       []Reflected
	editedPackages map[string]bool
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

	files  map[*source.File]*compiledFile
	marked map[*outline.Decl]aspects
	sought map[string]bool        // names whose mentions are marked
	hiding map[*compiledFile]bool // files whose classes take others' places

	// What some test runs itself, and the classes that some test may reflect on.
	runByTests       map[graph.Method]bool
	reflectedByTests map[graph.Type]bool

	guessing *graph.Walker // it takes every possible call for an edge

	// These are worked out on first use.
	managed         func() map[graph.Type]framework.Managed
	libraryUse      func() *framework.LibraryUse
	reflective      func() []graph.Method
	fieldReaders    func() []graph.Method
	versioned       func() []*graph.Root
	containerCalls  func() []containerCall
	annotationNames func() map[string][]annotationName
	templateNames   func() map[string]bool
}

// New starts the analysis of a change to a compiled state.
func New(state *program.Program) *Analysis {
	a := &Analysis{
		state: state, walker: state.Graph.Walker(graph.Options{Safe: true, Possible: graph.WalkConfined}),
		changed: map[string]bool{}, seeds: map[graph.Node]bool{}, lost: map[graph.Type]bool{}, diverging: map[graph.Node]outline.Divergence{},
		changedWiring: map[*graph.Root]bool{}, widened: map[*graph.Root]bool{},
		files: map[*source.File]*compiledFile{},
		basis: state.NewBasis(), doubted: map[string]bool{}, assumed: map[graph.Node]bool{}, edited: map[*source.File]bool{},
		marked: map[*outline.Decl]aspects{}, sought: map[string]bool{}, hiding: map[*compiledFile]bool{},
		reshaped: map[graph.Type]bool{}, fresh: map[graph.Method]bool{}, written: map[graph.Method]bool{}, editedPackages: map[string]bool{},
		editedRoots: map[*graph.Root]bool{}, rewired: map[graph.Type]bool{}, widenedForFile: map[*graph.Root]bool{},
		runByTests: map[graph.Method]bool{}, reflectedByTests: map[graph.Type]bool{},
		guessing: state.Graph.Walker(graph.Options{Safe: true, Possible: graph.WalkPossible}),
	}
	a.libraryUse = sync.OnceValue(func() *framework.LibraryUse { return framework.UseOfLibraries(state.Graph) })
	a.reflective, a.containerCalls = sync.OnceValue(state.Graph.Reflective), sync.OnceValue(a.findContainerCalls)
	a.fieldReaders, a.versioned = sync.OnceValue(a.findFieldReaders), sync.OnceValue(a.findVersioned)
	a.annotationNames, a.templateNames = sync.OnceValue(a.findAnnotationNames), sync.OnceValue(a.findTemplateNames)
	a.managed = sync.OnceValue(func() map[graph.Type]framework.Managed {
		byType := map[graph.Type]framework.Managed{}
		for _, managed := range framework.ManagedTypes(state.Graph) {
			byType[managed.Type] = managed
		}
		return byType
	})
	return a
}

// AddNode adds a method, or a statement, whose code is taken to have changed.
func (a *Analysis) AddNode(n graph.Node) {
	a.changed[n.ID()] = true
	a.seedNode(n)
	a.basis.AddCode(n)
	if n.Method.Valid() {
		a.written[n.Method], a.editedRoots[n.Method.Type.Root()] = true, true
	}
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
	if len(r.Known) == 0 && len(seeds)+len(a.widened)+len(a.widenedForFile) > 0 && a.hasTestSources() {
		a.RunAll("the project has test sources, and no test was found in the compiled code. With --classes, name the tests' classes too")
	}
	a.runAllForDoubts(r.Known)
	if r.Tests, err = a.selectTests(ctx, r.Known, seeds, reach); err != nil {
		return nil, err
	}
	if r.Untested, err = a.untested(ctx); err != nil {
		return nil, err
	}
	r.Contracts = a.changedContracts()
	r.RunAll, r.Gaps, r.Notes = a.runAll, a.gaps, a.notes
	return r, nil
}

// entryPoints returns those that reach a seed, and the routes that take or give
// an object whose mapping to JSON or the like does.
func (a *Analysis) entryPoints(reach graph.Reach) (affected []EntryPoint) {
	mapped := sync.OnceValue(func() map[graph.Type]graph.Method { return a.affectedProperties(reach) })
	for _, entry := range a.state.Graph.Model().EntryPoints() {
		if reach.Has(entry.Method.Node()) && !isOfTests(entry) {
			affected = append(affected, EntryPoint{entry, reach.Chain(entry.Method.Node())})
			continue
		}
		if entry.Kind != framework.KindHTTP {
			continue
		}
		for _, name := range symbol.ClassesIn(cmp.Or(entry.Method.Code().Signature(), entry.Method.Descriptor())) {
			if t, _ := entry.Class.Home().Type(name); mapped()[t].Valid() {
				affected = append(affected, EntryPoint{entry, chainVia(entry.Method, graph.Reflection, mapped()[t], reach)})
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
		a.seedNode(n)
	}
}

func (a *Analysis) seedNode(n graph.Node) {
	a.seeds[n] = true
	delete(a.diverging, n)
}
