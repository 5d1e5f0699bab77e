package workspace

import (
	"context"
	"path/filepath"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// files is what all scopes know of the checkout and the machine.
type files struct {
	mu   sync.Mutex
	tree *checkout.Tree
	jdk  string
}

// readCheckout returns the files and settings as they are now.
func (w *Workspace) readCheckout(ctx context.Context, r Request) (program.Input, error) {
	settings, err := config.Load(w.root)
	if err != nil || r.NoProject {
		return program.Input{Settings: settings}, err
	}
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	tree, err := checkout.Scan(ctx, w.root, w.files.tree, checkout.Options{
		Exclude: []string{string(w.options.Home)},
		Cache:   filepath.Join(w.cache.Dir, "checkout"),
	})
	if err != nil {
		return program.Input{}, err
	}
	w.files.tree = tree
	return program.Input{Tree: tree, Settings: settings}, nil
}

// jdkFor returns the JDK that the build chose, or else the likeliest one. It is
// "" on a machine with no Java.
func (w *Workspace) jdkFor(model *project.Model) string {
	if model != nil && model.JDK != "" {
		return model.JDK
	}
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	if _, err := jdtls.ReadJDK(w.files.jdk); w.files.jdk == "" || err != nil {
		w.files.jdk = jdtls.LikeliestJDK(w.options.Home.Installs())
	}
	return w.files.jdk
}
