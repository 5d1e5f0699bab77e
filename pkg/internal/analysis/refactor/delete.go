package refactor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// A deletion is the symbols that go, and the text that goes with them.
type deletion struct {
	*Change
	symbols  []mention.Symbol
	decls    map[string][]*outline.Decl // by file
	parsed   map[string]*outline.File
	imported []importUse
}

// Delete removes declarations that nothing else uses, and the imports that only they needed.
func (c *Change) Delete(ctx context.Context, symbols []mention.Symbol) error {
	d := &deletion{Change: c, decls: map[string][]*outline.Decl{}, parsed: map[string]*outline.File{}}
	var ids, files, words []string
	for _, s := range symbols {
		if err := d.add(s); err != nil {
			return err
		}
		ids = append(ids, s.ID())
		files, words = append(files, c.filesThatMayName(s)...), append(words, s.Name(), wordOf(s))
	}
	for file := range d.decls {
		d.cut(file)
	}
	d.dropOverrideMarks()
	d.checkMentions()
	if err := c.resolve(ctx, files, words, nil); err != nil {
		return err
	}
	d.checkUses()
	if c.names = nil; len(c.breaks) == 0 {
		if err := d.dropImports(); err != nil {
			return err
		}
		if err := c.judge(ctx, subtracting); err != nil {
			return err
		}
	}
	return c.refusal("deleting "+notice.Some(ids), "Delete what holds those places too, or first change them.")
}

func (d *deletion) add(s mention.Symbol) error {
	if err := d.requireWritten(s, cannotRefactor); err != nil {
		return err
	}
	file, parsed, decl := mention.Declaration(d.before, s)
	if decl.Kind == outline.RecordComponent || decl.Name == "" {
		return notice.Bad(cannotRefactor, s.ID()+" is a part of an expression or of a record's header", "Edit it by hand.")
	}
	d.decls[file], d.parsed[file], d.symbols = append(d.decls[file], decl), parsed, append(d.symbols, s)
	for _, derived := range mention.DerivedFrom(d.before, s) {
		if !derived.Written {
			d.symbols = append(d.symbols, derived.Symbol)
		}
	}
	if s.IsType() {
		for _, nested := range mention.Nested(d.before, s.Type) {
			d.symbols = append(d.symbols, mention.Symbol{Type: nested})
		}
		for file := range d.resourcesOf(s.Type) {
			d.draft.file(file).to = ""
		}
	}
	return nil
}

// goes reports whether an offset of a file is in text that is deleted.
func (d *deletion) goes(file string, offset int) bool {
	f := d.draft.files[file]
	return f != nil && (f.to == "" || slices.ContainsFunc(f.pending, func(e jdtls.Edit) bool { return e.Start <= offset && offset < e.End }))
}

// cut removes a file's declarations, or the file if no type is left.
func (d *deletion) cut(file string) {
	parsed, decls := d.parsed[file], d.decls[file]
	goes := func(decl *outline.Decl) bool {
		return slices.ContainsFunc(decls, func(other *outline.Decl) bool { return other.NameSpan == decl.NameSpan })
	}
	if !slices.ContainsFunc(parsed.Types, func(t *outline.Decl) bool { return !goes(t) }) {
		d.draft.file(file).to = ""
		return
	}
	for _, decl := range decls {
		// The fields of one declaration, and an enum's constants, are lists with commas.
		list := []*outline.Decl{decl}
		if decl.Kind == outline.Field || decl.Kind == outline.EnumConstant {
			list = slices.DeleteFunc(slices.Clone(decl.Parent.Children), func(other *outline.Decl) bool {
				return other.Kind != decl.Kind || decl.Kind == outline.Field && other.Span.Start != decl.Span.Start
			})
		}
		spanOf, stays := (*outline.Decl).Whole, func(other *outline.Decl) bool { return !goes(other) }
		if decl.Kind == outline.Field && slices.ContainsFunc(list, stays) {
			spanOf = parsed.Declarator
		} else if decl.Kind != outline.EnumConstant {
			d.draft.edit(file, removal(parsed.Text, outline.Span{Start: list[0].Whole().Start, End: list[len(list)-1].Span.End}))
			continue
		}
		i, span := slices.IndexFunc(list, func(other *outline.Decl) bool { return other.NameSpan == decl.NameSpan }), spanOf(decl)
		if !slices.ContainsFunc(list[i:], stays) && i > 0 {
			d.draft.edit(file, jdtls.Edit{Start: spanOf(list[i-1]).End, End: span.End})
			continue
		}
		if comma := parsed.NextToken(span.End); parsed.Slice(comma) == "," {
			span.End = comma.End
		}
		d.draft.edit(file, removal(parsed.Text, span))
	}
}

// dropOverrideMarks takes @Override from the methods that will override nothing.
func (d *deletion) dropOverrideMarks() {
	stays := func(m graph.Method) bool { return !slices.Contains(d.symbols, mention.OfMethod(m.Unbridged())) }
	for _, s := range d.symbols {
		if !s.Method.Valid() {
			continue
		}
		for _, lower := range family(s.Method)[1:] {
			file, parsed, decl := mention.Declaration(d.before, mention.OfMethod(lower))
			if decl == nil || !stays(lower) || slices.ContainsFunc(lower.Overridden(), stays) || !slices.Contains(lower.Overridden(), s.Method) {
				continue
			}
			for _, a := range decl.Annotations {
				if lastPart(a.Name) == "Override" {
					d.draft.edit(file, removal(parsed.Text, a.Span))
				}
			}
		}
	}
}

// checkUses finds the uses that stay. The compiler would let some pass to an overload or a hidden field.
func (d *deletion) checkUses() {
	gone := map[string]bool{}
	for _, s := range d.symbols {
		if gone[s.ID()] = true; !s.Method.Valid() {
			continue
		}
		// A call of an override is as good a call of what it overrides.
		if above := slices.DeleteFunc(s.Method.Overridden(), func(m graph.Method) bool { return slices.Contains(d.symbols, mention.OfMethod(m)) }); len(above) > 0 {
			if gone[s.ID()] = false; !above[0].Is(segment.Abstract) {
				d.Gaps = append(d.Gaps, notice.Notef("override-deleted", "What runs %s now will run %s; check that this is meant.", s.ID(), above[0].ID()))
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(d.names)) {
		for _, name := range d.names[file] {
			switch {
			case !gone[name.Means] || d.goes(file, name.Offset):
			case name.InImport:
				d.imported = append(d.imported, importUse{file, name.Word})
			case name.InDoc:
				d.Notes = append(d.Notes, notice.Notef("stale-javadoc", "The Javadoc at %s still names %s.", d.locate(file, name.Offset).Place(), name.Word))
			default:
				d.wouldBreak(d.locate(file, name.Offset), "this uses %s", name.Means)
			}
		}
	}
	for _, s := range d.symbols {
		if s.Name() != symbol.Constructor {
			continue
		}
		for from, site := range d.before.Graph.Mentions(s.Type.Name()) {
			file, _, decl := mention.Declaration(d.before, mention.OfMethod(from))
			if site.Ref.Name() == symbol.Constructor && site.Ref.Descriptor() == s.Method.Descriptor() && decl != nil && !d.goes(file, decl.NameSpan.Start) {
				d.wouldBreak(d.before.LineIn(from.Type, site.Line), "this uses %s", s.ID())
			}
		}
	}
}

func (d *deletion) checkMentions() {
	mentions := mention.Outside(d.before, d.symbols)
	for _, m := range mentions {
		if m.Certainty == mention.Bound && m.Of.Method.Valid() && d.isMapper(m.Of.Method) {
			d.cutStatement(m)
		}
	}
	mentions = slices.DeleteFunc(mentions, func(m mention.Mention) bool { return d.goes(m.File, m.Offset) })
	for _, m := range mentions {
		if m.Certainty == mention.Bound {
			d.wouldBreak(m.Location, "this names %s: %s", m.Of.ID(), strings.TrimSpace(m.Text))
		}
	}
	d.doubt(mentions)
	for _, s := range d.symbols {
		if !s.Method.Valid() || len(d.before.Graph.Model().EntryPointsOf(s.Method)) > 0 {
			continue
		}
		if framework.IsCalledUnseen(d.before.Graph, s.Method) {
			d.Gaps = append(d.Gaps, notice.Notef("framework-caller", "A framework may call %s, as it does to map or inject an object; check that nothing needs it.", s.ID()))
		}
	}
}

// cutStatement removes the statement whose id a mention is, since it goes with its method.
func (d *deletion) cutStatement(m mention.Mention) {
	place, ok := d.before.Graph.Model().PlaceOf(framework.SQLPrefix + m.Of.Type.Name() + "." + m.Of.Name())
	if !ok || place.Resource != m.Binding.Place.Resource || place.Line != m.Binding.Place.Line || len(slices.Collect(m.Of.Type.MethodsNamed(m.Of.Name()))) > 1 {
		return
	}
	text := d.draft.file(m.File).text
	start := strings.LastIndexByte(text[:m.Offset], '<')
	closing := "</" + strings.Fields(text[start+1 : m.Offset])[0] + ">"
	if length := strings.Index(text[start:], closing); length > 0 {
		d.draft.edit(m.File, removal(text, outline.Span{Start: start, End: start + length + len(closing)}))
	}
}

// An importUse is a file's import of a deleted name.
type importUse struct{ file, word string }

// dropImports takes a second step, in which imports that have lost their last use go.
func (d *deletion) dropImports() error {
	if _, err := d.draft.commit(); err != nil {
		return err
	}
	for _, use := range d.imported {
		d.draft.file(use.file)
	}
	for file, f := range d.draft.files {
		if f.to == "" || !strings.HasSuffix(file, ".java") {
			continue
		}
		after := d.draft.outline(file)
		imports, _ := after.ImportSpans()
		codeBefore, codeAfter := pastImports(cmp.Or(d.parsed[file], after)), pastImports(after)
		for _, in := range imports {
			word := lastPart(in.Name)
			isGone := slices.Contains(d.imported, importUse{file, word})
			if isGone && !in.Static || (isGone || codeBefore.HasWord(word)) && !codeAfter.HasWord(word) {
				d.draft.edit(file, removal(f.text, in.Span))
			}
		}
	}
	return nil
}

// pastImports returns what follows a file's imports.
func pastImports(parsed *outline.File) *outline.File {
	imports, _ := parsed.ImportSpans()
	if len(imports) == 0 {
		return parsed
	}
	return outline.Parse("", parsed.Text[imports[len(imports)-1].Span.End:])
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
