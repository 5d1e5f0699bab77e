package graph

import (
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// references is what a walker's searches have found out about who names what. A walk
// makes a search for each node, and they meet the same names again and again.
type references struct {
	members    map[string]*memberRefs
	makers     map[Type][]*reference
	lineages   map[lineageKey]*lineage
	calledBack sparse[map[Method][]Type]
	holders    byMethod[*holder]
	searches   int

	room       slab[reference]
	holderRoom slab[holder]
	usersRoom  slab[refUsers]
	userRoom   slab[user]
	siteRoom   slab[segment.Site]
	spare      []lead // of the last search
}

func newReferences() *references {
	return &references{
		members: map[string]*memberRefs{}, makers: map[Type][]*reference{}, lineages: map[lineageKey]*lineage{},
	}
}

// A lineage is the types through which a site can name a member. It may admit a few more.
type lineage struct {
	hashes smallSet[uint32] // of their names
	probes []uint64         // the whole hashes but Object's, unless they are too many
}

// A lineageKey means a type, with or without its subtypes, and with or without the
// supertypes of all these.
type lineageKey struct {
	Type
	down, up bool
}

// maxOwnerProbes is the most owners worth testing against each unit's filter.
const maxOwnerProbes = 1024

func lineageNamed(names ...string) *lineage {
	l := new(lineage)
	for _, name := range names {
		l.add(name, nameHash(name))
	}
	return l
}

func (l *lineage) add(name string, hash uint32) {
	if !l.hashes.add(hash) || name == objectName {
		return
	}
	if len(l.hashes.list) <= maxOwnerProbes {
		l.probes = append(l.probes, segment.Hash(name))
	} else {
		l.probes = nil
	}
}

func (w *Walker) lineageOf(key lineageKey) *lineage {
	return remember(w.references.lineages, key, func() *lineage {
		l, types := new(lineage), []Type{key.Type}
		if key.down {
			types = w.dispatcher.descendantsOf(key.Type)
		}
		for _, t := range types {
			if l.add(t.name, t.hash); !key.up {
				continue
			}
			for _, super := range t.homeAncestry().types[1:] {
				l.add(super.name, super.hash)
			}
			for _, name := range t.homeAncestry().missing {
				l.add(name, nameHash(name))
			}
		}
		return l
	})
}

var objectHash = nameHash(objectName)

var objectMethods = []string{"toString", "equals", "hashCode", "clone", "finalize"}

// mayBeIn reports whether a unit may name a member through one of the types.
func (l *lineage) mayBeIn(unit segment.Filter, member string) bool {
	// Every unit names Object, but only ever for its own few methods.
	return l == nil || len(l.probes) == 0 || slices.ContainsFunc(l.probes, unit.MayName) ||
		l.hashes.has(objectHash) && slices.Contains(objectMethods, member)
}

// memberRefs holds the references to the members of one name.
type memberRefs struct {
	unread   []*unit // those that may have more
	all      []*reference
	owners   []uint32           // beside all, the hashes of their names
	byOwner  map[uint32][]int32 // positions in all; nil while they are few
	searches int
}

// maxScannedRefs is the most references of one name that are not looked up by owner.
const maxScannedRefs = 64

func (m *memberRefs) add(r *reference) {
	m.all, m.owners = append(m.all, r), append(m.owners, nameHash(r.ref.Owner()))
	if len(m.all) <= maxScannedRefs {
		return
	}
	first := len(m.all) - 1
	if m.byOwner == nil {
		m.byOwner, first = map[uint32][]int32{}, 0
	}
	for i, owner := range m.owners[first:] {
		m.byOwner[owner] = append(m.byOwner[owner], int32(first+i))
	}
}

// maxFilteredSearches is how many searches for one name pick their units. After that,
// picking costs more than reading them all.
const maxFilteredSearches = 64

// refsNamed yields the references in scope to a member of one of the owners, or of
// any type when owners is nil.
func (w *Walker) refsNamed(member string, owners *lineage) iter.Seq[*reference] {
	known := w.readRefsNamed(member, owners)
	return func(yield func(*reference) bool) {
		if owners == nil || known.byOwner == nil || len(known.all) < len(owners.hashes.list) {
			for i, r := range known.all {
				if (owners == nil || owners.hashes.has(known.owners[i])) && !yield(r) {
					return
				}
			}
			return
		}
		positions := make([]int32, 0, 32)
		for _, owner := range owners.hashes.list {
			positions = append(positions, known.byOwner[owner]...)
		}
		slices.Sort(positions)
		for _, at := range positions {
			if !yield(known.all[at]) {
				return
			}
		}
	}
}

func (w *Walker) readRefsNamed(member string, owners *lineage) *memberRefs {
	known := remember(w.references.members, member, func() *memberRefs {
		return &memberRefs{unread: w.snapshot.unitsNaming(member, w.origins...)}
	})
	known.searches++
	known.unread = slices.DeleteFunc(known.unread, func(u *unit) bool {
		if known.searches <= maxFilteredSearches && !owners.mayBeIn(w.snapshot.filterOf(u), member) {
			return false
		}
		for ref := range u.RefsNamed(member) {
			r, descriptor := w.reference(u, ref), ref.Descriptor()
			if r.signature, r.arity = signatureOf(member, descriptor).whole, -1; strings.HasPrefix(descriptor, "(") {
				r.arity = int32(symbol.Arity(descriptor))
			}
			known.add(r)
		}
		return true
	})
	return known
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
	users     []user
	synthetic []Method // those of them that are run by other code that names them
	lambdas   []siteIn // for each interface that it implements, a site that does so
	// nonVirtual is set if some site is not a virtual call.
	nonVirtual bool
	markedBy   int // the serial of the last search that did
}

// A user is a method with its sites of one reference.
type user struct {
	*holder
	sites    []segment.Site
	byHandle bool // one of the sites is a method reference or a handle
}

func (w *Walker) usersOf(r *reference) *refUsers {
	if r.users == nil {
		r.users = w.findUsers(r.unitRef)
	}
	return r.users
}

func (w *Walker) findUsers(r unitRef) *refUsers {
	found := w.references.usersRoom.next()
	users, sites := make([]user, 0, 16), make([]segment.Site, 0, 16)
	var last segment.Method
	endUser := func() {
		if len(users) > 0 {
			users[len(users)-1].sites, sites = w.references.siteRoom.clone(sites), sites[:0]
		}
	}
	for code, site := range r.ref.Uses() {
		if code != last {
			endUser()
			h := w.holder(r.unit.method(code))
			if last, users = code, append(users, user{holder: h}); h.synthetic {
				found.synthetic = append(found.synthetic, h.Method)
			}
		}
		u := &users[len(users)-1]
		sites, u.byHandle = append(sites, site), u.byHandle || site.Op == segment.OpLambda || site.Op == segment.OpHandle
		found.nonVirtual = found.nonVirtual || !isVirtual(site.Op)
		if site.Op == segment.OpLambda && !slices.ContainsFunc(found.lambdas, func(at siteIn) bool {
			return slices.Equal(at.site.Functional().Interfaces, site.Functional().Interfaces)
		}) {
			found.lambdas = append(found.lambdas, siteIn{u.Method, site})
		}
	}
	endUser()
	found.users = w.references.userRoom.clone(users)
	return found
}

// A holder is a method with the nodes that stand for it: itself, or the lambdas whose body it is.
type holder struct {
	Method
	nodes []Node
	// synthetic is set if the nodes that call it stand for it too, as for a bridge or an accessor.
	synthetic  bool
	marked     []segment.Site // by the search with the serial markedBy, if it is synthetic
	markedBy   int
	reflective []segment.Site // nil until needed
	own        [1]Node
}

func (w *Walker) holder(m Method) *holder {
	slot := w.references.holders.at(m)
	if *slot != nil {
		return *slot
	}
	h := w.references.holderRoom.next()
	h.Method, *slot = m, h
	switch {
	case m.Type.hidden():
	case !m.Generated():
		h.nodes = append(h.own[:0], m.Node())
	case m.Is(segment.Bridge):
		h.synthetic = true
	default:
		h.nodes = w.lambdaNodes(m)
		h.synthetic = len(h.nodes) == 0 || !m.Is(segment.Private)
	}
	return h
}

func (h *holder) reflectiveSites() []segment.Site {
	if h.reflective == nil {
		for site := range h.Code().Sites() {
			if isReflective(site.Ref) {
				h.reflective = append(h.reflective, site)
			}
		}
	}
	return h.reflective
}

// callingBack returns the classes whose objects have m as a callback.
func (w *Walker) callingBack(m Method) []Type {
	return w.references.calledBack.remember(m.Type, func() map[Method][]Type {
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
