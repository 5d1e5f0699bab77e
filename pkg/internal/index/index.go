// Package index turns classpath entries into segments, and keeps them current.
//
// An entry (a class folder, jar, war, Boot jar or folder of jars) expands to
// roots: the folders and jars that a class loader would search. A root is cut
// into units, and each unit's segment is stored under a key made from its
// content, so it is built once wherever and whenever that content turns up. A
// record remembers a root's units with the file stamps that vouch for them, so
// an unchanged jar costs one stat.
//
// Blind spots: the content of a jar's entry is known by its name, size and
// CRC-32. A change that leaves a file's size, times and inode alone is not seen.
package index

import (
	"context"
	"errors"
	"sync"
	"weak"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/notice"
)

// cacheBytes bounds the parts of segments that are held in memory.
const cacheBytes = 256 << 20

// An Entry is one element of a classpath.
type Entry struct {
	Path string // absolute
	Own  bool   // the project's code, not a library
	// Generation, if not empty, marks a compiler's output folder and changes
	// whenever the folder does. While it stays, the folder is not walked.
	Generation string
}

// Options adjust one request. The zero value is usable.
type Options struct {
	Release  int // the Java release that reads multi-release jars; 0 is the newest
	Threads  int // 0 is every core
	MaxJars  int // how many library jars are read, in classpath order; 0 is all
	Progress notice.Reporter
}

// Stats describe one Load.
type Stats struct {
	// Counts cover every class file that was read, with module-info files and the
	// versions in a multi-release jar that the release does not load.
	segment.Counts
	Units, ReusedUnits int
	// Rebuilt counts the other units by cause: "new", "changed", "damaged" or
	// "older-format".
	Rebuilt map[string]int
}

// An Index serves any number of classpaths from one store. It is safe for
// concurrent use.
type Index struct {
	store     *store.Store
	jdkDir    string
	cache     *segment.Cache
	watch     segment.Watch
	watchHash uint64
	packs     packs

	// building is held to write or delete units. A Load that finds nothing
	// changed does not wait for it.
	building   contextMutex
	jdkLoading contextMutex

	mu      sync.Mutex
	records map[origin]*record
	leftOut map[string]*Root
	// opened holds the units that a snapshot may still read.
	opened    map[weak.Pointer[segment.Segment]]unitKey
	diskUsage *diskUsage
	jdks      map[string]*JDK
}

// New returns the index that lives in a store, which must stay open while it is
// used. jdkDir is the folder for the JDKs' indexes, which all projects share.
// Units that were stored under another watch are built again.
func New(s *store.Store, jdkDir string, watch segment.Watch) *Index {
	return &Index{
		store: s, jdkDir: jdkDir, cache: segment.NewCache(cacheBytes), watch: watch, watchHash: watch.Hash(),
		building: make(contextMutex, 1), jdkLoading: make(contextMutex, 1),
		records: map[origin]*record{}, leftOut: map[string]*Root{},
		packs:  packs{exist: sync.OnceValue(func() bool { return readUsage(s).Packed })},
		opened: map[weak.Pointer[segment.Segment]]unitKey{}, jdks: map[string]*JDK{},
	}
}

// Close releases the JDKs' index files. The store is the caller's to close.
func (ix *Index) Close() (err error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	for _, jdk := range ix.jdks {
		err = errors.Join(err, jdk.file.Close())
	}
	clear(ix.jdks)
	return err
}

// A contextMutex is a mutex that can be waited for under a context.
type contextMutex chan struct{}

func (t contextMutex) lock(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t contextMutex) unlock() { <-t }
