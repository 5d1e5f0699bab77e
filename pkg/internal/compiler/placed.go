package compiler

import (
	"cmp"
	"os"
	"path"
	"path/filepath"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// writtenByOthers returns where to read each class that the unit's processors or the steps
// of its build wrote, by its name in the unit. It leaves out one that a step rewrote
// from another version of its source.
func (u *unit) writtenByOthers() map[string]string {
	classes := map[string]string{}
	for _, file := range u.Processing.Classes {
		classes[path.Join(classesFolder, file)] = u.abs(path.Join(processedFolder, file))
	}
	b := u.compilation.Bytecode
	if b == nil {
		return classes
	}
	asRead := map[string]bool{"": true} // by File
	for _, s := range u.Sources {
		i, read := checkout.Search(b.Sources, s.File)
		asRead[s.File] = read && b.Sources[i].Hash == s.Hash
	}
	for _, class := range b.Classes {
		if from := filepath.Join(b.Path, filepath.FromSlash(class.Path)); asRead[class.Source] && checkout.StampOf(from).Regular {
			classes[path.Join(classesFolder, class.Path)] = from
		}
	}
	return classes
}

// addBytecode adds the classes that the steps of a build wrote for a compilation.
func addBytecode(k key, c *project.Compilation) {
	if c.Bytecode != nil {
		for _, file := range c.Bytecode.Classes {
			k.addHash(file.Path, file.Hash)
		}
	}
}

// placeClasses puts classes that others wrote among the unit's own, from which a full
// build of Eclipse's removes them. It returns those that it wrote or removed.
func (u *unit) placeClasses(classes map[string]string) (changed []string, err error) {
	placed := map[string]int64{}
	for name, from := range classes {
		if placed[name] = checkout.StampOf(from).Mtime; checkout.StampOf(u.abs(name)).Mtime == placed[name] {
			continue
		}
		if err := cmp.Or(os.RemoveAll(u.abs(name)), owned.Copy(from, u.abs(name))); err != nil {
			return nil, err
		}
		changed = append(changed, name)
	}
	// One that is not intact has become a source's.
	for _, name := range u.intactClasses(u.Placed) {
		if _, kept := placed[name]; !kept {
			if err := os.RemoveAll(u.abs(name)); err != nil {
				return nil, err
			}
			changed = append(changed, name)
		}
	}
	u.Placed = placed
	return changed, nil
}
