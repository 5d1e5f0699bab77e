// Package mcp offers jatlas's questions as MCP tools, over Streamable
// HTTP and over stdio. It is the only importer of MCP types.
//
// The tools follow from the declarations in package query, and the panel's forms
// and docs/mcp-tools.md follow from the tools. A call is answered within 45
// seconds and a size budget. A client is whoever an MCP session identifies.
// Clients of the 2026-07-28 revision have no session over HTTP, so nothing is
// remembered between their calls.
package mcp

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/web"
)

const (
	// maxRequestBytes bounds one message on either transport.
	maxRequestBytes = 1 << 20
	// replyWithin leaves a second of the promised 45 for rendering and sending.
	replyWithin = 44 * time.Second
)

// Config is what a server starts from.
type Config struct {
	Version string
	// Projects has at least one, unless Open is set.
	Projects web.Projects
	// Trusted is set if the user named no project. It reports whether they have
	// ever let the build of the one at a root run.
	Trusted func(root string) bool
	// Open, if set, returns the project of a folder that the client has open. Such
	// projects take the place of Projects. It needs Trusted, and one client.
	Open func(dir string) (web.Project, error)
	// Defaults are the terms of every request, but for its paging.
	Defaults query.Options
	// Timeout bounds the work of one call. 0 is no bound.
	Timeout time.Duration
	// ScanTimeout and QueryTimeout are the defaults of analyzeCallGraph's
	// arguments of those names. 0 is no bound.
	ScanTimeout, QueryTimeout time.Duration
	Log                       *slog.Logger
}

// A Server runs tools for any number of clients.
type Server struct {
	config      Config
	tools       []Tool
	mcp         *server.MCPServer
	activity    *activity
	roots       clientRoots
	replyWithin time.Duration

	// Work outlives the call that began it, until Close.
	lifetime context.Context
	end      context.CancelFunc
	working  sync.WaitGroup
	warmOnce sync.Once

	mu       sync.Mutex
	closed   bool
	overdue  map[string]*job     // by call.key
	consents map[string]*consent // by the project's root
}

// New returns a server that has started nothing yet. The caller closes it, and
// then the projects' services.
func New(config Config) *Server {
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	s := &Server{config: config, activity: newActivity(), replyWithin: replyWithin, overdue: map[string]*job{}, consents: map[string]*consent{}}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.tools = declareTools(config)

	hooks := new(server.Hooks)
	hooks.AddBeforeAny(func(ctx context.Context, _ any, _ mcp.MCPMethod, message any) {
		s.warmOnce.Do(s.warm)
		s.activity.see(ctx, message)
	})
	s.mcp = server.NewMCPServer("jatlas", config.Version, server.WithToolCapabilities(false),
		server.WithInstructions(instructions+s.projectList()), server.WithHooks(hooks), server.WithRecovery())
	s.mcp.AddNotificationHandler(string(mcp.MethodNotificationRootsListChanged), func(context.Context, mcp.JSONRPCNotification) { s.roots.forget() })
	for _, tool := range s.tools {
		s.mcp.AddTool(tool.wire(), s.handle)
	}
	return s
}

// Close cancels the work under way and waits for it.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.end()
	s.working.Wait()
}

// Config returns what the server was started from.
func (s *Server) Config() Config { return s.config }

// Tools returns the declarations of the tools, as this server offers them.
func (s *Server) Tools() []Tool { return s.tools }

// start runs work that Close waits for. After Close, it runs it in place, where
// it finds its context cancelled.
func (s *Server) start(work func()) {
	s.mu.Lock()
	closed := s.closed
	if !closed {
		s.working.Go(work)
	}
	s.mu.Unlock()
	if closed {
		work()
	}
}

// warm indexes the projects one after another, ahead of the first question. A
// handshake starts nothing in a folder that the user did not name.
func (s *Server) warm() {
	if s.config.Trusted != nil {
		return
	}
	s.start(func() {
		for _, p := range s.config.Projects {
			_, err := query.Ask(s.lifetime, p.Service, query.Scan{Unasked: true}, s.config.Defaults, nil)
			if err != nil && s.lifetime.Err() == nil {
				s.config.Log.Warn("cannot index the project", "project", p.Root, "error", err)
			}
		}
	})
}

// handle serves tools/call. A failure is a result, since a Go error would reach
// the agent as a protocol error that it cannot read.
func (s *Server) handle(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var progress notice.Reporter
	if meta := req.Params.Meta; meta != nil && meta.ProgressToken != nil {
		// Stages restart their counts, and MCP's progress must only rise.
		sent := 0
		progress = func(p notice.Progress) {
			sent++
			_ = s.mcp.SendNotificationToClient(ctx, "notifications/progress",
				map[string]any{"progressToken": meta.ProgressToken, "progress": sent, "message": p.String()})
		}
	}
	due := time.Now().Add(s.replyWithin)
	run := func() Result {
		return s.run(ctx, callerOf(ctx), req.Params.Name, req.GetArguments(), progress, time.Until(due))
	}
	if question := s.learnRoots(ctx, req); question != nil {
		return question, nil
	}
	for _, root := range s.served().Roots() {
		s.consentFor(root).record(server.ElicitationResponse(req.Params.InputResponses, trustQuestion(root)))
	}
	result := run()
	if result.untrusted != "" {
		if question := s.askConsent(ctx, result.untrusted, time.Until(due)); question != nil {
			return question, nil
		}
		if s.mayBuild(result.untrusted) {
			result = run()
		}
	}
	return &mcp.CallToolResult{Content: []mcp.Content{mcp.NewTextContent(result.Text)}, IsError: result.IsError}, nil
}

// projectList ends the instructions with how to name a project.
func (s *Server) projectList() string {
	roots := s.config.Projects.Roots()
	if len(roots) == 0 {
		return "\n\nThe project is the client's root, and paths are relative to it. With several roots, give every call the argument project."
	}
	if len(roots) == 1 {
		return "\n\nPaths are relative to the project, " + roots[0] + "."
	}
	return "\n\nGive every call the argument project, one of: " + strings.Join(roots, ", ") + ". Paths are relative to it."
}
