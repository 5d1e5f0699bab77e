package segment

import (
	"math/bits"
	"slices"
)

// A refKey is a ref's three strings of the members part, and whether its owner is an interface.
type refKey struct{ owner, name, descriptor, isInterface uint32 }

func (key refKey) hash() uint64 {
	high, low := bits.Mul64((uint64(key.owner)<<32|uint64(key.name))^0x9e3779b97f4a7c15, uint64(key.descriptor)^0xc2b2ae3d27d4eb4f)
	return high ^ low
}

// A refState is what a Builder knows of one ref.
type refState struct {
	refKey
	lastUser uint64 // a body's serial
	ops      uint16 // a bit for that of each site which is no virtual call
	watched  bool
}

// A refTable numbers distinct refs in order of arrival. It is open-addressed, as an interner is.
type refTable struct {
	rows  []refState
	slots []uint32 // one more than a row; 0 is free
}

// slot returns the one that has the key, or else the one that it belongs in.
func (t *refTable) slot(key refKey) *uint32 {
	for i := key.hash(); ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; *slot == 0 || t.rows[*slot-1].refKey == key {
			return slot
		}
	}
}

// intern returns the key's row, and whether that is new.
func (t *refTable) intern(key refKey) (row uint32, added bool) {
	slot := t.slot(key)
	if *slot != 0 {
		return *slot - 1, false
	}
	row = uint32(len(t.rows))
	if *slot, t.rows = row+1, append(t.rows, refState{refKey: key}); slotsPerRow*len(t.rows) > len(t.slots) {
		t.rehash(4 * len(t.slots))
	}
	return row, true
}

func (t *refTable) rehash(size int) {
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	for row := range t.rows {
		*t.slot(t.rows[row].refKey) = uint32(row + 1)
	}
}

func (t *refTable) reset() {
	t.rows = t.rows[:0]
	t.rehash(nextSlots(len(t.slots)))
}

// truncate forgets all but the first n refs; see [interner.truncate].
func (t *refTable) truncate(n int) {
	for _, forgotten := range slices.Backward(t.rows[n:]) {
		*t.slot(forgotten.refKey) = 0
	}
	t.rows = t.rows[:n]
}
