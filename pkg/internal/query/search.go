package query

import (
	"fmt"
	"strings"
)

// Search asks which types have a name.
type Search struct {
	// Name is a simple or qualified name, in which "*" stands for any text.
	Name string `json:"name"`
	// Fuzzy also matches substrings and camel humps, in any letter case.
	Fuzzy bool `json:"fuzzy"`
}

func (Search) name() string         { return "search" }
func (Search) blank() *SearchAnswer { return new(SearchAnswer) }
func (q Search) validate() error    { return notBlank("type name", q.Name, "OrderService or Order*") }

// Where a type comes from.
const (
	OriginSource  = "source"
	OriginLibrary = "library"
	OriginJDK     = "jdk"
)

// A Type is one row of a search.
type Type struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"` // class, interface, enum, record or annotation
	Origin string `json:"origin"`
	Location
	// Library is a library's coordinates or file name, or a JDK's module.
	Library string `json:"library"`
}

// SearchAnswer lists the matching types, the project's first, then best first.
type SearchAnswer struct {
	Query string `json:"query"` // the name that was asked for
	Types []Type `json:"types"`
	// Nearest holds similar names when nothing matches.
	Nearest []string `json:"nearest"`
	Outcome
}

func (a *SearchAnswer) lists() []list { return []list{rowsOf(&a.Types)} }

// Text implements [Answer], in the layout that searchJavaTypes promises.
func (a *SearchAnswer) Text() string {
	var b strings.Builder
	if len(a.Types) == 0 {
		b.WriteString(a.nothing(`No Java types found matching "` + a.Query + `"`))
		writeSection(&b, "Nearest names", a.Nearest)
		return b.String()
	}
	var own, others []Type
	for _, t := range a.Types {
		if t.Origin == OriginSource {
			own = append(own, t)
		} else {
			others = append(others, t)
		}
	}
	fmt.Fprintf(&b, "Found %d type(s) matching \"%s\":\n", a.Total, a.Query)
	writeTypes(&b, "Project Sources", "[src]", own)
	writeTypes(&b, "Dependencies / JDK", "[JAR]", others)
	return b.String()
}

func writeTypes(b *strings.Builder, title, tag string, types []Type) {
	if len(types) == 0 {
		return
	}
	fmt.Fprintf(b, "\n── %s (%d) ──\n", title, len(types))
	for _, t := range types {
		where := t.Library
		if t.Origin == OriginSource && t.File != "" {
			where = t.Place()
		}
		if where != "" {
			where = "(" + where + ")"
		}
		initial := min(1, len(t.Kind))
		writeRow(b, 1, tag+" "+strings.ToUpper(t.Kind[:initial])+t.Kind[initial:]+" "+t.Name, where)
	}
}
