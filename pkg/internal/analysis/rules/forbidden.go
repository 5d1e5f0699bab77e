package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// A prohibition is a rule with its patterns parsed.
type prohibition struct {
	config.Rule
	from, forbid, except patterns
	names                []namePattern
}

func (c *checker) prohibition(rule config.Rule) (*prohibition, error) {
	p := &prohibition{Rule: rule}
	for _, part := range []struct {
		key   string
		texts []string
		into  *patterns
	}{{"from", rule.From, &p.from}, {"forbid", rule.Forbid, &p.forbid}, {"except_through", rule.ExceptThrough, &p.except}} {
		origins, among := []graph.Origin{graph.Project, graph.JDK, graph.Library}, "the project, its libraries or the JDK"
		if part.key == "from" {
			origins, among = origins[:1], "the project"
		}
		for _, text := range part.texts {
			if name, ok := parseNamePattern(text); ok && part.key == "forbid" {
				if name.nodes = name.find(c.state); len(name.nodes) == 0 {
					return nil, matchesNothing(rule, part.key, text, "the project")
				}
				p.names = append(p.names, name)
				continue
			}
			parsed, err := parsePattern(text)
			if err != nil {
				return nil, malformed(rule, part.key, text, err)
			}
			if !c.occurs(parsed, origins) {
				return nil, matchesNothing(rule, part.key, text, among)
			}
			*part.into = append(*part.into, parsed)
		}
	}
	return p, nil
}

func (c *checker) occurs(p *pattern, origins []graph.Origin) bool {
	for _, origin := range origins {
		for t := range c.state.Graph.Types(origin) {
			// An annotation that exists may be forbidden before anything bears it.
			if p.matchesIn(t) || len(origins) > 1 && p.annotation != "" && symbol.FitType(p.annotation, t.Name()) != symbol.NoFit {
				return true
			}
		}
	}
	return false
}

func (c *checker) forbidden(ctx context.Context, rule config.Rule) error {
	p, err := c.prohibition(rule)
	if err != nil {
		return err
	}
	var starts []graph.Node
	var subjects []graph.Type
	taken := map[graph.Type]bool{}
	for _, from := range p.from {
		for _, t := range c.subjects(from.matchesIn) {
			if !taken[t] {
				taken[t], subjects = true, append(subjects, t)
			}
		}
	}
	seen, direct := map[[2]string]bool{}, map[[2]string]bool{}
	for _, t := range subjects {
		if err := ctx.Err(); err != nil {
			return err
		}
		cp := t.Home()
		for _, u := range c.walker.Uses(t) {
			if !p.forbid.match(cp, u.To) || !p.from.match(cp, u.From) || p.except.match(cp, u.From) {
				continue
			}
			if pair := [2]string{u.From.ID(), u.To.ID()}; !seen[pair] {
				seen[pair], direct[[2]string{pair[0], u.To.Class}] = true, true
				c.Findings = append(c.Findings, Finding{
					Rule: rule.Name, From: pair[0], To: pair[1], Type: t, Method: u.Method, Field: u.Field(), Line: u.Line,
					Message: fmt.Sprintf("%s uses %s", symbol.Short(pair[0]), pair[1]),
				})
			}
		}
		for m := range t.Methods() {
			if !m.Generated() && p.from.matchMethod(m) && !p.except.matchMethod(m) {
				starts = append(starts, m.Node())
			}
		}
	}
	if err := c.forbiddenNames(ctx, p, starts); err != nil || !rule.Transitive || len(p.forbid) == 0 {
		return err
	}
	return c.transitive(ctx, p, starts, direct)
}

// transitive finds, for each start and each forbidden class, the shortest chain
// of calls from one to a use of the other. It leaves out a start's own class, and
// the pairs of a method and a class that direct holds.
func (c *checker) transitive(ctx context.Context, p *prohibition, starts []graph.Node, direct map[[2]string]bool) error {
	walker := c.state.Graph.Walker(graph.Options{Scope: graph.Libraries, Safe: true})
	taken, breaches, err := p.explore(ctx, walker, starts)
	if err != nil {
		return err
	}
	c.Gaps = append(c.Gaps, walker.Gaps)
	for _, class := range slices.Sorted(maps.Keys(breaches)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		taken.Chains(starts, breaches[class], func(start graph.Node, shortest func() []graph.Edge) {
			if class == start.Type().Name() || direct[[2]string{start.ID(), class}] {
				return
			}
			chain := shortest()
			to := chain[len(chain)-1].To.ID()
			message := symbol.Short(start.ID()) + " reaches " + to
			if len(chain) > 1 {
				message += " through " + symbol.Short(chain[0].To.ID())
			}
			c.Findings = append(c.Findings, Finding{
				Rule: p.Name, From: start.ID(), To: to, target: class, Type: start.Type(), Method: start.Method, Line: chain[0].Line, Chain: chain,
				Message: message,
			})
		})
	}
	return nil
}

// explore walks from starts, and returns what it took, and by class the first
// forbidden use in each node.
func (p *prohibition) explore(ctx context.Context, walker *graph.Walker, starts []graph.Node) (taken *graph.Exploration, breaches map[string][]graph.Edge, err error) {
	breaches = map[string][]graph.Edge{}
	breach := func(class string, edge graph.Edge) {
		if known := breaches[class]; len(known) == 0 || known[len(known)-1].From != edge.From {
			breaches[class] = append(known, edge)
		}
	}
	follow := func(edge graph.Edge) bool {
		to := edge.To.Method
		if !to.Valid() {
			for _, class := range framework.ClassesBehind(edge) {
				if slices.ContainsFunc(p.forbid, func(forbidden *pattern) bool { return forbidden.member == nil && forbidden.ownedBy(class) }) {
					breach(class, edge)
					break
				}
			}
			return true
		}
		if p.except.matchMethod(to) || p.excepts(edge.To) {
			return false
		}
		called := graph.Symbol{Class: edge.To.Type().Name(), Member: to.Name(), Descriptor: to.Descriptor()}
		forbidden := p.forbid.match(to.Type.Home(), called)
		if forbidden {
			breach(called.Class, edge)
		}
		return !forbidden
	}
	taken, err = walker.Explore(ctx, starts, follow, func(n graph.Node) {
		t := n.Method.Type
		if !t.Valid() {
			return
		}
		for at := range n.Body().Code().Sites() {
			if used, ok := t.UsedAt(at); ok && p.forbid.match(t.Home(), used) && !p.except.match(t.Home(), used) {
				to := graph.NameOnly(used.ID())
				breach(used.Class, graph.Edge{From: n, To: to, Declared: to, Kind: graph.Direct, Line: at.Line})
			}
		}
	})
	return taken, breaches, err
}
