//go:build unix

package jdtls

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestSupervisor(t *testing.T) {
	options, ctx := testOptions(t), t.Context()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	options.HeapMB, options.Log = 128, log
	var s Supervisor
	defer s.Stop(ended())
	class := filepath.Join(options.Folders[0], "bin", "demo", "Main.class")
	build := func(server *Server) error {
		_, err := server.Build(ctx, false)
		return err
	}
	// fault makes work whose first server suffers a signal.
	fault := func(signal syscall.Signal, then func(*Server) error) func(*Server) error {
		first := true
		return func(server *Server) error {
			if first {
				first = false
				check(t, syscall.Kill(server.PID(), signal))
				return then(server)
			}
			return build(server)
		}
	}
	equal(t, s.Status(), Status{State: Stopped})

	t.Run("a crash leaves no trusted workspace", func(t *testing.T) {
		check(t, s.Do(ctx, options, build))
		check(t, os.Remove(class))
		check(t, s.Do(ctx, options, fault(syscall.SIGKILL, build)))
		_, err := os.Stat(class)
		check(t, err)
		status := s.Status()
		if status.State != Running || status.PID == 0 || status.Memory == 0 || status.Restarts != 1 {
			t.Errorf("status: %+v", status)
		}
		contains(t, status.Failures[0].Reason, "ended unexpectedly", "killed")
	})

	t.Run("a build does not start the indexer", func(t *testing.T) {
		indexing := func() bool {
			text, err := os.ReadFile(log.Name())
			check(t, err)
			return strings.Contains(string(text), "Indexing begins")
		}
		check(t, s.Do(ctx, options, func(server *Server) error {
			greeter := filepath.Join(options.Folders[0], "src", "demo", "Greeter.java")
			check(t, server.Changed(ctx, Changes{Modified: []string{greeter}}))
			check(t, build(server))
			all, err := server.Diagnostics(ctx)
			check(t, err)
			equal(t, len(all[filepath.Join(filepath.Dir(greeter), "Broken.java")]), 1)
			equal(t, indexing(), false)
			uses, err := server.References(ctx, greeter, Position{5, 19})
			equal(t, len(uses), 1) // A short search runs the indexer itself, and then holds it back again.
			return err
		}))
	})

	t.Run("a stuck server does not hold a caller", func(t *testing.T) {
		check(t, s.Do(ctx, options, func(server *Server) error {
			check(t, syscall.Kill(server.PID(), syscall.SIGSTOP))
			defer func() { check(t, syscall.Kill(server.PID(), syscall.SIGCONT)) }()
			short, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
			defer cancel()
			// This is more than a pipe holds.
			if err := server.Execute(short, nil, "java.project.isTestFile", strings.Repeat("x", 1<<20)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v", err)
			}
			return nil
		}))
	})

	t.Run("a damaged workspace is replaced", func(t *testing.T) {
		s.Stop(ctx)
		equal(t, s.Status().State, Stopped)
		_, err := os.Stat(filepath.Join(options.Data, cleanMark))
		check(t, err)
		trees, _ := filepath.Glob(filepath.Join(options.Data, "workspace", ".metadata", ".plugins", "org.eclipse.core.resources", ".root", "*.tree"))
		if len(trees) == 0 {
			t.Fatal("the workspace was not saved")
		}
		for _, tree := range trees {
			write(t, tree, "damaged")
		}
		check(t, s.Do(ctx, options, func(server *Server) error {
			dirs, err := server.Projects(ctx)
			equal(t, dirs, options.Folders)
			return err
		}))
	})

	t.Run("a heap that ran out is doubled", func(t *testing.T) {
		check(t, s.Do(ctx, options, func(server *Server) error {
			if server.options.HeapMB == 2*options.HeapMB {
				return nil
			}
			return server.Execute(ctx, nil, strings.Repeat("x", 60<<20))
		}))
		failures := s.Status().Failures
		equal(t, failures[len(failures)-1].Reason, "ran out of heap (128 MB)")
	})

	t.Run("a hang", func(t *testing.T) {
		before := s.Status().Restarts
		check(t, s.Do(ctx, options, fault(syscall.SIGSTOP, func(server *Server) error {
			// A second watch stands in for the wait of two minutes.
			server.workers.Go(func() { server.watch(10 * time.Millisecond) })
			return build(server)
		})))
		status := s.Status()
		equal(t, status.Restarts, before+1)
		equal(t, status.Failures[len(status.Failures)-1].Reason, reasonHung)
	})

	// As in a deadlock, the JVM's timers run and what is awaited never comes.
	t.Run("an idle JVM does not pass for a working one", func(t *testing.T) {
		server, err := s.acquire(options)
		check(t, err)
		server.workers.Go(func() { server.watch(200 * time.Millisecond) })
		bounded, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		contains(t, fmt.Sprint(server.await(bounded, nil)), reasonHung)
	})
}

// The second server edits a file and never indexes it, so the saved index is out of date.
func TestDeferredIndexCatchesUp(t *testing.T) {
	options, ctx := testOptions(t), t.Context()
	var s Supervisor
	defer s.Stop(ended())
	src := filepath.Join(options.Folders[0], "src", "demo")
	wantUses := func(n int) func(*Server) error {
		return func(server *Server) error {
			uses, err := server.References(ctx, filepath.Join(src, "Greeter.java"), Position{5, 19})
			equal(t, len(uses), n)
			return err
		}
	}
	edit := func(server *Server) error {
		broken := filepath.Join(src, "Broken.java")
		write(t, broken, "package demo; class Broken { String field = new Greeter().greet(null); }")
		return server.Changed(ctx, Changes{Modified: []string{broken}})
	}
	for i, work := range []func(*Server) error{wantUses(1), edit, wantUses(2)} {
		check(t, s.Do(ctx, options, func(server *Server) error {
			equal(t, server.reusedWorkspace, i > 0)
			return work(server)
		}))
		s.Stop(ctx)
	}
}

func TestFailedStartIsReportedAndForgotten(t *testing.T) {
	options := testOptions(t)
	options.Agents = []string{filepath.Join(t.TempDir(), "absent.jar")}
	var s Supervisor
	defer s.Stop(ended())
	nothing := func(*Server) error { return nil }
	err := s.Do(t.Context(), options, nothing)
	contains(t, fmt.Sprint(err), "last log lines", "absent.jar")
	status := s.Status()
	if status.State != Failed || status.Restarts != 0 || len(status.Failures) != 1 || status.PID != 0 {
		t.Errorf("status: %+v", status)
	}
	options.Agents = nil
	check(t, s.Do(t.Context(), options, nothing))
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// The child's own child has no signal from Linux to end it, so this also tests
// the way that macOS relies on.
func TestChildrenDieWithTheirKilledParent(t *testing.T) {
	const role = "JDTLS_TEST_PARENT"
	if os.Getenv(role) != "" {
		child := exec.Command("/bin/sh", "-c", "sleep 60 & echo started >&3; wait")
		child.ExtraFiles = []*os.File{os.Stdout}
		p, err := startProcess(child, nil)
		check(t, err)
		<-p.done
		return
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), role+"=1")
	reader, writer, err := os.Pipe()
	check(t, err)
	defer reader.Close()
	parent.Stdout = writer
	check(t, parent.Start())
	writer.Close()
	lines := bufio.NewScanner(reader)
	lines.Scan()
	equal(t, lines.Text(), "started")
	check(t, parent.Process.Kill())
	_ = parent.Wait()
	// The pipe ends when the last process that holds it has gone.
	check(t, reader.SetReadDeadline(time.Now().Add(20*time.Second)))
	lines.Scan()
	check(t, lines.Err())
}
