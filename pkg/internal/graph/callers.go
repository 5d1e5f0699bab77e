package graph

import (
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// Callers returns the edges from code in scope to n, ordered by caller: those
// that can run it and those that resolve to it. For a lambda they include a
// Contains edge from the method or lambda around it.
//
// A search finds the candidates, and each is then read as Callees reads it.
func (w *Walker) Callers(n Node) []Edge {
	s := w.newSearch()
	s.node(n)
	if n.Method.Valid() && n.Lambda == "" {
		w.noteMissing(n.Method, n.Method.Type.Name())
	}
	var edges []Edge
	for _, candidate := range s.sortedCandidates() {
		x := expansion{walker: w, from: candidate, only: s.refs, to: n}
		edges = append(edges, x.run()...)
	}
	if w.options.MoreCallers != nil && n.Lambda == "" {
		edges = append(edges, w.options.MoreCallers(n)...)
	}
	return edges
}

// NodesFor returns the nodes that stand for methods, which may be synthetic.
func (w *Walker) NodesFor(methods ...Method) []Node {
	s := w.newSearch()
	for _, m := range methods {
		s.addCandidates(m)
	}
	return s.sortedCandidates()
}

// Undeclared returns, sorted, the methods of one name that code calls, that no
// class declares, and that accept takes.
func (s *Snapshot) Undeclared(name string, accept func(owner, descriptor string) bool) []Node {
	w, found := s.Walker(Options{Scope: Libraries}), map[Node]bool{}
	w.newSearch().named(name, nil, func(u *unit, ref segment.Ref) bool {
		if strings.HasPrefix(ref.Descriptor(), "(") && accept(ref.Owner(), ref.Descriptor()) && !w.resolve(u, ref).method.Valid() {
			found[NameOnly(symbol.MethodID(ref.Owner(), name, ref.Descriptor()))] = true
		}
		return false
	})
	return slices.SortedFunc(maps.Keys(found), Node.Compare)
}
