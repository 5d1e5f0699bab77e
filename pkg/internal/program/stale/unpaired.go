package stale

import (
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// uncompiled returns the sources that should have a class and have none.
func (j *judge) uncompiled() (paths []string) {
	j.addEmptiedFolders()
	filters := map[string]layout.Filtering{}
	var last *source.File
	for t := range j.Sources.Types() {
		file := t.File
		if file == last {
			continue
		}
		last = file
		if j.paired[file] != nil || file.Generated {
			continue
		}
		dir := folderOf(file)
		f := j.folders[dir]
		if f == nil || len(j.Graph.Named(t.Name)) > 0 {
			continue
		}
		if filters[dir] == 0 {
			filters[dir] = j.Sources.FilteringOf(dir)
		}
		record, known := j.before[file.Path]
		written := checkout.StampOf(j.Tree.Abs(file.Path))
		newer := writtenAfter(written, f.built)
		switch {
		case filters[dir] == layout.CompilesAll, f.pairs == 0:
			record.Stale = true
		case known && record.Last == Look{Source: file.Hash, Built: f.built.Mtime}:
		case filters[dir] == layout.NoBuildFile:
			record.Stale = newer || !inPlace(f.built) || record.Current != Look{}
		default:
			record.Stale = newer && j.newerThan(file.Path, written, f.built, f)
		}
		record.Last = Look{Source: file.Hash, Built: f.built.Mtime}
		j.after[file.Path] = record
		if record.Stale {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// addEmptiedFolders counts a module's sources as given when its output folder
// was, and holds no class, as after a build that failed.
func (j *judge) addEmptiedFolders() {
	for _, root := range j.Graph.Roots() {
		dir := layout.UsualSources(root.Dir, filepath.ToSlash(root.Path), root.Test)
		if root.Origin != graph.Project || root.Dir == "" || dir == "" {
			continue
		}
		classes := 0
		for _, unit := range root.Units {
			classes += unit.NumClasses()
		}
		if classes == 0 && j.folders[dir] == nil {
			j.folders[dir] = &folder{}
		}
	}
}

// deleted returns the sources that are gone while their classes remain. Most
// classes with no source are generated or bundled, so each needs evidence.
func (j *judge) deleted() (paths []string) {
	if len(j.orphans) == 0 {
		return nil
	}
	generated := sync.OnceValue(j.generatedNames)
	found := map[string]bool{}
	consider := func(name string, evidence func(class graph.Type) bool) {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			class, ok := j.orphans[rest]
			if ok && j.gone(name) && !generated()[path.Base(name)] && evidence(class) {
				found[name] = true
			}
		}
	}
	for name, record := range j.before {
		if _, present := j.after[name]; !present {
			consider(name, func(graph.Type) bool { return record.Last.Classes != checkout.Hash{} })
			if found[name] {
				j.after[name] = record
			}
		}
	}
	for _, name := range j.history.committed() {
		consider(name, func(graph.Type) bool { return true })
	}
	for rest := range j.orphans {
		for dir, f := range j.folders {
			// A package that is nowhere near the sources is another project's.
			name := path.Join(dir, rest)
			if len(j.Tree.Under(path.Dir(path.Dir(name)))) > 0 {
				consider(name, func(class graph.Type) bool { return j.removedSinceBuild(name, class, f) })
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// gone reports whether a file is missing, and not just left out of a sparse checkout.
func (j *judge) gone(name string) bool {
	_, sparse := slices.BinarySearch(j.Tree.Absent(), name)
	return !sparse && !checkout.StampOf(j.Tree.Abs(name)).Regular
}

// removedSinceBuild reports whether git or dates show that a source was at a
// path when its class was built.
func (j *judge) removedSinceBuild(name string, class graph.Type, f *folder) bool {
	built := j.builtStamp(class)
	if j.history.usable() && (j.history.movedSince(arrival(built))[name] || j.history.elsewhere()[name]) {
		return true
	}
	if f.fresh() || class.Class().SourceFile() == "" {
		return false
	}
	// Removing a file, or a whole package, dates the folder that held it.
	holder := checkout.StampOf(j.Tree.Abs(path.Dir(name)))
	if !holder.Folder {
		holder = checkout.StampOf(j.Tree.Abs(path.Dir(path.Dir(name))))
	}
	return holder.Mtime > arrival(built) && j.sharesRoot(class, f)
}

// sharesRoot reports whether a class lies among those of a source folder.
func (j *judge) sharesRoot(class graph.Type, f *folder) bool {
	return slices.ContainsFunc(j.pairs, func(p *pair) bool { return p.folder == f && p.classes[0].Root() == class.Root() })
}

// generatedNames returns the names of the files in the places where builds put
// the sources that they generate.
func (j *judge) generatedNames() map[string]bool {
	dirs := map[string]bool{}
	for _, class := range j.orphans {
		dirs[class.Root().Path] = true // javac's default
	}
	for dir := range j.folders {
		for _, output := range layout.UsualOutputs(j.Sources.ModuleOf(dir).Dir) {
			dirs[j.Tree.Abs(output)] = true
		}
	}
	for _, ignored := range j.Tree.Ignored() {
		if strings.Contains(ignored, "gen") {
			dirs[j.Tree.Abs(ignored)] = true
		}
	}
	names := map[string]bool{}
	for dir := range dirs {
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && !strings.HasSuffix(entry.Name(), ".class") {
				names[entry.Name()] = true
			}
			return nil
		})
	}
	return names
}
