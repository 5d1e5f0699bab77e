package query

import (
	"fmt"
	"strings"
)

// Diagnostics asks what the compiler objects to.
type Diagnostics struct {
	// Files, absolute or relative to the project, narrow the answer. Empty is all.
	Files []string `json:"files"`
}

func (Diagnostics) name() string              { return "diagnostics" }
func (Diagnostics) blank() *DiagnosticsAnswer { return new(DiagnosticsAnswer) }

// A Diagnostic is one message of the compiler.
type Diagnostic struct {
	Location
	Column   int    `json:"column"`
	Severity string `json:"severity"` // error, warning, info or hint
	Message  string `json:"message"`
}

// DiagnosticsAnswer lists the compiler's messages. Errors fail the gate.
type DiagnosticsAnswer struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
	Gate
}

func (a *DiagnosticsAnswer) lists() []list { return []list{rowsOf(&a.Diagnostics)} }

func (a *DiagnosticsAnswer) count() {
	a.Failing = 0
	for _, d := range a.Diagnostics {
		if d.Severity == "error" {
			a.Failing++
		}
	}
}

// Text implements [Answer].
func (a *DiagnosticsAnswer) Text() string {
	if len(a.Diagnostics) == 0 {
		return a.nothing("No errors or warnings")
	}
	var b strings.Builder
	for _, d := range a.Diagnostics {
		fmt.Fprintf(&b, "%s:%d:%d: %s: %s\n", d.File, d.Line, d.Column, d.Severity, d.Message)
	}
	fmt.Fprintf(&b, "\n%s, %s.\n", counted(a.Failing, "error"), counted(a.Total-a.Failing, "other message"))
	return b.String()
}
