package query

import (
	"cmp"
	"strings"
)

// Browse asks for the project's packages, or for the types of one of them.
type Browse struct {
	// Package is nil to list the packages. The unnamed package is "".
	Package *string `json:"package"`
}

func (Browse) name() string         { return "browse" }
func (Browse) blank() *BrowseAnswer { return new(BrowseAnswer) }

// A Package is one of the project's packages.
type Package struct {
	Name  string `json:"name"`
	Types int    `json:"types"`
}

// BrowseAnswer lists packages or types, by name.
type BrowseAnswer struct {
	Packages []Package `json:"packages"`
	Types    []Type    `json:"types"`
	Outcome
}

func (a *BrowseAnswer) lists() []list { return []list{rowsOf(&a.Packages), rowsOf(&a.Types)} }

// Text implements [Answer].
func (a *BrowseAnswer) Text() string {
	var b strings.Builder
	for _, p := range a.Packages {
		writeRow(&b, 0, cmp.Or(p.Name, "(unnamed)"), counted(p.Types, "type"))
	}
	for _, t := range a.Types {
		writeRow(&b, 0, t.Kind, t.Name, t.Place())
	}
	return cmp.Or(b.String(), a.nothing("No types"))
}
