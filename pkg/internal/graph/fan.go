package graph

import (
	"cmp"
	"iter"
	"slices"
)

// minFan is the fewest targets that are worth sharing among sites.
const minFan = 8

// A fan is the many targets of one dispatch. All the sites of that dispatch share it,
// so that work and memory go by sites plus targets, and not by their product.
type fan struct {
	nodes     []Node
	generated []int   // the positions of the synthetic methods
	byKey     []int32 // the positions, sorted by key; nil until needed

	listed   []Node // those that walks take; nil until needed
	jdkCalls int    // how many of the others are left out as the JDK's
}

// A fanKey identifies a list of targets, which nothing may change.
type fanKey struct {
	first *Node
	size  int
}

// fanOf returns the fan of a list that the walker remembers, or nil for a short one.
func (w *Walker) fanOf(nodes []Node) *fan {
	if len(nodes) < minFan {
		return nil
	}
	return remember(w.fans, fanKey{&nodes[0], len(nodes)}, func() *fan {
		f := &fan{nodes: nodes}
		for i, n := range nodes {
			if n.Method.Valid() && n.Method.Generated() {
				f.generated = append(f.generated, i)
			}
		}
		return f
	})
}

// isAmong reports whether n is in a list that the walker remembers.
func (w *Walker) isAmong(n Node, nodes []Node) bool {
	if f := w.fanOf(nodes); f != nil {
		return f.has(n)
	}
	return slices.Contains(nodes, n)
}

func (f *fan) has(n Node) bool {
	key := func(at int32) uint64 { return f.nodes[at].Body().key() }
	if f.byKey == nil {
		f.byKey = make([]int32, len(f.nodes))
		for i := range f.byKey {
			f.byKey[i] = int32(i)
		}
		slices.SortFunc(f.byKey, func(a, b int32) int { return cmp.Compare(key(a), key(b)) })
	}
	wanted := n.Body().key()
	i, _ := slices.BinarySearchFunc(f.byKey, wanted, func(at int32, wanted uint64) int { return cmp.Compare(key(at), wanted) })
	for ; i < len(f.byKey) && key(f.byKey[i]) == wanted; i++ {
		if f.nodes[f.byKey[i]] == n {
			return true
		}
	}
	return false
}

// towards returns one of the edges that a bundle stands for. A bundle is an Edge
// with a fan in place of To; none leaves this package.
func (e Edge) towards(to Node) Edge {
	e.To, e.fan = to, nil
	if e.Kind == "" {
		e.Kind = Dispatch
		if to.Body() == e.Declared.Method {
			e.Kind = Direct
		}
	}
	return e
}

// each yields the edge itself, or those that a walk takes for a bundle.
func (e Edge) each() iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		if e.fan == nil {
			yield(e)
			return
		}
		for _, to := range e.fan.listed {
			if !yield(e.towards(to)) {
				return
			}
		}
	}
}

// A fanUse is the bundles whose edges differ only in where they start.
type fanUse struct {
	fan      *fan
	declared Node
	kind     Kind
}

func (e Edge) fanUse() fanUse { return fanUse{e.fan, e.Declared, e.Kind} }
