package mcp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// The timeouts that analyzeCallGraph's users expect.
const (
	DefaultScanTimeout  = 600 * time.Second
	DefaultQueryTimeout = 60 * time.Second
)

// analyzeCallGraph keeps the commands, arguments and JSON of the tool of that
// name in the VS Code extension cc-mcp-lsp-java.
func analyzeCallGraph(config Config) Tool {
	seconds := func(d time.Duration) int { return int(math.Ceil(d.Seconds())) }
	return Tool{
		Name:  "analyzeCallGraph",
		Title: "Query or manage the call graph",
		Description: "Query the call graph as JSON, or manage its index. callers and callees give each matching method with all of its " +
			"transitive callers or callees, nearest first; list gives the matching methods. " +
			"scan without inputDir runs the project's build, and lets every tool do so from then on: use it only if the user trusts the project. " +
			"In a trusted project it is optional. " +
			"clean and clean-all delete only jatlas's cache. For a tree with file:line, use traceCalls.",
		Args: []Arg{
			{Name: "command", Type: String, Required: true, Enum: []string{"scan", "callers", "callees", "list", "status", "clean", "clean-all"}, Description: "What to do."},
			{Name: "className", Type: String, Description: "A type, or else a prefix such as a package."},
			{Name: "methodName", Type: String, Description: "A method's name."},
			{Name: "keyword", Type: String, Description: "A part of a method's spelling, which is like shop.Order:total(int)."},
			{Name: "inputDir", Type: String, Description: "Compiled code to use in place of the project's: a class folder, jar, war or folder of jars. Given to scan, it holds for this client until its next scan."},
			{Name: "maxJars", Type: Integer, Description: "Index at most this many jars; 0 is all."},
			{Name: "scanTimeout", Type: Integer, Default: seconds(config.ScanTimeout), Description: "Seconds allowed for scanning; 0 is no limit."},
			{Name: "threads", Type: Integer, Description: "Threads that index; 0 is one for each core."},
			{Name: "queryTimeout", Type: Integer, Default: seconds(config.QueryTimeout), Description: "Seconds allowed for the query after the scan; 0 is no limit."},
		},
		Writes:    true,
		Downloads: true,
		Example:   `{"command": "callers", "className": "shop.OrderService", "methodName": "place"}`,
		run:       runAnalyzeCallGraph,
		inJSON:    true,
	}
}

func runAnalyzeCallGraph(c *call) (reply, error) {
	view := &c.options.View
	if dir := c.text("inputDir"); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(c.project.Root, dir)
		}
		view.Classes = []string{filepath.Clean(dir)}
	}
	if c.has("maxJars") {
		view.MaxJars = c.number("maxJars")
	}
	if c.has("threads") {
		view.Threads = c.number("threads")
	}

	command := c.text("command")
	r := reply{budget: defaultBudget, asJSON: func(a query.Answer) []field { return callGraphFields(command, a) }}
	filter := query.MethodFilter{
		Type: c.text("className"), Method: c.text("methodName"),
		Keyword: strings.Replace(c.text("keyword"), ":", "#", 1),
	}
	var err error
	switch command {
	case "scan":
		r.answer, err = c.scanAndHold()
	case "status":
		r.answer, err = c.askWithin("queryTimeout", query.Status{})
	case "clean", "clean-all":
		r.answer, err = c.ask(query.Clean{All: command == "clean-all"})
	case "list":
		r.answer, err = c.scanAndAsk(query.Methods{MethodFilter: filter})
	default:
		r.answer, err = c.scanAndAsk(query.Related{MethodFilter: filter, Direction: query.Direction(command)})
	}
	return r, err
}

// scanAndHold scans, and makes this call's inputDir, or its lack of one, the client's own.
func (c *call) scanAndHold() (query.Answer, error) {
	if !c.has("inputDir") {
		c.activity.holdClasses(c.caller, c.project.Root, nil)
		c.options.NoBuild = false // a scan is the request to run it
	}
	answer, err := c.askWithin("scanTimeout", query.Scan{})
	if err != nil || !c.has("inputDir") {
		return answer, err
	}
	if !c.activity.holdClasses(c.caller, c.project.Root, c.options.View.Classes) {
		outcome := answer.Summary()
		outcome.Notes = append(outcome.Notes, notice.Notef("no-session", "This client has no session to remember inputDir in. Give it with every call."))
	}
	return answer, nil
}

// scanAndAsk asks in two steps, because each has a timeout of its own.
func (c *call) scanAndAsk(q query.Question) (query.Answer, error) {
	if _, err := c.askWithin("scanTimeout", query.Scan{}); err != nil {
		return nil, err
	}
	return c.askWithin("queryTimeout", q)
}

// askWithin asks under the timeout that the named argument gives.
func (c *call) askWithin(timeoutArg string, q query.Question) (query.Answer, error) {
	seconds := c.number(timeoutArg)
	if seconds == 0 {
		return c.ask(q)
	}
	ctx, cancel := context.WithTimeout(c.ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	bounded := *c
	bounded.ctx = ctx
	answer, err := bounded.ask(q)
	if err != nil && c.ctx.Err() == nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = notice.Failed("timeout", fmt.Sprintf("the %s of %d s passed", timeoutArg, seconds), "Raise "+timeoutArg+", or give 0 for no limit.")
	}
	return answer, err
}

func callGraphFields(command string, answer query.Answer) []field {
	detail := func() field { return field{"detail", strings.TrimSpace(answer.Text())} }
	switch a := answer.(type) {
	case *query.ScanAnswer:
		return []field{{"dirsAnalyzed", a.Inputs}, detail()}
	case *query.RelatedAnswer:
		nodes := make([]query.Relation, len(a.Nodes))
		for i, node := range a.Nodes {
			nodes[i] = query.Relation{Method: symbol.Colon(node.Method), Related: make([]string, len(node.Related))}
			for j, id := range node.Related {
				nodes[i].Related[j] = symbol.Colon(id)
			}
		}
		return []field{{"command", command}, {"totalNodes", a.TotalNodes}, {"nodes", nodes}}
	case *query.MethodsAnswer:
		methods := make([]string, len(a.Methods))
		for i, m := range a.Methods {
			methods[i] = symbol.Colon(m.ID)
		}
		return []field{{"command", command}, {"totalMethods", a.Total}, {"methods", methods}}
	case *query.StatusAnswer:
		return []field{
			{"scanned", a.Index.Scanned}, {"dbDir", a.Index.Dir}, {"projectId", a.Index.ProjectID}, {"inputDirCount", a.Index.Inputs},
			{"dbFileSize", a.Index.SizeBytes}, {"status", a.Index.State}, detail(), {"restartCount", a.JDTLS.Restarts},
		}
	}
	return []field{detail()}
}
