package segment

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// An interner numbers distinct byte strings in order of arrival, from 0 for the
// empty one. It is an open-addressed table over one buffer, so that it allocates
// nothing for a string and gives the collector no pointers to follow. The 64 bits of a hash are taken
// to tell a string from the few thousand others.
type interner struct {
	text   []byte
	ends   []uint32
	hashes []uint64
	slots  []uint32 // a number; 0 is free
}

const (
	firstSlots  = 256
	keptSlots   = 1 << 14
	slotsPerRow = 4
)

func (t *interner) reset() {
	t.text, t.ends, t.hashes = t.text[:0], append(t.ends[:0], 0), append(t.hashes[:0], Hash(""))
	t.rehash(nextSlots(len(t.slots)))
}

// nextSlots is the size that a table starts the next unit with. To clear one costs far less than to grow it.
func nextSlots(last int) int { return max(firstSlots, min(last, keptSlots)) }

func (t *interner) size() uint32 { return uint32(len(t.ends)) }

func (t *interner) at(id uint32) []byte {
	if id == 0 {
		return nil
	}
	return t.text[t.ends[id-1]:t.ends[id]]
}

func (t *interner) intern(s []byte) uint32 {
	if len(s) == 0 {
		return 0
	}
	hash, mask := xxh3.Hash(s), uint64(len(t.slots)-1)
	i := hash & mask
	for ; t.slots[i] != 0; i = (i + 1) & mask {
		if id := t.slots[i]; t.hashes[id] == hash {
			return id
		}
	}
	id := t.size()
	t.text = append(t.text, s...)
	t.ends, t.hashes = append(t.ends, uint32(len(t.text))), append(t.hashes, hash)
	t.slots[i] = id
	if slotsPerRow*len(t.ends) > len(t.slots) {
		t.rehash(2 * len(t.slots))
	}
	return id
}

func (t *interner) rehash(size int) {
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	mask := uint64(size - 1)
	for id := 1; id < len(t.hashes); id++ {
		i := t.hashes[id] & mask
		for t.slots[i] != 0 {
			i = (i + 1) & mask
		}
		t.slots[i] = uint32(id)
	}
}

// truncate forgets all but the first n strings. No older string's probe passes a
// newer one's slot, so those slots can simply be freed.
func (t *interner) truncate(n uint32) {
	mask := uint64(len(t.slots) - 1)
	for id := n; id < t.size(); id++ {
		i := t.hashes[id] & mask
		for t.slots[i] != id {
			i = (i + 1) & mask
		}
		t.slots[i] = 0
	}
	t.text, t.ends, t.hashes = t.text[:t.ends[n-1]], t.ends[:n], t.hashes[:n]
}
