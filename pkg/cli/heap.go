package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// By default the collector lets the heap double. That is too eager for a command's start and for
// a walk of middling size, whose heap only grows and is marked again and again. It is too lavish
// for a large one.
const (
	firstHeap   = 4 << 20   // the runtime's own, which it scales by the percent
	smallHeap   = 48 << 20  // what any heap may grow to
	heapRoom    = 128 << 20 // the most that it grows by, but for leastGrowth
	leastGrowth = 33        // percent
	// briefHeap is what a heap that is not small may grow to, in a process that ends with its answer.
	briefHeap = 384 << 20
)

var endsWithItsAnswer atomic.Bool

func growthPercent(live uint64) int {
	goal := max(smallHeap, live+min(live, heapRoom))
	if live > smallHeap && endsWithItsAnswer.Load() {
		goal = max(briefHeap, live)
	}
	return max(leastGrowth, int(100*(goal-live)/max(live, firstHeap)))
}

// paceCollector sets the heap's growth after each collection, unless the user has set it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	var pace func(percent int)
	pace = func(percent int) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		wanted := growthPercent(sample[0].Value.Uint64())
		if wanted != percent {
			debug.SetGCPercent(wanted)
		}
		runtime.AddCleanup(new(*int), pace, wanted)
	}
	pace(100)
}
