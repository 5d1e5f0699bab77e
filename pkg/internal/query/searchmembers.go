package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/catalog"
)

// What a search is for, beside an annotation.
const (
	ofTypes   = "types"
	ofMembers = "members"
)

// A FoundMember is a method or a field that a search found.
type FoundMember struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	Location
	// Annotation is the one that was searched for, as it is written here.
	Annotation string `json:"annotation"`
}

// A hit is a declaration that a search may list.
type hit struct {
	FoundMember
	test  bool
	score int
	// locate gives the Location, which costs a read of the file.
	locate func() Location
}

// A memberPattern is a search's name, split at its "#". A part that is nil matches all.
type memberPattern struct{ owner, member *symbol.Search }

func (q Search) pattern() (p memberPattern) {
	owner, member := strings.TrimSpace(q.Name), ""
	if q.Member {
		owner, _, _ = strings.Cut(owner, "(")
		i := strings.LastIndexAny(owner, "#:.")
		owner, member = strings.TrimRight(owner[:max(i, 0)], ":"), owner[i+1:]
	}
	if owner != "" {
		p.owner = symbol.NewSearch(owner, q.Fuzzy)
	}
	if member != "" {
		p.member = symbol.NewSearch(member, q.Fuzzy)
	}
	return p
}

func scoreOf(search *symbol.Search, name string) int {
	if search == nil {
		return 1
	}
	return search.Score(name)
}

// inProject answers a search for members or for an annotation: main code first, then best first.
func (q Search) inProject(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	a, pattern := &SearchAnswer{Query: q.Name, Of: ofMembers, Outcome: s.ofAllCode(false)}, q.pattern()
	var hits []hit
	if q.Annotation == "" {
		hits = s.membersLike(pattern)
	} else {
		a.Of = "@" + strings.TrimPrefix(strings.TrimSpace(q.Annotation), "@")
		hits = slices.DeleteFunc(s.bearersOf(ctx, symbol.NewSearch(q.Annotation, q.Fuzzy)), func(h hit) bool {
			owner, member, _ := symbol.Split(h.ID)
			return scoreOf(pattern.owner, owner) == 0 || q.Member && (member == "" || scoreOf(pattern.member, member) == 0)
		})
	}
	slices.SortStableFunc(hits, func(x, y hit) int {
		ownerX, _, _ := strings.Cut(x.ID, "#")
		ownerY, _, _ := strings.Cut(y.ID, "#")
		return cmp.Or(falseFirst(x.test, y.test), y.score-x.score, strings.Compare(ownerX, ownerY))
	})
	for _, h := range hits {
		if h.locate != nil && len(a.Members) < s.pageEnd(len(hits)) {
			h.Location = h.locate()
		}
		if strings.Contains(h.ID, "#") {
			a.Members = append(a.Members, h.FoundMember)
		} else {
			a.Types = append(a.Types, Type{Name: h.ID, Kind: h.Kind, Origin: OriginSource, Location: h.Location, Annotation: h.Annotation})
		}
	}
	if len(hits) == 0 && q.Annotation == "" {
		a.Nearest = s.nearestMembers(q.Name)
	}
	return a, ctx.Err()
}

func falseFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}

func (s *session) membersLike(p memberPattern) (hits []hit) {
	for t := range s.state.Graph.TypesWhere(graph.Project, func(c segment.Class) bool { return scoreOf(p.owner, c.Name()) > 0 }) {
		for i := range t.Class().NumFields() {
			f := t.Class().Field(i)
			if score := scoreOf(p.member, f.Name()); score > 0 && !f.Flags().Has(segment.Synthetic) {
				hits = append(hits, s.fieldHit(t, f, score))
			}
		}
		for m := range t.Methods() {
			if score := scoreOf(p.member, m.Name()); score > 0 && !m.Generated() && !strings.HasPrefix(m.Name(), "<") {
				hits = append(hits, s.methodHit(m, score))
			}
		}
	}
	return hits
}

func (s *session) methodHit(m graph.Method, score int) hit {
	kind := outline.Method
	if m.Name() == symbol.Constructor {
		kind = outline.Constructor
	}
	return hit{FoundMember{ID: m.ID(), Kind: string(kind)}, isTest(m.Type), score, func() Location { return s.state.Locate(m.Node()) }}
}

func (s *session) fieldHit(t graph.Type, f segment.Field, score int) hit {
	kind := outline.Field
	if f.Flags().Has(segment.Enum) {
		kind = outline.EnumConstant
	}
	return hit{FoundMember{ID: symbol.FieldID(t.Name(), f.Name()), Kind: string(kind)}, isTest(t), score, func() Location {
		at, _ := s.state.LocateText(graph.Place{Type: t, Field: f.Name()})
		return at
	}}
}

func (s *session) nearestMembers(name string) []string {
	var ids []string
	for _, h := range s.membersLike(memberPattern{}) {
		ids = append(ids, h.ID)
	}
	return symbol.Nearest(name, slices.Values(ids), program.NearestShown)
}

// bearersOf reads the source, since class files lack such annotations as @Override and
// Lombok's. They add the parameters' annotations, and the code that has no Java source.
func (s *session) bearersOf(ctx context.Context, annotation *symbol.Search) (hits []hit) {
	known := map[string]bool{}
	simple, exact := annotation.SimpleName()
	for _, file := range s.state.Sources.Files() {
		if ctx.Err() != nil || !file.IsJava() || s.refuseDisguised(file) != nil {
			continue
		}
		if parsed, err := s.state.Sources.Outline(file); err != nil || exact && !strings.Contains(parsed.Text, simple) {
			continue
		}
		for _, h := range s.mentioningFile(file.Path).bearers(annotation) {
			h.test, known[h.ID] = file.Test, true
			hits = append(hits, h)
		}
	}
	add := func(annotations []segment.Annotation, bearer func() hit) {
		if i := slices.IndexFunc(annotations, func(a segment.Annotation) bool { return annotation.Score(a.Type) > 0 }); i >= 0 {
			if h := bearer(); !known[h.ID] {
				h.Annotation, h.Location, h.locate = catalog.AnnotationText(annotations[i]), h.locate(), nil
				hits = append(hits, h)
			}
		}
	}
	for t := range s.state.Graph.Types(graph.Project) {
		file := s.fileOf(t)
		inJava := file != nil && file.IsJava()
		for m := range t.Methods() {
			if m.Generated() {
				continue
			}
			annotations := slices.Concat(m.Code().ParameterAnnotations()...)
			if !inJava {
				annotations = append(annotations, m.Code().Annotations()...)
			}
			add(annotations, func() hit { return s.methodHit(m, 1) })
		}
		if inJava {
			continue
		}
		add(t.Class().Annotations(), func() hit {
			return hit{FoundMember{ID: t.Name(), Kind: string(catalog.KindOf(t.Class().Flags()))}, isTest(t), 1, func() Location { return s.state.LocateType(t) }}
		})
		for i := range t.Class().NumFields() {
			add(t.Class().Field(i).Annotations(), func() hit { return s.fieldHit(t, t.Class().Field(i), 1) })
		}
	}
	return hits
}

func (in mentioningFile) bearers(annotation *symbol.Search) (hits []hit) {
	if in.parsed == nil {
		return nil
	}
	for decl := range in.parsed.All() {
		var uses []string
		for _, use := range decl.Annotations {
			if slices.ContainsFunc(meaningsOf(use.Name, in.parsed), func(name string) bool { return annotation.Score(name) > 0 }) {
				uses = append(uses, in.parsed.AnnotationText(use))
			}
		}
		if uses != nil {
			at := Location{File: in.path, Line: in.parsed.Line(decl.NameSpan.Start), Module: in.module.Name}
			hits = append(hits, hit{FoundMember: FoundMember{in.idOf(decl), string(decl.Kind), at, strings.Join(uses, " ")}, score: 1})
		}
	}
	return hits
}

// meaningsOf returns the qualified names that a type's name can have in a file.
func meaningsOf(written string, file *outline.File) []string {
	first, _, _ := strings.Cut(written, ".")
	names := []string{written, file.Package + "." + written, "java.lang." + written}
	for _, imported := range file.Imports {
		if pkg, ok := strings.CutSuffix(imported.Name, "."+first); ok {
			return []string{pkg + "." + written}
		} else if pkg, ok := strings.CutSuffix(imported.Name, "*"); ok {
			names = append(names, pkg+written)
		}
	}
	return names
}

// declarationsText is the text of a search for members or for an annotation.
func (a *SearchAnswer) declarationsText() string {
	var rows []FoundMember
	for _, t := range a.Types {
		rows = append(rows, FoundMember{t.Name, t.Kind, t.Location, t.Annotation})
	}
	rows = append(rows, a.Members...)
	var b strings.Builder
	if len(rows) == 0 {
		finding := fmt.Sprintf("No method or field of the project matches %q", a.Query)
		if a.Of != ofMembers {
			finding = "Nothing in the project bears " + a.Of
		}
		b.WriteString(a.emptyText(finding))
		format.WriteSection(&b, "Nearest names", a.Nearest)
		return b.String()
	}
	var ids, files []string
	for _, row := range rows {
		ids, files = append(ids, row.ID), append(files, row.File)
	}
	spell := format.NewAbbreviator(ids, files)
	for _, row := range rows {
		if row.Annotation == a.Of {
			row.Annotation = "" // it says nothing new
		}
		format.WriteRow(&b, 0, spell.Name(row.ID, row.File), spell.Place(row.File, row.Line), format.Excerpt(row.Annotation))
	}
	return b.String()
}
