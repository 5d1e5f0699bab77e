package query

import "strings"

// Impact asks what a change affects.
type Impact struct {
	// Base is the revision whose merge base the working tree is compared
	// with. Empty is HEAD.
	Base string `json:"base"`
	// Symbols, if not empty, are taken as the change instead of a diff.
	Symbols []string `json:"symbols"`
}

func (Impact) name() string         { return "impact" }
func (Impact) blank() *ImpactAnswer { return new(ImpactAnswer) }

// A Test is a test that a change can affect.
type Test struct {
	Class  string `json:"class"`
	Method string `json:"method"`
	Module string `json:"module"`
	// Why is a chain of calls from the test to something that changed.
	Why []Call `json:"why"`
}

// ImpactAnswer lists what changed and what reaches it.
type ImpactAnswer struct {
	Changed     []string     `json:"changed"`
	Tests       []Test       `json:"tests"`
	EntryPoints []EntryPoint `json:"entryPoints"`
	// RunAll is set when no selection is safe. A note says why.
	RunAll bool `json:"runAll"`
	Outcome
}

func (a *ImpactAnswer) lists() []list {
	return []list{rowsOf(&a.Changed), rowsOf(&a.Tests), rowsOf(&a.EntryPoints)}
}

// Text implements [Answer].
func (a *ImpactAnswer) Text() string {
	var b strings.Builder
	if a.RunAll {
		b.WriteString("Run all tests: no selection is safe.\n")
	}
	writeSection(&b, "Changed", a.Changed)
	if len(a.EntryPoints) > 0 {
		b.WriteString("\nEntry points that reach the change:\n")
		writeEntryPoints(&b, 1, a.EntryPoints)
	}
	if len(a.Tests) > 0 {
		b.WriteString("\nTests to run:\n")
	}
	for _, test := range a.Tests {
		writeRow(&b, 1, strings.TrimSuffix(test.Class+"#"+test.Method, "#"))
		writeChain(&b, 2, test.Why)
	}
	if b.Len() == 0 {
		return a.nothing("Nothing is affected")
	}
	return strings.TrimPrefix(b.String(), "\n")
}
