package store

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
)

const (
	folderPrefix = "badger-"
	// formatFolder must change with badgerOptions, the seal or the framing of
	// values. Badger ends the process over some changes of options.
	formatFolder = folderPrefix + "1"
	asideSuffix  = ".aside"

	idleTime = 3 * time.Second
	// maxMappedBytes bounds the value-log pages that count as our memory.
	maxMappedBytes = 128 << 20
	// mappedAround is what a kernel maps beside the page that is read. Reads may map twice
	// maxMappedBytes, since they come with none of a writer's buffers.
	mappedAround = 64 << 10
)

func badgerOptions(dir string, writable bool) badger.Options {
	o := badger.DefaultOptions(dir)
	o.ReadOnly, o.BypassLockGuard = !writable, true
	o.Logger, o.MetricsEnabled, o.DetectConflicts = nil, false, false
	o.MemTableSize, o.NumMemtables, o.ValueLogFileSize = 8<<20, 2, 64<<20
	o.Compression, o.BlockCacheSize = options.None, 0
	// Tables are checksummed at every open, so they hold little more than keys.
	o.ValueThreshold = 256
	o.VerifyValueChecksum, o.ChecksumVerificationMode = true, options.OnBlockRead
	// Badger's compaction would delete sealed files, and never runs in a short
	// process anyway. See compact.
	o.NumCompactors, o.NumLevelZeroTablesStall = 0, math.MaxInt32
	return o
}

var errClosed = errors.New("the store is closed")

// use runs do while Badger is open. An empty store is not opened for reading,
// and then do does not run.
func (s *Store) use(write bool, do func(*badger.DB) error) error {
	s.used.Store(true)
	s.mu.RLock()
	if s.serves(write) {
		defer s.mu.RUnlock()
		return do(s.db)
	}
	s.mu.RUnlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	if !s.serves(write) {
		if err := s.reopen(write); err != nil || s.db == nil {
			return err
		}
	}
	return do(s.db)
}

func (s *Store) serves(write bool) bool {
	return s.db != nil && !s.closed && !s.broken.Load() && (s.writable || !write) &&
		s.written.Load()+s.read.Load()/2 < maxMappedBytes
}

func (s *Store) reopen(write bool) error {
	if err := s.release(); err != nil {
		if s.db != nil && !write {
			return nil // a full disk kept it open, and it can still be read
		}
		return err
	}
	if err := s.restore(); err != nil {
		return err
	}
	err := s.openBadger(write)
	if err != nil && len(s.seal.Files) > 0 && !isEnvironmental(err) {
		if err = s.discard(); err == nil {
			err = s.openBadger(write)
		}
	}
	if err != nil {
		return s.writeFailure(err)
	}
	if s.db != nil {
		s.idle = time.AfterFunc(idleTime, s.releaseIfIdle)
	}
	return nil
}

func (s *Store) openBadger(write bool) error {
	if !write && len(s.seal.Files) == 0 {
		return nil
	}
	return catchPanics(func() error {
		if write {
			if err := probe(s.dir); err != nil {
				return err
			}
		}
		db, err := badger.Open(badgerOptions(s.dir, write))
		if err == nil {
			s.db, s.writable = db, write
		}
		return err
	})
}

// probe makes dir and proves that files can be made in it, since Badger ends
// the process if its discard file cannot be.
func probe(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	path := filepath.Join(dir, "PROBE")
	return errors.Join(os.WriteFile(path, nil, 0o600), os.Remove(path))
}

func (s *Store) releaseIfIdle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil && !s.closed && (s.used.Swap(false) || s.release() != nil && s.db != nil) {
		s.idle.Reset(idleTime)
	}
}

// release closes Badger, and seals what it wrote. If there is no room for its
// last table, which it would retry for ever, Badger stays open.
func (s *Store) release() error {
	if s.db == nil {
		return nil
	}
	if s.broken.Swap(false) {
		s.forgetBadger()
		return s.discard()
	}
	deleted := s.writable && !exists(filepath.Join(s.dir, badger.ManifestFilename))
	if deleted {
		if err := probe(s.dir); err != nil {
			return s.writeFailure(err)
		}
	}
	live := s.seal.Live
	if s.writable {
		if err := checkRoom(s.freeBytes, s.dir, -reserveBytes/2); err != nil {
			return err
		}
		live = liveBytes(s.db)
	}
	err := s.db.Close()
	s.forgetBadger()
	switch {
	case deleted:
		return s.discard()
	case !s.writable:
		return nil
	case err == nil:
		s.seal, err = writeSeal(s.dir, live)
	}
	if err != nil {
		return s.writeFailure(err)
	}
	if s.seal.wasteful() {
		s.compact()
	}
	return nil
}

func (s *Store) forgetBadger() {
	s.idle.Stop()
	s.db = nil
	s.written.Store(0)
	s.read.Store(0)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
