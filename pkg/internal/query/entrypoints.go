package query

import "strings"

// EntryPoints asks where the project's code is entered from outside.
type EntryPoints struct {
	// Kinds, if not empty, keeps only these kinds, such as "http".
	Kinds []string `json:"kinds"`
	// Keyword is a substring of the label or of the method's id, in any letter case.
	Keyword      string `json:"keyword"`
	ExcludeTests bool   `json:"excludeTests"`
}

func (EntryPoints) name() string              { return "entrypoints" }
func (EntryPoints) blank() *EntryPointsAnswer { return new(EntryPointsAnswer) }

// An EntryPoint is a method that a launcher or a framework calls.
type EntryPoint struct {
	Kind   string `json:"kind"`
	Label  string `json:"label"` // such as "GET /orders/{id}"
	Method string `json:"method"`
	Location
}

// EntryPointsAnswer lists entry points.
type EntryPointsAnswer struct {
	EntryPoints []EntryPoint `json:"entryPoints"`
	Outcome
}

func (a *EntryPointsAnswer) lists() []list { return []list{rowsOf(&a.EntryPoints)} }

// Text implements [Answer].
func (a *EntryPointsAnswer) Text() string {
	if len(a.EntryPoints) == 0 {
		return a.nothing("No entry points match")
	}
	var b strings.Builder
	writeEntryPoints(&b, 0, a.EntryPoints)
	return b.String()
}

func writeEntryPoints(b *strings.Builder, indent int, entries []EntryPoint) {
	for _, e := range entries {
		writeRow(b, indent, e.Kind, e.Label, shortName(e.Method), e.Place())
	}
}
