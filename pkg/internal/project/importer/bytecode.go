package importer

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// staleBytecode is the code of the gap for bytecode whose sources have been edited.
const staleBytecode = "stale-bytecode"

// settleBytecode completes what a new recording says of a compilation's bytecode. A class
// brings those of the same top-level class with it, since compilers differ in how those
// are numbered and reach each other.
func (v *inventory) settleBytecode(c *project.Compilation) {
	b, written := c.Bytecode, map[string]bool{}
	for _, class := range b.Classes {
		written[topLevelOf(class.Path)] = true
	}
	b.Classes = nil
	places, output := slices.Clone(b.Reads), os.DirFS(b.Path)
	_ = fs.WalkDir(output, ".", func(name string, _ fs.DirEntry, _ error) error {
		if !strings.HasSuffix(name, ".class") || !written[topLevelOf(name)] {
			return nil
		}
		if content, err := fs.ReadFile(output, name); err == nil {
			source := v.sourceOf(c, name, content)
			b.Classes = append(b.Classes, project.WrittenClass{File: checkout.File{Path: name, Hash: checkout.Sum(content)}, Source: source})
			if source != "" {
				places = append(places, source)
			}
		}
		return nil
	})
	b.Sources = v.javaAt(places)
}

// topLevelOf returns the path of a class file, up to the end of its top-level class's name.
func topLevelOf(class string) string {
	top, _, _ := strings.Cut(strings.TrimSuffix(class, ".class"), "$")
	return top
}

// sourceOf returns the source of a compilation that a class file stems from, or "".
func (v *inventory) sourceOf(c *project.Compilation, name string, content []byte) string {
	candidates := []string{topLevelOf(name) + ".java"}
	var class classfile.Class
	if class.Parse(content) == nil && class.SourceFile != 0 {
		candidates = append(candidates, path.Join(path.Dir(name), string(class.UTF8(class.SourceFile))))
	}
	for _, candidate := range candidates {
		for _, root := range c.Roots {
			file := path.Join(root.Dir, candidate)
			if _, found := checkout.Search(v.files, file); found && !root.Resources {
				return file
			}
		}
	}
	return ""
}

// javaAt returns the Java sources in some files and folders, sorted.
func (v *inventory) javaAt(places []string) (sources []checkout.File) {
	for _, place := range places {
		sources = append(sources, at(v.files, place)...)
	}
	sources = slices.DeleteFunc(sources, func(file checkout.File) bool { return project.LanguageOf(file.Path) != project.Java })
	slices.SortFunc(sources, func(a, b checkout.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(sources)
}

// bytecodeGaps tells which of a recording's bytecode was written from other code than
// the checkout now has. No run is due for that alone, or a build that weaves every
// class would run for each edit.
func (v *inventory) bytecodeGaps(r *project.Recording) (gaps []project.Gap) {
	for _, c := range (&project.Model{Modules: r.Modules}).Compilations() {
		if c.Bytecode == nil {
			continue
		}
		var edited []string
		for _, file := range c.Bytecode.Sources {
			if i, found := checkout.Search(v.files, file.Path); !found || v.files[i].Hash != file.Hash {
				edited = append(edited, file.Path)
			}
		}
		if edited != nil {
			gaps = append(gaps, project.Gap{Compilations: []string{c.ID}, Note: notice.Notef(staleBytecode,
				`Classes that %s writes may be out of date, since the step reads code that has been edited: %s. Run "jatlas scan" to write them again.`,
				notice.Some(c.Bytecode.Steps), notice.Some(edited))})
		}
	}
	return gaps
}
