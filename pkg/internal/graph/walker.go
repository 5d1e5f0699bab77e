package graph

import (
	"jatlas/pkg/internal/index/segment"
)

// Scope says whose code is walked.
type Scope uint8

// The scopes. The JDK's method bodies are never walked.
const (
	ProjectOnly Scope = iota // calls into libraries are leaves
	Libraries                // libraries are walked too
	All                      // and calls into the JDK are listed
)

// Options shape the edges of a walker.
type Options struct {
	Scope Scope
	// Wide walks possible calls, and dispatches a library's calls on JDK types.
	Wide bool
	// Possible says what is done with possible calls, unless Wide is set.
	Possible Possibles
	// MaxTraced, unless it is 0, bounds the sites whose receivers are followed.
	// At the others, every subtype counts.
	MaxTraced int
	// MaxTracedClasses, unless it is 0, ends that sooner past a walk's starts: when the values
	// have led through so many classes. Each has to be read again, which is most of the cost.
	MaxTracedClasses int
	// NearReflection bounds the reflection whose values are followed to see if it calls a
	// node. The rest is left to [Walker.DistantReflection].
	NearReflection bool
	// Safe prefers a spare edge to a missed one. A class that is only named
	// counts as instantiated, and a static method or a constructor as
	// initializing its own class.
	Safe bool
	// Asked are the nodes that the question names. They are reached wherever
	// they lie, and by the sites that merely resolve to them.
	Asked []Node
	// Skip, if not nil, keeps walks away from the nodes that it accepts.
	Skip func(Node) bool
	// OnlyCounts, if not nil, reports whether the rest of a walk's edges are only counted, so
	// that those of one level may come in any order.
	OnlyCounts func() bool
	// Remember keeps the edges that Walk takes, for a walker that walks the same
	// code many times.
	Remember bool
	// MoreCallers, if not nil, adds edges from beyond the bytecode.
	MoreCallers func(Node) []Edge
}

// A Walker computes a snapshot's edges for one question, and remembers what it
// worked out. It is not safe for concurrent use.
type Walker struct {
	Gaps Gaps

	snapshot       *Snapshot
	options        Options
	dispatcher     *Dispatcher
	origins        []Origin // of the code in scope
	asked          smallSet[Node]
	askedReceivers map[Type]bool // out of scope, but able to run an asked node

	*memos
	dispatched  map[dispatchKey][]Node
	declaring   map[Method]*sparse[segment.Flags] // see differingIn
	taken       map[step][]Edge
	fans        map[fanKey]*fan
	siteLookups map[siteLookupKey]*lookup
	lookups     map[lookupKey]*lookup
	guessings   map[lookupKey]*guessing
	references  *references
	finder      *refFinder
	inner       struct { // the lambdas of the last node that had any
		of     Node
		byBody map[int]Node
	}
	guard      memoryGuard
	reflection *reflectorIndex // nil until needed
	receivers  *receivers      // nil until needed
	started    methodStarts    // empty until needed
	deep       bool            // a walk is past its starts
}

// memos is what a walker has worked out by ref and by type.
type memos struct {
	refs        byRef[reference]
	callbacks   sparse[[]callback]
	inits       sparse[[]Method]
	lambdas     sparse[map[int][]Node]
	made        sparse[[]madeLambda]
	implemented sparse[[]siteIn]
}

// Gaps is what a walker has met that its edges do not show.
type Gaps struct {
	// Reflection holds the nodes that use reflection whose possible calls are
	// not listed, each with the first line that does.
	Reflection map[Node]int
	// Missing holds the types that the project's code needs and the classpath lacks.
	Missing map[string]bool
	// Broken holds the nodes whose calls are unknown since they did not compile.
	Broken map[Node]bool
	// Possible is set if a call of that kind was met and not walked.
	Possible bool
	// Distant is set if [Options.NearReflection] kept sites from the callers of a node past a walk's starts.
	Distant bool
	// Untraced is set if [Options.MaxTraced] kept out calls on JDK types that may have had edges.
	Untraced bool
	// JDKCalls counts the calls into the JDK that walks left out.
	JDKCalls int
}

type unitRef struct {
	unit *unit
	ref  segment.Ref
}

// Walker returns a new walker over s.
func (s *Snapshot) Walker(options Options) *Walker {
	w := &Walker{
		Gaps:           Gaps{Reflection: map[Node]int{}, Missing: map[string]bool{}, Broken: map[Node]bool{}},
		snapshot:       s,
		options:        options,
		origins:        []Origin{Project},
		askedReceivers: map[Type]bool{},
		memos:          new(memos),
		dispatched:     map[dispatchKey][]Node{},
		declaring:      map[Method]*sparse[segment.Flags]{},
		dispatcher:     NewDispatcher(),
		taken:          map[step][]Edge{},
		fans:           map[fanKey]*fan{},
		siteLookups:    map[siteLookupKey]*lookup{},
		lookups:        map[lookupKey]*lookup{},
		guessings:      map[lookupKey]*guessing{},
		references:     newReferences(),
	}
	if options.Scope != ProjectOnly {
		w.origins = append(w.origins, Library)
	}
	w.finder = newRefFinder(s, w.origins)
	askedTypes := map[Type]bool{}
	for _, n := range options.Asked {
		w.asked.add(n)
		if t := n.Type(); !w.walks(n.origin()) && !askedTypes[t] && t.Name() != objectName {
			askedTypes[t] = true
			for _, sub := range w.dispatcher.descendantsOf(t) {
				w.askedReceivers[sub] = true
			}
		}
	}
	return w
}

// helper returns a walker that shares with w what no option but the scope alters. Its scope must not be wider.
func (w *Walker) helper(options Options) *Walker {
	other := w.snapshot.Walker(options)
	other.dispatcher, other.finder = w.dispatcher, w.finder
	return other
}

// Upward returns a walker for walks to callers, with another Skip and MoreCallers. It shares
// with w its Gaps' sets and all that either works out, so the two are not safe for concurrent use.
func (w *Walker) Upward(skip func(Node) bool, moreCallers func(Node) []Edge) *Walker {
	w.reflectors()
	other := *w
	other.options.Skip, other.options.MoreCallers, other.taken = skip, moreCallers, map[step][]Edge{}
	return &other
}

// walks reports whether code of that origin is in scope.
func (w *Walker) walks(origin Origin) bool {
	return origin == Project || origin == Library && w.options.Scope != ProjectOnly
}

func remember[K comparable, V any](memo map[K]V, key K, compute func() V) V {
	value, ok := memo[key]
	if !ok {
		value = compute()
		memo[key] = value
	}
	return value
}
