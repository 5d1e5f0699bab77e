package segment

import (
	"slices"

	"jatlas/pkg/classfile"
)

// A flow is a forward data-flow analysis of one method, which finds the arguments
// of its watched calls. If the code would not verify, or is too large, they are
// all unknown.
type flow struct {
	subject
	instructions []classfile.Instruction
	handlers     []classfile.Handler
	blocks       []block
	blockAt      []int32 // by PC, one more than the place of the block that starts there
	pending      []*block
	entries      []*fact         // what the blocks' frames are cut from
	types        []string        // of the last method or call that was read
	arguments    map[int][]*fact // by PC
	steps        int             // left to spend; negative once the analysis has failed
	frame                        // at the instruction being run
	changed      bool            // the locals, since the handlers last saw them
}

// A subject is a method, with either the calls to watch or a recording to fill.
type subject struct {
	file      *classfile.Class
	method    *classfile.Member
	code      *classfile.Code
	watched   *watchedCalls
	recording *recording
}

// A frame has a fact for each slot, so two for a long or a double.
type frame struct{ locals, stack []*fact }

// A block is a place that control can jump to.
type block struct {
	first           int // in instructions
	entry           frame
	reached, queued bool
}

const (
	maxFlowSteps = 1 << 21 // slots copied or compared, for one method
	stepsPerWork = 16
	maxListSize  = 255 // the most parameters that a method can have
)

// analyze returns how many of the steps are left, which is negative if it failed.
func (f *flow) analyze(s subject, steps int) int {
	f.subject, f.steps = s, steps
	f.blocks, f.blockAt, f.pending, f.entries, f.frame = f.blocks[:0], f.blockAt[:0], f.pending[:0], f.entries[:0], frame{f.locals[:0], f.stack[:0]}
	f.instructions, f.handlers = s.code.AppendInstructions(f.instructions[:0]), slices.AppendSeq(f.handlers[:0], s.code.Handlers())
	if f.types = f.types[:0]; !Flags(s.method.Flags).Has(Static) {
		f.types = append(f.types, "")
	}
	f.types, _ = splitMethod(f.types, f.text(s.file.UTF8(s.method.Descriptor)))
	if s.recording != nil {
		s.recording.start(f)
	} else {
		f.arguments = map[int][]*fact{}
	}
	if f.spend(s.code.MaxLocals) {
		f.findBlocks()
		f.setParameters()
		f.flowTo(0, nil)
	}
	for next := 0; next < len(f.pending) && f.steps >= 0; next++ {
		f.pending[next].queued = false
		f.run(f.pending[next])
	}
	if f.steps < 0 {
		clear(f.arguments)
	}
	return f.steps
}

// argumentsOf returns a Value for each argument of a watched call.
func (f *flow) argumentsOf(in classfile.Instruction) []Value {
	types := f.readCall(in).types
	values := make([]Value, len(types))
	for i, argument := range f.arguments[in.PC] {
		values[i] = argument.value(types[i])
	}
	return values
}

// readCall returns a call whose types last until the next.
func (f *flow) readCall(in classfile.Instruction) call {
	var c call
	var name, descriptor classfile.Index
	if in.Opcode() == classfile.InvokeDynamic {
		_, _, descriptor = f.file.Dynamic(in.Constant())
	} else {
		var class classfile.Index
		class, name, descriptor = f.file.Ref(in.Constant())
		c.owner, c.name = dotted(asString(f.file.ClassName(class))), asString(f.file.UTF8(name))
	}
	if c.types = f.types[:0]; in.Opcode() != classfile.InvokeStatic && in.Opcode() != classfile.InvokeDynamic {
		c.types = append(c.types, "")
	}
	c.types, c.result = splitMethod(c.types, asString(f.file.UTF8(descriptor)))
	f.types = c.types
	return c
}

func (f *flow) spend(steps int) bool {
	f.steps -= steps
	return f.steps >= 0
}

func (f *flow) fail() { f.steps = -1 }

func (f *flow) findBlocks() {
	size := f.code.Length + 1
	f.blockAt = slices.Grow(f.blockAt, size)[:size]
	clear(f.blockAt)
	const wanted = -1
	want := func(pc int) {
		if uint(pc) < uint(size) {
			f.blockAt[pc] = wanted
		}
	}
	want(0)
	for _, in := range f.instructions {
		if !in.Jumps() {
			continue
		}
		for pc := range in.Targets() {
			want(pc)
		}
	}
	for _, h := range f.handlers {
		want(h.Start)
		want(h.End)
		want(h.PC)
	}
	for i, in := range f.instructions {
		if f.blockAt[in.PC] == wanted {
			f.blocks = append(f.blocks, block{first: i})
			f.blockAt[in.PC] = int32(len(f.blocks))
		}
	}
}

// block returns the one that starts at pc, or nil.
func (f *flow) block(pc int) *block {
	if uint(pc) >= uint(len(f.blockAt)) || f.blockAt[pc] <= 0 {
		return nil
	}
	return &f.blocks[f.blockAt[pc]-1]
}

// setParameters has their types, with "" for the receiver.
func (f *flow) setParameters() {
	for _, descriptor := range f.types {
		switch {
		case f.recording != nil:
			f.push(f.recording.parameter(), slots(descriptor))
		case descriptor == "":
			f.push(&fact{kind: ValueTyped, text: f.class(f.file.This)}, 1)
		default:
			f.push(typed(descriptor), slots(descriptor))
		}
	}
	f.locals = slices.Grow(f.locals, f.code.MaxLocals)[:f.code.MaxLocals]
	clear(f.locals)
	copy(f.locals, f.stack)
}

// flowTo joins the current locals and the given stack into the block at pc.
func (f *flow) flowTo(pc int, stack []*fact) {
	to := f.block(pc)
	if to == nil || to.reached && len(to.entry.stack) != len(stack) || !f.spend(1+len(f.locals)+len(stack)) {
		f.fail()
		return
	}
	if !to.reached {
		first := len(f.entries)
		f.entries = append(append(f.entries, f.locals...), stack...)
		all := f.entries[first:]
		to.entry, to.reached, to.queued = frame{all[:len(f.locals)], all[len(f.locals):]}, true, true
		f.pending = append(f.pending, to)
		return
	}
	grew := false
	for _, pair := range [...][2][]*fact{{to.entry.locals, f.locals}, {to.entry.stack, stack}} {
		for i, old := range pair[0] {
			if next := pair[1][i]; old != next && old != nil && f.spend(old.weight()) {
				pair[0][i] = old.join(next)
				grew = grew || pair[0][i] != old
			}
		}
	}
	if grew && !to.queued {
		to.queued, f.pending = true, append(f.pending, to)
	}
}

// weight bounds the work of comparing a fact.
func (f *fact) weight() int {
	if f == nil {
		return 1
	}
	n := 1 + len(f.text)/64
	for _, item := range f.items {
		n += item.weight()
	}
	return n
}

func (f *flow) run(from *block) {
	f.locals, f.stack = append(f.locals[:0], from.entry.locals...), append(f.stack[:0], from.entry.stack...)
	f.changed = true
	for i, in := range f.instructions[from.first:] {
		if i > 0 && f.block(in.PC) != nil {
			f.flowTo(in.PC, f.stack)
			return
		}
		if f.changed && f.spend(len(f.handlers)) {
			f.changed = false
			f.flowToHandlers(in.PC)
		}
		if !f.spend(1) || !f.step(in) {
			return
		}
	}
}

func (f *flow) flowToHandlers(pc int) {
	for _, h := range f.handlers {
		if h.Start <= pc && pc < h.End && f.steps >= 0 {
			thrown := &fact{kind: ValueTyped, text: "java.lang.Throwable"}
			if h.Type != 0 {
				thrown.text = f.class(h.Type)
			}
			f.flowTo(h.PC, []*fact{thrown})
		}
	}
}

func (f *flow) text(text []byte) string {
	f.spend(len(text) / 8)
	return asString(text)
}

func (f *flow) class(i classfile.Index) string { return classSourceName(f.text(f.file.ClassName(i))) }

func (f *flow) push(v *fact, slots int) {
	for ; slots > 0; slots, v = slots-1, nil {
		f.stack = append(f.stack, v)
	}
}

// pop removes some slots and returns the fact of the lowest.
func (f *flow) pop(slots int) *fact {
	n := len(f.stack) - slots
	if n < 0 {
		f.fail()
	}
	if n < 0 || slots == 0 {
		return nil
	}
	v := f.stack[n]
	f.stack = f.stack[:n]
	return v
}
