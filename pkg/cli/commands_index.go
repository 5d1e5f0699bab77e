package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/query"
)

// The commands that look after a project's index and daemon.

func always(q query.Question) func(project, []string) query.Question {
	return func(project, []string) query.Question { return q }
}

func (a *app) scanCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:   "scan",
		Short: "Import, compile and index the project now",
		Long:  `Import, compile and index the project now. Every other command does so when it must.`,
		Example: `  jatlas scan
  jatlas scan --classes target/classes --classpath 'target/dependency/*'`,
	}, nil, always(query.Scan{}))
}

func (a *app) statusCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "status",
		Short:   "Show the state of the index and of JDT.LS",
		Example: `  jatlas status --json`,
	}, nil, always(query.Status{}))
}

func (a *app) stopCommand() *cobra.Command {
	return a.question(&cobra.Command{
		Use:     "stop",
		Short:   "End the project's daemon and its JVM",
		Example: `  jatlas stop`,
	}, nil, always(query.Stop{}))
}

func (a *app) cleanCommand() *cobra.Command {
	var q query.Clean
	cmd := &cobra.Command{
		Use:   "clean",
		Short: "Delete the project's cache",
		Long:  `Delete the project's cache, which the next question rebuilds. An installed JDT.LS or JDK stays.`,
		Example: `  jatlas clean
  jatlas clean --all`,
	}
	cmd.Flags().BoolVar(&q.All, "all", false, "delete the caches of all projects")
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		p, err := a.locate(a.project, q.All)
		if err != nil {
			return err
		}
		return a.ask(ctx, p, q, "text")
	})
}
