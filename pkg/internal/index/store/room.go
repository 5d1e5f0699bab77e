package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"jatlas/pkg/internal/notice"
)

// reserveBytes stays free for Badger's memtables and its last table. It writes
// through mapped files, where a full disk is a fatal signal and not an error.
const reserveBytes = 48 << 20

func checkRoom(freeBytes func(string) (int64, error), dir string, need int64) error {
	free, err := freeBytes(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// A file system that cannot tell gets the benefit of the doubt.
	if err == nil && free < need+reserveBytes {
		return diskFull(fmt.Sprintf("the disk that holds the cache %s has only %d MB free", dir, free>>20))
	}
	return nil
}

func diskFull(message string) error {
	return notice.Failed("disk-full", message, `Free some space, run "jatlas clean --all", or set JATLAS_HOME to a folder on another disk.`)
}

// Unwritable returns the error that users see when a write to the cache fails.
func Unwritable(dir string, cause error) error {
	if errors.Is(cause, syscall.ENOSPC) {
		return diskFull("the disk that holds the cache " + dir + " is full")
	}
	return notice.Failed("cache-unwritable", fmt.Sprintf("cannot write the cache %s: %v", dir, cause),
		"Make that folder writable, or set JATLAS_HOME to one that is.")
}

const codeDeleted = "cache-deleted"

// IsDeleted reports whether err says that a store's files were deleted while
// it was writing. Asking again rebuilds them.
func IsDeleted(err error) bool {
	known, ok := errors.AsType[*notice.Error](err)
	return ok && known.Code == codeDeleted
}

// writeFailure explains why Badger's files could not be written. Badger often
// passes on only the text of a cause.
func (s *Store) writeFailure(cause error) error {
	if errors.Is(cause, fs.ErrNotExist) || strings.Contains(cause.Error(), syscall.ENOENT.Error()) || !exists(filepath.Dir(s.dir)) {
		return notice.Failed(codeDeleted, "the index in "+filepath.Dir(s.dir)+" was deleted while it was being written",
			`Ask again, which rebuilds it. "jatlas clean" deletes a cache safely.`)
	}
	return Unwritable(s.dir, cause)
}

// isEnvironmental reports whether a failure says nothing about the files' content.
func isEnvironmental(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) ||
		errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE)
}
