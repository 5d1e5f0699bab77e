// Package workspace decides when a project's program is refreshed, and so when a
// build tool or JDT.LS runs.
//
// A scope is what a request says about the compiled code that it means. A refresh
// makes a scope's next program: it compares the files with what was indexed, and
// does only the work that the difference calls for. A request is answered from a refresh that
// began after it arrived, so no watcher is needed and none is trusted.
//
// A refresh belongs to the workspace, not to the request that set it off: one
// client that gives up does not cost the others their import.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/importer"
	"jatlas/pkg/internal/project/layout"
	"jatlas/pkg/internal/testrun"
)

// maxScopes is how many scopes keep their last program. An older one costs a new
// snapshot over the same segments.
const maxScopes = 8

// Options configure a workspace.
type Options struct {
	Home config.Home
	Log  io.Writer
	// Resident says that the process outlives its requests, so that an import
	// is worth starting for an answer that does not wait for it.
	Resident bool
	// IdleJVM is how long JDT.LS outlives the last request. 0 is for ever.
	IdleJVM time.Duration
}

// A Request says which program is wanted.
type Request struct {
	Classes, Classpath []string // absolute
	NoProject          bool     // the root is no project, so its files are not sources
	MaxJars, Threads   int
	Offline            bool
	NoBuild            bool // nothing of the project may run
	Retry              bool // run again a build that left a gap
	Progress           notice.Reporter
}

// imports reports whether the model comes from the project's own build.
func (r Request) imports() bool { return len(r.Classes) == 0 }

// A Workspace owns a project's cache and its JDT.LS. It is safe for concurrent
// use.
type Workspace struct {
	root     string
	options  Options
	cache    config.ProjectCache
	store    *store.Store
	index    *index.Index
	loader   *program.Loader
	importer *importer.Importer
	compiler *compiler.Compiler
	tests    *testrun.Runner

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	working sync.WaitGroup

	files   files
	guesser layout.Guesser
	// compiling keeps a build from rewriting class files that are being indexed.
	compiling   sync.Mutex
	compiled    atomic.Pointer[project.Model] // the last that was compiled
	recordTrust sync.Once

	mu      sync.Mutex
	scopes  map[string]*scope
	latest  *program.Program // of any scope, with its classes
	rebuilt map[string]int
	holds   int
	idle    *time.Timer
}

// Open takes the project at root for this process. It reads none of its files yet.
func Open(root string, options Options) (*Workspace, error) {
	cache := options.Home.Project(root)
	if err := cache.Create(); err != nil {
		return nil, err
	}
	w := &Workspace{
		root:     root,
		options:  options,
		cache:    cache,
		importer: importer.New(root, options.Home, buildTools),
		compiler: compiler.New(root, options.Home, options.Log),
		scopes:   map[string]*scope{},
	}
	if !checkout.StampOf(cache.Store()).Folder {
		w.inherit()
	}
	s, err := store.Open(cache.Store())
	if err != nil {
		return nil, err
	}
	w.store, w.index = s, index.New(s, options.Home.JDKIndex(), framework.Watch())
	w.tests = testrun.NewRunner(w.importer, options.Home, cache)
	w.loader = &program.Loader{Store: s, Index: w.index, Logf: w.logf}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.working.Go(w.dropFirstImport)
	return w, nil
}

// Close ends all work, stops JDT.LS and releases the store.
func (w *Workspace) Close() error {
	w.mu.Lock()
	w.cancel()
	if w.idle != nil {
		w.idle.Stop()
	}
	w.mu.Unlock()
	w.working.Wait()
	w.compiler.Close()
	return errors.Join(w.index.Close(), w.store.Close())
}

// Root returns the project's folder.
func (w *Workspace) Root() string { return w.root }

// Compiler returns the way to JDT.LS, for use during a Hold.
func (w *Workspace) Compiler() *compiler.Compiler { return w.compiler }

// Index returns the index that all scopes share.
func (w *Workspace) Index() *index.Index { return w.index }

// Hold keeps JDT.LS from being stopped as idle until release is called.
func (w *Workspace) Hold() (release func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.holds++
	if w.idle != nil {
		w.idle.Stop()
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.holds--; w.holds == 0 && w.options.IdleJVM > 0 && w.ctx.Err() == nil {
			w.idle = time.AfterFunc(w.options.IdleJVM, w.rest)
		}
	}
}

// rest gives back the memory of an idle workspace.
func (w *Workspace) rest() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.holds == 0 && w.ctx.Err() == nil {
		w.working.Go(func() {
			w.compiler.StopServer(w.ctx)
			debug.FreeOSMemory()
		})
	}
}

// Compiled returns the project as it is now, compiled and indexed.
func (w *Workspace) Compiled(ctx context.Context, r Request) (*program.Program, error) {
	if err := w.admit(r); err != nil {
		return nil, err
	}
	return w.join(r, withClasses).wait(ctx, r.Progress)
}

// Declared returns the project's sources and libraries as they are now, without
// waiting for a compile: unless the request names Classes, the graph may lack
// the project's own types. If the classpath is not known and wait is false, or
// the build may not run, the program has no graph at all.
func (w *Workspace) Declared(ctx context.Context, r Request, wait bool) (*program.Program, error) {
	if !r.imports() {
		return w.Compiled(ctx, r)
	}
	mayBuild := w.admit(r) == nil
	p, err := w.join(r, librariesOnly).wait(ctx, r.Progress)
	switch {
	case err != nil || p.Graph != nil || !mayBuild:
		return p, err
	case wait:
		return w.Compiled(ctx, r)
	case w.options.Resident:
		w.join(r, withClasses)
	}
	return p, nil
}

// Status is a workspace's condition, as far as it is known with no work.
type Status struct {
	Cache     config.ProjectCache
	StoreSize int64
	// Latest is the newest program with the project's classes, or nil.
	Latest *program.Program
	// Scanned describes the last scan, which an earlier owner may have made. It
	// is nil if there has been none.
	Scanned *Summary
	// Rebuilt counts, by cause, the units of the last refresh that built any.
	Rebuilt map[string]int
	// Progress holds the latest report of each refresh under way.
	Progress []notice.Progress
}

// Status waits for nothing.
func (w *Workspace) Status() Status {
	status := Status{Cache: w.cache, StoreSize: w.store.Size(), Scanned: w.storedSummary()}
	w.mu.Lock()
	defer w.mu.Unlock()
	status.Latest, status.Rebuilt = w.latest, w.rebuilt
	for _, s := range w.scopes {
		if report, ok := s.lastProgress(); ok {
			status.Progress = append(status.Progress, report)
		}
	}
	return status
}

func (w *Workspace) logf(format string, args ...any) {
	if w.options.Log != nil {
		fmt.Fprintf(w.options.Log, format+"\n", args...)
	}
}
