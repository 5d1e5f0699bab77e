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
	generated []int // the positions of the synthetic methods
	order     keyOrder
	// declared is set for what reflection finds, whose bundles leave Declared to each
	// target. It holds those that are not declared as themselves.
	declared map[Node]Node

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
func (w *Walker) isAmong(n Node, nodes []Node) bool { return w.indexAmong(n, nodes) >= 0 }

// indexAmong returns n's place in a list that the walker remembers, or -1.
func (w *Walker) indexAmong(n Node, nodes []Node) int {
	f := w.fanOf(nodes)
	if f == nil {
		return slices.Index(nodes, n)
	}
	for at := range f.order.positions(nodes, n) {
		return at
	}
	return -1
}

func (f *fan) has(n Node) bool { return f.order.has(f.nodes, n) }

// A keyOrder finds nodes in a list that does not change. It is an open-addressed table, with a hash
// of each in the upper half and one more than its position in the lower. It is nil until needed.
type keyOrder []uint64

func (n Node) hash() uint64 {
	const spread = 0x9e3779b97f4a7c15
	return n.Body().key() * spread >> 32
}

// positions yields, in order, those at which the list has n.
func (o *keyOrder) positions(nodes []Node, n Node) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(nodes) < minFan {
			for at := range nodes {
				if nodes[at] == n && !yield(at) {
					return
				}
			}
			return
		}
		if *o == nil {
			*o = orderOf(nodes)
		}
		table, hash := *o, n.hash()
		for i := table.home(hash); table[i] != 0; i = table.after(i) {
			if at := int(uint32(table[i])) - 1; table[i]>>32 == hash && nodes[at] == n && !yield(at) {
				return
			}
		}
	}
}

func (o *keyOrder) has(nodes []Node, n Node) bool {
	for range o.positions(nodes, n) {
		return true
	}
	return false
}

func orderOf(nodes []Node) keyOrder {
	table := make(keyOrder, len(nodes)*3/2+1)
	for at, n := range nodes {
		hash := n.hash()
		i := table.home(hash)
		for table[i] != 0 {
			i = table.after(i)
		}
		table[i] = hash<<32 | uint64(at+1)
	}
	return table
}

func (o keyOrder) home(hash uint64) int { return int(hash * uint64(len(o)) >> 32) }

func (o keyOrder) after(i int) int {
	if i++; i == len(o) {
		return 0
	}
	return i
}

// towards returns one of the edges that a bundle stands for. A bundle is an Edge
// with a fan in place of To; none leaves this package.
func (e Edge) towards(to Node) Edge {
	if e.fan != nil && e.fan.declared != nil {
		e.Declared = cmp.Or(e.fan.declared[to], to)
	}
	e.To, e.Kind, e.fan = to, cmp.Or(e.Kind, kindOfCall(to, e.Declared)), nil
	return e
}

func kindOfCall(to, declared Node) Kind {
	if to.Body() == declared.Method {
		return Direct
	}
	return Dispatch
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
