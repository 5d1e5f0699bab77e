package graph

import (
	"slices"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Tracer finds what the expressions in the project's code may be. It follows a
// value back through locals, parameters, returns and fields, and reads a method's
// bytecode when it first gets there. Whatever code or a test passes or assigns
// counts, in any order. Each question has its own bound on work, past which the
// value is unknown, so no answer depends on what was asked before.
//
// It does not use the model, so a [Framework] may use it; behind DeferLinks, since
// it reads files. It is not safe for concurrent use.
type Tracer struct {
	// Fill, if set, says what a framework puts in a slot. If it reports false, the
	// value is a ValueFilled. Text that it returns takes part in concatenation.
	Fill func(Slot) (Values, bool)

	give     func(Slot) Values // see [Model.AddGiver]; may be nil
	snapshot *Snapshot
	walker   *Walker // for the hierarchy and lambdas, never for edges
	bound    int
	// mostCallers, unless it is 0, is as many as the bound lets it follow. Past that, a method's callers are
	// not all listed.
	mostCallers int
	frames      map[frameKey]*frame // those with a call
	roots       byMethod[*frame]    // those without
	callers     byMethod[*callerSet]
	uses        byRef[[]use]
	naming      map[string][]*unit
	fields      map[segment.Field]*fieldFacts
	gotten      map[*segment.Step]*fieldFacts // nil where the field is missing
	called      map[*segment.Step]callResults
	runs        map[resolution][]Method
	narrowed    map[[2]string]string
	numbers     map[string]int32
	numbered    struct { // the last that were asked for
		bound, constant string
		as              visit
	}
	spare []*collector

	passed *passage // if not nil, it gets what values are followed through

	left, nesting int // of the question being answered
}

// The bounds of one question.
const (
	maxTraceSteps = 20_000
	maxNesting    = 12 // values that are needed to work out another
	maxFrames     = 6  // calls that are told apart by their callers
	costOfMethod  = 10 // steps, for going to another method
)

// Tracer returns a new tracer over s.
func (s *Snapshot) Tracer() *Tracer { return newTracer(s.Walker(Options{})) }

func newTracer(w *Walker) *Tracer {
	return &Tracer{
		snapshot: w.snapshot, walker: w, bound: maxTraceSteps,
		frames: map[frameKey]*frame{}, fields: map[segment.Field]*fieldFacts{}, gotten: map[*segment.Step]*fieldFacts{}, called: map[*segment.Step]callResults{},
		naming: map[string][]*unit{}, runs: map[resolution][]Method{}, narrowed: map[[2]string]string{}, numbers: map[string]int32{},
	}
}

// bounded sets the steps of each question, until undo is called.
func (t *Tracer) bounded(steps int) (undo func()) {
	before := t.bound
	t.bound = steps
	return func() { t.bound = before }
}

// At returns the call at one of holder's sites, as [Snapshot.Callsites] yields
// them. It is not valid for a method reference, whose arguments are unknown.
func (t *Tracer) At(holder Method, site segment.Site) Call {
	if at := t.locate(holder, site); at.step != nil && at.step.Kind == segment.StepCall {
		return Call{t, at}
	}
	return Call{}
}

// Returns returns what a method may return, such as the object of a factory method.
func (t *Tracer) Returns(m Method) Values {
	return t.answer(func(c *collector) { c.returns(t.enter(origin{}, m), symbol.Return(m.Descriptor())) })
}

// Field returns what a field that class declares may hold, in any object.
func (t *Tracer) Field(class Type, field segment.Field) Values {
	return t.answer(func(c *collector) { c.field(t.factsOf(class, field), operand{}, objectName) })
}

// A frame is a method's code, with the call that entered it if that is known.
type frame struct {
	frameKey
	trace   *segment.Trace // nil if the code cannot be read
	depth   int
	returns []*segment.Step // nil until needed
}

type frameKey struct {
	method Method
	call   origin
}

// An origin is a step, and an operand some steps, of one frame.
type (
	origin struct {
		frame *frame
		step  *segment.Step
	}
	operand struct {
		frame *frame
		steps segment.Operand
	}
)

func (o origin) operand(i int) operand { return operand{o.frame, o.step.Operand(i)} }

// argument is operand for a call, without counting its receiver.
func (o origin) argument(i int) operand {
	if o.step.Op != segment.OpStatic {
		i++
	}
	return o.operand(i)
}

func (o origin) home() *Classpath { return o.frame.method.Type.Home() }

// resolve returns the type and the method that a call or a lambda names.
func (o origin) resolve() (owner Type, m Method) {
	if owner, _ = o.home().Type(o.step.Owner); owner.Valid() {
		m, _ = o.home().Resolve(owner, o.step.Name, o.step.Descriptor)
	}
	return owner, m
}

func (t *Tracer) enter(call origin, m Method) *frame {
	depth := 0
	if call.frame != nil {
		if depth = call.frame.depth + 1; depth > maxFrames {
			call, depth = origin{}, 0
		}
	}
	key := frameKey{m, call}
	if depth > 0 {
		return remember(t.frames, key, func() *frame { return &frame{frameKey: key, trace: t.enter(origin{}, m).trace, depth: depth} })
	}
	root := t.roots.at(m)
	if *root == nil {
		if *root = (&frame{frameKey: key}); m.Type.Origin() == Project {
			(*root).trace = m.Trace()
		}
	}
	return *root
}

func (t *Tracer) locate(holder Method, site segment.Site) origin {
	if f := t.enter(origin{}, holder); f.trace != nil {
		return origin{f, f.trace.At(site)}
	}
	return origin{}
}

// A collector gathers the values of one expression. A value that is only passed on
// adds nothing the second time, which ends cycles. One that is needed to work out
// another has a collector of its own.
type collector struct {
	*Tracer
	values smallSet[Value]
	seen   smallSet[visit]
	// enough, if not nil, tells a value after which done is set, and no more are wanted.
	enough func(Value) bool
	done   bool
	// constant is the static final field that is being read.
	constant string
}

// A visit is a step with the numbers of its bound and its constant; see [Tracer.number].
type visit struct {
	origin
	bound, constant int32
}

func (t *Tracer) number(text string) int32 {
	if text == "" {
		return 0
	}
	return remember(t.numbers, text, func() int32 { return int32(len(t.numbers) + 1) })
}

func (t *Tracer) answer(collect func(*collector)) Values {
	if t.nesting == 0 {
		t.left = t.bound
	}
	t.nesting++
	if len(t.spare) == 0 {
		t.spare = append(t.spare, new(collector))
	}
	c := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	c.values.clear()
	c.seen.clear()
	c.Tracer, c.enough, c.done = t, nil, false
	collect(c)
	t.nesting--
	t.spare = append(t.spare, c)
	return append(Values(nil), c.values.list...)
}

// ask returns the values of an operand whose static type is bound.
func (t *Tracer) ask(of operand, bound string) Values { return t.askUntil(of, bound, nil) }

// askUntil gives up on the rest once it has a value that enough accepts.
func (t *Tracer) askUntil(of operand, bound string, enough func(Value) bool) Values {
	return t.answer(func(c *collector) {
		c.enough = enough
		c.operand(of, bound)
	})
}

func (t *Tracer) spend(steps int) bool {
	t.left -= steps
	return t.left >= 0 && t.nesting <= maxNesting
}

func (c *collector) add(v Value) {
	if v.Constant == "" {
		v.Constant = c.constant
	}
	if c.values.add(v) && c.enough != nil {
		c.done = c.done || c.enough(v)
	}
}

func (c *collector) unknown(bound string) { c.add(Value{Text: bound}) }

// narrower returns the more specific of two types that one object has.
func (t *Tracer) narrower(bound, other string) string {
	if bound == other || other == objectName || other == "" {
		return bound
	}
	if bound == objectName {
		return other
	}
	return remember(t.narrowed, [2]string{bound, other}, func() string {
		if slices.ContainsFunc(t.snapshot.Named(bound), func(named Type) bool { return named.Extends(other) }) {
			return bound
		}
		return other
	})
}

func (c *collector) operand(of operand, bound string) {
	if of.steps == nil {
		c.unknown(bound)
	}
	if last := &c.numbered; bound != last.bound || c.constant != last.constant {
		last.bound, last.constant, last.as = bound, c.constant, visit{bound: c.number(bound), constant: c.number(c.constant)}
	}
	as := c.numbered.as
	for _, step := range of.steps {
		if as.origin = (origin{of.frame, step}); !c.done && c.seen.add(as) {
			c.step(as.origin, bound)
		}
	}
}

func (c *collector) step(at origin, bound string) {
	switch step := at.step; step.Kind {
	case segment.StepString:
		c.add(Value{Kind: ValueString, Text: step.Text})
	case segment.StepNumber:
		c.add(Value{Kind: ValueNumber, Text: step.Text})
	case segment.StepClass:
		c.add(Value{Kind: ValueClass, Text: step.Text})
	case segment.StepArray:
		c.add(Value{Kind: ValueArray, Text: step.Text, made: at})
	case segment.StepLambda:
		c.add(Value{Kind: ValueLambda, Text: step.Text, made: at})
	case segment.StepNew:
		v := Value{Kind: ValueNew, Text: step.Text, made: at}
		if call := constructorCall(at); call.step != nil {
			v.Call = Call{c.Tracer, call}
		}
		c.add(v)
	default:
		c.follow(at, c.narrower(bound, step.Text))
	}
}

// follow collects the result of a step that gets it from somewhere else.
func (c *collector) follow(at origin, bound string) {
	if c.passed != nil {
		c.passed.classes.add(at.frame.method.Type.number)
	}
	if !c.spend(1) {
		c.unknown(bound)
		return
	}
	switch at.step.Kind {
	case segment.StepCast:
		c.operand(at.operand(0), bound)
	case segment.StepParameter:
		c.parameter(at, bound)
	case segment.StepGet:
		c.get(at, bound)
	case segment.StepLoad:
		c.load(at, bound)
	case segment.StepConcat:
		c.addStrings(c.concatenation(at))
	case segment.StepCall:
		if !c.jdkResult(at, bound) {
			c.result(at, bound)
		}
	default:
		c.unknown(bound)
	}
}

// constructorCall returns the call of a constructor on a new object, or on this.
func constructorCall(object origin) origin {
	for _, use := range object.step.Uses() {
		if use.Kind == segment.StepCall && use.Name == constructor && slices.Contains(use.Operand(0), object.step) {
			return origin{object.frame, use}
		}
	}
	return origin{}
}
