package query_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func TestShopFrameworks(t *testing.T) {
	t.Parallel()
	shop := fixture.Shop(t)
	engine, err := query.NewEngine(shop.Dir, query.EngineOptions{Home: config.Home(fixture.SharedHome(t))})
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, engine.Close()) })
	built := query.Options{View: query.View{Classes: slices.Concat(shop.Classes, shop.TestClasses), Classpath: shop.Classpath}}

	// sourceAt lets the file itself confirm a location.
	sourceAt := func(t *testing.T, at query.Location) string {
		text, err := os.ReadFile(filepath.Join(shop.Dir, at.File))
		fixture.Check(t, err)
		return strings.TrimSpace(strings.Split(string(text), "\n")[at.Line-1])
	}

	t.Run("filters", func(t *testing.T) {
		for _, c := range []struct {
			question query.EntryPoints
			want     []string
		}{
			{query.EntryPoints{Kinds: []string{"http"}, Keyword: "/ORDERS"}, []string{"GET /orders", "POST /orders", "GET /orders/{id}", "POST /orders/{id}/cancel"}},
			{query.EntryPoints{Kinds: []string{"bean", "main"}}, []string{"shop.ShopApplication", "discount"}},
			{query.EntryPoints{Keyword: "restock"}, []string{"fixedRate 86400000", "StockInventoryTest#restocks"}},
			{query.EntryPoints{Keyword: "restock", ExcludeTests: true}, []string{"fixedRate 86400000"}},
			{query.EntryPoints{Keyword: "onPlaced(OrderPlaced)"}, []string{"OrderPlaced"}},
			{query.EntryPoints{Kinds: []string{"kafka"}}, nil},
		} {
			answer, err := query.Ask(t.Context(), engine, c.question, built, nil)
			fixture.Check(t, err)
			var labels []string
			for _, entry := range answer.EntryPoints {
				labels = append(labels, entry.Label)
				if name := entry.Method[strings.Index(entry.Method, "#")+1 : strings.Index(entry.Method, "(")+1]; !strings.Contains(sourceAt(t, entry.Location), name) {
					t.Errorf("%s is not at %s", entry.Method, entry.Place())
				}
			}
			if diff := cmp.Diff(c.want, labels); diff != "" || !answer.Complete {
				t.Errorf("%+v: notes %v (-want +got)\n%s", c.question, answer.Notes, diff)
			}
		}
	})

	t.Run("a page", func(t *testing.T) {
		page := built
		page.Offset, page.Limit = 1, 2
		answer, err := query.Ask(t.Context(), engine, query.EntryPoints{Kinds: []string{"http"}}, page, nil)
		fixture.Check(t, err)
		if len(answer.EntryPoints) != 2 || answer.EntryPoints[0].Label != "POST /orders" || answer.Total != 8 || answer.Omitted != 5 {
			t.Errorf("got %+v", answer)
		}
	})

	t.Run("an unknown kind", func(t *testing.T) {
		_, err := query.Ask(t.Context(), engine, query.EntryPoints{Kinds: []string{"route"}}, built, nil)
		if err == nil || !slices.Contains(notice.AsError(err).Candidates, "http") {
			t.Errorf("got %v", err)
		}
	})

	t.Run("no classpath", func(t *testing.T) {
		answer, err := query.Ask(t.Context(), engine, query.EntryPoints{Kinds: []string{"http"}}, query.Options{View: query.View{Classes: shop.Classes}}, nil)
		fixture.Check(t, err)
		if len(answer.EntryPoints) != 8 || answer.Complete {
			t.Errorf("want 8 routes and a gap, got %+v", answer)
		}
	})

	t.Run("from a statement through an event to its route", func(t *testing.T) {
		question := query.Calls{Direction: query.Callers, Symbol: "sql:shop.OrderMapper.insert", Walk: query.Walk{ExcludeTests: true}}
		answer, err := query.Ask(t.Context(), engine, question, built, nil)
		fixture.Check(t, err)
		var got []string
		for _, call := range answer.Calls {
			got = append(got, call.Kind+" "+call.Caller+": "+sourceAt(t, call.Location))
		}
		for _, entry := range answer.EntryPoints {
			got = append(got, entry.Kind+" "+entry.Label)
		}
		want := []string{
			`sql shop.OrderMapper#insert(java.lang.String,long): <insert id="insert">`,
			"direct shop.data.Ledger#onPlaced(shop.OrderPlaced): mapper.insert(event.customer(), event.cents());",
			"event shop.OrderService#place(shop.Order): events.publishEvent(new OrderPlaced(saved.getCustomer(), cents));",
			"direct shop.web.OrderController#create(shop.web.OrderForm): return new OrderView(service.place(form.toOrder()));",
			"listener OrderPlaced",
			"http POST /orders",
		}
		if diff := cmp.Diff(want, got); diff != "" || !answer.Complete {
			t.Errorf("notes %v (-want +got)\n%s", answer.Notes, diff)
		}
	})
}
