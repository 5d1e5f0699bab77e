package outline

import (
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A tokenKind is an ASCII punctuation mark, or one of the constants.
type tokenKind uint8

const (
	endOfFile tokenKind = iota + 128
	identifier
	literal
	textBlock
	operator // of several characters, other than the next
	ellipsis
	keyword // any reserved word that is not listed here
	primitive
	modifier
	kwClass
	kwInterface
	kwEnum
	kwNew
)

// A token's offsets are in lexed.code.
type token struct {
	start, end int32
	partner    int32 // of an opening brace or parenthesis; 0 if it is never closed
	kind       tokenKind
}

// A tokenRange is the tokens from one index up to another.
type tokenRange struct{ from, to int }

type docComment struct{ before, start, end int }

// A shift says that from an offset in code on, offsets in the text are greater.
type shift struct{ from, by int }

type lexed struct {
	code   string // the text with its Unicode escapes translated
	shifts []shift
	tokens []token      // ends with endOfFile
	docs   []docComment // ordered by the offset of the token that each precedes
}

func (l *lexed) textOffset(offset int) int {
	if n := sort.Search(len(l.shifts), func(i int) bool { return l.shifts[i].from > offset }); n > 0 {
		return offset + l.shifts[n-1].by
	}
	return offset
}

func (l *lexed) kind(i int) tokenKind {
	if i >= len(l.tokens) {
		return endOfFile
	}
	return l.tokens[i].kind
}

func (l *lexed) word(i int) string {
	if i >= len(l.tokens) {
		return ""
	}
	return l.code[l.tokens[i].start:l.tokens[i].end]
}

func (l *lexed) span(r tokenRange) Span {
	if r.to = min(r.to, len(l.tokens)); r.from >= r.to {
		return Span{}
	}
	return Span{l.textOffset(int(l.tokens[r.from].start)), l.textOffset(int(l.tokens[r.to-1].end))}
}

// translateEscapes applies JLS 3.3. A lone surrogate keeps a spelling of its
// own, so that literals which differ in one still differ.
func translateEscapes(text string) (string, []shift) {
	if !strings.Contains(text, `\u`) {
		return text, nil
	}
	code := make([]byte, 0, len(text))
	var shifts []shift
	for at := 0; at < len(text); {
		n := strings.IndexByte(text[at:], '\\')
		if n < 0 {
			return string(append(code, text[at:]...)), shifts
		}
		code = append(code, text[at:at+n]...)
		at += n
		r, size := readEscape(text[at:])
		if size == 0 {
			end := min(at+2, len(text)) // a second backslash cannot start an escape
			code, at = append(code, text[at:end]...), end
			continue
		}
		low, more := readEscape(text[at+size:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			r, size = pair, size+more
		}
		if utf16.IsSurrogate(r) {
			code = append(code, text[at:at+size]...)
		} else {
			code = utf8.AppendRune(code, r)
		}
		at += size
		shifts = append(shifts, shift{len(code), at - len(code)})
	}
	return string(code), shifts
}

func readEscape(text string) (r rune, size int) {
	if !strings.HasPrefix(text, `\u`) {
		return 0, 0
	}
	digits := strings.TrimLeft(text[1:], "u")
	if len(digits) < 4 {
		return 0, 0
	}
	value, err := strconv.ParseUint(digits[:4], 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(value), len(text) - len(digits) + 4
}

func isWordByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func (f *File) lex() {
	f.code, f.shifts = translateEscapes(f.Text)
	code := f.code
	tokens := make([]token, 0, len(code)/16+16)
	var doc docComment
	for at := 0; at < len(code); {
		c, start := code[at], at
		at++
		kind := tokenKind(c)
		switch {
		case c <= ' ':
			continue
		case c-'0' < 10:
			for at < len(code) && (isWordByte(code[at]) || code[at] == '.') {
				at++
			}
			kind = literal
		case isWordByte(c):
			for at < len(code) && isWordByte(code[at]) {
				at++
			}
			if code[start:at] == "non" && strings.HasPrefix(code[at:], "-sealed") && (at+7 == len(code) || !isWordByte(code[at+7])) {
				at += 7
			}
			kind = wordKind(code[start:at])
		case c == '/' && at < len(code) && (code[at] == '/' || code[at] == '*'):
			at = f.skipComment(start, &doc)
			continue
		case c == '"' || c == '\'':
			kind, at = f.skipQuoted(start)
		case c == '.' && strings.HasPrefix(code[at:], ".."):
			kind, at = ellipsis, at+2
		case at < len(code) && isOperator(c, code[at]):
			kind, at = operator, at+1
		}
		if doc.end > 0 {
			doc.before = start
			f.docs, doc = append(f.docs, doc), docComment{}
		}
		tokens = append(tokens, token{start: int32(start), end: int32(at), kind: kind})
	}
	f.tokens = append(tokens, token{start: int32(len(code)), end: int32(len(code)), kind: endOfFile})
}

// isOperator leaves angle brackets single, since they may close type arguments.
func isOperator(first, second byte) bool {
	switch first {
	case '+', '&', '|', ':', '=':
		return second == first
	case '-':
		return second == '-' || second == '>'
	}
	return false
}

func wordKind(word string) tokenKind {
	if word[0] < 'a' {
		return identifier
	}
	switch word {
	case "class":
		return kwClass
	case "interface":
		return kwInterface
	case "enum":
		return kwEnum
	case "new":
		return kwNew
	case "boolean", "byte", "char", "double", "float", "int", "long", "short", "void":
		return primitive
	case "public", "protected", "private", "abstract", "static", "final", "non-sealed", "default", "synchronized", "native", "transient", "volatile", "strictfp":
		return modifier
	case "true", "false", "null":
		return literal
	case "assert", "break", "case", "catch", "continue", "do", "else", "extends", "finally", "for", "if", "implements", "import",
		"instanceof", "package", "return", "super", "switch", "this", "throw", "throws", "try", "while":
		return keyword
	}
	return identifier
}

// skipComment returns the end of the comment at start, and records Javadoc in
// doc. A run of "///" lines is one Markdown comment, which does not displace a
// traditional one: in older code it is only decoration.
func (f *File) skipComment(start int, doc *docComment) int {
	rest := f.code[start:]
	if rest[1] == '*' {
		n := strings.Index(rest[2:], "*/")
		if n < 0 {
			f.problem(start, "a comment is not closed")
			return len(f.code)
		}
		if n > 0 && rest[2] == '*' {
			*doc = docComment{start: start, end: start + n + 4}
		}
		return start + n + 4
	}
	if n := strings.IndexByte(rest, '\n'); n >= 0 {
		rest = rest[:n]
	}
	if n := strings.IndexByte(rest, '\r'); n >= 0 {
		rest = rest[:n]
	}
	end := start + len(rest)
	if strings.HasPrefix(rest, "///") && !strings.HasPrefix(rest, "////") {
		switch {
		case doc.end > 0 && f.code[doc.start+1] == '*':
		case doc.end > 0 && strings.TrimRight(f.code[doc.end:start], " \t") == "\n":
			doc.end = end
		default:
			*doc = docComment{start: start, end: end}
		}
	}
	return end
}

// skipQuoted returns the end of the literal at start. One that is not closed
// ends with its line.
func (f *File) skipQuoted(start int) (tokenKind, int) {
	code := f.code
	kind, quote := literal, code[start:start+1]
	if strings.HasPrefix(code[start:], `"""`) {
		kind, quote = textBlock, `"""`
	}
	at := start + len(quote)
	for ; at < len(code) && (kind == textBlock || code[at] != '\n'); at++ {
		if code[at] == '\\' {
			at++
		} else if code[at] == quote[0] && strings.HasPrefix(code[at:], quote) {
			return kind, at + len(quote)
		}
	}
	f.problem(start, "a literal is not closed")
	return literal, min(at, len(code))
}

const maxProblems = 100

func (f *File) problem(codeOffset int, message string) {
	if len(f.Problems) < maxProblems {
		f.Problems = append(f.Problems, Problem{f.textOffset(codeOffset), message})
	}
}
