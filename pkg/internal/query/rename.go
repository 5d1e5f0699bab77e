package query

import "cmp"

// Rename asks for the edits that would rename a symbol. Nothing is written.
type Rename struct {
	Symbol  string `json:"symbol"`
	NewName string `json:"newName"`
}

func (Rename) name() string         { return "rename" }
func (Rename) blank() *RenameAnswer { return new(RenameAnswer) }

func (q Rename) validate() error {
	return cmp.Or(notBlank("symbol", q.Symbol, "OrderService#place"), notBlank("new name", q.NewName, "submit"))
}

// RenameAnswer holds a diff that `git apply` takes. It is paged by lines.
type RenameAnswer struct {
	Diff string `json:"diff"`
	Outcome
}

func (a *RenameAnswer) lists() []list { return []list{lineRows{&a.Diff}} }

// Text implements [Answer].
func (a *RenameAnswer) Text() string { return cmp.Or(a.Diff, a.nothing("Nothing would change")) }
