package archive

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// An image is a JDK's lib/modules: a header, two hash tables, a stream of
// attributes for each resource, a string table, and then the resources.
type image struct {
	data      io.ReaderAt
	order     binary.ByteOrder // that of the machine it was linked for
	count     int
	offsets   []byte
	locations []byte
	strings   string
	start     int64 // of the resources
	size      int64
}

const (
	imageMagic       = 0xCAFEDADA
	imageMajor       = 1
	imageHeaderBytes = 28
	maxImageIndex    = 64 << 20
)

// The attributes of a resource's location.
const (
	attributeEnd = iota
	attributeModule
	attributeParent
	attributeBase
	attributeExtension
	attributeOffset
	attributePackedSize // 0 if it is not compressed
	attributeSize
	numAttributes
)

type location [numAttributes]uint64

var errImageDamaged = errors.New("the runtime image is damaged")

func newImage(data io.ReaderAt, size int64) (*image, error) {
	var header [imageHeaderBytes]byte
	if _, err := data.ReadAt(header[:], 0); err != nil {
		return nil, errImageDamaged
	}
	m := &image{data: data, size: size, order: binary.LittleEndian}
	if m.order.Uint32(header[:]) != imageMagic {
		m.order = binary.BigEndian
	}
	field := func(i int) int64 { return int64(m.order.Uint32(header[4*i:])) }
	if field(0) != imageMagic {
		return nil, errors.New("it is not a runtime image")
	}
	if major, minor := field(1)>>16, field(1)&0xFFFF; major != imageMajor {
		return nil, fmt.Errorf("its format is version %d.%d, and only version %d is known", major, minor, imageMajor)
	}
	table, locations, text := 4*field(4), field(5), field(6)
	m.count, m.start = int(table/4), imageHeaderBytes+2*table+locations+text
	if m.start > size {
		return nil, errImageDamaged
	}
	if m.start > maxImageIndex {
		return nil, limitf("its index holds more than %d MB", maxImageIndex>>20)
	}
	index := make([]byte, table+locations+text)
	if n, err := data.ReadAt(index, imageHeaderBytes+table); n < len(index) {
		return nil, err
	}
	m.offsets, m.locations, m.strings = index[:table], index[table:table+locations], string(index[table+locations:])
	return m, nil
}

// location decodes the attributes of the i-th resource. Each is a byte of kind
// and length, then a big-endian number.
func (m *image) location(i int) (l location, ok bool) {
	at := uint64(m.order.Uint32(m.offsets[4*i:]))
	for range 4 * numAttributes {
		if at >= uint64(len(m.locations)) {
			break
		}
		kind, length := m.locations[at]>>3, uint64(m.locations[at]&7)+1
		if kind == attributeEnd {
			return l, true
		}
		if at+1+length > uint64(len(m.locations)) {
			break
		}
		if kind < numAttributes {
			for _, b := range m.locations[at+1 : at+1+length] {
				l[kind] = l[kind]<<8 | uint64(b)
			}
		}
		at += 1 + length
	}
	return l, false
}

// text returns the string at an offset of the string table, or "".
func (m *image) text(offset uint64) string {
	if offset >= uint64(len(m.strings)) {
		return ""
	}
	// No constant of a class file is longer.
	s := m.strings[offset:min(offset+1<<16, uint64(len(m.strings)))]
	return s[:max(0, strings.IndexByte(s, 0))]
}

func (m *image) classes() ([]JDKClass, error) {
	classes := make([]JDKClass, 0, m.count)
	for i := range m.count {
		l, ok := m.location(i)
		if !ok {
			return nil, errImageDamaged
		}
		if m.text(l[attributeExtension]) != "class" {
			continue
		}
		c := JDKClass{
			Module: m.text(l[attributeModule]), Folder: m.text(l[attributeParent]), Base: m.text(l[attributeBase]),
			Size: int32(min(l[attributeSize], maxEntryBytes)), position: int32(i),
		}
		// The two made-up modules hold the image's directories.
		if c.Module != "modules" && c.Module != "packages" && !strings.HasPrefix(c.Folder, "META-INF") {
			classes = append(classes, c)
		}
	}
	return classes, nil
}

func (m *image) read(r *Reader, i int) ([]byte, error) {
	l, _ := m.location(i)
	packed := l[attributePackedSize]
	if packed == 0 {
		packed = l[attributeSize]
	}
	if err := checkInflation(packed, l[attributeSize], maxEntryBytes); err != nil {
		return nil, err
	}
	if room := uint64(m.size - m.start); l[attributeOffset] > room || packed > room-l[attributeOffset] {
		return nil, errImageDamaged
	}
	data, err := r.readPacked(m.data, m.start+int64(l[attributeOffset]), int(packed))
	if err == nil && l[attributePackedSize] != 0 {
		data, err = m.decompress(r, data)
	}
	if err == nil && uint64(len(data)) != l[attributeSize] {
		err = errImageDamaged
	}
	return data, err
}
