package graph

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A finder collects what the code of one class finds by reflection.
type finder struct {
	*findings
	walker  *Walker
	holder  Type
	added   methodSet
	proxied smallSet[Node] // the added nodes that are not plain
	only    Method         // if valid, no other is wanted
}

func (w *Walker) newFinder(holder Type) *finder {
	return &finder{findings: new(findings), walker: w, holder: holder}
}

// A reflectiveCall finds the methods for one thing that a reflective site asks for.
type reflectiveCall struct {
	*finder
	reflection
	patterns []namePattern     // beside names
	bounds   []uint32          // the hashes of those of the guesses; nil until needed
	left     map[Type][]Method // by class, its methods that are possible and have not been found
}

func (f *finder) call(asked reflection) *reflectiveCall {
	return &reflectiveCall{f, asked, patternsOf(asked.names), nil, map[Type][]Method{}}
}

func patternsOf(names []string) (patterns []namePattern) {
	for _, name := range names {
		patterns = append(patterns, patternOf(name))
	}
	return patterns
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
func (r *reflectiveCall) known() (types []Type, guesses []guess) {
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
func (r *reflectiveCall) named(name string) []Type {
	name = strings.TrimRight(name, "[]")
	if t, ok := r.holder.Home().Type(name); ok {
		return []Type{t}
	}
	if r.holder.Origin() != Project {
		return nil
	}
	return r.walker.snapshot.Named(name)
}

func (r *reflectiveCall) findKnown() {
	types, guesses := r.known()
	if r.action == deserialize && len(guesses) > 0 && r.holder.Origin() == Project {
		for _, t := range r.walker.reflectors().writtenClasses() {
			if admits(guesses, t) {
				types = append(types, t)
			}
		}
	}
	if r.lacksName() {
		if r.names = slices.DeleteFunc(slices.Clone(r.names), hasHole); len(r.names) == 0 {
			return
		}
		r.patterns = patternsOf(r.names)
	}
	if r.action == serialize || r.action == deserialize {
		types = r.walker.withFields(types)
	}
	for _, t := range types {
		r.act(t, Reflection)
	}
}

// findPossible finds the members of known classes whose names are not known. It returns what
// is left to ask of the classes that are only guessed, if that is to be listed.
func (r *reflectiveCall) findPossible() (guessed reflection, ok bool) {
	types, guesses := r.known()
	if !r.lacksName() {
		types = nil
	}
	if len(types) == 0 && len(guesses) == 0 {
		return reflection{}, false
	}
	inProject := r.holder.Origin() == Project
	r.possible = r.possible || inProject
	if !inProject || !r.walker.givesPossible(r.isVague(guesses)) {
		r.unlisted = r.unlisted || r.action <= construct || r.action == initialize || r.action == provide
		return reflection{}, false
	}
	r.direct = r.direct || len(r.classes.exact) == 0 // the subtypes are there already
	for _, t := range types {
		r.act(t, Possible)
	}
	if slices.Contains(guesses, anyClass) {
		guesses = []guess{anyClass}
	}
	r.classes, r.direct = classSet{guesses: guesses}, true // the subtypes are guessed too
	return r.reflection, len(guesses) > 0
}

// act adds the edges for one class, of the kind Reflection or Possible.
func (r *reflectiveCall) act(t Type, kind Kind) {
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

// edge records a method, unless it has been found. Nothing out of scope is possible.
func (r *reflectiveCall) edge(to, declared Node, kind Kind) {
	if r.only.Valid() && to.Method != r.only {
		return
	}
	if (kind != Possible || to.origin() == Project) && (to.isPlain() && r.added.add(to.Method) || !to.isPlain() && r.proxied.add(to)) {
		r.add(to, declared, kind)
	}
}

// touch records the initializers of t.
func (r *reflectiveCall) touch(t Type, kind Kind) {
	if kind != Possible {
		kind = Init
	}
	for _, m := range r.walker.initializers(t) {
		r.edge(m.Node(), m.Node(), kind)
	}
}

func (r reflection) matches(name string) bool {
	return slices.ContainsFunc(r.names, func(pattern string) bool { return Matches(pattern, name) })
}

// fits reports whether m takes the listed types. An unknown list fits every overload.
func fits(m Method, parameters []string) bool {
	switch {
	case parameters == nil:
		return true
	case symbol.Arity(m.Descriptor()) != len(parameters):
		return false
	}
	known := slices.ContainsFunc(parameters, func(wanted string) bool { return wanted != Hole })
	return !known || slices.EqualFunc(symbol.Params(m.Descriptor()), parameters, func(name, wanted string) bool {
		return wanted == Hole || wanted == name
	})
}

// means reports whether the site may look m up.
func (r *reflectiveCall) means(m Method, kind Kind) bool {
	row := m.row()
	if kind == Possible && !r.declared && !row.flags.Has(segment.Public) || r.static && !row.flags.Has(segment.Static) {
		return false
	}
	return m.hasNameLike(row.start, r.patterns) && !m.isConstructor() && !m.isInitializer() && fits(m, r.parameters)
}

func (r *reflectiveCall) methods(t Type, kind Kind) {
	meant := func(m Method) bool { return r.means(m, kind) }
	declaredBy := func(super Type) []Method {
		switch only := r.only; {
		case !only.Valid():
		case only.isInitializer() && super.Origin() == Project:
			return methodsOf(super, func(m Method) bool { return m.Is(segment.Static) && meant(m) })
		case super == only.Type && super.Origin() == Project && meant(only) && !only.Generated():
			return []Method{only}
		default:
			return nil
		}
		if kind != Possible || !r.direct {
			return methodsOf(super, meant)
		}
		if super == t { // It is rarely asked again.
			return methodsOf(t, func(m Method) bool { return meant(m) && !r.added.has(m) })
		}
		// Many classes inherit these, and nearly all are found with the first.
		left, known := r.left[super]
		if known && len(left) == 0 {
			return nil
		} else if !known && super.Origin() == Project {
			left = methodsOf(super, func(m Method) bool { return meant(m) && !r.added.has(m) })
		}
		if left = slices.DeleteFunc(left, r.added.has); len(left) == 0 {
			left = nil
		}
		r.left[super] = left
		return left
	}
	// Where every class is guessed, a supertype's methods are found with the supertype.
	everyClass := len(r.classes.exact)+len(r.classes.open) == 0 && slices.Contains(r.classes.guesses, anyClass)
	inherited := (!r.declared || r.inherited) && (!everyClass || r.walker.snapshot.Model().proxied[t])
	for _, m := range membersAmong(t, declaredBy, inherited) {
		if m.Is(segment.Static) {
			r.touch(m.Type, kind)
		}
		if member := r.walker.snapshot.Model().Member(t, m); member != m.Node() {
			r.edge(member, member, kind)
		}
		if r.direct {
			r.edge(m.Node(), m.Node(), kind)
			continue
		}
		for _, target := range r.overrides(t, m) {
			r.edge(target.Node(), m.Node(), kind)
		}
	}
}

// methodsNamed returns t's methods in source of that name, with the inherited
// ones if asked.
func methodsNamed(t Type, name string, inherited bool) []Method {
	return membersAmong(t, func(super Type) []Method {
		return slices.DeleteFunc(slices.Collect(super.MethodsNamed(name)), Method.Generated)
	}, inherited)
}

// methodsOf returns the methods in source that t declares and that accept takes.
func methodsOf(t Type, accept func(Method) bool) (methods []Method) {
	for m := range t.Methods() {
		if accept(m) && !m.Generated() {
			methods = append(methods, m)
		}
	}
	return methods
}

// membersAmong returns some of the methods that t declares and, if asked, those of its
// supertypes that it inherits. It appends to what declaredBy returns for t.
func membersAmong(t Type, declaredBy func(Type) []Method, inherited bool) []Method {
	methods := declaredBy(t)
	if !inherited {
		return methods
	}
	for _, super := range t.homeAncestry().types[1:] {
		for _, m := range declaredBy(super) {
			if resolved, ok := t.Home().resolveLike(t, m); ok && resolved.Unbridged() == m {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

// overrides returns m and, if a call of it dispatches, what it runs on t's
// subtypes in scope.
func (r *reflectiveCall) overrides(t Type, m Method) (methods []Method) {
	if overridable(m) && t.Origin() != JDK {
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

func (r *reflectiveCall) construct(t Type, parameters []string, kind Kind) {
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
		r.touch(t, kind)
		for _, c := range r.walker.callbacksOf(t) {
			r.add(c.method.Node(), c.declared.Node(), Callback)
		}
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
func (r *reflectiveCall) providers(service Type, kind Kind) {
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
