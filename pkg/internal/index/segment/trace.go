package segment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/classfile"
)

// A Trace says where each object in one method comes from and where it goes. It is
// not stored: it is made from the class file when a question needs it, and never changes.
type Trace struct {
	// Parameters has the receiver first, if there is one.
	Parameters []*Step
	// Steps are in the order of the code.
	Steps []*Step

	sites map[int]*Step // by a site's ordinal
	jumps []jump
}

type jump struct{ from, to int }

// A Step is a parameter, or an instruction that makes or takes an object.
type Step struct {
	Kind                    StepKind
	Op                      Op     // of a call or a field access; of a lambda, how it calls its method
	Owner, Name, Descriptor string // the member that it names
	Text                    string // a constant; else the type of its result, spelled as a [Value]'s is
	Index                   int    // a parameter's place in Parameters; else the PC
	Line                    int
	Site                    Site      // of a call, a lambda or a field access
	Operands                []Operand // the receiver first; none in code that cannot run
	Uses                    []*Step   // the steps that take its result, in the order of the code
	Dead                    bool      // it cannot run
}

// An Operand is the steps whose result may be taken. It is nil if they are
// unknown, and empty if it is always null.
type Operand []*Step

// A StepKind says what a Step does.
type StepKind uint8

// The kinds of Step.
const (
	StepOther StepKind = iota // an object of the type Text
	StepParameter
	StepString // the constant Text
	StepNumber // the small constant Text
	StepClass  // the literal of the class Text
	StepNew    // its constructor's call is among the Uses
	StepArray  // a new array; the operand is its length
	StepLoad   // of an array and an index
	StepStore  // of an array, an index and an item
	StepCast
	StepCall
	StepLambda // or a method reference; the operands are what it captures
	StepConcat // Name is the text, with ConcatOperand for each operand
	StepGet    // of a field
	StepPut    // of a field; the last operand is the value
	StepReturn
	StepThrow
	StepCatch // the start of a handler for the class Text
)

// ConcatOperand marks the place of an operand in a StepConcat.
const ConcatOperand = "\x01"

// Operand returns the i-th operand, which is unknown if there is none.
func (s *Step) Operand(i int) Operand {
	if i < 0 || i >= len(s.Operands) {
		return nil
	}
	return s.Operands[i]
}

// At returns the step of one of the method's calls, lambdas or field accesses, or nil.
func (t *Trace) At(site Site) *Step { return t.sites[site.ordinal] }

// Course reports whether control, on its way between two PCs, may skip a step that
// lies between them, and whether it may run it more than once.
func (t *Trace) Course(step *Step, start, end int) (skipped, repeated bool) {
	for _, j := range t.jumps {
		skipped = skipped || start < j.from && j.from < step.Index && step.Index < j.to && j.to <= end
		repeated = repeated || start < j.to && j.to <= step.Index && step.Index < j.from
	}
	return skipped || repeated, repeated
}

// ClassFiles reads a class file again by its dotted binary name. It must be safe
// for concurrent use, and return bytes that nobody changes.
type ClassFiles func(name string) ([]byte, error)

// SetClassFiles says where the segment's classes can be read, for [Class.Tracer].
func (s *Segment) SetClassFiles(read ClassFiles) { s.classFiles.Store(&read) }

// A ClassTracer traces the methods of one class. It is not safe for concurrent use.
type ClassTracer struct{ b Builder }

// Tracer reads the class file again. It reports false if that is gone, or is no
// longer the one that was indexed.
func (c Class) Tracer() (*ClassTracer, bool) {
	read := c.s.classFiles.Load()
	if read == nil {
		return nil, false
	}
	data, err := (*read)(c.Name())
	if err != nil || classChecksum(data) != c.s.part(membersPart).at(classSum, c.row) {
		return nil, false
	}
	t := new(ClassTracer)
	return t, t.b.file.Parse(data) == nil
}

func classChecksum(data []byte) uint32 { return uint32(xxh3.Hash(data)) }

// Trace returns the trace of one of the class's methods, or nil if it has no code,
// or code that is too large or would not verify.
func (t *ClassTracer) Trace(m Method) *Trace { return t.TraceWithNull(m, nil) }

// TraceWithNull is Trace for the calls that pass null for some parameters, given by their
// places in [Trace.Parameters]. The code that a test for null then passes over is dead.
func (t *ClassTracer) TraceWithNull(m Method, parameters []int) *Trace {
	b := &t.b
	if m.Index() >= len(b.file.Methods) || m.Flags().Has(Broken) {
		return nil
	}
	member := &b.file.Methods[m.Index()]
	code, ok := b.file.Code(member)
	if !ok {
		return nil
	}
	b.body, b.work = body{method: member, code: code}, workPerClass
	b.body.readTables()
	r := &recording{null: parameters, steps: map[int]*Step{}, facts: map[int]*fact{}, operands: map[int][]*fact{}}
	f := analyze(b, r)
	if f.steps < 0 || b.file.Err() != nil {
		return nil
	}
	return r.finish(f, m)
}

// A recording makes a flow note which instruction each slot's object comes from,
// in place of working out what it is. Steps are known by PC, parameters by -1 - index.
type recording struct {
	null       []int // the parameters that are
	parameters []*Step
	steps      map[int]*Step
	facts      map[int]*fact
	operands   map[int][]*fact
}

func (r *recording) parameter(typeName string) *fact {
	n := -1 - len(r.parameters)
	r.steps[n] = &Step{Kind: StepParameter, Text: typeName, Index: len(r.parameters)}
	r.parameters = append(r.parameters, r.steps[n])
	if slices.Contains(r.null, r.steps[n].Index) {
		return &fact{kind: valueNull}
	}
	return &fact{kind: valueStep, n: n}
}

// decides reports whether the outcome of a test for null is known.
func (r *recording) decides(f *flow) bool {
	return r != nil && len(r.null) > 0 && len(f.stack) > 0 && f.stack[len(f.stack)-1].is(valueNull)
}

// record runs an instruction that makes or takes an object, and reports whether it was one.
func (r *recording) record(f *flow, in classfile.Instruction) bool {
	step, takes, gives := describe(f, in)
	if step == nil {
		return false
	}
	if r.steps[in.PC] == nil {
		step.Index, r.steps[in.PC], r.facts[in.PC] = in.PC, step, &fact{kind: valueStep, n: in.PC}
	}
	operands := make([]*fact, len(takes))
	for i, descriptor := range slices.Backward(takes) {
		operands[i] = f.pop(slots(descriptor))
	}
	r.operands[in.PC] = operands // facts only grow, so the last visit stands
	f.push(r.facts[in.PC], gives)
	return true
}

// describe returns an instruction's step, the types that it pops ("" is any one
// slot) and the slots that it pushes.
func describe(f *flow, in classfile.Instruction) (step *Step, takes []string, gives int) {
	file, i := &f.b.file, in.Constant()
	switch op := in.Opcode(); op {
	case aaload:
		return &Step{Kind: StepLoad}, []string{"", ""}, 1
	case aastore:
		return &Step{Kind: StepStore}, []string{"", "", ""}, 0
	case athrow:
		return &Step{Kind: StepThrow}, []string{""}, 0
	case areturn:
		return &Step{Kind: StepReturn}, []string{""}, 0
	case classfile.Ldc, classfile.LdcW:
		if v := f.loaded(i); v.is(ValueString) {
			return &Step{Kind: StepString, Text: v.text}, nil, 1
		} else if v.is(ValueClass) {
			return &Step{Kind: StepClass, Text: v.text}, nil, 1
		}
	case classfile.New:
		return &Step{Kind: StepNew, Text: f.class(i)}, nil, 1
	case classfile.ANewArray:
		return &Step{Kind: StepArray, Text: f.class(i) + "[]"}, []string{""}, 1
	case classfile.CheckCast:
		return &Step{Kind: StepCast, Text: f.class(i)}, []string{""}, 1
	case classfile.GetStatic, classfile.GetField, classfile.PutStatic, classfile.PutField:
		step = memberStep(f, StepGet, op, i)
		step.Text = sourceName(step.Descriptor)
		if op == classfile.GetField || op == classfile.PutField {
			takes = []string{""}
		}
		if op == classfile.PutStatic || op == classfile.PutField {
			step.Kind = StepPut
			return step, append(takes, step.Descriptor), 0
		}
		if primitive := primitiveOf(step.Owner); primitive != "" && step.Name == "TYPE" {
			step.Kind, step.Text = StepClass, primitive
		}
		return step, takes, slots(step.Descriptor)
	case classfile.InvokeVirtual, classfile.InvokeSpecial, classfile.InvokeStatic, classfile.InvokeInterface, classfile.InvokeDynamic:
		c := f.b.readCall(in)
		if op == classfile.InvokeDynamic {
			bootstrap, _, descriptor := file.Dynamic(i)
			step = dynamicStep(f, bootstrap, f.text(file.UTF8(descriptor)))
		} else {
			step = memberStep(f, StepCall, op, i)
		}
		step.Text = sourceName(c.result)
		return step, c.types, slots(c.result)
	}
	return nil, nil, 0
}

func memberStep(f *flow, kind StepKind, op classfile.Opcode, ref classfile.Index) *Step {
	file := &f.b.file
	class, name, descriptor := file.Ref(ref)
	owner := f.text(file.ClassName(class))
	if !strings.HasPrefix(owner, "[") {
		owner = dotted(owner)
	}
	return &Step{Kind: kind, Op: opOf(op), Owner: owner, Name: f.text(file.UTF8(name)), Descriptor: f.text(file.UTF8(descriptor))}
}

func dynamicStep(f *flow, bootstrap classfile.Bootstrap, descriptor string) *Step {
	file, arguments := &f.b.file, bootstrap.Arguments
	op, ref := file.MethodHandle(bootstrap.Method)
	switch factory := memberStep(f, StepOther, op, ref); {
	case factory.Owner == "java.lang.invoke.LambdaMetafactory" && file.Tag(arguments.At(1)) == classfile.TagMethodHandle:
		op, ref = file.MethodHandle(arguments.At(1))
		return memberStep(f, StepLambda, op, ref)
	case factory.Name == "makeConcatWithConstants" && arguments.Len() == 1 && file.Tag(arguments.At(0)) == classfile.TagString:
		return &Step{Kind: StepConcat, Name: f.text(file.Text(arguments.At(0))), Descriptor: descriptor}
	}
	return &Step{}
}

func (r *recording) finish(f *flow, m Method) *Trace {
	t := &Trace{Parameters: r.parameters, sites: map[int]*Step{}}
	type use struct {
		op                      Op
		owner, name, descriptor string
	}
	byUse, lines, line := map[use][]*Step{}, f.b.body.lines, f.b.body.line
	for _, in := range f.code {
		for ; len(lines) > 0 && lines[0].pc <= in.PC; lines = lines[1:] {
			line = lines[0].line
		}
		for pc := range in.Targets() {
			t.jumps = append(t.jumps, jump{in.PC, pc})
		}
		for _, h := range f.b.body.catches {
			if h.PC == in.PC {
				t.Steps = append(t.Steps, &Step{Kind: StepCatch, Text: f.class(h.Type), Index: in.PC, Line: line})
			}
		}
		step := r.steps[in.PC]
		if step == nil { // it may be code that cannot run, and still has a site
			if step, _, _ = describe(f, in); step == nil {
				continue
			}
			step.Index, step.Dead = in.PC, true
		}
		step.Line, t.Steps = line, append(t.Steps, step)
		for _, v := range r.operands[in.PC] {
			step.Operands = append(step.Operands, r.operand(v, step))
		}
		key := use{step.Op, step.Owner, step.Name, step.Descriptor}
		if step.Kind == StepLambda {
			key.op = OpLambda
		}
		byUse[key] = append(byUse[key], step)
	}
	for _, h := range f.handlers {
		t.jumps = append(t.jumps, jump{h.Start, h.PC})
	}
	for site := range m.Sites() {
		key := use{site.Op, site.Ref.Owner(), site.Ref.Name(), site.Ref.Descriptor()}
		if steps := byUse[key]; len(steps) > 0 {
			steps[0].Site = site
			t.sites[site.ordinal], byUse[key] = steps[0], steps[1:]
		}
	}
	return t
}

func (r *recording) operand(v *fact, user *Step) Operand {
	if v == nil {
		return nil
	}
	steps := Operand{}
	for _, choice := range v.choices() {
		switch choice.kind {
		case valueNull:
		case valueInt:
			steps = append(steps, &Step{Kind: StepNumber, Text: strconv.Itoa(choice.n)})
		case valueStep:
			step := r.steps[choice.n]
			if n := len(step.Uses); n == 0 || step.Uses[n-1] != user {
				step.Uses = append(step.Uses, user)
			}
			steps = append(steps, step)
		default:
			steps = append(steps, &Step{Text: choice.text})
		}
	}
	return steps
}
