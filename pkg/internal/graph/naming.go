package graph

import (
	"iter"
	"slices"

	"jatlas/internal/parallel"
	"jatlas/pkg/internal/index/segment"
)

// This file finds, by the filters of units, the code that uses a name.

// Callsites yields the project's sites that name a member of that name, each
// with the method that holds it, which may be synthetic.
func (s *Snapshot) Callsites(member string) iter.Seq2[Method, segment.Site] {
	return s.sites(Project, member, (*segment.Segment).RefsNamed)
}

// Mentions is Callsites for the sites that name a type or one of its members.
func (s *Snapshot) Mentions(typeName string) iter.Seq2[Method, segment.Site] {
	return s.sites(Project, typeName, (*segment.Segment).RefsOwnedBy)
}

// filterOf is quicker than the unit's own, for those who ask many units.
func (s *Snapshot) filterOf(u *unit) segment.Filter { return s.filters[u.root.Origin]()[u.position] }

// unitsNaming returns the units of some origins whose code may use a name.
func (s *Snapshot) unitsNaming(name string, origins ...Origin) (units []*unit) {
	hash := segment.Hash(name)
	for _, origin := range origins {
		filters, all := s.filters[origin](), s.units[origin]
		if len(filters) <= 2*filtersPerBatch {
			units = appendNaming(units, all, filters, hash)
			continue
		}
		found := make([][]*unit, (len(filters)+filtersPerBatch-1)/filtersPerBatch)
		parallel.Each(len(found), 1, func(batch int) {
			first := batch * filtersPerBatch
			found[batch] = appendNaming(nil, all[first:], filters[first:min(first+filtersPerBatch, len(filters))], hash)
		})
		units = append(units, slices.Concat(found...)...)
	}
	return units
}

// filtersPerBatch is how many are worth another core to test.
const filtersPerBatch = 512

func appendNaming(found, units []*unit, filters []segment.Filter, hash uint64) []*unit {
	for i := range segment.MayNameAmong(filters, hash) {
		found = append(found, units[i])
	}
	return found
}

// withMembers yields units, and loads their members a few ahead on every core.
func withMembers(units []*unit) iter.Seq[*unit] {
	const ahead, batch = 32, 4
	return func(yield func(*unit) bool) {
		for some := range slices.Chunk(units, ahead) {
			parallel.Each(len(some), batch, func(i int) { some[i].LoadMembers() })
			if slices.ContainsFunc(some, func(u *unit) bool { return !yield(u) }) {
				return
			}
		}
	}
}

func (s *Snapshot) sites(origin Origin, name string, refs func(*segment.Segment, string) iter.Seq[segment.Ref]) iter.Seq2[Method, segment.Site] {
	return func(yield func(Method, segment.Site) bool) {
		for u := range withMembers(s.unitsNaming(name, origin)) {
			for ref := range refs(u.Segment, name) {
				for holder, site := range ref.Uses() {
					if m := u.method(holder); !m.Type.hidden() && !yield(m, site) {
						return
					}
				}
			}
		}
	}
}
