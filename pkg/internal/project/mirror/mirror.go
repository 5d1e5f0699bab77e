// Package mirror keeps a private copy of a build's files, for tools that write
// where they read.
//
// A file's place in the mirror is its absolute path below the mirror's folder,
// so whatever lies above or beside the project keeps its relative position.
// Files are real copies, never links. The mirror tracks only what it copied:
// what tools add stays until Reset.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"jatlas/pkg/internal/project/checkout"
)

// A Mirror is the copy of one project. The methods that only map paths are safe
// for concurrent use.
type Mirror struct {
	root     string // the project
	base     string // stands for the top of the file system
	manifest string
	copies   map[string]record // by path; nil until loaded
	unsaved  bool              // copies were replaced since the manifest was written
}

// A record describes one copy. Hash is that of the original.
type record struct {
	Hash        checkout.Hash
	Size, Mtime int64
}

// New returns the mirror of the project at root that is kept in dir. Both are
// absolute, and dir has no link in it, since tools report real paths.
func New(root, dir string) *Mirror {
	return &Mirror{root: root, base: filepath.Join(dir, "mirror"), manifest: filepath.Join(dir, "mirror.manifest")}
}

// Root returns the project that is mirrored.
func (m *Mirror) Root() string { return m.root }

// Base returns the folder that holds the whole mirror.
func (m *Mirror) Base() string { return m.base }

// Path returns the place in the mirror of a slash path relative to the project.
func (m *Mirror) Path(rel string) string {
	return m.place(filepath.Join(m.root, filepath.FromSlash(rel)))
}

func (m *Mirror) place(abs string) string {
	return filepath.Join(m.base, abs[len(filepath.VolumeName(abs)):])
}

// Rel is the inverse of Path. It reports false for a path outside the mirror.
func (m *Mirror) Rel(abs string) (string, bool) {
	if !checkout.HoldsAbs(m.base, abs) {
		return "", false
	}
	rel, err := filepath.Rel(m.Path("."), abs)
	return filepath.ToSlash(rel), err == nil
}

// Scrub rewrites the mirror's paths in a tool's message as the user's own.
func (m *Mirror) Scrub(message string) string {
	var pairs, above []string
	asURL := func(path string) string { return (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() }
	for _, spell := range []func(string) string{filepath.Clean, filepath.ToSlash, asURL} {
		root := spell(m.Path("."))
		pairs = append(pairs, root+"/", "", root+`\`, "")
		above = append(above, spell(m.base), filepath.VolumeName(m.root))
	}
	return strings.NewReplacer(append(pairs, above...)...).Replace(message)
}

// Reset empties the mirror.
func (m *Mirror) Reset() error {
	m.copies, m.unsaved = map[string]record{}, false
	if err := errors.Join(os.RemoveAll(m.manifest), os.RemoveAll(m.base)); err != nil {
		return err
	}
	if err := os.MkdirAll(m.Path("."), 0o700); err != nil {
		return err
	}
	return m.save()
}

// Empty reports whether the mirror knows of no copy.
func (m *Mirror) Empty() bool { return !m.load() || len(m.copies) == 0 }

// Recheck reports whether the mirror knows what it holds. One that does not must be Reset.
// The next Sync makes the copies again that a tool has changed.
func (m *Mirror) Recheck() bool {
	if m.copies != nil && m.Flush() == nil {
		m.copies = nil
	}
	return m.load()
}

// IsCopy reports whether the mirror holds a file as Sync wrote it.
func (m *Mirror) IsCopy(rel string) bool {
	was, copied := m.copies[rel]
	if !copied {
		return false
	}
	info, err := os.Stat(m.Path(rel))
	return err == nil && info.Size() == was.Size && info.ModTime().UnixNano() == was.Mtime
}

// Write saves a file that exists only in the mirror, or that differs from its
// original. Its path must not be passed to Sync.
func (m *Mirror) Write(rel string, content []byte) error {
	if err := m.cutLinks(rel); err != nil {
		return err
	}
	_, err := write(m.Path(rel), content, 0o600)
	return err
}

// Lend saves a file that the next Sync removes, even after a crash.
func (m *Mirror) Lend(rel string, content []byte) error {
	m.copies[rel] = record{}
	if err := m.save(); err != nil {
		return err
	}
	return m.Write(rel, content)
}

// Changes lists what a Sync did, by path relative to the project.
type Changes struct {
	Written, Removed []string
	// Overtaken are files that no longer held what their hashes said.
	Overtaken []string
}

// Sync makes the mirror hold these files and no other copy. Each file's content
// passes through convert, if any, which is called concurrently. The changes are those
// that may have been made, even with an error.
func (m *Mirror) Sync(ctx context.Context, files []checkout.File, convert func(path string, content []byte) []byte) (Changes, error) {
	if !m.load() {
		return Changes{}, errors.New("the record of the mirror is lost")
	}
	var (
		changes Changes
		due     []checkout.File
		added   bool
	)
	wanted := make(map[string]bool, len(files))
	for _, file := range files {
		wanted[file.Path] = true
		if old, known := m.copies[file.Path]; old.Hash != file.Hash {
			due, added = append(due, file), added || !known
			changes.Written = append(changes.Written, file.Path)
			m.copies[file.Path] = record{}
		}
	}
	// A copy that a crash left unrecorded would never be removed.
	if added {
		if err := m.save(); err != nil {
			return changes, err
		}
	}
	for path := range m.copies {
		if !wanted[path] {
			changes.Removed = append(changes.Removed, path)
			if err := m.remove(path); err != nil {
				return changes, err
			}
		}
	}
	if len(due)+len(changes.Removed) == 0 {
		return changes, nil
	}
	for _, file := range due {
		if err := m.cutLinks(file.Path); err != nil {
			return changes, err
		}
	}
	records := make([]record, len(due))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range due {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				records[i], err = m.copy(file.Path, convert)
			}
			if file.Opaque && records[i].Size == file.Size {
				records[i].Hash = file.Hash // which covers only its size
			}
			return err
		})
	}
	err := group.Wait()
	for i, file := range due {
		if m.copies[file.Path] = records[i]; records[i].Hash != file.Hash {
			changes.Overtaken = append(changes.Overtaken, file.Path)
		}
	}
	// An edit need not rewrite the whole manifest: a replaced copy has a later
	// mtime than its old record, which load therefore does not believe.
	if err == nil && !added && len(changes.Removed)+len(changes.Overtaken) == 0 {
		m.unsaved = true
		return changes, nil
	}
	return changes, errors.Join(err, m.save())
}

// Flush spares the next process from copying the latest edits again.
func (m *Mirror) Flush() error {
	if !m.unsaved {
		return nil
	}
	return m.save()
}

func (m *Mirror) copy(rel string, convert func(string, []byte) []byte) (record, error) {
	original := filepath.Join(m.root, filepath.FromSlash(rel))
	info, statErr := os.Stat(original)
	content, readErr := os.ReadFile(original)
	if statErr != nil || readErr != nil { // gone since the scan, so the next scan will differ
		return record{}, os.RemoveAll(m.Path(rel))
	}
	hash := checkout.Sum(content)
	if convert != nil {
		content = convert(rel, content)
	}
	info, err := write(m.Path(rel), content, 0o600|info.Mode()&0o100)
	if err != nil {
		return record{}, fmt.Errorf("copying %s into the cache: %w", rel, err)
	}
	return record{Hash: hash, Size: info.Size(), Mtime: info.ModTime().UnixNano()}, nil
}

// cutLinks removes a link that a tool has left in place of a file's folder, or of
// one above it. Through it, a write or a removal could leave the mirror.
func (m *Mirror) cutLinks(rel string) error {
	path := filepath.Dir(m.base)
	for name := range strings.SplitSeq(strings.TrimPrefix(filepath.Dir(m.Path(rel)), path), string(filepath.Separator)) {
		if name == "" {
			continue
		}
		path = filepath.Join(path, name)
		if _, err := os.Readlink(path); err == nil {
			return os.Remove(path)
		}
	}
	return nil
}

// write gives a file that it replaces a clearly different mtime, since that is
// all that Eclipse compares, and on some systems only to the second.
func write(path string, content []byte, mode fs.FileMode) (fs.FileInfo, error) {
	old, err := os.Lstat(path)
	if err != nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	} else {
		err = os.RemoveAll(path) // A tool may have made it a link, soft or hard, to a file outside.
	}
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(path, content, mode); err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil || old == nil || info.ModTime().Unix() > old.ModTime().Unix() {
		return info, err
	}
	if err := os.Chtimes(path, time.Time{}, old.ModTime().Add(2*time.Second)); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

// remove also takes the folders that it empties, which would count as packages.
func (m *Mirror) remove(rel string) error {
	if err := m.cutLinks(rel); err != nil {
		return err
	}
	path := m.Path(rel)
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	delete(m.copies, rel)
	for dir := filepath.Dir(path); dir != m.Path(".") && dir != m.base && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// load reads the manifest once, and forgets the copies that have changed since.
func (m *Mirror) load() bool {
	if m.copies != nil {
		return true
	}
	var copies map[string]record
	if !Load(m.manifest, &copies) {
		return false
	}
	m.copies = copies
	for rel := range copies {
		if !m.IsCopy(rel) {
			copies[rel] = record{}
		}
	}
	return true
}

func (m *Mirror) save() error {
	m.unsaved = false
	return Save(m.manifest, m.copies)
}
