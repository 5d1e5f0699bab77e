package panel

import (
	"html"
	"html/template"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// maxHighlighted is the size in bytes beyond which text is shown plain.
const maxHighlighted = 1 << 20

// The lexers are written here because importing chroma's own would register
// hundreds of them at the start of every jatlas command.
var (
	javaLexer = sync.OnceValue(func() chroma.Lexer {
		return lexer(
			chroma.Rule{Pattern: `\s+`, Type: chroma.Text},
			chroma.Rule{Pattern: `//[^\n]*|/\*[\s\S]*?(?:\*/|\z)`, Type: chroma.Comment},
			chroma.Rule{Pattern: `"""(?:[^\\]|\\[\s\S])*?(?:"""|\z)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?`, Type: chroma.LiteralString},
			chroma.Rule{Pattern: `(?:abstract|assert|boolean|break|byte|case|catch|char|class|continue|default|do|double|else|enum|` +
				`extends|false|final|finally|float|for|if|implements|import|instanceof|int|@?interface|long|native|new|null|package|` +
				`private|protected|public|return|short|static|strictfp|super|switch|synchronized|this|throw|throws|transient|true|try|` +
				`void|volatile|while|(?:non-sealed|permits|record|sealed|var|when|yield)(?= +[\w"]))(?![\w$])`, Type: chroma.Keyword},
			chroma.Rule{Pattern: `@[\w$.]+`, Type: chroma.NameDecorator},
			chroma.Rule{Pattern: `\d[\w.]*`, Type: chroma.LiteralNumber},
			chroma.Rule{Pattern: `[A-Z][A-Z0-9_]+(?![\w$])`, Type: chroma.NameConstant},
			chroma.Rule{Pattern: `[A-Z][\w$]*`, Type: chroma.NameClass},
			chroma.Rule{Pattern: `(?>[\w$]+)(?=\()`, Type: chroma.NameFunction},
			chroma.Rule{Pattern: `[\w$]+|.`, Type: chroma.Text},
		)
	})
	sqlLexer = sync.OnceValue(func() chroma.Lexer {
		return lexer(
			chroma.Rule{Pattern: `--[^\n]*|/\*[\s\S]*?(?:\*/|\z)`, Type: chroma.Comment},
			chroma.Rule{Pattern: `'[^']*'?`, Type: chroma.LiteralString},
			chroma.Rule{Pattern: `[#$]\{[^}]*\}|(?<![\w:]):\w+|\?\d*`, Type: chroma.NameDecorator},
			chroma.Rule{Pattern: `(?i)(?:(?:(?:left|right|full|inner|outer|cross) +)*join|(?:group|order) +by|union(?: +all)?|delete +from|from|where|set|values|having|limit)\b`,
				Type: chroma.KeywordReserved},
			chroma.Rule{Pattern: `(?i)(?:select|insert|into|update|delete|merge|create|alter|table|view|index|on|and|or|not|in|is|null|as|like|between|` +
				`distinct|case|when|then|else|end|exists|asc|desc|primary|key|references|default|with|fetch)\b`, Type: chroma.Keyword},
			chroma.Rule{Pattern: `\d[\w.]*`, Type: chroma.LiteralNumber},
			chroma.Rule{Pattern: "\"[^\"\\n]*\"|`[^`\\n]*`|[\\w.$]+|\\s+|.", Type: chroma.Text},
		)
	})
	xmlLexer = sync.OnceValue(func() chroma.Lexer {
		return lexer(
			chroma.Rule{Pattern: `<!--[\s\S]*?(?:-->|\z)`, Type: chroma.Comment},
			chroma.Rule{Pattern: `</?[?!]?[\w:.-]+|[/?]?>`, Type: chroma.Keyword},
			chroma.Rule{Pattern: `(?>[\w:.-]+)(?==")`, Type: chroma.NameFunction},
			chroma.Rule{Pattern: `"[^"\n]*"`, Type: chroma.LiteralString},
			chroma.Rule{Pattern: `[\w:.-]+|\s+|.`, Type: chroma.Text},
		)
	})
)

func lexer(rules ...chroma.Rule) chroma.Lexer {
	return chroma.Coalesce(chroma.MustNewLexer(&chroma.Config{}, func() chroma.Rules { return chroma.Rules{"root": rules} }))
}

// A listing is highlighted text.
type listing struct {
	// File is empty unless the lines are those of a file of the project.
	File  string
	Lines []codeLine
}

type codeLine struct {
	Number int // 0 if it is not known
	HTML   template.HTML
	Marked bool
	// AfterGap says that lines are left out above it.
	AfterGap bool
}

// highlight reads text as the language of the named file, and as Java if there
// is none. Its lines are numbered from first, unless that is 0.
func highlight(file, text string, first int) []codeLine {
	text = strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	tokens := []chroma.Token{{Type: chroma.Text, Value: text}}
	language := javaLexer
	switch path.Ext(file) {
	case ".xml":
		language = xmlLexer
	case ".sql":
		language = sqlLexer
	case "", ".java", ".kt", ".scala", ".groovy":
	default:
		language = nil
	}
	if language != nil && len(text) <= maxHighlighted {
		if read, err := chroma.Tokenise(language(), nil, text); err == nil {
			tokens = read
		}
	}
	var lines []codeLine
	var b strings.Builder
	endLine := func() {
		line := codeLine{HTML: template.HTML(b.String())}
		if first > 0 {
			line.Number = first + len(lines)
		}
		lines = append(lines, line)
		b.Reset()
	}
	for _, token := range tokens {
		for i, part := range strings.Split(token.Value, "\n") {
			if i > 0 {
				endLine()
			}
			if token.Type == chroma.Text || part == "" {
				b.WriteString(html.EscapeString(part))
			} else {
				b.WriteString("<span class=" + strconv.Quote(chroma.StandardTypes[token.Type]) + ">" + html.EscapeString(part) + "</span>")
			}
		}
	}
	endLine()
	return lines
}

// highlightSQL marks up a statement. The stylesheet starts a line at each clause.
func highlightSQL(statement string) template.HTML {
	var b strings.Builder
	for _, line := range highlight(".sql", statement, 0) {
		b.WriteString(string(line.HTML) + "\n")
	}
	return template.HTML(b.String())
}
