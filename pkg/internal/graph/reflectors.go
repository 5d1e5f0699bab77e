package graph

import (
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
)

// A reflectorIndex finds the methods that reach a node by reflection. Their sites
// do not name it, so no filter can find them. But their arguments name a relative
// of its class, and those are tags. The project's sites that need tracing are read
// by their aim, when a node could be meant by it.
type reflectorIndex struct {
	walker   *Walker // its own, so that what it passes is no gap of the question
	tracer   *Tracer
	indexing bool // this is that walker's index, and guessed classes are not listed

	groups       map[block]*reflectorGroup
	aimed        map[string][]Type // see aiming
	hasLifecycle bool              // some sites have that aim
	// skipsWriters is set where that aim is past the bound. What is deserialized is then only possible.
	skipsWriters bool
	written      []Type // nil until needed

	near    sparse[[]Type]
	tagged  sparse[bool] // whether a type's name is an argument, a service or a provider
	reached sparse[*reflectorGroup]
	readers []Type // the libraries' classes that deserialize; nil until needed
}

// A reflectorGroup is what some sites reach.
type reflectorGroup struct {
	holders  nodeMap[[]Method]
	guessing []guessingSite
	asks     int
	guessed  []*sharedGuess // nil until needed
}

// A guessingSite does not know its class.
type guessingSite struct {
	siteIn
	reflection
	guesses []guess
}

// maxRelatives is the largest family worth listing. For a larger one it is quicker
// to read all that use reflection.
const maxRelatives = 2000

func (w *Walker) reflectors() *reflectorIndex {
	if w.reflection == nil {
		own := w.helper(Options{Scope: w.options.Scope, Possible: WalkPossible})
		tracer := w.filledTracer()
		lifecycle := len(w.snapshot.bearing(segment.TagOpenReflection, segment.AimLifecycle))
		skipsWriters := w.options.NearReflection && lifecycle > maxTracedReflectors
		own.reflection = &reflectorIndex{walker: own, tracer: tracer, indexing: true, skipsWriters: skipsWriters}
		w.reflection = &reflectorIndex{
			walker: own, tracer: tracer, hasLifecycle: lifecycle > 0, skipsWriters: skipsWriters,
			groups: map[block]*reflectorGroup{}, aimed: map[string][]Type{},
		}
	}
	return w.reflection
}

// useTracer has the index share what a tracer knows.
func (x *reflectorIndex) useTracer(t *Tracer) { x.tracer, x.walker.reflection.tracer = t, t }

// reflectorsOf returns methods in scope that may reach n by reflection. Among them are
// all that look up m, which is n's method or a synthetic one that leads there.
func (w *Walker) reflectorsOf(n Node, m Method) (holders []Method) {
	x, aims := w.reflectors(), append(make([]string, 0, 3), m.Name(), segment.AimAnyMethod)
	lifecycle := x.hasLifecycle && w.isLifecycle(m)
	if m.isInitializer() {
		aims = append(aims[:0], "")
	} else if lifecycle && !m.isConstructor() {
		aims = append(aims, segment.AimLifecycle)
	}
	for _, aim := range aims {
		classes := x.aiming(aim)
		for b := range w.blocksFor(n.Method.Type, aim, classes) {
			group := remember(x.groups, b, func() *reflectorGroup { return x.shared(w, b, aim, classes[b.first:b.end]) })
			holders = append(holders, group.holders.at(n)...)
			holders = append(holders, group.guessers(w, n, m, lifecycle)...)
		}
	}
	return append(holders, x.byArguments(w, n, m)...)
}

// isLifecycle reports whether m can run because its class is loaded or an object is made.
func (w *Walker) isLifecycle(m Method) bool {
	if name := m.Name(); name == constructor || name == initializer || name == "provider" || name == "values" || m.Generated() {
		return true
	}
	return !m.Is(segment.Static) && m.Type.Name() != objectName && len(w.callingBack(m)) > 0
}

// aiming returns, in order, the project's classes in which a reflective site with an aim,
// or with "" any, needs tracing.
func (x *reflectorIndex) aiming(aim string) []Type {
	s := x.walker.snapshot
	if !s.tags().has(uint32(segment.TagOpenReflection.Of(aim))) { // as for nearly every name
		return nil
	}
	return remember(x.aimed, aim, func() []Type { return s.bearing(segment.TagOpenReflection, aim) })
}

// sitesAiming yields the reflective sites of some classes that have an aim, or with "" any.
func sitesAiming(aim string, classes []Type) iter.Seq[siteIn] {
	return func(yield func(siteIn) bool) {
		for _, t := range classes {
			for _, at := range reflectiveSites(t) {
				if (aim == "" || segment.Aim(at.site.Ref.Name(), at.site.Arguments()) == aim) && !yield(at) {
					return
				}
			}
		}
	}
}

// writtenClasses returns the classes that the project is known to serialize.
func (x *reflectorIndex) writtenClasses() []Type {
	if x.written != nil || x.skipsWriters {
		return x.written
	}
	x.written = []Type{}
	seen := map[Type]bool{}
	for at := range sitesAiming(segment.AimLifecycle, slices.Compact(slices.Clone(x.walker.snapshot.bearing(segment.TagUnaimed, segment.RunsCallbacks)))) {
		if !strings.HasPrefix(at.site.Ref.Name(), "write") {
			continue
		}
		for _, asked := range x.walker.requestAt(at).asked {
			types, _ := x.walker.newFinder(at.holder.Type).call(asked).known()
			for _, t := range types {
				if !seen[t] {
					seen[t], x.written = true, append(x.written, t)
				}
			}
		}
	}
	return x.written
}

// byArguments returns the methods that reach n with arguments that the index knows.
func (x *reflectorIndex) byArguments(w *Walker, n Node, m Method) (holders []Method) {
	classes := x.near.remember(m.Type, func() []Type { return w.snapshot.Tagged(segment.TagArgument, x.relatives(w, m.Type)...) })
	if w.walks(Library) && mayRunOnReading(m.Name()) {
		classes = slices.Concat(classes, x.deserializers())
	}
	for _, t := range classes {
		if !w.walks(t.Origin()) {
			continue
		}
		group := x.reached.remember(t, func() *reflectorGroup { return x.shared(w, t, "", []Type{t}) })
		holders = append(holders, group.holders.at(n)...)
	}
	return holders
}

func mayRunOnReading(name string) bool {
	return name == constructor || name == initializer || name == "validateObject" ||
		slices.ContainsFunc(readHooks, func(h hook) bool { return h.name == name })
}

// relatives returns the names by which reflection can get to a method of t: those
// of the types that have it, of the services that they provide, and of the static
// types that an object of either may have. It leaves out those that no tag has. The name "" stands for any.
func (x *reflectorIndex) relatives(w *Walker, t Type) []string {
	if t.Name() == objectName || len(w.dispatcher.descendantsOf(t)) > maxRelatives {
		return []string{""}
	}
	isTagged := func(name string) bool {
		tags := w.snapshot.tags()
		return tags.has(uint32(segment.TagArgument.Of(name))) || tags.has(uint32(segment.TagService.Of(name)))
	}
	var types numberSet
	var names []string
	add := func(member Type) {
		for _, super := range member.homeAncestry().types {
			// The subtypes of a JDK type are not followed.
			if (super == member || super.Origin() != JDK) && x.tagged.remember(super, func() bool { return isTagged(super.name) }) && types.add(super.number) {
				names = append(names, super.name)
			}
		}
		names = append(names, member.homeAncestry().missing...)
	}
	for _, sub := range w.dispatcher.descendantsOf(t) {
		add(sub)
	}
	for service, provider := range w.snapshot.listedWith(names...) {
		if slices.Contains(names, provider) {
			for _, declared := range w.snapshot.Named(service) {
				add(declared)
			}
		}
	}
	return names
}

// deserializers returns the classes that call readObject, which has no argument to
// tell what it makes.
func (x *reflectorIndex) deserializers() []Type {
	if x.readers == nil {
		x.readers = []Type{}
		for holder := range x.walker.snapshot.sites(Library, "readObject", (*segment.Segment).RefsNamed) {
			x.readers = append(x.readers, holder.Type)
		}
		x.readers = slices.Compact(x.readers)
	}
	return x.readers
}

// shared is read for a block or a class, once for all questions of a scope. If w's walk is
// cancelled meanwhile, the group is empty, and the walk ends before it uses it.
func (x *reflectorIndex) shared(w *Walker, of any, aim string, classes []Type) *reflectorGroup {
	groups, key := &x.walker.snapshot.reflectorGroups, [3]any{x.walker.options.Scope, x.skipsWriters, of}
	group, known := groups.Load(key)
	if !known {
		read := x.read(w, sitesAiming(aim, classes))
		if w.guard.stopped != nil {
			return new(reflectorGroup)
		}
		group, _ = groups.LoadOrStore(key, read)
	}
	return new(*group.(*reflectorGroup)) // What it learns of the walk is the question's own.
}

// read works out what some sites reach.
func (x *reflectorIndex) read(w *Walker, sites iter.Seq[siteIn]) *reflectorGroup {
	group := new(reflectorGroup)
	for at := range sites {
		if w.guard.interrupts(largePart) {
			break
		}
		e := &expansion{walker: x.walker, from: at.holder.Node()}
		e.reflect(at, 0)
		for _, edge := range e.edges {
			group.holders.set(edge.To, append(group.holders.at(edge.To), at.holder))
		}
		for _, asked := range x.walker.requestAt(at).asked {
			if _, guesses := x.walker.newFinder(at.holder.Type).call(asked).known(); len(guesses) > 0 {
				group.guessing = append(group.guessing, guessingSite{at, asked, guesses})
			}
		}
	}
	return group
}
