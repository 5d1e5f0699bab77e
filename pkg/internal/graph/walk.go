package graph

import "context"

// Direction says which way a walk follows edges.
type Direction bool

// The directions.
const (
	ToCallees Direction = false
	ToCallers Direction = true
)

// Far returns the end of edge that a walk in this direction arrives at.
func (d Direction) Far(edge Edge) Node {
	if d == ToCallers {
		return edge.From
	}
	return edge.To
}

// Walk visits the edges of every node within depth levels of starts, nearest
// first and each once, until visit returns false. A depth of 0 is unlimited.
// Contains edges are visited too, and add no depth. The order is the same for
// the same code.
func (w *Walker) Walk(ctx context.Context, starts []Node, direction Direction, depth int, visit func(edge Edge, depth int) bool) error {
	expanded := map[Node]bool{}
	queued := map[Node]bool{}
	level := append([]Node(nil), starts...)
	var last []func() bool // the visits of possible calls that are only listed
	for d := 1; len(level) > 0 && (depth == 0 || d <= depth); d++ {
		var next []Node
		for i := 0; i < len(level); i++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			if expanded[level[i]] {
				continue
			}
			expanded[level[i]] = true
			for _, edge := range w.steps(level[i], direction, d == 1) {
				if edge.Kind == Possible && !w.walksPossible() {
					last = append(last, func() bool { return visit(edge, d) })
					continue
				}
				if !visit(edge, d) {
					return nil
				}
				switch far := direction.Far(edge); {
				case edge.Kind == Contains:
					level = append(level, far)
				case !queued[far]:
					queued[far] = true
					next = append(next, far)
				}
			}
		}
		level = next
	}
	for _, visit := range last {
		if !visit() {
			break
		}
	}
	return nil
}

type step struct {
	from      Node
	direction Direction
}

// steps returns the edges that a walk takes from n. The code of a start is read
// even when it is out of scope.
func (w *Walker) steps(n Node, direction Direction, start bool) []Edge {
	w.deep = !start
	defer func() { w.deep = false }()
	switch {
	case direction == ToCallees && !start && !w.walks(n.origin()):
		return nil
	case w.options.Remember:
		return remember(w.taken, step{n, direction}, func() []Edge { return w.listed(n, direction) })
	}
	return w.listed(n, direction)
}

func (w *Walker) listed(n Node, direction Direction) []Edge {
	var edges []Edge
	if direction == ToCallers {
		edges = w.Callers(n)
	} else {
		edges = w.Callees(n)
	}
	kept := edges[:0]
	for _, edge := range edges {
		switch far := direction.Far(edge); {
		case w.asked[far] || edge.Kind == Contains:
			kept = append(kept, edge)
		case far.origin() == JDK && w.options.Scope != All:
			w.Gaps.JDKCalls++
		case w.options.Skip == nil || !w.options.Skip(far):
			kept = append(kept, edge)
		}
	}
	return possibleLast(kept)
}

// A Reach is all that a walk arrived at, each node with the edge that first led
// to it. A start has the zero Edge.
type Reach struct {
	Nodes     map[Node]Edge
	direction Direction
}

// Reach walks from starts with no limit on depth.
func (w *Walker) Reach(ctx context.Context, starts []Node, direction Direction) (Reach, error) {
	r := Reach{Nodes: map[Node]Edge{}, direction: direction}
	for _, n := range starts {
		r.Nodes[n] = Edge{}
	}
	err := w.Walk(ctx, starts, direction, 0, func(edge Edge, _ int) bool {
		if _, seen := r.Nodes[direction.Far(edge)]; !seen {
			r.Nodes[direction.Far(edge)] = edge
		}
		return true
	})
	return r, err
}

// Has reports whether the walk arrived at n.
func (r Reach) Has(n Node) bool {
	_, ok := r.Nodes[n]
	return ok
}

// Chain returns the calls between n and the start that reached it, the
// outermost caller first.
func (r Reach) Chain(n Node) []Edge {
	var chain []Edge
	for edge := r.Nodes[n]; edge.Kind != ""; edge = r.Nodes[(!r.direction).Far(edge)] {
		switch {
		case edge.Kind == Contains:
		case r.direction == ToCallers:
			chain = append(chain, edge)
		default:
			chain = append([]Edge{edge}, chain...)
		}
	}
	return chain
}
