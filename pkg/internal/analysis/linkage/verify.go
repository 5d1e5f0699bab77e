package linkage

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	throwableName = "java.lang.Throwable"
	notA          = "is not a "
)

// verify checks that each object in a method is of the type that it is used as (JVMS
// 4.10). The verifier refuses a wrong class. It lets a wrong interface pass, and the
// first call through that interface fails.
func (w *walk) verify(n *node) {
	trace := w.trace(n.method)
	if trace == nil {
		return
	}
	for _, step := range trace.Steps() {
		check := func(have, want string) {
			// The whole class is refused, whichever way its code would go.
			if f := w.assignmentFault(have, want); f != nil {
				n.faults = append(n.faults, siteFault{f, step.Line, false})
			}
		}
		if step.Kind == segment.StepCatch {
			check(step.Text, throwableName)
		}
		for i, want := range operandTypes(n.method, step) {
			for _, source := range step.Operand(i) {
				check(resultType(source), want)
			}
		}
	}
}

// trace is [graph.Method.Trace]. The project's methods come class by class and only once,
// so they are kept out of the snapshot's cache.
func (w *walk) trace(m graph.Method) *segment.Trace {
	if m.Type.Origin() != graph.Project {
		return m.Trace()
	}
	if m.Is(segment.Abstract | segment.Native) {
		return nil
	}
	if w.traced != m.Type {
		tracer, ok := m.Type.Class().Tracer()
		if !ok {
			return nil
		}
		w.traced, w.tracer = m.Type, tracer
	}
	return w.tracer.Trace(m.Code())
}

// operandTypes returns the types that a step needs its operands to have.
func operandTypes(m graph.Method, step *segment.Step) (types []string) {
	switch step.Kind {
	case segment.StepReturn:
		return []string{symbol.Return(m.Descriptor())}
	case segment.StepThrow:
		return []string{throwableName}
	case segment.StepStore:
		if arrays := step.Operand(0); len(arrays) == 1 {
			return []string{objectName, objectName, strings.TrimSuffix(resultType(arrays[0]), "[]")}
		}
	case segment.StepCall, segment.StepGet, segment.StepPut:
		if step.Op != segment.OpStatic && step.Op != segment.OpGetStatic && step.Op != segment.OpPutStatic {
			types = []string{step.Owner}
		}
		if step.Kind == segment.StepCall {
			return append(types, symbol.Params(step.Descriptor)...)
		}
		return append(types, symbol.Return(step.Descriptor))
	}
	return types
}

// resultType returns the static type of what a step gives, or Object if it is not known.
func resultType(step *segment.Step) string {
	switch step.Kind {
	case segment.StepString, segment.StepNumber, segment.StepClass:
		return objectName
	case segment.StepLoad:
		if arrays := step.Operand(0); len(arrays) == 1 && arrays[0].Kind != segment.StepLoad {
			return strings.TrimSuffix(resultType(arrays[0]), "[]")
		}
		return objectName
	}
	return step.Text
}

// assignmentFault returns what is wrong with using an object of one type as another.
// A class that does not load is reported where it is named.
func (l *linker) assignmentFault(have, want string) *fault {
	for strings.HasSuffix(have, "[]") && strings.HasSuffix(want, "[]") {
		have, want = strings.TrimSuffix(have, "[]"), strings.TrimSuffix(want, "[]")
	}
	if have == want || have == objectName || want == objectName {
		return nil
	}
	from, to := l.loadIfPresent(have), l.loadIfPresent(want)
	if from == nil || to == nil || from.partial || from.Origin() == graph.JDK || slices.Contains(from.ancestors, to.Type) {
		return nil
	}
	return classFault(Incompatible, have, notA+want)
}

func (l *linker) loadIfPresent(name string) *class {
	if _, present := l.Type(name); present && l.load(name).unloadable == nil {
		return l.load(name)
	}
	return nil
}

// losesSupertype reports whether one of the classes has a supertype before that it lacks after.
func losesSupertype(before, after *side, names map[string]bool) bool {
	for name := range names {
		old, next := before.Named(name), after.Named(name)
		if len(old) > 0 && len(next) > 0 && slices.ContainsFunc(old[0].Ancestors(), func(super graph.Type) bool { return !next[0].Extends(super.Name()) }) {
			return true
		}
	}
	return false
}
