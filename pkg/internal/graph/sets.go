package graph

// A nodeMap is a map by Node. Nearly all nodes are plain methods, whose keys are
// smaller and quicker to hash. The zero nodeMap is empty.
type nodeMap[V any] struct {
	methods map[uint64]V
	others  map[Node]V
}

func (m *nodeMap[V]) lookUp(n Node) (value V, ok bool) {
	if n.isPlain() {
		value, ok = m.methods[n.Method.key()]
	} else {
		value, ok = m.others[n]
	}
	return value, ok
}

func (m *nodeMap[V]) at(n Node) V {
	value, _ := m.lookUp(n)
	return value
}

func (m *nodeMap[V]) set(n Node, value V) {
	if m.methods == nil {
		m.methods, m.others = map[uint64]V{}, map[Node]V{}
	}
	if n.isPlain() {
		m.methods[n.Method.key()] = value
	} else {
		m.others[n] = value
	}
}

// merge joins the values of another map to those of m.
func (m *nodeMap[V]) merge(other *nodeMap[V], join func(a, b V) V) {
	if m.methods == nil {
		m.methods, m.others = map[uint64]V{}, map[Node]V{}
	}
	for key, value := range other.methods {
		m.methods[key] = join(m.methods[key], value)
	}
	for n, value := range other.others {
		m.others[n] = join(m.others[n], value)
	}
}

// A smallSet is a list of distinct members, with a map once they are many, which few get to be.
type smallSet[T comparable] struct {
	list []T
	many map[T]struct{}
}

const maxListedMembers = 32

func (s *smallSet[T]) has(member T) bool {
	if len(s.list) > maxListedMembers {
		_, ok := s.many[member]
		return ok
	}
	for i := range s.list {
		if s.list[i] == member {
			return true
		}
	}
	return false
}

// add reports whether the member is new.
func (s *smallSet[T]) add(member T) bool {
	if len(s.list) <= maxListedMembers && s.has(member) {
		return false
	}
	if len(s.list) == maxListedMembers {
		if s.many == nil {
			s.many = map[T]struct{}{}
		}
		for _, known := range s.list {
			s.many[known] = struct{}{}
		}
	}
	if len(s.list) >= maxListedMembers {
		if s.many[member] = struct{}{}; len(s.many) == len(s.list) {
			return false
		}
	}
	s.list = append(s.list, member)
	return true
}

// clear keeps the room for the next members, unless that is much.
func (s *smallSet[T]) clear() {
	if len(s.list) > 16*maxListedMembers {
		s.many = nil
	} else if len(s.list) > maxListedMembers {
		clear(s.many)
	}
	s.list = s.list[:0]
}

// A methodSet is a set of methods that are added class by class. The zero methodSet is empty.
type methodSet struct {
	classes map[Type][]bool
	last    Type
	ofLast  []bool
}

func (s *methodSet) has(m Method) bool {
	if s.last != m.Type {
		s.last, s.ofLast = m.Type, s.classes[m.Type]
	}
	return m.index < len(s.ofLast) && s.ofLast[m.index]
}

// add reports whether the method is new.
func (s *methodSet) add(m Method) bool {
	if s.has(m) {
		return false
	}
	if m.index >= len(s.ofLast) {
		if s.classes == nil {
			s.classes = map[Type][]bool{}
		}
		size := max(m.index+1, len(m.Type.methodTable().rows))
		s.ofLast = append(s.ofLast, make([]bool, size-len(s.ofLast))...)
		s.classes[m.Type] = s.ofLast
	}
	s.ofLast[m.index] = true
	return true
}

// A slab hands out values that live as long as each other, with one allocation for many.
type slab[T any] struct {
	free []T
	size int
}

const maxSlabSize = 512

func (s *slab[T]) next() *T { return &s.take(1)[0] }

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.size = min(2*s.size+4, maxSlabSize)
		s.free = make([]T, max(n, s.size))
	}
	taken := s.free[:n:n]
	s.free = s.free[n:]
	return taken
}

func (s *slab[T]) clone(values []T) []T { return append(s.take(len(values))[:0], values...) }
