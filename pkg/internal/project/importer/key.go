package importer

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

type key struct{ *xxh3.Hasher }

func newKey() key { return key{xxh3.New()} }

func (k key) add(values ...any) { fmt.Fprintln(k, values...) }

func (k key) addFiles(files ...checkout.File) {
	for _, file := range files {
		_, _ = k.WriteString(file.Path)
		_, _ = k.Write(file.Hash[:])
	}
}

func (k key) sum() checkout.Hash { return k.Sum128().Bytes() }

// at returns the file of that path, or the files below it.
func at(files []checkout.File, place string) []checkout.File {
	if i, found := checkout.Search(files, place); found {
		return files[i : i+1]
	}
	return checkout.Under(files, place)
}

// keyOf covers all that decides a run of the build, but for the inputs that the
// run itself reported.
func (v *inventory) keyOf(b *build, r *project.Recording) checkout.Hash {
	k := newKey()
	k.add(b.buildID, v.settings, v.jdk, b.survey.Environment)
	for _, place := range b.survey.Definition {
		k.addFiles(at(v.files, place)...)
	}
	for _, library := range r.Awaited {
		k.add(len(at(v.libraries.Files(), library)))
	}
	for _, library := range librariesOf(r) {
		if len(at(v.libraries.Files(), library)) == 0 {
			k.add("missing", library)
		}
	}

	// A source that appears in a root with no filter is compiled with the rest. Of
	// any other, only the build can say. A module's descriptor decides its paths.
	open, reach := checkout.Folders{}, checkout.FoldersOf(append([]string{b.Dir}, b.survey.Needs...))
	for root, c := range rootsOf(r) {
		if !root.Resources && !root.Filtered && c.Language == project.Java {
			open[root.Dir] = true
		}
	}
	for root, c := range rootsOf(r) {
		if root.Filtered && c.Language == project.Java {
			delete(open, root.Dir)
		}
	}
	for _, file := range v.files {
		switch language := project.LanguageOf(file.Path); {
		case language == "" || !reach.Holds(file.Path):
		case path.Base(file.Path) == "module-info.java":
			k.addFiles(file)
		case language != project.Java || !open.Holds(file.Path):
			_, _ = k.WriteString(file.Path)
		}
	}
	return k.sum()
}

// inputsOf covers the inputs of a run. The sources of other languages are inputs,
// since only the build compiles them.
func (v *inventory) inputsOf(r *project.Recording) checkout.Hash {
	k := newKey()
	for _, input := range r.Inputs {
		k.addFiles(at(v.files, input)...)
	}
	var compiledAgainst [][]checkout.File
	for _, input := range r.Declarations {
		compiledAgainst = append(compiledAgainst, at(v.files, input))
	}
	v.declared.addTo(k, v.tree, compiledAgainst)
	for root, c := range rootsOf(r) {
		if c.Language == project.Java || root.Resources {
			continue
		}
		for _, file := range at(v.files, root.Dir) {
			if project.LanguageOf(file.Path) == c.Language {
				k.addFiles(file)
			}
		}
	}
	return k.sum()
}

// productsOf covers what a run left in the mirror for the model to name.
func (v *inventory) productsOf(r *project.Recording) checkout.Hash {
	k := newKey()
	for _, place := range productPaths(r, v.mirror) {
		for _, file := range at(v.libraries.Files(), place) {
			file.Path, _ = v.mirror.Rel(filepath.FromSlash(file.Path))
			k.addFiles(file)
		}
	}
	return k.sum()
}
