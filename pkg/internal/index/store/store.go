// Package store keeps a project's cached values in Badger. Anything in it can
// be rebuilt, so the answer to every kind of damage is that a value is missing.
//
// Badger trusts its files: given bad ones it may return an empty value, panic
// on a goroutine of its own, or end the process. So it only ever opens files
// that match the seal, a checksummed list that is written when a run of writes
// ends. Sealed files are never rewritten, and so a crash only loses the writes
// since the last seal. Each value has a checksum of its own as well.
//
// Badger is opened on demand, for reading unless there is something to write,
// and closed when idle, which gives its memory back.
//
// Blind spots: a table file that is damaged in the seconds while Badger has it
// open, and a disk that another program fills between the check for room and
// the write.
package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/notice"
)

const (
	// maxValueBytes keeps a value within one value log.
	maxValueBytes = 60 << 20
	checksumBytes = 8
)

// ErrMissing is wrapped by the error for a value that was never stored, or
// that did not survive.
var ErrMissing = errors.New("not in the store")

// A Loss says why a store that had content started again empty.
type Loss string

// The causes of a Loss.
const (
	LossDamage Loss = "damaged"
	LossFormat Loss = "older-format"
)

// A Store maps keys to values. It is safe for concurrent use.
type Store struct {
	dir       string // Badger's files, in a folder named for their format
	lock      *flock.Flock
	freeBytes func(dir string) (int64, error)

	// mu is shared by those who use db, and held alone to open or close it.
	mu       sync.RWMutex
	db       *badger.DB // nil while idle
	writable bool
	closed   bool
	seal     seal
	loss     Loss
	idle     *time.Timer

	broken  atomic.Bool  // db panicked or lost its files, and may hold locks that Close would wait for
	used    atomic.Bool  // since the idle timer last fired
	written atomic.Int64 // bytes since db was opened
	read    atomic.Int64
}

// Open takes the store in dir for this process, and makes it if need be. Other
// files in dir are left alone. The error has the code "store-busy" if another
// process has the store.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, Unwritable(dir, err)
	}
	s := &Store{dir: filepath.Join(dir, formatFolder), lock: flock.New(filepath.Join(dir, "store.lock")), freeBytes: freeBytes}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, Unwritable(dir, err)
	}
	if !locked {
		return nil, notice.Failed("store-busy", "another process is using the index in "+dir, `Wait for it to finish, or run "jatlas stop".`)
	}
	siblings, _ := os.ReadDir(dir) // what cannot be listed only wastes room
	for _, sibling := range siblings {
		if name := sibling.Name(); strings.HasPrefix(name, folderPrefix) && name != formatFolder {
			_ = os.RemoveAll(filepath.Join(dir, name))
			if !strings.HasSuffix(name, asideSuffix) {
				s.loss = LossFormat
			}
		}
	}
	if err := s.restore(); err != nil {
		_ = s.lock.Unlock()
		return nil, err
	}
	return s, nil
}

// Close seals what was written and lets other processes have the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	return errors.Join(s.release(), s.lock.Unlock())
}

// Get returns a copy of the value under key, exactly as it was put.
func (s *Store) Get(key string) (value []byte, err error) {
	found := false
	err = s.use(false, func(db *badger.DB) error {
		err := catchPanics(func() error {
			return db.View(func(txn *badger.Txn) (err error) {
				item, err := txn.Get([]byte(key))
				if err == nil {
					value, err = item.ValueCopy(nil)
				}
				return err
			})
		})
		if found = err == nil; errors.Is(err, errPanicked) {
			s.broken.Store(true)
		}
		if found {
			s.read.Add(int64(len(value)) + mappedAround)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	value, sound := unframe(key, value)
	if !found || !sound {
		return nil, fmt.Errorf("%q is %w", key, ErrMissing)
	}
	return value, nil
}

// GetAll returns the values whose keys start with prefix, in order, at a far lower cost than Get
// has for each. It leaves out any that cannot be read.
func (s *Store) GetAll(prefix string) (entries []Entry) {
	_ = s.use(false, func(db *badger.DB) error {
		err := eachItem(db, prefix, func(item *badger.Item) error {
			key := string(item.Key())
			stored, err := item.ValueCopy(nil)
			if value, sound := unframe(key, stored); err == nil && sound {
				entries = append(entries, Entry{key, value})
				s.read.Add(int64(len(stored)))
			}
			return nil
		})
		if errors.Is(err, errPanicked) {
			s.broken.Store(true)
		}
		return nil
	})
	return entries
}

// unframe takes the checksum off a stored value, and reports whether it was right.
func unframe(key string, stored []byte) (value []byte, sound bool) {
	end := len(stored) - checksumBytes
	if end < 0 {
		return nil, false
	}
	return stored[:end:end], binary.LittleEndian.Uint64(stored[end:]) == checksum(key, stored[:end])
}

// Put stores a value of up to 60 MB. Few large values cost far less than many
// small ones. The value outlives a crash once the store has been idle for some
// seconds, and after Close.
func (s *Store) Put(key string, value []byte) error { return s.PutAll(Entry{key, value}) }

// An Entry is a value with its key.
type Entry struct {
	Key   string
	Value []byte
}

// framings holds the buffers in which values get their checksums. Badger has copied
// a value by the end of its transaction.
var framings = sync.Pool{New: func() any { return new([]byte) }}

// PutAll is Put for a few values, in one transaction.
func (s *Store) PutAll(entries ...Entry) error {
	size := 0
	for _, e := range entries {
		if len(e.Value) > maxValueBytes {
			return fmt.Errorf("the value for %q has %d MB, and the store takes at most %d MB", e.Key, len(e.Value)>>20, maxValueBytes>>20)
		}
		size += len(e.Key) + len(e.Value) + checksumBytes
	}
	buffer := framings.Get().(*[]byte)
	defer framings.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], size)
	return s.write(int64(size), func(db *badger.DB) error {
		return db.Update(func(txn *badger.Txn) error {
			free := *buffer
			for _, e := range entries {
				framed := binary.LittleEndian.AppendUint64(append(free, e.Value...), checksum(e.Key, e.Value))
				if err := txn.Set([]byte(e.Key), framed); err != nil {
					return err
				}
				free = framed[len(framed):]
			}
			return nil
		})
	})
}

// Delete removes values. Their room comes back when enough is to be gained.
func (s *Store) Delete(keys ...string) error {
	if len(keys) == 0 {
		return nil
	}
	return s.write(int64(len(keys)*len(keys[0])), func(db *badger.DB) error {
		batch := db.NewWriteBatch()
		defer batch.Cancel()
		for _, key := range keys {
			if err := batch.Delete([]byte(key)); err != nil {
				return err
			}
		}
		return batch.Flush()
	})
}

// Keys returns the keys that start with prefix, in order.
func (s *Store) Keys(prefix string) (keys []string, err error) {
	err = s.use(false, func(db *badger.DB) error {
		return eachItem(db, prefix, func(item *badger.Item) error {
			keys = append(keys, string(item.Key()))
			return nil
		})
	})
	return keys, err
}

// Flush seals what was written, and gives back the room of what was deleted or
// replaced if that is much.
func (s *Store) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.release()
}

// Size returns about how many bytes the store takes on disk.
func (s *Store) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.seal.size() + s.written.Load()
}

// Loss returns why the store last lost its content in this process, or "".
func (s *Store) Loss() Loss {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.loss
}

func (s *Store) write(size int64, change func(*badger.DB) error) error {
	err := checkRoom(s.freeBytes, filepath.Dir(s.dir), size)
	if errors.Is(err, fs.ErrNotExist) {
		// The cache was deleted under us. Flush notices, and use starts again.
		err = s.Flush()
	}
	if err != nil {
		return err
	}
	return s.use(true, func(db *badger.DB) error {
		s.written.Add(size)
		if err := change(db); err != nil {
			err = s.writeFailure(err)
			if IsDeleted(err) {
				s.broken.Store(true) // Badger would end the process at its next write.
			}
			return err
		}
		return nil
	})
}

// checksum covers the key too, so that one value cannot pass for another.
func checksum(key string, value []byte) uint64 {
	return xxh3.HashSeed(value, xxh3.HashString(key))
}

func eachItem(db *badger.DB, prefix string, visit func(*badger.Item) error) error {
	return catchPanics(func() error {
		return db.View(func(txn *badger.Txn) error {
			items := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix)})
			defer items.Close()
			for items.Rewind(); items.Valid(); items.Next() {
				if err := visit(items.Item()); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

var errPanicked = errors.New("the store is damaged")

// catchPanics turns Badger's panics into errors, and with them the fault of reading
// a mapped file that has been cut short.
func catchPanics(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errPanicked, cause)
		}
	}()
	return read()
}
