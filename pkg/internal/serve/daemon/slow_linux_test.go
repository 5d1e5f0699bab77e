package daemon

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/query"
)

// throttle lets the project's JVMs run for a tenth of the time, until the test ends.
func (p *liveProject) throttle() {
	ctx, cancel := context.WithCancel(context.Background())
	var throttling sync.WaitGroup
	signal := func(signal syscall.Signal) {
		for _, pid := range p.jvms() {
			if !ended(pid)() {
				_ = syscall.Kill(pid, signal)
			}
		}
	}
	throttling.Go(func() {
		for pause(ctx, 20*time.Millisecond) == nil {
			signal(syscall.SIGSTOP)
			_ = pause(ctx, 180*time.Millisecond)
			signal(syscall.SIGCONT)
		}
	})
	p.t.Cleanup(func() {
		cancel()
		throttling.Wait()
	})
}

// Two branches both fail to compile, and differ by a moved package. The short
// run slows the JVM only after the import.
func TestSlowJVM(t *testing.T) {
	p := newLiveProject(t)
	root := p.site.Root
	git := func(args ...string) { fixture.Run(t, root, "git", args...) }
	branches := []string{"north", "south"}
	for _, name := range branches {
		fixture.Check(t, os.RemoveAll(filepath.Join(root, "src", "parts")))
		fixture.Write(t, root, "src/parts/"+name+"/Sound.java", "package parts."+name+"; public class Sound {}")
		fixture.Write(t, root, "src/parts/"+name+"/Broken.java", "package parts."+name+";\nclass Broken { Missing field; }")
		// These never change, and each compiles on one branch only.
		for _, needed := range branches {
			fixture.Write(t, root, "src/app/Needs_"+needed+".java", "package app;\n\nclass Needs_"+needed+" { parts."+needed+".Sound field; }")
		}
		fixture.Commit(t, root)
		git("tag", name)
	}
	verify := func(branch, other string) {
		t.Helper()
		out, _ := p.command(t.Context(), "diagnostics", "--json").Output() // Errors make its exit code 1.
		var answer query.DiagnosticsAnswer
		fixture.Check(t, json.Unmarshal(out, &answer))
		var places []string
		for _, d := range answer.Diagnostics {
			if d.Severity == "error" {
				places = append(places, fmt.Sprint(d.File, ":", d.Line))
			}
		}
		slices.Sort(places)
		if want := []string{"src/app/Needs_" + other + ".java:3", "src/parts/" + branch + "/Broken.java:2"}; !slices.Equal(places, want) {
			t.Fatalf("on %s, want errors at %v, and got %s", branch, want, out)
		}
	}
	wantOneJVM := func() {
		t.Helper()
		if started := len(p.jvms()); started != 1 {
			t.Fatalf("%d JVMs were started:\n%s", started, fixture.Output(t, p.command(t.Context(), "status")))
		}
	}
	switches := 50
	if !fixture.Long() {
		switches = 4
		verify("south", "north")
	}
	p.throttle()
	verify("south", "north")
	wantOneJVM()
	for i := range switches {
		git("checkout", "-q", branches[i%2])
		verify(branches[i%2], branches[1-i%2])
	}
	wantOneJVM()
}
