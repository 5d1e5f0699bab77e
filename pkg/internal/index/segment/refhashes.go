package segment

import (
	"iter"
	"math"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// RefHashes stand for a member's Ref, with the [Hash] of each of its strings.
type RefHashes struct {
	Owner, Name, Descriptor uint64
	Arity                   uint8 // see the function
}

// Arity returns the number of a method descriptor's parameters, and more than any can have for a field's.
func Arity(descriptor string) uint8 {
	if !strings.HasPrefix(descriptor, "(") {
		return math.MaxUint8
	}
	return uint8(min(symbol.Arity(descriptor), math.MaxUint8-1))
}

// Hashes returns those of one ref.
func (r Ref) Hashes() RefHashes {
	descriptor := r.Descriptor()
	return RefHashes{Hash(r.Owner()), Hash(r.Name()), Hash(descriptor), Arity(descriptor)}
}

// A RefHasher hashes all refs of one segment after another, at far less cost than Hashes
// has for each. The zero value is ready.
type RefHasher struct {
	hashes  []uint64 // by string
	arities []uint8
}

// Members yields the refs to fields and methods, in order.
func (h *RefHasher) Members(s *Segment) iter.Seq2[Ref, RefHashes] {
	return func(yield func(Ref, RefHashes) bool) {
		v := s.part(membersPart)
		size := v.rows(memberTextEnd)
		hashes, arities := slices.Grow(h.hashes[:0], int(size))[:size], slices.Grow(h.arities[:0], int(size))[:size]
		h.hashes, h.arities = hashes, arities
		all, start := v.columns[memberText].data, uint32(0)
		for i := range size {
			end := min(max(v.at(memberTextEnd, i), start), uint32(len(all)))
			text := asString(all[start:end])
			hashes[i], arities[i], start = Hash(text), Arity(text), end
		}
		for row := range v.rows(refName) {
			owner, name, descriptor := v.at(refOwner, row), v.at(refName, row), v.at(refDescriptor, row)
			if name != 0 && max(owner, name, descriptor) < size && !yield(Ref{s, row}, RefHashes{hashes[owner], hashes[name], hashes[descriptor], arities[descriptor]}) {
				return
			}
		}
	}
}
