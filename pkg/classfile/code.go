package classfile

import (
	"encoding/binary"
	"iter"
	"slices"
)

// Code is the body of a method.
type Code struct {
	MaxStack, MaxLocals int
	Length              int // in bytes; every instruction's PC is less

	class                *Class
	start                int
	handlers, attributes span
}

// maxCodeLength is from JVMS 4.7.3.
const maxCodeLength = 65535

// Code returns the body of one of c's methods. It reports false, and the body is
// empty, if the method has none or it is damaged.
func (c *Class) Code(m *Member) (Code, bool) {
	if !m.code.present() {
		return Code{class: c}, false
	}
	r := c.open(m.code)
	code := Code{MaxStack: r.u2(), MaxLocals: r.u2(), Length: r.u4(), class: c}
	if uint(code.Length) > maxCodeLength {
		c.fail(r.pos-4, "a method has more than %d bytes of code", maxCodeLength)
	}
	code.start = r.take(code.Length).pos
	code.handlers = r.table(handlerSize)
	code.attributes = r.span
	if !r.ok() {
		return Code{class: c}, false
	}
	return code, true
}

// A Handler is an entry of a method's exception table.
type Handler struct {
	Start, End int   // the PCs that it covers, End excluded
	PC         int   // of its first instruction
	Type       Index // a Class constant; 0 catches everything
}

const handlerSize = 8

// Handlers yields the exception table in order.
func (code *Code) Handlers() iter.Seq[Handler] {
	return func(yield func(Handler) bool) {
		c := code.class
		for p := code.handlers.pos; p < code.handlers.end; p += handlerSize {
			if !yield(Handler{c.u2(p), c.u2(p + 2), c.u2(p + 4), Index(c.u2(p + 6))}) {
				return
			}
		}
	}
}

// An Opcode is the first byte of an instruction (JVMS chapter 6).
type Opcode uint8

// The opcodes of the instructions that use a constant.
const (
	Ldc             Opcode = 0x12
	LdcW            Opcode = 0x13
	Ldc2W           Opcode = 0x14
	GetStatic       Opcode = 0xb2
	PutStatic       Opcode = 0xb3
	GetField        Opcode = 0xb4
	PutField        Opcode = 0xb5
	InvokeVirtual   Opcode = 0xb6
	InvokeSpecial   Opcode = 0xb7
	InvokeStatic    Opcode = 0xb8
	InvokeInterface Opcode = 0xb9
	InvokeDynamic   Opcode = 0xba
	New             Opcode = 0xbb
	ANewArray       Opcode = 0xbd
	CheckCast       Opcode = 0xc0
	InstanceOf      Opcode = 0xc1
	MultiANewArray  Opcode = 0xc5
)

const (
	iinc         Opcode = 0x84
	ifeq         Opcode = 0x99
	jsr          Opcode = 0xa8
	ret          Opcode = 0xa9
	tableswitch  Opcode = 0xaa
	lookupswitch Opcode = 0xab
	ireturn      Opcode = 0xac
	voidReturn   Opcode = 0xb1
	wide         Opcode = 0xc4
	ifnull       Opcode = 0xc6
	ifnonnull    Opcode = 0xc7
	gotoW        Opcode = 0xc8
	jsrW         Opcode = 0xc9
)

// instructionSizes has a digit for each opcode, 0 where the size varies or the
// opcode is unknown.
const instructionSizes = "" +
	"1111111111111111" + "2323322222111111" + "1111111111111111" + "1111112222211111" +
	"1111111111111111" + "1111111111111111" + "1111111111111111" + "1111111111111111" +
	"1111311111111111" + "1111111113333333" + "3333333332001111" + "1133333335532311" +
	"3311043355000000" + "0000000000000000" + "0000000000000000" + "0000000000000000"

// An Instruction is one instruction of a method, read in place.
type Instruction struct {
	PC    int
	bytes []byte
}

// Instructions yields the method's instructions in order, up to the first that
// is damaged.
func (code *Code) Instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for pc := 0; pc < code.Length; {
			in := code.At(pc)
			if len(in.bytes) == 0 || !yield(in) {
				return
			}
			pc += len(in.bytes)
		}
	}
}

// AppendInstructions adds what Instructions yields.
func (code *Code) AppendInstructions(list []Instruction) []Instruction {
	list = slices.Grow(list, code.Length)
	for pc := 0; pc < code.Length; {
		in := code.At(pc)
		if len(in.bytes) == 0 {
			break
		}
		list, pc = append(list, in), pc+len(in.bytes)
	}
	return list
}

// At returns the instruction that starts at pc, which must be less than Length. A damaged one is empty.
func (code *Code) At(pc int) Instruction {
	rest := code.class.data[code.start+pc : code.start+code.Length]
	size := int(instructionSizes[rest[0]] - '0')
	if size == 0 || size > len(rest) {
		size = code.variableSize(rest, pc)
	}
	return Instruction{pc, rest[:size]}
}

// variableSize returns the size of the switch or wide instruction that rest
// starts with. For anything else it records a fault and returns 0.
func (code *Code) variableSize(rest []byte, pc int) int {
	op, table := Opcode(rest[0]), switchTable(pc)
	size := int64(-1)
	switch {
	case op == wide && len(rest) > 1 && Opcode(rest[1]) == iinc:
		size = 6
	case op == wide && len(rest) > 1 && isLocalAccess(rest[1]):
		size = 4
	case op == tableswitch && len(rest) >= table+12:
		if n := int64(s4(rest[table+8:])) - int64(s4(rest[table+4:])) + 1; n >= 0 {
			size = int64(table) + 12 + 4*n
		}
	case op == lookupswitch && len(rest) >= table+8:
		if n := int64(s4(rest[table+4:])); n >= 0 {
			size = int64(table) + 8 + 8*n
		}
	}
	if size < 0 || size > int64(len(rest)) {
		code.class.fail(code.start+pc, "the instruction with opcode 0x%02x is unknown, malformed or cut short", rest[0])
		return 0
	}
	return int(size)
}

// isLocalAccess reports whether op is a load, a store or ret with an operand.
func isLocalAccess(op byte) bool {
	return 0x15 <= op && op <= 0x19 || 0x36 <= op && op <= 0x3a || Opcode(op) == ret
}

// switchTable returns where the operands of a switch at pc start within it.
func switchTable(pc int) int { return 4 - pc&3 }

func s4(b []byte) int { return int(int32(binary.BigEndian.Uint32(b))) }

// Opcode returns the instruction's opcode; for a wide instruction, the one that
// it widens.
func (in Instruction) Opcode() Opcode {
	if len(in.bytes) == 0 {
		return 0
	}
	if Opcode(in.bytes[0]) == wide {
		return Opcode(in.bytes[1])
	}
	return Opcode(in.bytes[0])
}

// Operands returns the bytes after the opcode, without a switch's padding. Those
// of a wide instruction are twice as long as usual.
func (in Instruction) Operands() []byte {
	if len(in.bytes) == 0 {
		return nil
	}
	switch Opcode(in.bytes[0]) {
	case wide:
		return in.bytes[2:]
	case tableswitch, lookupswitch:
		return in.bytes[switchTable(in.PC):]
	}
	return in.bytes[1:]
}

// Constant returns the constant that the instruction uses, or 0 if it is of a
// kind that uses none.
func (in Instruction) Constant() Index {
	if len(in.bytes) < 2 {
		return 0
	}
	switch op := Opcode(in.bytes[0]); {
	case op == Ldc:
		return Index(in.bytes[1])
	case usesWideIndex(op):
		return Index(binary.BigEndian.Uint16(in.bytes[1:]))
	}
	return 0
}

func usesWideIndex(op Opcode) bool {
	return GetStatic <= op && op <= New || op == LdcW || op == Ldc2W || op == ANewArray || op == CheckCast || op == InstanceOf || op == MultiANewArray
}

func hasShortOffset(op Opcode) bool {
	return ifeq <= op && op <= jsr || op == ifnull || op == ifnonnull
}

// Jumps reports whether the instruction has any Targets.
func (in Instruction) Jumps() bool {
	op := in.Opcode()
	return ifeq <= op && op <= lookupswitch && op != ret || op >= ifnull
}

// Targets yields the PCs that the instruction can jump to, a switch's default
// first. They are not checked to be those of instructions.
func (in Instruction) Targets() iter.Seq[int] {
	return func(yield func(int) bool) {
		switch op, operands := in.Opcode(), in.Operands(); {
		case hasShortOffset(op):
			yield(in.PC + int(int16(binary.BigEndian.Uint16(operands))))
		case op == gotoW, op == jsrW:
			yield(in.PC + s4(operands))
		case op == tableswitch, op == lookupswitch:
			step := 4
			if op == lookupswitch {
				step = 8
			}
			more := yield(in.PC + s4(operands))
			for p := 12; more && p+4 <= len(operands); p += step {
				more = yield(in.PC + s4(operands[p:]))
			}
		}
	}
}
