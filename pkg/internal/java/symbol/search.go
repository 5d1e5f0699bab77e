package symbol

import (
	"strings"
	"unicode"
)

// A Search scores type names against a pattern. It is immutable, and scoring
// does not allocate.
//
// A strict search takes a simple or qualified name, in which "*" stands for
// any text. A fuzzy search ignores case, and finds the pattern's last element
// in the simple name as a substring or as the starts of its camel humps;
// what precedes that element must occur in the rest of the name.
type Search struct {
	pattern   string
	fuzzy     bool
	wildcard  bool
	qualified bool

	qualifier string      // for fuzzy: "*", what precedes the last element, "*"
	anywhere  string      // for fuzzy: "*", the pattern, "*"
	length    int         // of the last element
	positions [256]uint64 // for each byte, the places in that element that it can fill
}

// A score is a grade less the simple name's length, so short names come first.
const (
	gradeQualifier = (iota + 1) * 100
	gradeSubstring
	gradeLaterHumps
	gradeHumps
	gradeHumpSubstring
	gradePrefix
	gradeOtherCase
	gradeNested
	gradeWhole
)

// NewSearch prepares a search.
func NewSearch(pattern string, fuzzy bool) *Search {
	if erased, ok := eraseGenerics(pattern); ok {
		pattern = erased
	}
	pattern = strings.ReplaceAll(strings.TrimPrefix(strings.Join(strings.Fields(pattern), ""), "@"), "/", ".")
	s := &Search{pattern: pattern, fuzzy: fuzzy, wildcard: strings.Contains(pattern, "*"), qualified: strings.ContainsAny(pattern, ".$")}
	if !fuzzy {
		return s
	}
	s.anywhere = "*" + pattern + "*"
	cut := strings.LastIndexAny(pattern, ".$")
	if cut > 0 {
		s.qualifier = "*" + pattern[:cut] + "*"
	}
	last := pattern[cut+1:]
	if s.wildcard || len(last) > 64 {
		return s
	}
	s.length = len(last)
	for at, r := range last {
		for _, variant := range []string{string(r), string(unicode.ToLower(r)), string(unicode.ToUpper(r))} {
			for i := 0; i < len(variant) && len(variant) == len(string(r)); i++ {
				s.positions[variant[i]] |= 1 << (at + i)
			}
		}
	}
	return s
}

// SimpleName returns the simple name that all matches share, if they do, so
// that an index can look it up instead of scanning.
func (s *Search) SimpleName() (name string, ok bool) {
	return SimpleName(s.pattern), !s.fuzzy && !s.wildcard
}

// Score returns 0 for a binary name that does not match, and more for a better
// match. An anonymous class matches only its own name.
func (s *Search) Score(binary string) int {
	if !s.wildcard {
		switch FitType(s.pattern, binary) {
		case NoFit:
			if !s.fuzzy {
				return 0
			}
		case Nested:
			return gradeNested
		default:
			return gradeWhole
		}
	}
	simple := SimpleName(binary)
	if simple == "" || s.pattern == "" {
		return 0
	}
	grade := 0
	switch {
	case !s.fuzzy:
		if glob(s.pattern, simple, false) || s.qualified && (glob(s.pattern, binary, false) || glob(s.pattern, ClassPart(binary), false)) {
			return gradeSubstring // all alike, so that they sort by name
		}
	case s.length > 0:
		grade = s.gradeSimple(simple)
		if grade > 0 && s.qualifier != "" && !glob(s.qualifier, binary[:len(binary)-len(simple)], true) {
			grade = 0
		}
	case glob(s.anywhere, simple, true):
		grade = gradeSubstring
	}
	if grade == 0 && s.fuzzy && s.qualified && glob(s.anywhere, binary, true) {
		grade = gradeQualifier
	}
	if grade == 0 {
		return 0
	}
	return grade - min(len(simple), 99)
}

// gradeSimple runs shift-and automata over a name. Bit i of a state says that
// the pattern's first i+1 bytes are matched, ending at the current byte.
func (s *Search) gradeSimple(name string) int {
	if len(name) < s.length {
		return 0
	}
	done := uint64(1) << (s.length - 1)
	// Nearly every name fails this cheaper test for a subsequence.
	var reached uint64
	for i := range len(name) {
		reached |= (reached<<1 | 1) & s.positions[name[i]]
	}
	if reached&done == 0 {
		return 0
	}
	var run, first, firstSeen, later, laterSeen uint64
	grade := 0
	for i := range len(name) {
		fits := s.positions[name[i]]
		run = (run<<1 | 1) & fits
		switch {
		case i == 0:
			first, later = fits&1, fits&1
		case startsHump(name, i):
			first, later = firstSeen<<1&fits, (laterSeen<<1|1)&fits
		default:
			first, later = first<<1&fits, later<<1&fits
		}
		firstSeen, laterSeen = firstSeen|first, laterSeen|later
		if start := i + 1 - s.length; run&done != 0 {
			switch {
			case len(name) == s.length:
				return gradeOtherCase
			case start == 0:
				return gradePrefix
			case startsHump(name, start):
				grade = gradeHumpSubstring
			default:
				grade = max(grade, gradeSubstring)
			}
		}
	}
	switch {
	case grade == gradeHumpSubstring:
		return grade
	case firstSeen&done != 0:
		return gradeHumps
	case laterSeen&done != 0:
		return gradeLaterHumps
	}
	return grade
}

func startsHump(name string, i int) bool {
	c, before := name[i], name[i-1]
	return 'A' <= c && c <= 'Z' || c >= 0xc0 || before == '_' || isDigit(c) && !isDigit(before)
}

// glob matches the whole of name. Folding covers ASCII only.
func glob(pattern, name string, fold bool) bool {
	p, n, star, resume := 0, 0, -1, 0
	for n < len(name) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star, resume = p, n
			if p++; p == len(pattern) {
				return true
			}
		case p < len(pattern) && (sameByte(pattern[p], name[n]) || fold && lower(pattern[p]) == lower(name[n])):
			p, n = p+1, n+1
		case star < 0:
			return false
		default:
			resume++
			p, n = star+1, resume
		}
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
