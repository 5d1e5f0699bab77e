package symbol

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"jatlas/pkg/internal/notice"
)

const maxNameLength = 4096

// A Reading is one thing that a user's input may mean. It is a node, a place
// in a file, a type, or the members of a type.
type Reading struct {
	Node string // the whole name of a node that is not Java

	File string // with "/"; relative, absolute, or only the end of a path
	Line int    // 0 for the whole file

	Type   string   // a pattern for FitType; empty with a Member means any type
	Member string   // empty for the type itself
	Params []string // nil without a parameter list, and empty for "()"
}

// Parse returns the readings of a name, likeliest first. The caller takes the
// first that names something. There is at least one unless there is an error.
func Parse(input string) ([]Reading, error) {
	if err := CheckLength(input); err != nil {
		return nil, err
	}
	text := strings.Trim(strings.TrimSpace(input), "`'\"")
	var readings []Reading
	if place, ok := parsePlace(text); ok {
		if readings = append(readings, place); place.Line > 0 || strings.Contains(place.File, "/") {
			return readings, nil
		}
	}
	if isRequest(text) {
		return []Reading{{Node: "route:" + text}}, nil
	}
	java, problem := parseJava(text)
	if hasNodePrefix(text) {
		readings = append(readings, Reading{Node: text})
		if name, _, _ := strings.Cut(text, "("); strings.Contains(name, ".") {
			return readings, nil // no member has a dot in its name
		}
	}
	if readings = append(readings, java...); len(readings) == 0 {
		return nil, badName(input, problem)
	}
	return readings, nil
}

// CheckLength refuses a name or a pattern that is too long to be meant.
func CheckLength(input string) error {
	if len(input) > maxNameLength {
		return badName(input[:40]+"…", "it is longer than 4096 bytes")
	}
	return nil
}

func badName(input, problem string) error {
	return notice.Bad("bad-name", fmt.Sprintf("cannot read the name %q: %s", input, problem),
		"Write a type (shop.Order), a member (Order#total or Order#total(int)) or a place (Order.java:31).")
}

// IsSourceFile reports whether a path names source in a language of the JVM.
func IsSourceFile(name string) bool {
	switch path.Ext(name) {
	case ".java", ".kt", ".scala", ".groovy":
		return true
	}
	return false
}

// parsePlace reads File.java, File.java:31, File.java:31:5, File.java:31-40
// and File.java#L31.
func parsePlace(text string) (Reading, bool) {
	text = strings.TrimPrefix(strings.ReplaceAll(text, `\`, "/"), "…/") // as answers shorten a path
	file := strings.TrimRight(text, "0123456789:-#L")
	if !IsSourceFile(file) {
		return Reading{}, false
	}
	place := Reading{File: path.Clean(file)}
	if file == text {
		return place, true
	}
	numbers := strings.FieldsFunc(text[len(file):], func(r rune) bool { return !unicode.IsDigit(r) })
	if len(numbers) == 0 || !strings.ContainsAny(text[len(file):][:1], ":#") {
		return Reading{}, false
	}
	line, err := strconv.Atoi(numbers[0])
	place.Line = line
	return place, err == nil && line > 0
}

func parseJava(text string) (readings []Reading, problem string) {
	text, ok := eraseGenerics(text)
	if !ok {
		return nil, "its angle brackets do not match"
	}
	name, list, hasList := strings.Cut(text, "(")
	var params []string
	if hasList {
		end := strings.LastIndexByte(list, ')')
		if end < 0 {
			return nil, `its parameter list has no ")"`
		}
		if params, ok = parseParams(list[:end]); !ok {
			return nil, "a parameter has no type"
		}
	}
	words := splitWords(name)
	if len(words) == 0 {
		return nil, "it names nothing"
	}
	// Only modifiers, or the start of a pasted signature or stack frame, may
	// come before the name.
	if !hasList && slices.ContainsFunc(words[:len(words)-1], func(word string) bool { return !isLeadingKeyword(word) }) {
		return nil, "it has a space in it"
	}
	name = strings.ReplaceAll(strings.TrimPrefix(words[len(words)-1], "@"), "/", ".")
	add := func(owner, member string) {
		if isTypePattern(owner) || owner == "" && member != "" {
			readings = append(readings, Reading{Type: owner, Member: member, Params: params})
		}
	}
	addMember := func(owner, member string) {
		switch {
		case member == "" || strings.ContainsAny(member, ".:#"):
		case member == "new":
			add(owner, Constructor)
		case member == SimpleName(owner):
			add(owner, member)
			add(owner, Constructor)
		default:
			add(owner, member)
		}
	}
	dot := strings.LastIndexByte(name, '.')
	switch mark := strings.IndexAny(name, "#:"); {
	case mark >= 0:
		addMember(name[:mark], strings.TrimPrefix(name[mark+1:], ":"))
	case slices.Contains(words[:len(words)-1], "new"):
		add(name, Constructor)
	case hasList && dot < 0:
		add(name, Constructor)
		addMember("", name)
	case hasList:
		addMember(name[:dot], name[dot+1:])
		add(name, Constructor)
	default:
		add(strings.TrimSuffix(name, ".class"), "")
		if dot > 0 {
			addMember(name[:dot], name[dot+1:])
		}
	}
	return readings, "it is not the name of a type or a member"
}

func isLeadingKeyword(word string) bool {
	switch word {
	case "new", "class", "interface", "@interface", "enum", "record", "public", "protected", "private", "static", "final", "abstract":
		return true
	}
	return false
}

func isTypePattern(name string) bool {
	return name != "" && name[0] != '.' && !strings.HasSuffix(name, ".") && !strings.HasSuffix(name, ".new") &&
		!strings.Contains(name, "..") && !strings.ContainsAny(name, "<>();,")
}

// eraseGenerics drops type arguments, and keeps <init> and <clinit>.
func eraseGenerics(text string) (string, bool) {
	var erased strings.Builder
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && (strings.HasPrefix(text[i:], Constructor) || strings.HasPrefix(text[i:], ClassInitializer)):
			end := i + strings.IndexByte(text[i:], '>')
			erased.WriteString(text[i : end+1])
			i = end
		case c == '<':
			depth++
		case c == '>':
			if depth--; depth < 0 {
				return "", false
			}
		case depth == 0:
			erased.WriteByte(c)
		}
	}
	return erased.String(), depth == 0
}

// splitWords splits at the spaces that do not touch a separator.
func splitWords(text string) []string {
	const separators = ".#:"
	var words []string
	for _, word := range strings.Fields(text) {
		if last := len(words) - 1; last >= 0 && (strings.ContainsAny(word[:1], separators) || strings.ContainsAny(words[last][len(words[last])-1:], separators)) {
			words[last] += word
		} else {
			words = append(words, word)
		}
	}
	return words
}

// parseParams reduces a declaration's parameters to their types. The file and
// line of a stack frame, and "(..)", count as no list at all.
func parseParams(list string) (params []string, ok bool) {
	list = strings.TrimSpace(list)
	if _, isFrame := parsePlace(list); isFrame || list == ".." || list == "..." {
		return nil, true
	}
	params = []string{}
	if list == "" {
		return params, true
	}
	for param := range strings.SplitSeq(dropParenthesised(list), ",") {
		param = strings.ReplaceAll(param, "...", "[]")
		dimensions := strings.Count(param, "[")
		words := slices.DeleteFunc(splitWords(strings.NewReplacer("[", " ", "]", " ").Replace(param)), func(word string) bool {
			return word == "final" || word[0] == '@'
		})
		if len(words) == 0 {
			return nil, false
		}
		params = append(params, words[0]+strings.Repeat("[]", dimensions))
	}
	return params, true
}

// dropParenthesised removes the arguments of annotations.
func dropParenthesised(text string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
			return ' '
		case depth == 0:
			return r
		}
		return -1
	}, text)
}

// MatchesMethod reports whether a method of the reading's type is meant. A
// type alone means all its methods.
func (r Reading) MatchesMethod(name, descriptor string) bool {
	if r.Member != "" && r.Member != name {
		return false
	}
	return r.Params == nil || slices.EqualFunc(r.Params, Params(descriptor), MatchesParam)
}

// MatchesField reports whether a field of the reading's type is meant.
func (r Reading) MatchesField(name string) bool { return r.Params == nil && r.Member == name }

// MatchesParam reports whether a parameter as written can mean one as an ID
// spells it. A type variable does not match its erasure.
func MatchesParam(written, erased string) bool { return FitType(written, erased) != NoFit }

// SimpleName returns the simple name of every type that the reading can mean,
// for look-up in an index keyed by the function SimpleName.
func (r Reading) SimpleName() string { return SimpleName(r.Type) }

// A Fit says how much of a binary name a pattern spells. Greater is closer.
type Fit int

// The ways in which a pattern can fit shop.Order$Line.
const (
	NoFit       Fit = iota
	Nested          // Line
	Unqualified     // Order.Line
	Qualified       // shop.Order.Line
	Exact           // shop.Order$Line
)

// FitType compares a type as written with a binary name. A part of a package
// does not fit, so a relocated copy of a class is never taken for it.
func FitType(pattern, binary string) Fit {
	start := len(binary) - len(pattern)
	if start < 0 || pattern == "" {
		return NoFit
	}
	for i := len(pattern) - 1; i >= 0; i-- {
		if !sameByte(pattern[i], binary[start+i]) {
			return NoFit
		}
	}
	switch before := binary[:start]; {
	case pattern == binary:
		return Exact
	case start == 0:
		return Qualified
	case strings.IndexByte(binary[start:], '.') >= 0:
		return NoFit
	case before[start-1] == '.':
		return Unqualified
	case !isDigit(pattern[0]) && strings.HasSuffix(strings.TrimRight(before, "0123456789"), "$"):
		return Nested
	}
	return NoFit
}

func sameByte(written, actual byte) bool { return written == actual || written == '.' && actual == '$' }
