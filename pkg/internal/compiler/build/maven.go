package build

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
)

// mavenSurvey is what the poms say before Maven has read them.
type mavenSurvey struct {
	// projects holds the poms of the reactor and their local parents, by path.
	// One that cannot be parsed is empty here, and has its error in broken.
	projects map[string]*pom.Project
	broken   map[string]string
	modules  []mavenModule

	mavenSettings
	dotMvn           string // the folder of Maven's per-project settings
	flags            string // its maven.config
	processorOutputs []string
	skipped          map[string][]string // goals by "group:artifact"
}

type mavenModule struct {
	dir, name, buildDir string
	generators          []generator
}

func (s *survey) surveyMaven(v *surveyor) {
	m := &s.maven
	m.projects, m.broken = map[string]*pom.Project{}, map[string]string{}
	roots := s.buildsOf(Maven)
	if len(roots) == 0 {
		return
	}
	s.surveyMavenSettings(path.Dir(roots[0]))
	m.skipped = map[string][]string{"org.apache.maven.plugins:maven-resources-plugin": {"resources", "testResources"}}
	seen := map[string]bool{}
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		file, dir := queue[0], path.Dir(queue[0])
		if seen[file] {
			continue
		}
		seen[file] = true
		project := s.readPom(v, file)
		if project == nil {
			continue
		}
		if checkout.IsOutside(dir) && path.Base(dir) != ".." && !anyHolds(s.beside, dir) {
			s.beside = append(s.beside, dir)
		}
		for _, module := range project.ModulePoms() {
			queue = append(queue, path.Join(dir, module))
		}
		s.addMavenModule(dir, s.lineage(v, file))
	}
}

// readPom returns nil if there is no such file.
func (s *survey) readPom(v *surveyor, file string) *pom.Project {
	if project := s.maven.projects[file]; project != nil {
		return project
	}
	s.need(file)
	read := func() *pom.Project {
		project, _ := pom.Read(s.Tree.Abs(file))
		return project
	}
	var project *pom.Project
	if known, ok := s.Tree.Lookup(file); ok {
		project = v.poms.get(known.Hash, read)
	} else if !isFile(s.Tree.Abs(file)) {
		return nil
	} else {
		project = read()
	}
	if project == nil {
		project = new(pom.Project)
		if _, err := pom.Read(s.Tree.Abs(file)); err != nil {
			s.maven.broken[file] = err.Error()
		}
	}
	s.maven.projects[file] = project
	return project
}

// lineage returns a pom and those of its ancestors that are on disk.
func (s *survey) lineage(v *surveyor, file string) []*pom.Project {
	line := []*pom.Project{s.maven.projects[file]}
	for child := line[0]; child.ParentPom() != ""; child = line[len(line)-1] {
		file = path.Join(path.Dir(file), child.ParentPom())
		parent := s.readPom(v, file)
		if parent == nil || slices.Contains(line, parent) || strings.TrimSpace(parent.ArtifactID) != strings.TrimSpace(child.Parent.ArtifactID) {
			break
		}
		line = append(line, parent)
	}
	return line
}

var mavenProperty = lazyRegexp(`\$\{[^}]*\}`)

func (s *survey) addMavenModule(dir string, lineage []*pom.Project) {
	m := &s.maven
	base := filepath.ToSlash(s.Tree.Abs(dir))
	values := map[string]string{}
	var sections []pom.Section
	for _, project := range slices.Backward(lineage) {
		maps.Copy(values, project.Properties)
		sections = append(sections, project.Sections()...)
		values["project.build.directory"] = cmp.Or(strings.TrimSpace(project.Directory), values["project.build.directory"], "${basedir}/target")
	}
	values["basedir"], values["project.basedir"], values["pom.basedir"] = base, base, base
	values["maven.multiModuleProjectDirectory"] = filepath.ToSlash(s.Tree.Abs(path.Dir(m.dotMvn)))
	// locate returns the place that a value names relative to the project, or
	// "" if it depends on more than is known here or lies at a fixed place.
	locate := func(value string) string {
		value = strings.ReplaceAll(strings.TrimSpace(value), `\`, "/")
		if value == "" || path.IsAbs(value) || filepath.IsAbs(value) {
			return ""
		}
		for range 5 {
			value = mavenProperty().ReplaceAllStringFunc(value, func(name string) string { return cmp.Or(values[name[2:len(name)-1]], name) })
		}
		switch {
		case mavenProperty().MatchString(value):
			return ""
		case filepath.IsAbs(value):
			return relativeTo(s.Tree.Root(), value)
		}
		return path.Join(dir, value)
	}

	module := mavenModule{dir: dir, name: strings.TrimSpace(lineage[0].ArtifactID), buildDir: locate("${project.build.directory}")}
	if module.buildDir == "" || !checkout.Holds(dir, module.buildDir) || module.buildDir == dir {
		module.buildDir = path.Join(dir, "target")
	}
	for _, section := range sections {
		for _, jar := range slices.Concat(section.SystemPaths, section.ManagedSystemPaths) {
			s.need(locate(jar))
		}
		for _, url := range section.Repositories {
			if place, local := strings.CutPrefix(strings.TrimSpace(url), "file:"); local && strings.Contains(place, "${") {
				s.need(locate(strings.TrimLeft(place, "/")))
			}
		}
		for _, plugin := range slices.Concat(section.Plugins, section.ManagedPlugins) {
			m.skip(plugin)
		}
	}
	if strings.TrimSpace(lineage[0].Packaging) == "pom" {
		s.outputs = append(s.outputs, module.buildDir)
		return
	}
	module.generators = generatorsOf(lineage, locate)
	s.outputs = append(s.outputs, module.buildDir)
	for _, name := range []string{"generated-sources", "generated-test-sources"} {
		s.generated = append(s.generated, path.Join(module.buildDir, name))
	}
	for _, g := range module.generators {
		if checkout.Holds(module.buildDir, g.output) && g.output != module.buildDir {
			s.generated = append(s.generated, g.output)
		}
	}
	m.processorOutputs = append(m.processorOutputs,
		path.Join(module.buildDir, "generated-sources/annotations"), path.Join(module.buildDir, "generated-test-sources/test-annotations"))
	m.modules = append(m.modules, module)
}

// skip keeps JDT.LS from running a plugin, unless it shapes the model. Many
// would otherwise run at every compile, and some install whole toolchains.
func (m *mavenSurvey) skip(plugin pom.Plugin) {
	name := strings.TrimSpace(plugin.ArtifactID)
	switch name {
	case "maven-compiler-plugin", "build-helper-maven-plugin", "properties-maven-plugin", "maven-processor-plugin":
		return
	}
	id := plugin.Group() + ":" + name
	for _, execution := range plugin.Executions {
		for _, goal := range execution.Goals {
			if goal = strings.TrimSpace(goal); !slices.Contains(m.skipped[id], goal) {
				m.skipped[id] = append(m.skipped[id], goal)
			}
		}
	}
}

// lifecycleMapping returns the file by which m2e is told to skip plugins.
func (m *mavenSurvey) lifecycleMapping() string {
	var text strings.Builder
	text.WriteString("<lifecycleMappingMetadata><pluginExecutions>\n")
	for _, id := range slices.Sorted(maps.Keys(m.skipped)) {
		group, artifact, _ := strings.Cut(escapeXML(id), ":")
		fmt.Fprintf(&text, "<pluginExecution><pluginExecutionFilter><groupId>%s</groupId><artifactId>%s</artifactId><versionRange>[0,)</versionRange><goals>", group, artifact)
		for _, goal := range m.skipped[id] {
			fmt.Fprintf(&text, "<goal>%s</goal>", escapeXML(goal))
		}
		text.WriteString("</goals></pluginExecutionFilter><action><ignore/></action></pluginExecution>\n")
	}
	return text.String() + "</pluginExecutions></lifecycleMappingMetadata>\n"
}

// key covers what a running server cannot follow.
func (m *mavenSurvey) key() string {
	if len(m.projects) == 0 {
		return ""
	}
	var poms []string
	for _, file := range slices.Sorted(maps.Keys(m.projects)) {
		p := m.projects[file]
		poms = append(poms, fmt.Sprint(file, p.ArtifactID, p.Packaging, p.ModulePoms(), m.module(path.Dir(file)).buildDir))
		for _, profile := range p.Profiles {
			poms = append(poms, profile.ID, profile.Activation["jdk"])
		}
	}
	return fmt.Sprint(poms, m.skipped, m.properties)
}

// jdkProfiles returns the profiles to switch on or, after "!", off, so that
// they follow the project's JDK. Maven itself goes by the Java that it runs on,
// which here is the server's. A profile that the user names is left alone.
func (m *mavenSurvey) jdkProfiles(version, named string) []string {
	var profiles []string
	for _, project := range m.projects {
		for _, profile := range project.Profiles {
			switch id := strings.TrimSpace(profile.ID); {
			case profile.Activation["jdk"] == "" || id == "" || strings.Contains(named, id):
			case !profile.FitsJDK(version):
				profiles = append(profiles, "!"+id)
			case len(profile.Activation) == 1:
				profiles = append(profiles, id)
			}
		}
	}
	return sortedSet(profiles)
}

func (m *mavenSurvey) defines(file string) bool {
	return m.dotMvn != "" && checkout.Holds(m.dotMvn, file) && !checkout.Holds(path.Join(m.dotMvn, "wrapper"), file)
}

func (m *mavenSurvey) module(dir string) mavenModule {
	for _, module := range m.modules {
		if module.dir == dir {
			return module
		}
	}
	return mavenModule{dir: dir, buildDir: path.Join(dir, "target")}
}
