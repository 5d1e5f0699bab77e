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
	reached sparse[*reflectorGroup]
	readers []Type // the libraries' classes that deserialize; nil until needed
}

// A reflectorGroup is what some sites reach.
type reflectorGroup struct {
	holders  nodeMap[[]Method]
	guessing []guessingSite
	asks     int
	guessed  *nodeMap[[]*[]Method] // by what those that are not vague reach; nil until needed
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
		own := w.snapshot.Walker(Options{Scope: w.options.Scope, Possible: WalkPossible})
		tracer := w.snapshot.filledTracer(maxReflectionSteps)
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

// guessers returns the holders of the guessing sites that may mean m. A walk that keeps
// asking has them looked up by what they reach.
func (g *reflectorGroup) guessers(w *Walker, n Node, m Method, lifecycle bool) (holders []Method) {
	const maxAsks = 100
	if len(g.guessing) == 0 || !w.givesPossible(false) {
		return nil
	}
	if g.asks++; g.asks <= maxAsks || w.givesPossible(true) {
		name := m.Name()
		for _, site := range g.guessing {
			meant := site.action == callMethod && site.matches(name) || name == initializer || lifecycle && !site.byName()
			if meant && w.givesPossible(site.isVague(site.guesses)) {
				holders = append(holders, site.holder)
			}
		}
		return holders
	}
	if g.guessed == nil {
		g.indexGuessed(w)
	}
	for _, sharing := range g.guessed.at(n) {
		holders = append(holders, *sharing...)
	}
	if m.Node() != n {
		for _, sharing := range g.guessed.at(m.Node()) {
			holders = append(holders, *sharing...)
		}
	}
	return holders
}

func (g *reflectorGroup) indexGuessed(w *Walker) {
	g.guessed = new(nodeMap[[]*[]Method])
	holders := map[*findings]*[]Method{}
	add := func(found *findings, holder Method) {
		sharing := remember(holders, found, func() *[]Method {
			sharing := new([]Method)
			alone := []*[]Method{sharing} // as most targets are
			for _, to := range found.targets {
				if others := g.guessed.at(to); others != nil {
					g.guessed.set(to, append(others, sharing))
				} else {
					g.guessed.set(to, alone)
				}
			}
			return sharing
		})
		if !slices.Contains(*sharing, holder) {
			*sharing = append(*sharing, holder)
		}
	}
	for _, site := range g.guessing {
		if site.isVague(site.guesses) {
			continue
		}
		found := w.lookupAt(site.siteIn)
		if add(found.known, site.holder); found.guesses != nil {
			add(found.guesses.everything(w), site.holder)
		}
	}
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
	return remember(x.aimed, aim, func() []Type { return x.walker.snapshot.bearing(segment.TagOpenReflection, aim) })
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
	classes := x.near.remember(m.Type, func() []Type { return w.snapshot.Tagged(segment.TagArgument, w.relatives(m.Type)...) })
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
// types that an object of either may have. The name "" stands for any.
func (w *Walker) relatives(t Type) []string {
	if t.Name() == objectName || len(w.dispatcher.descendantsOf(t)) > maxRelatives {
		return []string{""}
	}
	var types smallSet[Type]
	var names []string
	add := func(member Type) {
		for _, super := range member.homeAncestry().types {
			// The subtypes of a JDK type are not followed.
			if (super == member || super.Origin() != JDK) && types.add(super) {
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
