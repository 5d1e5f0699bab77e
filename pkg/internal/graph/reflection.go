package graph

import (
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A reflectiveCall is one site that reaches code with no invoke instruction.
// Its edges start where the member is looked up, since the lookup's result may
// be stored and invoked anywhere.
type reflectiveCall struct {
	*expansion
	holder Method
	site   segment.Site
	args   []segment.Value // the receiver first, if there is one
	at     cause
}

const (
	className  = "java.lang.Class"
	lookupName = "java.lang.invoke.MethodHandles$Lookup"
)

// reflectiveNames are the names of the methods that isReflective accepts.
var reflectiveNames = []string{
	"forName", "getMethod", "getDeclaredMethod", "getConstructor", "getDeclaredConstructor", "newInstance", "invoke",
	"getMethods", "getDeclaredMethods", "getConstructors", "getDeclaredConstructors",
	"findVirtual", "findStatic", "findSpecial", "findConstructor", "bind", "load", "loadInstalled", "writeObject", "readObject",
}

func isReflective(ref segment.Ref) bool {
	switch ref.Owner() {
	case className, lookupName, "java.lang.reflect.Method", "java.lang.reflect.Constructor", "java.util.ServiceLoader",
		"java.io.ObjectOutputStream", "java.io.ObjectOutput", "java.io.ObjectInputStream", "java.io.ObjectInput":
		return slices.Contains(reflectiveNames, ref.Name())
	}
	return false
}

// reflect adds the edges of a reflective site, or records that it has none that
// can be known.
func (x *expansion) reflect(holder Method, site segment.Site, at cause) {
	if !isReflective(site.Ref) {
		return
	}
	r := reflectiveCall{x, holder, site, site.Arguments(), cause{at.line, Reflection}}
	if _, noted := x.walker.Gaps.Reflection[x.from]; !r.follow() && !noted && x.only == nil {
		x.walker.Gaps.Reflection[x.from] = at.line
	}
}

// follow reports whether the site's arguments say all that it can reach.
func (r reflectiveCall) follow() bool {
	name := r.site.Ref.Name()
	switch name {
	case "forName":
		return r.forName()
	case "getMethod", "getDeclaredMethod":
		return r.methods(r.arg(0), r.arg(1), r.arg(2), name == "getMethod", true)
	case "findVirtual", "findStatic", "findSpecial":
		return r.methods(r.arg(1), r.arg(2), r.arg(3), true, name == "findVirtual")
	case "bind":
		receiver := segment.Value{Kind: segment.ValueClassOf, Text: r.arg(1).Text}
		return r.methods(receiver, r.arg(2), r.arg(3), true, true)
	case "getConstructor", "getDeclaredConstructor":
		return r.constructors(r.arg(0), r.arg(1))
	case "findConstructor":
		return r.constructors(r.arg(1), r.arg(2))
	case "getMethods", "getDeclaredMethods", "getConstructors", "getDeclaredConstructors":
		return false
	case "load", "loadInstalled":
		return r.services()
	case "writeObject", "readObject":
		r.serialize(name == "writeObject")
		return true
	}
	if r.site.Ref.Owner() == className {
		return r.constructors(r.arg(0), segment.Value{Kind: segment.ValueList})
	}
	return r.arg(0).Kind == segment.ValueMember
}

func (r reflectiveCall) arg(i int) segment.Value {
	if i < len(r.args) {
		return r.args[i]
	}
	return segment.Value{}
}

// choices returns the values that value may be.
func choices(value segment.Value) []segment.Value {
	if value.Kind == segment.ValueChoice {
		return value.Items
	}
	return []segment.Value{value}
}

// classes returns the types that a Class object may stand for, and whether
// those are all.
func (r reflectiveCall) classes(value segment.Value) (types []Type, known bool) {
	known = true
	for _, choice := range choices(value) {
		t, found := r.holder.Type.Home().Type(choice.Text)
		switch {
		case choice.Kind == segment.ValueClass && found:
			types = append(types, t)
		case choice.Kind == segment.ValueClass:
		case choice.Kind == segment.ValueClassOf && found && t.Origin() != JDK:
			for _, sub := range r.walker.dispatcher.descendantsOf(t) {
				if sub.concrete() {
					types = append(types, sub)
				}
			}
		default:
			known = false
		}
	}
	return types, known
}

func (r reflectiveCall) forName() bool {
	if strings.HasPrefix(r.site.Ref.Descriptor(), "(Ljava/lang/Module;") {
		return true // this form does not initialize the class
	}
	for _, choice := range choices(r.arg(0)) {
		if choice.Kind != segment.ValueString {
			return false
		}
		if t, ok := r.holder.Type.Home().Type(choice.Text); ok {
			r.initialize(t, r.at)
		}
	}
	return true
}

// fits reports whether m takes the listed classes. An unknown list fits every
// overload, and an unknown class any parameter.
func fits(m Method, parameters segment.Value) bool {
	return parameters.Kind != segment.ValueList ||
		slices.EqualFunc(symbol.Params(m.Descriptor()), parameters.Items, func(name string, item segment.Value) bool {
			return item.Kind != segment.ValueClass || item.Text == name
		})
}

func (r reflectiveCall) methods(class, name, parameters segment.Value, inherited, virtual bool) bool {
	types, known := r.classes(class)
	seen := map[Method]bool{}
	for _, choice := range choices(name) {
		if choice.Kind != segment.ValueString {
			known = false
			continue
		}
		for _, t := range types {
			for _, m := range methodsNamed(t, choice.Text, inherited) {
				if !fits(m, parameters) {
					continue
				}
				if m.Is(segment.Static) {
					r.initialize(m.Type, r.at)
				}
				for _, target := range r.overrides(t, m, virtual) {
					if !seen[target] {
						seen[target] = true
						r.add(target.Node(), m.Node(), r.at)
					}
				}
			}
		}
	}
	return known
}

// methodsNamed returns t's methods in source of that name, with the inherited
// ones if asked.
func methodsNamed(t Type, name string, inherited bool) (methods []Method) {
	types := []Type{t}
	if inherited {
		types = t.Ancestors()
	}
	for _, super := range types {
		for m := range super.Methods() {
			if m.Name() != name || m.Generated() {
				continue
			}
			if resolved, ok := t.Home().Resolve(t, name, m.Descriptor()); ok && resolved.Unbridged() == m {
				methods = append(methods, m)
			}
		}
	}
	return methods
}

// overrides returns m and, if a call of it dispatches, what it runs on t's
// subtypes in scope.
func (r reflectiveCall) overrides(t Type, m Method, virtual bool) (methods []Method) {
	if virtual && overridable(m) && t.Origin() != JDK {
		r.walker.dispatcher.Dispatch(t, AnySubtype, func(sub Type) {
			if !sub.concrete() || !r.walker.walks(sub.Origin()) {
				return
			}
			if runs, ok := sub.Runs(m); ok {
				methods = append(methods, runs)
			}
		})
	}
	if len(methods) == 0 {
		return []Method{m}
	}
	return methods
}

func (r reflectiveCall) constructors(class, parameters segment.Value) bool {
	types, known := r.classes(class)
	for _, t := range types {
		r.construct(t, parameters)
	}
	return known
}

func (r reflectiveCall) construct(t Type, parameters segment.Value) {
	for _, m := range methodsNamed(t, constructor, false) {
		if fits(m, parameters) {
			r.add(m.Node(), m.Node(), r.at)
		}
	}
	r.instantiate(t, r.at)
}

// services follows ServiceLoader.load to the providers of its service.
func (r reflectiveCall) services() bool {
	class := r.arg(0)
	if strings.HasPrefix(r.site.Ref.Descriptor(), "(Ljava/lang/ModuleLayer;") {
		class = r.arg(1)
	}
	services, known := r.classes(class)
	for _, service := range services {
		for _, name := range r.walker.snapshot.providersOf(service.Name()) {
			for _, provider := range r.walker.snapshot.Named(name) {
				factories := methodsNamed(provider, "provider", false)
				if len(factories) == 1 && factories[0].Is(segment.Static) {
					r.initialize(provider, r.at)
					r.add(factories[0].Node(), factories[0].Node(), r.at)
				} else {
					r.construct(provider, segment.Value{Kind: segment.ValueList})
				}
			}
		}
	}
	return known
}

// serialize adds the hooks of the object written, or of the classes that the
// reading method casts to.
func (r reflectiveCall) serialize(writing bool) {
	var names []string
	hooks := readHooks
	if writing {
		hooks = writeHooks
		for _, choice := range choices(r.arg(1)) {
			if choice.Kind == segment.ValueNew || choice.Kind == segment.ValueTyped {
				names = append(names, choice.Text)
			}
		}
	} else {
		for site := range r.holder.Code().Sites() {
			if site.Op == segment.OpType && !slices.Contains(names, site.Ref.Owner()) {
				names = append(names, site.Ref.Owner())
			}
		}
	}
	seen := map[Method]bool{}
	for _, name := range names {
		types, _ := r.classes(segment.Value{Kind: segment.ValueClassOf, Text: name})
		for _, t := range types {
			for _, m := range r.walker.serializationHooks(t, hooks) {
				if !seen[m] {
					seen[m] = true
					r.add(m.Node(), m.Node(), cause{r.at.line, Callback})
				}
			}
		}
	}
}

// Reflective returns the project's methods that use reflection on names that
// are not constant. They may be synthetic.
func (s *Snapshot) Reflective() (methods []Method) {
	w := s.Walker(Options{})
	for _, name := range reflectiveNames {
		for holder, site := range s.Callsites(name) {
			x := expansion{walker: w, from: holder.Node()}
			x.reflect(holder, site, cause{})
		}
	}
	for _, n := range slices.SortedFunc(maps.Keys(w.Gaps.Reflection), Node.Compare) {
		methods = append(methods, n.Method)
	}
	return methods
}
