package rules

import (
	"context"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A namePattern forbids things that are not Java: "table:orders", "queue:audit.*",
// or with a kind of use, "writes table:orders".
type namePattern struct {
	kind  graph.Kind // "" for any
	name  string
	nodes []graph.Node
}

func parseNamePattern(text string) (p namePattern, ok bool) {
	p.name = strings.TrimSpace(text)
	for _, kind := range []graph.Kind{framework.Reads, framework.Writes} {
		if rest, found := strings.CutPrefix(p.name, string(kind)); found && strings.IndexAny(rest, " :") == 0 {
			p.kind, p.name = kind, strings.TrimSpace(rest[1:])
		}
	}
	return p, framework.Prefix(p.name) != ""
}

// find returns the nodes that the pattern names.
func (p namePattern) find(state *program.Program) (nodes []graph.Node) {
	if found, err := state.Resolve(p.name); err == nil && (!strings.Contains(p.name, "*") || len(found.Routes) == 0) {
		return found.Nodes
	}
	fits := func(id string) bool {
		flat := strings.NewReplacer("/", " ", "{", "(", "}", ")")
		ok, _ := path.Match(flat.Replace(strings.ToLower(p.name)), flat.Replace(strings.ToLower(id))) // a malformed pattern fits nothing
		return ok && id != framework.ComputedFor(id)
	}
	model := state.Graph.Model()
	for _, id := range model.Names(framework.Prefix(p.name)) {
		if fits(id) {
			nodes = append(nodes, graph.NameOnly(id))
		}
	}
	for _, e := range model.EntryPoints() {
		if framework.IsRoute(e) && fits(framework.RoutePrefix+e.Label) {
			nodes = append(nodes, e.Method.Node())
		}
	}
	return nodes
}

// forbiddenNames finds the starts that use what a rule names. A mapper's or a
// repository's method has no code of its own, so its caller uses what it does.
func (c *checker) forbiddenNames(ctx context.Context, p *prohibition, starts []graph.Node) error {
	if len(p.names) == 0 {
		return nil
	}
	walker := c.state.Graph.Walker(graph.Options{Safe: p.Transitive})
	subject := map[graph.Node]bool{}
	for _, start := range starts {
		subject[start] = true
	}
	found := map[[2]graph.Node]bool{}
	for _, pattern := range p.names {
		for _, target := range pattern.nodes {
			if !target.Method.Valid() {
				c.Doubts = append(c.Doubts, c.doubtsOf(pattern, target)...)
			}
			onward := map[graph.Node]graph.Edge{target: {}}
			for queue := []graph.Node{target}; len(queue) > 0; queue = queue[1:] {
				if err := ctx.Err(); err != nil {
					return err
				}
				for _, edge := range walker.Callers(queue[0]) {
					from := edge.From
					_, known := onward[from]
					if known || queue[0] == target && pattern.kind != "" && edge.Kind != pattern.kind || p.excepts(from) {
						continue
					}
					onward[from] = edge
					if pair := [2]graph.Node{from, target}; subject[from] && !found[pair] {
						found[pair] = true
						c.Findings = append(c.Findings, nameFinding(p.Name, from, onward))
					}
					if p.Transitive || !from.Method.Valid() || from.Lambda() != "" || from.Method.Is(segment.Abstract) {
						queue = append(queue, from)
					}
				}
			}
		}
	}
	c.Gaps = append(c.Gaps, walker.Gaps)
	return nil
}

// doubtsOf returns the links to a computed target that may be uses of this one.
func (c *checker) doubtsOf(pattern namePattern, target graph.Node) []graph.Link {
	links := slices.Collect(c.state.Graph.Model().Links(graph.NameOnly(framework.ComputedFor(target.ID())), graph.ToCallers))
	return slices.DeleteFunc(links, func(link graph.Link) bool { return pattern.kind != "" && link.Kind != pattern.kind })
}

// excepts reports whether a rule allows whatever passes through n.
func (p *prohibition) excepts(n graph.Node) bool {
	m := n.Method
	return m.Valid() && p.except.match(n.Type().Home(), graph.Symbol{Class: n.Type().Name(), Member: m.Name(), Descriptor: m.Descriptor()})
}

func nameFinding(rule string, start graph.Node, onward map[graph.Node]graph.Edge) Finding {
	var chain []graph.Edge
	for edge := onward[start]; edge.Kind != ""; edge = onward[edge.To] {
		if edge.Kind != graph.Contains {
			chain = append(chain, edge)
		}
	}
	last, verb := chain[len(chain)-1], "reaches"
	if last.Kind == framework.Reads || last.Kind == framework.Writes {
		verb = string(last.Kind)
	}
	message := symbol.Short(start.ID()) + " " + verb + " " + last.To.ID()
	if len(chain) > 1 {
		message += " through " + symbol.Short(chain[0].To.ID())
	}
	return Finding{Rule: rule, From: start.ID(), To: last.To.ID(), Type: start.Type(), Method: start.Method, Line: chain[0].Line, Chain: chain, Message: message}
}
