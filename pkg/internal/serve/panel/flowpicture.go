package panel

import (
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

// drawnEnds is how many targets, or going up entry points, a flow's picture draws.
const drawnEnds = 30

func (page *flowPage) draw() *picture {
	p := newPicture("flow", page.Here.Only("symbol", "direction", "tests"), "Flow")
	drawn, rest := map[string]bool{}, map[string]bool{}
	var idle []query.Effect
	for _, e := range page.Answer.Effects {
		end := e.Target
		if page.Up {
			end = page.origin(e)
		}
		switch {
		case end == unreached:
			idle = append(idle, e)
		case !page.Up && framework.Prefix(end) == framework.PropertyPrefix:
			rest[end] = true
		case !drawn[end] && len(drawn) >= drawnEnds:
			rest[end] = true
		case page.Up:
			drawn[end] = true
			page.drawUp(p, e)
		default:
			drawn[end] = true
			page.drawDown(p, e)
		}
	}
	if idle != nil {
		var uses []use
		for _, e := range idle {
			uses = withUse(uses, e)
		}
		n := page.selectable(&node{Key: "+idle", Title: counted(len(uses), "use"), Caption: "from no entry point", Role: "more"}, "from", unreached)
		for _, e := range idle {
			to := page.end(p, e.Target)
			p.link(p.place(n), to, e.Kind).outward = true
		}
	}
	if len(rest) > 0 {
		page.drawRest(p, rest)
	}
	if !page.Up && len(p.Nodes) > 0 {
		p.Remarks = append(p.Remarks, remark{Text: "A box is a class. Choose a table for its SQL and calls."})
	}
	p.tellApart(page.modules())
	p.roomy = page.Up
	p.finish()
	return p
}

// drawRest adds the box that stands for the ends which are not drawn.
func (page *flowPage) drawRest(p *picture, ends map[string]bool) {
	noun := "property"
	for end := range ends {
		if page.Up {
			noun = "more entry point"
		} else if framework.Prefix(end) != framework.PropertyPrefix {
			noun = "more effect"
		}
	}
	if len(p.Nodes) == 0 {
		page.start(p, page.Answer.Effects[0].Chain[0].Caller)
	}
	subject := p.Nodes[0]
	rest := p.place(&node{Key: "+rest", Role: "more", Title: counted(len(ends), noun), Caption: "list all", Href: page.Unselected().With("as", "tree")})
	if page.Up {
		p.link(rest, subject, "").outward = true
	} else {
		p.link(subject, rest, "")
	}
}

// selectable makes a click on a box select the effects that it stands for.
func (page *flowPage) selectable(n *node, parameter, value string) *node {
	n.Href, n.Selected = page.Unselected().With(parameter, value), page.Here.Get(parameter) == value
	return n
}

// end returns the box of an effect's target.
func (page *flowPage) end(p *picture, id string) *node {
	var n *node
	if framework.Prefix(id) != "" {
		n = p.resource(id, address{})
	} else {
		n = p.place(methodBox(id, id))
	}
	if page.Up && len(page.Answer.Targets) == 1 {
		n.Role += " root"
	}
	return page.selectable(n, "target", id)
}

// start returns the box at which a chain starts, going down.
func (page *flowPage) start(p *picture, id string) *node {
	n := methodBox(id, id)
	if entry := page.entries[id]; isRoute(entry) {
		n.Entry = entry.Label
	}
	n.Role, n.Href = "root", page.SourceOf(id)
	return p.place(n)
}

// drawDown draws a chain by its classes. A statement and the method that stands for it
// would be two more boxes for each table, so they are left to the selection.
func (page *flowPage) drawDown(p *picture, e query.Effect) {
	from := page.start(p, e.Chain[0].Caller)
	class := classOf(from.ID)
	for i, call := range e.Chain[:len(e.Chain)-1] {
		next := classOf(call.Callee)
		if next == class || slices.Contains([]string{call.Kind, e.Chain[i+1].Kind}, string(framework.SQL)) {
			continue
		}
		var to *node
		if framework.Prefix(next) != "" {
			to = page.end(p, next)
		} else {
			to = p.place(page.selectable(&node{Key: next, ID: next, Title: symbol.ClassPart(next)}, "through", next))
		}
		p.link(from, to, flowKind(call.Kind))
		from, class = to, next
	}
	to := page.end(p, e.Target)
	p.link(from, to, e.Kind).Href = to.Href.String()
}

// flowKind does not tell apart the ways in which one class calls another.
func flowKind(kind string) string {
	if slices.Contains([]string{"direct", "dispatch", "reference"}, kind) {
		return "calls"
	}
	return kind
}

// drawUp draws an entry point, the statement that it reaches, and the target.
func (page *flowPage) drawUp(p *picture, e query.Effect) {
	to := page.end(p, e.Target)
	via, origin := lastCall(e).Caller, page.origin(e)
	statement := p.place(page.selectable(methodBox("via "+via, via), "via", via))
	last := p.link(statement, to, e.Kind)
	last.outward, last.Href = true, statement.Href.String()

	entry := page.entries[origin]
	n := &node{Key: origin, ID: origin, Title: entry.Label, Role: "endpoint"}
	if !isRoute(entry) {
		n = methodBox(origin, origin)
		n.Caption = entry.Kind + " · " + n.Caption
	}
	first := p.link(p.place(page.selectable(n, "from", origin)), statement, "leads to")
	first.outward, first.Href = true, statement.Href.With("from", origin).String()
}

// modules returns the module of each caller and of its class.
func (page *flowPage) modules() map[string]string {
	modules := map[string]string{}
	for _, e := range page.Answer.Effects {
		for _, call := range e.Chain {
			modules[call.Caller], modules[classOf(call.Caller)] = call.Module, call.Module
		}
	}
	return modules
}

// tellApart gives boxes that would read the same their module, or else their package.
func (p *picture) tellApart(modules map[string]string) {
	alike := map[string][]*node{}
	for _, n := range p.Nodes {
		if len(n.lines) == 1 {
			alike[n.lines[0]] = append(alike[n.lines[0]], n)
		}
	}
	for title, twins := range alike {
		for _, n := range twins {
			if len(twins) == 1 {
				break
			}
			n.Title, n.Caption = title, modules[n.ID]
			if slices.ContainsFunc(twins, func(twin *node) bool { return twin != n && modules[twin.ID] == n.Caption }) {
				n.Caption = symbol.Package(classOf(n.ID))
			}
			n.measure()
		}
	}
}
