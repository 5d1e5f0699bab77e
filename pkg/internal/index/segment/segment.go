// Package segment writes and reads the index of one unit: a jar, or a share of an
// output folder.
//
// A segment is [NumParts] immutable, checksummed parts, which are loaded when
// first needed and read in place. It records what the bytecode names, not what a
// call runs. A site is a place in a method's code that names a type or a member,
// and a ref is what it names.
//
// Type names are dotted binary names, but an array that owns a method keeps its
// descriptor. Descriptors and signatures are as the JVM spells them. Strings point
// into a part and keep it in memory, so clone one that is to be kept for long.
//
// Not recorded: constants that the compiler inlined, local variables, type
// annotations, and types that appear only in a descriptor.
package segment

import (
	"fmt"
	"iter"
	"sync"
	"sync/atomic"
)

// A Segment reads one unit's index. It and all that it returns are safe for
// concurrent use. No content of its parts makes it panic.
type Segment struct {
	load    func(Part) ([]byte, error)
	cache   *Cache
	slots   [NumParts]*slot
	loading [NumParts]sync.Mutex
	err     atomic.Pointer[error]

	classFiles atomic.Pointer[ClassFiles]
}

// Open returns a Segment that calls load when it needs a part, and again if the
// cache has dropped it since. It keeps the bytes, which must not change. With a
// nil cache nothing is dropped.
func Open(load func(Part) ([]byte, error), cache *Cache) *Segment {
	s := &Segment{load: load, cache: cache}
	for p := range s.slots {
		s.slots[p] = new(slot)
	}
	return s
}

// FromParts returns the Segment of what [Builder.Finish] returned.
func FromParts(parts [NumParts][]byte) *Segment {
	return Open(func(p Part) ([]byte, error) { return parts[p], nil }, nil)
}

// Err returns why a part could not be loaded. Such a part reads as empty from then
// on, so check Err before trusting an answer.
func (s *Segment) Err() error {
	if err := s.err.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Segment) part(p Part) *partReader {
	slot := s.slots[p]
	if v := slot.reader.Load(); v != nil && slot.recent.Load() {
		return v
	}
	return s.fetch(p)
}

func (s *Segment) fetch(p Part) *partReader {
	s.loading[p].Lock()
	defer s.loading[p].Unlock()
	slot := s.slots[p]
	slot.recent.Store(true)
	if v := slot.reader.Load(); v != nil {
		return v
	}
	var v *partReader
	data, err := s.load(p)
	if err == nil {
		v, err = decode(p, data)
	}
	if err != nil {
		v, err = emptyPart(p), fmt.Errorf("cannot read part %d of a segment: %w", p, err)
		s.err.CompareAndSwap(nil, &err)
	}
	slot.reader.Store(v)
	if err == nil && s.cache != nil && p >= NumResidentParts {
		s.cache.admit(slot, len(data))
	}
	return v
}

// LoadMembers has the part with members and sites ready for whatever reads it next.
func (s *Segment) LoadMembers() { s.part(membersPart) }

// Counts returns how much the segment holds.
func (s *Segment) Counts() Counts {
	v := s.part(typesPart)
	return Counts{s.NumClasses(), int(v.at(totals, 0)), int(v.at(totals, 1))}
}

// NumClasses returns the number of classes.
func (s *Segment) NumClasses() int { return int(s.part(typesPart).rows(className)) }

// Class returns the class that was added as the i-th.
func (s *Segment) Class(i int) Class { return Class{s, uint32(i)} }

// ClassHashes yields each class's index and [Class.Hash].
func (s *Segment) ClassHashes() iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		v := s.part(typesPart)
		for row := range v.rows(className) {
			if !yield(int(row), v.at(typeHash, v.at(className, row))) {
				return
			}
		}
	}
}

// SupertypeHashes yields a class's index with what [Class.Hash] would be for its superclass, if
// it has one, and for each of its interfaces.
func (s *Segment) SupertypeHashes() iter.Seq2[int, uint32] {
	return func(yield func(int, uint32) bool) {
		v, row := s.part(typesPart), uint32(0)
		for class := range v.rows(className) {
			for end := min(v.at(supertypesEnd, class), v.rows(supertypes)); row < end; row++ {
				if name := v.at(supertypes, row); name != 0 && !yield(int(class), v.at(typeHash, name)) {
					return
				}
			}
		}
	}
}

// Resources yields each resource's name and content, which must not be changed.
func (s *Segment) Resources() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		v := s.part(detailsPart)
		for i := range v.rows(resourceName) {
			if !yield(v.text(detailText, v.at(resourceName, i)), v.bytes(resourceBytes, i)) {
				return
			}
		}
	}
}

// Provides yields a service and a provider for each that a module-info file
// declares, or a file under META-INF/services lists.
func (s *Segment) Provides() iter.Seq2[string, string] {
	return func(yield func(service, provider string) bool) {
		v := s.part(detailsPart)
		for i := range v.rows(providers) / 2 {
			if !yield(v.text(detailText, v.at(providers, 2*i)), v.text(detailText, v.at(providers, 2*i+1))) {
				return
			}
		}
	}
}

// memberString returns the string that a row of a column of the members part stands for.
func (s *Segment) memberString(c columnID, row uint32) string {
	return s.part(membersPart).memberString(c, row)
}

func (v *partReader) memberString(c columnID, row uint32) string {
	return v.text(memberText, v.at(c, row))
}
