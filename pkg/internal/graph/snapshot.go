package graph

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"jatlas/internal/parallel"
	"jatlas/pkg/internal/index/segment"
)

// Origin says whose code a root holds.
type Origin uint8

// The origins, nearest first.
const (
	Project Origin = iota
	Library
	JDK
)

// A Root is one classpath entry.
type Root struct {
	Path    string
	Origin  Origin
	Library string // a library's coordinates, or else its file name
	Module  string // the module whose output it is
	Dir     string // that module's folder, relative to the project
	Test    bool   // it holds test code
	Units   []*segment.Segment
}

// An Order is one module's main or test classpath, as indexes of roots. The
// JDK is on every classpath and need not be listed.
type Order struct {
	Module string
	Test   bool
	Roots  []int
}

// A placedRoot is a root with its place in one snapshot.
type placedRoot struct {
	*Root
	index int
	units []*unit
	home  *Classpath   // resolves the names in its code
	paths []*Classpath // every classpath that holds it
}

type unit struct {
	*segment.Segment
	root       *placedRoot
	place      uint32 // its own number in the snapshot
	position   int    // among those of its origin
	first, end uint32 // the snapshot-wide numbers of its classes

	pages []atomic.Pointer[classPage]
}

// A Snapshot is a project's code at one moment.
type Snapshot struct {
	roots      []*placedRoot
	units      [JDK + 1][]*unit
	filters    [JDK]func() []segment.Filter // beside units
	classpaths []*Classpath
	frameworks []Framework

	// Types are numbered across all units.
	placed   []*unit  // by place
	places   []uint32 // for each numbersPerPlace numbers, that of the unit which has the first
	numTypes int
	numOf    [JDK + 1]int // by origin
	names    hashIndex

	subtypes, belowObject func() *hashIndex
	projectTypes          func() []Type
	model                 func() *Model
	services              func() map[string][]string
	tags                  func() *tagIndex
	traces                traceCache
	requests              sync.Map // by siteKey, those of the project's reflective sites
	reflectorGroups       sync.Map // see reflectorIndex.shared
}

// unitsPerBatch is how many units are worth another core to load a part of.
const unitsPerBatch = 256

// numbersPerPlace trades the size of [Snapshot.places] for steps from one unit to the next.
const numbersPerPlace = 8

// New builds a snapshot. With no orders, all roots form one classpath.
func New(roots []*Root, orders []Order, frameworks ...Framework) *Snapshot {
	s := &Snapshot{frameworks: frameworks}
	var segments []*segment.Segment
	for _, spec := range roots {
		segments = append(segments, spec.Units...)
	}
	parallel.Each(len(segments), unitsPerBatch, func(i int) { segments[i].NumClasses() }) // which loads their types

	for i, spec := range roots {
		r := &placedRoot{Root: spec, index: i}
		for _, seg := range spec.Units {
			pages := make([]atomic.Pointer[classPage], seg.NumClasses()/len(classPage{})+1)
			u := &unit{Segment: seg, root: r, place: uint32(len(s.placed)), first: uint32(s.numTypes), pages: pages}
			s.numTypes += seg.NumClasses()
			s.numOf[spec.Origin] += seg.NumClasses()
			u.end, u.position = uint32(s.numTypes), len(s.units[spec.Origin])+len(r.units)
			r.units, s.placed = append(r.units, u), append(s.placed, u)
			for len(s.places)*numbersPerPlace < s.numTypes {
				s.places = append(s.places, u.place)
			}
		}
		s.roots = append(s.roots, r)
		s.units[spec.Origin] = append(s.units[spec.Origin], r.units...)
	}
	for origin := range s.filters {
		s.filters[origin] = sync.OnceValue(func() []segment.Filter {
			units := s.units[origin]
			filters := make([]segment.Filter, len(units))
			parallel.Each(len(units), unitsPerBatch, func(i int) { filters[i] = units[i].Filter() })
			return filters
		})
	}
	s.subtypes = sync.OnceValue(func() *hashIndex { return s.indexSubtypes(false) })
	s.belowObject = sync.OnceValue(func() *hashIndex { return s.indexSubtypes(true) })
	s.projectTypes = sync.OnceValue(func() []Type { return slices.Collect(s.Types(Project)) })
	s.model = sync.OnceValue(s.buildModel)
	s.services = sync.OnceValue(s.indexServices)
	s.tags = sync.OnceValue(s.indexTags)
	if len(s.units[Project]) > unitsPerBatch { // Nearly every question needs both, and each takes a while.
		indexes := [...]func(){s.indexNames, func() { s.subtypes() }}
		parallel.Each(len(indexes), 1, func(i int) { indexes[i]() })
	} else {
		s.indexNames()
	}
	s.arrange(orders)
	return s
}

func (s *Snapshot) indexNames() {
	const mostSparse = 1 << 17 // Past that, a larger table costs more to fill than its short chains save.
	s.names = newHashIndex(s.numTypes, max(s.numTypes/2, min(s.numTypes, mostSparse)))
	for _, u := range s.placed {
		for class, hash := range u.ClassHashes() {
			s.names.add(hash, u.first+uint32(class))
		}
	}
}

// Err returns the damage that reading any unit has met so far. An answer
// computed from a snapshot with an error must be thrown away.
func (s *Snapshot) Err() error {
	for _, units := range s.units {
		for _, u := range units {
			if err := u.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Roots returns the roots in the order given to New.
func (s *Snapshot) Roots() []*Root {
	roots := make([]*Root, len(s.roots))
	for i, r := range s.roots {
		roots[i] = r.Root
	}
	return roots
}

// Types yields the types of an origin, but for those that an earlier class of
// the same name hides from every module.
func (s *Snapshot) Types(origin Origin) iter.Seq[Type] {
	return s.TypesWhere(origin, func(segment.Class) bool { return true })
}

// TypesWhere is Types for the classes that pass a test, and is quicker than
// filtering what Types yields.
func (s *Snapshot) TypesWhere(origin Origin, test func(segment.Class) bool) iter.Seq[Type] {
	return func(yield func(Type) bool) {
		for _, u := range s.units[origin] {
			for i := range u.NumClasses() {
				if !test(u.Class(i)) {
					continue
				}
				if t := u.typeAt(i); !t.hidden() && !yield(t) {
					return
				}
			}
		}
	}
}

// Named returns every type of that binary name that some module sees.
func (s *Snapshot) Named(name string) []Type {
	var types []Type
	for t := range s.candidates(name) {
		if !t.hidden() {
			types = append([]Type{t}, types...)
		}
	}
	return types
}

// Spelled is Named for a qualified name that may have "." for nesting.
func (s *Snapshot) Spelled(name string) []Type {
	for dot := strings.LastIndexByte(name, '.'); dot >= 0; dot = strings.LastIndexByte(name, '.') {
		if types := s.Named(name); len(types) > 0 {
			return types
		}
		name = name[:dot] + "$" + name[dot+1:]
	}
	return nil
}

func (s *Snapshot) typeAt(number uint32) Type {
	u := s.placed[s.places[number/numbersPerPlace]]
	for number >= u.end {
		u = s.placed[u.place+1]
	}
	return u.typeAt(int(number - u.first))
}

// candidates yields the types of that name, the last root's first.
func (s *Snapshot) candidates(name string) iter.Seq[Type] {
	return func(yield func(Type) bool) {
		for number := range s.names.find(uint32(segment.Hash(name))) {
			if t := s.typeAt(number); t.Name() == name && !yield(t) {
				return
			}
		}
	}
}
