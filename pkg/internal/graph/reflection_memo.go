package graph

import "slices"

// A walk to callers reads a reflective site once for each node that it may reach. After
// this many times it is cheaper to work out all that the site reaches, and keep that.
const maxRereads = 4

type reflectKey struct {
	at    siteIn
	from  Node
	vague bool // such calls are edges too
}

// reflected is what one reflective site leads to.
type reflected struct {
	reads int
	edges []Edge // with no place, and with synthetic methods not yet followed
	// byTarget holds positions in edges, and synthetic those of the synthetic methods.
	byTarget  map[Node][]int
	synthetic []int
}

func (w *Walker) reflectedAt(at siteIn, from Node) *reflected {
	return remember(w.reflected, reflectKey{at, from, w.givesPossible(true)}, func() *reflected { return new(reflected) })
}

// fill works out the edges, once.
func (r *reflected) fill(w *Walker, at siteIn, from Node) []Edge {
	if r.byTarget == nil {
		all := expansion{walker: w, from: from, collecting: true}
		all.reflect(at.holder, at.site, cause{})
		r.edges, r.byTarget = all.edges, map[Node][]int{}
		for i, edge := range all.edges {
			if m := edge.To.Method; m.Valid() && m.Generated() {
				r.synthetic = append(r.synthetic, i)
			} else {
				r.byTarget[edge.To] = append(r.byTarget[edge.To], i)
			}
		}
	}
	return r.edges
}

// reflectFromMemory adds a site's edges to the one node that is wanted, and reports
// whether it has.
func (x *expansion) reflectFromMemory(at siteIn, line int) bool {
	known := x.walker.reflectedAt(at, x.from)
	if known.reads++; known.reads <= maxRereads && known.byTarget == nil {
		return false
	}
	known.fill(x.walker, at, x.from)
	positions := slices.Clone(known.byTarget[x.to])
	for _, i := range known.synthetic {
		if x.only.sought[known.edges[i].To.Method] { // No other leads to the node.
			positions = append(positions, i)
		}
	}
	slices.Sort(positions)
	for _, i := range positions {
		switch edge := known.edges[i]; {
		case edge.Kind == Init:
			x.initializer(edge.To.Method, cause{line: line})
		case edge.Kind != Possible || !x.implied[edge.To]:
			x.add(edge.To, edge.Declared, cause{line, edge.Kind})
		}
	}
	return true
}
