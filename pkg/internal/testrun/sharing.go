package testrun

import (
	"maps"
	"slices"
	"strings"
)

// A hierarchy says what a trace's names mean in the project.
type hierarchy interface {
	// ancestors returns a class and its supertypes.
	ancestors(class string) []string
	// isAmbient reports whether the objects in a class's static fields can be had
	// without naming the fields.
	isAmbient(class string) bool
}

// A sharing follows a trace in the order of time, to learn which work each test found done.
type sharing struct {
	*trace
	hierarchy
	fields map[probe]*sharedField
	// filed has each field under every class that may declare it, since code can name it
	// through a subclass.
	filed map[string]map[string][]*sharedField
	// lastRead has, by class and field, the place of the last stretch that read it.
	lastRead map[probe]int
	// basis holds what a span did itself, and all the work whose results it may have used.
	basis map[*span]set
	// ofInstances holds, by top-level class, the basis of all tests that share an instance of it.
	ofInstances map[string]set
	// ofInitializers holds the basis of each class's initializer.
	ofInitializers map[string]set
}

// A sharedField is a static field, with all that can be reached from it.
type sharedField struct {
	// work is what it took to bring it to its present state.
	work set
	// byState has that work for each earlier state. Who leaves it in one of those adds nothing.
	byState map[string]set
}

func topOf(class string) string {
	top, _, _ := strings.Cut(class, "$")
	return top
}

func (t *trace) share(h hierarchy) *sharing {
	s := &sharing{
		trace: t, hierarchy: h, fields: map[probe]*sharedField{}, filed: map[string]map[string][]*sharedField{},
		lastRead: map[probe]int{}, basis: map[*span]set{}, ofInstances: map[string]set{}, ofInitializers: map[string]set{},
	}
	for i := range t.stretches {
		s.follow(i)
	}
	s.shareInstances()
	return s
}

func (s *sharing) follow(place int) {
	now := s.stretches[place]
	hit := slices.Collect(now.hit.without(nil))
	for _, n := range hit {
		if p := s.probes[n]; p.kind == altered { // by anyone since it was last looked at
			for _, earlier := range s.stretches[s.lastRead[fieldOf(p)]:place] {
				s.field(p).work.addAll(s.withContainers(earlier.span))
			}
		}
	}
	basis := s.basis[now.span]
	basis.addAll(s.withFoundWork(now.hit))
	s.basis[now.span] = basis
	for _, n := range hit {
		switch p := s.probes[n]; p.kind {
		case read:
			s.lastRead[fieldOf(p)] = place
		case altered:
			s.field(p).work.addAll(s.withContainers(now.span))
		}
	}
	for _, n := range hit {
		if p := s.probes[n]; p.kind == changed {
			s.field(p).change(s.withContainers(now.span), now.states[n])
		}
	}
	for _, class := range now.initialized {
		all := s.ofInitializers[class]
		all.addAll(s.withFoundWork(s.initializers[class]))
		s.ofInitializers[class] = all
	}
}

// change takes the work of one who changed the field, and the state that it left, or "".
func (f *sharedField) change(work set, state string) {
	if earlier, known := f.byState[state]; known {
		f.work = slices.Clone(earlier)
		return
	}
	const maxStates = 64
	if f.work.addAll(work); state != "" && len(f.byState) < maxStates {
		f.byState[state] = slices.Clone(f.work)
	}
}

func fieldOf(p probe) probe { return probe{class: p.class, member: p.member} }

func (s *sharing) field(p probe) *sharedField {
	if f := s.fields[fieldOf(p)]; f != nil {
		return f
	}
	f := &sharedField{byState: map[string]set{}}
	s.fields[fieldOf(p)] = f
	for _, class := range s.ancestors(p.class) {
		if s.filed[class] == nil {
			s.filed[class] = map[string][]*sharedField{}
		}
		s.filed[class][p.member] = append(s.filed[class][p.member], f)
	}
	return f
}

// anyField stands for all of a class's fields, as it does for all of the JVM's properties.
const anyField = "*"

func (s *sharing) fieldsNamed(class, name string) []*sharedField {
	if name == anyField {
		return slices.Concat(slices.Collect(maps.Values(s.filed[class]))...)
	}
	return slices.Concat(s.filed[class][name], s.filed[class][anyField])
}

// withContainers returns the basis of a span and of those around it, so far.
func (s *sharing) withContainers(inner *span) (all set) {
	for ; inner != nil; inner = inner.parent {
		all.addAll(s.basis[inner])
	}
	return all
}

// withFoundWork adds to some probes the initializers of the classes that they use, and the
// work behind the fields that they read. That work already has all that it found.
func (s *sharing) withFoundWork(hit set) (all set) {
	own, seen, used := slices.Clone(hit), set{}, map[string]bool{}
	take := func(fields []*sharedField) {
		for _, f := range fields {
			all.addAll(f.work)
		}
	}
	for fresh := slices.Collect(own.without(nil)); len(fresh) > 0; fresh = slices.Collect(own.without(seen)) {
		seen.addAll(own)
		for _, n := range fresh {
			p := s.probes[n]
			if p.isCode() && used[p.class] {
				continue
			}
			for _, class := range s.ancestors(p.class) {
				if p.kind == read {
					take(s.fieldsNamed(class, p.member))
				}
				if used[class] {
					continue
				}
				used[class] = true
				own.addAll(s.initializers[class])
				if len(s.filed[class]) > 0 && s.isAmbient(class) {
					take(s.fieldsNamed(class, anyField))
				}
			}
		}
	}
	all.addAll(own)
	return all
}

// shareInstances finds the classes with a test that no constructor ran for.
func (s *sharing) shareInstances() {
	constructors, ofTops, shared := map[string]set{}, map[string]set{}, map[string]bool{}
	var everything set
	for _, span := range s.spans {
		everything.addAll(span.hit)
	}
	for n := range everything.without(nil) {
		if p := s.probes[n]; p.kind == entered && strings.HasPrefix(p.member, "<init>") {
			all := constructors[p.class]
			all.add(n)
			constructors[p.class] = all
		}
	}
	for _, span := range s.spans {
		top := topOf(span.name.Class)
		all := ofTops[top]
		all.addAll(s.withContainers(span))
		ofTops[top] = all
		for class := span.name.Class; class != ""; class = class[:max(0, strings.LastIndexByte(class, '$'))] {
			if made := constructors[class]; made != nil && !span.hit.meets(made) && !span.before.meets(made) {
				shared[top] = true
			}
		}
	}
	for top := range shared {
		s.ofInstances[top] = ofTops[top]
	}
}

// restsOn returns a test's probes, and those of all the work whose results it may use.
func (s *sharing) restsOn(test *span) set {
	all := s.withContainers(test)
	all.addAll(s.ofInstances[topOf(test.name.Class)])
	return all
}
