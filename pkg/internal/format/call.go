package format

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A Call is one call site and one of its targets.
type Call struct {
	Caller string `json:"caller"`
	Callee string `json:"callee"`
	// Declared is the method that the site resolves to before dispatch.
	Declared         string `json:"declared"`
	Kind             string `json:"kind"`
	program.Location        // of the site
	Depth            int    `json:"depth"` // 1 next to a target
	// CallerLambda and CalleeLambda tell a lambda from the method that it is written in.
	CallerLambda string `json:"callerLambda"`
	CalleeLambda string `json:"calleeLambda"`
	// Test says that either end is test code.
	Test bool `json:"test"`
	// Text is the site's source line, and Accessor says that the callee is a plain getter or
	// setter of the project. Only the answers of callers, callees and path have them.
	Text     string `json:"text"`
	Accessor bool   `json:"accessor"`
}

// MakesOwnLambda reports whether the row only joins a method to a lambda that
// is written in it.
func (c Call) MakesOwnLambda() bool {
	return c.Caller == c.Callee && c.CalleeLambda != "" && c.CallerLambda != c.CalleeLambda && c.Kind != "dispatch"
}

// An EntryPoint is a method that a launcher or a framework calls.
type EntryPoint struct {
	Kind   string `json:"kind"`
	Label  string `json:"label"` // such as "GET /orders/{id}"
	Method string `json:"method"`
	program.Location
}

// WriteChain writes calls that follow one another, one method to a line, each
// with the site that leads on to the next.
func WriteChain(b *strings.Builder, indent int, chain []Call) {
	abbreviatorOf(chain).writeChain(b, indent, chain)
}

// WritePaths writes chains under their headings, as one text.
func WritePaths(b *strings.Builder, paths [][]Call, heading func(i int) string) {
	spell := abbreviatorOf(slices.Concat(paths...))
	for i, chain := range paths {
		if i > 0 {
			b.WriteByte('\n')
		}
		WriteRow(b, 0, heading(i))
		spell.writeChain(b, 1, chain)
	}
}

func (a *Abbreviator) writeChain(b *strings.Builder, indent int, chain []Call) {
	if len(chain) == 0 {
		return
	}
	arrow := ""
	for _, call := range chain {
		WriteRow(b, indent, arrow+a.Name(call.Caller, call.File), a.Place(call.File, call.Line),
			Bracketed(lambdaMark(call.CallerLambda), kindMark(call.Kind)), a.Quote(call.File, call.Line, call.Text))
		arrow = "→ "
	}
	last := chain[len(chain)-1]
	WriteRow(b, indent, arrow+a.Name(last.Callee, ""), Bracketed(lambdaMark(last.CalleeLambda)))
}

// abbreviatorOf returns one for a text of calls and further IDs.
func abbreviatorOf(calls []Call, more ...string) *Abbreviator {
	ids, files := append(callEnds(calls), more...), make([]string, len(calls))
	for i, call := range calls {
		ids, files[i] = append(ids, call.Declared), call.File
	}
	return NewAbbreviator(ids, files)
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

// InlineChain returns a chain on one line, without its first caller.
func InlineChain(chain []Call) string {
	var steps []string
	for _, call := range chain {
		steps = append(steps, "→ "+symbol.Short(call.Callee))
	}
	return strings.Join(steps, " ")
}

// EntryMarks returns, by method, the words that mark it as an entry point.
func EntryMarks(entries []EntryPoint) map[string]string {
	marks := map[string]string{}
	for _, e := range entries {
		mark := e.Kind
		if !strings.Contains(e.Method, e.Label) {
			mark += " " + e.Label
		}
		if earlier := marks[e.Method]; earlier != "" {
			mark = strings.TrimPrefix(earlier, "entry: ") + "; " + mark
		}
		marks[e.Method] = "entry: " + mark
	}
	return marks
}
