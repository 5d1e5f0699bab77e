package refactor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
)

// Move puts a top-level type, with all else in its file, into another package of its source folder.
func (c *Change) Move(ctx context.Context, t graph.Type, pkg string) error {
	asked := mention.Symbol{Type: t}
	if err := c.requireWritten(asked, cannotRefactor); err != nil {
		return err
	}
	file, _ := c.before.FileOf(t)
	if _, _, decl := mention.Declaration(c.before, asked); decl.Parent != nil {
		return notice.Bad(cannotRefactor, t.Name()+" is not a top-level type", "Move the type that holds it.")
	}
	if pkg == t.Package() {
		return nil
	}
	moved, files := new(newNames), []string{file.Path}
	add := func(class graph.Type) {
		moved.add(mention.Symbol{Type: class}, pkg+"."+strings.TrimPrefix(class.Name(), t.Package()+"."))
	}
	for _, class := range c.topLevelClasses(file) {
		add(class)
		for _, d := range mention.DerivedFrom(c.before, mention.Symbol{Type: class}) {
			if other, ok := c.before.FileOf(d.Type); ok && d.IsType() && other.Generated {
				add(d.Type)
				files = append(files, other.Path)
			}
		}
	}
	edits, err := c.bench.Move(ctx, files, pkg)
	if err != nil {
		return err
	}
	c.draft.editAll(edits)
	for _, twin := range c.before.Sources.TypesNamed(asked.Name()) { // one for each release of a multi-release jar
		if twin.Name == t.Name() && twin.File.Module == file.Module && !twin.File.Generated {
			c.moveFile(twin.File, pkg)
		}
	}
	var words []string
	for _, s := range moved.symbols {
		words = append(words, s.Name())
		c.checkMove(s.Type, pkg, moved.names[s])
		c.moveResources(s.Type, moved.names[s])
	}
	c.respell(moved, slices.DeleteFunc(mention.Outside(c.before, moved.symbols), func(m mention.Mention) bool {
		return m.Certainty == mention.Possible && !strings.Contains(m.Text, strings.ReplaceAll(m.Of.ID(), ".", "/")) // The simple name stays.
	}))
	if len(c.breaks) == 0 {
		opened, err := c.openBorder(ctx, file)
		if err != nil {
			return err
		}
		owners := []graph.Type{t}
		for _, s := range opened { // It may now win over an overload, or hide a field.
			words, owners = append(words, wordOf(s)), append(owners, s.Type)
		}
		if err := c.resolve(ctx, filesWith(c.before, words, owners), c.neighboursOf(file), words); err != nil {
			return err
		}
		if err := c.importNeighbours(file, moved); err != nil {
			return err
		}
		if err := c.judge(ctx, renaming); err != nil {
			return err
		}
	}
	return c.refusal(fmt.Sprintf("moving %s to %s", t.Name(), pkg), "Choose another package, or first change those places.")
}

// neighboursOf returns the simple names of the types that a file's package gives it.
func (c *Change) neighboursOf(file *source.File) (names []string) {
	for t := range c.before.Sources.Types() {
		if t.File != file && t.File.Package() == file.Package() && !strings.Contains(t.Name, "$") {
			names = append(names, symbol.SimpleName(t.Name))
		}
	}
	return names
}

// importNeighbours takes a second step, for the types of its old package that a moved file
// names. Eclipse's search overlooks some.
func (c *Change) importNeighbours(file *source.File, moved *newNames) error {
	text := c.draft.file(file.Path).text
	if _, err := c.draft.commit(); err != nil {
		return err
	}
	parsed := c.draft.outline(file.Path)
	var added []outline.Import
	for _, name := range c.names[file.Path] {
		in := outline.Import{Name: file.Package() + "." + name.Word}
		goesAlong := slices.ContainsFunc(moved.symbols, func(s mention.Symbol) bool { return s.ID() == in.Name })
		isBare := !name.InDoc && !strings.HasSuffix(text[:name.Offset], ".")
		if name.Means == in.Name && isBare && !goesAlong && !slices.Contains(parsed.Imports, in) && !slices.Contains(added, in) {
			added = append(added, in)
		}
	}
	c.editImports(file.Path, parsed, added, nil)
	return nil
}

func (c *Change) topLevelClasses(file *source.File) (classes []graph.Type) {
	for _, class := range c.before.ClassesOf(file) {
		if _, _, decl := mention.Declaration(c.before, mention.Symbol{Type: class}); decl != nil && decl.Parent == nil {
			classes = append(classes, class)
		}
	}
	return classes
}

func (c *Change) moveFile(file *source.File, pkg string) {
	root := strings.TrimSuffix(path.Dir(file.Path), strings.ReplaceAll(file.Package(), ".", "/"))
	if places := c.before.Sources.Around(file.Path); root == path.Dir(file.Path) && len(places) > 0 {
		root = places[0].Dir // The file is not in its package's folder.
	}
	c.draft.file(file.Path).to = path.Join(root, strings.ReplaceAll(pkg, ".", "/"), path.Base(file.Path))
	if _, name := c.draft.outline(file.Path).ImportSpans(); file.Package() == "" {
		c.draft.edit(file.Path, jdtls.Edit{Text: "package " + pkg + ";\n\n"})
	} else {
		c.draft.edit(file.Path, jdtls.Edit{Start: name.Start, End: name.End, Text: pkg})
	}
}

// checkMove looks for what goes by a type's package, and that no compiler checks.
func (c *Change) checkMove(t graph.Type, pkg, name string) {
	at := c.before.LocateType(t)
	if other, ok := t.Home().Type(name); ok {
		c.wouldBreak(c.before.LocateType(other), "%s exists", name)
	}
	if scanner, ok := framework.ScannerLeft(c.before.Graph, t, pkg); ok {
		c.wouldBreak(c.before.LocateType(scanner), "this finds %s by scanning packages, and does not scan %s", t.Name(), pkg)
	}
	for _, class := range append(mention.Nested(c.before, t), t) {
		for m := range class.Methods() {
			for site := range m.Code().Sites() {
				if site.Ref.Owner() == "java.lang.Class" && slices.Contains([]string{"getResource", "getResourceAsStream", "getPackage", "getPackageName"}, site.Ref.Name()) {
					at.Line = site.Line
					c.Gaps = append(c.Gaps, notice.Notef("unjudged-mention", "%s at %s may depend on the package; check it.", site.Ref.Name(), at.Place()))
				}
			}
		}
	}
}
