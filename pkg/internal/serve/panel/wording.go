package panel

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/java/symbol"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"bytes":     format.ByteSize,
		"classPart": symbol.ClassPart,
		"clock":     func(t time.Time) string { return t.Local().Format(time.TimeOnly) },
		"counted":   counted,
		"elapsed":   elapsed,
		"grouped":   grouped,
		"initial":   func(kind string) string { return strings.ToUpper(kind[:min(1, len(kind))]) },
		"kindStyle": kindStyle,
		"list":      func(items ...any) []any { return items },
		"name":      nameOf,
		"package":   symbol.Package,
		"pathParts": func(path string) []string { return strings.SplitAfter(path, "/") },
		"route":     routeOf,
		"sentence":  sentence,
	}
}

// grouped returns 5000 as "5,000".
func grouped(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// counted returns "1 caller" or "5,000 callers".
func counted(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func elapsed(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// sentence capitalises a text that starts with a plain word, and not with a
// name or a path.
func sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word == "jatlas" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) && r != '-' }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
