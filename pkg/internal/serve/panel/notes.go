package panel

import (
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/record"
	"jatlas/pkg/internal/query"
)

// A toldOutcome is an answer's notes in the panel's own terms.
type toldOutcome struct {
	Complete bool
	Notes    []toldNote
}

type toldNote struct {
	notice.Note
	// Next is empty unless a page of the panel is the next step.
	Next link
}

// Told gives each note the link that takes its next step.
func (v *visit) Told(outcome query.Outcome) toldOutcome {
	told := toldOutcome{Complete: outcome.Complete}
	for _, note := range outcome.Notes {
		n := toldNote{Note: notice.Note{Code: note.Code, Message: inPanelTerms(note.Message)}}
		switch {
		case note.Code == program.CompileErrorsCode || note.Code == "does-not-compile":
			n.Next = link{"See the errors", v.Go("impact", "show", "errors").String()}
		case strings.Contains(note.Message, "--wide") && v.View.Name == "graph":
			n.Next = link{"Turn on Wide", v.Here.With("wide", true).String()}
		case (note.Code == record.BuildProblem || note.Code == record.UnresolvedDependency) && v.View.Name != "status":
			n.Next = link{"See the status", v.Go("status").String()}
		}
		told.Notes = append(told.Notes, n)
	}
	return told
}

// inPanelTerms rewords advice that is meant for a terminal or an agent. A flag that
// the panel has no control for gets the command that takes it.
func inPanelTerms(text string) string {
	text = strings.NewReplacer(
		` See the errors with "jatlas diagnostics", or getDiagnostics.`, "",
		`"jatlas diagnostics", or getDiagnostics`, "Errors, on the Impact page",
		`"jatlas flow", or traceFlow`, "the Map",
		"Ask again with --wait (wait: true) to include them.", "They will appear here.",
		"--wide (wide: true)", "the option Wide",
		`"jatlas status" names the log`, "Status links to its log",
		`"jatlas scan" t`, "Scan t",
		"with --update-baseline", `with "jatlas check --baseline FILE --update-baseline"`,
		"raise --timeout", `run "jatlas test --timeout SECONDS"`,
	).Replace(text)
	if strings.Contains(text, " --classes") || strings.Contains(text, " --classpath") || strings.Contains(text, " --project") {
		text += ` (These are options of "jatlas serve".)`
	}
	return text
}
