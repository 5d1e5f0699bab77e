package query

import (
	"context"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/notice"
)

// sourceOfName answers for a name that is not Java, with the declaration that defines it.
func (s *session) sourceOfName(ctx context.Context, name string) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	found, err := s.state.Resolve(name)
	if err != nil {
		return nil, err
	}
	n := found.Nodes[0]
	if d, ok := s.state.DefinedElsewhere(n); ok {
		return &SourceAnswer{Type: n.ID(), Origin: OriginSource, File: d.File, Module: d.Module, Line: d.Line, Code: d.Text, Outcome: Outcome{Complete: true}}, nil
	}
	at := s.state.Locate(n)
	if _, isSource := s.state.Sources.File(at.File); isSource {
		return Source{Type: at.Place()}.answer(ctx, s)
	}
	place, _ := s.state.Graph.Model().PlaceOf(n.ID())
	if place.Resource == "" || at.File == "" {
		return nil, notice.Failed("no-source", "no file of the project defines "+n.ID(), `Ask for its uses instead: "jatlas flow", or traceFlow.`)
	}
	file, _ := s.state.Sources.Resource(place.Resource, place.Root.Dir)
	a := &SourceAnswer{Type: n.ID(), Origin: OriginSource, File: at.File, Module: at.Module, Line: at.Line, Outcome: Outcome{Complete: true}}
	if !isCitable(at.File) || framework.Prefix(n.ID()) == framework.PropertyPrefix {
		a.Code = strings.TrimPrefix(n.ID(), framework.Prefix(n.ID())) + "\n"
		a.note(notice.Notef("value-withheld", "Settings may hold a password, so the value is not shown. It is at %s.", at.Place()))
		return a, nil
	}
	if err := s.refuseDisguised(file); err != nil {
		return nil, err
	}
	text, err := s.state.Sources.Outline(file)
	if err != nil {
		return nil, err
	}
	lines := strings.SplitAfter(text.Text, "\n")
	first := min(max(place.Line, 1), len(lines))
	a.Code = strings.Join(lines[first-1:min(max(place.LastLine, first), len(lines))], "")
	return a, nil
}
