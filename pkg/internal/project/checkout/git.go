package checkout

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Git returns a git command for the repository around dir. It takes no optional
// lock, starts no monitor or hook, fetches nothing that a partial clone lacks,
// and sees commits as they are, without replacements or grafts. The variables by
// which a git hook's environment points at some other repository are dropped.
//
// A command that reads the content of work-tree files, as status and diff do,
// still runs the repository's filters. Use Compare or Uncommitted instead.
func Git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
		"-c", "core.untrackedCache=false", "-c", "core.useReplaceRefs=false"}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR"
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=")
	return cmd
}

// GitFolders returns the top of the git work tree around dir, the folder that
// holds its HEAD and index, and the one that holds its objects and refs. The
// last two differ in a linked worktree. All are "" outside git.
func GitFolders(dir string) (top, gitDir, commonDir string) {
	if repo := repositoryAround(dir); repo != nil {
		return repo.dir, repo.gitDir, repo.commonDir
	}
	return "", "", ""
}

// RepositoryNames returns hashes of which the worktrees and clones of one repository have
// one in common, for the same folder in each. It returns none outside git.
func RepositoryNames(dir string) (names []string) {
	top, _, commonDir := GitFolders(dir)
	if top == "" {
		return nil
	}
	origin, _ := Git(context.Background(), dir, "config", "--get", "remote.origin.url").Output()
	for _, place := range []string{commonDir, strings.TrimSpace(string(origin))} {
		if _, rest, hasUser := strings.Cut(place, "@"); hasUser { // CI gives each job a token of its own.
			place = rest
		}
		if place = strings.TrimRight(strings.TrimSuffix(strings.TrimRight(place, `/\`), ".git"), `/\.`); place != "" {
			names = append(names, Sum([]byte(place+"\x00"+strings.TrimPrefix(dir, top))).String())
		}
	}
	return names
}

type repository struct {
	gitDir, commonDir string
	dir, rel          string   // where its files are listed from: on disk, and in the tree
	tracked           []string // sorted, as the tree spells them
}

func repositoryAround(dir string) *repository {
	for above := range upFrom(dir) {
		if repo := openRepository(above); repo != nil {
			return repo
		}
	}
	return nil
}

// openRepository returns the repository whose top is dir, or nil.
func openRepository(dir string) *repository {
	follow := func(base, file, prefix string) string {
		if !StampOf(file).Regular {
			return ""
		}
		text, _ := os.ReadFile(file)
		target := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(text), prefix)))
		if filepath.IsAbs(target) {
			return target
		}
		return filepath.Join(base, target)
	}
	dotGit := filepath.Join(dir, ".git")
	gitDir := cmp.Or(follow(dir, dotGit, "gitdir:"), dotGit)
	if !StampOf(filepath.Join(gitDir, "HEAD")).Regular {
		return nil
	}
	return &repository{dir: dir, gitDir: gitDir, commonDir: cmp.Or(follow(gitDir, filepath.Join(gitDir, "commondir"), ""), gitDir)}
}

func (r *repository) isWorktree() bool { return r.gitDir != r.commonDir }

func (r *repository) globalIgnoreFile(ctx context.Context) string {
	if out, err := Git(ctx, r.dir, "config", "--path", "core.excludesFile").Output(); err == nil {
		return strings.TrimSpace(string(out))
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
}

// tracks reports whether git tracks a path or, for a folder, anything in it.
// Where git is missing or refuses the repository, nothing is tracked.
func (r *repository) tracks(rel string, folder bool) bool {
	if r == nil {
		return false
	}
	if _, found := slices.BinarySearch(r.tracked, rel); found || !folder {
		return found
	}
	i, _ := slices.BinarySearch(r.tracked, rel+"/")
	return i < len(r.tracked) && strings.HasPrefix(r.tracked[i], rel+"/")
}

// An indexEntry is a path that git tracks.
type indexEntry struct {
	name      string
	submodule bool
	skipped   bool // git does not expect it on disk, as in a sparse checkout
}

// readIndex lists what git tracks below dir, relative to it.
func readIndex(ctx context.Context, dir string) (entries []indexEntry, err error) {
	top, _, _ := GitFolders(dir)
	out, err := Git(ctx, dir, "--work-tree="+top, "ls-files", "-z", "-t", "--stage").Output()
	for record := range strings.SplitSeq(string(out), "\x00") {
		if facts, name, ok := strings.Cut(record, "\t"); ok {
			entries = append(entries, indexEntry{name, strings.HasPrefix(facts[2:], submoduleMode), facts[0] == 'S'})
		}
	}
	return entries, err
}
