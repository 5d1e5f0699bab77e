package graph

import (
	"context"
	"math"
	"slices"
)

// maxPathSteps bounds the search for further paths, which in a graph full of
// cycles can try very many that lead nowhere.
const maxPathSteps = 200_000

// minNodesToStop is the size up to which a walk for paths goes on to its end.
const minNodesToStop = 2000

const unreachable = math.MaxInt32

// Paths returns up to most chains of calls from a node of from to one of to,
// shortest first, none longer than depth unless that is 0, and whether there
// may be more. A chain passes a node once, and takes the first of several sites
// that join two nodes. The walker must have been asked for the nodes in to.
func (w *Walker) Paths(ctx context.Context, from, to []Node, depth, most int) (paths [][]Edge, more bool, err error) {
	p := &pathSearch{subgraph: new(subgraph), walker: w, from: from, ends: map[int32]bool{}}
	// Most of a large program can be reached from anywhere. If the first levels hold more
	// paths than are wanted, nothing beyond them can alter the answer.
	enough := func(levels int) bool {
		if slices.ContainsFunc(to, p.has) {
			paths, more, err = p.list(ctx, to, levels, most)
		}
		return more || err != nil
	}
	if err := p.walk(ctx, depth, enough); err != nil {
		return nil, false, err
	}
	if more || err != nil {
		return paths, more, err
	}
	return p.list(ctx, to, depth, most)
}

// list is Paths for what has been walked so far.
func (p *pathSearch) list(ctx context.Context, to []Node, depth, most int) (paths [][]Edge, more bool, err error) {
	w := p.walker
	p.depth, p.forks, p.buckets = depth, map[int32][]fork{}, nil
	for _, n := range to {
		if id, met := p.ids.lookUp(n); met {
			p.ends[id] = true
		}
	}
	p.measure()
	defer func(count int) { w.Gaps.JDKCalls = count }(w.Gaps.JDKCalls) // some nodes are read again

	for _, n := range slices.Backward(p.from) {
		if id := p.ids.at(n); p.remaining[id] != unreachable {
			p.push(branch{nil, []hop{{to: id}}}, int(p.remaining[id]))
		}
	}
	for length, steps := 0, 0; length < len(p.buckets); steps++ {
		if err := w.guard.step(ctx); err != nil {
			return nil, false, err
		}
		t := p.pop(length)
		if t == nil {
			length++
			continue
		}
		arrived := t.calls > 0 && p.ends[t.node]
		if arrived && len(paths) == most || steps > maxPathSteps {
			return paths, true, nil
		}
		if arrived {
			paths = append(paths, p.chain(t))
			continue
		}
		for _, f := range p.forksOf(t.node) {
			p.push(branch{t, f.hops}, int(t.calls+f.length))
		}
	}
	return paths, false, ctx.Err()
}

// A pathSearch lists the paths in what one walk took.
type pathSearch struct {
	*subgraph
	walker *Walker
	from   []Node
	depth  int
	ends   map[int32]bool

	read      map[int32]bool // the nodes whose edges the walk took; true at its first level
	remaining []int32        // by node, the fewest calls to an end
	forks     map[int32][]fork
	shown     map[[2]int32]Edge
	// A branch waits in the bucket for the least length that it can end with, so
	// whole paths come out in order of length.
	buckets [][]branch
}

// walk fills the subgraph, until enough accepts the levels so far. An arc's index is its cost here.
func (p *pathSearch) walk(ctx context.Context, limit int, enough func(levels int) bool) error {
	p.read, p.shown = map[int32]bool{}, map[[2]int32]Edge{}
	for _, n := range p.from {
		p.id(n)
	}
	hubs := map[*fan]*hub{}
	var caller Node
	var id int32
	// Looking costs a pass over the subgraph, so it waits until that has grown.
	level, looked := 1, 0
	return p.walker.walk(ctx, p.from, ToCallees, limit, newProgress(), func(edge Edge, depth int) bool {
		if depth > level && len(p.nodes) > max(minNodesToStop, looked+looked/2) {
			if looked = len(p.nodes); enough(level) {
				return false
			}
		}
		level = depth
		if edge.From != caller {
			caller, id = edge.From, p.id(edge.From)
			p.read[id] = depth == 1
		}
		if edge.fan == nil {
			p.addArc(arc{id, edge.cost()}, edge.To)
			return true
		}
		h := remember(hubs, edge.fan, func() *hub {
			h := new(hub)
			for _, to := range edge.fan.listed {
				p.addMember(member{hub: h}, to)
			}
			return h
		})
		h.in = appendArc(h.in, arc{id, 1})
		return true
	})
}

func (e Edge) cost() int32 {
	if e.Kind == Contains {
		return 0
	}
	return 1
}

// measure works out remaining.
func (p *pathSearch) measure() {
	p.remaining = slices.Repeat([]int32{unreachable}, len(p.nodes))
	var level, next []int32
	for id := range p.ends {
		p.remaining[id], level = 0, append(level, id)
	}
	passed := map[*hub]bool{}
	for distance := int32(0); len(level) > 0; distance++ {
		relax := func(arcs []arc) {
			for _, a := range arcs {
				if distance+a.index >= p.remaining[a.from] {
					continue
				}
				if p.remaining[a.from] = distance + a.index; a.index == 0 {
					level = append(level, a.from)
				} else {
					next = append(next, a.from)
				}
			}
		}
		for i := 0; i < len(level); i++ {
			relax(p.in[level[i]])
			for _, m := range p.hubs[level[i]] {
				if !passed[m.hub] {
					passed[m.hub] = true
					relax(m.hub.in)
				}
			}
		}
		level, next = next, nil
	}
}

// A hop is an edge, by its end.
type hop struct{ to, cost int32 }

// A fork is those of a node's edges that can get to an end with the same number of calls.
type fork struct {
	length int32
	hops   []hop
}

func (p *pathSearch) forksOf(id int32) []fork {
	return remember(p.forks, id, func() (forks []fork) {
		first, read := p.read[id]
		if !read {
			return nil
		}
		joined := map[int32]bool{}
		add := func(n Node, cost int32) {
			to, known := p.ids.lookUp(n)
			if !known || joined[to] || p.remaining[to] == unreachable {
				return
			}
			joined[to] = true
			length := cost + p.remaining[to]
			i := slices.IndexFunc(forks, func(f fork) bool { return f.length == length })
			if i < 0 {
				i, forks = len(forks), append(forks, fork{length: length})
			}
			forks[i].hops = append(forks[i].hops, hop{to, cost})
		}
		for _, bundle := range p.walker.steps(p.nodes[id], ToCallees, first, nil, new([]Edge)) {
			for edge := range bundle.each() {
				add(edge.To, edge.cost())
			}
		}
		return forks
	})
}

// A trail is the start of a path, held from its last node backwards.
type trail struct {
	node     int32
	calls    int32
	nearest  int32 // the least that remained at any of its nodes
	previous *trail
}

// A branch is the ways to go on from a trail that have not been tried.
type branch struct {
	trail *trail
	hops  []hop
}

func (p *pathSearch) push(b branch, length int) {
	if p.depth != 0 && length > p.depth {
		return
	}
	for len(p.buckets) <= length {
		p.buckets = append(p.buckets, nil)
	}
	p.buckets[length] = append(p.buckets[length], b)
}

// pop returns the next trail of a bucket, or nil.
func (p *pathSearch) pop(length int) *trail {
	for last := len(p.buckets[length]) - 1; last >= 0; {
		b := &p.buckets[length][last]
		t, next := b.trail, b.hops[0]
		if b.hops = b.hops[1:]; len(b.hops) == 0 {
			p.buckets[length] = p.buckets[length][:last]
			last--
		}
		switch left := p.remaining[next.to]; {
		case t == nil:
			return &trail{node: next.to, nearest: left}
		case p.ends[next.to] || !t.passes(next.to, left):
			return &trail{next.to, t.calls + next.cost, min(t.nearest, left), t}
		}
	}
	return nil
}

// passes reports whether the trail has a node, from which so many calls remain.
func (t *trail) passes(node, remaining int32) bool {
	for ; t != nil && t.nearest <= remaining; t = t.previous {
		if t.node == node {
			return true
		}
	}
	return false
}

func (p *pathSearch) chain(t *trail) []Edge {
	var edges []Edge
	for ; t.previous != nil; t = t.previous {
		if edge := p.edge(t.previous.node, t.node); edge.Kind != Contains {
			edges = append(edges, edge)
		}
	}
	slices.Reverse(edges)
	return edges
}

// edge returns the first of those that join two nodes.
func (p *pathSearch) edge(from, to int32) Edge {
	return remember(p.shown, [2]int32{from, to}, func() Edge {
		for _, edge := range p.walker.steps(p.nodes[from], ToCallees, p.read[from], nil, new([]Edge)) {
			if edge.fan != nil && edge.fan.has(p.nodes[to]) {
				return edge.towards(p.nodes[to])
			} else if edge.To == p.nodes[to] {
				return edge
			}
		}
		panic("graph: a node's edges changed during a walk")
	})
}
