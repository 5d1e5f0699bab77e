package segment

import (
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
)

// A TagKind is a way in which a few classes or resources have a name. Every
// question looks for many such names, and would test each against the filter of every
// unit. So they are listed in the part that is always in memory.
type TagKind uint8

// The kinds of tag.
const (
	// TagAnnotation is the type of an annotation anywhere in a class.
	TagAnnotation TagKind = iota
	// TagArgument is the Text of a [Value] in a class. One with any watched call also has "".
	TagArgument
	// TagMain, with the name "", is on a class that has a method called main.
	TagMain
	// TagService is a service or a provider that [Segment.Provides] yields.
	TagService
	// TagXML is the root element of an XML resource.
	TagXML
	// TagOpenReflection is the [Aim] of a reflective call whose method does not show its
	// class or its name. A class with any also has "".
	TagOpenReflection
	// TagUnaimed is each of the [Site.Unaimed] of a class. It alone is repeated, once for
	// each site, so that those can be counted without reading them.
	TagUnaimed
	// TagLambda is an interface of which a class makes a lambda or a method reference, and
	// the name of the method that this supplies.
	TagLambda
	// TagField is the name by which a class has a field found or set. It has that tag alone, and
	// after a "#" and the class that is searched, or the type of the object.
	TagField
)

// A Tag is the hash of a kind and a name. Two names may share one.
type Tag uint32

// Of returns the tag of this kind for a name.
func (k TagKind) Of(name string) Tag { return Tag(xxh3.HashStringSeed(name, uint64(k))) }

// NoClass stands for the class of a tag that is on the segment as a whole.
const NoClass = -1

// NumTags returns how many pairs Tags yields.
func (s *Segment) NumTags() int { return int(s.part(typesPart).rows(tagHash)) }

// Tags yields each tag with the index of its class, or NoClass.
func (s *Segment) Tags() iter.Seq2[Tag, int] {
	return func(yield func(Tag, int) bool) {
		v := s.part(typesPart)
		for row := range v.rows(tagHash) {
			if !yield(Tag(v.at(tagHash, row)), int(min(v.at(tagClass, row), v.rows(className)))-1) {
				return
			}
		}
	}
}

// tag notes a tag of the file being added.
func (b *Builder) tag(kind TagKind, name string) { b.tags = append(b.tags, kind.Of(name)) }

// writeTags records the noted tags, each once.
func (b *Builder) writeTags(class int) {
	slices.Sort(b.tags)
	for _, tag := range slices.Compact(b.tags) {
		b.writeTag(tag, class)
	}
	b.tags = b.tags[:0]
}

func (b *Builder) writeTag(tag Tag, class int) {
	b.add(tagHash, uint32(tag))
	b.add(tagClass, uint32(class+1))
}
