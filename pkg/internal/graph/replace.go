package graph

import "slices"

// WithLibrary returns a snapshot in which library takes the place of each of the
// replaced roots. With none to replace, it goes at the end of every classpath.
func (s *Snapshot) WithLibrary(library *Root, replaced []*Root) *Snapshot {
	var roots []*Root
	moved := make([]int, len(s.roots))
	added := len(s.roots) - len(replaced)
	for i, r := range s.roots {
		if moved[i] = added; !slices.Contains(replaced, r.Root) {
			moved[i], roots = len(roots), append(roots, r.Root)
		}
	}
	var orders []Order
	for _, cp := range s.classpaths {
		held := slices.DeleteFunc(slices.Clone(s.roots), func(r *placedRoot) bool { return cp.rank[r.index] == 0 })
		slices.SortStableFunc(held, func(a, b *placedRoot) int { return int(cp.rank[a.index] - cp.rank[b.index]) })
		order := Order{Module: cp.Module, Test: cp.Test}
		for _, r := range held {
			order.Roots = append(order.Roots, moved[r.index])
		}
		if len(replaced) == 0 {
			order.Roots = append(order.Roots, added)
		}
		orders = append(orders, order)
	}
	return New(append(roots, library), orders, s.frameworks...)
}
