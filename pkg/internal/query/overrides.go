package query

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// subtypesOf returns the types and all below them, the project's first.
func subtypesOf(types []graph.Type) []graph.Type {
	var below []graph.Type
	for _, t := range types {
		below = append(below, t.Descendants()...)
	}
	slices.SortStableFunc(below, func(x, y graph.Type) int {
		return cmp.Or(cmp.Compare(x.Origin(), y.Origin()), strings.Compare(x.Name(), y.Name()))
	})
	return below
}

// overridden returns the methods of supertypes that m overrides, nearest first.
func overridden(m graph.Method) (ids []string) {
	for _, super := range m.Type.Ancestors()[1:] {
		for above := range super.Methods() {
			if overrides(m, above) {
				ids = append(ids, above.ID())
			}
		}
	}
	return ids
}

// overriding names m's overriders.
func overriding(t graph.Type, m graph.Method) (ids []string) {
	for _, below := range overriders(t, m) {
		ids = append(ids, below.ID())
	}
	return ids
}

// overriders returns the methods that take m's place in subtypes of t, among
// them those that a subtype inherits from a class that is not below t.
func overriders(t graph.Type, m graph.Method) (methods []graph.Method) {
	if !overridable(m) {
		return nil
	}
	for _, sub := range subtypesOf([]graph.Type{t}) {
		for below := range sub.Methods() {
			if below != m && overrides(below, m) {
				methods = append(methods, below)
			}
		}
		if runs, ok := sub.Runs(m); ok && runs != m && overridable(runs) && !runs.Is(segment.Abstract) &&
			!runs.Type.Extends(t.Name()) && !t.Extends(runs.Type.Name()) {
			methods = append(methods, runs)
		}
	}
	return methods
}

func overridable(m graph.Method) bool {
	return !m.Is(segment.Static|segment.Private) && !m.Generated() && !strings.HasPrefix(m.Name(), "<")
}

// overrides reports whether m overrides a method of one of its supertypes, in
// the language's sense, which takes in abstract methods and generics.
func overrides(m, above graph.Method) bool {
	if m.Name() != above.Name() || !overridable(m) || !overridable(above) ||
		!above.Is(segment.Public|segment.Protected) && m.Type.Package() != above.Type.Package() {
		return false
	}
	own, theirs := symbol.Params(m.Descriptor()), symbol.Params(above.Descriptor())
	if len(own) != len(theirs) || slices.Equal(own, theirs) {
		return len(own) == len(theirs)
	}
	bridge, bridged := m.Type.Declared(above.Name(), above.Descriptor())
	switch {
	case bridged && (!bridge.Is(segment.Bridge) || bridge.Unbridged() != bridge):
		return bridge.Unbridged() == m
	case !bridged && !m.Type.Is(segment.Interface):
		return false
	}
	// The JDK's bridges are indexed without code, and ECJ writes none in an
	// interface. Parameters may then differ where above has a type variable.
	variables := typeVariableParams(above.Code().Signature())
	for i := range own {
		if own[i] != theirs[i] && (i >= len(variables) || !variables[i] || !isSubtype(m.Type.Home(), own[i], theirs[i])) {
			return false
		}
	}
	return true
}

func isSubtype(classpath *graph.Classpath, sub, super string) bool {
	for strings.HasSuffix(sub, "[]") && strings.HasSuffix(super, "[]") {
		sub, super = strings.TrimSuffix(sub, "[]"), strings.TrimSuffix(super, "[]")
	}
	t, ok := classpath.Type(sub)
	return ok && t.Extends(super) || super == "java.lang.Object" && strings.HasSuffix(sub, "[]")
}
