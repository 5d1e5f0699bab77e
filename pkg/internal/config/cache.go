package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/notice"
)

// Projects lists the project caches that bear proof that jatlas made them. Root
// is empty in one whose record of it is lost.
func (h Home) Projects() ([]ProjectCache, error) {
	entries, err := readFolder(h.projects())
	idForm := regexp.MustCompile(`^[a-z0-9]{1,12}-[0-9a-f]{12}$`)
	var caches []ProjectCache
	for _, entry := range entries {
		if !entry.IsDir() || !idForm.MatchString(entry.Name()) {
			continue
		}
		cache := ProjectCache{ID: entry.Name(), Dir: filepath.Join(h.projects(), entry.Name())}
		if root, err := os.ReadFile(cache.rootRecord()); err == nil && projectID(string(root)) == cache.ID {
			cache.Root = string(root)
		}
		// The first release left no mark, but a record whose hash is the folder's name.
		if cache.Root != "" || owned.Is(cache.Dir) {
			caches = append(caches, cache)
		}
	}
	return caches, err
}

// readFolder finds nothing where there is no folder.
func readFolder(dir string) ([]fs.DirEntry, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	return os.ReadDir(dir)
}

// parts are the entries of a project's cache that need no mark of their own.
// Any other folder in it is made with [owned.Claim].
func (p ProjectCache) parts() []string {
	return []string{p.Store(), p.Build(), p.Logs(), p.Run(), filepath.Join(p.Dir, "checkout"), filepath.Join(p.Dir, "trusted"), p.Builds(), p.Repository(), p.rootRecord()}
}

// Check refuses a cache that cannot be used without harm. It writes nothing.
// The folder needs no mark, since its name holds the hash of the project's path.
func (p ProjectCache) Check() error {
	if home := filepath.Dir(filepath.Dir(p.Dir)); home == p.Root {
		return notice.Failed("cache-unwritable", "JATLAS_HOME is the project's own folder, "+home, "Set JATLAS_HOME to a folder of its own.")
	}
	// jatlas makes no link here, and would write through one.
	paths := append([]string{p.Dir}, p.parts()...)
	for _, part := range p.parts() {
		entries, _ := os.ReadDir(part) // Using the part reports what matters.
		for _, entry := range entries {
			paths = append(paths, filepath.Join(part, entry.Name()))
		}
	}
	for _, path := range paths {
		if isLink(path) {
			return notice.Failed("cache-unwritable", "the link "+owned.Foreign(path).Error(), "Remove the link. To move the cache, set JATLAS_HOME.")
		}
	}
	return nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// Create makes the folder, private to the user, and records whose it is.
func (p ProjectCache) Create() error {
	if err := p.Check(); err != nil {
		return err
	}
	if root, err := os.ReadFile(p.rootRecord()); err == nil && string(root) == p.Root && owned.Is(p.Dir) {
		return nil
	}
	err := os.MkdirAll(p.Dir, 0o700)
	if err == nil {
		err = errors.Join(owned.Mark(p.Dir), os.WriteFile(p.rootRecord(), []byte(p.Root), 0o600))
	}
	if err != nil {
		return notice.Failed("cache-unwritable", "cannot write the cache: "+err.Error(), "Set JATLAS_HOME to a writable folder with free space.")
	}
	return nil
}

// Empty deletes all that jatlas put in the cache but Run, whose locks the caller
// holds, and returns its size. The proof goes last, so a failure can be retried.
func (p ProjectCache) Empty() (freed int64, err error) {
	entries, err := readFolder(p.Dir)
	for _, entry := range entries {
		path := filepath.Join(p.Dir, entry.Name())
		isOurs := slices.Contains(p.parts(), path) && !isLink(path) || owned.Is(path)
		if isOurs && path != p.Run() && path != p.rootRecord() {
			size, removeErr := owned.RemoveProven(path)
			freed, err = freed+size, errors.Join(err, removeErr)
		}
	}
	for _, path := range []string{p.rootRecord(), filepath.Join(p.Dir, owned.MarkName)} {
		if err == nil && owned.IsFile(path) {
			err = os.Remove(path)
		}
	}
	return freed, err
}

// EmptyShared deletes all that jatlas put in Shared, and returns its size. That
// is each claimed folder, and the files that are named by a hash or a version.
func (h Home) EmptyShared() (freed int64, err error) {
	ourFile := regexp.MustCompile(`^(jdk/([0-9a-f]{32}-[0-9a-f]+\.jdk(\.aside)?|build\.lock)|jdtls/1\.\d+/\d+\.index|maven-1\.57\.0/[^/]+\.jar)$`)
	// Only a folder that this empties is removed.
	var sweep func(rel string, depth int) (removed bool)
	sweep = func(rel string, depth int) (removed bool) {
		entries, _ := os.ReadDir(filepath.Join(h.Shared(), rel)) // What cannot be listed shows no proof.
		for _, entry := range entries {
			child := filepath.Join(rel, entry.Name())
			path := filepath.Join(h.Shared(), child)
			var size int64
			var removeErr error
			switch {
			case depth == 0 && owned.Is(path):
				size, removeErr = owned.Remove(path)
			case entry.Type().IsRegular() && ourFile.MatchString(filepath.ToSlash(child)):
				size, removeErr = owned.RemoveProven(path)
			case entry.IsDir() && depth < 2 && sweep(child, depth+1):
				_ = os.Remove(path) // It stays if it holds more.
			default:
				continue
			}
			freed, err, removed = freed+size, errors.Join(err, removeErr), true
		}
		return removed
	}
	if sweep("", 0) && owned.IsFolder(h.Shared()) {
		_ = os.Remove(h.Shared())
	}
	return freed, err
}
