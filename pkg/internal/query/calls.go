package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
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
	Depth        int      `json:"depth" flag:"depth N" help:"walk N levels, nearest first; 0 is unlimited"`
	Scope        Scope    `json:"scope" flag:"scope SCOPE" enum:"project,libraries,all" default:"project" help:"the SCOPE of the walk" brief:"libraries walks them too; all also lists JDK calls."`
	Wide         bool     `json:"wide" flag:"wide" help:"also walk possible calls, and a library's calls on JDK types" brief:"Also walk possible calls."`
	Overrides    bool     `json:"overrides" flag:"overrides" help:"let a named method also mean the project's methods that override it" brief:"Also its overriding methods."`
	ExcludeTests bool     `json:"excludeTests" flag:"exclude-tests" help:"leave out test code"`
	Include      []string `json:"include" flag:"include PACKAGE" help:"walk only this PACKAGE and those below it" brief:"Packages."`
	Exclude      []string `json:"exclude" flag:"exclude PACKAGE" help:"stay out of this PACKAGE and those below it" brief:"Packages."`
}

const scopeHelp = `

Scopes:
  project    walk the project's code; calls into libraries are leaves, and calls
             into the JDK are only counted
  libraries  walk libraries too
  all        also list the calls into the JDK`

// Calls asks for the callers or callees of a symbol.
type Calls struct {
	Symbol    string    `json:"symbol" operand:"SYMBOL" kind:"symbol" required:"OrderService#place"`
	Direction Direction `json:"direction" enum:"callers,callees" required:"callers"`
	Walk
}

func (Calls) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "callers", Group: FollowCalls,
			Short: "Show who calls a method",
			Long: `Show who calls a method, as a tree with each call's place and line. Calls through
interfaces, lambdas and frameworks are followed, and entry points are marked.` + scopeHelp,
			Examples: []string{
				"jatlas callers OrderRepository#save",
				"jatlas callers OrderService.java:31 --depth 0 --exclude-tests",
				"jatlas callers Inventory --depth 3 --format mermaid",
			},
			Preset: Calls{Direction: Callers, Walk: Walk{Depth: 1}},
		}, {
			Name: "callees", Group: FollowCalls,
			Short: "Show what a method calls",
			Long:  `Show what a method calls, as a tree with each call's place and line.` + scopeHelp,
			Examples: []string{
				"jatlas callees OrderService#place --depth 2",
				"jatlas callees OrderService#place --scope all",
				"jatlas callees OrderController --depth 0 --format dot | dot -Tsvg > calls.svg",
			},
			Preset: Calls{Direction: Callees, Walk: Walk{Depth: 1}},
		}},
		Tool:    traceCalls,
		Formats: CallFormats,
	}
}

func (Calls) newAnswer() *CallsAnswer { return new(CallsAnswer) }

// traceCalls is the tool of [Calls] and of [Path].
var traceCalls = &Tool{
	Name: "traceCalls", Title: "Trace callers, callees or a path",
	Description: "Show callers or callees of symbol, or paths between from and to, with source lines. Follows interfaces, lambdas, events, queues and mappers.",
	Example:     `{"symbol": "OrderRepository#save", "direction": "callers", "depth": 3}`,
	Arguments:   traceArguments{},
}

// traceArguments leave the direction to follow from which ends are named.
type traceArguments struct {
	Symbol    string `arg:"symbol" brief:"Type or Type#member." help:"where to start: Type, Type#member, Type#method(ParamType) or path/File.java:LINE. Simple type names work"`
	Direction string `arg:"direction,command" enum:"callers,callees,path" help:"by default path if to is given, else callers"`
	From      string `arg:"from" help:"the symbol at which a path starts"`
	To        string `arg:"to" help:"the symbol at which a path ends"`
	Depth     *int   `arg:"depth" brief:"0 is unlimited. Default 1; 0 for a path." help:"levels to walk, nearest first; 0 is unlimited. By default 1, and 0 for a path"`
	Walk
}

func (a traceArguments) translate(string) (Question, error) {
	start := cmp.Or(a.From, a.Symbol)
	switch {
	case start == "":
		return nil, notice.Bad("usage", "traceCalls has nowhere to start", `Give "symbol", or "from" and "to".`)
	case a.To != "" && a.Direction == string(Callers):
		return nil, notice.Bad("usage", "a path follows calls forwards", `Give the caller as "from" and the callee as "to", with no direction.`)
	case a.To != "" || a.Direction == "path" || a.From != "" && a.Direction == "":
		a.Walk.Depth = *cmp.Or(a.Depth, new(0))
		return Path{From: start, To: a.To, Walk: a.Walk}, nil
	}
	a.Walk.Depth = *cmp.Or(a.Depth, new(1))
	return Calls{Symbol: start, Direction: cmp.Or(Direction(a.Direction), Callers), Walk: a.Walk}, nil
}

// A Call is one call site and one of its targets.
type Call = format.Call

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

func (a *CallsAnswer) lists() []list {
	return []list{sortedRows[Call]{sliceRows[Call]{&a.Calls}, sortCallsAfter}}
}

func (q Calls) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	found, err := q.resolve(s, q.Symbol)
	if err != nil {
		return nil, err
	}
	a := &CallsAnswer{Direction: q.Direction, Targets: program.IDs(found.Nodes), Outcome: s.confined()}
	a.note(found.Notes...)

	direction := q.Direction.walk()
	var asked []graph.Node
	if direction == graph.ToCallers {
		asked = found.Nodes
		a.gap(found.Gaps...)
	}
	options := s.options(q.Walk, asked)
	options.Possible, options.NearReflection = graph.ListPossible, !q.Wide
	if direction == graph.ToCallers && !q.Wide {
		options.MaxTracedClasses = maxTracedClasses
	}
	rows := &callRows{quoter: quoter{session: s}, answer: a, wide: q.Wide, end: s.pageEnd(math.MaxInt)}
	options.OnlyCounts = rows.onlyCounts
	walker := s.state.Graph.Walker(options)
	basis := s.basisOf(q.Walk, found.Nodes, direction)
	err = walker.Walk(ctx, found.Nodes, direction, q.Depth, func(edge graph.Edge, depth int) bool {
		follow(basis, edge, direction, depth, q.Depth)
		if edge.Kind != graph.Contains {
			rows.add(edge, depth)
		}
		return rows.pastThePage() < maxCounted
	})
	if err != nil {
		return nil, err
	}
	rows.endLevel()
	if err := rows.addDistant(ctx, walker, asked); err != nil {
		return nil, err
	}
	reached := slices.Concat(asked, rows.callers)
	if direction == graph.ToCallers && len(a.Calls) == 0 {
		a.note(s.callersInLibraries(q.Walk, asked)...)
	}
	if rows.pastThePage() >= maxCounted {
		a.note(countCapped)
	}
	if walker.Gaps.Untraced {
		a.gap(untracedReceivers)
	}
	a.Reach = Reach{EntryPoints: s.entryPointsOf(reached), JDKCalls: walker.Gaps.JDKCalls}
	a.gap(basis.Gaps()...)
	s.settled = direction == graph.ToCallers && basis.SettlesCallers(q.Symbol, found)
	if q.Depth == 1 {
		reached = asked // the callers of the rest are not listed
	}
	options.Possible, options.OnlyCounts = graph.OmitPossible, nil
	s.doubtAnnotated(&a.Outcome, s.state.Graph.Walker(options), reached)
	s.report(&a.Outcome, walker.Gaps)
	return a, nil
}

// maxIdleTargets bounds how many targets without calls the text names.
const maxIdleTargets = 10

// Text implements [Answer].
func (a *CallsAnswer) Text() string {
	var w strings.Builder
	tree := format.Tree{ToCallers: a.Direction == Callers, Targets: a.Targets, Calls: a.Calls, EntryPoints: a.EntryPoints, LaterPage: a.Offset > 0}
	idle := tree.Write(&w)
	switch {
	case len(a.Calls) == 0 && a.Total > 0:
		w.WriteString(a.emptyText(""))
	case len(idle) > 0 && a.Offset == 0 && a.Omitted == 0:
		// Only a page with every row shows that a target has no calls.
		if extra := len(idle) - maxIdleTargets; extra > 0 {
			idle = append(idle[:maxIdleTargets], fmt.Sprintf("and %d more", extra))
		}
		whole := Outcome{Complete: a.Complete}
		finding := "No " + string(a.Direction) + " of " + strings.Join(idle, ", ")
		if slices.ContainsFunc(a.Notes, func(n notice.Note) bool { return n.Code == libraryCallersCode }) {
			finding += " in the project"
		}
		w.WriteString(whole.emptyText(finding))
	case len(a.Calls) == 0:
		w.WriteString(a.emptyText("No " + string(a.Direction)))
	}
	if a.JDKCalls > 0 {
		fmt.Fprintf(&w, "Not listed: %s into the JDK (scope \"all\" lists them).\n", format.Counted(a.JDKCalls, "call"))
	}
	return w.String()
}

func (a *CallsAnswer) formatAs(name string) (string, error) {
	return formatPicture(format.NewPicture(a.Targets, a.Calls, a.EntryPoints), name)
}

func formatPicture(p *format.Picture, name string) (string, error) {
	switch name {
	case "dot":
		return p.Dot(), nil
	case "mermaid":
		return p.Mermaid(), nil
	}
	return "", CheckFormat(name, CallFormats)
}
