package graph

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/index/segment"
)

// This file follows the items of arrays.

// load follows an array's item. Only tables of names and classes are known to have
// the items that they were made with.
func (c *collector) load(at origin, bound string) {
	for _, array := range c.ask(at.operand(0), objectName) {
		element, isArray := strings.CutSuffix(array.Text, "[]")
		items, known := itemsOf(array)
		switch {
		case known && (element == stringName || element == className):
			if c.mayChange(array.made) {
				c.unknown(element)
			} else if i, ok := numberOf(at.step.Operand(1)); ok && i < len(items) {
				items = items[i : i+1]
			}
			for _, item := range items {
				c.operand(item, element)
			}
		case array.Kind == ValueResult && (element == methodName || element == constructorName):
			array.Text = element // one of the members that the call found
			c.add(array)
		case isArray:
			c.unknown(c.narrower(bound, element))
		default:
			c.unknown(bound)
		}
	}
}

// mayChange reports whether code may replace an item that an array was made with. It follows
// the array forward, to each step that has it.
func (t *Tracer) mayChange(made origin) bool {
	var holders smallSet[origin]
	holders.add(origin{t.enter(origin{}, made.frame.method), made.step})
	for i := 0; i < len(holders.list); i++ {
		at := holders.list[i]
		for _, use := range at.step.Uses() {
			if use.Kind == segment.StepStore && i == 0 && slices.Contains(use.Operand(0), at.step) {
				continue // It is being filled.
			}
			next, known := t.handedOn(at.step, origin{at.frame, use})
			if !known || !t.spend(1) || slices.ContainsFunc(next, func(o origin) bool { return o.step == nil }) {
				return true
			}
			for _, holder := range next {
				holders.add(holder)
			}
		}
	}
	return false
}

// arrayWriters are the methods of the JDK and of libraries that write to an array which they are given.
var arrayWriters = []string{"arraycopy", "fill", "set", "setAll", "sort", "parallelSetAll", "parallelSort", "toArray", "copyInto", "reverse", "shuffle", "swap"}

// handedOn returns the steps that get an array from one of its uses. It reports false if that may write to it.
func (t *Tracer) handedOn(array *segment.Step, use origin) (next []origin, known bool) {
	var sites siteLists
	switch step := use.step; step.Kind {
	case segment.StepStore:
		return nil, false
	case segment.StepCast:
		return []origin{use}, true
	case segment.StepCall, segment.StepLambda:
		return t.parametersGetting(array, use)
	case segment.StepReturn:
		sites = t.callersOf(use.frame.method).sites
	case segment.StepPut:
		field := t.fieldAt(use)
		if field == nil {
			return nil, false
		}
		sites = siteLists{t.accessesOf(field.slot.Type, field.slot.Field, false)}
	}
	if !t.spend(costOfMethod * sites.count()) {
		return nil, false
	}
	for site := range sites.all {
		next = append(next, t.originOf(site))
	}
	return next, true
}

// parametersGetting is handedOn for a call, or for a lambda that captures the array.
func (t *Tracer) parametersGetting(array *segment.Step, call origin) (parameters []origin, known bool) {
	targets := t.resultsOf(call).from
	if len(targets) == 0 {
		owner, _ := call.resolve()
		onlyReads := call.step.Name == "arraycopy" && !slices.Contains(call.step.Operand(2), array) || !slices.Contains(arrayWriters, call.step.Name)
		return nil, onlyReads && (!owner.Valid() || owner.Origin() != Project)
	}
	for _, m := range targets {
		f := t.enter(origin{}, m)
		if f.trace == nil || !t.spend(costOfMethod) {
			return nil, false
		}
		for i := range call.step.NumOperands() {
			if slices.Contains(call.step.Operand(i), array) {
				parameters = append(parameters, origin{f, f.trace.Parameter(i)})
			}
		}
	}
	return parameters, true
}
