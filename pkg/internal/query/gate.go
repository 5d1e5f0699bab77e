package query

import (
	"path"
	"path/filepath"

	"jatlas/pkg/internal/format/report"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project/checkout"
)

// A Gate is embedded in answers that can fail a build.
type Gate struct {
	Outcome
	// Failing is the number of rows, on all pages, that fail the gate.
	Failing int `json:"failing"`
	// RepositoryPath is the project's folder in its git repository, which the
	// paths in a report for CI start with.
	RepositoryPath string `json:"repositoryPath"`
}

// ExitCode implements [Answer]. An incomplete answer cannot pass a gate.
func (g *Gate) ExitCode() int {
	switch {
	case g.Failing > 0:
		return ExitGateFailed
	case !g.Complete:
		return ExitCannotAnswer
	}
	return ExitAnswered
}

// gate starts a gate's answer.
func (s *session) gate(o Outcome) Gate {
	g := Gate{Outcome: o, RepositoryPath: "."}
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

func (g *Gate) render(gate, name string, items []report.Item) (string, error) {
	r := report.Report{Gate: gate, Items: items, Complete: g.Complete, Notes: g.Notes}
	switch name {
	case "sarif":
		return r.SARIF(), nil
	case "github":
		return r.GitHub(), nil
	case "gitlab":
		return r.GitLab(), nil
	case "junit":
		return r.JUnit(), nil
	}
	return "", CheckFormat(name, GateFormats)
}
