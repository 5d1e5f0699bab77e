package format

import (
	"html"
	"strings"
)

// CodeSpan returns text as a Markdown code span, whatever it holds.
func CodeSpan(text string) string {
	if text == "" {
		return ""
	}
	text = strings.Join(strings.Fields(text), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// EscapeMarkdown returns text that Markdown shows as it is, and that mentions nobody.
func EscapeMarkdown(text string) string {
	var b strings.Builder
	for _, c := range strings.Join(strings.Fields(text), " ") {
		switch {
		case c == '@':
			b.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*_[]|~#$!", c):
			b.WriteString("\\" + string(c))
		default:
			b.WriteString(html.EscapeString(string(c)))
		}
	}
	return b.String()
}
