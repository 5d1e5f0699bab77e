package store

import (
	"errors"
	"os"

	"github.com/dgraph-io/badger/v4"
)

const (
	// A store may waste half its live size and this much, before it is copied.
	slackBytes = 2 << 20
	// Each run of writes adds two files, which every later open pays for. A big
	// store is dearer to copy, and so may have more.
	slackFiles   = 32
	bytesForFile = 8 << 20
	// keyOverheadBytes is about what a table spends on a key beyond its text.
	keyOverheadBytes = 24
)

func liveBytes(db *badger.DB) (total int64) {
	// A failure can only make the total low, which brings the copy forward.
	_ = eachItem(db, "", func(item *badger.Item) error {
		total += item.EstimatedSize() + item.KeySize() + keyOverheadBytes
		return nil
	})
	return total
}

func (s seal) wasteful() bool {
	return s.size() > s.Live*3/2+slackBytes || int64(len(s.Files)) > slackFiles+s.Live/bytesForFile
}

// compact replaces the closed store by a copy of its live values. That is the
// one sure way to get Badger's room back. If it fails, the store stays as it is.
func (s *Store) compact() {
	aside := s.dir + asideSuffix
	defer os.RemoveAll(aside)
	if checkRoom(s.freeBytes, s.dir, s.seal.Live) != nil || os.RemoveAll(aside) != nil || probe(aside) != nil {
		return
	}
	for from := []byte{}; from != nil; {
		var err error
		if from, err = copyValues(s.dir, aside, from); err != nil {
			return
		}
	}
	fresh, err := writeSeal(aside, s.seal.Live)
	if err == nil && os.RemoveAll(s.dir) == nil && os.Rename(aside, s.dir) == nil {
		s.seal = fresh
	}
}

// copyValues copies from the given key on, until maxMappedBytes are in memory.
// It returns the key to go on from, or nil at the end.
func copyValues(fromDir, toDir string, start []byte) (next []byte, err error) {
	err = catchPanics(func() (err error) {
		from, err := badger.Open(badgerOptions(fromDir, false))
		if err != nil {
			return err
		}
		defer from.Close()
		to, err := badger.Open(badgerOptions(toDir, true))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, to.Close()) }()
		batch := to.NewWriteBatch()
		defer batch.Cancel()
		txn := from.NewTransaction(false)
		defer txn.Discard()
		items := txn.NewIterator(badger.IteratorOptions{})
		defer items.Close()

		copied := 0
		for items.Seek(start); items.Valid(); items.Next() {
			key := items.Item().KeyCopy(nil)
			if copied > maxMappedBytes/2 {
				next = key
				break
			}
			value, err := items.Item().ValueCopy(nil)
			if err == nil {
				err = batch.Set(key, value)
			}
			if err != nil {
				return err
			}
			copied += len(value)
		}
		return batch.Flush()
	})
	return next, err
}
