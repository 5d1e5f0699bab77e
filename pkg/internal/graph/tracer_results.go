package graph

import (
	"slices"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file follows the result of a call into the methods that it can run.

func (c *collector) result(call origin, bound string) {
	results := c.resultsOf(call)
	if len(results.from) == 0 {
		c.add(Value{Kind: ValueResult, Text: bound, Call: Call{c.Tracer, call}})
	}
	c.addGiven(results.given, bound)
	for _, m := range results.from {
		if c.done {
			return
		}
		c.returns(c.enter(call, m), bound)
	}
}

func (c *collector) returns(f *frame, bound string) {
	if f.trace == nil || !c.spend(costOfMethod) {
		c.unknown(bound)
		return
	}
	if f.returns == nil {
		f.returns = f.trace.Returns()
	}
	for _, step := range f.returns {
		c.operand(origin{f, step}.operand(0), bound)
	}
	if f.returns == nil && isPrimitive(symbol.Return(f.method.Descriptor())) {
		c.unknown(bound)
	}
}

func isPrimitive(typeName string) bool {
	return slices.Contains([]string{"boolean", "byte", "char", "short", "int", "long", "float", "double"}, typeName)
}

// maxImplementations is the most methods whose results are followed for one call.
const maxImplementations = 16

// maxFamily is the most subtypes that are told apart in following a value.
const maxFamily = 64

// familyOf returns t and its subtypes, or reports false with some of them if they are too many.
func familyOf(t Type) (family []Type, whole bool) {
	family = []Type{t}
	for i := 0; i < len(family); i++ {
		for _, sub := range family[i].directSubtypes() {
			if len(family) > maxFamily {
				return family, false
			}
			if !slices.Contains(family, sub) {
				family = append(family, sub)
			}
		}
	}
	return family, true
}

// callResults say where the results of a call come from.
type callResults struct {
	from  []Method // nil unless they are few, and all the project's
	given Values   // by a library's stand-in for those
}

func (t *Tracer) resultsOf(call origin) callResults {
	return remember(t.called, call.step, func() callResults { return t.findResults(call) })
}

func (t *Tracer) findResults(call origin) (results callResults) {
	owner, ok := call.home().Type(call.step.Owner)
	if !ok || owner.Origin() != Project {
		return results
	}
	resolved, _ := call.home().Resolve(owner, call.step.Name, call.step.Descriptor)
	switch {
	case !resolved.Valid():
	case isVirtual(call.step.Op) && overridable(resolved):
		results.from = t.implementations(owner, resolved)
	case resolved.Type.Origin() == Project:
		results.from = []Method{resolved}
	}
	if len(results.from) > 0 && t.give != nil {
		results.given = t.give(Slot{Type: owner, Method: resolved, Parameter: Result})
	}
	return results
}

// implementations returns the methods that a virtual call can run, if they are few and
// all the project's.
func (t *Tracer) implementations(owner Type, resolved Method) []Method {
	return remember(t.runs, resolution{owner: owner, method: resolved}, func() (methods []Method) {
		family, whole := familyOf(owner)
		if !whole {
			return nil
		}
		for _, sub := range family {
			if sub.Is(segment.Interface) && len(t.walker.lambdasOf(sub)) > 0 {
				return nil
			}
			if !sub.concrete() {
				continue
			}
			m, ok := sub.Home().Select(sub, resolved)
			if !ok || m.Type.Origin() != Project || len(methods) > maxImplementations {
				return nil
			}
			if !slices.Contains(methods, m) {
				methods = append(methods, m)
			}
		}
		// A framework may implement it too, and a test's stand-in does not say how.
		if !slices.ContainsFunc(methods, func(m Method) bool { return m.Type.Root().Test == owner.Root().Test }) {
			return nil
		}
		return methods
	})
}
