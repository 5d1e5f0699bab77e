package query

import (
	"context"
	"sync"
	"time"

	"jatlas/pkg/internal/notice"
)

// earlyEvery is the least time between two tries at an answer that the finished
// compilations settle. A compile that ends sooner is not worth indexing in parts.
const earlyEvery = 10 * time.Second

// answersInPart reports whether a question only reads the code. A gate or a change
// must never be decided from a part of it.
func answersInPart(q Question) bool {
	switch q.(type) {
	case Browse, Calls, Describe, EntryPoints, Flow, Methods, Overview, Path, Related:
		return true
	}
	return false
}

// maySettle reports whether a part of the code can prove a question's answer whole.
func maySettle(q Question) bool {
	calls, ok := q.(Calls)
	return ok && calls.Direction == Callers
}

// askSoonest is ask, unless the finished part of a compile gives an answer first.
func (e *Engine) askSoonest(ctx context.Context, req Request, progress notice.Reporter) (Answer, error) {
	settles := e.settleEvery > 0 && maySettle(req.Question)
	if req.Wait || !answersInPart(req.Question) || !settles && req.Patience == 0 {
		return e.ask(ctx, req, progress, false)
	}
	ctx, cancel := context.WithCancel(ctx)
	var early Answer
	var trying sync.WaitGroup
	trying.Go(func() {
		if early = e.askEarly(ctx, req, settles); early != nil {
			cancel()
		}
	})
	answer, err := e.ask(ctx, req, progress, false)
	cancel()
	if trying.Wait(); err != nil && early != nil {
		return early, nil
	}
	return answer, err
}

// askEarly asks the finished compilations again and again, until they settle the question,
// or answer it at all once the request's patience is over. It returns nil when ctx ends.
func (e *Engine) askEarly(ctx context.Context, req Request, settles bool) Answer {
	const share = 10 // Tries at a settled answer take a tenth of the time at most.
	due := time.Now().Add(req.Patience)
	for took := time.Duration(0); ; {
		pause := max(e.settleEvery, share*took)
		switch left := time.Until(due); {
		case req.Patience == 0:
		case left <= 0:
			pause = max(time.Second, took)
		case !settles || left < pause:
			pause = left
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
		began := time.Now()
		// A name that is unknown now may be known later, so no error is passed on.
		answer, err := e.ask(ctx, req, nil, true)
		if err == nil && (answer.Summary().Complete || req.Patience > 0 && !time.Now().Before(due)) {
			return answer
		}
		took = time.Since(began)
	}
}

// sayPending marks an answer from a part of the code, unless it is known to be settled.
func (s *session) sayPending(answer Answer) {
	if !s.early || s.settled {
		return
	}
	pending, _ := s.state.Pending()
	answer.Summary().gap(pending.Note)
}
