package classfile

import (
	"bytes"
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

// constantSizes has an octal digit for each tag, the last for 0. It is two less than the size
// with the tag, and for Utf8 with the length but not the text.
const constantSizes uint64 = 0o1133120_0333311_7733010

const poolOffset = 8

func (c *Class) readPool(r *cursor) {
	count := r.u2()
	if !r.ok() {
		return
	}
	// Half of a class file is its pool, so this loop keeps its state in locals.
	data, pos, pool := c.data, r.pos, append(slices.Grow(c.pool, min(count, len(c.data)/3)), 0)
	for len(pool) < count {
		if len(data)-pos < 4 {
			c.fail(pos, "the file ends too early")
			break
		}
		// Each constant waits for the size of the last, so that takes no table and no branch.
		tag, length := Tag(data[pos]), int(binary.BigEndian.Uint16(data[pos+1:]))
		fixed := int(constantSizes >> (3 * tag & 63) & 7)
		if tag > TagPackage || fixed == 0 {
			c.fail(pos, "constant #%d has the unknown tag %d (class file version %d)", len(pool), tag, c.Major)
			break
		}
		next := pos + 2 + fixed + length&((int(tag)-2)>>8)
		if next > len(data) {
			c.fail(pos, "the file ends too early")
			break
		}
		pool = append(pool, entry(pos)<<32|entry(binary.BigEndian.Uint32(data[pos:])))
		if pos = next; tag-TagLong <= TagDouble-TagLong {
			pool = append(pool, 0)
		}
	}
	c.pool, c.modified, r.pos = pool, mayBeModified(data[r.pos:pos]), pos
}

// An entry is the offset of a constant, and its first four bytes. That of an unusable index is zero.
type entry uint64

func (e entry) offset() int  { return int(e >> 32) }
func (e entry) tag() Tag     { return Tag(e >> 24) }
func (e entry) first() Index { return Index(e >> 8) } // after the tag

func (c *Class) entry(i Index) entry {
	if int(i) >= len(c.pool) {
		return 0
	}
	return c.pool[i]
}

// second returns the index after the first, in a constant that has two.
func (c *Class) second(e entry) Index { return Index(c.u2(e.offset() + 3)) }

// mayBeModified reports whether some bytes have a sequence that standardUTF8 changes.
func mayBeModified(data []byte) bool {
	const nul, surrogate = "\xc0\x80", 0xed
	for rest := data; ; {
		at := bytes.IndexByte(rest, surrogate)
		if at < 0 || at == len(rest)-1 {
			return bytes.Contains(data, []byte(nul))
		}
		if rest = rest[at+1:]; rest[0]&0xf0 == 0xa0 {
			return true
		}
	}
}

// PoolSize returns a number greater than every valid index.
func (c *Class) PoolSize() int { return len(c.pool) }

// Tag returns the kind of constant i, or 0 if there is no such constant. That is
// not a fault.
func (c *Class) Tag(i Index) Tag { return c.entry(i).tag() }

// constant returns the offset of what follows the tag of constant i. If the tag
// is not in the set, it records a fault and returns 0.
func (c *Class) constant(i Index, tags uint32, want string) int {
	if tags>>c.Tag(i)&1 == 0 {
		c.mismatch(i, want)
		return 0
	}
	return c.pool[i].offset() + 1
}

//go:noinline
func (c *Class) mismatch(i Index, want string) {
	if c.Tag(i) == 0 {
		c.fail(poolOffset, "there is no constant #%d, which is used as %s", i, want)
	} else {
		c.fail(c.pool[i].offset(), "constant #%d has tag %d, and is used as %s", i, c.Tag(i), want)
	}
}

func (c *Class) modifiedUTF8(e entry) []byte {
	return c.bytes(span{e.offset() + 3, e.offset() + 3 + int(e.first())})
}

// UTF8 returns the text of a Utf8 constant in standard UTF-8. The result must not
// be changed: it points into the input, unless it has a NUL or a supplementary
// character. Unpaired surrogates and malformed bytes are left as they are.
func (c *Class) UTF8(i Index) []byte {
	e := c.entry(i)
	if e.tag() != TagUTF8 {
		c.mismatch(i, "text")
		return nil
	}
	text := c.modifiedUTF8(e)
	if c.modified && !utf8.Valid(text) {
		return standardUTF8(text)
	}
	return text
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
	if e := c.entry(i); e.tag() == TagClass {
		return c.UTF8(e.first())
	}
	c.mismatch(i, "a class")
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
	if e := c.entry(i); e.tag() == TagNameAndType {
		return e.first(), c.second(e)
	}
	c.mismatch(i, "a name and type")
	return 0, 0
}

// Ref returns what a Fieldref, Methodref or InterfaceMethodref names: a Class
// constant and two Utf8 constants.
func (c *Class) Ref(i Index) (class, name, descriptor Index) {
	if e := c.entry(i); e.tag()-TagFieldref <= TagInterfaceMethodref-TagFieldref {
		name, descriptor = c.NameAndType(c.second(e))
		return e.first(), name, descriptor
	}
	c.mismatch(i, "a field or method")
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
