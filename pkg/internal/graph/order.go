package graph

import "slices"

// A leadSorter has the buffers for sorting the leads of a walk's searches.
type leadSorter struct {
	keys []uint64 // a number for a lead's method, above its position
	room []lead
}

const (
	positionBits, methodBits = 24, 16
	maxKeyedTypes            = 1 << (64 - positionBits - methodBits)
)

// sorted returns leads in the order of [Node.Compare]. Where order cannot matter it only brings those
// of each node together, which reads no names. It may reorder leads, and its result lasts until the next call.
func (w *Walker) sorted(leads []lead) []lead {
	o, compare := &w.references.order, func(a, b lead) int { return a.Compare(b.Node) }
	isUnordered := w.options.OnlyCounts != nil && !w.mayTrace() && w.options.OnlyCounts()
	if !isUnordered || len(leads) >= 1<<positionBits || w.snapshot.numTypes >= maxKeyedTypes {
		slices.SortFunc(leads, compare)
		return leads
	}
	o.keys, o.room = o.keys[:0], o.room[:0]
	for i := range leads {
		key := leads[i].Method.key()
		o.keys = append(o.keys, (key>>32<<methodBits|uint64(uint16(key)))<<positionBits|uint64(i))
	}
	slices.Sort(o.keys)
	first := 0
	for i, key := range o.keys {
		o.room = append(o.room, leads[key&(1<<positionBits-1)])
		if i+1 == len(o.keys) || o.keys[i+1]>>positionBits != key>>positionBits {
			if i > first {
				slices.SortFunc(o.room[first:], compare)
			}
			first = i + 1
		}
	}
	return o.room
}
