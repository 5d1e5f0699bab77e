package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
)

// Path asks how calls lead from one symbol to another.
type Path struct {
	From string `json:"from" operand:"FROM" kind:"symbol" noun:"start of the path" required:"OrderController#create"`
	To   string `json:"to" operand:"TO" kind:"symbol" noun:"end of the path" required:"OrderRepository#save"`
	Walk
}

func (Path) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "path", Group: FollowCalls,
			Short: "Show how calls lead from one method to another",
			Long: `Show chains of calls from one symbol to another: those in main code before
those through tests, and then shortest first.` + scopeHelp,
			Examples: []string{"jatlas path OrderController#create OrderRepository#save"},
		}},
		Tool:    traceCalls,
		Formats: CallFormats,
	}
}

func (Path) newAnswer() *PathAnswer { return new(PathAnswer) }

// PathAnswer lists chains of calls: main code first, and then shortest first.
type PathAnswer struct {
	Paths [][]Call `json:"paths"`
	Reach
	Outcome
}

func (a *PathAnswer) lists() []list {
	return []list{rowsSortedBy(&a.Paths, func(path []Call) string { return "paths through " + sortOfCode(throughTests(path)) })}
}

// Text implements [Answer].
func (a *PathAnswer) Text() string {
	if len(a.Paths) == 0 {
		return a.emptyText("No path found")
	}
	entries := format.EntryMarks(a.EntryPoints)
	var b strings.Builder
	format.WritePaths(&b, a.Paths, func(i int) string {
		path := a.Paths[i]
		var marks []string
		if len(path) > 0 {
			marks = append(marks, entries[path[0].Caller])
		}
		if throughTests(path) {
			marks = append(marks, "through tests")
		}
		return strings.TrimSpace(fmt.Sprintf("Path %d (%s):  %s", a.Offset+i+1, format.Counted(len(path), "call"), format.Bracketed(marks...)))
	})
	return b.String()
}

func throughTests(path []Call) bool {
	return slices.ContainsFunc(path, func(c Call) bool { return c.Test })
}

// defaultPaths is how many paths are found when no limit asks for more. There
// can be exponentially many.
const defaultPaths = 100

func (q Path) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	from, err := q.resolve(s, q.From)
	if err != nil {
		return nil, err
	}
	to, err := q.resolve(s, q.To)
	if err != nil {
		return nil, err
	}
	walker := s.state.Graph.Walker(s.options(q.Walk, to.Nodes))
	paths, more, err := walker.Paths(ctx, from.Nodes, to.Nodes, q.Depth, max(defaultPaths, s.Offset+s.Limit))
	if err != nil {
		return nil, err
	}
	if paths, err = q.mainCodeFirst(ctx, s, from.Nodes, to.Nodes, paths, more); err != nil {
		return nil, err
	}
	gaps, err := s.pathGaps(ctx, q.Walk, from.Nodes, to.Nodes)
	if err != nil {
		return nil, err
	}
	a := &PathAnswer{Outcome: s.confined()}
	a.gap(gaps...)
	a.note(from.Notes...)
	a.note(to.Notes...)
	if len(paths) == 0 {
		a.gap(to.Gaps...)
	}
	if len(paths) == 0 && walker.Gaps.Possible && !q.Wide {
		options := s.options(q.Walk, to.Nodes)
		options.Possible = graph.WalkPossible
		possible, _, err := s.state.Graph.Walker(options).Paths(ctx, from.Nodes, to.Nodes, q.Depth, 1)
		if err != nil {
			return nil, err
		}
		if len(possible) > 0 {
			a.gap(notice.Notef("possible-path", "A call that could not be ruled out would give a path. Ask again with --wide (wide: true) to see it."))
		}
	}
	var starts []graph.Node
	lines := quoter{session: s}
	for _, path := range paths {
		calls := make([]Call, len(path))
		for i, edge := range path {
			calls[i] = lines.quotedCall(edge, i+1)
		}
		a.Paths = append(a.Paths, calls)
		starts = append(starts, path[0].From.Method.Node())
	}
	if more {
		a.note(notice.Notef("more-paths", "These are the %d shortest paths, and there may be more. Raise the limit to find them.", len(paths)))
	}
	a.Reach = Reach{EntryPoints: s.entryPointsOf(starts), JDKCalls: walker.Gaps.JDKCalls}
	s.report(&a.Outcome, walker.Gaps)
	return a, nil
}

// mainCodeFirst puts the paths through tests last. If there are more than the shortest
// that were found, longer ones through main code take their place.
func (q Path) mainCodeFirst(ctx context.Context, s *session, from, to []graph.Node, shortest [][]graph.Edge, more bool) ([][]graph.Edge, error) {
	var main, tests [][]graph.Edge
	for _, path := range shortest {
		if slices.ContainsFunc(path, inTests) {
			tests = append(tests, path)
		} else {
			main = append(main, path)
		}
	}
	if more && tests != nil {
		q.ExcludeTests = true
		from = slices.DeleteFunc(slices.Clone(from), func(n graph.Node) bool { return isTest(n.Type()) })
		to = slices.DeleteFunc(slices.Clone(to), func(n graph.Node) bool { return isTest(n.Type()) })
		var err error
		if main, _, err = s.state.Graph.Walker(s.options(q.Walk, to)).Paths(ctx, from, to, q.Depth, len(shortest)); err != nil {
			return nil, err
		}
	}
	all := append(main, tests...)
	return all[:min(len(all), len(shortest))], nil
}

func (a *PathAnswer) formatAs(name string) (string, error) {
	var ends []string
	for _, path := range a.Paths {
		if len(path) > 0 {
			ends = append(ends, path[0].Caller, path[len(path)-1].Callee)
		}
	}
	return formatPicture(format.NewPicture(ends, slices.Concat(a.Paths...), a.EntryPoints), name)
}
