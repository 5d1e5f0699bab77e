package graph

import (
	"context"
	"slices"
)

// Direction says which way a walk follows edges.
type Direction bool

// The directions.
const (
	ToCallees Direction = false
	ToCallers Direction = true
)

// Far returns the end of edge that a walk in this direction arrives at.
func (d Direction) Far(edge Edge) Node {
	if d == ToCallers {
		return edge.From
	}
	return edge.To
}

// Walk visits the edges of every node within depth levels of starts, nearest
// first and each once, until visit returns false. A depth of 0 is unlimited.
// Contains edges are visited too, and add no depth. The order is the same for
// the same code.
func (w *Walker) Walk(ctx context.Context, starts []Node, direction Direction, depth int, visit func(edge Edge, depth int) bool) error {
	return w.walk(ctx, starts, direction, depth, new(progress), func(bundle Edge, depth int) bool {
		return visitEach(bundle, depth, visit)
	})
}

// Sweep is Walk for a question about the nodes, and not about every edge. It may leave
// out an edge to a node that it has arrived at before, so its cost goes by sites plus
// targets and not by their product. Towards callers, the Gaps miss what it left out,
// and each node still has one of its Reference edges. Towards callees, each dispatch
// has the edges of one site.
func (w *Walker) Sweep(ctx context.Context, starts []Node, direction Direction, depth int, visit func(edge Edge, depth int) bool) error {
	seen := map[fanUse]bool{}
	return w.walk(ctx, starts, direction, depth, newProgress(), func(bundle Edge, depth int) bool {
		if bundle.fan != nil {
			if seen[bundle.fanUse()] {
				return true
			}
			seen[bundle.fanUse()] = true
		}
		return visitEach(bundle, depth, visit)
	})
}

func visitEach(bundle Edge, depth int, visit func(Edge, int) bool) bool {
	for edge := range bundle.each() {
		if !visit(edge, depth) {
			return false
		}
	}
	return true
}

// A status is how far a walk has got with a node.
type status uint8

const (
	arrived  status = 1 << iota // an edge led to it
	referred                    // a Reference edge did
	expanded                    // its own edges have been taken
)

// statuses holds those of a walk's nodes. The zero value is empty.
type statuses struct {
	methods methodMarks[status]
	others  map[Node]status
}

func (s *statuses) at(n Node) status {
	if n.isPlain() && n.Method.Valid() {
		return s.methods.at(n.Method)
	}
	return s.others[n]
}

// mark adds to a node's status, and returns what that was.
func (s *statuses) mark(n Node, more status) status {
	if n.isPlain() && n.Method.Valid() {
		return s.methods.mark(n.Method, more)
	}
	if s.others == nil {
		s.others = map[Node]status{}
	}
	was := s.others[n]
	s.others[n] = was | more
	return was
}

func (s *statuses) merge(other *statuses) {
	for t, methods := range other.methods.classes {
		for i, more := range methods {
			s.methods.mark(Method{t, i}, more)
		}
	}
	for n, more := range other.others {
		s.mark(n, more)
	}
}

// progress is the state of one walk.
type progress struct {
	nodes statuses
	// users holds, in a sweep, those of each reference that are not settled. In any
	// other walk it is nil.
	users map[*refUsers][]user
	// earlier, if not nil, is a walk whose expanded nodes need not be expanded again.
	earlier *progress
}

// newProgress starts that of a sweep.
func newProgress() *progress {
	return &progress{users: map[*refUsers][]user{}}
}

// unsettled returns the users of a reference whose edges can tell the sweep something.
// Without a sweep, that is all.
func (p *progress) unsettled(all *refUsers) []user {
	if p == nil {
		return all.users
	}
	isSettled := func(u user) bool {
		needed := arrived
		if u.byHandle {
			needed |= referred
		}
		// A synthetic method is read on behalf of other nodes too.
		return !u.synthetic && !slices.ContainsFunc(u.nodes, func(n Node) bool { return p.nodes.at(n)&needed != needed })
	}
	if len(all.users) == 1 { // as for most, which are not worth remembering
		if isSettled(all.users[0]) {
			return nil
		}
		return all.users
	}
	users, known := p.users[all]
	if !known {
		if users = all.users; p.earlier != nil && p.earlier.users[all] != nil {
			users = p.earlier.users[all]
		}
		users = slices.Clone(users)
	}
	users = slices.DeleteFunc(users, isSettled)
	p.users[all] = users
	return users
}

// walk is Walk, but for that visit gets bundles too.
func (w *Walker) walk(ctx context.Context, starts []Node, direction Direction, depth int, p *progress, visit func(Edge, int) bool) error {
	var sweep *progress
	if p.users != nil {
		sweep = p
	}
	defer func(outer context.Context) { w.guard.ctx = outer }(w.guard.ctx)
	w.guard.ctx = ctx
	level, next := slices.Clone(starts), []Node(nil)
	arrive := func(n Node, kind Kind) {
		more := arrived
		if kind == Reference {
			more |= referred
		}
		if p.nodes.mark(n, more)&(arrived|expanded) == 0 {
			next = append(next, n)
		}
	}
	fans := map[*fan]bool{}
	type listedCall struct {
		Edge
		depth int
	}
	var last []listedCall // the possible calls that are only listed
	var room []Edge
	for d := 1; len(level) > 0 && (depth == 0 || d <= depth); d++ {
		for i := 0; i < len(level); i++ {
			n := level[i]
			if p.nodes.at(n)&expanded != 0 || p.earlier != nil && p.earlier.nodes.at(n)&expanded != 0 {
				continue
			}
			if err := w.guard.step(ctx); err != nil {
				return err
			}
			p.nodes.mark(n, expanded)
			edges := w.steps(n, direction, d == 1, sweep, &room)
			if w.guard.stopped != nil {
				return w.guard.stopped
			}
			for _, edge := range edges {
				switch {
				case edge.Kind == Possible && !w.walksPossible():
					last = append(last, listedCall{edge, d})
				case !visit(edge, d):
					return w.guard.stopped
				case edge.Kind == Contains:
					level = append(level, direction.Far(edge))
				case edge.fan == nil:
					arrive(direction.Far(edge), edge.Kind)
				case !fans[edge.fan]:
					fans[edge.fan] = true
					for _, to := range edge.fan.listed {
						arrive(to, edge.Kind)
					}
				}
			}
		}
		level, next = next, level[:0]
	}
	for _, call := range last {
		if !visit(call.Edge, call.depth) {
			break
		}
	}
	return w.guard.stopped
}

type step struct {
	from      Node
	direction Direction
}

// steps returns the edges and bundles that a walk takes from n. The code of a start is
// read even when it is out of scope. The list may be in room, and then lasts until the next call.
func (w *Walker) steps(n Node, direction Direction, start bool, sweep *progress, room *[]Edge) []Edge {
	w.deep = !start
	defer func() { w.deep = false }()
	switch {
	case direction == ToCallees && !start && !w.walks(n.origin()):
		return nil
	case w.options.Remember && sweep == nil:
		return remember(w.taken, step{n, direction}, func() []Edge { return w.listed(nil, n, direction, nil) })
	}
	*room = w.listed((*room)[:0], n, direction, sweep)
	return *room
}

func (w *Walker) listed(room []Edge, n Node, direction Direction, sweep *progress) []Edge {
	var edges []Edge
	if direction == ToCallers {
		edges = w.appendCallers(room, n, sweep)
	} else {
		edges = w.expand(room, n, true)
	}
	kept := 0
	for i := range edges {
		edge := &edges[i]
		if edge.fan != nil {
			w.list(edge.fan)
		}
		if edge.fan != nil || edge.Kind == Contains || w.takes(direction.Far(*edge), &w.Gaps.JDKCalls) {
			if kept++; kept <= i {
				edges[kept-1] = *edge
			}
		}
	}
	return possibleLast(edges[:kept])
}

// list works out which of a fan's targets walks take, and counts the others for one site.
func (w *Walker) list(f *fan) {
	if f.listed == nil {
		f.listed = f.nodes
		if slices.ContainsFunc(f.nodes, func(n Node) bool { return !w.takes(n, new(int)) }) {
			f.listed = slices.DeleteFunc(slices.Clone(f.nodes), func(n Node) bool { return !w.takes(n, &f.jdkCalls) })
		}
	}
	w.Gaps.JDKCalls += f.jdkCalls
}

// takes reports whether walks take an edge to n. If that is left out as the JDK's, it is counted.
func (w *Walker) takes(n Node, jdkCalls *int) bool {
	inJDK := n.origin() == JDK && w.options.Scope != All
	if !inJDK && (w.options.Skip == nil || !w.options.Skip(n)) || w.asked.has(n) {
		return true
	}
	if inJDK {
		*jdkCalls++
	}
	return false
}
