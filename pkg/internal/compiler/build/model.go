package build

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/project/checkout"
)

// A model is the build as JDT.LS imported it, in the form in which it is stored.
// It is immutable once read.
type model struct {
	JDK     string
	Modules []storedModule
	// Entries holds each classpath entry once, since modules share most.
	Entries []Entry
	// Missing are the libraries that the build names and the disk lacks.
	Missing []Entry
	// ProcessorOutputs are the roots that annotation processors fill.
	ProcessorOutputs []string

	expanded []Module
}

type storedModule struct {
	Module              // without its classpaths
	Main, Test []uint32 // the classpaths, as indexes into Entries
	BuildDir   string   // for Maven and Gradle
	// Recode says that JDT.LS reads its sources as UTF-8, whatever they are.
	Recode bool
}

func (m *model) modules() []Module {
	if m.expanded != nil {
		return m.expanded
	}
	lookUp := func(indexes []uint32) []Entry {
		entries := make([]Entry, len(indexes))
		for i, index := range indexes {
			entries[i] = m.Entries[index]
		}
		return entries
	}
	for _, stored := range m.Modules {
		stored.Classpath, stored.TestClasspath = lookUp(stored.Main), lookUp(stored.Test)
		m.expanded = append(m.expanded, stored.Module)
	}
	return m.expanded
}

func (m *model) libraries() []Entry {
	var libraries []Entry
	seen := map[string]bool{}
	for _, entry := range m.Entries {
		if entry.Module == "" && !seen[entry.Path] {
			libraries, seen[entry.Path] = append(libraries, entry), true
		}
	}
	return libraries
}

// libraryPaths includes the missing ones, whose arrival calls for a new import.
func (m *model) libraryPaths() []string {
	var paths []string
	if m != nil {
		for _, entry := range slices.Concat(m.Entries, m.Missing) {
			if entry.Module == "" && entry.Path != "" {
				paths = append(paths, filepath.ToSlash(entry.Path))
			}
		}
	}
	return sortedSet(paths)
}

func (m *model) isProcessorOutput(dir string) bool { return slices.Contains(m.ProcessorOutputs, dir) }

// moduleOf returns the innermost module that holds a file, or nil.
func (m *model) moduleOf(file string) *storedModule {
	var found *storedModule
	longest := -1
	consider := func(module *storedModule, dir string) {
		if length := len(strings.TrimPrefix(dir, ".")); length > longest && checkout.Holds(dir, file) {
			found, longest = module, length
		}
	}
	for i := range m.Modules {
		module := &m.Modules[i]
		consider(module, module.Dir)
		for _, root := range module.Roots {
			consider(module, root.Dir)
		}
	}
	return found
}

// A modelReader asks a server for the model.
type modelReader struct {
	*Builder
	survey   *survey
	model    *model
	projects map[string]*openProject // by Eclipse's name
	indexes  map[Entry]uint32
	known    map[string]Entry // libraries, by the server's path
}

type openProject struct {
	storedModule
	entries []jdtls.Entry
}

const (
	sourceOption   = "org.eclipse.jdt.core.compiler.source"
	encodingOption = "org.eclipse.jdt.core.encoding"
)

func (b *Builder) readModel(ctx context.Context, server *jdtls.Server, s *survey) (*model, error) {
	r := modelReader{
		Builder: b, survey: s, model: &model{JDK: b.state.Import.JDK},
		projects: map[string]*openProject{}, indexes: map[Entry]uint32{}, known: map[string]Entry{},
	}
	dirs, err := server.Projects(ctx)
	if err != nil {
		return nil, err
	}
	var ordered []*openProject
	names := map[string]int{}
	for _, abs := range dirs {
		dir, ok := b.mirror.Rel(abs)
		if !ok || anyHolds(s.gradle.logic, dir) {
			continue
		}
		project, err := server.Project(ctx, abs, sourceOption, encodingOption)
		if err != nil {
			return nil, err
		}
		if err := raiseOldLevel(ctx, server, abs, b.state.Import.JDK, project); err != nil {
			return nil, err
		}
		name, _ := readProjectFile(abs)
		open := &openProject{r.module(dir, name, project), project.Classpath}
		r.projects[name], ordered = open, append(ordered, open)
		names[open.Name]++
		if project.JDK != "" && archive.JDKRelease(project.JDK) > archive.JDKRelease(r.model.JDK) && open.Level > archive.JDKRelease(r.model.JDK) {
			r.model.JDK = project.JDK
		}
	}
	for _, project := range ordered {
		if names[project.Name] > 1 {
			project.Name = project.Dir
		}
	}
	slices.SortFunc(ordered, func(a, b *openProject) int { return strings.Compare(a.Dir, b.Dir) })
	for _, project := range ordered {
		project.Main, project.Test = r.classpath(project, false), r.classpath(project, true)
		r.model.Modules = append(r.model.Modules, project.storedModule)
	}
	return r.model, nil
}

// raiseOldLevel has a module compiled as Java 8 if its build asks for less,
// which the compiler refuses. Knowing no such level, the import also gave it the
// newest JDK in place of the project's.
func raiseOldLevel(ctx context.Context, server *jdtls.Server, dir, jdk string, project *jdtls.Project) error {
	const oldest = "1.8"
	if level := project.Options[sourceOption]; !strings.HasPrefix(level, "1.") || level >= oldest {
		return nil
	}
	project.Options[sourceOption], project.JDK = oldest, jdk
	var ignored any
	if err := server.Execute(ctx, &ignored, "java.project.updateJdk", jdtls.URI(dir), jdk); err != nil {
		return err
	}
	return server.Execute(ctx, &ignored, "java.project.updateSettings", jdtls.URI(dir), map[string]string{
		sourceOption: oldest, "org.eclipse.jdt.core.compiler.compliance": oldest, "org.eclipse.jdt.core.compiler.codegen.targetPlatform": oldest,
	})
}

func (r *modelReader) module(dir, eclipseName string, project *jdtls.Project) storedModule {
	abs := r.mirror.Path(dir)
	m := storedModule{Module: Module{Name: eclipseName, Dir: dir, Kind: Eclipse}}
	m.Level, _ = strconv.Atoi(strings.TrimPrefix(project.Options[sourceOption], "1."))
	m.Encoding = projectEncoding(abs)
	m.Recode = m.Encoding == "" || strings.EqualFold(m.Encoding, charset.UTF8)
	var gradle gradleFacts
	switch {
	case eclipseName == plainProjectName:
		m.Name, m.Kind = filepath.Base(r.root), Plain
	case slices.Contains(project.Natures, "org.eclipse.m2e.core.maven2Nature") && len(r.survey.maven.projects) > 0:
		declared := r.survey.maven.module(dir)
		m.Kind, m.BuildDir = Maven, declared.buildDir
		if declared.name != "" && !strings.Contains(declared.name, "${") {
			m.Name = declared.name
		}
	case slices.Contains(project.Natures, "org.eclipse.buildship.core.gradleprojectnature"):
		gradle = readGradleFacts(abs)
		m.Kind, m.Name, m.GradlePath, m.Encoding = Gradle, cmp.Or(gradle.Name, m.Name), gradle.Path, cmp.Or(gradle.Encoding, m.Encoding)
		m.BuildDir, _ = r.mirror.Rel(gradle.BuildDir)
	}
	if m.Recode && gradle.Encoding == "" {
		m.Encoding = cmp.Or(r.survey.Settings.Encoding, charset.UTF8)
	}

	raw := readClasspath(abs)
	entries := project.Classpath
	if i := slices.IndexFunc(raw, func(e classpathEntry) bool { return e.Kind == "src" && e.Path == "" }); i >= 0 {
		whole := jdtls.Entry{Kind: jdtls.SourceEntry, Path: abs} // the server leaves this one out
		if raw[i].Output != "" {
			whole.Output = filepath.Join(abs, raw[i].Output)
		}
		entries = append([]jdtls.Entry{whole}, entries...)
	}
	for _, entry := range entries {
		rootDir, ok := r.mirror.Rel(entry.Path)
		if entry.Kind != jdtls.SourceEntry || !ok {
			continue
		}
		root := Root{
			Dir: rootDir, Path: r.survey.Tree.Abs(rootDir), Output: cmp.Or(entry.Output, project.Output), Test: isTest(entry),
			Generated: m.BuildDir != "" && checkout.Holds(m.BuildDir, rootDir),
			Resources: slices.Contains(gradle.Resources, entry.Path) && !slices.Contains(gradle.Java, entry.Path) ||
				slices.ContainsFunc(raw, func(e classpathEntry) bool { return path.Join(dir, e.Path) == rootDir && e.Excluding == "**" }),
		}
		if entry.Attributes["m2e-apt"] == "true" || anyHolds(r.survey.maven.processorOutputs, rootDir) || isProcessorFolder(abs, relativeTo(dir, rootDir)) {
			root.Generated, root.Path = true, entry.Path
			r.model.ProcessorOutputs = append(r.model.ProcessorOutputs, rootDir)
		}
		m.Roots = append(m.Roots, root)
	}
	if layout := r.survey.layout(); m.Kind == Plain && layout != nil {
		for _, rootDir := range layout.resources {
			m.Roots = append(m.Roots, Root{Dir: rootDir, Path: r.survey.Tree.Abs(rootDir), Output: project.Output, Resources: true, Test: hasSegment(rootDir, "test", "tests")})
		}
	}
	return m
}

// preference returns one value from a file in a project's .settings folder.
func preference(projectDir, file, name string) string {
	for line := range strings.Lines(readText(filepath.Join(projectDir, ".settings", file))) {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// projectEncoding returns the encoding that is set for a project or, as m2e
// does it, for its main source folder.
func projectEncoding(dir string) string {
	const file = "org.eclipse.core.resources.prefs"
	for _, entry := range readClasspath(dir) {
		if entry.Kind == "src" && entry.Excluding != "**" {
			return cmp.Or(preference(dir, file, "encoding//"+entry.Path), preference(dir, file, "encoding/<project>"))
		}
	}
	return ""
}

func isProcessorFolder(projectDir, rel string) bool {
	const file, prefix = "org.eclipse.jdt.apt.core.prefs", "org.eclipse.jdt.apt."
	return rel == cmp.Or(preference(projectDir, file, prefix+"genSrcDir"), ".apt_generated") ||
		rel == cmp.Or(preference(projectDir, file, prefix+"genTestSrcDir"), ".apt_generated_tests")
}

func isTest(entry jdtls.Entry) bool {
	return entry.Attributes["test"] == "true" || entry.Attributes["gradle_scope"] == "test"
}

// classpath returns what a module's main or test code sees.
func (r *modelReader) classpath(project *openProject, tests bool) []uint32 {
	var indexes []uint32
	seen := map[string]bool{}
	add := func(entry Entry) {
		if seen[entry.Path] || entry.Path == "" {
			return
		}
		seen[entry.Path] = true
		index, ok := r.indexes[entry]
		if !ok {
			index = uint32(len(r.model.Entries))
			r.indexes[entry], r.model.Entries = index, append(r.model.Entries, entry)
		}
		indexes = append(indexes, index)
	}
	addOutputs := func(p *openProject, withTests, onlyForTests bool) {
		for _, test := range []bool{true, false} {
			for _, root := range p.Roots {
				if root.Test == test && (withTests || !test) {
					add(Entry{Path: root.Output, Module: p.Name, Test: test || onlyForTests})
				}
			}
		}
	}
	visited := map[*openProject]bool{}
	var addDependencies func(p *openProject, onlyForTests bool)
	addDependencies = func(p *openProject, onlyForTests bool) {
		visited[p] = true
		for _, entry := range p.entries {
			test := isTest(entry) || onlyForTests
			if test && !tests {
				continue
			}
			switch other := r.projects[strings.TrimLeft(entry.Path, `/\`)]; {
			case entry.Kind == jdtls.LibraryEntry:
				library := r.library(entry)
				library.Test = test
				add(library)
			case entry.Kind == jdtls.ProjectEntry && other != nil:
				addOutputs(other, tests && entry.Attributes["without_test_code"] != "true", test)
				// Maven and Gradle list what is transitive themselves.
				if p.Kind == Eclipse && !visited[other] {
					addDependencies(other, test)
				}
			}
		}
	}
	addOutputs(project, tests, false)
	addDependencies(project, false)
	return indexes
}

// library returns the zero Entry for one that is missing.
func (r *modelReader) library(entry jdtls.Entry) Entry {
	if library, ok := r.known[entry.Path]; ok {
		return library
	}
	library := Entry{Path: entry.Path}
	if rel, mirrored := r.mirror.Rel(entry.Path); mirrored {
		library.Path = r.survey.Tree.Abs(rel)
	} else if name, rest, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(entry.Path), "/"), "/"); r.projects[name] != nil && !isFile(entry.Path) {
		if inProject := r.survey.Tree.Abs(path.Join(r.projects[name].Dir, rest)); r.projects[name].Kind == Eclipse || isFile(inProject) {
			library.Path = inProject // Eclipse's "/project/path"
		}
	}
	if a := entry.Attributes; a["maven.artifactId"] != "" {
		library.Coordinates = a["maven.groupId"] + ":" + a["maven.artifactId"] + ":" + a["maven.version"]
	} else if _, cached, ok := strings.Cut(filepath.ToSlash(entry.Path), "/files-2.1/"); ok && strings.Count(cached, "/") == 4 {
		library.Coordinates = strings.Join(strings.Split(cached, "/")[:3], ":")
	} else if i := slices.IndexFunc(r.state.Import.Salvage, func(e Entry) bool { return e.Path == library.Path }); i >= 0 {
		library.Coordinates = r.state.Import.Salvage[i].Coordinates
	}
	_, unresolved, isUnresolved := strings.Cut(entry.Path, "unresolved dependency - ")
	switch {
	case isUnresolved:
		r.model.Missing = append(r.model.Missing, Entry{Coordinates: strings.ReplaceAll(strings.TrimSpace(unresolved), " ", ":")})
		library = Entry{}
	case isFile(library.Path) || isDir(library.Path):
		library.Sources = SourcesOnDisk(library.Path)
	default:
		if isJar(library.Path) {
			r.model.Missing = append(r.model.Missing, library)
		}
		library = Entry{}
	}
	r.known[entry.Path] = library
	return library
}

// SourcesOnDisk returns the sources jar that lies beside a jar or, in Gradle's
// cache, in a sibling folder.
func SourcesOnDisk(jar string) string {
	name := strings.TrimSuffix(filepath.Base(jar), ".jar") + "-sources.jar"
	if beside := filepath.Join(filepath.Dir(jar), name); isFile(beside) {
		return beside
	}
	if strings.Contains(jar, "files-2.1") {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(jar), "..", "*", name)); found != nil {
			return found[0]
		}
	}
	return ""
}
