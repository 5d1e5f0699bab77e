package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/workspace"
)

// idleJVM is how long JDT.LS outlives the last question, unless JATLAS_JVM_IDLE
// gives another duration.
const idleJVM = 10 * time.Minute

// EngineOptions configure an [Engine].
type EngineOptions struct {
	Home config.Home
	Log  io.Writer // may be nil
	// Resident says that the process outlives its requests.
	Resident bool
}

// An Engine is the [Service] that computes answers, in the process that owns
// the project.
type Engine struct {
	workspace *workspace.Workspace
	log       io.Writer
	// settleEvery is earlyEvery, or 0 in a process that ends with its answer, and would
	// leave the rest of an import undone.
	settleEvery time.Duration
}

// NewEngine takes the project at root for this process.
func NewEngine(root string, options EngineOptions) (*Engine, error) {
	idle := idleJVM
	if text := os.Getenv("JATLAS_JVM_IDLE"); text != "" {
		var err error
		if idle, err = time.ParseDuration(text); err != nil {
			return nil, notice.Bad("usage", fmt.Sprintf("JATLAS_JVM_IDLE is %q", text), "Give a duration such as 10m, or 0 for no limit.")
		}
	}
	if options.Log == nil {
		options.Log = io.Discard
	}
	w, err := workspace.Open(root, workspace.Options{Home: options.Home, Log: options.Log, Resident: options.Resident, IdleJVM: idle})
	if err != nil {
		return nil, err
	}
	e := &Engine{workspace: w, log: options.Log}
	if options.Resident {
		e.settleEvery = earlyEvery
	}
	return e, nil
}

// Close ends all work and gives the project up.
func (e *Engine) Close() error { return e.workspace.Close() }

// An answerer is a question that an engine computes. It returns every row, or
// else the rows up to the end of the requested page, with the rest counted in
// Total and Omitted.
type answerer interface {
	answer(context.Context, *session) (Answer, error)
}

// Ask implements [Service].
func (e *Engine) Ask(ctx context.Context, req Request, progress notice.Reporter) (Answer, error) {
	if err := req.Validate(); err != nil {
		return nil, err
	}
	if _, polling := req.Question.(Status); !polling {
		defer e.workspace.Hold()()
	}
	return e.askSoonest(ctx, req, progress)
}

// ask answers from the whole project, or with early set from the compilations that are finished.
func (e *Engine) ask(ctx context.Context, req Request, progress notice.Reporter, early bool) (answer Answer, err error) {
	q, ok := req.Question.(answerer)
	if !ok {
		return nil, fmt.Errorf("the question %q is not one for a project's engine", req.Name())
	}
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(e.log, "%s failed: %v\n%s", req.Name(), cause, debug.Stack())
			answer, err = nil, notice.Internal(cause)
		}
	}()

	// A damaged unit reads as empty, so whatever was computed from it, an error
	// too, is thrown away.
	for attempt := 0; ; attempt++ {
		s := &session{workspace: e.workspace, Options: req.Options, progress: progress, early: early}
		answer, err := q.answer(ctx, s)
		s.sayUntrusted(answer, err)
		damage := s.damage()
		switch {
		case damage == nil && err != nil:
			return nil, err
		case damage == nil:
			s.sayPending(answer)
			return Finish(answer, req.Offset, req.Limit), nil
		case attempt == 2:
			return nil, program.Damaged(damage)
		}
		fmt.Fprintf(e.log, "rebuilding what is damaged: %v\n", damage)
		if _, err := e.workspace.Index().Repair(ctx); err != nil {
			return nil, errors.Join(err, damage)
		}
	}
}
