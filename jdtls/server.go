package jdtls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// A Server is one run of JDT.LS. Its methods may be called from several
// goroutines. Each returns when its context ends, even if the server is stuck,
// and with an [*ExitError] once the server has gone.
type Server struct {
	options Options
	process *jvm
	conn    jsonrpc2.Conn
	log     *logTail
	bundle  string // the jar

	reusedWorkspace bool // set by a Supervisor: an earlier server left it

	imported *event // the projects are known
	settled  *event // and the job that follows the import has ended
	done     chan struct{}
	exit     *ExitError // set before done is closed
	exitTime time.Time  // likewise
	workers  sync.WaitGroup

	waiting  atomic.Int32 // callers that wait for the server
	messages atomic.Int64 // from the server, counted

	mu          sync.Mutex
	exitReason  string
	importError string
	logged      []string                           // errors
	reports     map[string]map[string]markerReport // by project and path, as Diagnostics last read them
}

// An ExitError says that a server has gone, and why.
type ExitError struct {
	// Reason completes the sentence "JDT.LS ...".
	Reason string
	// Log holds the server's last log lines.
	Log []string
}

const (
	reasonStopped = "was stopped"
	reasonHung    = "stopped answering and was killed"
	reasonCrashed = "ended unexpectedly"
	reasonHeap    = "ran out of heap"
)

func (e *ExitError) Error() string {
	if len(e.Log) == 0 || e.Reason == reasonStopped {
		return "JDT.LS " + e.Reason
	}
	return "JDT.LS " + e.Reason + "; its last log lines:\n  " + strings.Join(e.Log, "\n  ")
}

// Start launches a server, which begins to import its folders. The context
// bounds only the launch. The server runs until [Server.Close], or until this
// process ends.
func Start(ctx context.Context, options Options) (*Server, error) {
	s, err := launch(options)
	if err != nil {
		return nil, err
	}
	if err := s.initialize(ctx); err != nil {
		s.kill(reasonStopped)
		s.workers.Wait()
		return nil, err
	}
	return s, nil
}

func launch(options Options) (*Server, error) {
	args, err := options.arguments()
	if err != nil {
		return nil, err
	}
	bundle, err := bundleJar(&options)
	if err != nil {
		return nil, fmt.Errorf("compiling the plug-in of jatlas for the JDT.LS in %s: %w", options.Home, err)
	}
	s := &Server{
		options: options, bundle: bundle, log: &logTail{out: options.Log, redact: options.Redact},
		imported: newEvent(), settled: newEvent(),
		done: make(chan struct{}),
	}
	cmd := exec.Command(javaProgram(options.JavaHome), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = options.Data, options.environment(), s.log
	if s.process, err = startProcess(cmd, options.Writable); err != nil {
		return nil, fmt.Errorf("starting JDT.LS: %w", err)
	}
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(s.process), jsonrpc2.WithCodec(lspCodec{}))
	s.conn.Go(context.Background(), s.handle)
	s.workers.Go(s.reap)
	s.workers.Go(func() { s.watch(watchInterval) })
	s.workers.Go(s.awaitStartup)
	return s, nil
}

func (s *Server) initialize(ctx context.Context) error {
	type object = map[string]any
	uris, folders := []uri.URI{}, []object{}
	for _, dir := range s.options.Folders {
		uris = append(uris, uri.File(dir))
		folders = append(folders, object{"uri": uri.File(dir), "name": filepath.Base(dir)})
	}
	options := object{
		"workspaceFolders":           uris,
		"bundles":                    []string{s.bundle},
		"settings":                   s.options.settings(),
		"extendedClientCapabilities": object{"classFileContentsSupport": true, "progressReportProvider": true},
	}
	var buildFiles []uri.URI
	for _, file := range s.options.BuildFiles {
		buildFiles = append(buildFiles, uri.File(file))
		options["projectConfigurations"] = buildFiles
	}
	err := s.call(ctx, protocol.MethodInitialize, object{
		"processId":        os.Getpid(),
		"workspaceFolders": folders,
		"capabilities": object{
			"workspace": object{"workspaceEdit": object{
				"documentChanges": true, "resourceOperations": []string{"create", "rename", "delete"},
			}},
			"textDocument": object{"hover": object{"contentFormat": []string{"markdown"}}},
		},
		"initializationOptions": options,
	}, nil)
	if err != nil {
		return err
	}
	return s.notify(ctx, protocol.MethodInitialized, object{})
}

// WaitImported returns once the projects and their classpaths are known. They
// are not yet built. A build file with errors still imports, with diagnostics.
func (s *Server) WaitImported(ctx context.Context) error {
	if err := s.await(ctx, s.imported.done); err != nil {
		return err
	}
	if failure := s.importFailure(); failure != "" {
		return errors.New("JDT.LS could not import the project: " + failure)
	}
	return nil
}

func (s *Server) importFailure() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.importError
}

// LoggedErrors returns the first errors that the server logged, with their
// stack traces. Why a build file did not import is often told only here.
func (s *Server) LoggedErrors() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.logged)
}

func (s *Server) logError(message string) {
	const keptErrors, keptBytes = 100, 16 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	// Each build repeats its diagnostics as an error.
	if len(s.logged) < keptErrors && !strings.Contains(message, "while building workspace. Details:") {
		s.logged = append(s.logged, strings.Clone(message[:min(len(message), keptBytes)]))
	}
}

// PID returns the JVM's process id.
func (s *Server) PID() int { return s.process.cmd.Process.Pid }

const (
	indexTimeout = 30 * time.Second
	exitTimeout  = 10 * time.Second
)

// Close ends the server, and returns when its process has gone. While ctx
// lasts, indexing that has begun is given some time to finish and be saved;
// pass a context that has ended to do without. A server that is asked to leave
// and then does nothing for exitTimeout is killed.
func (s *Server) Close(ctx context.Context) {
	defer s.workers.Wait()
	defer s.kill(reasonStopped)
	if !closed(s.imported.done) {
		return // It reads no request until the import has ended.
	}
	s.setExitReason(reasonStopped)
	s.workers.Go(func() { s.watch(exitTimeout / maxIdleTicks) })
	saving, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	_ = s.askBundle(saving, "saveIndexes", nil, nil) // The next server can index again.
	leaving := context.WithoutCancel(ctx)
	if s.call(leaving, protocol.MethodShutdown, nil, nil) == nil && s.notify(leaving, protocol.MethodExit, nil) == nil {
		_ = s.await(leaving, nil)
	}
}

// setExitReason records why the server is about to go. The first reason stands.
func (s *Server) setExitReason(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exitReason = cmp.Or(s.exitReason, reason)
}

func (s *Server) kill(reason string) {
	s.setExitReason(reason)
	_ = s.process.Close()
	<-s.done
}

// reap waits for the server to go. The connection kills it when it breaks.
func (s *Server) reap() {
	<-s.process.done
	<-s.conn.Done()
	_ = os.Remove(s.options.propertiesFile())
	s.mu.Lock()
	exit := &ExitError{Reason: s.exitReason, Log: s.log.last()}
	s.mu.Unlock()
	switch {
	case exit.Reason != "":
	case strings.Contains(strings.Join(exit.Log, "\n"), "java.lang.OutOfMemoryError"):
		exit.Reason = reasonHeap
	default:
		exit.Reason = fmt.Sprintf("%s (%v)", reasonCrashed, s.process.outcome())
		if err := s.conn.Err(); err != nil {
			exit.Log = append(exit.Log, "reading its output: "+err.Error())
		}
	}
	s.exit, s.exitTime = exit, time.Now()
	close(s.done)
}
