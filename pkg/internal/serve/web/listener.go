// Package web is what the front ends that speak HTTP share: the listener, the
// guard before every request, and the list of the projects that are served.
//
// A handler given to [Listener.Serve] sees no request for a foreign host or from
// a page of another site. But for [HealthPath], it sees only requests that have
// the token or, where there is none, that come from this user or root.
package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"jatlas/pkg/internal/notice"
)

const (
	// DefaultPort is the port that client entries name.
	DefaultPort = 38765
	// HealthPath needs no token.
	HealthPath = "/health"
	// PanelPath starts the addresses at which a browser may sign in with the token.
	PanelPath = "/ui/"
	// MapPath is the panel's first page.
	MapPath = PanelPath + "map"
)

// Options say where a server listens and whom it lets in.
type Options struct {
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
func Listen(opts Options) (*Listener, error) {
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

// Serve gives the requests that pass the guard to handler until ctx ends, and closes l.
func (l *Listener) Serve(ctx context.Context, handler http.Handler, log *slog.Logger) error {
	httpServer := &http.Server{
		Handler:           l.guard.protect(handler),
		ReadHeaderTimeout: 30 * time.Second,
		IdleTimeout:       10 * time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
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
	if httpServer.Shutdown(grace) != nil {
		_ = httpServer.Close()
	}
	return err
}
