package query

import (
	"fmt"
	"strings"

	"jatlas/pkg/internal/java/symbol"
)

// counted returns "1 row" or "2 rows".
func counted(n int, noun string) string {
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

// writeRow writes one line: the indent, then the cells that are not empty, two
// spaces apart. Columns are not aligned, since padding costs an agent tokens.
func writeRow(b *strings.Builder, indent int, cells ...string) {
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

// writeSection writes a titled list, or nothing if the list is empty.
func writeSection(b *strings.Builder, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	if b.Len() > 0 {
		b.WriteByte('\n')
	}
	b.WriteString(title + ":\n")
	for _, line := range lines {
		writeRow(b, 1, line)
	}
}

// shortName drops the packages of a method's parameter types. The type keeps
// its package, so that the name means one thing when it is given back.
func shortName(id string) string {
	owner, member, params := symbol.Split(id)
	if params == "" {
		return id
	}
	return owner + "#" + member + symbol.ShortParams(params)
}

// shortNames shortens the given ids, except overloads that would then read the same.
func shortNames(ids []string) map[string]string {
	names := make(map[string]string, len(ids))
	owner := make(map[string]string, len(ids))
	for _, id := range ids {
		short := shortName(id)
		if other, taken := owner[short]; taken && other != id {
			names[id], names[other] = id, other
		} else if !taken {
			names[id], owner[short] = short, id
		}
	}
	return names
}

// writeChain writes calls that follow one another, one method to a line, each
// with the site that leads on to the next.
func writeChain(b *strings.Builder, indent int, chain []Call) {
	if len(chain) == 0 {
		return
	}
	names := shortNames(callEnds(chain))
	arrow := ""
	for _, call := range chain {
		writeRow(b, indent, arrow+names[call.Caller], call.Place(), bracketed(lambdaMark(call.CallerLambda), kindMark(call.Kind)))
		arrow = "→ "
	}
	last := chain[len(chain)-1]
	writeRow(b, indent, arrow+names[last.Callee], bracketed(lambdaMark(last.CalleeLambda)))
}

func callEnds(calls []Call) []string {
	ids := make([]string, 0, 2*len(calls))
	for _, call := range calls {
		ids = append(ids, call.Caller, call.Callee)
	}
	return ids
}

func lambdaMark(key string) string {
	if key == "" {
		return ""
	}
	return "lambda"
}

// kindMark leaves the commonest kind of call unmarked.
func kindMark(kind string) string {
	if kind == "direct" {
		return ""
	}
	return kind
}

// bracketed returns "[a, b]" for the marks that are not empty, or nothing.
func bracketed(marks ...string) string {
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
