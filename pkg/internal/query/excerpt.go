package query

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/catalog"
)

// excerpt fills in the part of a type's file that was asked for: the named
// members, or else a nested type alone, or else all of it. The line is any of
// the type's, or 0.
func (a *SourceAnswer) excerpt(text *catalog.Text, line int, members []string) error {
	d := text.FindType(a.Type, line)
	switch {
	case d != nil && len(members) > 0:
		return a.excerptMembers(text, d, members)
	case d != nil && d.Parent != nil:
		a.Line, a.Code = text.Line(text.ExcerptSpan(d).Start), text.Slice(text.ExcerptSpan(d))+"\n"
		return nil
	case !text.IsJava() && (len(members) > 0 || strings.Contains(a.Type, "$")):
		a.Notes = append(a.Notes, notice.Notef("whole-file", "Only Java is outlined, so this is the whole file."))
	case d == nil && text.IsJava():
		a.Notes = append(a.Notes, notice.Notef("whole-file", "%s is not declared in this text, so a tool generated it. This is the whole file.", a.Type))
	}
	a.Line, a.Code = 1, text.Text
	return nil
}

func (a *SourceAnswer) excerptMembers(text *catalog.Text, owner *outline.Decl, names []string) error {
	chosen := map[*outline.Decl]bool{}
	var unknown []*notice.Error
	for _, name := range names {
		found, err := membersNamed(owner, name)
		if err != nil {
			return err
		}
		for _, d := range found {
			chosen[d] = true
		}
		if len(found) == 0 {
			unknown = append(unknown, noSuchMember(owner, name))
		}
	}
	if len(chosen) == 0 {
		return unknown[0]
	}
	for _, err := range unknown {
		a.Notes = append(a.Notes, notice.Notef("unknown-method", "%s. Nearest: %s.", err.Message, cmp.Or(strings.Join(err.Candidates, ", "), "none")))
	}
	for _, d := range owner.Children {
		if chosen[d] {
			a.addMember(text, d)
		}
	}
	return nil
}

func memberExcerpt(text *catalog.Text, d *outline.Decl) string {
	first, last := text.Lines(d.Whole())
	if first == last {
		return fmt.Sprintf("// Line %d\n%s\n", first, text.Slice(text.ExcerptSpan(d)))
	}
	return fmt.Sprintf("// Lines %d-%d\n%s\n", first, last, text.Slice(text.ExcerptSpan(d)))
}

// membersNamed returns the methods that a name, with or without parameters,
// means in a type, or failing those its field.
func membersNamed(owner *outline.Decl, name string) ([]*outline.Decl, error) {
	if !strings.ContainsAny(name, "#:") {
		name = owner.Binary + "#" + name
	}
	readings, err := symbol.Parse(name)
	if err != nil {
		return nil, err
	}
	var methods, others []*outline.Decl
	for _, d := range owner.Children {
		switch {
		case d.IsType() || !slices.ContainsFunc(readings, func(r symbol.Reading) bool { return d.Name == r.Member && takes(d, r.Params) }):
		case d.Kind == outline.Method || d.Kind == outline.Constructor:
			methods = append(methods, d)
		default:
			others = append(others, d)
		}
	}
	if len(methods) > 0 {
		return methods, nil
	}
	return others, nil
}

// takes reports whether a request's parameter list can mean d's: as it is
// compiled, erased or written, with or without packages.
func takes(d *outline.Decl, params []string) bool {
	return params == nil || d.CompilesTo(params) || slices.EqualFunc(params, d.ErasedParams(), symbol.MatchesParam) ||
		slices.EqualFunc(params, d.Params, func(asked string, p outline.Param) bool { return symbol.MatchesParam(asked, p.Type) })
}

func noSuchMember(owner *outline.Decl, name string) *notice.Error {
	var ids []string
	for _, d := range owner.Children {
		if d.Kind == outline.Method || d.Kind == outline.Constructor {
			ids = append(ids, owner.Binary+"#"+d.Name+"("+strings.Join(d.ErasedParams(), ",")+")")
		}
	}
	bare, _, _ := strings.Cut(name, "(")
	err := notice.Bad("unknown-name", fmt.Sprintf("no method %q in the source of %s", name, owner.Binary),
		"Check the name. An inherited method is in its supertype's source, and a generated one has none.")
	err.Candidates = append(err.Candidates, symbol.Nearest(strings.TrimSpace(bare), slices.Values(ids), program.NearestShown)...)
	return err
}
