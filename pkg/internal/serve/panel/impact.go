package panel

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"jatlas/pkg/internal/query"
)

type impactPage struct {
	*visit
	// Show is "change", "errors", "findings" or "refactor". Each is asked for alone, since any can be slow.
	Show   string
	Impact reply[*query.ImpactAnswer]

	Changed, Untested pageOf[string]
	Contracts         pageOf[query.Contract]
	Entries           pageOf[query.AffectedEntryPoint]
	Tests             pageOf[query.Test]
	// Runnable says that a selected test is one that the build runs.
	Runnable bool
	Run      testRun

	Compiled reply[*query.DiagnosticsAnswer]
	Errors   pageOf[query.Diagnostic]
	Findings *findings
	Refactor *refactoring
}

func loadImpact(v *visit) any {
	if v.Here.Get("part") == "run" {
		return part{"run", latestRun(v)}
	}
	page := impactPage{visit: v, Show: v.choice("show", "change", "errors", "findings", "refactor")}
	switch page.Show {
	case "errors":
		if page.Compiled = ask(v, query.Diagnostics{}, 0, 0, ""); page.Compiled.Problem == nil {
			errors := slices.DeleteFunc(page.Compiled.Answer.Diagnostics, func(d query.Diagnostic) bool { return d.Severity != "error" })
			page.Errors = newPageOf(v, "offset", errors)
		}
	case "findings":
		page.Findings = loadFindings(v)
	case "refactor":
		page.Refactor = loadRefactoring(v)
	default:
		page.loadChange()
	}
	return page
}

func (page *impactPage) loadChange() {
	v, action := page.visit, ""
	if v.request.Method == http.MethodPost {
		action = v.request.PostFormValue("action")
	}
	if last := v.panel.runs.of(v); last != nil && action == "stop" {
		last.cancel()
	}
	q := query.Impact{Base: strings.TrimSpace(v.Here.Get("base"))}
	if symbol := strings.TrimSpace(v.Here.Get("symbol")); symbol != "" {
		q.Symbols = []string{symbol}
	}
	page.Impact = ask(v, q, 0, 0, "symbol")
	if impact := page.Impact.Answer; impact != nil {
		page.Changed, page.Untested = newPageOf(v, "changedFrom", impact.Changed), newPageOf(v, "untestedFrom", impact.Untested)
		page.Contracts = newPageOf(v, "contractsFrom", impact.Contracts)
		page.Entries, page.Tests = newPageOf(v, "entriesFrom", impact.EntryPoints), newPageOf(v, "testsFrom", impact.Tests)
		page.Runnable = impact.RunAll || slices.ContainsFunc(impact.Tests, func(t query.Test) bool { return !t.Excluded })
		if action == "run" && page.Runnable {
			v.panel.runs.start(v, runOf(q, impact), page.Subject())
		}
	}
	page.Run = latestRun(v)
}

// Subject says what is taken as the change.
func (page impactPage) Subject() string {
	base, symbol := strings.TrimSpace(page.Here.Get("base")), strings.TrimSpace(page.Here.Get("symbol"))
	diff := "what differs from " + cmp.Or(base, "HEAD")
	switch {
	case symbol == "":
		return sentence(diff)
	case base == "":
		return "A change to " + nameOf(symbol).String()
	}
	return "A change to " + nameOf(symbol).String() + ", and " + diff
}

// Reason says why a test is selected, unless its chain says it all.
func (impactPage) Reason(test query.Test) string {
	switch test.Reason {
	case "changed":
		return "The test itself changed."
	case "recorded":
		return "A recorded run of it entered the change, or failed."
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
