package graph

import (
	"iter"
	"math/bits"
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
	root  *placedRoot
	place uint32 // its own number in the snapshot
	first uint32 // the snapshot-wide number of its first class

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
	owners []*unit
	names  hashIndex

	subtypes        func() *hashIndex
	projectTypes    func() []Type
	model           func() *Model
	services        func() map[string][]string
	tags            func() *tagIndex
	traces          traceCache
	requests        sync.Map // by siteKey, those of the project's reflective sites
	reflectorGroups sync.Map // see reflectorIndex.shared
}

// unitsPerBatch is how many units are worth another core to load a part of.
const unitsPerBatch = 256

// New builds a snapshot. With no orders, all roots form one classpath.
func New(roots []*Root, orders []Order, frameworks ...Framework) *Snapshot {
	s := &Snapshot{frameworks: frameworks}
	var segments []*segment.Segment
	for _, spec := range roots {
		segments = append(segments, spec.Units...)
	}
	parallel.Each(len(segments), unitsPerBatch, func(i int) { segments[i].NumClasses() }) // which loads their types
	count, units := 0, uint32(0)
	for i, spec := range roots {
		r := &placedRoot{Root: spec, index: i}
		for _, seg := range spec.Units {
			pages := make([]atomic.Pointer[classPage], seg.NumClasses()/len(classPage{})+1)
			r.units = append(r.units, &unit{Segment: seg, root: r, place: units, first: uint32(count), pages: pages})
			units++
			count += seg.NumClasses()
		}
		s.roots = append(s.roots, r)
		s.units[spec.Origin] = append(s.units[spec.Origin], r.units...)
	}
	s.owners = make([]*unit, 0, count)
	s.names = newHashIndex(count)
	for _, r := range s.roots {
		for _, u := range r.units {
			for i := range u.NumClasses() {
				s.names.add(u.Class(i).Hash(), uint32(len(s.owners)))
				s.owners = append(s.owners, u)
			}
		}
	}
	for origin := range s.filters {
		s.filters[origin] = sync.OnceValue(func() []segment.Filter {
			units := s.units[origin]
			filters := make([]segment.Filter, len(units))
			parallel.Each(len(units), unitsPerBatch, func(i int) { filters[i] = units[i].Filter() })
			return filters
		})
	}
	s.arrange(orders)
	s.subtypes = sync.OnceValue(s.indexSubtypes)
	s.projectTypes = sync.OnceValue(func() []Type { return slices.Collect(s.Types(Project)) })
	s.model = sync.OnceValue(s.buildModel)
	s.services = sync.OnceValue(s.indexServices)
	s.tags = sync.OnceValue(s.indexTags)
	return s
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

// Callsites yields the project's sites that name a member of that name, each
// with the method that holds it, which may be synthetic.
func (s *Snapshot) Callsites(member string) iter.Seq2[Method, segment.Site] {
	return s.sites(Project, member, (*segment.Segment).RefsNamed)
}

// Mentions is Callsites for the sites that name a type or one of its members.
func (s *Snapshot) Mentions(typeName string) iter.Seq2[Method, segment.Site] {
	return s.sites(Project, typeName, (*segment.Segment).RefsOwnedBy)
}

// unitsNaming returns the units of some origins whose code may use a name.
func (s *Snapshot) unitsNaming(name string, origins ...Origin) (units []*unit) {
	hash := segment.Hash(name)
	for _, origin := range origins {
		for i := range segment.MayNameAmong(s.filters[origin](), hash) {
			units = append(units, s.units[origin][i])
		}
	}
	return units
}

func (s *Snapshot) sites(origin Origin, name string, refs func(*segment.Segment, string) iter.Seq[segment.Ref]) iter.Seq2[Method, segment.Site] {
	return func(yield func(Method, segment.Site) bool) {
		for _, u := range s.unitsNaming(name, origin) {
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

func (s *Snapshot) typeAt(number uint32) Type {
	u := s.owners[number]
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

// A hashIndex maps a name's hash to type numbers. Segments store the hashes,
// so building it reads no name.
type hashIndex struct {
	heads   []uint32 // by bucket: 1 + the index of its newest entry
	entries []hashEntry
}

type hashEntry struct{ hash, number, next uint32 }

func newHashIndex(size int) hashIndex {
	return hashIndex{heads: make([]uint32, 1<<bits.Len(uint(size))), entries: make([]hashEntry, 0, size)}
}

func (x *hashIndex) add(hash, number uint32) {
	head := &x.heads[hash&uint32(len(x.heads)-1)]
	x.entries = append(x.entries, hashEntry{hash, number, *head})
	*head = uint32(len(x.entries))
}

func (x *hashIndex) find(hash uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for at := x.heads[hash&uint32(len(x.heads)-1)]; at != 0; at = x.entries[at-1].next {
			if entry := x.entries[at-1]; entry.hash == hash && !yield(entry.number) {
				return
			}
		}
	}
}
