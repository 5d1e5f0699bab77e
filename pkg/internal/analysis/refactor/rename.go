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
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// newNames holds the symbols whose names change, the one that was asked for first.
type newNames struct {
	symbols []mention.Symbol
	names   map[mention.Symbol]string // simple for a member, and binary for a type
	// parameters are those that take a bean by its name.
	parameters []newParameter
}

func (n *newNames) add(s mention.Symbol, name string) {
	if n.names == nil {
		n.names = map[mention.Symbol]string{}
	}
	if _, known := n.names[s]; !known {
		n.symbols, n.names[s] = append(n.symbols, s), name
	}
}

// addSimple adds a symbol with its new simple name, and for a method all that must share it.
func (n *newNames) addSimple(s mention.Symbol, name string) {
	switch {
	case s.IsType():
		n.add(s, strings.TrimSuffix(s.Type.Name(), s.Name())+name)
	case s.Method.Valid():
		for _, m := range family(s.Method) {
			n.add(mention.OfMethod(m), name)
		}
	default:
		n.add(s, name)
	}
}

func (n *newNames) simple(s mention.Symbol) string {
	if s.IsType() {
		return symbol.SimpleName(n.names[s])
	}
	return n.names[s]
}

// family returns a method with all that it overrides or that override it, and so on from those.
func family(m graph.Method) []graph.Method {
	all := []graph.Method{m}
	for i := 0; i < len(all); i++ {
		if all[i].Type.Origin() != graph.Project || all[i].Is(segment.Static|segment.Private) || m.Name() == symbol.Constructor {
			continue
		}
		for _, other := range slices.Concat(all[i].Overridden(), all[i].Type.Overriders(all[i])) {
			if other = other.Unbridged(); !slices.Contains(all, other) {
				all = append(all, other)
			}
		}
	}
	return all
}

// Rename gives a type, a method or a field another simple name.
func (c *Change) Rename(ctx context.Context, s mention.Symbol, name string) error {
	if _, _, decl := mention.Declaration(c.before, mention.Symbol{Type: s.Type, Field: s.Name()}); decl != nil && decl.Kind == outline.RecordComponent &&
		s.Method.Valid() && strings.HasPrefix(s.Method.Descriptor(), "()") {
		s = mention.Symbol{Type: s.Type, Field: s.Name()}
	}
	if err := c.requireWritten(s, "cannot-rename"); err != nil {
		return err
	}
	if s.Name() == symbol.Constructor {
		return notice.Bad("cannot-rename", s.ID()+" is a constructor", "Rename its class, "+s.Type.Name()+".")
	}
	renamed := c.follow(s, name)
	for _, each := range renamed.symbols {
		if err := c.refuseName(s, each, renamed.simple(each), "cannot-rename"); err != nil {
			return err
		}
	}
	if s.Method.Valid() {
		c.keepQuery(s.Method, name)
	}
	c.respell(renamed, mention.Outside(c.before, renamed.symbols))
	c.noteWireFormat(renamed)
	if err := c.renameInJava(ctx, renamed); err != nil {
		return err
	}
	if s.IsType() {
		c.moveResources(s.Type, renamed.names[s])
	}
	if len(c.breaks) == 0 {
		if err := c.judge(ctx, renaming); err != nil {
			return err
		}
	}
	return c.refusal(fmt.Sprintf("renaming %s to %s", s.ID(), name), "Choose another name, or first change those places.")
}

func (c *Change) requireWritten(s mention.Symbol, code string) error {
	if s.Type.Origin() != graph.Project {
		return notice.Bad(code, s.ID()+" is not the project's own", "Name something that the project declares.")
	}
	if !mention.IsWritten(c.before, s) {
		return notice.Bad(code, s.ID()+" is generated", "Change what it is generated from.")
	}
	return nil
}

// follow returns all that takes a new name when s does.
func (c *Change) follow(s mention.Symbol, name string) *newNames {
	renamed, derived := new(newNames), mention.DerivedFrom(c.before, s)
	renamed.addSimple(s, name)
	isAccessor := func(d mention.Derived) bool { return d.Written && d.Type == s.Type && d.Name() != s.Name() }
	// Accessors that a supertype asks for are named after that, and not after the field.
	inherited := slices.ContainsFunc(derived, func(d mention.Derived) bool { return isAccessor(d) && len(d.Method.Overridden()) > 0 })
	for _, d := range derived {
		if to := d.Respell(name); to != d.Name() && (!inherited || !isAccessor(d)) {
			renamed.addSimple(d.Symbol, to)
		}
	}
	c.followBean(s, renamed)
	return renamed
}

// refuseName returns why s, which changes with asked, cannot take a simple name, or nil.
// The compiler would not object to a method that comes to override another.
func (c *Change) refuseName(asked, s mention.Symbol, name, code string) error {
	taken := func(by string) error { return notice.Bad(code, s.ID()+" would clash with "+by, "Choose another name.") }
	switch {
	case s.Type.Origin() != graph.Project:
		return notice.Bad(code, asked.ID()+" is tied to "+s.ID()+", which is not the project's own", "Name a method that the project introduces.")
	case s.IsType():
		if other, ok := s.Type.Home().Type(strings.TrimSuffix(s.Type.Name(), s.Name()) + name); ok {
			return taken(other.Name())
		}
	case s.Field != "":
		if f, ok := program.FieldOf(s.Type, symbol.Reading{Member: name}); ok && f.Owner == s.Type && f.Name() == name {
			return taken(symbol.FieldID(f.Owner.Name(), name))
		}
	case name != s.Name():
		for _, t := range slices.Concat(s.Type.Ancestors(), s.Type.Descendants()) {
			for m := range t.MethodsNamed(name) {
				unseen := t != s.Type && m.Is(segment.Private) && !t.Extends(s.Type.Name())
				if !unseen && slices.Equal(symbol.Params(m.Descriptor()), symbol.Params(s.Method.Descriptor())) {
					return taken(m.ID())
				}
			}
		}
	}
	return nil
}

// keepQuery refuses a name that would make another query of a derived one.
func (c *Change) keepQuery(m graph.Method, name string) {
	if framework.IsDerivedQuery(c.before.Graph, m) && !framework.IsSameQuery(m.Name(), name) {
		c.wouldBreak(c.before.Locate(m.Node()), "the query of %s is derived from its name; first write the query out", m.Name())
	}
}

// renameInJava edits each name that JDT.LS resolves to one of the symbols.
func (c *Change) renameInJava(ctx context.Context, renamed *newNames) error {
	byID := map[string]string{}
	var files, oldWords, newWords []string
	for _, s := range renamed.symbols {
		byID[s.ID()], oldWords, newWords = renamed.simple(s), append(oldWords, s.Name()), append(newWords, renamed.simple(s))
		files = append(files, c.filesThatMayName(s, renamed.simple(s))...)
	}
	for _, p := range renamed.parameters {
		files, oldWords, newWords = append(files, p.file), append(oldWords, p.from), append(newWords, p.to)
	}
	if err := c.resolve(ctx, files, oldWords, newWords); err != nil {
		return err
	}
	for _, p := range renamed.parameters {
		p.rename(c.draft, c.names[p.file])
	}
	newName := func(name jdtls.Name) string {
		owner, member, _ := strings.Cut(name.Means, "#")
		if strings.HasPrefix(member, symbol.Constructor) {
			return byID[owner]
		}
		for _, id := range append(name.Overrides, name.Means) {
			if to := byID[id]; to != "" {
				return to
			}
		}
		return ""
	}
	for file, names := range c.names {
		for _, name := range names {
			to := newName(name)
			if name.InImport && strings.Contains(name.Means, "#") {
				c.renameStaticImport(file, name, names, newName)
			} else if to != "" && slices.Contains(oldWords, name.Word) {
				c.draft.replace(file, name.Offset, name.Word, to)
			}
			if to != "" && name.Declares && !strings.ContainsAny(name.Means, "#$") && path.Base(file) == name.Word+".java" {
				c.draft.file(file).to = path.Join(path.Dir(file), to+".java")
			}
		}
	}
	asked := renamed.symbols[0]
	if file, _, _ := mention.Declaration(c.before, asked); c.draft.files[file] == nil {
		return notice.Failed("cannot-rename", "JDT.LS cannot resolve "+asked.ID(), `Look for errors with "jatlas diagnostics", or getDiagnostics.`)
	}
	return nil
}

// filesThatMayName returns the files in which one of the words, or its own name, may mean s.
func (c *Change) filesThatMayName(s mention.Symbol, words ...string) []string {
	file, _, decl := mention.Declaration(c.before, s)
	if decl != nil && decl.Modifiers.Has(outline.Private) {
		return []string{file}
	}
	return append(filesWith(c.before, append(words, wordOf(s)), []graph.Type{s.Type}), file)
}

// wordOf returns the identifier by which source names a symbol.
func wordOf(s mention.Symbol) string {
	if s.Name() == symbol.Constructor {
		return symbol.SimpleName(s.Type.Name())
	}
	return s.Name()
}

// renameStaticImport allows for overloads, which share an import and may not share the new name.
func (c *Change) renameStaticImport(file string, imported jdtls.Name, names []jdtls.Name, newName func(jdtls.Name) string) {
	owner, _, _ := strings.Cut(imported.Means, "#")
	to, isUsed, isStillNeeded := "", false, false
	for _, use := range names {
		if use.Word == imported.Word && !use.InImport && !use.Declares && strings.HasPrefix(use.Means, owner+"#") {
			if isUsed = true; newName(use) == "" {
				isStillNeeded = true
			} else {
				to = newName(use)
			}
		}
	}
	if !isUsed {
		to = newName(imported)
	}
	switch {
	case to == "":
	case isStillNeeded:
		imports, _ := c.draft.outline(file).ImportSpans()
		for _, in := range imports {
			if in.NameSpan.End == imported.Offset+len(imported.Word) {
				added := "\nimport static " + strings.TrimSuffix(in.Name, imported.Word) + to + ";"
				c.draft.edit(file, jdtls.Edit{Start: in.Span.End, End: in.Span.End, Text: added})
			}
		}
	default:
		c.draft.replace(file, imported.Offset, imported.Word, to)
	}
}

// noteWireFormat tells of a property that clients know by its name.
func (c *Change) noteWireFormat(renamed *newNames) {
	i := slices.IndexFunc(renamed.symbols, func(s mention.Symbol) bool {
		return s.Method.Valid() && (framework.PropertyOf(s.Name()) != "" || s.Type.Is(segment.Record))
	})
	if i < 0 {
		return
	}
	s := renamed.symbols[i]
	for _, managed := range framework.ManagedTypes(c.before.Graph) {
		if isMapped(managed) && slices.Contains(managed.Methods, s.Method) {
			c.Notes = append(c.Notes, notice.Notef("wire-format",
				"%s is mapped to JSON, forms or rows by the names of its properties. Clients outside this project may know the old one.", managed.Type.Name()))
			return
		}
	}
}

func isMapped(managed framework.Managed) bool {
	return managed.Role == framework.Bound || managed.Role == framework.Entity
}
