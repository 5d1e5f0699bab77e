package query

import (
	"context"
	"fmt"
	"strings"

	"jatlas/pkg/internal/analysis/refactor"
	"jatlas/pkg/internal/notice"
)

// Signature asks for the edits that would give a method a new header.
type Signature struct {
	Symbol   string   `json:"symbol" operand:"METHOD" kind:"symbol" required:"OrderService#place" noun:"method" help:"the method or constructor to change, or the type to move"`
	Header   string   `json:"header" operand:"HEADER" kind:"code" required:"place(Order order, int count)" brief:"signature: the new one, in Java." help:"the new header, in Java. Without a result type, the result and the exceptions stay"`
	Defaults []string `json:"defaults" flag:"default NAME=EXPR" kind:"code" brief:"NAME=EXPR for each new parameter." help:"give NAME=EXPR for what present callers pass as a new parameter"`
}

func (Signature) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "signature", Group: JudgeChange,
			Short: "Print the diff that changes a method's signature",
			Long: `Print the diff that gives a method, its overrides and its callers a new header.
Parameters are matched by name. It is compiled first. Nothing is written.`,
			Examples: []string{"jatlas signature Inventory#reserve 'reserve(String sku, int count, boolean urgent)' --default urgent=false"},
		}},
		Tool: previewRefactoring, NeedsImport: true,
	}
}

func (Signature) newAnswer() *RefactoringAnswer { return new(RefactoringAnswer) }

func (q Signature) answer(ctx context.Context, s *session) (Answer, error) {
	defaults := map[string]string{}
	for _, given := range q.Defaults {
		name, value, _ := strings.Cut(given, "=")
		if name, value = strings.TrimSpace(name), strings.TrimSpace(value); !isIdentifier(name) || value == "" {
			return nil, notice.Bad("usage", fmt.Sprintf("the default %q is not NAME=EXPR", given), "Give one such as count=1.")
		}
		defaults[name] = value
	}
	a, subjects, err := s.startRefactoring(ctx, "signature", q.Symbol)
	if err != nil {
		return nil, err
	}
	if !subjects[0].Method.Valid() {
		return nil, notice.Bad("cannot-refactor", subjects[0].ID()+" is not a method", "Name one as Type#method(ParamType), or a constructor as Type#<init>.")
	}
	return a, a.workOut(ctx, s, func(c *refactor.Change) error { return c.Signature(ctx, subjects[0].Method, q.Header, defaults) })
}
