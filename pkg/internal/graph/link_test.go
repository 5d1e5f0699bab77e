package graph_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
)

type describeFunc func(*graph.Snapshot, *graph.Model)

func (f describeFunc) Describe(s *graph.Snapshot, m *graph.Model) { f(s, m) }

func TestLinksJoinAnyNodesInEveryWalk(t *testing.T) {
	t.Parallel()
	classes := fixture.Javac(t, fixture.Unpack(t, `-- a/App.java --
package a;
class App {
    void start() { send(); }
    void send() {}
    Runnable subscribe() { return () -> save(); }
    void save() {}
    void apart() {}
}
`))
	root, searches := rootOf(t, classes, graph.Project), 0
	queue, table := graph.NameOnly("queue:orders"), graph.NameOnly("table:orders")
	s := graph.New([]*graph.Root{root, jdkRoot(t)}, nil, describeFunc(func(s *graph.Snapshot, m *graph.Model) {
		send, save := node(t, s, "a.App#send()"), node(t, s, "a.App#save()")
		exchange := m.AddName("queue:exchange", graph.Place{Type: send.Type()})
		m.AddLink(graph.Link{From: send, To: exchange, Kind: "message", Place: graph.Place{Line: 4}})
		m.AddLink(graph.Link{From: exchange, To: queue, Kind: "message", Place: graph.Place{Root: root, Resource: "queues.xml", Line: 9}})
		for body := range send.Type().Methods() {
			if body.Generated() {
				m.AddLink(graph.Link{From: queue, To: body.Node(), Kind: "message", Place: graph.Place{Method: body, Line: 5}})
			}
		}
		m.DeferLinksBetween(func(n graph.Node) bool { return n == save }, func(n graph.Node) bool { return n == table }, func() []graph.Link {
			searches++
			return []graph.Link{{From: save, To: table, Kind: "writes"}}
		})
	}))
	start := node(t, s, "a.App#start()")
	for _, direction := range []graph.Direction{graph.ToCallees, graph.ToCallers} {
		walk(t, s.Walker(graph.Options{}), node(t, s, "a.App#apart()"), direction, 0)
	}
	walk(t, s.Walker(graph.Options{}), node(t, s, "a.App#save()"), graph.ToCallers, 0)
	if searches != 0 {
		t.Error("a walk that cannot take the deferred links had them found")
	}

	check := func(walk string, chain []graph.Edge) {
		t.Helper()
		var steps []string
		for _, edge := range chain {
			step := fmt.Sprintf("%s %s%s %d", edge.Kind, edge.To.ID(), edge.To.Lambda(), edge.Line)
			if edge.Place != nil {
				step += "@" + edge.Place.Resource
			}
			steps = append(steps, step)
		}
		const want = "direct a.App#send() 3, message queue:exchange 4, message queue:orders 9@queues.xml, " +
			"message a.App#subscribe()1 5@, direct a.App#save() 5, writes table:orders 0"
		if got := strings.Join(steps, ", "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", walk, got, want)
		}
	}
	down, err := s.Walker(graph.Options{}).Reach(t.Context(), []graph.Node{start}, graph.ToCallees)
	fixture.Check(t, err)
	check("callees", down.Chain(table))
	up, err := s.Walker(graph.Options{Safe: true}).Reach(t.Context(), []graph.Node{table}, graph.ToCallers)
	fixture.Check(t, err)
	check("callers", up.Chain(start))
	paths, _, err := s.Walker(graph.Options{Asked: []graph.Node{table}}).Paths(t.Context(), []graph.Node{start}, []graph.Node{table}, 0, 5)
	fixture.Check(t, err)
	check("paths", slices.Concat(paths...))
	var last []graph.Edge
	taken, err := s.Walker(graph.Options{}).Explore(t.Context(), []graph.Node{start}, func(edge graph.Edge) bool {
		if edge.To == table {
			last = append(last, edge)
		}
		return true
	}, func(graph.Node) {})
	fixture.Check(t, err)
	var chain []graph.Edge
	taken.Chains([]graph.Node{start}, last, func(_ graph.Node, shortest func() []graph.Edge) { chain = shortest() })
	check("explore", chain)
	if searches != 1 {
		t.Errorf("the deferred links were found %d times", searches)
	}
}
