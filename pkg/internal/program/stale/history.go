package stale

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"jatlas/pkg/internal/project/checkout"
)

// A history asks git each question at most once, and only when it is needed.
// Where git is absent or refuses, it has no evidence.
type history struct {
	git    func(args ...string) string
	usable func() bool
	status func() ([]string, error)
	reflog func() []position
	// elsewhere lists the files that other branches and the stash add to HEAD's history.
	elsewhere func() map[string]bool
	diffs     map[string]map[string]bool // by commit
}

// A position is a commit that HEAD was moved to, at a time in seconds.
type position struct {
	commit string
	time   int64
}

func newHistory(ctx context.Context, root string) *history {
	h := &history{diffs: map[string]map[string]bool{}}
	h.status = sync.OnceValues(func() ([]string, error) { return checkout.Uncommitted(ctx, root) })
	h.git = func(args ...string) string {
		out, _ := checkout.Git(ctx, root, args...).Output()
		return string(out)
	}
	h.usable = sync.OnceValue(func() bool { return h.git("rev-parse", "--git-dir") != "" })
	h.reflog = sync.OnceValue(func() (newestFirst []position) {
		for line := range strings.Lines(h.git("log", "--no-show-signature", "--walk-reflogs", "--date=unix", "--format=%H %gd", "HEAD", "--")) {
			commit, selector, _ := strings.Cut(line, " HEAD@{")
			if seconds, err := strconv.ParseInt(strings.TrimRight(selector, "}\r\n"), 10, 64); err == nil {
				newestFirst = append(newestFirst, position{commit, seconds})
			}
		}
		return newestFirst
	})
	h.elsewhere = sync.OnceValue(func() map[string]bool {
		return h.names("log", "--no-show-signature", "--format=", "--root", "--diff-filter=A", "--max-count=500", "--all", "--not", "HEAD")
	})
	return h
}

// names runs a git command that compares trees, and returns the paths that differ.
func (h *history) names(command string, args ...string) map[string]bool {
	names := map[string]bool{}
	args = append([]string{command, "-z", "--name-only", "--no-renames", "--relative"}, args...)
	for name := range strings.SplitSeq(h.git(append(args, "--")...), "\x00") {
		names[name] = true
	}
	return names
}

// committed returns the files of HEAD.
func (h *history) committed() []string {
	return strings.Split(h.git("ls-tree", "-r", "-z", "--name-only", "HEAD"), "\x00")
}

func (h *history) uncommitted(name string) bool {
	names, _ := h.status()
	_, found := slices.BinarySearch(names, name)
	return found
}

// movedSince returns the files that differ between HEAD and what it was at a
// time in nanoseconds. A clone made after that time has none.
func (h *history) movedSince(nanoseconds int64) map[string]bool {
	second, then := nanoseconds/int64(time.Second), ""
	for _, p := range h.reflog() {
		if p.time <= second {
			then = p.commit
		}
		if p.time < second {
			break
		}
	}
	if then != "" && h.diffs[then] == nil {
		h.diffs[then] = h.names("diff-tree", "-r", then, "HEAD")
	}
	return h.diffs[then]
}
