package segment

import (
	"slices"
	"sync"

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
func (t *Trace) At(site Site) *Step {
	// A binary search, which passes over the steps that have no site.
	steps := t.Steps
	for len(steps) > 0 {
		middle := len(steps) / 2
		next := slices.IndexFunc(steps[middle:], func(s *Step) bool { return s.Site.ordinal != 0 })
		switch {
		case next < 0 || steps[middle+next].Site.ordinal > site.ordinal:
			steps = steps[:middle]
		case steps[middle+next].Site.ordinal < site.ordinal:
			steps = steps[middle+next+1:]
		default:
			return steps[middle+next]
		}
	}
	return nil
}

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
type ClassTracer struct{ file classfile.Class }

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
	return t, t.file.Parse(data) == nil
}

func classChecksum(data []byte) uint32 { return uint32(xxh3.Hash(data)) }

// Trace returns the trace of one of the class's methods, or nil if it has no code,
// or code that is too large or would not verify.
func (t *ClassTracer) Trace(m Method) *Trace { return t.TraceWithNull(m, nil) }

// TraceWithNull is Trace for the calls that pass null for some parameters, given by their
// places in [Trace.Parameters]. The code that a test for null then passes over is dead.
func (t *ClassTracer) TraceWithNull(m Method, parameters []int) *Trace {
	room := tracingRooms.Get().(*tracingRoom)
	defer room.leave()
	b, r := &room.Builder, &room.recording
	b.file = t.file
	if m.Index() >= len(b.file.Methods) || m.Flags().Has(Broken) {
		return nil
	}
	member := &b.file.Methods[m.Index()]
	code, ok := b.file.Code(member)
	if !ok {
		return nil
	}
	b.body, b.work = body{method: member, code: code, lines: b.body.lines[:0], catches: b.body.catches[:0]}, workPerClass
	b.body.readTables()
	r.null = parameters
	f := analyze(b, r)
	if f.steps < 0 || b.file.Err() != nil {
		return nil
	}
	return r.finish(m)
}

// A tracingRoom is the buffers for tracing one method at a time.
type tracingRoom struct {
	Builder
	recording recording
}

var tracingRooms = sync.Pool{New: func() any { return new(tracingRoom) }}

func (room *tracingRoom) leave() {
	room.file, room.recording.trace = classfile.Class{}, nil
	tracingRooms.Put(room)
}
