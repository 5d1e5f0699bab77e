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
	"jatlas/pkg/internal/program"
)

// extent says how much of a scope a refresh brings up to date.
type extent int

const (
	withClasses extent = iota
	librariesOnly
	finishedOnly // the compilations that a refresh withClasses has finished so far
)

// A scope has at most one refresh running and one waiting to start. All requests
// that arrive meanwhile share the waiting one. The workspace's mu guards it.
type scope struct {
	running, waiting *refresh
	program          *program.Program
	ended            ending // of the last refresh
	used             time.Time
}

// A refresh is one load of a program, and those who wait for it.
type refresh struct {
	request  Request
	done     chan struct{}
	program  *program.Program
	err      error
	progress *progressListeners
}

// progressListeners passes a scope's progress to whoever is waiting.
type progressListeners struct {
	mu        sync.Mutex
	last      notice.Progress
	listeners map[*notice.Reporter]bool
}

func (l *progressListeners) report(p notice.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last = p
	for listener := range l.listeners {
		listener.Report(p)
	}
}

func (l *progressListeners) listen(listener notice.Reporter) (leave func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listeners[&listener] = true
	if l.last.Stage != "" {
		listener.Report(l.last)
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.listeners, &listener)
	}
}

func (s *scope) lastProgress() (notice.Progress, bool) {
	if s.running == nil {
		return notice.Progress{}, false
	}
	l := s.running.progress
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.last, l.last.Stage != ""
}

func scopeKey(r Request, e extent) string {
	return fmt.Sprintf("%q %q %v %d %v", r.Classes, r.Classpath, r.NoProject, r.MaxJars, e)
}

// join returns a refresh of the request's scope that has not started yet.
func (w *Workspace) join(r Request, e extent) *refresh {
	key := scopeKey(r, e)
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.scopes[key]
	if s == nil {
		w.forgetOldestScope()
		s = &scope{}
		w.scopes[key] = s
	}
	s.used = time.Now()
	if s.waiting != nil {
		s.waiting.request.Offline = s.waiting.request.Offline && r.Offline
		s.waiting.request.Retry = s.waiting.request.Retry || r.Retry
		return s.waiting
	}

	f := &refresh{request: r, done: make(chan struct{})}
	switch {
	case w.ctx.Err() != nil:
		f.progress, f.err = &progressListeners{listeners: map[*notice.Reporter]bool{}}, w.ctx.Err()
		close(f.done)
	case s.running != nil:
		f.progress, s.waiting = s.running.progress, f
	default:
		f.progress, s.running = &progressListeners{listeners: map[*notice.Reporter]bool{}}, f
		w.working.Go(func() { w.run(s, f, e) })
	}
	return f
}

func (w *Workspace) forgetOldestScope() {
	if len(w.scopes) >= maxScopes {
		delete(w.scopes, slices.MinFunc(slices.Collect(maps.Keys(w.scopes)), func(a, b string) int {
			return w.scopes[a].used.Compare(w.scopes[b].used)
		}))
	}
}

// run runs a scope's refreshes until none is waiting.
func (w *Workspace) run(s *scope, f *refresh, e extent) {
	defer w.Hold()()
	for f != nil {
		f.request.Progress = f.progress.report
		f.program, f.err = w.refreshSafely(f.request, e, s.program)
		ended := w.endingOf(f)

		w.mu.Lock()
		s.ended = ended
		if e == withClasses {
			delete(w.scopes, scopeKey(f.request, finishedOnly))
		}
		if f.err == nil {
			s.program = f.program
			if e == withClasses {
				w.latest = f.program
			}
			if len(f.program.Stats.Rebuilt) > 0 {
				w.rebuilt = f.program.Stats.Rebuilt
			}
		}
		close(f.done)
		f = s.waiting
		s.running, s.waiting = f, nil
		w.mu.Unlock()
	}
}

// refreshSafely keeps a fault in one refresh from ending a shared process.
func (w *Workspace) refreshSafely(r Request, e extent, previous *program.Program) (p *program.Program, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			w.logf("refresh failed: %v\n%s", cause, debug.Stack())
			err = notice.Internal(cause)
		}
	}()
	return w.load(w.ctx, r, e, previous)
}

func (f *refresh) wait(ctx context.Context, progress notice.Reporter) (*program.Program, error) {
	defer f.progress.listen(progress)()
	select {
	case <-f.done:
		return f.program, f.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
