package impact

import (
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
)

// deleted seeds what may behave differently for lack of a declaration. What used
// it has changed too, unless another of its name now serves.
func (a *Analysis) deleted(was declaration) {
	a.record(was)
	if len(was.Annotations) > 0 && !a.state.Sources.IsForTests(was.path) {
		a.markChangedWiringNear(was.path)
	}
	if was.IsType() {
		outer := ""
		if was.Parent != nil {
			outer = was.Parent.Binary
		}
		a.seedNamers(was.Binary, outer)
		a.widenIfNamed(was.Binary)
		if len(was.Annotations) > 0 {
			a.markChangedWiringNear(was.path)
		}
		return
	}
	for _, t := range a.state.Graph.Named(was.Binary) {
		if t.Origin() != graph.Project {
			continue
		}
		if was.Kind == outline.Method && !isInheritedAlike(t, was) || was.Kind == outline.Field {
			a.seedUsers(t, was.Name)
		}
		if mayBeConstant(was.Decl) {
			a.markConstantUsers(was.Binary, was.Name)
		}
		if t.Is(segment.AnnotationType) {
			a.markChangedHeader(t)
		}
		a.lost[t], a.reshaped[t] = true, true
		if a.mayHaveRunUnnamed(t, was) {
			a.markChangedObjects(t)
			a.markChangedWiring(t, was.Decl)
		}
	}
}

// isInheritedAlike reports whether t inherits a method just like a deleted one. Calls then
// mean what they did, and differ only on t's objects.
func isInheritedAlike(t graph.Type, was declaration) bool {
	header := was.outline.Header(was.Decl)
	if was.IsStatic() || was.Modifiers.Has(outline.Private) || strings.Contains(header, "<") || strings.Contains(header, "...") || t.Is(segment.Interface) {
		return false
	}
	for _, super := range t.Ancestors()[1:] {
		for m := range super.MethodsNamed(was.Name) {
			isAsVisible := m.Is(segment.Public) || !was.Modifiers.Has(outline.Public) && super.Package() == t.Package() && !m.Is(segment.Private) &&
				(m.Is(segment.Protected) || !was.Modifiers.Has(outline.Protected))
			if isAsVisible && !m.Is(segment.Static) && !m.Generated() && m.Code().Signature() == "" && was.CompilesTo(symbol.Params(m.Descriptor())) &&
				symbol.FitType(was.Type, symbol.Return(m.Descriptor())) != symbol.NoFit {
				return true
			}
		}
	}
	return false
}

// mayHaveRunUnnamed reports whether a deleted member can have mattered to code
// that never named it: by dispatch, reflection, or initialization.
func (a *Analysis) mayHaveRunUnnamed(t graph.Type, was declaration) bool {
	if was.Kind != outline.Method {
		return !isPlainConstant(was)
	}
	onlyTest := len(was.Annotations) == 1 && framework.MarksOnlyATest(was.Annotations[0].Name)
	if len(was.Annotations) > 0 && !onlyTest || isAccessorName(was.Name) || !was.Modifiers.Has(outline.Private) && a.isManaged(t) {
		return true
	}
	ancestors, missing := t.Home().Ancestors(t)
	for _, super := range ancestors[1:] {
		for m := range super.Methods() {
			if m.Name() == was.Name {
				return true
			}
		}
	}
	return len(missing) > 0 || t.Extends("java.io.Serializable") && (strings.HasPrefix(was.Name, "read") || strings.HasPrefix(was.Name, "write"))
}

// isPlainConstant reports whether a static field is set from literals alone, so that only
// its name shows it.
func isPlainConstant(d declaration) bool {
	for mention := range d.outline.Mentions(d.Decl) {
		if mention.Offset >= d.Body.Start {
			return false
		}
	}
	return mayBeConstant(d.Decl) && d.IsStatic() && len(d.Annotations) == 0 && d.Name != "serialVersionUID"
}
