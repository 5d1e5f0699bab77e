package graph

import (
	"iter"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// references is what a walker's searches have found out about who names what. A walk
// makes a search for each node, and they meet the same names again and again.
type references struct {
	makers     map[Type][]*reference
	lineages   sparse[[4]*lineage] // see lineageKey
	reflective map[Method][]segment.Site
	calledBack sparse[map[Method][]Type]
	holders    byMethod[*holder]
	searches   int
	order      leadSorter

	holderRoom slab[holder]
	usersRoom  slab[refUsers]
	userRoom   slab[user]
	siteRoom   slab[segment.Site]
	spare      []lead // of the last search
}

func newReferences() *references {
	return &references{makers: map[Type][]*reference{}, reflective: map[Method][]segment.Site{}}
}

// refsNamed yields the references in scope to a member of one of the owners, or of
// any type when owners is nil. A few may be to other members.
func (w *Walker) refsNamed(member string, owners *lineage) iter.Seq[*reference] {
	return func(yield func(*reference) bool) {
		for r := range w.finder.named(member, owners) {
			if !yield(w.referenceAt(r)) {
				return
			}
		}
	}
}

func (w *Walker) referenceAt(r namedRef) *reference {
	at := w.snapshot.locate(r)
	return w.reference(at.unit, at.ref)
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
		return w.refsOwnedBy(t, func(ref segment.Ref) bool {
			return !ref.IsOnlyVirtual() && (ref.Name() == "" || ref.Name() == constructor)
		})
	})
}

// refUsers is the code that holds one reference.
type refUsers struct {
	users     []user
	synthetic []Method // those of them that are run by other code that names them
	lambdas   []siteIn // for each interface that it implements, a site that does so
	markedBy  int      // the serial of the last search that did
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
	synthetic bool
	marked    []segment.Site // by the search with the serial markedBy, if it is synthetic
	markedBy  int
	own       [1]Node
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

// reflectiveSitesOf is [Method.reflectiveSites], remembered.
func (w *Walker) reflectiveSitesOf(m Method) []segment.Site {
	return remember(w.references.reflective, m, func() []segment.Site { return slices.Collect(m.reflectiveSites) })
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
