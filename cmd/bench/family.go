package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A familyCost is what some work took in all the processes that it started.
type familyCost struct {
	cpu  float64 // seconds
	peak float64 // the most megabytes that they held at once
	jvms int
}

// descendants lists the processes below pid, but for those below the known ones.
func descendants(pid int, known []int) (all []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		text, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(text)) {
			if child := must(strconv.Atoi(field)); !slices.Contains(known, child) {
				all = append(append(all, child), descendants(child, known)...)
			}
		}
	}
	return all
}

// watch runs work, and waits for every process that it leaves behind.
func (b *bench) watch(work func()) familyCost {
	adoptOrphans()
	known, before := descendants(os.Getpid(), nil), descendantsCPU()
	var cost familyCost
	jvms, done := map[int]bool{}, make(chan struct{})
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for ticks := time.Tick(50 * time.Millisecond); ; {
			total := 0.0
			for _, pid := range descendants(os.Getpid(), known) {
				megabytes, _ := readMemoryMB(pid, presentMemory)
				if total += megabytes; procField(fmt.Sprint(pid, "/status"), "Name") == "java" {
					jvms[pid] = true
				}
			}
			cost.peak = max(cost.peak, total)
			select {
			case <-ticks:
			case <-done:
				return
			}
		}
	})
	func() {
		defer sampling.Wait()
		defer close(done)
		work()
		b.await("the last process to end", 100*time.Millisecond, func() bool {
			left := descendants(os.Getpid(), known)
			for _, pid := range left {
				reap(pid)
			}
			return len(left) == 0
		})
	}()
	cost.cpu, cost.jvms = descendantsCPU()-before, len(jvms)
	return cost
}
