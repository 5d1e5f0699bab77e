package graph

import (
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// Hole stands for an unknown part of a string, which may be empty.
const Hole = "\x00"

// A Value is one thing that an expression may be. Null is left out.
type Value struct {
	Kind ValueKind
	// Text is a string or a number. For any other kind it is a type, spelled as
	// in "int" or "java.util.Map$Entry[]".
	Text string
	// Constant is the static final field that the value was read from, if any, as
	// in "shop.Status#PAID". That names an enum's constant.
	Constant string
	// Call is the constructor's call for a ValueNew, and the call for a ValueResult.
	Call Call
	// Slot is what a ValueFilled comes from.
	Slot Slot

	made origin // of an object, an array or a lambda
}

// A ValueKind says what a Value is.
type ValueKind uint8

// The kinds of Value. The first three may be any object of the type Text.
const (
	ValueUnknown ValueKind = iota // it could not be followed, or the bound was passed
	ValueResult                   // what a call out of the project's code returned
	ValueFilled                   // what code out of sight puts in a field or a parameter
	ValueString                   // Text, which may have a Hole
	ValueNumber                   // a small integer
	ValueClass                    // the Class object of Text
	ValueClassOf                  // the Class object of Text or of any subtype
	ValueNew                      // an object of just the class Text
	ValueArray                    // an array that the project makes
	ValueLambda                   // a lambda or a method reference, of the interface Text
)

// Open reports whether v may be any object of its type.
func (v Value) Open() bool { return v.Kind <= ValueFilled }

// Values are all the things that an expression may be.
type Values []Value

// Strings returns the texts that the values may have, each once. What is not known
// to be a string is a Hole.
func (vs Values) Strings() (texts []string) {
	for _, v := range vs {
		text := Hole
		if v.Kind == ValueString || v.Kind == ValueNumber {
			text = v.Text
		}
		if !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Matches reports whether a string with holes may be the given text.
func Matches(pattern, text string) bool {
	part, pattern, open := strings.Cut(pattern, Hole)
	if !open {
		return part == text
	}
	text, ok := strings.CutPrefix(text, part)
	for ok {
		if part, pattern, open = strings.Cut(pattern, Hole); !open {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
	}
	return false
}

// A Slot is a field or a parameter that code out of sight may fill: it or its
// method has an annotation, a library may call the method, or nothing in the
// project's main code gives it a value.
type Slot struct {
	Type      Type          // that declares it
	Field     segment.Field // unless Method is valid
	Method    Method
	Parameter int // from 0, not counting the receiver; or Result
}

// Result is the Parameter of a slot that stands for what its method returns on an object of its Type.
const Result = -1

// Annotations returns those of the field; or those of the parameter, then of its method.
func (s Slot) Annotations() []segment.Annotation {
	if !s.Method.Valid() {
		return s.Field.Annotations()
	}
	code := s.Method.Code()
	lists := code.ParameterAnnotations()
	// The compiler's own parameters come first, and may have no list.
	if i := s.Parameter - len(symbol.Params(code.Descriptor())) + len(lists); i >= 0 && i < len(lists) {
		return slices.Concat(lists[i], code.Annotations())
	}
	return code.Annotations()
}

// A Call is a call in the project's code, with the calls that led there if the
// tracer came that way. All that the zero Call is asked is unknown.
type Call struct {
	tracer *Tracer
	origin
}

// Valid reports whether c is a call whose code could be read.
func (c Call) Valid() bool { return c.step != nil }

// Symbol returns the method that the call names.
func (c Call) Symbol() Symbol {
	if !c.Valid() {
		return Symbol{}
	}
	return Symbol{c.step.Owner, c.step.Name, c.step.Descriptor}
}

// Place returns the method that holds the call, which may be synthetic, and its line.
func (c Call) Place() Place {
	if !c.Valid() {
		return Place{}
	}
	return Place{Method: c.frame.method, Line: c.step.Line}
}

// Receiver returns what the call may be made on. In a fluent chain, that is the
// ValueResult of the call before.
func (c Call) Receiver() Values {
	if !c.Valid() || c.step.Op == segment.OpStatic {
		return Values{{Text: objectName}}
	}
	return c.tracer.ask(c.operand(0), c.step.Owner)
}

// Argument returns what the i-th argument may be, from 0 and not counting the receiver.
func (c Call) Argument(i int) Values {
	types := symbol.Params(c.Symbol().Descriptor)
	if !c.Valid() || i < 0 || i >= len(types) {
		return Values{{Text: objectName}}
	}
	return c.tracer.ask(c.argument(i), types[i])
}

// Next returns the calls that the same method makes on the result, or on the
// object that a constructor's call makes.
func (c Call) Next() (calls []Call) {
	if !c.Valid() {
		return nil
	}
	results := []*segment.Step{c.step}
	if c.step.Name == constructor {
		results = slices.Clone(c.step.Operand(0))
	}
	for i := 0; i < len(results); i++ {
		for _, use := range results[i].Uses() {
			switch {
			case use == c.step || !slices.Contains(use.Operand(0), results[i]):
			case use.Kind == segment.StepCast && !slices.Contains(results, use):
				results = append(results, use)
			case use.Kind == segment.StepCall && use.Op != segment.OpStatic:
				calls = append(calls, Call{c.tracer, origin{c.frame, use}})
			}
		}
	}
	return calls
}

// Contexts returns c once for each call of the method that holds it, so that its
// arguments can be paired as each caller passes them. Caller then gives that call.
// If not all callers are known, c itself is among the results.
func (c Call) Contexts() (calls []Call) {
	if !c.Valid() || c.frame.call.step != nil {
		return []Call{c}
	}
	callers := c.tracer.callersOf(c.frame.method)
	for use := range callers.sites.all {
		if from := c.tracer.At(use.holder, use.site); from.Valid() {
			calls = append(calls, Call{c.tracer, origin{c.tracer.enter(from.origin, c.frame.method), c.step}})
		}
	}
	if callers.outside || len(calls) < callers.sites.count() {
		calls = append(calls, c)
	}
	return calls
}

// Caller returns the call that led to the method that holds c, if the tracer came that way.
func (c Call) Caller() Call {
	if !c.Valid() {
		return Call{}
	}
	return Call{c.tracer, c.frame.call}
}

// maxItems is the longest array whose items are followed.
const maxItems = 255

// Items returns what each item of a ValueArray may be, as for variable arguments.
// It reports false unless the method that makes the array gives each its value.
func (t *Tracer) Items(array Value) ([]Values, bool) {
	operands, ok := itemsOf(array)
	items := make([]Values, len(operands))
	for i, item := range operands {
		items[i] = t.ask(item, strings.TrimSuffix(array.Text, "[]"))
	}
	return items, ok
}

func itemsOf(array Value) ([]operand, bool) {
	if array.Kind != ValueArray {
		return nil, false
	}
	length, ok := numberOf(array.made.step.Operand(0))
	if !ok || length > maxItems {
		return nil, false
	}
	items := make([]operand, length)
	for _, use := range array.made.step.Uses() {
		switch {
		case use.Kind == segment.StepLambda: // the usual way to let a lambda set a variable
			return nil, false
		case use.Kind == segment.StepStore && slices.Contains(use.Operand(0), array.made.step):
			i, ok := numberOf(use.Operand(1))
			if !ok || i >= length || items[i].frame != nil {
				return nil, false
			}
			items[i] = operand{array.made.frame, use.Operand(2)}
		}
	}
	if slices.ContainsFunc(items, func(item operand) bool { return item.frame == nil }) {
		return nil, false
	}
	return items, true
}

func numberOf(steps segment.Operand) (int, bool) {
	if len(steps) != 1 || steps[0].Kind != segment.StepNumber {
		return 0, false
	}
	n, err := strconv.Atoi(steps[0].Text)
	return n, err == nil && n >= 0
}

// Body returns the method that a ValueLambda runs: its synthetic body, or the one
// that it refers to.
func (v Value) Body() (Method, bool) {
	if v.Kind != ValueLambda {
		return Method{}, false
	}
	_, m := v.made.resolve()
	return m, m.Valid()
}
