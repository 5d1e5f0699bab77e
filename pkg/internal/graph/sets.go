package graph

// A nodeMap is a map by Node. Nearly all nodes are plain methods, whose keys are far
// smaller and quicker to hash. The zero nodeMap is empty.
type nodeMap[V any] struct {
	methods map[uint64]V
	others  map[Node]V
}

func (n *Node) isPlain() bool { return n.Method.Valid() && n.Lambda == "" && !n.via.Valid() }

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

// A smallSet is a set that is a list until it has many members, which few do.
type smallSet[T comparable] struct {
	list []T
	many map[T]struct{}
}

const maxListedMembers = 16

func (s *smallSet[T]) has(member T) bool {
	if s.many != nil {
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
	if s.has(member) {
		return false
	}
	if s.many == nil && len(s.list) == maxListedMembers {
		s.many = make(map[T]struct{}, 4*maxListedMembers)
		for _, known := range s.list {
			s.many[known] = struct{}{}
		}
	}
	if s.many != nil {
		s.many[member] = struct{}{}
	} else {
		s.list = append(s.list, member)
	}
	return true
}

func (s *smallSet[T]) clear() { s.list, s.many = s.list[:0], nil }
