package panel

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/mcp"
)

// recentRows bounds each list of the status view.
const recentRows = 25

type statusPage struct {
	*visit
	Version string
	Status  reply[*query.StatusAnswer]
	Clients []mcp.Client
	Calls   []mcp.CallRecord
	Events  []event
	Entries []clientEntry
	Entry   clientEntry
	Verdict verdict
	// Done is the result of the action that was posted, if any.
	Done *actionResult
}

// A verdict is the project's state in a few words, with the next step.
type verdict struct {
	// Tone is "success", "warning", "failure" or empty.
	Tone, Title, Text string
	Detail            string
	// Next is "scan", "map" or empty.
	Next string
}

func verdictOf(v *visit, status *query.StatusAnswer) verdict {
	switch {
	case len(status.Progress) > 0:
		return verdict{}
	case status.Failure != nil:
		p := v.problemOf(notice.Failed(status.Failure.Code, status.Failure.Message, status.Failure.Action), "")
		return verdict{"failure", p.Message, p.Action, p.Detail, "scan"}
	case status.Index.State == "failed":
		return verdict{Tone: "failure", Title: "The import failed", Text: "Until the build passes, answers rest on a guess from the names of files.", Next: "scan"}
	case !status.Index.Scanned && v.Prebuilt():
		return verdict{Title: "Not indexed yet", Text: "A scan reads the given classes. So does the first question.", Next: "scan"}
	case !status.Index.Scanned:
		return verdict{Title: "Not imported yet", Text: "A scan runs the project's build in a private copy, and indexes the result. So does the first question.", Next: "scan"}
	case !status.Complete:
		return verdict{Tone: "warning", Title: "Answers may be incomplete", Next: "scan"}
	}
	return verdict{Tone: "success", Title: "Ready", Text: "Each question first catches up with your edits.", Next: "map"}
}

type actionResult struct {
	Text    string
	Problem *problem
}

func loadStatus(v *visit) any {
	if build := v.Here.Get("log"); build != "" {
		return part{"log", loadLog(v, build)}
	}
	page := statusPage{visit: v, Version: v.panel.server.Config().Version, Entries: clientEntries(v.panel.options, v.Project.Root, v.panel.server.Config().Defaults)}
	if v.request.Method == http.MethodPost {
		page.Done = act(v, v.request.PostFormValue("action"))
	}
	page.Status = ask(v, query.Status{}, 0, recentRows, "")
	if status := page.Status.Answer; status != nil {
		page.Verdict = verdictOf(v, status)
		if status.Outdated {
			v.panel.rescans.start(v, query.Scan{Unasked: true}, "")
		}
	}
	activity := v.panel.server.Activity()
	activity.Calls = slices.DeleteFunc(activity.Calls, func(c mcp.CallRecord) bool { return c.Project != "" && c.Project != v.Project.Root })
	page.Clients, page.Calls = activity.Clients, activity.Calls[:min(len(activity.Calls), recentRows)]
	page.Events = history(activity.History, page.Status.Answer)
	page.Entry = page.Entries[0]
	for _, entry := range page.Entries {
		if entry.Client == v.Here.Get("client") {
			page.Entry = entry
		}
	}
	return page
}

type event struct {
	Time time.Time
	Text string
}

// history lists connections and restarts together, newest first. The status may be nil.
func history(connections []mcp.ConnectionEvent, status *query.StatusAnswer) []event {
	var events []event
	for _, c := range connections {
		if c.Connected {
			events = append(events, event{c.Time, c.Client + " connected"})
		} else {
			events = append(events, event{c.Time, c.Client + " left"})
		}
	}
	if status != nil {
		for _, restart := range status.JDTLS.History {
			events = append(events, event{restart.Time, "JDT.LS restarted: " + restart.Reason})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return b.Time.Compare(a.Time) })
	return events[:min(len(events), recentRows)]
}

func act(v *visit, action string) *actionResult {
	switch action {
	case "scan":
		r := ask(v, query.Scan{}, 0, 0, "")
		if status := ask(v, query.Status{}, 0, 1, "").Answer; status != nil && (status.Failure != nil || status.Index.State == "failed") {
			return nil // The verdict says it all.
		}
		return resultOf(r)
	case "restart":
		return resultOf(ask(v, query.Restart{}, 0, 0, ""))
	case "stop":
		return resultOf(ask(v, query.Stop{}, 0, 0, ""))
	case "clean":
		return resultOf(ask(v, query.Clean{}, 0, 0, ""))
	}
	return &actionResult{Problem: v.problemOf(notice.Bad("usage", fmt.Sprintf("there is no action %q", action), "Use scan, restart, stop or clean."), "")}
}

func resultOf[A query.Answer](r reply[A]) *actionResult {
	if r.Problem != nil {
		r.Problem.Retry = ""
		return &actionResult{Problem: r.Problem}
	}
	return &actionResult{Text: r.Answer.Text()}
}

// Tone returns how a state of JDT.LS, the index or a compilation is coloured. States are an open set.
func (statusPage) Tone(state string) string {
	switch {
	case state == "ready" || state == "running" || state == program.Compiled:
		return "good"
	case slices.Contains([]string{"failed", "errors", "guessed", "gap"}, state):
		return "bad"
	case state == "gap upstream":
		return "doubtful"
	case strings.HasSuffix(state, "ing"):
		return "busy"
	}
	return "idle"
}

// Worded returns a compilation's state in plain words.
func (statusPage) Worded(state string) string {
	return cmp.Or(map[string]string{
		"errors": "does not compile", "guessed": "not imported", "gap": "lacks an input", "gap upstream": "waits on another module",
	}[state], state)
}

// serveState tells a loading page and the extension's status bar what the
// project is busy with.
func (p *panel) serveState(w http.ResponseWriter, r *http.Request) {
	if !fromScript(r) {
		refuse(w)
		return
	}
	var state struct {
		Index   string `json:"index"`
		JDTLS   string `json:"jdtls"`
		Work    string `json:"work"`
		Problem string `json:"problem"`
	}
	v := p.newVisit(r)
	if status := ask(v, query.Status{}, 0, 1, ""); status.Problem != nil {
		state.Problem = status.Problem.Message
	} else {
		state.Index, state.JDTLS = status.Answer.Index.State, status.Answer.JDTLS.State
		if work := status.Answer.Progress; len(work) > 0 {
			state.Work = sentence(work[0].String())
		} else if verdict := verdictOf(v, status.Answer); verdict.Tone == "failure" {
			state.Problem = verdict.Title
		}
	}
	writeJSON(w, state)
}
