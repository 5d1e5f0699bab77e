package workspace

import (
	"jatlas/pkg/internal/compiler/build"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
)

// A State is one view of the project at one moment. It is immutable.
type State struct {
	Tree     *checkout.Tree // nil when there is no project
	Settings config.Settings
	Sources  *source.Index
	// Build is nil when the view names its classes, and before the import.
	Build *build.Result
	// JDKHome is "" on a machine with no Java.
	JDKHome string
	// Gaps make every answer from this state incomplete; Notes do not.
	Gaps, Notes []notice.Note
	// Stats describe the refresh that made the state.
	Stats index.Stats

	// The compiled code, which is absent before the import.
	Graph *graph.Snapshot
	JDK   *index.JDK // nil if it could not be read

	*linked
	uncompiled func() []Uncompiled
	stale      []notice.Note // those of Gaps that say that given classes do not match their sources
}

// linked is what a graph was made from, and is shared for as long as it is.
type linked struct {
	inputs    []*index.Root
	resources resourceSet
	origins   map[*graph.Root]Origin
}

// An Origin says where one of the graph's roots came from.
type Origin struct {
	*index.Root
	// Entry is the classpath entry as the build or the request gave it.
	Entry build.Entry
}

// OriginOf returns where a root of the state's graph came from.
func (s *State) OriginOf(root *graph.Root) Origin { return s.origins[root] }

// FileOf returns the source file of one of the project's classes.
func (s *State) FileOf(t graph.Type) (*source.File, bool) {
	if !t.Valid() || t.Origin() != graph.Project {
		return nil, false
	}
	return s.Sources.FileOf(t.Name(), t.Class().SourceFile(), t.Root().Dir)
}

// Input returns what the builder needs to know of a state and a request.
func (s *State) Input(r Request) build.Input {
	return build.Input{Tree: s.Tree, Settings: s.Settings.Import, Offline: r.Offline, Progress: r.Progress}
}

func (s *State) modules() []build.Module {
	if s.Build == nil {
		return nil
	}
	return s.Build.Modules
}
