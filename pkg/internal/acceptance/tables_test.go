package acceptance

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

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
