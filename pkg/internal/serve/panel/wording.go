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
		"seconds":   func(d time.Duration) string { return fmt.Sprintf("%.0f s", d.Seconds()) },
		"quoted":    quoted,
		"grouped":   grouped,
		"initial":   func(kind string) string { return strings.ToUpper(kind[:min(1, len(kind))]) },
		"kindStyle": kindStyle,
		"list":      func(items ...any) []any { return items },
		"name":      nameOf,
		"package":   symbol.Package,
		"segments":  func(path string) []string { return strings.SplitAfter(path, "/") },
		"words":     words,
		"sql":       highlightSQL,
		"isRoute":   isRoute,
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
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ey"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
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

// words splits a name or a path where a line may break: after a separator, and
// before a capital that starts a word.
func words(name string) []string {
	var parts []string
	start, before := 0, rune(0)
	for i, r := range name {
		if i > start+1 && (strings.ContainsRune("/._-$(,", before) || unicode.IsUpper(r) && unicode.IsLower(before)) {
			parts, start = append(parts, name[start:i]), i
		}
		before = r
	}
	return append(parts, name[start:])
}

// quoted returns a path as one word of a shell's command.
func quoted(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
