package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"jatlas/pkg/internal/graph"
)

// A Direction is the way that a walk follows calls.
type Direction string

// The directions of a walk.
const (
	Callers Direction = "callers"
	Callees Direction = "callees"
)

// A Scope is the code that a walk enters.
type Scope string

// The scopes of a walk. The empty scope is ScopeProject.
const (
	ScopeProject   Scope = "project"
	ScopeLibraries Scope = "libraries"
	ScopeAll       Scope = "all"
)

// A Walk bounds a walk along calls.
type Walk struct {
	Depth int   `json:"depth"` // 0 is unlimited
	Scope Scope `json:"scope"`
	// Wide also dispatches calls whose named receiver is a JDK type.
	Wide bool `json:"wide"`
	// Overrides makes a name also mean the project's methods that override it.
	Overrides    bool `json:"overrides"`
	ExcludeTests bool `json:"excludeTests"`
	// Include, if not empty, keeps the walk to these packages and those below them.
	Include []string `json:"include"`
	// Exclude keeps the walk out of these packages and those below them.
	Exclude []string `json:"exclude"`
}

func (w Walk) validate() error {
	return cmp.Or(
		notNegative("depth", w.Depth),
		oneOf("scope", cmp.Or(w.Scope, ScopeProject), ScopeProject, ScopeLibraries, ScopeAll),
	)
}

// Calls asks for the callers or callees of a symbol.
type Calls struct {
	Symbol    string    `json:"symbol"`
	Direction Direction `json:"direction"`
	Walk
}

func (Calls) name() string        { return "calls" }
func (Calls) blank() *CallsAnswer { return new(CallsAnswer) }

func (q Calls) validate() error {
	return cmp.Or(
		notBlank("symbol", q.Symbol, "OrderService#place"),
		oneOf("direction", q.Direction, Callers, Callees),
		q.Walk.validate(),
	)
}

// A Call is one call site and one of its targets.
type Call struct {
	Caller string `json:"caller"`
	Callee string `json:"callee"`
	// Declared is the method that the site resolves to before dispatch.
	Declared string `json:"declared"`
	Kind     string `json:"kind"`
	Location        // of the site
	Depth    int    `json:"depth"` // 1 next to a target
	// CallerLambda and CalleeLambda tell a lambda from the method that it is written in.
	CallerLambda string `json:"callerLambda"`
	CalleeLambda string `json:"calleeLambda"`
}

// Reach is what a walk met beside its calls.
type Reach struct {
	EntryPoints []EntryPoint `json:"entryPoints"`
	// JDKCalls counts the calls into the JDK that the scope left out.
	JDKCalls int `json:"jdkCalls"`
}

// CallsAnswer lists calls, nearest to the targets first.
type CallsAnswer struct {
	Direction Direction `json:"direction"`
	Targets   []string  `json:"targets"`
	Calls     []Call    `json:"calls"`
	Reach
	Outcome
}

func (a *CallsAnswer) lists() []list { return []list{rowsOf(&a.Calls)} }

func (q Calls) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	found, err := q.resolve(s, q.Symbol)
	if err != nil {
		return nil, err
	}
	a := &CallsAnswer{Direction: q.Direction, Targets: ids(found.nodes), Outcome: s.outcome()}
	a.note(found.notes...)

	direction, end := q.Direction.walk(), s.pageEnd(math.MaxInt)
	var asked []graph.Node
	if direction == graph.ToCallers {
		asked = found.nodes
	}
	view := s.state.Graph.View(s.options(q.Walk, asked))
	reached := slices.Clone(asked)
	var seen walked
	err = view.Walk(ctx, found.nodes, direction, q.Depth, func(edge graph.Edge, depth int) bool {
		seen.add(edge)
		switch {
		case edge.Kind == graph.Contains:
		case len(a.Calls) >= end:
			a.beyondPage(1)
		default:
			a.Calls = append(a.Calls, s.call(edge, depth))
			if direction == graph.ToCallers {
				reached = append(reached, edge.From.Method.Node())
			}
		}
		return a.Omitted < maxCounted
	})
	if err != nil {
		return nil, err
	}
	if a.Omitted >= maxCounted {
		a.note(countCapped)
	}
	a.Reach = Reach{EntryPoints: s.entryPointsOf(reached), JDKCalls: view.Gaps.JDKCalls}
	s.report(&a.Outcome, view.Gaps, direction, seen)
	return a, nil
}
