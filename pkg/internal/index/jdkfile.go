package index

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/index/segment"
)

// A jdkFile holds the parts of a JDK's segments, then its directory as JSON, then
// a trailer with the directory's size and checksum. It is not in a project's
// store because all projects' processes read it at once.
type jdkFile struct {
	*os.File
	jdkDirectory

	mu  sync.Mutex // for writing
	end int64
}

type jdkDirectory struct {
	Units    [][segment.NumParts]extent
	Counts   segment.Counts
	Exported []string // sorted
	Faults   faults
}

// An extent is an offset, a size and a checksum.
type extent [3]uint64

const trailerBytes = 16

func createJDKFile(path string) (*jdkFile, error) {
	_ = os.Remove(path) // left by a crash; if it stays, the next call fails
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
	return &jdkFile{File: file}, err
}

func (f *jdkFile) write(i int, parts [segment.NumParts][]byte, counts segment.Counts, problems faults) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	addCounts(&f.Counts, counts)
	f.Faults.merge(problems)
	for p, part := range parts {
		if _, err := f.Write(part); err != nil {
			return err
		}
		f.Units[i][p] = extent{uint64(f.end), uint64(len(part)), xxh3.Hash(part)}
		f.end += int64(len(part))
	}
	return nil
}

// finish closes the file and renames it to path. It need not be synced, since a
// torn file fails its checksums.
func (f *jdkFile) finish(path string) error {
	directory, _ := json.Marshal(f.jdkDirectory) // plain fields cannot fail
	size, sum := uint64(len(directory)), xxh3.Hash(directory)
	_, err := f.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(directory, size), sum))
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

func openJDKFile(path string) (*jdkFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &jdkFile{File: file}
	if err := f.readDirectory(); err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

func (f *jdkFile) readDirectory() error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	f.end = info.Size() - trailerBytes
	var trailer [trailerBytes]byte
	if _, err := f.ReadAt(trailer[:], f.end); err != nil {
		return err
	}
	size, sum := binary.LittleEndian.Uint64(trailer[:]), binary.LittleEndian.Uint64(trailer[8:])
	data, err := f.readExtent(extent{uint64(f.end) - size, size, sum})
	if err != nil {
		return err
	}
	return json.Unmarshal(data, &f.jdkDirectory)
}

func (f *jdkFile) part(i int, p segment.Part) ([]byte, error) { return f.readExtent(f.Units[i][p]) }

func (f *jdkFile) readExtent(e extent) ([]byte, error) {
	offset, size, sum := e[0], e[1], e[2]
	if size <= uint64(f.end) {
		data := make([]byte, size)
		if _, err := f.ReadAt(data, int64(offset)); err == nil && xxh3.Hash(data) == sum {
			return data, nil
		}
	}
	return nil, fmt.Errorf("%s is damaged", f.Name())
}

func (f *jdkFile) intact() bool {
	for _, parts := range f.Units {
		for _, e := range parts {
			if _, err := f.readExtent(e); err != nil {
				return false
			}
		}
	}
	return true
}
