package importer

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"jatlas/internal/owned"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/eclipse"
	"jatlas/pkg/internal/project/mirror"
	"jatlas/pkg/internal/project/plain"
)

// An inventory is all that can be learned of a project's builds without running
// them. It is immutable.
type inventory struct {
	tree     *checkout.Tree
	settings config.Import
	state    *state
	mirror   *mirror.Mirror
	declared *declarations
	jdk      string
	// surveyed covers the files that the surveys were made from.
	surveyed checkout.Hash

	builds  []*build
	eclipse *project.Recording // nil if there is no Eclipse project

	// wanted lists the files and folders that the builds read, in the tree or not.
	wanted  []string
	outputs checkout.Folders
	// files holds the tree and what it lacks of wanted, without outputs, sorted.
	files []checkout.File
	// libraries holds the libraries, and the products in the mirror.
	libraries *checkout.Tree

	model *project.Model
}

// A build is one that a tool must record.
type build struct {
	buildID
	survey project.Survey
	stored *stored // nil if it has never run
	// outdated says that stored no longer holds.
	outdated bool
}

// due returns the builds that must run before the model holds.
func (v *inventory) due(in Input) (due []*build) {
	for _, b := range v.builds {
		if b.outdated || b.stored.retryDue(in) || in.Retry && v.bytecodeGaps(&b.stored.Recording) != nil {
			due = append(due, b)
		}
	}
	return due
}

// A scan is a look at files that the checkout's tree does not cover.
type scan struct {
	root string
	only []string // nil for a folder of its own, whose ignore rules hold
	tree *checkout.Tree
}

// inspect takes the inventory, or returns the last one if it would be the same.
func (m *Importer) inspect(ctx context.Context, in Input, mayRun bool) (*inventory, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	jdk := m.chooseJDK(ctx, in.Tree, m.loaded().JDK, mayRun)
	if mayRun && jdk != m.state.JDK {
		if err := m.update(func(s *state) { s.JDK = jdk }); err != nil {
			return nil, err
		}
	}
	last, before := m.last, m.scans
	sameBeyond := m.scansHold(ctx)
	sameTerms := last != nil && last.state == m.state && last.jdk == jdk.Home && reflect.DeepEqual(last.settings, in.Settings)
	if sameTerms && sameBeyond && last.tree == in.Tree {
		return last, nil
	}

	v := &inventory{tree: in.Tree, settings: in.Settings, state: m.state, mirror: m.mirror, declared: m.declared, jdk: jdk.Home, surveyed: surveyKey(in.Tree)}
	if sameTerms && sameBeyond && last.surveyed == v.surveyed {
		for _, b := range last.builds {
			v.builds = append(v.builds, &build{buildID: b.buildID, survey: b.survey, stored: b.stored})
		}
		v.eclipse, v.wanted, v.outputs = last.eclipse, last.wanted, last.outputs
	} else {
		v.survey(m.tools)
	}
	m.last, m.scans = nil, map[string]scan{}
	if err := m.listFiles(ctx, v, before); err != nil {
		return nil, err
	}
	for _, b := range v.builds {
		b.outdated = !v.holds(b)
	}
	v.model = m.assemble(v)
	if last != nil && last.model.Generation == v.model.Generation {
		v.model = last.model
	}
	m.last = v
	return v, nil
}

// surveyKey covers the tree but for the content of Java sources, which no survey reads.
func surveyKey(tree *checkout.Tree) checkout.Hash {
	k := newKey()
	for _, file := range tree.Files() {
		if strings.HasSuffix(file.Path, ".java") {
			file.Hash = checkout.Hash{}
		}
		k.addFiles(file)
	}
	k.add(tree.Ignored())
	return k.sum()
}

// survey finds the builds, and what each reads and writes.
func (v *inventory) survey(tools map[project.Kind]project.Tool) {
	var eclipseDirs []string
	var recordings []*project.Recording
	v.outputs = checkout.Folders{}
	for _, id := range findBuilds(v.tree, v.settings) {
		if id.Kind == project.Eclipse {
			eclipseDirs, v.wanted = append(eclipseDirs, id.Dir), append(v.wanted, eclipse.Definition(id.Dir)...)
			continue
		}
		b := &build{buildID: id, survey: tools[id.Kind].Survey(v.tree, id.Dir, v.settings), stored: v.state.Builds[id]}
		v.builds, v.wanted = append(v.builds, b), slices.Concat(v.wanted, b.survey.Definition, b.survey.Needs)
		maps.Copy(v.outputs, checkout.FoldersOf(b.survey.Outputs))
		if b.stored != nil {
			recordings = append(recordings, &b.stored.Recording)
		}
	}
	if eclipseDirs != nil {
		v.eclipse = eclipse.Read(v.tree, eclipseDirs)
		recordings = append(recordings, v.eclipse)
	}
	if len(v.builds) == 0 || v.builds[0].Dir != "." {
		v.wanted = slices.Concat(v.wanted, plain.Needs(v.tree), v.settings.Sources, v.settings.TestSources)
	}
	for _, r := range recordings {
		v.wanted = slices.Concat(v.wanted, r.Inputs, r.Declarations)
		for _, module := range r.Modules {
			if module.OutputDir != "" && !checkout.Holds(module.OutputDir, module.Dir) {
				v.outputs[module.OutputDir] = true
			}
			for _, c := range module.Compilations {
				for _, named := range c.OptionPaths {
					if !checkout.Holds(named.File, module.Dir) { // or all that git ignores there would be read
						v.wanted = append(v.wanted, named.File)
					}
				}
			}
		}
		for root := range rootsOf(r) {
			if !root.Generated && !root.Resources {
				v.wanted = append(v.wanted, root.Dir)
			}
		}
	}
	v.wanted = slices.DeleteFunc(v.wanted, func(place string) bool { return place == "" || path.Base(place) == ".." || v.outputs.Holds(place) })
	slices.Sort(v.wanted)
	v.wanted = slices.Compact(v.wanted)
}

// listFiles scans what the builds read and the tree lacks.
func (m *Importer) listFiles(ctx context.Context, v *inventory, before map[string]scan) (err error) {
	look := func(name, root string, only []string) *checkout.Tree {
		s := scan{root: root, only: only, tree: before[name].tree}
		if err == nil {
			s.tree, err = m.rescan(ctx, name, s)
			m.scans[name] = s
		}
		return s.tree
	}
	only, beside := []string{}, checkout.Folders{}
	all := slices.Clone(v.tree.Files())
	for _, place := range v.wanted {
		switch {
		case !checkout.IsOutside(place) || !checkout.StampOf(v.tree.Abs(place)).Folder:
			only = append(only, lacking(v.tree, place, v.outputs)...)
		case !beside.Holds(place):
			beside[place] = true
			for _, file := range look(fmt.Sprint("beside", len(beside)), v.tree.Abs(place), nil).Files() {
				file.Path = path.Join(place, file.Path)
				all = append(all, file)
			}
		}
	}
	all = append(all, look("wanted", v.tree.Root(), only).Files()...)
	if len(all) > len(v.tree.Files()) {
		slices.SortStableFunc(all, func(a, b checkout.File) int { return strings.Compare(a.Path, b.Path) })
		all = slices.CompactFunc(all, func(a, b checkout.File) bool { return a.Path == b.Path })
	}
	v.files = slices.DeleteFunc(all, func(file checkout.File) bool { return v.outputs.Holds(file.Path) })

	libraries := []string{}
	if v.eclipse != nil {
		libraries = slices.Concat(libraries, librariesOf(v.eclipse), v.eclipse.Awaited)
	}
	for _, b := range v.builds {
		if b.stored != nil {
			r := &b.stored.Recording
			libraries = slices.Concat(libraries, librariesOf(r), r.Awaited, productPaths(r, m.mirror))
		}
	}
	v.libraries = look("libraries", v.tree.Root(), append([]string{}, libraries...))
	return err
}

// lacking returns what the tree leaves out of a file or folder, which need not exist.
func lacking(tree *checkout.Tree, place string, outputs checkout.Folders) (places []string) {
	if checkout.IsOutside(place) || filepath.IsAbs(place) {
		return []string{place}
	}
	ignored := tree.Ignored()
	for above := place; above != "."; above = path.Dir(above) {
		_, file := slices.BinarySearch(ignored, above)
		if _, folder := slices.BinarySearch(ignored, above+"/"); file || folder {
			return []string{place}
		}
	}
	for i, _ := slices.BinarySearch(ignored, place+"/"); i < len(ignored) && checkout.Holds(place, ignored[i]); i++ {
		if below := strings.TrimSuffix(ignored[i], "/"); !isToolCache(below) && !outputs.Holds(below) {
			places = append(places, below)
		}
	}
	return places
}

// isToolCache reports whether a folder is one that a tool fills for itself, and
// that no Java compiler's input lies in.
func isToolCache(dir string) bool {
	return slices.Contains([]string{"node_modules", ".gradle", ".kotlin", ".idea"}, path.Base(dir))
}

func (m *Importer) rescan(ctx context.Context, name string, s scan) (*checkout.Tree, error) {
	options := checkout.Options{Only: s.only}
	if owned.Is(m.dir) {
		options.Cache = filepath.Join(m.dir, name+".tree")
	}
	if name != "libraries" {
		options.Exclude = []string{string(m.home)}
	}
	return checkout.Scan(ctx, s.root, s.tree, options)
}

// scansHold reports whether every scan would find what it found last.
func (m *Importer) scansHold(ctx context.Context) bool {
	for name, s := range m.scans {
		if tree, err := m.rescan(ctx, name, s); err != nil || tree != s.tree {
			return false
		}
	}
	return true
}

// holds reports whether a build's recording is what a run would give now.
func (v *inventory) holds(b *build) bool {
	if b.stored == nil {
		return false
	}
	r := &b.stored.Recording
	return b.stored.Key == v.keyOf(b, r) && b.stored.Products == v.productsOf(r) && b.stored.Read == v.inputsOf(r)
}
