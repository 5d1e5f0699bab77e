package query

import (
	"fmt"
	"strings"
)

// References asks where the project's source mentions a symbol.
type References struct {
	Symbol string `json:"symbol"`
}

func (References) name() string             { return "references" }
func (References) blank() *ReferencesAnswer { return new(ReferencesAnswer) }
func (q References) validate() error        { return notBlank("symbol", q.Symbol, "Order#id") }

// A Reference is one mention of a symbol.
type Reference struct {
	In string `json:"in"` // the enclosing member or type
	Location
	Column int    `json:"column"`
	Text   string `json:"text"` // the source line
}

// ReferencesAnswer lists mentions by file and position.
type ReferencesAnswer struct {
	References []Reference `json:"references"`
	Outcome
}

func (a *ReferencesAnswer) lists() []list { return []list{rowsOf(&a.References)} }

// Text implements [Answer]. It groups mentions by their enclosing member.
func (a *ReferencesAnswer) Text() string {
	if len(a.References) == 0 {
		return a.nothing("No references found")
	}
	var b strings.Builder
	var last Reference
	for _, r := range a.References {
		if r.In != last.In || r.File != last.File {
			writeRow(&b, 0, shortName(r.In), r.File)
		}
		writeRow(&b, 1, fmt.Sprintf("%d:%d", r.Line, r.Column), strings.TrimSpace(r.Text))
		last = r
	}
	return b.String()
}
