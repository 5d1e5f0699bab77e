package outline

import (
	"bytes"
	"slices"
	"strconv"
)

// A Place is a point in a method that a run may pass by: the start of an arm, or of a
// statement after one with arms.
type Place struct {
	// Path names it by position. An edit renames only places that cannot be reached without
	// meeting the edit. The method's start has the empty path.
	Path string
	// Before is the index of a place that every run to this one has reached, or -1 for the start.
	Before int
	// A run that reaches it runs code of these lines, if they have any. They are 0 where
	// that is not certain.
	First, Last int
}

// Places returns those of a method or a constructor other than its start, if its code can be read.
func (f *File) Places(d *Decl) (places []Place, ok bool) {
	body, ok := f.statementsOf(d)
	if !ok {
		return nil, false
	}
	var visit func(a arm, path string, latest int)
	add := func(place Place, rest []statement) int {
		place.First, place.Last = f.linesThatShow(rest)
		places = append(places, place)
		return len(places) - 1
	}
	visit = func(a arm, path string, latest int) {
		for i, s := range a.list {
			if a.startsPlace(i) {
				latest = add(Place{Path: statementPath(path, i), Before: latest}, a.list[i:])
			}
			for k, inner := range s.arms {
				visit(inner, armPath(path, i, k), add(Place{Path: armPath(path, i, k), Before: latest}, inner.list))
			}
		}
	}
	visit(body, "", -1)
	return places, true
}

func (a arm) startsPlace(i int) bool { return i > 0 && len(a.list[i-1].arms) > 0 }

func statementPath(arm string, i int) string { return arm + "/" + strconv.Itoa(i) }
func armPath(outer string, i, k int) string  { return statementPath(outer, i) + "." + strconv.Itoa(k) }

// linesThatShow returns the lines of the rest of an arm, if they tell whether a run came to it.
func (f *File) linesThatShow(rest []statement) (first, last int) {
	if len(rest) == 0 {
		return 0, 0
	}
	s := rest[0]
	word := f.word(s.from)
	// These have no code before that of a finally block. An empty try leaves code that nothing runs.
	if word == "break" || word == "continue" || word == "return" && f.kind(s.from+1) == ';' || word == "try" && len(s.arms[0].list) == 0 {
		return 0, 0
	}
	// ECJ may give the start of an assert to the line before, and then skip the rest.
	for _, leading := range rest {
		if f.startsWithCode(leading) {
			break
		}
		for i := leading.from; i < leading.to; i++ {
			if f.word(i) == "assert" {
				return 0, 0
			}
		}
	}
	before, first, last, after := f.linesAround(rest)
	// If it has no code itself, its lines may hold that of another branch.
	if !f.startsWithCode(s) && (before == first || after == last) {
		return 0, 0
	}
	return first, last
}

// startsWithCode reports whether a statement is sure to: it gives a value, or calls a method before any arm.
func (f *File) startsWithCode(s statement) bool {
	word, end := f.word(s.from), s.to
	if len(s.arms) > 0 {
		end = s.arms[0].from
	}
	for i := s.from; i < end && word != "assert" && f.kind(i) != '{' && f.word(i) != "&&" && f.word(i) != "||"; i++ {
		if f.kind(i) == identifier && f.kind(i+1) == '(' {
			return word != "record" && f.kind(s.from) != '@' && word != "for"
		}
	}
	return word == "throw" || word == "return" && f.kind(s.from+1) != ';'
}

// linesAround returns the lines of some statements, and of the tokens next to them.
func (f *File) linesAround(list []statement) (before, first, last, after int) {
	from, to := list[0].from, list[len(list)-1].to
	_, before = f.Lines(f.span(tokenRange{from - 1, from}))
	first, last = f.Lines(f.span(tokenRange{from, to}))
	after, _ = f.Lines(f.span(tokenRange{to, to + 1}))
	return before, first, last, after
}

// A Divergence says where two revisions of a method begin to differ. A run that reaches
// none of its places does the same in both.
type Divergence struct {
	// Paths name places that both revisions have.
	Paths []string
	// Lines holds, for some of them, the first and the last of the later one's lines
	// that no run comes to without reaching that place.
	Lines [][2]int
}

// Diverge compares the code of two revisions of a method. It fails if a run meets the
// difference as soon as it starts, or if either cannot be read.
func Diverge(earlier *File, was *Decl, later *File, is *Decl) (d Divergence, ok bool) {
	old, okOld := earlier.statementsOf(was)
	now, okNow := later.statementsOf(is)
	if !okOld || !okNow {
		return d, false
	}
	c := comparison{earlier: earlier, later: later}
	c.arms(old, now, "")
	return c.Divergence, !slices.Contains(c.Paths, "")
}

type comparison struct {
	earlier, later *File
	Divergence
}

func (c *comparison) arms(old, now arm, path string) {
	latest, rest := path, now.list
	for i := range min(len(old.list), len(now.list)) {
		was, is := old.list[i], now.list[i]
		if now.startsPlace(i) {
			latest, rest = statementPath(path, i), now.list[i:]
		}
		if !bytes.Equal(c.earlier.frameOf(was), c.later.frameOf(is)) {
			c.add(latest, rest)
			return
		}
		for k := range is.arms {
			c.arms(was.arms[k], is.arms[k], armPath(path, i, k))
		}
	}
	if len(old.list) != len(now.list) {
		c.add(latest, rest)
	}
}

func (c *comparison) add(path string, rest []statement) {
	c.Paths = append(c.Paths, path)
	if len(rest) > 0 {
		before, _, _, after := c.later.linesAround(rest)
		c.Lines = append(c.Lines, [2]int{before + 1, after - 1})
	}
}

// frameOf returns a statement's tokens with a mark for each arm, but for the parts of arms
// that can decide what a name means outside them: what a case declares, and whether the
// arm of a negated pattern can end.
func (f *File) frameOf(s statement) (frame []byte) {
	from := s.from
	for _, a := range s.arms {
		frame, from = append(f.appendTokens(frame, tokenRange{from, a.from}), 0), a.to
		for _, inner := range a.list {
			if a.open {
				frame = f.appendTokens(frame, f.declared(inner))
			}
		}
	}
	if bytes.Contains(frame, []byte("\x00instanceof\x00")) && bytes.Contains(frame, []byte("!\x00(")) {
		from = s.from
	}
	return f.appendTokens(frame, tokenRange{from, s.to})
}

// declared returns all of a statement that may declare a name, or nothing.
func (f *File) declared(s statement) tokenRange {
	i := s.from
	for f.kind(i) == identifier && f.kind(i+1) == '.' {
		i += 2
	}
	isExpression := f.kind(i) == kwNew || f.kind(i) == operator ||
		f.kind(i) == identifier && (f.kind(i+1) == '(' || f.kind(i+1) == '=' || f.kind(i+1) == operator || f.kind(i+2) == '=' && f.kind(i+1) != identifier)
	if len(s.arms) > 0 || f.kind(s.from) == keyword || isExpression {
		return tokenRange{}
	}
	return s.tokenRange
}
