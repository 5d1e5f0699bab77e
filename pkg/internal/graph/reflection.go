package graph

import (
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A reflectiveCall finds the edges of one thing that a reflective site asks for.
// They start where the member is looked up, since the lookup's result may be
// stored and invoked anywhere.
type reflectiveCall struct {
	*expansion
	reflection
	holder Method
	line   int
	added  map[Node]bool // for the whole site
}

// reflect adds the edges of a reflective site: first those that are known, then
// the possible ones.
func (x *expansion) reflect(holder Method, site segment.Site, at cause) {
	if !isReflective(site.Ref) || x.only != nil && x.reflectFromMemory(siteIn{holder, site}, at.line) {
		return
	}
	all, added := x.walker.reflectionsAt(siteIn{holder, site}), map[Node]bool{}
	for _, asked := range all {
		reflectiveCall{x, asked, holder, at.line, added}.addKnown()
	}
	for _, asked := range all {
		reflectiveCall{x, asked, holder, at.line, added}.addPossible()
	}
}

// byName reports whether the action is on members that it names.
func (r reflection) byName() bool { return r.action == callMethod || r.action == readField }

func hasHole(text string) bool { return strings.Contains(text, Hole) }

// lacksName reports whether the site does not say which of a class's members it means.
func (r reflection) lacksName() bool { return slices.ContainsFunc(r.names, hasHole) }

// isVague reports whether neither a class nor a name confines what the site may run.
func (r reflection) isVague(guesses []guess) bool {
	return slices.Contains(guesses, anyClass) && (!r.byName() || slices.Contains(r.names, Hole))
}

// known returns the classes that the site is known to be done on, and guesses for the rest.
func (r reflectiveCall) known() (types []Type, guesses []guess) {
	guesses = slices.Clone(r.classes.guesses)
	for _, name := range r.classes.exact {
		types = append(types, r.named(name)...)
	}
	for _, name := range r.classes.open {
		for _, t := range r.named(name) {
			if t.Origin() == JDK {
				if !t.Is(segment.Final) {
					guesses = append(guesses, guess{Hole, name})
				}
				continue
			}
			subtypes := r.walker.dispatcher.descendantsOf(t)
			unimplemented := !slices.ContainsFunc(subtypes, Type.concrete)
			for _, sub := range subtypes {
				if sub.concrete() || r.action == callMethod && (unimplemented || r.walker.snapshot.Model().proxied[sub]) {
					types = append(types, sub)
				}
			}
		}
	}
	return types, guesses
}

// named finds a class as the site's code does. A name that was passed in may also
// come from a module that depends on that code.
func (r reflectiveCall) named(name string) []Type {
	name = strings.TrimRight(name, "[]")
	if t, ok := r.holder.Type.Home().Type(name); ok {
		return []Type{t}
	}
	if r.holder.Type.Origin() != Project {
		return nil
	}
	return r.walker.snapshot.Named(name)
}

func (r reflectiveCall) addKnown() {
	types, guesses := r.known()
	if r.action == deserialize && len(guesses) > 0 && r.holder.Type.Origin() == Project {
		types = append(types, slices.DeleteFunc(slices.Clone(r.walker.reflectors().writtenClasses()), func(t Type) bool { return !admits(guesses, t) })...)
	}
	if r.lacksName() {
		if r.names = slices.DeleteFunc(slices.Clone(r.names), hasHole); len(r.names) == 0 {
			return
		}
	}
	if r.action == serialize || r.action == deserialize {
		types = r.walker.withFields(types)
	}
	for _, t := range types {
		r.act(t, Reflection)
	}
}

func (r reflectiveCall) addPossible() {
	types, guesses := r.known()
	if !r.lacksName() {
		types = nil
	}
	if len(types) == 0 && len(guesses) == 0 {
		return
	}
	w := r.walker
	listed := r.holder.Type.Origin() == Project && w.givesPossible(r.isVague(guesses))
	w.Gaps.Possible = w.Gaps.Possible || r.holder.Type.Origin() == Project
	runsCode := r.action <= construct || r.action == initialize || r.action == provide
	if _, noted := w.Gaps.Reflection[r.from]; !listed && !noted && runsCode && r.only == nil && !r.collecting {
		w.Gaps.Reflection[r.from] = r.line
	}
	if !listed {
		return
	}
	r.direct = r.direct || len(r.classes.exact) == 0 // the subtypes are there already
	for _, t := range types {
		r.act(t, Possible)
	}
	if len(guesses) == 0 || r.walker.reflectors().indexing {
		return
	}
	r.direct = true // the subtypes are guessed too
	for _, t := range r.candidates(guesses) {
		if t.Origin() == Project && admits(guesses, t) {
			r.act(t, Possible)
		}
	}
}

func admits(guesses []guess, t Type) bool {
	return slices.ContainsFunc(guesses, func(g guess) bool {
		return Matches(g.pattern, t.Name()) && (g.bound == objectName || t.Extends(g.bound))
	})
}

// candidates returns classes among which are all that the guesses admit, and that
// can lead to the node wanted.
func (r reflectiveCall) candidates(guesses []guess) (types []Type) {
	w := r.walker
	switch {
	case r.action == provide:
		for _, service := range slices.Sorted(maps.Keys(w.snapshot.Providers())) {
			types = append(types, w.snapshot.Named(service)...)
		}
		return types
	case r.only != nil && !r.to.Method.Valid():
		return nil
	case r.only != nil && r.to.Method.Type.Name() != objectName:
		return w.dispatcher.descendantsOf(r.to.Method.Type)
	}
	for _, g := range guesses {
		if g.bound == objectName {
			return slices.Collect(w.snapshot.Types(Project))
		}
		types = append(types, slices.Concat(w.snapshot.Named(g.bound), w.snapshot.Descendants(g.bound))...)
	}
	return types
}

// act adds the edges for one class, of the kind Reflection or Possible.
func (r reflectiveCall) act(t Type, kind Kind) {
	switch r.action {
	case callMethod:
		r.methods(t, kind)
	case construct:
		r.construct(t, r.parameters, kind)
	case initialize:
		r.touch(t, kind)
	case readField:
		for i := range t.Class().NumFields() {
			if field := t.Class().Field(i); field.Flags().Has(segment.Static) && r.matches(field.Name()) {
				r.touch(t, kind)
			}
		}
	case provide:
		r.providers(t, kind)
	default:
		r.serialization(t, kind)
	}
}

// edge adds an edge, unless the site has one to that node. Nothing out of scope is possible.
func (r reflectiveCall) edge(to, declared Node, kind Kind) {
	if !r.added[to] && (kind != Possible || to.origin() == Project) {
		r.added[to] = true
		r.add(to, declared, cause{r.line, kind})
	}
}

// touch adds the initializers of t.
func (r reflectiveCall) touch(t Type, kind Kind) {
	if kind != Possible {
		r.initialize(t, cause{r.line, kind})
		return
	}
	for _, m := range r.walker.initializers(t) {
		if !r.implied[m.Node()] && !slices.Contains(r.walker.initializers(r.from.Method.Type), m) {
			r.edge(m.Node(), m.Node(), kind)
		}
	}
}

func (r reflection) matches(name string) bool {
	return slices.ContainsFunc(r.names, func(pattern string) bool { return Matches(pattern, name) })
}

// fits reports whether m takes the listed types. An unknown list fits every overload.
func fits(m Method, parameters []string) bool {
	return parameters == nil || slices.EqualFunc(symbol.Params(m.Descriptor()), parameters, func(name, wanted string) bool {
		return wanted == Hole || wanted == name
	})
}

func (r reflectiveCall) methods(t Type, kind Kind) {
	meant := func(m Method) bool {
		if kind == Possible && (m.Type.Origin() != Project && r.direct || !r.declared && !m.Is(segment.Public)) {
			return false
		}
		name := m.Name()
		return name != constructor && name != initializer && r.matches(name) && (!r.static || m.Is(segment.Static)) &&
			(kind != Possible || !r.direct || !r.added[m.Node()]) && fits(m, r.parameters)
	}
	for _, m := range methodsWhere(t, meant, !r.declared || r.inherited) {
		if m.Is(segment.Static) {
			r.touch(m.Type, kind)
		}
		if member := r.walker.snapshot.Model().Member(t, m); member != m.Node() {
			r.edge(member, member, kind)
		}
		for _, target := range r.overrides(t, m) {
			r.edge(target.Node(), m.Node(), kind)
		}
	}
}

// methodsNamed returns t's methods in source of that name, with the inherited
// ones if asked.
func methodsNamed(t Type, name string, inherited bool) []Method {
	return methodsWhere(t, func(m Method) bool { return m.Name() == name }, inherited)
}

func methodsWhere(t Type, accept func(Method) bool, inherited bool) (methods []Method) {
	types := []Type{t}
	if inherited {
		types = t.homeAncestry().types
	}
	for _, super := range types {
		for m := range super.Methods() {
			if !accept(m) || m.Generated() {
				continue
			}
			if super == t {
				methods = append(methods, m)
			} else if resolved, ok := t.Home().Resolve(t, m.Name(), m.Descriptor()); ok && resolved.Unbridged() == m {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

// overrides returns m and, if a call of it dispatches, what it runs on t's
// subtypes in scope.
func (r reflectiveCall) overrides(t Type, m Method) (methods []Method) {
	if !r.direct && overridable(m) && t.Origin() != JDK {
		for _, sub := range r.walker.dispatcher.descendantsOf(t) {
			if !sub.concrete() || !r.walker.walks(sub.Origin()) {
				continue
			}
			if runs, ok := sub.Runs(m); ok {
				methods = append(methods, runs)
			}
		}
	}
	if len(methods) == 0 || r.walker.snapshot.Model().proxied[t] {
		return append(methods, m)
	}
	return methods
}

func (r reflectiveCall) construct(t Type, parameters []string, kind Kind) {
	if kind == Possible && (!t.concrete() || t.Is(segment.Enum)) {
		return
	}
	made := false
	for _, m := range methodsNamed(t, constructor, false) {
		if fits(m, parameters) && (kind != Possible || r.declared || m.Is(segment.Public)) {
			made = true
			r.edge(m.Node(), m.Node(), kind)
		}
	}
	switch {
	case kind != Possible:
		r.instantiate(t, cause{r.line, kind})
	case made:
		r.touch(t, kind)
		for _, c := range r.walker.callbacksOf(t) {
			if r.walker.walksPossible() {
				r.edge(c.method.Node(), c.declared.Node(), kind)
			}
		}
	}
}

// providers follows ServiceLoader.load to the providers of a service.
func (r reflectiveCall) providers(service Type, kind Kind) {
	for _, name := range r.walker.snapshot.providersOf(service.Name()) {
		for _, provider := range r.walker.snapshot.Named(name) {
			factories := methodsNamed(provider, "provider", false)
			if len(factories) == 1 && factories[0].Is(segment.Static) {
				r.touch(provider, kind)
				r.edge(factories[0].Node(), factories[0].Node(), kind)
			} else {
				r.construct(provider, []string{}, kind)
			}
		}
	}
}

// Reflective returns the project's methods that use reflection on names that
// could not be followed. They may be synthetic.
func (s *Snapshot) Reflective() (methods []Method) {
	w := s.Walker(Options{})
	for _, at := range s.openReflection("") {
		x := expansion{walker: w, from: at.holder.Node()}
		x.reflect(at.holder, at.site, cause{})
	}
	for _, n := range slices.SortedFunc(maps.Keys(w.Gaps.Reflection), Node.Compare) {
		methods = append(methods, n.Method)
	}
	return methods
}
