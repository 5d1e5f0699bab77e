package checkout

import (
	"slices"
	"strings"
)

// A Staged is a change to one file that has not been made in the checkout.
type Staged struct {
	// From is its present path.
	From string
	// File is what it would be, and Abs is where that content is kept. Without a Path,
	// the file would be deleted.
	File
	Abs string
}

// Restage returns a sorted list of files as it would be after the changes to any of them.
func Restage(files []File, changes []Staged) []File {
	after := slices.Clone(files)
	for _, change := range changes {
		if i, ok := Search(files, change.From); ok {
			after[i] = change.File
		}
	}
	after = slices.DeleteFunc(after, func(file File) bool { return file.Path == "" })
	slices.SortFunc(after, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return after
}

// With returns the tree as it would be after some changes. It cannot be scanned again.
func (t *Tree) With(changes []Staged) *Tree {
	next := &Tree{
		root: t.root, excluded: t.excluded, files: Restage(t.files, changes), staged: map[string]string{},
		ignored: t.ignored, unreadable: t.unreadable, absent: t.absent, refusal: t.refusal, fingerprint: t.fingerprint,
	}
	for _, change := range changes {
		next.staged[change.Path] = change.Abs
		next.fingerprint = Sum(slices.Concat(next.fingerprint[:], []byte(change.From+"\x00"+change.Path), change.Hash[:]))
	}
	return next
}
