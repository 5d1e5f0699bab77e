package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/analysis/refactor"
	"jatlas/pkg/internal/compiler/patch"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/workspace"
)

var previewRefactoring = &Tool{
	Name: "previewRefactoring", Title: "Preview a refactoring", Selector: "action",
	Description: "Get a compiled diff that changes a method's signature, moves a type, deletes symbols, or fixes imports and simple errors. " +
		"Refused with the reasons if it would break code or XML. Apply it with git apply patchFile.",
	Example: `{"action": "signature", "symbol": "Inventory#reserve", "header": "reserve(String sku, int count, boolean urgent)", "defaults": ["urgent=false"]}`,
}

// RefactoringAnswer holds a diff that `git apply` takes. It is paged by lines.
type RefactoringAnswer struct {
	Diff string `json:"diff"`
	// PatchFile holds the whole diff. It is "" if nothing would change.
	PatchFile string `json:"patchFile"`
	// Remaining lists the errors that a fix leaves, at their lines after it.
	Remaining []Diagnostic `json:"remaining"`
	Outcome
}

func (a *RefactoringAnswer) lists() []list { return []list{lineRows{&a.Diff}} }

// Text implements [Answer].
func (a *RefactoringAnswer) Text() string { return cmp.Or(a.Diff, a.emptyText("Nothing would change")) }

// startRefactoring returns the one declaration that each name means, and an answer with
// the gaps that can hide its uses.
func (s *session) startRefactoring(ctx context.Context, question string, names ...string) (*RefactoringAnswer, []mention.Symbol, error) {
	var symbols []mention.Symbol
	var notes, gaps []notice.Note
	for _, name := range names {
		before := s.state
		subjects, more, err := s.subjects(ctx, question, name)
		if err != nil {
			return nil, nil, err
		}
		if len(symbols) > 0 && s.state.Graph != before.Graph {
			return nil, nil, notice.Failed("files-changed", "the project changed while the refactoring was worked out", "Ask again.")
		}
		// A field stands for an accessor of the same name, which follows it.
		first := symbolOf(subjects[0])
		if len(subjects) > 1 {
			derived := mention.DerivedFrom(s.state, first)
			if slices.ContainsFunc(subjects[1:], func(other subject) bool {
				return !slices.ContainsFunc(derived, func(d mention.Derived) bool { return d.Symbol == symbolOf(other) })
			}) {
				return nil, nil, ambiguousSubjects(name, subjects)
			}
		}
		symbols, notes, gaps = append(symbols, first), append(notes, more...), append(gaps, s.unreadUses(subjects[0])...)
	}
	a := &RefactoringAnswer{Outcome: s.confined()}
	a.note(notes...)
	a.gap(gaps...)
	return a, symbols, nil
}

func symbolOf(it subject) mention.Symbol {
	if it.isType || it.method.Valid() {
		return mention.Symbol{Type: it.owner, Method: it.method}
	}
	return mention.Symbol{Type: it.owner, Field: it.name}
}

func ambiguousSubjects(name string, subjects []subject) error {
	names := make([]string, len(subjects))
	for i, it := range subjects {
		// A field's name also fits the methods that share it.
		if names[i] = it.id; !it.method.Valid() && it.declared.File != "" {
			names[i] = Location{File: it.declared.File, Line: it.declared.Line}.Place()
		}
	}
	return program.Ambiguous(name, names)
}

// workOut fills the answer with the change that work makes.
func (a *RefactoringAnswer) workOut(ctx context.Context, s *session, work func(*refactor.Change) error) error {
	return s.workspace.Refactor(ctx, s.request(), s.state, func(bench *workspace.Workbench) (err error) {
		change := refactor.New(s.state, bench)
		if err := work(change); err != nil {
			return err
		}
		if err := change.After.Graph.Err(); err != nil {
			return program.Damaged(err)
		}
		a.gap(change.Gaps...)
		a.note(change.Notes...)
		if a.Diff = patch.Format(ctx, s.state.Tree.Root(), change.Files); a.Diff == "" {
			return nil
		}
		var edited, binary []string
		for _, file := range change.Files {
			if edited = append(edited, cmp.Or(file.From, file.To)); file.IsBinary() {
				binary = append(binary, file.From)
			}
		}
		if steps, read := s.state.Model.StepsThatRead(edited); read != nil {
			a.gap(notice.Notef("bytecode-step", "The diff edits what %s reads to write classes, and was not tried with that step: %s. Run your build after applying it.",
				notice.Some(steps), notice.Some(read)))
		}
		if binary != nil {
			a.note(notice.Notef("binary-diff", "Files that are not UTF-8 are changed by binary patches, which git apply takes too: %s.", notice.Some(binary)))
		}
		if a.PatchFile, err = bench.SavePatch(a.Diff); err == nil {
			a.note(notice.Notef("patch-file", "To apply it, run in the project's folder: git apply %s", shellWord(a.PatchFile)))
		}
		return err
	})
}

// shellWord quotes a path only if a shell would not take it as one word.
func shellWord(path string) string {
	if slices.ContainsFunc([]rune(path), func(r rune) bool { return strings.ContainsRune(" \t\"'$&()*;<>?[]`{|}#!", r) }) {
		return fmt.Sprintf("'%s'", strings.ReplaceAll(path, "'", `'\''`))
	}
	return path
}
