package panel

import (
	"encoding/json"
	"fmt"

	"jatlas/pkg/internal/query"
)

// A clientEntry connects one MCP client to this server.
type clientEntry struct {
	Client string
	Where  string
	Text   string
}

// clientEntries never holds the token itself, which a page should not show.
func clientEntries(options Options, project string, defaults query.Options) []clientEntry {
	url := options.URL + "/mcp"
	claude := "claude mcp add --transport http jatlas " + url
	codex := fmt.Sprintf("[mcp_servers.jatlas]\nurl = %q", url)
	server := func(fields map[string]any) map[string]any {
		if options.NeedsToken {
			fields["headers"] = map[string]string{"Authorization": "Bearer ${env:JATLAS_TOKEN}"}
		}
		return fields
	}
	if options.NeedsToken {
		claude += ` --header "Authorization: Bearer $JATLAS_TOKEN"`
		codex += "\nbearer_token_env_var = \"JATLAS_TOKEN\""
	}
	inJSON := func(key string, fields map[string]any) string {
		text, _ := json.MarshalIndent(map[string]any{key: map[string]any{"jatlas": fields}}, "", "  ")
		return string(text)
	}
	return []clientEntry{
		{"Claude Code", "Run in a terminal", claude},
		{"Cursor", ".cursor/mcp.json", inJSON("mcpServers", server(map[string]any{"url": url}))},
		{"VS Code", ".vscode/mcp.json", inJSON("servers", server(map[string]any{"type": "http", "url": url}))},
		{"Codex", "~/.codex/config.toml", codex},
		{"Claude Desktop", "claude_desktop_config.json", inJSON("mcpServers", map[string]any{"command": "jatlas", "args": stdioArgs(project, defaults)})},
	}
}

// stdioArgs start a server of the same code as this one, and so one that runs
// no build if this one runs none.
func stdioArgs(project string, defaults query.Options) []string {
	args := []string{"mcp", project}
	for _, path := range defaults.View.Classes {
		args = append(args, "--classes", path)
	}
	for _, path := range defaults.View.Classpath {
		args = append(args, "--classpath", path)
	}
	if defaults.Offline {
		args = append(args, "--offline")
	}
	return args
}
