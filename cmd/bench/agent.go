package main

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// An agent asks through one running "jatlas mcp", which asks the project's daemon.
type agent struct {
	*client.Client
	ctx context.Context
}

func (p *project) agent() agent {
	command := transport.WithCommandFunc(func(_ context.Context, name string, _, args []string) (*exec.Cmd, error) {
		return p.prepare(p.b.command(append([]string{name}, args...)...)), nil
	})
	c := must(client.NewStdioMCPClientWithOptions(p.b.binary, nil, []string{"--project", p.dir, "mcp"}, command))
	must(c.Initialize(p.b.ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "bench", Version: "1"}}}))
	return agent{c, p.b.ctx}
}

// timeCallers returns the seconds that it takes to be told a method's callers,
// which must be those that the command line listed.
func (a agent) timeCallers(method string, listed answer) float64 {
	began := time.Now()
	result := must(a.CallTool(a.ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name: "traceCalls", Arguments: map[string]any{"symbol": method, "limit": 1_000_000},
	}}))
	wall := time.Since(began).Seconds()
	text := mcp.GetTextFromContent(result.Content[0])
	if result.IsError || strings.Contains(text, "Incomplete:") {
		failf("the MCP answer for %s is not complete: %.2000s", method, text)
	}
	for _, call := range listed.Calls {
		if _, member, _ := strings.Cut(call.Caller, "#"); !strings.Contains(text, strings.Split(member, "(")[0]) {
			failf("the MCP answer for %s lacks %s: %.2000s", method, call.Caller, text)
		}
	}
	return wall
}

// A toolCall is a tool's name with its arguments.
type toolCall struct {
	Tool string
	Args map[string]any
}

// call returns a tool's text, once the work is done.
func (a agent) call(c toolCall) string {
	for {
		result := must(a.CallTool(a.ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: c.Tool, Arguments: c.Args}}))
		if text := mcp.GetTextFromContent(result.Content[0]); !strings.Contains(text, "Note (still-running)") {
			return text
		}
	}
}
