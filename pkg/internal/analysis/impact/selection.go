package impact

import (
	"cmp"
	"context"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// A selection judges the tests of one classpath. A class that is not on it
// cannot run, whatever it overrides.
type selection struct {
	*Analysis
	classpath   *graph.Classpath
	onClasspath *graph.Walker
	reach       graph.Reach // from the seeds
	starters    graph.Reach // from the code that starts a container
	// entered is the affected method that a container calls by the shortest
	// chain, if there is one.
	entered   graph.Method
	reflected []reflection
}

func (a *Analysis) selectTests(ctx context.Context, tests []framework.Test, seeds []graph.Node) (selected []Test, err error) {
	selections := map[*graph.Classpath]*selection{}
	for _, test := range tests {
		cp := test.Class.Home()
		if selections[cp] == nil {
			if selections[cp], err = a.newSelection(ctx, cp, seeds); err != nil {
				return nil, err
			}
		}
		if reason, why := selections[cp].judge(test); reason != "" {
			selected = append(selected, Test{test, reason, why})
		}
	}
	slices.SortStableFunc(selected, func(a, b Test) int {
		return cmp.Or(cmp.Compare(a.Class.Name(), b.Class.Name()), cmp.Compare(a.Method.Name(), b.Method.Name()))
	})
	return selected, nil
}

func (a *Analysis) newSelection(ctx context.Context, cp *graph.Classpath, seeds []graph.Node) (*selection, error) {
	absent := func(n graph.Node) bool { return n.Type().Valid() && !cp.Holds(n.Type()) }
	seeds = slices.DeleteFunc(slices.Clone(seeds), absent)
	s := &selection{Analysis: a, classpath: cp}
	if len(seeds) == 0 && len(a.changedWiring) == 0 && len(a.lost) == 0 {
		return s, nil
	}
	s.onClasspath = a.state.Graph.Walker(graph.Options{Safe: true, Possible: graph.WalkConfined, Skip: absent, Remember: true})
	var err error
	if s.reach, err = s.onClasspath.Reach(ctx, seeds, graph.ToCallers); err != nil {
		return nil, err
	}
	if s.starters, err = s.onClasspath.Reach(ctx, a.walker.NodesFor(framework.Starters(a.state.Graph)...), graph.ToCallers); err != nil {
		return nil, err
	}
	var called []graph.Method
	for _, entry := range a.state.Graph.Model().EntryPoints() {
		if !isOfTests(entry) && entry.Kind != framework.KindMain {
			called = append(called, entry.Method)
		}
	}
	for _, managed := range a.managed {
		called = append(called, managed.Methods...)
	}
	slices.SortFunc(called, func(a, b graph.Method) int { return a.Node().Compare(b.Node()) })
	s.entered = nearest(s.reach, called)
	s.reflected, err = s.reflections(ctx)
	return s, err
}

// nearest returns the method with the shortest chain, if the walk reached any.
func nearest(reach graph.Reach, methods []graph.Method) (best graph.Method) {
	for _, m := range methods {
		if reach.Has(m.Node()) && (!best.Valid() || len(reach.Chain(m.Node())) < len(reach.Chain(best.Node()))) {
			best = m
		}
	}
	return best
}

// judge returns why a test must run, or no reason.
func (s *selection) judge(test framework.Test) (Reason, []graph.Edge) {
	self := test.Method.Node()
	via := func(reason Reason, m graph.Method, reach graph.Reach) (Reason, []graph.Edge) {
		return reason, chainVia(test.Method, graph.Kind(reason), m, reach)
	}
	if s.onClasspath != nil {
		run := slices.Concat([]graph.Method{test.Method}, test.Fixtures, s.given(test))
		switch fixture := nearest(s.reach, run); {
		case s.assumed[self]:
			return Widened, nil
		case s.seeds[self]:
			return Changed, nil
		case s.reach.Has(self):
			return via(Calls, test.Method, s.reach)
		case fixture.Valid():
			return via(Fixture, fixture, s.reach)
		case !test.Context && !nearest(s.starters, run).Valid():
		case s.entered.Valid():
			return via(Context, s.entered, s.reach)
		case s.sees(s.changedWiring, test):
			return Context, nil
		}
		for _, r := range s.reflected {
			if reflector := nearest(r.reflects, run); reflector.Valid() && nearest(r.holds, run).Valid() {
				return via(Reflection, reflector, r.reflects)
			}
		}
	}
	if s.runAll || s.sees(s.widened, test) || s.seesDoubt(s.state.CompilationOf(test.Class.Root())) {
		return Widened, nil
	}
	return "", nil
}

// sees reports whether one of the roots is on the classpath. Where all code is on
// one, a module's tests are still its own.
func (s *selection) sees(roots map[*graph.Root]bool, test framework.Test) bool {
	for root := range roots {
		if s.classpath.HoldsRoot(root) && (s.state.Model.FlatPath == nil || !root.Test || root == test.Class.Root()) {
			return true
		}
	}
	return false
}

// given returns what runs when the runner or an extension makes objects for a
// test: of its parameters' types, its annotated fields' types, and the classes
// that its annotations name.
func (s *selection) given(test framework.Test) (methods []graph.Method) {
	names := symbol.ClassesIn(test.Method.Descriptor())
	annotated := slices.Clone(test.Method.Code().Annotations())
	for _, t := range slices.Concat(test.Class.Ancestors(), test.Top.Ancestors()) {
		if t.Origin() != graph.Project {
			continue
		}
		annotated = append(annotated, t.Class().Annotations()...)
		for i := range t.Class().NumFields() {
			if field := t.Class().Field(i); len(field.Annotations()) > 0 {
				names = append(names, symbol.ClassesIn(field.Descriptor())...)
			}
		}
	}
	for _, annotation := range annotated {
		names = annotation.AppendTypes(names)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if t, ok := s.classpath.Type(name); ok && t.Origin() == graph.Project {
			methods = append(methods, s.walker.Implied(t)...)
		}
	}
	return methods
}
