package segment

import (
	"slices"

	"jatlas/pkg/classfile"
)

// A flow is a forward data-flow analysis of one method, which finds the arguments
// of its watched calls. If the code would not verify, or is too large, they are
// all unknown.
type flow struct {
	b         *Builder
	recording *recording
	code      []classfile.Instruction
	handlers  []classfile.Handler
	blocks    []block
	blockAt   []int32 // by PC, one more than the place of the block that starts there
	pending   []*block
	types     []string        // of the last method or call that was read
	arguments map[int][]*fact // by PC
	steps     int             // left to spend; negative once the analysis has failed
	frame                     // at the instruction being run
	changed   bool            // the locals, since the handlers last saw them
}

// A frame has a fact for each slot, so two for a long or a double.
type frame struct{ locals, stack []*fact }

// A block is a place that control can jump to.
type block struct {
	first           int // in code
	entry           frame
	reached, queued bool
}

const (
	maxFlowSteps = 1 << 21 // slots copied or compared, for one method
	stepsPerWork = 16
	maxListSize  = 255 // the most parameters that a method can have
)

// analyze runs the analysis of the Builder's current method. With a recording, it
// fills that in place of finding arguments. The result is good until the next analysis.
func analyze(b *Builder, r *recording) *flow {
	m := &b.body
	// It may take half of the class's allowance, and so never gets a class refused.
	steps := min(maxFlowSteps, b.work/2*stepsPerWork)
	f := &b.flow
	*f = flow{
		b: b, recording: r, steps: steps, types: f.types, blocks: f.blocks[:0], blockAt: f.blockAt[:0], frame: frame{f.locals[:0], f.stack[:0]},
		code: slices.AppendSeq(f.code[:0], m.code.Instructions()), handlers: slices.AppendSeq(f.handlers[:0], m.code.Handlers()),
	}
	if r != nil {
		r.start(f)
	} else {
		f.arguments = map[int][]*fact{}
	}
	if f.spend(m.code.MaxLocals) {
		f.findBlocks()
		f.setParameters()
		f.flowTo(0, nil)
	}
	for len(f.pending) > 0 && f.steps >= 0 {
		next := f.pending[0]
		f.pending, next.queued = f.pending[1:], false
		f.run(next)
	}
	if f.steps < 0 {
		clear(f.arguments)
	}
	b.work -= (steps - max(0, f.steps)) / stepsPerWork
	return f
}

// argumentsOf returns a Value for each argument of a watched call.
func (f *flow) argumentsOf(in classfile.Instruction) []Value {
	types := f.b.readCall(in).types
	values := make([]Value, len(types))
	for i, argument := range f.arguments[in.PC] {
		values[i] = argument.value(types[i])
	}
	return values
}

// readCall returns a call whose types last until the next.
func (b *Builder) readCall(in classfile.Instruction) call {
	var c call
	var name, descriptor classfile.Index
	if in.Opcode() == classfile.InvokeDynamic {
		_, _, descriptor = b.file.Dynamic(in.Constant())
	} else {
		var class classfile.Index
		class, name, descriptor = b.file.Ref(in.Constant())
		c.owner, c.name = dotted(asString(b.file.ClassName(class))), asString(b.file.UTF8(name))
	}
	if c.types = b.flow.types[:0]; in.Opcode() != classfile.InvokeStatic && in.Opcode() != classfile.InvokeDynamic {
		c.types = append(c.types, "")
	}
	c.types, c.result = splitMethod(c.types, asString(b.file.UTF8(descriptor)))
	b.flow.types = c.types
	return c
}

func (f *flow) spend(steps int) bool {
	f.steps -= steps
	return f.steps >= 0
}

func (f *flow) fail() { f.steps = -1 }

func (f *flow) findBlocks() {
	size := f.b.body.code.Length + 1
	f.blockAt = slices.Grow(f.blockAt, size)[:size]
	clear(f.blockAt)
	const wanted = -1
	want := func(pc int) {
		if uint(pc) < uint(size) {
			f.blockAt[pc] = wanted
		}
	}
	want(0)
	for _, in := range f.code {
		for pc := range in.Targets() {
			want(pc)
		}
	}
	for _, h := range f.handlers {
		want(h.Start)
		want(h.End)
		want(h.PC)
	}
	for i, in := range f.code {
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

func (f *flow) setParameters() {
	m := &f.b.body
	if !Flags(m.method.Flags).Has(Static) {
		f.pushParameter("L" + f.b.className(f.b.file.This) + ";")
	}
	f.types, _ = splitMethod(f.types[:0], f.b.utf8(m.method.Descriptor))
	for _, descriptor := range f.types {
		f.pushParameter(descriptor)
	}
	f.locals = slices.Grow(f.locals, m.code.MaxLocals)[:m.code.MaxLocals]
	clear(f.locals)
	copy(f.locals, f.stack)
}

func (f *flow) pushParameter(descriptor string) {
	if f.recording != nil {
		f.push(f.recording.parameter(descriptor), slots(descriptor))
	} else {
		f.push(typed(descriptor), slots(descriptor))
	}
}

// flowTo joins the current locals and the given stack into the block at pc.
func (f *flow) flowTo(pc int, stack []*fact) {
	to := f.block(pc)
	if to == nil || to.reached && len(to.entry.stack) != len(stack) || !f.spend(1+len(f.locals)+len(stack)) {
		f.fail()
		return
	}
	grew := !to.reached
	if grew {
		all := slices.Concat(f.locals, stack)
		to.entry, to.reached = frame{all[:len(f.locals)], all[len(f.locals):]}, true
	}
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
	for i, in := range f.code[from.first:] {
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

func (f *flow) class(i classfile.Index) string { return classSourceName(f.text(f.b.file.ClassName(i))) }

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
