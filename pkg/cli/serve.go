package cli

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
	"jatlas/pkg/internal/serve/daemon"
	"jatlas/pkg/internal/serve/mcp"
	"jatlas/pkg/internal/serve/panel"
	"jatlas/pkg/internal/serve/web"
)

func (a *app) serveCommand() *cobra.Command {
	var opts web.Options
	cmd := &cobra.Command{
		Use:   "serve [DIR]...",
		Short: "Serve MCP over HTTP, and the panel",
		Long: `Serve MCP over Streamable HTTP at /mcp, and the panel at /ui/, for the project
around here or for each DIR. This client entry works as it stands:

  {"mcpServers": {"jatlas": {"url": "http://localhost:38765/mcp"}}}

With no token, it answers only you and root. --timeout bounds the work of each call.`,
		Example: `  jatlas serve
  jatlas serve --port 40000 ~/src/shop ~/src/billing
  JATLAS_TOKEN=$(openssl rand -hex 32) jatlas serve --host 0.0.0.0`,
	}
	flags := cmd.Flags()
	flags.IntVar(&opts.Port, "port", web.DefaultPort, "listen on port `N`; 0 picks a free one")
	flags.StringVar(&opts.Host, "host", "127.0.0.1", "listen on this `ADDRESS`; one beyond loopback needs a token")
	flags.StringVar(&opts.Token, "token", "", "require this bearer `TOKEN` (default: JATLAS_TOKEN, which other users cannot see)")
	flags.StringSliceVar(&opts.AllowHosts, "allow-host", nil, "also answer requests for this host `NAME` (repeatable)")
	config := serverFlags(cmd)
	return a.command(cmd, func(ctx context.Context, dirs []string) error {
		opts.Token = cmp.Or(opts.Token, os.Getenv("JATLAS_TOKEN"))
		notice.Learn(opts.Token)
		return a.withServer(*config, dirs, func(server *mcp.Server) error {
			listener, err := web.Listen(opts)
			if err != nil {
				return err
			}
			a.announce(server, listener.URL)
			return server.Serve(ctx, listener, panel.New(ctx, server, panel.Options{URL: listener.URL, NeedsToken: opts.Token != ""}))
		})
	})
}

// A serving is what "serve --json" prints once it listens.
type serving struct {
	URL      string   `json:"url"`
	Projects []string `json:"projects"`
	query.Outcome
}

func (a *app) announce(server *mcp.Server, url string) {
	s := serving{URL: url, Outcome: query.Outcome{Complete: true, Notes: []notice.Note{}}}
	for _, p := range server.Config().Projects {
		s.Projects = append(s.Projects, p.Root)
		a.printStderr("Project  %s", p.Root)
	}
	a.printStderr("MCP      %s/mcp\nPanel    %s%s", url, url, web.MapPath)
	if a.json {
		_ = a.write(toJSON(s))
	}
}

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp [DIR]...",
		Short: "Serve MCP over stdio",
		Long: `Serve MCP on stdin and stdout, for each DIR. With none, it serves the projects
that the client has open, or else the one around here. An MCP client starts this
command. --timeout bounds the work of each call.

Naming a DIR lets its build run. With none, the build runs only once you have
agreed in the client, or have run "jatlas scan" in the project.`,
		Example: `  claude mcp add jatlas -- jatlas mcp "$PWD"
  jatlas mcp ~/src/shop ~/src/billing`,
	}
	config := serverFlags(cmd)
	return a.command(cmd, func(ctx context.Context, dirs []string) error {
		a.json = false // stdout is the protocol's
		if len(dirs) == 0 && a.project == "" {
			var err error
			if config.Trusted, err = trustTest(); err != nil {
				return err
			}
		}
		return a.withServer(*config, dirs, func(server *mcp.Server) error { return server.ServeStdio(ctx, a.stdin, a.stdout) })
	})
}

func serverFlags(cmd *cobra.Command) *mcp.Config {
	config := new(mcp.Config)
	cmd.Flags().DurationVar(&config.ScanTimeout, "scan-timeout", mcp.DefaultScanTimeout, "the `DURATION` of analyzeCallGraph's scanTimeout, where a call gives none")
	cmd.Flags().DurationVar(&config.QueryTimeout, "query-timeout", mcp.DefaultQueryTimeout, "the `DURATION` of its queryTimeout")
	return config
}

// withServer runs serve with a server of the projects in dirs and --project.
func (a *app) withServer(config mcp.Config, dirs []string, serve func(*mcp.Server) error) error {
	if a.project != "" || len(dirs) == 0 {
		dirs = append([]string{a.project}, dirs...)
	}
	if len(dirs) > 1 && len(a.classes)+len(a.classpath) > 0 {
		return notice.Bad("usage", "--classes and --classpath describe one project, and several are named", "Serve that project alone.")
	}
	if min(config.ScanTimeout, config.QueryTimeout) < 0 {
		return notice.Bad("usage", "a timeout is negative", "Give a duration such as 90s, or 0 for none.")
	}
	config.Version, config.Timeout, config.Log = currentVersion(), a.timeout, slog.New(slog.NewTextHandler(notice.NewRedactor(a.stderr), nil))
	projects := &openProjects{app: a, clients: map[string]*daemon.Client{}}
	defer projects.close()
	config.Defaults = a.options
	takesRoots := config.Trusted != nil && len(a.classes)+len(a.classpath) == 0
	if takesRoots {
		config.Open = projects.around
	}
	for _, dir := range dirs {
		p, err := a.locate(dir, false)
		if err != nil && takesRoots && notice.AsError(err).Code == "no-project" {
			break
		} else if err != nil {
			return err
		}
		if slices.Contains(config.Projects.Roots(), p.root) {
			continue
		}
		project, err := projects.at(p.root)
		if err != nil {
			return err
		}
		config.Projects, config.Defaults = append(config.Projects, project), p.options
	}
	if err := (query.Request{Options: config.Defaults}).Validate(); err != nil {
		return err
	}
	config.Defaults.Limit, config.Defaults.Offset = 0, 0
	server := mcp.New(config)
	defer server.Close()
	return serve(server)
}
