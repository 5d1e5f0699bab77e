package format

import (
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
	if len(chain) == 0 {
		return
	}
	names := ShortNames(callEnds(chain))
	arrow := ""
	for _, call := range chain {
		WriteRow(b, indent, arrow+names[call.Caller], call.Place(), Bracketed(lambdaMark(call.CallerLambda), kindMark(call.Kind)))
		arrow = "→ "
	}
	last := chain[len(chain)-1]
	WriteRow(b, indent, arrow+names[last.Callee], Bracketed(lambdaMark(last.CalleeLambda)))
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
