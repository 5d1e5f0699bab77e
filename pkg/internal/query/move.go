package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/refactor"
	"jatlas/pkg/internal/notice"
)

// Move asks for the edits that would put a type into another package.
type Move struct {
	Symbol  string `json:"symbol" operand:"TYPE" kind:"symbol" required:"Order" noun:"type"`
	Package string `json:"package" operand:"PACKAGE" required:"shop.sales" brief:"move: where to." help:"the package to move the type to, which need not exist"`
}

func (Move) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "move", Group: JudgeChange,
			Short: "Print the diff that moves a type to another package",
			Long: `Print the diff that moves a top-level type's file to another package, with imports,
qualified names, XML and settings. It is compiled first. Nothing is written.`,
			Examples: []string{"jatlas move shop.Money shop.billing | git apply"},
		}},
		Tool: previewRefactoring, NeedsImport: true,
	}
}

func (Move) newAnswer() *RefactoringAnswer { return new(RefactoringAnswer) }

func (q Move) answer(ctx context.Context, s *session) (Answer, error) {
	if slices.ContainsFunc(strings.Split(q.Package, "."), func(part string) bool { return !isIdentifier(part) }) {
		return nil, notice.Bad("bad-name", fmt.Sprintf("%q is not the name of a package", q.Package), "Give one such as shop.sales.")
	}
	a, subjects, err := s.startRefactoring(ctx, "move", q.Symbol)
	if err != nil {
		return nil, err
	}
	if !subjects[0].IsType() {
		return nil, notice.Bad("cannot-refactor", subjects[0].ID()+" is not a type", "Name a top-level type.")
	}
	return a, a.workOut(ctx, s, func(c *refactor.Change) error { return c.Move(ctx, subjects[0].Type, q.Package) })
}
