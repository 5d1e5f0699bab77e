package linkage

import (
	"context"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A walk visits the code that one module can run on its classpath. Its precision
// is [graph.Instantiated]: a virtual call goes to the classes that visited code makes.
type walk struct {
	linker
	snapshot          *graph.Snapshot
	verifiesLibraries bool
	nodes             map[graph.Method]*node
	order             []*node // as they were reached; the module's own come first
	own               int
	declared          []Finding // in the declarations of the module's classes
	calls             map[callKey]*virtualCall
	dispatcher        *graph.Dispatcher
	callbacks         map[graph.Type][]graph.Method
	initializes       map[graph.Type][]*node
	injected          map[graph.Type]bool
	packages          map[string][]*graph.Root // the libraries that have each; nil until needed
	traced            graph.Type
	tracer            *segment.ClassTracer // of traced
}

// A node is a method that the walk has reached.
type node struct {
	method graph.Method
	edges  []edge
	faults []siteFault
	// catches is set if it handles linkage errors itself.
	catches bool

	certainty certainty
	parent    *node // on a chain that has that certainty
	via       edge
}

// An edge leads to one node, or to the targets of a virtual call.
type edge struct {
	to      *node
	call    *virtualCall
	kind    graph.Kind
	line    int
	guarded bool
}

type siteFault struct {
	*fault
	line    int
	guarded bool
}

type callKey struct {
	owner    graph.Type
	resolved graph.Method
}

type virtualCall struct {
	callKey
	targets []*node
	faults  []receiverFault
}

type receiverFault struct {
	*fault
	receiver graph.Type
}

func newWalk(s *graph.Snapshot, cp *graph.Classpath, mayLack supertypeFilter) *walk {
	return &walk{
		snapshot: s,
		linker:   linker{cp, mayLack, map[string]*class{}, map[segment.Ref]graph.Method{}},
		nodes:    map[graph.Method]*node{}, calls: map[callKey]*virtualCall{}, dispatcher: graph.NewDispatcher(),
		callbacks:   map[graph.Type][]graph.Method{},
		initializes: map[graph.Type][]*node{}, injected: map[graph.Type]bool{},
	}
}

// run walks from every method in the source of the module's own types.
func (w *walk) run(ctx context.Context, own []graph.Type) error {
	own = slices.DeleteFunc(slices.Clone(own), func(t graph.Type) bool { return w.load(t.Name()).Type != t })
	for _, t := range own {
		for m := range t.Methods() {
			if !m.Generated() {
				w.reach(m)
			}
		}
	}
	w.own = len(w.order)
	for _, t := range own {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.checkDeclaration(w.load(t.Name()))
	}
	for i := 0; i < len(w.order); i++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := w.order[i]
		for site := range n.method.Code().Sites() {
			w.link(n, site)
		}
		if w.verifiesLibraries || n.method.Type.Origin() == graph.Project {
			w.verify(n)
		}
	}
	return nil
}

func (w *walk) checkDeclaration(c *class) {
	if c.Is(segment.Broken) {
		return // the compiler has said what is wrong
	}
	faults := slices.Clone(c.faults)
	if c.unloadable == nil && !c.Is(segment.Abstract|segment.Interface) {
		faults = append(faults, w.unimplemented(c, nil)...)
		w.instantiate(c) // a framework may, if the code does not
	}
	for i := -1; i < c.Class().NumInterfaces(); i++ {
		name := c.Class().Super()
		if i >= 0 {
			name = c.Class().Interface(i)
		}
		if f := deprecation(w.load(name)); f != nil {
			faults = append(faults, f)
		}
	}
	for _, f := range faults {
		finding := w.finding(f, c.Name(), c.Type, 0, sure)
		finding.Type = c.Type
		w.declared = append(w.declared, finding)
	}
}

func deprecation(c *class) *fault {
	if c.Valid() && c.Origin() == graph.Library && c.Is(segment.Deprecated) {
		return classFault(Deprecated, c.Name(), "is deprecated")
	}
	return nil
}

func (w *walk) reach(m graph.Method) *node {
	n := w.nodes[m]
	if n == nil {
		n = &node{method: m}
		w.nodes[m], w.order = n, append(w.order, n)
	}
	return n
}

// A step is one site of a node being linked.
type step struct {
	*walk
	from *node
	site segment.Site
}

func (s step) fail(f *fault) {
	if f != nil && (f.problem != Deprecated || s.from.method.Type.Origin() == graph.Project) {
		s.from.faults = append(s.from.faults, siteFault{f, s.site.Line, s.site.Guarded})
	}
}

func (s step) follow(to *node, call *virtualCall, kind graph.Kind) {
	// Whether a lambda or a callback ever runs is not known.
	deferred := s.site.Handle != 0 || kind == graph.Callback
	s.from.edges = append(s.from.edges, edge{to, call, kind, s.site.Line, s.site.Guarded || deferred})
}

// class resolves a name. It returns nil if the site cannot go on.
func (s step) class(name string) *class {
	c, f := s.resolveClass(s.from.method.Type, name)
	// A class of the project that cannot load is reported once, at its declaration, and
	// so is one that has been reached although it cannot load.
	if f != nil && f == c.unloadable && c.Valid() && (c.Origin() == graph.Project && c.Home() == s.Classpath || c.Type == s.from.method.Type) {
		return nil
	}
	if s.fail(f); f != nil || !c.Valid() {
		return nil
	}
	s.fail(deprecation(c))
	return c
}

func (w *walk) link(n *node, site segment.Site) {
	s, op, ref := step{w, n, site}, site.Op, site.Ref
	if op == segment.OpName {
		return
	}
	if op == segment.OpType && isLinkageError(ref.Owner()) {
		n.catches = true
	}
	if op == segment.OpLambda {
		s.linkLambda()
	}
	owner := s.class(ref.Owner())
	if owner == nil {
		return
	}
	if site.Handle != 0 {
		op = site.Handle
	}
	if op == segment.OpNew {
		if owner.Class().LinkFlags().Has(segment.Abstract | segment.Interface) {
			s.fail(classFault(Abstract, owner.Name(), "is abstract, and so cannot be instantiated"))
			return
		}
		s.initialize(owner.Type)
		for _, m := range w.instantiate(owner) {
			s.follow(w.reach(m), nil, graph.Callback)
		}
	}
	switch {
	case ref.Name() == "":
	case op == segment.OpGetField, op == segment.OpPutField, op == segment.OpGetStatic, op == segment.OpPutStatic:
		declaring, f := w.resolveField(n.method.Type, owner, op, ref)
		if s.fail(f); declaring.Valid() && (op == segment.OpGetStatic || op == segment.OpPutStatic) {
			s.initialize(declaring)
		}
	default:
		m, f := w.resolveMethod(n.method, owner, op, ref)
		if s.fail(f); m.Valid() {
			s.call(owner, op, m)
		}
	}
}

func isLinkageError(name string) bool {
	name, inLang := strings.CutPrefix(name, "java.lang.")
	return inLang && slices.Contains([]string{
		"LinkageError", "NoClassDefFoundError", "IncompatibleClassChangeError", "NoSuchMethodError",
		"NoSuchFieldError", "IllegalAccessError", "AbstractMethodError", "InstantiationError",
	}, name)
}

// linkLambda checks what making a lambda needs beside its implementation: the
// interfaces, and the classes in its method types.
func (s step) linkLambda() {
	lambda := s.site.Functional()
	for _, descriptor := range append([]string{s.site.Ref.Descriptor()}, lambda.Descriptors...) {
		for _, name := range append(symbol.Params(descriptor), symbol.Return(descriptor)) {
			// A class of the unnamed package is not told from a primitive, and so not checked.
			if name = strings.TrimRight(name, "[]"); strings.Contains(name, ".") && !s.load(name).Valid() {
				s.fail(s.load(name).unloadable)
			}
		}
	}
	for _, name := range lambda.Interfaces {
		switch c := s.class(name); {
		case c == nil || c.Origin() == graph.JDK:
		case !c.Is(segment.Interface):
			s.fail(wrongKind(c.Type))
		case s.from.method.Type.Origin() == graph.Project:
			for _, f := range s.unimplemented(c, func(m graph.Method) bool {
				return m.Name() == lambda.Name && slices.Contains(lambda.Descriptors, m.Descriptor())
			}) {
				f.reason = "is abstract, with no implementation in the lambda"
				s.fail(f)
			}
		}
	}
}

func (s step) call(owner *class, op segment.Op, m graph.Method) {
	if op == segment.OpStatic {
		s.initialize(m.Type)
	}
	if op != segment.OpVirtual && op != segment.OpInterface || m.Is(segment.Private|segment.Final) {
		if m.Type.Origin() != graph.JDK {
			s.follow(s.reach(m), nil, graph.Direct)
		}
		return
	}
	// The overrides of a JDK method are reached as callbacks.
	if m.Type.Origin() == graph.JDK && (owner.Origin() == graph.JDK || m.Type.Name() == objectName) {
		return
	}
	if s.from.method.Type.Origin() == graph.Project {
		s.assumeInjected(owner.Type)
	}
	s.follow(nil, s.virtual(callKey{owner.Type, m}), graph.Dispatch)
}

// assumeInjected allows for an object that the project is handed, by injection or a service
// lookup, which may be of any concrete subtype.
func (w *walk) assumeInjected(t graph.Type) {
	if w.injected[t] {
		return
	}
	w.injected[t] = true
	w.dispatcher.Dispatch(t, graph.AnySubtype, func(sub graph.Type) {
		if w.Holds(sub) && !sub.Is(segment.Abstract|segment.Interface) {
			if c := w.load(sub.Name()); c.Type == sub && c.unloadable == nil {
				w.instantiate(c)
			}
		}
	})
}

func (w *walk) virtual(key callKey) *virtualCall {
	call := w.calls[key]
	if call != nil {
		return call
	}
	call = &virtualCall{callKey: key}
	w.calls[key] = call
	// The object may be a lambda, or made out of sight.
	if m := key.resolved; !m.Is(segment.Abstract) && m.Type.Origin() != graph.JDK {
		call.targets = append(call.targets, w.reach(m))
	}
	w.dispatcher.Dispatch(key.owner, graph.Instantiated, func(receiver graph.Type) { w.addTarget(call, receiver) })
	return call
}

func (w *walk) addTarget(call *virtualCall, receiver graph.Type) {
	m, f := w.selectMethod(receiver, call.resolved)
	if f != nil {
		call.faults = append(call.faults, receiverFault{f, receiver})
	} else if m.Type.Origin() != graph.JDK {
		if n := w.reach(m); !slices.Contains(call.targets, n) {
			call.targets = append(call.targets, n)
		}
	}
}

// instantiate lets virtual calls reach c, and returns its methods that the JDK may call.
func (w *walk) instantiate(c *class) []graph.Method {
	callbacks, done := w.callbacks[c.Type]
	if done || c.Origin() == graph.JDK {
		return callbacks
	}
	w.dispatcher.Instantiate(c.Type, c.ancestors...)
	inJDK := slices.DeleteFunc(slices.Clone(c.ancestors), func(t graph.Type) bool { return t.Origin() != graph.JDK })
	for _, super := range c.ancestors {
		if super.Origin() != graph.Library {
			continue
		}
		for m := range super.Methods() {
			if m.Is(segment.Static|segment.Private|segment.Abstract) || m.Name() == constructor {
				continue
			}
			if slices.ContainsFunc(inJDK, func(t graph.Type) bool { _, ok := t.Declared(m.Name(), m.Descriptor()); return ok }) {
				if selected, _ := w.Select(c.Type, m); selected == m {
					callbacks = append(callbacks, m)
				}
			}
		}
	}
	w.callbacks[c.Type] = callbacks
	return callbacks
}

// initialize follows the class initializers that touching t runs.
func (s step) initialize(t graph.Type) {
	if t == s.from.method.Type || t.Origin() == graph.JDK {
		return
	}
	initializers, done := s.initializes[t]
	if !done {
		for super := range s.Superclasses(t) {
			if m, ok := super.Declared("<clinit>", "()V"); ok && super.Origin() != graph.JDK {
				initializers = append(initializers, s.reach(m))
			}
		}
		s.initializes[t] = initializers
	}
	for _, n := range initializers {
		s.follow(n, nil, graph.Init)
	}
}
