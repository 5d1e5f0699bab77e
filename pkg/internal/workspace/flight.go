package workspace

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"jatlas/pkg/internal/notice"
)

// extent says how much of a view a refresh brings up to date.
type extent bool

const (
	withClasses   extent = true
	librariesOnly extent = false
)

// A view has at most one refresh running and one waiting to start. All requests
// that arrive meanwhile share the waiting one. The workspace's mu guards it.
type view struct {
	running, waiting *flight
	state            *State
	used             time.Time
}

// A flight is one refresh and those who wait for it.
type flight struct {
	request  Request
	done     chan struct{}
	state    *State
	err      error
	audience *audience
}

// An audience passes a view's progress to whoever is waiting.
type audience struct {
	mu        sync.Mutex
	last      notice.Progress
	listeners map[*notice.Reporter]bool
}

func (a *audience) report(p notice.Progress) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.last = p
	for listener := range a.listeners {
		listener.Report(p)
	}
}

func (a *audience) listen(listener notice.Reporter) (leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners[&listener] = true
	if a.last.Stage != "" {
		listener.Report(a.last)
	}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.listeners, &listener)
	}
}

func (v *view) progress() (notice.Progress, bool) {
	if v.running == nil {
		return notice.Progress{}, false
	}
	a := v.running.audience
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.last, a.last.Stage != ""
}

// join returns a refresh of the request's view that has not started yet.
func (w *Workspace) join(r Request, e extent) *flight {
	key := fmt.Sprintf("%q %q %v %d %v", r.Classes, r.Classpath, r.NoProject, r.MaxJars, e)
	w.mu.Lock()
	defer w.mu.Unlock()
	v := w.views[key]
	if v == nil {
		w.forgetOldestView()
		v = &view{}
		w.views[key] = v
	}
	v.used = time.Now()
	if v.waiting != nil {
		v.waiting.request.Offline = v.waiting.request.Offline && r.Offline
		return v.waiting
	}

	f := &flight{request: r, done: make(chan struct{})}
	switch {
	case w.ctx.Err() != nil:
		f.audience, f.err = &audience{listeners: map[*notice.Reporter]bool{}}, w.ctx.Err()
		close(f.done)
	case v.running != nil:
		f.audience, v.waiting = v.running.audience, f
	default:
		f.audience, v.running = &audience{listeners: map[*notice.Reporter]bool{}}, f
		w.working.Go(func() { w.fly(v, f, e) })
	}
	return f
}

func (w *Workspace) forgetOldestView() {
	if len(w.views) >= maxViews {
		delete(w.views, slices.MinFunc(slices.Collect(maps.Keys(w.views)), func(a, b string) int {
			return w.views[a].used.Compare(w.views[b].used)
		}))
	}
}

// fly runs a view's refreshes until none is waiting.
func (w *Workspace) fly(v *view, f *flight, e extent) {
	defer w.Hold()()
	for f != nil {
		f.request.Progress = f.audience.report
		f.state, f.err = w.refreshSafely(f.request, e, v.state)

		w.mu.Lock()
		if f.err == nil {
			v.state = f.state
			if e == withClasses {
				w.latest = f.state
			}
			if len(f.state.Stats.Rebuilt) > 0 {
				w.rebuilt = f.state.Stats.Rebuilt
			}
		}
		close(f.done)
		f = v.waiting
		v.running, v.waiting = f, nil
		w.mu.Unlock()
	}
}

// refreshSafely keeps a fault in one refresh from ending a shared process.
func (w *Workspace) refreshSafely(r Request, e extent, previous *State) (state *State, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.logf("refresh failed: %v\n%s", cause, debug.Stack())
			err = notice.Internal(cause)
		}
	}()
	return w.refresh(w.ctx, r, e, previous)
}

func (f *flight) wait(ctx context.Context, progress notice.Reporter) (*State, error) {
	defer f.audience.listen(progress)()
	select {
	case <-f.done:
		return f.state, f.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
