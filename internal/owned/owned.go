// Package owned holds the proof that jatlas made a folder. JATLAS_HOME can be
// any folder, so a place in it proves nothing.
//
// [Claim] a folder before writing in it, and delete it with [Remove]. All that
// a claimed folder holds is jatlas's own, but not what its links lead to.
package owned

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// MarkName is the file that a claimed folder holds. Its content is only for
// people, so that damage to the cache cannot take the proof away.
const MarkName = ".made-by-jatlas"

// ErrForeign is wrapped by the error for a path that holds something else.
var ErrForeign = errors.New("was not made by jatlas")

// Foreign returns the error for a path that jatlas needs and may not take.
func Foreign(path string) error { return fmt.Errorf("%s is in the way, and %w", path, ErrForeign) }

// Is reports whether dir is a claimed folder. A link to one is not.
func Is(dir string) bool { return IsFolder(dir) && IsFile(filepath.Join(dir, MarkName)) }

// IsFolder reports whether path is a folder, and no link.
func IsFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether path is a regular file, and no link.
func IsFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// Claim makes dir, private to the user, unless jatlas has already done so. It
// takes an empty folder, and refuses anything else with [ErrForeign]. Several
// processes may claim one folder at once.
func Claim(dir string) error {
	if _, err := os.Lstat(dir); err == nil && !IsFolder(dir) {
		return Foreign(dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) > 0 && !Is(dir) {
		return Foreign(dir)
	}
	return Mark(dir)
}

// Mark claims a folder that the caller knows, by other proof, to be jatlas's.
func Mark(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, MarkName), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString("jatlas made this folder, and may delete it. Keep nothing of your own here.\n")
	return errors.Join(err, file.Close())
}

// Remove deletes a claimed folder, and returns the size of its files. It refuses
// anything else that exists with [ErrForeign]. The mark goes last, so that a
// removal that is cut short can be finished.
func Remove(dir string) (freed int64, err error) {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if !Is(dir) {
		return 0, Foreign(dir)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != MarkName {
			size, removeErr := RemoveProven(filepath.Join(dir, entry.Name()))
			freed, err = freed+size, errors.Join(err, removeErr)
		}
	}
	if err != nil {
		return freed, err
	}
	return freed, os.RemoveAll(dir)
}

// RemoveProven deletes a file or tree that the caller knows, by other proof, to
// be jatlas's, and returns the size of its files. It follows no link.
func RemoveProven(path string) (freed int64, err error) {
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // RemoveAll reports it.
		}
		if entry.IsDir() {
			_ = os.Chmod(path, 0o700) // Build tools make read-only folders.
		} else if info, err := entry.Info(); err == nil {
			freed += info.Size()
		}
		return nil
	})
	return freed, os.RemoveAll(path)
}
