package mcp

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

var update = flag.Bool("update", false, "rewrite docs/mcp-tools.md from the declarations")

const referenceHead = "# MCP tools\n\n" +
	"This page is generated from the tools' declarations by `go test ./pkg/internal/serve/mcp -run Reference -update`.\n" +
	"[mcp.md](mcp.md) has the client entries and the form of results. A read-only tool changes nothing of yours, but\n" +
	"may run the build of a [trusted](mcp.md#who-may-run-the-build) project on a private copy. The others are marked destructive.\n"

func TestReferenceMatchesTheDeclarations(t *testing.T) {
	const commonArgs = 3
	tools := newTestServer(t, nil, "a", "b").Tools()
	var b strings.Builder
	b.WriteString(referenceHead + "\n| Tool | Use | Read-only |\n|---|---|---|\n")
	for _, tool := range tools {
		fmt.Fprintf(&b, "| [`%s`](#%s) | %s | %s |\n", tool.Name, strings.ToLower(tool.Name), tool.Title, map[bool]string{false: "yes", true: "no"}[tool.Writes || tool.RunsCode])
	}
	b.WriteString("\nEvery tool takes these arguments. `project` is offered when several projects are served.\n")
	writeArgs(&b, tools[0].Args[len(tools[0].Args)-commonArgs:])
	for _, tool := range tools {
		fmt.Fprintf(&b, "\n## %s\n\n%s\n", tool.Name, tool.Description)
		writeArgs(&b, tool.Args[:len(tool.Args)-commonArgs])
		fmt.Fprintf(&b, "\n```json\n%s\n```\n", tool.Example)
	}

	if *update {
		fixture.Write(t, fixture.Repo(), "docs/mcp-tools.md", b.String())
	}
	saved, err := os.ReadFile(filepath.Join(fixture.Repo(), "docs", "mcp-tools.md"))
	fixture.Check(t, err)
	if diff := cmp.Diff(string(saved), b.String()); diff != "" {
		t.Errorf("docs/mcp-tools.md is out of date; run this test with -update (-saved +declared):\n%s", diff)
	}
}

// An agent reads the list at the start of every conversation.
func TestTheToolListIsSmall(t *testing.T) {
	const mostBytes = 12_000
	s := newTestServer(t, func(_ context.Context, req query.Request, _ notice.Reporter) (query.Answer, error) {
		return emptyAnswer(req)
	})
	list, err := json.Marshal(s.mcp.HandleMessage(t.Context(), []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)))
	fixture.Check(t, err)
	t.Logf("%d bytes", len(list))
	if len(list) > mostBytes || !strings.Contains(string(list), "traceCalls") {
		t.Errorf("the list has %d bytes, and may have %d. Shorten descriptions and briefs:\n%s", len(list), mostBytes, list)
	}
}

func writeArgs(b *strings.Builder, args []query.Argument) {
	b.WriteString("\n| Argument | Type | Meaning |\n|---|---|---|\n")
	for _, arg := range args {
		kind := string(arg.Type)
		if arg.Enum != nil {
			kind = "`" + strings.Join(arg.Enum, "`, `") + "`"
		}
		if arg.Required {
			kind += "; required"
		}
		if arg.Default != nil {
			kind += fmt.Sprintf("; default `%v`", arg.Default)
		}
		fmt.Fprintf(b, "| `%s` | %s | %s |\n", arg.Name, kind, arg.Meaning())
	}
}
