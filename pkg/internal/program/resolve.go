package program

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// A Target is what a user's name means in the compiled code.
type Target struct {
	// Types holds the named type: one for each compilation that has its own. For a
	// whole file it holds all of its classes, the principal one first.
	Types []graph.Type
	// Whole says that the name had no member. Its Nodes are all the methods.
	Whole  bool
	Nodes  []graph.Node
	Fields []Field
	Notes  []notice.Note
	// Routes are those that the name means, if it is a route. Nodes are their handlers.
	Routes []graph.EntryPoint
	// Gaps make an answer about what leads to the Nodes incomplete.
	Gaps []notice.Note
}

// A Field is a field with the type that declares it.
type Field struct {
	Owner graph.Type
	segment.Field
}

// Resolve finds what a name means, by the first of its readings that exists.
func (p *Program) Resolve(name string) (Target, error) {
	if symbol.IsFrame(name) {
		return p.resolveTrace(name)
	}
	readings, err := symbol.Parse(name)
	if err != nil {
		return Target{}, err
	}
	// The reading that got furthest explains a failure.
	var explain func() error
	for _, r := range readings {
		var found Target
		switch {
		case r.Node != "":
			return p.resolveNode(r.Node)
		case r.File != "":
			found, err = p.resolvePlace(r)
		case r.Type == "":
			found = p.membersAnywhere(r)
		default:
			var types []graph.Type
			if types, err = p.typesNamed(r.Type); err != nil {
				// A class that did not compile still has methods in its source.
				if found = p.undeclared(r); len(found.Nodes) > 0 {
					return found, nil
				}
			}
			if found = p.members(types, r); len(types) > 0 && explain == nil {
				explain = func() error { return p.unknownMember(types, r) }
			}
		}
		if err != nil {
			return Target{}, err
		}
		if found.Whole || len(found.Nodes) > 0 || len(found.Fields) > 0 {
			return found, nil
		}
	}
	for _, r := range readings {
		if found := p.undeclared(r); len(found.Nodes) > 0 {
			return found, nil
		}
	}
	if explain != nil {
		return Target{}, explain()
	}
	return Target{}, p.UnknownType(name, readings, p.nearestTypes)
}

// undeclared returns the methods that are known only by what names them: call
// sites, when their class is missing, or source that did not compile. The type
// must be spelled in full.
func (p *Program) undeclared(r symbol.Reading) (found Target) {
	if r.Type == "" || r.Member == "" {
		return found
	}
	found.Nodes = p.Graph.Undeclared(r.Member, func(owner, descriptor string) bool {
		return symbol.FitType(r.Type, owner) >= symbol.Qualified && r.MatchesMethod(r.Member, descriptor)
	})
	for _, u := range p.Uncompiled() {
		if u.Node.Method.Valid() || slices.Contains(found.Nodes, u.Node) {
			continue
		}
		owner, member, _ := symbol.Split(u.Node.ID())
		if member == r.Member && symbol.FitType(r.Type, owner) >= symbol.Qualified &&
			(r.Params == nil || slices.EqualFunc(r.Params, u.Decl.ErasedParams(), symbol.MatchesParam)) {
			found.Nodes = append(found.Nodes, u.Node)
		}
	}
	return found
}

// ResolveMethods is Resolve for a question about calls.
func (p *Program) ResolveMethods(name string) (Target, error) {
	found, err := p.Resolve(name)
	isField := err == nil && !found.Whole && len(found.Nodes) == 0
	if (err != nil || isField) && p.isGraphQLField(name) {
		return p.resolveRoute(name)
	}
	if isField {
		id := symbol.FieldID(found.Fields[0].Owner.Name(), found.Fields[0].Name())
		return Target{}, notice.Bad("not-a-method", id+" is a field, and only methods have calls",
			`Ask for its references instead: "jatlas references", or findReferences.`)
	}
	return found, err
}

// typesNamed returns the types that a pattern means, which all have one name.
// A simple name prefers the project's written types, then its generated ones, and then
// those that it could use.
func (p *Program) typesNamed(pattern string) ([]graph.Type, error) {
	g := p.Graph
	if types := g.Spelled(pattern); len(types) > 0 {
		return preferring(types, func(t graph.Type) bool { return t.Origin() == graph.Project }), nil
	}
	fitting := func(origin graph.Origin) []graph.Type {
		return slices.Collect(g.TypesWhere(origin, func(c segment.Class) bool { return symbol.FitType(pattern, c.Name()) != symbol.NoFit }))
	}
	types := fitting(graph.Project)
	if len(types) == 0 {
		if err := p.uncompiledType(pattern); err != nil {
			return nil, err
		}
		types = slices.Concat(fitting(graph.Library), fitting(graph.JDK))
		types = preferring(types, p.usable)
		types = preferring(types, func(t graph.Type) bool { return t.Name() == "java.lang."+pattern })
	}
	types = preferring(types, func(t graph.Type) bool { return symbol.FitType(pattern, t.Name()) >= symbol.Qualified })
	types = preferring(types, func(t graph.Type) bool {
		file, ok := p.FileOf(t)
		return ok && !file.Generated
	})
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name()
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 1 {
		return nil, Ambiguous(pattern, names)
	}
	return types, nil
}

// usable reports whether the project's code could name a type from outside it.
func (p *Program) usable(t graph.Type) bool {
	return t.Is(segment.Public) && (t.Origin() != graph.JDK || p.JDK.Exports(t.Package()))
}

// preferring returns the items that pass a test, or all if none does.
func preferring[T any](items []T, test func(T) bool) []T {
	if slices.ContainsFunc(items, test) {
		return slices.DeleteFunc(items, func(item T) bool { return !test(item) })
	}
	return items
}

// members returns what a reading means in the types. Inherited members count
// when a type declares none that fit, and always for a repository or a mapper.
func (p *Program) members(types []graph.Type, r symbol.Reading) Target {
	found := Target{Types: types, Whole: r.Member == "" && len(types) > 0}
	for _, t := range types {
		nodes := p.methodsOf(t, func(m graph.Method) bool { return r.MatchesMethod(m.Name(), m.Descriptor()) }, found.Whole)
		if len(nodes) == 0 && r.Params != nil {
			nodes = p.methodsOf(t, func(m graph.Method) bool { return matchesAsWritten(r, m) }, false)
		}
		found.Nodes = append(found.Nodes, nodes...)
		if len(nodes) > 0 && nodes[0].Type() != t {
			found.Notes = append(found.Notes, notice.Notef("inherited", "%s inherits %s from %s, and the answer is about that method.",
				t.Name(), r.Member, nodes[0].Type().Name()))
		}
		if f, ok := FieldOf(t, r); ok && !found.Whole {
			found.Fields = append(found.Fields, f)
		}
	}
	return found
}

func (p *Program) methodsOf(t graph.Type, matches func(graph.Method) bool, whole bool) []graph.Node {
	var own, inherited []graph.Node
	for _, super := range t.Ancestors() {
		for m := range super.Methods() {
			if m.Generated() || !matches(m) || super != t && !inherits(t, m) {
				continue
			}
			if n := p.Graph.Model().Member(t, m); n.Type() == t {
				own = append(own, n)
			} else {
				inherited = append(inherited, n)
			}
		}
	}
	if len(own) > 0 || whole {
		return own
	}
	return inherited
}

// inherits reports whether a call that names t can mean its supertype's method m.
func inherits(t graph.Type, m graph.Method) bool {
	if m.Is(segment.Private) || strings.HasPrefix(m.Name(), "<") {
		return false
	}
	resolved, ok := t.Home().Resolve(t, m.Name(), m.Descriptor())
	return ok && resolved.Unbridged() == m
}

// matchesAsWritten allows for parameter lists as source has them: without the
// parameters that a compiler adds to a constructor, and with anything in the
// place of a type variable.
func matchesAsWritten(r symbol.Reading, m graph.Method) bool {
	anyParams := r
	anyParams.Params = nil
	if !anyParams.MatchesMethod(m.Name(), m.Descriptor()) {
		return false
	}
	params := symbol.Params(m.Descriptor())
	if m.Name() == symbol.Constructor && len(params) > 0 {
		if m.Type.Is(segment.Enum) {
			params = params[min(2, len(params)):]
		} else if !m.Type.Is(segment.Static) && params[0] == m.Type.Class().Outer() {
			params = params[1:]
		}
	}
	if len(params) != len(r.Params) {
		return false
	}
	variables := m.TypeVariableParams()
	for i, written := range r.Params {
		if !symbol.MatchesParam(written, params[i]) && (i >= len(variables) || !variables[i]) {
			return false
		}
	}
	return true
}

// FieldOf returns the field that a reading means in t, which may inherit it.
func FieldOf(t graph.Type, r symbol.Reading) (Field, bool) {
	for _, super := range t.Ancestors() {
		for i := range super.Class().NumFields() {
			f := super.Class().Field(i)
			if r.MatchesField(f.Name()) && !f.Flags().Has(segment.Synthetic) && (super == t || !f.Flags().Has(segment.Private)) {
				return Field{super, f}, true
			}
		}
	}
	return Field{}, false
}

// membersAnywhere returns the project's methods of a name given with no type.
func (p *Program) membersAnywhere(r symbol.Reading) (found Target) {
	for t := range p.Graph.Types(graph.Project) {
		for m := range t.Methods() {
			if !m.Generated() && r.MatchesMethod(m.Name(), m.Descriptor()) {
				found.Nodes = append(found.Nodes, m.Node())
			}
		}
	}
	slices.SortFunc(found.Nodes, graph.Node.Compare)
	return found
}

// resolvePlace returns the declaration around a line of a source file.
func (p *Program) resolvePlace(r symbol.Reading) (Target, error) {
	files := p.Sources.FilesEndingIn(r.File)
	if len(files) == 0 {
		return Target{}, nil
	}
	if len(files) > 1 {
		places := make([]string, len(files))
		for i, file := range files {
			places[i] = Location{File: file.Path, Line: r.Line}.Place()
		}
		return Target{}, Ambiguous(Location{File: r.File, Line: r.Line}.Place(), places)
	}
	file, place := files[0], Location{File: files[0].Path, Line: r.Line}.Place()
	parsed, err := p.Sources.Outline(file)
	if err != nil {
		return Target{}, err
	}
	classes := p.ClassesOf(file)
	if len(classes) == 0 {
		return Target{}, p.notCompiled(file.Path)
	}
	var found Target
	switch decl := parsed.At(r.Line); {
	case r.Line == 0:
		found = p.members(classes, symbol.Reading{})
		found.Types = principalFirst(file.Path, classes)
	case !file.IsJava():
		found.Nodes = methodsAtLine(classes, r.Line)
	case decl == nil:
	case decl.IsType():
		named := slices.DeleteFunc(classes, func(t graph.Type) bool { return parsed.FindType(t.Name(), FirstLine(t)) != decl })
		found = p.members(named, symbol.Reading{})
	default:
		for _, m := range MethodsOf(parsed, classes)[decl] {
			found.Nodes, found.Types = append(found.Nodes, m.Node()), []graph.Type{m.Type}
		}
		for _, t := range classes {
			if f, ok := FieldOf(t, symbol.Reading{Member: decl.Name}); ok && parsed.FindField(t.Name(), decl.Name) == decl {
				found.Fields, found.Types = []Field{f}, []graph.Type{t}
			}
		}
		if len(found.Types) == 0 {
			return Target{}, p.notCompiled("the declaration at " + place)
		}
	}
	if len(found.Types) == 0 && len(found.Nodes) == 0 {
		return Target{}, notice.Bad("unknown-name", "nothing is declared at "+place, "Give a line inside a method or a type.")
	}
	return found, nil
}

// principalFirst sorts a file's classes so that the one it is named for, or else
// a top-level one, comes first.
func principalFirst(file string, classes []graph.Type) []graph.Type {
	base := strings.TrimSuffix(path.Base(file), path.Ext(file))
	rank := func(t graph.Type) int {
		if symbol.ClassPart(t.Name()) == base {
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(classes), func(a, b graph.Type) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.Name(), b.Name()))
	})
}

// FirstLine returns a line within a class's source, or 0.
func FirstLine(t graph.Type) (line int) {
	for m := range t.Methods() {
		first, _ := m.Code().Lines()
		line = cmp.Or(line, first)
	}
	return line
}

// methodsAtLine goes by line numbers alone, for a language with no outline.
func methodsAtLine(classes []graph.Type, line int) (nodes []graph.Node) {
	for _, t := range classes {
		for m := range t.Methods() {
			if first, last := m.Code().Lines(); !m.Generated() && first <= line && line <= last {
				nodes = append(nodes, m.Node())
			}
		}
	}
	return nodes
}

// IsUnknownName reports whether an error says that a name means nothing.
func IsUnknownName(err error) bool {
	failure, ok := errors.AsType[*notice.Error](err)
	return ok && failure.Code == "unknown-name"
}

// IDs returns the names of nodes, each once.
func IDs(nodes []graph.Node) []string {
	var names []string
	seen := map[string]bool{}
	for _, n := range nodes {
		if id := n.ID(); !seen[id] {
			seen[id] = true
			names = append(names, id)
		}
	}
	return names
}
