// Package checkout finds a project's root and says what its files hold now. It
// only ever reads the checkout.
//
// A Tree lists the files that git tracks or does not ignore, with a hash of
// each. Ignore files are honoured without git too, and never hide a Java source
// below src/*/java, which the build would compile all the same. Symbolic links
// are followed, except those that lead back up. A git worktree nested in the
// checkout is another checkout, and is left out.
//
// A stamp is a file's size, mtime, ctime and inode. A file or folder whose
// stamp is unchanged is not read again, unless the stamp was so recent when it
// was taken that a second write could have left it as it was.
//
// Blind spots: a large file of a kind that no answer draws on is known by its
// size alone, and Windows has no ctime, so an edit there that restores both
// size and mtime is missed.
package checkout

import (
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/config"
)

// A Hash identifies content.
type Hash [16]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// A File is one file of a Tree.
type File struct {
	Path string // relative to the root, with slashes
	Size int64
	Hash Hash
	// Opaque marks a large file that was not read. Its Hash covers only its size.
	Opaque bool
}

// A Tree is the content of a checkout at one moment. It is immutable and safe
// for concurrent use. The slices that its methods return must not be changed.
type Tree struct {
	root        string
	excluded    []string
	files       []File
	ignored     []string
	unreadable  []string
	absent      []string
	refusal     string
	fingerprint Hash
	staged      map[string]string // see With
	// scanState is no part of the tree's value: it is replaced when stamps move
	// and content does not.
	scanState atomic.Pointer[scanState]
}

func newTree(root string, excluded []string, e *scanState) *Tree {
	t := &Tree{root: root, excluded: excluded, ignored: e.ignored, absent: e.absent, refusal: e.refusal, unreadable: slices.Clone(e.unlisted), files: make([]File, 0, len(e.entries))}
	sum := xxh3.New()
	for i := range e.entries {
		switch entry := &e.entries[i]; entry.state {
		case present:
			t.files = append(t.files, entry.File)
			_, _ = sum.WriteString(entry.Path)
			_, _ = sum.WriteString("\x00")
			_, _ = sum.Write(entry.Hash[:])
		case unreadable:
			t.unreadable = append(t.unreadable, entry.Path)
		}
	}
	t.fingerprint = sum.Sum128().Bytes()
	t.scanState.Store(e)
	return t
}

// Root returns the absolute path of the folder that was scanned.
func (t *Tree) Root() string { return t.root }

// Abs returns where a path of the tree is on disk.
func (t *Tree) Abs(path string) string {
	if abs := t.staged[path]; abs != "" {
		return abs
	}
	return filepath.Clean(locate(t.root, path))
}

// Files returns the files, sorted by path. A nil Tree has none.
func (t *Tree) Files() []File {
	if t == nil {
		return nil
	}
	return t.files
}

// Lookup returns the file with the given path.
func (t *Tree) Lookup(path string) (File, bool) {
	if i, ok := Search(t.Files(), path); ok {
		return t.files[i], true
	}
	return File{}, false
}

// Under returns the files below a folder, at any depth. The root is "" or ".".
func (t *Tree) Under(dir string) []File { return Under(t.Files(), dir) }

// Ignored returns the sorted paths at which ignore rules stopped the scan. A
// folder ends in a slash, and its contents are not listed.
func (t *Tree) Ignored() []string { return t.ignored }

// Excludes reports whether a path lies in a folder that the scan was told not
// to enter, other than one that holds the root.
func (t *Tree) Excludes(path string) bool {
	return slices.ContainsFunc(t.excluded, func(dir string) bool {
		dir = config.RealPath(dir)
		return HoldsAbs(dir, t.Abs(path)) && !HoldsAbs(dir, t.root)
	})
}

// Unreadable returns the files and folders that exist but could not be read.
func (t *Tree) Unreadable() []string { return t.unreadable }

// Fingerprint identifies the paths and contents of all files. It does not
// depend on the root or on any time.
func (t *Tree) Fingerprint() Hash { return t.fingerprint }

// Changes are the differences between two trees, each sorted by path.
type Changes struct {
	Added, Modified []File // as they are now
	Removed         []File // as they were
}

// Diff compares two trees. Either may be nil, which is empty.
func Diff(before, after *Tree) Changes {
	if before == after {
		return Changes{}
	}
	return DiffFiles(before.Files(), after.Files())
}

// DiffFiles compares two lists that are sorted by path.
func DiffFiles(before, after []File) Changes {
	var c Changes
	for len(before) > 0 && len(after) > 0 {
		switch order := strings.Compare(before[0].Path, after[0].Path); {
		case order < 0:
			c.Removed, before = append(c.Removed, before[0]), before[1:]
		case order > 0:
			c.Added, after = append(c.Added, after[0]), after[1:]
		default:
			if before[0].Hash != after[0].Hash {
				c.Modified = append(c.Modified, after[0])
			}
			before, after = before[1:], after[1:]
		}
	}
	c.Removed, c.Added = append(c.Removed, before...), append(c.Added, after...)
	return c
}
