// Package testrun runs tests with the project's own build, in a copy of the
// checkout, and says what became of each.
//
// A test has passed only if its runner said so. One of which nothing was heard,
// whatever the cause, did not run.
//
// The agent, whose source is in the folder of that name, traces the methods that each
// test enters and the resources that it opens, and looks after each test at what the static fields that it used now
// hold. A test rests on its own code, on the initializers of the classes that it uses,
// and on all that was done by the tests that changed a field which it reads. That is its
// record, by which package impact can spare it.
package testrun

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/importer"
	"jatlas/pkg/internal/project/testargs"
)

// An Order says what to run.
type Order struct {
	State *program.Program
	// Known is every test of the project, and Chosen says which are to run.
	Known  []framework.Test
	Chosen func(framework.Test) bool
	// All asks for every test that the build runs, known or not.
	All bool
	// Named says that the user chose each test, so that one which the build leaves
	// out is missed.
	Named bool
	// Patience is how long a step of the build, or a class of tests, may take. 0 is for ever.
	Patience time.Duration
	// Unrecorded leaves the tests' code as it is.
	Unrecorded bool
	// Reports, if set, is the folder that receives the build's JUnit XML.
	Reports string
}

// A Runner runs one project's tests, one order at a time.
type Runner struct {
	importer *importer.Importer
	home     config.Home
	cache    config.ProjectCache
	running  chan struct{}
}

// NewRunner reads and starts nothing.
func NewRunner(m *importer.Importer, home config.Home, cache config.ProjectCache) *Runner {
	return &Runner{importer: m, home: home, cache: cache, running: make(chan struct{}, 1)}
}

// Run carries an order out, and leaves no process.
func (r *Runner) Run(ctx context.Context, in importer.Input, order Order) (*Result, error) {
	choice := impact.Choose(order.State, order.Known, order.Chosen)
	choice.All = order.All
	t := newTally(order, choice)
	invocations := testargs.Invocations(order.State.Model, choice)
	if len(invocations) == 0 {
		return t.result(), nil
	}
	if len(r.running) > 0 {
		in.Progress.Report(notice.Progress{Stage: project.TestStage, Message: "Waiting for another run of tests"})
	}
	select {
	case r.running <- struct{}{}:
		defer func() { <-r.running }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	bed, err := r.importer.TestCopy(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(r.cache.Logs(), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(r.cache.Logs(), "tests.log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	log := notice.NewRedactor(file)
	defer func() { _ = log.Flush() }()
	t.log, t.clean = file.Name(), func(text string) string { return notice.Redact(bed.Mirror.Scrub(text)) }

	reports := reportWriter{dir: order.Reports, clean: t.clean, taken: map[string]bool{}}
	var traces []*trace
	for _, each := range invocations {
		folder := filepath.Join(bed.Work(each.Kind, each.Dir), "traces")
		option, err := r.prepareAgent(ctx, in, order.State, folder, !order.Unrecorded)
		if err != nil && !order.Unrecorded {
			t.Notes = append(t.Notes, notice.Notef(notRecorded, "The run is not recorded: %v.", err))
		}
		watched, progress, stop := watch(ctx, order.Patience, in.Progress)
		outcome, err := bed.Test(watched, each.Kind, each.Dir, project.TestOrder{Arguments: each.Arguments, JVMOption: option}, log, progress)
		hung := errors.Is(context.Cause(watched), errHung)
		stop()
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil && hung:
			outcome = new(project.TestOutcome)
		case err != nil:
			return nil, err
		}
		t.add(outcome, hung)
		if option != "" {
			traces = append(traces, takeTraces(folder)...)
		}
		if err := reports.copy(outcome.Reports); err != nil {
			t.gap("reports-unwritable", "The reports could not be written to %s: %v.", order.Reports, err)
		}
	}
	if err := r.remember(ctx, t, traces, bed.Mirror.IsCopy); err != nil {
		t.Notes = append(t.Notes, notice.Notef(notRecorded, "The run's records could not be kept: %v.", err))
	}
	return t.result(), ctx.Err()
}

var errHung = errors.New("no progress")

// watch returns a context that ends when no progress has been reported for a while.
func watch(ctx context.Context, patience time.Duration, progress notice.Reporter) (_ context.Context, _ notice.Reporter, stop func()) {
	if patience == 0 {
		return ctx, progress, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(patience, func() { cancel(errHung) })
	report := func(p notice.Progress) {
		timer.Reset(patience)
		progress.Report(p)
	}
	return ctx, report, func() {
		timer.Stop()
		cancel(nil)
	}
}

// methodOf returns the method in a runner's name for a case, such as sums(int)[2].
func methodOf(name string) string {
	if end := strings.IndexAny(name, "([{"); end >= 0 {
		return strings.TrimSpace(name[:end])
	}
	return name
}
