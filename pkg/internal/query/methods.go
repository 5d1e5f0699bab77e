package query

import "strings"

// A MethodFilter selects methods. Its empty fields select all of the project's.
type MethodFilter struct {
	// Type is a type, or else a prefix of type names, such as a package.
	Type string `json:"type"`
	// Method is a method's name, with or without a parameter list.
	Method string `json:"method"`
	// Keyword is a substring of the method's id.
	Keyword string `json:"keyword"`
}

// Methods asks which methods pass a filter.
type Methods struct{ MethodFilter }

func (Methods) name() string          { return "methods" }
func (Methods) blank() *MethodsAnswer { return new(MethodsAnswer) }

// A Method is a method and where it is declared.
type Method struct {
	ID string `json:"id"`
	Location
}

// MethodsAnswer lists methods.
type MethodsAnswer struct {
	Methods []Method `json:"methods"`
	Outcome
}

func (a *MethodsAnswer) lists() []list { return []list{rowsOf(&a.Methods)} }

// Text implements [Answer].
func (a *MethodsAnswer) Text() string {
	if len(a.Methods) == 0 {
		return a.nothing("No methods match")
	}
	var b strings.Builder
	for _, m := range a.Methods {
		writeRow(&b, 0, m.ID, m.Place())
	}
	return b.String()
}
