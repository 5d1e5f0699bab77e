package graph

import (
	"cmp"
	"context"
	"slices"
)

// An Exploration is what [Walker.Explore] took.
type Exploration struct {
	*subgraph
	walker *Walker
	shown  map[shownArc]Edge
}

type shownArc struct {
	arc
	to int32
}

// Explore walks towards callees from starts, nearest first. For each node it asks follow
// about the calls that leave it, and then calls visit. Once follow has accepted one
// target of a dispatch, it need not be asked about other sites. The walk never enters
// the JDK.
//
// The precision is [AnySubtype] in the project's code. In a library that would
// lead everywhere, so there a call with several targets is [Instantiated]: it goes
// to a method only once a constructor of that method's class has been reached.
// A library's calls back into the project are the project's [Callback] edges.
func (w *Walker) Explore(ctx context.Context, starts []Node, follow func(Edge) bool, visit func(Node)) (*Exploration, error) {
	x := explorer{
		subgraph: new(subgraph), walker: w, follow: follow,
		dispatcher: NewDispatcher(), shared: map[hubKey]*sharedHub{},
	}
	for _, n := range starts {
		x.id(n)
	}
	constructed := map[Type]bool{}
	for ; int(x.now) < len(x.nodes); x.now++ {
		if err := w.guard.step(ctx); err != nil {
			return nil, err
		}
		n := x.nodes[x.now]
		t := n.Method.Type
		if t.Valid() && n.Method.Name() == constructor && !constructed[t] {
			constructed[t] = true
			x.dispatcher.Instantiate(t, t)
		}
		x.read(n)
		visit(n)
	}
	return &Exploration{x.subgraph, w, map[shownArc]Edge{}}, nil
}

type explorer struct {
	*subgraph
	walker     *Walker
	follow     func(Edge) bool
	dispatcher *Dispatcher
	shared     map[hubKey]*sharedHub
	now        int32 // the node being read
}

type hubKey struct {
	fanUse
	inLibrary bool
}

type sharedHub struct {
	hub
	refused []Node // follow hears of these from every site
}

func (x *explorer) read(n Node) {
	type site struct {
		declared Node
		line     int
	}
	edges, t := x.walker.bundles(n), n.Method.Type
	inLibrary, targets := t.Valid() && t.Origin() == Library, map[site]int{}
	for _, edge := range edges {
		if inLibrary && edge.fan != nil {
			targets[site{edge.Declared, edge.Line}] += len(edge.fan.nodes)
		} else if inLibrary {
			targets[site{edge.Declared, edge.Line}]++
		}
	}
	// try calls take, now or later, if the edge is to be taken.
	try := func(edge Edge, take func()) (refused bool) {
		switch to := edge.To.Method.Type; {
		case edge.Kind == Contains:
			take()
		case inLibrary && !edge.isCallBeyondProject():
		case !x.follow(edge):
			return true
		case to.Valid() && to.Origin() == JDK:
		case inLibrary && edge.Kind == Dispatch && targets[site{edge.Declared, edge.Line}] > 1:
			x.dispatcher.Dispatch(to, Instantiated, func(Type) { take() })
		default:
			take()
		}
		return false
	}
	for i, edge := range edges {
		a := arc{x.now, int32(i)}
		if edge.fan == nil {
			x.tryEdge(edge, a, try)
			continue
		}
		key := hubKey{edge.fanUse(), inLibrary}
		if h := x.shared[key]; h != nil {
			h.in = appendArc(h.in, a)
			for _, to := range h.refused {
				x.tryEdge(edge.towards(to), a, try)
			}
			continue
		}
		h := &sharedHub{hub: hub{[]arc{a}}}
		x.shared[key] = h
		for j, to := range edge.fan.nodes {
			at := &edge.fan.nodes[j]
			if !to.Method.Valid() { // what a name stands for can depend on the site
				x.tryEdge(edge.towards(to), a, try)
				h.refused = append(h.refused, to)
			} else if try(edge.towards(to), func() { x.addMember(member{&h.hub, x.now}, *at) }) {
				h.refused = append(h.refused, to)
			}
		}
	}
}

func (x *explorer) tryEdge(edge Edge, a arc, try func(Edge, func()) bool) {
	to := edge.To
	try(edge, func() {
		if a.from == x.now {
			x.addArc(a, to)
		} else {
			x.addMember(member{&hub{[]arc{a}}, x.now}, to)
		}
	})
}

// isCallBeyondProject reports whether an instruction calls a method of a library or the JDK.
func (e Edge) isCallBeyondProject() bool {
	written := e.Kind == Direct || e.Kind == Dispatch || e.Kind == Reference
	return written && e.To.Method.Valid() && e.To.Method.Type.Origin() != Project
}

// Chains calls visit with each of starts from which the edges taken lead to one of last.
// While visit runs, chain gives the shortest such chain of calls. The edges of last must
// leave nodes that were explored.
func (e *Exploration) Chains(starts []Node, last []Edge, visit func(start Node, chain func() []Edge)) {
	onward, queue := map[int32]shownArc{}, []int32(nil)
	arrive := func(step shownArc) {
		if _, known := onward[step.from]; !known {
			onward[step.from], queue = step, append(queue, step.from)
		}
	}
	const end = -1
	for i, edge := range last {
		arrive(shownArc{arc{e.ids.at(edge.From), int32(i)}, end})
	}
	for passed := map[*hub]bool{}; len(queue) > 0; queue = queue[1:] {
		for _, a := range e.arcsTo(queue[0], passed) {
			arrive(shownArc{a, queue[0]})
		}
	}
	for _, start := range starts {
		first, reaches := onward[e.ids.at(start)]
		if !reaches {
			continue
		}
		visit(start, func() (chain []Edge) {
			step := first
			for ; step.to != end; step = onward[step.to] {
				if edge := e.edge(step); edge.Kind != Contains {
					chain = append(chain, edge)
				}
			}
			return append(chain, last[step.index])
		})
	}
}

// arcsTo returns the arcs to a node in the order in which they were taken, but for
// those of the hubs that have been passed, to which it adds the node's.
func (e *Exploration) arcsTo(id int32, passed map[*hub]bool) []arc {
	type takenArc struct {
		arc
		at int32
	}
	var taken []takenArc
	for _, m := range e.hubs[id] {
		if !passed[m.hub] {
			passed[m.hub] = true
			for _, a := range m.hub.in {
				taken = append(taken, takenArc{a, max(a.from, m.since)})
			}
		}
	}
	if len(taken) == 0 {
		return e.in[id]
	}
	for _, a := range e.in[id] {
		taken = append(taken, takenArc{a, a.from})
	}
	slices.SortFunc(taken, func(a, b takenArc) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.from, b.from), cmp.Compare(a.index, b.index))
	})
	arcs := make([]arc, len(taken))
	for i, a := range taken {
		arcs[i] = a.arc
	}
	return arcs
}

func (e *Exploration) edge(step shownArc) Edge {
	return remember(e.shown, step, func() Edge {
		edge := e.walker.bundles(e.nodes[step.from])[step.index]
		if edge.fan != nil {
			return edge.towards(e.nodes[step.to])
		}
		return edge
	})
}
