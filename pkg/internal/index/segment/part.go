package segment

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// Version changes whenever the format does, or what is extracted from a class.
// It belongs in every key that a segment is stored under.
const Version = 8

// A Part is one of the values that a segment is stored as.
type Part uint8

const (
	typesPart   Part = iota // names, flags and supertypes of classes; tags
	filterPart              // a filter of the names in use
	membersPart             // members, refs and sites
	detailsPart             // signatures, constants, annotations and resources
)

// NumParts is how many parts a segment has. The first NumResidentParts stay in memory.
const (
	NumParts         = 4
	NumResidentParts = 2
)

// A columnID names an array of numbers or bytes. A table is the columns that share
// a prefix. Row i of a column called xEnd is where the i-th run of x ends, and the
// next starts. Text is stored as its row in the part's own strings; row 0 is "".
type columnID uint8

const (
	typeText columnID = iota
	typeTextEnd
	typeHash
	totals // methods, call sites
	className
	classFlags
	classLinkFlags
	supertypes // for each class its superclass, then its interfaces
	supertypesEnd
	tagHash
	tagClass // one more than its row; 0 for the segment as a whole

	filterWords

	memberText
	memberTextEnd
	classSum // of the class file, to know it when it is read again
	classSource
	classOuter
	classEnclosingName
	classEnclosingDescriptor
	classNestHost
	classFieldsEnd
	classMethodsEnd
	fieldName
	fieldDescriptor
	fieldFlags
	methodName
	methodDescriptor
	methodFlags
	methodFirstLine
	methodMoreLines
	siteBytes // by method
	siteBytesEnd
	extraBytes // what only some sites have
	refOwner
	refName
	refDescriptor
	refFlags
	users // methods, by ref
	usersEnd
	namedRefs // by bucket of the member's name
	namedRefsEnd
	ownedRefs // by bucket of the owner's name
	ownedRefsEnd

	detailText
	detailTextEnd
	detailKeys // by class, ascending
	detailKeysEnd
	detailBytes // by key
	detailBytesEnd
	resourceName
	resourceBytes
	resourceBytesEnd
	providers // pairs of a service and a provider

	numColumns
)

// firstColumn gives part p the columns from firstColumn[p] up to firstColumn[p+1].
var firstColumn = [NumParts + 1]columnID{typeText, filterWords, memberText, detailText, numColumns}

const (
	checksumSize     = 8
	headerSize       = checksumSize + 3 // version, part
	columnHeaderSize = 5                // width, rows
	overhang         = 3                // each number is written and read as four bytes, whatever its width
)

// A draft holds a segment's columns while they are written. A column is in either
// numbers or bytes.
type draft struct {
	numbers [numColumns][]uint32
	bytes   [numColumns][]byte
}

func (d *draft) add(c columnID, n uint32) { d.numbers[c] = append(d.numbers[c], n) }

// size returns the rows of column c.
func (d *draft) size(c columnID) uint32 { return uint32(len(d.numbers[c]) + len(d.bytes[c])) }

// endRun ends a run of column c.
func (d *draft) endRun(c columnID) { d.add(c+1, d.size(c)) }

// A draftMark is the size of each column at some moment.
type draftMark [numColumns]uint32

func (d *draft) mark() (m draftMark) {
	for c := range numColumns {
		m[c] = d.size(c)
	}
	return m
}

func (d *draft) truncate(m draftMark) {
	for c, n := range m {
		d.numbers[c] = d.numbers[c][:min(int(n), len(d.numbers[c]))]
		d.bytes[c] = d.bytes[c][:min(int(n), len(d.bytes[c]))]
	}
}

// encode stores each column in the fewest bytes that hold its greatest number. It may write over room.
func (d *draft) encode(p Part, room []byte) []byte {
	var widths [numColumns]int
	size := headerSize
	for c := firstColumn[p]; c < firstColumn[p+1]; c++ {
		widths[c] = widthOf(d.numbers[c])
		size += columnHeaderSize + widths[c]*int(d.size(c))
	}
	out := slices.Grow(room[:0], size+overhang)[:checksumSize]
	out = append(binary.LittleEndian.AppendUint16(out, Version), byte(p))
	for c := firstColumn[p]; c < firstColumn[p+1]; c++ {
		out = binary.LittleEndian.AppendUint32(append(out, byte(widths[c])), d.size(c))
		out = append(out, d.bytes[c]...)
		out = appendNumbers(out, d.numbers[c], widths[c])
	}
	seal(out)
	return out
}

func widthOf(numbers []uint32) int {
	all := uint32(1)
	for ; len(numbers) >= 4; numbers = numbers[4:] {
		all |= numbers[0] | numbers[1] | numbers[2] | numbers[3]
	}
	for _, n := range numbers {
		all |= n
	}
	return (bits.Len32(all) + 7) / 8
}

// appendNumbers needs capacity for them and the overhang.
func appendNumbers(out []byte, numbers []uint32, width int) []byte {
	end := len(out)
	for ; width <= 2 && len(numbers) >= 6; numbers = numbers[4:] { // the last two cover what a word spills
		step := uint(8*width) & 31
		low, high := uint64(numbers[0])|uint64(numbers[1])<<step, uint64(numbers[2])|uint64(numbers[3])<<step
		binary.LittleEndian.PutUint64(out[end:end+8], low|high<<(2*step))
		end += 4 * width
	}
	for _, n := range numbers {
		binary.LittleEndian.PutUint32(out[end:end+4], n)
		end += width
	}
	return out[:end]
}

func seal(part []byte) { binary.LittleEndian.PutUint64(part, xxh3.Hash(part[checksumSize:])) }

// A partReader reads one part in place. Rows that do not exist read as zero and runs are
// cut to their column, so no content can send a reader out of bounds.
type partReader struct {
	columns []column // by columnID, up to the part's last
}

func emptyPart(p Part) *partReader { return &partReader{make([]column, firstColumn[p+1])} }

type column struct {
	data  []byte // its capacity has room for the overhang
	rows  uint32
	width uint32
	mask  uint32
}

func decode(p Part, data []byte) (*partReader, error) {
	if len(data) < headerSize || binary.LittleEndian.Uint64(data) != xxh3.Hash(data[checksumSize:]) {
		return nil, errors.New("its checksum is wrong")
	}
	if version, part := binary.LittleEndian.Uint16(data[checksumSize:]), Part(data[headerSize-1]); version != Version || part != p {
		return nil, fmt.Errorf("it is part %d of format %d, not of format %d", part, version, Version)
	}
	v, rest := emptyPart(p), data[headerSize:]
	for c := firstColumn[p]; c < firstColumn[p+1]; c++ {
		if len(rest) < columnHeaderSize {
			return nil, fmt.Errorf("column %d is missing", c)
		}
		width, rows := uint32(rest[0]), binary.LittleEndian.Uint32(rest[1:])
		size := uint64(width) * uint64(rows)
		if rest = rest[columnHeaderSize:]; width < 1 || width > 4 || size > uint64(len(rest)) {
			return nil, fmt.Errorf("column %d does not fit", c)
		}
		data := rest[:size:len(rest)]
		if rest = rest[size:]; len(rest) < overhang && c != filterWords { // which is read by whole words
			data = append(make([]byte, 0, size+overhang), data...)
		}
		v.columns[c] = column{data, rows, width, 1<<(8*width) - 1}
	}
	return v, nil
}

func (v *partReader) rows(c columnID) uint32 { return v.columns[c].rows }

func (v *partReader) at(c columnID, row uint32) uint32 {
	col := &v.columns[c]
	if row >= col.rows {
		return 0
	}
	at := uint(row) * uint(col.width)
	return binary.LittleEndian.Uint32(col.data[at:at+4]) & col.mask
}

// runIn returns the rows of column c that row i of ends stands for.
func (v *partReader) runIn(c, ends columnID, i uint32) (lo, hi uint32) {
	hi = min(v.at(ends, i), v.rows(c))
	return min(v.at(ends, i-1), hi), hi // row -1 does not exist, and so is zero
}

// run returns the i-th run of a column that is followed by its ends.
func (v *partReader) run(c columnID, i uint32) (lo, hi uint32) { return v.runIn(c, c+1, i) }

func (v *partReader) bytes(c columnID, i uint32) []byte {
	col, ends := &v.columns[c], &v.columns[c+1]
	if i >= ends.rows {
		return nil
	}
	at := uint(i) * uint(ends.width)
	lo, hi := uint32(0), min(binary.LittleEndian.Uint32(ends.data[at:at+4])&ends.mask, col.rows)
	if i > 0 {
		at -= uint(ends.width)
		lo = min(binary.LittleEndian.Uint32(ends.data[at:at+4])&ends.mask, hi)
	}
	return col.data[lo:hi:hi]
}

func (v *partReader) text(c columnID, i uint32) string { return asString(v.bytes(c, i)) }

// search returns the first row from lo to hi of an ascending column that is at least n.
func (v *partReader) search(c columnID, lo, hi, n uint32) uint32 {
	for lo < hi {
		if middle := lo + (hi-lo)/2; v.at(c, middle) < n {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

// bucket returns the run of a hashed column that holds name's rows, among others.
func (v *partReader) bucket(c columnID, name string) (lo, hi uint32) {
	return v.run(c, bucketOf(Hash(name), v.rows(c+1)))
}

func bucketOf(hash uint64, buckets uint32) uint32 {
	return uint32((hash >> 32) * uint64(buckets) >> 32)
}

// asString does not copy, so b must not change while the string is in use.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// A varints reads unsigned varints from the front of a run. After its end, or a
// malformed number, it is empty and reads zeros.
type varints []byte

func (r *varints) next() uint32 {
	n, size := binary.Uvarint(*r)
	if size <= 0 {
		*r = nil
		return 0
	}
	*r = (*r)[size:]
	return uint32(n)
}

func (r *varints) more() bool { return len(*r) > 0 }

func (d *draft) put(c columnID, numbers ...uint32) {
	for _, n := range numbers {
		d.bytes[c] = binary.AppendUvarint(d.bytes[c], uint64(n))
	}
}
