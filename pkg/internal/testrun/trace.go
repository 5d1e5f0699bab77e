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
	entered  = "m" // a method
	branched = "b" // a stretch of one, which has a number after its member
	read     = "r" // a static field
	changed  = "w" // the field, or anything that can be reached from it
	altered  = "u" // the same, at some time before this
	escaped  = "x" // a process was started
	opened   = "f" // a resource, which has no class
	kept     = "k" // the same by a library, which may keep it for other tests
)

type probe struct{ kind, class, member string }

func (p probe) isCode() bool { return p.kind == entered || p.kind == branched }

// method returns the probe of the start of the method that p is in.
func (p probe) method() probe {
	if p.kind == branched {
		return probe{entered, p.class, p.member[:max(0, strings.LastIndexByte(p.member, ' '))]}
	}
	return p
}

// A span is the time of a test, or of a container of tests such as a class.
type span struct {
	name   Name // empty for a container
	parent *span
	// hit holds a test's probes, or those of a container outside its children. before
	// holds those since the event before its start.
	hit, before set
	// crowded says that other threads ran tests meanwhile, whose probes are among its own.
	crowded bool
}

// A stretch is a time within one span, and outside its children.
type stretch struct {
	*span
	hit set
	// states holds, by the probe for a change, a fingerprint of what the field then held.
	states map[int]string
	// initialized holds the classes whose initializers began in it.
	initialized []string
}

// A trace is what the agent wrote of one JVM. Its lines have fields between tabs:
//
//	KIND CLASS MEMBER  declares the next probe
//	@ PROBE LINE       code of that line may run once it is hit
//	+ PROBE...         these were hit since the line before
//	= PROBE STATE      a changed field was left in a state with this fingerprint
//	> CLASS METHOD, <  a test or a container begins, or ends
//	( CLASS METHOD, )  one does on another thread
//	{ CLASS, } CLASS   a class initializer does
//	! CAUSE            the trace cannot be trusted
type trace struct {
	probes []probe
	lines  map[int][]int
	spans  []*span // the first is the JVM's
	// stretches are in the order of time.
	stretches []*stretch
	// initializers holds the probes that were hit while each class's ran.
	initializers map[string]set
	// beside holds the classes of the tests that ran on other threads, and have no span.
	beside  []string
	spoiled string
}

func parseTrace(text string) *trace {
	t := &trace{spans: []*span{{}}, initializers: map[string]set{}, lines: map[int][]int{}}
	var initializing []string
	var recent, crowd set // The crowd's work is all that was done since tests began to overlap.
	others := 0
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
			recent.addAll(hit)
			for _, class := range initializing {
				all := t.initializers[class]
				all.addAll(hit)
				t.initializers[class] = all
			}
			if others > 0 {
				crowd.addAll(hit)
				hit, now.crowded = crowd, true
			}
			now.hit.addAll(hit)
			t.stretchIn(now).hit.addAll(hit)
		case kind == "(" && len(fields) == 3:
			if others++; others == 1 {
				crowd = now.withContainers()
			}
			t.beside = append(t.beside, fields[1])
		case kind == ")" && others > 0:
			others--
		case kind == "@" && len(fields) == 3:
			n, badProbe := strconv.Atoi(fields[1])
			line, badLine := strconv.Atoi(fields[2])
			if t.lines[n] = append(t.lines[n], line); badProbe != nil || badLine != nil {
				t.spoiled = "the trace is damaged"
			}
		case kind == "=" && len(fields) == 3:
			if n, err := strconv.Atoi(fields[1]); err == nil {
				t.stretchIn(now).states[n] = fields[2]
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
			t.stretchIn(now).initialized = append(t.stretchIn(now).initialized, initializing[len(initializing)-1])
		case kind == "}" && len(fields) == 2:
			if i := slices.Index(initializing, strings.ReplaceAll(fields[1], "/", ".")); i >= 0 {
				initializing = slices.Delete(initializing, i, i+1)
			}
		case kind == "!":
			t.spoiled = strings.Join(fields[1:], " ")
		case len(fields) == 3 && slices.Contains([]string{entered, branched, read, changed, altered, escaped, opened, kept}, kind):
			t.probes = append(t.probes, probe{kind, fields[1], fields[2]})
		default:
			t.spoiled = "the trace is damaged"
		}
	}
	if now.parent != nil || others > 0 {
		t.spoiled = cmp.Or(t.spoiled, "a JVM ended during a test")
	}
	return t
}

func (t *trace) stretchIn(now *span) *stretch {
	if len(t.stretches) == 0 || t.stretches[len(t.stretches)-1].span != now {
		t.stretches = append(t.stretches, &stretch{span: now, states: map[int]string{}})
	}
	return t.stretches[len(t.stretches)-1]
}

// overlapping returns the classes of the tests whose work, or whose containers', cannot be told from others'.
func (t *trace) overlapping() []string {
	classes := slices.Clone(t.beside)
	for _, test := range t.spans {
		for s := test; s != nil; s = s.parent {
			if s.crowded {
				classes = append(classes, test.name.Class)
			}
		}
	}
	return classes
}

// withContainers returns a span's probes, with the set-up and tear-down around it.
func (s *span) withContainers() (all set) {
	for ; s != nil; s = s.parent {
		all.addAll(s.hit)
	}
	return all
}
