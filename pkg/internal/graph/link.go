package graph

import (
	"slices"
	"sync"
)

// A Link is an edge that no instruction makes. It is declared once, and every walk
// finds it from either end. An end is a method, which may be a bridge or a
// lambda's body, or a node with only a name.
type Link struct {
	From, To Node
	Kind     Kind
	// Place is where the link is written. With only a line, that is a line of
	// From's code. With nothing, it is where its end with only a name is.
	Place Place
	// Text is the statement or the address that makes the link, if it is known.
	Text string
	// Problem says why Text could not be read whole.
	Problem string
}

// A Place is where a link or a node with only a name is written: in a resource of
// Root, or else in Method, or else in Type. In those two, a Line of 0 means the
// declaration.
type Place struct {
	Root     *Root
	Resource string
	Method   Method
	Type     Type
	Line     int
	Field    string // of Type, if the place is on one
	Text     string // the name that is written there, if the place is that of a name
	LastLine int    // of a definition in a resource, if it is known
}

func (p Place) namesFile() bool { return p.Resource != "" || p.Method.Valid() || p.Type.Valid() }

// A linkIndex holds links by each of their ends, in the order of their declaration.
type linkIndex struct{ from, to map[Node][]*Link }

func newLinkIndex() linkIndex { return linkIndex{map[Node][]*Link{}, map[Node][]*Link{}} }

func (x linkIndex) add(link Link) {
	if link.To.Method.Valid() {
		link.To.Method = link.To.Method.Unbridged()
	}
	x.from[link.From] = append(x.from[link.From], &link)
	x.to[link.To] = append(x.to[link.To], &link)
}

func (x linkIndex) at(n Node, direction Direction) []*Link {
	if direction == ToCallers {
		return x.to[n]
	}
	return x.from[n]
}

type deferredLinks struct {
	mayStart, mayEnd func(Node) bool
	index            func() linkIndex
}

// AddName records a node with only a name, such as "sql:shop.OrderMapper.insert",
// so that users can ask about it. The first place given for an ID stands.
func (m *Model) AddName(id string, place Place) Node {
	if _, known := m.Places[id]; !known {
		m.Places[id] = place
	}
	return NameOnly(id)
}

// AddLink records a link.
func (m *Model) AddLink(link Link) { m.links.add(link) }

// DeferLinks records links that are costly to find. Find is called once, on any
// goroutine, and not before a walk meets a node that mayBeEnd accepts. That must be
// quick, safe for concurrent use, and true of both ends of each link.
func (m *Model) DeferLinks(mayBeEnd func(Node) bool, find func() []Link) {
	m.DeferLinksBetween(mayBeEnd, mayBeEnd, find)
}

// DeferLinksBetween is DeferLinks with one test for where they start and one for where they end, so
// that a walk does not find those that only lead the other way.
func (m *Model) DeferLinksBetween(mayStart, mayEnd func(Node) bool, find func() []Link) {
	m.deferredLinks = append(m.deferredLinks, deferredLinks{mayStart, mayEnd, sync.OnceValue(func() linkIndex {
		index := newLinkIndex()
		for _, link := range find() {
			index.add(link)
		}
		return index
	})})
}

// DeferLinksToNames is DeferLinks for those that all lead to a node with only a name. The
// callers of a method are found without them.
func (m *Model) DeferLinksToNames(mayBeEnd func(Node) bool, find func() []Link) {
	m.DeferLinksBetween(mayBeEnd, func(n Node) bool { return !n.Method.Valid() && mayBeEnd(n) }, find)
}

// linksAt returns the links that lead from n in a direction, the deferred ones first.
func (m *Model) linksAt(n Node, direction Direction) []*Link {
	links := m.links.at(n, direction)

	for _, d := range slices.Backward(m.deferredLinks) {
		if direction == ToCallees && d.mayStart(n) || direction == ToCallers && d.mayEnd(n) {
			links = slices.Concat(d.index().at(n, direction), links)
		}
	}
	return links
}
