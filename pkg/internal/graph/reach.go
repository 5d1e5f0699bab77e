package graph

import (
	"context"
	"maps"
	"slices"
)

// A Reach is all that a walk arrived at, each node with the edge that first led
// to it. A start has the zero Edge.
type Reach struct {
	Nodes     map[Node]Edge
	direction Direction
	distances map[Node]int
}

// Reach walks from starts with no limit on depth.
func (w *Walker) Reach(ctx context.Context, starts []Node, direction Direction) (Reach, error) {
	r := newReach(starts, direction)
	return r, w.Sweep(ctx, starts, direction, 0, func(edge Edge, _ int) bool {
		r.add(edge)
		return true
	})
}

func newReach(starts []Node, direction Direction) Reach {
	r := Reach{Nodes: map[Node]Edge{}, direction: direction, distances: map[Node]int{}}
	for _, n := range starts {
		r.Nodes[n] = Edge{}
	}
	return r
}

func (r Reach) add(edge Edge) {
	if far := r.direction.Far(edge); !r.Has(far) {
		r.Nodes[far] = edge
	}
}

// Has reports whether the walk arrived at n.
func (r Reach) Has(n Node) bool {
	_, ok := r.Nodes[n]
	return ok
}

// Distance returns the length of n's chain, without making it.
func (r Reach) Distance(n Node) int {
	edge := r.Nodes[n]
	if edge.Kind == "" {
		return 0
	}
	return remember(r.distances, n, func() int { return int(edge.cost()) + r.Distance((!r.direction).Far(edge)) })
}

// Chain returns the calls between n and the start that reached it, the
// outermost caller first.
func (r Reach) Chain(n Node) []Edge {
	var chain []Edge
	for edge := r.Nodes[n]; edge.Kind != ""; edge = r.Nodes[(!r.direction).Far(edge)] {
		if edge.Kind != Contains {
			chain = append(chain, edge)
		}
	}
	if r.direction == ToCallees {
		slices.Reverse(chain)
	}
	return chain
}

// CalledFrom returns those of nodes to which one or more edges lead from a node that
// accept takes. What the walk from one finds out serves the others.
func (w *Walker) CalledFrom(ctx context.Context, nodes []Node, accept func(Node) bool) (map[Node]bool, error) {
	called, found := map[Node]bool{}, map[Node]bool{}
	// A walk that finds nothing leaves its progress to the next, since nothing that it
	// arrived at can lead further.
	fruitless := newProgress()
	for _, start := range nodes {
		p, r := newProgress(), newReach([]Node{start}, ToCallers)
		p.earlier = fruitless
		if !called[start] && fruitless.nodes.at(start)&expanded == 0 {
			err := w.walk(ctx, []Node{start}, ToCallers, 0, p, func(edge Edge, _ int) bool {
				if !called[edge.From] && !accept(edge.From) {
					r.add(edge)
					return true
				}
				for called[edge.To] = true; edge.To != start; called[edge.To] = true {
					edge = r.Nodes[edge.To]
				}
				return false
			})
			if err != nil {
				return nil, err
			}
		}
		if called[start] {
			found[start] = true
			continue
		}
		fruitless.nodes.merge(&p.nodes)
		maps.Copy(fruitless.users, p.users)
	}
	return found, nil
}
