package segment

import (
	"encoding/binary"
	"slices"
	"strings"

	"jatlas/pkg/classfile"
)

// The opcodes that the analysis tells apart, beside those that use a constant.
const (
	aconstNull classfile.Opcode = 0x01
	iconst0    classfile.Opcode = 0x03
	iconst5    classfile.Opcode = 0x08
	bipush     classfile.Opcode = 0x10
	iload      classfile.Opcode = 0x15
	aload3     classfile.Opcode = 0x2d
	aaload     classfile.Opcode = 0x32
	istore     classfile.Opcode = 0x36
	astore3    classfile.Opcode = 0x4e
	aastore    classfile.Opcode = 0x53
	dup        classfile.Opcode = 0x59
	dup2X2     classfile.Opcode = 0x5e
	swap       classfile.Opcode = 0x5f
	iinc       classfile.Opcode = 0x84
	ifeq       classfile.Opcode = 0x99
	goTo       classfile.Opcode = 0xa7
	jsr        classfile.Opcode = 0xa8
	ireturn    classfile.Opcode = 0xac
	areturn    classfile.Opcode = 0xb0
	voidReturn classfile.Opcode = 0xb1
	athrow     classfile.Opcode = 0xbf
	ifnull     classfile.Opcode = 0xc6
	ifnonnull  classfile.Opcode = 0xc7
	gotoW      classfile.Opcode = 0xc8
	jsrW       classfile.Opcode = 0xc9
)

// The slots that each other instruction pops and pushes, a digit for each opcode.
const (
	pops = "0000000000000000" + "0000000000000000" + "0000000000000022" + "2222220000000000" +
		"0000000000000003" + "4343333120000000" + "2424242424242424" + "2424121223232324" +
		"2424011122211122" + "2111422441111112" + "2222222000111212" + "1000000000001111" +
		"1111001100"
	pushes = "0111111112211122" + "1111200000000000" + "0000000000000012" + "1211110000000000" +
		"0000000000000000" + "0000000000000000" + "1212121212121212" + "1212121212121212" +
		"1212021211212212" + "1111111110000000" + "0000000000000000" + "0000000000011110" +
		"1100000000"
)

// step runs one instruction, and reports whether the next can follow it.
func (f *flow) step(in classfile.Instruction) bool {
	switch op := in.Opcode(); {
	case f.recording != nil && f.recording.atPC[in.PC] != 0:
		f.recording.record(f, in)
		return op != areturn && op != athrow
	case op == aconstNull:
		f.push(nullFact, 1)
	case iconst0 <= op && op <= iconst5:
		f.push(&smallInts[op-iconst0], 1)
	case op == bipush:
		f.push(&fact{kind: valueInt, n: int(int8(in.Operands()[0]))}, 1)
	case iload <= op && op <= aload3:
		if local, slots := f.local(in, op-iload); local != nil {
			f.push(local[0], slots)
		}
	case istore <= op && op <= astore3:
		if local, slots := f.local(in, op-istore); local != nil {
			clear(local)
			local[0], f.changed = f.pop(slots), true
		}
	case op == iinc:
		local, _ := f.local(in, 0)
		clear(local)
		f.changed = true
	case op == aaload:
		index := f.pop(1)
		f.push(f.pop(1).each(func(array *fact) *fact { return array.item(index) }), 1)
	case op == aastore:
		item, index := f.pop(1), f.pop(1)
		f.storeItem(f.pop(1), index, item)
	case dup <= op && op <= dup2X2:
		copied, skipped := 1+int(op-dup)/3, int(op-dup)%3
		if n := len(f.stack); n >= copied+skipped {
			f.stack = slices.Insert(f.stack, n-copied-skipped, f.stack[n-copied:]...)
		} else {
			f.fail()
		}
	case op == swap:
		top, below := f.pop(1), f.pop(1)
		f.stack = append(f.stack, top, below)
	case op == jsr || op == jsrW:
		for pc := range in.Targets() {
			f.flowTo(pc, append(f.stack, nil))
		}
		clear(f.locals) // the subroutine may set any
		f.changed = true
	case op == ifnonnull && f.recording.decides(f):
		f.pop(1)
	case op == ifnull && f.recording.decides(f):
		f.pop(1)
		for pc := range in.Targets() {
			f.flowTo(pc, f.stack)
		}
		return false
	case in.Constant() != 0:
		f.stepWithConstant(in)
	default:
		f.pop(int(pops[op] - '0'))
		f.push(nil, int(pushes[op]-'0'))
		if in.Jumps() {
			for pc := range in.Targets() {
				f.flowTo(pc, f.stack)
			}
		}
		return (op < goTo || op > voidReturn) && op != athrow && op != gotoW
	}
	return true
}

// local returns the slots that a load or store names, given its opcode less that of
// its family's first. A family has five types with an operand, then four of each without.
func (f *flow) local(in classfile.Instruction, form classfile.Opcode) (local []*fact, slots int) {
	const types, long, double = 5, 1, 3
	kind, index := int(form), 0
	switch operands := in.Operands(); {
	case form >= types:
		kind, index = int(form-types)/4, int(form-types)%4
	case len(operands) == 1, len(operands) == 2 && in.Opcode() == iinc:
		index = int(operands[0])
	default:
		index = int(binary.BigEndian.Uint16(operands))
	}
	if slots = 1; kind == long || kind == double {
		slots = 2
	}
	if index+slots > len(f.locals) {
		f.fail()
		return nil, 0
	}
	return f.locals[index : index+slots], slots
}

func (f *flow) stepWithConstant(in classfile.Instruction) {
	file, i := f.file, in.Constant()
	switch op := in.Opcode(); op {
	case classfile.Ldc, classfile.LdcW:
		f.push(f.loaded(i), 1)
	case classfile.Ldc2W:
		f.push(nil, 2)
	case classfile.GetStatic, classfile.GetField, classfile.PutStatic, classfile.PutField:
		class, name, typ := file.Ref(i)
		descriptor := f.text(file.UTF8(typ))
		if op == classfile.PutStatic || op == classfile.PutField {
			f.forget(f.pop(slots(descriptor)))
		}
		if op == classfile.GetField || op == classfile.PutField {
			f.pop(1)
		}
		if op == classfile.GetStatic && f.text(file.UTF8(name)) == "TYPE" && primitiveOf(f.class(class)) != "" {
			f.push(&fact{kind: ValueClass, text: primitiveOf(f.class(class))}, 1)
		} else if op == classfile.GetStatic || op == classfile.GetField {
			f.push(typed(descriptor), slots(descriptor))
		}
	case classfile.New:
		f.push(&fact{kind: ValueNew, text: f.class(i)}, 1)
	case classfile.ANewArray:
		array := &fact{kind: ValueTyped, text: f.class(i) + "[]"}
		if size := f.pop(1); array.text == classesType && size.is(valueInt) && size.n >= 0 && f.spend(size.n) {
			array = &fact{kind: ValueList, n: in.PC + 1}
			f.forget(array) // the one that an earlier turn of a loop made
			array.items = make([]*fact, size.n)
		}
		f.push(array, 1)
	case classfile.MultiANewArray:
		f.pop(int(in.Operands()[2]))
		f.push(&fact{kind: ValueTyped, text: f.class(i)}, 1)
	case classfile.CheckCast:
		cast := &fact{kind: ValueTyped, text: f.class(i)}
		v := f.pop(1)
		if slices.ContainsFunc(v.choices(), func(v *fact) bool { return v == nil || v.kind == ValueTyped }) {
			f.forget(v)
			v = cast
		}
		f.push(v, 1)
	case classfile.InstanceOf:
		f.pop(1)
		f.push(nil, 1)
	default:
		f.invoke(in)
	}
}

func (f *flow) loaded(i classfile.Index) *fact {
	switch file := f.file; file.Tag(i) {
	case classfile.TagString:
		return &fact{kind: ValueString, text: f.text(file.Text(i))}
	case classfile.TagClass:
		return &fact{kind: ValueClass, text: f.class(i)}
	}
	return nil
}

func (f *flow) invoke(in classfile.Instruction) {
	c := f.readCall(in)
	size := len(c.owner) + len(c.name) + len(c.result)
	c.arguments = make([]*fact, len(c.types))
	for i, descriptor := range slices.Backward(c.types) {
		c.arguments[i] = f.pop(slots(descriptor))
		size += 8 + len(descriptor)
	}
	if !f.spend(size / 8) {
		return
	}
	if f.watched.records(Hash(c.owner), c.owner, c.name) {
		f.arguments[in.PC] = c.arguments
	} else if c.owner != "java.lang.invoke.MethodType" {
		for _, argument := range c.arguments {
			f.forget(argument)
		}
	}
	f.push(c.returned(), slots(c.result))
}

// item returns the fact of an array's item.
func (f *fact) item(index *fact) *fact {
	switch {
	case f.is(valueMembers):
		return &fact{kind: ValueMember}
	case f.is(ValueList) && index.is(valueInt) && uint(index.n) < uint(len(f.items)):
		return f.items[index.n]
	case f.is(ValueTyped) && strings.HasSuffix(f.text, "[]"):
		return &fact{kind: ValueTyped, text: strings.TrimSuffix(f.text, "[]")}
	}
	return nil
}

func (f *flow) storeItem(array, index, item *fact) {
	f.forget(item)
	if !array.is(ValueList) || !index.is(valueInt) || uint(index.n) >= uint(len(array.items)) || !item.is(ValueClass) {
		f.forget(array)
		return
	}
	filled := &fact{kind: ValueList, n: array.n, items: slices.Clone(array.items)}
	filled.items[index.n] = item
	f.spend(len(array.items))
	f.replace(array, filled)
}

// forget gives up the items of any array that v may be, because code that the
// analysis cannot follow may set them.
func (f *flow) forget(v *fact) {
	if !v.is(ValueList) && !v.is(ValueChoice) {
		return
	}
	for _, choice := range v.choices() {
		if choice.is(ValueList) && choice.n != 0 {
			f.replace(choice, &fact{kind: ValueTyped, text: classesType})
		}
	}
}

// replace puts with in each slot that is the array, and makes those unknown that may be.
func (f *flow) replace(array, with *fact) {
	same := func(v *fact) bool { return v.is(ValueList) && v.n == array.n }
	if !f.spend(len(f.locals) + len(f.stack)) {
		return
	}
	for _, slots := range [...][]*fact{f.locals, f.stack} {
		for i, v := range slots {
			if same(v) {
				slots[i], f.changed = with, true
			} else if v.is(ValueChoice) && slices.ContainsFunc(v.items, same) {
				slots[i], f.changed = nil, true
			}
		}
	}
}
