package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// assemble puts the recordings and the files of an inventory together.
func (m *Importer) assemble(v *inventory) *project.Model {
	model := &project.Model{JDK: v.jdk, Diagnostics: map[string][]project.Diagnostic{}}
	structure, owned := newKey(), checkout.Folders{}
	add := func(r *project.Recording, guessed bool) {
		part := (&project.Model{Modules: r.Modules}).Clone()
		for _, c := range part.Compilations() {
			c.Guessed = c.Guessed || guessed
		}
		model.Builds, model.Modules = append(model.Builds, r.Build), append(model.Modules, part.Modules...)
		model.Gaps, model.Notes = append(model.Gaps, r.Gaps...), append(model.Notes, r.Notes...)
		maps.Copy(model.Diagnostics, r.Diagnostics)
	}
	// What is read anew each time has no key, and is small.
	addToStructure := func(value any) { _ = json.NewEncoder(structure).Encode(value) }
	readPlain := func(dir string, counts func(file string) bool) []*project.Module {
		files := slices.DeleteFunc(slices.Clone(checkout.Under(v.files, dir)), func(file checkout.File) bool {
			return checkout.IsOutside(file.Path) || !counts(file.Path) || v.settings.Excludes(file.Path)
		})
		module := m.layout.Read(v.tree, dir, files, v.settings)
		if module == nil {
			return nil
		}
		addToStructure(module)
		structure.addFiles(slices.DeleteFunc(files, func(file checkout.File) bool { return !strings.HasSuffix(file.Path, ".jar") })...)
		return []*project.Module{module}
	}

	for _, b := range v.builds {
		if owned[b.Dir] = true; b.stored == nil {
			continue
		}
		r := b.stored.Recording
		if len(r.Modules) == 0 {
			r.Modules = readPlain(b.Dir, func(file string) bool {
				return !checkout.HasSegment(file, "resources", "buildSrc") && !strings.Contains(file, "src/it/")
			})
		}
		r.Gaps = slices.Concat(r.Gaps, v.bytecodeGaps(&r))
		add(&r, b.stored.Salvaged)
		structure.add(b.buildID, b.stored.Ended.UnixNano())
	}
	if v.eclipse != nil {
		add(v.eclipse, false)
		addToStructure(v.eclipse)
		for _, module := range v.eclipse.Modules {
			owned[module.Dir] = true
		}
		for root := range rootsOf(v.eclipse) {
			owned[root.Dir] = true
		}
	}
	var plainModules []*project.Module
	if !owned["."] {
		if plainModules = readPlain(".", func(file string) bool { return !owned.Holds(file) }); plainModules != nil {
			add(&project.Recording{Build: project.Build{Kind: project.Plain, Dir: "."}, Modules: plainModules}, false)
		}
	}
	slices.SortStableFunc(model.Modules, func(a, b *project.Module) int { return strings.Compare(a.Dir, b.Dir) })
	makeNamesUnique(model.Modules)
	structure.add(v.jdk, v.settings, v.libraries.Fingerprint())
	for _, file := range v.files {
		if steersProcessors(file.Path) {
			structure.addFiles(file)
		}
	}
	m.chooseLevels(model, v)

	sources := newKey()
	for module, c := range model.Compilations() {
		v.fillRoots(c, func(file string) bool {
			return module.Kind == project.Plain && !c.Guessed && owned.Holds(file)
		})
		for _, root := range c.Roots {
			sources.addFiles(root.Files...)
			sources.addFiles(root.Contents...)
		}
		for i, named := range c.OptionPaths {
			if named.File != "" {
				c.OptionPaths[i].Contents = at(v.files, named.File)
				sources.addFiles(c.OptionPaths[i].Contents...)
			}
		}
	}
	model.Gaps = append(model.Gaps, v.gaps(model)...)
	structure.add(model.JDK, model.Gaps)
	model.Structure = structure.sum()
	sources.add(model.Structure)
	model.Generation = sources.sum().String()
	return model
}

// steersProcessors reports whether a file decides which annotation processors run,
// or how.
func steersProcessors(file string) bool {
	return strings.HasSuffix(file, "lombok.config") || strings.HasSuffix(file, "/javax.annotation.processing.Processor")
}

// makeNamesUnique gives modules that share a name their folder too.
func makeNamesUnique(modules []*project.Module) {
	count := map[string]int{}
	for _, module := range modules {
		count[module.Name]++
	}
	for _, module := range modules {
		if count[module.Name] > 1 && module.Dir != "." {
			module.Name = fmt.Sprintf("%s (%s)", module.Name, module.Dir)
		}
	}
}

// chooseLevels gives each compilation a release, an encoding and a JDK that reaches
// the release, and gives the model the newest of those JDKs.
func (m *Importer) chooseLevels(model *project.Model, v *inventory) {
	majors := map[string]int{}
	major := func(home string) int {
		if _, known := majors[home]; !known && home != "" {
			jdk, _ := jdtls.ReadJDK(home)
			majors[home] = jdk.Major
		}
		return majors[home]
	}
	installed := sync.OnceValue(func() []jdtls.JDK { return jdtls.FindJDKs(m.home.Installs()) })
	var newest string
	var tooNew []string
	wanted := 0
	for _, c := range model.Compilations() {
		c.JDK, c.Encoding = cmp.Or(c.JDK, v.jdk), cmp.Or(c.Encoding, v.settings.Encoding)
		c.Release = max(cmp.Or(c.Release, major(c.JDK)), 8)
		if major(c.JDK) < c.Release && c.JDK != "" {
			if i := slices.IndexFunc(installed(), func(jdk jdtls.JDK) bool { return jdk.Major >= c.Release }); i >= 0 {
				c.JDK = installed()[i].Home
			} else {
				tooNew, wanted = append(tooNew, c.ID), max(wanted, c.Release)
			}
		}
		if major(c.JDK) > major(newest) {
			newest = c.JDK
		}
	}
	model.JDK = cmp.Or(newest, v.jdk)
	if tooNew != nil {
		model.Gaps = append(model.Gaps, project.Gap{Compilations: tooNew, Note: notice.Notef("jdk-too-old",
			"The project is written for Java %d, and no JDK here is as new. Install one, and set JAVA_HOME to it.", wanted)})
	}
}

// fillRoots lists the sources or resources that each root in the checkout holds now. A file
// belongs to the innermost root, and one that the build generated to none.
func (v *inventory) fillRoots(c *project.Compilation, foreign func(file string) bool) {
	dirs, generated := checkout.Folders{}, map[string]bool{}
	for _, root := range c.Roots {
		dirs[root.Dir] = dirs[root.Dir] || !root.Resources
		for _, file := range root.Files {
			generated[file.Path] = true
		}
	}
	for i := range c.Roots {
		root := &c.Roots[i]
		if root.Resources && !root.Generated {
			root.Contents = slices.DeleteFunc(slices.Clone(checkout.Under(v.files, root.Dir)), func(file checkout.File) bool {
				return project.LanguageOf(file.Path) != ""
			})
		}
		if root.Resources || root.Generated {
			continue
		}
		for _, file := range checkout.Under(v.files, root.Dir) {
			if project.LanguageOf(file.Path) != c.Language || generated[file.Path] || dirs.Nearest(file.Path) != root.Dir {
				continue
			}
			if _, excluded := slices.BinarySearch(root.Excluded, file.Path); !excluded && !v.settings.Excludes(file.Path) && !foreign(file.Path) {
				root.Files = append(root.Files, file)
			}
		}
	}
}

// gaps returns what is wrong with the project as a whole.
func (v *inventory) gaps(model *project.Model) (gaps []project.Gap) {
	if len(model.Builds) == 0 && len(v.builds) == 0 {
		gaps = append(gaps, project.Gap{Note: notice.Notef("no-project",
			"%s holds no Java source and no Maven, Gradle or Eclipse build. Name the project with --project, or its compiled code with --classes.", v.tree.Root())})
	}
	unreadable := slices.DeleteFunc(slices.Clone(v.tree.Unreadable()), func(file string) bool {
		return project.LanguageOf(file) == "" && !strings.HasSuffix(file, "/")
	})
	if len(unreadable) > 0 {
		gaps = append(gaps, project.Gap{Note: notice.Notef("unreadable-files", "Cannot read %s. Check the permissions.", notice.Some(unreadable))})
	}
	// Only Maven and Gradle compile other languages.
	for module, c := range model.Compilations() {
		if module.Kind != project.Plain && module.Kind != project.Eclipse || c.Guessed || c.Test {
			continue
		}
		var others []string
		for _, file := range checkout.Under(v.files, module.Dir) {
			language := project.LanguageOf(file.Path)
			built := slices.ContainsFunc(v.builds, func(b *build) bool { return checkout.Holds(b.Dir, file.Path) })
			if language != "" && language != project.Java && !built && !v.settings.Excludes(file.Path) && checkout.HasSegment(file.Path, "src") {
				others = append(others, file.Path)
			}
		}
		if others != nil {
			gaps = append(gaps, project.Gap{Compilations: []string{c.ID}, Note: notice.Notef("other-language",
				"With no Maven or Gradle build, only Java is compiled, and not %s. Compile the project yourself, and pass its output with --classes.", notice.Some(others))})
		}
	}
	return gaps
}
