package stale

import (
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project/checkout"
)

// A pair is a source and the classes that were compiled from it.
type pair struct {
	file           *source.File
	classes        []graph.Type
	folder         *folder
	written, built checkout.Stamp
}

// A folder is a source folder whose classes were given.
type folder struct {
	pairs     int
	untouched int            // pairs whose source was not written after the build
	built     checkout.Stamp // of its newest class
}

// fresh reports whether the folder looks as after a checkout that followed the
// build, when dates say nothing.
func (f *folder) fresh() bool { return f.untouched == 0 }

type pairing struct {
	pairs   []*pair
	paired  map[*source.File]*pair
	folders map[string]*folder
	// orphans are the top-level classes with no source, by the path that it
	// would have below a source folder.
	orphans map[string]graph.Type
}

func (j *judge) pair() *pairing {
	all := &pairing{paired: map[*source.File]*pair{}, folders: map[string]*folder{}, orphans: map[string]graph.Type{}}
	type origin struct {
		root *graph.Root
		name string
	}
	var origins []origin
	groups := map[origin][]graph.Type{}
	for t := range j.Graph.Types(graph.Project) {
		name := t.Class().SourceFile()
		if name == "" { // compiled with -g:none, or generated as bytecode
			top, _, _ := strings.Cut(path.Base(slashed(t.Name())), "$")
			name = top + ".java"
		}
		key := origin{t.Root(), path.Join(slashed(t.Package()), name)}
		if groups[key] == nil {
			origins = append(origins, key)
		}
		groups[key] = append(groups[key], t)
	}
	for _, key := range origins {
		classes := groups[key]
		// A class comes before those nested in it.
		slices.SortFunc(classes, func(a, b graph.Type) int { return strings.Compare(a.Name(), b.Name()) })
		file, found := j.sourceOf(classes)
		switch {
		case !found:
			all.orphans[key.name] = classes[0]
		case file != nil && all.paired[file] == nil: // a later copy is hidden by the first
			all.add(&pair{file: file, classes: classes, written: checkout.StampOf(j.Tree.Abs(file.Path)), built: j.builtStamp(classes[0])})
		}
	}
	return all
}

func (all *pairing) add(p *pair) {
	dir := folderOf(p.file)
	if all.folders[dir] == nil {
		all.folders[dir] = &folder{}
	}
	p.folder = all.folders[dir]
	p.folder.pairs++
	if !writtenAfter(p.written, p.built) {
		p.folder.untouched++
	}
	if p.built.Mtime > p.folder.built.Mtime {
		p.folder.built = p.built
	}
	all.pairs, all.paired[p.file] = append(all.pairs, p), p
}

// sourceOf returns the file that the classes of one source came from. It is nil,
// though found, when only another module has such a file.
func (j *judge) sourceOf(classes []graph.Type) (file *source.File, found bool) {
	first := classes[0]
	root := first.Root()
	if file, found = j.Sources.FileOf(first.Name(), first.Class().SourceFile(), source.Near{Dir: root.Dir}); !found {
		return nil, false
	}
	ownOutput := root.Dir != "" && root.Dir != "." && checkout.StampOf(root.Path).Folder
	if ownOutput && file.Module.Dir != root.Dir {
		return nil, true
	}
	// Of several files that declare the type, as for two releases of Java, any may be the one.
	var rivals []*source.File
	for _, t := range j.Sources.TypesNamed(symbol.SimpleName(first.Name())) {
		if t.Name == first.Name() && t.File != file && (!ownOutput || t.File.Module == file.Module) {
			rivals = append(rivals, t.File)
		}
	}
	if len(rivals) > 0 {
		files := j.read(classes)
		for _, candidate := range append([]*source.File{file}, rivals...) {
			if !j.contradicts(candidate, files) {
				return candidate, true
			}
		}
	}
	return file, true
}

func slashed(name string) string { return strings.ReplaceAll(name, ".", "/") }

// folderOf returns the folder at which a file's package begins, or its own
// folder if it lies elsewhere than its package says.
func folderOf(file *source.File) string {
	dir := path.Dir(file.Path)
	if above, ok := strings.CutSuffix("/"+dir, "/"+slashed(file.Package())); ok {
		return path.Clean("./" + above)
	}
	return dir
}

func (j *judge) builtStamp(t graph.Type) checkout.Stamp { return checkout.StampOf(j.ClassFile(t)) }
