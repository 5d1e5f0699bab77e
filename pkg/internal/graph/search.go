package graph

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
)

// A search finds the references that may lead to one node, and the nodes that
// hold them or a link to it. It may find too much: an expansion has the last word.
// It leaves its marks on what the walker remembers, so they last until the walker's next search.
type search struct {
	walker *Walker
	sweep  *progress // if not nil, the callers that it has settled are passed over
	target Node      // the node, if reflection can reach it
	serial int

	leads     []lead           // with repeats
	linksFrom map[Node][]*Link // those that lead to the node

	sought     smallSet[Method]
	interfaces smallSet[Type]
}

// A lead is a candidate for a caller, with some of its sites that may lead to the node.
type lead struct {
	Node
	sites []segment.Site
}

func (w *Walker) newSearch() *search {
	w.references.searches++
	return &search{walker: w, serial: w.references.searches}
}

// candidates yields each in order, with its sites in code order.
func (s *search) candidates(yield func(Node, []segment.Site) bool) {
	for rest := s.walker.sorted(s.leads); len(rest) > 0; {
		first := rest[0]
		sites := slices.Clip(first.sites)
		for rest = rest[1:]; len(rest) > 0 && rest[0].Node == first.Node; rest = rest[1:] {
			sites = append(sites, rest[0].sites...)
		}
		if len(sites) > len(first.sites) {
			sites = inCodeOrder(sites)
		}
		if !yield(first.Node, sites) {
			return
		}
	}
}

func inCodeOrder(sites []segment.Site) []segment.Site {
	slices.SortFunc(sites, func(a, b segment.Site) int { return a.Index() - b.Index() })
	return slices.Compact(sites)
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
		from := link.From
		if s.linksFrom == nil {
			s.linksFrom = map[Node][]*Link{}
		}
		if s.linksFrom[from] = append(s.linksFrom[from], link); from.Method.Valid() && !from.via().Valid() {
			s.addCandidates(from.Method, nil)
		} else {
			s.add(from)
		}
	}
}

// lambda looks for the site that makes n, and the calls of its interface.
func (s *search) lambda(n Node) {
	outer, body := s.walker.enclosing(n), n.Body()
	s.add(outer)
	name, descriptor := body.Name(), body.Descriptor()
	for site := range outer.Body().Code().Sites() {
		if site.Op == segment.OpLambda && site.Ref.Name() == name && site.Ref.Descriptor() == descriptor && site.Ref.Owner() == body.Type.Name() {
			s.add(outer, site)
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
		s.markTouching(w.makersOf(t))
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
	wanted := shapeOf(m.signature(), segment.Arity(m.Descriptor()))
	_, polymorphic := signaturePolymorphic(m.Type, m.signature())
	runsFor := map[Method]bool{} // by a method of the JDK
	leadsHere := func(at *reference) bool {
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
		return runs && (w.followsReceivers(at.unit) || !at.ref.IsOnlyVirtual())
	}
	for r := range w.finder.named(m.Name(), owners) {
		// Another descriptor can lead here through a bridge.
		if r.shape != wanted && !polymorphic && (!virtual || r.arity() != wanted.arity()) {
			continue
		}
		if at := w.referenceAt(r); leadsHere(at) {
			s.markCalls(at, virtual)
		}
	}
}

// initializer looks for the code that touches a type of the family.
func (s *search) initializer(family []Type) {
	for _, t := range family {
		s.markTouching(s.walker.refsOwnedBy(t, func(ref segment.Ref) bool { return !ref.IsOnlyVirtual() }))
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
		for at := range s.walker.refsNamed(name, lineageNamed(owner)) {
			s.markCalls(at, false)
		}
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
		for at := range w.refsNamed(functional.Name, w.lineageOf(lineageKey{Type: implemented, up: true})) {
			s.markCalls(at, false)
		}
	}
}

// reflectors takes the methods that may reach the node by looking up m.
func (s *search) reflectors(m Method) {
	for _, holder := range s.walker.reflectorsOf(s.target, m) {
		if s.sweep != nil && !holder.Generated() && s.sweep.nodes.at(holder.Node())&arrived != 0 {
			continue
		}
		s.addCandidates(holder, s.walker.reflectiveSitesOf(holder))
	}
}

// markTouching takes the sites that may initialize a class or make an object. A method reference
// does so where it is written, and a virtual call never.
func (s *search) markTouching(refs []*reference) {
	for _, at := range refs {
		s.mark(s.walker.usersOf(at), "")
	}
}

// markCalls is mark with the calls of the interfaces that a method reference implements. With
// anyDescriptor, the calls of every method of the reference's name are being marked.
func (s *search) markCalls(at *reference, anyDescriptor bool) {
	found, bridges := s.walker.usersOf(at), ""
	if anyDescriptor && len(found.synthetic) > 0 {
		bridges = at.ref.Name()
	}
	s.mark(found, bridges)
	for _, made := range found.lambdas {
		s.throughInterface(made.holder.Type, made.site)
	}
}

// mark takes the users of a reference. The calls of the bridges among them that have one name
// may be being marked already. Seeking an ancestor's bridge would take in every method of that
// name below it.
func (s *search) mark(found *refUsers, markedBridges string) {
	if found.markedBy == s.serial {
		return
	}
	found.markedBy = s.serial
	for _, u := range s.sweep.unsettled(found) {
		s.take(u.holder, u.sites)
	}
	for _, m := range found.synthetic {
		if markedBridges == "" || !m.Is(segment.Bridge) || m.Name() != markedBridges {
			s.method(m)
		}
	}
}

func (s *search) add(n Node, sites ...segment.Site) {
	s.leads = append(s.leads, lead{n, sites})
}

// take notes some sites of a method, which are in code order.
func (s *search) take(h *holder, sites []segment.Site) {
	for _, n := range h.nodes {
		s.add(n, sites...)
	}
	if !h.synthetic {
		return
	}
	if h.markedBy == s.serial && len(h.marked) > 0 {
		sites = inCodeOrder(slices.Concat(h.marked, sites))
	}
	h.marked, h.markedBy = sites, s.serial
}

// took reports whether a synthetic method may lead to the node.
func (s *search) took(m Method) bool { return s.walker.holder(m).markedBy == s.serial }

// sitesIn returns those that were taken of a synthetic method.
func (s *search) sitesIn(m Method) []segment.Site {
	if !s.took(m) {
		return nil
	}
	return s.walker.holder(m).marked
}

// addCandidates takes the nodes that stand for the method m.
func (s *search) addCandidates(m Method, sites []segment.Site) {
	h := s.walker.holder(m)
	if s.take(h, sites); h.synthetic {
		s.method(m)
	}
}
