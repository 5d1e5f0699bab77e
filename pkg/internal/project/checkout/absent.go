package checkout

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// Absent returns the sorted paths that git tracks and did not check out: files
// that a sparse checkout leaves out, and submodules, which end in a slash.
func (t *Tree) Absent() []string { return t.absent }

// Refusal returns what git said if it would not list a repository's files, and
// else "". The tree may then lack files, and Absent does not know of them.
func (t *Tree) Refusal() string { return t.refusal }

// listTracked asks git what a repository holds. A machine with no git is no refusal.
func (w *walker) listTracked(repo *repository) {
	entries, err := readIndex(w.ctx, repo.dir)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		w.refusal = strings.Join(strings.Fields(string(exit.Stderr)+" ("+exit.Error()+")"), " ")
	}
	for _, entry := range entries {
		rel := path.Join(repo.rel, entry.name)
		repo.tracked = append(repo.tracked, rel)
		if entry.isAbsent(w.abs(rel)) {
			if entry.submodule {
				rel += "/"
			}
			w.absent = append(w.absent, rel)
		}
	}
	slices.Sort(repo.tracked)
}

// isAbsent reports whether git, rather than the user, left the entry's place empty.
func (e indexEntry) isAbsent(abs string) bool {
	switch {
	case e.submodule:
		names, _ := os.ReadDir(abs)
		return len(names) == 0
	case e.skipped:
		_, err := os.Lstat(abs)
		return err != nil
	}
	return false
}
