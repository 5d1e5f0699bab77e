package query

import (
	"context"

	"jatlas/pkg/internal/analysis/refactor"
)

// Delete asks for the edits that would remove some declarations together.
type Delete struct {
	Symbols []string `json:"symbols" operand:"SYMBOL..." kind:"symbol" required:"Order#legacyId" noun:"list of symbols" brief:"delete: all that goes." help:"the types, methods and fields to delete together"`
}

func (Delete) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "delete", Group: JudgeChange,
			Short: "Print the diff that deletes symbols, if nothing else needs them",
			Long: `Print the diff that deletes types, methods and fields, with the imports that only they
needed. It is refused, with the places, if anything that stays uses them. Nothing is written.`,
			Examples: []string{"jatlas delete OrderService#cancel OrderController#cancel | git apply"},
		}},
		Tool: previewRefactoring, NeedsImport: true,
	}
}

func (Delete) newAnswer() *RefactoringAnswer { return new(RefactoringAnswer) }

func (q Delete) answer(ctx context.Context, s *session) (Answer, error) {
	a, subjects, err := s.startRefactoring(ctx, "delete", q.Symbols...)
	if err != nil {
		return nil, err
	}
	return a, a.workOut(ctx, s, func(c *refactor.Change) error { return c.Delete(ctx, subjects) })
}
