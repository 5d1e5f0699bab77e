package graph

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
)

// references is what a walker's searches have found out about who names what. A walk
// makes a search for each node, and they meet the same names again and again.
type references struct {
	members    map[string]*memberRefs
	makers     map[Type][]*reference
	lineages   map[lineageKey]*lineage
	calledBack map[Type]map[Method][]Type
	candidates nodeMap[*candidate]
	reflective map[uint64][]segment.Ref // by Method.key
}

func newReferences() *references {
	return &references{
		members: map[string]*memberRefs{}, makers: map[Type][]*reference{}, lineages: map[lineageKey]*lineage{},
		calledBack: map[Type]map[Method][]Type{}, reflective: map[uint64][]segment.Ref{},
	}
}

// A lineage is the names of the types through which a site can name a member.
type lineage struct {
	names  map[string]bool
	probes []uint64 // their hashes but Object's, unless they are too many
}

// A lineageKey means a type, with or without its subtypes, and with or without the
// supertypes of all these.
type lineageKey struct {
	Type
	down, up bool
}

// maxOwnerProbes is the most owners worth testing against each unit's filter.
const maxOwnerProbes = 64

func newLineage(names map[string]bool) *lineage {
	l := &lineage{names: names}
	if len(names) <= maxOwnerProbes {
		for name := range names {
			if name != objectName {
				l.probes = append(l.probes, segment.Hash(name))
			}
		}
	}
	return l
}

func (w *Walker) lineageOf(key lineageKey) *lineage {
	return remember(w.references.lineages, key, func() *lineage {
		queue := []Type{key.Type}
		if key.down {
			queue = slices.Clone(w.dispatcher.descendantsOf(key.Type))
		}
		// Each type's supertypes are those of its own module's classpath.
		type seenAs struct {
			name string
			home *Classpath
		}
		names, seen := map[string]bool{}, map[seenAs]bool{}
		var climb func(t Type, home *Classpath)
		climb = func(t Type, home *Classpath) {
			for name := range supertypeNames(t.Class()) {
				if seen[seenAs{name, home}] {
					continue
				}
				seen[seenAs{name, home}], names[name] = true, true
				if super, ok := home.Type(name); ok {
					climb(super, home)
				}
			}
		}
		for _, t := range queue {
			if names[t.Name()] = true; key.up {
				climb(t, t.Home())
			}
		}
		return newLineage(names)
	})
}

var objectMethods = []string{"toString", "equals", "hashCode", "clone", "finalize"}

// mayBeIn reports whether a unit may name a member through one of the types.
func (l *lineage) mayBeIn(u *unit, member string) bool {
	// Every unit names Object, but only ever for its own few methods.
	return l == nil || len(l.probes) == 0 || slices.ContainsFunc(l.probes, u.MayName) ||
		l.names[objectName] && slices.Contains(objectMethods, member)
}

// memberRefs holds the references to the members of one name.
type memberRefs struct {
	unread   []*unit // those that may have more
	all      []*reference
	byOwner  map[string][]int32 // positions in all
	searches int
}

// maxFilteredSearches is how many searches for one name pick their units. After that,
// picking costs more than reading them all.
const maxFilteredSearches = 64

// refsNamed returns the references in scope to a member of one of the owners, or of
// any type when owners is nil.
func (w *Walker) refsNamed(member string, owners *lineage) []*reference {
	known := remember(w.references.members, member, func() *memberRefs {
		return &memberRefs{unread: w.snapshot.unitsNaming(member, w.origins...), byOwner: map[string][]int32{}}
	})
	known.searches++
	known.unread = slices.DeleteFunc(known.unread, func(u *unit) bool {
		if known.searches <= maxFilteredSearches && !owners.mayBeIn(u, member) {
			return false
		}
		for ref := range u.RefsNamed(member) {
			owner := ref.Owner()
			known.byOwner[owner] = append(known.byOwner[owner], int32(len(known.all)))
			known.all = append(known.all, w.reference(u, ref))
		}
		return true
	})
	if owners == nil {
		return known.all
	}
	positions := make([]int32, 0, 32)
	if len(known.byOwner) < len(owners.names) {
		for name, owned := range known.byOwner {
			if owners.names[name] {
				positions = append(positions, owned...)
			}
		}
	} else {
		for name := range owners.names {
			positions = append(positions, known.byOwner[name]...)
		}
	}
	slices.Sort(positions)
	refs := make([]*reference, len(positions))
	for i, at := range positions {
		refs[i] = known.all[at]
	}
	return refs
}

// refsOwnedBy returns the references in scope to t and its members that accept takes.
func (w *Walker) refsOwnedBy(t Type, accept func(segment.Ref) bool) (refs []*reference) {
	for _, u := range w.snapshot.unitsNaming(t.name, w.origins...) {
		for ref := range u.RefsOwnedBy(t.name) {
			if accept(ref) {
				refs = append(refs, w.reference(u, ref))
			}
		}
	}
	return refs
}

// makersOf returns the references to t itself and to its constructors.
func (w *Walker) makersOf(t Type) []*reference {
	return remember(w.references.makers, t, func() []*reference {
		return w.refsOwnedBy(t, func(ref segment.Ref) bool { return ref.Name() == "" || ref.Name() == constructor })
	})
}

// refUsers is the code that holds one reference.
type refUsers struct {
	users     []*user  // in the order of their candidates
	synthetic []Method // those of them that are run by other code that names them
	lambdas   []siteIn // for each interface that it implements, a site that does so
	// nonVirtual is set if some site is not a virtual call.
	nonVirtual bool
}

// A user is a method with its sites of one reference.
type user struct {
	holder     Method
	sites      []segment.Site
	candidates []*candidate
	synthetic  bool // it is one of refUsers.synthetic
	byHandle   bool // one of the sites is a method reference or a handle
}

func (w *Walker) usersOf(r *reference) *refUsers {
	if r.users == nil {
		r.users = w.findUsers(r.unitRef)
	}
	return r.users
}

func (w *Walker) findUsers(r unitRef) *refUsers {
	found := new(refUsers)
	var last *user
	for code, site := range r.ref.Uses() {
		holder := r.unit.method(code)
		if last == nil || last.holder != holder {
			nodes, named := w.standIns(holder)
			last = &user{holder: holder, synthetic: named}
			for _, n := range nodes {
				last.candidates = append(last.candidates, w.candidate(n))
			}
			if found.users = append(found.users, last); named {
				found.synthetic = append(found.synthetic, holder)
			}
		}
		last.sites = append(last.sites, site)
		last.byHandle = last.byHandle || site.Op == segment.OpLambda || site.Op == segment.OpHandle
		found.nonVirtual = found.nonVirtual || !isVirtual(site.Op)
		if site.Op == segment.OpLambda && !slices.ContainsFunc(found.lambdas, func(at siteIn) bool {
			return slices.Equal(at.site.Functional().Interfaces, site.Functional().Interfaces)
		}) {
			found.lambdas = append(found.lambdas, siteIn{holder, site})
		}
	}
	slices.SortStableFunc(found.users, func(a, b *user) int {
		if len(a.candidates) == 0 || len(b.candidates) == 0 {
			return cmp.Compare(len(a.candidates), len(b.candidates))
		}
		return a.candidates[0].compare(b.candidates[0])
	})
	return found
}

// standIns returns the nodes that stand for the method m: itself, or the lambdas whose
// body it is. If named is set, so do those that call it, as for a bridge or an accessor.
func (w *Walker) standIns(m Method) (nodes []Node, named bool) {
	switch {
	case m.Type.hidden():
		return nil, false
	case !m.Generated():
		return []Node{m.Node()}, false
	case !m.Is(segment.Bridge):
		nodes = w.lambdaNodes(m)
	}
	return nodes, len(nodes) == 0 || !m.Is(segment.Private)
}

// A candidate is a node that may hold a call, with the names that it is sorted by.
type candidate struct {
	Node
	class, method string
}

func (w *Walker) candidate(n Node) *candidate {
	c := w.references.candidates.at(n)
	if c == nil {
		if c = (&candidate{Node: n}); n.Method.Valid() {
			c.class, c.method = n.Type().Name(), n.Method.Name()
		}
		w.references.candidates.set(n, c)
	}
	return c
}

// compare is [Node.Compare].
func (c *candidate) compare(o *candidate) int {
	if c == o {
		return 0
	}
	if c.Method.Valid() && o.Method.Valid() {
		if order := strings.Compare(c.class, o.class); order != 0 {
			return order
		}
		if order := strings.Compare(c.method, o.method); order != 0 {
			return order
		}
	}
	return c.Compare(o.Node)
}

// callingBack returns the classes whose objects have m as a callback.
func (w *Walker) callingBack(m Method) []Type {
	return remember(w.references.calledBack, m.Type, func() map[Method][]Type {
		family := []Type{m.Type}
		if m.Type.Name() != objectName {
			family = w.dispatcher.descendantsOf(m.Type)
		}
		classes := map[Method][]Type{}
		for _, t := range family {
			for _, c := range w.callbacksOf(t) {
				if c.method.Type == m.Type {
					classes[c.method] = append(classes[c.method], t)
				}
			}
		}
		return classes
	})[m]
}

// reflectiveRefs returns the references of m's reflective sites.
func (w *Walker) reflectiveRefs(m Method) []segment.Ref {
	return remember(w.references.reflective, m.key(), func() (refs []segment.Ref) {
		for site := range m.Code().Sites() {
			if isReflective(site.Ref) {
				refs = append(refs, site.Ref)
			}
		}
		return refs
	})
}
