package panel

import (
	"fmt"
	"slices"

	"jatlas/pkg/internal/query"
)

// add returns the node with that key, which it makes if need be. A method
// that is first met as the home of a called lambda says so.
func (p *picture) add(v *visit, key, id string, entry query.EntryPoint, lambda bool) *node {
	if n := p.byKey[key]; n != nil {
		return n
	}
	n := methodBox(key, id)
	n.Selected, n.Href = v.Here.Get("node") == id, v.Here.With("node", id, "caller", "", "callee", "")
	if lambda {
		n.Caption = "lambda in " + n.Caption
	}
	if n.Entry = entry.Kind; entry.Kind == "http" {
		n.Entry = entry.Label
	}
	return p.place(n)
}

// join draws the calls from one node to another.
func (p *picture) join(v *visit, from, to *node, calls *bundle) *edge {
	e := &edge{arc: arc{from: &from.box, to: &to.box}, From: from.Key, To: to.Key, Kind: calls.kind(), caller: from.ID, callee: to.ID, calls: calls.calls}
	e.Href = inspecting(v, from.ID, to.ID).String()
	e.Selected = v.Here.Get("caller") == from.ID && v.Here.Get("callee") == to.ID
	e.Label = fmt.Sprintf("%s calls %s (%s)", from.Title, to.Title, e.Kind)
	p.Edges = append(p.Edges, e)
	return e
}

// addTree draws the open part of a tree. The roots of two trees are one node,
// and any other method is drawn once on each side that it is on.
func (p *picture) addTree(v *visit, t *callTree) {
	outward := t.Direction == query.Callers
	roots := map[string]bool{}
	for _, root := range t.Roots {
		roots[root.Name.ID] = true
	}
	nodeOf := func(b *branch) *node {
		key := b.Key
		if roots[b.Name.ID] {
			key = b.Name.ID
		}
		n := p.add(v, key, b.Name.ID, b.Entry, b.InLambda && !outward)
		if b.parent == nil {
			n.Role = "root"
		} else if b.Expandable() {
			n.Handle = &handle{Open: b.Open, Left: outward, Label: handleLabel(b), Href: b.Toggle}
			if !b.Open {
				n.Href = b.Toggle
			}
		}
		return n
	}
	drawn := map[*branch]bool{}
	for b := range t.each {
		if b.parent != nil && !drawn[b] {
			continue
		}
		near, more := nodeOf(b), b.More
		for i, child := range b.Children {
			if i >= drawnBranches && !child.asked && !child.Selected {
				more++
				continue
			}
			drawn[child] = true
			from, to := near, nodeOf(child)
			if outward {
				from, to = to, from
			}
			p.join(v, from, to, &bundle{calls: child.calls}).outward = outward
		}
		if b.parent == nil {
			more += t.matchingOf[b.Name.ID] - len(b.Children)
		}
		if more > 0 {
			list := b.Centre
			if b.parent == nil && len(t.Roots) == 1 {
				list = v.Here
			}
			p.addRest(t, near, &node{Key: "+" + b.Key, Title: grouped(more) + " more", Caption: "list all " + string(t.Direction), Href: list})
		}
	}
	if methods, neighbours := t.offPage(); methods > 0 {
		others := p.place(&node{Key: "+roots" + sideMark(t.Direction), Role: "more root", Title: counted(methods, "more method"), Caption: "list all",
			Href: v.Here.With("show", t.Direction, "as", "tree")})
		p.addRest(t, others, &node{Key: "+" + others.Key, Title: grouped(neighbours) + " more", Caption: "list all " + string(t.Direction), Href: v.Here})
	}
	if t.Idle > 0 {
		p.Remarks = append(p.Remarks, remark{Text: fmt.Sprintf("Not drawn: %s with no %s.", counted(t.Idle, "method"), t.Direction)})
	}
	if t.JDKCalls > 0 {
		p.Remarks = append(p.Remarks, remark{"Not drawn: calls into the JDK.", "Draw them", p.Subject.With("scope", "all")})
	}
}

// addRest adds the box that stands for a node's neighbours which are not drawn.
func (p *picture) addRest(t *callTree, near, rest *node) {
	rest.Role, rest.Href = "more", rest.Href.With("show", t.Direction, "as", "tree")
	if p.place(rest); t.Direction == query.Callers {
		p.link(rest, near, "").outward = true
	} else {
		p.link(near, rest, "")
	}
}

func handleLabel(b *branch) string {
	switch {
	case b.Open:
		return "−"
	case b.Count < 0 || b.Count > 99:
		return "+"
	}
	return grouped(b.Count)
}

// addPaths draws chains of calls, each method once.
func (p *picture) addPaths(v *visit, paths *query.PathAnswer) {
	around := newNeighbourhood(v, query.Callees, query.Walk{})
	around.note(paths.Reach, paths.Outcome)
	joined := map[[2]*node]*edge{}
	for _, path := range paths.Paths {
		for i, call := range path {
			from := p.add(v, call.Caller, call.Caller, around.entries[call.Caller], false)
			to := p.add(v, call.Callee, call.Callee, around.entries[call.Callee], call.CalleeLambda != "")
			if i == 0 {
				from.Role = "root"
			}
			if i == len(path)-1 {
				to.Role = "root"
			}
			switch e := joined[[2]*node{from, to}]; {
			case call.MakesOwnLambda():
			case e == nil:
				joined[[2]*node{from, to}] = p.join(v, from, to, &bundle{calls: []query.Call{call}})
			case !slices.ContainsFunc(e.calls, func(c query.Call) bool { return c.Location == call.Location }):
				e.calls = append(e.calls, call)
			}
		}
	}
}
