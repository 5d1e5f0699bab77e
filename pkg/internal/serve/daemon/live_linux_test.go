package daemon

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

// A liveProject is a Java project that the built jatlas is asked about while
// it is edited. Each edit renames one caller of Target#hit to hold the edit's
// number, so an answer tells which state of the files it describes.
type liveProject struct {
	t      *testing.T
	site   site
	binary string
	env    []string
	tools  string
	starts string // the file that lists the JVMs that were started, where they may write

	begun, saved atomic.Int64 // the numbers of edits
}

const target = "app.Target#hit()"

func edited(n int64) string {
	return fmt.Sprintf("package app; class Edited { void edit%d() { Target.hit(); } }", n)
}

func newLiveProject(t *testing.T) *liveProject {
	root, home := t.TempDir(), config.Home(fixture.SharedHome(t))
	fixture.Write(t, root, "src/app/Target.java", "package app; class Target { static void hit() {} static void miss() {} }")
	fixture.Write(t, root, "src/app/Fixed.java", "package app; class Fixed { void run() { Target.hit(); } void other() { Target.miss(); } }")
	fixture.Write(t, root, "src/app/Edited.java", edited(0))
	// Too much for javac alone, so that JDT.LS compiles it.
	fixture.Write(t, root, "src/app/Large.java", "package app; class Large {} //"+strings.Repeat("x", 3<<20))
	p := &liveProject{t: t, site: site{home.Project(root)}, binary: fixture.Binary(t), tools: t.TempDir()}
	p.starts = filepath.Join(home.JDTLSShared(), "started-"+filepath.Base(p.site.Dir))
	p.env = append(os.Environ(), "CI=", "JATLAS_HOME="+string(home), "JDTLS_HOME="+fixture.JDTLS(t),
		"JATLAS_JAVA_HOME="+p.recordingJava(), "JAVA_HOME="+fixture.JDK(t, "25"), "JATLAS_TOKEN=", "GORACE=atexit_sleep_ms=0")
	t.Cleanup(func() {
		if text, _ := os.ReadFile(p.site.logPath()); t.Failed() {
			t.Logf("the log ends:\n%s", text[max(0, len(text)-4000):])
		}
		fixture.Output(t, p.command(context.Background(), "stop"))
		for _, pid := range p.jvms() {
			if !ended(pid)() {
				t.Errorf("the JVM %d outlived its daemon", pid)
			}
		}
		// The race detector reports here.
		for _, path := range []string{p.site.crashLog(), p.site.crashLog() + ".1"} {
			if text, _ := os.ReadFile(path); len(text) > 0 {
				t.Errorf("the daemon printed:\n%.4000s", text)
			}
		}
		fixture.Check(t, errors.Join(os.RemoveAll(p.site.Dir), os.RemoveAll(p.starts)))
	})
	return p
}

// recordingJava returns the home of a real Java that notes each start of JDT.LS.
func (p *liveProject) recordingJava() string {
	jdk, home := fixture.JDK(p.t, "25"), filepath.Join(p.tools, "jdk")
	fixture.Write(p.t, home, "bin/java", fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *equinox.launcher*) echo $$ >> '%s';; esac\nexec '%s/bin/java' \"$@\"\n", p.starts, jdk))
	fixture.Check(p.t, os.Chmod(filepath.Join(home, "bin", "java"), 0o755))
	fixture.Check(p.t, os.Symlink(filepath.Join(jdk, "release"), filepath.Join(home, "release")))
	return home
}

func (p *liveProject) jvms() []int {
	return project{root: filepath.Dir(p.starts)}.signs(filepath.Base(p.starts))
}

func (p *liveProject) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.binary, append(args, "--project", p.site.Root)...)
	cmd.Env = slices.Clone(p.env)
	return cmd
}

// edit saves the next edit at once, as an editor does. One goroutine edits.
func (p *liveProject) edit() {
	n, aside := p.begun.Add(1), filepath.Join(p.tools, "edit")
	err := os.WriteFile(aside, []byte(edited(n)), 0o644)
	if err := errors.Join(err, os.Rename(aside, filepath.Join(p.site.Root, "src", "app", "Edited.java"))); err != nil {
		p.t.Error(err)
	}
	p.saved.Store(n)
}

// An asker returns the callers of the target.
type asker func(ctx context.Context) (callers []string, complete bool, err error)

var editedCaller = regexp.MustCompile(`^app\.Edited#edit(\d+)\(\)$`)

// verify asks, and fails unless the answer is whole and describes a state that
// the files had during the question.
func (p *liveProject) verify(ctx context.Context, ask asker) error {
	oldest := p.saved.Load()
	callers, complete, err := ask(ctx)
	newest := p.begun.Load()
	if err != nil {
		return err
	}
	slices.Sort(callers)
	if complete && len(callers) == 2 && callers[1] == "app.Fixed#run()" {
		if match := editedCaller.FindStringSubmatch(callers[0]); match != nil {
			if n, _ := strconv.ParseInt(match[1], 10, 64); oldest <= n && n <= newest {
				return nil
			}
		}
	}
	return fmt.Errorf("got the callers %v (complete: %v) during the edits %d to %d", callers, complete, oldest, newest)
}

func readCallers(data []byte) (callers []string, complete bool, err error) {
	var answer query.CallsAnswer
	err = json.Unmarshal(data, &answer)
	for _, call := range answer.Calls {
		callers = append(callers, call.Caller)
	}
	return callers, answer.Complete, err
}

// byCommand asks from a new process each time.
func (p *liveProject) byCommand(env []string, flags ...string) asker {
	return func(ctx context.Context) ([]string, bool, error) {
		cmd := p.command(ctx, append([]string{"callers", target, "--json"}, flags...)...)
		var stderr bytes.Buffer
		cmd.Env, cmd.Stderr = append(cmd.Env, env...), &stderr
		out, err := cmd.Output()
		if err != nil || strings.Contains(stderr.String(), "DATA RACE") {
			return nil, false, errors.Join(ctx.Err(), err, fmt.Errorf("%s%s", out, &stderr))
		}
		return readCallers(out)
	}
}

// bySocket asks the present owner, and never starts one.
func (p *liveProject) bySocket(progress notice.Reporter) asker {
	return func(ctx context.Context) ([]string, bool, error) {
		question := query.Calls{Symbol: target, Direction: query.Callers, Walk: query.Walk{Depth: 1, Scope: "project"}}
		result, err := p.site.call(ctx, methodAsk, askParams[query.Request]{Request: query.Request{Question: question}}, progress)
		if err != nil {
			return nil, false, err
		}
		return readCallers(result)
	}
}

// owner waits until the project has an owner, and returns its process id.
func (p *liveProject) owner() int {
	var status query.StatusAnswer
	eventually(p.t, "there is an owner", func() bool {
		result, err := p.site.call(p.t.Context(), methodAsk, askParams[query.Request]{Request: query.Request{Question: query.Status{}}}, nil)
		return err == nil && json.Unmarshal(result, &status) == nil && status.OwnerPID > 0
	})
	return status.OwnerPID
}
