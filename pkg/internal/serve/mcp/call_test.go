package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/web"
)

// The tests of this package script the service, to get huge, slow and failing
// answers on demand. Those of pkg/cli run the tools on real projects.

// A scripted service returns whole answers, which Ask pages.
type scripted func(context.Context, query.Request, notice.Reporter) (query.Answer, error)

func (f scripted) Ask(ctx context.Context, req query.Request, progress notice.Reporter) (query.Answer, error) {
	answer, err := f(ctx, req, progress)
	if err != nil {
		return nil, err
	}
	return query.Finish(answer, req.Offset, req.Limit), nil
}

func emptyAnswer(req query.Request) (query.Answer, error) {
	return req.DecodeAnswer([]byte(`{"complete": true}`))
}

func newTestServer(t *testing.T, service scripted, roots ...string) *Server {
	t.Helper()
	if roots == nil {
		roots = []string{realTempDir(t)}
	}
	config := Config{Version: "1.0.0", ScanTimeout: DefaultScanTimeout, QueryTimeout: DefaultQueryTimeout}
	for _, root := range roots {
		config.Projects = append(config.Projects, web.Project{Root: root, Service: service})
	}
	s := New(config)
	t.Cleanup(s.Close)
	return s
}

func realTempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Check(t, err)
	return dir
}

func runJSON(t *testing.T, s *Server, tool, arguments string) Result {
	t.Helper()
	var parsed map[string]any
	fixture.Check(t, json.Unmarshal([]byte(arguments), &parsed))
	return s.Run(t.Context(), tool, parsed)
}

func TestArgumentsBecomeQuestions(t *testing.T) {
	var got query.Request
	s := newTestServer(t, func(_ context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		got = req
		return emptyAnswer(req)
	})
	root := s.config.Projects[0].Root
	fitted := query.Options{Limit: rowsToFit}
	for _, tc := range []struct {
		tool, arguments string
		question        query.Question
		options         query.Options
	}{
		{"searchJavaTypes", `{"name": "O", "matchMode": "fuzzy", "limit": "5", "offset": 2.0, "wait": "true"}`,
			query.Search{Name: "O", Fuzzy: true}, query.Options{Limit: 5, Offset: 2, Wait: true}},
		{"getSourceCodeByFQN", `{"fullyQualifiedName": "a.B", "methodNames": "[\"f\", \"g\"]", "limit": null}`,
			query.Source{Type: "a.B", Methods: []string{"f", "g"}}, fitted},
		{"traceCalls", `{"symbol": "A#f", "to": "", "exclude": ["a.b"], "excludeTests": true}`,
			query.Calls{Symbol: "A#f", Direction: query.Callers, Walk: query.Walk{Depth: 1, Scope: "project", ExcludeTests: true, Exclude: []string{"a.b"}}}, fitted},
		{"traceCalls", `{"symbol": "A#f", "direction": "callees", "depth": 0, "scope": "all", "wide": true}`,
			query.Calls{Symbol: "A#f", Direction: query.Callees, Walk: query.Walk{Scope: "all", Wide: true}}, fitted},
		{"traceCalls", `{"from": "A", "to": "B"}`, query.Path{From: "A", To: "B", Walk: query.Walk{Scope: "project"}}, fitted},
		{"analyzeImpact", `{"symbols": "A#f(int, long), B"}`, query.Impact{Symbols: []string{"A#f(int, long)", "B"}}, fitted},
		{"previewRename", `{"symbol": "A", "newName": "B"}`, query.Rename{Symbol: "A", NewName: "B"}, fitted},
		{"checkProject", `{"baseline": "b.txt", "format": "sarif", "limit": 1}`, query.Check{Baseline: filepath.Join(root, "b.txt")}, query.Options{}},
		{"analyzeCallGraph", `{"command": "callees", "keyword": "A:f(", "inputDir": "out", "maxJars": "3", "threads": 1}`,
			query.Related{MethodFilter: query.MethodFilter{Keyword: "A#f("}, Direction: query.Callees},
			query.Options{Limit: rowsToFit, View: query.View{Classes: []string{filepath.Join(root, "out")}, MaxJars: 3, Threads: 1}}},
		{"analyzeCallGraph", `{"command": "clean-all"}`, query.Clean{All: true}, fitted},
	} {
		runJSON(t, s, tc.tool, tc.arguments)
		if got.Patience <= 0 || got.Patience >= replyWithin {
			t.Errorf("%s waits %s for a compile", tc.tool, got.Patience)
		}
		got.Patience = 0
		if diff := cmp.Diff(query.Request{Question: tc.question, Options: tc.options}, got, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", tc.tool, tc.arguments, diff)
		}
	}
	for _, tool := range s.Tools() {
		if result := runJSON(t, s, tool.Name, tool.Example); result.IsError {
			t.Errorf("the example of %s: %s", tool.Name, result.Text)
		}
	}
}

func TestABaselineStaysInTheProject(t *testing.T) {
	var asked string
	s := newTestServer(t, func(_ context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		asked = req.Question.(query.Check).Baseline
		return emptyAnswer(req)
	})
	root, outside := s.config.Projects[0].Root, fixture.Unpack(t, "-- b.txt --\n-- inner/b.txt --\n")
	fixture.Check(t, os.Symlink(filepath.Join(outside, "b.txt"), filepath.Join(root, "file")))
	fixture.Check(t, os.Symlink(filepath.Join(outside, "inner"), filepath.Join(root, "folder")))
	for name, want := range map[string]string{
		"new/b.txt":                     filepath.Join(root, "new", "b.txt"),
		root + "/folder/../b.txt":       filepath.Join(root, "b.txt"),
		"../b.txt":                      "",
		filepath.Join(outside, "b.txt"): "",
		"file":                          "",
		"folder/b.txt":                  "",
		"folder/new/b.txt":              "",
	} {
		asked = ""
		result := s.Run(t.Context(), "checkProject", map[string]any{"baseline": name, "updateBaseline": true})
		if asked != want || result.IsError != (want == "") {
			t.Errorf("%s: asked for %q, want %q; got %+v", name, asked, want, result)
		}
	}
}

func TestOutcomesReadDifferently(t *testing.T) {
	s := newTestServer(t, func(_ context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		switch req.Question.(query.Search).Name {
		case "unknown":
			return nil, notice.Bad("unknown-name", "no type X", "Search for it.")
		case "failed":
			return nil, notice.Failed("no-java", "no Java", "Install one.")
		case "panic":
			panic("oops")
		case "incomplete":
			return &query.SearchAnswer{Outcome: query.Outcome{Notes: []notice.Note{{Code: "bad-jar", Message: "a.jar is corrupt."}}}}, nil
		}
		return &query.SearchAnswer{Query: "none", Outcome: query.Outcome{Complete: true}}, nil
	})
	for _, tc := range []struct {
		tool, arguments, want string
		isError               bool
	}{
		{"searchJavaTypes", `{"name": "none"}`, `^No Java types found matching "none"\.\n$`, false},
		{"searchJavaTypes", `{"name": "incomplete"}`, `(?s)Incomplete: .*Note \(bad-jar\): a.jar is corrupt`, false},
		{"searchJavaTypes", `{"name": "unknown"}`, `^Unknown name .*no type X.\nSearch for it`, true},
		{"searchJavaTypes", `{"name": "failed"}`, `^Failed \(no-java\)`, true},
		{"searchJavaTypes", `{"name": "panic"}`, `^Failed \(internal\).*oops`, true},
		{"searchJavaTypes", `{}`, `^Bad request .* name is empty`, true},
		{"describeSymbol", `{}`, `^Bad request .* needs the argument "symbol"`, true},
		{"searchJavaTypes", `{"name": "A", "query": "A"}`, `no argument "query". Candidates: name, member`, true},
		{"searchJavaTypes", `{"name": "A", "limit": -1}`, `whole number`, true},
		{"searchJavaTypes", `{"name": "A", "limit": "NaN"}`, `whole number`, true},
		{"searchJavaTypes", `{"name": ["A"]}`, `Give a string`, true},
		{"traceCalls", `{"from": "A"}`, `end of the path is empty`, true},
		{"checkProject", `{"baseline": "../b.txt"}`, `outside the project`, true},
		{"analyzeCallGraph", `{"command": "draw"}`, `^{"ok":false,"error":true,"reason":"usage","action":"Give one of: scan, .*"detail":`, true},
	} {
		got := runJSON(t, s, tc.tool, tc.arguments)
		if got.IsError != tc.isError || !regexp.MustCompile(tc.want).MatchString(got.Text) {
			t.Errorf("%s %s gives %+v, want %s", tc.tool, tc.arguments, got, tc.want)
		}
	}
}

func TestFollowingOffsetsYieldsEveryRowWithinTheBudget(t *testing.T) {
	const rows = 2500
	s := newTestServer(t, func(_ context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		calls := &query.CallsAnswer{Direction: query.Callers, Targets: []string{"T#t()"}}
		related := &query.RelatedAnswer{Nodes: []query.Relation{{Method: "T#t()"}}}
		var code strings.Builder
		for i := range rows {
			id := fmt.Sprintf("订单.Row%d#<init>()", i)
			calls.Calls = append(calls.Calls, query.Call{Caller: id, Callee: "T#t()", Depth: 1})
			related.Nodes[0].Related = append(related.Nodes[0].Related, id)
			code.WriteString(id + "\n")
		}
		for range 50 {
			calls.Notes = append(calls.Notes, notice.Note{Code: "long", Message: strings.Repeat("é", 2000)})
		}
		switch req.Question.(type) {
		case query.Calls:
			return calls, nil
		case query.Related:
			return related, nil
		case query.Source:
			return &query.SourceAnswer{Code: code.String()}, nil
		case query.Describe:
			return &query.DescribeAnswer{Doc: code.String()}, nil
		}
		return emptyAnswer(req)
	})
	row, next := regexp.MustCompile(`Row(\d+).<init>`), regexp.MustCompile(`Left out: \d+ more .* offset=(\d+)[^\n]*\n?$`)
	for _, tc := range []struct {
		tool, arguments string
		budget          int
	}{
		{"traceCalls", `"symbol": "T"`, 8000},
		{"analyzeCallGraph", `"command": "callers"`, 8000},
		{"getSourceCodeByFQN", `"fullyQualifiedName": "T"`, 24000},
	} {
		seen := 0
		for offset := "0"; offset != ""; {
			text := runJSON(t, s, tc.tool, `{`+tc.arguments+`, "offset": "`+offset+`"}`).Text
			if tc.tool == "analyzeCallGraph" && !json.Valid([]byte(text)) {
				t.Fatalf("not JSON: %s", text)
			}
			for _, match := range row.FindAllStringSubmatch(text, -1) {
				if match[1] != strconv.Itoa(seen) {
					t.Fatalf("%s: row %s comes where %d should", tc.tool, match[1], seen)
				}
				seen++
			}
			offset = ""
			if match := next.FindStringSubmatch(text); match != nil {
				offset = match[1]
			}
			if len(text) > tc.budget || offset != "" && len(text) < tc.budget-100 {
				t.Fatalf("%s: a page has %d bytes", tc.tool, len(text))
			}
		}
		whole := runJSON(t, s, tc.tool, `{`+tc.arguments+`, "limit": 9999}`).Text
		if all := len(row.FindAllString(whole, -1)); seen != rows || all != rows {
			t.Errorf("%s: the pages hold %d rows, and a high limit gives %d", tc.tool, seen, all)
		}
	}
	if text := runJSON(t, s, "describeSymbol", `{"symbol": "T"}`).Text; len(text) > 8000 || !strings.Contains(text, "Left out: the rest") {
		t.Errorf("one long row gives %d bytes, ending %q", len(text), text[len(text)-200:])
	}
}

func TestLateWorkGoesOnAndIsNeverPassedOffAsFresh(t *testing.T) {
	release := make(chan struct{})
	var quick atomic.Bool
	var asked atomic.Int32
	s := newTestServer(t, func(ctx context.Context, _ query.Request, _ notice.Reporter) (query.Answer, error) {
		answer := &query.SourceAnswer{Code: "fresh", Outcome: query.Outcome{Complete: true}}
		if quick.Load() {
			return answer, nil
		}
		var released <-chan struct{}
		if asked.Add(1) == 1 {
			released, answer.Code = release, "first"
		}
		select {
		case <-released:
			return answer, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	})
	s.replyWithin = 200 * time.Millisecond
	ask := func(want ...string) {
		t.Helper()
		got := runJSON(t, s, "getSourceCodeByFQN", `{"fullyQualifiedName": "T"}`)
		for _, part := range want {
			if got.IsError || !strings.Contains(got.Text, part) {
				t.Fatalf("got %+v, want %q", got, part)
			}
		}
	}
	ask("still-running")
	ask("still-running")
	close(release)
	s.working.Wait() // the repeat's work was cancelled, and the first's was not
	ask("first", "Incomplete", "asked-earlier")

	ask("still-running")
	quick.Store(true)
	s.replyWithin = replyWithin
	ask("fresh")
	s.working.Wait()
}

func TestScanAndQueryHaveTheirOwnTimeouts(t *testing.T) {
	allowed := map[string]time.Duration{}
	s := newTestServer(t, func(ctx context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		allowed[req.Name()] = 0
		if deadline, ok := ctx.Deadline(); ok {
			allowed[req.Name()] = time.Until(deadline).Round(time.Minute)
		}
		if q, ok := req.Question.(query.Methods); ok && q.Keyword == "slow" {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return emptyAnswer(req)
	})
	runJSON(t, s, "analyzeCallGraph", `{"command": "list"}`)
	if allowed["scan"] != 10*time.Minute || allowed["methods"] != time.Minute {
		t.Errorf("by default: %v", allowed)
	}
	got := runJSON(t, s, "analyzeCallGraph", `{"command": "list", "keyword": "slow", "scanTimeout": 0, "queryTimeout": "1"}`)
	if allowed["scan"] != 0 || !got.IsError || !strings.Contains(got.Text, "queryTimeout of 1 s") {
		t.Errorf("%v, %+v", allowed, got)
	}
}

func TestACallNamesOneOfSeveralProjects(t *testing.T) {
	dir := realTempDir(t)
	roots := []string{filepath.Join(dir, "shop"), filepath.Join(dir, "shop", "tools"), filepath.Join(dir, "old", "tools")}
	for _, root := range roots {
		fixture.Check(t, os.MkdirAll(root, 0o755))
	}
	s := newTestServer(t, nil, roots...)
	for name, want := range map[string]string{
		"shop": roots[0], roots[1]: roots[1], filepath.Join(roots[0], "src", "A.java"): roots[0], "tools": "", "": "", dir: "",
	} {
		if p, err := s.config.Projects.Find(name); p.Root != want || (err != nil) != (want == "") {
			t.Errorf("project %q is %q (%v), want %q", name, p.Root, err, want)
		}
	}
}
