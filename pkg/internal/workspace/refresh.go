package workspace

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// refresh makes a view's next state, reusing all it can of the previous one.
func (w *Workspace) refresh(ctx context.Context, r Request, e extent, previous *State) (*State, error) {
	importing := len(r.Classes) == 0
	if importing && e == withClasses {
		w.compiling.Lock()
		defer w.compiling.Unlock()
	}
	state, err := w.readCheckout(ctx, r)
	if err != nil {
		return nil, err
	}
	switch {
	case importing && e == withClasses:
		err = w.compile(ctx, r, state)
	case importing:
		state.Build, _ = w.builder.Model(ctx, state.Input(r))
	}
	if err != nil {
		return nil, err
	}
	if state.Build != nil {
		state.Gaps, state.Notes = slices.Clone(state.Build.Gaps), slices.Clone(state.Build.Notes)
	}
	state.JDKHome = w.jdkFor(state.Build)
	if err := w.readSources(ctx, state, previous); err != nil {
		return nil, err
	}
	if importing && state.Build == nil {
		return state, nil
	}

	plan, err := planClasspath(r, e, state)
	if err != nil {
		return nil, err
	}
	if err := w.load(ctx, r, plan, state, previous); err != nil {
		return nil, err
	}
	unchanged := previous != nil && previous.Graph == state.Graph && previous.Sources == state.Sources && previous.Build == state.Build
	state.uncompiled = sync.OnceValue(state.findUncompiled)
	if unchanged {
		state.uncompiled = previous.uncompiled
	}
	// A build that writes the same bytes again leaves the graph as it is.
	if !importing && (!unchanged || len(previous.stale) > 0) {
		if state.stale, err = w.findStale(ctx, r, state); err != nil {
			return nil, err
		}
		state.Gaps = append(state.Gaps, state.stale...)
	}
	if e == withClasses {
		w.keepSummary(state.Summary())
	}
	return state, nil
}

// compile gives the state a build that is current, with JDT.LS only if it must.
func (w *Workspace) compile(ctx context.Context, r Request, state *State) (err error) {
	var current bool
	if state.Build, current = w.builder.Current(ctx, state.Input(r)); current {
		return nil
	}
	// The likeliest JDK is indexed while the JVM starts. Should that fail, load
	// tries again and says why.
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if home := w.jdkFor(nil); home != "" && w.builder.Status().PID == 0 {
		ahead.Go(func() { _, _ = w.index.JDK(ctx, home, index.Options{Threads: 1}) })
	}
	state.Build, err = w.builder.Build(ctx, state.Input(r))
	return err
}

// load indexes what the plan lists and gives the state its graph.
func (w *Workspace) load(ctx context.Context, r Request, plan *plan, state, previous *State) error {
	options := index.Options{Threads: r.Threads, MaxJars: r.MaxJars, Progress: r.Progress}
	if err := w.loadJDK(ctx, state, options); err != nil {
		return err
	}
	options.Release = archive.JDKRelease(state.JDKHome)
	entries := make([]index.Entry, len(plan.entries))
	for i, entry := range plan.entries {
		entries[i] = entry.Entry
	}
	// Damage in what a snapshot reads first is mended here; damage in the rest
	// shows during a question, which then asks for a repair.
	for attempt := 0; ; attempt++ {
		roots, stats, err := w.index.Load(ctx, entries, options)
		if err != nil {
			return err
		}
		state.Stats = stats
		gaps := state.link(plan, roots, previous)
		if state.Graph.Err() == nil {
			state.Gaps = append(state.Gaps, gaps...)
			return nil
		}
		if attempt == 2 {
			return Damaged(state.Graph.Err())
		}
		if _, err := w.index.Repair(ctx); err != nil {
			return err
		}
		if state.JDK != nil {
			if err := w.loadJDK(ctx, state, options); err != nil {
				return err
			}
		}
	}
}

// Damaged returns the error for an index that a rebuild did not mend.
func Damaged(cause error) error {
	return notice.Failed("store-damaged", fmt.Sprintf("the index is damaged again right after a rebuild: %v", cause),
		"Check the disk that holds JATLAS_HOME, or point JATLAS_HOME at another.")
}

// loadJDK leaves a gap, not an error, when there is no JDK to read: the
// project's own calls can be answered without one.
func (w *Workspace) loadJDK(ctx context.Context, state *State, options index.Options) (err error) {
	if state.JDKHome == "" {
		state.Gaps = append(state.Gaps, notice.Notef("no-jdk",
			`No Java was found, so the JDK's types and callbacks are unknown. Set JAVA_HOME, or run "jatlas setup".`))
		return nil
	}
	if state.JDK, err = w.index.JDK(ctx, state.JDKHome, options); err == nil || ctx.Err() != nil || notice.IsError(err) {
		return err
	}
	state.Gaps = append(state.Gaps, notice.Notef("no-jdk",
		"The JDK at %s could not be read (%v), so its types and callbacks are unknown. Set JAVA_HOME to another.", state.JDKHome, err))
	return nil
}
