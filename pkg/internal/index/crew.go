package index

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"jatlas/pkg/internal/index/segment"
)

// A crew runs tasks on a bounded number of workers. The first error cancels ctx.
type crew struct {
	ctx      context.Context
	group    *errgroup.Group
	idle     chan *worker
	withCode bool
}

func newCrew(ctx context.Context, threads int, withCode bool) *crew {
	if cores := runtime.GOMAXPROCS(0); threads <= 0 || threads > cores {
		threads = cores
	}
	c := &crew{idle: make(chan *worker, threads), withCode: withCode}
	c.group, c.ctx = errgroup.WithContext(ctx)
	for range threads {
		c.idle <- new(worker)
	}
	return c
}

// do waits for an idle worker, which bounds the open jars as well.
func (c *crew) do(task func(*worker) error) {
	w := <-c.idle
	c.group.Go(func() error {
		defer func() { c.idle <- w }()
		if w.builder == nil {
			w.builder = segment.NewBuilder(c.withCode)
		}
		return task(w)
	})
}

func (c *crew) wait() error { return c.group.Wait() }
