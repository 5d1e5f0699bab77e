package importer

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// A folder past either limit is bulk, such as a front end or a data set. It is not
// copied unless it holds JVM sources, or the build is known to read it.
const (
	maxFiles = 2000
	maxBytes = 64 << 20
)

// fill makes the mirror hold what the builds may read. It returns those files, and
// whether each still held what the inventory says.
func (m *Importer) fill(ctx context.Context, v *inventory) (copied []checkout.File, current bool, err error) {
	var small []string
	for _, ignored := range v.tree.Ignored() {
		if place := strings.TrimSuffix(ignored, "/"); !isToolCache(place) && !v.outputs.Holds(place) && isSmallInput(v.tree.Abs(place)) {
			small = append(small, place)
		}
	}
	ignored, err := checkout.Scan(ctx, v.tree.Root(), nil, checkout.Options{Only: append([]string{}, small...), Exclude: []string{string(m.home)}})
	if err != nil {
		return nil, false, err
	}
	bulk, wanted := findBulk(v.files), checkout.FoldersOf(v.wanted)
	copied = slices.DeleteFunc(slices.Concat(v.files, ignored.Files()), func(file checkout.File) bool {
		return filepath.IsAbs(file.Path) || v.outputs.Holds(file.Path) || bulk.Holds(file.Path) && !wanted.Holds(file.Path) ||
			project.LanguageOf(file.Path) != "" && v.settings.Excludes(file.Path)
	})
	slices.SortStableFunc(copied, func(a, b checkout.File) int { return strings.Compare(a.Path, b.Path) })
	copied = slices.CompactFunc(copied, func(a, b checkout.File) bool { return a.Path == b.Path })

	if !m.mirror.Recheck() {
		if err := m.mirror.Reset(); err != nil {
			return nil, false, err
		}
	}
	changes, err := m.mirror.Sync(ctx, copied, nil)
	if err != nil {
		return nil, false, err
	}
	current = !slices.ContainsFunc(changes.Overtaken, func(file string) bool {
		_, known := checkout.Search(v.files, file)
		return known
	})
	return copied, current, m.mirror.CopyGit()
}

// isSmallInput reports whether an ignored file or folder is within the limits, and
// is no compiler's output, whose old classes could hide an error.
func isSmallInput(abs string) bool {
	var files, bytes int64
	small := true
	_ = filepath.WalkDir(abs, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // The scan leaves it out.
		}
		if info, err := entry.Info(); err == nil {
			files, bytes = files+1, bytes+info.Size()
		}
		if small = files <= maxFiles && bytes <= maxBytes && !strings.HasSuffix(name, ".class"); !small {
			return fs.SkipAll
		}
		return nil
	})
	return small
}

// findBulk returns the outermost folders that are past a limit and hold no JVM
// source, jar or build file. Resources are not bulk, since a build copies them.
func findBulk(files []checkout.File) checkout.Folders {
	type weight struct {
		files, bytes int64
		needed       bool
	}
	weights := map[string]*weight{}
	for _, file := range files {
		needed := project.LanguageOf(file.Path) != "" || kindOf(file.Path) != "" || strings.HasSuffix(file.Path, ".jar") ||
			strings.Contains("/"+file.Path, "/src/main/resources/")
		for dir := path.Dir(file.Path); dir != "." && dir != path.Dir(dir); dir = path.Dir(dir) {
			if weights[dir] == nil {
				weights[dir] = new(weight)
			}
			w := weights[dir]
			w.files, w.bytes, w.needed = w.files+1, w.bytes+file.Size, w.needed || needed
		}
	}
	bulk := checkout.Folders{}
	for dir, w := range weights {
		if !w.needed && (w.files > maxFiles || w.bytes > maxBytes) {
			bulk[dir] = true
		}
	}
	return bulk
}
