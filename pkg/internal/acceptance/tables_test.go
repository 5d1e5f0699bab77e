package acceptance

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
)

// shopBodies holds what a route needs beside its path.
var shopBodies = map[string]string{
	"POST /orders": `{"customer": "c", "items": [{"sku": "tea", "quantity": 1, "unitCents": 100}]}`,
}

// jatlasOn returns a function that makes commands about the built project.
func jatlasOn(t *testing.T, shop fixture.Built) func(args ...string) *exec.Cmd {
	binary, home := fixture.Binary(t), fixture.SharedHome(t)
	return func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, slices.Concat(shop.Flags(), []string{"--no-daemon"}, args)...)
		cmd.Env = append(os.Environ(), "JATLAS_HOME="+home)
		return cmd
	}
}

func TestNamesOfTheMapAreSymbols(t *testing.T) {
	shop := fixture.Shop(t)
	jatlas := jatlasOn(t, shop)
	fixture.Write(t, shop.Dir, "jatlas.toml", `
[[rule]]
name = "direct"
from = "shop.."
forbid = "writes table:st*"

[[rule]]
name = "excepted"
from = "shop.."
forbid = "writes table:stock"
transitive = true
except_through = "shop.data.."

[[rule]]
name = "chains"
from = "shop.web.."
forbid = "writes table:ledger"
transitive = true

[[rule]]
name = "jdbc"
from = "shop.web.StockController"
forbid = "java.sql.."
transitive = true
`)
	for _, c := range []struct {
		args       []string
		has, lacks string // parts are joined by "|"
	}{
		{[]string{"overview"}, "table: |ledger|stock|uses core", ""},
		{[]string{"flow", "POST /orders"}, "writes table:ledger|insert into ledger (customer, cents) values (#{customer}, #{cents})", "reads table:ledger"},
		{[]string{"flow", "get http://localhost:8080/stock/tea?x=1"}, "reads table:stock", "writes"},
		{[]string{"flow", "table:STOCK", "--exclude-tests"}, "writes table:stock|POST /orders|GET /stock/{sku}", "/reports"},
		{[]string{"flow", "table:stok"}, "did you mean table:stock?", ""},
		{[]string{"flow", "DELETE /orders/7"}, "no route serves", ""},
		{[]string{"callers", "column:ledger.customer"}, "sql:shop.OrderMapper.insert", "revenue"},
		{[]string{"path", "route:POST /orders", "column:stock.pieces"}, "StockMapper#take", "fill"},
		{[]string{"source", "table:ledger"}, "create table if not exists ledger", "stock"},
		{[]string{"source", "GET /orders/7"}, "OrderView get(", "cancel"},
		{[]string{"describe", "column:stock.sku"}, "schema.sql:2", ""},
		{[]string{"impact", "table:stock"}, "StockInventoryTest", "MoneyTest"},
		{
			[]string{"check"}, "[direct]  StockInventory#restock() writes table:stock|[chains]  OrderController#create(OrderForm) writes table:ledger|[jdbc]",
			"[direct]  StockInventory#available|[excepted]|[direct]  OrderService|[chains]  ReportController",
		},
	} {
		out, _ := jatlas(c.args...).CombinedOutput() // some are errors
		t.Logf("jatlas %s\n%s", c.args, out)
		for part := range strings.SplitSeq(c.has, "|") {
			if !strings.Contains(string(out), part) {
				t.Errorf("%v lacks %q", c.args, part)
			}
		}
		for part := range strings.SplitSeq(c.lacks, "|") {
			if part != "" && strings.Contains(string(out), part) {
				t.Errorf("%v has %q", c.args, part)
			}
		}
	}
}

// The oracle is the database: it prints each statement while shop serves each route.
func TestFlowHasWhatTheDatabaseSaw(t *testing.T) {
	shop := fixture.Shop(t)
	jatlas := jatlasOn(t, shop)
	ask := func(into any, args ...string) {
		out, err := jatlas(append(args, "--json")...).Output()
		fixture.Check(t, err)
		fixture.Check(t, json.Unmarshal(out, into))
	}
	var routes struct {
		EntryPoints []struct{ Label, Module string }
	}
	ask(&routes, "entrypoints", "--kind", "http", "--exclude-tests")
	drive := startShop(t, shop.BootJar)
	drive("POST /orders") // so that there is an order

	listed, confirmed := 0, 0
	for _, route := range routes.EntryPoints {
		if route.Module != "web" {
			continue // another service's
		}
		var flow struct {
			Effects []struct{ Kind, Target string }
		}
		ask(&flow, "flow", route.Label)
		var tables []string
		for _, effect := range flow.Effects {
			if table, ok := strings.CutPrefix(effect.Target, "table:"); ok {
				tables = append(tables, table+map[string]string{"writes": "!"}[effect.Kind])
			}
		}
		seen := drive(route.Label)
		t.Logf("%s: saw %v, listed %v", route.Label, seen, tables)
		for _, table := range seen {
			if !slices.Contains(tables, table) {
				t.Errorf("%s used %s, and its flow has only %v", route.Label, table, tables)
			}
		}
		names := func(uses []string) []string {
			return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(strings.Join(uses, " "), "!", ""))))
		}
		for _, table := range names(tables) {
			if listed++; slices.Contains(names(seen), table) {
				confirmed++
			}
		}
	}
	if t.Logf("the database saw %d of the %d tables listed", confirmed, listed); listed == 0 || confirmed*10 < listed*9 {
		t.Error("that is fewer than nine in ten")
	}
}

// startShop runs the application. The function that it returns requests a route, and
// returns the tables that the database saw meanwhile.
func startShop(t *testing.T, jar string) func(route string) []string {
	trace := filepath.Join(t.TempDir(), "trace")
	output, err := os.Create(trace)
	fixture.Check(t, err)
	cmd := exec.CommandContext(t.Context(), filepath.Join(fixture.JDK(t, "17"), "bin", "java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar,
		"--server.address=127.0.0.1", "--server.port=0", "--spring.datasource.url=jdbc:h2:mem:shop;TRACE_LEVEL_SYSTEM_OUT=2",
		"--logging.level.org.springframework.boot.web.embedded=info")
	cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), output, output
	fixture.Check(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the test's context kills it
		close(ended)
	}()
	t.Cleanup(func() {
		<-ended
		fixture.Check(t, output.Close())
	})
	read := func() string {
		text, err := os.ReadFile(trace)
		fixture.Check(t, err)
		return string(text)
	}
	var port []string
	for started, poll := regexp.MustCompile(`started on port\D*(\d+) `), time.Tick(100*time.Millisecond); port == nil; port = started.FindStringSubmatch(read()) {
		select {
		case <-ended:
			t.Fatalf("shop did not start:\n%s", read())
		case <-poll:
		}
	}
	return func(route string) []string {
		verb, path, _ := strings.Cut(route, " ")
		path = regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.ReplaceAll(path, "{sku}", "tea"), "1")
		request, err := http.NewRequestWithContext(t.Context(), verb, "http://127.0.0.1:"+port[1]+path+"?customer=c", strings.NewReader(shopBodies[route]))
		fixture.Check(t, err)
		request.Header.Set("Content-Type", "application/json")
		before := len(read())
		response, err := http.DefaultClient.Do(request)
		fixture.Check(t, err)
		body, err := io.ReadAll(response.Body)
		fixture.Check(t, err)
		fixture.Check(t, response.Body.Close())
		if response.StatusCode >= 400 {
			t.Errorf("%s answered %s: %s", route, response.Status, body)
		}
		return fixture.TablesInTrace(read()[before:])
	}
}
