package mcp

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"jatlas/pkg/internal/serve/web"
)

// sessionIdle ends the sessions of clients that left without saying so.
const sessionIdle = 24 * time.Hour

// Serve answers HTTP requests until ctx ends, and closes l. The panel, if not
// nil, gets the requests under /ui/, with their whole paths, behind the same
// checks of host, origin, token and size as MCP.
func (s *Server) Serve(ctx context.Context, l *web.Listener, panel http.Handler) error {
	streamable := server.NewStreamableHTTPServer(s.mcp,
		server.WithSessionIdManager(s.activity), server.WithSessionIdleTTL(sessionIdle),
		server.WithMaxRequestBodyBytes(maxRequestBytes), server.WithStreamableHTTPLogger(s.config.Log),
		server.WithDisableLocalhostProtection(true)) // the guard does it, for every path

	mux := http.NewServeMux()
	mux.Handle("/mcp", s.checkSession(streamable))
	mux.HandleFunc("GET "+web.HealthPath, s.health)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if panel != nil && strings.Contains(r.Header.Get("Accept"), "text/html") {
			http.Redirect(w, r, web.MapPath, http.StatusFound)
			return
		}
		s.health(w, r)
	})
	if panel != nil {
		mux.Handle(web.PanelPath, http.MaxBytesHandler(panel, maxRequestBytes))
	}
	err := l.Serve(ctx, mux, s.config.Log)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = streamable.Shutdown(grace)
	return err
}

func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, object(field{"name", "jatlas"}, field{"status", "running"},
		field{"sessions", s.activity.sessions()}, field{"version", s.config.Version})+"\n")
}

// checkSession covers what mcp-go lets through: it deletes sessions that do not
// exist, and opens a stream and a session for a GET that names none.
func (s *Server) checkSession(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session := r.Header.Get(server.HeaderKeySessionID)
		if r.Method != http.MethodPost {
			if session == "" {
				w.Header().Set("Allow", http.MethodPost)
				http.Error(w, "This is an MCP endpoint. POST an initialize request to it.", http.StatusMethodNotAllowed)
				return
			}
			if _, err := s.activity.Validate(session); err != nil {
				http.Error(w, "Unknown session. POST an initialize request for a new one.", http.StatusNotFound)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
