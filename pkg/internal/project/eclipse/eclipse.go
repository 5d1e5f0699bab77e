// Package eclipse describes Eclipse projects from their .project, .classpath and
// .settings files. It runs nothing.
//
// What only a workspace defines, such as a variable or a user library, is a gap.
package eclipse

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// Marker is the file that makes a folder a candidate for [IsProject].
const Marker = ".classpath"

// IsProject reports whether the folder at an absolute path is a Java project. One
// whose description is broken counts, so that it is reported.
func IsProject(dir string) bool {
	var d description
	return readXML(filepath.Join(dir, ".project"), &d) != nil || slices.Contains(d.Natures, "org.eclipse.jdt.core.javanature")
}

// Definition lists the files and folders that describe the project in dir.
func Definition(dir string) []string {
	return []string{path.Join(dir, ".project"), path.Join(dir, Marker), path.Join(dir, ".factorypath"), path.Join(dir, ".settings")}
}

type eclipseProject struct {
	description
	classpath
	factories factorypath
	dir       string
	err       error
}

type workspace struct {
	tree      *checkout.Tree
	projects  map[string]*eclipseProject // by name
	recording *project.Recording
}

// Read describes the projects in dirs as one workspace.
func Read(tree *checkout.Tree, dirs []string) *project.Recording {
	w := &workspace{tree, map[string]*eclipseProject{}, &project.Recording{Build: project.Build{Kind: project.Eclipse, Dir: dirs[0]}}}
	var all []*eclipseProject
	for _, dir := range dirs {
		p := &eclipseProject{dir: dir}
		for i, into := range []any{&p.description, &p.classpath, &p.factories} {
			if file := Definition(dir)[i]; p.err == nil {
				if p.err = readXML(tree.Abs(file), into); p.err != nil {
					w.recording.Gaps = append(w.recording.Gaps, project.Gap{Note: notice.Notef("broken-build-file", "%s cannot be read: %v. Mend it.", file, p.err)})
				}
			}
		}
		p.Name = cmp.Or(strings.TrimSpace(p.Name), filepath.Base(tree.Abs(dir)))
		all, w.projects[p.Name] = append(all, p), p
	}
	for _, p := range all {
		module := &project.Module{Name: p.Name, Dir: p.dir, Kind: project.Eclipse, BuildDir: dirs[0]}
		for _, test := range []bool{false, true} {
			if p.hasSources(test) {
				module.Compilations = append(module.Compilations, w.compilation(p, test))
			}
		}
		w.recording.Modules = append(w.recording.Modules, module)
	}
	return w.recording
}

func (e entry) isSourceFolder() bool { return e.Kind == "src" && !strings.HasPrefix(e.Path, "/") }

func (p *eclipseProject) hasSources(test bool) bool {
	return slices.ContainsFunc(p.Entries, func(e entry) bool { return e.isSourceFolder() && e.is("test") == test })
}

func nameOf(test bool) string {
	if test {
		return "test"
	}
	return "main"
}

func (p *eclipseProject) id(test bool) string { return project.CompilationID(p.dir, "", nameOf(test)) }

func (w *workspace) compilation(p *eclipseProject, test bool) *project.Compilation {
	dir := w.tree.Abs(p.dir)
	const compiler = "org.eclipse.jdt.core.compiler."
	preferences := readPreferences(dir, "org.eclipse.jdt.core")
	c := &project.Compilation{
		ID: p.id(test), Name: nameOf(test), Language: project.Java, Test: test,
		Release:  project.ParseRelease(preferences[compiler+"source"]),
		Encoding: readPreferences(dir, "org.eclipse.core.resources")["encoding/<project>"],
	}
	if preferences[compiler+"problem.enablePreviewFeatures"] == "enabled" {
		c.Flags = append(c.Flags, "--enable-preview")
	}
	modular := false
	for _, e := range p.Entries {
		if e.isSourceFolder() && e.is("test") == test {
			root := w.sourceRoot(p, e)
			_, found := w.tree.Lookup(path.Join(root.Dir, "module-info.java"))
			c.Roots, modular = append(c.Roots, root), modular || found
		}
	}
	var missing []string
	if test && p.hasSources(false) {
		c.Classpath = append(c.Classpath, project.Entry{Compilation: p.id(false)})
	}
	w.follow(p, test, false, map[*eclipseProject]bool{}, func(e project.Entry) {
		if !slices.Contains(c.Classpath, e) {
			c.Classpath = append(c.Classpath, e)
		}
	}, &missing)
	if modular {
		c.ModulePath, c.Classpath = c.Classpath, nil
	}
	for _, factory := range p.factories.Entries {
		if factory.Enabled && strings.HasSuffix(factory.Kind, "JAR") {
			if jar := w.library(p, factory.ID); jar != "" {
				c.ProcessorPath = append(c.ProcessorPath, project.Entry{Path: jar})
			}
		}
	}
	if c.ProcessorPath == nil {
		c.Flags = append(c.Flags, "-proc:none")
	}
	if missing != nil {
		w.recording.Gaps = append(w.recording.Gaps, project.Gap{Compilations: []string{c.ID}, Note: notice.Notef("unresolved-dependency",
			"%s could not be had in %s. Put it in place, or name its jar in %s.", notice.Some(missing), p.Name, path.Join(p.dir, Marker))})
	}
	return c
}

// follow adds what a project's code sees or, for exports, what it passes on.
func (w *workspace) follow(p *eclipseProject, test, exports bool, seen map[*eclipseProject]bool, add func(project.Entry), missing *[]string) {
	seen[p] = true
	for _, e := range p.Entries {
		if e.isSourceFolder() || e.Kind == "output" || exports && !e.Exported || e.is("test") && !test ||
			strings.HasPrefix(e.Path, "org.eclipse.jdt.launching.JRE_CONTAINER") {
			continue
		}
		other, library := w.projects[strings.TrimPrefix(e.Path, "/")], ""
		if e.Kind == "lib" {
			library = w.library(p, e.Path)
		}
		switch {
		case library != "":
			add(project.Entry{Path: library})
		case e.Kind == "lib" && !path.IsAbs(e.Path):
			*missing = append(*missing, path.Join(p.dir, e.Path))
		case e.Kind != "src" || other == nil:
			*missing = append(*missing, e.Path)
		case !seen[other]:
			for _, tests := range []bool{false, true} {
				if other.hasSources(tests) && (!tests || test && !e.is("without_test_code")) {
					add(project.Entry{Compilation: other.id(tests)})
				}
			}
			w.follow(other, test, true, seen, add, missing)
		}
	}
}

// library returns the absolute path of a jar or class folder, or "" if it is missing.
func (w *workspace) library(p *eclipseProject, written string) string {
	place := w.locate(p, written)
	if name, rest, _ := strings.Cut(strings.TrimPrefix(written, "/"), "/"); path.IsAbs(written) && w.projects[name] != nil {
		place = w.locate(w.projects[name], rest)
	}
	abs := w.tree.Abs(place)
	if stamp := checkout.StampOf(abs); stamp.Regular || stamp.Folder {
		return abs
	}
	w.recording.Awaited = append(w.recording.Awaited, abs)
	return ""
}

// locate returns where a path in a project lies, through its linked folders.
func (w *workspace) locate(p *eclipseProject, written string) string {
	if path.IsAbs(written) || filepath.IsAbs(written) {
		return written
	}
	for _, link := range p.Links {
		if !checkout.Holds(link.Name, written) {
			continue
		}
		target, rest := link.Location, strings.TrimPrefix(written, link.Name)
		if unescaped, err := url.PathUnescape(link.URI); err == nil && target == "" {
			target = strings.TrimPrefix(unescaped, "file:")
		}
		variable, below, _ := strings.Cut(target, "/")
		levels, _ := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(variable, "PARENT-"), "-PROJECT_LOC"))
		if strings.HasSuffix(variable, "PROJECT_LOC") {
			return path.Join(p.dir, strings.Repeat("../", max(levels, 0)), below, rest)
		}
		if rel, err := filepath.Rel(w.tree.Root(), filepath.FromSlash(target)); err == nil {
			return path.Join(filepath.ToSlash(rel), rest)
		}
	}
	return path.Join(p.dir, written)
}

func (w *workspace) sourceRoot(p *eclipseProject, e entry) project.Root {
	dir := w.locate(p, e.Path)
	root := project.Root{Dir: dir, Path: w.tree.Abs(dir)}
	matches := func(patterns, file string) bool {
		return slices.ContainsFunc(strings.Split(patterns, "|"), func(pattern string) bool {
			return pattern != "" && config.Match(strings.TrimSuffix(pattern, "/"), file)
		})
	}
	if e.Including+e.Excluding == "" {
		return root
	}
	for _, file := range w.tree.Under(dir) {
		below := strings.TrimPrefix(file.Path, dir+"/")
		if matches(e.Excluding, below) || e.Including != "" && !matches(e.Including, below) {
			root.Excluded = append(root.Excluded, file.Path)
		}
	}
	return root
}
