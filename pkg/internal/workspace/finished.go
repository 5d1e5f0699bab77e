package workspace

import (
	"context"
	"errors"

	"jatlas/pkg/internal/program"
)

// ErrNoneFinished says that no compile of the files as they are now is part way through.
var ErrNoneFinished = errors.New("no compile is under way")

// Finished returns the project as far as a compile that is under way has got with it. It
// starts no build and no compile. See [program.Program.Pending].
func (w *Workspace) Finished(ctx context.Context, r Request) (*program.Program, error) {
	if !r.imports() || r.NoBuild || r.NoProject || !w.compiler.Underway() {
		return nil, ErrNoneFinished
	}
	return w.join(r, finishedOnly).wait(ctx, nil)
}

// useFinished sets the model to the finished part of the compile that is under way. A
// program counts only if intact reports true after its classes have been read.
func (w *Workspace) useFinished(ctx context.Context, r Request, in *program.Input) (intact func() bool, err error) {
	if in.Imported, err = w.importer.Current(ctx, importerInput(*in, r)); err != nil {
		return nil, err
	}
	if in.Imported != nil {
		in.Model, intact = w.compiler.Finished(in.Imported)
	}
	if in.Model == nil {
		return nil, ErrNoneFinished
	}
	return intact, nil
}
