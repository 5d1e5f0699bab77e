package graph

import (
	"iter"
	"slices"
	"sync"

	"jatlas/pkg/internal/index/segment"
)

// A tagIndex finds what has a tag, in the project and its libraries.
type tagIndex struct {
	hashIndex
	bearers []bearer // by number
	classes sync.Map // by tag; see Snapshot.bearing
}

// A bearer is a class, or with segment.NoClass a unit as a whole.
type bearer struct {
	place uint32 // of the unit
	class int32
}

// typeOf reports false for a unit as a whole, and for a hidden class.
func (s *Snapshot) typeOf(b bearer) (Type, bool) {
	if b.class == segment.NoClass {
		return Type{}, false
	}
	t := s.placed[b.place].typeAt(int(b.class))
	return t, !t.hidden()
}

func (s *Snapshot) indexTags() *tagIndex {
	units, count := slices.Concat(s.units[Project], s.units[Library]), 0
	for _, u := range units {
		count += u.NumTags()
	}
	index := &tagIndex{hashIndex: newHashIndex(count, count/2), bearers: make([]bearer, 0, count)}
	for _, u := range units {
		for tag, class := range u.Tags() {
			index.add(uint32(tag), uint32(len(index.bearers)))
			index.bearers = append(index.bearers, bearer{u.place, int32(class)})
		}
	}
	return index
}

// bearers returns what has a tag for one of the names, each once, the project's first.
func (s *Snapshot) bearers(kind segment.TagKind, names []string) []bearer {
	index := s.tags()
	var numbers []uint32
	for _, name := range names {
		numbers = slices.AppendSeq(numbers, index.find(uint32(kind.Of(name))))
	}
	slices.Sort(numbers)
	found := make([]bearer, len(numbers))
	for i, number := range numbers {
		found[i] = index.bearers[number]
	}
	return slices.Compact(found)
}

// Tagged returns the types that may have a tag for one of the names, in the order
// of Types: the project's, then the libraries'. It loads nothing.
func (s *Snapshot) Tagged(kind segment.TagKind, names ...string) (types []Type) {
	for _, b := range s.bearers(kind, names) {
		if t, ok := s.typeOf(b); ok {
			types = append(types, t)
		}
	}
	return types
}

// bearing returns, in order, the project's classes with a tag, each as often as it has it. The
// list must not be changed.
func (s *Snapshot) bearing(kind segment.TagKind, name string) []Type {
	tag, index := kind.Of(name), s.tags()
	if known, ok := index.classes.Load(tag); ok {
		return known.([]Type)
	}
	var classes []Type
	for _, number := range slices.Sorted(index.find(uint32(tag))) {
		if s.placed[index.bearers[number].place].root.Origin != Project {
			break
		}
		if t, ok := s.typeOf(index.bearers[number]); ok {
			classes = append(classes, t)
		}
	}
	if classes != nil {
		index.classes.Store(tag, classes)
	}
	return classes
}

// TaggedUnits is Tagged for the tags that are on a unit as a whole.
func (s *Snapshot) TaggedUnits(kind segment.TagKind, names ...string) iter.Seq2[*Root, *segment.Segment] {
	return func(yield func(*Root, *segment.Segment) bool) {
		units := slices.DeleteFunc(s.bearers(kind, names), func(b bearer) bool { return b.class != segment.NoClass })
		for _, b := range slices.Compact(units) {
			if u := s.placed[b.place]; !yield(u.root.Root, u.Segment) {
				return
			}
		}
	}
}
