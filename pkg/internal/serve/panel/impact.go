package panel

import (
	"strings"

	"jatlas/pkg/internal/query"
)

type impactPage struct {
	*visit
	// Show is "change" or "findings". Each is asked for alone, since either can be slow.
	Show   string
	Impact reply[*query.ImpactAnswer]
	Check  reply[*query.CheckAnswer]

	Changed pageOf[string]
	Entries pageOf[query.AffectedEntryPoint]
	Tests   pageOf[query.Test]
	Rules   []ruleFindings
	Pager   *pager
}

type ruleFindings struct {
	Rule     string
	Findings []query.Finding
}

func loadImpact(v *visit) any {
	page := impactPage{visit: v, Show: v.choice("show", "change", "findings")}
	if page.Show == "findings" {
		baseline, err := v.Project.Confine("baseline", strings.TrimSpace(v.Here.Get("baseline")))
		if err != nil {
			page.Check.Problem = v.Problem(err, "")
			return page
		}
		page.Check = ask(v, query.Check{Baseline: baseline}, v.Here.number("offset", 0), rowsPerList, "")
		if check := page.Check.Answer; check != nil {
			page.Rules, page.Pager = byRule(check.Findings), v.pager("offset", rowsPerList, check.Failing)
		}
		return page
	}
	q := query.Impact{Base: strings.TrimSpace(v.Here.Get("base"))}
	if symbol := strings.TrimSpace(v.Here.Get("symbol")); symbol != "" {
		q = query.Impact{Symbols: []string{symbol}}
	}
	page.Impact = ask(v, q, 0, 0, "symbol")
	if impact := page.Impact.Answer; impact != nil {
		page.Changed = newPageOf(v, "changedFrom", impact.Changed)
		page.Entries = newPageOf(v, "entriesFrom", impact.EntryPoints)
		page.Tests = newPageOf(v, "testsFrom", impact.Tests)
	}
	return page
}

// Reason says why a test is selected, unless its chain says it all.
func (impactPage) Reason(test query.Test) string {
	switch test.Reason {
	case "changed":
		return "The test itself changed."
	case "fixture":
		return "One of its fixtures reaches the change."
	case "context":
		return "It starts a framework, which can run the change."
	case "reflection":
		return "It uses reflection that may reach the change."
	case "depends":
		return "It must run with another selected test."
	case "unmodelled":
		return "It may run or read any code that it can see."
	case "widened":
		return "The selection was widened. The notes above say why."
	}
	return ""
}

func byRule(findings []query.Finding) []ruleFindings {
	var rules []ruleFindings
	index := map[string]int{}
	for _, f := range findings {
		i, known := index[f.Rule]
		if !known {
			i, index[f.Rule] = len(rules), len(rules)
			rules = append(rules, ruleFindings{Rule: f.Rule})
		}
		rules[i].Findings = append(rules[i].Findings, f)
	}
	return rules
}
