package graph

import (
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A search finds the references that may lead to one node, and the nodes that
// hold them or a link to it. It may find too much: an expansion has the last word.
type search struct {
	walker     *Walker
	target     Node // the node, if reflection can reach it
	refs       map[unitRef]bool
	candidates map[Node]bool
	sought     map[Method]bool
	interfaces map[Type]bool
}

func (w *Walker) newSearch() *search {
	return &search{walker: w, refs: map[unitRef]bool{}, sought: map[Method]bool{}, candidates: map[Node]bool{}, interfaces: map[Type]bool{}}
}

func (s *search) sortedCandidates() []Node {
	return slices.SortedFunc(maps.Keys(s.candidates), Node.Compare)
}

// node looks for all that may lead to n.
func (s *search) node(n Node) {
	linked := n
	switch {
	case n.Lambda != "":
		s.lambda(n)
		linked = n.Body().Node()
	case n.Method.Valid():
		s.target = n
		s.method(n.Method)
	default:
		s.missing(n.name)
	}
	for _, link := range s.walker.snapshot.Model().linksAt(linked, ToCallers) {
		if from := link.From; from.Method.Valid() && !from.via.Valid() {
			s.addCandidates(from.Method)
		} else {
			s.candidates[from] = true
		}
	}
}

// lambda looks for the site that makes n, and the calls of its interface.
func (s *search) lambda(n Node) {
	outer := enclosing(n)
	s.candidates[outer] = true
	for site := range outer.Body().Code().Sites() {
		if body, ok := lambdaBody(outer.Body(), site); ok && body == n.Body() {
			s.refs[unitRef{body.Type.unit, site.Ref}] = true
			s.throughInterface(body.Type, site)
		}
	}
}

// method looks for all that may lead to m.
func (s *search) method(m Method) {
	if s.sought[m] {
		return
	}
	s.sought[m] = true
	w, name := s.walker, m.Name()
	if s.target.Method.Valid() {
		for _, holder := range w.reflectorsOf(s.target, m) {
			s.reflector(holder)
		}
	}
	family := []Type{m.Type}
	if name != constructor && !m.Is(segment.Private) && m.Type.Name() != objectName {
		family = w.dispatcher.descendantsOf(m.Type)
	}
	if name == initializer {
		s.initializer(family)
		return
	}

	s.invocations(m, family)
	if m.Is(segment.Private) {
		family = w.dispatcher.descendantsOf(m.Type) // serialization calls private hooks
	}
	for _, t := range family {
		called := slices.ContainsFunc(w.callbacksOf(t), func(c callback) bool { return c.method == m })
		if called || w.options.Safe && name == constructor {
			s.owned(t, func(ref segment.Ref) bool { return ref.Name() == "" || ref.Name() == constructor })
		}
	}
}

// invocations looks for the sites that name m, or a method that it overrides
// or implements for a member of its family.
func (s *search) invocations(m Method, family []Type) {
	w := s.walker
	virtual := overridable(m)
	var owners map[string]bool
	if m.Type.Name() != objectName { // any type at all can name Object's methods
		owners = map[string]bool{}
		for _, t := range family {
			owners[t.Name()] = true
			if virtual {
				addAncestors(owners, t)
			}
		}
	}
	count := len(symbol.Params(m.Descriptor()))
	_, polymorphic := signaturePolymorphic(m.Type, m.Name())
	s.named(m.Name(), owners, func(u *unit, ref segment.Ref) bool {
		same := ref.Descriptor() == m.Descriptor()
		// Another descriptor can lead here through a bridge.
		if !same && !polymorphic && (!virtual || !strings.HasPrefix(ref.Descriptor(), "(") || len(symbol.Params(ref.Descriptor())) != count) {
			return false
		}
		r := w.resolve(u, ref)
		key := dispatchKey{receiver: r.owner, resolved: r.method}
		if w.options.Wide || !key.namesJDK() || !r.method.Valid() || r.method.Unbridged() == m {
			return true
		}
		if !slices.ContainsFunc(family, func(t Type) bool { runs, _ := t.Runs(r.method); return runs == m }) {
			return false
		}
		if w.followsReceivers(u) {
			return true
		}
		// Such a reference still leads here in a super call, or in a method
		// reference with a narrower receiver.
		for _, site := range ref.Uses() {
			if !isVirtual(site.Op) {
				return true
			}
		}
		return false
	})
}

func addAncestors(names map[string]bool, t Type) {
	ancestors, missing := t.Home().Ancestors(t)
	for _, super := range ancestors {
		names[super.Name()] = true
	}
	for _, name := range missing {
		names[name] = true
	}
}

// initializer looks for the code that touches a type of the family.
func (s *search) initializer(family []Type) {
	for _, t := range family {
		s.owned(t, func(segment.Ref) bool { return true })
		if !s.walker.walks(t.Origin()) {
			continue
		}
		for m := range t.Methods() {
			if !m.Generated() && s.walker.initializesOwnClass(m) {
				s.candidates[m.Node()] = true
			}
		}
	}
}

// missing looks for the sites that name a method that no class declares.
func (s *search) missing(id string) {
	if owner, rest, ok := strings.Cut(id, "#"); ok {
		name, _, _ := strings.Cut(rest, "(")
		s.named(name, map[string]bool{owner: true}, func(*unit, segment.Ref) bool { return true })
	}
}

// throughInterface looks for the calls of the interface that a lambda or method
// reference, made at site in a method of t, implements.
func (s *search) throughInterface(t Type, site segment.Site) {
	functional := site.Functional()
	for _, name := range functional.Interfaces {
		implemented, ok := t.Home().Type(name)
		if !ok || s.interfaces[implemented] || implemented.Origin() == JDK && !s.walker.options.Wide && !s.walker.followsReceivers(t.unit) {
			continue
		}
		s.interfaces[implemented] = true
		owners := map[string]bool{}
		addAncestors(owners, implemented)
		s.named(functional.Name, owners, func(*unit, segment.Ref) bool { return true })
	}
}

// reflector takes all of a method that reaches the node by reflection.
func (s *search) reflector(holder Method) {
	for site := range holder.Code().Sites() {
		if isReflective(site.Ref) {
			s.refs[unitRef{holder.Type.unit, site.Ref}] = true
		}
	}
	s.addCandidates(holder)
}

// maxOwnerProbes is the most owners worth testing against each unit's filter.
const maxOwnerProbes = 64

// named marks the references to a member of one of the owners, or of any type
// when owners is nil, that accept takes.
func (s *search) named(member string, owners map[string]bool, accept func(*unit, segment.Ref) bool) {
	var probes []uint64
	if len(owners) <= maxOwnerProbes {
		for owner := range owners {
			// Every unit names Object, but only ever for its own few methods.
			if owner != objectName || slices.Contains(objectMethods, member) {
				probes = append(probes, segment.Hash(owner))
			}
		}
	}
	hash := segment.Hash(member)
	for _, u := range s.walker.units {
		if !u.MayName(hash) || len(probes) > 0 && !slices.ContainsFunc(probes, u.MayName) {
			continue
		}
		for ref := range u.RefsNamed(member) {
			if (owners == nil || owners[ref.Owner()]) && accept(u, ref) {
				s.mark(u, ref)
			}
		}
	}
}

var objectMethods = []string{"toString", "equals", "hashCode", "clone", "finalize"}

// owned marks the references to t and its members that accept takes.
func (s *search) owned(t Type, accept func(segment.Ref) bool) {
	name := t.Name()
	hash := segment.Hash(name)
	for _, u := range s.walker.units {
		if !u.MayName(hash) {
			continue
		}
		for ref := range u.RefsOwnedBy(name) {
			if accept(ref) {
				s.mark(u, ref)
			}
		}
	}
}

func (s *search) mark(u *unit, ref segment.Ref) {
	if s.refs[unitRef{u, ref}] {
		return
	}
	s.refs[unitRef{u, ref}] = true
	for code, site := range ref.Uses() {
		holder := u.method(code)
		if site.Op == segment.OpLambda {
			s.throughInterface(holder.Type, site)
		}
		s.addCandidates(holder)
	}
}

// addCandidates takes the nodes that stand for the method m: itself, the lambdas whose
// body it is, or those that call it when it is a bridge or an accessor.
func (s *search) addCandidates(m Method) {
	switch {
	case m.Type.hidden():
	case !m.Generated():
		s.candidates[m.Node()] = true
	default:
		var lambdas []Node
		if !m.Is(segment.Bridge) {
			lambdas = s.walker.lambdaNodes(m)
		}
		for _, n := range lambdas {
			s.candidates[n] = true
		}
		if len(lambdas) == 0 || !m.Is(segment.Private) {
			s.method(m)
		}
	}
}
