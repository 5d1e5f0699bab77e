package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
)

// The directions of a flow.
const (
	FlowDown = "down"
	FlowUp   = "up"
)

// Flow asks what code does to the world outside it, or what leads to one such thing.
type Flow struct {
	Symbol       string `json:"symbol" operand:"SYMBOL" kind:"symbol" required:"GET /orders/7 or table:orders" brief:"A route, Type#method, table:T, column:T.C, queue:Q or property:P."`
	Direction    string `json:"direction" flag:"direction WAY" enum:"down,up" help:"the WAY to go; by default up from a table, column, queue or property, and else down"`
	ExcludeTests bool   `json:"excludeTests" flag:"exclude-tests" help:"leave out test code"`
}

func (Flow) declaration() Declaration {
	return Declaration{
		Commands: []Command{{
			Name: "flow", Group: FollowCalls,
			Short: "Show what a route reads, writes and sends, or what leads to a table",
			Long: `From a route or a method, list the tables that it reads and writes, the messages
that it sends, the services that it calls and the properties that it reads. From
a table, column, queue or property, list the entry points that lead there.

Long text is shortened. --json has each effect's whole SQL and its chain of calls.`,
			Examples: []string{"jatlas flow 'POST /orders'", "jatlas flow table:orders", "jatlas flow column:orders.status --exclude-tests"},
		}},
		Tool: &Tool{
			Name: "traceFlow", Title: "Trace a route's effects, or a table's users",
			Description: "List the tables, queues, services and properties that a route or method uses, with SQL; or the routes that read or write one of those.",
			Example:     `{"symbol": "POST /orders"}`,
		},
	}
}

func (Flow) newAnswer() *FlowAnswer { return new(FlowAnswer) }

// An Effect is one use of something outside the code.
type Effect struct {
	// Kind is that of the chain's last call.
	Kind   string `json:"kind"`
	Target string `json:"target"`
	// SQL is the whole statement, with every branch, if one is written.
	SQL string `json:"sql"`
	// Columns are those of a table that are used in the same way.
	Columns []string `json:"columns"`
	// Chain leads to the target: from the symbol, or going up, from an entry point if one leads there.
	Chain []Call `json:"chain"`
}

// FlowAnswer lists effects, writes first.
type FlowAnswer struct {
	Direction   string       `json:"direction"`
	Targets     []string     `json:"targets"`
	Effects     []Effect     `json:"effects"`
	EntryPoints []EntryPoint `json:"entryPoints"`
	Outcome
}

func (a *FlowAnswer) lists() []list { return []list{rowsOf(&a.Effects)} }

func (q Flow) answer(ctx context.Context, s *session) (Answer, error) {
	if err := s.compiled(ctx); err != nil {
		return nil, err
	}
	found, err := s.state.ResolveMethods(q.Symbol)
	if err != nil {
		return nil, err
	}
	a := &FlowAnswer{Direction: cmp.Or(q.Direction, FlowDown), Targets: program.IDs(found.Nodes), Outcome: s.confined()}
	if q.Direction == "" && len(found.Nodes) > 0 && isOutside(found.Nodes[0]) {
		a.Direction = FlowUp
	}
	a.gap(framework.UnknownPaths(found.Routes)...)
	a.note(found.Notes...)
	f := &flowWalk{session: s, a: a, walk: Walk{ExcludeTests: q.ExcludeTests}, calls: map[*graph.Edge]Call{}}
	if a.Direction == FlowUp {
		a.gap(found.Gaps...)
		for _, id := range a.Targets {
			a.gap(framework.LibraryRoutesTo(s.state.Graph, id)...)
		}
		err = f.up(ctx, found.Nodes)
	} else {
		err = f.down(ctx, found)
	}
	slices.SortStableFunc(a.Effects, func(x, y Effect) int {
		return cmp.Or(x.rank()-y.rank(), strings.Compare(x.Kind, y.Kind), strings.Compare(x.Target, y.Target))
	})
	return a, err
}

// isOutside reports whether n is a table, a column, a queue, a property or an unknown route.
func isOutside(n graph.Node) bool {
	if n.Method.Valid() {
		return false
	}
	prefix := framework.Prefix(n.ID())
	return prefix != "" && prefix != framework.SQLPrefix && prefix != framework.BeanPrefix
}

// rank puts first what changes most.
func (e Effect) rank() int {
	if framework.Prefix(e.Target) == framework.PropertyPrefix {
		return 1
	}
	return -slices.Index([]graph.Kind{framework.Reads, framework.HTTP, framework.Message, framework.Writes}, graph.Kind(e.Kind))
}

type flowWalk struct {
	*session
	a     *FlowAnswer
	walk  Walk
	calls map[*graph.Edge]Call // chains share most of their calls
}

// chain returns the calls of edges that follow one another.
func (f *flowWalk) chain(edges []*graph.Edge) []Call {
	calls := make([]Call, 0, len(edges))
	for _, edge := range edges {
		if edge.Kind == graph.Contains {
			continue
		}
		call, ok := f.calls[edge]
		if !ok {
			call = f.call(*edge, 0)
			f.calls[edge] = call
		}
		call.Depth = len(calls) + 1
		calls = append(calls, call)
	}
	return calls
}

// linksBehind returns the links that an edge stands for, and all those of its start.
func (f *flowWalk) linksBehind(edge graph.Edge) (same, all []graph.Link) {
	from := edge.From
	if from.Lambda() != "" {
		from = from.Body().Node()
	}
	all = slices.Collect(f.state.Graph.Model().Links(from, graph.ToCallees))
	for _, link := range all {
		if link.To == edge.To && link.Kind == edge.Kind && link.Place.Line == edge.Line {
			same = append(same, link)
		}
	}
	return same, all
}

// effects returns an effect, without its chain, for each statement behind an edge.
func (f *flowWalk) effects(edge graph.Edge) (effects []Effect) {
	target := edge.To.ID()
	for _, entry := range f.state.Graph.Model().EntryPointsOf(edge.To.Method) {
		if edge.Kind == framework.HTTP && framework.IsRoute(entry) {
			target = framework.RoutePrefix + entry.Label
			break
		}
	}
	links, all := f.linksBehind(edge)
	table, isTable := strings.CutPrefix(target, framework.TablePrefix)
	for _, link := range links {
		effect := Effect{Kind: string(edge.Kind), Target: target}
		if isTable || framework.Prefix(target) == framework.ColumnPrefix {
			effect.SQL = link.Text
		}
		for _, other := range all {
			column, ok := strings.CutPrefix(other.To.ID(), framework.ColumnPrefix+table+".")
			if ok && other.Kind == link.Kind && other.Text == link.Text && other.Place.Line == link.Place.Line && !slices.Contains(effect.Columns, column) {
				effect.Columns = append(effect.Columns, column)
			}
		}
		if !slices.ContainsFunc(effects, func(e Effect) bool { return e.SQL == effect.SQL }) {
			effects = append(effects, effect)
		}
	}
	if len(effects) == 0 {
		return []Effect{{Kind: string(edge.Kind), Target: target}}
	}
	return effects
}

// A siteSet tells apart edges, but not by which link made them.
type siteSet map[graph.Edge]bool

func (s siteSet) isNew(edge graph.Edge) bool {
	edge.Place = nil
	repeated := s[edge]
	s[edge] = true
	return !repeated
}

// skipsColumns also skips columns: they are most of what a statement leads to, and
// are listed with their table.
func (w Walk) skipsColumns(n graph.Node) bool {
	return !n.Method.Valid() && framework.Prefix(n.ID()) == framework.ColumnPrefix || w.ExcludeTests && w.skips(n)
}

func (f *flowWalk) down(ctx context.Context, found program.Target) error {
	options := f.options(f.walk)
	options.Skip = f.walk.skipsColumns
	walker, basis := f.state.Graph.Walker(options), f.basisOf(f.walk, found.Nodes, graph.ToCallees)
	area, err := exploreFlow(ctx, walker, framework.NewRuns(f.state.Graph), found.Nodes, graph.ToCallees)
	if err != nil {
		return err
	}
	r, sites := area.newReach(), siteSet{}
	for _, route := range found.Routes {
		r.start(route.Method.Node(), route.Class)
	}
	if len(found.Routes) == 0 {
		for _, n := range found.Nodes {
			r.start(n, n.Type())
		}
	}
	var computed []graph.Link
	r.spread(func(from *flowStep, edge *graph.Edge) {
		follow(basis, *edge, graph.ToCallees, 1, 0)
		if edge.Kind != framework.HTTP && !isOutside(edge.To) || !sites.isNew(*edge) {
			return
		}
		edges := from.edgesBack()
		slices.Reverse(edges)
		for _, effect := range f.effects(*edge) {
			effect.Chain = f.chain(append(edges, edge))
			f.a.Effects = append(f.a.Effects, effect)
		}
		if id := edge.To.ID(); id == framework.ComputedFor(id) {
			links, _ := f.linksBehind(*edge)
			computed = append(computed, links...)
		}
	})
	f.a.EntryPoints = f.entryPointsOf(r.nodes())
	f.a.gap(f.state.GapsOfLinks(computed)...)
	f.a.gap(basis.Gaps()...)
	f.report(&f.a.Outcome, walker.Gaps)
	return nil
}

// up spreads from each use by itself, so that an entry point has an effect for each
// statement that it reaches.
func (f *flowWalk) up(ctx context.Context, targets []graph.Node) error {
	walker, basis := f.state.Graph.Walker(f.options(f.walk, targets)), f.basisOf(f.walk, targets, graph.ToCallers)
	area, err := exploreFlow(ctx, walker, framework.NewRuns(f.state.Graph), targets, graph.ToCallers)
	if err != nil {
		return err
	}
	all, sites := area.newReach(), siteSet{}
	for _, n := range targets {
		all.start(n, n.Type())
	}
	var uses []*graph.Edge
	all.spread(func(_ *flowStep, edge *graph.Edge) {
		follow(basis, *edge, graph.ToCallers, 1, 0)
		if slices.Contains(targets, edge.To) && sites.isNew(*edge) {
			uses = append(uses, edge)
		}
	})
	ranks := map[int][]Effect{}
	for _, edge := range uses {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.addEntries(ranks, area, edge)
	}
	for _, rank := range slices.Sorted(maps.Keys(ranks)) {
		f.a.Effects = append(f.a.Effects, ranks[rank]...)
	}
	reached := all.nodes()
	f.a.EntryPoints = f.entryPointsOf(reached)
	f.a.gap(basis.Gaps()...)
	f.doubtAnnotated(&f.a.Outcome, walker, reached)
	f.report(&f.a.Outcome, walker.Gaps)
	return nil
}

// addEntries adds the effects of one use for each entry point that leads to it, under the
// rank of the entry point's kind. If there is none, they start at the furthest caller.
func (f *flowWalk) addEntries(ranks map[int][]Effect, area *flowArea, use *graph.Edge) {
	r := area.newReach()
	r.startWith(use)
	r.spread(func(*flowStep, *graph.Edge) {})
	effects, kinds := f.effects(*use), framework.Kinds()
	add := func(rank int, from *flowStep) {
		for _, effect := range effects {
			effect.Chain = f.chain(from.edgesBack())
			ranks[rank] = append(ranks[rank], effect)
		}
	}
	entered := map[graph.Node]bool{}
	for _, step := range r.steps {
		for _, entry := range f.state.Graph.Model().EntryPointsOf(step.node.Method) {
			if step.node.Lambda() == "" && !entered[step.node] && area.runs.Has(step.run, entry.Class) {
				add(slices.Index(kinds, entry.Kind), step)
				entered[step.node] = true
			}
		}
	}
	if len(entered) == 0 {
		add(len(kinds), r.steps[len(r.steps)-1])
	}
}
