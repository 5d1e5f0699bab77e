package query

import (
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program/source"
)

// fileOf returns the source of one of the project's types, or nil.
func (s *session) fileOf(t graph.Type) *source.File {
	file, _ := s.state.FileOf(t)
	return file
}

// call turns an edge into a row.
func (s *session) call(edge graph.Edge, depth int) Call {
	return Call{
		Caller: edge.From.ID(), Callee: edge.To.ID(), Declared: edge.Declared.ID(), Kind: string(edge.Kind),
		Location: s.state.LocateSite(edge), Depth: depth, CallerLambda: edge.From.Lambda(), CalleeLambda: edge.To.Lambda(),
		Test: inTests(edge),
	}
}

// inTests reports whether either end of an edge is test code.
func inTests(edge graph.Edge) bool { return isTest(edge.From.Type()) || isTest(edge.To.Type()) }

func isTest(t graph.Type) bool { return t.Valid() && t.Root().Test }

// chain turns edges that follow one another into rows.
func (s *session) chain(edges []graph.Edge) []Call {
	calls := make([]Call, len(edges))
	for i, edge := range edges {
		calls[i] = s.call(edge, i+1)
	}
	return calls
}

func (s *session) entryPoint(entry graph.EntryPoint) EntryPoint {
	return EntryPoint{Kind: entry.Kind, Label: entry.Label, Method: entry.Method.ID(), Location: s.state.Locate(entry.Method.Node())}
}
