package query

import (
	"cmp"
	"strings"
)

// Source asks for the source of a type.
type Source struct {
	Type string `json:"type"`
	// Methods narrows the source to every overload of exactly these names.
	Methods []string `json:"methods"`
}

func (Source) name() string         { return "source" }
func (Source) blank() *SourceAnswer { return new(SourceAnswer) }
func (q Source) validate() error    { return notBlank("type name", q.Type, "java.util.ArrayList") }

// SourceAnswer holds a type's source. It is paged by lines.
type SourceAnswer struct {
	Type       string `json:"type"`
	Origin     string `json:"origin"`
	File       string `json:"file"`
	Module     string `json:"module"`
	Library    string `json:"library"`
	Decompiled bool   `json:"decompiled"`
	// Line is the line of File at which the first page starts, or 0 if the
	// text is not one run of the file.
	Line int    `json:"line"`
	Code string `json:"text"`
	Outcome
}

func (a *SourceAnswer) lists() []list { return []list{lineRows{&a.Code}} }

// Text implements [Answer], in the layout that getSourceCodeByFQN promises.
func (a *SourceAnswer) Text() string {
	file := cmp.Or(a.File, a.Library)
	if a.Decompiled {
		file += " (decompiled)"
	}
	code := a.Code
	if code == "" {
		code = a.nothing("No source")
	}
	return "// " + a.Type + "\n// File: " + file + "\n\n" + strings.TrimSuffix(code, "\n") + "\n"
}
