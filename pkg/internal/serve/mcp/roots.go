package mcp

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/serve/web"
)

const (
	// rootsQuestion names the request for roots among a call's input requests.
	rootsQuestion = "roots"
	// rootsWithin is how long a call waits for a client that says it has roots.
	rootsWithin = 5 * time.Second
)

// clientRoots are the projects in the folders that the client has open.
type clientRoots struct {
	asking sync.Mutex // held while the client is asked, so that other calls wait for its answer

	mu       sync.Mutex
	asked    bool
	projects web.Projects
}

// forget has the next call ask again.
func (r *clientRoots) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked = false
}

// claim reports whether the client is yet to be asked, and notes that it is.
func (r *clientRoots) claim() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	asked := r.asked
	r.asked = true
	return !asked
}

// learnRoots asks for the client's roots, if the user named no project. A client of the
// 2026-07-28 revision gets the question as the call's result, and repeats the call.
func (s *Server) learnRoots(ctx context.Context, req mcp.CallToolRequest) (question *mcp.CallToolResult) {
	modern, capabilities := clientCapabilities(ctx)
	if s.config.Open == nil || capabilities.Roots == nil {
		return nil
	}
	s.roots.asking.Lock()
	defer s.roots.asking.Unlock()
	if answer := server.RootsResponse(req.Params.InputResponses, rootsQuestion); answer != nil {
		s.takeRoots(answer.Roots)
		return nil
	}
	// With no session, nothing announces a change. So it is asked until it has a project.
	if !s.roots.claim() && (!modern || len(s.served()) > 0 || len(req.Params.InputResponses) > 0) {
		return nil
	}
	if modern {
		return server.NewInputRequestBuilder("").Roots(rootsQuestion).ToolResult()
	}
	ctx, cancel := context.WithTimeout(ctx, rootsWithin)
	defer cancel()
	answer, err := s.mcp.RequestRoots(ctx, mcp.ListRootsRequest{})
	if err != nil {
		s.config.Log.Warn("cannot get the client's roots", "error", err)
		if len(s.served()) == 0 {
			s.roots.forget()
		}
		return nil
	}
	s.takeRoots(answer.Roots)
	return nil
}

// takeRoots passes over a root that is no project. One that holds the project in
// which the server was started stands for that project.
func (s *Server) takeRoots(roots []mcp.Root) {
	var projects web.Projects
	for _, root := range roots {
		dir, ok := folderOf(root.URI)
		if !ok {
			continue
		}
		project, err := s.projectIn(dir)
		if err != nil {
			s.config.Log.Info("a root of the client is passed over", "root", dir, "reason", err)
		} else if !slices.Contains(projects.Roots(), project.Root) {
			projects = append(projects, project)
		}
	}
	s.roots.mu.Lock()
	defer s.roots.mu.Unlock()
	s.roots.projects = projects
}

func (s *Server) projectIn(dir string) (web.Project, error) {
	if real, err := filepath.EvalSymlinks(dir); err == nil && len(s.config.Projects) == 1 && checkout.HoldsAbs(real, s.config.Projects[0].Root) {
		return s.config.Projects[0], nil
	}
	return s.config.Open(dir)
}

// folderOf returns the path of a file URI on this machine.
func folderOf(uri string) (string, bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
		return "", false
	}
	if runtime.GOOS == "windows" {
		u.Path = strings.TrimPrefix(u.Path, "/") // before the drive
	}
	return filepath.FromSlash(u.Path), filepath.IsAbs(u.Path)
}

// served returns the projects of the client's roots, or else those that the server started with.
func (s *Server) served() web.Projects {
	s.roots.mu.Lock()
	defer s.roots.mu.Unlock()
	if len(s.roots.projects) > 0 {
		return s.roots.projects
	}
	return s.config.Projects
}

// findProject returns the project that a call names. With no name, the one in which the
// server was started comes before the client's other roots.
func (s *Server) findProject(name string) (web.Project, error) {
	served := s.served()
	if len(served) == 0 {
		return web.Project{}, notice.Bad("no-project", "jatlas was started outside a Java project, and the client has none open",
			`Ask the user to open one, or to name its folder in the client's entry, as in "jatlas mcp /path/to/project".`)
	}
	if started := s.config.Projects.Roots(); name == "" && len(started) == 1 && slices.Contains(served.Roots(), started[0]) {
		name = started[0]
	}
	return served.Find(name)
}

// clientCapabilities reports whether the client speaks the 2026-07-28 revision, and what it offers.
func clientCapabilities(ctx context.Context) (modern bool, offered mcp.ClientCapabilities) {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		if info.ClientCapabilities != nil {
			offered = *info.ClientCapabilities
		}
		return true, offered
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		offered = session.GetClientCapabilities()
	}
	return false, offered
}
