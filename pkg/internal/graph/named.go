package graph

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// This file finds the references to the members of one name.

// A namedRef is a reference to a member, with hashes in place of its text.
type namedRef struct {
	name, owner uint32
	shape
	place, row uint32 // of its unit, and in that
}

// A shape is a part of a member's signature, above a byte for its number of parameters.
type shape uint32

func shapeOf(s signature, arity uint8) shape { return shape(s.whole>>16)<<8 | shape(arity) }

func (s shape) arity() uint8 { return uint8(s) }

func namedRefOf(u *unit, ref segment.Ref, h segment.RefHashes) namedRef {
	return namedRef{uint32(h.Name), uint32(h.Owner), shapeOf(signatureFrom(h.Name, h.Descriptor), h.Arity), u.place, uint32(ref.Index())}
}

func (s *Snapshot) locate(r namedRef) unitRef {
	u := s.placed[r.place]
	return unitRef{u, u.Ref(int(r.row))}
}

// A refFinder serves one question. It looks each name up in the units that may have it, until
// it has been asked for so many that to read all of them in order is cheaper.
type refFinder struct {
	snapshot *Snapshot
	origins  []Origin
	members  map[string]*memberRefs
	budget   int // names that are still to be looked up in the units

	all  []namedRef // by the bucket of the name, and then in the order of the snapshot
	ends []uint32   // by bucket; nil until all are read
}

const (
	// classesPerName is how many classes' references can be read for the cost of looking up one name.
	classesPerName = 16
	minNames       = 32
	// maxClassesRead bounds the memory for that, which is about a kilobyte for each.
	maxClassesRead = 100_000
)

func newRefFinder(s *Snapshot, origins []Origin) *refFinder {
	f := &refFinder{snapshot: s, origins: origins, members: map[string]*memberRefs{}}
	classes := 0
	for _, origin := range origins {
		classes += s.numOf[origin]
	}
	if f.budget = minNames + classes/classesPerName; classes > maxClassesRead {
		f.budget = math.MaxInt
	}
	return f
}

// hasAll counts a name that is asked for, and reports whether bucket can be used.
func (f *refFinder) hasAll() bool {
	if f.budget--; f.ends == nil && f.budget < 0 {
		f.readAll()
	}
	return f.ends != nil
}

func (f *refFinder) readAll() {
	var units []*unit
	for _, origin := range f.origins {
		units = append(units, f.snapshot.units[origin]...)
	}
	var hasher segment.RefHasher
	read, count := make([][]namedRef, 0, len(units)), 0
	for u := range withMembers(units) {
		refs := make([]namedRef, 0, u.NumRefs())
		for ref, hashes := range hasher.Members(u.Segment) {
			refs = append(refs, namedRefOf(u, ref, hashes))
		}
		read, count = append(read, refs), count+len(refs)
	}
	ends := make([]uint32, 1<<bits.Len(uint(count/8)))
	mask := uint32(len(ends) - 1)
	for _, refs := range read {
		for i := range refs {
			ends[refs[i].name&mask]++
		}
	}
	var start uint32
	for bucket, size := range ends {
		ends[bucket], start = start, start+size
	}
	f.all = make([]namedRef, count)
	for _, refs := range read {
		for i := range refs {
			end := &ends[refs[i].name&mask]
			f.all[*end] = refs[i]
			*end++
		}
	}
	f.ends = ends
	clear(f.members)
}

// bucket returns the references of a name, among others.
func (f *refFinder) bucket(name uint32) []namedRef {
	at := name & uint32(len(f.ends)-1)
	if at == 0 {
		return f.all[:f.ends[0]]
	}
	return f.all[f.ends[at-1]:f.ends[at]]
}

// memberRefs holds the references to the members of one name, perhaps among others.
type memberRefs struct {
	unread   []*unit // those that may have more
	all      []namedRef
	byOwner  []uint64 // sorted, the owner of each above its position; nil until needed
	searches int
}

const (
	// maxScannedRefs is the most references of one name that are not looked up by owner.
	maxScannedRefs = 64
	// maxFilteredSearches is how many searches for one name pick their units. After that,
	// picking costs more than reading them all.
	maxFilteredSearches = 64
)

// named yields the references to a member of one of the owners, or of any type when owners is nil.
func (f *refFinder) named(member string, owners *lineage) iter.Seq[namedRef] {
	return func(yield func(namedRef) bool) {
		name := nameHash(member)
		all, byOwner := f.candidates(member, name, owners)
		if owners == nil || byOwner == nil || len(all) < 8*len(owners.hashes.list) {
			for i := range all {
				if r := &all[i]; r.name == name && (owners == nil || owners.hashes.has(r.owner)) && !yield(*r) {
					return
				}
			}
			return
		}
		positions := make([]uint32, 0, 32)
		for _, owner := range owners.hashes.list {
			at, _ := slices.BinarySearch(byOwner, uint64(owner)<<32)
			for ; at < len(byOwner) && uint32(byOwner[at]>>32) == owner; at++ {
				positions = append(positions, uint32(byOwner[at]))
			}
		}
		slices.Sort(positions)
		for _, at := range positions {
			if all[at].name == name && !yield(all[at]) {
				return
			}
		}
	}
}

// candidates returns references among which are those that named yields, and [memberRefs.byOwner] if that is worth having.
func (f *refFinder) candidates(member string, name uint32, owners *lineage) ([]namedRef, []uint64) {
	hasAll := f.hasAll()
	if hasAll && len(f.bucket(name)) <= maxScannedRefs {
		return f.bucket(name), nil
	}
	known := remember(f.members, member, func() *memberRefs {
		if hasAll {
			return &memberRefs{all: f.bucket(name)}
		}
		return &memberRefs{unread: f.snapshot.unitsNaming(member, f.origins...)}
	})
	known.searches++
	known.unread = slices.DeleteFunc(known.unread, func(u *unit) bool {
		if known.searches <= maxFilteredSearches && !owners.mayBeIn(f.snapshot.filterOf(u), member) {
			return false
		}
		for ref := range u.RefsNamed(member) {
			known.all = append(known.all, namedRefOf(u, ref, ref.Hashes()))
		}
		return true
	})
	if known.byOwner == nil && len(known.unread) == 0 && len(known.all) > maxScannedRefs && known.searches > 8 {
		known.byOwner = make([]uint64, len(known.all))
		for i := range known.all {
			known.byOwner[i] = uint64(known.all[i].owner)<<32 | uint64(i)
		}
		slices.Sort(known.byOwner)
	}
	return known.all, known.byOwner
}
