package graph

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/index/segment"
)

// maxReceiverSteps bounds the work on one site's receiver. A walk asks about many.
const maxReceiverSteps = 400

// AddFiller tells walks what a framework puts in fields and parameters, so that a call
// on an injected bean lists only that bean's method. For an object of just one class,
// fill gives a ValueNew with that Text; for any object of a type, a ValueUnknown. What the
// project's code assigns counts as well. Fill must be safe for concurrent use.
func (m *Model) AddFiller(fill func(Slot) (Values, bool)) { m.fillers = append(m.fillers, fill) }

// AddGiver tells walks what a library puts in a slot that the project's own code gives values
// too, or returns in place of the project's methods. Give must be safe for concurrent use.
func (m *Model) AddGiver(give func(Slot) Values) { m.givers = append(m.givers, give) }

// filledTracer returns a tracer that knows what the frameworks fill.
func (w *Walker) filledTracer() *Tracer {
	s, t := w.snapshot, newTracer(w.helper(Options{}))
	t.mostCallers = max(maxReflectionSteps/costOfMethod, maxContexts)
	t.bound, t.Fill = maxReflectionSteps, func(slot Slot) (Values, bool) {
		for _, fill := range s.Model().fillers {
			if values, ok := fill(slot); ok {
				return values, true
			}
		}
		return nil, false
	}
	t.give = func(slot Slot) (values Values) {
		for _, give := range s.Model().givers {
			values = append(values, give(slot)...)
		}
		return values
	}
	return t
}

// receivers narrows the project's virtual calls to the objects that can arrive there.
type receivers struct {
	*Walker
	tracer *Tracer
	sites  map[siteKey]*arrivals  // nil where nothing is known
	own    map[dispatchKey][]Node // for a call on a JDK type, the project's targets
	lists  map[fanKey]uint64      // a number for each list of targets
	shared map[arrivalsKey]*tracedSite
	passed passage
	givers *givers // nil until needed
}

// A reception is what one site runs, and what else it may.
type reception struct{ nodes, possible []Node }

// A jdkReception is that of a call on a JDK type, where only the receiver's type is known.
type jdkReception struct {
	receiver Type
	reception
}

// A tracedSite is a reception whose possible calls are not listed until a walk asks for them.
// They are many, and the deeper levels of most walks only note that there are some.
type tracedSite struct {
	nodes       []Node
	hasPossible bool
	possible    func() []Node
}

// arrivals are what a site's receivers run, as lists that other sites share.
type arrivals struct {
	single            []Node
	certain, possible [][]Node
}

// keeping returns the arrivals with a part of each list.
func (a *arrivals) keeping(part func([]Node) []Node) (kept arrivals) {
	kept.single = part(a.single)
	for _, list := range a.certain {
		kept.single = append(kept.single, part(list)...)
	}
	for _, list := range a.possible {
		kept.possible = appendList(kept.possible, part(list))
	}
	return kept
}

type arrivalsKey struct {
	dispatchKey
	allowed  fanKey
	arrivals string
}

// keyOf is the same for the sites that run the same.
func (r *receivers) keyOf(found arrivals, key dispatchKey, allowed reception) arrivalsKey {
	var spelled []byte
	for _, lists := range [...][][]Node{found.certain, found.possible} {
		spelled = binary.AppendUvarint(spelled, uint64(len(lists)))
		for _, list := range lists {
			number := remember(r.lists, fanKey{&list[0], len(list)}, func() uint64 { return uint64(len(r.lists)) })
			spelled = binary.AppendUvarint(spelled, number)
		}
	}
	for _, n := range found.single {
		spelled = binary.AppendUvarint(spelled, n.Body().key())
	}
	if key.namesJDK() { // what is allowed follows from the key
		return arrivalsKey{dispatchKey: key, arrivals: string(spelled)}
	}
	return arrivalsKey{key, fanKey{&allowed.nodes[0], len(allowed.nodes)}, string(spelled)}
}

func appendList(lists [][]Node, list []Node) [][]Node {
	if len(list) == 0 || slices.ContainsFunc(lists, func(known []Node) bool { return isSameList(known, list) }) {
		return lists
	}
	return append(lists, list)
}

func isSameList(a, b []Node) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// followsReceivers reports whether a unit's call on a JDK type can have an edge to an override.
func (w *Walker) followsReceivers(u *unit) bool {
	if u.root.Origin != Project || w.options.Safe {
		return false
	}
	follows := w.mayTrace() || w.givesPossible(true)
	w.Gaps.Untraced = w.Gaps.Untraced || !follows
	return follows
}

func (w *Walker) mayTrace() bool {
	r, o := w.receivers, &w.options
	return r == nil || (o.MaxTraced == 0 || len(r.sites) < o.MaxTraced) && (o.MaxTracedClasses == 0 || !w.deep || len(r.passed.classes.list) < o.MaxTracedClasses)
}

// received returns what a site runs, given all that its static type allows, and the
// possible calls to list for it. A Safe walker needs none of this: it has every
// subtype, and ties an override of the JDK's method to the making of its object.
// Where one node is wanted, the lists may have only what leads there.
func (x *expansion) received(at siteIn, named *reference, declared Node, all []Node) (nodes, possible []Node) {
	w, holder, site := x.walker, at.holder, at.site
	referred := site.Op == segment.OpLambda && isVirtual(site.Handle)
	if !isVirtual(site.Op) && !referred || holder.Type.Origin() != Project || w.options.Safe {
		return all, nil
	}
	key := callAt(holder, site).key(named.resolved())
	if !key.resolved.Valid() || !key.namesJDK() && (len(all) < 2 || referred) || named.onArray || holder.Is(segment.Bridge) {
		return all, nil
	}
	if w.receivers == nil {
		w.receivers = &receivers{
			Walker: w, tracer: w.reflectors().tracer,
			sites: map[siteKey]*arrivals{}, own: map[dispatchKey][]Node{}, lists: map[fanKey]uint64{}, shared: map[arrivalsKey]*tracedSite{},
		}
	}
	r := w.receivers
	unknown := reception{nodes: all}
	if key.namesJDK() {
		if named.onJDK == nil || named.onJDK.receiver != key.receiver {
			named.onJDK = &jdkReception{key.receiver, reception{[]Node{declared}, r.ownTargets(key)}}
		}
		if unknown = named.onJDK.reception; len(unknown.possible) == 0 {
			return all, nil
		}
	}
	var found *arrivals
	traced := false
	if named.traced {
		found, traced = r.sites[at.key()]
	}
	if !traced && w.mayTrace() {
		found = r.trace(r.tracer.locate(holder, site), key, declared, unknown)
		r.sites[at.key()], named.traced = found, true
	} else if !traced && key.namesJDK() && !w.givesPossible(true) {
		w.Gaps.Untraced = true
	}
	known := tracedSite{unknown.nodes, len(unknown.possible) > 0, nil}
	switch {
	case found == nil:
	case x.only != nil: // Whole lists would take memory by sites times targets.
		known = *r.tidied(found.keeping(x.leadingThere), unknown)
	default:
		known = *remember(r.shared, r.keyOf(*found, key, unknown), func() *tracedSite { return r.tidied(*found, unknown) })
	}
	w.Gaps.Possible = w.Gaps.Possible || known.hasPossible
	switch {
	case !w.givesPossible(true):
		return known.nodes, nil
	case found != nil:
		return known.nodes, known.possible()
	}
	return unknown.nodes, unknown.possible
}

// ownTargets returns the project's methods and lambdas that a call on a JDK type can run.
func (r *receivers) ownTargets(key dispatchKey) []Node {
	return remember(r.own, key, func() []Node {
		if key.receiver.Is(segment.Final) && key.receiver.Origin() == JDK || !overridable(key.resolved) || key.resolved.Is(segment.Final) {
			return nil
		}
		nodes := r.dispatch(key, key.resolved.Node(), startedAt(key))
		return slices.DeleteFunc(nodes, func(n Node) bool { return n.origin() == JDK })
	})
}

// trace works out one site. It returns nil if nothing is known of its receiver, so that unknown holds.
// That of a method reference is the object that it captures, or any if it captures none.
func (r *receivers) trace(call origin, key dispatchKey, declared Node, unknown reception) *arrivals {
	if call.step == nil {
		return nil
	}
	// One object that may be anything settles a call on the project's type.
	isAnything := func(v Value) bool { return v.Open() && v.Text == key.receiver.name && !key.namesJDK() }
	undo := r.tracer.bounded(maxReceiverSteps)
	r.tracer.passed, r.passed.slots = &r.passed, r.passed.slots[:0]
	values := r.tracer.askUntil(call.operand(0), key.receiver.name, isAnything)
	found := r.arrivalsOf(values, call.home(), key, declared, unknown)
	r.tracer.passed = nil
	undo()
	if found == nil {
		return nil
	}
	if given := r.givenUnseen(values); len(given) > 0 {
		defer r.tracer.bounded(maxReceiverSteps)()
		return r.arrivalsOf(append(values, given...), call.home(), key, declared, unknown)
	}
	return found
}

// arrivalsOf returns what a call runs on some objects, or nil if they rule nothing out.
func (r *receivers) arrivalsOf(values Values, home *Classpath, key dispatchKey, declared Node, unknown reception) *arrivals {
	var found arrivals
	for _, v := range values {
		t, known := home.Type(v.Text)
		if !known && v.Kind == ValueNew {
			// A test's class is not on the classpath of the code that it is handed to.
			named := r.snapshot.Named(v.Text)
			if known = len(named) == 1; known {
				t = named[0]
			}
		}
		fits := known && (t == key.receiver || t.Extends(key.receiver.Name()))
		switch {
		case v.Kind == ValueLambda && fits:
			made := siteIn{v.made.frame.method, v.made.step.Site()}
			found.single = append(found.single, r.lambdaTargets(made, t, key, new(dispatches))...)
		case v.Kind == ValueNew && fits:
			if m, ok := key.runsOn(t); ok && (r.walks(t.Origin()) || r.asked.has(m.Node())) && (m.Type.Origin() != JDK || !key.namesJDK()) {
				found.single = append(found.single, m.Node())
			} else {
				found.single = append(found.single, declared)
			}
		case v.Kind == ValueNew && known, !v.Open() && v.Kind != ValueNew && v.Kind != ValueLambda:
			// It fails a cast on the way, or it is a string, a class or an array.
		case key.namesJDK() && isJDKCollection(v, 0):
		default:
			open := r.anyOf(v, t, fits, key, declared, unknown)
			if !key.namesJDK() && len(open.nodes) >= len(unknown.nodes) {
				return nil
			}
			found.certain, found.possible = appendList(found.certain, open.nodes), appendList(found.possible, open.possible)
		}
	}
	if key.namesJDK() {
		found.single = append(found.single, declared)
	}
	isAllowed := func(n Node) bool { return r.isAmong(n, unknown.nodes) || r.isAmong(n, unknown.possible) }
	if !slices.ContainsFunc(append(slices.Clip(found.certain), found.single), func(list []Node) bool { return slices.ContainsFunc(list, isAllowed) }) {
		return nil
	}
	return &found
}

// anyOf returns what a call runs on any object of the type t, if that fits the call.
func (r *receivers) anyOf(v Value, t Type, fits bool, key dispatchKey, declared Node, unknown reception) reception {
	narrowed := key
	if fits {
		if m, ok := t.Home().resolveLike(t, key.resolved); ok {
			narrowed = dispatchKey{receiver: t, resolved: m}
		}
	}
	switch {
	case key.namesJDK() && (narrowed.receiver.Origin() == Project || v.Kind == ValueFilled):
		return reception{nodes: r.ownTargets(narrowed)}
	case key.namesJDK():
		return reception{possible: r.ownTargets(narrowed)}
	case narrowed.receiver == key.receiver:
		return unknown
	}
	nodes := remember(r.own, narrowed, func() []Node { return r.dispatch(narrowed, declared, startedAt(narrowed)) })
	return reception{nodes: nodes}
}

// tidied puts what was found in the order of what the site's static type allows, and keeps
// each node once.
func (r *receivers) tidied(found arrivals, allowed reception) *tracedSite {
	var own, promoted []int
	for _, list := range append(slices.Clip(found.certain), found.single) {
		for _, n := range list {
			if at := r.indexAmong(n, allowed.nodes); at >= 0 {
				own = append(own, at)
			} else if at := r.indexAmong(n, allowed.possible); at >= 0 {
				promoted = append(promoted, at)
			}
		}
	}
	site := &tracedSite{nodes: append(pick(allowed.nodes, own), pick(allowed.possible, slices.Clone(promoted))...)}
	slices.Sort(promoted)
	isPossible := func(n Node) bool {
		at := r.indexAmong(n, allowed.possible)
		_, certain := slices.BinarySearch(promoted, at)
		return at >= 0 && !certain
	}
	site.hasPossible = slices.ContainsFunc(found.possible, func(list []Node) bool { return slices.ContainsFunc(list, isPossible) })
	site.possible = sync.OnceValue(func() []Node {
		switch {
		case !site.hasPossible:
			return nil
		case len(promoted) == 0 && slices.ContainsFunc(found.possible, func(list []Node) bool { return isSameList(list, allowed.possible) }):
			return allowed.possible
		}
		var positions []int
		for _, n := range slices.Concat(found.possible...) {
			if isPossible(n) {
				positions = append(positions, r.indexAmong(n, allowed.possible))
			}
		}
		return pick(allowed.possible, positions)
	})
	return site
}

// pick returns the nodes at some positions, in the order of the list. If that is all of them,
// it is the list itself, so that it has one fan.
func pick(nodes []Node, positions []int) []Node {
	slices.Sort(positions)
	if positions = slices.Compact(positions); len(positions) == len(nodes) {
		return slices.Clip(nodes)
	}
	picked := make([]Node, len(positions))
	for i, at := range positions {
		picked[i] = nodes[at]
	}
	return picked
}

// isJDKCollection reports whether v is a collection, a view or a stream that the JDK
// made: by a factory, or of another one.
func isJDKCollection(v Value, depth int) bool {
	if v.Kind == ValueNew {
		return strings.HasPrefix(v.Text, "java.util.")
	}
	if v.Kind != ValueResult || depth > maxFrames || !strings.HasPrefix(v.Call.step.Owner, "java.util.") || !slices.Contains(collectionTypes, v.Call.step.Text) {
		return false
	}
	from := v.Call.Receiver
	if v.Call.step.Op == segment.OpStatic {
		if name := v.Call.step.Name; !strings.HasPrefix(name, "synchronized") && name != "newSetFromMap" { // These give out the iterators of what they wrap.
			return true
		}
		from = func() Values { return v.Call.Argument(0) }
	}
	return !slices.ContainsFunc(from(), func(of Value) bool { return !isJDKCollection(of, depth+1) })
}

var collectionTypes = []string{
	"java.util.Collection", "java.util.List", "java.util.Set", "java.util.Map", "java.util.Iterator", "java.util.ListIterator", "java.util.stream.Stream",
}
