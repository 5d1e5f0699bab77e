package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"jatlas/pkg/internal/notice"
)

const (
	// DefaultPort is the port that client entries name.
	DefaultPort = 38765
	// sessionIdle ends the sessions of clients that left without saying so.
	sessionIdle = 24 * time.Hour
	panelPath   = "/ui/"
)

// HTTPOptions say where a server listens and whom it lets in.
type HTTPOptions struct {
	Host string
	Port int // 0 picks a free one
	// Token, if not empty, is the bearer token that requests must carry. With
	// none, only this process's user and root are let in.
	Token string
	// AllowHosts are further names by which clients reach this machine.
	AllowHosts []string
}

// A Listener is a bound port and the guard of the requests that reach it.
type Listener struct {
	net.Listener
	// URL is where this machine reaches the server, with no final slash.
	URL   string
	guard guard
}

// Listen binds the port. It refuses a host beyond loopback without a token.
func Listen(opts HTTPOptions) (*Listener, error) {
	if opts.Port < 0 || opts.Port > 65535 {
		return nil, notice.Bad("usage", fmt.Sprintf("there is no port %d", opts.Port), "Give --port a number up to 65535, or 0 for any free port.")
	}
	host := strings.Trim(opts.Host, "[]")
	if !isLoopback(host) && opts.Token == "" {
		return nil, notice.Bad("token-required", fmt.Sprintf("listening on %q would show the project's source to other machines", host),
			"Set JATLAS_TOKEN or --token to a long random secret, or leave --host out.")
	}
	address := net.JoinHostPort(host, strconv.Itoa(opts.Port))
	socket, err := net.Listen("tcp", address)
	if errors.Is(err, errAddressInUse) {
		return nil, notice.Failed("port-busy", "another program, perhaps another jatlas, is listening on "+address,
			"Stop it, or choose another port with --port. One server can serve several projects.")
	} else if err != nil {
		return nil, notice.Failed("cannot-listen", err.Error(), "Choose another --host or --port.")
	}
	bound := socket.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		host = "localhost"
	}
	url := "http://" + net.JoinHostPort(host, strconv.Itoa(bound.Port))
	return &Listener{Listener: socket, URL: url, guard: newGuard(opts, bound)}, nil
}

// Serve answers HTTP requests until ctx ends, and closes l. The panel, if not
// nil, gets the requests under /ui/, with their whole paths, behind the same
// checks of host, origin, token and size as MCP.
func (s *Server) Serve(ctx context.Context, l *Listener, panel http.Handler) error {
	streamable := server.NewStreamableHTTPServer(s.mcp,
		server.WithSessionIdManager(s.activity), server.WithSessionIdleTTL(sessionIdle),
		server.WithMaxRequestBodyBytes(maxRequestBytes), server.WithStreamableHTTPLogger(s.config.Log),
		server.WithDisableLocalhostProtection(true)) // the guard does it, for every path

	mux := http.NewServeMux()
	mux.Handle("/mcp", s.checkSession(streamable))
	mux.HandleFunc("GET "+healthPath, s.health)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if panel != nil && strings.Contains(r.Header.Get("Accept"), "text/html") {
			http.Redirect(w, r, panelPath, http.StatusFound)
			return
		}
		s.health(w, r)
	})
	if panel != nil {
		mux.Handle(panelPath, http.MaxBytesHandler(panel, maxRequestBytes))
	}
	httpServer := &http.Server{
		Handler:           l.guard.protect(mux),
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       10 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
		ConnContext:       withPeer,
		// Event streams end with their requests, and so with ctx.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}

	served := make(chan error, 1)
	go func() { served <- httpServer.Serve(l) }()
	var err error
	select {
	case err = <-served:
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = streamable.Shutdown(grace)
	if httpServer.Shutdown(grace) != nil {
		_ = httpServer.Close()
	}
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
