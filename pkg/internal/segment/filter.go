package segment

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"
)

// Hash returns the hash of a type's or a member's name.
func Hash(name string) uint64 { return xxh3.HashString(name) }

// MayName reports whether the segment may use the name with this hash: as the
// member or owner of a Ref, the functional method of a lambda, or the type of an
// annotation. It also passes "main" if a method has that name, and ".xml" if a
// resource's name ends so. False is certain; true is wrong about once in 200 times.
func (s *Segment) MayName(hash uint64) bool {
	words := s.part(filterPart).columns[filterWords].data
	if len(words) < 8 {
		return false
	}
	offset, mask := filterBits(hash, len(words))
	return binary.LittleEndian.Uint64(words[offset:])&mask == mask
}

const namesPerFilterWord = 4

// filterBits puts a name's five bits in one word, so that a test is one load.
func filterBits(hash uint64, filterSize int) (offset int, mask uint64) {
	mask = 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
	return 8 * int(bucketOf(hash, uint32(filterSize/8))), mask
}

func (b *Builder) writeFilter() {
	hashes := b.members.distinctHashes(nil, b.numbers[refOwner], b.numbers[refName], b.lambdas.keys)
	hashes = b.details.distinctHashes(hashes, b.annotationTypes)
	if main := Hash("main"); slices.ContainsFunc(b.numbers[methodName], func(id uint32) bool { return b.members.hashes[id] == main }) {
		hashes = append(hashes, main)
	}
	if slices.ContainsFunc(b.numbers[resourceName], func(id uint32) bool { return bytes.HasSuffix(b.details.at(id), []byte(".xml")) }) {
		hashes = append(hashes, Hash(".xml"))
	}
	size := 8 * (len(hashes)/namesPerFilterWord + 1)
	words := slices.Grow(b.bytes[filterWords], size)[:size]
	clear(words)
	for _, hash := range hashes {
		offset, mask := filterBits(hash, size)
		binary.LittleEndian.PutUint64(words[offset:], binary.LittleEndian.Uint64(words[offset:])|mask)
	}
	b.bytes[filterWords] = words
}

func (t *interner) distinctHashes(hashes []uint64, lists ...[]uint32) []uint64 {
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
