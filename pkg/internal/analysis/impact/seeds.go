package impact

import (
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/source"
)

// aspects are the parts of a declaration that changed.
type aspects uint8

const (
	annotations aspects = 1 << iota
	signature
	body
)

// A compiledFile joins a source file's declarations to its classes.
type compiledFile struct {
	*source.File
	outline *outline.File
	classes []graph.Type
	methods map[*outline.Decl][]graph.Method
}

// compiled returns nil for a file that cannot be read.
func (a *Analysis) compiled(file *source.File) *compiledFile {
	if known, ok := a.files[file]; ok {
		return known
	}
	parsed, err := a.state.Sources.Outline(file)
	if err != nil {
		return nil
	}
	classes := a.state.ClassesOf(file)
	a.files[file] = &compiledFile{file, parsed, classes, program.MethodsOf(parsed, classes)}
	return a.files[file]
}

func (f *compiledFile) class(binary string) (graph.Type, bool) {
	for _, t := range f.classes {
		if t.Name() == binary {
			return t, true
		}
	}
	return graph.Type{}, false
}

// memberAround returns the declaration at an offset that is not local, or nil.
func (f *compiledFile) memberAround(offset int) *outline.Decl {
	decl := f.outline.Around(offset)
	for decl != nil && decl.IsLocal() {
		decl = decl.Parent
	}
	return decl
}

// AddType adds a type that is taken to have changed in every way.
func (a *Analysis) AddType(t graph.Type) {
	a.changed[t.Name()], a.editedRoots[t.Root()] = true, true
	for m := range t.Methods() {
		a.written[m] = true
	}
	a.markChangedHeader(t)
}

// AddField adds a field whose value and declaration are taken to have changed.
func (a *Analysis) AddField(owner graph.Type, field segment.Field) {
	a.changed[symbol.FieldID(owner.Name(), field.Name())], a.editedRoots[owner.Root()] = true, true
	a.seedUsers(owner, field.Name())
	a.markChangedObjects(owner)
	if _, constant := field.Constant(); constant {
		a.markConstantUsers(owner.Name(), field.Name())
	}
}

// mark seeds what a change to a declaration of today's source can alter.
func (a *Analysis) mark(file *compiledFile, decl *outline.Decl, changed aspects) {
	if changed&^a.marked[decl] == 0 {
		return
	}
	a.marked[decl] |= changed
	t, ok := file.class(decl.Binary)
	if !ok {
		a.widenAround(file.Path, file.Path+" changed and has no compiled code")
		return
	}
	if changed&annotations != 0 || changed&signature != 0 && (decl.IsType() || !decl.Modifiers.Has(outline.Private) || decl.Kind == outline.Field) {
		a.markChangedWiring(t, decl)
	}
	switch {
	case decl.IsType() && changed != body, t.Is(segment.AnnotationType) && decl.Kind == outline.Method:
		a.markChangedHeader(t)
	case decl.IsType():
		a.markChangedObjects(t)
	case decl.Kind == outline.Field || decl.Kind == outline.EnumConstant || decl.Kind == outline.RecordComponent:
		a.seedCode(file, decl)
		a.seedUsers(t, decl.Name)
		// Reflection, serialization and generated methods go by an object's fields.
		if changed&annotations != 0 || changed&signature != 0 && (!decl.IsStatic() || decl.Name == "serialVersionUID") {
			a.markChangedObjects(t)
		}
		if mayBeConstant(decl) {
			a.markConstantUsers(decl.Binary, decl.Name)
		}
	default:
		a.seedCode(file, decl)
		if changed != body {
			a.seedOverrides(t, decl.Name)
			if !a.isTest(file.methods[decl]) {
				a.reshaped[t] = true
			}
			for _, m := range file.methods[decl] {
				a.fresh[m] = true
			}
		}
		// It may have been a fixture, a hook or a mapping until now.
		if changed&annotations != 0 && changed&(signature|body) != signature|body && !a.isTest(file.methods[decl]) {
			a.markChangedObjects(t)
		}
	}
}

func (a *Analysis) isTest(methods []graph.Method) bool {
	return slices.ContainsFunc(methods, func(m graph.Method) bool {
		return slices.ContainsFunc(a.state.Graph.Model().EntryPointsOf(m), func(e graph.EntryPoint) bool { return e.Kind == framework.KindTest })
	})
}

// seedCode seeds the methods that hold a declaration's code. That of its lambdas
// and local classes can run only after they have.
func (a *Analysis) seedCode(file *compiledFile, decl *outline.Decl) {
	if t, ok := file.class(decl.Binary); ok && decl.Kind == outline.Field && decl.IsStatic() {
		for i := range t.Class().NumFields() {
			field := t.Class().Field(i)
			if _, constant := field.Constant(); constant && field.Name() == decl.Name {
				return
			}
		}
	}
	a.seed(file.methods[decl]...)
}

func (a *Analysis) seedOverrides(t graph.Type, name string) {
	for _, sub := range t.Descendants()[1:] {
		for m := range sub.MethodsNamed(name) {
			if name != symbol.Constructor {
				a.seed(m)
			}
		}
	}
}

// seedUsers seeds the code that names a member through t's family, or from
// within t's file, where an outer class's member may serve in its place.
func (a *Analysis) seedUsers(t graph.Type, member string) {
	family := map[string]bool{}
	for _, relative := range slices.Concat(t.Ancestors(), t.Descendants()) {
		family[relative.Name()] = relative.Origin() == graph.Project
	}
	outermost, _, _ := strings.Cut(t.Name(), "$")
	for holder, site := range a.state.Graph.Callsites(member) {
		if family[site.Ref.Owner()] || strings.HasPrefix(holder.Type.Name()+"$", outermost+"$") {
			a.seed(holder)
		}
	}
}

// markChangedObjects seeds what any use of t's objects must pass through, and the
// code that holds its class.
func (a *Analysis) markChangedObjects(t graph.Type) {
	for _, sub := range t.Descendants() {
		for m := range sub.Methods() {
			if strings.HasPrefix(m.Name(), "<") && (sub == t || m.Name() == symbol.Constructor) {
				a.seed(m)
			}
		}
		a.seed(a.namers(sub)...)
	}
}

// markChangedHeader seeds all that a type's header decides: its code, and its users
// in bytecode and in source, where annotations and signatures name it too.
func (a *Analysis) markChangedHeader(t graph.Type) {
	a.markChangedObjects(t)
	a.seed(slices.Collect(t.Methods())...)
	a.seedNamers(t.Name(), t.Class().Outer())
	if _, ok := a.managed()[t]; ok {
		a.changedWiring[t.Root()] = true
	}
}

// seedNamers takes the class that it is a member of, if any.
func (a *Analysis) seedNamers(class, outer string) {
	if a.sought[class] {
		return
	}
	a.sought[class] = true
	for holder := range a.state.Graph.Mentions(class) {
		a.seed(holder)
	}
	simple := symbol.SimpleName(class)
	mayName := func(*compiledFile) bool { return true }
	if outer != "" {
		mayName = a.seesMembersOf(outer)
	}
	for _, file := range a.filesWith(simple, symbol.Package(class)) {
		if mayName(file) {
			a.markMentions(file, func(name string) bool { return name == simple })
		}
	}
}

// seesMembersOf returns a test of whether a file can name a class's constants and types. It reaches
// them by the name of a class that has them, or of a parent of its own classes, which is then one of those.
func (a *Analysis) seesMembersOf(owner string) func(*compiledFile) bool {
	holders := []string{symbol.SimpleName(owner)}
	for _, sub := range a.state.Graph.Descendants(owner) {
		holders = append(holders, symbol.SimpleName(sub.Name()))
	}
	return func(file *compiledFile) bool {
		return slices.ContainsFunc(holders, func(holder string) bool { return strings.Contains(file.outline.Text, holder) })
	}
}

// mayBeConstant errs on the side of yes: whether a field was inlined before the
// change is not known.
func mayBeConstant(decl *outline.Decl) bool {
	inlinable := []string{"boolean", "byte", "char", "short", "int", "long", "float", "double", "String", "java.lang.String"}
	return decl.Kind == outline.Field && slices.Contains(inlinable, decl.Type) && decl.Body != (outline.Span{})
}

// markConstantUsers marks the code that names a constant, which its bytecode
// does not. Constants made from it are marked in turn.
func (a *Analysis) markConstantUsers(owner, name string) {
	id := symbol.FieldID(owner, name)
	if a.sought[id] {
		return
	}
	a.sought[id] = true
	mayName := a.seesMembersOf(owner)
	for _, file := range a.filesWith(name, "") {
		if mayName(file) {
			a.markMentions(file, func(mentioned string) bool { return mentioned == name })
		}
	}
}

// filesWith returns the Java files whose text has a word, and a package's name.
func (a *Analysis) filesWith(word, pkg string) (files []*compiledFile) {
	for _, file := range a.state.Sources.Files() {
		parsed, err := a.state.Sources.Outline(file)
		if err != nil || word == "" || !strings.Contains(parsed.Text, word) || !strings.Contains(parsed.Text, pkg) {
			continue
		}
		if file.IsJava() {
			files = append(files, a.compiled(file))
			continue
		}
		for _, t := range a.state.ClassesOf(file) {
			a.seed(slices.Collect(t.Methods())...)
		}
	}
	return files
}

// markMentions marks the declarations of a file in which a name occurs, as
// changed in the part where it does.
func (a *Analysis) markMentions(file *compiledFile, matches func(name string) bool) {
	if len(file.classes) == 0 {
		return
	}
	for decl := range file.outline.All() {
		if !decl.IsLocal() {
			a.markMentionsIn(file, decl, matches)
		}
	}
}

func (a *Analysis) markMentionsIn(file *compiledFile, decl *outline.Decl, matches func(name string) bool) {
	parts := file.methodsOfConstant(decl)
	for _, part := range parts {
		a.markMentionsIn(file, part, matches)
	}
	var changed aspects
	for mention := range file.outline.Mentions(decl) {
		holds := func(s outline.Span) bool { return s.Start <= mention.Offset && mention.Offset < s.End }
		switch {
		case !matches(mention.Name), slices.ContainsFunc(parts, func(part *outline.Decl) bool { return holds(part.Span) }):
		case slices.ContainsFunc(decl.Annotations, func(use outline.AnnotationUse) bool { return holds(use.Span) }):
			changed |= annotations
		case holds(decl.Body) && !decl.IsType():
			changed |= body
		default:
			changed |= signature
		}
	}
	a.mark(file, decl, changed)
}

func (a *Analysis) isManaged(t graph.Type) bool {
	return slices.ContainsFunc(t.Descendants(), func(sub graph.Type) bool { _, ok := a.managed()[sub]; return ok })
}

// markChangedWiring records that a container may read t differently when it starts.
// A test's own annotations concern that test alone.
func (a *Analysis) markChangedWiring(t graph.Type, decl *outline.Decl) {
	switch {
	case !decl.IsType() && a.isManaged(t):
		a.rewired[t] = true
	case decl.IsType() && (a.isManaged(t) || len(decl.Annotations) > 0 && !t.Root().Test):
		a.changedWiring[t.Root()] = true
	}
}

// markChangedWiringNear is markChangedWiring for what a file no longer declares.
func (a *Analysis) markChangedWiringNear(file string) { maps.Copy(a.changedWiring, a.rootsNear(file)) }

// rootsNear returns the roots to which a file, which may be gone, can have added.
func (a *Analysis) rootsNear(file string) map[*graph.Root]bool {
	roots := map[*graph.Root]bool{}
	dir := a.state.Sources.ModuleOf(file).Dir
	ofTests := a.state.Sources.IsForTests(file)
	for _, root := range a.state.Graph.Roots() {
		if root.Origin == graph.Project && (root.Dir == dir || root.Dir == "") && (root.Test || !ofTests) {
			roots[root] = true
		}
	}
	return roots
}
