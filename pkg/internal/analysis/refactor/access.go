package refactor

import (
	"context"
	"maps"
	"path"
	"slices"

	"jatlas/jdtls"
	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
)

// A border runs between a file that is moved and the rest of its package. What one
// side uses of the other must be public afterwards.
type border struct {
	*Change
	moved *source.File
	// hidden has, by ID, what either side declares that is neither public nor private.
	hidden map[string]mention.Symbol
	opened []mention.Symbol
}

// openBorder makes public what a move would put out of its users' sight, and returns it.
func (c *Change) openBorder(ctx context.Context, moved *source.File) ([]mention.Symbol, error) {
	b := &border{Change: c, moved: moved, hidden: map[string]mention.Symbol{}}
	var classes []graph.Type
	for _, file := range c.before.Sources.Files() {
		if file.IsJava() && file.Package() == moved.Package() {
			classes = append(classes, c.before.ClassesOf(file)...)
		}
	}
	for _, t := range classes {
		b.addHidden(t)
	}
	for _, t := range classes {
		b.followCode(t)
	}
	if err := b.followNames(ctx); err != nil {
		return nil, err
	}
	var ids []string
	for _, s := range b.opened {
		file, parsed, decl := mention.Declaration(c.before, s)
		c.setVisibility(file, parsed, decl, "public ")
		b.checkOpened(s)
		ids = append(ids, s.ID())
	}
	if len(ids) > 0 {
		c.Notes = append(c.Notes, notice.Notef("made-public", "These become public, since the two packages share them: %s.", notice.Some(ids)))
	}
	return b.opened, nil
}

func (b *border) addHidden(t graph.Type) {
	all := []mention.Symbol{{Type: t}}
	for m := range t.Methods() {
		if !m.Generated() && !m.Is(segment.Public|segment.Private) && m.Name() != symbol.ClassInitializer {
			all = append(all, mention.OfMethod(m))
		}
	}
	for i := range t.Class().NumFields() {
		if f := t.Class().Field(i); !f.Flags().Has(segment.Public) && !f.Flags().Has(segment.Private) {
			all = append(all, mention.Symbol{Type: t, Field: f.Name()})
		}
	}
	for _, s := range all {
		if !mention.IsWritten(b.before, s) || s.IsType() && t.Is(segment.Public) {
			continue
		}
		if _, _, decl := mention.Declaration(b.before, s); !decl.IsLocal() && !decl.Modifiers.Has(outline.Private) && decl.Kind != outline.Initializer {
			b.hidden[s.ID()] = s
		}
	}
}

// isMoved allows for the twins of a multi-release jar, which move together.
func (b *border) isMoved(t graph.Type) bool {
	file, _ := b.before.FileOf(t)
	return file != nil && file.Module == b.moved.Module && file.Package() == b.moved.Package() && path.Base(file.Path) == path.Base(b.moved.Path)
}

// followCode opens what a class's bytecode uses, of which its source need not name all.
func (b *border) followCode(user graph.Type) {
	for m := range user.Methods() {
		for _, upper := range m.Overridden() {
			// Without @Override, it would silently cease to override.
			if !upper.Is(segment.Protected) {
				b.use(user, mention.OfMethod(upper), graph.Type{})
			}
		}
		for site := range m.Code().Sites() {
			owner, ok := user.Home().Type(site.Ref.Owner())
			if !ok || owner.Origin() != graph.Project || site.Op == segment.OpName {
				continue
			}
			b.use(user, mention.Symbol{Type: owner}, user)
			name, descriptor := site.Ref.Name(), site.Ref.Descriptor()
			isOnSuper := site.Op == segment.OpSpecial && (name != symbol.Constructor || m.Name() == name && user.Class().Super() == owner.Name())
			if callee, ok := user.Home().Resolve(owner, name, descriptor); ok {
				receiver := owner
				if isOnSuper || callee.Is(segment.Static) {
					receiver = user
				}
				b.use(user, mention.OfMethod(callee), receiver)
			} else if declarer, field, ok := user.Home().ResolveField(owner, name, descriptor); ok && !field.Flags().Has(segment.Static) {
				b.use(user, mention.Symbol{Type: declarer, Field: name}, owner)
			}
		}
	}
}

// followNames opens the types and static fields that source names, which bytecode may lack.
func (b *border) followNames(ctx context.Context) error {
	ours, theirs := map[string]bool{}, map[string]bool{}
	text, err := b.before.Sources.Outline(b.moved)
	if err != nil {
		return err
	}
	var types []graph.Type
	for _, s := range b.hidden {
		switch {
		case !isNamedOnly(s):
		case b.isMoved(s.Type):
			ours[s.Name()], types = true, append(types, s.Type)
		case text.HasWord(s.Name()):
			theirs[s.Name()] = true
		}
	}
	files := slices.DeleteFunc(filesWith(b.before, slices.Collect(maps.Keys(ours)), types), func(name string) bool {
		file, _ := b.before.Sources.File(name)
		return file == b.moved || file.Package() != b.moved.Package()
	})
	if maps.Copy(ours, theirs); len(ours) == 0 {
		return nil
	}
	names, err := b.bench.Names(ctx, append(files, b.moved.Path), slices.Sorted(maps.Keys(ours)))
	for _, name := range slices.Sorted(maps.Keys(names)) {
		b.followNamesIn(name, names[name])
	}
	return err
}

func (b *border) followNamesIn(in string, names []jdtls.Name) {
	file, _ := b.before.Sources.File(in)
	classes := b.before.ClassesOf(file)
	for _, name := range names {
		s, isHidden := b.hidden[name.Means]
		if !isHidden || !isNamedOnly(s) || name.InDoc || len(classes) == 0 {
			continue
		}
		user := classes[max(0, slices.IndexFunc(classes, func(t graph.Type) bool { return inherits(t, s) }))]
		b.use(user, s, user)
	}
}

// isNamedOnly reports whether a use of s may leave no trace in bytecode.
func isNamedOnly(s mention.Symbol) bool {
	field, isField := mention.FieldOf(s)
	return s.IsType() || isField && field.Flags().Has(segment.Static)
}

// inherits reports whether t extends the class that has s as a member.
func inherits(t graph.Type, s mention.Symbol) bool {
	if s.IsType() {
		return t.Extends(s.Type.Class().Outer())
	}
	return t.Extends(s.Type.Name())
}

// use opens s if its user is across the border. A subclass may use a protected member
// on objects of its own type (JLS 6.6.2).
func (b *border) use(user graph.Type, s mention.Symbol, receiver graph.Type) {
	if b.isMoved(user) == b.isMoved(s.Type) {
		return
	}
	if _, isHidden := b.hidden[s.ID()]; isHidden && receiver.Valid() {
		_, _, decl := mention.Declaration(b.before, s)
		for t, ok := user, decl != nil && decl.Modifiers.Has(outline.Protected); ok; t, ok = t.Home().Type(t.Class().Outer()) {
			if inherits(t, s) && (receiver == user || receiver.Extends(t.Name())) {
				return
			}
		}
	}
	b.open(s)
}

// open takes along a method's overrides, which may not be less visible.
func (b *border) open(s mention.Symbol) {
	if _, isHidden := b.hidden[s.ID()]; !isHidden || slices.Contains(b.opened, s) {
		return
	}
	b.opened = append(b.opened, s)
	if !s.Method.Valid() || s.Method.Is(segment.Static) || s.Name() == symbol.Constructor {
		return
	}
	for _, m := range s.Type.Overriders(s.Method) {
		if lower := mention.OfMethod(m.Unbridged()); !lower.Method.Is(segment.Public) && mention.IsWritten(b.before, lower) {
			b.hidden[lower.ID()] = lower
			b.open(lower)
		}
	}
}

// checkOpened looks for what a public member would change, and no compiler reports.
func (b *border) checkOpened(s mention.Symbol) {
	if s.Method.Valid() && !s.Method.Is(segment.Static) && s.Name() != symbol.Constructor {
		related := family(s.Method)
		for _, t := range s.Type.Descendants() {
			if m, ok := t.Declared(s.Name(), s.Method.Descriptor()); ok && !m.Generated() && !slices.Contains(related, m) {
				b.wouldBreak(b.before.Locate(m.Node()), "%s must become public, and this would then override it", s.ID())
			}
		}
	}
	isProperty := s.Field != "" && !isNamedOnly(s) || s.Method.Valid() && !s.Method.Is(segment.Static) && framework.PropertyOf(s.Name()) != ""
	if isProperty && slices.ContainsFunc(framework.ManagedTypes(b.before.Graph), func(managed framework.Managed) bool {
		return isMapped(managed) && managed.Type.Extends(s.Type.Name())
	}) {
		b.Gaps = append(b.Gaps, notice.Notef("framework-caller", "%s becomes public, so it may now be written to JSON or filled from forms; check it.", s.ID()))
	}
}

// setVisibility replaces a declaration's access modifier. The new one ends in a space, or is "".
func (c *Change) setVisibility(file string, parsed *outline.File, decl *outline.Decl, visibility string) {
	start := decl.Span.Start
	for _, a := range decl.Annotations {
		if a.Span.Start == start {
			start = parsed.NextToken(a.Span.End).Start
		}
	}
	edit := jdtls.Edit{Start: start, End: start, Text: visibility}
	for at := parsed.NextToken(start); at.Start < decl.NameSpan.Start; at = parsed.NextToken(at.End) {
		if word := parsed.Slice(at); word == "private" || word == "protected" {
			edit.Start, edit.End = at.Start, parsed.NextToken(at.End).Start
		}
	}
	// The fields of one declaration share their modifiers.
	if parsed.Text[edit.Start:edit.End] != edit.Text && !slices.Contains(c.draft.file(file).pending, edit) {
		c.draft.edit(file, edit)
	}
}
