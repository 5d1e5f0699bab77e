package graph

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// Callers returns the edges from code in scope to n, ordered by caller: those
// that can run it and those that resolve to it. For a lambda they include a
// Contains edge from the method or lambda around it.
//
// A search finds the candidates, and each is then read as Callees reads it.
func (w *Walker) Callers(n Node) []Edge { return w.appendCallers(nil, n, nil) }

// appendCallers may leave out the edges from the nodes that a sweep has settled.
func (w *Walker) appendCallers(edges []Edge, n Node, sweep *progress) []Edge {
	s := w.newSearch()
	s.sweep, s.leads, w.references.spare = sweep, w.references.spare[:0], nil
	s.node(n)
	if n.Method.Valid() && n.Lambda() == "" {
		w.noteMissing(n.Method, n.Method.Type.Name())
	}
	x := s.expansion(n, edges)
	for from, sites := range s.candidates {
		if w.guard.interrupts(smallPart) {
			break
		}
		edges = x.run(from, sites)
	}
	w.references.spare = s.leads
	if w.options.MoreCallers != nil && n.Lambda() == "" {
		edges = append(edges, w.options.MoreCallers(n)...)
	}
	return edges
}

// expansion returns one that adds to room the edges from the search's candidates to a node.
func (s *search) expansion(to Node, room []Edge) expansion {
	return expansion{walker: s.walker, only: s, to: to, edges: room}
}

// ReflectiveCallers yields those of a method's [Walker.Callers] that reach it by
// reflection or a link, at far less cost. It reads only the callers that wanted takes.
// The walker must not be asked anything else meanwhile.
func (w *Walker) ReflectiveCallers(m Method, wanted func(Node) bool) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		s := w.newSearch()
		s.target = m.Node()
		s.reflectors(m)
		s.links(s.target)
		for from, sites := range s.candidates {
			if !wanted(from) {
				continue
			}
			x := s.expansion(s.target, nil)
			for _, edge := range x.run(from, sites) {
				if !yield(edge) {
					return
				}
			}
		}
	}
}

// NodesFor returns the nodes that stand for methods, which may be synthetic.
func (w *Walker) NodesFor(methods ...Method) (nodes []Node) {
	s := w.newSearch()
	for _, m := range methods {
		s.addCandidates(m, nil)
	}
	for n := range s.candidates {
		nodes = append(nodes, n)
	}
	return nodes
}

// Undeclared returns, sorted, the methods of one name that code calls, that no
// class declares, and that accept takes.
func (s *Snapshot) Undeclared(name string, accept func(owner, descriptor string) bool) []Node {
	w, found := s.Walker(Options{Scope: Libraries}), map[Node]bool{}
	for at := range w.refsNamed(name, nil) {
		ref := at.ref
		if ref.Name() == name && strings.HasPrefix(ref.Descriptor(), "(") && accept(ref.Owner(), ref.Descriptor()) && !at.resolved().method.Valid() {
			found[NameOnly(symbol.MethodID(ref.Owner(), name, ref.Descriptor()))] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), Node.Compare)
}
