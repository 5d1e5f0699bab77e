package segment

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// Hash returns the hash of a type's or a member's name.
func Hash(name string) uint64 { return xxh3.HashString(name) }

// MayName reports whether the segment may use the name with this hash, as the member or
// owner of a Ref. False is certain; true is wrong about once in 8,000 times.
func (s *Segment) MayName(hash uint64) bool { return s.Filter().MayName(hash) }

// A Filter is all that MayName reads, for those who ask many segments many times. It is
// a hash table of 16-bit fingerprints, four to a word. One that finds its word full goes
// in the next that has room, and the first follows the last.
type Filter struct{ words []byte }

// Filter returns the segment's filter.
func (s *Segment) Filter() Filter { return Filter{s.part(filterPart).columns[filterWords].data} }

const (
	namesPerFilterWord = 3
	eachLane           = 0x0001_0001_0001_0001
	lastLane           = 48 // its first bit
)

func fingerprint(hash uint64) uint64 { return max(1, hash&0xffff) }

func (f Filter) home(hash uint64) int { return 8 * int(bucketOf(hash, uint32(len(f.words)/8))) }

func hasFingerprint(word, hash uint64) bool {
	differences := word ^ fingerprint(hash)*eachLane
	return (differences-eachLane)&^differences&(0x8000*eachLane) != 0
}

// MayName is [Segment.MayName].
func (f Filter) MayName(hash uint64) bool {
	for at, left := f.home(hash), len(f.words)/8; left > 0; at, left = f.after(at), left-1 {
		word := binary.LittleEndian.Uint64(f.words[at:])
		if found := hasFingerprint(word, hash); found || word>>lastLane == 0 {
			return found
		}
	}
	return false
}

func (f Filter) after(at int) int {
	if at+16 > len(f.words) {
		return 0
	}
	return at + 8
}

// MayNameAmong yields the positions of the filters that pass a hash.
func MayNameAmong(filters []Filter, hash uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		// Each word is a miss of the processor's cache. With no branch on them, many wait at once.
		var words [64]uint64
		for first := 0; first < len(filters); first += len(words) {
			batch := filters[first:min(first+len(words), len(filters))]
			for i, f := range batch {
				if words[i] = 0; len(f.words) >= 8 {
					words[i] = binary.LittleEndian.Uint64(f.words[f.home(hash):])
				}
			}
			for i, f := range batch {
				passes := hasFingerprint(words[i], hash) || words[i]>>lastLane != 0 && f.MayName(hash)
				if passes && !yield(first+i) {
					return
				}
			}
		}
	}
}

func (b *Builder) writeFilter() {
	hashes := b.filter.distinctHashes(&b.members, b.numbers[refOwner], b.numbers[refName])
	size := 8 * (len(hashes)/namesPerFilterWord + 1)
	f := Filter{slices.Grow(b.bytes[filterWords][:0], size)[:size]}
	clear(f.words)
	b.bytes[filterWords] = f.words
	for _, hash := range hashes {
		at := f.home(hash)
		for binary.LittleEndian.Uint64(f.words[at:])>>lastLane != 0 {
			at = f.after(at)
		}
		binary.LittleEndian.PutUint64(f.words[at:], binary.LittleEndian.Uint64(f.words[at:])<<16|fingerprint(hash))
	}
}

// A filterDraft is the buffers for writing a filter.
type filterDraft struct {
	unseen []uint8 // by string, 1 or 0
	hashes []uint64
}

func (d *filterDraft) distinctHashes(t *interner, lists ...[]uint32) []uint64 {
	size := int(t.size())
	d.unseen, d.hashes = slices.Grow(d.unseen[:0], size)[:size], slices.Grow(d.hashes[:0], size)[:size]
	for i := range d.unseen {
		d.unseen[i] = uint8(min(i, 1))
	}
	unseen, hashes, count := d.unseen, d.hashes, 0
	for _, ids := range lists {
		for _, id := range ids { // with no branch, which could not be predicted
			hashes[count] = t.hashes[id]
			count += int(unseen[id])
			unseen[id] = 0
		}
	}
	return hashes[:count]
}
