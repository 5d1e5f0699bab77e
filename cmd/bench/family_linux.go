package main

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func peakMB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// adoptOrphans makes this process the parent of descendants that lose theirs, as
// Gradle's daemon does, so that their CPU time can be counted.
func adoptOrphans() { check(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)) }

// reap waits for a process if it is an adopted one that has ended.
func reap(pid int) { _, _ = unix.Wait4(pid, nil, unix.WNOHANG, nil) }

// descendantsCPU returns the seconds that all descendants used, once waited for.
func descendantsCPU() float64 {
	var usage unix.Rusage
	check(unix.Getrusage(unix.RUSAGE_CHILDREN, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
