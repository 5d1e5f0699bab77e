package jdtls

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Changes names the files or folders that changed on disk. A changed folder
// is searched for changes to any depth. The server overlooks an edit that
// keeps a file's modification time.
type Changes struct {
	Created, Modified, Deleted []string
}

// Changed tells the server of changes, and returns when it has taken them in,
// so that the next build or question sees them. A new server takes in nothing
// until it has indexed the project's libraries.
func (s *Server) Changed(ctx context.Context, changes Changes) error {
	if err := s.await(ctx, s.settled.done); err != nil {
		return err
	}
	var events []protocol.FileEvent
	add := func(paths []string, kind protocol.FileChangeType) {
		for _, name := range paths {
			events = append(events, protocol.FileEvent{URI: uri.File(name), Type: kind})
		}
	}
	add(changes.Deleted, protocol.FileChangeTypeDeleted)
	add(changes.Created, protocol.FileChangeTypeCreated)
	add(changes.Modified, protocol.FileChangeTypeChanged)
	return s.barrier(ctx, events)
}

const barrierPrefix = "jdtls-barrier-"

// barrier sends file events and waits until they are handled. The server
// queues them for a thread of their own, which requests overtake. That thread
// clears the diagnostics of each deleted file, so the deletion of a made-up
// file comes back as a receipt for all that went before.
func (s *Server) barrier(ctx context.Context, events []protocol.FileEvent) error {
	name, receipt := fmt.Sprint(barrierPrefix, s.barriers.Add(1)), newEvent()
	s.mu.Lock()
	s.awaited[name] = receipt
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		delete(s.awaited, name)
		s.mu.Unlock()
	}()
	events = append(events, protocol.FileEvent{URI: uri.File(filepath.Join(s.options.Data, name)), Type: protocol.FileChangeTypeDeleted})
	if err := s.notify(ctx, protocol.MethodWorkspaceDidChangeWatchedFiles, &protocol.DidChangeWatchedFilesParams{Changes: events}); err != nil {
		return err
	}
	return s.await(ctx, receipt.done)
}

// settle marks the end of start-up. After the import, the server indexes,
// starts to take file events, reports that it has finished, and only then
// publishes the diagnostics that it has. Nothing follows those, so their end is
// known by a lull in which the server still answers.
func (s *Server) settle() {
	ctx := context.Background()
	if s.await(ctx, s.imported.done) == nil && s.lullAfter(ctx, s.finished) == nil {
		s.settled.fire()
	}
}

// lullAfter waits for an event and then until no diagnostics have come for a
// while. It gives the event up after half a minute of quiet.
func (s *Server) lullAfter(ctx context.Context, e *event) error {
	const lull, lullRounds, eventRounds = 100 * time.Millisecond, 3, 300
	for seen, quiet := int64(-1), 0; quiet < lullRounds || !closed(e.done) && quiet < eventRounds; quiet++ {
		hadHappened := closed(e.done)
		if err := s.pause(ctx, lull); err != nil {
			return err
		}
		if err := s.barrier(ctx, nil); err != nil {
			return err
		}
		if now := s.published.Load(); now != seen || hadHappened != closed(e.done) {
			seen, quiet = now, 0
		}
	}
	return nil
}

// Build compiles what has changed, or everything if full is set. It reports
// whether the projects are free of errors. Code with errors still gets class
// files.
func (s *Server) Build(ctx context.Context, full bool) (clean bool, err error) {
	const succeeded, withErrors, cancelled = 1, 2, 3
	var status int
	if err := s.call(ctx, "java/buildWorkspace", []bool{full}, &status); err != nil {
		return false, err
	}
	switch status {
	case succeeded, withErrors:
		s.unclean.Store(status == withErrors)
		return status == succeeded, nil
	case cancelled:
		return false, errors.New("JDT.LS cancelled the build")
	}
	return false, errors.New("JDT.LS could not build; its last log lines:\n  " + strings.Join(s.log.last(), "\n  "))
}

// Severity grades a diagnostic.
type Severity int

// The severities, gravest first.
const (
	Error Severity = iota + 1
	Warning
	Information
	Hint
)

// A Diagnostic is a problem in a source file, a build file or a project.
type Diagnostic struct {
	Range    Range
	Severity Severity
	// Code is the number of the compiler's problem, or "0".
	Code    string
	Message string
}

// Diagnostics returns all current problems by the path of their file, or of
// their project's folder. It includes those of every build that has returned.
func (s *Server) Diagnostics(ctx context.Context) (map[string][]Diagnostic, error) {
	if err := s.Changed(ctx, Changes{}); err != nil {
		return nil, err
	}
	// On a busy machine the lull of start-up can come before its diagnostics.
	// A build with errors proves that some are still to come.
	if s.unclean.Load() && !closed(s.objected.done) {
		if err := s.lullAfter(ctx, s.objected); err != nil {
			return nil, err
		}
		s.objected.fire()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all := maps.Clone(s.diagnostics)
	for name, list := range all {
		all[name] = slices.Clone(list)
	}
	return all, nil
}

func (s *Server) receiveDiagnostics(params []byte) {
	var report struct {
		URI         uri.URI `json:"uri"`
		Diagnostics []struct {
			Range    protocol.Range `json:"range"`
			Severity Severity       `json:"severity"`
			Code     any            `json:"code"`
			Message  string         `json:"message"`
		} `json:"diagnostics"`
	}
	if err := protocol.Unmarshal(params, &report); err != nil {
		fmt.Fprintf(s.log, "unreadable diagnostics: %v\n", err)
		return
	}
	var list []Diagnostic
	for _, d := range report.Diagnostics {
		list = append(list, Diagnostic{Range: rangeOf(d.Range), Severity: d.Severity, Code: fmt.Sprint(d.Code), Message: d.Message})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if receipt := s.awaited[path.Base(report.URI.Path())]; receipt != nil {
		receipt.fire()
		return
	}
	s.published.Add(1)
	if slices.ContainsFunc(list, func(d Diagnostic) bool { return d.Severity == Error }) {
		s.objected.fire()
	}
	if name := pathOf(report.URI); len(list) == 0 {
		delete(s.diagnostics, name)
	} else if name != "" {
		s.diagnostics[name] = list
	}
}
