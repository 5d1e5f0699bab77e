package source

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
)

// A Layout says which files are sources. With no Roots, it is guessed.
type Layout struct {
	Roots    []Root
	Settings config.Import
}

// A Module is a module of the build. Its Dir is "." at the project's root.
type Module struct{ Name, Dir string }

// A Root is a folder of sources or resources.
type Root struct {
	Dir      string // relative to the project, with "/"
	Path     string // absolute: where its files are read
	Module   Module
	Encoding string

	Resources, Test, Generated bool
}

func (x *Index) describesSame(other *Index) bool {
	return x.modules != nil && x.tree == other.tree && maps.Equal(x.beyond, other.beyond) &&
		reflect.DeepEqual(x.layout, other.layout) && len(x.Gaps()) == 0
}

// scanBeyond scans the source roots that the tree does not cover: those that
// are generated, ignored or outside the project.
func (x *Index) scanBeyond(ctx context.Context, previous map[string]*checkout.Tree) error {
	x.beyond = map[string]*checkout.Tree{}
	for _, root := range x.layout.Roots {
		if root.Resources || !root.Generated && len(x.tree.Under(root.Dir)) > 0 {
			continue
		}
		if info, err := os.Stat(root.Path); err != nil || !info.IsDir() {
			continue
		}
		tree, err := checkout.Scan(ctx, root.Path, previous[root.Path], checkout.Options{Only: []string{"."}})
		if err != nil {
			return err
		}
		x.beyond[root.Path] = tree
	}
	return nil
}

func declaresModule(base string) bool {
	return base == "pom.xml" || base == "build.gradle" || base == "build.gradle.kts"
}

func (x *Index) findModules(previous *Index) {
	x.modules = map[string]Module{}
	for _, root := range x.layout.Roots {
		x.modules[root.Module.Dir] = root.Module
	}
	if len(x.modules) > 0 || x.tree == nil {
		return
	}
	x.modules["."] = Module{filepath.Base(x.tree.Root()), "."}
	for _, file := range x.tree.Files() {
		base := path.Base(file.Path)
		if !declaresModule(base) {
			continue
		}
		dir := path.Dir(file.Path)
		module := Module{filepath.Base(x.tree.Abs(dir)), dir}
		if known, ok := previous.guessedModule(dir, file); ok {
			module = known
		} else if base == "pom.xml" {
			if project, err := pom.Read(x.tree.Abs(file.Path)); err == nil {
				module.Name = cmp.Or(project.ArtifactID, module.Name)
			}
		}
		x.modules[dir] = module
	}
}

// guessedModule returns the module that was guessed from the same build file.
func (x *Index) guessedModule(dir string, buildFile checkout.File) (Module, bool) {
	if x.tree == nil || len(x.layout.Roots) > 0 {
		return Module{}, false
	}
	old, _ := x.tree.Lookup(buildFile.Path)
	return x.modules[dir], old == buildFile
}

// ModuleOf returns the module whose folder is, or is nearest above, a
// project-relative path. It is the zero Module if there is none.
func (x *Index) ModuleOf(file string) Module {
	for {
		if module, ok := x.modules[file]; ok {
			return module
		}
		parent := path.Dir(file)
		if parent == file || path.Base(file) == ".." {
			return Module{}
		}
		file = parent
	}
}

func (x *Index) listFiles() {
	settings := x.layout.Settings
	byDir := map[string]Root{}
	for _, root := range x.layout.Roots {
		if !root.Resources {
			byDir[root.Dir] = root
		}
	}
	add := func(name, abs string, hash checkout.Hash, root Root) {
		if !settings.Excludes(name) {
			x.files = append(x.files, &File{
				Path: name, Module: root.Module, Test: root.Test, Generated: root.Generated, Hash: hash,
				abs: abs, encoding: cmp.Or(root.Encoding, settings.Encoding),
			})
		}
	}
	for _, file := range x.tree.Files() {
		if !symbol.IsSourceFile(file.Path) {
			continue
		}
		root, ok := rootAbove(byDir, file.Path)
		if ok {
			ok = x.beyond[root.Path] == nil
		} else if len(x.layout.Roots) == 0 || !isJava(file.Path) {
			// The build model lists no roots of other languages.
			guess := x.guessRoot(file.Path)
			root, ok = guess.Root, !guess.Resources && (!guess.output || guess.Generated)
		}
		if ok {
			add(file.Path, x.tree.Abs(file.Path), file.Hash, root)
		}
	}
	for _, root := range x.layout.Roots {
		for _, file := range x.beyond[root.Path].Files() {
			name := path.Join(root.Dir, file.Path)
			if nearest, _ := rootAbove(byDir, name); nearest == root && symbol.IsSourceFile(name) {
				add(name, x.beyond[root.Path].Abs(file.Path), file.Hash, root)
			}
		}
	}
	slices.SortStableFunc(x.files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	x.files = slices.CompactFunc(x.files, func(a, b *File) bool { return a.Path == b.Path })
}

// rootAbove returns the innermost root that holds a file, whose path is clean.
func rootAbove(byDir map[string]Root, file string) (Root, bool) {
	for end := strings.LastIndexByte(file, '/'); end > 0 && len(byDir) > 0; end = strings.LastIndexByte(file[:end], '/') {
		if root, ok := byDir[file[:end]]; ok {
			return root, true
		}
	}
	root, ok := byDir["."]
	return root, ok
}

type guessedRoot struct {
	Root
	output bool // the file is in the build's output folder
}

// guessRoot takes a folder for output only beside the build file of the tool
// that writes there, so a package named target or build is safe.
func (x *Index) guessRoot(file string) guessedRoot {
	// A build file among a module's resources or output is data, not a module.
	module := x.ModuleOf(file)
	for module.Dir != "." && module.Dir != "" {
		outer := x.ModuleOf(path.Dir(module.Dir))
		if guess := x.guessWithin(outer, file); guess.output || guess.Resources {
			return guess
		}
		module = outer
	}
	return x.guessWithin(x.ModuleOf(file), file)
}

func (x *Index) guessWithin(module Module, file string) guessedRoot {
	has := func(name string) bool {
		_, ok := x.tree.Lookup(path.Join(module.Dir, name))
		return ok
	}
	gradle := func() bool { return has("build.gradle") || has("build.gradle.kts") }
	first, rest, _ := strings.Cut(strings.TrimPrefix(file, module.Dir+"/"), "/")
	second, rest, _ := strings.Cut(rest, "/")
	guess := guessedRoot{Root: Root{Module: module}}
	switch {
	case x.modules[path.Join(module.Dir, first)] != Module{}:
	case first == "target" && has("pom.xml"), first == "build" && gradle():
		guess.output, guess.Generated = true, strings.HasPrefix(second, "generated")
		guess.Test = strings.Contains(second, "test")
	case first == "src":
		guess.Test = strings.Contains(strings.ToLower(second), "test") && (strings.HasPrefix(rest, "java/") || strings.HasPrefix(rest, "kotlin/"))
		guess.Resources = strings.HasPrefix(rest, "resources/") && (has("pom.xml") || gradle())
	}
	if settings := x.layout.Settings; len(settings.Sources) > 0 && !has("pom.xml") && !gradle() {
		holds := func(dir string) bool { return checkout.Holds(dir, file) }
		guess.Test = slices.ContainsFunc(settings.TestSources, holds)
		guess.Resources = !guess.Test && !slices.ContainsFunc(settings.Sources, holds)
	}
	return guess
}

// IsCompiled reports whether a source file at a path, which need not exist any
// more, would be compiled rather than copied or passed over.
func (x *Index) IsCompiled(file string) bool {
	if _, ok := x.File(file); ok {
		return true
	}
	if len(x.layout.Roots) == 0 {
		return !checkout.IsOutside(file) && !x.guessRoot(file).Resources
	}
	return slices.ContainsFunc(x.layout.Roots, func(root Root) bool { return !root.Resources && checkout.Holds(root.Dir, file) })
}
