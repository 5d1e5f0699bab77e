package classfile

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// A Use is an instruction that uses a constant, or the start of a handler that names a class.
type Use struct {
	PC       uint16
	Line     uint16 // for code before the first line number, the method's least; 0 if it has none
	Constant Index
	Opcode   Opcode
	// Skippable is set if the code before it returns, or jumps past it.
	Skippable bool
}

// Catch is the opcode of a handler's Use. No instruction has it.
const Catch Opcode = 0xff

// Uses lists those of one method after another, at a fraction of the cost of
// [Code.Instructions]. The zero value is ready.
type Uses struct {
	// List is in the order of the code, and ends before the first damaged instruction.
	List  []Use
	Lines LineStarts

	catches []Handler

	// Where the reading has got to.
	pc, skipTo int
	line       uint32
}

// A trait is what Uses needs of an opcode, in a form that takes no branch to apply.
type trait struct {
	size    uint8 // 0 for those that are read as an Instruction
	uses    uint8 // 1 if its operand is a constant
	shift   uint8 // of the two bytes after it, to get that
	jumps   int8  // all ones if its operand is an offset
	returns int32 // the greatest number if it does
}

var traits = func() (all [256]trait) {
	for i := range all {
		op, t := Opcode(i), &all[i]
		t.size = instructionSizes[op] - '0'
		switch {
		case op == Ldc:
			t.uses, t.shift = 1, 8
		case usesWideIndex(op):
			t.uses = 1
		case hasShortOffset(op):
			t.jumps = -1
		case op == gotoW || op == jsrW:
			t.size = 0
		case ireturn <= op && op <= voidReturn:
			t.returns = math.MaxInt32
		}
	}
	return all
}()

// Read makes u describe a method's code.
func (u *Uses) Read(code *Code) {
	u.Lines.Read(code)
	u.catches = code.AppendCatches(u.catches[:0])
	u.List = slices.Grow(u.List[:0], code.Length/2+len(u.catches)+1)
	u.pc, u.skipTo, u.line = 0, 0, uint32(u.Lines.First+1)
	for _, h := range u.catches {
		if u.readUntil(code, min(h.PC, code.Length)); u.pc < code.Length {
			line := cmp.Or(u.Lines.at[u.pc], u.line)
			u.List = append(u.List, Use{uint16(u.pc), uint16(line - 1), h.Type, Catch, u.pc < u.skipTo})
		}
	}
	u.readUntil(code, code.Length)
}

// AppendCatches adds the PC and Type of each handler that names a class, once, in the order of the code.
func (code *Code) AppendCatches(catches []Handler) []Handler {
	for h := range code.Handlers() {
		if h.Type != 0 {
			catches = append(catches, Handler{PC: h.PC, Type: h.Type})
		}
	}
	if len(catches) < 2 {
		return catches
	}
	slices.SortFunc(catches, func(x, y Handler) int { return cmp.Or(x.PC-y.PC, cmp.Compare(x.Type, y.Type)) })
	return slices.Compact(catches)
}

func (u *Uses) readUntil(code *Code, end int) {
	for u.readPlain(code, end); u.pc < end; u.readPlain(code, end) {
		in := code.At(u.pc)
		if len(in.bytes) == 0 {
			u.pc = code.Length
			return
		}
		for pc := range in.Targets() {
			u.skipTo = max(u.skipTo, pc)
		}
		u.pc, u.line = u.pc+len(in.bytes), cmp.Or(u.Lines.at[u.pc], u.line)
	}
}

// readPlain stops early at an instruction that has no size in traits, or is cut short. Which
// instruction comes next cannot be predicted, so it writes a Use for each and keeps some.
func (u *Uses) readPlain(code *Code, end int) {
	data := code.class.data[code.start : code.start+code.Length+2] // with the count of handlers
	list, count, lineAt := u.List[:cap(u.List)], len(u.List), u.Lines.at
	pc, skipTo, line := u.pc, u.skipTo, u.line
	for pc < end {
		operand, op := binary.BigEndian.Uint16(data[pc+1:pc+3]), data[pc]
		t := &traits[op]
		next := pc + int(t.size)
		if next == pc || next > len(data)-2 {
			break
		}
		started := lineAt[pc]
		line = started | line&uint32(int32(started-1)>>31)
		use := &list[count] // A literal would be made on the stack, and its copy would stall.
		use.PC, use.Line, use.Constant, use.Opcode, use.Skippable = uint16(pc), uint16(line-1), Index(operand>>(t.shift&15)), Opcode(op), pc < skipTo
		count += int(t.uses)
		skipTo = max(skipTo, (pc+int(int16(operand)))&int(t.jumps)|int(t.returns))
		pc = next
	}
	u.List, u.pc, u.skipTo, u.line = list[:count], pc, skipTo, line
}
