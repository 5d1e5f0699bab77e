package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// buildWithTrialQuestion builds jatlas with the one file and the one line of
// the walk-through in docs/architecture.md.
func buildWithTrialQuestion(t *testing.T) string {
	page, err := os.ReadFile(filepath.Join(fixture.Repo(), "docs", "architecture.md"))
	fixture.Check(t, err)
	steps := regexp.MustCompile("(?s)## Add a question.*?here `(.*?)`.*?```go\n(.*?)```.*?Add the line `(.*?)` to the list in `(.*?)`").FindStringSubmatch(string(page))
	if steps == nil {
		t.Fatal("the walk-through has no file and line to add")
	}
	file, code, line, listFile := steps[1], steps[2], steps[3], steps[4]
	folder, scratch := filepath.Join(fixture.Repo(), "pkg", "internal", "query"), t.TempDir()
	list, err := os.ReadFile(filepath.Join(folder, listFile))
	fixture.Check(t, err)
	fixture.Write(t, scratch, file, code)
	fixture.Write(t, scratch, listFile, strings.Replace(string(list), "[]Registration{\n", "[]Registration{\n"+line+"\n", 1))
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		filepath.Join(folder, file): filepath.Join(scratch, file), filepath.Join(folder, listFile): filepath.Join(scratch, listFile),
	}})
	fixture.Check(t, err)
	fixture.Write(t, scratch, "overlay.json", string(overlay))
	binary := filepath.Join(scratch, "jatlas.exe")
	fixture.Run(t, fixture.Repo(), "go", "build", "-overlay", filepath.Join(scratch, "overlay.json"), "-o", binary, "./cmd/jatlas")
	return binary
}

func TestTheWalkThroughAddsAQuestion(t *testing.T) {
	binary, shop, home := buildWithTrialQuestion(t), fixture.Shop(t), t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, append(append(args, "--no-daemon"), shop.Flags()...)...)
		cmd.Env = append(os.Environ(), "JATLAS_HOME="+home, "JAVA_HOME="+fixture.JDK(t, "17"))
		return cmd
	}
	expectRows := func(frontEnd, text string) {
		t.Helper()
		if !strings.Contains(text, "shop.OrderService has ") || strings.Contains(text, "shop.Inventory has ") {
			t.Errorf("%s gives:\n%s", frontEnd, text)
		}
	}
	expectRows("the command", fixture.Output(t, command("sizes", "shop.Order", "--at-least", "2")))

	stdio := command("mcp")
	stdio.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"listSizes","arguments":{"prefix":"shop.Order","atLeast":2}}}`)
	expectRows("the tool", fixture.Output(t, stdio))

	serve := command("serve", "--json", "--port", "0")
	out, err := serve.StdoutPipe()
	fixture.Check(t, err)
	fixture.Check(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() }) // the end of the test's context kills it
	var listening serving
	fixture.Check(t, json.NewDecoder(out).Decode(&listening))
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, listening.URL+"/ui/tools?tool=listSizes&arg.prefix=shop.Order", nil)
	fixture.Check(t, err)
	request.Header.Set("Jatlas-Panel", "1")
	response, err := http.DefaultClient.Do(request)
	fixture.Check(t, err)
	defer response.Body.Close()
	form, err := io.ReadAll(response.Body)
	fixture.Check(t, err)
	expectRows("the panel", string(form))
	if !strings.Contains(string(form), `name="arg.atLeast"`) {
		t.Error("the form has no field for atLeast")
	}
}
