package graph

import (
	"iter"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// maxSuperclasses ends the climb through a cyclic hierarchy, which no JVM loads.
const maxSuperclasses = 512

// Superclasses yields t and then its superclasses, as far as they are present.
func (cp *Classpath) Superclasses(t Type) iter.Seq[Type] {
	return func(yield func(Type) bool) {
		for at, ok, n := t, true, 0; ok && n < maxSuperclasses && yield(at); n++ {
			at, ok = cp.Type(at.Class().Super())
		}
	}
}

// Ancestors returns t and all its supertypes, nearest first, and the names of
// the supertypes that the classpath lacks.
func (cp *Classpath) Ancestors(t Type) (types []Type, missing []string) {
	types = append(make([]Type, 0, 8), t)
	for i := 0; i < len(types); i++ {
		for name := range supertypeNames(types[i].Class()) {
			switch super, ok := cp.Type(name); {
			case !ok:
				missing = append(missing, name)
			case !slices.Contains(types, super):
				types = append(types, super)
			}
		}
	}
	return types, missing
}

func supertypeNames(class segment.Class) iter.Seq[string] {
	return func(yield func(string) bool) {
		if super := class.Super(); super != "" && !yield(super) {
			return
		}
		for i := range class.NumInterfaces() {
			if !yield(class.Interface(i)) {
				return
			}
		}
	}
}

// Ancestors returns t and all its supertypes that are present, nearest first.
func (t Type) Ancestors() []Type {
	types, _ := t.Home().Ancestors(t)
	return types
}

// Extends reports whether t or a supertype has that name. A supertype that is
// named but missing counts.
func (t Type) Extends(name string) bool {
	types, missing := t.Home().Ancestors(t)
	return slices.Contains(missing, name) ||
		slices.ContainsFunc(types, func(super Type) bool { return super.Name() == name })
}

func (s *Snapshot) indexSubtypes() *hashIndex {
	index := newHashIndex(len(s.owners) * 3 / 2)
	var hashes []uint32
	for number := range uint32(len(s.owners)) {
		hashes = s.typeAt(number).Class().AppendSupertypeHashes(hashes[:0])
		for _, hash := range hashes {
			index.add(hash, number)
		}
	}
	return &index
}

// naming yields the types that give name as a direct supertype.
func (s *Snapshot) naming(name string) iter.Seq[Type] {
	return func(yield func(Type) bool) {
		for number := range s.subtypes().find(uint32(segment.Hash(name))) {
			sub := s.typeAt(number)
			for super := range supertypeNames(sub.Class()) {
				if super == name && !sub.hidden() && !yield(sub) {
					return
				}
			}
		}
	}
}

// Subtypes yields the types that directly extend or implement t.
func (t Type) Subtypes() iter.Seq[Type] {
	return func(yield func(Type) bool) {
		contested := t.hasNamesake()
		for sub := range t.snapshot().naming(t.Name()) {
			if (!contested || sub.unit.root.canSee(t)) && !yield(sub) {
				return
			}
		}
	}
}

// Descendants returns t and all its subtypes, nearest first.
func (t Type) Descendants() []Type {
	if t.Is(segment.Final) {
		return []Type{t}
	}
	return descend([]Type{t})
}

// Descendants returns all subtypes of the types of that name, which may be missing.
func (s *Snapshot) Descendants(name string) []Type { return descend(slices.Collect(s.naming(name))) }

func descend(types []Type) []Type {
	seen := make(map[Type]bool, len(types))
	for _, t := range types {
		seen[t] = true
	}
	for i := 0; i < len(types); i++ {
		for sub := range types[i].Subtypes() {
			if !seen[sub] {
				seen[sub] = true
				types = append(types, sub)
			}
		}
	}
	return types
}
