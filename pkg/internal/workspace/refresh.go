package workspace

import (
	"context"
	"slices"
	"sync"

	"jatlas/pkg/internal/compiler"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/given"
	"jatlas/pkg/internal/project/gradle"
	"jatlas/pkg/internal/project/importer"
	"jatlas/pkg/internal/project/maven"
)

var buildTools = map[project.Kind]project.Tool{project.Maven: maven.Tool{}, project.Gradle: gradle.Tool{}}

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
	var intact func() bool
	switch {
	case !r.imports():
		in.Model, err = given.Model(w.guess(in), in.Tree, r.Classes)
	case in.Tree == nil:
		in.Model = new(project.Model)
	case e == withClasses:
		err = w.compile(ctx, r, &in)
	case e == finishedOnly:
		intact, err = w.useFinished(ctx, r, &in)
	default:
		err = w.useKnownModel(ctx, r, &in)
	}
	if err != nil {
		return nil, err
	}
	in.JDKHome, in.MoreLibraries, in.LibrariesOnly = w.jdkFor(in.Model), r.Classpath, e == librariesOnly
	p, err := w.loader.Load(ctx, in, index.Options{Threads: r.Threads, MaxJars: r.MaxJars, Progress: r.Progress}, previous)
	if intact != nil && !intact() {
		return nil, ErrNoneFinished
	}
	if err == nil && e == withClasses {
		w.keepSummary(Summarize(p))
		if in.Imported != nil && (previous == nil || previous.Model != p.Model) {
			w.keepBuilds(p.Builds())
		}
	}
	return p, err
}

func (w *Workspace) guess(in program.Input) *project.Model {
	return w.guesser.Guess(in.Tree, in.Settings.Import)
}

// useKnownModel sets the model to what is known without running anything. Until a
// first scan has indexed the libraries and the JDK, that is the guess, which needs neither.
func (w *Workspace) useKnownModel(ctx context.Context, r Request, in *program.Input) (err error) {
	if w.storedSummary() != nil && Trusted(w.cache) {
		if in.Imported, err = w.importer.Current(ctx, importerInput(*in, r)); err != nil {
			return err
		}
	}
	if in.Imported == nil {
		in.Model = w.guess(*in)
		return nil
	}
	var current bool
	if in.Model, current = w.compiler.Current(ctx, in.Imported); !current {
		in.Model = withProcessorRoots(in.Imported, w.compiled.Load())
	}
	return nil
}

// withProcessorRoots adds to a model the sources that processors wrote when an
// earlier one, which may be nil, was compiled.
func withProcessorRoots(model, compiled *project.Model) *project.Model {
	if compiled == nil {
		return model
	}
	roots := map[string][]project.Root{}
	for _, c := range compiled.Compilations() {
		roots[c.ID] = c.Roots
	}
	model = model.Clone()
	for _, c := range model.Compilations() {
		for _, root := range roots[c.ID] {
			if root.Generated && !slices.ContainsFunc(c.Roots, func(known project.Root) bool { return known.Path == root.Path }) {
				c.Roots = append(c.Roots, root)
			}
		}
	}
	return model
}

// compile sets a model whose classes are current. It runs a build tool, or a
// compiler, only if it must.
func (w *Workspace) compile(ctx context.Context, r Request, in *program.Input) (err error) {
	if in.Imported, err = w.importer.Current(ctx, importerInput(*in, r)); err == nil && in.Imported == nil {
		in.Imported, err = w.importer.Import(ctx, importerInput(*in, r))
	}
	if err != nil {
		return err
	}
	var current bool
	if in.Model, current = w.compiler.Current(ctx, in.Imported); !current {
		// The JDK is indexed while the JVM starts. Should that fail, the loader tries
		// again and says why.
		var ahead sync.WaitGroup
		defer ahead.Wait()
		if home := w.jdkFor(in.Imported); home != "" && w.compiler.Status().PID == 0 {
			ahead.Go(func() { _, _ = w.index.JDK(ctx, home, index.Options{Threads: 1}) })
		}
		if in.Model, err = w.compiler.Compile(ctx, w.CompilerInput(*in, r)); err != nil {
			return err
		}
	}
	w.compiled.Store(in.Model)
	return nil
}

// importerInput keeps the checkout from the importer where classes are given: its
// settings could name a repository, and so a plugin.
func importerInput(in program.Input, r Request) importer.Input {
	input := importer.Input{Offline: r.Offline, Retry: r.Retry, Progress: r.Progress}
	if r.imports() {
		input.Tree, input.Settings = in.Tree, in.Settings.Import
	}
	return input
}

// CompilerInput returns what the compiler needs to know of a program and a request.
func (w *Workspace) CompilerInput(in program.Input, r Request) compiler.Input {
	return compiler.Input{
		Model: in.Imported, Offline: r.Offline, Progress: r.Progress,
		Fetch: func(ctx context.Context, coordinates string) (string, error) {
			return w.ResolveArtifact(ctx, in, r, coordinates)
		},
	}
}
