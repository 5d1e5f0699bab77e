package graph

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
)

// initializers returns the <clinit> methods that initializing t runs, by JVMS
// 5.5: its own, its superclasses', and those of superinterfaces with a default
// method.
func (w *Walker) initializers(t Type) []Method {
	return w.inits.remember(t, func() (methods []Method) {
		types := []Type{t}
		if !t.Is(segment.Interface) {
			types = t.homeAncestry().types
		}
		for _, super := range types {
			if super.Origin() == JDK && super != t {
				continue
			}
			m, ok := super.Declared(initializer, "()V")
			if ok && (super == t || !super.Is(segment.Interface) || hasDefault(super)) {
				methods = append(methods, m)
			}
		}
		return methods
	})
}

// initializesOwnClass reports whether m counts as running its own class's initializers.
// The launcher runs them before main, with no code that touches the class.
func (w *Walker) initializesOwnClass(m Method) bool {
	launched := m.row().start == mainStart && !m.Is(segment.Private) && (m.Descriptor() == "([Ljava/lang/String;)V" || m.Descriptor() == "()V")
	return launched || w.options.Safe && (m.Is(segment.Static) || m.isConstructor())
}

func hasDefault(t Type) bool {
	for m := range t.Methods() {
		if !m.Is(segment.Abstract|segment.Static) && !m.isInitializer() {
			return true
		}
	}
	return false
}

// A callback is a method that code out of sight may call on an object.
type callback struct {
	method   Method
	declared Method // the method that it overrides, or else itself
}

// callbacksOf returns the methods in scope that run on an object of class t and
// override a method of the JDK or, for a project's class, of a library; the
// hooks that serialization calls; and an enum's values, which EnumSet, valueOf
// and the table of a switch call.
func (w *Walker) callbacksOf(t Type) []callback {
	if !w.walks(t.Origin()) {
		return nil
	}
	return w.callbacks.remember(t, func() (found []callback) {
		var added smallSet[Method]
		add := func(m, declared Method) {
			if added.add(m) {
				found = append(found, callback{m, declared})
			}
		}
		ancestors, missing := t.homeAncestry().types, t.homeAncestry().missing
		inScope := make([]Type, 0, 16)
		for _, super := range ancestors {
			if w.walks(super.Origin()) {
				inScope = append(inScope, super)
			}
		}
		for _, super := range ancestors {
			// What a missing supertype declares is unknown.
			unknown := w.options.Safe && len(missing) > 0 && t.Origin() == Project
			if super.Origin() <= t.Origin() && !unknown {
				continue
			}
			for declared := range super.Methods() {
				wanted := declared.signature()
				if !overridable(declared) || !declared.Is(segment.Bridge) && !slices.ContainsFunc(inScope, func(own Type) bool { _, ok := own.declared(wanted); return ok }) {
					continue
				}
				m, ok := t.Runs(declared)
				if ok && w.walks(m.Type.Origin()) && (unknown || m.Type.Origin() < super.Origin()) {
					add(m, declared.Unbridged())
				}
			}
		}
		for _, m := range w.serializationHooks(t, allHooks) {
			add(m, m)
		}
		for _, super := range ancestors {
			if super.Is(segment.Enum) && super.Class().Super() == "java.lang.Enum" {
				for _, m := range methodsNamed(super, "values", false) {
					if m.Is(segment.Static) && strings.HasPrefix(m.Descriptor(), "()") {
						add(m, m)
					}
				}
			}
		}
		slices.SortFunc(found, func(a, b callback) int { return a.method.Node().Compare(b.method.Node()) })
		return found
	})
}

// Implied returns what may run merely because an object of t is made out of
// sight: its initializers, constructors and callbacks.
func (w *Walker) Implied(t Type) []Method {
	methods := slices.Concat(w.initializers(t), methodsNamed(t, constructor, false))
	for _, c := range w.callbacksOf(t) {
		methods = append(methods, c.method)
	}
	return methods
}

func overridable(m Method) bool {
	return !m.Is(segment.Static|segment.Private) && !m.isConstructor() && !m.isInitializer()
}
