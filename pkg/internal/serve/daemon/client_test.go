//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func failsWith(t *testing.T, err error, code, text string) {
	t.Helper()
	if err == nil || notice.AsError(err).Code != code || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want the error %s with %q", err, code, text)
	}
}

// ended takes a zombie for ended, since a container may have nothing to reap it.
func ended(pid int) func() bool {
	return func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}
}

func TestManyClientsStartOneDaemon(t *testing.T) {
	for name, home := range map[string]string{"short": "", "too long for a socket": strings.Repeat("长", 40)} {
		t.Run(name, func(t *testing.T) {
			base, err := os.MkdirTemp("", "j")
			fixture.Check(t, err)
			t.Cleanup(func() { os.RemoveAll(base) })
			p := newProject(t, config.Home(filepath.Join(base, home)))
			var group sync.WaitGroup
			outcomes := make([]outcome, 16)
			for i := range outcomes {
				c := p.client(Options{})
				group.Go(func() { outcomes[i] = run(t.Context(), c, "answer") })
			}
			group.Wait()
			opened := p.signs("opened")
			for _, got := range outcomes {
				if got.err != nil || len(opened) != 1 || got.pid != opened[0] || got.pid == os.Getpid() {
					t.Fatalf("got %v from the engines %v", got, opened)
				}
			}
			socket, _ := p.site().socket()
			folder, err := os.Stat(filepath.Dir(socket))
			fixture.Check(t, err)
			equal(t, folder.Mode().Perm(), 0o700)
		})
	}
}

func TestWhatCrossesTheSocket(t *testing.T) {
	p := newProject(t, "")
	c := p.client(Options{})
	daemon := p.answerer(c)

	var reports []notice.Progress
	_, err := c.Ask(t.Context(), query.Request{Question: query.Search{Name: "refuse"}}, func(p notice.Progress) { reports = append(reports, p) })
	equal(t, reports, []notice.Progress{{Stage: "test", Message: "refuse", Done: 1, Total: 2}})
	equal(t, *notice.AsError(err), notice.Error{
		Code: "unknown-name", Message: "no such name", Action: "Try another.", Candidates: []string{"other"}, Blame: notice.BadRequest,
	})

	ctx, cancel := context.WithCancel(t.Context())
	held := p.hold(ctx, c)
	cancel()
	equal(t, errors.Is((<-held).err, context.Canceled), true)
	eventually(t, "the engine is cancelled", func() bool { return len(p.signs("cancelled")) == 1 })
	equal(t, p.answerer(c), daemon)
}

func TestRequestOutlivesItsDaemon(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		p := newProject(t, "")
		held := p.hold(t.Context(), p.client(Options{}))
		fixture.Check(t, syscall.Kill(p.signs("holding")[0], signal))
		eventually(t, "it is asked again", func() bool { return len(p.signs("holding")) == 2 })
		p.proceed()
		got := <-held
		fixture.Check(t, got.err)
		equal(t, got.pid, p.signs("opened")[1])
	}
}

func TestDeadlyRequestIsGivenUp(t *testing.T) {
	p := newProject(t, "")
	c := p.client(Options{})
	failsWith(t, run(t.Context(), c, "crash").err, "daemon-crashed", "scripted crash")
	equal(t, len(p.signs("opened")), maxCrashes)
	p.answerer(c)
}

func TestOnlyANewerJatlasReplacesADaemon(t *testing.T) {
	p := newProject(t, "")
	t.Setenv("TEST_VERSION", "1.9.0")
	old := p.client(Options{Version: "1.9.0"})
	first := p.answerer(old)
	equal(t, p.answerer(p.client(Options{Version: "1.8.0"})), first)

	held := p.hold(t.Context(), old)
	t.Setenv("TEST_VERSION", "1.10.0")
	newer := p.client(Options{Version: "1.10.0"})
	// Progress first comes when the newer client has been told to wait.
	_, err := newer.Ask(t.Context(), query.Request{Question: query.Search{Name: "answer"}}, func(notice.Progress) { p.proceed() })
	fixture.Check(t, err)
	equal(t, (<-held).pid, first)
	equal(t, len(p.signs("cancelled")), 0)
	second := p.answerer(newer)
	equal(t, p.answerer(old), second)
	equal(t, p.signs("opened"), []int{first, second})
}

func TestBuildOrder(t *testing.T) {
	for _, pair := range [][2]build{
		{{"1.10.0", 1}, {"v1.9.0", 2}},
		{{"1.0.0", 1}, {"1.0.0-rc.1", 2}},
		{{"1.0.0", 2}, {"1.0.0", 1}},
		{{"(devel)", 2}, {"1.0.0", 1}},
		{{"(devel)", 1}, {}},
	} {
		if !pair[0].newer(pair[1]) || pair[1].newer(pair[0]) || pair[0].newer(pair[0]) {
			t.Errorf("%v should be the newer", pair)
		}
	}
}

func TestOwnerInProcess(t *testing.T) {
	p := newProject(t, "")
	owner, other := p.client(Options{NoDaemon: true}), p.client(Options{})
	equal(t, p.answerer(owner), os.Getpid())
	equal(t, p.answerer(other), os.Getpid())

	held := p.hold(t.Context(), other)
	fixture.Check(t, owner.Close())
	p.proceed()
	got := <-held
	fixture.Check(t, got.err)
	equal(t, p.signs("opened"), []int{os.Getpid(), got.pid})
	equal(t, p.answerer(p.client(Options{NoDaemon: true})), got.pid)
}

func TestDaemonThatCannotStartIsDoneWithout(t *testing.T) {
	t.Setenv("TEST_NO_DAEMON", "1")
	p := newProject(t, "")
	equal(t, p.answerer(p.client(Options{})), os.Getpid())
}

func TestUnwritableCache(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, "file", "")
	c := Open(dir, Options{Home: config.Home(filepath.Join(dir, "file"))})
	failsWith(t, run(t.Context(), c, "answer").err, "cache-unwritable", "JATLAS_HOME")
}

func TestStop(t *testing.T) {
	p := newProject(t, "")
	c := p.client(Options{})
	stop := func() bool {
		answer, err := query.Ask(t.Context(), c, query.Stop{}, query.Options{}, nil)
		fixture.Check(t, err)
		return answer.Stopped
	}
	ownerPID := func() int {
		answer, err := query.Ask(t.Context(), c, query.Status{}, query.Options{}, nil)
		fixture.Check(t, err)
		return answer.OwnerPID
	}
	equal(t, stop(), false)
	held := p.hold(t.Context(), c)
	daemon := ownerPID()
	equal(t, stop(), true)
	failsWith(t, (<-held).err, "stopped", "")
	eventually(t, "the daemon ends", ended(daemon))
	equal(t, ownerPID(), 0)
	equal(t, stop(), false)
}

func TestDaemonLeavesByItself(t *testing.T) {
	t.Run("when only its status is asked", func(t *testing.T) {
		t.Setenv("JATLAS_DAEMON_IDLE", "300ms")
		p := newProject(t, "")
		c := p.client(Options{})
		daemon := p.answerer(c)
		eventually(t, "the daemon ends", func() bool {
			_, err := query.Ask(t.Context(), c, query.Status{}, query.Options{}, nil)
			fixture.Check(t, err)
			return ended(daemon)()
		})
	})
	t.Run("when its project is deleted", func(t *testing.T) {
		p := newProject(t, "")
		c := p.client(Options{})
		daemon := p.answerer(c)
		fixture.Check(t, os.RemoveAll(p.root))
		eventually(t, "the daemon ends", ended(daemon))
		equal(t, missing(c.site.Dir), true)
		failsWith(t, run(t.Context(), c, "answer").err, "no-project", "")
	})
	t.Run("when its cache is deleted", func(t *testing.T) {
		p := newProject(t, "")
		c := p.client(Options{})
		first := p.answerer(c)
		fixture.Check(t, os.RemoveAll(string(p.home)))
		second := p.answerer(c)
		eventually(t, "the daemon ends", ended(first))
		equal(t, p.answerer(c), second)
	})
}

func TestClean(t *testing.T) {
	p := newProject(t, "")
	neighbour := newProject(t, p.home)
	c := p.client(Options{NoDaemon: true})
	p.answerer(c)
	held := neighbour.hold(t.Context(), neighbour.client(Options{}))
	const size = 100_000
	for _, dir := range []string{p.site().Store(), neighbour.site().Store(), p.home.JDKIndex(), p.home.Installs()} {
		fixture.Write(t, dir, strings.Repeat("0", 32)+"-1.jdk", strings.Repeat("x", size))
	}
	fixture.Check(t, os.Symlink(p.root, filepath.Join(p.site().Store(), "link")))
	clean := func(all bool) int64 {
		answer, err := query.Ask(t.Context(), c, query.Clean{All: all}, query.Options{}, nil)
		fixture.Check(t, err)
		return answer.FreedBytes / size
	}

	equal(t, clean(false), 1)
	equal(t, missing(p.site().Dir), true)
	equal(t, len(neighbour.signs("cancelled")), 0)

	equal(t, clean(true), 2)
	equal(t, []bool{missing(neighbour.site().Store()), missing(p.home.Shared()), missing(p.home.Installs())}, []bool{true, true, false})
	neighbour.proceed()
	got := <-held
	fixture.Check(t, got.err)
	equal(t, got.pid, neighbour.signs("opened")[1])
	equal(t, p.answerer(c), os.Getpid())
	equal(t, len(p.signs("opened")), 2)
}

func TestCachesOfDeletedProjectsAreCollected(t *testing.T) {
	p := newProject(t, "")
	deleted, kept := p.home.Project(filepath.Join(p.root, "deleted")), p.home.Project(t.TempDir())
	fixture.Check(t, errors.Join(deleted.Create(), kept.Create()))
	c := p.client(Options{NoDaemon: true})
	p.answerer(c)
	fixture.Check(t, c.Close())
	equal(t, []bool{missing(deleted.Dir), missing(kept.Dir)}, []bool{true, false})
}

func TestLogIsBoundedAndStaysDeleted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "logs")
	log := newLogFile(filepath.Join(dir, "jatlas.log"))
	defer log.close()
	line := strings.Repeat(".", 1023)
	for range logMegabytes<<10 + 1 {
		fmt.Fprintln(log, line)
	}
	equal(t, len(fixture.Files(t, dir, ".log")), 2)
	text, err := os.ReadFile(log.file.Filename)
	fixture.Check(t, err)
	equal(t, string(text), line+"\n")

	fixture.Check(t, os.RemoveAll(dir))
	for range logMegabytes << 10 {
		fmt.Fprintln(log, line)
	}
	equal(t, missing(dir), true)
}

func BenchmarkRoundTrip(b *testing.B) {
	root, options := b.TempDir(), Options{Home: config.Home(b.TempDir())}
	for b.Loop() {
		fixture.Check(b, run(b.Context(), Open(root, options), "answer").err)
	}
	_, err := Open(root, options).stop(b.Context(), nil)
	fixture.Check(b, err)
}
