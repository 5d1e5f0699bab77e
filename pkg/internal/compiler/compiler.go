// Package compiler compiles the Java of a project's model, and answers what needs
// a compiler: references, refactorings and decompiled classes.
//
// Each Java compilation becomes a unit: a folder in the cache with a copy of
// exactly its sources, which JDT.LS builds as one Eclipse project. Units are built
// one by one, each after those that it depends on, and only if their sources,
// their settings or the declarations that they can see have changed.
//
// The javac of the compilation's JDK has three jobs. It runs the annotation
// processors, since many do not work in another compiler. It judges each file
// that Eclipse's compiler rejects: if javac accepts the file, its classes and its
// verdict stand. And it builds a small project alone, until there is an error or a
// question for JDT.LS, which takes longer to start than that takes to compile.
package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// An Input is the project as one request finds it.
type Input struct {
	// Model is the importer's.
	Model *project.Model
	// Offline forbids every download.
	Offline  bool
	Progress notice.Reporter
	// Fetch returns the jar of "group:artifact:version". It may be nil.
	Fetch func(ctx context.Context, coordinates string) (jar string, err error)
}

// A Compiler compiles one project. It starts its JVMs when it must. It is safe for
// concurrent use. Only the process that owns the project may have one.
type Compiler struct {
	root string
	home config.Home
	dir  string // for the units, the stored state and the JVMs' own files
	log  io.Writer

	supervisor jdtls.Supervisor
	javac      javacPool

	restored  sync.Once
	published atomic.Pointer[outcome] // nil while class files may be changing
	underway  atomic.Pointer[outcome] // of the units that a running compile has finished
	compiles  atomic.Int64            // how many have begun

	onlyEclipse atomic.Bool // see RequireEclipse

	// turn holds a token while a request uses the units or a JVM. It guards the
	// fields below.
	turn    chan struct{}
	records map[string]*record    // by the name of the unit
	plan    *plan                 // nil until a model has been compiled
	session *session              // nil unless a server was asked to open the units
	staged  map[string]stagedFile // by path: see stageOptions
	// recompiled counts the bytes of source that javac has compiled again, in place of Eclipse.
	recompiled int64
	// unsaved is the unit that was built last, until its record is stored.
	unsaved *unit
}

// New returns the compiler of the project at the absolute path root. It writes
// and starts nothing. The JVMs write to log, which may be nil.
func New(root string, home config.Home, log io.Writer) *Compiler {
	dir := filepath.Join(config.RealPath(home.Project(root).Dir), "compiler")
	// As in the mirror, what lies beside the project keeps its place.
	working := filepath.Join(dir, "javac", "named", root[len(filepath.VolumeName(root)):])
	log = cmp.Or(log, io.Discard)
	return &Compiler{
		root: root, home: home, dir: dir, log: log, turn: make(chan struct{}, 1),
		javac: javacPool{dir: filepath.Join(dir, "javac"), working: working, writable: dir, log: log}, staged: map[string]stagedFile{},
	}
}

// Current returns what [Compiler.Compile] last returned, in this process or an
// earlier one, if that was for the same model. It starts no JVM and does not wait
// for a build. While nothing changes, it returns the same pointer.
func (c *Compiler) Current(ctx context.Context, model *project.Model) (*project.Model, bool) {
	c.restored.Do(func() { c.restore(context.WithoutCancel(ctx)) })
	last := c.published.Load()
	if last == nil || last.Model == "" || last.Model != model.Generation || !checkout.StampOf(c.unitsDir()).Folder {
		return nil, false
	}
	for _, r := range last.reports {
		if c.isUnfit(r) {
			return nil, false
		}
	}
	return c.result(last, model), true
}

// Compile compiles what has changed, and returns a copy of the model with the
// class folders, what processors generated, and the problems found. What is wrong
// with the project is reported there. An error means that no compiler could be run.
func (c *Compiler) Compile(ctx context.Context, in Input) (*project.Model, error) {
	release, err := c.take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if result, ok := c.Current(ctx, in.Model); ok {
		return result, nil
	}
	if err := c.compile(ctx, in); err != nil {
		return nil, c.explain(err)
	}
	return c.result(c.published.Load(), in.Model), nil
}

// take waits for the turn.
func (c *Compiler) take(ctx context.Context) (release func(), err error) {
	c.restored.Do(func() { c.restore(context.WithoutCancel(ctx)) })
	select {
	case c.turn <- struct{}{}:
		return c.release, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// release gives up the turn. No answer waits for the last record to be stored.
func (c *Compiler) release() {
	if c.unsaved == nil {
		<-c.turn
		return
	}
	go func() {
		c.saveRecord()
		<-c.turn
	}()
}

// Status describes the JVM of JDT.LS. It never waits.
func (c *Compiler) Status() jdtls.Status {
	status := c.supervisor.Status()
	status.Progress.Message = c.scrub(status.Progress.Message)
	for i := range status.Failures {
		status.Failures[i].Reason = c.scrub(status.Failures[i].Reason)
	}
	return status
}

// StopServer ends the JVMs once the work that uses them is done, or at once when
// ctx ends. The next request that needs one starts another.
func (c *Compiler) StopServer(ctx context.Context) {
	release, err := c.take(ctx)
	if err != nil {
		c.javac.stop()
		c.supervisor.Stop(ctx)
		return
	}
	defer release()
	c.stop(ctx)
	c.seal(context.WithoutCancel(ctx))
}

// Close ends the JVMs without waiting for JDT.LS to save its search indexes. Work
// in progress fails.
func (c *Compiler) Close() {
	c.javac.stop()
	c.supervisor.Stop(ended())
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	c.stop(ended())
	c.seal(context.Background())
}

func (c *Compiler) stop(ctx context.Context) {
	c.javac.stop()
	c.supervisor.Stop(ctx)
	c.session = nil
}

// ended returns a context that tells a server to leave without delay.
func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// scrub removes the cache's paths, and credentials, from a tool's message.
func (c *Compiler) scrub(message string) string {
	return strings.ReplaceAll(notice.Redact(message), c.dir, "JATLAS_HOME")
}

// explain gives an error from a JVM or the cache its next step.
func (c *Compiler) explain(err error) error {
	if err == nil || notice.IsError(err) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && checkout.HoldsAbs(config.RealPath(string(c.home)), config.RealPath(failed.Path)) {
		return notice.Failed("cache-unwritable", fmt.Sprintf("cannot write to the cache %s: %v", c.home, failed.Err),
			"Free some space there, or set JATLAS_HOME to a folder that you can write to.")
	}
	return notice.Failed("jdtls-failed", c.scrub(err.Error()), `Ask again, or run "jatlas doctor" to check this machine.`)
}
