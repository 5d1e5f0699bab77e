package archive

import (
	"io"
	"sync"
)

// A jar is read in many small pieces, an entry's header and then its bytes, and mostly in
// order. One system call for each would cost as much as a tenth of inflating them.
const (
	firstWindowBytes = 4 << 10
	nextWindowBytes  = 32 << 10 // where the reads go on from the last window
)

// A windowedFile reads a little more than it is asked for, and keeps that for the next read.
type windowedFile struct{ file io.ReaderAt }

// A window is some bytes of one file.
type window struct {
	of     *windowedFile
	offset int64
	data   []byte
}

// windows gives each core one, with no lock.
var windows = sync.Pool{New: func() any { return &window{data: make([]byte, 0, nextWindowBytes)} }}

// ReadAt implements [io.ReaderAt].
func (f *windowedFile) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) > nextWindowBytes/2 || offset < 0 {
		return f.file.ReadAt(p, offset)
	}
	w := windows.Get().(*window)
	defer windows.Put(w)
	start, size := offset-w.offset, max(len(p), firstWindowBytes)
	if w.of == f && start >= 0 {
		if start <= int64(len(w.data)-len(p)) {
			return copy(p, w.data[start:]), nil
		}
		if start <= int64(len(w.data)+firstWindowBytes) {
			size = nextWindowBytes
		}
	}
	n, err := f.file.ReadAt(w.data[:size], offset)
	if w.of, w.offset, w.data = f, offset, w.data[:n]; n >= len(p) {
		err = nil
	}
	return copy(p, w.data), err
}
