package workspace

import (
	"context"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/testrun"
)

// TestRecords returns what earlier runs of tests have left, or nil.
func (w *Workspace) TestRecords(ctx context.Context, state *program.Program) (impact.Records, error) {
	return w.tests.Records(ctx, state)
}

// RunTests carries an order out, unless the request may not run the build. It holds
// nothing that a question needs.
func (w *Workspace) RunTests(ctx context.Context, r Request, order testrun.Order) (*testrun.Result, error) {
	if err := order.State.Model.RequireBuild(); err != nil {
		return nil, err
	}
	if err := w.admit(r); err != nil {
		return nil, err
	}
	w.mu.Lock()
	closed := w.ctx.Err()
	if closed == nil {
		w.working.Add(1)
		defer w.working.Done()
	}
	w.mu.Unlock()
	if closed != nil {
		return nil, closed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.ctx, cancel)()
	return w.tests.Run(ctx, importerInput(order.State.Input, r), order)
}
