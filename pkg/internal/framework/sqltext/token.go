package sqltext

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/DataDog/go-sqllexer"
)

// Marks that a caller may put in a text.
const (
	// Hole stands for text that is known only at run time.
	Hole = "\x00"
	// Branch starts text that is there only on some runs, or in place of the branch before.
	Branch = "\x01"
)

// The marks as words, which the lexer passes on.
const (
	holeWord   = "jatlas_hole_"
	branchWord = "jatlas_branch_"
)

const maxDepth = 200

type tokenKind uint8

const (
	name  tokenKind = iota + 1 // a word, or several joined by dots
	value                      // a literal or a parameter
	sign                       // an operator or punctuation
	group                      // what is in brackets
)

type token struct {
	kind           tokenKind
	text           string   // in lower case
	path           []string // a name's parts
	quoted, branch bool
	line, lastLine int
	inner          []token
}

// word returns the text of a token that could be a keyword or a sign.
func (t token) word() string {
	if t.kind == sign || t.kind == name && !t.quoted && len(t.path) == 1 {
		return t.text
	}
	return ""
}

func (t token) isIdentifier() bool { return t.kind == name && !reserved()[t.word()] }

func (t token) isComputed() bool { return strings.Contains(t.text, holeWord) }

func (t token) last() string { return t.path[len(t.path)-1] }

var reserved = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`all and any as asc between binary both by case collate conflict cross current_date current_time
		current_timestamp current_user default delete desc distinct div do duplicate else end escape except exists false fetch following for force from full
		group having ignore ilike in inner insert intersect interval into is join lateral leading left like limit localtime localtimestamp
		lock locked matched minus natural not nothing nowait null nulls of offset on only or order outer over partition preceding regexp returning right rlike rownum
		select separator set skip straight_join sysdate then top trailing true unbounded union update use using values when where window with xor`) {
		words[word] = true
	}
	return words
})

// notSQL matches what the lexer does not know: MyBatis's parameters and holes,
// Spring's expressions, MySQL's comments, and the names that SQL Server quotes.
var notSQL = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)[:?]?[#$]\{[^}]*\}|^[ \t]*#(?:[ #].*)?$|\[[A-Za-z_][\w ]*\]`)
})

func prepare(text string) string {
	text = notSQL().ReplaceAllStringFunc(text, func(match string) string {
		lines := strings.Repeat("\n", strings.Count(match, "\n"))
		switch {
		case match[0] == '[':
			return `"` + match[1:len(match)-1] + `"`
		case match[0] == '$':
			return Hole + lines
		case strings.HasSuffix(match, "}"):
			return " ? " + lines
		}
		return ""
	})
	return strings.NewReplacer(Hole, holeWord, Branch, " "+branchWord+" ", "`", `"`, "!=", " <> ").Replace(text)
}

// A Problem is why a text is not SQL.
type Problem struct {
	Line  int // in the text, from 1
	Cause string
}

// scan returns a text's tokens, nested by their brackets.
func scan(text string) ([]token, *Problem) {
	var problem *Problem
	fail := func(line int, cause string) {
		if problem == nil {
			problem = &Problem{line, cause}
		}
	}
	// The branches of dynamic SQL may each open a bracket that is closed once.
	dynamic := strings.Contains(text, Branch) || strings.Contains(text, Hole)
	open := []token{{}}
	closeGroup := func(line int) {
		closed := open[len(open)-1]
		closed.lastLine, open = line, open[:len(open)-1]
		open[len(open)-1].inner = append(open[len(open)-1].inner, closed)
	}
	line, branch, joins := 1, false, false
	for lexer := sqllexer.New(prepare(text)); ; {
		raw := lexer.Scan()
		t := token{kind: sign, text: strings.ToLower(raw.Value), line: line, branch: branch}
		line += strings.Count(raw.Value, "\n")
		t.lastLine = line
		list := &open[len(open)-1].inner
		switch raw.Type {
		case sqllexer.EOF:
			for len(open) > 1 {
				if !dynamic {
					fail(open[len(open)-1].line, "a bracket is not closed")
				}
				closeGroup(line)
			}
			return open[0].inner, problem
		case sqllexer.SPACE, sqllexer.COMMENT, sqllexer.MULTILINE_COMMENT:
			continue
		case sqllexer.ERROR, sqllexer.INCOMPLETE_STRING:
			fail(t.line, "a quote or a comment is not closed")
			continue
		case sqllexer.STRING, sqllexer.NUMBER, sqllexer.DOLLAR_QUOTED_STRING, sqllexer.DOLLAR_QUOTED_FUNCTION,
			sqllexer.POSITIONAL_PARAMETER, sqllexer.BIND_PARAMETER, sqllexer.SYSTEM_VARIABLE:
			t.kind = value
		case sqllexer.OPERATOR, sqllexer.JSON_OP, sqllexer.PUNCTUATION, sqllexer.WILDCARD, sqllexer.UNKNOWN:
			if strings.HasSuffix(t.text, "?") {
				t.kind = value
			}
		default:
			t.kind, t.quoted = name, strings.Contains(t.text, `"`)
			t.text = strings.ReplaceAll(t.text, `"`, "")
			if t.quoted && (strings.Contains(t.text, "%") || !strings.ContainsFunc(t.text, unicode.IsLetter)) { // MySQL's string
				t.kind, t.text = value, "''"
			}
		}
		if branch = t.text == branchWord; branch {
			continue
		}
		follows := len(*list) > 0 && (*list)[len(*list)-1].kind == name
		switch {
		case t.kind == sign && t.text == "(":
			if t.kind = group; len(open) > maxDepth {
				return open[0].inner, &Problem{line, "its brackets are nested too deeply"}
			}
			open = append(open, t)
		case t.kind == sign && t.text == ")":
			if len(open) > 1 {
				closeGroup(line)
			} else if !dynamic {
				fail(line, "a bracket is closed that was not opened")
			}
		case follows && t.text == ".":
		case follows && joins && (t.kind == name || t.text == "*"):
			first := &(*list)[len(*list)-1]
			first.text = strings.TrimSuffix(first.text, ".") + "." + t.text
			first.path = pathOf(first.text)
		case t.kind == name:
			for i, part := range strings.Split(t.text, "/") { // the lexer takes a/b for one name
				if i > 0 {
					*list = append(*list, token{kind: sign, text: "/", line: line})
				}
				if t.text, t.path = part, pathOf(part); len(t.path) > 0 {
					*list = append(*list, t)
				}
			}
		default:
			*list = append(*list, t)
		}
		joins = t.kind != value && strings.HasSuffix(t.text, ".")
	}
}

func pathOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '.' })
}

// A cursor reads tokens in order. Past the end it gives the zero token.
type cursor []token

func (c cursor) peek(n int) token {
	if n < len(c) {
		return c[n]
	}
	return token{}
}

func (c *cursor) next() token {
	t := c.peek(0)
	*c = (*c)[min(1, len(*c)):]
	return t
}

// skip passes over any of the words, and reports whether there was one.
func (c *cursor) skip(words ...string) (found bool) {
	for ; isOneOf(c.peek(0), words...); c.next() {
		found = true
	}
	return found
}

func isOneOf(t token, words ...string) bool {
	for _, word := range words {
		if t.word() == word {
			return true
		}
	}
	return false
}

// split cuts tokens at a sign.
func split(tokens []token, at string) (parts []cursor) {
	start := 0
	for i := 0; i <= len(tokens); i++ {
		if i == len(tokens) || tokens[i].word() == at {
			if i > start {
				parts = append(parts, tokens[start:i])
			}
			start = i + 1
		}
	}
	return parts
}
