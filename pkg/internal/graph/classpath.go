package graph

import (
	"slices"
	"sync"
)

// A Classpath resolves names as one module's main or test code sees them.
type Classpath struct {
	Module string
	Test   bool

	snapshot *Snapshot
	rank     []int32 // by root: its position from 1, or 0 when it is absent
	lenient  bool    // a name that it lacks may come from any root

	ancestries sync.Map // by Type, for those that have another home
}

// Classpaths returns the classpaths in the order given to New.
func (s *Snapshot) Classpaths() []*Classpath { return s.classpaths }

// arrange makes the classpaths and gives each root its home: for a project's
// root the first classpath that it leads, or else its module's; for any other the
// first that holds it.
func (s *Snapshot) arrange(orders []Order) {
	all := Order{Roots: make([]int, len(s.roots))}
	for i := range all.Roots {
		all.Roots[i] = i
	}
	if len(orders) == 0 {
		orders = []Order{all}
	}
	for _, order := range orders {
		cp := s.newClasspath(order)
		s.classpaths = append(s.classpaths, cp)
		for _, r := range s.roots {
			if cp.rank[r.index] == 0 {
				continue
			}
			r.paths = append(r.paths, cp)
			if r.home == nil || r.Origin == Project && r.prefers(cp) {
				r.home = cp
			}
		}
	}
	everything, lenient := s.newClasspath(all), map[*Classpath]*Classpath{}
	for _, r := range s.roots {
		switch {
		case r.home == nil:
			r.home, r.paths = everything, []*Classpath{everything}
		case r.Origin == Library && len(r.paths) > 1:
			// Its optional dependencies may be present in another module only.
			r.home = remember(lenient, r.home, func() *Classpath {
				return &Classpath{Module: r.home.Module, Test: r.home.Test, snapshot: s, rank: r.home.rank, lenient: true}
			})
		}
	}
}

// prefers reports whether cp is a better home than the one that r has.
func (r *placedRoot) prefers(cp *Classpath) bool {
	leads := func(cp *Classpath) bool { return cp.rank[r.index] == 1 }
	return !leads(r.home) && (leads(cp) || r.Module == cp.Module && r.Test == cp.Test)
}

func (s *Snapshot) newClasspath(order Order) *Classpath {
	cp := &Classpath{Module: order.Module, Test: order.Test, snapshot: s, rank: make([]int32, len(s.roots))}
	for _, r := range s.roots {
		if r.Origin == JDK {
			cp.rank[r.index] = int32(len(order.Roots) + 1)
		}
	}
	for position, index := range slices.Backward(order.Roots) {
		cp.rank[index] = int32(position + 1)
	}
	return cp
}

// Holds reports whether t's root is on the classpath.
func (cp *Classpath) Holds(t Type) bool { return cp.rank[t.unit.root.index] != 0 }

// HoldsRoot reports whether a root is on the classpath.
func (cp *Classpath) HoldsRoot(spec *Root) bool {
	return slices.ContainsFunc(cp.snapshot.roots, func(r *placedRoot) bool { return r.Root == spec && cp.rank[r.index] != 0 })
}

// Type returns the first class of that name on the classpath. As on a JVM, the
// JDK hides a library's copy of one of its classes. It does not hide the
// project's, which is the code that the user asks about.
func (cp *Classpath) Type(name string) (Type, bool) {
	var best, jdk, absent Type
	for t := range cp.snapshot.candidates(name) {
		switch {
		case t.Origin() == JDK:
			jdk = t
		case !cp.Holds(t):
			absent = t
		case !best.Valid() || cp.rank[t.unit.root.index] <= cp.rank[best.unit.root.index]:
			best = t
		}
	}
	switch {
	case jdk.Valid() && (!best.Valid() || best.Origin() == Library):
		return jdk, true
	case !best.Valid() && cp.lenient:
		return absent, absent.Valid()
	}
	return best, best.Valid()
}

// hasNamesake reports whether another class may have t's name.
func (t Type) hasNamesake() bool {
	for number := range t.snapshot().names.find(t.hash) {
		if number != t.number {
			return true
		}
	}
	return false
}

// hidden reports whether every module that has t finds another class first.
func (t Type) hidden() bool {
	known := t.shadowed.Load()
	if known == 0 {
		if known = visible; t.hasNamesake() && !t.unit.root.canSee(t) {
			known = shadowed
		}
		t.shadowed.Store(known)
	}
	return known == shadowed
}

// What hidden has found out, or else 0.
const visible, shadowed = 1, 2

// canSee reports whether t's name means t in some module that has r.
func (r *placedRoot) canSee(t Type) bool {
	name := t.Name()
	return slices.ContainsFunc(r.paths, func(cp *Classpath) bool {
		found, _ := cp.Type(name)
		return found == t
	})
}
