package classfile

import (
	"encoding/binary"
	"fmt"
)

// An Error says what is wrong with a class file, and where.
type Error struct {
	Offset int // in bytes from the start of the file
	Reason string
}

func (e *Error) Error() string {
	return fmt.Sprintf("bad class file at byte %d: %s", e.Offset, e.Reason)
}

// Err returns the first fault that Parse or any accessor since has met, as an
// [*Error], or nil.
func (c *Class) Err() error {
	if c.err == nil {
		return nil
	}
	return c.err
}

func (c *Class) fail(offset int, format string, args ...any) {
	if c.err == nil {
		c.err = &Error{offset, fmt.Sprintf(format, args...)}
	}
}

// A span is a range of the file. The zero span is an absent attribute.
type span struct{ pos, end int }

func (s span) present() bool { return s.end != 0 }

// A cursor reads a span from left to right. Past its end it records a fault and
// reads zeros.
type cursor struct {
	class *Class
	span
}

func (c *Class) open(s span) cursor { return cursor{c, s} }

func (r *cursor) ok() bool { return r.class.err == nil }

// take steps over n bytes and returns them, or an empty span if they are not there.
func (r *cursor) take(n int) span {
	if uint(n) > uint(r.end-r.pos) {
		r.overrun()
		n = 0
	}
	r.pos += n
	return span{r.pos - n, r.pos}
}

//go:noinline
func (r *cursor) overrun() {
	if r.end == len(r.class.data) {
		r.class.fail(r.pos, "the file ends too early")
	} else {
		r.class.fail(r.pos, "an attribute is too short for its contents")
	}
	r.pos = r.end
}

func (r *cursor) u1() int {
	if s := r.take(1); s.pos < s.end {
		return int(r.class.data[s.pos])
	}
	return 0
}

func (r *cursor) u2() int {
	if r.end-r.pos < 2 {
		r.overrun()
		return 0
	}
	r.pos += 2
	return r.class.u2(r.pos - 2)
}

func (r *cursor) u4() int {
	if s := r.take(4); s.pos < s.end {
		return int(binary.BigEndian.Uint32(r.class.data[s.pos:]))
	}
	return 0
}

func (r *cursor) index() Index { return Index(r.u2()) }

// table steps over a count and that many rows of the given size, and returns the rows.
func (r *cursor) table(rowSize int) span { return r.take(r.u2() * rowSize) }

// indexes steps over a count and that many pool indexes.
func (r *cursor) indexes() Indexes { return Indexes{r.class.bytes(r.table(2))} }

// attribute steps over one attribute and returns its name and a cursor on its body.
func (r *cursor) attribute() (name []byte, body cursor) {
	header := r.take(6)
	if header.pos == header.end {
		return nil, cursor{r.class, header}
	}
	c := r.class
	if i := Index(c.u2(header.pos)); c.Tag(i) == TagUTF8 {
		name = c.modifiedUTF8(c.pool[i])
	} else {
		c.fail(header.pos, "the attribute name #%d is not a Utf8 constant", i)
	}
	return name, cursor{c, r.take(int(binary.BigEndian.Uint32(c.data[header.pos+2:])))}
}

// u2 and bytes read places that a cursor has already stepped over.
func (c *Class) u2(pos int) int      { return int(binary.BigEndian.Uint16(c.data[pos:])) }
func (c *Class) bytes(s span) []byte { return c.data[s.pos:s.end:s.end] }
