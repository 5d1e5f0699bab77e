package classfile

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
)

// Lines yields each PC at which a source line starts, with that line, in the
// order of the file, which need not be that of the PCs.
func (code *Code) Lines() iter.Seq2[int, int] {
	return func(yield func(pc, line int) bool) {
		for rows := range code.lineTables() {
			for ; len(rows) >= lineSize; rows = rows[lineSize:] {
				if !yield(int(binary.BigEndian.Uint16(rows)), int(binary.BigEndian.Uint16(rows[2:]))) {
					return
				}
			}
		}
	}
}

const lineSize = 4

func (code *Code) lineTables() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !code.attributes.present() {
			return
		}
		r := code.class.open(code.attributes)
		for n := r.u2(); n > 0 && r.ok(); n-- {
			if name, body := r.attribute(); string(name) == "LineNumberTable" && !yield(code.class.bytes(body.table(lineSize))) {
				return
			}
		}
	}
}

// LineStarts holds the [Code.Lines] of one method after another, by PC. The zero value is ready.
type LineStarts struct {
	First, Last int // the least and the greatest, or zeros

	at []uint32 // one more than the line that starts there
}

// Read makes l describe a method's code.
func (l *LineStarts) Read(code *Code) {
	at := slices.Grow(l.at[:0], code.Length+1)[:code.Length+1]
	clear(at)
	first, last := math.MaxInt, 0
	for rows := range code.lineTables() {
		for ; len(rows) >= lineSize; rows = rows[lineSize:] {
			row := binary.BigEndian.Uint32(rows)
			line := int(row & 0xffff)
			at[min(int(row>>16), len(at)-1)] = uint32(line + 1)
			first, last = min(first, line), max(last, line)
		}
	}
	l.at, l.First, l.Last = at, min(first, last), last
}

// At returns the line of the instruction at pc, given that of the one before it.
func (l *LineStarts) At(pc, before int) int {
	if started := l.at[pc]; started != 0 {
		return int(started - 1)
	}
	return before
}

// Covering returns the line of any PC, or the least for one before the first line.
func (l *LineStarts) Covering(pc int) int {
	for pc = min(pc, len(l.at)-1); pc > 0 && l.at[pc] == 0; pc-- {
	}
	return l.At(pc, l.First)
}
