package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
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
	// briefHeap is what it may grow to in a process that ends with its answer, unless it is a small
	// one of indexing or importing, which is mostly garbage.
	briefHeap = 384 << 20
)

var endsWithItsAnswer, reportsProgress atomic.Bool

func growthPercent(live uint64) int {
	goal := max(smallHeap, live+min(live, heapRoom))
	if endsWithItsAnswer.Load() && (live > smallHeap || !reportsProgress.Load()) {
		goal = max(briefHeap, live)
	}
	return max(leastGrowth, int(100*(goal-live)/max(live, firstHeap)))
}

// paceCollector has setPace called after each collection.
func paceCollector() {
	setPace()
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}

var pace struct {
	sync.Mutex
	percent int
}

// setPace sets the heap's growth, unless the user has.
func setPace() {
	pace.Lock()
	defer pace.Unlock()
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	if wanted := growthPercent(sample[0].Value.Uint64()); wanted != pace.percent && os.Getenv("GOGC") == "" {
		pace.percent = wanted
		debug.SetGCPercent(wanted)
	}
}

// setAndPace changes one of the things that the pace goes by.
func setAndPace(flag *atomic.Bool, value bool) {
	if flag.Swap(value) != value {
		setPace()
	}
}
