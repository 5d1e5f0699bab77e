package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/program/catalog"
)

// Browse asks for the project's packages, or for the types of one of them.
type Browse struct {
	// Package is nil to list the packages. The unnamed package is "".
	Package *string `json:"package"`
}

func (Browse) declaration() Declaration { return Declaration{} }

func (Browse) newAnswer() *BrowseAnswer { return new(BrowseAnswer) }

// A Package is one of the project's packages.
type Package struct {
	Name  string `json:"name"`
	Types int    `json:"types"`
}

// BrowseAnswer lists packages or types, by name.
type BrowseAnswer struct {
	Packages []Package `json:"packages"`
	Types    []Type    `json:"types"`
	Outcome
}

func (a *BrowseAnswer) lists() []list { return []list{rowsOf(&a.Packages), rowsOf(&a.Types)} }

// Text implements [Answer].
func (a *BrowseAnswer) Text() string {
	var b strings.Builder
	for _, p := range a.Packages {
		format.WriteRow(&b, 0, cmp.Or(p.Name, "(unnamed)"), format.Counted(p.Types, "type"))
	}
	for _, t := range a.Types {
		format.WriteRow(&b, 0, t.Kind, t.Name, t.Place())
	}
	return cmp.Or(b.String(), a.emptyText("No types"))
}

func (q Browse) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	a := &BrowseAnswer{Outcome: s.outcome()}
	counts := map[string]int{}
	for t := range s.state.Graph.TypesWhere(graph.Project, func(c segment.Class) bool {
		return !c.Flags().Has(segment.Synthetic) && !strings.HasSuffix(c.Name(), "package-info")
	}) {
		if q.Package == nil {
			counts[t.Package()]++
		} else if t.Package() == *q.Package {
			a.Types = append(a.Types, Type{Name: t.Name(), Kind: string(catalog.KindOf(t.Class().Flags())), Origin: OriginSource, Location: s.state.LocateType(t)})
		}
	}
	for name := range sortedKeys(counts) {
		a.Packages = append(a.Packages, Package{Name: name, Types: counts[name]})
	}
	slices.SortStableFunc(a.Types, func(a, b Type) int { return cmp.Compare(a.Name, b.Name) })
	return a, nil
}
