package graph

import (
	"iter"
	"math/bits"
)

// A hashIndex maps a name's hash to type numbers. Segments store the hashes,
// so building it reads no name.
type hashIndex struct {
	heads   []uint32 // by bucket: 1 + the index of its newest entry
	entries []hashEntry
}

type hashEntry struct{ hash, number, next uint32 }

// newHashIndex returns one with room for some entries, of about so many hashes.
func newHashIndex(entries, hashes int) hashIndex {
	heads := make([]uint32, 1<<bits.Len(uint(hashes)))
	clear(heads) // A new page that is read before it is written costs the system two faults.
	return hashIndex{heads: heads, entries: make([]hashEntry, 0, entries)}
}

func (x *hashIndex) add(hash, number uint32) {
	head := &x.heads[hash&uint32(len(x.heads)-1)]
	x.entries = append(x.entries, hashEntry{hash, number, *head})
	*head = uint32(len(x.entries))
}

func (x *hashIndex) find(hash uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for at := x.heads[hash&uint32(len(x.heads)-1)]; at != 0; at = x.entries[at-1].next {
			if entry := x.entries[at-1]; entry.hash == hash && !yield(entry.number) {
				return
			}
		}
	}
}

func (x *hashIndex) has(hash uint32) bool {
	for range x.find(hash) {
		return true
	}
	return false
}
