package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A project is a folder that jatlas is asked about, as a user's script would.
type project struct {
	b         *bench
	dir, home string
	binary    string
	flags     []string // for every command
	env       []string
	prefix    []string // such as taskset
}

func (b *bench) project(dir string, flags ...string) *project {
	return &project{b: b, dir: dir, home: b.home, binary: b.binary, flags: flags}
}

// An answer holds the fields that are read here, of any command.
type answer struct {
	cost
	Complete           bool
	Total              int
	Notes              []note
	Classes, CallSites int
	Units, ReusedUnits int
	Types              []struct{ Name string }
	Calls              []struct{ Caller string }
	Findings           []struct{ Rule string }
	EntryPoints        []route
	Methods            json.RawMessage // a count from scan, a list from methods
	OwnerPID           int
	Builds             []struct {
		Log     string
		Modules []struct{ Compilations []struct{ Output string } }
	}
	Index struct {
		Dir       string
		SizeBytes float64
	}
}

type note struct{ Code, Message string }

func (p *project) prepare(cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = p.dir
	cmd.Env = slices.Concat(
		slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "CI=") }),
		[]string{"JATLAS_HOME=" + p.home, "JDTLS_HOME=" + p.b.server, "JATLAS_JAVA_HOME=" + p.b.java.Home}, p.env)
	return cmd
}

// ask runs one command in a new process.
func (p *project) ask(args ...string) answer { return p.askToExit(0, args...) }

func (p *project) askToExit(code int, args ...string) answer {
	line := slices.Concat(p.prefix, []string{p.binary, "--project", p.dir, "--json"}, p.flags, args)
	a := answer{cost: timedToExit(p.prepare(p.b.command(line...)), code)}
	check(json.Unmarshal(a.output, &a))
	return a
}

// askWhole is ask, for an answer that counts only if it is complete.
func (p *project) askWhole(args ...string) answer {
	a := p.ask(args...)
	if !a.Complete {
		failf("the answer to %v is not complete: %.2000v", args, a.Notes)
	}
	return a
}

// callers asks for a method's callers, of which at least so many sites must be
// in the methods that start with caller.
func (p *project) callers(method, caller string, sites int, flags ...string) answer {
	a := p.askWhole(append([]string{"callers", method}, flags...)...)
	for _, call := range a.Calls {
		if strings.HasPrefix(call.Caller, caller) {
			sites--
		}
	}
	if sites > 0 {
		failf("the callers of %s lack %d sites in %s: %.2000s", method, sites, caller, a.output)
	}
	return a
}

// stop ends the project's daemon, even after an interrupt.
func (p *project) stop() {
	_ = p.prepare(exec.Command(p.binary, "--project", p.dir, "stop")).Run()
}

// peak returns the sum of the peaks of the daemon and its JVM, if one runs. That
// is no less than the peak of their sum.
func (p *project) peak() float64 {
	status := p.ask("status")
	total := memoryMB(status.OwnerPID, peakMemory)
	for _, pid := range descendants(status.OwnerPID, nil) {
		total += memoryMB(pid, peakMemory)
	}
	return total
}

// typical returns the median wall time, in milliseconds, of several quick
// commands, one of which would be lost in the noise.
func typical(ask func() answer) float64 {
	var times series
	for range 11 {
		times.add(1000 * ask().wall)
	}
	return times.median()
}
