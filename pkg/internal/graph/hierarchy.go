package graph

import (
	"iter"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// maxSuperclasses ends the climb through a cyclic hierarchy, which no JVM loads.
const maxSuperclasses = 512

// An ancestry is a type and its supertypes, as one classpath resolves them.
type ancestry struct {
	classes []Type   // the type and its superclasses
	types   []Type   // the type and all its supertypes, nearest first
	missing []string // the supertypes that the classpath lacks
}

// ancestry returns lists that must not be changed.
func (cp *Classpath) ancestry(t Type) *ancestry {
	if cp == t.Home() {
		return t.homeAncestry()
	}
	known, ok := cp.ancestries.Load(t)
	if !ok {
		known, _ = cp.ancestries.LoadOrStore(t, new(cp.climb(t)))
	}
	return known.(*ancestry)
}

// homeAncestry is t's ancestry on its home classpath.
func (t Type) homeAncestry() *ancestry {
	return lazily(&t.ancestry, func() ancestry { return t.Home().climb(t) })
}

func (cp *Classpath) climb(t Type) (a ancestry) {
	types, classes := append(make([]Type, 0, 64), t), make([]Type, 0, 16)
	for i := 0; i < len(types); i++ {
		for n, super := range cp.directSupertypes(types[i]) {
			if !super.Valid() {
				if name := supertypeName(types[i].Class(), n); name != "" {
					a.missing = append(a.missing, name)
				}
			} else if !slices.Contains(types, super) {
				types = append(types, super)
			}
		}
	}
	for at := t; at.Valid() && len(classes) < maxSuperclasses; at = cp.directSupertypes(at)[0] {
		classes = append(classes, at)
	}
	both := slices.Concat(types, classes)
	a.types, a.classes = slices.Clip(both[:len(types)]), both[len(types):]
	return a
}

// directSupertypes returns t's superclass and then its interfaces, with the zero Type for one that is missing.
func (cp *Classpath) directSupertypes(t Type) []Type {
	find := func() []Type {
		class := t.Class()
		supers := make([]Type, 1+class.NumInterfaces())
		for i := range supers {
			supers[i], _ = cp.Type(supertypeName(class, i))
		}
		return supers
	}
	if cp != t.Home() {
		return find()
	}
	return *lazily(&t.supers, find)
}

func supertypeName(class segment.Class, i int) string {
	if i == 0 {
		return class.Super()
	}
	return class.Interface(i - 1)
}

// Superclasses yields t and then its superclasses, as far as they are present.
func (cp *Classpath) Superclasses(t Type) iter.Seq[Type] {
	return slices.Values(cp.ancestry(t).classes)
}

// Ancestors returns t and all its supertypes, nearest first, and the names of
// the supertypes that the classpath lacks.
func (cp *Classpath) Ancestors(t Type) (types []Type, missing []string) {
	a := cp.ancestry(t)
	return slices.Clone(a.types), slices.Clone(a.missing)
}

// Ancestors returns t and all its supertypes that are present, nearest first.
func (t Type) Ancestors() []Type { return slices.Clone(t.homeAncestry().types) }

// Extends reports whether t or a supertype has that name. A supertype that is
// named but missing counts.
func (t Type) Extends(name string) bool {
	a := t.homeAncestry()
	for _, super := range a.types {
		if super.name == name {
			return true
		}
	}
	return slices.Contains(a.missing, name)
}

// indexSubtypes indexes the classes by their supertypes, those below Object or all others. Few
// questions need the former, which are as many as the rest.
func (s *Snapshot) indexSubtypes(ofObject bool) *hashIndex {
	index := newHashIndex(s.numTypes, s.numTypes/4)
	for _, u := range s.placed {
		for class, hash := range u.SupertypeHashes() {
			if (hash == objectHash) == ofObject {
				index.add(hash, u.first+uint32(class))
			}
		}
	}
	return &index
}

// naming yields the types that give name as a direct supertype.
func (s *Snapshot) naming(name string) iter.Seq[Type] {
	return func(yield func(Type) bool) {
		hash, index := nameHash(name), s.subtypes
		if hash == objectHash {
			index = s.belowObject
		}
		for number := range index().find(hash) {
			sub := s.typeAt(number)
			for i := range 1 + sub.Class().NumInterfaces() {
				if supertypeName(sub.Class(), i) == name && !sub.hidden() && !yield(sub) {
					return
				}
			}
		}
	}
}

// Subtypes yields the types that directly extend or implement t.
func (t Type) Subtypes() iter.Seq[Type] { return slices.Values(t.directSubtypes()) }

func (t Type) directSubtypes() []Type {
	return *lazily(&t.subtypes, func() (subtypes []Type) {
		contested := t.hasNamesake()
		for sub := range t.snapshot().naming(t.Name()) {
			if !contested || sub.unit.root.canSee(t) {
				subtypes = append(subtypes, sub)
			}
		}
		return subtypes
	})
}

// Descendants returns t and all its subtypes, nearest first.
func (t Type) Descendants() []Type {
	if t.Is(segment.Final) || len(t.directSubtypes()) == 0 {
		return []Type{t}
	}
	return descend([]Type{t})
}

// Descendants returns all subtypes of the types of that name, which may be missing.
func (s *Snapshot) Descendants(name string) []Type { return descend(slices.Collect(s.naming(name))) }

func descend(types []Type) []Type {
	var seen numberSet
	all := make([]Type, 0, max(len(types), 8))
	add := func(more []Type) {
		for _, t := range more {
			if seen.add(t.number) {
				all = append(all, t)
			}
		}
	}
	add(types)
	for i := 0; i < len(all); i++ {
		add(all[i].directSubtypes())
	}
	return all
}
