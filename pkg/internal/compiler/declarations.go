package compiler

import (
	"strings"

	"jatlas/pkg/internal/project/checkout"
)

// declarationsHash covers a source but for the bodies of its methods and
// constructors, which neither a processor nor another file's compiler can see.
// When in doubt it covers more.
func declarationsHash(text string) checkout.Hash {
	k := newKey()
	var (
		kept      int  // where the text that is not yet hashed starts
		depth     int  // of braces, inside a body
		parens    int  // outside bodies
		bodyMay   bool // a brace here would open a body
		throws    bool
		inRecord  bool // in the header of a record
		sinceWord = 3  // tokens since the word "record"
	)
	for at := 0; at < len(text); {
		token := nextToken(text[at:])
		at += len(token)
		if token[0] <= ' ' || len(token) > 1 && token[0] == '/' {
			continue
		}
		if depth > 0 {
			switch token {
			case "{":
				depth++
			case "}":
				if depth--; depth == 0 {
					kept = at - 1
				}
			}
			continue
		}
		sinceWord++
		inRecord = inRecord || sinceWord == 2 && (token == "(" || token == "<")
		switch token {
		case "record":
			sinceWord = 0
		case "(":
			parens++
		case ")":
			parens = max(0, parens-1)
		case "throws":
			throws = true
		case "{", "}", ";":
			if parens > 0 {
				break
			}
			if token == "{" && bodyMay && !inRecord {
				_, _ = k.WriteString(text[kept:at])
				depth, kept = 1, at
			}
			throws, inRecord = false, false
		}
		bodyMay = token == ")" || throws
	}
	_, _ = k.WriteString(text[kept:])
	return k.sum()
}

// nextToken returns the comment, literal, word or other byte that text starts with.
func nextToken(text string) string {
	until := func(from int, end string, escapes bool) string {
		for i := from; i < len(text); i++ {
			switch {
			case strings.HasPrefix(text[i:], end):
				return text[:i+len(end)]
			case escapes && text[i] == '\\':
				i++
			case len(end) == 1 && text[i] == '\n':
				return text[:i]
			}
		}
		return text
	}
	switch {
	case strings.HasPrefix(text, "//"):
		return until(2, "\n", false)
	case strings.HasPrefix(text, "/*"):
		return until(2, "*/", false)
	case strings.HasPrefix(text, `"""`):
		return until(3, `"""`, true)
	case text[0] == '"' || text[0] == '\'':
		return until(1, text[:1], true)
	}
	end := 0
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:max(end, 1)]
}

func isWordByte(b byte) bool {
	return b >= 0x80 || b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
