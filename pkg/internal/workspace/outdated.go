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

// findDeleted returns the sources whose deletion is not committed yet and whose
// classes are still there. Only git can tell such a class from a generated one.
func (s *State) findDeleted(ctx context.Context) (paths []string) {
	if s.Tree == nil {
		return nil
	}
	if top, _, _ := checkout.GitFolders(s.Tree.Root()); top == "" {
		return nil
	}
	orphans := map[string][]string{} // the folders of packages, by the name of a file
	for t := range s.Graph.Types(graph.Project) {
		if _, ok := s.FileOf(t); !ok {
			name := t.Class().SourceFile()
			orphans[name] = append(orphans[name], strings.ReplaceAll(t.Package(), ".", "/"))
		}
	}
	if len(orphans) == 0 {
		return nil
	}
	uncommitted, _ := checkout.Uncommitted(ctx, s.Tree.Root())
	for _, name := range uncommitted {
		_, exists := s.Tree.Lookup(name)
		if !exists && !strings.HasPrefix(name, "../") && slices.ContainsFunc(orphans[path.Base(name)], func(folder string) bool {
			return strings.HasSuffix("/"+name, path.Join("/", folder, path.Base(name)))
		}) {
			paths = append(paths, name)
		}
	}
	return paths
}

// noteOutdated makes the state incomplete if an outdated source has uncommitted
// changes. A committed one may only have been checked out after its classes
// were restored from a cache.
func (s *State) noteOutdated(ctx context.Context) {
	if len(s.deleted) > 0 {
		s.Gaps = append(s.Gaps, notice.Notef("stale-classes",
			"Sources were deleted, but their classes are still there: %s. Run a clean build of the project.", notice.Some(s.deleted)))
	}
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
