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
// name in the VS Code extension cc-mcp-lsp-java. It asks several questions in
// one call, and so is the one tool that no question declares.
func analyzeCallGraph(config Config) Tool {
	defaults := callGraphArguments{ScanTimeout: wholeSeconds(config.ScanTimeout), QueryTimeout: wholeSeconds(config.QueryTimeout)}
	args := query.ToolArguments(defaults)
	for i, arg := range args {
		if field := arg.Field(&defaults); field == &defaults.ScanTimeout || field == &defaults.QueryTimeout {
			args[i].Default = *field.(*int)
		}
	}
	return Tool{Args: args, run: runAnalyzeCallGraph, inJSON: true, Tool: &query.Tool{
		Name:  "analyzeCallGraph",
		Title: "Query or manage the call graph",
		Description: "Transitive callers or callees as JSON (traceCalls is shorter), or manage the index. scan without inputDir runs the project's build, " +
			"now and later: only if the user trusts the project. clean deletes only jatlas's cache.",
		Writes:    true,
		Downloads: true,
		Example:   `{"command": "callers", "className": "shop.OrderService", "methodName": "place"}`,
	}}
}

func wholeSeconds(d time.Duration) int { return int(math.Ceil(d.Seconds())) }

type callGraphArguments struct {
	Command      string `arg:"command" required:"callers" enum:"scan,callers,callees,list,status,clean,clean-all" help:"what to do"`
	ClassName    string `arg:"className" brief:"A type, or else a prefix such as a package."`
	MethodName   string `arg:"methodName" help:"a method's name"`
	Keyword      string `arg:"keyword" brief:"A part of a method's spelling, which is like shop.Order:total(int)."`
	InputDir     string `arg:"inputDir" brief:"Class folder, jar or war in place of the project's. scan remembers it." help:"compiled code to use in place of the project's: a class folder, jar, war or folder of jars. Given to scan, it holds for this client until its next scan"`
	MaxJars      *int   `arg:"maxJars" help:"index at most this many jars; 0 is all"`
	ScanTimeout  int    `arg:"scanTimeout" brief:"Seconds." help:"seconds allowed for scanning; 0 is no limit"`
	Threads      *int   `arg:"threads" help:"threads that index; 0 is one for each core"`
	QueryTimeout int    `arg:"queryTimeout" brief:"Seconds." help:"seconds allowed for the query after the scan; 0 is no limit"`
}

// A callGraphCall is one run of analyzeCallGraph.
type callGraphCall struct {
	*call
	callGraphArguments
}

func runAnalyzeCallGraph(plain *call) (reply, error) {
	c := callGraphCall{call: plain}
	query.Fill(&c.callGraphArguments, c.arguments)
	view := &c.options.View
	if dir := c.InputDir; dir != "" {
		c.ownClasses = true
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(c.project.Root, dir)
		}
		view.Classes = []string{filepath.Clean(dir)}
	}
	if c.MaxJars != nil {
		view.MaxJars = *c.MaxJars
	}
	if c.Threads != nil {
		view.Threads = *c.Threads
	}

	command := c.Command
	r := reply{budget: defaultBudget, asJSON: func(a query.Answer) []field { return callGraphFields(command, a) }}
	filter := query.MethodFilter{
		Type: c.ClassName, Method: c.MethodName,
		Keyword: strings.Replace(c.Keyword, ":", "#", 1),
	}
	var err error
	switch command {
	case "scan":
		r.answer, err = c.scanAndHold()
	case "status":
		r.answer, err = c.askWithin("queryTimeout", c.QueryTimeout, query.Status{})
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
func (c callGraphCall) scanAndHold() (query.Answer, error) {
	if !c.ownClasses {
		c.activity.holdClasses(c.caller, c.project.Root, nil)
		c.options.NoBuild = false // a scan is the request to run it
	}
	answer, err := c.askWithin("scanTimeout", c.ScanTimeout, query.Scan{})
	if err != nil || !c.ownClasses {
		return answer, err
	}
	if !c.activity.holdClasses(c.caller, c.project.Root, c.options.View.Classes) {
		outcome := answer.Summary()
		outcome.Notes = append(outcome.Notes, notice.Notef("no-session", "This client has no session to remember inputDir in. Give it with every call."))
	}
	return answer, nil
}

// scanAndAsk asks in two steps, because each has a timeout of its own.
func (c callGraphCall) scanAndAsk(q query.Question) (query.Answer, error) {
	if _, err := c.askWithin("scanTimeout", c.ScanTimeout, query.Scan{Unasked: true}); err != nil {
		return nil, err
	}
	return c.askWithin("queryTimeout", c.QueryTimeout, q)
}

// askWithin asks under a timeout, and if that passes names the argument that gave it.
func (c *call) askWithin(timeoutArg string, seconds int, q query.Question) (query.Answer, error) {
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
