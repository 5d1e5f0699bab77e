package archive

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const (
	compressedMagic       = 0xCAFEFAFA
	compressedHeaderBytes = 29 // magic, packed and plain size, the plugin's name and settings, a flag
	zlibHeaderBytes       = 2
	maxCompressions       = 4
)

// decompress undoes jlink's --compress plugins, each of which wraps a resource
// in a header of its own.
func (m *image) decompress(r *Reader, data []byte) ([]byte, error) {
	for layer := 0; len(data) >= compressedHeaderBytes && m.order.Uint32(data) == compressedMagic; layer++ {
		size, plugin := m.order.Uint64(data[12:]), m.text(uint64(m.order.Uint32(data[20:])))
		body := data[compressedHeaderBytes:]
		if layer == maxCompressions || len(body) < zlibHeaderBytes {
			return nil, errImageDamaged
		}
		if layer > 0 {
			body = bytes.Clone(body) // it lies in the buffer that inflate fills
		}
		err := checkInflation(uint64(len(body)), size, maxEntryBytes)
		switch {
		case err != nil:
		case plugin == "zip":
			data, err = r.inflate(body[zlibHeaderBytes:], int(size))
		case plugin == "compact-cp":
			data, err = m.unshareStrings(body)
		default:
			err = fmt.Errorf("it is compressed by the unknown jlink plugin %q", plugin)
		}
		if err != nil {
			return nil, err
		}
	}
	return data, nil
}

// Constant pool tags. The last two are jlink's own, for text that it moved to
// the image's string table.
const (
	tagUTF8             = 1
	tagLong             = 5
	tagDouble           = 6
	tagSharedString     = 23
	tagSharedDescriptor = 25
)

// constantBytes holds the length of each fixed-size constant, by tag.
var constantBytes = [256]uint8{3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}

// unshareStrings gives a class file its constant pool's text back.
func (m *image) unshareStrings(data []byte) ([]byte, error) {
	in := &sharedInput{data: data}
	out := append(make([]byte, 0, 2*len(data)), in.take(8)...)
	count := in.uint16()
	out = binary.BigEndian.AppendUint16(out, uint16(count))
	for i := 1; i < count && !in.failed; i++ {
		var text []byte
		switch tag := in.byte(); tag {
		case tagUTF8:
			text = in.take(in.uint16())
		case tagSharedString:
			text = []byte(m.text(in.number()))
		case tagSharedDescriptor:
			text = m.sharedDescriptor(in)
		default:
			in.failed = in.failed || constantBytes[tag] == 0
			out = append(append(out, tag), in.take(int(constantBytes[tag]))...)
			if tag == tagLong || tag == tagDouble {
				i++
			}
			continue
		}
		in.failed = in.failed || len(text) > 0xFFFF || len(out) > maxEntryBytes
		out = append(binary.BigEndian.AppendUint16(append(out, tagUTF8), uint16(len(text))), text...)
	}
	if in.failed {
		return nil, errImageDamaged
	}
	return append(out, in.data...), nil
}

// sharedDescriptor fills a descriptor's outline: after each L go the next
// package and class from a list of strings.
func (m *image) sharedDescriptor(in *sharedInput) []byte {
	outline := m.text(in.number())
	names := sharedInput{data: in.take(int(in.number()))}
	if len(names.data) == 0 {
		return []byte(outline)
	}
	var text []byte
	for i := 0; i < len(outline) && len(text) <= 0xFFFF; i++ {
		if text = append(text, outline[i]); outline[i] == 'L' {
			if folder := m.text(names.number()); folder != "" {
				text = append(append(text, folder...), '/')
			}
			text = append(text, m.text(names.number())...)
		}
	}
	in.failed = in.failed || names.failed
	return text
}

// A sharedInput gives zero values, and remembers it, once it runs out.
type sharedInput struct {
	data   []byte
	failed bool
}

func (in *sharedInput) take(n int) []byte {
	if n < 0 || n > len(in.data) {
		in.failed = true
		return nil
	}
	taken := in.data[:n]
	in.data = in.data[n:]
	return taken
}

func (in *sharedInput) byte() byte {
	if b := in.take(1); len(b) == 1 {
		return b[0]
	}
	return 0
}

func (in *sharedInput) uint16() int { return int(in.byte())<<8 | int(in.byte()) }

// number reads four bytes, or fewer if the first has its top bit set: then its
// next two bits hold the length.
func (in *sharedInput) number() uint64 {
	n, length := uint64(in.byte()), 4
	if n&0x80 != 0 {
		n, length = n&0x1F, int(n>>5&3)
	}
	for range length - 1 {
		n = n<<8 | uint64(in.byte())
	}
	return n
}
