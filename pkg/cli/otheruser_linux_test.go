package cli

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestServeActsOnlyForItsOwnUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can start a client as another user")
	}
	const self, other = 0, 54321
	project := tinyProject(t, "")
	classes := tinyClasses(t, project)
	open := strings.TrimSuffix(serve(t, project, "--classes", classes), "/mcp")
	locked := strings.TrimSuffix(serve(t, project, "--classes", classes, "--token", "made-up"), "/mcp")
	cookie := "jatlas-" + open[strings.LastIndex(open, ":")+1:] + "="
	initialize := []string{"--json", `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}}`}
	for _, tc := range []struct {
		user      uint32
		url, want string
		args      []string
	}{
		{self, open + "/mcp", "200", initialize},
		{self, open + "/ui/projects", "200", nil},
		{self, strings.Replace(open, "127.0.0.1", "[::ffff:127.0.0.1]", 1) + "/ui/projects", "200", nil},
		{other, open + "/health", "200", nil},
		{other, open + "/mcp", "401", initialize},
		{other, open + "/ui/projects", "401", nil},
		{other, open + "/ui/projects?token=", "401", []string{"--cookie", cookie, "--header", "Authorization: Bearer "}},
		{other, locked + "/ui/projects", "401", nil},
		{other, locked + "/mcp", "200", append([]string{"--oauth2-bearer", "made-up"}, initialize...)},
	} {
		curl := exec.CommandContext(t.Context(), "curl", append(tc.args, "--silent", "--output", os.DevNull, "--write-out", "%{http_code}", tc.url)...)
		curl.Dir, curl.Env = "/", []string{}
		curl.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: tc.user, Gid: tc.user}}
		if got := strings.TrimSpace(fixture.Output(t, curl)); got != tc.want {
			t.Errorf("user %d at %s with %q: got %s, want %s", tc.user, tc.url, tc.args, got, tc.want)
		}
	}
}
