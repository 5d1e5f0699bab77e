package build

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"jatlas/jdtls"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
)

// stateFormat is raised when stored state changes its form or its meaning.
const stateFormat = 2

// A survey is all that can be learned of a build without running it. Its four
// keys say how much of the last build must be done again.
type survey struct {
	Input
	model *model // of the last import; may be nil
	mode  mode

	builds   []declaredBuild
	maven    mavenSurvey
	gradle   gradleSurvey
	plain    *plainLayout // nil if every source belongs to a build
	fallback *plainLayout // of all sources, if the builds did not import

	eclipseLibraries []string // the jars and class folders that .classpath files name

	needs     []string // files and folders that the tree leaves out and the build does not
	beside    []string // folders outside the project with builds of their own
	settings  []string // the user's own settings files, absolute
	outputs   []string // folders of build output
	generated []string // folders in them where the user's build leaves sources

	generatedSet folderSet
	files        []checkout.File // what the mirror holds, sorted
	userRoots    []string        // the source roots found under generated

	definition checkout.Hash // what decides the import; a change starts it afresh
	poms       checkout.Hash // a change is followed by a running server
	derived    checkout.Hash // like definition, but known only after an import
	sources    checkout.Hash // what decides the class files and the notes
}

// A declaredBuild is a build whose root is in the project.
type declaredBuild struct {
	kind Kind
	file string
}

// A surveyor makes surveys, and remembers what it has read.
type surveyor struct {
	root, dir, home string

	mu       sync.Mutex
	last     *survey
	scans    map[string]scan // by the name of their cache file
	poms     memo[*pom.Project]
	packages memo[string]
	scripts  memo[[][]string] // the paths that a Gradle script names
}

type scan struct {
	root string
	only []string
	tree *checkout.Tree
}

// A memo keeps what was parsed from a content, from one survey to the next.
type memo[T any] struct{ old, now map[checkout.Hash]T }

func (m *memo[T]) age() { m.old, m.now = m.now, map[checkout.Hash]T{} }

func (m *memo[T]) get(hash checkout.Hash, parse func() T) T {
	value, ok := m.now[hash]
	if !ok {
		if value, ok = m.old[hash]; !ok {
			value = parse()
		}
		m.now[hash] = value
	}
	return value
}

func (v *surveyor) survey(ctx context.Context, in Input, known *imported) (*survey, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.unchanged(ctx, in, known) {
		again := *v.last
		again.Input = in
		return &again, nil
	}
	s := &survey{Input: in, model: known.Model, mode: known.Mode}
	v.poms.age()
	v.packages.age()
	v.scripts.age()
	v.last = nil
	s.findBuilds()
	s.surveyMaven(v)
	s.surveyGradle(v)
	s.surveyEclipse()
	s.followModel()

	scans := map[string]scan{
		"needs":     {root: v.root, only: sortedSet(slices.Concat(s.needs, s.generated))},
		"settings":  {root: v.root, only: sortedSet(s.settings)},
		"libraries": {root: v.root, only: s.model.libraryPaths()},
	}
	for i, dir := range s.beside {
		if abs := s.Tree.Abs(dir); isDir(abs) {
			scans[fmt.Sprint("beside", i)] = scan{root: abs}
		}
	}
	for name, wanted := range scans {
		tree, err := v.scan(ctx, name, wanted, v.scans[name].tree)
		if err != nil {
			return nil, err
		}
		scans[name] = scan{wanted.root, wanted.only, tree}
	}
	v.scans = scans

	all := slices.Concat(s.Tree.Files(), scans["needs"].tree.Files())
	for i, dir := range s.beside {
		for _, file := range scans[fmt.Sprint("beside", i)].tree.Files() {
			file.Path = path.Join(dir, file.Path)
			all = append(all, file)
		}
	}
	s.generatedSet = newFolderSet(s.generated)
	s.choose(all)
	s.userRoots = s.sourceRoots(v, s.isUserGenerated)
	s.surveyPlain(v)
	s.makeKeys(v)
	v.last = s
	return s, nil
}

func (v *surveyor) scan(ctx context.Context, name string, s scan, previous *checkout.Tree) (*checkout.Tree, error) {
	return checkout.Scan(ctx, s.root, previous, checkout.Options{
		Exclude: []string{v.home}, Only: s.only, Cache: filepath.Join(v.dir, name+".tree"),
	})
}

// unchanged reports whether the last survey would be made again.
func (v *surveyor) unchanged(ctx context.Context, in Input, known *imported) bool {
	last := v.last
	if last == nil || last.Tree != in.Tree || last.model != known.Model || last.mode != known.Mode ||
		fmt.Sprint(last.Settings) != fmt.Sprint(in.Settings) {
		return false
	}
	for name, s := range v.scans {
		if tree, err := v.scan(ctx, name, s, s.tree); err != nil || tree != s.tree {
			return false
		}
	}
	return true
}

// findBuilds lists the outermost Maven and Gradle builds, and the Eclipse
// projects outside them.
func (s *survey) findBuilds() {
	markers := []struct {
		kind Kind
		name string
	}{
		{Maven, "pom.xml"}, {Gradle, "settings.gradle.kts"}, {Gradle, "settings.gradle"},
		{Gradle, "build.gradle.kts"}, {Gradle, "build.gradle"}, {Eclipse, ".classpath"},
	}
	found := make([][]string, len(markers))
	note := func(file string) {
		for i, marker := range markers {
			if strings.HasSuffix(file, marker.name) && path.Base(file) == marker.name && !s.Settings.Excludes(file) &&
				(s.Settings.Tool == "" || s.Settings.Tool == string(marker.kind)) {
				found[i] = append(found[i], file)
			}
		}
	}
	for _, file := range s.Tree.Files() {
		note(file.Path)
	}
	for _, ignored := range s.Tree.Ignored() {
		if path.Base(ignored) == ".classpath" {
			note(ignored)
		}
	}
	var all []declaredBuild
	for i, files := range found {
		for _, file := range files {
			all = append(all, declaredBuild{markers[i].kind, file})
		}
	}
	depth := func(b declaredBuild) int { return strings.Count(b.file, "/") }
	slices.SortStableFunc(all, func(a, b declaredBuild) int { return depth(a) - depth(b) })
	for _, build := range all {
		dir := path.Dir(build.file)
		nested := slices.ContainsFunc(s.builds, func(outer declaredBuild) bool {
			return outer.kind != Eclipse && checkout.Holds(path.Dir(outer.file), dir)
		})
		if !nested && (build.kind != Eclipse || s.isEclipseProject(dir)) {
			s.builds = append(s.builds, build)
		}
	}
}

func (s *survey) buildsOf(kind Kind) []string {
	var files []string
	for _, build := range s.builds {
		if build.kind == kind {
			files = append(files, build.file)
		}
	}
	return files
}

// need asks for a file or folder, which need not exist, unless the tree has all of it.
func (s *survey) need(rel string) {
	if rel == "" || path.IsAbs(rel) || filepath.IsAbs(rel) || rel == "." || path.Base(rel) == ".." {
		return
	}
	ignored := s.Tree.Ignored()
	for above := rel; !checkout.IsOutside(rel); above = path.Dir(above) {
		if above == "." {
			for i, _ := slices.BinarySearch(ignored, rel+"/"); i < len(ignored) && checkout.Holds(rel, ignored[i]); i++ {
				if path.Base(ignored[i]) != "node_modules" {
					s.needs = append(s.needs, strings.TrimSuffix(ignored[i], "/"))
				}
			}
			return
		}
		_, file := slices.BinarySearch(ignored, above)
		if _, folder := slices.BinarySearch(ignored, above+"/"); file || folder {
			break
		}
	}
	s.needs = append(s.needs, rel)
}

// followModel adds what the last import revealed: source roots that ignore
// rules hide, and where Gradle puts its output.
func (s *survey) followModel() {
	for _, ignored := range s.Tree.Ignored() {
		name := path.Base(ignored)
		if isJar(name) || name == "lombok.config" || name == "lib" || name == "libs" {
			s.needs = append(s.needs, strings.TrimSuffix(ignored, "/"))
		}
	}
	if s.model == nil {
		return
	}
	for _, module := range s.model.Modules {
		if module.BuildDir != "" {
			s.outputs = append(s.outputs, module.BuildDir)
		}
		for _, root := range module.Roots {
			switch {
			case root.Resources || s.model.isProcessorOutput(root.Dir) || module.Kind == Plain || root.Dir == module.Dir:
			case root.Generated:
				s.generated = append(s.generated, root.Dir)
			default:
				s.need(root.Dir)
			}
		}
	}
}

// choose picks the files that the mirror holds.
func (s *survey) choose(all []checkout.File) {
	byPath := func(a, b checkout.File) int { return strings.Compare(a.Path, b.Path) }
	if !slices.IsSortedFunc(all, byPath) {
		slices.SortStableFunc(all, byPath)
	}
	all = slices.CompactFunc(all, func(a, b checkout.File) bool { return a.Path == b.Path })
	outputs, needs := newFolderSet(s.outputs), newFolderSet(s.needs)
	s.files = slices.DeleteFunc(all, func(file checkout.File) bool {
		switch {
		case file.Opaque || s.Settings.Excludes(file.Path):
			return true
		case outputs.holds(file.Path):
			return !s.isUserGenerated(file.Path) && !needs.holds(file.Path)
		}
		return strings.HasSuffix(file.Path, ".class") && !s.isEclipseLibrary(file.Path)
	})
}

// isUserGenerated reports whether the user's own build generated a file, and
// the annotation processors that JDT.LS runs will not do so again.
func (s *survey) isUserGenerated(file string) bool {
	return s.generatedSet.holds(file) && !anyHolds(s.maven.processorOutputs, file)
}

func (s *survey) makeKeys(v *surveyor) {
	definition, poms, derived, sources := newKey(), newKey(), newKey(), newKey()
	definition.add(stateFormat, jdtls.Version, v.root, v.dir, s.Settings, s.builds, s.plain.key(), s.maven.key(),
		v.scans["settings"].tree.Fingerprint())
	derived.add(s.userRoots, s.fallback.key(), v.scans["libraries"].tree.Fingerprint())
	sources.add(s.Tree.Unreadable())
	for _, file := range s.files {
		switch ext := path.Ext(file.Path); {
		case ext == ".java" && !s.gradle.isBuildLogic(file.Path):
			sources.addFile(file)
		case s.maven.projects[file.Path] != nil:
			poms.addFile(file)
		case s.defines(file.Path):
			definition.addFile(file)
		case ext == ".jar" && len(s.gradle.dirs) > 0: // a fileTree may take it in
			derived.add(file.Path)
		case otherLanguages[ext] != "":
			sources.add(file.Path)
		case s.maven.feedsGenerator(file.Path):
			sources.addFile(file)
		}
	}
	s.definition, s.poms, s.derived, s.sources = definition.sum(), poms.sum(), derived.sum(), sources.sum()
}

// defines reports whether a file, other than a pom, can alter the import.
func (s *survey) defines(file string) bool {
	return path.Base(file) == "lombok.config" || s.maven.defines(file) || s.gradle.defines(file) || s.isEclipseSetting(file)
}

type key struct{ *xxh3.Hasher }

func newKey() key { return key{xxh3.New()} }

func (k key) add(values ...any) { fmt.Fprintln(k, values...) }

func (k key) addFile(file checkout.File) {
	_, _ = k.WriteString(file.Path)
	_, _ = k.Write(file.Hash[:])
}

func (k key) sum() checkout.Hash { return k.Sum128().Bytes() }

// sortedSet is never nil, which to a scan would mean everything.
func sortedSet(values []string) []string {
	return append([]string{}, slices.Sorted(maps.Keys(newFolderSet(values)))...)
}
