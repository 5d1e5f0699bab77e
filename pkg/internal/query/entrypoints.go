package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
)

// EntryPoints asks where the project's code is entered from outside.
type EntryPoints struct {
	// Kinds, if not empty, keeps only these kinds, such as "http".
	Kinds []string `json:"kinds" flag:"kind KIND" help:"list only this KIND, such as http, main or test" arg:"kind,kinds" brief:"Such as http or test."`
	// Keyword is a substring of the label or of the method's id, in any letter case.
	Keyword      string `json:"keyword" flag:"keyword TEXT" help:"list only those whose route or method holds this TEXT" brief:"A part of the route or of the method's name."`
	ExcludeTests bool   `json:"excludeTests" flag:"exclude-tests" help:"leave out test code"`
}

func (EntryPoints) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "entrypoints", Group: FollowCalls,
			Short: "List routes, main methods, listeners and tests",
			Examples: []string{
				"jatlas entrypoints --exclude-tests",
				"jatlas entrypoints --kind http --keyword /orders",
			},
		}},
		Tool: &Tool{
			Name: "listEntryPoints", Title: "List entry points",
			Description: "List HTTP routes with their handlers, main methods, listeners, jobs and tests.",
			Example:     `{"kind": ["http"], "keyword": "/orders"}`,
		},
	}
}

func (EntryPoints) newAnswer() *EntryPointsAnswer { return new(EntryPointsAnswer) }

func (q EntryPoints) validate() error {
	for _, kind := range q.Kinds {
		if err := oneOf("kind of entry point", kind, framework.Kinds()...); err != nil {
			return err
		}
	}
	return nil
}

func (q EntryPoints) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	model := s.state.Graph.Model()
	a := &EntryPointsAnswer{Outcome: s.ofAllCode(q.ExcludeTests)}
	a.gap(model.Notes...)
	if missing := framework.Missing(s.state.Graph); len(missing) > 0 {
		a.gap(notice.Notef("missing-types", "These types are not on the classpath, and may hide more entry points: %s. "+
			"Check the build's dependencies, or with --classes name their jars with --classpath.", notice.Some(missing)))
	}
	// A path that is not known may hold any keyword.
	entries := slices.DeleteFunc(model.EntryPoints(), func(e graph.EntryPoint) bool {
		return !EntryPoints{Kinds: q.Kinds, ExcludeTests: q.ExcludeTests}.keeps(s, e)
	})
	a.gap(framework.UnknownPaths(entries)...)
	if len(q.Kinds) == 0 || slices.Contains(q.Kinds, framework.KindHTTP) {
		a.gap(framework.LibraryRoutes(s.state.Graph)...)
	}
	entries = slices.DeleteFunc(entries, func(e graph.EntryPoint) bool { return !q.keeps(s, e) })
	sortEntryPoints(entries)
	end := s.pageEnd(len(entries))
	for _, entry := range entries[:end] {
		a.EntryPoints = append(a.EntryPoints, s.entryPoint(entry))
	}
	a.beyondPage(len(entries) - end)
	return a, nil
}

func (q EntryPoints) keeps(s *session, e graph.EntryPoint) bool {
	if len(q.Kinds) > 0 && !slices.Contains(q.Kinds, e.Kind) {
		return false
	}
	if q.ExcludeTests {
		if file := s.fileOf(e.Class); e.Kind == framework.KindTest || e.Kind == framework.KindFixture || e.Class.Root().Test || file != nil && file.Test {
			return false
		}
	}
	if q.Keyword == "" {
		return true
	}
	id := e.Method.ID()
	return strings.Contains(strings.ToLower(e.Label+"\n"+id+"\n"+format.ShortName(id)), strings.ToLower(q.Keyword))
}

// sortEntryPoints orders by kind and label, and routes by path before verb.
func sortEntryPoints(entries []graph.EntryPoint) {
	kinds := framework.Kinds()
	path := func(e graph.EntryPoint) string {
		if _, path, ok := strings.Cut(e.Label, " "); ok && e.Kind == framework.KindHTTP {
			return path
		}
		return ""
	}
	slices.SortFunc(entries, func(a, b graph.EntryPoint) int {
		order := cmp.Or(cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)), cmp.Compare(path(a), path(b)), cmp.Compare(a.Label, b.Label))
		if order != 0 {
			return order
		}
		return a.Method.Node().Compare(b.Method.Node())
	})
}

// An EntryPoint is a method that a launcher or a framework calls.
type EntryPoint = format.EntryPoint

// EntryPointsAnswer lists entry points.
type EntryPointsAnswer struct {
	EntryPoints []EntryPoint `json:"entryPoints"`
	Outcome
}

func (a *EntryPointsAnswer) lists() []list { return []list{rowsOf(&a.EntryPoints)} }

// Text implements [Answer].
func (a *EntryPointsAnswer) Text() string {
	if len(a.EntryPoints) == 0 {
		return a.emptyText("No entry points match")
	}
	var b strings.Builder
	var ids, files []string
	for _, e := range a.EntryPoints {
		ids, files = append(ids, e.Method), append(files, e.File)
	}
	spell := format.NewAbbreviator(ids, files)
	for _, e := range a.EntryPoints {
		format.WriteRow(&b, 0, e.Kind, e.Label, spell.Name(e.Method, e.File), spell.Place(e.File, e.Line))
	}
	return b.String()
}
