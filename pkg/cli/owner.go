package cli

import (
	"context"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/serve/daemon"
	"jatlas/pkg/internal/workspace"
)

func (a *app) ownerOptions(resident bool) (daemon.Options, error) {
	home, err := config.FindHome()
	return daemon.Options{Home: home, Version: currentVersion(), NoDaemon: a.noDaemon, Resident: resident}, err
}

// connect returns a project's service. A resident caller asks many questions.
func (a *app) connect(root string, resident bool) (*daemon.Client, error) {
	options, err := a.ownerOptions(resident)
	if err != nil {
		return nil, err
	}
	return daemon.Open(root, options), nil
}

// trustHere returns the test of whether the user has ever let the build of the
// project around the working directory run.
func (a *app) trustHere() (func() bool, error) {
	p, err := a.locate("", false)
	if err != nil {
		return nil, err
	}
	home, err := config.FindHome()
	return func() bool { return workspace.Trusted(home.Project(p.root)) }, err
}

// disconnect only warns of a failure, which cannot spoil an answer already given.
func (a *app) disconnect(client *daemon.Client) {
	if err := client.Close(); err != nil {
		a.printStderr("jatlas: closing the project: %v", err)
	}
}

func (a *app) daemonCommand() *cobra.Command {
	return a.command(&cobra.Command{
		Use:    "daemon",
		Short:  "Own a project until it is idle; other commands start this one",
		Hidden: true,
	}, func(ctx context.Context, _ []string) error {
		options, err := a.ownerOptions(true)
		if err != nil {
			return err
		}
		return daemon.Run(ctx, a.project, options)
	})
}
