// Package archive reads the containers that compiled Java comes in: jars, wars
// and a JDK's runtime image.
//
// A jar inside another is spelled outer.jar!/lib/inner.jar. Nothing is ever
// extracted, and an entry's name is only a label, so a name that escapes its
// archive reaches nothing. Sizes are judged before inflating; see ErrLimit.
//
// Blind spots: encrypted entries, methods other than store and deflate, jmod
// files, and signatures, which are not verified.
package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/zip"
)

// Separator stands between a jar's path and the name of a jar inside it.
const Separator = "!/"

// maxScriptBytes bounds the search for the end of a launch script.
const maxScriptBytes = 1 << 20

// A Jar is an open zip archive. It is safe for concurrent use.
type Jar struct {
	path    string
	data    io.ReaderAt
	size    int64
	entries []Entry
	file    *os.File // nil when an outer jar owns the file
	depth   int
	onDisk  float64 // bytes of the outermost file for each byte of this archive
}

// An Entry is one file of a Jar.
type Entry struct {
	// Name has forward slashes. In Contents it is the name that a class loader
	// would ask for.
	Name string
	file *zip.File
}

// Size returns the entry's declared size, inflated.
func (e Entry) Size() int64 { return int64(min(e.file.UncompressedSize64, 1<<62)) }

// CRC returns the entry's declared checksum, which every read verifies.
func (e Entry) CRC() uint32 { return e.file.CRC32 }

// Open opens the jar at path, which may name a nested jar.
func Open(path string) (*Jar, error) {
	outer, nested := SplitPath(path)
	file, size, err := openRegular(outer)
	if err != nil {
		return nil, err
	}
	jar, err := newJar(outer, &windowedFile{file}, size)
	for _, name := range nested {
		if err != nil {
			break
		}
		entry, ok := jar.Find(name)
		if !ok {
			err = fmt.Errorf("%s has no %s: %w", jar.path, name, fs.ErrNotExist)
			break
		}
		jar, err = jar.OpenNested(entry)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	jar.file = file
	return jar, nil
}

// SplitPath divides a jar's path into the file on disk and the names of the
// jars nested in it, outermost first. A folder whose name ends in "!" stays in
// the file's path.
func SplitPath(path string) (file string, nested []string) {
	pieces := strings.Split(path, Separator)
	for i := 1; i < len(pieces); i++ {
		file = strings.Join(pieces[:i], Separator)
		if info, err := os.Stat(file); err == nil && !info.IsDir() {
			return file, pieces[i:]
		}
	}
	return path, nil
}

// openRegular refuses pipes and devices, which would block or never end.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	return file, info.Size(), err
}

func newJar(path string, data io.ReaderAt, size int64) (*Jar, error) {
	files, err := readDirectory(data, size)
	if err != nil && !errors.Is(err, ErrLimit) {
		// A script put in front of a zip64 archive leaves every offset short.
		if start := scriptLength(data, size); start > 0 {
			data, size = io.NewSectionReader(data, start, size-start), size-start
			files, err = readDirectory(data, size)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable jar: %w", path, err)
	}
	jar := &Jar{path: path, data: data, size: size, entries: make([]Entry, 0, len(files)), onDisk: 1}
	packed := uint64(0)
	for _, f := range files {
		// Some tools on Windows write backslashes.
		name := strings.ReplaceAll(f.Name, `\`, "/")
		if strings.HasSuffix(name, "/") {
			continue
		}
		if f.CompressedSize64 <= uint64(size) {
			packed += f.CompressedSize64
		}
		jar.entries = append(jar.entries, Entry{Name: name, file: f})
	}
	if packed > 2*uint64(size) {
		return nil, fmt.Errorf("%s is not a readable jar: %w", path, limitf("its entries overlap"))
	}
	return jar, nil
}

func readDirectory(data io.ReaderAt, size int64) ([]*zip.File, error) {
	count := 0
	reader, err := zip.NewReaderWithOptions(data, size, zip.ReaderOptions{NameDecoder: func(*zip.FileHeader) error {
		if count++; count > maxEntries {
			return limitf("it has more than %d entries", maxEntries)
		}
		return nil
	}})
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	return reader.File, nil
}

// scriptLength returns the length of the shell script that data starts with,
// or 0.
func scriptLength(data io.ReaderAt, size int64) int64 {
	head := make([]byte, min(size, maxScriptBytes))
	n, _ := data.ReadAt(head, 0)
	if !bytes.HasPrefix(head[:n], []byte("#!")) {
		return 0
	}
	return int64(max(0, bytes.Index(head[:n], []byte("PK\x03\x04"))))
}

// Close releases the file, which ends the use of the jars opened from this one.
func (j *Jar) Close() error {
	if j.file == nil {
		return nil
	}
	return j.file.Close()
}

// Entries returns the jar's files in the order of its directory. The caller
// must not change the slice.
func (j *Jar) Entries() []Entry { return j.entries }

// Find returns the entry of that name: the last, as in the JDK, if there are
// several.
func (j *Jar) Find(name string) (Entry, bool) {
	for i := len(j.entries) - 1; i >= 0; i-- {
		if j.entries[i].Name == name {
			return j.entries[i], true
		}
	}
	return Entry{}, false
}

// Read returns an entry's bytes in a new slice.
func (j *Jar) Read(e Entry) ([]byte, error) {
	r := readers.Get().(*Reader)
	defer r.release()
	r.plain = nil
	data, err := r.Read(j, e)
	if r.plain == nil { // it was stored
		r.packed = nil
	}
	r.plain = nil
	return data, err
}

// ReadEntry returns the bytes of one named entry of the jar at path. The error
// wraps fs.ErrNotExist if the jar or the entry is missing.
func ReadEntry(path, name string) ([]byte, error) {
	jar, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer jar.Close()
	entry, ok := jar.Find(name)
	if !ok {
		return nil, fmt.Errorf("%s has no %s: %w", path, name, fs.ErrNotExist)
	}
	return jar.Read(entry)
}

// OpenNested opens an entry as a jar, which is usable until j is closed.
func (j *Jar) OpenNested(e Entry) (*Jar, error) {
	path := j.path + Separator + e.Name
	data, err := j.nestedData(e)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	nested, err := newJar(path, data, e.Size())
	if err != nil {
		return nil, err
	}
	packed := float64(e.file.CompressedSize64) * j.onDisk
	nested.depth, nested.onDisk = j.depth+1, packed/float64(e.Size())

	// Ratios multiply through nesting, so they are judged against the disk.
	inflated := 0.0
	for _, inner := range nested.entries {
		if checkInflation(inner.file.CompressedSize64, inner.file.UncompressedSize64, maxNestedJarBytes) == nil {
			inflated += float64(inner.Size())
		}
	}
	if inflated > ratioFloorBytes && inflated > maxRatio*packed {
		return nil, fmt.Errorf("%s: %w", path, limitf("it inflates to more than %d times its size", maxRatio))
	}
	return nested, nil
}

func (j *Jar) nestedData(e Entry) (io.ReaderAt, error) {
	if j.depth >= maxNesting {
		return nil, limitf("jars are nested more than %d deep", maxNesting)
	}
	if e.file.Method == zip.Store {
		offset, err := j.dataOffset(e)
		return io.NewSectionReader(j.data, offset, e.Size()), err
	}
	data, err := new(Reader).read(j, e, maxNestedJarBytes)
	return bytes.NewReader(data), err
}

// dataOffset returns where an entry's packed bytes start, if they are all
// within the archive.
func (j *Jar) dataOffset(e Entry) (int64, error) {
	offset, err := e.file.DataOffset()
	switch {
	case err != nil:
		return 0, err
	case offset < 0 || offset > j.size || e.file.CompressedSize64 > uint64(j.size-offset):
		return 0, io.ErrUnexpectedEOF
	case e.file.Method == zip.Store && e.file.CompressedSize64 != e.file.UncompressedSize64:
		return 0, zip.ErrFormat
	}
	return offset, nil
}
