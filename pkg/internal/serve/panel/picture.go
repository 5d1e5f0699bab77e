package panel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"jatlas/pkg/internal/query"
)

// Labels are set in a monospaced font, so that their width is known here.
const (
	titleAdvance   = 7.3
	captionAdvance = 6.7
	labelColumns   = 30
	nodePadding    = 14
	nodeHeight     = 44
	entryHeight    = 18
	handleRadius   = 9
	pictureMargin  = 28
)

// A picture is methods as boxes, with callers to the left of what they call.
type picture struct {
	Width, Height float64
	Nodes         []*node
	Edges         []*edge
	// Kinds are the kinds of edge that occur, for the legend.
	Kinds []string

	byKey map[string]*node
}

type node struct {
	box
	Key, ID               string
	Title, Caption, Entry string
	// Role is "root", "more" for one that stands for the neighbours not drawn, or empty.
	Role     string
	Selected bool
	Href     address
	Handle   *handle
}

// A handle opens or closes a node, on the side that its neighbours are on.
type handle struct {
	Open, Left bool
	Label      string
	Href       address
}

type edge struct {
	arc
	Kind, Label string
	Selected    bool
	Href        string // empty for the edge of a "more" node
	// Line and Head are SVG path data.
	Line, Head string

	caller, callee string
	calls          []query.Call
}

func newPicture() *picture { return &picture{byKey: map[string]*node{}} }

// add returns the node with that key, which it makes if need be. A method
// that is first met as the home of a called lambda says so.
func (p *picture) add(v *visit, key, id string, entry query.EntryPoint, lambda bool) *node {
	if n := p.byKey[key]; n != nil {
		return n
	}
	name := nameOf(id)
	n := &node{Key: key, ID: id, Selected: v.Here.Get("node") == id, Href: v.Here.With("node", id, "caller", "", "callee", "")}
	n.Title, n.Caption = name.Member+name.Params, strings.TrimRight(name.Owner, "#:")
	if columns(n.Title) > labelColumns && len(name.Params) > len("()") {
		n.Title = name.Member + "(…)"
	}
	if lambda {
		n.Caption = "lambda in " + n.Caption
	}
	if n.Entry = entry.Kind; entry.Kind == "http" {
		n.Entry = entry.Label
	}
	p.place(n)
	return n
}

func (p *picture) place(n *node) {
	n.Title, n.Caption, n.Entry = clipped(n.Title), clipped(n.Caption), clipped(n.Entry)
	text := max(titleAdvance*float64(columns(n.Title)), captionAdvance*float64(max(columns(n.Caption), columns(n.Entry))))
	n.W, n.H = math.Ceil(text)+2*nodePadding+handleRadius/2, nodeHeight
	if n.Entry != "" {
		n.H += entryHeight
	}
	p.byKey[n.Key] = n
	p.Nodes = append(p.Nodes, n)
}

// join draws the calls from one node to another.
func (p *picture) join(v *visit, from, to *node, calls *bundle) *edge {
	e := &edge{arc: arc{from: &from.box, to: &to.box}, Kind: calls.kind(), caller: from.ID, callee: to.ID, calls: calls.calls}
	e.Href = inspecting(v, from.ID, to.ID).String()
	e.Selected = v.Here.Get("caller") == from.ID && v.Here.Get("callee") == to.ID
	e.Label = fmt.Sprintf("%s calls %s (%s)", from.Title, to.Title, e.Kind)
	if !slices.Contains(p.Kinds, e.Kind) {
		p.Kinds = append(p.Kinds, e.Kind)
	}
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
		if b.parent == nil && len(t.Roots) == 1 {
			more += t.Matching - len(b.Children)
		}
		if more == 0 {
			continue
		}
		rest := &node{Key: "+" + b.Key, Role: "more", Title: grouped(more) + " more", Caption: "list all " + string(t.Direction)}
		if rest.Href = b.Centre; b.parent == nil {
			rest.Href = v.Here
		}
		rest.Href = rest.Href.With("show", t.Direction, "as", "tree")
		p.place(rest)
		e := &edge{arc: arc{from: &near.box, to: &rest.box, outward: outward}}
		if outward {
			e.from, e.to = e.to, e.from
		}
		p.Edges = append(p.Edges, e)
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

// finish lays the picture out.
func (p *picture) finish() {
	boxes, arcs := make([]*box, len(p.Nodes)), make([]*arc, len(p.Edges))
	for i, n := range p.Nodes {
		boxes[i] = &n.box
	}
	for i, e := range p.Edges {
		arcs[i] = &e.arc
	}
	p.Width, p.Height = layOut(boxes, arcs)
	p.Width, p.Height = math.Ceil(p.Width)+2*pictureMargin, math.Ceil(p.Height)+2*pictureMargin
	// Lines stop at a handle's rim, or the handle would hide their heads.
	rim := map[*box]*handle{}
	for _, n := range p.Nodes {
		n.Y = math.Round(n.Y)
		rim[&n.box] = n.Handle
	}
	for _, e := range p.Edges {
		e.trace(rim)
	}
	slices.SortFunc(p.Kinds, func(a, b string) int { return cmp.Or(kindRank(a)-kindRank(b), cmp.Compare(a, b)) })
}

// trace turns an edge's route into path data.
func (e *edge) trace(handles map[*box]*handle) {
	const head = 7
	if e.route == nil {
		// A loop, or a call between two roots, arches over the boxes.
		x1, y1 := e.from.X+e.from.W-14, e.from.Y-e.from.H/2
		x2, y2 := e.to.X+e.to.W-38, e.to.Y-e.to.H/2
		e.Line = fmt.Sprintf("M%.0f %.0fC%.0f %.0f %.0f %.0f %.0f %.0f", x1, y1, x1, y1-14, x2, y2-16, x2, y2-4)
		e.Head = fmt.Sprintf("M%.0f %.0fl-3.5 -%dh7z", x2, y2, head)
		return
	}
	left, right := e.route[0], e.route[len(e.route)-1]
	start, end := left.X+left.W, right.X
	if h := handles[left]; h != nil && !h.Left {
		start += handleRadius
	}
	if h := handles[right]; h != nil && h.Left {
		end -= handleRadius
	}
	if e.backward {
		e.Head = fmt.Sprintf("M%.0f %.0fl%d -3.5v7z", start, left.Y, head)
		start += head
	} else {
		e.Head = fmt.Sprintf("M%.0f %.0fl-%d -3.5v7z", end, right.Y, head)
		end -= head
	}
	var b strings.Builder
	x, y := start, left.Y
	fmt.Fprintf(&b, "M%.0f %.0f", x, y)
	for _, next := range e.route[1:] {
		stop := min(next.X, end)
		fmt.Fprintf(&b, "C%.0f %.0f %.0f %.0f %.0f %.0f", (x+stop)/2, y, (x+stop)/2, next.Y, stop, next.Y)
		if x, y = next.X+next.W, next.Y; next != right {
			fmt.Fprintf(&b, "H%.0f", x)
		}
	}
	e.Line = b.String()
}

// Top returns the y of the node's upper side.
func (n *node) Top() float64 { return n.Y - n.H/2 }

// TextY returns how far an entry point's label pushes the other lines down.
func (n *node) TextY() float64 { return n.H - nodeHeight }

// Middle returns half the node's height.
func (n *node) Middle() float64 { return n.H / 2 }

// Margin returns the space around the boxes.
func (*picture) Margin() int { return pictureMargin }

// languageKinds are the kinds of edge that have a look of their own, in the
// legend's order. The frameworks' kinds share one.
func languageKinds() []string {
	return []string{"direct", "dispatch", "reference", "callback", "init", "reflection", "unverified"}
}

func kindRank(kind string) int {
	if i := slices.Index(languageKinds(), kind); i >= 0 {
		return i
	}
	return len(languageKinds())
}

// kindStyle returns the class that gives a kind of edge its colour and dashes.
func kindStyle(kind string) string {
	switch {
	case kind == "":
		return "kind-more"
	case kind == "sql" || slices.Contains(languageKinds(), kind):
		return "kind-" + kind
	}
	return "kind-framework"
}

// columns returns the width of a text in a monospaced font.
func columns(text string) int {
	n := 0
	for _, r := range text {
		if n++; width.LookupRune(r).Kind() == width.EastAsianWide {
			n++
		}
	}
	return n
}

func clipped(text string) string {
	if columns(text) <= labelColumns {
		return text
	}
	runes := []rune(text)
	runes = runes[:min(len(runes), labelColumns)]
	for columns(string(runes)) >= labelColumns {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}
