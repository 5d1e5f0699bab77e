package checkout

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"jatlas/internal/parallel"
	"jatlas/pkg/internal/notice"
)

// Options say what a scan covers and where it is remembered.
type Options struct {
	// Exclude lists absolute folders that are never entered, such as JATLAS_HOME.
	Exclude []string
	// Cache is a file that carries stamps from one process to the next. It is
	// read when there is no previous tree and written when a stamp has moved.
	// A missing, damaged or unwritable one costs only time. "" is none.
	Cache string
	// Only, if not nil, restricts the scan to these files and folders, which
	// may be absolute or lie above the root, and need not exist. No ignore rule
	// applies to them, and the tree spells them as they are given.
	Only []string
}

// scanState is what a scan saw, kept so that the next one can see less.
type scanState struct {
	scope    string  // the root and options that it holds for
	watches  []watch // what the list of entries depends on
	entries  []entry // sorted by path
	ignored  []string
	unlisted []string // folders that could not be read
	absent   []string
	refusal  string
}

// A watch is a folder, an ignore file or git's index.
type watch struct {
	path  string // absolute
	stamp Stamp
	// digest covers a folder's names or a file's content, so that a moved stamp
	// alone, as an editor's save by rename causes, forces no new walk.
	digest Hash
}

type entry struct {
	File
	stamp Stamp
	state entryState
}

type entryState byte

const (
	absent entryState = iota // a dangling link, or no regular file
	present
	unreadable
)

// Scan returns the files below root as they are now. It returns previous
// itself, which may be nil, if nothing differs from it.
func Scan(ctx context.Context, root string, previous *Tree, opts Options) (*Tree, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if !StampOf(root).Folder {
		return nil, notice.Bad("no-project", fmt.Sprintf("the project folder %s does not exist", root), "Name the project with --project.")
	}
	var old *scanState
	if previous != nil && previous.root == root {
		old = previous.scanState.Load()
	} else {
		previous, old = nil, loadScanState(opts.Cache)
	}
	began := time.Now()
	scope := fmt.Sprintf("%q %q %t %q", root, opts.Exclude, opts.Only == nil, opts.Only)
	next, holds := *old, old.scope == scope && old.refusal == "" // no watch would see a refusal end
	var unverified []unverifiedEntry
	if holds {
		var rechecked sync.WaitGroup
		rechecked.Go(func() { next.watches, holds = recheck(old.watches, began) })
		unverified = findUnverified(root, old.entries)
		rechecked.Wait()
	}
	if !holds {
		if next, err = walk(ctx, root, opts, began); err != nil {
			return nil, err
		}
		next.scope = scope
		if strings.HasPrefix(old.scope, fmt.Sprintf("%q", root)) {
			inherit(next.entries, old.entries)
		}
		unverified = findUnverified(root, next.entries)
	}
	entries, moved, err := reread(ctx, root, next.entries, unverified, began)
	if err != nil {
		return nil, err
	}
	next.entries = entries
	if holds && !moved && slices.Equal(next.watches, old.watches) {
		if previous != nil {
			return previous, nil
		}
		return newTree(root, opts.Exclude, old), nil
	}
	next.save(opts.Cache)
	tree := newTree(root, opts.Exclude, &next)
	if previous != nil && tree.fingerprint == previous.fingerprint &&
		slices.Equal(tree.ignored, previous.ignored) && slices.Equal(tree.unreadable, previous.unreadable) &&
		slices.Equal(tree.absent, previous.absent) && tree.refusal == previous.refusal {
		previous.scanState.Store(&next)
		return previous, nil
	}
	return tree, nil
}

// recheck reports whether a walk would find the same names again, and if so
// returns the watches with their present stamps.
func recheck(watches []watch, began time.Time) ([]watch, bool) {
	watches = slices.Clone(watches)
	for i, w := range watches {
		if StampOf(w.path).VouchesFor(w.stamp) {
			continue
		}
		if watches[i], _, _ = observe(w.path, began); watches[i].digest != w.digest {
			return nil, false
		}
	}
	return watches, true
}

// observe makes a watch, and returns the names that it covers if it is on a folder.
func observe(abs string, began time.Time) (watch, []os.DirEntry, error) {
	now := StampOf(abs)
	w := watch{path: abs, stamp: now.SettledBy(began)}
	if now.Regular {
		w.digest, _, _ = hashFile(abs)
	}
	if !now.Folder {
		return w, nil, nil
	}
	names, err := os.ReadDir(abs)
	if err != nil {
		return w, nil, err
	}
	sum := xxh3.New()
	for _, name := range names {
		_, _ = sum.WriteString(name.Name())
		_, _ = sum.Write(binary.LittleEndian.AppendUint32([]byte{0}, uint32(name.Type())))
		if name.Type()&os.ModeSymlink != 0 {
			target, _ := os.Readlink(filepath.Join(abs, name.Name()))
			_, _ = sum.WriteString(target)
		}
	}
	w.digest = sum.Sum128().Bytes()
	return w, names, nil
}

// inherit gives freshly listed entries what was known of them.
func inherit(entries, old []entry) {
	for i := range entries {
		for len(old) > 0 && old[0].Path < entries[i].Path {
			old = old[1:]
		}
		if len(old) > 0 && old[0].Path == entries[i].Path {
			entries[i] = old[0]
		}
	}
}

// An unverifiedEntry is an entry whose stamp does not vouch for it.
type unverifiedEntry struct {
	at  int
	now Stamp
}

// findUnverified stats every entry, which is most of the time of a small question.
func findUnverified(root string, entries []entry) []unverifiedEntry {
	const batch = 128
	found := make([][]unverifiedEntry, (len(entries)+batch-1)/batch)
	parallel.Each(len(found), 1, func(b int) {
		files := stamper{root: root}
		defer files.close()
		for i := b * batch; i < min((b+1)*batch, len(entries)); i++ {
			if now := files.stamp(entries[i].Path); !now.VouchesFor(entries[i].stamp) {
				found[b] = append(found[b], unverifiedEntry{i, now})
			}
		}
	})
	return slices.Concat(found...)
}

// reread reads the unverified entries, and reports whether any differs from its entry. It
// leaves its arguments as they were.
func reread(ctx context.Context, root string, entries []entry, unverified []unverifiedEntry, began time.Time) ([]entry, bool, error) {
	if len(unverified) == 0 {
		return entries, false, nil
	}
	next := slices.Clone(entries)
	parallel.Each(len(unverified), 1, func(i int) {
		if s := unverified[i]; ctx.Err() == nil {
			next[s.at] = read(root, entries[s.at].Path, s.now.SettledBy(began))
		}
	})
	return next, slices.ContainsFunc(unverified, func(s unverifiedEntry) bool { return next[s.at] != entries[s.at] }), ctx.Err()
}

func read(root, rel string, now Stamp) entry {
	e := entry{File: File{Path: rel}, stamp: now}
	if !now.Regular {
		return e
	}
	if isOpaque(rel, now.Size) {
		e.state, e.Size, e.Opaque = present, now.Size, true
		binary.LittleEndian.PutUint64(e.Hash[:], uint64(now.Size))
		return e
	}
	var err error
	switch e.Hash, e.Size, err = hashFile(locate(root, rel)); {
	case err == nil:
		e.state = present
	case !os.IsNotExist(err):
		e.state, e.stamp.Settled = unreadable, false
	}
	return e
}

// opaqueSize is the size past which only files that can alter an answer are read.
const opaqueSize = 1 << 20

func isOpaque(rel string, size int64) bool {
	if size <= opaqueSize {
		return false
	}
	switch strings.ToLower(path.Ext(rel)) {
	case ".java", ".kt", ".groovy", ".scala", ".class", ".jar", ".aar", ".pom", ".gradle", ".kts", ".toml", ".properties":
		return false
	case ".xml", ".json", ".yml", ".yaml", ".zip": // as likely data as settings or a library
		return size > 32*opaqueSize
	}
	return true
}

func hashFile(abs string) (Hash, int64, error) {
	f, err := os.Open(abs)
	if err != nil {
		return Hash{}, 0, err
	}
	defer f.Close()
	var (
		sum    xxh3.Hasher
		buffer [16 << 10]byte
		size   int64
	)
	for {
		n, err := f.Read(buffer[:])
		_, _ = sum.Write(buffer[:n])
		size += int64(n)
		if err == io.EOF {
			return sum.Sum128().Bytes(), size, nil
		} else if err != nil {
			return Hash{}, 0, err
		}
	}
}

// Sum returns the Hash that a file with this content has.
func Sum(content []byte) Hash { return xxh3.Hash128(content).Bytes() }

// locate is filepath.Join without the cleaning, which costs as much as a stat.
func locate(root, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return root + string(filepath.Separator) + path
}
