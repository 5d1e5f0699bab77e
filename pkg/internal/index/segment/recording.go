package segment

import (
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/java/symbol"
)

// A recording makes a flow note which instruction each slot's object comes from,
// in place of working out what it is. It keeps its buffers from one method to the next.
type recording struct {
	null  []int // the parameters that are
	trace *Trace
	notes []note  // a fact's n is a place here
	atPC  []int32 // one more than the place of an instruction's note

	sizes    []int   // in slots, of all operands
	operands []*fact // beside sizes
	spelled  map[string]string

	// What the trace is made of is cut from these.
	steps    []Step
	pointers []*Step
}

// A note is a step during the analysis.
type note struct {
	step       *Step
	result     fact
	first, end int // its operands
	gives      int // slots
}

// list returns an empty list with room for so many steps.
func (r *recording) list(size int) []*Step {
	if size > len(r.pointers) {
		r.pointers = make([]*Step, max(size, 8))
	}
	list := r.pointers[:0:size]
	r.pointers = r.pointers[size:]
	return list
}

// start makes a step of each instruction that makes or takes an object.
func (r *recording) start(f *flow) {
	m := &f.b.body
	parameters := 1 + symbol.Arity(f.b.utf8(m.method.Descriptor))
	count := 0
	for _, in := range f.code {
		if mayBeStep(in.Opcode()) {
			count++
		}
	}
	// Steps and notes are pointed to, so they must not move.
	r.steps = make([]Step, 0, parameters+count)
	r.trace = &Trace{Parameters: make([]*Step, 0, parameters), Steps: make([]*Step, 0, count+len(m.catches))}
	r.notes, r.sizes = slices.Grow(r.notes[:0], parameters+count), r.sizes[:0]
	r.atPC = slices.Grow(r.atPC[:0], m.code.Length)[:m.code.Length]
	clear(r.atPC)
	lines, line, catches := m.lines, m.line, m.catches
	for _, in := range f.code {
		for ; len(lines) > 0 && lines[0].pc <= in.PC; lines = lines[1:] {
			line = lines[0].line
		}
		for pc := range in.Targets() {
			r.trace.jumps = append(r.trace.jumps, jump{in.PC, pc})
		}
		for ; len(catches) > 0 && catches[0].PC <= in.PC; catches = catches[1:] {
			if catches[0].PC == in.PC {
				r.trace.Steps = append(r.trace.Steps, &Step{Kind: StepCatch, Text: f.class(catches[0].Type), Index: in.PC, Line: line})
			}
		}
		first := len(r.sizes)
		if step, gives, ok := r.describe(f, in); ok {
			step.Index, step.Line, step.Dead = in.PC, line, true
			r.trace.Steps = append(r.trace.Steps, r.add(step, first, gives).step)
			r.atPC[in.PC] = int32(len(r.notes))
		}
	}
	for _, h := range f.handlers {
		r.trace.jumps = append(r.trace.jumps, jump{h.Start, h.PC})
	}
	r.operands = slices.Grow(r.operands[:0], len(r.sizes))[:len(r.sizes)]
}

func (r *recording) add(step Step, firstOperand, gives int) *note {
	r.steps = append(r.steps, step)
	r.notes = append(r.notes, note{&r.steps[len(r.steps)-1], fact{kind: valueStep, n: len(r.notes)}, firstOperand, len(r.sizes), gives})
	return &r.notes[len(r.notes)-1]
}

func (r *recording) parameter(descriptor string) *fact {
	index := len(r.trace.Parameters)
	n := r.add(Step{Kind: StepParameter, Text: r.typeName(descriptor), Index: index}, len(r.sizes), 0)
	r.trace.Parameters = append(r.trace.Parameters, n.step)
	if slices.Contains(r.null, index) {
		return nullFact
	}
	return &n.result
}

// decides reports whether the outcome of a test for null is known.
func (r *recording) decides(f *flow) bool {
	return r != nil && len(r.null) > 0 && len(f.stack) > 0 && f.stack[len(f.stack)-1].is(valueNull)
}

// record runs an instruction that makes or takes an object, and reports whether it was one.
func (r *recording) record(f *flow, in classfile.Instruction) bool {
	if r.atPC[in.PC] == 0 {
		return false
	}
	n := &r.notes[r.atPC[in.PC]-1]
	f.spend(n.end - n.first)
	for i := n.end - 1; i >= n.first; i-- {
		r.operands[i] = f.pop(r.sizes[i]) // facts only grow, so the last visit stands
	}
	n.step.Dead = false
	f.push(&n.result, n.gives)
	return true
}

func mayBeStep(op classfile.Opcode) bool {
	return classfile.GetStatic <= op && op <= classfile.CheckCast || op == classfile.Ldc || op == classfile.LdcW ||
		op == aaload || op == aastore || op == areturn
}

// takes notes the sizes of the next step's operands.
func (r *recording) takes(sizes ...int) { r.sizes = append(r.sizes, sizes...) }

// describe returns an instruction's step and the slots that it pushes, and notes what it takes.
func (r *recording) describe(f *flow, in classfile.Instruction) (step Step, gives int, ok bool) {
	file, i := &f.b.file, in.Constant()
	switch op := in.Opcode(); op {
	case aaload:
		r.takes(1, 1)
		return Step{Kind: StepLoad}, 1, true
	case aastore:
		r.takes(1, 1, 1)
		return Step{Kind: StepStore}, 0, true
	case athrow:
		r.takes(1)
		return Step{Kind: StepThrow}, 0, true
	case areturn:
		r.takes(1)
		return Step{Kind: StepReturn}, 0, true
	case classfile.Ldc, classfile.LdcW:
		if tag := file.Tag(i); tag == classfile.TagString {
			return Step{Kind: StepString, Text: f.text(file.Text(i))}, 1, true
		} else if tag == classfile.TagClass {
			return Step{Kind: StepClass, Text: r.class(f, i)}, 1, true
		}
	case classfile.New:
		return Step{Kind: StepNew, Text: r.class(f, i)}, 1, true
	case classfile.ANewArray:
		r.takes(1)
		return Step{Kind: StepArray, Text: r.class(f, i) + "[]"}, 1, true
	case classfile.CheckCast:
		r.takes(1)
		return Step{Kind: StepCast, Text: r.class(f, i)}, 1, true
	case classfile.GetStatic, classfile.GetField, classfile.PutStatic, classfile.PutField:
		step = r.memberStep(f, StepGet, op, i)
		step.Text = r.typeName(step.Descriptor)
		if op == classfile.GetField || op == classfile.PutField {
			r.takes(1)
		}
		if op == classfile.PutStatic || op == classfile.PutField {
			r.takes(slots(step.Descriptor))
			step.Kind = StepPut
			return step, 0, true
		}
		if step.Name == "TYPE" && primitiveOf(step.Owner) != "" {
			step.Kind, step.Text = StepClass, primitiveOf(step.Owner)
		}
		return step, slots(step.Descriptor), true
	case classfile.InvokeDynamic:
		bootstrap, _, index := file.Dynamic(i)
		descriptor := f.text(file.UTF8(index))
		return r.calling(r.dynamicStep(f, bootstrap, descriptor), descriptor)
	case classfile.InvokeVirtual, classfile.InvokeSpecial, classfile.InvokeStatic, classfile.InvokeInterface:
		if step = r.memberStep(f, StepCall, op, i); op != classfile.InvokeStatic {
			r.takes(1)
		}
		return r.calling(step, step.Descriptor)
	}
	return Step{}, 0, false
}

// calling ends describe for a step that takes and gives what a method descriptor says.
func (r *recording) calling(step Step, descriptor string) (Step, int, bool) {
	rest := strings.TrimPrefix(descriptor, "(")
	for rest != "" && rest[0] != ')' {
		var parameter string
		parameter, rest = cutType(rest)
		r.takes(slots(parameter))
	}
	result := strings.TrimPrefix(rest, ")")
	step.Text = r.typeName(result)
	return step, slots(result), true
}

func (r *recording) memberStep(f *flow, kind StepKind, op classfile.Opcode, ref classfile.Index) Step {
	file := &f.b.file
	class, name, descriptor := file.Ref(ref)
	owner := f.text(file.ClassName(class))
	if !strings.HasPrefix(owner, "[") {
		owner = r.dotted(owner)
	}
	return Step{Kind: kind, Op: opOf(op), Owner: owner, Name: f.text(file.UTF8(name)), Descriptor: f.text(file.UTF8(descriptor))}
}

func (r *recording) dynamicStep(f *flow, bootstrap classfile.Bootstrap, descriptor string) Step {
	file, arguments := &f.b.file, bootstrap.Arguments
	op, ref := file.MethodHandle(bootstrap.Method)
	switch factory := r.memberStep(f, StepOther, op, ref); {
	case factory.Owner == "java.lang.invoke.LambdaMetafactory" && file.Tag(arguments.At(1)) == classfile.TagMethodHandle:
		op, ref = file.MethodHandle(arguments.At(1))
		return r.memberStep(f, StepLambda, op, ref)
	case factory.Name == "makeConcatWithConstants" && arguments.Len() == 1 && file.Tag(arguments.At(0)) == classfile.TagString:
		return Step{Kind: StepConcat, Name: f.text(file.Text(arguments.At(0))), Descriptor: descriptor}
	}
	return Step{}
}

// maxSpelled bounds the names that a recording keeps for the next method.
const maxSpelled = 1 << 14

// dotted is the function of that name, but makes each name once.
func (r *recording) dotted(internalName string) string {
	name, known := r.spelled[internalName]
	if !known {
		if r.spelled == nil || len(r.spelled) > maxSpelled {
			r.spelled = map[string]string{}
		}
		internalName = strings.Clone(internalName)
		name = dotted(internalName)
		r.spelled[internalName] = name
	}
	return name
}

func (r *recording) typeName(descriptor string) string {
	if strings.HasPrefix(descriptor, "L") {
		return r.dotted(elementClass(descriptor))
	}
	return sourceName(descriptor)
}

func (r *recording) class(f *flow, i classfile.Index) string {
	name := f.text(f.b.file.ClassName(i))
	if strings.HasPrefix(name, "[") {
		return sourceName(name)
	}
	return r.dotted(name)
}

// finish gives the steps their operands, uses and sites.
func (r *recording) finish(m Method) *Trace {
	t, operands := r.trace, make([]Operand, len(r.operands))
	r.pointers = make([]*Step, 2*len(operands))
	for i := range r.notes {
		if n := &r.notes[i]; !n.step.Dead && n.first < n.end {
			for at := n.first; at < n.end; at++ {
				operands[at] = r.operand(r.operands[at], n.step)
			}
			n.step.Operands = operands[n.first:n.end:n.end]
		}
	}
	// Both are in the order of the code.
	steps := t.Steps
	for site := range m.Sites() {
		if site.Op >= OpNew && site.Op != OpLambda {
			continue
		}
		for len(steps) > 0 && steps[0].Op == 0 {
			steps = steps[1:]
		}
		if len(steps) > 0 && steps[0].Name == site.Ref.Name() {
			steps[0].Site, steps = site, steps[1:]
		}
	}
	return t
}

func (r *recording) operand(v *fact, user *Step) Operand {
	if v == nil {
		return nil
	}
	choices := []*fact{v}
	if v.is(ValueChoice) {
		choices = v.items
	}
	steps := r.list(len(choices))
	for _, choice := range choices {
		switch choice.kind {
		case valueNull:
		case valueInt:
			steps = append(steps, &Step{Kind: StepNumber, Text: strconv.Itoa(choice.n)})
		case valueStep:
			step := r.notes[choice.n].step
			if n := len(step.Uses); n == 0 {
				step.Uses = append(r.list(1), user)
			} else if step.Uses[n-1] != user {
				step.Uses = append(step.Uses, user)
			}
			steps = append(steps, step)
		default:
			steps = append(steps, &Step{Text: choice.text})
		}
	}
	return steps
}
