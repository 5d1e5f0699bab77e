// Package importer keeps a project's model current. It finds the builds in a
// checkout, has Maven and Gradle record theirs in the mirror, reads the others
// itself, and puts all together.
//
// A recording is stored with a key of everything that decided it. So an edit of
// Java source runs no build tool, and a build that failed is not run again until
// something that it reads has changed.
package importer

import (
	"context"
	"path/filepath"
	"sync"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
	"jatlas/pkg/internal/project/plain"
)

// An Input is the project as one request finds it.
type Input struct {
	Tree     *checkout.Tree
	Settings config.Import
	// Offline forbids every download.
	Offline bool
	// Retry runs again the builds that left a gap or stale bytecode, though nothing has changed.
	Retry    bool
	Progress notice.Reporter
}

// An Importer is safe for concurrent use. Only the process that owns the project
// may have one.
type Importer struct {
	home   config.Home
	cache  config.ProjectCache
	dir    string // for the mirror, the stored state and each build's own files
	tools  map[project.Kind]project.Tool
	mirror *mirror.Mirror

	declared *declarations

	// running holds a token while a build runs in the mirror.
	running chan struct{}

	mu     sync.Mutex // guards the rest, and is never held while a build runs
	state  *state     // nil until it is loaded
	last   *inventory
	scans  map[string]scan
	layout plain.Reader
}

// New returns the importer of the project at the absolute path root. It reads and
// starts nothing.
func New(root string, home config.Home, tools map[project.Kind]project.Tool) *Importer {
	cache := home.Project(root)
	dir := filepath.Join(cache.Dir, "record")
	return &Importer{
		home: home, cache: cache, dir: dir, tools: tools, mirror: mirror.New(root, dir),
		declared: &declarations{file: filepath.Join(dir, "declarations")}, running: make(chan struct{}, 1),
	}
}

// Current returns the model, or nil if a build must run first. It runs nothing of
// the project and does not wait for a build. While nothing changes, it returns
// the same model.
func (m *Importer) Current(ctx context.Context, in Input) (*project.Model, error) {
	found, err := m.inspect(ctx, in, false)
	if err != nil || len(found.due(in)) > 0 {
		return nil, err
	}
	return found.model, nil
}

// maxRuns bounds the runs of one build for one request. A second is needed when
// the first shows that the build reads files that the mirror lacked.
const maxRuns = 3

// Import returns the model, after running the builds whose recordings no longer
// hold. What is wrong with a build is a gap in the model.
func (m *Importer) Import(ctx context.Context, in Input) (*project.Model, error) {
	select {
	case m.running <- struct{}{}:
		defer func() { <-m.running }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := owned.Claim(m.dir); err != nil {
		return nil, err
	}
	for run := 1; ; run++ {
		found, err := m.inspect(ctx, in, true)
		if err != nil {
			return nil, err
		}
		due := found.due(in)
		if len(due) == 0 || run > maxRuns {
			return found.model, nil
		}
		if err := m.record(ctx, in, found, due); err != nil {
			return nil, err
		}
		in.Retry = false
	}
}
