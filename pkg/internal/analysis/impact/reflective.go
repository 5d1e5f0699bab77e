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
	holds, reflects graph.Reach
}

// reflections returns the two ways: the project's own reflection, which may
// call any method, and that of a library, which goes by properties.
func (s *selection) reflections(ctx context.Context) ([]reflection, error) {
	anyMethod := maps.Clone(s.lost)
	for n := range s.reach.Nodes {
		if m := n.Method; m.Valid() && n.Lambda == "" && m.Type.Origin() == graph.Project && !s.isTest([]graph.Method{m}) {
			anyMethod[m.Type] = true
		}
	}
	var found []reflection
	for _, way := range []struct {
		classes    []graph.Type
		reflectors func() []graph.Method
	}{
		{slices.Collect(maps.Keys(anyMethod)), s.state.Graph.Reflective},
		{slices.Collect(maps.Keys(s.affectedProperties(s.reach))), s.libraryReflectors},
	} {
		if len(way.classes) == 0 {
			continue
		}
		reflectors := way.reflectors()
		if len(reflectors) == 0 {
			continue
		}
		var r reflection
		var err error
		if r.reflects, err = s.onClasspath.Reach(ctx, s.walker.NodesFor(reflectors...), graph.ToCallers); err != nil {
			return nil, err
		}
		if r.holds, err = s.onClasspath.Reach(ctx, s.walker.NodesFor(s.holders(way.classes)...), graph.ToCallers); err != nil {
			return nil, err
		}
		found = append(found, r)
	}
	return found, nil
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
			for holder, site := range a.state.Graph.Mentions(t.Name()) {
				if site.Op == segment.OpClass || site.Op == segment.OpName {
					methods = append(methods, holder)
				}
			}
		}
	}
	return methods
}

func isProperty(m graph.Method) bool {
	name := m.Name()
	if name == symbol.Constructor || len(m.Code().Annotations()) > 0 {
		return true
	}
	return !m.Is(segment.Static) && (isAccessorName(name) || m.Type.Is(segment.Record) && strings.HasPrefix(m.Descriptor(), "()"))
}

func isAccessorName(name string) bool { return hasAnyPrefix(name, "get", "set", "is") }

// affectedProperties returns the classes whose mapping may run an affected
// method, each with one such method. Mapping an object maps those in its fields.
func (a *Analysis) affectedProperties(reach graph.Reach) map[graph.Type]graph.Method {
	classes := map[graph.Type]graph.Method{}
	var queue []graph.Type
	for _, n := range slices.SortedFunc(maps.Keys(reach.Nodes), graph.Node.Compare) {
		m := n.Method
		if m.Valid() && n.Lambda == "" && m.Type.Origin() == graph.Project && !classes[m.Type].Valid() && isProperty(m) && !a.isTest([]graph.Method{m}) {
			classes[m.Type] = m
			queue = append(queue, m.Type)
		}
	}
	if len(queue) == 0 {
		return nil
	}
	owners := map[string][]graph.Type{}
	for t := range a.state.Graph.Types(graph.Project) {
		for i := range t.Class().NumFields() {
			// What is injected into a component is not mapped with it.
			if field := t.Class().Field(i); !field.Flags().Has(segment.Static|segment.Synthetic) && a.managed[t].Role != framework.Component {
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

// libraryReflectors returns the project's methods that hand an object or a class
// to a library that may read or set its properties.
func (a *Analysis) libraryReflectors() (methods []graph.Method) {
	for t := range a.state.Graph.Types(graph.Project) {
		for m := range t.Methods() {
			for site := range m.Code().Sites() {
				if framework.MayReflect(t.Home(), site.Ref) {
					methods = append(methods, m)
					break
				}
			}
		}
	}
	return methods
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
