package classfile

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// An Index is the number of a constant in the pool. Zero means none.
type Index uint16

// Indexes is a list of pool indexes, read in place.
type Indexes struct{ data []byte }

// Len returns the length of the list.
func (l Indexes) Len() int { return len(l.data) / 2 }

// At returns the list's element i, or 0 if it has none.
func (l Indexes) At(i int) Index {
	if uint(i) >= uint(l.Len()) {
		return 0
	}
	return Index(binary.BigEndian.Uint16(l.data[2*i:]))
}

// A Tag is the kind of a constant.
type Tag uint8

// The kinds of constant, from JVMS table 4.4-B.
const (
	TagUTF8               Tag = 1
	TagInteger            Tag = 3
	TagFloat              Tag = 4
	TagLong               Tag = 5
	TagDouble             Tag = 6
	TagClass              Tag = 7
	TagString             Tag = 8
	TagFieldref           Tag = 9
	TagMethodref          Tag = 10
	TagInterfaceMethodref Tag = 11
	TagNameAndType        Tag = 12
	TagMethodHandle       Tag = 15
	TagMethodType         Tag = 16
	TagDynamic            Tag = 17
	TagInvokeDynamic      Tag = 18
	TagModule             Tag = 19
	TagPackage            Tag = 20
)

// constantSizes includes the tag, and for Utf8 the length but not the text.
var constantSizes = [256]uint8{
	TagUTF8: 3, TagInteger: 5, TagFloat: 5, TagLong: 9, TagDouble: 9, TagClass: 3, TagString: 3,
	TagFieldref: 5, TagMethodref: 5, TagInterfaceMethodref: 5, TagNameAndType: 5, TagMethodHandle: 4,
	TagMethodType: 3, TagDynamic: 5, TagInvokeDynamic: 5, TagModule: 3, TagPackage: 3,
}

const poolOffset = 8

func (c *Class) readPool(r *cursor) {
	count := r.u2()
	if !r.ok() {
		return
	}
	// Half of a class file is its pool, so this loop keeps its state in locals.
	data, pos, pool := c.data, r.pos, append(slices.Grow(c.pool, min(count, len(c.data)/3)), 0)
	for len(pool) < count {
		if len(data)-pos < 3 {
			c.fail(pos, "the file ends too early")
			break
		}
		tag := Tag(data[pos])
		size := int(constantSizes[tag])
		if tag == TagUTF8 {
			size += int(data[pos+1])<<8 | int(data[pos+2])
		} else if size == 0 {
			c.fail(pos, "constant #%d has the unknown tag %d (class file version %d)", len(pool), tag, c.Major)
			break
		}
		if size > len(data)-pos {
			c.fail(pos, "the file ends too early")
			break
		}
		pool = append(pool, uint32(pos))
		if tag == TagLong || tag == TagDouble {
			pool = append(pool, 0)
		}
		pos += size
	}
	c.pool, r.pos = pool, pos
}

// PoolSize returns a number greater than every valid index.
func (c *Class) PoolSize() int { return len(c.pool) }

// Tag returns the kind of constant i, or 0 if there is no such constant. That is
// not a fault.
func (c *Class) Tag(i Index) Tag {
	if int(i) >= len(c.pool) || c.pool[i] == 0 {
		return 0
	}
	return Tag(c.data[c.pool[i]])
}

// constant returns the offset of what follows the tag of constant i. If the tag
// is not in the set, it records a fault and returns 0.
func (c *Class) constant(i Index, tags uint32, want string) int {
	if tags>>c.Tag(i)&1 == 0 {
		c.mismatch(i, want)
		return 0
	}
	return int(c.pool[i]) + 1
}

//go:noinline
func (c *Class) mismatch(i Index, want string) {
	if c.Tag(i) == 0 {
		c.fail(poolOffset, "there is no constant #%d, which is used as %s", i, want)
	} else {
		c.fail(int(c.pool[i]), "constant #%d has tag %d, and is used as %s", i, c.Tag(i), want)
	}
}

func (c *Class) modifiedUTF8(pos int) []byte {
	return c.bytes(span{pos + 2, pos + 2 + c.u2(pos)})
}

// UTF8 returns the text of a Utf8 constant in standard UTF-8. The result must not
// be changed: it points into the input, unless it has a NUL or a supplementary
// character. Unpaired surrogates and malformed bytes are left as they are.
func (c *Class) UTF8(i Index) []byte {
	if c.Tag(i) != TagUTF8 {
		c.mismatch(i, "text")
		return nil
	}
	pos := int(c.pool[i]) + 3
	text := c.data[pos:][:c.u2(pos-2)]
	if isASCII(text) || utf8.Valid(text) {
		return slices.Clip(text)
	}
	return standardUTF8(text)
}

// isASCII reads whole words. It gives up on a text that has no capacity for its last.
func isASCII(text []byte) bool {
	const topBits = 0x8080808080808080
	if cap(text)-len(text) < 8 {
		return false
	}
	var bits uint64
	for ; len(text) > 8; text = text[8:] {
		bits |= binary.LittleEndian.Uint64(text)
	}
	bits |= binary.LittleEndian.Uint64(text[:8]) << (64 - 8*uint(len(text)))
	return bits&topBits == 0
}

// standardUTF8 undoes the two modifications of JVMS 4.4.7.
func standardUTF8(in []byte) []byte {
	unit := func(b []byte) rune { return 0xd000 | rune(b[1]&0x3f)<<6 | rune(b[2]&0x3f) }
	out := make([]byte, 0, len(in))
	for len(in) > 0 {
		switch {
		case len(in) >= 2 && in[0] == 0xc0 && in[1] == 0x80:
			out, in = append(out, 0), in[2:]
		case len(in) >= 6 && in[0] == 0xed && in[1]&0xf0 == 0xa0 && in[3] == 0xed && in[4]&0xf0 == 0xb0:
			out, in = utf8.AppendRune(out, utf16.DecodeRune(unit(in), unit(in[3:]))), in[6:]
		default:
			out, in = append(out, in[0]), in[1:]
		}
	}
	return out
}

// ClassName returns the name in a Class constant, as [Class.UTF8] would. That of
// an array class is its descriptor.
func (c *Class) ClassName(i Index) []byte {
	if pos := c.constant(i, 1<<TagClass, "a class"); pos != 0 {
		return c.UTF8(Index(c.u2(pos)))
	}
	return nil
}

// Text returns the text of a String, MethodType, Module or Package constant, as
// [Class.UTF8] would.
func (c *Class) Text(i Index) []byte {
	if pos := c.constant(i, 1<<TagString|1<<TagMethodType|1<<TagModule|1<<TagPackage, "a string or a method type"); pos != 0 {
		return c.UTF8(Index(c.u2(pos)))
	}
	return nil
}

// Number returns a numeric constant as an int32, a float32, an int64 or a float64.
func (c *Class) Number(i Index) any {
	pos := c.constant(i, 1<<TagInteger|1<<TagFloat|1<<TagLong|1<<TagDouble, "a number")
	switch data := c.data[pos:]; c.Tag(i) {
	case TagInteger:
		return int32(binary.BigEndian.Uint32(data))
	case TagFloat:
		return math.Float32frombits(binary.BigEndian.Uint32(data))
	case TagLong:
		return int64(binary.BigEndian.Uint64(data))
	case TagDouble:
		return math.Float64frombits(binary.BigEndian.Uint64(data))
	}
	return nil
}

// NameAndType returns the two Utf8 constants of a NameAndType constant.
func (c *Class) NameAndType(i Index) (name, descriptor Index) {
	if pos := c.constant(i, 1<<TagNameAndType, "a name and type"); pos != 0 {
		return Index(c.u2(pos)), Index(c.u2(pos + 2))
	}
	return 0, 0
}

// Ref returns what a Fieldref, Methodref or InterfaceMethodref names: a Class
// constant and two Utf8 constants.
func (c *Class) Ref(i Index) (class, name, descriptor Index) {
	if pos := c.constant(i, 1<<TagFieldref|1<<TagMethodref|1<<TagInterfaceMethodref, "a field or method"); pos != 0 {
		name, descriptor = c.NameAndType(Index(c.u2(pos + 2)))
		return Index(c.u2(pos)), name, descriptor
	}
	return 0, 0, 0
}

// handleOpcodes is JVMS table 5.4.3.5-A.
var handleOpcodes = [...]Opcode{
	1: GetField, GetStatic, PutField, PutStatic, InvokeVirtual, InvokeStatic, InvokeSpecial, New, InvokeInterface,
}

// MethodHandle returns the instruction that a MethodHandle constant behaves like
// ([New] for a constructor), and its member, for [Class.Ref].
func (c *Class) MethodHandle(i Index) (behavior Opcode, ref Index) {
	pos := c.constant(i, 1<<TagMethodHandle, "a method handle")
	if pos == 0 {
		return 0, 0
	}
	kind := int(c.data[pos])
	if kind == 0 || kind >= len(handleOpcodes) {
		c.fail(pos, "method handle #%d has the unknown kind %d", i, kind)
		return 0, 0
	}
	return handleOpcodes[kind], Index(c.u2(pos + 1))
}

// Dynamic returns the bootstrap method of a Dynamic or InvokeDynamic constant,
// and its name and descriptor as Utf8 constants.
func (c *Class) Dynamic(i Index) (bootstrap Bootstrap, name, descriptor Index) {
	pos := c.constant(i, 1<<TagDynamic|1<<TagInvokeDynamic, "a dynamic constant or call")
	if pos == 0 {
		return Bootstrap{}, 0, 0
	}
	n := c.u2(pos)
	if n >= len(c.Bootstraps) {
		c.fail(pos, "constant #%d uses bootstrap method %d of %d", i, n, len(c.Bootstraps))
		return Bootstrap{}, 0, 0
	}
	name, descriptor = c.NameAndType(Index(c.u2(pos + 2)))
	return c.Bootstraps[n], name, descriptor
}
