package refactor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// maxRounds bounds the fixes that uncover more errors, as a missing semicolon does.
const maxRounds = 5

// Fix mends, in some Java files, each error that has one safe fix, and removes unused imports.
func (c *Change) Fix(ctx context.Context, files []string) error {
	for range maxRounds {
		mended := false
		for _, file := range files {
			problems, err := c.bench.Problems(ctx, file)
			if err != nil {
				return err
			}
			mended = c.mend(file, problems) || mended
		}
		if !mended {
			break
		}
		if err := c.try(ctx); err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(file string) bool { return len(c.After.Model.Diagnostics[file]) == 0 })
	}
	// A fix may uncover errors where there were some. It must bring none to a file that had none.
	for _, f := range errorsOf(c.After) {
		if f.File != "" && c.draft.files[f.File] != nil && !slices.Contains(c.before.FilesWithErrors(), f.File) {
			c.wouldBreak(f.Location, "%s", f.what)
		}
	}
	return c.refusal("the fix", "Edit the imports of those files by hand.")
}

// importWhatIsNew adds the imports that a draft's new code needs.
func (c *Change) importWhatIsNew(ctx context.Context, known []finding) error {
	mended, seen := false, map[string]bool{}
	for _, f := range surplus(errorsOf(c.After), known, c.draft.pathBefore) {
		if seen[f.File] || c.draft.files[f.File] == nil {
			continue
		}
		problems, err := c.bench.Problems(ctx, f.File)
		if err != nil {
			return err
		}
		seen[f.File] = true
		mended = c.mend(f.File, slices.DeleteFunc(problems, func(p jdtls.Problem) bool { return p.Kind != jdtls.Unresolved })) || mended
	}
	if !mended {
		return nil
	}
	return c.try(ctx)
}

// mend drafts the fixes of a file's problems, and reports whether it has any.
func (c *Change) mend(file string, problems []jdtls.Problem) bool {
	if len(problems) == 0 {
		return false
	}
	parsed := c.draft.outline(file)
	imports, _ := parsed.ImportSpans()
	// What is used, or missing, cannot be told while a file has a syntax error.
	if isSyntax := func(p jdtls.Problem) bool { return p.Kind == jdtls.MissingSemicolon }; slices.ContainsFunc(problems, isSyntax) {
		problems = slices.DeleteFunc(problems, func(p jdtls.Problem) bool { return !isSyntax(p) })
	}
	var added []outline.Import
	var dropped []outline.ImportSpan
	for _, p := range problems {
		i := slices.IndexFunc(imports, func(in outline.ImportSpan) bool { return in.Span.Start <= p.Start && p.Start < in.Span.End })
		switch {
		case p.Kind == jdtls.MissingSemicolon:
			if rest, _, _ := strings.Cut(parsed.Text[p.End:], "\n"); strings.TrimSpace(rest) == "" || strings.HasPrefix(strings.TrimSpace(rest), "//") {
				c.draft.edit(file, jdtls.Edit{Start: p.End, End: p.End, Text: ";"})
			}
		case p.Kind == jdtls.ReducedVisibility:
			c.widen(file, parsed, parsed.Around(p.Start))
		case p.Kind == jdtls.Unresolved:
			if in, ok := c.chooseImport(file, p); ok && !slices.ContainsFunc(imports, func(known outline.ImportSpan) bool { return known.Import == in }) {
				added = append(added, in)
			}
		case i >= 0 && !pastImports(parsed).HasWord(lastPart(imports[i].Name)) && (p.Kind == jdtls.UnusedImport || !strings.HasSuffix(imports[i].Name, "*")):
			dropped = append(dropped, imports[i])
		}
	}
	// An import that leads nowhere gives way to the type that has its name now.
	for _, p := range problems {
		for _, in := range imports {
			isReplaced := slices.ContainsFunc(added, func(other outline.Import) bool { return lastPart(other.Name) == lastPart(in.Name) })
			if p.Kind == jdtls.UnknownImport && in.Span.Start <= p.Start && p.Start < in.Span.End && isReplaced {
				dropped = append(dropped, in)
			}
		}
	}
	c.editImports(file, parsed, added, dropped)
	return len(c.draft.file(file).pending) > 0
}

// chooseImport returns the only type that fits a name, or else the only fitting type or
// static member that the project's other files import by it.
func (c *Change) chooseImport(file string, p jdtls.Problem) (outline.Import, bool) {
	if len(p.Candidates) == 1 {
		return outline.Import{Name: p.Candidates[0]}, true
	}
	own, _ := c.before.Sources.File(file)
	usual := map[outline.Import]bool{}
	for _, other := range c.before.Sources.Files() {
		parsed, err := c.before.Sources.Outline(other)
		if err != nil || other.Test && !own.Test || other.Generated {
			continue
		}
		for _, in := range parsed.Imports {
			if owner, onDemand := strings.CutSuffix(in.Name, "*"); onDemand && (!in.Static || c.hasStatic(owner, p.Name)) {
				in.Name = owner + p.Name
			}
			if lastPart(in.Name) == p.Name && (in.Static && len(p.Candidates) == 0 || !in.Static && slices.Contains(p.Candidates, in.Name)) {
				usual[in] = true
			}
		}
	}
	if len(usual) != 1 {
		return outline.Import{}, false
	}
	return slices.Collect(maps.Keys(usual))[0], true
}

// hasStatic reports whether a type, whose name ends in a dot, has a static member of a name.
func (c *Change) hasStatic(owner, name string) bool {
	return slices.ContainsFunc(c.before.Graph.Spelled(strings.TrimSuffix(owner, ".")), func(t graph.Type) bool {
		f, ok := program.FieldOf(t, symbol.Reading{Member: name})
		return ok && f.Flags().Has(segment.Static) || slices.ContainsFunc(slices.Collect(t.MethodsNamed(name)), func(m graph.Method) bool { return m.Is(segment.Static) })
	})
}

// editImports puts each new import beside the one that is most like it, and reorders none.
func (c *Change) editImports(file string, parsed *outline.File, added []outline.Import, dropped []outline.ImportSpan) {
	imports, pkg := parsed.ImportSpans()
	for _, in := range dropped {
		c.draft.edit(file, removal(parsed.Text, in.Span))
	}
	imports = slices.DeleteFunc(imports, func(in outline.ImportSpan) bool { return slices.Contains(dropped, in) })
	slices.SortFunc(added, func(a, b outline.Import) int { return strings.Compare(a.Name, b.Name) })
	for n, in := range added {
		line := "import " + in.Name + ";"
		if in.Static {
			line = "import static " + in.Name + ";"
		}
		insert := func(at int, text string) { c.draft.edit(file, jdtls.Edit{Start: at, End: at, Text: text}) }
		switch nearest, found := nearestImport(imports, in); {
		case found && nearest.Name < in.Name:
			insert(nearest.Span.End, "\n"+line)
		case found:
			insert(nearest.Span.Start, line+"\n")
		case len(dropped) > 0:
			insert(removal(parsed.Text, dropped[0].Span).Start, line+"\n"+blankLineIf(n == len(added)-1 && len(dropped) == 1))
		case pkg.End == 0:
			insert(0, line+"\n")
		default:
			insert(parsed.NextToken(pkg.End).End, blankLineIf(n == 0)+"\n"+line)
		}
	}
}

func blankLineIf(wanted bool) string {
	if wanted {
		return "\n"
	}
	return ""
}

func nearestImport(imports []outline.ImportSpan, in outline.Import) (nearest outline.ImportSpan, found bool) {
	best := -1
	for _, other := range imports {
		shared := 0
		for shared < min(len(other.Name), len(in.Name)) && other.Name[shared] == in.Name[shared] {
			shared++
		}
		if other.Static == in.Static {
			shared += 1 << 10
		}
		if shared > best || shared == best && other.Name < in.Name {
			nearest, best = other, shared
		}
	}
	return nearest, best >= 0
}

// widen gives a method the visibility of those that it overrides.
func (c *Change) widen(file string, parsed *outline.File, decl *outline.Decl) {
	source, _ := c.before.Sources.File(file)
	if decl == nil || decl.Kind != outline.Method {
		return
	}
	visibility := ""
	for _, t := range c.before.ClassesOf(source) {
		if t.Name() != decl.Binary {
			continue
		}
		for _, super := range t.Ancestors()[1:] {
			for m := range super.MethodsNamed(decl.Name) {
				if fits := decl.CompilesTo(symbol.Params(m.Descriptor())) || len(symbol.Params(m.Descriptor())) == len(decl.Params) && m.Code().Signature() != ""; fits && m.Is(segment.Public) {
					visibility = "public "
				} else if fits && m.Is(segment.Protected) && visibility == "" {
					visibility = "protected "
				}
			}
		}
	}
	c.setVisibility(file, parsed, decl, visibility)
}
