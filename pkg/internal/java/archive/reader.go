package archive

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// A Reader reads many entries without allocating for each. What it returns is
// valid until its next use. The zero value is ready; it is not concurrent.
type Reader struct {
	packed, plain []byte
	source        bytes.Buffer // which the inflater reads in place
	inflater      io.ReadCloser
}

// readers serve [Jar.Read], since a new inflater costs more than most entries do.
var readers = sync.Pool{New: func() any { return new(Reader) }}

// maxPooledBytes is the largest buffer that such a reader keeps.
const maxPooledBytes = 1 << 20

// release gives back one of readers.
func (r *Reader) release() {
	if cap(r.plain) > maxPooledBytes || cap(r.packed) > maxPooledBytes {
		r.packed, r.plain, r.source = nil, nil, bytes.Buffer{}
	}
	readers.Put(r)
}

// Read returns the bytes of an entry of j, verified against its checksum.
func (r *Reader) Read(j *Jar, e Entry) ([]byte, error) {
	data, err := r.read(j, e, maxEntryBytes)
	if err != nil {
		return nil, fmt.Errorf("%s%s%s: %w", j.path, Separator, e.file.Name, err)
	}
	return data, nil
}

func (r *Reader) read(j *Jar, e Entry, most uint64) ([]byte, error) {
	const encrypted = 1
	f := e.file
	if f.Flags&encrypted != 0 {
		return nil, errors.New("it is encrypted")
	}
	if f.Method != zip.Store && f.Method != zip.Deflate {
		return nil, zip.ErrAlgorithm
	}
	if err := checkInflation(f.CompressedSize64, f.UncompressedSize64, most); err != nil {
		return nil, err
	}
	offset, err := j.dataOffset(e)
	if err != nil {
		return nil, err
	}
	data, err := r.readPacked(j.data, offset, int(f.CompressedSize64))
	if err == nil && f.Method == zip.Deflate {
		data, err = r.inflate(data, int(f.UncompressedSize64))
	}
	if err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(data) != f.CRC32 {
		return nil, zip.ErrChecksum
	}
	return data, nil
}

func (r *Reader) readPacked(from io.ReaderAt, offset int64, size int) ([]byte, error) {
	r.packed = slices.Grow(r.packed[:0], size)[:size]
	if n, err := from.ReadAt(r.packed, offset); n < size {
		return nil, err
	}
	return r.packed, nil
}

// inflate returns the first size bytes of a raw deflate stream.
func (r *Reader) inflate(packed []byte, size int) ([]byte, error) {
	r.source = *bytes.NewBuffer(packed)
	if r.inflater == nil {
		r.inflater = flate.NewReader(&r.source)
	} else if err := r.inflater.(flate.Resetter).Reset(&r.source, nil); err != nil {
		return nil, err
	}
	r.plain = slices.Grow(r.plain[:0], size)[:size]
	if _, err := io.ReadFull(r.inflater, r.plain); err != nil {
		return nil, err
	}
	return r.plain, nil
}
