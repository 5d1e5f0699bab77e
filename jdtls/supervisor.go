package jdtls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// State tells what a supervised server is doing.
type State string

// The states of a supervised server.
const (
	Stopped    State = "stopped"
	Importing  State = "importing"
	Running    State = "running"
	Restarting State = "restarting"
	// Failed lasts from the last restart's failure until the next use.
	Failed State = "failed"
)

// Status describes a supervised server.
type Status struct {
	State State
	// PID and Memory, in resident bytes, are 0 when no JVM runs.
	PID    int
	Memory int64
	// Progress is the server's latest report, while it is in use.
	Progress Progress
	// Restarts counts the servers that were started in place of a failed one.
	Restarts int
	// Failures holds the latest failures, oldest first.
	Failures []Failure
}

// A Failure is the loss of a server.
type Failure struct {
	Time time.Time
	// Reason completes the sentence "JDT.LS ...".
	Reason string
}

const (
	maxRestarts  = 3
	firstBackoff = 250 * time.Millisecond
	keptFailures = 20
	// maxHeapGrowth bounds the doubling of a heap that ran out.
	maxHeapGrowth = 8
)

// A Supervisor starts a server when one is needed and replaces one that
// crashes, hangs or runs out of heap. The zero value is ready for use, by
// several goroutines.
//
// A server that was not closed in good order may leave its workspace at odds
// with the class files. The next one therefore starts with an empty
// [Options.Data], and imports and builds everything again.
type Supervisor struct {
	lifecycle sync.Mutex // held while a server is launched or closed

	mu        sync.Mutex
	server    *Server
	users     int
	status    Status
	grownHeap int // in MB; 0 until a heap runs out
}

// Do runs work with a server that has imported its folders, starting one with
// options if none runs. If that server is lost, work runs again with a new
// one, up to three times, unless the failure would only repeat; work can tell a
// new server by its address. An import goes on even if ctx ends. The server
// builds its search index only once a search or [Server.Execute] waits for it.
func (s *Supervisor) Do(ctx context.Context, options Options, work func(*Server) error) error {
	s.update(func() { s.users++ })
	defer s.update(func() { s.users-- })
	previous := "" // why the last server was lost
	for restarts := 0; ; restarts++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		server, err := s.acquire(options)
		if err != nil {
			return err
		}
		if err = server.WaitImported(ctx); err == nil {
			err = work(server)
		} else if ctx.Err() == nil {
			server.kill("could not import the project (" + server.importFailure() + ")")
			err = server.exit
		}
		exit, lost := errors.AsType[*ExitError](err)
		if !lost || exit.Reason == reasonStopped {
			return err
		}
		if restarts == maxRestarts || wouldRepeat(server, previous, options) {
			s.update(func() {
				s.recordLoss()
				s.status.State = Failed
			})
			if restarts == 0 {
				return err
			}
			return fmt.Errorf("at attempt %d, %w", restarts+1, err)
		}
		previous = exit.Reason
		if options.Progress != nil {
			options.Progress(Progress{Message: "Restarting JDT.LS, which " + exit.Reason})
		}
		select {
		case <-time.After(firstBackoff << restarts):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// wouldRepeat reports whether a new server would be lost as this one was.
func wouldRepeat(lost *Server, previousReason string, options Options) bool {
	switch reason := lost.exit.Reason; {
	case reason == reasonHeap:
		return lost.options.heapMB() >= maxHeapGrowth*options.heapMB()
	case lost.reusedWorkspace:
		return false // The next one starts with an empty workspace.
	case reason == reasonHung || strings.HasPrefix(reason, reasonCrashed) && lost.process.outcome().Exited():
		// Before the import ends, it has met nothing that the next one will not.
		return reason == previousReason || reason != reasonHung && !closed(lost.imported.done)
	case strings.HasPrefix(reason, reasonCrashed):
		return false // A signal came from outside.
	}
	return true // It could not start or import.
}

// acquire returns the running server, or launches one.
func (s *Supervisor) acquire(options Options) (*Server, error) {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	var server *Server
	s.update(func() {
		s.recordLoss()
		server = s.server
		options.HeapMB = max(options.heapMB(), min(s.grownHeap, maxHeapGrowth*options.heapMB()))
	})
	if server != nil {
		return server, nil
	}
	reused, err := claimWorkspace(options.Data)
	if err != nil {
		return nil, fmt.Errorf("preparing the folder of JDT.LS: %w", err)
	}
	report := options.Progress
	options.Progress = func(p Progress) {
		s.update(func() { s.status.Progress = p })
		if report != nil {
			report(p)
		}
	}
	properties := map[string]string{"jatlas.deferIndexing": "true"}
	maps.Copy(properties, options.Properties)
	options.Properties = properties
	if server, err = launch(options); err != nil {
		return nil, err
	}
	server.reusedWorkspace = reused
	server.workers.Go(func() {
		if err := server.initialize(context.Background()); err != nil && !closed(server.done) {
			server.kill("did not start (" + err.Error() + ")")
		}
	})
	s.update(func() {
		if s.status.State == Restarting || s.status.State == Failed {
			s.status.Restarts++
		}
		s.server, s.status.State = server, Importing
	})
	return server, nil
}

// cleanMark is the file that shows that the last server left in good order.
const cleanMark = "closed"

// claimWorkspace empties a server's folder unless it can be trusted.
func claimWorkspace(data string) (reused bool, err error) {
	if os.Remove(filepath.Join(data, cleanMark)) == nil {
		return true, nil
	}
	return false, errors.Join(os.RemoveAll(filepath.Join(data, "workspace")), os.RemoveAll(filepath.Join(data, "configuration")))
}

// recordLoss records the loss of the server, if it has gone. The caller holds mu.
func (s *Supervisor) recordLoss() {
	if s.server == nil || !closed(s.server.done) {
		return
	}
	reason := s.server.exit.Reason
	if reason == reasonHeap {
		s.grownHeap = 2 * s.server.options.heapMB()
		reason = fmt.Sprintf("%s (%d MB)", reason, s.server.options.heapMB())
	}
	failures := append(s.status.Failures, Failure{Time: s.server.exitTime, Reason: reason})
	s.status.Failures = failures[max(0, len(failures)-keptFailures):]
	s.server, s.status.State = nil, Restarting
}

// Stop closes the server, if one runs, as [Server.Close] does. Work that is
// using it fails. The next use starts another.
func (s *Supervisor) Stop(ctx context.Context) {
	s.lifecycle.Lock()
	defer s.lifecycle.Unlock()
	var server *Server
	s.update(func() {
		s.recordLoss()
		server, s.server, s.status.State = s.server, nil, Stopped
	})
	if server == nil {
		return
	}
	server.Close(ctx)
	if server.process.outcome().Success() {
		// Without the mark, the next start only takes longer.
		_ = os.WriteFile(filepath.Join(server.options.Data, cleanMark), nil, 0o600)
	}
}

// Status never waits for the server.
func (s *Supervisor) Status() Status {
	s.mu.Lock()
	s.recordLoss()
	status, server, idle := s.status, s.server, s.users == 0
	status.Failures = slices.Clone(status.Failures)
	s.mu.Unlock()
	switch {
	case server != nil:
		status.PID, status.Memory = server.PID(), server.Memory()
		if closed(server.imported.done) {
			status.State = Running
		}
	case status.State == "", status.State == Restarting && idle:
		status.State = Stopped
	}
	if idle && status.State != Importing {
		status.Progress = Progress{}
	}
	return status
}

func (s *Supervisor) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}
