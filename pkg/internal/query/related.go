package query

import (
	"context"
	"math"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
)

// Related asks, for each method that passes a filter, for all of its transitive
// callers or callees within the project's scope.
type Related struct {
	MethodFilter
	Direction Direction `json:"direction" enum:"callers,callees" required:"callers"`
}

func (Related) declaration() Declaration { return Declaration{} }

func (Related) newAnswer() *RelatedAnswer { return new(RelatedAnswer) }

// A Relation is a method and those that it is related to, nearest first.
type Relation struct {
	Method  string   `json:"method"`
	Related []string `json:"related"`
}

// RelatedAnswer holds a node for each matching method. A row is one related
// method, or a node that has none, so a page may start or end inside a node.
type RelatedAnswer struct {
	Nodes      []Relation `json:"nodes"`
	TotalNodes int        `json:"totalNodes"`
	Outcome
}

func (a *RelatedAnswer) lists() []list { return []list{relationRows{&a.Nodes}} }

// Text implements [Answer].
func (a *RelatedAnswer) Text() string {
	if len(a.Nodes) == 0 {
		return a.emptyText("No methods match")
	}
	var b strings.Builder
	for _, node := range a.Nodes {
		format.WriteRow(&b, 0, node.Method)
		for _, id := range node.Related {
			format.WriteRow(&b, 1, id)
		}
	}
	return b.String()
}

type relationRows struct{ nodes *[]Relation }

func (r relationRows) len() int {
	n := 0
	for _, node := range *r.nodes {
		n += max(1, len(node.Related))
	}
	return n
}

func (r relationRows) keep(from, to int) {
	kept := []Relation{}
	start := 0
	for _, node := range *r.nodes {
		n := len(node.Related)
		if lo, hi := max(from-start, 0), min(to-start, max(1, n)); lo < hi {
			kept = append(kept, Relation{Method: node.Method, Related: node.Related[lo:min(hi, n)]})
		}
		start += max(1, n)
	}
	*r.nodes = kept
}

func (q Related) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	nodes, err := q.nodes(ctx, s)
	if err != nil {
		return nil, err
	}
	a := &RelatedAnswer{TotalNodes: len(nodes), Outcome: s.confined()}
	direction, room := q.Direction.walk(), s.pageEnd(math.MaxInt)
	options := s.options(Walk{})
	if options.Remember = len(nodes) > 1; direction == graph.ToCallers {
		options.Asked = nodes
	}
	walker := s.state.Graph.Walker(options)
	basis := s.basisOf(Walk{}, nodes, direction)
	if !q.namesType(s) {
		basis.AddEverything()
	}
	for _, start := range nodes {
		if a.Omitted >= maxCounted {
			a.note(countCapped)
			break
		}
		relation := Relation{Method: start.ID()}
		listed := map[graph.Node]bool{}
		err := walker.Walk(ctx, []graph.Node{start}, direction, 0, func(edge graph.Edge, depth int) bool {
			follow(basis, edge, direction, depth, 0)
			if far := direction.Far(edge).Named(); edge.Kind != graph.Contains && !listed[far] {
				if listed[far] = true; len(listed) <= room {
					relation.Related = append(relation.Related, far.ID())
				}
			}
			return true
		})
		if err != nil {
			return nil, err
		}
		rows := max(1, len(listed))
		kept := min(rows, room)
		if kept > 0 {
			a.Nodes = append(a.Nodes, relation)
		}
		room -= kept
		a.beyondPage(rows - kept)
	}
	a.gap(basis.Gaps()...)
	s.report(&a.Outcome, walker.Gaps)
	return a, nil
}
