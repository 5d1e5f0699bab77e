package build

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// An Input is the project as one request finds it.
type Input struct {
	Tree     *checkout.Tree
	Settings config.Import
	// Offline forbids every download.
	Offline  bool
	Progress notice.Reporter
}

// A Builder imports and compiles one project, with at most one JDT.LS, which it
// starts when it must. It is safe for concurrent use. Only the process that owns
// the project may have one.
type Builder struct {
	root string
	home config.Home
	dir  string // for the mirror, the stored state and JDT.LS's workspace
	log  io.Writer

	mirror     *mirror.Mirror
	surveyor   surveyor
	supervisor jdtls.Supervisor
	progress   atomic.Pointer[notice.Reporter] // of the request that has the turn

	load      sync.Once
	published atomic.Pointer[state] // nil while class files may be changing
	latest    atomic.Pointer[state] // the last that was published

	// turn holds a token while a request uses the mirror or the server. It
	// guards the fields below.
	turn    chan struct{}
	state   state
	session *session // nil unless a server was asked to open the mirror
}

// New returns the builder of the project at the absolute path root. It reads
// and starts nothing. JDT.LS writes to log, which may be nil.
func New(root string, home config.Home, log io.Writer) *Builder {
	dir := config.RealPath(home.Project(root).Build())
	return &Builder{
		root: root, home: home, dir: dir, log: log, turn: make(chan struct{}, 1),
		mirror:   mirror.New(root, dir),
		surveyor: surveyor{root: root, dir: dir, home: string(home)},
	}
}

// Current returns the last result if it still describes the project. It starts
// no JVM and does not wait for a build.
func (b *Builder) Current(ctx context.Context, in Input) (*Result, bool) {
	b.load.Do(func() { b.restore(ctx) })
	last := b.published.Load()
	if last == nil {
		return nil, false
	}
	found, err := b.surveyor.survey(ctx, in, &last.Import)
	if err != nil || !last.describes(found) {
		return nil, false
	}
	return last.result, true
}

// Model returns the last result if its modules and libraries still describe the
// project, though its classes and diagnostics may not. Like Current, it starts
// no JVM and does not wait for a build.
func (b *Builder) Model(ctx context.Context, in Input) (*Result, bool) {
	b.load.Do(func() { b.restore(ctx) })
	last := b.latest.Load()
	if last == nil {
		return nil, false
	}
	found, err := b.surveyor.survey(ctx, in, &last.Import)
	if err != nil || !last.importFits(found) || last.Import.Poms != found.poms {
		return nil, false
	}
	return last.result, true
}

// Build imports the project if it must and compiles what has changed. What is
// wrong with the project is reported in the result. An error means that no
// compiler could be run.
func (b *Builder) Build(ctx context.Context, in Input) (*Result, error) {
	release, err := b.take(ctx, in.Progress)
	if err != nil {
		return nil, err
	}
	defer release()
	if result, ok := b.Current(ctx, in); ok {
		return result, nil
	}
	if err := b.compile(ctx, in, nil); err != nil {
		return nil, b.explain(err)
	}
	return b.state.result, nil
}

// take waits for the turn.
func (b *Builder) take(ctx context.Context, progress notice.Reporter) (release func(), err error) {
	b.load.Do(func() { b.restore(ctx) })
	select {
	case b.turn <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	b.progress.Store(&progress)
	return func() {
		b.progress.Store(nil)
		<-b.turn
	}, nil
}

func (b *Builder) report(p notice.Progress) {
	if reporter := b.progress.Load(); reporter != nil {
		reporter.Report(p)
	}
}

// Status describes the JVM. It never waits.
func (b *Builder) Status() jdtls.Status {
	status := b.supervisor.Status()
	status.Progress.Message = b.scrub(status.Progress.Message)
	for i := range status.Failures {
		status.Failures[i].Reason = b.scrub(status.Failures[i].Reason)
	}
	return status
}

// StopServer ends the JVM once the work that uses it is done, or at once when
// ctx ends. The next request that needs one starts another.
func (b *Builder) StopServer(ctx context.Context) {
	release, err := b.take(ctx, nil)
	if err != nil {
		b.supervisor.Stop(ctx)
		return
	}
	defer release()
	b.stop(ctx)
	b.seal(context.WithoutCancel(ctx))
}

// Close ends the JVM without waiting for it to save its search indexes. Work in
// progress fails.
func (b *Builder) Close() {
	b.supervisor.Stop(ended())
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	b.stop(ended())
	b.seal(context.Background())
}

func (b *Builder) stop(ctx context.Context) {
	b.supervisor.Stop(ctx)
	b.session = nil
	_ = b.mirror.Flush() // a failure costs only a few copies
}

// ended returns a context that tells a server to leave without delay.
func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// Toolchain returns the JDT.LS and the Java that runs it, installing either if
// it is missing.
func Toolchain(ctx context.Context, home config.Home, offline bool, progress notice.Reporter) (string, jdtls.JDK, error) {
	installer := jdtls.Installer{
		Dir: home.Installs(), JavaHome: os.Getenv("JATLAS_JAVA_HOME"), Offline: offline,
		Progress: func(p jdtls.Progress) {
			progress.Report(notice.Progress{Stage: "install", Message: p.Message, Done: p.Done, Total: p.Total})
		},
	}
	java, err := installer.InstallJava(ctx)
	if err != nil {
		return "", java, cmp.Or[error](ctx.Err(), notice.Failed("no-java", err.Error(),
			`Run "jatlas setup", or set JATLAS_JAVA_HOME to Java 21 or later.`))
	}
	server, err := installer.InstallServer(ctx)
	if err != nil {
		return "", java, cmp.Or[error](ctx.Err(), notice.Failed("no-jdtls", err.Error(),
			`Run "jatlas setup", or set JDTLS_HOME to an installed JDT.LS.`))
	}
	return server, java, nil
}
