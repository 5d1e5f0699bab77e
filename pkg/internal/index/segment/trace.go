package segment

import (
	"slices"
	"sort"
	"sync"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/classfile"
)

// A Trace says where each object in one method comes from and where it goes. It is not stored:
// it is made from the class file when a question needs it. A question follows few of its steps,
// so each is made when it is first asked for. It and its steps are safe for concurrent use.
type Trace struct {
	class      *ClassTracer
	notes      []note // the parameters, then in the order of the code
	operands   []*fact
	parameters int
	code       classfile.Code
	method     Method
	index      int // of the method in its class

	// These are nil until needed.
	takings []uint64 // see listTakings
	jumps   []jump
}

type jump struct{ from, to int }

func (t *Trace) lock() *sync.Mutex {
	t.class.mu.Lock()
	return &t.class.mu
}

// Parameter returns the i-th, or nil. The receiver is the first, if there is one.
func (t *Trace) Parameter(i int) *Step {
	if i < 0 || i >= t.parameters {
		return nil
	}
	defer t.lock().Unlock()
	return t.step(i)
}

// Steps returns all but the parameters, in the order of the code.
func (t *Trace) Steps() []*Step {
	defer t.lock().Unlock()
	steps := make([]*Step, 0, len(t.notes))
	if catches := t.code.AppendCatches(nil); len(catches) > 0 {
		var lines classfile.LineStarts
		lines.Read(&t.code)
		for _, h := range catches {
			steps = append(steps, &Step{Kind: StepCatch, Text: t.class.className(h.Type), Index: h.PC, Line: lines.Covering(h.PC)})
		}
	}
	catches := len(steps)
	for place := t.parameters; place < len(t.notes); place++ {
		steps = append(steps, t.step(place))
	}
	if catches > 0 {
		slices.SortStableFunc(steps, func(a, b *Step) int { return a.Index - b.Index })
	}
	return steps
}

// Returns is Steps for those of the kind StepReturn.
func (t *Trace) Returns() (steps []*Step) {
	defer t.lock().Unlock()
	for place := t.parameters; place < len(t.notes); place++ {
		if t.notes[place].op == areturn {
			steps = append(steps, t.step(place))
		}
	}
	return steps
}

// At returns the step of one of the method's calls, lambdas or field accesses, or nil.
func (t *Trace) At(site Site) *Step {
	place := sort.Search(len(t.notes), func(i int) bool { return int(t.notes[i].ordinal) >= site.ordinal })
	if site.ordinal == 0 || place == len(t.notes) || int(t.notes[place].ordinal) != site.ordinal {
		return nil
	}
	defer t.lock().Unlock()
	return t.step(place)
}

// Course reports whether control, on its way between two PCs, may skip a step that
// lies between them, and whether it may run it more than once.
func (t *Trace) Course(step *Step, start, end int) (skipped, repeated bool) {
	defer t.lock().Unlock()
	if t.jumps == nil {
		t.jumps = []jump{}
		for in := range t.code.Instructions() {
			for pc := range in.Targets() {
				t.jumps = append(t.jumps, jump{in.PC, pc})
			}
		}
		for h := range t.code.Handlers() {
			t.jumps = append(t.jumps, jump{h.Start, h.PC})
		}
	}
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

// A ClassTracer traces the methods of one class.
type ClassTracer struct {
	mu   sync.Mutex // guards the file, and what its traces make later
	file classfile.Class
}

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
// places for [Trace.Parameter]. The code that a test for null then passes over is dead.
func (t *ClassTracer) TraceWithNull(m Method, parameters []int) *Trace {
	t.mu.Lock()
	defer t.mu.Unlock()
	index := m.Index()
	if index >= len(t.file.Methods) || m.Flags().Has(Broken) {
		return nil
	}
	member := &t.file.Methods[index]
	code, ok := t.file.Code(member)
	if !ok {
		return nil
	}
	room := tracingRooms.Get().(*tracingRoom)
	defer tracingRooms.Put(room)
	f, r := &room.flow, &room.recording
	r.null = parameters
	if f.analyze(subject{file: &t.file, method: member, code: &code, recording: r}, maxFlowSteps) < 0 || t.file.Err() != nil {
		return nil
	}
	trace := r.finish(t, m, &code)
	trace.code, trace.index = code, index
	return trace
}

// A tracingRoom is the buffers for tracing one method at a time.
type tracingRoom struct {
	flow      flow
	recording recording
}

var tracingRooms = sync.Pool{New: func() any { return new(tracingRoom) }}
