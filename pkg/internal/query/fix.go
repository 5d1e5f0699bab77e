package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/refactor"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
)

// Fix asks for the edits that would mend the errors that have one safe fix.
type Fix struct {
	Files []string `json:"files" operand:"[FILE]..." kind:"file" brief:"fix: by default, all with errors." help:"the files or folders to fix. By default, all files with errors"`
}

func (Fix) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "fix", Group: JudgeChange,
			Short: "Print the diff that fixes imports and simple errors",
			Long: `Print the diff that adds missing imports, removes unused ones, and mends other errors
that have one safe fix. The errors that remain are listed. Nothing is written.`,
			Examples: []string{"jatlas fix | git apply"},
		}},
		Tool: previewRefactoring, NeedsImport: true,
	}
}

func (Fix) newAnswer() *RefactoringAnswer { return new(RefactoringAnswer) }

func (q Fix) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.withCompiler(ctx, "fix"); err != nil {
		return nil, err
	}
	var files []string
	for _, name := range q.Files {
		named, err := s.filesNamed(name)
		if err != nil {
			return nil, err
		}
		files = append(files, named...)
	}
	if len(q.Files) == 0 {
		files = slices.Clone(s.state.FilesWithErrors())
	}
	slices.Sort(files)
	var doubtful []string
	files = slices.DeleteFunc(slices.Compact(files), func(name string) bool {
		file, ok := s.state.Sources.File(name)
		if ok && s.state.MayHaveFalseErrors(name) {
			doubtful = append(doubtful, name)
			return true
		}
		return !ok || !file.IsJava() || file.Generated || len(s.state.Model.Diagnostics[name]) == 0
	})
	a := &RefactoringAnswer{Outcome: s.outcome()}
	if doubtful != nil {
		a.gap(notice.Notef("errors-withheld", "Part of the build is missing, so nothing is fixed in %s.", notice.Some(doubtful)))
	}
	if len(files) == 0 {
		a.listRemaining(s.state)
		return a, nil
	}
	return a, a.workOut(ctx, s, func(c *refactor.Change) error {
		err := c.Fix(ctx, files)
		a.listRemaining(c.After)
		return err
	})
}

// listRemaining also puts the first errors in a note, since the text is only the diff.
func (a *RefactoringAnswer) listRemaining(p *program.Program) {
	const shown = 10
	var lines []string
	for _, file := range p.FilesWithErrors() {
		for _, d := range p.Model.Diagnostics[file] {
			if d.Severity == project.Error && !p.MayHaveFalseErrors(file) {
				at := Location{File: file, Line: d.Line, Module: p.Sources.ModuleOf(file).Name}
				a.Remaining = append(a.Remaining, Diagnostic{Location: at, Column: d.Column, Severity: d.Severity, Message: d.Message})
				lines = append(lines, fmt.Sprintf("%s: %s", at.Place(), d.Message))
			}
		}
	}
	if len(lines) > 0 {
		a.note(notice.Notef("errors-remain", "No safe fix is known for %s. The first: %s.",
			format.Counted(len(lines), "error"), strings.Join(lines[:min(len(lines), shown)], "; ")))
	}
}
