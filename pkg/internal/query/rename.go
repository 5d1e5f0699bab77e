package query

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"jatlas/pkg/internal/analysis/refactor"
	"jatlas/pkg/internal/notice"
)

// Rename asks for the edits that would rename a symbol. Nothing is written.
type Rename struct {
	Symbol  string `json:"symbol" operand:"SYMBOL" kind:"symbol" required:"OrderService#place" brief:"Type or Type#member." help:"what to rename: Type, Type#member, Type#method(ParamType) or path/File.java:LINE. Simple type names work"`
	NewName string `json:"newName" operand:"NEW" noun:"new name" required:"submit" arg:"new,newName" brief:"The new simple name."`
}

func (Rename) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "rename", Group: JudgeChange,
			Short: "Print the diff that renames a symbol",
			Long: `Print the diff that renames a type, method or field everywhere: overrides, accessors,
generated names, XML and settings included. It is compiled first. Nothing is written.`,
			Examples: []string{"jatlas rename Inventory#reserve hold | git apply"},
		}},
		Tool: &Tool{
			Name: "previewRename", Title: "Preview a rename",
			Description: "Get the diff that renames a type, method or field everywhere, Lombok names, XML and settings included. " +
				"It is compiled first. Apply it with git apply patchFile.",
			Example: `{"symbol": "Inventory#reserve", "new": "hold"}`,
		},
		NeedsImport: true,
	}
}

func (Rename) newAnswer() *RefactoringAnswer { return new(RefactoringAnswer) }

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_$][\pL\pN\pM_$]*$`) })

// reserved holds the words that look like identifiers and are not (JLS 3.9).
const reserved = " _ abstract assert boolean break byte case catch char class const continue default do double else enum " +
	"extends false final finally float for goto if implements import instanceof int interface long native new null package " +
	"private protected public return short static strictfp super switch synchronized this throw throws transient true try " +
	"void volatile while "

func isIdentifier(word string) bool {
	return identifier().MatchString(word) && !strings.Contains(reserved, " "+word+" ")
}

func (q Rename) answer(ctx context.Context, s *session) (Answer, error) {
	if !isIdentifier(q.NewName) {
		return nil, notice.Bad("bad-name", fmt.Sprintf("%q is not a Java identifier", q.NewName), "Give the new simple name alone, such as submit.")
	}
	a, subjects, err := s.startRefactoring(ctx, "rename", q.Symbol)
	if err != nil || subjects[0].Name() == q.NewName {
		return a, err
	}
	return a, a.workOut(ctx, s, func(c *refactor.Change) error { return c.Rename(ctx, subjects[0], q.NewName) })
}
