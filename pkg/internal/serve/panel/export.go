package panel

import "jatlas/pkg/internal/format"

// export returns the picture in the format that the address names, if it names one.
// It has every box and remark that the page shows. The picture may be nil.
func (p *picture) export(v *visit) (download, bool) {
	name := v.choice("format", "", "dot", "mermaid")
	if p == nil || name == "" {
		return "", false
	}
	drawing, numbers := new(format.Picture), map[*box]int{}
	for _, n := range p.Nodes {
		numbers[&n.box] = drawing.AddBox(n.Role == "root", n.lines...)
	}
	for _, e := range p.Edges {
		label := e.Kind
		if kindStyle(label) == "kind-direct" {
			label = ""
		}
		drawing.AddArrow(numbers[e.from], numbers[e.to], label)
	}
	for _, r := range p.Remarks {
		drawing.AddBox(false, r.Text)
	}
	if name == "dot" {
		return download(drawing.Dot()), true
	}
	return download(drawing.Mermaid()), true
}
