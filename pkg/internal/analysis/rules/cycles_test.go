package rules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"jatlas/pkg/internal/graph"
)

type weightedEdge struct{ from, to, weight int }

func randomSlices(random *rand.Rand, size, count int) (g sliceGraph, edges []weightedEdge) {
	g = sliceGraph{}
	for i := range size {
		g[fmt.Sprint(i)] = map[string]*dependency{}
	}
	for range count {
		e := weightedEdge{random.IntN(size), random.IntN(size), 1 + random.IntN(9)}
		from, to := fmt.Sprint(e.from), fmt.Sprint(e.to)
		if from == to || g[from][to] != nil {
			continue
		}
		g[from][to] = &dependency{pairs: map[[2]graph.Symbol]bool{}}
		for i := range e.weight {
			g[from][to].pairs[[2]graph.Symbol{{Member: fmt.Sprint(i)}}] = true
		}
		edges = append(edges, e)
	}
	return g, edges
}

// acyclic drops edges that nothing leads to for as long as there are any.
func acyclic(edges []weightedEdge) bool {
	for len(edges) > 0 {
		rest := slices.DeleteFunc(slices.Clone(edges), func(e weightedEdge) bool {
			return !slices.ContainsFunc(edges, func(before weightedEdge) bool { return before.to == e.from })
		})
		if len(rest) == len(edges) {
			return false
		}
		edges = rest
	}
	return true
}

// cutOf returns the weight of the edges that we would cut, and the other edges.
func cutOf(g sliceGraph, edges []weightedEdge) (weight int, kept []weightedEdge) {
	kept = slices.Clone(edges)
	for _, tangle := range g.tangles() {
		order := g.lightestOrder(tangle)
		kept = slices.DeleteFunc(kept, func(e weightedEdge) bool {
			from, to := slices.Index(order, fmt.Sprint(e.from)), slices.Index(order, fmt.Sprint(e.to))
			if to < 0 || from < to {
				return false
			}
			weight += e.weight
			return true
		})
	}
	return weight, kept
}

func TestTheCutIsAsLightAsAnySetOfEdges(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cyclic := 0
	for range 150 {
		g, edges := randomSlices(random, 3+random.IntN(4), 12)
		best := 1 << 30
		for set := range 1 << len(edges) {
			var kept []weightedEdge
			weight := 0
			for i, e := range edges {
				if set&(1<<i) == 0 {
					kept = append(kept, e)
				} else {
					weight += e.weight
				}
			}
			if weight < best && acyclic(kept) {
				best = weight
			}
		}
		if weight, kept := cutOf(g, edges); weight != best || !acyclic(kept) {
			t.Fatalf("%v: the cut weighs %d and leaves %v; the lightest weighs %d", edges, weight, kept, best)
		}
		cyclic += min(best, 1)
	}
	if cyclic < 100 {
		t.Errorf("only %d graphs had a cycle", cyclic)
	}
}

func TestTheCutOfALargeTangleEndsItsCycles(t *testing.T) {
	g, edges := randomSlices(rand.New(rand.NewPCG(3, 4)), 40, 200)
	if size := len(g.tangles()[0]); size <= maxExactSlices {
		t.Fatalf("the tangle has only %d slices", size)
	}
	if _, kept := cutOf(g, edges); !acyclic(kept) || len(kept) < len(edges)/2 {
		t.Errorf("of %d edges these are left: %v", len(edges), kept)
	}
}
