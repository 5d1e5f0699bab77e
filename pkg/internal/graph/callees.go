package graph

import (
	"cmp"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// Callees returns the edges that leave n, in code order. Those into the JDK are
// included, and so is a Contains edge to each lambda written directly in n.
func (w *Walker) Callees(n Node) []Edge { return w.expand(nil, n, false) }

// bundles is Callees with one bundle for the edges of a site that has many targets.
func (w *Walker) bundles(n Node) []Edge { return w.expand(nil, n, true) }

func (w *Walker) expand(room []Edge, n Node, bundled bool) []Edge {
	if n.Method.Valid() && n.Body().Is(segment.Broken) {
		w.Gaps.Broken[n] = true
		return room
	}
	x := expansion{walker: w, bundled: bundled, edges: room}
	return x.run(n, nil)
}

// An expansion reads one node's code into edges. Callers runs it too, on the
// nodes that may hold a call, so that both directions always agree.
type expansion struct {
	walker *Walker
	from   Node
	// only, if not nil, has found the sites worth looking at, and to is the
	// one node whose edges are wanted.
	only    *search
	sites   []segment.Site // of from's own code
	to      Node
	bundled bool

	edges    []Edge
	followed []Method         // the synthetic methods being read
	implied  smallSet[Method] // initializers that already have an edge
}

// A cause is where and how the node's own code leads to an edge. An empty kind
// leaves that to the site.
type cause struct {
	line int
	kind Kind
}

// run adds the edges from a node, and returns all so far. The sites are those that a search took of it.
func (x *expansion) run(from Node, sites []segment.Site) []Edge {
	x.from, x.sites = from, sites
	x.implied.clear()
	if !x.from.Method.Valid() {
		x.links(x.from, nil)
		return x.edges
	}
	body := x.from.Body()
	if x.mayWantInitializers() && x.from.Lambda() == "" && x.walker.initializesOwnClass(body) {
		first, _ := body.Code().Lines()
		for _, m := range x.walker.initializers(body.Type) {
			x.initializer(m, cause{line: first})
		}
	}
	x.read(body, nil)
	return x.edges
}

// read adds the edges of holder's code: the node's own, or, with the cause that
// led there, that of a synthetic method.
func (x *expansion) read(holder Method, outer *cause) {
	var made []int // the bodies of the lambdas that have an edge
	read := func(site segment.Site) {
		at := cause{line: site.Line}
		if outer != nil {
			at = *outer
		}
		body, ok := lambdaBody(holder, site)
		if !ok || outer != nil {
			x.site(holder, site, at)
			return
		}
		// A finally block repeats its sites.
		if n, ok := x.walker.lambdasIn(x.from)[body.index]; ok && !slices.Contains(made, body.index) {
			made = append(made, body.index)
			x.add(n, n, cause{at.line, Contains})
		}
	}
	if x.only == nil {
		for site := range holder.Code().Sites() {
			read(site)
		}
	} else {
		sites := x.sites
		if outer != nil {
			sites = x.only.sitesIn(holder)
		}
		for _, site := range sites {
			read(site)
		}
		if x.only.linksFrom == nil {
			return
		}
	}
	linked := holder.Node()
	if holder.Is(segment.Abstract) {
		linked = holder.InheritedBy(x.from.via())
	}
	x.links(linked, outer)
}

// links adds the edges of the links that start at from: the node itself, or a
// synthetic method that outer led to.
func (x *expansion) links(from Node, outer *cause) {
	var links []*Link
	if x.only != nil {
		links = x.only.linksFrom[from]
	} else {
		links = x.walker.snapshot.Model().linksAt(from, ToCallees)
	}
	for _, link := range links {
		line, place := link.Place.Line, (*Place)(nil)
		if link.Place.namesFile() {
			place = &link.Place
		} else if outer != nil {
			line = outer.line
		}
		for _, to := range x.walker.linkTargets(link) {
			if x.only == nil || to == x.to {
				x.edges = append(x.edges, Edge{From: x.from, To: to, Declared: to, Kind: link.Kind, Line: line, Place: place})
			}
		}
	}
}

// linkTargets returns the nodes that a link leads to. A lambda's body can be several.
func (w *Walker) linkTargets(link *Link) []Node {
	if m := link.To.Method; m.Valid() && m.Generated() {
		return w.lambdaNodes(m)
	}
	return []Node{link.To}
}

func (x *expansion) site(holder Method, site segment.Site, at cause) {
	cp := holder.Type.Home()
	op := site.Op
	if op == segment.OpLambda || op == segment.OpHandle {
		op, at.kind = site.Handle, Reference
	}
	switch {
	case site.NamesOnlyType():
		if t, ok := cp.Type(site.Ref.Owner()); ok && op == segment.OpNew {
			x.instantiate(t, at)
		} else if ok && x.walker.options.Safe {
			x.mention(t, op, at)
		} else if ok && op == segment.OpClass && t.Is(segment.Enum) && t.Origin() != JDK {
			x.initialize(t, at) // as EnumSet, EnumMap and Enum.valueOf do
		}
	case op == segment.OpGetStatic || op == segment.OpPutStatic:
		if owner, ok := cp.Type(site.Ref.Owner()); ok {
			if t, _, ok := cp.ResolveField(owner, site.Ref.Name(), site.Ref.Descriptor()); ok {
				x.initialize(t, at)
			}
		}
	case isInvoke(op) || op == segment.OpNew:
		named := x.walker.reference(holder.Type.unit, site.Ref)
		declared, nodes := x.targets(holder, site, named)
		switch m := declared.Method; {
		case m.Valid() && op == segment.OpNew:
			x.instantiate(m.Type, at)
		case m.Valid() && op == segment.OpStatic && !m.Generated():
			x.initialize(m.Type, at)
		}
		nodes, possible := x.received(siteIn{holder, site}, named, declared, nodes)
		x.call(declared, nodes, at)
		x.addAll(possible, declared, cause{at.line, Possible})
		if named.reflective {
			x.reflect(siteIn{holder, site}, at.line)
		}
	}
}

type siteTargets struct {
	op       segment.Op
	declared Node
	nodes    []Node
}

// targets is [Walker.targets]. A walk to callers reads a site once for each of its
// targets, so there they are remembered.
func (x *expansion) targets(holder Method, site segment.Site, named *reference) (declared Node, nodes []Node) {
	if x.only == nil || !isVirtual(site.Op) && site.Op != segment.OpStatic {
		return x.walker.targets(callAt(holder, site), nil)
	}
	if named.called.op != site.Op {
		declared, nodes := x.walker.targets(callAt(holder, site), nil)
		named.called = siteTargets{site.Op, declared, nodes}
	}
	return named.called.declared, named.called.nodes
}

// leadingThere returns those of a list that the walker remembers which are the wanted node, or
// synthetic methods that may lead to it.
func (x *expansion) leadingThere(nodes []Node) (kept []Node) {
	keep := func(n Node) {
		if n == x.to || n.Method.Valid() && n.Method.Generated() && x.only.took(n.Method) {
			kept = append(kept, n)
		}
	}
	f := x.walker.fanOf(nodes)
	if f == nil {
		for _, n := range nodes {
			keep(n)
		}
		return kept
	}
	for _, i := range f.generated {
		keep(nodes[i])
	}
	if f.has(x.to) {
		keep(x.to)
	}
	return kept
}

// call adds an edge to each target, and one to a method that the site only
// resolves to when the question is about that method.
func (x *expansion) call(declared Node, nodes []Node, at cause) {
	named := append(make([]Node, 0, 2), declared)
	// Each proxied interface binds an inherited abstract method in its own way,
	// so a walk that passes the declaration does not go on to all their callers.
	if base := declared.Method.Node(); declared.via().Valid() && (x.walker.asked.has(base) || x.walker.options.Safe || !base.Method.Is(segment.Abstract)) {
		named = append(named, base)
	}
	for _, n := range named {
		if (x.only != nil && n == x.to || x.walker.asked.has(n)) && !x.walker.isAmong(n, nodes) {
			x.add(n, declared, at)
		}
	}
	x.addAll(nodes, declared, at)
}

// addAll is add for each of a site's targets, in a list that the walker remembers.
func (x *expansion) addAll(nodes []Node, declared Node, at cause) {
	f := x.walker.fanOf(nodes)
	switch {
	case f == nil || x.only == nil && !x.bundled:
		for _, n := range nodes {
			x.add(n, declared, at)
		}
	case len(f.generated) > 0:
		from := 0
		for _, i := range f.generated {
			x.addAll(nodes[from:i], declared, at)
			x.add(nodes[i], declared, at)
			from = i + 1
		}
		x.addAll(nodes[from:], declared, at)
	case x.only == nil:
		x.edges = append(x.edges, Edge{From: x.from, Declared: declared, Kind: at.kind, Line: at.line, fan: f})
	case f.has(x.to):
		x.add(x.to, declared, at)
	}
}

// add records an edge, or reads on when its target is synthetic.
func (x *expansion) add(to, declared Node, at cause) {
	if m := to.Method; m.Valid() && m.Generated() {
		if len(x.followed) < 16 && !slices.Contains(x.followed, m) && !isSwitchTable(m) {
			x.followed = append(x.followed, m)
			x.read(m, &at)
			x.followed = x.followed[:len(x.followed)-1]
		}
		return
	}
	if x.only != nil && to != x.to {
		return
	}
	x.edges = append(x.edges, Edge{})
	e := &x.edges[len(x.edges)-1] // It is too large to be copied for each of a walk's calls.
	e.From, e.To, e.Declared, e.Kind, e.Line = x.from, to, declared, cmp.Or(at.kind, kindOfCall(to, declared)), at.line
}

// isSwitchTable reports whether a synthetic method fills the table for a switch
// on an enum. javac keeps all of a class's tables in one initializer and ECJ has
// a method for each, so their calls say nothing about the source.
func isSwitchTable(m Method) bool {
	if m.Name() == initializer {
		return true
	}
	if m.Descriptor() == "()[I" {
		for site := range m.Code().Sites() {
			field, ok := m.Type.Class().FindField(site.Ref.Name(), site.Ref.Descriptor())
			return ok && field.Flags().Has(segment.Synthetic)
		}
	}
	return false
}

// initialize adds the initializers that touching t may run. Those of the
// node's own class have run before its code can.
func (x *expansion) initialize(t Type, at cause) {
	own := x.from.Method.Type
	if t == own || !x.mayWantInitializers() {
		return
	}
	for _, m := range x.walker.initializers(t) {
		if !slices.Contains(x.walker.initializers(own), m) {
			x.initializer(m, at)
		}
	}
}

// mayWantInitializers is false if the one node that is wanted is reached through none.
func (x *expansion) mayWantInitializers() bool {
	return x.only == nil || x.to.Method.Valid() && x.to.Method.isInitializer()
}

func (x *expansion) initializer(m Method, at cause) {
	n := m.Node()
	if n == x.from || !x.walker.walks(m.Type.Origin()) && !x.walker.asked.has(n) || !x.implied.add(m) {
		return
	}
	x.add(n, n, cause{at.line, Init})
}

func (x *expansion) instantiate(t Type, at cause) {
	x.initialize(t, at)
	for _, c := range x.walker.callbacksOf(t) {
		x.add(c.method.Node(), c.declared.Node(), cause{at.line, Callback})
	}
}

// mention allows for an object of t made out of sight. Code that holds the
// class or its name can also have it constructed.
func (x *expansion) mention(t Type, op segment.Op, at cause) {
	if !x.walker.walks(t.Origin()) {
		return
	}
	x.instantiate(t, at)
	if op == segment.OpType {
		return
	}
	for m := range t.Methods() {
		if !m.Generated() && m.Name() == constructor {
			x.add(m.Node(), m.Node(), cause{at.line, Reflection})
		}
	}
}
