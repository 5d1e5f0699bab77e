package graph

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A search finds the references that may lead to one node, and the nodes that
// hold them or a link to it. It may find too much: an expansion has the last word.
type search struct {
	walker *Walker
	sweep  *progress // if not nil, the callers that it has settled are passed over
	target Node      // the node, if reflection can reach it

	refs       smallSet[uint64] // by unit.keyOf
	candidates []*candidate     // with repeats
	linked     bool             // some link leads to the node
	reflects   bool             // refs has reflective ones
	// sites holds, by Method.key, the sites of a method's marked reference. For a
	// method with several of those it holds nil.
	sites map[uint64][]segment.Site

	sought     smallSet[Method]
	interfaces smallSet[Type]
}

func (w *Walker) newSearch() *search {
	return &search{walker: w, sites: map[uint64][]segment.Site{}}
}

func (s *search) sortedCandidates() []*candidate {
	slices.SortFunc(s.candidates, (*candidate).compare)
	return slices.Compact(s.candidates)
}

// sitesIn returns the sites of a method that may lead to the node, in code order.
func (s *search) sitesIn(holder Method) (found []segment.Site) {
	known, marked := s.sites[holder.key()]
	if several := marked && known == nil; !several && (!s.reflects || len(s.walker.reflectiveRefs(holder)) == 0) {
		return known
	}
	for site := range holder.Code().Sites() {
		if s.refs.has(holder.Type.unit.keyOf(site.Ref)) {
			found = append(found, site)
		}
	}
	return found
}

// node looks for all that may lead to n.
func (s *search) node(n Node) {
	linked := n
	switch {
	case n.Lambda() != "":
		s.lambda(n)
		linked = n.Body().Node()
	case n.Method.Valid():
		s.target = n
		s.method(n.Method)
	default:
		s.missing(n.ID())
	}
	s.links(linked)
}

// links takes the nodes from which a link leads to n.
func (s *search) links(n Node) {
	for _, link := range s.walker.snapshot.Model().linksAt(n, ToCallers) {
		s.linked = true
		if from := link.From; from.Method.Valid() && !from.via().Valid() {
			s.addCandidates(from.Method)
		} else {
			s.add(from)
		}
	}
}

// lambda looks for the site that makes n, and the calls of its interface.
func (s *search) lambda(n Node) {
	outer, body := s.walker.enclosing(n), n.Body()
	s.add(outer)
	s.sites[outer.Body().key()] = nil
	name, descriptor := body.Name(), body.Descriptor()
	for site := range outer.Body().Code().Sites() {
		if site.Op == segment.OpLambda && site.Ref.Name() == name && site.Ref.Descriptor() == descriptor && site.Ref.Owner() == body.Type.Name() {
			s.refs.add(body.Type.unit.keyOf(site.Ref))
			s.throughInterface(body.Type, site)
		}
	}
}

// method looks for all that may lead to m.
func (s *search) method(m Method) {
	if !s.sought.add(m) {
		return
	}
	w, name := s.walker, m.Name()
	if s.target.Method.Valid() {
		s.reflectors(m)
	}
	inherited := name != constructor && !m.Is(segment.Private) && m.Type.Name() != objectName
	family := []Type{m.Type}
	if inherited {
		family = w.dispatcher.descendantsOf(m.Type)
	}
	if name == initializer {
		s.initializer(family)
		return
	}

	s.invocations(m, family, inherited)
	var made []Type
	if name != constructor {
		made = w.callingBack(m)
	} else if w.options.Safe {
		made = family
	}
	for _, t := range made {
		s.mark(w.makersOf(t)...)
	}
}

// invocations looks for the sites that name m, or a method that it overrides
// or implements for a member of its family.
func (s *search) invocations(m Method, family []Type, inherited bool) {
	w := s.walker
	virtual := overridable(m)
	var owners *lineage
	if m.Type.Name() != objectName { // any type at all can name Object's methods
		owners = w.lineageOf(lineageKey{m.Type, inherited, virtual})
	}
	descriptor := m.Descriptor()
	arity := symbol.Arity(descriptor)
	_, polymorphic := signaturePolymorphic(m.Type, m.Name())
	runsFor := map[Method]bool{} // by a method of the JDK
	leadsHere := func(at *reference) bool {
		// Another descriptor can lead here through a bridge.
		if named := at.ref.Descriptor(); named != descriptor && !polymorphic &&
			(!virtual || !strings.HasPrefix(named, "(") || symbol.Arity(named) != arity) {
			return false
		}
		r := at.resolved()
		key := dispatchKey{receiver: r.owner, resolved: r.method}
		if w.options.Wide || !key.namesJDK() || !r.method.Valid() || r.method.Unbridged() == m {
			return true
		}
		runs := remember(runsFor, r.method, func() bool {
			return slices.ContainsFunc(family, func(t Type) bool { runs, _ := t.Runs(r.method); return runs == m })
		})
		// Such a reference still leads here in a super call, or in a method
		// reference with a narrower receiver.
		return runs && (w.followsReceivers(at.unit) || w.usersOf(at).nonVirtual)
	}
	for _, at := range w.refsNamed(m.Name(), owners) {
		if leadsHere(at) {
			s.markOne(at, virtual)
		}
	}
}

// initializer looks for the code that touches a type of the family.
func (s *search) initializer(family []Type) {
	for _, t := range family {
		s.mark(s.walker.refsOwnedBy(t, func(segment.Ref) bool { return true })...)
		if !s.walker.walks(t.Origin()) {
			continue
		}
		for m := range t.Methods() {
			if !m.Generated() && s.walker.initializesOwnClass(m) {
				s.add(m.Node())
			}
		}
	}
}

// missing looks for the sites that name a method that no class declares.
func (s *search) missing(id string) {
	if owner, rest, ok := strings.Cut(id, "#"); ok {
		name, _, _ := strings.Cut(rest, "(")
		s.mark(s.walker.refsNamed(name, newLineage(map[string]bool{owner: true}))...)
	}
}

// throughInterface looks for the calls of the interface that a lambda or method
// reference, made at site in a method of t, implements.
func (s *search) throughInterface(t Type, site segment.Site) {
	w, functional := s.walker, site.Functional()
	for _, name := range functional.Interfaces {
		implemented, ok := t.Home().Type(name)
		if !ok || s.interfaces.has(implemented) || implemented.Origin() == JDK && !w.options.Wide && !w.followsReceivers(t.unit) {
			continue
		}
		s.interfaces.add(implemented)
		s.mark(w.refsNamed(functional.Name, w.lineageOf(lineageKey{Type: implemented, up: true}))...)
	}
}

// reflectors takes the methods that may reach the node by looking up m.
func (s *search) reflectors(m Method) {
	for _, holder := range s.walker.reflectorsOf(s.target, m) {
		if s.sweep != nil && !holder.Generated() && s.sweep.nodes.at(holder.Node())&arrived != 0 {
			continue
		}
		s.reflects = true
		for _, ref := range s.walker.reflectiveRefs(holder) {
			s.refs.add(holder.Type.unit.keyOf(ref))
		}
		s.addCandidates(holder)
	}
}

func (s *search) mark(refs ...*reference) {
	for _, at := range refs {
		s.markOne(at, false)
	}
}

// markOne takes the users of a reference. With anyDescriptor, the calls of the bridges
// among them are being marked already. Seeking an ancestor's bridge would take in every
// method of that name below it.
func (s *search) markOne(at *reference, anyDescriptor bool) {
	if !s.refs.add(at.unit.keyOf(at.ref)) {
		return
	}
	found := s.walker.usersOf(at)
	for _, u := range s.sweep.unsettled(found) {
		sites, key := u.sites, u.holder.key()
		if _, marked := s.sites[key]; marked {
			sites = nil
		}
		s.sites[key] = sites
		s.candidates = append(s.candidates, u.candidates...)
	}
	for _, made := range found.lambdas {
		s.throughInterface(made.holder.Type, made.site)
	}
	for _, m := range found.synthetic {
		if !anyDescriptor || !m.Is(segment.Bridge) || m.Name() != at.ref.Name() {
			s.method(m)
		}
	}
}

func (s *search) add(n Node) { s.candidates = append(s.candidates, s.walker.candidate(n)) }

// addCandidates takes the nodes that stand for the method m.
func (s *search) addCandidates(m Method) {
	nodes, named := s.walker.standIns(m)
	for _, n := range nodes {
		s.add(n)
	}
	if named {
		s.method(m)
	}
}
