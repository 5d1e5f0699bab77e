package compiler

import (
	"path"
	"slices"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/project"
)

// onlyProcesses reports whether the build runs processors on a compilation and writes no
// class of its sources, and if so whether a later one compiles what they generate.
func onlyProcesses(module *project.Module, c *project.Compilation) (only, followed bool) {
	compiles := func(other *project.Compilation) bool {
		return other.Language == project.Java && other.Test == c.Test && parseFlags(other.Flags).proc != "only"
	}
	// With no other to compile the module's Java, another language's compiler does.
	if compiles(c) || !slices.ContainsFunc(module.Compilations, compiles) {
		return false, false
	}
	return true, slices.ContainsFunc(module.Compilations[slices.Index(module.Compilations, c):], compiles)
}

// keepGenerated fills keptFolder, if the unit only runs processors, with those of its classes
// that the build writes too. The rest are there only for these to be compiled against.
func (u *unit) keepGenerated() error {
	only, followed := onlyProcesses(u.module, u.compilation)
	if !only {
		return nil
	}
	if err := emptyFolder(u.abs(keptFolder)); err != nil {
		return err
	}
	for _, file := range filesBelow(u.abs(classesFolder)) {
		class := path.Join(classesFolder, file)
		_, placed := u.Placed[class]
		_, generated := u.Sources[path.Join(generatedFolder, path.Dir(file), sourceFileOf(u.abs(class)))]
		if placed || generated && followed {
			if err := owned.Copy(u.abs(class), u.abs(path.Join(keptFolder, file))); err != nil {
				return err
			}
		}
	}
	return nil
}
