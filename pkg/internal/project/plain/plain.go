// Package plain describes source folders that have no build file, from the package
// lines of their files and from jatlas.toml.
package plain

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// A Reader remembers the package lines that it has read. The zero value is ready,
// and is not safe for concurrent use.
type Reader struct {
	packages map[checkout.Hash]string
}

// Read describes files, which are sorted and lie in dir, as one module. It returns
// nil if they hold no Java source.
func (r *Reader) Read(tree *checkout.Tree, dir string, files []checkout.File, settings config.Import) *project.Module {
	roots, testRoots := slices.Clone(settings.Sources), slices.Clone(settings.TestSources)
	if len(roots) == 0 {
		for _, root := range r.sourceRoots(tree, files, settings) {
			if len(settings.TestSources) == 0 && checkout.HasSegment(root, "test", "tests") {
				testRoots = append(testRoots, root)
			} else {
				roots = append(roots, root)
			}
		}
	}
	if len(roots)+len(testRoots) == 0 {
		return nil
	}
	var libraries []project.Entry
	for _, file := range files {
		if isLibrary(file.Path, settings) {
			libraries = append(libraries, project.Entry{Path: tree.Abs(file.Path)})
		}
	}
	module := &project.Module{Name: filepath.Base(tree.Abs(dir)), Dir: dir, Kind: project.Plain, BuildDir: dir}
	hasRoot := map[string]bool{}
	for _, root := range slices.Concat(roots, testRoots) {
		hasRoot[root] = true
	}
	add := func(name string, dirs []string) {
		c := &project.Compilation{
			ID: project.CompilationID(dir, "", name), Name: name, Language: project.Java, Test: name == "test",
			Release: settings.Release, Flags: []string{"-proc:none"},
		}
		for _, earlier := range module.Compilations {
			c.Classpath = append(c.Classpath, project.Entry{Compilation: earlier.ID})
		}
		modular := false
		for _, root := range dirs {
			c.Roots = append(c.Roots, project.Root{Dir: root, Path: tree.Abs(root)})
			_, found := tree.Lookup(path.Join(root, "module-info.java"))
			modular = modular || found
			resources := path.Join(path.Dir(root), "resources")
			if root != "." && len(checkout.Under(files, resources)) > 0 && !checkout.Folders(hasRoot).Holds(resources) {
				c.Roots, hasRoot[resources] = append(c.Roots, project.Root{Dir: resources, Path: tree.Abs(resources), Resources: true}), true
			}
		}
		if c.Classpath = append(c.Classpath, libraries...); modular {
			c.ModulePath, c.Classpath = c.Classpath, nil
		}
		if len(dirs) > 0 {
			module.Compilations = append(module.Compilations, c)
		}
	}
	add("main", roots)
	add("test", testRoots)
	return module
}

// Needs lists the ignored files and folders in which a plain folder keeps jars.
func Needs(tree *checkout.Tree) (needs []string) {
	for _, ignored := range tree.Ignored() {
		if name := path.Base(ignored); isJar(name) || name == "lib" || name == "libs" {
			needs = append(needs, strings.TrimSuffix(ignored, "/"))
		}
	}
	return needs
}

func isJar(file string) bool { return strings.EqualFold(path.Ext(file), ".jar") }

func isLibrary(file string, settings config.Import) bool {
	switch {
	case !isJar(file):
		return false
	case len(settings.Libraries) > 0:
		return slices.ContainsFunc(settings.Libraries, func(pattern string) bool { return config.Match(pattern, file) })
	}
	return checkout.HasSegment(file, "lib", "libs") && !strings.HasSuffix(file, "-sources.jar") && !strings.HasSuffix(file, "-javadoc.jar")
}

// sourceRoots returns the folders at which the packages of the Java files begin. A
// folder whose files name no package that fits it is a root only if it lies in no
// other, so that a file that is being written changes nothing.
func (r *Reader) sourceRoots(tree *checkout.Tree, files []checkout.File, settings config.Import) []string {
	known := r.packages
	r.packages = map[checkout.Hash]string{}
	roots, settled, unsettled, tests := checkout.Folders{}, checkout.Folders{}, checkout.Folders{}, checkout.FoldersOf(settings.TestSources)
	for _, file := range files {
		dir := path.Dir(file.Path)
		if project.LanguageOf(file.Path) != project.Java || settled[dir] || tests.Holds(file.Path) {
			continue
		}
		name, ok := known[file.Hash]
		if !ok {
			content, _ := os.ReadFile(tree.Abs(file.Path))
			name = outline.Parse(file.Path, charset.Skim(content, settings.Encoding)).Package
		}
		r.packages[file.Hash] = name
		if root, fits := strings.CutSuffix("./"+dir, "/"+strings.ReplaceAll(name, ".", "/")); fits && name != "" {
			roots[path.Clean(root)], settled[dir] = true, true
		} else {
			unsettled[dir] = true
		}
	}
	found := slices.Collect(maps.Keys(roots))
	for dir := range unsettled {
		if !roots.Holds(dir) {
			found = append(found, dir)
		}
	}
	slices.Sort(found)
	return found
}
