package panel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"jatlas/pkg/internal/notice"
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
	// Done is the result of the action that was posted, if any.
	Done *actionResult
}

type actionResult struct {
	Text    string
	Notes   []notice.Note
	Problem *problem
}

func loadStatus(v *visit) any {
	page := statusPage{visit: v, Version: v.panel.server.Config().Version, Entries: clientEntries(v.panel.options, v.Project.Root, v.panel.server.Config().Defaults)}
	if v.request.Method == http.MethodPost {
		page.Done = act(v, v.request.PostFormValue("action"))
	}
	page.Status = ask(v, query.Status{}, 0, recentRows, "")
	activity := v.panel.server.Activity()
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
		return resultOf(ask(v, query.Scan{}, 0, 0, ""))
	case "restart":
		return resultOf(ask(v, query.Restart{}, 0, 0, ""))
	case "stop":
		return resultOf(ask(v, query.Stop{}, 0, 0, ""))
	case "clean":
		return resultOf(ask(v, query.Clean{}, 0, 0, ""))
	}
	return &actionResult{Problem: v.Problem(notice.Bad("usage", fmt.Sprintf("there is no action %q", action), "Use scan, restart, stop or clean."), "")}
}

func resultOf[A query.Answer](r reply[A]) *actionResult {
	if r.Problem != nil {
		r.Problem.Retry = ""
		return &actionResult{Problem: r.Problem}
	}
	return &actionResult{Text: r.Answer.Text(), Notes: r.Answer.Summary().Notes}
}

// Tone returns how a state of JDT.LS or of the index is coloured. States are an open set.
func (statusPage) Tone(state string) string {
	switch {
	case state == "ready" || state == "running":
		return "good"
	case state == "failed":
		return "bad"
	case strings.HasSuffix(state, "ing"):
		return "busy"
	}
	return "idle"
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
	if status := ask(p.newVisit(r), query.Status{}, 0, 1, ""); status.Problem != nil {
		state.Problem = status.Problem.Message
	} else {
		state.Index, state.JDTLS = status.Answer.Index.State, status.Answer.JDTLS.State
		if work := status.Answer.Progress; len(work) > 0 {
			state.Work = sentence(work[0].String())
		}
	}
	writeJSON(w, state)
}

// A clientEntry connects one MCP client to this server.
type clientEntry struct {
	Client string
	Where  string
	Text   string
}

// clientEntries never holds the token itself, which a page should not show.
func clientEntries(options Options, project string, defaults query.Options) []clientEntry {
	url := options.URL + "/mcp"
	claude := "claude mcp add --transport http jatlas " + url
	codex := fmt.Sprintf("[mcp_servers.jatlas]\nurl = %q", url)
	server := func(fields map[string]any) map[string]any {
		if options.NeedsToken {
			fields["headers"] = map[string]string{"Authorization": "Bearer ${env:JATLAS_TOKEN}"}
		}
		return fields
	}
	if options.NeedsToken {
		claude += ` --header "Authorization: Bearer $JATLAS_TOKEN"`
		codex += "\nbearer_token_env_var = \"JATLAS_TOKEN\""
	}
	inJSON := func(key string, fields map[string]any) string {
		text, _ := json.MarshalIndent(map[string]any{key: map[string]any{"jatlas": fields}}, "", "  ")
		return string(text)
	}
	return []clientEntry{
		{"Claude Code", "Run in a terminal", claude},
		{"Cursor", ".cursor/mcp.json", inJSON("mcpServers", server(map[string]any{"url": url}))},
		{"VS Code", ".vscode/mcp.json", inJSON("servers", server(map[string]any{"type": "http", "url": url}))},
		{"Codex", "~/.codex/config.toml", codex},
		{"Claude Desktop", "claude_desktop_config.json", inJSON("mcpServers", map[string]any{"command": "jatlas", "args": stdioArgs(project, defaults)})},
	}
}

// stdioArgs start a server of the same code as this one, and so one that runs
// no build if this one runs none.
func stdioArgs(project string, defaults query.Options) []string {
	args := []string{"mcp", project}
	for _, path := range defaults.View.Classes {
		args = append(args, "--classes", path)
	}
	for _, path := range defaults.View.Classpath {
		args = append(args, "--classpath", path)
	}
	if defaults.Offline {
		args = append(args, "--offline")
	}
	return args
}
