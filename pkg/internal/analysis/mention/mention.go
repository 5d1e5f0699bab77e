// Package mention finds what depends on a symbol's name and is no reference to it in
// Java: the names that tools derive from it, and its name in strings and other files.
//
// Blind spots: a name that is put together at run time, and documents for people.
package mention

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A Symbol is a type, or with Method or Field set, a member that the type declares.
type Symbol struct {
	Type   graph.Type
	Method graph.Method
	Field  string
}

// OfMethod returns a method as a symbol.
func OfMethod(m graph.Method) Symbol { return Symbol{Type: m.Type, Method: m} }

// IsType reports whether s is no member.
func (s Symbol) IsType() bool { return !s.Method.Valid() && s.Field == "" }

// Name returns the simple name.
func (s Symbol) Name() string {
	if s.Method.Valid() {
		return s.Method.Name()
	}
	if s.Field != "" {
		return s.Field
	}
	return symbol.SimpleName(s.Type.Name())
}

// ID returns the name that answers use.
func (s Symbol) ID() string {
	switch {
	case s.Method.Valid():
		return s.Method.ID()
	case s.Field != "":
		return symbol.FieldID(s.Type.Name(), s.Field)
	}
	return s.Type.Name()
}

// A Certainty says how a mention bears on its symbol.
type Certainty int

// The certainties, surest first.
const (
	Bound    Certainty = iota // it stands for the symbol, and must change with its name
	Stored                    // it is the column that holds the field, and has a name of its own
	Possible                  // it could not be judged
)

// A Mention is a name in a string, or in a file that is not Java.
type Mention struct {
	program.Location
	Column int    // from 1, in UTF-16 units
	Text   string // the whole line
	// Of is the symbol that was asked about, or one that is derived from it.
	Of        Symbol
	Certainty Certainty
	// Binding says how a Bound mention is spelled. Its Place.Text stands at Offset, which
	// counts bytes of the file's decoded text. Without a Text, Offset is that of an
	// annotation that implies the name.
	Binding framework.Binding
	Offset  int
}

// Found is what depends on a symbol's name.
type Found struct {
	Derived []Derived
	// Mentions are those of the symbol and of all that is derived, by file and position.
	Mentions []Mention
}

// Of returns the names that are derived from one of the project's symbols, and where it
// or any of those is mentioned outside Java's own references.
func Of(p *program.Program, s Symbol) Found {
	found, all := Found{Derived: DerivedFrom(p, s)}, []Symbol{s}
	for _, d := range found.Derived {
		all = append(all, d.Symbol)
	}
	found.Mentions = Outside(p, all)
	return found
}

// Outside returns the mentions of exactly the given symbols. Where several share a
// place, as a field and its getter do, the first has it.
func Outside(p *program.Program, symbols []Symbol) []Mention {
	symbols = slices.DeleteFunc(slices.Clone(symbols), func(s Symbol) bool {
		return s.Type.Origin() != graph.Project || s.Name() == symbol.Constructor
	})
	if len(symbols) == 0 || p.Tree == nil {
		return nil
	}
	f := &finder{Program: p, symbols: symbols, documents: map[string]*document{}, explained: map[position]bool{}}
	f.bindings()
	f.conventions()
	f.search()
	slices.SortStableFunc(f.found, func(a, b Mention) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Offset-b.Offset, int(a.Certainty-b.Certainty), slices.Index(symbols, a.Of)-slices.Index(symbols, b.Of))
	})
	return slices.CompactFunc(f.found, func(a, b Mention) bool { return a.File == b.File && a.Offset == b.Offset })
}
