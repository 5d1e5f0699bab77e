package panel

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"jatlas/pkg/internal/fixture"
)

const (
	token        = "let+me/in="
	orderService = "core/src/main/java/shop/OrderService.java"
)

// serveBinary runs "jatlas serve" with a token and returns its URL.
func serveBinary(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.Command(fixture.Binary(t), append([]string{"serve", "--json", "--no-daemon", "--port", "0", "--token", token}, args...)...)
	cmd.Env = append(os.Environ(), "JATLAS_HOME="+fixture.SharedHome(t), "JAVA_HOME="+fixture.JDK(t, "17"), "JDTLS_HOME="+fixture.JDTLS(t))
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.StdoutPipe()
	fixture.Check(t, err)
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		if _ = cmd.Wait(); t.Failed() || strings.Contains(log.String(), "DATA RACE") {
			t.Errorf("jatlas serve said:\n%s", &log)
		}
	})
	var serving struct{ URL string }
	fixture.Check(t, json.NewDecoder(out).Decode(&serving))
	return serving.URL
}

// committedShop returns shop, built, as the one commit of a repository.
func committedShop(t *testing.T) fixture.Built {
	shop := fixture.Shop(t)
	fixture.Commit(t, shop.Dir)
	return shop
}

func TestShopInABrowser(t *testing.T) {
	t.Parallel()
	shop := committedShop(t)
	ui := serveBinary(t, shop.Flags()...) + root
	b := openTab(t)
	b.open(ui + "guide")
	const focused = `document.activeElement.name == "token"` // autofocus waits for the first frame
	b.until(focused)
	b.press("wrong", kb.Enter)
	b.see("[role=alert]", "That is not the token")
	b.until(focused)
	b.press(token, kb.Enter)
	b.see(".prose h1", "")
	_, err := chromedp.Call(b.ctx, network.ClearBrowserCookies, cdp.Empty{})
	fixture.Check(t, err)
	b.open(ui + "?token=" + token) // as it is pasted, with its "+"
	b.consoleErrors()              // of the refusals

	b.run("status", func(t *testing.T) {
		b.see("#verdict", "Not indexed yet")
		b.click("button", "Scan")
		b.see("#action-result", "Indexed")
		b.see("#index .state", "Ready")
		b.click("#connect a", "Codex")
		b.see("#connect pre", `bearer_token_env_var = "JATLAS_TOKEN"`)
		if evaluate[bool](b, js("(location.href + document.body.outerHTML).includes(%s)", token)) {
			t.Error("the page or its address shows the token")
		}
	})

	b.run("the Map", func(t *testing.T) { useShopMap(t, b, ui) })

	b.run("search to source to callers to a path to impact", func(t *testing.T) {
		b.press("2")
		b.until("settled() && document.activeElement.name === 'q'")
		b.press("OrdServ")
		b.see(".results li:first-child", "OrderService")
		b.until("location.search.endsWith('OrdServ') && settled()")
		b.press(kb.ArrowDown, kb.Enter)
		b.see(".code .k", "class")
		b.see(".code-line", "Order saved = orders.save(order);")

		b.click("input[name=method]", "")
		b.press("cancel")
		b.until("settled() && !findAll('.code', 'orders.save(order)').length && findAll('.member').length === 1")
		b.see(".code", "new OrderCancelled(id)")
		b.do(chromedp.Evaluate[chromedp.Void]("document.activeElement.select()"))
		b.press("place")
		b.until("location.search.includes('method=place') && settled()")

		b.click(".member [aria-label='Callers of place(Order)']", "")
		b.see(".node.root", "place(Order)")
		b.see(".node", "POST /orders")
		b.click("a.edge", "create(OrderForm) calls place(Order)")
		b.see(".inspector .marked", "service.place(form.toOrder())")
		b.press(kb.Escape)
		b.until("settled() && !findAll('.inspector').length")

		b.click("input[name=to]", "")
		b.press("sql:shop.OrderMapper.insert", kb.Enter)
		b.see(".legend", "event")
		b.see(".node", "onPlaced(OrderPlaced)")
		b.click(".segments a", "List")
		b.see(".chain li", "Ledger#onPlaced")
		b.click(".chain .place", "OrderService.java:32")
		b.see(".source .marked", "events.publishEvent(new OrderPlaced")

		file := filepath.Join(shop.Dir, orderService)
		text, err := os.ReadFile(file)
		fixture.Check(t, err)
		b.click(".top nav a", "Impact")
		b.see(".empty", "Nothing is affected")
		fixture.Write(t, shop.Dir, orderService, strings.Replace(string(text), "discount.apply(order);", "discount.apply(order) + 1;", 1))
		b.click("button", "Analyse")
		b.see("#changed", "OrderService#place(Order)")
		b.click("#routes summary", "OrderController#create")
		b.see("#routes .chain li", "OrderService#place(Order)")
		b.click("#tests summary", "OrderServiceTest#reservesStock")
		b.see("#tests .chain li", "OrderService#place(Order)")
		fixture.Write(t, shop.Dir, orderService, string(text))
	})

	b.run("findings follow the rules", func(t *testing.T) {
		b.open(ui + "impact?show=findings")
		b.see(".empty", "No findings")
		fixture.Write(t, shop.Dir, "jatlas.toml", "")
		b.click("button", "Check")
		b.see(".empty", "No rules to check")
		fixture.Write(t, shop.Dir, "jatlas.toml", `
[[rule]]
name = "web-keeps-no-books"
from = "shop.web.."
forbid = "shop.data.Ledger#onPlaced"
transitive = true`)
		b.click("button", "Check")
		b.see(".card h2", "web-keeps-no-books")
		b.see(".findings .chain li", "Ledger#onPlaced")
		b.shoot("broken-rule")
	})

	b.run("the picture expands, moves and exports, and has an address", func(t *testing.T) {
		b.open(ui + "graph?symbol=sql:shop.OrderMapper.insert&show=callers&depth=1&tests=hide")
		for _, method := range []string{"insert(", "onPlaced(", "place("} {
			b.click(".node:has(.closed) > a:first-child", method)
		}
		b.see(".node", "POST /orders")
		b.do(chromedp.Reload())
		b.see(".node", "POST /orders")
		b.do(chromedp.Evaluate[chromedp.Void]("history.back()"))
		b.until("settled() && !findAll('.node', 'POST /orders').length")

		from := b.pointAt(".node", "onPlaced(")
		b.do(chromedp.DragAndDropXY(from.X, from.Y, from.X+50, from.Y+80))
		if to := b.pointAt(".node", "onPlaced("); int(to.X-from.X+.5) != 50 || int(to.Y-from.Y+.5) != 80 || b.count(".inspector") > 0 {
			t.Errorf("a drag by (50, 80) moved a node from %v to %v, or selected it", from, to)
		}
		width := func() float64 { return evaluate[float64](b, "findAll('.scene')[0].getBoundingClientRect().width") }
		before := width()
		if b.click("[aria-label='Zoom in']", ""); width() <= before {
			t.Error("zooming in did not enlarge the picture")
		}

		b.click("summary", "Export")
		svg := b.download("button", "SVG", "calls.svg")
		var texts []string
		for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
			part, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				break
			}
			fixture.Check(t, err)
			if text, ok := part.(xml.CharData); ok {
				texts = append(texts, string(text))
			}
		}
		if all := strings.Join(texts, "|"); !strings.Contains(all, "|onPlaced(OrderPlaced)|") || !strings.Contains(all, "|event") || strings.Contains(svg, "var(") {
			t.Errorf("the SVG lacks a node or the legend, or needs the stylesheet:\n%s", svg)
		}
		b.click("summary", "Export")
		if dot := b.download("button", "DOT", "calls.dot"); strings.Count(dot, " -> ") != b.count("a.edge") {
			t.Errorf("the picture has %d edges, and its export is:\n%s", b.count("a.edge"), dot)
		}
	})

	b.run("the tree and the explorer work by keyboard", func(t *testing.T) {
		b.open(ui + "graph?symbol=OrderRepository%23save&show=callers&depth=1&as=tree&tests=hide")
		b.do(chromedp.Focus(chromedp.CSS(".tree [data-row]")))
		b.press(kb.ArrowRight)
		b.see(".branch", "OrderController#create")
		b.press(kb.ArrowDown, kb.Enter)
		b.see(".inspector .marked", "service.place(")

		b.click(".explorer a", "shop.web")
		b.see(".explorer a", "OrderController")
		b.press(kb.ArrowDown, kb.ArrowRight)
		b.click(".explorer a", "cancel(long)")
		b.see(".branch.root", "POST /orders/{id}/cancel")
	})

	b.run("the graph has every option of a walk", func(t *testing.T) {
		b.open(ui + "graph?symbol=OrderService%23place&show=callers&depth=1&exclude=shop.web")
		b.see(".node.root", "place(Order)")
		b.until("!findAll('.node', 'OrderController').length")
		b.click("summary", "Options")
		if b.count("[name=wide], [name=overrides], [name=include], [name=exclude]") != 4 {
			t.Error("the form lacks an option")
		}
		b.click("label", "Overrides")
		b.until("settled() && location.search.includes('overrides=true') && location.search.includes('exclude=shop.web')")
		b.open(ui + "graph?symbol=OrderService%23place&show=callers&depth=1")
		b.see(".node", "OrderController")
	})

	b.run("an unknown name offers the nearest", func(t *testing.T) {
		b.open(ui + "graph?symbol=OrderService%23plac")
		b.click("[role=alert] a", "OrderService#place")
		b.see(".node.root", "place(Order)")
		b.open(ui + "graph?symbol=OrderServce%23place")
		b.click("[role=alert] a", "OrderService#place")
		if b.see(".node.root", "place(Order)"); b.count(".node.root") != 1 {
			t.Error("the suggestion for the class dropped the method")
		}
	})

	b.run("an option that is on shows, and the filter takes a name as it is shown", func(*testing.T) {
		b.open(ui + "graph?symbol=OrderService%23place&show=callers&depth=1&as=tree&tests=hide&filter=" + url.QueryEscape("OrderServiceTest#reservesStock()"))
		b.see(".chips.active", "Filter: OrderServiceTest")
		b.see("#callers .none", "No callers match")
		b.click(".chips.active a", "Tests hidden")
		b.see("#callers .branch", "reservesStock")
	})

	b.run("the member filter finds what is private, constructors and fields", func(*testing.T) {
		lines := map[string]string{"type=shop.OrderService&method=%3Cinit%3E": "OrderService(", "type=shop.OrderService&method=discount": "private final"}
		if fixture.Long() { // It may have to be decompiled.
			lines["type=java.util.HashMap&method=resize"] = "resize()"
		}
		for filter, line := range lines {
			b.open(ui + "search?" + filter)
			b.see(".member", "")
			b.see(".source .code", line)
			b.until("!findAll('.code', 'import ').length")
		}
	})

	b.run("Back returns to each type and option, and to the place on the page", func(t *testing.T) {
		back := func() { b.do(chromedp.Evaluate[chromedp.Void]("history.back()")) }
		b.open(ui + "search?q=order")
		b.click(".results a", "OrderService")
		b.see(".detail h1", "OrderService")
		b.do(chromedp.Evaluate[chromedp.Void]("document.querySelector('.source .scroller').scrollTop = 60"))
		b.press("/")
		b.press("Ledger")
		b.see(".results", "Ledger")
		back()
		b.see(".detail h1", "OrderService")
		b.until("document.querySelector('.source .scroller').scrollTop === 60")

		b.open(ui + "graph?symbol=OrderService%23place")
		b.click("summary", "Options")
		b.click("label", "Hide tests")
		b.see(".chips.active", "Tests hidden")
		back()
		b.until("settled() && !findAll('.chips.active').length && findAll('.node.root', 'place(').length")
		b.do(chromedp.Focus(chromedp.CSS(".canvas")))
		b.press("7")
		b.see("#status", "")
	})

	b.run("in one column, what is chosen comes into sight with the focus", func(*testing.T) {
		b.resize(340, 400)
		defer b.resize(1360, 800)
		b.open(ui + "graph")
		b.do(chromedp.Focus(chromedp.CSS(".routes li:last-child .route")))
		b.press(kb.Enter)
		b.see(".branch.root", "")
		b.until("document.querySelector('main').scrollTop === 0 && document.activeElement.matches('.detail')")
	})

	b.run("a tool runs from its form, and the status view lists the call", func(t *testing.T) {
		b.open(ui + "tools")
		b.click(".results a", "traceCalls")
		b.click("a", "Fill in the example")
		b.until("settled() && findAll('input[name=\"arg.symbol\"]')[0].value")
		b.click("button", "Run")
		b.see("#result pre", "OrderController")
		b.until("!findAll('#result .tag', 'isError').length")
		b.click(".top nav a", "Status")
		b.see("#calls li", "traceCalls")
	})

	b.run("the guide is the manual", func(t *testing.T) {
		b.open(ui + "guide")
		for _, kind := range languageKinds() {
			b.see(".prose td", kind)
		}
		b.click(".side a", "Names")
		b.see(".prose h1", "Names")
	})

	b.run("no view is wider than its window", func(t *testing.T) {
		views := map[string]string{
			"map": "map", "flow": "map?symbol=POST+/orders&target=table:ledger", "table": "map?symbol=table:stock", "refactor": "impact?show=refactor",
			"status": "", "search": "search?q=order", "source": "search?q=order&type=shop.OrderService", "entry-points": "graph",
			"graph": "graph?symbol=OrderService%23place", "path": "graph?symbol=OrderController%23create&to=OrderMapper%23insert",
			"impact": "impact?symbol=OrderService%23place", "findings": "impact?show=findings", "tools": "tools?tool=traceCalls", "guide": "guide",
		}
		for name, address := range views {
			b.open(ui + address)
			for _, width := range []int64{300, 1360} {
				b.resize(width, 800)
				if evaluate[bool](b, "findAll('html, main, .top').some(e => e.scrollWidth > e.clientWidth)") {
					t.Errorf("%s overflows at %d pixels", name, width)
				}
				for _, scheme := range []string{"dark", "light"} {
					b.prefer(scheme)
					b.shoot(fmt.Sprintf("%s-%d-%s", name, width, scheme))
				}
			}
		}
	})
}
