package query

import (
	"context"
	"fmt"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/workspace"
)

// Scan asks for the index to be brought up to date, libraries included.
type Scan struct {
	// Unasked says that no user asked for it, so a build that failed is not tried again.
	Unasked bool `json:"unasked"`
}

func (Scan) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "scan", Group: Maintain,
			Short: "Import, compile and index the project now",
			Long:  `Import, compile and index the project now. Every other command does so when it must.`,
			Examples: []string{
				"jatlas scan",
				"jatlas scan --classes target/classes --classpath 'target/dependency/*'",
			},
		}},
	}
}

func (Scan) newAnswer() *ScanAnswer { return new(ScanAnswer) }

// ScanAnswer counts what the index holds.
type ScanAnswer struct {
	Classes     int `json:"classes"`
	Methods     int `json:"methods"`
	CallSites   int `json:"callSites"`
	Units       int `json:"units"`
	ReusedUnits int `json:"reusedUnits"`
	// Inputs is the number of class folders and archives that were read.
	Inputs int `json:"inputs"`
	Outcome
}

// Text implements [Answer].
func (a *ScanAnswer) Text() string {
	return fmt.Sprintf("Indexed %s, %s and %s in %s (%d reused).\n", format.Counted(a.Classes, "class"),
		format.Counted(a.Methods, "method"), format.Counted(a.CallSites, "call site"), format.Counted(a.Units, "unit"), a.ReusedUnits)
}

func (q Scan) answer(ctx context.Context, s *session) (Answer, error) {
	s.retry = !q.Unasked
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	stats := s.state.Stats
	a := &ScanAnswer{
		Classes: stats.Classes, Methods: stats.Methods, CallSites: stats.CallSites,
		Units: stats.Units, ReusedUnits: stats.ReusedUnits, Inputs: workspace.Summarize(s.state).Inputs, Outcome: s.outcome(),
	}
	a.gap(s.state.CompileErrors()...)
	return a, nil
}
