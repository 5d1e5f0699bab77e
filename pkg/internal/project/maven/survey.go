package maven

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
)

var (
	expression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })
	variable   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{>!]env\.(\w+)`) })
)

// Survey implements [project.Tool]. Every profile counts, active or not.
func (Tool) Survey(tree *checkout.Tree, dir string, settings config.Import) project.Survey {
	s := &surveyor{tree: tree, top: topOf(tree.Abs, dir), poms: map[string]*pom.Project{}}
	s.Definition = []string{path.Join(s.top, ".mvn"), path.Join(dir, "mvnw"), path.Join(dir, "mvnw.cmd")}
	options := readOptions(tree.Abs(s.top), os.Getenv)
	for _, file := range slices.Concat(options.settingsFiles(tree.Abs(dir), namedSettings(tree.Abs, settings)), rcFiles()) {
		if rel, err := filepath.Rel(tree.Root(), file); err == nil && !checkout.IsOutside(filepath.ToSlash(rel)) {
			file = rel
		}
		s.Definition = append(s.Definition, filepath.ToSlash(file))
	}
	seen := map[string]bool{}
	for queue := []string{path.Join(dir, "pom.xml")}; len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if seen[file] || s.read(file) == nil {
			continue
		}
		seen[file] = true
		for _, module := range s.poms[file].ModulePoms() {
			queue = append(queue, path.Join(path.Dir(file), module))
		}
		s.addModule(path.Dir(file), s.lineage(file))
	}
	s.variables = append(s.variables, "MAVEN_OPTS", "MAVEN_ARGS")
	for _, list := range []*[]string{&s.Definition, &s.Needs, &s.Outputs, &s.variables} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
	for _, name := range s.variables {
		// These differ between the user's programs, and decide nothing of a compilation.
		if value, set := os.LookupEnv(name); set && name != "PATH" && name != "PWD" {
			s.Environment = append(s.Environment, name+"="+value)
		}
	}
	return s.Survey
}

type surveyor struct {
	project.Survey
	tree      *checkout.Tree
	top       string
	poms      map[string]*pom.Project
	variables []string
}

// topOf returns the folder that holds a build's .mvn, or else dir.
func topOf(abs func(string) string, dir string) string {
	for above := dir; ; above = path.Join(above, "..") {
		if checkout.StampOf(abs(path.Join(above, ".mvn"))).Folder {
			return above
		}
		if abs(path.Join(above, "..")) == abs(above) {
			return dir
		}
	}
}

// read returns nil if there is no such file.
func (s *surveyor) read(file string) *pom.Project {
	if known, ok := s.poms[file]; ok {
		return known
	}
	s.Definition, s.poms[file] = append(s.Definition, file), nil
	content, err := os.ReadFile(s.tree.Abs(file))
	if err != nil {
		return nil
	}
	for _, match := range variable().FindAllSubmatch(content, -1) {
		s.variables = append(s.variables, string(match[1]))
	}
	if s.poms[file], err = pom.Read(s.tree.Abs(file)); err != nil {
		s.poms[file] = pom.Salvage(s.tree.Abs(file))
	}
	return s.poms[file]
}

// lineage returns a pom and those of its ancestors that are on disk.
func (s *surveyor) lineage(file string) []*pom.Project {
	line := []*pom.Project{s.poms[file]}
	for child := line[0]; child.ParentPom() != ""; child = line[len(line)-1] {
		file = path.Join(path.Dir(file), child.ParentPom())
		parent, wanted := s.read(file), strings.TrimSpace(child.Parent.ArtifactID)
		if parent == nil || slices.Contains(line, parent) || wanted != "" && wanted != strings.TrimSpace(parent.ArtifactID) {
			break
		}
		line = append(line, parent)
	}
	return line
}

func (s *surveyor) addModule(dir string, lineage []*pom.Project) {
	if checkout.IsOutside(dir) && path.Base(dir) != ".." {
		s.Needs = append(s.Needs, dir)
	}
	values := map[string]string{"project.build.directory": "${basedir}/target"}
	for _, p := range slices.Backward(lineage) {
		maps.Copy(values, p.Properties)
		values["project.build.directory"] = cmp.Or(strings.TrimSpace(p.Directory), values["project.build.directory"])
	}
	base, top := filepath.ToSlash(s.tree.Abs(dir)), filepath.ToSlash(s.tree.Abs(s.top))
	maps.Copy(values, map[string]string{"basedir": base, "project.basedir": base, "pom.basedir": base,
		"maven.multiModuleProjectDirectory": top, "session.rootDirectory": top, "project.rootDirectory": top})
	// locate returns the place that a value names, or "" if it depends on more than
	// is known here or lies at a fixed place.
	locate := func(value string) string {
		value = strings.ReplaceAll(strings.TrimSpace(value), `\`, "/")
		if value == "" || path.IsAbs(value) || filepath.IsAbs(value) {
			return ""
		}
		for range 5 {
			value = expression().ReplaceAllStringFunc(value, func(name string) string { return cmp.Or(values[name[2:len(name)-1]], name) })
		}
		if strings.Contains(value, "${") {
			return ""
		}
		if rel, err := filepath.Rel(s.tree.Root(), value); err == nil {
			return filepath.ToSlash(rel)
		}
		return path.Join(dir, value)
	}

	output := locate("${project.build.directory}")
	if output == "" || !checkout.Holds(dir, output) || output == dir {
		output = path.Join(dir, "target")
	}
	s.Outputs = append(s.Outputs, output)
	for _, p := range lineage {
		for _, section := range p.Sections() {
			places := slices.Concat(section.SystemPaths, section.ManagedSystemPaths)
			for _, url := range section.Repositories {
				if place, local := strings.CutPrefix(strings.TrimSpace(url), "file:"); local && strings.Contains(place, "${") {
					places = append(places, strings.TrimLeft(place, "/"))
				}
			}
			for _, place := range places {
				if place = locate(place); place != "" && !checkout.Holds(place, dir) {
					s.Definition = append(s.Definition, place)
				}
			}
		}
	}
}
