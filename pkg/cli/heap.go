package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// By default the collector lets the heap double. That is too eager for a command's start and for
// a walk of middling size, whose heap only grows and is marked again and again. It is too lavish
// for a large one.
const (
	firstHeap    = 4 << 20  // the runtime's own, which it scales by the percent
	smallHeap    = 48 << 20 // what any heap may grow to
	smallLive    = 48 << 20 // with more alive, it may grow to middlingHeap
	middlingHeap = 384 << 20
	leastGrowth  = 33 // percent
)

func growthPercent(live uint64) int {
	goal := max(smallHeap, 2*live)
	if live > smallLive {
		goal = max(middlingHeap, live)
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
