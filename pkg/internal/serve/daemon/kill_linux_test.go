package daemon

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

// Each case costs one or two imports, so a short run kills each of the first
// three victims during one stage. A recompile follows an answer and an edit.
func TestKill(t *testing.T) {
	stages := []string{"compile", "indexing", "recompile"}
	chosen := rand.New(rand.NewPCG(4, 9)).Perm(len(stages))[:3]
	for v, victim := range []string{"JVM", "daemon", "client", "owning client"} {
		for s, stage := range stages {
			if fixture.Long() || v < len(chosen) && chosen[v] == s {
				t.Run(victim+" during "+stage, func(t *testing.T) { killDuring(t, victim, stage) })
			}
		}
	}
}

func killDuring(t *testing.T, victim, stage string) {
	p, noDaemon := newLiveProject(t), fmt.Sprint("--no-daemon=", victim == "owning client")
	// Compiling and indexing must last long enough to be hit.
	const fillers = 300
	fill := func(method string) {
		for i := range fillers {
			text := fmt.Sprintf("package app; class Filler%d { void %s() { Target.miss(); } }", i, method)
			fixture.Write(t, p.site.Root, fmt.Sprintf("src/app/Filler%d.java", i), text)
		}
	}
	library, err := os.ReadFile(fixture.ECJJar(t))
	fixture.Check(t, err)
	fixture.Write(t, p.site.Root, "lib/ecj.jar", string(library))
	var earlier []int
	if stage == "recompile" {
		fill("before")
		fixture.Check(t, p.verify(t.Context(), p.byCommand(nil, noDaemon)))
		if stage = "compile"; victim == "owning client" {
			earlier = p.jvms()
		}
		p.edit()
	}
	fill("after")

	client := p.command(t.Context(), "callers", target, "--json", noDaemon)
	var answer bytes.Buffer
	client.Stdout = &answer
	fixture.Check(t, client.Start())
	owner := p.owner()

	// A second asker of the same question hears its progress, and strikes.
	var jvms []int
	var strike sync.Once
	watching, struck := context.WithCancel(t.Context())
	defer struck()
	_, _, err = p.bySocket(func(report notice.Progress) {
		if report.Stage == stage && report.Message != "the JDK" {
			strike.Do(func() {
				eventually(t, "the JVM has started", func() bool { return len(p.jvms()) > len(earlier) })
				jvms = p.jvms()[len(earlier):]
				pid := map[string]int{"JVM": jvms[0], "daemon": owner, "client": client.Process.Pid, "owning client": owner}[victim]
				fixture.Check(t, syscall.Kill(pid, syscall.SIGKILL))
				struck()
			})
		}
	})(watching)
	if jvms == nil {
		t.Fatalf("the stage was never reported (%v)", err)
	}
	if victim != "client" { // Its daemon still uses the JVM.
		within(t, 5*time.Second, "the JVM ends", ended(jvms[0]))
	}

	if err := client.Wait(); victim == "JVM" || victim == "daemon" {
		fixture.Check(t, err)
		fixture.Check(t, p.verify(t.Context(), func(context.Context) ([]string, bool, error) { return readCallers(answer.Bytes()) }))
	}
	fixture.Check(t, p.verify(t.Context(), p.byCommand(nil)))
	out, err := p.command(t.Context(), "callers", "app.Target#miss()", "--json").Output()
	fixture.Check(t, err)
	callers, _, err := readCallers(out)
	fixture.Check(t, err)
	equal(t, strings.Count(strings.Join(callers, " "), "#after()"), fillers)
	equal(t, len(callers), fillers+1)
	p.edit()
	fixture.Check(t, p.verify(t.Context(), p.byCommand(nil)))
}
