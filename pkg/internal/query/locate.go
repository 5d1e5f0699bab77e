package query

import (
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program/source"
)

// fileOf returns the source of one of the project's types, or nil.
func (s *session) fileOf(t graph.Type) *source.File {
	file, known := s.files[t]
	if !known {
		if s.files == nil {
			s.files = map[graph.Type]*source.File{}
		}
		file, _ = s.state.FileOf(t)
		s.files[t] = file
	}
	return file
}

// lineIn returns a line of t's source.
func (s *session) lineIn(t graph.Type, line int) Location {
	if file := s.fileOf(t); file != nil {
		return Location{File: file.Path, Line: line, Module: file.Module.Name}
	}
	if t.Valid() {
		return Location{Line: line, Module: t.Root().Module}
	}
	return Location{}
}

// locateType returns where t is declared.
func (s *session) locateType(t graph.Type) Location {
	at := s.lineIn(t, 0)
	if file := s.fileOf(t); file != nil {
		if parsed, err := s.state.Sources.Outline(file); err == nil {
			if decl := parsed.FindType(t.Name(), 0); decl != nil {
				at.Line = parsed.Line(decl.NameSpan.Start)
			}
		}
	}
	return at
}

// locate returns where a node is declared: the line of its name, or else, for a
// method that is not in the source, its first line of code.
func (s *session) locate(n graph.Node) Location {
	m := n.Method
	switch {
	case !m.Valid():
		return s.locateName(n)
	case n.Type() != m.Type:
		return s.locateType(n.Type())
	}
	first, _ := m.Code().Lines()
	at := s.lineIn(m.Type, first)
	if file := s.fileOf(m.Type); file != nil {
		if parsed, err := s.state.Sources.Outline(file); err == nil {
			if decl := parsed.FindMethod(m.Type.Name(), m.Name(), m.Descriptor(), first); decl != nil {
				at.Line = parsed.Line(decl.NameSpan.Start)
			}
		}
	}
	return at
}

func (s *session) locateName(n graph.Node) Location {
	if place, ok := s.state.Graph.Model().Places[n.ID()]; ok {
		if place.Resource == "" {
			return s.locate(place.Method.Node())
		}
		if file, ok := s.state.Sources.Resource(place.Resource, place.Root.Dir); ok {
			return Location{File: file.Path, Line: place.Line, Module: file.Module.Name}
		}
	}
	for _, u := range s.state.Uncompiled() {
		if u.Node == n && u.File != nil {
			return Location{File: u.File.Path, Line: u.Outline.Line(u.Decl.NameSpan.Start), Module: u.File.Module.Name}
		}
	}
	return Location{}
}

// call turns an edge into a row. An edge to a statement has no site in code, so
// it is placed where the statement is written.
func (s *session) call(edge graph.Edge, depth int) Call {
	at := s.lineIn(edge.From.Method.Type, edge.Line)
	switch {
	case !edge.From.Method.Valid():
		at = s.locateName(edge.From)
		at.Line = edge.Line
	case !edge.To.Method.Valid() && edge.Line == 0:
		if written := s.locateName(edge.To); written.File != "" {
			at = written
		}
	}
	return Call{
		Caller: edge.From.ID(), Callee: edge.To.ID(), Declared: edge.Declared.ID(), Kind: string(edge.Kind),
		Location: at, Depth: depth, CallerLambda: edge.From.Lambda, CalleeLambda: edge.To.Lambda,
	}
}

// chain turns edges that follow one another into rows.
func (s *session) chain(edges []graph.Edge) []Call {
	calls := make([]Call, len(edges))
	for i, edge := range edges {
		calls[i] = s.call(edge, i+1)
	}
	return calls
}

func (s *session) entryPoint(entry graph.EntryPoint) EntryPoint {
	return EntryPoint{Kind: entry.Kind, Label: entry.Label, Method: entry.Method.ID(), Location: s.locate(entry.Method.Node())}
}
