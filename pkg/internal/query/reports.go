package query

import (
	"cmp"
	"path"
	"path/filepath"

	"jatlas/pkg/internal/analysis/rules"
	"jatlas/pkg/internal/format/report"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project/checkout"
)

// gate starts a gate's answer.
func (s *session) gate() Gate {
	g := Gate{Outcome: s.outcome(), RepositoryPath: "."}
	if top, _, _ := checkout.GitFolders(s.workspace.Root()); top != "" {
		if relative, err := filepath.Rel(top, s.workspace.Root()); err == nil {
			g.RepositoryPath = filepath.ToSlash(relative)
		}
	}
	return g
}

func (g *Gate) step(message string, at Location) report.Step {
	if at.File == "" {
		return report.Step{Message: message}
	}
	return report.Step{Message: message, File: path.Join(g.RepositoryPath, at.File), Line: at.Line}
}

func (g *Gate) flow(chain []Call) (steps []report.Step) {
	for _, call := range chain {
		steps = append(steps, g.step(symbol.Short(call.Caller)+" → "+symbol.Short(call.Callee), call.Location))
	}
	return steps
}

func (g *Gate) render(gate, format string, items []report.Item) (string, error) {
	r := report.Report{Gate: gate, Items: items, Complete: g.Complete, Notes: g.Notes}
	switch format {
	case "sarif":
		return r.SARIF(), nil
	case "github":
		return r.GitHub(), nil
	case "gitlab":
		return r.GitLab(), nil
	case "junit":
		return r.JUnit(), nil
	}
	return "", CheckFormat(format, GateFormats)
}

func (a *CheckAnswer) format(name string) (string, error) {
	var items []report.Item
	for _, f := range a.Findings {
		items = append(items, report.Item{Rule: f.Rule, Failing: true, Step: a.step(f.Message, f.Location), Key: f.Key, Flow: a.flow(f.Chain)})
	}
	return a.render("check", name, items)
}

func (a *UpgradeAnswer) format(name string) (string, error) {
	var items []report.Item
	for i, use := range append(a.Breaks[:len(a.Breaks):len(a.Breaks)], a.Deprecated...) {
		items = append(items, report.Item{
			Rule: use.Kind, Failing: i < len(a.Breaks), Key: rules.Key(use.Kind, use.From, use.To), Flow: a.flow(use.Chain),
			Step: a.step(symbol.Short(use.From)+" uses "+use.To+": "+use.Reason, use.Location),
		})
	}
	return a.render("upgrade", name, items)
}

func (a *DiagnosticsAnswer) format(name string) (string, error) {
	var items []report.Item
	for _, d := range a.Diagnostics {
		rule := "compiler-" + cmp.Or(d.Severity, "message")
		items = append(items, report.Item{
			Rule: rule, Failing: d.Severity == "error", Step: a.step(d.Message, d.Location), Column: d.Column, Key: rules.Key(rule, d.File, d.Message),
		})
	}
	return a.render("diagnostics", name, items)
}
