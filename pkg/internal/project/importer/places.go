package importer

import (
	"iter"
	"maps"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/mirror"
)

// rootsOf yields every root of a recording, with its compilation.
func rootsOf(r *project.Recording) iter.Seq2[*project.Root, *project.Compilation] {
	return func(yield func(*project.Root, *project.Compilation) bool) {
		for _, c := range (&project.Model{Modules: r.Modules}).Compilations() {
			for i := range c.Roots {
				if !yield(&c.Roots[i], c) {
					return
				}
			}
		}
	}
}

// entriesOf yields every element of every path of a recording.
func entriesOf(r *project.Recording) iter.Seq[*project.Entry] {
	return func(yield func(*project.Entry) bool) {
		for _, c := range (&project.Model{Modules: r.Modules}).Compilations() {
			paths := [][]project.Entry{c.Classpath, c.ModulePath, c.ProcessorPath, c.RuntimePath}
			for _, path := range slices.AppendSeq(paths, maps.Values(c.Patches)) {
				for i := range path {
					if !yield(&path[i]) {
						return
					}
				}
			}
		}
	}
}

// librariesOf lists a recording's libraries, as a scan spells them.
func librariesOf(r *project.Recording) []string {
	set := map[string]bool{}
	for entry := range entriesOf(r) {
		if entry.Compilation == "" {
			set[filepath.ToSlash(entry.Path)] = true
		}
	}
	return slices.Sorted(maps.Keys(set))
}

// productPaths lists what a recording names in the mirror, as a scan spells it.
func productPaths(r *project.Recording, m *mirror.Mirror) []string {
	paths := librariesOf(r)
	for root := range rootsOf(r) {
		for _, file := range root.Files {
			paths = append(paths, filepath.ToSlash(root.Abs(file.Path)))
		}
	}
	for _, c := range (&project.Model{Modules: r.Modules}).Compilations() {
		paths = append(paths, filepath.ToSlash(c.Output))
		if c.Bytecode != nil {
			for _, class := range c.Bytecode.Classes {
				paths = append(paths, filepath.ToSlash(c.Bytecode.Path)+"/"+class.Path)
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		_, mirrored := m.Rel(filepath.FromSlash(path))
		return !mirrored
	})
}
