package graph

import (
	"iter"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// A tagIndex finds what has a tag, in the project and its libraries.
type tagIndex struct {
	hashIndex
	bearers []Type // by number; a unit's own tag has the index segment.NoClass
}

func (s *Snapshot) indexTags() *tagIndex {
	units, count := slices.Concat(s.units[Project], s.units[Library]), 0
	for _, u := range units {
		count += u.NumTags()
	}
	index := &tagIndex{newHashIndex(count), make([]Type, 0, count)}
	for _, u := range units {
		for tag, class := range u.Tags() {
			index.add(uint32(tag), uint32(len(index.bearers)))
			index.bearers = append(index.bearers, Type{u, int32(class)})
		}
	}
	return index
}

// bearers returns what has a tag for one of the names, each once, the project's first.
func (s *Snapshot) bearers(kind segment.TagKind, names []string) []Type {
	index := s.tags()
	var numbers []uint32
	for _, name := range names {
		numbers = slices.AppendSeq(numbers, index.find(uint32(kind.Of(name))))
	}
	slices.Sort(numbers)
	found := make([]Type, len(numbers))
	for i, number := range numbers {
		found[i] = index.bearers[number]
	}
	return slices.Compact(found)
}

// Tagged returns the types that may have a tag for one of the names, in the order
// of Types: the project's, then the libraries'. It loads nothing.
func (s *Snapshot) Tagged(kind segment.TagKind, names ...string) []Type {
	return slices.DeleteFunc(s.bearers(kind, names), func(t Type) bool { return t.index == segment.NoClass || t.hidden() })
}

// TaggedUnits is Tagged for the tags that are on a unit as a whole.
func (s *Snapshot) TaggedUnits(kind segment.TagKind, names ...string) iter.Seq2[*Root, *segment.Segment] {
	return func(yield func(*Root, *segment.Segment) bool) {
		units := slices.DeleteFunc(s.bearers(kind, names), func(t Type) bool { return t.index != segment.NoClass })
		for _, t := range slices.Compact(units) {
			if !yield(t.Root(), t.unit.Segment) {
				return
			}
		}
	}
}
