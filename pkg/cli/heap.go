package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default the collector lets the heap double. That is too eager for a walk of middling size,
// whose heap only grows and is marked again and again, and too lavish for a large one.
const (
	smallHeap   = 64 << 20  // up to which the default stands
	heapRoom    = 128 << 20 // what a larger heap may grow by
	leastGrowth = 33        // percent
)

func growthPercent(live uint64) int {
	if live < smallHeap {
		return 100
	}
	return max(leastGrowth, int(100*heapRoom/live))
}

// paceCollector sets the heap's growth after each collection, unless the user has set it.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	var afterCollection func(percent int)
	afterCollection = func(percent int) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		wanted := growthPercent(sample[0].Value.Uint64())
		if wanted != percent {
			debug.SetGCPercent(wanted)
		}
		runtime.AddCleanup(new(*int), afterCollection, wanted)
	}
	runtime.AddCleanup(new(*int), afterCollection, 100)
}
