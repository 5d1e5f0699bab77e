package record

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/mirror"
)

// A converter holds the events of one run, by what they are about.
type converter struct {
	run       project.Run
	mirror    *mirror.Mirror
	recording *project.Recording

	modules     map[string]*project.Module // by selector
	writers     map[string][]string        // the IDs of compilations by output, in the build's order
	order       map[string]int             // the position of each ID in the build
	artifacts   map[string]*Artifact
	coordinates map[string]string
}

// Convert makes the recording of a run from its events. It must be called before
// the mirror changes.
func Convert(kind project.Kind, run project.Run, events []Event) *project.Recording {
	c := &converter{
		run: run, mirror: run.Mirror,
		recording: &project.Recording{Build: project.Build{Kind: kind, Dir: run.Dir}, Diagnostics: map[string][]project.Diagnostic{}},
		modules:   map[string]*project.Module{}, writers: map[string][]string{}, order: map[string]int{},
		artifacts: map[string]*Artifact{}, coordinates: map[string]string{},
	}
	r := c.recording
	var compilations []*Compilation
	var unwoven []string
	for _, event := range events {
		switch {
		case event.Loaded != "":
			r.Tool = event.Loaded
		case event.Module != nil:
			c.addModule(event.Module)
		case event.Compilation != nil:
			compilations = put(compilations, event.Compilation, func(old *Compilation) bool {
				return old.Module == event.Compilation.Module && old.Name == event.Compilation.Name
			})
		case event.Library != nil:
			c.coordinates[filepath.Clean(event.Library.Path)] = event.Library.Coordinates
		case event.Artifact != nil:
			c.artifacts[filepath.Clean(event.Artifact.Path)] = event.Artifact
		case event.LeftOut != "":
			r.LeftOut = append(r.LeftOut, event.LeftOut)
		case event.Unwoven != "":
			unwoven = append(unwoven, event.Unwoven)
		}
		for _, input := range event.Inputs {
			r.Inputs = append(r.Inputs, c.original(input))
		}
		for _, input := range event.Declarations {
			r.Declarations = append(r.Declarations, c.original(input))
		}
	}
	compilations = slices.DeleteFunc(compilations, func(e *Compilation) bool { return c.modules[e.Module] == nil })
	for i, e := range compilations {
		output := filepath.Clean(e.Output)
		c.writers[output], c.order[c.id(e.Module, e.Name)] = append(c.writers[output], c.id(e.Module, e.Name)), i
	}
	for _, e := range compilations {
		module := c.modules[e.Module]
		module.Compilations = append(module.Compilations, c.compilation(e))
	}
	var gaps []*Gap
	for _, event := range events {
		if event.Tests != nil {
			c.addTests(event.Tests)
		} else if event.Gap != nil {
			gaps = append(gaps, event.Gap)
		}
	}
	c.addGaps(gaps)
	for _, list := range []*[]string{&r.Inputs, &r.Declarations, &r.LeftOut, &r.Awaited, &unwoven} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	if unwoven != nil {
		r.Notes = append(r.Notes, notice.Notef("bytecode-left-out",
			"Classes are indexed without what these steps may write into them: %s. To see that too, build the project and pass its output with --classes.", notice.Some(unwoven)))
	}
	return r
}

// put replaces the element that is the same, or else appends.
func put[T any](list []T, element T, same func(T) bool) []T {
	if i := slices.IndexFunc(list, same); i >= 0 {
		list[i] = element
		return list
	}
	return append(list, element)
}

// original returns the path, relative to the project, that a path in the mirror
// stands for. Any other path stays absolute.
func (c *converter) original(abs string) string {
	if rel, ok := c.mirror.Rel(abs); ok {
		return rel
	}
	return filepath.ToSlash(abs)
}

func (c *converter) id(module, name string) string {
	return project.CompilationID(c.modules[module].Dir, module, name)
}

func (c *converter) addModule(e *Module) {
	module := &project.Module{Name: e.Name, Dir: c.original(e.Dir), Kind: c.recording.Kind, BuildDir: c.run.Dir, Selector: e.Selector}
	if e.OutputDir != "" {
		module.OutputDir = c.original(e.OutputDir)
	}
	c.modules[e.Selector] = module
	c.recording.Modules = put(c.recording.Modules, module, func(old *project.Module) bool { return old.Selector == e.Selector })
}

func (c *converter) addTests(e *Tests) {
	module := c.modules[e.Module]
	if module == nil {
		return
	}
	task := e.TestTask
	for _, entry := range c.entries("", e.Classes) {
		if entry.Compilation != "" {
			task.Compilations = append(task.Compilations, entry.Compilation)
		}
	}
	added := slices.DeleteFunc(c.entries("", e.Added), func(entry project.Entry) bool { return entry.Compilation == "" })
	for _, tests := range module.Compilations {
		for _, entry := range added {
			if slices.Contains(task.Compilations, tests.ID) && !slices.Contains(tests.RuntimePath, entry) {
				tests.RuntimePath = append(tests.RuntimePath, entry)
			}
		}
	}
	module.Tests = put(module.Tests, task, func(old project.TestTask) bool { return old.Name == task.Name && old.Runner == task.Runner })
}

func (c *converter) compilation(e *Compilation) *project.Compilation {
	args := parseArgs(e.Args)
	id := c.id(e.Module, e.Name)
	result := &project.Compilation{
		ID: id, Name: e.Name, Language: cmp.Or(e.Language, project.Java), Test: e.Test, Guessed: e.Guessed,
		Classpath: c.entries(id, args.classpath), ModulePath: c.entriesOf(id, args.modulePath, true),
		ProcessorPath: c.entries(id, args.processorPath), RuntimePath: c.entries("", e.Runtime),
		JDK: cmp.Or(e.JDK, c.run.JDK), Release: args.release, Encoding: args.encoding, Flags: args.flags,
		Versioned: strings.Contains(filepath.ToSlash(e.Output), "/META-INF/versions/"),
	}
	if args.hasProcessorPath && len(result.ProcessorPath) == 0 {
		result.Flags = append(result.Flags, "-proc:none")
	}
	if args.generated != "" {
		result.ProcessorDir = c.original(args.generated)
	}
	for module, paths := range args.patches {
		// The compilation's own sources are the usual patch, and go without saying.
		paths = slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(e.Roots, path) || path == args.generated })
		if result.Patches == nil {
			result.Patches = map[string][]project.Entry{}
		}
		result.Patches[module] = c.entries(id, paths)
	}
	if result.Language != project.Java {
		result.Output = cmp.Or(e.Classes, e.Output)
	}
	if e.Bytecode != nil {
		result.Bytecode = c.bytecode(e.Bytecode, filepath.Clean(e.Output))
	}
	result.OptionPaths, result.Roots = c.optionPaths(args.flags), c.sourceRoots(e, args.generated)
	for _, resource := range e.Resources {
		result.Roots = append(result.Roots, project.Root{
			Dir: c.original(resource.Dir), Path: filepath.Clean(resource.Dir), Resources: true, Target: resource.Target,
		})
	}
	return result
}

// bytecode returns nil if the steps wrote only descriptors and other releases' classes.
func (c *converter) bytecode(e *Bytecode, output string) *project.Bytecode {
	b := &project.Bytecode{Steps: e.Steps, Path: output}
	for _, class := range e.Classes {
		name := filepath.ToSlash(strings.TrimPrefix(class, output+string(filepath.Separator)))
		if !strings.HasPrefix(name, "META-INF/") && name != "module-info.class" {
			b.Classes = append(b.Classes, project.WrittenClass{File: checkout.File{Path: name}})
		}
	}
	if b.Classes == nil && !e.Idle {
		return nil
	}
	for _, place := range e.Reads {
		b.Reads = append(b.Reads, c.original(place))
	}
	c.recording.Declarations = append(c.recording.Declarations, b.Reads...)
	return b
}

// optionPaths returns the places that the options of processors may name. A relative one
// is taken to start at the project. Of the rest of the machine, only a file counts,
// since many a word that starts with a slash is a part of a URL.
func (c *converter) optionPaths(flags []string) (paths []project.OptionPath) {
	add := func(word string) string {
		file := c.original(filepath.Clean(word))
		_, mirrored := c.mirror.Rel(filepath.Clean(word))
		inReach := mirrored && path.Base(file) != ".." || filepath.IsLocal(word)
		if inReach || filepath.IsAbs(word) && checkout.StampOf(word).Regular {
			paths = append(paths, project.OptionPath{Word: word, File: file})
		}
		return word
	}
	for _, flag := range flags {
		project.MapOptionWords(flag, add)
	}
	return paths
}

// sourceRoots compares the folders with the files that the compiler got, which
// finds what is left out however the build words its filters.
func (c *converter) sourceRoots(e *Compilation, processorDir string) (roots []project.Root) {
	given := map[string]bool{}
	for _, source := range e.Sources {
		given[filepath.Clean(source)] = true
	}
	seen := map[string]bool{filepath.Clean(processorDir): true}
	for _, dir := range e.Roots {
		if dir = filepath.Clean(dir); seen[dir] {
			continue
		}
		seen[dir] = true
		root := project.Root{Dir: c.original(dir), Path: dir, Filtered: e.Filtered}
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !given[path] && !e.Guessed && project.LanguageOf(path) == cmp.Or(e.Language, project.Java) {
				root.Excluded, root.Filtered = append(root.Excluded, c.original(path)), true
			}
			return nil
		})
		slices.Sort(root.Excluded)
		roots = append(roots, root)
	}
	return roots
}

// entries turns the elements of a path into entries. An output that several
// compilations share stands, for one of them, for those that ran before it.
func (c *converter) entries(reader string, paths []string) []project.Entry {
	return c.entriesOf(reader, paths, false)
}

// entriesOf is entries, for a module path too.
func (c *converter) entriesOf(reader string, paths []string, modules bool) (entries []project.Entry) {
	seen := map[project.Entry]bool{}
	add := func(entry project.Entry) {
		if !seen[entry] {
			seen[entry], entries = true, append(entries, entry)
		}
	}
	for _, element := range paths {
		contents := []string{element}
		if artifact := c.artifacts[filepath.Clean(element)]; artifact != nil {
			if contents = artifact.Contents; modules && len(artifact.AsModule) > 0 {
				contents = artifact.AsModule
			}
		}
		for _, path := range contents {
			path = filepath.Clean(path)
			writers, written := c.writers[path]
			if !written && c.isLibrary(path) {
				add(project.Entry{Path: path, Coordinates: c.coordinates[path]})
			}
			// A later one overwrites the classes of an earlier one.
			for _, id := range slices.Backward(writers) {
				if !slices.Contains(writers, reader) || c.order[id] < c.order[reader] {
					add(project.Entry{Compilation: id})
				}
			}
		}
	}
	return entries
}

// isLibrary is false for a folder in the mirror that holds no class, such as the
// output of a source set with no sources, or copied resources.
func (c *converter) isLibrary(path string) bool {
	stamp := checkout.StampOf(path)
	if _, mirrored := c.mirror.Rel(path); !mirrored || !stamp.Folder {
		return (stamp.Regular || stamp.Folder) && !strings.HasSuffix(path, ".pom")
	}
	found := false
	_ = filepath.WalkDir(path, func(name string, _ fs.DirEntry, _ error) error {
		if found = strings.HasSuffix(name, ".class"); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
