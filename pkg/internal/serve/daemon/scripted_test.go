//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// TestMain lets this program be the daemon that its clients start.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "owning-client" {
		c := Open(os.Args[2], Options{Home: config.Home(os.Getenv("JATLAS_HOME")), NoDaemon: true, newEngine: newScripted})
		run(context.Background(), c, "hold")
		return
	}
	if len(os.Args) != 4 || os.Args[1] != "daemon" {
		os.Exit(m.Run())
	}
	if os.Getenv("TEST_NO_DAEMON") != "" {
		os.Exit(3)
	}
	options := Options{Home: config.Home(os.Getenv("JATLAS_HOME")), Version: os.Getenv("TEST_VERSION"), newEngine: newScripted}
	if err := Run(context.Background(), os.Args[3], options); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(3)
	}
}

// A scripted engine fails on demand: the name in a search tells it how. It
// answers with its process id, and leaves signs in the project's folder.
type scripted struct{ root string }

func newScripted(root string, _ io.Writer) (engine, error) {
	e := scripted{root}
	return e, e.sign("opened")
}

func (e scripted) sign(name string) error {
	file, err := os.OpenFile(filepath.Join(e.root, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	fmt.Fprintln(file, os.Getpid())
	return file.Close()
}

func (e scripted) Close() error { return nil }

func (e scripted) Ask(ctx context.Context, req query.Request, progress notice.Reporter) (query.Answer, error) {
	search, ok := req.Question.(query.Search)
	if !ok {
		return &query.StatusAnswer{Project: e.root, OwnerPID: os.Getpid()}, nil
	}
	progress.Report(notice.Progress{Stage: "test", Message: search.Name, Done: 1, Total: 2})
	switch search.Name {
	case "refuse":
		err := notice.Bad("unknown-name", "no such name", "Try another.")
		err.Candidates = []string{"other"}
		return nil, err
	case "crash":
		go panic("scripted crash")
		select {}
	case "lose the store once", "lose the cache once":
		if !missing(filepath.Join(e.root, "lost")) {
			break
		}
		_ = e.sign("lost")
		cache := config.Home(os.Getenv("JATLAS_HOME")).Project(e.root)
		if search.Name == "lose the store once" {
			return nil, notice.Failed("cache-deleted", "scripted", "")
		}
		return nil, errors.Join(os.RemoveAll(cache.Dir), errors.New("a raw error"))
	case "hold":
		_ = e.sign("holding")
		for missing(filepath.Join(e.root, "proceed")) {
			if err := pause(ctx, time.Millisecond); err != nil {
				_ = e.sign("cancelled")
				return nil, err
			}
		}
	}
	return &query.SearchAnswer{Outcome: query.Outcome{Total: os.Getpid()}}, nil
}

// A project is an empty folder whose owners have scripted engines.
type project struct {
	t    *testing.T
	root string
	home config.Home
}

func newProject(t *testing.T, home config.Home) project {
	if home == "" {
		home = config.Home(t.TempDir())
	}
	p := project{t, t.TempDir(), home}
	t.Cleanup(func() {
		_, err := p.client(Options{}).stop(context.Background(), nil)
		fixture.Check(t, err)
	})
	return p
}

func (p project) site() site { return site{p.home.Project(p.root)} }

func (p project) client(options Options) *Client {
	options.Home, options.newEngine = p.home, newScripted
	c := Open(p.root, options)
	p.t.Cleanup(func() { fixture.Check(p.t, c.Close()) })
	return c
}

// signs returns the ids of the processes that left a sign, in order.
func (p project) signs(name string) []int {
	text, _ := os.ReadFile(filepath.Join(p.root, name))
	var pids []int
	for word := range strings.FieldsSeq(string(text)) {
		pid, _ := strconv.Atoi(word)
		pids = append(pids, pid)
	}
	return pids
}

type outcome struct {
	pid int
	err error
}

func run(ctx context.Context, c *Client, script string) outcome {
	answer, err := query.Ask(ctx, c, query.Search{Name: script}, query.Options{}, nil)
	if err != nil {
		return outcome{err: err}
	}
	return outcome{pid: answer.Total}
}

// answerer returns the process that answers c.
func (p project) answerer(c *Client) int {
	p.t.Helper()
	got := run(p.t.Context(), c, "answer")
	fixture.Check(p.t, got.err)
	return got.pid
}

// hold starts a request, and returns when an engine is at work on it.
func (p project) hold(ctx context.Context, c *Client) <-chan outcome {
	done := make(chan outcome, 1)
	go func() { done <- run(ctx, c, "hold") }()
	eventually(p.t, "the request arrives", func() bool { return len(p.signs("holding")) > 0 })
	return done
}

func (p project) proceed() { fixture.Write(p.t, p.root, "proceed", "") }

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	within(t, 2*time.Minute, what, condition)
}

func within(t *testing.T, limit time.Duration, what string, condition func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	for !condition() {
		if pause(ctx, 5*time.Millisecond) != nil {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}
