// Package format holds the forms of output that questions share: rows and
// sections of text, call trees, pictures for Graphviz and Mermaid, and Markdown.
// Package report, below it, has the reports for CI.
//
// Each form is a function of its rows alone. Plain text quotes the project's
// text as it is; every other form escapes it, so that it stays text.
package format

import (
	"fmt"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// Counted returns "1 row" or "2 rows".
func Counted(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"):
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ByteSize returns a size in the largest binary unit that it fills.
func ByteSize(n int64) string {
	size, unit := float64(n), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	if unit == "B" {
		return fmt.Sprintf("%d B", n)
	}
	return fmt.Sprintf("%.1f %s", size, unit)
}

// WriteRow writes one line: the indent, then the cells that are not empty, two
// spaces apart. Columns are not aligned, since padding costs an agent tokens.
func WriteRow(b *strings.Builder, indent int, cells ...string) {
	b.WriteString(strings.Repeat("  ", indent))
	gap := ""
	for _, cell := range cells {
		if cell != "" {
			b.WriteString(gap)
			b.WriteString(cell)
			gap = "  "
		}
	}
	b.WriteByte('\n')
}

// WriteSection writes a titled list, or nothing if the list is empty.
func WriteSection(b *strings.Builder, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	if b.Len() > 0 {
		b.WriteByte('\n')
	}
	b.WriteString(title + ":\n")
	for _, line := range lines {
		WriteRow(b, 1, line)
	}
}

// ShortName drops the packages of a method's parameter types. The type keeps
// its package, so that the name means one thing when it is given back.
func ShortName(id string) string {
	owner, member, params := symbol.Split(id)
	if params == "" {
		return id
	}
	return owner + "#" + member + symbol.ShortParams(params)
}

// ShortNames shortens the given ids, except overloads that would then read the same.
func ShortNames(ids []string) map[string]string {
	names := make(map[string]string, len(ids))
	owner := make(map[string]string, len(ids))
	for _, id := range ids {
		short := ShortName(id)
		if other, taken := owner[short]; taken && other != id {
			names[id], names[other] = id, other
		} else if !taken {
			names[id], owner[short] = short, id
		}
	}
	return names
}

// Bracketed returns "[a, b]" for the marks that are not empty, or nothing.
func Bracketed(marks ...string) string {
	var kept []string
	for _, mark := range marks {
		if mark != "" {
			kept = append(kept, mark)
		}
	}
	if kept == nil {
		return ""
	}
	return "[" + strings.Join(kept, ", ") + "]"
}
