package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/testargs"
)

// A selection judges the tests of one classpath. A class that is not on it
// cannot run, whatever it overrides.
type selection struct {
	*Analysis
	classpath   *graph.Classpath
	onClasspath *graph.Walker // nil if no code on it has changed
	reach       graph.Reach   // from the seeds
	starters    graph.Reach   // from the code that starts a container
	scanners    graph.Reach   // from the code that reads classes
	// entered holds the affected methods that a container calls, nearest first.
	entered   []containerCall
	reflected []reflection
	reading   []reflection        // of changed code, as data
	started   map[graph.Type]bool // the test classes whose containers are noted
}

// A containerCall is a method that a container may call on an object of a class.
type containerCall struct {
	class  graph.Type
	method graph.Method
}

// selectTests returns the tests to run, those nearest to the change first.
func (a *Analysis) selectTests(ctx context.Context, tests []framework.Test, seeds []graph.Node, reach graph.Reach) (selected []Test, err error) {
	var touched *Touched
	if a.records != nil {
		touched = a.touched(seeds, reach)
	}
	selections, judged := map[*graph.Classpath]*selection{}, make([]Test, len(tests))
	for i, test := range tests {
		cp := test.Class.Home()
		if selections[cp] == nil {
			if selections[cp], err = a.newSelection(ctx, cp, seeds); err != nil {
				return nil, err
			}
		}
		verdict := Unrecorded
		if a.records != nil {
			verdict = a.records.Judge(test, touched)
		}
		judged[i].Test = test
		judged[i].Reason, judged[i].Why = selections[cp].judge(test, verdict)
	}
	addDependencies(judged)
	a.markExcluded(judged)
	selected = slices.DeleteFunc(judged, func(test Test) bool { return test.Reason == "" })
	a.noteUnknown(selected)
	slices.SortStableFunc(selected, func(a, b Test) int {
		return cmp.Or(cmp.Compare(slices.Index(reasons, a.Reason), slices.Index(reasons, b.Reason)), cmp.Compare(len(a.Why), len(b.Why)),
			cmp.Compare(a.Class.Name(), b.Class.Name()), cmp.Compare(a.Name(), b.Name()))
	})
	return selected, nil
}

// addDependencies selects the tests that start from what a selected one leaves
// behind, and then all that these need.
func addDependencies(tests []Test) {
	selected := func(i int) bool { return tests[i].Reason != "" }
	for more := true; more; {
		more = false
		for i := range tests {
			if !selected(i) && slices.ContainsFunc(tests[i].Needs, selected) {
				tests[i].Reason, more = Depends, true
			}
		}
	}
	var require func(i int)
	require = func(i int) {
		for _, needed := range tests[i].Needs {
			if !selected(needed) {
				tests[needed].Reason = Depends
				require(needed)
			}
		}
	}
	for i := range tests {
		if selected(i) {
			require(i)
		}
	}
}

// markExcluded marks the selected tests that the build does not hand to a runner,
// and selects the suites that may run them.
func (a *Analysis) markExcluded(tests []Test) {
	isExcluded := testargs.Excluded(a.state.Model)
	var classes []graph.Type
	for i, test := range tests {
		if test.Reason == "" && !test.Suite {
			continue
		}
		tests[i].Excluded = isExcluded(describe(a.state, test.Test))
		if tests[i].Excluded && test.Reason != "" && !slices.Contains(classes, test.Top) {
			classes = append(classes, test.Top)
		}
	}
	inSuites := false
	for i, test := range tests {
		if test.Suite && !test.Excluded && slices.ContainsFunc(classes, test.Class.Home().Holds) {
			tests[i].Reason, inSuites = cmp.Or(test.Reason, Depends), true
		}
	}
	if len(classes) == 0 || inSuites {
		return
	}
	var names []string
	for _, class := range classes {
		names = append(names, class.Name())
	}
	a.notes = append(a.notes, notice.Notef("excluded-tests", "The build does not run some selected tests, so the arguments leave them out: %s.", notice.Some(names)))
}

func (a *Analysis) noteUnknown(selected []Test) {
	names := map[string]bool{}
	for _, test := range selected {
		if test.Reason == Unmodelled && test.Unknown != "" {
			names[test.Unknown] = true
		}
	}
	if len(names) > 0 {
		a.notes = append(a.notes, notice.Notef("unmodelled-tests", "Some tests are selected for any change to code that they can see, since they use %s.",
			notice.Some(slices.Sorted(maps.Keys(names)))))
	}
}

func (a *Analysis) newSelection(ctx context.Context, cp *graph.Classpath, seeds []graph.Node) (*selection, error) {
	versioned := a.versionedBeside(cp)
	absent := func(n graph.Node) bool {
		return n.Type().Valid() && !cp.Holds(n.Type()) && !slices.Contains(versioned, n.Type().Root())
	}
	seeds = slices.DeleteFunc(slices.Clone(seeds), absent)
	s := &selection{Analysis: a, classpath: cp, started: map[graph.Type]bool{}}
	if len(seeds)+len(a.changedWiring)+len(a.rewired)+len(a.lost)+len(a.editedRoots)+len(a.readings) == 0 {
		return s, nil
	}
	s.onClasspath = a.walker.Upward(absent, a.unmodelledCallers)
	var err error
	if s.reach, err = s.onClasspath.Reach(ctx, seeds, graph.ToCallers); err != nil {
		return nil, err
	}
	if s.starters, err = s.callersOf(ctx, framework.Starters(a.state.Graph)); err != nil {
		return nil, err
	}
	if s.scanners, err = s.callersOf(ctx, a.libraryUse().Scanners); err != nil {
		return nil, err
	}
	distances := map[graph.Method]int{}
	for _, call := range a.containerCalls() {
		if s.reach.Has(call.method.Node()) {
			s.entered, distances[call.method] = append(s.entered, call), s.reach.Distance(call.method.Node())
		}
	}
	slices.SortFunc(s.entered, func(a, b containerCall) int {
		return cmp.Or(cmp.Compare(distances[a.method], distances[b.method]), a.method.Node().Compare(b.method.Node()))
	})
	for _, m := range s.inTemplates(s.reach) {
		s.entered = append(s.entered, containerCall{m.Type, m})
	}
	for _, way := range a.readings {
		r, err := s.reflectionOf(ctx, way.Reflectors, func() []graph.Method { return way.Holders })
		if err != nil {
			return nil, err
		}
		s.reading = append(s.reading, r)
	}
	s.reflected, err = s.reflections(ctx)
	return s, err
}

func (s *selection) callersOf(ctx context.Context, methods []graph.Method) (graph.Reach, error) {
	return s.onClasspath.Reach(ctx, s.walker.NodesFor(methods...), graph.ToCallers)
}

func (a *Analysis) findContainerCalls() (calls []containerCall) {
	for _, entry := range a.state.Graph.Model().EntryPoints() {
		if !isOfTests(entry) && entry.Kind != framework.KindMain {
			// One entry point stands for all the classes that inherit its method.
			calls = append(calls, containerCall{entry.Method.Type, entry.Method})
		}
	}
	for _, managed := range a.managed() {
		for _, m := range managed.Methods {
			calls = append(calls, containerCall{managed.Type, m})
		}
	}
	return calls
}

// nearest returns the method with the shortest chain, if the walk reached any.
func nearest(reach graph.Reach, methods []graph.Method) (best graph.Method) {
	for _, m := range methods {
		if reach.Has(m.Node()) && (!best.Valid() || reach.Distance(m.Node()) < reach.Distance(best.Node())) {
			best = m
		}
	}
	return best
}

// judge returns why a test must run, or no reason. A record stands in for the walk,
// but says nothing of what is read and not run.
func (s *selection) judge(test framework.Test, verdict Verdict) (Reason, []graph.Edge) {
	var run []graph.Method
	if s.onClasspath != nil {
		run = slices.Concat([]graph.Method{test.Method}, test.Fixtures, test.Given(s.walker))
	}
	if nearest(s.starters, run).Valid() {
		test.Context, test.LeavesOut = true, nil
	}
	s.noteReached(test, run)
	self := test.Method.Node()
	switch {
	case s.assumed[self]:
		return Widened, nil
	case s.seeds[self]:
		return Changed, nil
	case verdict == Affected:
		return Recorded, s.reach.Chain(self)
	}
	if verdict == Unrecorded {
		if reason, m, reach := s.byWalk(test, run); reason != "" {
			return reason, chainVia(test.Method, graph.Kind(reason), m, reach)
		}
	}
	scanner := nearest(s.scanners, run)
	switch {
	case test.Context && (s.sees(s.changedWiring, test) || s.holdsRewired(test)):
		return Context, nil
	case scanner.Valid() && s.sees(s.editedRoots, test):
		return Unmodelled, chainVia(test.Method, graph.Kind(Fixture), scanner, s.scanners)
	case test.Unknown != "" && s.sees(s.editedRoots, test):
		return Unmodelled, nil
	case verdict == Unrecorded && slices.ContainsFunc(s.reading, func(r reflection) bool { return r.reflectorAmong(run).Valid() }):
		return Changed, nil
	case s.runAll, s.sees(s.widened, test), verdict == Unrecorded && s.sees(s.widenedForFile, test), s.seesDoubt(s.state.CompilationOf(test.Class.Root())):
		return Widened, nil
	}
	return "", nil
}

// noteReached records where a test enters the code that leads to the change.
func (s *selection) noteReached(test framework.Test, run []graph.Method) {
	for _, m := range run {
		s.runByTests[m] = true
	}
	if test.Context && !s.started[test.Class] {
		for _, call := range s.entered {
			s.runByTests[call.method] = s.runByTests[call.method] || !leavesOut(test, call.class)
		}
		s.started[test.Class] = true
	}
	for i, r := range s.reflected {
		if len(r.classes) > 0 && r.reflectorAmong(run).Valid() {
			for _, t := range r.classes {
				s.reflectedByTests[t] = true
			}
			s.reflected[i].classes = nil
		}
	}
}

// byWalk returns how a test comes to run a seed, with the method at which a chain starts.
func (s *selection) byWalk(test framework.Test, run []graph.Method) (Reason, graph.Method, graph.Reach) {
	if s.reach.Has(test.Method.Node()) {
		return Calls, test.Method, s.reach
	}
	if fixture := nearest(s.reach, run); fixture.Valid() {
		return Fixture, fixture, s.reach
	}
	if test.Context {
		for _, call := range s.entered {
			if !leavesOut(test, call.class) {
				return Context, call.method, s.reach
			}
		}
	}
	for _, r := range s.reflected {
		if reflector := r.reflectorAmong(run); reflector.Valid() {
			return Reflection, reflector, r.reflects
		}
	}
	return "", graph.Method{}, graph.Reach{}
}

// leavesOut reports whether a test's container makes no object of a class.
func leavesOut(test framework.Test, class graph.Type) bool {
	return test.LeavesOut[class] && !slices.ContainsFunc(class.Descendants(), func(sub graph.Type) bool { return !test.LeavesOut[sub] })
}

func (s *selection) holdsRewired(test framework.Test) bool {
	for t := range s.rewired {
		if s.seesRoot(t.Root(), test) && !leavesOut(test, t) {
			return true
		}
	}
	return false
}

func (s *selection) sees(roots map[*graph.Root]bool, test framework.Test) bool {
	for root := range roots {
		if s.seesRoot(root, test) {
			return true
		}
	}
	return false
}

// seesRoot reports whether a root is on the classpath. Where all code is on one, a
// module's tests are still its own.
func (s *selection) seesRoot(root *graph.Root, test framework.Test) bool {
	return s.classpath.HoldsRoot(root) && (s.state.Model.FlatPath == nil || !root.Test || root == test.Class.Root())
}
