package query

import (
	"context"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/catalog"
)

// lookUp gives find ever fuller catalogs until it is satisfied, and returns the
// last: what is known at once, then the libraries too, and then, if name may be
// that of a type which only the compiler declares, the project's classes.
func (s *session) lookUp(ctx context.Context, name string, find func(*catalog.Catalog) bool) (*catalog.Catalog, error) {
	if err := s.declared(ctx, s.Wait); err != nil {
		return nil, err
	}
	c, err := s.state.Catalog()
	if err != nil || find(c) || !s.state.LibrariesOnly || s.untrusted() || s.state.Graph != nil && !s.mayBeGenerated(name) {
		return c, err
	}
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	if c, err = s.state.Catalog(); err == nil {
		find(c)
	}
	return c, err
}

// mayBeGenerated reports whether a name starts as one of the project's types
// does, as Order$1 and Lombok's OrderBuilder do. Any name may, before processors have
// run in this process.
func (s *session) mayBeGenerated(name string) bool {
	if s.state.Model == s.state.Imported {
		return true
	}
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(".$#:", r) }) {
		if len(s.state.Sources.TypesNamed(strings.TrimSuffix(part, "Builder"))) > 0 {
			return true
		}
	}
	return false
}

func (s *session) placeOf(t catalog.Type) Location {
	switch {
	case t.File != nil:
		return Location{File: t.File.Path, Line: t.Line, Module: t.File.Module.Name}
	case t.Origin == graph.Project:
		return Location{Module: s.state.Sources.ModuleOf(t.Root.Dir).Name}
	}
	return Location{}
}

// textOf returns the source of a type, fetching a library's through the build if
// need be, or nil. Why a library's is not to be had becomes a note.
func (s *session) textOf(ctx context.Context, c *catalog.Catalog, t catalog.Type, o *Outcome) (*catalog.Text, error) {
	if t.File != nil {
		if err := s.refuseDisguised(t.File); err != nil {
			return nil, err
		}
	}
	text, err := c.Text(t)
	if text != nil || t.File != nil {
		return text, err
	}
	if t.Origin == graph.Library && t.Root.Entry.Coordinates != "" && err == nil {
		if jar := s.workspace.SourcesJar(ctx, s.state.Input, s.request(), t.Root.Entry); jar != "" {
			text, err = c.TextIn(jar, t)
		}
	}
	if err != nil && ctx.Err() == nil {
		o.note(notice.Notef("no-sources", "The source of %s could not be read: %v", symbol.Short(t.Name), err))
	}
	return text, ctx.Err()
}
