package graph

// A subgraph is the part of the graph that a walk to callees has taken, kept so that
// it can be searched backwards. It holds numbers and no edges: those that an answer
// shows are read again from the code.
type subgraph struct {
	ids   nodeMap[int32]
	nodes []Node
	in    [][]arc    // by node
	hubs  [][]member // by node, those that it is in
}

// An arc is an edge or a bundle: its node, and its position among that node's.
type arc struct{ from, index int32 }

// A hub is a fan with the sites that lead to it.
type hub struct{ in []arc }

// A member is a node's place in a hub. It counts from the time at which the walk read
// the node whose number is since.
type member struct {
	hub   *hub
	since int32
}

// id returns n's number. Nodes are numbered in the order in which they are met.
func (g *subgraph) id(n Node) int32 {
	id, known := g.ids.lookUp(n)
	if !known {
		id = int32(len(g.nodes))
		g.ids.set(n, id)
		g.nodes, g.in, g.hubs = append(g.nodes, n), append(g.in, nil), append(g.hubs, nil)
	}
	return id
}

func (g *subgraph) has(n Node) bool {
	_, met := g.ids.lookUp(n)
	return met
}

// addArc records an edge, unless the last one to that node is from the same one.
func (g *subgraph) addArc(a arc, to Node) {
	id := g.id(to)
	g.in[id] = appendArc(g.in[id], a)
}

func appendArc(arcs []arc, a arc) []arc {
	if len(arcs) > 0 && arcs[len(arcs)-1].from == a.from {
		return arcs
	}
	return append(arcs, a)
}

func (g *subgraph) addMember(m member, n Node) {
	id := g.id(n)
	g.hubs[id] = append(g.hubs[id], m)
}
