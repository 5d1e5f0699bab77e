package graph

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// Family returns the types and all below them, the project's first.
func Family(types []Type) []Type {
	var below []Type
	for _, t := range types {
		below = append(below, t.Descendants()...)
	}
	slices.SortStableFunc(below, func(x, y Type) int {
		return cmp.Or(cmp.Compare(x.Origin(), y.Origin()), strings.Compare(x.Name(), y.Name()))
	})
	return below
}

// Overridden returns the methods of supertypes that m overrides, nearest first.
func (m Method) Overridden() (methods []Method) {
	hash := m.row().hash
	for _, super := range m.Type.homeAncestry().types[1:] {
		for above := range super.methodsHashed(hash) {
			if overrides(m, above) {
				methods = append(methods, above)
			}
		}
	}
	return methods
}

// Overriders returns the methods that take m's place in subtypes of t, among
// them those that a subtype inherits from a class that is not below t.
func (t Type) Overriders(m Method) (methods []Method) {
	if !overridableInSource(m) {
		return nil
	}
	for _, sub := range Family([]Type{t}) {
		for below := range sub.MethodsNamed(m.Name()) {
			if below != m && overrides(below, m) {
				methods = append(methods, below)
			}
		}
		if runs, ok := sub.Runs(m); ok && runs != m && overridableInSource(runs) && !runs.Is(segment.Abstract) &&
			!runs.Type.Extends(t.Name()) && !t.Extends(runs.Type.Name()) {
			methods = append(methods, runs)
		}
	}
	return methods
}

// overridableInSource is overridable for a method that someone wrote.
func overridableInSource(m Method) bool { return overridable(m) && !m.Generated() }

// overrides reports whether m overrides a method of one of its supertypes, in
// the language's sense, which takes in abstract methods and generics.
func overrides(m, above Method) bool {
	if m.Name() != above.Name() || !overridableInSource(m) || !overridableInSource(above) ||
		!above.Is(segment.Public|segment.Protected) && m.Type.Package() != above.Type.Package() {
		return false
	}
	list, _, _ := strings.Cut(m.Descriptor(), ")")
	if other, _, _ := strings.Cut(above.Descriptor(), ")"); list == other || symbol.Arity(list) != symbol.Arity(other) {
		return list == other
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
	own, theirs, variables := symbol.Params(m.Descriptor()), symbol.Params(above.Descriptor()), above.TypeVariableParams()
	for i := range own {
		if own[i] != theirs[i] && (i >= len(variables) || !variables[i] || !isSubtype(m.Type.Home(), own[i], theirs[i])) {
			return false
		}
	}
	return true
}

func isSubtype(classpath *Classpath, sub, super string) bool {
	for strings.HasSuffix(sub, "[]") && strings.HasSuffix(super, "[]") {
		sub, super = strings.TrimSuffix(sub, "[]"), strings.TrimSuffix(super, "[]")
	}
	t, ok := classpath.Type(sub)
	return ok && t.Extends(super) || super == objectName && strings.HasSuffix(sub, "[]")
}

// TypeVariableParams says of each parameter in m's generic signature whether it
// is a type variable, or an array of one.
func (m Method) TypeVariableParams() (variables []bool) {
	_, list, _ := strings.Cut(m.Code().Signature(), "(")
	depth, named := 0, false
	for _, c := range []byte(list) {
		switch {
		case c == '<':
			depth++
		case c == '>':
			depth--
		case depth > 0, c == '[':
		case named:
			named = c != ';'
		case c == ')':
			return variables
		default:
			variables, named = append(variables, c == 'T'), c == 'T' || c == 'L'
		}
	}
	return variables
}
