package mirror

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project/checkout"
)

func sync(t *testing.T, m *Mirror, afterScan func()) Changes {
	t.Helper()
	tree, err := checkout.Scan(t.Context(), m.root, nil, checkout.Options{})
	fixture.Check(t, err)
	if afterScan != nil {
		afterScan()
	}
	changes, err := m.Sync(t.Context(), tree.Files(), func(_ string, content []byte) []byte { return content })
	fixture.Check(t, err)
	return changes
}

func TestSync(t *testing.T) {
	root, dir := fixture.Unpack(t, "-- a/A.java --\n-- b/c/B.java --\n-- swap --\n"), t.TempDir()
	m := New(root, dir)
	fixture.Check(t, m.Reset())
	same := func() {
		t.Helper()
		if fixture.Digest(t, root) != fixture.Digest(t, m.Path(".")) {
			t.Errorf("the mirror holds %v", fixture.Files(t, m.Path("."), ""))
		}
	}
	sync(t, m, nil)
	same()

	before, err := os.Stat(m.Path("a/A.java"))
	fixture.Check(t, err)
	fixture.Write(t, root, "a/A.java", "edited")
	fixture.Check(t, os.RemoveAll(filepath.Join(root, "b")))
	fixture.Check(t, os.Remove(filepath.Join(root, "swap")))
	fixture.Write(t, root, "swap/C.java", "")
	changes := sync(t, m, nil)
	same()
	after, err := os.Stat(m.Path("a/A.java"))
	fixture.Check(t, err)
	if _, err := os.Stat(m.Path("b")); err == nil || len(changes.Written) != 2 || len(changes.Removed) != 2 || after.ModTime().Unix() == before.ModTime().Unix() {
		t.Errorf("changes are %v, mtimes %v and %v", changes, before.ModTime(), after.ModTime())
	}

	fixture.Write(t, root, "a/A.java", "scanned")
	if changes := sync(t, m, func() { fixture.Write(t, root, "a/A.java", "copied") }); !slices.Equal(changes.Overtaken, []string{"a/A.java"}) {
		t.Errorf("changes are %v", changes)
	}

	// A new process mends what a tool or a crash left behind, and no more.
	fixture.Write(t, m.Path("."), "swap/C.java", "reformatted")
	fixture.Check(t, m.Lend("Probe.java", nil))
	m = New(root, dir)
	if changes := sync(t, m, nil); !slices.Equal(changes.Written, []string{"swap/C.java"}) {
		t.Errorf("changes are %v", changes)
	}
	same()

	fixture.Write(t, dir, "mirror.manifest", "damaged beyond the length of a checksum")
	if New(root, dir).Recheck() {
		t.Error("a damaged manifest was believed")
	}
}

func TestEditThatWasNotFlushed(t *testing.T) {
	root, dir := fixture.Unpack(t, "-- A.java --\none\n"), t.TempDir()
	m := New(root, dir)
	fixture.Check(t, m.Reset())
	sync(t, m, nil)
	fixture.Write(t, root, "A.java", "two\n")
	sync(t, m, nil)

	// After a crash the edit is undone, so the manifest fits the checkout again.
	fixture.Write(t, root, "A.java", "one\n")
	m = New(root, dir)
	sync(t, m, nil)
	if copied, _ := os.ReadFile(m.Path("A.java")); string(copied) != "one\n" {
		t.Errorf("the mirror holds %q", copied)
	}

	fixture.Write(t, root, "A.java", "six\n")
	sync(t, m, nil)
	fixture.Check(t, m.Flush())
	if changes := sync(t, New(root, dir), nil); len(changes.Written) > 0 {
		t.Errorf("%v was copied again", changes.Written)
	}
}

func TestPathsMapBack(t *testing.T) {
	m := New(filepath.FromSlash("/home/a b/shop"), filepath.FromSlash("/cache"))
	for _, rel := range []string{".", "src/A.java", "../pom.xml"} {
		if got, ok := m.Rel(m.Path(rel)); got != rel || !ok {
			t.Errorf("%s came back as %s", rel, got)
		}
	}
	if got, ok := m.Rel("/cache/mirrored/A.java"); ok {
		t.Errorf("a path outside the mirror came back as %s", got)
	}
	got := m.Scrub("/cache/mirror/home/a b/shop/pom.xml, /cache/mirror/home/a b/pom.xml, file:/cache/mirror/home/a%20b/shop/A.java, /cache/mirror/home/a b/shop")
	if want := "pom.xml, /home/a b/pom.xml, file:A.java, /home/a b/shop"; got != want {
		t.Errorf("scrubbed to %q", got)
	}
}

func TestPrivateGit(t *testing.T) {
	git := func(dir string, args ...string) string {
		return fixture.Output(t, checkout.Git(t.Context(), dir, append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...))
	}
	top := fixture.Unpack(t, "-- project/pom.xml --\n")
	git(top, "init", "-q")
	git(top, "add", "-A")
	git(top, "commit", "-qm", "Start")
	git(top, "tag", "-am", "Release", "v1")
	git(top, "config", "http.extraheader", "made-up-token")
	worktree := filepath.Join(t.TempDir(), "worktree")
	git(top, "worktree", "add", "-q", "-b", "side", worktree)
	git(worktree, "commit", "-qm", "More", "--allow-empty")
	git(worktree, "update-index", "--split-index")
	before := fixture.Digest(t, top)

	for _, dir := range []string{top, worktree} {
		m := New(filepath.Join(dir, "project"), t.TempDir())
		fixture.Check(t, m.Reset())
		sync(t, m, nil)
		fixture.Check(t, m.CopyGit())
		for _, question := range [][]string{{"describe"}, {"status", "--short", "--branch"}} {
			if got, want := git(m.Path("."), question...), git(m.root, question...); got != want {
				t.Errorf("git %v: got %q, want %q", question, got, want)
			}
		}
		git(m.Path("."), "commit", "-qm", "By a plugin", "--allow-empty")
		if strings.Contains(git(m.Path("."), "config", "--local", "--list"), "made-up-token") {
			t.Error("the checkout's git settings were copied")
		}
	}
	if fixture.Digest(t, top) != before {
		t.Error("git in the mirror wrote to the checkout")
	}
}
