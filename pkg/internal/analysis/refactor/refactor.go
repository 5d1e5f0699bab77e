// Package refactor works out renames, changes of signature, moves, deletions and fixes.
//
// Each is first a draft: edits to Java from JDT.LS, and edits to the names that
// [mention] finds. The draft is then compiled and indexed, and compared with the
// program as it is. It is refused if it has new errors, if a name in Java comes to
// mean something else, or if a framework would no longer find what it finds now.
//
// Blind spots: no test is run, and only Java is compiled.
package refactor

import (
	"context"
	"fmt"
	"slices"

	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler/patch"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// A Workbench is the compiler of a program. After a try, it answers for that try.
// It is an interface because the workspace, which has the one, is a layer above.
type Workbench interface {
	Names(ctx context.Context, files, words []string) (map[string][]jdtls.Name, error)
	ChangeSignature(ctx context.Context, request jdtls.SignatureRequest) (jdtls.SignatureChange, error)
	Move(ctx context.Context, files []string, destination string) (map[string][]jdtls.Edit, error)
	Problems(ctx context.Context, file string) ([]jdtls.Problem, error)
	Try(ctx context.Context, files []patch.File) (*program.Program, error)
}

// A Change is one refactoring of a program. Call one of its methods, once.
type Change struct {
	// Files are the changed files, by path.
	Files []patch.File
	// Gaps name what could not be judged, and Notes what the user should know.
	Gaps, Notes []notice.Note
	// After is the program with the change. Its files last only as long as the workbench.
	After *program.Program

	before *program.Program
	bench  Workbench
	draft  *draft
	// names holds what the words meant before the change, which brings in newWords of them.
	names           map[string][]jdtls.Name
	words, newWords []string
	// breaks lists the reasons to refuse.
	breaks []string
}

// New starts a change to the program that a workbench holds.
func New(p *program.Program, bench Workbench) *Change {
	return &Change{After: p, before: p, bench: bench, draft: &draft{program: p, files: map[string]*draftFile{}}}
}

func (c *Change) wouldBreak(at program.Location, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if at.File != "" {
		reason = at.Place() + ": " + reason
	}
	if !slices.Contains(c.breaks, reason) {
		c.breaks = append(c.breaks, reason)
	}
}

// refusal returns the error for the reasons that were found, or nil.
func (c *Change) refusal(what, action string) error {
	const shown = 20
	if len(c.breaks) == 0 {
		return nil
	}
	err := notice.Bad("would-break", what+" would break the project", action)
	for _, reason := range c.breaks[:min(len(c.breaks), shown)] {
		err.Candidates = append(err.Candidates, notice.Redact(reason))
	}
	if more := len(c.breaks) - shown; more > 0 {
		err.Candidates = append(err.Candidates, fmt.Sprintf("and %d more", more))
	}
	return err
}

// try compiles the draft as it now stands.
func (c *Change) try(ctx context.Context) (err error) {
	if c.Files, err = c.draft.commit(); err == nil && len(c.Files) > 0 {
		c.After, err = c.bench.Try(ctx, c.Files)
	}
	return err
}
