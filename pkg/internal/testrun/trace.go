package testrun

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// A set holds small numbers.
type set []uint64

func (s *set) grow(words int) { *s = append(*s, make(set, max(0, words-len(*s)))...) }

func (s *set) add(n int) {
	s.grow(n/64 + 1)
	(*s)[n/64] |= 1 << (n % 64)
}

func (s *set) addAll(other set) {
	s.grow(len(other))
	for i, word := range other {
		(*s)[i] |= word
	}
}

func (s set) meets(other set) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

// without yields the members that another set lacks.
func (s set) without(other set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			if i < len(other) {
				word &^= other[i]
			}
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// The kinds of probe.
const (
	entered = "m" // a method
	read    = "r" // a static field
	changed = "w" // the field, or anything that can be reached from it
	altered = "u" // the same, at some time before this
	escaped = "x" // a process was started
	opened  = "f" // a resource, which has no class
	kept    = "k" // the same by a library, which may keep it for other tests
)

type probe struct{ kind, class, member string }

// A span is the time of a test, or of a container of tests such as a class.
type span struct {
	name   Name // empty for a container
	parent *span
	// hit holds a test's probes, or those of a container outside its children. before
	// holds those since the event before its start.
	hit, before set
}

// A trace is what the agent wrote of one JVM. Its lines have fields between tabs:
//
//	KIND CLASS MEMBER  declares the next probe
//	+ PROBE...         these were hit since the line before
//	> CLASS METHOD, <  a test or a container begins, or ends
//	{ CLASS, } CLASS   a class initializer does
//	! CAUSE            the trace cannot be trusted
type trace struct {
	probes []probe
	spans  []*span // the first is the JVM's
	// initializers holds the probes that were hit while each class's ran.
	initializers map[string]set
	spoiled      string
}

func parseTrace(text string) *trace {
	t := &trace{spans: []*span{{}}, initializers: map[string]set{}}
	var initializing []string
	var recent set
	now, depth := t.spans[0], 0 // What begins within a test is part of it, and only counted.
	for line := range strings.Lines(text) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		switch kind := fields[0]; {
		case !strings.HasSuffix(line, "\n"): // The JVM ended while it wrote.
		case kind == "+":
			var hit set
			for _, field := range fields[1:] {
				n, err := strconv.Atoi(field)
				if err != nil || n < 0 || n >= len(t.probes) {
					return &trace{probes: t.probes, spoiled: "the trace is damaged"}
				}
				hit.add(n)
			}
			now.hit.addAll(hit)
			recent.addAll(hit)
			for _, class := range initializing {
				all := t.initializers[class]
				all.addAll(hit)
				t.initializers[class] = all
			}
		case kind == ">" && now.name != Name{}:
			depth++
		case kind == ">" && len(fields) == 3:
			now = &span{name: Name{fields[1], methodOf(fields[2])}, parent: now, before: recent}
			t.spans, recent = append(t.spans, now), nil
		case kind == "<" && depth > 0:
			depth--
		case kind == "<" && now.parent != nil:
			now, recent = now.parent, nil
		case kind == "{" && len(fields) == 2:
			initializing = append(initializing, strings.ReplaceAll(fields[1], "/", "."))
		case kind == "}" && len(fields) == 2:
			if i := slices.Index(initializing, strings.ReplaceAll(fields[1], "/", ".")); i >= 0 {
				initializing = slices.Delete(initializing, i, i+1)
			}
		case kind == "!":
			t.spoiled = strings.Join(fields[1:], " ")
		case len(fields) == 3 && slices.Contains([]string{entered, read, changed, altered, escaped, opened, kept}, kind):
			t.probes = append(t.probes, probe{kind, fields[1], fields[2]})
		default:
			t.spoiled = "the trace is damaged"
		}
	}
	if now.parent != nil {
		t.spoiled = cmp.Or(t.spoiled, "a JVM ended during a test")
	}
	return t
}

// withContainers returns a span's probes, with the set-up and tear-down around it.
func (s *span) withContainers() (all set) {
	for ; s != nil; s = s.parent {
		all.addAll(s.hit)
	}
	return all
}

// A hierarchy says what a trace's names mean in the project.
type hierarchy interface {
	// ancestors returns a class and its supertypes.
	ancestors(class string) []string
	// isAmbient reports whether the objects in a class's static fields can be had
	// without naming the fields.
	isAmbient(class string) bool
}

// A sharing holds the work that each test may have left for others.
type sharing struct {
	*trace
	hierarchy
	// left holds, by class and field, all that was done by those who changed it.
	left map[string]map[string]set
	// ofInstances holds, by top-level class, all that was done by tests that share an
	// instance of it.
	ofInstances map[string]set
}

func topOf(class string) string {
	top, _, _ := strings.Cut(class, "$")
	return top
}

func (t *trace) share(h hierarchy) *sharing {
	s := &sharing{trace: t, hierarchy: h, left: map[string]map[string]set{}, ofInstances: map[string]set{}}
	var everything set
	constructors, ofTops, sharesInstance := map[string]set{}, map[string]set{}, map[string]bool{}
	for _, span := range t.spans {
		everything.addAll(span.hit)
	}
	for n := range everything.without(nil) {
		if p := t.probes[n]; p.kind == entered && strings.HasPrefix(p.member, "<init>") {
			all := constructors[p.class]
			all.add(n)
			constructors[p.class] = all
		}
	}
	for _, span := range t.spans {
		done := span.withContainers()
		for n := range span.hit.without(nil) {
			if p := t.probes[n]; p.kind == changed {
				s.leave(p, done)
			} else if p.kind == altered {
				s.leave(p, everything)
			}
		}
		top := topOf(span.name.Class)
		all := ofTops[top]
		all.addAll(done)
		ofTops[top] = all
		for class := span.name.Class; class != ""; class = class[:max(0, strings.LastIndexByte(class, '$'))] {
			if made := constructors[class]; made != nil && !span.hit.meets(made) && !span.before.meets(made) {
				sharesInstance[top] = true
			}
		}
	}
	for top := range sharesInstance {
		s.ofInstances[top] = ofTops[top]
	}
	return s
}

// leave files work under every class that may declare a field, since code can name
// it through a subclass.
func (s *sharing) leave(field probe, work set) {
	for _, class := range s.ancestors(field.class) {
		if s.left[class] == nil {
			s.left[class] = map[string]set{}
		}
		all := s.left[class][field.member]
		all.addAll(work)
		s.left[class][field.member] = all
	}
}

// restsOn returns a test's probes, and those of all the work whose results it may use.
func (s *sharing) restsOn(test *span) set {
	all, seen, used := test.withContainers(), set{}, map[string]bool{}
	all.addAll(s.ofInstances[topOf(test.name.Class)])
	for {
		fresh := slices.Collect(all.without(seen))
		if len(fresh) == 0 {
			return all
		}
		seen.addAll(all)
		for _, n := range fresh {
			p := s.probes[n]
			if p.kind == entered && used[p.class] {
				continue
			}
			for _, class := range s.ancestors(p.class) {
				if p.kind == read {
					all.addAll(s.left[class][p.member])
				}
				if used[class] {
					continue
				}
				used[class] = true
				all.addAll(s.initializers[class])
				if len(s.left[class]) > 0 && s.isAmbient(class) {
					for _, work := range s.left[class] {
						all.addAll(work)
					}
				}
			}
		}
	}
}
