package panel

import (
	"encoding/json"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"jatlas/pkg/internal/fixture"
)

// A codeServer is a real code-server with the extension installed.
type codeServer struct {
	url      string
	settings string // the user's settings file
}

// packageExtension does what "task vsix" does, in a copy of cmd/vscode.
func packageExtension(t *testing.T) string {
	dir, from := t.TempDir(), filepath.Join(fixture.Repo(), "cmd", "vscode")
	for name := range strings.Lines(fixture.Run(t, from, "git", "ls-files", "--cached", "--others", "--exclude-standard")) {
		text, err := os.ReadFile(filepath.Join(from, strings.TrimSpace(name)))
		fixture.Check(t, err)
		fixture.Write(t, dir, strings.TrimSpace(name), string(text))
	}
	fixture.Output(t, fixture.Node(t, dir, "npm", "ci", "--ignore-scripts"))
	fixture.Output(t, fixture.Node(t, dir, "npm", "run", "package", "--", "--out", "jatlas.vsix"))
	return filepath.Join(dir, "jatlas.vsix")
}

func startCodeServer(t *testing.T, vsix string) codeServer {
	prefix, dir := fixture.Conda(t, "code-server=4.114.0"), t.TempDir()
	// The package's launcher is a shell script, which passes no signal on.
	bin, entry := filepath.Join(prefix, "bin"), filepath.Join(prefix, "share", "code-server", "out", "node", "entry.js")
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, "node"), append([]string{entry, "--config", filepath.Join(dir, "config.yaml"),
			"--user-data-dir", filepath.Join(dir, "data"), "--extensions-dir", filepath.Join(dir, "extensions")}, args...)...)
		cmd.Env = append(os.Environ(), "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"), "EXTENSIONS_GALLERY={}",
			"XDG_DATA_HOME="+dir, "JATLAS_HOME="+fixture.SharedHome(t), "JATLAS_TOKEN="+token, "CI=true",
			"JAVA_HOME="+fixture.JDK(t, "17"), "JDTLS_HOME="+fixture.JDTLS(t))
		return cmd
	}
	fixture.Output(t, command("--install-extension", vsix))

	cmd := command("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust")
	log, err := os.Create(filepath.Join(dir, "log"))
	fixture.Check(t, err)
	cmd.Stdout, cmd.Stderr = log, log
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		_ = log.Close()
	})
	server := codeServer{settings: filepath.Join(dir, "data", "Machine", "settings.json")}
	if !eventually(func() bool {
		text, _ := os.ReadFile(log.Name())
		server.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(string(text))
		return server.url != ""
	}) {
		t.Fatal("code-server did not start")
	}
	return server
}

func (s codeServer) configure(t *testing.T, binary string, port int, theme string) {
	text, _ := json.Marshal(map[string]any{
		"jatlas.path": binary, "jatlas.port": port, "workbench.colorTheme": theme, "workbench.startupEditor": "none",
		"chat.disableAIFeatures": true, "workbench.secondarySideBar.defaultVisibility": "hidden", "git.enabled": false,
	})
	fixture.Write(t, filepath.Dir(s.settings), filepath.Base(s.settings), string(text))
}

func freePort(t *testing.T) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Check(t, err)
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

func listening(port int) bool {
	c, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err == nil {
		_ = c.Close()
	}
	return err == nil
}

// command runs a command from the palette.
func (b *tab) command(title string) {
	b.t.Helper()
	b.press(kb.F1)
	b.see(".quick-input-widget input", "")
	b.press(title)
	b.click(".quick-input-list .monaco-list-row", title)
}

func TestExtensionInCodeServer(t *testing.T) {
	if !fixture.Long() {
		t.Skip("runs with JATLAS_TEST_LONG=1")
	}
	shop, plain := fixture.Shop(t), fixture.Sample(t, "plain")
	binary, port := fixture.Binary(t), freePort(t)
	workspace, _ := json.Marshal(map[string]any{"folders": []map[string]string{{"path": shop.Dir}, {"path": plain}}})
	dir := fixture.Unpack(t, "-- two.code-workspace --\n"+string(workspace))
	editor := startCodeServer(t, packageExtension(t))
	missing := filepath.Join(dir, "missing")
	editor.configure(t, missing, port, "Default Dark Modern")

	b := openTab(t)
	b.open(editor.url + "?workspace=" + url.QueryEscape(filepath.Join(dir, "two.code-workspace")))
	b.click(".activitybar [aria-label^='jatlas']", "")
	b.see("body", "go install ./cmd/jatlas")
	b.shoot("vscode-no-binary")

	t.Log("it starts the binary for both folders")
	editor.configure(t, binary, port, "Default Dark Modern")
	b.see("body.vscode-dark #map #modules", "uses core")
	b.click(".statusbar-item", "jatlas")
	b.see("#status h1", "shop")
	b.click(".switcher summary", "")
	b.click(".switcher a", plain)
	b.see("#status h1", "plain")

	t.Log("it ends its own server, and attaches to a running one with no binary")
	running, err := url.Parse(serveBinary(t, shop.Flags()...))
	fixture.Check(t, err)
	attached, _ := strconv.Atoi(running.Port())
	editor.configure(t, missing, attached, "Default Dark Modern")
	if !eventually(func() bool { return !listening(port) }) {
		t.Error("the server that the extension started is still running")
	}
	b.see("[role=alert]", "does not serve")
	b.click(".top nav [title=Status]", "")
	b.click("#status button", "Scan")
	b.see("#index .state", "Ready")
	b.shoot("vscode-status")

	t.Log("a click opens the file at the line")
	b.click(".top nav [title='Call graph']", "")
	b.click("input[name=symbol]", "")
	b.press("OrderRepository#save", kb.Enter)
	b.click(".branch .place", "OrderService.java:31")
	b.see(".tab.active", "OrderService.java")
	b.see(".statusbar-item", "Ln 31,")

	t.Log("Show Callers asks about the method around the cursor")
	b.command("jatlas: Show Callers")
	b.see("#callers .branch.root", "OrderService#place")
	b.see("#callers .branch", "POST /orders")
	b.shoot("vscode-sidebar")

	t.Log("the tab shows the picture, in the editor's theme")
	b.command("jatlas: Open in an Editor Tab")
	b.see("body.in-editor .node.root", "place(Order)")
	b.shoot("vscode-tab-dark")
	editor.configure(t, missing, attached, "Default Light Modern")
	b.until("findAll('body.in-editor.vscode-light').some(body => getComputedStyle(body).backgroundColor === 'rgb(255, 255, 255)')")
	b.shoot("vscode-tab-light")

	t.Log("the Map leads to a route's SQL, and that to the editor")
	b.command("jatlas: Show the Map")
	b.click("body.in-editor a.route[title*='#create']", "")
	b.click("body.in-editor .node.table a", "ledger")
	b.see("body.in-editor .sql", "insert into ledger")
	b.shoot("vscode-map")
	b.click("body.in-editor .chain .place", "Ledger.java:20")
	b.see(".tab.active", "Ledger.java")
	b.command("jatlas: Show Flow")
	b.see("#flow h1", "Ledger#onPlaced")
}
