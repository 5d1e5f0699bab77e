package compiler

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// resourcesRead covers the files that the unit's processors may have read in a run. Those
// are what their options name, and the resources of the names that they asked for, found
// or not. One that generates code may also have gone from the path that its Filer gave to any other.
func (p *plan) resourcesRead(u *unit, run processing) checkout.Hash {
	if run.Own == (checkout.Hash{}) { // None ran.
		return checkout.Hash{}
	}
	k := newKey()
	p.addOptionFiles(k, u)
	if names := slices.Concat(run.Asked, run.Loaded); len(names) > 0 {
		all := len(run.Asked) > 0 && !run.Idle
		for _, owner := range append([]*unit{u}, u.upstream...) {
			p.addResources(k, owner, func(file string) bool { return all || slices.Contains(names, path.Base(file)) })
		}
	}
	return k.sum()
}

// addResources adds those of a unit's resources that count.
func (p *plan) addResources(k key, u *unit, counts func(file string) bool) {
	for _, root := range u.compilation.Roots {
		files := root.Contents
		if root.Resources && root.Generated {
			files = p.generatedResources(root)
		}
		for _, file := range files {
			if counts(file.Path) {
				k.addHash(file.Path, file.Hash)
			}
		}
	}
}

// generatedResources reads a folder that the build wrote, once for each plan.
func (p *plan) generatedResources(root project.Root) []checkout.File {
	files, known := p.generated[root.Path]
	if !known {
		for _, file := range filesBelow(root.Path) {
			if content, err := os.ReadFile(filepath.Join(root.Path, file)); err == nil {
				files = append(files, checkout.File{Path: file, Hash: checkout.Sum(content)})
			}
		}
		p.generated[root.Path] = files
	}
	return files
}
