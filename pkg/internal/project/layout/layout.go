// Package layout says what a path of the checkout is to the build: in which module
// and root it lies, and whether it is a build file, test code or output.
//
// A [Map] answers from a model. A [Guesser] makes a model where no build has been
// read, from the folders that Maven and Gradle use by default.
package layout

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// A Module names a module that has code. Its Dir is "." at the project's root.
type Module struct{ Name, Dir string }

// A Place is a root, with what it belongs to.
type Place struct {
	*project.Root
	Module      *project.Module
	Compilation *project.Compilation
}

// A Map finds paths, which need not exist, in a model. It is immutable.
type Map struct {
	tree    *checkout.Tree
	model   *project.Model
	modules map[string]Module // by Dir
	places  []Place
	byDir   map[string][]Place
	outputs checkout.Folders
}

// New returns the map of a model. The tree is nil where there is no project.
func New(tree *checkout.Tree, model *project.Model) *Map {
	m := &Map{tree: tree, model: model, modules: map[string]Module{}, byDir: map[string][]Place{}, outputs: checkout.Folders{}}
	for _, module := range model.Modules {
		for _, dir := range append(defaultOutputs(tree, module.Dir), module.OutputDir) {
			m.outputs[dir] = dir != "" && !checkout.Holds(dir, module.Dir)
		}
		for _, c := range module.Compilations {
			for i := range c.Roots {
				place := Place{&c.Roots[i], module, c}
				m.modules[module.Dir] = Module{module.Name, module.Dir}
				m.places, m.byDir[place.Dir] = append(m.places, place), append(m.byDir[place.Dir], place)
			}
		}
	}
	return m
}

// upward yields a path and each folder above it, as far as it is spelled out.
func upward(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := file; yield(dir) && path.Dir(dir) != dir && path.Base(dir) != ".."; {
			dir = path.Dir(dir)
		}
	}
}

// ModuleOf returns the module whose folder is, or is nearest above, a path. It is
// the zero Module if there is none.
func (m *Map) ModuleOf(file string) Module {
	for dir := range upward(file) {
		if module, ok := m.modules[dir]; ok {
			return module
		}
	}
	return Module{}
}

// Places returns every root, in the model's order.
func (m *Map) Places() []Place { return m.places }

// Around returns the roots that hold a path, innermost first.
func (m *Map) Around(file string) (places []Place) {
	for dir := range upward(file) {
		places = append(places, m.byDir[dir]...)
	}
	return places
}

// DeclaredAround is Around for the roots that a build has declared.
func (m *Map) DeclaredAround(file string) []Place {
	if m.model.Guessed {
		return nil
	}
	return m.Around(file)
}

// InSourceRoot reports whether a source at a path would be compiled, rather than
// copied or passed over.
func (m *Map) InSourceRoot(file string) bool {
	places := m.Around(file)
	return slices.ContainsFunc(places, func(p Place) bool { return !p.Resources && (!m.model.Guessed || p.Dir == places[0].Dir) })
}

// IsForTests reports whether only tests have a use for a file.
func (m *Map) IsForTests(file string) bool {
	if places := m.DeclaredAround(file); len(places) > 0 {
		return !slices.ContainsFunc(places, func(p Place) bool { return !p.Compilation.Test && p.Dir == places[0].Dir })
	}
	return strings.Contains("/"+file, "/src/test/")
}

// IsOutput reports whether a file lies where a build writes, and in no declared root.
func (m *Map) IsOutput(file string) bool {
	output := m.outputs.Nearest(file)
	return output != "" && !checkout.Holds(output, m.ModuleOf(file).Dir) && len(m.DeclaredAround(file)) == 0
}

// EncodingOf returns the charset that the build declares for a source, or "".
func (m *Map) EncodingOf(file string) (encoding string) {
	for _, place := range m.Around(file) {
		encoding = cmp.Or(encoding, place.Compilation.Encoding)
	}
	return encoding
}

// ResourceRoots returns the folders whose files a compilation's code finds beside
// its classes.
func ResourceRoots(module *project.Module, c *project.Compilation) []project.Root {
	if c.Test || len(c.Roots) == 0 {
		return c.Roots
	}
	return append(slices.Clip(c.Roots), project.Root{Dir: path.Join(module.Dir, "src/main/webapp")})
}
