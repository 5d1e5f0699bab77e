package graph

import (
	"slices"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file follows the result of a call into the methods that it can run.

func (c *collector) result(call origin, bound string) {
	targets := c.implementations(call)
	if len(targets) == 0 {
		c.add(Value{Kind: ValueResult, Text: bound, Call: Call{c.Tracer, call}})
	}
	for _, m := range targets {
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

// implementations returns the methods that a call can run, if they are few and
// all the project's.
func (t *Tracer) implementations(call origin) []Method {
	return remember(t.called, call.step, func() []Method { return t.findImplementations(call) })
}

func (t *Tracer) findImplementations(call origin) []Method {
	owner, ok := call.home().Type(call.step.Owner)
	if !ok || owner.Origin() != Project {
		return nil
	}
	resolved, _ := call.home().Resolve(owner, call.step.Name, call.step.Descriptor)
	switch {
	case !resolved.Valid():
		return nil
	case !isVirtual(call.step.Op) || !overridable(resolved):
		if resolved.Type.Origin() != Project {
			return nil
		}
		return []Method{resolved}
	}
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
