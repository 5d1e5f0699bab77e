package graph

import "slices"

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

// A numberSet is a smallSet that takes a fraction of the time, for numbers and hashes.
type numberSet struct {
	list  []uint32
	slots []uint32 // open-addressed: one more than a position in list, or 0; nil while that is short
}

const maxListedNumbers = 16

// slot returns the one that has n, or else the one that it belongs in.
func (s *numberSet) slot(n uint32) *uint32 {
	const spread = 0x9e3779b1
	for i := uint64(n*spread) * uint64(len(s.slots)) >> 32; ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == 0 || s.list[*slot-1] == n {
			return slot
		}
	}
}

func (s *numberSet) has(n uint32) bool {
	if s.slots == nil {
		return slices.Contains(s.list, n)
	}
	return *s.slot(n) != 0
}

// add reports whether n is new.
func (s *numberSet) add(n uint32) bool {
	if s.has(n) {
		return false
	}
	if s.list == nil {
		s.list = make([]uint32, 0, maxListedNumbers/2)
	}
	first := len(s.list)
	if s.list = append(s.list, n); len(s.list) <= maxListedNumbers {
		return true
	}
	if 2*len(s.list) > len(s.slots) {
		s.slots, first = make([]uint32, max(4*len(s.slots), 8*maxListedNumbers)), 0
	}
	for i := first; i < len(s.list); i++ {
		*s.slot(s.list[i]) = uint32(i + 1)
	}
	return true
}

// methodMarks holds some bits for each of the methods that are met class by class. The zero value is empty.
type methodMarks[V ~uint8] struct {
	classes map[Type][]V
	last    Type
	ofLast  []V
}

func (s *methodMarks[V]) at(m Method) V {
	if s.last != m.Type {
		s.last, s.ofLast = m.Type, s.classes[m.Type]
	}
	if m.index < len(s.ofLast) {
		return s.ofLast[m.index]
	}
	return 0
}

// mark adds bits to a method's, and returns those that it had.
func (s *methodMarks[V]) mark(m Method, bits V) V {
	was := s.at(m)
	if m.index >= len(s.ofLast) {
		if s.classes == nil {
			s.classes = map[Type][]V{}
		}
		size := max(m.index+1, len(m.Type.methodTable().rows))
		s.ofLast = append(s.ofLast, make([]V, size-len(s.ofLast))...)
		s.classes[m.Type] = s.ofLast
	}
	s.ofLast[m.index] |= bits
	return was
}

// A methodSet is a set of methods that are added class by class. The zero methodSet is empty.
type methodSet struct{ marks methodMarks[uint8] }

func (s *methodSet) has(m Method) bool { return s.marks.at(m) != 0 }

// add reports whether the method is new.
func (s *methodSet) add(m Method) bool { return s.marks.mark(m, 1) == 0 }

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
