package graph

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"jatlas/internal/parallel"
	"jatlas/pkg/internal/notice"
)

// A Framework knows what one library does behind the bytecode's back.
type Framework interface {
	// Describe adds what the framework does in the snapshot's project. It must
	// not use a Walker, whose edges depend on the model.
	Describe(*Snapshot, *Model)
}

// An EntryPoint is a method that something outside the project calls.
type EntryPoint struct {
	Kind   string
	Label  string
	Method Method
	// Class is the class it runs on, which may inherit Method.
	Class Type
}

// A Model is what the frameworks add to a snapshot. Only Describe changes it.
type Model struct {
	// Places holds the nodes with only a name that are not deferred, by ID. To look
	// one up, use PlaceOf or Names.
	Places map[string]Place
	// Notes say what a framework could not read.
	Notes []notice.Note
	// Kept is what the frameworks keep for later questions about this snapshot.
	Kept any

	added         []EntryPoint
	entries       map[Method][]EntryPoint
	deferred      []deferredEntries
	links         linkIndex
	deferredLinks []deferredLinks
	deferredNames []deferredNames
	dangling      []func() []Dangling
	proxied       map[Type]bool
	fillers       []func(Slot) (Values, bool)
	givers        []func(Slot) Values
}

// deferredEntries are entry points whose methods all have one name.
type deferredEntries struct {
	name string
	find func() []EntryPoint
}

// Model returns what the frameworks add, working it out on first use.
func (s *Snapshot) Model() *Model { return s.model() }

func (s *Snapshot) buildModel() *Model {
	m := &Model{
		Places:  map[string]Place{},
		entries: map[Method][]EntryPoint{},
		links:   newLinkIndex(),
		proxied: map[Type]bool{},
	}
	if len(s.frameworks) > 0 && len(s.units[Project]) > unitsPerBatch {
		// They need both, which take a while in a large project.
		indexes := [...]func(){func() { s.tags() }, func() { s.filters[Project]() }}
		parallel.Each(len(indexes), 1, func(i int) { indexes[i]() })
	}
	for _, framework := range s.frameworks {
		framework.Describe(s, m)
	}
	return m
}

// AddEntryPoint records an entry point.
func (m *Model) AddEntryPoint(entry EntryPoint) {
	m.added = append(m.added, entry)
	m.entries[entry.Method] = append(m.entries[entry.Method], entry)
}

// DeferEntryPoints records entry points whose methods all have one name. Find is called once,
// on any goroutine, and not before a question needs them.
func (m *Model) DeferEntryPoints(name string, find func() []EntryPoint) {
	m.deferred = append(m.deferred, deferredEntries{name, sync.OnceValue(find)})
}

// EntryPoints returns a new list of the deferred entry points and then the others,
// in the order in which they were recorded.
func (m *Model) EntryPoints() (all []EntryPoint) {
	for _, d := range m.deferred {
		all = append(all, d.find()...)
	}
	return append(all, m.added...)
}

// EntryPointsOf returns the ways in which method is entered from outside.
func (m *Model) EntryPointsOf(method Method) (entries []EntryPoint) {
	for _, d := range m.deferred {
		if method.Valid() && method.Name() == d.name {
			entries = append(entries, slices.DeleteFunc(slices.Clone(d.find()), func(e EntryPoint) bool { return e.Method != method })...)
		}
	}
	return append(entries, m.entries[method]...)
}

// AddProxied records that a framework implements the interface t at run time,
// as for a repository or a mapper. A call of one of its abstract methods then
// always has that method as a callee, and an inherited one is named after t.
func (m *Model) AddProxied(t Type) { m.proxied[t] = true }

// Proxied yields the interfaces that were so recorded, in any order.
func (m *Model) Proxied() iter.Seq[Type] { return maps.Keys(m.proxied) }

// Member returns the node for method as a member of t, which declares or
// inherits it.
func (m *Model) Member(t Type, method Method) Node {
	if t != method.Type && m.proxied[t] && method.Type.Origin() != JDK {
		return method.InheritedBy(t)
	}
	return method.Node()
}
