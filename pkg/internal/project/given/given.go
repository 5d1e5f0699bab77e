// Package given describes a project by the compiled code that the user names with
// --classes. It runs nothing of the project.
package given

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// Model adds classes, which are the absolute paths of class folders, archives or
// folders of jars, to the guessed model of a tree. Each becomes a compilation with no
// sources, of the module in whose folder it lies, or else of one with no name.
func Model(guess *project.Model, tree *checkout.Tree, classes []string) (*project.Model, error) {
	model := guess.Clone()
	model.Prebuilt, model.Builds = true, []project.Build{{Kind: project.Given, Dir: "."}}
	model.Structure = checkout.Sum(fmt.Appendf(nil, "%s %q", guess.Structure, classes))
	places := layout.New(tree, guess)
	for _, path := range classes {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return nil, notice.Bad("no-classes", fmt.Sprintf("the compiled code at %s does not exist", path),
				"Build the project first, or name a class folder, a jar, a war or a folder of jars.")
		}
		entry := project.Entry{Compilation: path}
		if slices.Contains(model.FlatPath, entry) {
			continue
		}
		model.FlatPath = append(model.FlatPath, entry)
		name, dir := path, ""
		if tree != nil {
			if relative, err := filepath.Rel(tree.Root(), path); err == nil && filepath.IsLocal(relative) {
				name = filepath.ToSlash(relative)
				dir = places.ModuleOf(name).Dir
			}
		}
		i := slices.IndexFunc(model.Modules, func(module *project.Module) bool { return module.Dir == dir })
		if i < 0 {
			i, model.Modules = 0, slices.Insert(model.Modules, 0, &project.Module{Kind: project.Given})
		}
		model.Modules[i].Compilations = append(model.Modules[i].Compilations, &project.Compilation{ID: path, Name: name, Test: holdsTests(path), Output: path})
	}
	return model, nil
}

// holdsTests goes by the name, as of target/test-classes, build/classes/java/test
// and bin/test.
func holdsTests(path string) bool {
	name := filepath.Base(path)
	return name == "test" || name == "test-classes" || name == "testFixtures" || strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "-tests.jar")
}
