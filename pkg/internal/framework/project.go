package framework

import (
	"iter"
	"maps"
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// A project is a snapshot with the annotations that have been asked for so far.
// It is not safe for concurrent use.
type project struct {
	*graph.Snapshot
	byName   map[string][]use
	byType   map[graph.Type][]use
	meanings map[meaningKey]*meaning
}

// A use is an annotation on a type, or on one of its methods. It may be there
// as the meta-annotation of another, with the values that the other gives it.
type use struct {
	annotation
	owner  graph.Type
	method graph.Method // not valid when the annotation is on the type
}

func newProject(s *graph.Snapshot) *project {
	return &project{Snapshot: s, byName: map[string][]use{}, byType: map[graph.Type][]use{}, meanings: map[meaningKey]*meaning{}}
}

// Missing returns, sorted, the absent types that could make more of the
// project's methods entry points: its classes' supertypes and, when there is no
// library at all, its annotations. Beside libraries, an absent annotation is
// taken for one that only the compiler needs.
func Missing(s *graph.Snapshot) []string {
	bare := !slices.ContainsFunc(s.Roots(), func(root *graph.Root) bool { return root.Origin == graph.Library })
	names := map[string]bool{}
	for t := range s.Types(graph.Project) {
		_, missing := t.Home().Ancestors(t)
		if bare {
			for _, a := range t.Class().EveryAnnotation() {
				if _, ok := t.Home().Type(a.Type); !ok {
					missing = append(missing, a.Type)
				}
			}
		}
		for _, name := range missing {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// mayBear returns the types, a library's too, that may have one of the annotations
// or one that stands for it, on themselves or on a member. It loads nothing.
func (p *project) mayBear(names ...string) []graph.Type {
	var written []string
	seen := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if seen[name] {
			return
		}
		seen[name], written = true, append(written, spellings(name)...)
		for _, composed := range builtInFor()[name] {
			add(composed)
		}
		for _, t := range p.Tagged(segment.TagAnnotation, spellings(name)...) {
			if t.Is(segment.AnnotationType) {
				add(standard(t.Name()))
			}
		}
	}
	for _, name := range names {
		add(name)
	}
	return p.Tagged(segment.TagAnnotation, written...)
}

// usesOf returns the uses of an annotation in the project's types.
func (p *project) usesOf(name string) []use {
	uses, ok := p.byName[name]
	if !ok {
		for _, t := range onlyOwn(p.mayBear(name)) {
			for _, u := range p.usesIn(t) {
				if u.name == name {
					uses = append(uses, u)
				}
			}
		}
		p.byName[name] = uses
	}
	return uses
}

// usesIn returns the annotations of t, which may be a library's, and then those
// of its methods. Each annotation comes before its meta-annotations.
func (p *project) usesIn(t graph.Type) []use {
	uses, ok := p.byType[t]
	if ok || t.Origin() == graph.JDK || !t.Class().IsAnnotated() {
		return uses
	}
	for _, a := range p.expand(t.Home(), t.Class().Annotations()) {
		uses = append(uses, use{annotation: a, owner: t})
	}
	for m := range t.Methods() {
		if !m.Generated() {
			for _, a := range p.expand(t.Home(), m.Code().Annotations()) {
				uses = append(uses, use{a, t, m})
			}
		}
	}
	p.byType[t] = uses
	return uses
}

// onMethods yields the uses of those annotations on the project's methods.
func (p *project) onMethods(names ...string) iter.Seq[use] {
	return func(yield func(use) bool) {
		for _, name := range names {
			for _, u := range p.usesOf(name) {
				if u.method.Valid() && !yield(u) {
					return
				}
			}
		}
	}
}

// bearers returns the project's types that have one of the annotations, on
// themselves or on a method.
func (p *project) bearers(names ...string) []graph.Type {
	var types typeSet
	for _, name := range names {
		for _, u := range p.usesOf(name) {
			if !u.owner.Is(segment.AnnotationType) {
				types.add(u.owner)
			}
		}
	}
	return types.list
}

// onType returns the first use of one of the annotations on one of the types.
func (p *project) onType(types []graph.Type, names ...string) (use, bool) {
	for _, t := range types {
		for _, u := range p.usesIn(t) {
			if u.method.Valid() {
				break
			}
			if slices.Contains(names, u.name) {
				return u, true
			}
		}
	}
	return use{}, false
}

// has reports whether t itself has one of the annotations.
func (p *project) has(t graph.Type, names ...string) bool {
	_, ok := p.onType([]graph.Type{t}, names...)
	return ok
}

// inherited yields the uses of those annotations on the methods of the types,
// each with the method that runs in its place on an object of class t.
func (p *project) inherited(t graph.Type, types []graph.Type, names ...string) iter.Seq2[use, graph.Method] {
	return func(yield func(use, graph.Method) bool) {
		for _, super := range types {
			for _, u := range p.usesIn(super) {
				if !u.method.Valid() || !slices.Contains(names, u.name) {
					continue
				}
				if m, ok := runs(t, u.method); ok && !yield(u, m) {
					return
				}
			}
		}
	}
}

// subtypes returns the project's types that extend a type of one of the names,
// which may be missing.
func (p *project) subtypes(names ...string) []graph.Type {
	var types typeSet
	for _, name := range names {
		for _, spelling := range spellings(name) {
			for _, t := range p.Descendants(spelling) {
				if own(t) {
					types.add(t)
				}
			}
		}
	}
	return types.list
}

// classesUnder returns the project's concrete classes among the types and their subtypes.
func classesUnder(types []graph.Type) []graph.Type {
	var classes typeSet
	for _, t := range types {
		for _, sub := range t.Descendants() {
			if own(sub) && concrete(sub) {
				classes.add(sub)
			}
		}
	}
	return classes.list
}

// ownTypes returns the project's types of that name.
func (p *project) ownTypes(name string) []graph.Type { return onlyOwn(p.Named(name)) }

func onlyOwn(types []graph.Type) []graph.Type {
	return slices.DeleteFunc(types, func(t graph.Type) bool { return !own(t) })
}

// isA reports whether name, as the code of from sees it, is super or a subtype of it.
func isA(from graph.Type, name, super string) bool {
	if name == super {
		return true
	}
	t, ok := from.Home().Type(name)
	return ok && t.Extends(super)
}

// A typeSet keeps types in the order in which they were first added.
type typeSet struct {
	list []graph.Type
	seen map[graph.Type]bool
}

func (s *typeSet) add(t graph.Type) (isNew bool) {
	if s.seen[t] {
		return false
	}
	if s.seen == nil {
		s.seen = map[graph.Type]bool{}
	}
	s.seen[t] = true
	s.list = append(s.list, t)
	return true
}
