package daemon

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func suspend(t *testing.T, pid int) {
	fixture.Check(t, syscall.Kill(pid, syscall.SIGSTOP))
	eventually(t, "it is suspended", func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return strings.Contains(string(stat), ") T ")
	})
}

var everydayQuestions = []query.Question{query.Status{}, query.Search{Name: "answer"}, query.Stop{}}

func TestSuspendedDaemonIsWoken(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	c := p.client(Options{})
	daemon := p.answerer(c)

	held := p.hold(t.Context(), c)
	suspend(t, daemon)
	p.proceed()
	got := <-held
	fixture.Check(t, got.err)
	equal(t, got.pid, daemon)

	for _, question := range everydayQuestions {
		suspend(t, daemon)
		said := ""
		_, err := c.Ask(t.Context(), query.Request{Question: question}, func(p notice.Progress) { said += p.Message })
		fixture.Check(t, err)
		if !strings.Contains(said, fmt.Sprintf("process %d, which was suspended", daemon)) {
			t.Errorf("%T reported %q", question, said)
		}
	}
	eventually(t, "the daemon ends", ended(daemon))
}

// A command that its user suspended is theirs to continue.
func TestSuspendedCommandIsNamed(t *testing.T) {
	for _, question := range everydayQuestions {
		t.Run(fmt.Sprintf("%T", question), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "")
			owner := exec.CommandContext(t.Context(), os.Args[0], "owning-client", p.root)
			owner.Env = append(os.Environ(), "JATLAS_HOME="+string(p.home))
			fixture.Check(t, owner.Start())
			t.Cleanup(func() { _ = owner.Wait() }) // It is killed.
			eventually(t, "it owns the project", func() bool { return len(p.signs("holding")) > 0 })
			suspend(t, owner.Process.Pid)
			_, err := p.client(Options{}).Ask(t.Context(), query.Request{Question: question}, nil)
			failsWith(t, err, codeUnreachable, fmt.Sprintf("process %d, is suspended", owner.Process.Pid))
		})
	}
}

func TestQuestionOutlivesItsCache(t *testing.T) {
	for _, script := range []string{"lose the store once", "lose the cache once"} {
		p := newProject(t, "")
		got := run(t.Context(), p.client(Options{}), script)
		fixture.Check(t, got.err)
		if lost := p.signs("lost"); len(lost) != 1 || got.pid == lost[0] {
			t.Errorf("%s: %d answered after %v", script, got.pid, lost)
		}
	}
}
