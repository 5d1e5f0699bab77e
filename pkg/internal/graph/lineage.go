package graph

import (
	"iter"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// A lineage is the types through which a site can name a member. It may admit a few more.
type lineage struct {
	hashes numberSet // of their names
	names  []string  // but Object's, unless they are too many to probe for
	probes []uint64  // the whole hashes of those; nil until needed
}

// A lineageKey means a type, with or without its subtypes, and with or without the
// supertypes of all these.
type lineageKey struct {
	Type
	down, up bool
}

// maxOwnerProbes is the most owners worth testing against each unit's filter.
const maxOwnerProbes = 1024

func lineageNamed(name string) *lineage {
	l := new(lineage)
	l.add(name, nameHash(name))
	return l
}

func (l *lineage) add(name string, hash uint32) {
	if !l.hashes.add(hash) || hash == objectHash {
		return
	}
	if len(l.hashes.list) <= maxOwnerProbes {
		l.names = append(l.names, name)
	} else {
		l.names = nil
	}
}

func (w *Walker) lineageOf(key lineageKey) *lineage {
	of := w.references.lineages.at(key.number)
	slot := &of[0]
	switch {
	case key.down && key.up:
		slot = &of[3]
	case key.down:
		slot = &of[2]
	case key.up:
		slot = &of[1]
	}
	if *slot != nil {
		return *slot
	}
	l, types := new(lineage), []Type{key.Type}
	if key.down {
		types = w.dispatcher.descendantsOf(key.Type)
	}
	for _, t := range types {
		if l.add(t.name, t.hash); !key.up {
			continue
		}
		for _, super := range t.homeAncestry().types[1:] {
			l.add(super.name, super.hash)
		}
		for _, name := range t.homeAncestry().missing {
			l.add(name, nameHash(name))
		}
	}
	*slot = l
	return l
}

var objectHash = nameHash(objectName)

var objectMethods = []string{"toString", "equals", "hashCode", "clone", "finalize"}

// mayBeIn reports whether a unit may name a member through one of the types.
func (l *lineage) mayBeIn(unit segment.Filter, member string) bool {
	return l.mayBeInAny(member) || slices.ContainsFunc(l.probeHashes(), unit.MayName)
}

// mayBeInAny reports whether no unit can be ruled out. Every unit names Object, but only ever for its own few methods.
func (l *lineage) mayBeInAny(member string) bool {
	return l == nil || len(l.names) == 0 || l.hashes.has(objectHash) && slices.Contains(objectMethods, member)
}

func (l *lineage) probeHashes() []uint64 {
	for _, name := range l.names[len(l.probes):] {
		l.probes = append(l.probes, segment.Hash(name))
	}
	return l.probes
}

// unitsAmong yields the units that mayBeIn accepts. It tests many at once, which is far quicker.
func (l *lineage) unitsAmong(s *Snapshot, units []*unit, member string) iter.Seq[*unit] {
	if l.mayBeInAny(member) {
		return slices.Values(units)
	}
	return func(yield func(*unit) bool) {
		const batch = 64
		var filters [batch]segment.Filter
		for some := range slices.Chunk(units, batch) {
			for i, u := range some {
				filters[i] = s.filterOf(u)
			}
			var passed [batch]bool
			for _, hash := range l.probeHashes() {
				for i := range segment.MayNameAmong(filters[:len(some)], hash) {
					passed[i] = true
				}
			}
			for i, u := range some {
				if passed[i] && !yield(u) {
					return
				}
			}
		}
	}
}
