package jdtls

import (
	"context"
	"errors"
	"maps"
	"strings"

	"go.lsp.dev/protocol"
)

// Changes names the files or folders that changed on disk. A changed folder
// is searched for changes to any depth. The server overlooks an edit that
// keeps a file's modification time.
type Changes struct {
	Created, Modified, Deleted []string
}

// Changed tells the server of changes, and returns when it has taken them in,
// so that the next build or question sees them. A path is refreshed in every
// project that holds it or links to it.
func (s *Server) Changed(ctx context.Context, changes Changes) error {
	if err := s.await(ctx, s.settled.done); err != nil {
		return err
	}
	byKind := map[string][]string{"DELETED": changes.Deleted, "CREATED": changes.Created, "CHANGED": changes.Modified}
	maps.DeleteFunc(byKind, func(_ string, paths []string) bool { return len(paths) == 0 })
	return s.askBundle(ctx, "refresh", byKind, nil)
}

// awaitStartup fires settled when the job that follows the import has ended.
func (s *Server) awaitStartup() {
	ctx := context.Background()
	if s.await(ctx, s.imported.done) != nil {
		return
	}
	if err := s.askBundle(ctx, "awaitStartup", nil, nil); err != nil {
		s.kill("did not start (" + err.Error() + ")")
		return
	}
	s.settled.fire()
}

// Build compiles what has changed, or everything if full is set. It reports
// whether the projects are free of errors. Code with errors still gets class
// files.
func (s *Server) Build(ctx context.Context, full bool) (clean bool, err error) {
	const succeeded, withErrors, cancelled = 1, 2, 3
	if err := s.await(ctx, s.settled.done); err != nil {
		return false, err
	}
	var status int
	if err := s.call(ctx, "java/buildWorkspace", []bool{full}, &status); err != nil {
		return false, err
	}
	switch status {
	case succeeded, withErrors:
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
// their project's folder. They are read from the workspace while no build
// runs, so they are exactly those that the last build left.
func (s *Server) Diagnostics(ctx context.Context) (map[string][]Diagnostic, error) {
	return s.ProjectDiagnostics(ctx, "")
}

// ProjectDiagnostics is Diagnostics for the project of that name, or for all if it is "".
func (s *Server) ProjectDiagnostics(ctx context.Context, project string) (map[string][]Diagnostic, error) {
	if err := s.await(ctx, s.settled.done); err != nil {
		return nil, err
	}
	s.mu.Lock()
	known := s.reports[project]
	s.mu.Unlock()
	stamps := make(map[string]string, len(known))
	for path, report := range known {
		stamps[path] = report.Stamp
	}
	var reports map[string]markerReport
	if err := s.askBundle(ctx, "markers", map[string]any{"project": project, "stamps": stamps}, &reports); err != nil {
		return nil, err
	}
	all := make(map[string][]Diagnostic, len(reports))
	for path, report := range reports {
		if report.Problems == nil {
			report = known[path]
			reports[path] = report
		}
		for _, p := range report.Problems {
			all[path] = append(all[path], Diagnostic{Range: rangeOf(p.Range), Severity: p.Severity, Code: p.Code, Message: p.Message})
		}
	}
	s.mu.Lock()
	if s.reports == nil {
		s.reports = map[string]map[string]markerReport{}
	}
	s.reports[project] = reports
	s.mu.Unlock()
	return all, nil
}

// A markerReport is the record Report of Markers.java. Problems is nil if they
// are those that were last reported with this stamp.
type markerReport struct {
	Stamp    string
	Problems []struct {
		Range         protocol.Range
		Severity      Severity
		Code, Message string
	}
}
