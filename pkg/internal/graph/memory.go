package graph

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"

	"jatlas/pkg/internal/notice"
)

const (
	memoryVariable = "JATLAS_WALK_MB"
	defaultMemory  = 1024 // MB
	// These keep the check off the path of a small walk.
	stepsPerCheck      = 128
	largePartsPerCheck = 8
)

// A partSize says how long a part of the work on one node takes.
type partSize int

const (
	smallPart partSize = 1   // as for one receiver or one caller
	largePart partSize = 128 // as for following the values of a site
)

// A memoryGuard ends a walker's work when the live heap has grown by more than a
// limit. That counts what other questions hold too, which is as it should be: the
// point is that the process lives on.
type memoryGuard struct {
	steps       int      // since the last check
	work        partSize // since the last step
	limit, base uint64   // in bytes; the limit is 0 until the first check

	ctx     context.Context // of the walk that is under way, or nil
	stopped error           // why the work on a node was left undone, which spoils the walker
}

// interrupts is called for each part of the work on one node, and reports whether that must end.
func (g *memoryGuard) interrupts(size partSize) bool {
	if g.work += size; g.work >= largePart && g.stopped == nil && g.ctx != nil {
		g.work, g.stopped = 0, g.spend(g.ctx, stepsPerCheck/largePartsPerCheck)
	}
	return g.stopped != nil
}

// step is called for each node, and returns why a walk must end.
func (g *memoryGuard) step(ctx context.Context) error { return g.spend(ctx, 1) }

func (g *memoryGuard) spend(ctx context.Context, steps int) error {
	if g.steps += steps; g.steps < stepsPerCheck {
		return ctx.Err()
	}
	g.steps = 0
	live := liveHeap()
	if g.limit == 0 {
		megabytes := uint64(defaultMemory)
		if text := os.Getenv(memoryVariable); text != "" {
			var err error
			if megabytes, err = strconv.ParseUint(text, 10, 32); err != nil || megabytes == 0 {
				return notice.Bad("usage", fmt.Sprintf("%s is %q", memoryVariable, text), "Give a number of megabytes, such as 2048.")
			}
		}
		g.limit, g.base = megabytes<<20, live
	}
	if g.base = min(g.base, live); live-g.base > g.limit {
		runtime.GC() // What was allocated during the last collection passes for live.
		live = liveHeap()
	}
	if live > g.base+g.limit {
		return notice.Failed("walk-too-large", fmt.Sprintf("the walk needs more than %d MB of memory", g.limit>>20),
			"Lower the depth, narrow the scope or leave out packages. To allow more, set "+memoryVariable+" and run `jatlas stop`.")
	}
	return ctx.Err()
}

func liveHeap() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
