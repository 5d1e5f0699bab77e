package workspace

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"jatlas/pkg/internal/checkout"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/source"
)

// findOutdated returns the sources that were written after their classes, when
// the classes come from the user's own build. A source with no class counts if
// it is newer than the classes of the sources beside it.
func (s *State) findOutdated() (paths []string) {
	compiled := map[*source.File]time.Time{}
	folders := map[string]time.Time{}
	record := func(file *source.File, name string) {
		for _, t := range s.Graph.Named(name) {
			if from, ok := s.FileOf(t); !ok || from != file || t.Origin() != graph.Project {
				continue
			}
			if written, ok := s.OriginOf(t.Root()).ClassTime(name); ok {
				compiled[file] = written
				if dir := path.Dir(file.Path); written.After(folders[dir]) {
					folders[dir] = written
				}
			}
		}
	}
	declaring := map[*source.File]bool{}
	for t := range s.Sources.Types() {
		if !declaring[t.File] {
			declaring[t.File] = true
			record(t.File, t.Name)
		}
	}
	for _, file := range s.Sources.Files() {
		if !file.IsJava() {
			name := strings.TrimPrefix(file.Package()+"."+strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path)), ".")
			record(file, name)
			record(file, name+"Kt")
		}
	}
	for _, file := range s.Sources.Files() {
		written, ok := compiled[file]
		if !ok && declaring[file] {
			written, ok = folders[path.Dir(file.Path)]
		}
		if !ok {
			continue
		}
		if info, err := os.Stat(s.Tree.Abs(file.Path)); err == nil && info.ModTime().After(written) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// noteOutdated makes the state incomplete if an outdated source has uncommitted
// changes. A committed one may only have been checked out after its classes
// were restored from a cache.
func (s *State) noteOutdated(ctx context.Context) {
	if len(s.outdated) == 0 {
		return
	}
	changed := s.outdated
	if uncommitted, err := checkout.Uncommitted(ctx, s.Tree.Root()); err == nil {
		changed = slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
			_, found := slices.BinarySearch(uncommitted, name)
			return !found
		})
	}
	if len(changed) > 0 {
		s.Gaps = append(s.Gaps, notice.Notef("stale-classes",
			"Sources were changed after their classes were compiled: %s. Run the project's build again.", notice.Some(changed)))
	} else {
		s.Notes = append(s.Notes, notice.Notef("stale-classes",
			"Sources with no uncommitted change are newer than their classes: %s. If the classes are from another commit, run the project's build again.", notice.Some(s.outdated)))
	}
}
