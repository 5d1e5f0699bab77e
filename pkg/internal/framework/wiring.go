package framework

import (
	"slices"

	"jatlas/pkg/internal/graph"
)

// Wiring is what Spring's container does with a class, a member or a bean. Each list has IDs.
type Wiring struct {
	// Beans are the beans that it is, makes or, for a supertype, stands for.
	Beans []string `json:"beans"`
	// Injected are the beans that it may be given.
	Injected []string `json:"injected"`
	// Advice is what a proxy runs around it: an aspect's methods, and annotations such as @Transactional.
	Advice []string `json:"advice"`
	// Filters are the methods that run before it, if it handles a route.
	Filters []string `json:"filters"`
}

type wiringFinder struct {
	*project
	beans *container
	Wiring
}

func newWiringFinder(s *graph.Snapshot) *wiringFinder {
	return &wiringFinder{project: newProject(s), beans: applicationOf(s).container()}
}

// WiringOfType returns the wiring of a class and of the methods that it declares.
func WiringOfType(s *graph.Snapshot, t graph.Type) Wiring {
	f := newWiringFinder(s)
	for _, b := range f.beans.beside(t.Root(), f.beans.ofType[t.Name()]) {
		f.Beans = appendNew(f.Beans, b.id())
	}
	for _, super := range onlyOwn(t.Ancestors()) {
		f.inject(super, func(in *injection) bool { return super == t || in.class == t })
	}
	for m := range t.Methods() {
		f.around(m)
	}
	return f.Wiring
}

// WiringOfField returns the beans that a field may be given, by itself or through a parameter.
func WiringOfField(s *graph.Snapshot, t graph.Type, field string) Wiring {
	f := newWiringFinder(s)
	f.inject(t, func(in *injection) bool {
		if !in.slot.Method.Valid() {
			return in.slot.Field.Name() == field
		}
		for _, stored := range storedIn(in.slot.Method, in.slot.Parameter) {
			if stored.Name() == field {
				return true
			}
		}
		return false
	})
	return f.Wiring
}

// WiringOfNodes returns the wiring of methods, or of a bean.
func WiringOfNodes(s *graph.Snapshot, nodes []graph.Node) Wiring {
	f := newWiringFinder(s)
	for _, n := range nodes {
		m := n.Method
		for _, b := range f.beans.beans {
			if m.Valid() && b.factory == m || !m.Valid() && b.id() == n.ID() {
				f.Beans = appendNew(f.Beans, b.id())
				for _, in := range applicationOf(s).injections() {
					if in.into == b && (!m.Valid() || in.slot.Method == m) {
						f.add(in)
					}
				}
			}
		}
		if m.Valid() && own(m.Type) {
			f.inject(m.Type, func(in *injection) bool { return in.slot.Method == m })
			f.around(m)
		}
	}
	return f.Wiring
}

func (f *wiringFinder) inject(t graph.Type, wanted func(*injection) bool) {
	for _, in := range keep(f.beans.injectionsIn(f.project, t), wanted) {
		f.add(in)
	}
}

func (f *wiringFinder) add(in *injection) {
	for _, b := range in.beans {
		f.Injected = appendNew(f.Injected, b.id())
	}
}

func (f *wiringFinder) around(m graph.Method) {
	if !own(m.Type) {
		return
	}
	for _, a := range f.wrappersOf(f.beans, m) {
		f.Advice = appendNew(f.Advice, a.name)
	}
	for _, around := range adviceOf(f.Snapshot, m) {
		f.Advice = appendNew(f.Advice, around.ID())
	}
	for _, before := range slices.Concat(linkedFrom(f.Snapshot, m, Filter), linkedFrom(f.Snapshot, m, Validates)) {
		f.Filters = appendNew(f.Filters, before.ID())
	}
}
