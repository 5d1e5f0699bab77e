package cli

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/serve/daemon"
	"jatlas/pkg/internal/serve/web"
	"jatlas/pkg/internal/workspace"
)

func (a *app) ownerOptions(resident bool) (daemon.Options, error) {
	setAndPace(&endsWithItsAnswer, !resident)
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

// trustTest returns the test of whether the user has ever let a project's build run.
func trustTest() (func(root string) bool, error) {
	home, err := config.FindHome()
	return func(root string) bool { return workspace.Trusted(home.Project(root)) }, err
}

// openProjects holds a server's connections, one for each project.
type openProjects struct {
	app     *app
	mu      sync.Mutex
	clients map[string]*daemon.Client // by root
}

func (o *openProjects) at(root string) (web.Project, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.clients[root] == nil {
		client, err := o.app.connect(root, true)
		if err != nil {
			return web.Project{}, err
		}
		o.clients[root] = client
	}
	return web.Project{Root: root, Service: o.clients[root]}, nil
}

// around opens the project that a command typed in dir would ask.
func (o *openProjects) around(dir string) (web.Project, error) {
	root, err := checkout.RootAround(dir)
	if err != nil {
		return web.Project{}, err
	}
	return o.at(root)
}

func (o *openProjects) close() {
	for _, client := range o.clients {
		o.app.disconnect(client)
	}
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
