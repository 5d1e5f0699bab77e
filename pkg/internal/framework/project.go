package framework

import (
	"iter"
	"maps"
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/segment"
)

// A project is a snapshot with an index of its own code's annotations. It is
// not safe for concurrent use.
type project struct {
	*graph.Snapshot
	annotated []graph.Type // the types of the units that may hold a known annotation
	byName    map[string][]use
	byType    map[graph.Type][]use
	meanings  map[meaningKey]*meaning
}

// A use is an annotation on a type, or on one of its methods. It may be there
// as the meta-annotation of another, with the values that the other gives it.
type use struct {
	annotation
	owner  graph.Type
	method graph.Method // not valid when the annotation is on the type
}

func readProject(s *graph.Snapshot) *project {
	p := &project{Snapshot: s, byName: map[string][]use{}, byType: map[graph.Type][]use{}, meanings: map[meaningKey]*meaning{}}
	if p.librariesCanCompose() {
		p.annotated = slices.Collect(s.Types(graph.Project))
	} else {
		p.annotated = slices.Collect(p.mentioning(knownAnnotations()...))
	}
	for _, t := range p.annotated {
		for _, u := range p.usesIn(t) {
			p.byName[u.name] = append(p.byName[u.name], u)
		}
	}
	return p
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
			for _, a := range everyAnnotation(t) {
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

// librariesCanCompose reports whether an annotation of any name may stand for
// a known one. Otherwise only the units that name a known one need reading.
func (p *project) librariesCanCompose() bool {
	return slices.ContainsFunc([]string{component, testable, httpMethod, spellings(httpMethod)[1]}, func(name string) bool {
		return slices.ContainsFunc(p.Named(name), func(t graph.Type) bool { return !own(t) })
	})
}

// knownAnnotations lists the annotations that can make something of a type.
func knownAnnotations() []string {
	names := []string{component, requestMapping, httpExchange, jaxrsPath, jaxrsProvider, applicationPath, webServlet, webFilter,
		webListener, bean, eventListener, mybatisMapper, testable, nested, junit4Test, junit4Theory, testNGTest, springDataQuery}
	for name := range builtIn() {
		names = append(names, name)
	}
	for _, callback := range annotationCallbacks() {
		names = append(names, callback.annotation)
	}
	return slices.Concat(names, statementAnnotations(), providerAnnotations(), testNGFixtures())
}

// units yields the project's units whose filter may hold one of the words.
func (p *project) units(words ...string) iter.Seq2[*graph.Root, *segment.Segment] {
	var hashes []uint64
	for _, word := range words {
		for _, spelling := range spellings(word) {
			hashes = append(hashes, segment.Hash(spelling))
		}
	}
	return func(yield func(*graph.Root, *segment.Segment) bool) {
		for _, root := range p.Roots() {
			for _, unit := range root.Units {
				if root.Origin == graph.Project && slices.ContainsFunc(hashes, unit.MayName) && !yield(root, unit) {
					return
				}
			}
		}
	}
}

// mentioning yields the types of those units.
func (p *project) mentioning(words ...string) iter.Seq[graph.Type] {
	return func(yield func(graph.Type) bool) {
		for root, unit := range p.units(words...) {
			for i := range unit.NumClasses() {
				for _, t := range p.Named(unit.Class(i).Name()) {
					if t.Root() == root && !yield(t) {
						return
					}
				}
			}
		}
	}
}

// usesIn returns the annotations of t, which may be a library's, and then those
// of its methods. Each annotation comes before its meta-annotations.
func (p *project) usesIn(t graph.Type) []use {
	uses, ok := p.byType[t]
	if ok || t.Origin() == graph.JDK {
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
			for _, u := range p.byName[name] {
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
		for _, u := range p.byName[name] {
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
func (p *project) ownTypes(name string) []graph.Type {
	return slices.DeleteFunc(p.Named(name), func(t graph.Type) bool { return !own(t) })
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
