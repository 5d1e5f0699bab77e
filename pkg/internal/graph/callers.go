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
func (w *Walker) Callers(n Node) []Edge { return w.callers(n, nil) }

// callers may leave out the edges from the nodes that a sweep has settled.
func (w *Walker) callers(n Node, sweep *progress) []Edge {
	s := w.newSearch()
	s.sweep = sweep
	s.node(n)
	if n.Method.Valid() && n.Lambda() == "" {
		w.noteMissing(n.Method, n.Method.Type.Name())
	}
	edges := s.edgesTo(n)
	if w.options.MoreCallers != nil && n.Lambda() == "" {
		edges = append(edges, w.options.MoreCallers(n)...)
	}
	return edges
}

// ReflectiveCallers yields those of a method's [Walker.Callers] that reach it by
// reflection or a link, at far less cost. It reads only the callers that wanted takes.
func (w *Walker) ReflectiveCallers(m Method, wanted func(Node) bool) iter.Seq[Edge] {
	return func(yield func(Edge) bool) {
		s := w.newSearch()
		s.target = m.Node()
		s.reflectors(m)
		s.links(s.target)
		for _, c := range s.sortedCandidates() {
			if !wanted(c.Node) {
				continue
			}
			x := expansion{walker: w, from: c.Node, only: s, to: s.target}
			for _, edge := range x.run() {
				if !yield(edge) {
					return
				}
			}
		}
	}
}

func (s *search) edgesTo(n Node) []Edge {
	candidates := s.sortedCandidates()
	x := expansion{walker: s.walker, only: s, to: n, edges: make([]Edge, 0, min(len(candidates), maxExpectedEdges))}
	for _, c := range candidates {
		x.from, x.implied = c.Node, nil
		x.run()
	}
	return x.edges
}

// maxExpectedEdges bounds the room that is made for edges before they are found.
const maxExpectedEdges = 64

// NodesFor returns the nodes that stand for methods, which may be synthetic.
func (w *Walker) NodesFor(methods ...Method) (nodes []Node) {
	s := w.newSearch()
	for _, m := range methods {
		s.addCandidates(m)
	}
	for _, c := range s.sortedCandidates() {
		nodes = append(nodes, c.Node)
	}
	return nodes
}

// Undeclared returns, sorted, the methods of one name that code calls, that no
// class declares, and that accept takes.
func (s *Snapshot) Undeclared(name string, accept func(owner, descriptor string) bool) []Node {
	w, found := s.Walker(Options{Scope: Libraries}), map[Node]bool{}
	for _, at := range w.refsNamed(name, nil) {
		ref := at.ref
		if strings.HasPrefix(ref.Descriptor(), "(") && accept(ref.Owner(), ref.Descriptor()) && !at.resolved().method.Valid() {
			found[NameOnly(symbol.MethodID(ref.Owner(), name, ref.Descriptor()))] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), Node.Compare)
}
