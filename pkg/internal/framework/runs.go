package framework

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Run is what a chain of calls so far says of the calls that can continue it. The zero Run says nothing.
type Run struct {
	application *graph.Root // the one that the chain runs in
	// edge has led to a method that takes an optional path variable.
	edge *graph.Edge
}

// Runs tells which chains of the graph's edges can run, though each of their edges can by itself.
// A chain stays in one application until a message or a request leaves it. And it does not go
// from a route through code that is passed over when a path variable is absent, as it is from that route.
//
// It serves one question, and is not safe for concurrent use.
type Runs struct {
	*project
	launched []*graph.Root
	holders  map[*graph.Root][]*graph.Root
	optional map[graph.Method]map[int]string // path variables, by their places among the parameters
	traces   map[[2]graph.Method]*segment.Trace
}

// NewRuns returns the runs of a snapshot.
func NewRuns(s *graph.Snapshot) *Runs {
	return &Runs{newProject(s), applicationOf(s).launched(), map[*graph.Root][]*graph.Root{}, map[graph.Method]map[int]string{}, map[[2]graph.Method]*segment.Trace{}}
}

// applicationsWith returns the applications that have t, or nil if that does not tell them apart. A module
// that none depends on may be in any, as a plug-in is.
func (r *Runs) applicationsWith(t graph.Type) []*graph.Root {
	if len(r.launched) < 2 || !t.Valid() || !own(t) {
		return nil
	}
	root := t.Root()
	holders, known := r.holders[root]
	if !known {
		// Classes that are given by hand are all on one classpath.
		holders = keep(r.launched, func(app *graph.Root) bool {
			return sameModule(app, root) || r.dependsOn(app, root) && (!slices.Contains(r.launched, root) || !r.dependsOn(root, app))
		})
		if len(holders) == 0 || len(holders) == len(r.launched) {
			holders = nil
		}
		r.holders[root] = holders
	}
	return holders
}

// dependsOn counts the classpath of the tests too, since a build may name only there what is needed at run time.
func (r *Runs) dependsOn(app, root *graph.Root) bool {
	return slices.ContainsFunc(r.Classpaths(), func(cp *graph.Classpath) bool {
		return (cp.Module == app.Module || cp.Module == "") && cp.HoldsRoot(app) && cp.HoldsRoot(root)
	})
}

// In yields the runs that can start in a class.
func (r *Runs) In(t graph.Type) iter.Seq[Run] { return r.narrow(Run{}, t) }

// Has reports whether a class can take part in a run.
func (r *Runs) Has(run Run, t graph.Type) bool {
	applications := r.applicationsWith(t)
	return run.application == nil || applications == nil || slices.Contains(applications, run.application)
}

func (r *Runs) narrow(run Run, t graph.Type) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		applications := r.applicationsWith(t)
		if run.application != nil || applications == nil {
			if r.Has(run, t) {
				yield(run)
			}
			return
		}
		for _, run.application = range applications {
			if !yield(run) {
				return
			}
		}
	}
}

// Along yields what a run becomes when it takes an edge, and nothing if it cannot.
func (r *Runs) Along(run Run, edge *graph.Edge, direction graph.Direction) iter.Seq[Run] {
	in, out := run.edge, edge
	if direction == graph.ToCallers {
		in, out = out, in
	}
	if run.edge != nil && in.Kind == Filter && r.passesOver(in.From.Method, out) {
		return func(func(Run) bool) {}
	}
	if edge.Kind == Message || edge.Kind == HTTP {
		run.application = nil
	}
	far := direction.Far(*edge)
	if run.edge = nil; far.Lambda() == "" && len(r.optionalVariables(far.Method)) > 0 {
		run.edge = edge
	}
	return r.narrow(run, far.Type())
}

// optionalVariables returns the parameters of a @ModelAttribute or @InitBinder method that are null when the route lacks their variable.
func (r *Runs) optionalVariables(m graph.Method) map[int]string {
	if !m.Valid() || !slices.ContainsFunc(r.Model().EntryPointsOf(m), func(e graph.EntryPoint) bool { return e.Kind == KindHandler }) {
		return nil
	}
	names, known := r.optional[m]
	if known {
		return names
	}
	names = map[int]string{}
	types := symbol.Params(m.Descriptor())
	for i, written := range parameterAnnotations(m) {
		// An Optional or a Map is empty and not null, and a converter may make anything of null.
		nullable := hasAnyPrefix(types[i], "java.lang.", "java.math.", "java.time.", "java.util.UUID")
		for _, a := range r.expand(m.Type.Home(), written) {
			name := cmp.Or(a.text("name", "value"), m.Code().ParameterName(i))
			if a.name == pathVariableMark && a.text("required") == "false" && nullable && name != "" && !strings.Contains(name, "{") && !m.Is(segment.Static) {
				names[i+1] = name
			}
		}
	}
	r.optional[m] = names
	return names
}

// mayHaveVariable allows for the parts of a route that are not known.
func mayHaveVariable(route graph.EntryPoint, name string) bool {
	return slices.ContainsFunc([]string{"{" + name + "}", "{" + name + ":", "{*" + name + "}", "${", "#{", "{" + Computed + "}"}, func(part string) bool {
		return strings.Contains(route.Label, part)
	})
}

// passesOver reports whether an edge is in code that is dead when its method runs before a handler.
func (r *Runs) passesOver(handler graph.Method, edge *graph.Edge) bool {
	key := [2]graph.Method{handler, edge.From.Method}
	trace, known := r.traces[key]
	if !known {
		trace = r.traceBefore(handler, edge.From.Method)
		r.traces[key] = trace
	}
	// An edge of another kind may stand for several places in the method.
	if trace == nil || edge.Place != nil || !slices.Contains([]graph.Kind{graph.Direct, graph.Dispatch, graph.Reference, graph.Contains}, edge.Kind) {
		return false
	}
	// An edge has only a line. A call is also known by its name, unless it goes through the compiler's accessor.
	byName := (edge.Kind == graph.Direct || edge.Kind == graph.Dispatch) && edge.Declared.Method.Valid()
	dead := false
	for _, step := range trace.Steps() {
		if step.Line == edge.Line && (!byName || step.Name == edge.Declared.Method.Name() || strings.Contains(step.Name, "$")) {
			if dead = step.Dead; !dead {
				break
			}
		}
	}
	return dead
}

// traceBefore returns m's trace without the variables that none of a handler's routes has, or nil.
func (r *Runs) traceBefore(handler, m graph.Method) *segment.Trace {
	var absent []int
	for i, name := range r.optionalVariables(m) {
		if !slices.ContainsFunc(r.Model().EntryPointsOf(handler), func(route graph.EntryPoint) bool { return mayHaveVariable(route, name) }) {
			absent = append(absent, i)
		}
	}
	if len(absent) == 0 {
		return nil
	}
	tracer, ok := m.Type.Class().Tracer()
	if !ok {
		return nil
	}
	return tracer.TraceWithNull(m.Code(), absent)
}
