package workspace

import (
	"context"
	"path/filepath"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/compiler/build"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
)

// files is what all views know of the checkout and the machine.
type files struct {
	mu      sync.Mutex
	tree    *checkout.Tree
	sources *source.Index // the newest, whose outlines the next one reuses
	jdk     string
}

// readCheckout starts a state with the files and settings as they are now.
func (w *Workspace) readCheckout(ctx context.Context, r Request) (*State, error) {
	settings, err := config.Load(w.root)
	if err != nil || r.NoProject {
		return &State{Settings: settings}, err
	}
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	tree, err := checkout.Scan(ctx, w.root, w.files.tree, checkout.Options{
		Exclude: []string{string(w.options.Home)},
		Cache:   filepath.Join(w.cache.Dir, "checkout"),
	})
	if err != nil {
		return nil, err
	}
	w.files.tree = tree
	return &State{Tree: tree, Settings: settings}, nil
}

// readSources outlines the state's sources, as its build lays them out.
func (w *Workspace) readSources(ctx context.Context, state, previous *State) (err error) {
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	known := w.files.sources
	if previous != nil && previous.Tree == state.Tree {
		known = previous.Sources
	}
	layout := source.Layout{Settings: state.Settings.Import}
	for _, module := range state.modules() {
		for _, root := range module.Roots {
			layout.Roots = append(layout.Roots, source.Root{
				Dir: root.Dir, Path: root.Path, Encoding: module.Encoding,
				Module:    source.Module{Name: module.Name, Dir: module.Dir},
				Resources: root.Resources, Test: root.Test, Generated: root.Generated,
			})
		}
	}
	if state.Sources, err = source.Update(ctx, known, state.Tree, layout, w.store); err != nil {
		return err
	}
	w.files.sources = state.Sources
	state.Gaps = append(state.Gaps, state.Sources.Gaps()...)
	return nil
}

// jdkFor returns the JDK that the build chose, or else the likeliest one. It is
// "" on a machine with no Java.
func (w *Workspace) jdkFor(result *build.Result) string {
	if result != nil && result.JDK != "" {
		return result.JDK
	}
	w.files.mu.Lock()
	defer w.files.mu.Unlock()
	if _, err := jdtls.ReadJDK(w.files.jdk); w.files.jdk == "" || err != nil {
		w.files.jdk = ""
		if found := jdtls.FindJDKs(w.options.Home.Installs()); len(found) > 0 {
			w.files.jdk = found[0].Home
		}
	}
	return w.files.jdk
}
