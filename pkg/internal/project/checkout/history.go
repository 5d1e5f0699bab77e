package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"

	"jatlas/pkg/internal/notice"
)

// mergeBase returns the merge base of HEAD and a revision.
func mergeBase(ctx context.Context, root, revision string) (string, error) {
	if top, _, _ := GitFolders(root); top == "" {
		return "", errNoGit(root)
	}
	shallow := func() bool {
		out, _ := gitOutput(ctx, root, "rev-parse", "--is-shallow-repository")
		return strings.TrimSpace(out) == "true"
	}
	const deepen = `Fetch the history first: "git fetch --unshallow", fetch-depth: 0 on GitHub, or GIT_DEPTH: 0 on GitLab.`
	if _, err := gitOutput(ctx, root, "rev-parse", "--git-dir"); err != nil {
		return "", err
	}
	base, err := gitOutput(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && shallow():
		return "", notice.Failed("no-merge-base", fmt.Sprintf("this shallow clone has no commit %q", revision), deepen)
	case err != nil:
		return "", notice.Bad("unknown-revision", fmt.Sprintf("git knows no commit %q", revision),
			"Name a branch, tag or commit that this clone has, fetching it if need be.")
	}
	commit, err := gitOutput(ctx, root, "merge-base", strings.TrimSpace(base), "HEAD")
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && shallow():
		return "", notice.Failed("no-merge-base", fmt.Sprintf("this shallow clone has no merge base of HEAD and %q", revision), deepen)
	case err != nil:
		return "", notice.Failed("no-merge-base", fmt.Sprintf("HEAD and %q share no history", revision), "Name another base.")
	}
	return strings.TrimSpace(commit), nil
}

// The modes of what a commit holds besides files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// An object is what a commit holds at a path. The zero value is nothing.
type object struct{ mode, id string }

func (o object) isRegular() bool { return o.mode != linkMode && o.mode != submoduleMode }

// readCommit lists a commit's files by their paths from the top. The commit ""
// has none.
func readCommit(ctx context.Context, top, commit string) (map[string]object, error) {
	objects := map[string]object{}
	if commit == "" {
		return objects, nil
	}
	out, err := gitOutput(ctx, top, "ls-tree", "-r", "-z", "--full-tree", commit)
	for record := range strings.SplitSeq(out, "\x00") {
		facts, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(facts); len(fields) == 3 {
			objects[name] = object{fields[0], fields[2]}
		}
	}
	return objects, err
}

// headOf returns the commit that is checked out, or "" before the first.
func headOf(ctx context.Context, dir string) string {
	out, _ := gitOutput(ctx, dir, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	return strings.TrimSpace(out)
}

// readBlobs returns content by ID. It leaves out what git cannot give, as in a
// partial clone.
func readBlobs(ctx context.Context, dir string, ids []string) map[string][]byte {
	contents := map[string][]byte{}
	for len(ids) > 0 && ctx.Err() == nil {
		cmd := Git(ctx, dir, "cat-file", "--batch")
		cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
		out, _ := cmd.Output()
		for len(ids) > 0 {
			id := ids[0]
			header, rest, answered := bytes.Cut(out, []byte("\n"))
			if ids, out = ids[1:], rest; !answered {
				break // git gave up at this one
			}
			if size, err := strconv.Atoi(strings.TrimPrefix(string(header), id+" blob ")); err == nil && size < len(out) {
				contents[id], out = out[:size:size], out[size+1:]
			}
		}
	}
	return contents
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

func errNoGit(root string) error {
	return notice.Bad("no-git", root+" is not in a git repository, so there is no change to look at",
		"Name the changed symbols instead.")
}
