package graph

import (
	"context"
	"slices"
)

// Explore walks towards callees from starts, nearest first, and returns the edges
// that it took, by the node that they lead to. For each node it asks follow about
// the calls that leave it, and then calls visit. It never enters the JDK.
//
// The precision is [AnySubtype] in the project's code. In a library that would
// lead everywhere, so there a call with several targets is [Instantiated]: it goes
// to a method only once a constructor of that method's class has been reached.
// A library's calls back into the project are the project's [Callback] edges.
func (w *Walker) Explore(ctx context.Context, starts []Node, follow func(Edge) bool, visit func(Node)) (map[Node][]Edge, error) {
	taken, queue := map[Node][]Edge{}, slices.Clone(starts)
	seen := map[Node]bool{}
	for _, n := range starts {
		seen[n] = true
	}
	take := func(edge Edge) {
		taken[edge.To] = append(taken[edge.To], edge)
		if !seen[edge.To] {
			seen[edge.To] = true
			queue = append(queue, edge.To)
		}
	}
	type site struct {
		declared Node
		line     int
	}
	dispatcher, constructed := NewDispatcher(), map[Type]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		n := queue[0]
		t := n.Method.Type
		if t.Valid() && n.Method.Name() == constructor && !constructed[t] {
			constructed[t] = true
			dispatcher.Instantiate(t, t)
		}
		edges := w.Callees(n)
		targets := map[site]int{}
		for _, edge := range edges {
			targets[site{edge.Declared, edge.Line}]++
		}
		inLibrary := t.Valid() && t.Origin() == Library
		for _, edge := range edges {
			to := edge.To.Method.Type
			switch {
			case edge.Kind == Contains:
				take(edge)
			case inLibrary && !edge.isCallBeyondProject(), !follow(edge), to.Valid() && to.Origin() == JDK:
			case inLibrary && edge.Kind == Dispatch && targets[site{edge.Declared, edge.Line}] > 1:
				dispatcher.Dispatch(to, Instantiated, func(Type) { take(edge) })
			default:
				take(edge)
			}
		}
		visit(n)
	}
	return taken, nil
}

// isCallBeyondProject reports whether an instruction calls a method of a library or the JDK.
func (e Edge) isCallBeyondProject() bool {
	written := e.Kind == Direct || e.Kind == Dispatch || e.Kind == Reference
	return written && e.To.Method.Valid() && e.To.Method.Type.Origin() != Project
}
