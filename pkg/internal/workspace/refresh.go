package workspace

import (
	"context"
	"sync"

	"jatlas/pkg/internal/compiler/build"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/given"
)

// load makes a scope's next program, reusing all that it can of the previous one.
func (w *Workspace) load(ctx context.Context, r Request, e extent, previous *program.Program) (*program.Program, error) {
	if r.imports() && e == withClasses {
		w.compiling.Lock()
		defer w.compiling.Unlock()
	}
	in, err := w.readCheckout(ctx, r)
	if err != nil {
		return nil, err
	}
	switch {
	case !r.imports():
		in.Model, err = given.Model(w.guesser.Guess(in.Tree, in.Settings.Import), in.Tree, r.Classes)
	case e == withClasses:
		in.Model, err = w.compile(ctx, r, in)
	default:
		in.Model, err = w.knownModel(ctx, r, in)
	}
	if err != nil {
		return nil, err
	}
	in.JDKHome, in.MoreLibraries, in.LibrariesOnly = w.jdkFor(in.Model), r.Classpath, e == librariesOnly
	p, err := w.loader.Load(ctx, in, index.Options{Threads: r.Threads, MaxJars: r.MaxJars, Progress: r.Progress}, previous)
	if err == nil && e == withClasses {
		w.keepSummary(Summarize(p))
		if r.imports() && (previous == nil || previous.Model != p.Model) {
			w.keepBuilds(p.Builds())
		}
	}
	return p, err
}

// knownModel returns the model as far as it is known without running anything.
func (w *Workspace) knownModel(ctx context.Context, r Request, in program.Input) (*project.Model, error) {
	if result, ok := w.builder.Model(ctx, Input(in, r)); ok {
		return adapt(ctx, result, in)
	}
	return w.guesser.Guess(in.Tree, in.Settings.Import), nil
}

// compile returns a model whose classes are current, with JDT.LS only if it must.
func (w *Workspace) compile(ctx context.Context, r Request, in program.Input) (*project.Model, error) {
	if result, current := w.builder.Current(ctx, Input(in, r)); current {
		return adapt(ctx, result, in)
	}
	// The likeliest JDK is indexed while the JVM starts. Should that fail, the
	// loader tries again and says why.
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if home := w.jdkFor(nil); home != "" && w.builder.Status().PID == 0 {
		ahead.Go(func() { _, _ = w.index.JDK(ctx, home, index.Options{Threads: 1}) })
	}
	result, err := w.builder.Build(ctx, Input(in, r))
	if err != nil {
		return nil, err
	}
	return adapt(ctx, result, in)
}

// Input returns what the builder needs to know of a program and a request.
func Input(in program.Input, r Request) build.Input {
	return build.Input{Tree: in.Tree, Settings: in.Settings.Import, Offline: r.Offline, Progress: r.Progress}
}
