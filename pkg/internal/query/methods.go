package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A MethodFilter selects methods. Its empty fields select all of the project's.
type MethodFilter struct {
	// Type is a type, or else a prefix of type names, such as a package.
	Type string `json:"type" operand:"[TYPE]"`
	// Method is a method's name, with or without a parameter list.
	Method string `json:"method"`
	// Keyword is a substring of the method's id.
	Keyword string `json:"keyword" flag:"keyword TEXT" help:"list only the methods whose full name holds this TEXT"`
}

// Methods asks which methods pass a filter.
type Methods struct{ MethodFilter }

func (Methods) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "methods", Group: ReadCode,
			Short: "List the methods of a type, a package or the project",
			Examples: []string{
				"jatlas methods OrderService",
				"jatlas methods shop.web --keyword create",
			},
		}},
	}
}

func (Methods) newAnswer() *MethodsAnswer { return new(MethodsAnswer) }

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
		return a.emptyText("No methods match")
	}
	var b strings.Builder
	for _, m := range a.Methods {
		format.WriteRow(&b, 0, m.ID, m.Place())
	}
	return b.String()
}

func (q Methods) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	nodes, err := q.nodes(ctx, s)
	if err != nil {
		return nil, err
	}
	a := &MethodsAnswer{Methods: make([]Method, s.pageEnd(len(nodes))), Outcome: s.confined()}
	a.beyondPage(len(nodes) - len(a.Methods))
	for i := s.Offset; i < len(a.Methods); i++ {
		a.Methods[i] = Method{ID: nodes[i].ID(), Location: s.state.Locate(nodes[i])}
	}
	basis := s.state.NewBasis()
	if !q.namesType(s) {
		basis.AddEverything()
	}
	for _, n := range nodes {
		basis.AddCode(n)
		basis.AddDeclaration(n.Type())
	}
	a.gap(basis.Gaps()...)
	return a, nil
}

// nodes returns the methods that pass the filter, by name.
func (f MethodFilter) nodes(ctx context.Context, s *session) ([]graph.Node, error) {
	var member symbol.Reading
	if f.Method != "" {
		readings, err := symbol.Parse("T#" + f.Method)
		if err != nil {
			return nil, err
		}
		member = readings[0]
	}
	nodes, err := f.ofType(s)
	if f.Type == "" || program.IsUnknownName(err) {
		prefix := strings.TrimRight(f.Type, "*")
		matched := f.Type == ""
		for t := range s.state.Graph.TypesWhere(graph.Project, func(c segment.Class) bool { return strings.HasPrefix(c.Name(), prefix) }) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			matched = true
			for m := range t.Methods() {
				if !m.Generated() && member.MatchesMethod(m.Name(), m.Descriptor()) {
					nodes = append(nodes, m.Node())
				}
			}
		}
		switch {
		case matched && len(nodes) == 0 && f.Method != "" && f.Type == "":
			err = s.state.Unknown(fmt.Sprintf("no method %q in the project", f.Method), nil)
		case matched && (len(nodes) > 0 || f.Method == ""):
			err = nil
		}
	}
	if f.Keyword != "" {
		nodes = slices.DeleteFunc(nodes, func(n graph.Node) bool {
			id := n.ID()
			return !strings.Contains(id, f.Keyword) && !strings.Contains(symbol.Colon(id), f.Keyword)
		})
	}
	slices.SortFunc(nodes, graph.Node.Compare)
	return nodes, err
}

// namesType reports whether the filter picks from one type, and not from all that
// there are.
func (f MethodFilter) namesType(s *session) bool {
	if f.Type == "" || s.state.NewBasis().Doubtless() {
		return f.Type != ""
	}
	nodes, err := f.ofType(s)
	return err == nil && len(nodes) > 0
}

// ofType reads the filter's Type as a type. What cannot be one is a prefix.
func (f MethodFilter) ofType(s *session) ([]graph.Node, error) {
	if f.Type == "" || strings.HasSuffix(f.Type, ".") || strings.HasSuffix(f.Type, "*") {
		return nil, s.state.Unknown(fmt.Sprintf("no type of the project starts with %q", f.Type), nil)
	}
	name := f.Type
	if f.Method != "" {
		name += "#" + f.Method
	}
	found, err := s.state.ResolveMethods(name)
	return found.Nodes, err
}
