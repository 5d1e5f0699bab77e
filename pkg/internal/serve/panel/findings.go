package panel

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/query"
)

// findings are a page of the answer to "check", by rule.
type findings struct {
	reply[*query.CheckAnswer]
	Rules []ruleFindings
	Pager *pager
}

type ruleFindings struct {
	Rule string
	// Total counts the rule's findings on all pages.
	Total    int
	Findings []query.Finding
}

func loadFindings(v *visit) *findings {
	f := new(findings)
	baseline, err := v.Project.Confine("baseline", strings.TrimSpace(v.Here.Get("baseline")))
	if err != nil {
		f.Problem = v.problemOf(err, "")
		return f
	}
	q := query.Check{Baseline: baseline, Unused: v.Here.Get("unused") == "true", Exclude: listIn(v.Here.Get("exclude"))}
	if f.reply = ask(v, q, 0, 0, ""); f.Problem != nil {
		return f
	}
	rows, totals, order := f.Answer.Findings, map[string]int{}, map[string]int{}
	for i, finding := range rows {
		if totals[finding.Rule]++; totals[finding.Rule] == 1 {
			order[finding.Rule] = i
		}
	}
	slices.SortStableFunc(rows, func(a, b query.Finding) int { return order[a.Rule] - order[b.Rule] })
	rows, f.Pager = pageAround(v, "offset", rowsPerList, rows, 0)
	for i, finding := range rows {
		if i == 0 || finding.Rule != rows[i-1].Rule {
			f.Rules = append(f.Rules, ruleFindings{Rule: finding.Rule, Total: totals[finding.Rule]})
		}
		rule := &f.Rules[len(f.Rules)-1]
		rule.Findings = append(rule.Findings, finding)
	}
	return f
}

// listIn splits a field at its commas and spaces.
func listIn(text string) []string { return strings.Fields(strings.ReplaceAll(text, ",", " ")) }
