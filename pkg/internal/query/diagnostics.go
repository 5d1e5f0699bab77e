package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/rules"
	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/format/report"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// Diagnostics asks what the compiler objects to.
type Diagnostics struct {
	// Files, absolute or relative to the project, narrow the answer to
	// themselves and to the errors in files that use their types. Empty is all.
	Files []string `json:"files" operand:"[FILE]..." kind:"file" arg:"files,file" brief:"Only these, and errors in their users."`
	// Changed keeps warnings only for named files, and for those that differ from git's HEAD.
	Changed bool `json:"changed" flag:"changed" arg:"-" help:"list warnings only for named or uncommitted files, and count the rest"`
}

func (Diagnostics) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "diagnostics", Group: JudgeChange,
			Short: "List the compiler's errors and warnings",
			Long:  `Compile the files as they are now, and list errors and then warnings. An error exits with 1.`,
			Examples: []string{
				"jatlas diagnostics",
				"jatlas diagnostics core/src/main/java/shop/Order.java",
				"jatlas diagnostics --format github",
			},
		}},
		Tool: &Tool{
			Name: "getDiagnostics", Title: "Get compiler errors",
			Description: "Call it after an edit: lists all compile errors, and the warnings of changed files.",
			Example:     `{}`,
			Arguments:   diagnosticsArguments{},
		},
		Formats:     GateFormats,
		NeedsImport: true,
	}
}

func (Diagnostics) newAnswer() *DiagnosticsAnswer { return new(DiagnosticsAnswer) }

// diagnosticsArguments spare an agent the warnings of files that it has not touched.
type diagnosticsArguments struct {
	Diagnostics
	AllWarnings bool   `arg:"allWarnings" help:"list the warnings of unchanged files too, as a report always does"`
	Format      string `arg:"format" enum:"text,sarif,github,gitlab,junit" default:"text" help:"the form of the answer"`
}

func (a diagnosticsArguments) translate(string) (Question, error) {
	a.Changed = !a.AllWarnings && !IsReport(a.Format)
	return a.Diagnostics, nil
}

// A Diagnostic is one message of the compiler.
type Diagnostic struct {
	Location
	Column   int    `json:"column"`
	Severity string `json:"severity"` // error, warning, info or hint
	Message  string `json:"message"`
}

// DiagnosticsAnswer lists the compiler's messages. Errors fail the gate.
type DiagnosticsAnswer struct {
	Diagnostics []Diagnostic `json:"diagnostics"`
	// OtherWarnings counts those of unchanged files, where they were not asked for.
	OtherWarnings int `json:"otherWarnings"`
	Gate
}

func (a *DiagnosticsAnswer) lists() []list {
	return []list{rowsSortedBy(&a.Diagnostics, func(d Diagnostic) string { return d.Severity + "s" })}
}

func (a *DiagnosticsAnswer) count() {
	a.Failing = 0
	for _, d := range a.Diagnostics {
		if d.Severity == "error" {
			a.Failing++
		}
	}
}

// Text implements [Answer].
func (a *DiagnosticsAnswer) Text() string {
	others := ""
	if a.OtherWarnings > 0 {
		others = fmt.Sprintf(" Not listed: %s in unchanged files.", format.Counted(a.OtherWarnings, "warning"))
	}
	if len(a.Diagnostics) == 0 && others != "" {
		return strings.TrimSuffix(a.emptyText("No errors"), "\n") + others + "\n"
	} else if len(a.Diagnostics) == 0 {
		return a.emptyText("No errors or warnings")
	}
	var b strings.Builder
	var files []string
	for _, d := range a.Diagnostics {
		files = append(files, d.File)
	}
	spell := format.NewAbbreviator(nil, files)
	for _, d := range a.Diagnostics {
		fmt.Fprintf(&b, "%s:%d:%d: %s: %s\n", spell.Place(d.File), d.Line, d.Column, d.Severity, d.Message)
	}
	fmt.Fprintf(&b, "\n%s, %s.%s\n", format.Counted(a.Failing, "error"), format.Counted(a.Total-a.Failing, "other message"), others)
	return b.String()
}

// errorsFirst also puts main code before tests.
func (s *session) errorsFirst(diagnostics []Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b Diagnostic) int {
		return cmp.Or(falseFirst(a.Severity != project.Error, b.Severity != project.Error), falseFirst(s.state.Sources.IsForTests(a.File), s.state.Sources.IsForTests(b.File)))
	})
}

// dropOldWarnings counts, in place of listing them, the warnings of files that are
// committed as they are. Without git no file is known to be changed.
func (s *session) dropOldWarnings(ctx context.Context, a *DiagnosticsAnswer) {
	if !slices.ContainsFunc(a.Diagnostics, func(d Diagnostic) bool { return d.Severity != project.Error }) {
		return
	}
	changed, _ := checkout.Uncommitted(ctx, s.workspace.Root())
	all := len(a.Diagnostics)
	a.Diagnostics = slices.DeleteFunc(a.Diagnostics, func(d Diagnostic) bool {
		_, isChanged := slices.BinarySearch(changed, d.File)
		return d.Severity != project.Error && !isChanged
	})
	a.OtherWarnings = all - len(a.Diagnostics)
}

func (q Diagnostics) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.withCompiler(ctx, "diagnostics"); err != nil {
		return nil, err
	}
	a := &DiagnosticsAnswer{Gate: s.gate(s.ofAnyGap())}
	basis := s.state.NewBasis()
	asked := map[string]bool{}
	var types []string
	var outside []notice.Note
	named := map[string]bool{} // one by one, and not by their folder
	for _, name := range q.Files {
		files, err := s.filesNamed(name)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			named[file] = named[file] || len(files) == 1
			asked[file] = true
			if compiled, ok := s.state.Sources.File(file); ok {
				basis.AddFile(compiled)
				basis.AddUsers(compiled.Compilation, strings.TrimSuffix(path.Base(file), path.Ext(file)))
			} else if len(files) == 1 {
				basis.AddEverything()
			}
			if !strings.HasSuffix(file, ".java") {
				continue
			}
			types = append(types, strings.TrimSuffix(path.Base(file), ".java"))
			if _, compiled := s.state.Sources.File(file); !compiled && len(files) == 1 {
				outside = append(outside, notice.Notef("not-compiled", "%s is in no source folder of the build, so it is not compiled.", file))
			}
		}
	}
	for t := range s.state.Sources.Types() {
		if asked[t.File.Path] && !t.Local {
			types = append(types, symbol.SimpleName(t.Name))
		}
	}
	if len(q.Files) > 0 {
		a.Outcome = s.confined()
		a.gap(outside...)
		a.gap(slices.DeleteFunc(basis.Gaps(), func(note notice.Note) bool { return note.Code == program.CompileErrorsCode })...)
	}
	var withheld []string
	usesThem := wordPattern(types...)
	for _, file := range slices.Sorted(maps.Keys(s.state.Model.Diagnostics)) {
		wanted := len(q.Files) == 0 || asked[file]
		dependent := !wanted && types != nil && s.mentions(file, usesThem)
		doubtful := !named[file] && s.state.MayHaveFalseErrors(file)
		for _, d := range s.state.Model.Diagnostics[file] {
			isError := d.Severity == project.Error
			concerned := wanted || isError && (dependent || types != nil && usesThem.MatchString(d.Message))
			switch {
			case !concerned:
			case !doubtful || strings.HasPrefix(d.Message, "Syntax error"):
				at := Location{File: file, Line: d.Line, Module: s.state.Sources.ModuleOf(file).Name}
				a.Diagnostics = append(a.Diagnostics, Diagnostic{Location: at, Column: d.Column, Severity: d.Severity, Message: d.Message})
			case isError:
				withheld = append(withheld, file)
			}
		}
	}
	for _, d := range s.state.Graph.Model().Dangling() {
		at, column := s.state.LocateDangling(d)
		concerned := len(q.Files) == 0 || asked[at.File] || types != nil && usesThem.MatchString(d.Message)
		if concerned && at.File != "" {
			a.Diagnostics = append(a.Diagnostics, Diagnostic{Location: at, Column: max(column, 1), Severity: project.Error, Message: d.Message})
		}
	}
	if q.Changed && len(q.Files) == 0 {
		s.dropOldWarnings(ctx, a)
	}
	s.errorsFirst(a.Diagnostics)
	if withheld != nil {
		a.gap(notice.Notef("errors-withheld", "Part of the build is missing, so errors that may only follow from that are not listed. "+
			"They are in %s. Name a file to see its errors.", notice.Some(slices.Compact(withheld))))
	}
	return a, nil
}

// filesNamed returns the file that a user's path names, or all in that folder.
func (s *session) filesNamed(name string) (paths []string, err error) {
	tree, rel := s.state.Tree, filepath.Clean(name)
	if real, err := filepath.EvalSymlinks(rel); filepath.IsAbs(rel) {
		if err == nil && !strings.HasPrefix(rel, tree.Root()) {
			rel = real
		}
		rel, _ = filepath.Rel(tree.Root(), rel)
	}
	rel = filepath.ToSlash(rel)
	if _, ok := tree.Lookup(rel); ok {
		return []string{rel}, nil
	}
	if rel != "" {
		for _, file := range tree.Under(rel) {
			paths = append(paths, file.Path)
		}
	}
	if paths != nil {
		return paths, nil
	}
	for _, file := range s.state.Sources.FilesEndingIn(name) {
		paths = append(paths, file.Path)
	}
	switch len(paths) {
	case 0:
		return nil, notice.Bad("unknown-file", fmt.Sprintf("the project has no file %q", name), "Give a path relative to the project, or none for all files.")
	case 1:
		return paths, nil
	}
	return nil, program.Ambiguous(name, paths)
}

func (a *DiagnosticsAnswer) formatAs(name string) (string, error) {
	var items []report.Item
	for _, d := range a.Diagnostics {
		rule := "compiler-" + cmp.Or(d.Severity, "message")
		items = append(items, report.Item{
			Rule: rule, Failing: d.Severity == "error", Step: a.step(d.Message, d.Location), Column: d.Column, Key: rules.Key(rule, d.File, d.Message),
		})
	}
	return a.render("diagnostics", name, items)
}
