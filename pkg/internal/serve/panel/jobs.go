package panel

import (
	"context"
	"slices"
	"sync"
	"time"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// jobs holds, for each project, the latest question of one kind that goes on
// after the request that asked it.
type jobs[A query.Answer] struct {
	mu     sync.Mutex
	latest map[string]*job[A]
}

// A job is such a question at one moment.
type job[A query.Answer] struct {
	// Subject says what it is about.
	Subject string
	Started time.Time
	Took    time.Duration
	Running bool
	// Step is the latest report, and Ended those of the steps that have ended.
	Step  notice.Progress
	Ended []notice.Progress

	answer A
	err    error
	cancel context.CancelFunc
}

// start asks q, unless the project's last job still runs. The job ends with the server.
func (j *jobs[A]) start(v *visit, q query.QuestionFor[A], subject string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if last := j.latest[v.Project.Root]; last != nil && last.Running {
		return
	}
	ctx, cancel := context.WithCancel(v.panel.ctx)
	started := &job[A]{Subject: subject, Started: time.Now(), Running: true, cancel: cancel}
	if j.latest == nil {
		j.latest = map[string]*job[A]{}
	}
	j.latest[v.Project.Root] = started
	go func() {
		defer cancel()
		answer, err := query.Ask(ctx, v.Project.Service, q, v.panel.server.Config().Defaults, func(p notice.Progress) {
			j.mu.Lock()
			defer j.mu.Unlock()
			if p.Result != "" {
				started.Ended = append(started.Ended, p)
			} else {
				started.Step = p
			}
		})
		j.mu.Lock()
		defer j.mu.Unlock()
		started.answer, started.err, started.Running, started.Took = answer, err, false, time.Since(started.Started)
	}()
}

// of returns a copy of the project's latest job, or nil.
func (j *jobs[A]) of(v *visit) *job[A] {
	j.mu.Lock()
	defer j.mu.Unlock()
	last := j.latest[v.Project.Root]
	if last == nil {
		return nil
	}
	now := *last
	if now.Ended = slices.Clone(last.Ended); now.Running {
		now.Took = time.Since(now.Started)
	}
	return &now
}
