package panel

import (
	"maps"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/web"
)

// useShopMap goes from the Map to a route's flow, its SQL and its source.
func useShopMap(t *testing.T, b *tab, ui string) {
	b.click("#verdict a", "Open the Map")
	b.see(".heading", "3 modules · 8 routes · 4 tables")
	b.see(".edge", "data → core (depends)")
	b.see(".remark", "1 implied dependency")
	b.click(".remark a", "Draw all")
	b.see(".edge", "web → core (depends)")
	b.click("summary", "Export")
	if dot := b.download("button", "DOT", "map.dot"); strings.Count(dot, " -> ") != b.count(".edge") || !strings.Contains(dot, "ledger") {
		t.Errorf("the Map has %d edges, and its export is:\n%s", b.count(".edge"), dot)
	}

	b.press("/")
	b.press("post create")
	b.until("settled() && findAll('a.route').length === 1")
	b.press(kb.ArrowDown, kb.ArrowDown, kb.Enter)
	b.see(".node.root", "POST /orders")
	b.see(".edge", "Ledger → ledger (writes)")
	b.click(".node.table a", "ledger")
	b.see(".inspector .sql", "insert into ledger (customer, cents) values (#{customer}, #{cents})")
	b.see(".inspector .chain", "Ledger#onPlaced")
	b.click(".use-head .place", "OrderMapper.xml:4")
	b.see(".source .marked", `<insert id="insert"`)

	b.press("1")
	b.click("#tables a", "stock")
	b.see(".node", "POST /orders")
	b.see(".node", "restock()")
	b.click(".node a", "take")
	b.see(".inspector .sql", "update stock set pieces = pieces - #{quantity} where sku = #{sku} and pieces >= #{quantity}")

	b.open(ui + "graph?symbol=OrderMapper%23insert&show=callees&depth=1&node=sql:shop.OrderMapper.insert")
	b.see(".node .caption", "sql:OrderMapper")
	b.see(".inspector .sql", "values (#{customer}, #{cents})")
	b.see(".inspector .code", "</insert>")
	b.until("!findAll('.inspector .code', '<select').length")
}

func visitOf(address string) *visit {
	r := httptest.NewRequest("GET", address, nil)
	v := &visit{request: r, Project: web.Project{Root: "/app"}}
	v.Here.path, v.Here.params = r.URL.Path, r.URL.Query()
	return v
}

func TestMapKeepsEveryModuleReachable(t *testing.T) {
	// Each depends on all the others, so each dependency is implied by the rest.
	answer := new(query.MapAnswer)
	names := []string{"a", "b", "c", "d"}
	for i, name := range names {
		answer.Modules = append(answer.Modules, query.ModuleSummary{Name: name, DependsOn: slices.Delete(slices.Clone(names), i, i+1)})
	}
	p := drawMap(visitOf("/ui/map"), answer)
	for _, start := range p.Nodes {
		reached := map[string]bool{start.Key: true}
		for range p.Nodes {
			for _, e := range p.Edges {
				reached[e.To] = reached[e.To] || reached[e.From]
			}
		}
		if len(reached) != len(names) || slices.Contains(slices.Collect(maps.Values(reached)), false) {
			t.Errorf("%s reaches %v", start.Key, reached)
		}
	}
	if want := counted(12-len(p.Edges), "implied dependency"); len(p.Edges) == 12 || !strings.Contains(p.Remarks[0].Text, want) {
		t.Errorf("%d edges are drawn, with the remarks %v", len(p.Edges), p.Remarks)
	}
}

func TestFlowCountsWhatItDoesNotDraw(t *testing.T) {
	page := &flowPage{visit: visitOf("/ui/map?symbol=A")}
	page.Answer = new(query.FlowAnswer)
	for i := range drawnEnds + 7 {
		table := "table:t" + grouped(i)
		page.Answer.Effects = append(page.Answer.Effects, query.Effect{Kind: "reads", Target: table, Chain: []query.Call{{Caller: "a.A#run()", Callee: table}}})
	}
	if p := page.draw(); len(p.Nodes) != drawnEnds+2 || p.byKey["+rest"].Title != "7 more effects" {
		t.Errorf("the picture has %d boxes, and the last is %+v", len(p.Nodes), p.Nodes[len(p.Nodes)-1])
	}
}

func TestAccessorsComeAfterRealCalls(t *testing.T) {
	n := newNeighbourhood(nil, query.Callees, query.Walk{})
	call := func(caller, callee string, depth int) query.Call {
		return query.Call{Caller: caller, Callee: callee, Kind: "direct", Depth: depth, Accessor: strings.HasPrefix(callee, "B#")}
	}
	n.learn([]string{"A#run()"}, []query.Call{
		call("A#run()", "B#getId()", 1), call("A#run()", "B#setId(long)", 1), call("A#run()", "C#save(B)", 1), call("A#run()", "C#getAll()", 1), call("C#getAll()", "D#query()", 2),
	}, 2)
	var order []string
	for _, b := range n.bundles["A#run()"] {
		order = append(order, b.far)
	}
	if want := []string{"C#getAll()", "C#save(B)", "B#getId()", "B#setId(long)"}; !slices.Equal(order, want) {
		t.Errorf("the order is %v", order)
	}
}
