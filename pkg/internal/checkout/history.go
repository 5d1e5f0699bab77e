package checkout

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/notice"
)

// Uncommitted returns the files that differ from HEAD or are new, sorted. Paths
// are relative to root, and start with "../" for a file beside the project.
func Uncommitted(ctx context.Context, root string) ([]string, error) {
	// Unlike "git diff", status never rewrites the index when told not to lock.
	out, err := gitOutput(ctx, root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	if err != nil {
		return nil, err
	}
	var names []string
	for entry := range strings.SplitSeq(out, "\x00") {
		if len(entry) > 3 {
			names = append(names, entry[3:])
		}
	}
	return fromTop(root, names), nil
}

// A Past is an earlier commit of a checkout.
type Past struct {
	root   string
	Commit string
	// Changed lists, as Uncommitted does, the files that may differ now.
	Changed []string
}

// Since returns the merge base of HEAD and a revision.
func Since(ctx context.Context, root, revision string) (*Past, error) {
	if top, _, _ := GitFolders(root); top == "" {
		return nil, notice.Bad("no-git", root+" is not in a git repository, so there is no change to look at",
			"Name the changed symbols instead.")
	}
	shallow := func() bool {
		out, _ := gitOutput(ctx, root, "rev-parse", "--is-shallow-repository")
		return strings.TrimSpace(out) == "true"
	}
	const deepen = `Fetch the history first: "git fetch --unshallow", fetch-depth: 0 on GitHub, or GIT_DEPTH: 0 on GitLab.`
	if _, err := gitOutput(ctx, root, "rev-parse", "--git-dir"); err != nil {
		return nil, err
	}
	base, err := gitOutput(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && shallow():
		return nil, notice.Failed("no-merge-base", fmt.Sprintf("this shallow clone has no commit %q", revision), deepen)
	case err != nil:
		return nil, notice.Bad("unknown-revision", fmt.Sprintf("git knows no commit %q", revision),
			"Name a branch, tag or commit that this clone has, fetching it if need be.")
	}
	commit, err := gitOutput(ctx, root, "merge-base", strings.TrimSpace(base), "HEAD")
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && shallow():
		return nil, notice.Failed("no-merge-base", fmt.Sprintf("this shallow clone has no merge base of HEAD and %q", revision), deepen)
	case err != nil:
		return nil, notice.Failed("no-merge-base", fmt.Sprintf("HEAD and %q share no history", revision), "Name another base.")
	}
	past := &Past{root: root, Commit: strings.TrimSpace(commit)}
	committed, err := gitOutput(ctx, root, "diff-tree", "-r", "-z", "--name-only", "--no-renames", past.Commit, "HEAD")
	if err != nil {
		return nil, err
	}
	if past.Changed, err = Uncommitted(ctx, root); err != nil {
		return nil, err
	}
	past.Changed = append(past.Changed, fromTop(root, strings.Split(committed, "\x00"))...)
	slices.Sort(past.Changed)
	past.Changed = slices.Compact(past.Changed)
	return past, nil
}

// Read returns what files held at the commit. One that was not there is absent.
func (p *Past) Read(ctx context.Context, paths []string) (map[string][]byte, error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return strings.ContainsAny(path, "\r\n") })
	var requests strings.Builder
	for _, path := range paths {
		requests.WriteString(p.Commit + ":./" + path + "\n")
	}
	cmd := Git(ctx, p.root, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(requests.String())
	out, err := cmd.Output()
	if err != nil {
		return nil, gitFailure(ctx, err)
	}
	contents := map[string][]byte{}
	replies := bufio.NewReader(bytes.NewReader(out))
	for _, path := range paths {
		header, err := replies.ReadString('\n')
		if err != nil {
			return nil, gitFailure(ctx, err)
		}
		fields := strings.Fields(header)
		size, err := strconv.Atoi(fields[len(fields)-1])
		if err != nil {
			continue // "missing"
		}
		data := make([]byte, size+1)
		if _, err := io.ReadFull(replies, data); err != nil {
			return nil, gitFailure(ctx, err)
		}
		if fields[1] == "blob" {
			contents[path] = data[:size]
		}
	}
	return contents, nil
}

// fromTop makes the paths that git prints relative to root, and sorts them.
func fromTop(root string, names []string) (paths []string) {
	top, _, _ := GitFolders(root)
	for _, name := range names {
		if path, err := filepath.Rel(root, filepath.Join(top, name)); err == nil && name != "" {
			paths = append(paths, filepath.ToSlash(path))
		}
	}
	slices.Sort(paths)
	return paths
}

func gitOutput(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Git(ctx, dir, args...).Output()
	if err != nil {
		return "", gitFailure(ctx, err)
	}
	return string(out), nil
}

func gitFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	cause := err.Error()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		cause = strings.TrimSpace(string(exit.Stderr))
	}
	return notice.Failed("git-failed", "git could not read the repository: "+cause, `Check that "git status" works in the project.`)
}
