// Package parallel spreads short jobs that cannot fail over the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each does jobs 0 to n-1, on every core if they are more than one batch. The caller
// takes part, since waking a core can take as long as many jobs.
func Each(n, batch int, do func(job int)) {
	var taken atomic.Int64
	work := func() {
		for {
			end := int(taken.Add(int64(batch)))
			if end-batch >= n {
				return
			}
			for job := end - batch; job < min(end, n); job++ {
				do(job)
			}
		}
	}
	var others sync.WaitGroup
	for range min((n+batch-1)/batch, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
