package segment

import (
	"slices"
	"strings"

	"jatlas/pkg/classfile"
)

// A recording makes a flow note which instruction each slot's object comes from, in place
// of working out what it is. It reads no name, and keeps its buffers from one method to the next.
type recording struct {
	null       []int // the parameters that are
	parameters int
	notes      []note
	operands   []*fact
	atPC       []int32 // one more than the place of an instruction's note
	lines      classfile.LineStarts
	sizes      []int  // in slots, of one step's operands
	results    []fact // by the place of a note, in any method
}

// A note is a parameter, or an instruction that makes or takes an object.
type note struct {
	step     *Step // nil until needed
	first    int32 // of its operands
	ordinal  int32 // of the last site, up to its own, that names a member
	pc, line uint16
	count    uint16 // of its operands
	op       classfile.Opcode
	reached  bool
}

// start notes the instructions. Those of the parameters come before them.
func (r *recording) start(f *flow) {
	file := f.file
	r.lines.Read(f.code)
	r.atPC = slices.Grow(r.atPC[:0], f.code.Length)[:f.code.Length]
	clear(r.atPC)
	r.parameters, r.operands = 0, r.operands[:0]
	r.notes = slices.Grow(r.notes[:0], len(f.types)+len(f.instructions))[:len(f.types)]
	clear(r.notes)
	line := r.lines.First
	for i := range f.instructions {
		in := &f.instructions[i]
		line = r.lines.At(in.PC, line)
		if op := in.Opcode(); mayBeStep[op] && (op > classfile.LdcW || file.Tag(in.Constant())-classfile.TagClass <= 1) {
			r.notes = r.notes[:len(r.notes)+1]
			n := &r.notes[len(r.notes)-1]
			n.step, n.first, n.count, n.reached = nil, 0, 0, false
			n.pc, n.line, n.op = uint16(in.PC), uint16(line), op
			r.atPC[in.PC] = int32(len(r.notes))
		}
	}
	if len(r.results) < len(r.notes) { // The old ones stay as they are, for the traces that have them.
		r.results = make([]fact, 2*len(r.notes))
		for i := range r.results {
			r.results[i] = fact{kind: valueStep, n: i}
		}
	}
}

// mayBeStep holds for ldc too, which is one if it loads a class or a string.
var mayBeStep = func() (steps [256]bool) {
	for op := classfile.GetStatic; op <= classfile.New; op++ {
		steps[op] = true
	}
	for _, op := range []classfile.Opcode{classfile.Ldc, classfile.LdcW, classfile.ANewArray, classfile.CheckCast, aaload, aastore, areturn, athrow} {
		steps[op] = true
	}
	return steps
}()

// parameter returns the fact of the next one.
func (r *recording) parameter() *fact {
	index := r.parameters
	r.parameters++
	if r.notes[index].reached = true; slices.Contains(r.null, index) {
		return nullFact
	}
	return &r.results[index]
}

// decides reports whether the outcome of a test for null is known.
func (r *recording) decides(f *flow) bool {
	return r != nil && len(r.null) > 0 && len(f.stack) > 0 && f.stack[len(f.stack)-1].is(valueNull)
}

// record runs an instruction that has a note.
func (r *recording) record(f *flow, in classfile.Instruction) {
	place := r.atPC[in.PC] - 1
	n, gives := &r.notes[place], r.measure(f, in)
	if !n.reached {
		n.reached, n.first, n.count = true, int32(len(r.operands)), uint16(len(r.sizes))
		r.operands = slices.Grow(r.operands, len(r.sizes))[:len(r.operands)+len(r.sizes)]
	}
	f.spend(len(r.sizes))
	for i, size := range slices.Backward(r.sizes) {
		r.operands[int(n.first)+i] = f.pop(size) // facts only grow, so the last visit stands
	}
	f.push(&r.results[place], gives)
}

// measure notes the sizes of a step's operands, and returns that of its result.
func (r *recording) measure(f *flow, in classfile.Instruction) (gives int) {
	file, op := f.file, in.Opcode()
	var typ classfile.Index
	switch r.sizes = r.sizes[:0]; op {
	case classfile.Ldc, classfile.LdcW, classfile.New:
		return 1
	case classfile.ANewArray, classfile.CheckCast:
		r.sizes = append(r.sizes, 1)
		return 1
	case aaload:
		r.sizes = append(r.sizes, 1, 1)
		return 1
	case aastore:
		r.sizes = append(r.sizes, 1, 1, 1)
		return 0
	case areturn, athrow:
		r.sizes = append(r.sizes, 1)
		return 0
	case classfile.InvokeDynamic:
		_, _, typ = file.Dynamic(in.Constant())
	case classfile.GetStatic, classfile.PutStatic, classfile.InvokeStatic:
		_, _, typ = file.Ref(in.Constant())
	default:
		_, _, typ = file.Ref(in.Constant())
		r.sizes = append(r.sizes, 1)
	}
	descriptor := f.text(file.UTF8(typ))
	switch op {
	case classfile.GetStatic, classfile.GetField:
		return slots(descriptor)
	case classfile.PutStatic, classfile.PutField:
		r.sizes = append(r.sizes, slots(descriptor))
		return 0
	}
	rest := strings.TrimPrefix(descriptor, "(")
	for rest != "" && rest[0] != ')' {
		var parameter string
		parameter, rest = cutType(rest)
		r.sizes = append(r.sizes, slots(parameter))
	}
	return slots(strings.TrimPrefix(rest, ")"))
}

// finish gives the notes their sites, and returns the trace.
func (r *recording) finish(class *ClassTracer, m Method, code *classfile.Code) *Trace {
	// Both are in the order of the code.
	sites, ordinal := m.readSites(), int32(0)
	for i := r.parameters; i < len(r.notes); i++ {
		n := &r.notes[i]
		if classfile.GetStatic <= n.op && n.op < classfile.InvokeDynamic || n.op == classfile.InvokeDynamic && class.makesLambda(code.At(int(n.pc))) {
			for sites.seek(anyRef) && sites.site.Op >= OpNew && sites.site.Op != OpLambda {
			}
			ordinal = int32(sites.site.ordinal)
		}
		n.ordinal = ordinal
	}
	return &Trace{class: class, method: m, parameters: r.parameters, notes: slices.Clone(r.notes), operands: slices.Clone(r.operands)}
}
