package graph

import (
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A resolution is what a method reference means. Either part may be missing.
type resolution struct {
	owner  Type
	method Method
}

// A reference is what a walker has worked out about one ref of one unit.
type reference struct {
	unitRef
	resolution
	isResolved, reflective, onArray bool
	traced                          bool // the receiver of one of its sites was

	onJDK *jdkReception // the last that was needed, or nil
	// These are zero until a walk to callers needs them.
	called siteTargets
	users  *refUsers
}

func (w *Walker) reference(u *unit, ref segment.Ref) *reference {
	r := w.refs.at(u, ref)
	if r.unit == nil {
		r.unitRef = unitRef{u, ref}
	}
	return r
}

func (r *reference) resolved() resolution {
	if !r.isResolved {
		owner, name, cp := r.ref.Owner(), r.ref.Name(), r.unit.root.home
		r.isResolved, r.reflective = true, segment.IsReflective(owner, name)
		if r.onArray = strings.HasPrefix(owner, "["); r.onArray {
			owner = objectName
		}
		if r.owner, _ = cp.Type(owner); r.owner.Valid() {
			r.method, _ = cp.Resolve(r.owner, name, r.ref.Descriptor())
		}
	}
	return r.resolution
}

// A call is an invocation, by an instruction or through a handle.
type call struct {
	holder   Method
	op       segment.Op
	ref      segment.Ref
	receiver string // a narrower static type than ref's owner, if one is known
}

func callAt(holder Method, site segment.Site) call {
	c := call{holder: holder, op: site.Op, ref: site.Ref}
	if site.Op == segment.OpLambda || site.Op == segment.OpHandle {
		c.op = site.Handle
	}
	if site.Op == segment.OpLambda && isVirtual(c.op) {
		c.receiver = site.Functional().Receiver
	}
	return c
}

// key returns the call's dispatch, given what its reference resolves to. That is on the
// type that the receiver is known to have, if it says more.
func (c call) key(r resolution) dispatchKey {
	key := dispatchKey{receiver: r.owner, resolved: r.method}
	if c.receiver == "" {
		return key
	}
	home := c.holder.Type.Home()
	if t, ok := home.Type(c.receiver); ok && t.Extends(c.ref.Owner()) {
		if key.receiver = t; r.method.Valid() {
			key.resolved, _ = home.Resolve(t, c.ref.Name(), c.ref.Descriptor())
		}
	}
	return key
}

// A dispatchKey is all that decides what a virtual call can run.
type dispatchKey struct {
	receiver Type   // not valid when the receiver's class is missing
	resolved Method // not valid when the method is
	named    unitRef
}

// dispatches are those that have been entered, from a first one.
type dispatches struct {
	first  dispatchKey
	others smallSet[dispatchKey]
}

func startedAt(key dispatchKey) *dispatches { return &dispatches{first: key} }

// enter reports whether the dispatch is new.
func (d *dispatches) enter(key dispatchKey) bool { return key != d.first && d.others.add(key) }

// targets returns what a call resolves to and the nodes that it can run, which
// may still be synthetic. While a dispatch is being worked out, busy holds the
// dispatches that led to it through method references.
func (w *Walker) targets(c call, busy *dispatches) (declared Node, nodes []Node) {
	u := c.holder.Type.unit
	named := w.reference(u, c.ref)
	r := named.resolved()
	key := c.key(r)
	if key.resolved.Valid() {
		declared = w.snapshot.Model().Member(key.receiver, key.resolved.Unbridged())
	} else {
		declared = NameOnly(symbol.MethodID(c.ref.Owner(), c.ref.Name(), c.ref.Descriptor()))
		key.named = unitRef{u, c.ref}
		w.noteMissing(c.holder, c.ref.Owner())
	}

	switch {
	case c.op == segment.OpSpecial && key.resolved.Valid():
		return declared, []Node{superTarget(c.holder.Type, r).Unbridged().Node()}
	case !isVirtual(c.op), named.onArray, key.resolved.Valid() && key.resolved.Is(segment.Private|segment.Final|segment.Static),
		!w.options.Wide && key.namesJDK():
		return declared, []Node{declared}
	case busy == nil && w.hasOneReceiver(key):
		if m, ok := key.runsOn(key.receiver); ok {
			return declared, []Node{m.Node()}
		}
		return declared, []Node{declared}
	case busy != nil && busy.enter(key):
		return declared, w.dispatch(key, declared, busy)
	case busy != nil:
		return declared, nil
	}
	return declared, remember(w.dispatched, key, func() []Node {
		return w.dispatch(key, declared, startedAt(key))
	})
}

// hasOneReceiver reports whether a dispatch is on a plain class of the project with no subtype, as many are.
func (w *Walker) hasOneReceiver(key dispatchKey) bool {
	t := key.receiver
	return key.resolved.Valid() && !key.namesJDK() && t.Origin() == Project && t.concrete() && len(t.directSubtypes()) == 0 && !w.snapshot.Model().proxied[t]
}

// namesJDK reports whether the receiver is a JDK type. Compilers differ on
// naming the receiver or Object for a method that only Object declares, so
// both count as Object.
func (k dispatchKey) namesJDK() bool {
	return k.receiver.Valid() && k.receiver.Origin() == JDK ||
		k.resolved.Valid() && k.resolved.Type.Name() == objectName
}

// superTarget is the method that invokespecial selects: a super call starts at
// the direct superclass, whichever superclass it names.
func superTarget(current Type, r resolution) Method {
	if r.owner == current || r.owner.Is(segment.Interface) || r.method.isConstructor() {
		return r.method
	}
	cp := current.Home()
	if super := cp.directSupertypes(current)[0]; super.Valid() && super != r.owner {
		if m, ok := cp.resolveLike(super, r.method); ok {
			return m
		}
	}
	return r.method
}

// maxUnorderedFamily is the most receivers that are not taken unit by unit. More may not fit the cache of parts.
const maxUnorderedFamily = 4096

// dispatch selects a method for each concrete receiver in scope. The declared
// method stands for whatever else may run: implementations out of scope, a
// framework's proxy, or none at all.
func (w *Walker) dispatch(key dispatchKey, declared Node, busy *dispatches) []Node {
	var nodes []Node
	jdk := key.namesJDK()
	othersMayRun := jdk || !key.resolved.Valid() || w.snapshot.Model().proxied[key.receiver]
	receive := func(t Type) {
		inScope := t.Origin() == Project || w.walks(t.Origin()) && !jdk
		switch {
		case w.guard.interrupts(smallPart):
		case t.Is(segment.Interface):
			nodes = w.appendLambdaTargets(nodes, t, key, busy)
			othersMayRun = othersMayRun || w.snapshot.Model().proxied[t]
		case !t.concrete():
		case inScope || w.askedReceivers[t]:
			m, ok := key.runsOn(t)
			if ok && (inScope && (!jdk || m.Type.Origin() != JDK) || w.asked.has(m.Node())) {
				if !slices.Contains(nodes[max(0, len(nodes)-4):], m.Node()) { // Neighbours mostly inherit the same.
					nodes = append(nodes, m.Node())
				}
			} else if !inScope {
				othersMayRun = true
			}
		default:
			othersMayRun = true
		}
	}
	for _, static := range w.staticTypes(key) {
		for t := range w.receiversOf(static, key.resolved) {
			receive(t)
		}
	}
	if othersMayRun || len(nodes) == 0 {
		nodes = append(nodes, declared)
	}
	slices.SortFunc(nodes, Node.Compare)
	return slices.Compact(nodes)
}

// receiversOf yields the subtypes on which a call of m must be tried.
func (w *Walker) receiversOf(static Type, m Method) iter.Seq[Type] {
	// Of all the classes that there are, only the project's can have an edge for one of Object's methods.
	onlyOwn := len(w.askedReceivers) == 0
	if static.Name() == objectName && onlyOwn {
		return w.differingIn(m, w.snapshot.Types(Project))
	}
	family := w.dispatcher.descendantsOf(static)
	if len(family) <= maxUnorderedFamily {
		return slices.Values(family)
	}
	ordered := slices.Values(slices.SortedFunc(slices.Values(family), compareNumbers))
	if onlyOwn && m.Valid() && m.Type.Name() == objectName {
		return w.differingIn(m, ordered)
	}
	return ordered
}

// differingIn yields the project's among some types, but for most of those on which one of Object's
// methods runs the same as on another. It spares the others their tables of methods.
func (w *Walker) differingIn(m Method, types iter.Seq[Type]) iter.Seq[Type] {
	if !m.Valid() {
		return types
	}
	const isDeclared = 1 << 31
	seen, declared := map[Type]bool{}, remember(w.declaring, m, func() *sparse[segment.Flags] {
		flags, name, descriptor := new(sparse[segment.Flags]), m.Name(), m.Descriptor()
		for u := range withMembers(w.snapshot.units[Project]) {
			for own := range u.MethodsLike(name, descriptor) {
				*flags.at(u.first + uint32(own.Class().Index())) = own.Flags() | isDeclared
			}
		}
		return flags
	})
	isNew := func(t Type) bool {
		for at, n := t, 0; at.Valid() && n < maxSuperclasses; at, n = t.Home().directSupertypes(at)[0], n+1 {
			flags := *declared.at(at.number)
			if at.Origin() != Project {
				if nearest, ok := at.declared(m.signature()); ok {
					flags = nearest.row().flags | isDeclared
				}
			}
			if flags != 0 {
				known := seen[at]
				seen[at] = flags.Has(segment.Public|segment.Protected) && !flags.Has(segment.Bridge|segment.Static)
				return !known
			}
		}
		return true
	}
	return func(yield func(Type) bool) {
		for t := range types {
			if t.Origin() == Project && t.concrete() && isNew(t) && !yield(t) {
				return
			}
		}
	}
}

// staticTypes returns the types of which the object at a call is an instance of one.
func (w *Walker) staticTypes(key dispatchKey) []Type {
	t := key.receiver
	switch {
	case !t.Valid():
		return slices.Collect(w.snapshot.naming(key.named.ref.Owner()))
	case w.isFragment(key):
		return []Type{key.resolved.Type}
	case t.Origin() == Library && t.hasNamesake():
		// The caller also runs in modules that have another version of the library.
		return slices.DeleteFunc(w.snapshot.Named(t.Name()), func(other Type) bool { return other.Origin() != Library })
	}
	return []Type{t}
}

// isFragment reports whether a proxy passes the call on to a class of the
// project that implements only the interface that declares the method.
func (w *Walker) isFragment(key dispatchKey) bool {
	proxied := w.snapshot.Model().proxied
	return proxied[key.receiver] && key.resolved.Valid() &&
		key.resolved.Type.Origin() == Project && !proxied[key.resolved.Type]
}

// signature returns the name and descriptor that the call looks for.
func (k dispatchKey) signature() (name, descriptor string) {
	if k.resolved.Valid() {
		return k.resolved.Name(), k.resolved.Descriptor()
	}
	return k.named.ref.Name(), k.named.ref.Descriptor()
}

// runsOn selects the method for one receiver. A method of a missing class is
// taken to be public.
func (k dispatchKey) runsOn(t Type) (Method, bool) {
	resolved := k.resolved
	if !resolved.Valid() {
		name, descriptor := k.signature()
		if resolved, _ = t.Home().Resolve(t, name, descriptor); !resolved.Valid() {
			return Method{}, false
		}
	}
	return t.Runs(resolved)
}

// noteMissing records which absent type keeps a name in the project's code from
// resolving. Libraries lack optional dependencies as a matter of course.
func (w *Walker) noteMissing(holder Method, name string) {
	if holder.Type.Origin() != Project {
		return
	}
	cp := holder.Type.Home()
	missing := []string{name}
	if name == holder.Type.name && !holder.Type.hidden() {
		missing = holder.Type.homeAncestry().missing
	} else if t, ok := cp.Type(name); ok {
		missing = cp.ancestry(t).missing
	}
	for _, name := range missing {
		w.Gaps.Missing[name] = true
	}
}
