package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A cost is what one process took, in seconds and megabytes.
type cost struct {
	wall, cpu, peak float64
	output          []byte
}

// costs holds the costs of several runs.
type costs struct{ wall, cpu, peak series }

func (c *costs) add(run cost) {
	c.wall.add(run.wall)
	c.cpu.add(run.cpu)
	c.peak.add(run.peak)
}

func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	cmd.WaitDelay = time.Second
	return cmd
}

// timed runs a command, which must succeed.
func timed(cmd *exec.Cmd) cost { return timedToExit(cmd, 0) }

// timedToExit runs a command, which must end with that exit code.
func timedToExit(cmd *exec.Cmd, code int) cost {
	// A child's peak starts at ours, so ours is first brought down to our present size.
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	err := cmd.Run()
	wall := time.Since(began)
	if cmd.ProcessState.ExitCode() != code || code == 0 && err != nil {
		failf("%.300s: want exit code %d: %v\n%.2000s\n%.2000s", cmd, code, err, &stdout, &stderr)
	}
	state := cmd.ProcessState
	return cost{wall.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peakMB(state), stdout.Bytes()}
}

// procField returns the value of a "name: value" line in a file of /proc.
func procField(file, name string) string {
	data, _ := os.ReadFile("/proc/" + file)
	for line := range strings.Lines(string(data)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// The kinds of resident memory.
const (
	peakMemory    = "VmHWM"
	presentMemory = "VmRSS"
)

func readMemoryMB(pid int, kind string) (megabytes float64, running bool) {
	kilobytes, err := strconv.ParseFloat(strings.TrimSuffix(procField(fmt.Sprint(pid, "/status"), kind), " kB"), 64)
	return kilobytes / 1024, err == nil
}

func memoryMB(pid int, kind string) float64 {
	megabytes, running := readMemoryMB(pid, kind)
	if !running {
		failf("process %d ended before its memory was read", pid)
	}
	return megabytes
}

// diskUse adds up the files below dir, but for some folders. A running process
// may be deleting files there.
func diskUse(dir string, except ...string) (total float64) {
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if slices.Contains(except, path) {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				total += float64(info.Size())
			}
		}
		if path != dir && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}))
	return total
}

// onCores returns the words that confine a command to n of this process's cores.
func onCores(n int) []string {
	var cores []string
	for span := range strings.SplitSeq(procField("self/status", "Cpus_allowed_list"), ",") {
		first, last, isRange := strings.Cut(span, "-")
		if !isRange {
			last = first
		}
		for core := must(strconv.Atoi(first)); core <= must(strconv.Atoi(last)); core++ {
			cores = append(cores, strconv.Itoa(core))
		}
	}
	if len(cores) < n {
		failf("this row needs %d cores", n)
	}
	return []string{"taskset", "-c", strings.Join(cores[:n], ",")}
}

func machine(javaVersion string) string {
	return fmt.Sprintf("%d cores of %s, %s, Java %s", runtime.NumCPU(), procField("cpuinfo", "model name"), runtime.Version(), javaVersion)
}

// await polls until ready holds.
func (b *bench) await(what string, every time.Duration, ready func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !ready(); time.Sleep(every) {
		if check(b.ctx.Err()); time.Now().After(deadline) {
			failf("gave up waiting for %s", what)
		}
	}
}
