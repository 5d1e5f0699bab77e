package impact

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A reflection is one way in which code runs methods that it does not name. It
// takes two things: getting hold of a class or an object, and reflecting. A test
// that does both, for a class with an affected method, may run that method.
type reflection struct {
	holds    *graph.Reach // nil if the reflecting code finds the class itself
	reflects graph.Reach
	classes  []graph.Type
}

// reflectorAmong returns the method by which code that runs some comes to reflect in this way, if it does.
func (r reflection) reflectorAmong(run []graph.Method) graph.Method {
	if r.holds != nil && !nearest(*r.holds, run).Valid() {
		return graph.Method{}
	}
	return nearest(r.reflects, run)
}

// reflectionOf finds the code that comes to reflect, and if there is any, the code that comes to hold.
func (s *selection) reflectionOf(ctx context.Context, reflectors []graph.Method, holders func() []graph.Method) (r reflection, err error) {
	if r.reflects, err = s.callersOf(ctx, reflectors); err == nil && len(r.reflects.Nodes) > 0 {
		r.holds = new(graph.Reach)
		*r.holds, err = s.callersOf(ctx, holders())
	}
	return r, err
}

// reflections returns the ways that can lead to an affected method.
func (s *selection) reflections(ctx context.Context) (found []reflection, err error) {
	add := func(classes []graph.Type, reflectors func() []graph.Method) {
		if len(classes) == 0 || err != nil {
			return
		}
		var r reflection
		if r, err = s.reflectionOf(ctx, reflectors(), func() []graph.Method { return s.holders(classes) }); r.holds != nil {
			r.classes = classes
			found = append(found, r)
		}
	}
	affected, use := s.affectedMethods(s.reach), s.libraryUse()

	classes, guessers := s.guessedAt(affected)
	add(classes, func() []graph.Method { return guessers })
	add(slices.Collect(maps.Keys(s.lost)), s.reflective)
	add(withOuters(initializedBy(affected)), s.fieldReaders)
	add(slices.Collect(maps.Keys(s.reshaped)), func() []graph.Method { return use.Listers })
	add(slices.Collect(maps.Keys(s.affectedProperties(s.reach))), func() []graph.Method { return use.Reflectors })

	names, vendors := map[string]bool{}, map[string]bool{}
	for _, m := range affected {
		names[m.Name()] = true
		if annotation := framework.MayCallBecause(m); annotation != "" && len(s.state.Graph.Model().EntryPointsOf(m)) == 0 {
			vendors[framework.Vendor(annotation)] = true
		}
	}
	if len(names) > 0 {
		evaluators, written := s.evaluatorsOf(names)
		add(typesOf(affected, func(m graph.Method) bool { return written[m.Name()] }), func() []graph.Method { return evaluators })
	}
	add(typesOf(s.inTemplates(s.reach), func(graph.Method) bool { return true }), func() []graph.Method { return use.Reflectors })

	// The library that declares an annotation may search for what bears it.
	var searchers []graph.Method
	for vendor := range vendors {
		searchers = append(searchers, use.ByVendor[vendor]...)
	}
	if len(searchers) > 0 && err == nil {
		r := reflection{classes: typesOf(affected, func(m graph.Method) bool { return framework.MayCallBecause(m) != "" })}
		r.reflects, err = s.callersOf(ctx, searchers)
		found = append(found, r)
	}
	return found, err
}

// affectedMethods returns, sorted, the project's methods that a walk reached, but for tests.
func (a *Analysis) affectedMethods(reach graph.Reach) (methods []graph.Method) {
	for _, n := range slices.SortedFunc(maps.Keys(reach.Nodes), graph.Node.Compare) {
		if m := n.Method; m.Valid() && n.Lambda() == "" && m.Type.Origin() == graph.Project && !a.isTest([]graph.Method{m}) {
			methods = append(methods, m)
		}
	}
	return methods
}

// initializedBy returns the classes whose initializers are among some methods. Reflection
// can read their fields with no call of any code.
func initializedBy(methods []graph.Method) []graph.Type { return typesOf(methods, isInitializer) }

func isInitializer(m graph.Method) bool { return m.Name() == symbol.ClassInitializer }

// withOuters adds the classes that some are members of.
func withOuters(inner []graph.Type) (classes []graph.Type) {
	for _, t := range inner {
		classes = append(classes, t)
		if outer, ok := t.Home().Type(t.Class().Outer()); ok {
			classes = append(classes, outer)
		}
	}
	return classes
}

// findFieldReaders returns the code that looks a field up by reflection, or may have a library do so.
func (a *Analysis) findFieldReaders() []graph.Method {
	methods := slices.Clone(a.libraryUse().Reflectors)
	for _, name := range []string{"getField", "getFields", "getDeclaredField", "getDeclaredFields", "findStaticGetter", "findStaticVarHandle"} {
		for holder := range a.state.Graph.Callsites(name) {
			if holder.Type.Origin() == graph.Project {
				methods = append(methods, holder)
			}
		}
	}
	return methods
}

func typesOf(methods []graph.Method, keep func(graph.Method) bool) (types []graph.Type) {
	for _, m := range methods {
		if keep(m) {
			types = append(types, m.Type)
		}
	}
	return slices.Compact(types)
}

// guessedAt returns the project's reflection that knows neither a class nor a name, and
// whose kind and arity fit one of the methods, with the classes of those methods. The
// walk has passed all other reflection.
func (s *selection) guessedAt(methods []graph.Method) (classes []graph.Type, reflectors []graph.Method) {
	if len(methods) == 0 || len(s.reflective()) == 0 {
		return nil, nil
	}
	found := map[graph.Method]bool{}
	guessed := map[graph.Type]bool{}
	classes = typesOf(methods, func(m graph.Method) bool {
		isNews := func(caller graph.Node) bool {
			return (!guessed[m.Type] || !found[caller.Body()]) && !s.reach.Has(caller)
		}
		for edge := range s.guessing.ReflectiveCallers(m, isNews) {
			if edge.Kind == graph.Possible {
				found[edge.From.Body()], guessed[m.Type] = true, true
			}
		}
		return guessed[m.Type]
	})
	return classes, slices.Collect(maps.Keys(found))
}

// holders returns the code that gets hold of one of the classes: their
// constructors, and wherever their class or its name is written.
func (a *Analysis) holders(classes []graph.Type) (methods []graph.Method) {
	for _, class := range classes {
		for _, t := range class.Descendants() {
			for m := range t.Methods() {
				if m.Name() == symbol.Constructor {
					methods = append(methods, m)
				}
			}
			methods = append(methods, a.namers(t)...)
		}
	}
	return methods
}

// namers returns the code in which t's class or its name is written.
func (a *Analysis) namers(t graph.Type) (methods []graph.Method) {
	for holder, site := range a.state.Graph.Mentions(t.Name()) {
		if site.Op == segment.OpClass || site.Op == segment.OpName {
			methods = append(methods, holder)
		}
	}
	return methods
}

func isAccessorName(name string) bool { return hasAnyPrefix(name, "get", "set", "is") }

// affectedProperties returns the classes whose mapping may run an affected
// method, each with one such method. Mapping an object maps those in its fields.
func (a *Analysis) affectedProperties(reach graph.Reach) map[graph.Type]graph.Method {
	classes := map[graph.Type]graph.Method{}
	var queue []graph.Type
	for _, m := range a.affectedMethods(reach) {
		if !classes[m.Type].Valid() && framework.MayBeProperty(m) {
			classes[m.Type] = m
			queue = append(queue, m.Type)
		}
	}
	if len(queue) == 0 {
		return nil
	}
	owners, components := map[string][]graph.Type{}, framework.Components(a.state.Graph)
	for t := range a.state.Graph.Types(graph.Project) {
		for i := range t.Class().NumFields() {
			// What is injected into a component is not mapped with it.
			if field := t.Class().Field(i); !field.Flags().Has(segment.Static|segment.Synthetic) && !components[t] {
				for _, name := range symbol.ClassesIn(field.Descriptor() + field.Signature()) {
					owners[name] = append(owners[name], t)
				}
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, owner := range owners[queue[0].Name()] {
			if !classes[owner].Valid() {
				classes[owner] = classes[queue[0]]
				queue = append(queue, owner)
			}
		}
	}
	return classes
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
