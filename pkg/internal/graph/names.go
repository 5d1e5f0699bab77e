package graph

import (
	"iter"
	"slices"
	"strings"
	"sync"
)

type deferredNames struct {
	prefixes []string
	find     func() map[string]Place
}

// DeferNames records nodes with only a name that are costly to find. Each ID starts
// with one of the prefixes, such as "table:". Find is called once, on any
// goroutine, and not before a question needs a name with such a prefix.
func (m *Model) DeferNames(find func() map[string]Place, prefixes ...string) {
	m.deferredNames = append(m.deferredNames, deferredNames{prefixes, sync.OnceValue(find)})
}

// placesOf returns the maps that may hold IDs with the prefix that name has.
func (m *Model) placesOf(name string) []map[string]Place {
	all := []map[string]Place{m.Places}
	for _, d := range m.deferredNames {
		if name == "" || slices.ContainsFunc(d.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			all = append(all, d.find())
		}
	}
	return all
}

// PlaceOf returns where a node with only a name is written, and whether there is one.
func (m *Model) PlaceOf(id string) (Place, bool) {
	for _, places := range m.placesOf(id) {
		if place, ok := places[id]; ok {
			return place, true
		}
	}
	return Place{}, false
}

// Names returns, sorted, the IDs with a prefix such as "table:". With "" it returns all.
func (m *Model) Names(prefix string) []string {
	var ids []string
	for _, places := range m.placesOf(prefix) {
		for id := range places {
			if strings.HasPrefix(id, prefix) {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Links yields the links that lead from n in a direction, as they were declared.
func (m *Model) Links(n Node, direction Direction) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for _, link := range m.linksAt(n, direction) {
			if !yield(*link) {
				return
			}
		}
	}
}

// A Dangling is a name outside Java, as in XML, for a class or a member that does not exist.
type Dangling struct {
	Place   Place
	Name    string // as it is written
	Message string // a sentence that names the cause
}

// DeferDangling records a search for dangling names. Find is called at most once,
// on any goroutine.
func (m *Model) DeferDangling(find func() []Dangling) {
	m.dangling = append(m.dangling, sync.OnceValue(find))
}

// Dangling returns every dangling name.
func (m *Model) Dangling() (all []Dangling) {
	for _, find := range m.dangling {
		all = append(all, find()...)
	}
	return all
}
