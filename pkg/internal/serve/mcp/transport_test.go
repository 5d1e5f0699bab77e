package mcp

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/web"
)

const initializeRequest = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"tester","version":"1"}}}`

func toolCall(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{"progressToken":"p"}}}`, id, tool, arguments)
}

// A site is a test's own server, listening on loopback.
type site struct {
	t   *testing.T
	url string
}

func serveHTTP(t *testing.T, s *Server, opts web.Options) site {
	t.Helper()
	opts.Host = "127.0.0.1"
	l, err := web.Listen(opts)
	fixture.Check(t, err)
	served := make(chan error)
	panel := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "panel") })
	go func() { served <- s.Serve(t.Context(), l, panel) }()
	t.Cleanup(func() { fixture.Check(t, <-served) })
	return site{t, l.URL}
}

// request builds a request with headers given as name and value in turn.
func (s site) request(method, path, body string, headers ...string) *http.Request {
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	fixture.Check(s.t, err)
	req.Close = true
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	return req
}

type response struct {
	status int
	header http.Header
	body   string
}

func (s site) do(method, path, body string, headers ...string) response {
	s.t.Helper()
	res, err := http.DefaultTransport.RoundTrip(s.request(method, path, body, headers...))
	fixture.Check(s.t, err)
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	fixture.Check(s.t, err)
	return response{res.StatusCode, res.Header, string(data)}
}

// session initializes, and returns the header that names the session.
func (s site) session() []string {
	return []string{"Mcp-Session-Id", s.do("POST", "/mcp", initializeRequest).header.Get("Mcp-Session-Id")}
}

func (r response) expect(t *testing.T, status int, part string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, part) {
		t.Errorf("got %d %q, want %d with %q", r.status, r.body, status, part)
	}
}

func TestSessions(t *testing.T) {
	warming := make(chan struct{})
	s := newTestServer(t, func(ctx context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		if _, scan := req.Question.(query.Scan); scan && req.Limit == 0 {
			close(warming)
			<-ctx.Done()
		}
		if _, ok := req.Question.(query.Methods); ok {
			return &query.MethodsAnswer{Methods: []query.Method{{ID: fmt.Sprintf("classes=%d", len(req.View.Classes))}}}, nil
		}
		return emptyAnswer(req)
	})
	site := serveHTTP(t, s, web.Options{})
	first, second := site.session(), site.session()
	<-warming // initialize started it, and did not wait for it
	site.do("GET", "/health", "").expect(t, 200, `{"name":"jatlas","status":"running","sessions":2`)
	site.do("GET", "/", "").expect(t, 200, `"sessions":2`)
	site.do("GET", "/", "", "Accept", "text/html").expect(t, 302, "/ui/")
	site.do("GET", "/mcp", "").expect(t, 405, "initialize")

	list := toolCall(2, "analyzeCallGraph", `{"command":"list"}`)
	site.do("POST", "/mcp", toolCall(1, "analyzeCallGraph", `{"command":"scan","inputDir":"out"}`), first...).expect(t, 200, "dirsAnalyzed")
	site.do("POST", "/mcp", list, first...).expect(t, 200, "classes=1")
	site.do("POST", "/mcp", list, second...).expect(t, 200, "classes=0")
	site.do("POST", "/mcp", toolCall(3, "analyzeCallGraph", `{"command":"scan"}`), first...)
	site.do("POST", "/mcp", list, first...).expect(t, 200, "classes=0")

	site.do("DELETE", "/mcp", "", first...).expect(t, 200, "")
	for _, method := range []string{"POST", "GET", "DELETE"} {
		site.do(method, "/mcp", list, first...).expect(t, 404, "")
		site.do(method, "/mcp", list, "Mcp-Session-Id", "made-up").expect(t, 404, "")
	}
	seen := s.Activity()
	if len(seen.Clients) != 1 || seen.Clients[0].Name != "tester" || seen.Clients[0].Calls != 1 ||
		len(seen.Calls) != 5 || len(seen.History) != 3 || seen.History[0].Connected {
		t.Errorf("activity: %+v", seen)
	}
}

func TestGuard(t *testing.T) {
	s := newTestServer(t, func(_ context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		return emptyAnswer(req)
	})
	open := serveHTTP(t, s, web.Options{AllowHosts: []string{"devbox"}})
	port := open.url[strings.LastIndex(open.url, ":"):]
	for _, path := range []string{"/health", "/ui/", "/mcp"} {
		for _, header := range [][]string{
			{"Host", "other.example" + port}, {"Host", "localhost.example" + port}, {"Origin", "http://other.example" + port},
			{"Origin", "null"}, {"Origin", "http://localhost:1"},
		} {
			open.do("POST", path, initializeRequest, header...).expect(t, 403, "Foreign "+header[0])
		}
	}
	for _, header := range [][]string{{"Host", "[::1]" + port}, {"Host", "devbox"}, {"Origin", "http://localhost" + port}} {
		open.do("POST", "/mcp", initializeRequest, header...).expect(t, 200, "instructions")
	}
	open.do("POST", "/mcp", strings.Repeat(" ", maxRequestBytes+1), "Expect", "100-continue").expect(t, 413, "exceeds")

	locked := serveHTTP(t, s, web.Options{Token: "secret"})
	locked.do("GET", "/health", "").expect(t, 200, "running")
	locked.do("POST", "/mcp", initializeRequest).expect(t, 401, "Bearer")
	locked.do("POST", "/mcp", initializeRequest, "Authorization", "Bearer wrong").expect(t, 401, "Bearer")
	locked.do("POST", "/mcp", initializeRequest, "Authorization", "Bearer secret").expect(t, 200, "instructions")
	locked.do("GET", "/ui/?token=wrong", "").expect(t, 401, "Bearer")
	signedIn := locked.do("GET", "/ui/graph?token=secret&m=1", "")
	signedIn.expect(t, 303, `"/ui/graph?m=1"`)
	cookie, _, _ := strings.Cut(signedIn.header.Get("Set-Cookie"), ";")
	locked.do("GET", "/ui/", "", "Cookie", cookie).expect(t, 200, "panel")
	locked.do("POST", "/mcp", initializeRequest, "Cookie", cookie).expect(t, 401, "Bearer")
}

func TestListenRefuses(t *testing.T) {
	taken, err := web.Listen(web.Options{Host: "127.0.0.1"})
	fixture.Check(t, err)
	defer taken.Close()
	for code, opts := range map[string]web.Options{
		"port-busy":      {Host: "127.0.0.1", Port: taken.Addr().(*net.TCPAddr).Port},
		"token-required": {Host: "0.0.0.0"},
		"usage":          {Host: "127.0.0.1", Port: 70000},
	} {
		if _, err := web.Listen(opts); err == nil || notice.AsError(err).Code != code {
			t.Errorf("%+v: %v, want %s", opts, err, code)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	cancelled := make(chan struct{})
	s := newTestServer(t, func(ctx context.Context, req query.Request, progress notice.Reporter) (query.Answer, error) {
		if _, search := req.Question.(query.Search); search {
			progress.Report(notice.Progress{Message: "Indexing", Done: 1, Total: 4})
			<-ctx.Done()
			close(cancelled)
		}
		return emptyAnswer(req)
	})
	site := serveHTTP(t, s, web.Options{})
	session := site.session()
	res, err := http.DefaultTransport.RoundTrip(site.request("POST", "/mcp", toolCall(7, "searchJavaTypes", `{"name":"A"}`), session...))
	fixture.Check(t, err)
	defer res.Body.Close()
	site.do("POST", "/mcp", `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`, session...)
	<-cancelled
	stream, err := io.ReadAll(res.Body)
	if want := `"message":"Indexing (25%)","progress":1,"progressToken":"p"`; err != nil || !bytes.Contains(stream, []byte(want)) {
		t.Errorf("the stream is %s (%v), want %s", stream, err, want)
	}
}

func TestStdioDropsTheReplyToACancelledCall(t *testing.T) {
	arrived := make(chan struct{})
	s := newTestServer(t, func(ctx context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		if _, search := req.Question.(query.Search); search {
			close(arrived)
			<-ctx.Done()
		}
		return emptyAnswer(req)
	})
	in, client := io.Pipe()
	go func() {
		_, _ = io.WriteString(client, initializeRequest+"\n"+toolCall(7, "searchJavaTypes", `{"name":"A"}`)+"\n")
		<-arrived
		_, _ = io.WriteString(client, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}`+"\n"+toolCall(8, "getOverview", `{}`)+"\n")
		_ = client.Close()
	}()
	var out bytes.Buffer
	fixture.Check(t, s.ServeStdio(t.Context(), in, &out))
	if strings.Contains(out.String(), `"id":7`) || !strings.Contains(out.String(), `"id":8`) {
		t.Errorf("the replies are:\n%s", &out)
	}
}

// endOfInput closes its channel when it is read.
type endOfInput chan struct{}

func (e endOfInput) Read([]byte) (int, error) {
	close(e)
	return 0, io.EOF
}

func TestStdioAnswersWhatCameBeforeTheEndOfInput(t *testing.T) {
	const calls = 12 // more than mcp-go's own number of workers
	ended, arrived, release := make(endOfInput), make(chan struct{}, calls), make(chan struct{})
	s := newTestServer(t, func(ctx context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		if _, search := req.Question.(query.Search); search {
			arrived <- struct{}{}
			<-release
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return emptyAnswer(req)
	})
	go func() {
		<-ended
		for range calls {
			<-arrived
		}
		close(release)
	}()
	input := "\ufeff" + initializeRequest + "\r\n\n" + strings.Repeat("x", 3*maxRequestBytes) + "\nnot json\n"
	for id := 1; id <= calls; id++ {
		input += toolCall(id, "searchJavaTypes", `{"name":"A"}`) + "\n"
	}
	var out bytes.Buffer
	fixture.Check(t, s.ServeStdio(t.Context(), io.MultiReader(strings.NewReader(input), ended), &out))
	for part, want := range map[string]int{"instructions": 1, "exceeds": 1, "Parse error": 1, "No Java types": calls, "\n": calls + 3} {
		if got := strings.Count(out.String(), part); got != want {
			t.Errorf("%q comes %d times, want %d, in:\n%s", part, got, want, &out)
		}
	}
}
