package format

import (
	"fmt"
	"strings"
	"unicode"
)

// A Picture is a set of calls as numbered nodes, with one edge for each pair of
// ends and kind of call. Project text appears only in labels.
type Picture struct {
	nodes []pictureNode
	edges []pictureEdge
}

type pictureNode struct {
	label  []string // lines
	target bool
}

type pictureEdge struct {
	from, to int
	kind     string // empty for a direct call
}

// NewPicture draws calls, and stresses the targets.
func NewPicture(targets []string, calls []Call, entries []EntryPoint) *Picture {
	p := new(Picture)
	names, marks := ShortNames(append(callEnds(calls), targets...)), EntryMarks(entries)
	numbers := map[callEnd]int{}
	node := func(end callEnd) int {
		n, known := numbers[end]
		if !known {
			n = len(p.nodes)
			numbers[end] = n
			label := []string{names[end.id]}
			if end.lambda != "" {
				label[0] = "lambda in " + label[0]
			} else if mark := marks[end.id]; mark != "" {
				label = append(label, mark)
			}
			p.nodes = append(p.nodes, pictureNode{label: label})
		}
		return n
	}
	drawn := map[pictureEdge]bool{}
	edge := func(from, to callEnd, kind string) {
		if e := (pictureEdge{node(from), node(to), kind}); !drawn[e] {
			drawn[e] = true
			p.edges = append(p.edges, e)
		}
	}
	for _, id := range targets {
		n := node(callEnd{id: id})
		p.nodes[n].target = true
	}
	for _, call := range calls {
		from, to := callEnd{call.Caller, call.CallerLambda}, callEnd{call.Callee, call.CalleeLambda}
		if call.MakesOwnLambda() {
			edge(from, to, "lambda")
			continue
		}
		// A site that names a target is drawn through it, or the target would stand alone.
		named := callEnd{id: call.Declared}
		if n, known := numbers[named]; known && p.nodes[n].target && named != to && named != from && call.Kind == "dispatch" {
			edge(from, named, "")
			from = named
		}
		edge(from, to, kindMark(call.Kind))
	}
	for _, call := range calls {
		if _, known := numbers[callEnd{id: call.Caller}]; known && call.CallerLambda != "" {
			edge(callEnd{id: call.Caller}, callEnd{call.Caller, call.CallerLambda}, "lambda")
		}
	}
	return p
}

// AddBox adds a node with lines of text, and returns its number.
func (p *Picture) AddBox(stressed bool, lines ...string) int {
	p.nodes = append(p.nodes, pictureNode{label: lines, target: stressed})
	return len(p.nodes) - 1
}

// AddArrow joins two nodes by their numbers. An arrow with no label is solid.
func (p *Picture) AddArrow(from, to int, label string) {
	p.edges = append(p.edges, pictureEdge{from, to, label})
}

// Dot returns the picture for Graphviz.
func (p *Picture) Dot() string {
	var b strings.Builder
	b.WriteString("digraph calls {\n  rankdir=LR;\n  node [shape=box];\n")
	for i, n := range p.nodes {
		style := ""
		if n.target {
			style = ", style=bold"
		}
		fmt.Fprintf(&b, "  n%d [label=%s%s];\n", i, dotLabel(n.label...), style)
	}
	for _, e := range p.edges {
		if e.kind == "" {
			fmt.Fprintf(&b, "  n%d -> n%d;\n", e.from, e.to)
		} else {
			fmt.Fprintf(&b, "  n%d -> n%d [label=%s, style=dashed];\n", e.from, e.to, dotLabel(e.kind))
		}
	}
	b.WriteString("}\n")
	return b.String()
}

// dotLabel quotes lines for Graphviz, which reads backslash escapes and HTML
// entities inside a label.
func dotLabel(lines ...string) string {
	return quoteLabel(lines, `\n`, func(r rune) string {
		switch r {
		case '"', '\\':
			return `\` + string(r)
		case '&':
			return "&amp;"
		}
		return string(r)
	})
}

// Mermaid returns the picture as a flowchart.
func (p *Picture) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart LR\n")
	for i, n := range p.nodes {
		fmt.Fprintf(&b, "  n%d[%s]\n", i, mermaidLabel(n.label...))
		if n.target {
			fmt.Fprintf(&b, "  style n%d stroke-width:3px\n", i)
		}
	}
	for _, e := range p.edges {
		if e.kind == "" {
			fmt.Fprintf(&b, "  n%d --> n%d\n", e.from, e.to)
		} else {
			fmt.Fprintf(&b, "  n%d -.->|%s| n%d\n", e.from, mermaidLabel(e.kind), e.to)
		}
	}
	return b.String()
}

// mermaidLabel quotes lines for Mermaid, which reads entity codes, HTML,
// Markdown, mathematics, icon names and directives inside a label.
func mermaidLabel(lines ...string) string {
	return quoteLabel(lines, "<br>", func(r rune) string {
		if strings.ContainsRune("\"#&<>`$%*_\\|;:", r) {
			return fmt.Sprintf("#%d;", r)
		}
		return string(r)
	})
}

func quoteLabel(lines []string, lineBreak string, escape func(rune) string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, line := range lines {
		if i > 0 {
			b.WriteString(lineBreak)
		}
		for _, r := range line {
			if unicode.IsControl(r) {
				r = ' '
			}
			b.WriteString(escape(r))
		}
	}
	b.WriteByte('"')
	return b.String()
}
