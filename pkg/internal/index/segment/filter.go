package segment

import (
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

// Hash returns the hash of a type's or a member's name.
func Hash(name string) uint64 { return xxh3.HashString(name) }

// MayName reports whether the segment may use the name with this hash: as the
// member or owner of a Ref, or the functional method of a lambda. False is
// certain; true is wrong about once in 200 times.
func (s *Segment) MayName(hash uint64) bool { return s.Filter().MayName(hash) }

// A Filter is all that MayName reads, for those who ask many segments many times.
type Filter struct{ words []byte }

// Filter returns the segment's filter.
func (s *Segment) Filter() Filter { return Filter{s.part(filterPart).columns[filterWords].data} }

// MayName is [Segment.MayName].
func (f Filter) MayName(hash uint64) bool {
	if len(f.words) < 8 {
		return false
	}
	offset, mask := filterBits(hash, len(f.words))
	return binary.LittleEndian.Uint64(f.words[offset:])&mask == mask
}

const namesPerFilterWord = 4

// filterBits puts a name's five bits in one word, so that a test is one load.
func filterBits(hash uint64, filterSize int) (offset int, mask uint64) {
	mask = 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
	return 8 * int(bucketOf(hash, uint32(filterSize/8))), mask
}

func (b *Builder) writeFilter() {
	hashes := b.members.distinctHashes(b.numbers[refOwner], b.numbers[refName], b.lambdas.keys)
	size := 8 * (len(hashes)/namesPerFilterWord + 1)
	words := slices.Grow(b.bytes[filterWords], size)[:size]
	clear(words)
	for _, hash := range hashes {
		offset, mask := filterBits(hash, size)
		binary.LittleEndian.PutUint64(words[offset:], binary.LittleEndian.Uint64(words[offset:])|mask)
	}
	b.bytes[filterWords] = words
}

func (t *interner) distinctHashes(lists ...[]uint32) (hashes []uint64) {
	seen := make([]bool, t.size())
	seen[0] = true
	for _, ids := range lists {
		for _, id := range ids {
			if !seen[id] {
				seen[id], hashes = true, append(hashes, t.hashes[id])
			}
		}
	}
	return hashes
}
