package graph

import (
	"maps"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// A reflectorIndex finds the methods that reach a node by reflection. Their sites
// do not name it, so no filter can find them. But their arguments name a relative
// of its class, and those are tags.
type reflectorIndex struct {
	walker  *Walker // its own, so that what it passes is no gap of the question
	near    map[Type][]Type
	reached map[Type]map[Node][]Method
	readers []Type // those that deserialize; nil until needed
}

// maxRelatives is the largest family worth listing. For a larger one it is quicker
// to read all that use reflection.
const maxRelatives = 2000

// reflectors returns methods in scope that reach n by reflection. Among them are
// all that look up m, which is n's method or a synthetic one that leads there.
func (w *Walker) reflectors(n Node, m Method) (holders []Method) {
	if w.reflection == nil {
		w.reflection = &reflectorIndex{
			walker: w.snapshot.Walker(Options{Scope: w.options.Scope}),
			near:   map[Type][]Type{}, reached: map[Type]map[Node][]Method{},
		}
	}
	x := w.reflection
	classes := remember(x.near, m.Type, func() []Type { return w.snapshot.Tagged(segment.TagArgument, w.relatives(m.Type)...) })
	if slices.ContainsFunc(readHooks, func(h hook) bool { return h.name == m.Name() }) {
		classes = slices.Concat(classes, x.deserializers())
	}
	for _, t := range classes {
		if w.walks(t.Origin()) {
			holders = append(holders, remember(x.reached, t, func() map[Node][]Method { return x.read(t) })[n]...)
		}
	}
	return holders
}

// relatives returns the names by which reflection can get to a method of t: those
// of the types that have it, of the services that they provide, and of the static
// types that an object of either may have. The name "" stands for any.
func (w *Walker) relatives(t Type) []string {
	if t.Name() == objectName || len(w.dispatcher.descendantsOf(t)) > maxRelatives {
		return []string{""}
	}
	names := map[string]bool{}
	add := func(member Type) {
		names[member.Name()] = true
		ancestors, missing := member.Home().Ancestors(member)
		for _, super := range ancestors {
			if super.Origin() != JDK { // the subtypes of a JDK type are not followed
				names[super.Name()] = true
			}
		}
		for _, name := range missing {
			names[name] = true
		}
	}
	for _, sub := range w.dispatcher.descendantsOf(t) {
		add(sub)
	}
	for service, provider := range w.snapshot.listedWith(slices.Collect(maps.Keys(names))...) {
		if names[provider] {
			for _, declared := range w.snapshot.Named(service) {
				add(declared)
			}
		}
	}
	return slices.Collect(maps.Keys(names))
}

// deserializers returns the classes that call readObject, which has no argument to
// tell what it makes.
func (x *reflectorIndex) deserializers() []Type {
	if x.readers == nil {
		x.readers = []Type{}
		for holder := range sites(x.walker.units, "readObject", (*segment.Segment).RefsNamed) {
			x.readers = append(x.readers, holder.Type)
		}
		x.readers = slices.Compact(x.readers)
	}
	return x.readers
}

// read returns, for each node, the methods of t that reach it by reflection.
func (x *reflectorIndex) read(t Type) map[Node][]Method {
	holders := map[Node][]Method{}
	for holder := range t.Methods() {
		for site := range holder.Code().Sites() {
			if !isReflective(site.Ref) {
				continue
			}
			e := expansion{walker: x.walker, from: holder.Node()}
			e.reflect(holder, site, cause{})
			for _, edge := range e.edges {
				holders[edge.To] = append(holders[edge.To], holder)
			}
		}
	}
	return holders
}
