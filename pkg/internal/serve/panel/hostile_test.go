package panel

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/mcp"
	"jatlas/pkg/internal/serve/web"
)

// markup would leave a trace in any place where it was read as HTML.
const markup = `'></title></text></pre><img id=injected src=x onerror=injected=1><script>injected=1</script>&amp;`

const markupProject = `
-- src/main/java/org/springframework/web/bind/annotation/RestController.java --
package org.springframework.web.bind.annotation;
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
public @interface RestController {}
-- src/main/java/org/springframework/web/bind/annotation/GetMapping.java --
package org.springframework.web.bind.annotation;
@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
public @interface GetMapping { String[] value(); }
-- src/main/java/app/Page.java --
package app;
import org.springframework.web.bind.annotation.*;
/** MARKUP */
@RestController
public class Page {
    @GetMapping("/MARKUP")
    public String show() { return echo("MARKUP"); } // MARKUP
    String echo(String text) { return text; }
    @GetMapping("/rows") public void rows(java.sql.Statement s) throws Exception { s.execute("select a from \"<img id=injected>\" where a = 'MARKUP"); }
}
-- src/main/resources/app/PageMapper.xml --
<mapper namespace="app.PageMapper"><select id="a"><![CDATA[select MARKUP]]></select></mapper>
-- src/main/resources/secret.properties --
password=hunter2
-- pom.xml --
<project/>
`

// busyProject has 5,000 callers of Log#write, in ten packages, and a cycle.
func busyProject() string {
	var b strings.Builder
	b.WriteString(`
-- app/Log.java --
package app;
public class Log {
    public static void write() {}
    static void ping() { pong(); ping(); }
    static void pong() { ping(); }
}
`)
	for p := range 10 {
		fmt.Fprintf(&b, "-- app/p%[1]d/User.java --\npackage app.p%[1]d;\nclass User {\n", p)
		for m := range 500 {
			fmt.Fprintf(&b, "    void use%04d() { app.Log.write(); }\n", p*500+m)
		}
		fmt.Fprintf(&b, "    void start() { use%04d(); }\n}\n", p*500+499)
	}
	return b.String()
}

// A compiled is a real engine that answers from one folder of classes. It
// counts the questions, and a test can hold them up.
type compiled struct {
	engine  *query.Engine
	classes string
	asked   atomic.Int64
	gate    sync.RWMutex
}

func (c *compiled) Ask(ctx context.Context, req query.Request, progress notice.Reporter) (query.Answer, error) {
	if _, polling := req.Question.(query.Status); !polling {
		c.asked.Add(1)
		c.gate.RLock()
		defer c.gate.RUnlock()
	}
	req.View.Classes = []string{c.classes}
	return c.engine.Ask(ctx, req, progress)
}

func compileProject(t *testing.T, archive string) web.Project {
	dir := fixture.Unpack(t, archive)
	engine, err := query.NewEngine(dir, query.EngineOptions{Home: config.Home(fixture.SharedHome(t))})
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, engine.Close()) })
	return web.Project{Root: dir, Service: &compiled{engine: engine, classes: fixture.Javac(t, dir)}}
}

// serve serves the projects in this process, until stop is called.
func serve(t *testing.T, projects ...web.Project) (address string, stop func()) {
	server := mcp.New(mcp.Config{Version: "test", Projects: projects})
	listener, err := web.Listen(web.Options{Host: "127.0.0.1"})
	fixture.Check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(ctx, listener, New(ctx, server, Options{URL: listener.URL})) })
	stop = func() {
		cancel()
		serving.Wait()
		server.Close()
	}
	t.Cleanup(stop)
	return listener.URL + root, stop
}

func TestAwkwardProjectsInABrowser(t *testing.T) {
	t.Parallel()
	hostile, busy := compileProject(t, strings.ReplaceAll(markupProject, "MARKUP", markup)), compileProject(t, busyProject())
	service := hostile.Service.(*compiled)
	ui, stop := serve(t, hostile, busy)
	b := openTab(t)

	b.run("source, SQL and routes stay text", func(t *testing.T) {
		escaped := url.QueryEscape(markup)
		for _, page := range []struct{ address, where string }{
			{"search?type=app.Page", ".code .s"},
			{"search?type=app.Page", ".code .c"},
			{"search?file=src/main/resources/app/PageMapper.xml", ".code"},
			{"search?q=" + escaped, ".empty"},
			{"graph", ".route"},
			{"map", ".route"},
			{"map?filter=" + escaped, ".route"},
			{"map?module=" + escaped, ".chips"},
			{"map?symbol=Page%23show", "h1"},
			{"map?symbol=Page%23rows&target=" + url.QueryEscape("table:<img id=injected>"), ".sql"},
			{"?log=" + escaped, "[role=alert]"},
			{"graph?symbol=Page%23echo&as=tree", ".tag.entry"},
			{"graph?symbol=Page%23echo&caller=app.Page%23show()&callee=app.Page%23echo(java.lang.String)", ".inspector .marked"},
			{"graph?symbol=Page%23echo&node=" + escaped, ".inspector"},
			{"impact?symbol=Page%23echo", "#routes"},
			{"tools?tool=" + escaped, "[role=alert]"},
			{"?project=" + escaped, "[role=alert]"},
			{"tools?tool=getSourceCodeByFQN&arg.fullyQualifiedName=app.Page", "#result"},
		} {
			if b.open(ui + page.address); page.where == "#result" {
				b.click("button", "Run")
			}
			b.see(page.where, strings.TrimSuffix(markup, "&amp;"))
			if evaluate[bool](b, "'injected' in window") {
				t.Errorf("%s read a project's text as HTML", page.address)
			}
		}
		b.open(ui + "graph?symbol=Page%23echo")
		b.see(".node .entry", "GET /"+markup[:20])
	})

	b.run("other files are not given out", func(t *testing.T) {
		for _, file := range []string{"src/main/resources/secret.properties", "../" + busy.Root + "/app/Log.java", busy.Root + "/app/Log.java"} {
			b.open(ui + "search?file=" + url.QueryEscape(file))
			b.see("[role=alert]", "neither a source file of the project nor a resource")
		}
	})

	b.run("5,000 callers", func(t *testing.T) {
		b.open(ui + "graph")
		b.click(".switcher summary", "")
		b.click(".switcher a", busy.Root)
		b.see(".explorer", "app.p9")
		b.press("/")
		b.until("document.activeElement.name === 'symbol'")
		if typed := evaluate[string](b, "document.activeElement.value"); typed != "" {
			t.Fatalf("the shortcut left %q in the field", typed)
		}
		b.press("Log#write", kb.Enter)
		b.see(".node.more", "4,988 more")
		if nodes := b.count(".node"); nodes != drawnBranches+2 {
			t.Errorf("the picture has %d nodes", nodes)
		}
		b.click(".node.more a", "")
		b.see("#callers .pager", "1–100 of 5,000")
		b.click("#callers [rel=next]", "")
		b.see("#callers .branch", "use0100()")
		if rows := b.count(".branch:not(.root)"); rows != rowsPerPage {
			t.Errorf("the second page has %d rows", rows)
		}
		b.click(".chips a", "app.p7")
		b.see("#callers h2", "500 of 5,000")
		b.do(chromedp.Evaluate[chromedp.Void]("document.querySelector('[name=filter]').select()"), chromedp.Focus(chromedp.CSS("[name=filter]")))
		b.press("use4999")
		b.see("#callers h2", "1 of 5,000")
		b.see(".branch", "start()")
		b.click(".branch .ref", "use4999")
		b.see(".inspector .marked", "void use4999() { app.Log.write(); }")
	})

	b.run("the picture of a class accounts for every caller, and so do its exports", func(t *testing.T) {
		b.open(ui + "graph?symbol=app.Log&show=callers&depth=1&project=" + url.QueryEscape(busy.Root))
		b.see(".remark", "Not drawn: 1 method with no callers") // the constructor
		// write has 5,000 callers, ping 2, and pong 1.
		if callers := b.count("a.edge") + evaluate[int](b, `findAll(".node.more .title").reduce((n, e) => n + (/^[\d,]+ more$/.test(e.textContent) ? parseInt(e.textContent.replace(",", "")) : 0), 0)`); callers != 5003 {
			t.Errorf("the picture accounts for %d callers", callers)
		}
		b.click("summary", "Export")
		if text := b.download("button", "Mermaid", "calls.mmd"); !strings.Contains(text, "4,988 more") || !strings.Contains(text, "with no callers") {
			t.Errorf("the export is:\n%s", text)
		}
	})

	b.run("recent calls are the project's own", func(*testing.T) {
		b.open(ui)
		b.see("#calls li", "getSourceCodeByFQN")
		b.open(ui + "?project=" + url.QueryEscape(busy.Root))
		b.see("#calls", "No tool has been called yet")
	})

	b.run("a cycle is drawn once and marked", func(t *testing.T) {
		b.open(ui + "graph?symbol=Log%23ping&show=callees&depth=6&project=" + url.QueryEscape(busy.Root))
		if b.see(".node", "pong()"); b.count(".node") != 2 || b.count("a.edge") != 3 {
			t.Errorf("got %d nodes and %d edges, want 2 and 3", b.count(".node"), b.count("a.edge"))
		}
		b.click(".segments a", "Tree")
		b.until("findAll('.branch .tag', 'cycle').length === 2")
	})

	b.run("a slow view says that it is loading", func(t *testing.T) {
		service.gate.Lock()
		release := sync.OnceFunc(service.gate.Unlock)
		defer release()
		b.do(chromedp.Navigate(ui + "graph"))
		b.until("findAll('#shell').length && findAll('#toast', 'Working').length")
		release()
		b.see(".route", "GET")
		b.until("!findAll('#toast', 'Working').length")
	})

	b.run("another site can neither frame the panel nor make it ask", func(t *testing.T) {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, strings.ReplaceAll(`<!doctype html><body>
<iframe src="UIgraph"></iframe><iframe name="posted"></iframe>
<form method="post" action="UI" target="posted"><input name="action" value="scan"></form>
<script>
const loaded = (frame) => new Promise((resolve) => frame.addEventListener("load", resolve));
const frames = [...document.querySelectorAll("iframe")].map(loaded);
document.forms[0].submit();
Promise.allSettled([...frames,
  fetch("UI", { method: "POST", mode: "no-cors", body: new URLSearchParams({ action: "scan" }) }),
  fetch("UIgraph", { mode: "no-cors", headers: { "Jatlas-Panel": "1" } }),
  fetch("UIgraph", { headers: { "Jatlas-Panel": "1" } }),
]).then(() => (document.title = "tried"));
</script>`, "UI", ui))
		}))
		defer site.Close()
		before := service.asked.Load()
		b.do(chromedp.Navigate(site.URL))
		b.until("document.title === 'tried'")
		var errors []string
		if !eventually(func() bool {
			errors = append(errors, b.consoleErrors()...)
			return strings.Contains(strings.Join(errors, "\n"), "frame-ancestors 'none'")
		}) {
			t.Errorf("the browser did not refuse the frame: %q", errors)
		}
		if asked := service.asked.Load() - before; asked > 0 {
			t.Errorf("another site caused %d questions", asked)
		}
		b.open(ui + "guide")
		b.consoleErrors()
	})

	b.click(".top nav a", "Status")
	b.see("#index", "Ready")
	stop()
	b.see("[role=alert]", "jatlas is not answering")
}

func TestOnlyThePanelsScriptCanAsk(t *testing.T) {
	service := new(refusing)
	dir, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Check(t, err)
	server := mcp.New(mcp.Config{Projects: []web.Project{{Root: dir, Service: service}}})
	defer server.Close()
	handler := New(t.Context(), server, Options{})
	for _, c := range []struct {
		method, target string
		script         bool
		status         int
		asks           bool
	}{
		{"GET", "/ui/graph?symbol=A", false, 200, false},
		{"GET", "/ui/state", false, 403, false},
		{"POST", "/ui/", false, 403, false},
		{"POST", "/ui/tools?tool=analyzeCallGraph&arg.command=clean", false, 403, false},
		{"GET", "/ui/tools?tool=analyzeCallGraph&arg.command=clean", true, 200, false},
		{"POST", "/ui/graph", true, 405, false},
		{"GET", "/ui/nowhere", true, 404, false},
		{"GET", "/ui/static/..%2Ftemplates%2Fframe.html", false, 404, false},
		{"POST", "/ui/", true, 200, true},
		{"POST", "/ui/tools?tool=analyzeCallGraph&arg.command=clean", true, 200, true},
		{"GET", "/ui/search?q=A&type=A&offset=-1&line=x", true, 200, true},
		{"GET", "/ui/graph?symbol=A&to=B&depth=99999999999&scope=x", true, 200, true},
		{"GET", "/ui/graph?symbol=A&format=dot", true, 200, true},
		{"GET", "/ui/graph", true, 200, true},
		{"GET", "/ui/map", false, 200, false},
		{"GET", "/ui/map?format=dot", true, 200, true},
		{"GET", "/ui/map?symbol=A&target=B&format=dot", true, 200, true},
		{"GET", "/ui/?log=.", true, 200, true},
		{"POST", "/ui/impact", false, 403, false},
		{"GET", "/ui/impact?part=run", true, 200, false},
		{"GET", "/ui/impact?show=errors", true, 200, true},
		{"GET", "/ui/impact?show=refactor", true, 200, false},
		{"GET", "/ui/impact?show=refactor&preview=true&arg.symbol=A&arg.new=B", true, 200, true},
		{"GET", "/ui/impact", true, 200, true},
		{"GET", "/ui/impact?show=findings", true, 200, true},
		{"GET", "/ui/impact?show=findings&baseline=jatlas.baseline", true, 200, true},
		{"GET", "/ui/impact?show=findings&baseline=../jatlas.baseline", true, 200, false},
	} {
		r := httptest.NewRequest(c.method, c.target, strings.NewReader("action=clean"))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		if c.script {
			r.Header.Set(scriptHeader, "1")
		}
		w := httptest.NewRecorder()
		service.asked.Store(false)
		handler.ServeHTTP(w, r)
		// Whatever asks must also show the failure.
		shown := strings.Contains(w.Body.String(), "disk is on fire")
		if w.Code != c.status || service.asked.Load() != c.asks || shown != c.asks || w.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%+v: status %d, asked %v, failure shown %v", c, w.Code, service.asked.Load(), shown)
		}
	}
}

// refusing fails every question.
type refusing struct{ asked atomic.Bool }

func (s *refusing) Ask(context.Context, query.Request, notice.Reporter) (query.Answer, error) {
	s.asked.Store(true)
	return nil, notice.Failed("failed", "the disk is on fire", "Put it out.")
}
