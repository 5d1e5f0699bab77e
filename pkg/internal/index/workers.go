package index

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"jatlas/pkg/internal/index/segment"
)

// A workerPool runs tasks on a bounded number of workers. The first error cancels ctx.
type workerPool struct {
	ctx       context.Context
	cancel    context.CancelFunc
	running   sync.WaitGroup
	failed    atomic.Pointer[error]
	tasks     chan func(*worker) error
	unstarted int // workers
	withCode  bool
	watch     segment.Watch
}

func newWorkerPool(ctx context.Context, threads int, withCode bool, watch segment.Watch) *workerPool {
	if cores := runtime.GOMAXPROCS(0); threads <= 0 || threads > cores {
		threads = cores
	}
	p := &workerPool{tasks: make(chan func(*worker) error), unstarted: threads, withCode: withCode, watch: watch}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

// do waits for an idle worker, which bounds the open jars as well. A worker goes on after
// an error, since each task has to release its jar.
func (p *workerPool) do(task func(*worker) error) {
	if p.unstarted > 0 {
		p.unstarted--
		p.running.Go(func() {
			w := &worker{builder: segment.NewBuilder(p.withCode, p.watch)}
			for task := range p.tasks {
				if err := task(w); err != nil {
					p.failed.CompareAndSwap(nil, &err)
					p.cancel()
				}
			}
		})
	}
	p.tasks <- task
}

// wait ends the pool, and returns the first error.
func (p *workerPool) wait() error {
	close(p.tasks)
	p.running.Wait()
	p.cancel()
	if err := p.failed.Load(); err != nil {
		return *err
	}
	return nil
}
