package index

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"jatlas/pkg/internal/index/segment"
)

// A workerPool runs tasks on a bounded number of workers. The first error cancels ctx.
type workerPool struct {
	ctx      context.Context
	group    *errgroup.Group
	idle     chan *worker
	withCode bool
	watch    segment.Watch
}

func newWorkerPool(ctx context.Context, threads int, withCode bool, watch segment.Watch) *workerPool {
	if cores := runtime.GOMAXPROCS(0); threads <= 0 || threads > cores {
		threads = cores
	}
	p := &workerPool{idle: make(chan *worker, threads), withCode: withCode, watch: watch}
	p.group, p.ctx = errgroup.WithContext(ctx)
	for range threads {
		p.idle <- new(worker)
	}
	return p
}

// do waits for an idle worker, which bounds the open jars as well.
func (p *workerPool) do(task func(*worker) error) {
	w := <-p.idle
	p.group.Go(func() error {
		defer func() { p.idle <- w }()
		if w.builder == nil {
			w.builder = segment.NewBuilder(p.withCode, p.watch)
		}
		return task(w)
	})
}

func (p *workerPool) wait() error { return p.group.Wait() }
