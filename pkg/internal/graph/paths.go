package graph

import (
	"context"
	"slices"
)

// maxPathSteps bounds the search for further paths, which in a graph full of
// cycles can try very many that lead nowhere.
const maxPathSteps = 200_000

// Paths returns up to most chains of calls from a node of from to one of to,
// shortest first, none longer than depth unless that is 0, and whether there
// may be more. A chain passes a node once, and takes the first of several sites
// that join two nodes. The walker must have been asked for the nodes in to.
func (w *Walker) Paths(ctx context.Context, from, to []Node, depth, most int) (paths [][]Edge, more bool, err error) {
	out, in := map[Node][]Edge{}, map[Node][]Edge{}
	joined := map[[2]Node]bool{}
	err = w.Walk(ctx, from, ToCallees, depth, func(edge Edge, _ int) bool {
		if pair := [2]Node{edge.From, edge.To}; !joined[pair] {
			joined[pair] = true
			out[edge.From] = append(out[edge.From], edge)
			in[edge.To] = append(in[edge.To], edge)
		}
		return true
	})
	if err != nil {
		return nil, false, err
	}
	remaining := distances(to, in)

	// A trail waits in the bucket for the least length that it can end with, so
	// whole paths come out in order of length.
	var buckets [][]*trail
	push := func(t *trail, at Node) {
		left, ok := remaining[at]
		if total := t.calls + left; ok && (depth == 0 || total <= depth) {
			for len(buckets) <= total {
				buckets = append(buckets, nil)
			}
			buckets[total] = append(buckets[total], t)
		}
	}
	for _, n := range slices.Backward(from) {
		push(&trail{edge: Edge{To: n}}, n)
	}
	for length, steps := 0, 0; length < len(buckets); steps++ {
		last := len(buckets[length]) - 1
		if last < 0 {
			length++
			continue
		}
		t := buckets[length][last]
		buckets[length] = buckets[length][:last]
		arrived := t.calls > 0 && slices.Contains(to, t.edge.To)
		if steps > maxPathSteps || arrived && len(paths) == most {
			return paths, true, nil
		}
		if arrived {
			paths = append(paths, t.chain())
			continue
		}
		for _, edge := range slices.Backward(out[t.edge.To]) {
			if !t.passes(edge.To) || slices.Contains(to, edge.To) {
				push(&trail{edge, t, t.calls + edge.cost()}, edge.To)
			}
		}
	}
	return paths, false, ctx.Err()
}

func (e Edge) cost() int {
	if e.Kind == Contains {
		return 0
	}
	return 1
}

// distances returns the fewest calls from each node to one of ends.
func distances(ends []Node, in map[Node][]Edge) map[Node]int {
	distance := map[Node]int{}
	queue := slices.Clone(ends)
	for _, n := range ends {
		distance[n] = 0
	}
	for i := 0; i < len(queue); i++ {
		for _, edge := range in[queue[i]] {
			d := distance[edge.To] + edge.cost()
			if known, ok := distance[edge.From]; !ok || d < known {
				distance[edge.From] = d
				queue = append(queue, edge.From)
			}
		}
	}
	return distance
}

// A trail is the start of a path, held from its last edge backwards.
type trail struct {
	edge     Edge
	previous *trail
	calls    int
}

func (t *trail) passes(n Node) bool {
	for ; t != nil; t = t.previous {
		if t.edge.To == n {
			return true
		}
	}
	return false
}

func (t *trail) chain() []Edge {
	var edges []Edge
	for ; t.previous != nil; t = t.previous {
		if t.edge.Kind != Contains {
			edges = append(edges, t.edge)
		}
	}
	slices.Reverse(edges)
	return edges
}
