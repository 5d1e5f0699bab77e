package graph

import (
	"sync"

	"jatlas/pkg/internal/index/segment"
)

// A traceCache holds the traces of the classes that were read last.
type traceCache struct {
	mu             sync.Mutex
	classes, older map[Type]*tracedClass
}

type tracedClass struct {
	tracer  *segment.ClassTracer // nil if the class cannot be read
	methods map[int]*segment.Trace
}

const maxTracedClasses = 2048

// Trace reads m's bytecode again. It returns nil if there is none that can be read.
func (m Method) Trace() *segment.Trace {
	c := &m.Type.snapshot().traces
	if m.Type.Origin() == JDK || m.Is(segment.Abstract|segment.Native) {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.classes == nil || len(c.classes) > maxTracedClasses {
		c.classes, c.older = map[Type]*tracedClass{}, c.classes
	}
	class := remember(c.classes, m.Type, func() *tracedClass {
		if known := c.older[m.Type]; known != nil {
			return known
		}
		if tracer, ok := m.Type.Class().Tracer(); ok {
			return &tracedClass{tracer, map[int]*segment.Trace{}}
		}
		return &tracedClass{}
	})
	if class.tracer == nil {
		return nil
	}
	return remember(class.methods, m.index, func() *segment.Trace { return class.tracer.Trace(m.Code()) })
}
