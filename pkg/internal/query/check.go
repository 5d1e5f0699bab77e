package query

import (
	"fmt"
	"strings"
)

// Check asks which of the project's rules are broken.
type Check struct {
	// Baseline is a file of accepted findings, absolute or relative to the project.
	Baseline string `json:"baseline"`
	// UpdateBaseline writes the present findings to the baseline.
	UpdateBaseline bool `json:"updateBaseline"`
}

func (Check) name() string        { return "check" }
func (Check) blank() *CheckAnswer { return new(CheckAnswer) }

// A Finding is one breach of a rule.
type Finding struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	From    string `json:"from"`
	To      string `json:"to"`
	Location
	// Chain holds the calls that lead to a transitive breach.
	Chain []Call `json:"chain"`
}

// CheckAnswer lists the findings that no baseline accepts. Each fails the gate.
type CheckAnswer struct {
	Findings []Finding `json:"findings"`
	// Accepted counts the findings that the baseline holds.
	Accepted int `json:"accepted"`
	// Fixed lists the baseline's entries that are no longer found.
	Fixed []string `json:"fixed"`
	Gate
}

func (a *CheckAnswer) lists() []list { return []list{rowsOf(&a.Findings), rowsOf(&a.Fixed)} }
func (a *CheckAnswer) count()        { a.Failing = len(a.Findings) }

// Text implements [Answer].
func (a *CheckAnswer) Text() string {
	var b strings.Builder
	for _, f := range a.Findings {
		writeRow(&b, 0, f.Place(), bracketed(f.Rule), f.Message)
		writeChain(&b, 1, f.Chain)
	}
	if a.Total == 0 {
		b.WriteString(a.nothing("No findings"))
	} else {
		fmt.Fprintf(&b, "\n%s.\n", counted(a.Failing, "finding"))
	}
	if a.Accepted > 0 {
		fmt.Fprintf(&b, "The baseline accepts %s.\n", counted(a.Accepted, "finding"))
	}
	writeSection(&b, "Fixed since the baseline", a.Fixed)
	return strings.TrimPrefix(b.String(), "\n")
}
