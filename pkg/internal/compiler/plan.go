package compiler

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"jatlas/jdtls"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// The folders of a unit.
const (
	sourcesFolder   = "sources"   // has a folder for each root
	generatedFolder = "generated" // the sources that processors wrote
	processedFolder = "processed" // the other files that they wrote
	classesFolder   = "classes"
	keptFolder      = "kept"  // see keepGenerated
	probeFolder     = "probe" // for a source that is never compiled
)

// A plan is the units of a model. It lasts while the model's Structure does.
type plan struct {
	structure checkout.Hash
	units     []*unit // each after those that it depends on
	byID      map[string]*unit
	// cyclic says that there is no such order, as Eclipse allows.
	cyclic bool
	// foreign holds the class folder of each compilation of another language.
	foreign   map[string]string
	libraries map[string]*library // by path
	// own lists the folders that are this checkout's alone: itself, and its cache.
	own []string
	// generated lists the folders of resources that the build wrote, by path.
	generated map[string][]checkout.File
	// agent is the Lombok that patches Eclipse's compiler, or "".
	agent string
}

// A unit is one Java compilation.
type unit struct {
	*record
	module      *project.Module
	compilation *project.Compilation
	name, dir   string
	jdk         jdtls.JDK
	flags       flags
	upstream    []*unit

	// descriptor is the path of the copy of its module-info.java, or "".
	descriptor string
	// named says that Eclipse compiles it as a named module. If it is not, and has a
	// descriptor, that file is javac's alone.
	named bool
	// lombok is its own Lombok's jar, or "", and lombokConfigs are the settings of
	// that, by their path in the unit.
	lombok        string
	lombokConfigs map[string]string

	// settings covers all that decides its classes, but for sources.
	settings checkout.Hash
	// api covers all that its dependents' compilers can see. It is set in each pass.
	api checkout.Hash
}

type key struct{ *xxh3.Hasher }

func newKey() key { return key{xxh3.New()} }

func (k key) add(values ...any) { fmt.Fprintln(k, values...) }

func (k key) addHash(name string, hash checkout.Hash) {
	_, _ = k.WriteString(name)
	_, _ = k.Write(hash[:])
}

func (k key) sum() checkout.Hash { return k.Sum128().Bytes() }

// unitName names a compilation's folder and its Eclipse project.
func unitName(id string) string { return checkout.Sum(fmt.Append(nil, format, id)).String()[:12] }

// rootFolder is the folder, in a unit, that has the sources of its i-th root.
func rootFolder(i int) string { return path.Join(sourcesFolder, strconv.Itoa(i)) }

// processorDir is where a compilation's generated sources are shown.
func processorDir(module *project.Module, c *project.Compilation) string {
	return cmp.Or(c.ProcessorDir, path.Join(cmp.Or(module.OutputDir, module.Dir), "generated-sources", c.Name))
}

// abs returns where a file of the unit is.
func (u *unit) abs(name string) string { return filepath.Join(u.dir, filepath.FromSlash(name)) }

// title names the unit for the user.
func (u *unit) title() string { return titleOf(u.module, u.compilation) }

func titleOf(module *project.Module, c *project.Compilation) string {
	return module.Name + " (" + c.Name + ")"
}

// size returns the bytes of its sources, but for those that processors write.
func (u *unit) size() (size int64) {
	for _, root := range u.compilation.Roots {
		for _, file := range root.Files {
			size += file.Size
		}
	}
	return size
}

// patches returns what is patched into modules, in a fixed order.
func (u *unit) patches() (entries []project.Entry) {
	for _, module := range slices.Sorted(maps.Keys(u.compilation.Patches)) {
		entries = append(entries, u.compilation.Patches[module]...)
	}
	return entries
}

// visible returns all that the unit's sources are compiled against.
func (u *unit) visible() []project.Entry {
	return slices.Concat(u.patches(), u.compilation.ModulePath, u.compilation.Classpath)
}

// newPlan orders a model's Java compilations. Their settings are not yet keyed.
func (c *Compiler) newPlan(model *project.Model) *plan {
	p := &plan{
		structure: model.Structure, byID: map[string]*unit{}, foreign: map[string]string{}, libraries: map[string]*library{},
		generated: map[string][]checkout.File{}, own: []string{c.root, c.home.Project(c.root).Dir, filepath.Dir(c.dir)},
	}
	var all []*unit
	jdks := map[string]jdtls.JDK{}
	for module, compilation := range model.Compilations() {
		if compilation.Language != project.Java {
			p.foreign[compilation.ID] = compilation.Output
			continue
		}
		home := cmp.Or(compilation.JDK, model.JDK)
		if _, known := jdks[home]; !known && home != "" {
			jdks[home], _ = jdtls.ReadJDK(home) // One that has gone is replaced by the server's.
		}
		name := unitName(compilation.ID)
		u := &unit{module: module, compilation: compilation, name: name, dir: c.unitDir(name), jdk: jdks[home], flags: parseFlags(compilation.Flags)}
		all, p.byID[compilation.ID] = append(all, u), u
	}
	finished := map[*unit]bool{}
	var visit func(u *unit)
	visit = func(u *unit) {
		if done, seen := finished[u]; seen {
			p.cyclic = p.cyclic || !done
			return
		}
		finished[u] = false
		for _, entry := range slices.Concat(u.visible(), u.compilation.ProcessorPath) {
			if other := p.byID[entry.Compilation]; other != nil && other != u && !slices.Contains(u.upstream, other) {
				u.upstream = append(u.upstream, other)
				visit(other)
			}
		}
		finished[u], p.units = true, append(p.units, u)
	}
	for _, u := range all {
		visit(u)
	}
	return p
}

// follow points the units at a model of the same Structure, and finds their
// descriptors.
func (p *plan) follow(model *project.Model) {
	for module, compilation := range model.Compilations() {
		if u := p.byID[compilation.ID]; u != nil {
			u.module, u.compilation = module, compilation
		}
	}
	for _, u := range p.units {
		u.descriptor = ""
		for i, root := range u.compilation.Roots {
			if _, found := checkout.Search(root.Files, path.Join(root.Dir, descriptorName)); found && u.compilation.Release > 8 {
				u.descriptor = path.Join(rootFolder(i), descriptorName)
			}
		}
		u.named = u.descriptor != "" && len(u.patches()) == 0 && !slices.ContainsFunc(u.compilation.ModulePath, func(e project.Entry) bool {
			other := p.byID[e.Compilation]
			return other != nil && !other.named
		})
		if u.descriptor != "" && !u.named {
			u.descriptor = path.Join(sourcesFolder, descriptorName)
		}
	}
}

const descriptorName = "module-info.java"

// libraryPath returns the jar or folder of an entry that is no unit, or "".
func (p *plan) libraryPath(entry project.Entry) string {
	return cmp.Or(entry.Path, p.foreign[entry.Compilation])
}

// keySettings sets the settings of each unit.
func (p *plan) keySettings() {
	for _, u := range p.units {
		k, c := newKey(), u.compilation
		k.add(u.jdk, c.Release, c.Encoding, c.Flags, processorDir(u.module, c), slices.Sorted(maps.Keys(c.Patches)), c.ProcessorPath == nil)
		k.add(onlyProcesses(u.module, c))
		for _, owner := range append([]*unit{u}, u.upstream...) {
			addBytecode(k, owner.compilation)
		}
		for _, root := range c.Roots {
			k.add(root.Dir, root.Resources)
			if root.Resources {
				service, _ := os.ReadFile(filepath.Join(root.Path, processorService))
				k.add(service)
			}
		}
		for _, entries := range [][]project.Entry{u.patches(), c.ModulePath, c.Classpath, c.ProcessorPath} {
			k.add(len(entries))
			for _, entry := range entries {
				if abs := p.libraryPath(entry); abs != "" {
					k.addHash("", p.library(abs).stamp)
				} else {
					k.add(entry.Compilation)
				}
			}
		}
		if u.lombok != "" {
			k.add(filepath.Base(p.agent), u.lombokConfigs)
		}
		u.settings = k.sum()
	}
}
