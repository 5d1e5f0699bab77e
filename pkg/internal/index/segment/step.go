package segment

import (
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/classfile"
)

// A Step is a parameter, or an instruction that makes or takes an object.
type Step struct {
	Kind                    StepKind
	Op                      Op   // of a call or a field access; of a lambda, how it calls its method
	Dead                    bool // it cannot run
	place                   int32
	Owner, Name, Descriptor string // the member that it names
	Text                    string // a constant; else the type of its result, spelled as a [Value]'s is
	Index                   int    // a parameter's place among them; else the PC
	Line                    int

	trace    *Trace    // nil unless it has a note, at place
	operands []Operand // nil until needed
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

// NumOperands counts the receiver too. Code that cannot run has none.
func (s *Step) NumOperands() int {
	if s.trace == nil {
		return 0
	}
	return int(s.trace.notes[s.place].count)
}

// Operand returns the i-th operand, which is unknown if there is none. The receiver is the first.
func (s *Step) Operand(i int) Operand {
	count := s.NumOperands()
	if i < 0 || i >= count {
		return nil
	}
	t := s.trace
	v := t.operands[int(t.notes[s.place].first)+i]
	if v == nil {
		return nil
	}
	defer t.lock().Unlock()
	if s.operands == nil {
		s.operands = make([]Operand, count)
	}
	if s.operands[i] == nil {
		s.operands[i] = t.operand(v)
	}
	return s.operands[i]
}

func (t *Trace) operand(v *fact) Operand {
	choices := v.choices()
	steps := make(Operand, 0, len(choices))
	for _, choice := range choices {
		switch choice.kind {
		case valueNull:
		case valueInt:
			steps = append(steps, &Step{Kind: StepNumber, Text: strconv.Itoa(choice.n)})
		case valueStep:
			steps = append(steps, t.step(choice.n))
		default:
			steps = append(steps, &Step{Text: choice.text})
		}
	}
	return steps
}

// Uses returns the steps that take its result, in the order of the code.
func (s *Step) Uses() (uses []*Step) {
	t := s.trace
	if t == nil {
		return nil
	}
	defer t.lock().Unlock()
	if t.takings == nil {
		t.takings = t.listTakings()
	}
	at, _ := slices.BinarySearch(t.takings, uint64(s.place)<<32)
	for ; at < len(t.takings) && t.takings[at]>>32 == uint64(s.place); at++ {
		uses = append(uses, t.step(int(uint32(t.takings[at]))))
	}
	return uses
}

// listTakings returns, sorted, the place of each note above that of each which takes its result.
func (t *Trace) listTakings() []uint64 {
	takings := make([]uint64, 0, len(t.operands))
	for user := range t.notes {
		n := &t.notes[user]
		for _, v := range t.operands[n.first:][:n.count] {
			for _, choice := range v.choices() {
				if choice.is(valueStep) {
					takings = append(takings, uint64(choice.n)<<32|uint64(user))
				}
			}
		}
	}
	slices.Sort(takings)
	return slices.Compact(takings)
}

// Site returns that of a call, a lambda or a field access.
func (s *Step) Site() Site {
	if s.Op == 0 {
		return Site{}
	}
	sites, ordinal := s.trace.method.readSites(), int(s.trace.notes[s.place].ordinal)
	for sites.site.ordinal < ordinal && sites.seek(anyRef) {
	}
	return sites.site
}

// step returns that of a note. The lock must be held.
func (t *Trace) step(place int) *Step {
	n := &t.notes[place]
	if n.step == nil {
		n.step = &Step{Dead: !n.reached, place: int32(place), Index: int(n.pc), Line: int(n.line), trace: t}
		if place < t.parameters {
			n.step.Kind, n.step.Index, n.step.Text = StepParameter, place, t.parameterType(place)
		} else {
			t.class.describe(n.step, t.code.At(int(n.pc)))
		}
	}
	return n.step
}

func (t *Trace) parameterType(place int) string {
	file := &t.class.file
	member := &file.Methods[t.index]
	if !Flags(member.Flags).Has(Static) {
		if place--; place < 0 {
			return t.class.className(file.This)
		}
	}
	parameter, rest := "", strings.TrimPrefix(asString(file.UTF8(member.Descriptor)), "(")
	for ; place >= 0; place-- {
		parameter, rest = cutType(rest)
	}
	return sourceName(parameter)
}

var plainSteps = map[classfile.Opcode]StepKind{aaload: StepLoad, aastore: StepStore, athrow: StepThrow, areturn: StepReturn}

// describe gives a step the kind and the names of an instruction.
func (t *ClassTracer) describe(s *Step, in classfile.Instruction) {
	file, i := &t.file, in.Constant()
	switch op := in.Opcode(); op {
	case classfile.Ldc, classfile.LdcW:
		if file.Tag(i) == classfile.TagString {
			s.Kind, s.Text = StepString, asString(file.Text(i))
		} else {
			s.Kind, s.Text = StepClass, t.className(i)
		}
	case classfile.New:
		s.Kind, s.Text = StepNew, t.className(i)
	case classfile.ANewArray:
		s.Kind, s.Text = StepArray, t.className(i)+"[]"
	case classfile.CheckCast:
		s.Kind, s.Text = StepCast, t.className(i)
	case classfile.PutStatic, classfile.PutField:
		t.describeMember(s, StepPut, op, i)
		s.Text = sourceName(s.Descriptor)
	case classfile.GetStatic, classfile.GetField:
		t.describeMember(s, StepGet, op, i)
		if s.Text = sourceName(s.Descriptor); s.Name == "TYPE" && primitiveOf(s.Owner) != "" {
			s.Kind, s.Text = StepClass, primitiveOf(s.Owner)
		}
	case classfile.InvokeVirtual, classfile.InvokeSpecial, classfile.InvokeStatic, classfile.InvokeInterface:
		t.describeMember(s, StepCall, op, i)
		s.Text = resultName(s.Descriptor)
	case classfile.InvokeDynamic:
		t.describeDynamic(s, in)
	default:
		s.Kind = plainSteps[op]
	}
}

func (t *ClassTracer) describeMember(s *Step, kind StepKind, op classfile.Opcode, ref classfile.Index) {
	file := &t.file
	class, name, descriptor := file.Ref(ref)
	if s.Owner = asString(file.ClassName(class)); !strings.HasPrefix(s.Owner, "[") {
		s.Owner = dotted(s.Owner)
	}
	s.Kind, s.Op, s.Name, s.Descriptor = kind, opOf(op), asString(file.UTF8(name)), asString(file.UTF8(descriptor))
}

func (t *ClassTracer) describeDynamic(s *Step, in classfile.Instruction) {
	file := &t.file
	bootstrap, _, typ := file.Dynamic(in.Constant())
	arguments, descriptor := bootstrap.Arguments, asString(file.UTF8(typ))
	_, factory := file.MethodHandle(bootstrap.Method)
	_, name, _ := file.Ref(factory)
	switch s.Text = resultName(descriptor); {
	case t.makesLambda(in):
		op, ref := file.MethodHandle(arguments.At(1))
		t.describeMember(s, StepLambda, op, ref)
	case string(file.UTF8(name)) == "makeConcatWithConstants" && arguments.Len() == 1 && file.Tag(arguments.At(0)) == classfile.TagString:
		s.Kind, s.Name, s.Descriptor = StepConcat, asString(file.Text(arguments.At(0))), descriptor
	}
}

func (t *ClassTracer) makesLambda(dynamic classfile.Instruction) bool {
	return makesLambda(&t.file, dynamic.Constant())
}

func (t *ClassTracer) className(i classfile.Index) string {
	return classSourceName(asString(t.file.ClassName(i)))
}

// resultName spells the result of a method descriptor.
func resultName(descriptor string) string {
	return sourceName(descriptor[strings.LastIndexByte(descriptor, ')')+1:])
}
