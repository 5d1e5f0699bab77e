package layout

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
)

// A Guesser describes a checkout without reading its build. A folder with a build
// file is a module, and every source file counts, except those in the default
// folders for output and resources. It misses generated sources that git ignores,
// and takes a Gradle project's name from its folder.
//
// The zero value is ready for concurrent use.
type Guesser struct {
	mu   sync.Mutex
	tree *checkout.Tree
	last *project.Model
	// What the poms declare is kept until one of them changes, since they inherit.
	poms     []checkout.File
	declared map[string]declaration // by the module's Dir
}

type declaration struct{ name, encoding string }

// Guess returns a model that has no classes and no libraries. The tree is nil where
// there is no project.
func (g *Guesser) Guess(tree *checkout.Tree, settings config.Import) *project.Model {
	model := &project.Model{Guessed: true}
	if tree == nil {
		return model
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	model.Structure = checkout.Sum(fmt.Append(nil, tree.Fingerprint(), settings))
	if g.tree == tree && g.last.Structure == model.Structure {
		return g.last
	}
	g.readPoms(tree)
	s := &sorter{tree: tree, settings: settings, modules: g.findModules(tree), declared: g.declared}
	for _, dir := range slices.Sorted(maps.Keys(s.modules)) {
		module := s.modules[dir]
		model.Modules = append(model.Modules, module)
		s.root(s.within(module, path.Join(dir, "Any.java")))
		for _, set := range []string{"main", "test"} {
			if s.isBuilt(module) {
				s.root(guessedRoot{module: module, dir: path.Join(dir, "src", set, "resources"), resources: true, test: set == "test"})
			}
		}
	}
	for _, file := range tree.Files() {
		if project.LanguageOf(file.Path) == "" || settings.Excludes(file.Path) {
			continue
		}
		if guess := s.rootOf(file.Path); guess.resources {
			s.root(guess)
		} else if !guess.output || guess.generated {
			root := s.root(guess)
			root.Files = append(root.Files, file)
		}
	}
	unreadable := slices.DeleteFunc(slices.Clone(tree.Unreadable()), func(name string) bool {
		return project.LanguageOf(name) != project.Java && !strings.HasSuffix(name, "/") || settings.Excludes(name)
	})
	if len(unreadable) > 0 {
		model.Gaps = []project.Gap{{Note: UnreadableSource(unreadable)}}
	}
	g.tree, g.last = tree, model
	return model
}

// UnreadableSource returns the note for sources that exist and cannot be read.
func UnreadableSource(names []string) notice.Note {
	return notice.Notef("unreadable-source", "Some source could not be read: %s. Make it readable, or exclude it in jatlas.toml.", notice.Some(names))
}

func (g *Guesser) readPoms(tree *checkout.Tree) {
	var poms []checkout.File
	for _, file := range tree.Files() {
		if IsPom(file.Path) {
			poms = append(poms, file)
		}
	}
	if slices.Equal(poms, g.poms) {
		return
	}
	g.poms, g.declared = poms, map[string]declaration{}
	for _, file := range poms {
		if read, err := pom.Read(tree.Abs(file.Path)); err == nil {
			g.declared[path.Dir(file.Path)] = declaration{read.ArtifactID, pom.SourceEncoding(tree.Abs(file.Path))}
		}
	}
}

// findModules returns the modules by Dir.
func (g *Guesser) findModules(tree *checkout.Tree) map[string]*project.Module {
	modules := map[string]*project.Module{}
	add := func(dir string) {
		modules[dir] = &project.Module{Name: cmp.Or(g.declared[dir].name, filepath.Base(tree.Abs(dir))), Dir: dir, Kind: project.Plain, BuildDir: "."}
	}
	add(".")
	for _, file := range tree.Files() {
		if name := path.Base(file.Path); IsPom(name) || name == "build.gradle" || name == "build.gradle.kts" {
			add(path.Dir(file.Path))
		}
	}
	return modules
}

// A sorter puts files into the roots of modules.
type sorter struct {
	tree     *checkout.Tree
	settings config.Import
	modules  map[string]*project.Module
	declared map[string]declaration
}

type guessedRoot struct {
	module                             *project.Module
	dir                                string
	resources, test, generated, output bool
}

func (s *sorter) isBuilt(module *project.Module) bool {
	return hasPom(s.tree, module.Dir) || hasGradleScript(s.tree, module.Dir)
}

// rootOf takes a build file among a module's resources or output for data.
func (s *sorter) rootOf(file string) guessedRoot {
	var guesses []guessedRoot
	for dir := range upward(file) {
		if module := s.modules[dir]; module != nil {
			guesses = append(guesses, s.within(module, file))
		}
	}
	if len(guesses) == 0 {
		return guessedRoot{module: s.modules["."], dir: path.Dir(file)}
	}
	return guesses[1+slices.IndexFunc(guesses[1:], func(outer guessedRoot) bool { return outer.output || outer.resources })]
}

func (s *sorter) within(module *project.Module, file string) guessedRoot {
	guess := guessedRoot{module: module, dir: module.Dir}
	if len(s.settings.Sources) > 0 && !s.isBuilt(module) {
		declared := slices.Concat(s.settings.TestSources, s.settings.Sources)
		i := slices.IndexFunc(declared, func(dir string) bool { return checkout.Holds(dir, file) })
		if guess.resources = i < 0; i >= 0 {
			guess.dir, guess.test = declared[i], i < len(s.settings.TestSources)
		}
		return guess
	}
	parts := strings.SplitN(strings.TrimPrefix(file, module.Dir+"/"), "/", 4)
	top := path.Join(module.Dir, parts[0])
	switch {
	case len(parts) == 1 || s.modules[top] != nil:
	case parts[0] == "src" && len(parts) == 4:
		guess.resources = parts[2] == "resources" && s.isBuilt(module)
		guess.test = strings.Contains(strings.ToLower(parts[1]), "test") && slices.Contains([]string{"java", "kotlin", "groovy", "scala", "resources"}, parts[2])
		guess.dir = path.Join(top, parts[1], parts[2])
	case parts[0] != "src" && slices.Contains(defaultOutputs(s.tree, module.Dir), top):
		guess.output, guess.generated = true, len(parts) > 2 && strings.HasPrefix(parts[1], "generated")
		guess.dir, guess.test = path.Join(top, parts[1]), strings.Contains(parts[1], "test")
	}
	return guess
}

// root returns the root that a guess means, adding it to its module if it is new.
func (s *sorter) root(guess guessedRoot) *project.Root {
	name, module := "main", guess.module
	if guess.test {
		name = "test"
	}
	i := slices.IndexFunc(module.Compilations, func(c *project.Compilation) bool { return c.Name == name })
	if i < 0 {
		i, module.Compilations = len(module.Compilations), append(module.Compilations, &project.Compilation{
			ID: project.CompilationID(module.Dir, "", name), Name: name, Language: project.Java, Test: guess.test, Guessed: true,
			Encoding: cmp.Or(s.declared[module.Dir].encoding, s.settings.Encoding),
		})
	}
	c := module.Compilations[i]
	if i = slices.IndexFunc(c.Roots, func(root project.Root) bool { return root.Dir == guess.dir }); i < 0 {
		i, c.Roots = len(c.Roots), append(c.Roots, project.Root{Dir: guess.dir, Path: s.tree.Abs(guess.dir), Resources: guess.resources, Generated: guess.generated})
	}
	return &c.Roots[i]
}
