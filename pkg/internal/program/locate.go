package program

import (
	"cmp"
	"fmt"

	"jatlas/pkg/internal/graph"
)

// A Location is a line of the project. What is unknown is empty or 0.
type Location struct {
	File   string `json:"file"` // relative to the project, with "/"
	Line   int    `json:"line"`
	Module string `json:"module"`
}

// Place returns "file:line", or as much of it as is known.
func (l Location) Place() string {
	if l.File == "" || l.Line == 0 {
		return l.File
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// LineIn returns a line of t's source.
func (p *Program) LineIn(t graph.Type, line int) Location {
	if file, ok := p.FileOf(t); ok {
		return Location{File: file.Path, Line: line, Module: file.Module.Name}
	}
	if t.Valid() {
		return Location{Line: line, Module: t.Root().Module}
	}
	return Location{}
}

// LocateType returns where t is declared.
func (p *Program) LocateType(t graph.Type) Location {
	at := p.LineIn(t, 0)
	if file, ok := p.FileOf(t); ok {
		if parsed, err := p.Sources.Outline(file); err == nil {
			if decl := parsed.FindType(t.Name(), 0); decl != nil {
				at.Line = parsed.Line(decl.NameSpan.Start)
			}
		}
	}
	return at
}

// Locate returns where a node is declared: the line of its name, or else, for a
// method that is not in the source, its first line of code.
func (p *Program) Locate(n graph.Node) Location {
	m := n.Method
	switch {
	case !m.Valid():
		return p.locateName(n)
	case n.Type() != m.Type:
		return p.LocateType(n.Type())
	}
	first, _ := m.Code().Lines()
	at := p.LineIn(m.Type, first)
	if file, ok := p.FileOf(m.Type); ok {
		if parsed, err := p.Sources.Outline(file); err == nil {
			if decl := parsed.FindMethod(m.Type.Name(), m.Name(), m.Descriptor(), first); decl != nil {
				at.Line = parsed.Line(decl.NameSpan.Start)
			}
		}
	}
	return at
}

func (p *Program) locatePlace(place graph.Place) Location {
	switch {
	case place.Resource == "" && place.Text+place.Field != "":
		at, _ := p.LocateText(place)
		return at
	case place.Resource != "":
		if file, ok := p.Sources.Resource(place.Resource, place.Root.Dir); ok {
			return Location{File: file.Path, Line: place.Line, Module: file.Module.Name}
		}
	case place.Line > 0:
		return p.LineIn(cmp.Or(place.Method.Type, place.Type), place.Line)
	case place.Method.Valid():
		return p.Locate(place.Method.Node())
	case place.Type.Valid():
		return p.LocateType(place.Type)
	}
	return Location{}
}

func (p *Program) locateName(n graph.Node) Location {
	if definition, ok := p.DefinedElsewhere(n); ok {
		return definition.Location
	}
	if place, ok := p.Graph.Model().PlaceOf(n.ID()); ok {
		return p.locatePlace(place)
	}
	for _, u := range p.Uncompiled() {
		if u.Node == n && u.File != nil {
			return Location{File: u.File.Path, Line: u.Outline.Line(u.Decl.NameSpan.Start), Module: u.File.Module.Name}
		}
	}
	return Location{}
}

// LocateSite returns where an edge is made. A link that gives no place of its own
// is placed where its end with only a name, such as a statement, is written.
func (p *Program) LocateSite(edge graph.Edge) Location {
	at := p.LineIn(edge.From.Method.Type, edge.Line)
	switch {
	case edge.Place != nil:
		at = p.locatePlace(*edge.Place)
	case !edge.From.Method.Valid():
		at = p.locateName(edge.From)
		at.Line = cmp.Or(edge.Line, at.Line)
	case !edge.To.Method.Valid() && edge.Line == 0:
		if written := p.locateName(edge.To); written.File != "" {
			at = written
		}
	}
	return at
}
