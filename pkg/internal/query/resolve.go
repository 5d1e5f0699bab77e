package query

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/workspace"
)

// A target is what a user's name means in the compiled state.
type target struct {
	// types holds the named type: one for each module that has its own. For a
	// whole file it holds all of its classes, the principal one first.
	types []graph.Type
	// whole says that the name had no member. Its nodes are all the methods.
	whole  bool
	nodes  []graph.Node
	fields []field
	notes  []notice.Note
}

type field struct {
	owner graph.Type
	segment.Field
}

// resolve finds what a name means, by the first of its readings that exists.
func (s *session) resolve(name string) (target, error) {
	readings, err := symbol.Parse(name)
	if err != nil {
		return target{}, err
	}
	// The reading that got furthest explains a failure.
	var explain func() error
	for _, r := range readings {
		var found target
		switch {
		case r.Node != "":
			return s.resolveNode(r.Node)
		case r.File != "":
			found, err = s.resolvePlace(r)
		case r.Type == "":
			found = s.membersAnywhere(r)
		default:
			var types []graph.Type
			if types, err = s.typesNamed(r.Type); err != nil {
				// A class that did not compile still has methods in its source.
				if found = s.undeclared(r); len(found.nodes) > 0 {
					return found, nil
				}
			}
			if found = s.members(types, r); len(types) > 0 && explain == nil {
				explain = func() error { return s.unknownMember(types, r) }
			}
		}
		if err != nil {
			return target{}, err
		}
		if found.whole || len(found.nodes) > 0 || len(found.fields) > 0 {
			return found, nil
		}
	}
	for _, r := range readings {
		if found := s.undeclared(r); len(found.nodes) > 0 {
			return found, nil
		}
	}
	if explain != nil {
		return target{}, explain()
	}
	return target{}, s.unknownType(name, readings, s.nearestTypes)
}

// undeclared returns the methods that are known only by what names them: call
// sites, when their class is missing, or source that did not compile. The type
// must be spelled in full.
func (s *session) undeclared(r symbol.Reading) (found target) {
	if r.Type == "" || r.Member == "" {
		return found
	}
	found.nodes = s.state.Graph.Undeclared(r.Member, func(owner, descriptor string) bool {
		return symbol.FitType(r.Type, owner) >= symbol.Qualified && r.MatchesMethod(r.Member, descriptor)
	})
	for _, u := range s.state.Uncompiled() {
		if u.Node.Method.Valid() || slices.Contains(found.nodes, u.Node) {
			continue
		}
		owner, member, _ := symbol.Split(u.Node.ID())
		if member == r.Member && symbol.FitType(r.Type, owner) >= symbol.Qualified &&
			(r.Params == nil || slices.EqualFunc(r.Params, u.Decl.ErasedParams(), symbol.MatchesParam)) {
			found.nodes = append(found.nodes, u.Node)
		}
	}
	return found
}

// resolveMethods is resolve for a question about calls.
func (s *session) resolveMethods(name string) (target, error) {
	found, err := s.resolve(name)
	if err == nil && !found.whole && len(found.nodes) == 0 {
		id := symbol.FieldID(found.fields[0].owner.Name(), found.fields[0].Name())
		return target{}, notice.Bad("not-a-method", id+" is a field, and only methods have calls",
			`Ask for its references instead: "jatlas references", or findReferences.`)
	}
	return found, err
}

func (s *session) resolveNode(id string) (target, error) {
	places := s.state.Graph.Model().Places
	var ids []string
	for known := range places {
		prefix, rest, _ := strings.Cut(known, ":")
		if known == id {
			return target{nodes: []graph.Node{graph.NameOnly(id)}}, nil
		}
		if short, ok := strings.CutPrefix(id, prefix+":"); ok && strings.HasSuffix(rest, "."+short) {
			ids = append(ids, known)
		}
	}
	slices.Sort(ids)
	switch len(ids) {
	case 0:
		return target{}, s.unknown(fmt.Sprintf("nothing is called %q", id), symbol.Nearest(id, sortedKeys(places), nearestShown))
	case 1:
		return target{nodes: []graph.Node{graph.NameOnly(ids[0])}}, nil
	}
	return target{}, ambiguous(id, ids)
}

// typesNamed returns the types that a pattern means, which all have one name.
// A simple name prefers the project's types, and then those that it could use.
func (s *session) typesNamed(pattern string) ([]graph.Type, error) {
	g := s.state.Graph
	if types := g.Spelled(pattern); len(types) > 0 {
		return preferring(types, func(t graph.Type) bool { return t.Origin() == graph.Project }), nil
	}
	fitting := func(origin graph.Origin) []graph.Type {
		return slices.Collect(g.TypesWhere(origin, func(c segment.Class) bool { return symbol.FitType(pattern, c.Name()) != symbol.NoFit }))
	}
	types := fitting(graph.Project)
	if len(types) == 0 {
		if err := s.uncompiledType(pattern); err != nil {
			return nil, err
		}
		types = slices.Concat(fitting(graph.Library), fitting(graph.JDK))
		types = preferring(types, s.usable)
		types = preferring(types, func(t graph.Type) bool { return t.Name() == "java.lang."+pattern })
	}
	types = preferring(types, func(t graph.Type) bool { return symbol.FitType(pattern, t.Name()) >= symbol.Qualified })
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.Name()
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > 1 {
		return nil, ambiguous(pattern, names)
	}
	return types, nil
}

// usable reports whether the project's code could name a type from outside it.
func (s *session) usable(t graph.Type) bool {
	return t.Is(segment.Public) && (t.Origin() != graph.JDK || s.state.JDK.Exports(t.Package()))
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
func (s *session) members(types []graph.Type, r symbol.Reading) target {
	found := target{types: types, whole: r.Member == "" && len(types) > 0}
	for _, t := range types {
		nodes := s.methodsOf(t, func(m graph.Method) bool { return r.MatchesMethod(m.Name(), m.Descriptor()) }, found.whole)
		if len(nodes) == 0 && r.Params != nil {
			nodes = s.methodsOf(t, func(m graph.Method) bool { return matchesAsWritten(r, m) }, false)
		}
		found.nodes = append(found.nodes, nodes...)
		if len(nodes) > 0 && nodes[0].Type() != t {
			found.notes = append(found.notes, notice.Notef("inherited", "%s inherits %s from %s, and the answer is about that method.",
				t.Name(), r.Member, nodes[0].Type().Name()))
		}
		if f, ok := fieldOf(t, r); ok && !found.whole {
			found.fields = append(found.fields, f)
		}
	}
	return found
}

func (s *session) methodsOf(t graph.Type, matches func(graph.Method) bool, whole bool) []graph.Node {
	var own, inherited []graph.Node
	for _, super := range t.Ancestors() {
		for m := range super.Methods() {
			if m.Generated() || !matches(m) || super != t && !inherits(t, m) {
				continue
			}
			if n := s.state.Graph.Model().Member(t, m); n.Type() == t {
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

func fieldOf(t graph.Type, r symbol.Reading) (field, bool) {
	for _, super := range t.Ancestors() {
		for i := range super.Class().NumFields() {
			f := super.Class().Field(i)
			if r.MatchesField(f.Name()) && !f.Flags().Has(segment.Synthetic) && (super == t || !f.Flags().Has(segment.Private)) {
				return field{super, f}, true
			}
		}
	}
	return field{}, false
}

// membersAnywhere returns the project's methods of a name given with no type.
func (s *session) membersAnywhere(r symbol.Reading) (found target) {
	for t := range s.state.Graph.Types(graph.Project) {
		for m := range t.Methods() {
			if !m.Generated() && r.MatchesMethod(m.Name(), m.Descriptor()) {
				found.nodes = append(found.nodes, m.Node())
			}
		}
	}
	slices.SortFunc(found.nodes, graph.Node.Compare)
	return found
}

// resolvePlace returns the declaration around a line of a source file.
func (s *session) resolvePlace(r symbol.Reading) (target, error) {
	files := s.state.Sources.FilesEndingIn(r.File)
	if len(files) == 0 {
		return target{}, nil
	}
	if len(files) > 1 {
		places := make([]string, len(files))
		for i, file := range files {
			places[i] = Location{File: file.Path, Line: r.Line}.Place()
		}
		return target{}, ambiguous(Location{File: r.File, Line: r.Line}.Place(), places)
	}
	file, place := files[0], Location{File: files[0].Path, Line: r.Line}.Place()
	parsed, err := s.state.Sources.Outline(file)
	if err != nil {
		return target{}, err
	}
	classes := s.state.ClassesOf(file)
	if len(classes) == 0 {
		return target{}, s.notCompiled(file.Path)
	}
	var found target
	switch decl := parsed.At(r.Line); {
	case r.Line == 0:
		found = s.members(classes, symbol.Reading{})
		found.types = principalFirst(file.Path, classes)
	case !file.IsJava():
		found.nodes = methodsAtLine(classes, r.Line)
	case decl == nil:
	case decl.IsType():
		named := slices.DeleteFunc(classes, func(t graph.Type) bool { return parsed.FindType(t.Name(), firstLine(t)) != decl })
		found = s.members(named, symbol.Reading{})
	default:
		for _, m := range workspace.MethodsOf(parsed, classes)[decl] {
			found.nodes, found.types = append(found.nodes, m.Node()), []graph.Type{m.Type}
		}
		for _, t := range classes {
			if f, ok := fieldOf(t, symbol.Reading{Member: decl.Name}); ok && parsed.FindField(t.Name(), decl.Name) == decl {
				found.fields, found.types = []field{f}, []graph.Type{t}
			}
		}
		if len(found.types) == 0 {
			return target{}, s.notCompiled("the declaration at " + place)
		}
	}
	if len(found.types) == 0 && len(found.nodes) == 0 {
		return target{}, notice.Bad("unknown-name", "nothing is declared at "+place, "Give a line inside a method or a type.")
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

func firstLine(t graph.Type) (line int) {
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

func isUnknownName(err error) bool {
	failure, ok := errors.AsType[*notice.Error](err)
	return ok && failure.Code == "unknown-name"
}
