package panel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/query"
)

// Labels are set in a monospaced font, so that their width is known here.
const (
	titleAdvance   = 7.3
	captionAdvance = 6.7
	labelColumns   = 36
	routeColumns   = 60
	nodePadding    = 14
	nodeHeight     = 44
	titleHeight    = 26 // of a box with no caption
	entryHeight    = 18
	handleRadius   = 9
	pictureMargin  = 28
	roomyWidth     = 1000
)

// A picture is boxes and arrows, with callers to the left of what they call.
type picture struct {
	// File starts the name of an export, and Label says what the picture is of.
	File, Label string
	// Subject is the same for as long as the reader's pan and zoom should stay.
	Subject       address
	Width, Height float64
	Nodes         []*node
	Edges         []*edge
	// Kinds are the kinds of edge that occur, for the legend. Empty stands there if none does.
	Kinds []string
	Empty string
	// Remarks say what is left out and has no box to say so.
	Remarks []remark

	// roomy lets the columns of a narrow picture move apart, so that crossing edges can be followed.
	roomy  bool
	byKey  map[string]*node
	linked map[linkKey]*edge
}

// A remark stands under a picture and in its exports. Its link may be empty.
type remark struct {
	Text, Link string
	Href       address
}

type node struct {
	box
	Key, ID               string
	Title, Caption, Entry string
	// Role is "root", "more" for one that stands for what is not drawn, what a name
	// that is not Java is, such as "table", or empty.
	Role     string
	Selected bool
	Href     address
	Handle   *handle

	lines []string // whole, for an export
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
	// From and To are the keys of its ends.
	From, To string
	Selected bool
	Href     string // empty if it cannot be selected
	// Line and Head are SVG path data.
	Line, Head string

	caller, callee string
	calls          []query.Call
}

func newPicture(file string, subject address, label string) *picture {
	return &picture{File: file, Subject: subject, Label: label, byKey: map[string]*node{}, linked: map[linkKey]*edge{}}
}

// methodBox returns the box of a method or a statement.
func methodBox(key, id string) *node {
	name := nameOf(id)
	n := &node{Key: key, ID: id, Title: name.Member + name.Params, Caption: strings.TrimRight(name.Owner, "#:.")}
	if columns(n.Title) > labelColumns-6 && len(name.Params) > len("()") {
		n.Title = name.Member + "(…)"
	}
	return n
}

// place adds a node, or returns the one that has its key.
func (p *picture) place(n *node) *node {
	if known := p.byKey[n.Key]; known != nil {
		return known
	}
	n.measure()
	p.byKey[n.Key] = n
	p.Nodes = append(p.Nodes, n)
	return n
}

// measure clips the node's text, and makes its box fit.
func (n *node) measure() {
	n.lines = slices.DeleteFunc([]string{n.Entry, n.Caption, n.Title}, func(line string) bool { return line == "" })
	room := labelColumns
	if n.Role == "endpoint" { // Paths differ at their ends.
		room = routeColumns
	}
	n.Title, n.Caption, n.Entry = clipped(n.Title, room), clipped(n.Caption, room), clipped(n.Entry, room)
	text := max(titleAdvance*float64(columns(n.Title)), captionAdvance*float64(max(columns(n.Caption), columns(n.Entry))))
	n.W, n.H = math.Ceil(text)+2*nodePadding+handleRadius/2, nodeHeight
	if n.Entry != "" {
		n.H += entryHeight
	} else if n.Caption == "" {
		n.H = titleHeight
	}
}

type linkKey struct {
	from, to *node
	kind     string
}

// link joins two nodes, once for each kind. Reads and writes share an edge. The
// empty kind is that of a "more" node. A missing node, or a loop, draws nothing.
func (p *picture) link(from, to *node, kind string) *edge {
	if from == nil || to == nil || from == to {
		return new(edge)
	}
	key := linkKey{from, to, kind}
	if kind == string(framework.Reads) {
		key.kind = string(framework.Writes)
	}
	e := p.linked[key]
	if e == nil {
		e = &edge{arc: arc{from: &from.box, to: &to.box}, From: from.Key, To: to.Key, Kind: kind}
		p.linked[key], p.Edges = e, append(p.Edges, e)
	} else if e.Kind != kind {
		e.Kind = readsAndWrites
	}
	e.Label = fmt.Sprintf("%s → %s (%s)", from.Title, to.Title, cmp.Or(e.Kind, "not drawn"))
	return e
}

const readsAndWrites = "reads and writes"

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
	if p.roomy {
		p.Width = spread(boxes, arcs, p.Width, roomyWidth)
	}
	p.Width, p.Height = math.Ceil(p.Width)+2*pictureMargin, math.Ceil(p.Height)+2*pictureMargin
	// Lines stop at a handle's rim, or the handle would hide their heads.
	rim := map[*box]*handle{}
	for _, n := range p.Nodes {
		n.Y = math.Round(n.Y)
		rim[&n.box] = n.Handle
	}
	for _, e := range p.Edges {
		e.trace(rim)
		if e.Kind != "" && !slices.Contains(p.Kinds, e.Kind) {
			p.Kinds = append(p.Kinds, e.Kind)
		}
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

// TextY returns how far the caption and the title stand below their usual place.
func (n *node) TextY() float64 {
	if n.H == titleHeight {
		return titleHeight - nodeHeight + 2
	}
	return n.H - nodeHeight
}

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
	case kind == "calls" || kind == "depends" || kind == "leads to":
		return "kind-direct"
	case kind == readsAndWrites:
		return "kind-both"
	case slices.Contains([]string{"sql", "reads", "writes", "http", "message", "possible"}, kind) || slices.Contains(languageKinds(), kind):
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

func clipped(text string, room int) string {
	if columns(text) <= room {
		return text
	}
	runes := []rune(text)
	runes = runes[:min(len(runes), room)]
	for columns(string(runes)) >= room {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}
