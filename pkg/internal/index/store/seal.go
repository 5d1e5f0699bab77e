package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dgraph-io/badger/v4"
	"github.com/zeebo/xxh3"
)

const (
	sealName = "SEAL"
	// discardName is Badger's account for a garbage collector that never runs here.
	discardName    = "DISCARD"
	logHeaderBytes = 20
	sealSumFormat  = "%016x\n"
	sealSumBytes   = 17
)

// A seal lists the files of a cleanly closed store. On disk it is a line with
// the checksum of the rest, which is JSON.
type seal struct {
	Files map[string]sealedFile
	Live  int64 // about the bytes that a copy would take
}

type sealedFile struct {
	Size int64
	// Sum covers the whole file, but only the header of a value log, whose
	// values are checked as they are read.
	Sum uint64
}

func (s seal) size() (total int64) {
	for _, file := range s.Files {
		total += file.Size
	}
	return total
}

func isValueLog(name string) bool { return strings.HasSuffix(name, ".vlog") }

// sumOf returns the checksum of a file that should have that size.
func sumOf(path string, size int64) (uint64, error) {
	if isValueLog(path) {
		size = min(size, logHeaderBytes)
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := xxh3.New()
	_, err = io.CopyN(sum, file, size)
	return sum.Sum64(), err
}

// listFiles returns the size of each file in dir but the seal.
func listFiles(dir string) (map[string]int64, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	sizes := make(map[string]int64, len(entries))
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		sizes[entry.Name()] = info.Size()
	}
	delete(sizes, sealName)
	return sizes, nil
}

func writeSeal(dir string, live int64) (seal, error) {
	_ = os.Remove(filepath.Join(dir, discardName)) // if it stays, it is sealed
	sizes, err := listFiles(dir)
	if err != nil {
		return seal{}, err
	}
	s := seal{Files: map[string]sealedFile{}, Live: live}
	for name, size := range sizes {
		sum, err := sumOf(filepath.Join(dir, name), size)
		if err != nil {
			return seal{}, err
		}
		s.Files[name] = sealedFile{size, sum}
	}
	body, err := json.Marshal(s)
	if err != nil {
		return seal{}, err
	}
	path := filepath.Join(dir, sealName)
	if err := os.WriteFile(path+asideSuffix, append(fmt.Appendf(nil, sealSumFormat, xxh3.Hash(body)), body...), 0o600); err != nil {
		return seal{}, err
	}
	return s, os.Rename(path+asideSuffix, path)
}

var errBrokenSeal = errors.New("the files do not match their seal")

func readSeal(dir string) (s seal, err error) {
	data, err := os.ReadFile(filepath.Join(dir, sealName))
	if err != nil {
		return seal{}, err
	}
	if len(data) < sealSumBytes || string(data[:sealSumBytes]) != fmt.Sprintf(sealSumFormat, xxh3.Hash(data[sealSumBytes:])) {
		return seal{}, errBrokenSeal
	}
	return s, json.Unmarshal(data[sealSumBytes:], &s)
}

// restore brings the closed store back to its seal, or else empties it.
func (s *Store) restore() error {
	sizes, err := listFiles(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		s.seal = seal{}
		return nil
	}
	if err == nil {
		s.seal, err = readSeal(s.dir)
	}
	if err == nil {
		err = s.seal.rollBack(s.dir, sizes)
	}
	if err != nil && !isEnvironmental(err) {
		err = s.discard()
	}
	if err != nil {
		return s.writeFailure(err)
	}
	return nil
}

// rollBack verifies the sealed files and undoes a crashed run of writes, which
// can only have added files and lengthened the manifest.
func (s seal) rollBack(dir string, sizes map[string]int64) error {
	for name, file := range s.Files {
		size, present := sizes[name]
		path := filepath.Join(dir, name)
		switch {
		case !present && isValueLog(name) && file.Size == logHeaderBytes:
			continue // Badger deletes empty logs
		case name == badger.ManifestFilename && size > file.Size:
			if err := os.Truncate(path, file.Size); err != nil {
				return err
			}
		case size != file.Size:
			return errBrokenSeal
		}
		if sum, err := sumOf(path, file.Size); err != nil || sum != file.Sum {
			return errors.Join(errBrokenSeal, err)
		}
	}
	for name := range sizes {
		if _, sealed := s.Files[name]; !sealed {
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Store) discard() error {
	s.seal, s.loss = seal{}, LossDamage
	return os.RemoveAll(s.dir)
}
