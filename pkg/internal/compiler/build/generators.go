package build

import (
	"cmp"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/pom"
)

// A generator is a Maven plugin that may write Java sources. JDT.LS runs none,
// so their output is taken from the user's own build.
type generator struct {
	name   string
	output string // where it is told to write, if the pom says
	// inputs matches the names of the files that it reads. It is nil for a
	// plugin that is only suspected, from its phase or the name of its goal.
	inputs *regexp.Regexp
}

// generatorInputs gives, for a word in a plugin's name, the files that it reads.
var generatorInputs = map[string]string{
	"antlr": `\.g4?$`, "protobuf": `\.proto$`, "protoc": `\.proto$`, "avro": `\.av(sc|dl|pr)$`, "thrift": `\.thrift$`,
	"javacc": `\.jjt?$`, "jflex": `\.(j?f)?lex$`, "jaxb": `\.(xsd|xjb)$`, "xjc": `\.(xsd|xjb)$`, "cxf-codegen": `\.wsdl$`,
	"jaxws": `\.wsdl$`, "modello": `\.mdo$`, "templating": `/java-templates/`, "jsonschema2pojo": `schemas?/.*\.json$`,
	"openapi-generator": `(?i)api.*\.(ya?ml|json)$`, "swagger-codegen": `(?i)(api|swagger).*\.(ya?ml|json)$`,
}

// generatorsOf returns the generators that a module's pom and its ancestors bind.
func generatorsOf(lineage []*pom.Project, locate func(string) string) []generator {
	var found []generator
	declarations := map[string][]pom.Plugin{}
	var used []string
	for _, project := range lineage {
		for i, section := range project.Sections() {
			for _, plugin := range slices.Concat(section.Plugins, section.ManagedPlugins) {
				declarations[plugin.ArtifactID] = append(declarations[plugin.ArtifactID], plugin)
			}
			for _, plugin := range section.Plugins {
				if i == 0 || plugin.Executions != nil {
					used = append(used, plugin.ArtifactID)
				}
			}
		}
	}
	for _, name := range sortedSet(used) {
		g, bound, suspect := generator{name: strings.TrimSpace(name)}, false, false
		for _, plugin := range declarations[name] {
			for _, execution := range plugin.Executions {
				bound = true
				suspect = suspect || strings.Contains(execution.Phase, "generate-") || strings.Contains(strings.Join(execution.Goals, " "), "gen")
				for _, values := range []pom.Values{execution.Configuration, plugin.Configuration} {
					g.output = cmp.Or(g.output, locate(cmp.Or(values["outputDirectory"], values["output"], values["sourceRoot"], values["generateDirectory"])))
				}
			}
		}
		for _, word := range slices.Sorted(maps.Keys(generatorInputs)) {
			if strings.Contains(name, word) {
				g.inputs = regexp.MustCompile(generatorInputs[word])
			}
		}
		if bound && (suspect || g.inputs != nil) && g.name != "build-helper-maven-plugin" {
			found = append(found, g)
		}
	}
	return found
}

func (m *mavenSurvey) feedsGenerator(file string) bool {
	for _, module := range m.modules {
		for _, g := range module.generators {
			if g.inputs != nil && checkout.Holds(module.dir, file) && g.inputs.MatchString(file) {
				return true
			}
		}
	}
	return false
}

// generatedGaps reports the modules whose generated sources are missing or
// older than what they are made from. unresolved holds the Dir of each module
// with a name that the compiler could not find.
func (s *survey) generatedGaps(modules []Module, unresolved map[string]bool) []notice.Note {
	var gaps []notice.Note
	for _, module := range modules {
		switch module.Kind {
		case Maven:
			gaps = append(gaps, s.mavenGeneratedGaps(module, unresolved[module.Dir])...)
		case Gradle:
			empty := func(root Root) bool {
				return root.Generated && !root.Resources && !s.model.isProcessorOutput(root.Dir) && len(filesUnder(s.files, root.Dir)) == 0
			}
			if i := slices.IndexFunc(module.Roots, empty); i >= 0 && unresolved[module.Dir] {
				gaps = append(gaps, notice.Notef("generated-sources-missing",
					"Module %s takes generated sources from %s, which is empty. Run %q, then ask again.",
					module.Name, module.Roots[i].Dir, s.command("gradle", "testClasses")))
			}
		}
	}
	return gaps
}

func (s *survey) mavenGeneratedGaps(module Module, unresolved bool) []notice.Note {
	declared := s.maven.module(module.Dir)
	// newest returns the file that was changed last, and when.
	newest := func(dir string, counts func(string) bool) (name string, when int64) {
		for _, file := range filesUnder(s.files, dir) {
			if !counts(file.Path) {
				continue
			}
			if info, err := os.Stat(s.Tree.Abs(file.Path)); err == nil && info.ModTime().UnixNano() > when {
				name, when = file.Path, info.ModTime().UnixNano()
			}
		}
		return name, when
	}
	goal := "generate-sources"
	if len(s.maven.modules) > 1 {
		goal = "compile" // only then can a module find its siblings
	}
	var gaps []notice.Note
	for _, g := range declared.generators {
		var input string
		var edited int64
		if g.inputs != nil {
			input, edited = newest(module.Dir, func(file string) bool { return g.inputs.MatchString(file) && !checkout.Holds(declared.buildDir, file) })
		}
		output, made := newest(cmp.Or(g.output, declared.buildDir), isJava)
		switch {
		case output == "" && (unresolved || input != "" && g.output == ""):
			gaps = append(gaps, notice.Notef("generated-sources-missing",
				"The sources that %s generates for module %s are missing. Run %q, then ask again.", g.name, module.Name, s.command("mvn", goal)))
		case output != "" && checkout.Holds(declared.buildDir, output) && edited > made:
			gaps = append(gaps, notice.Notef("generated-sources-stale",
				"%s is newer than the sources that %s generated from it. Run %q, then ask again.", input, g.name, s.command("mvn", goal)))
		}
	}
	return gaps
}

// command spells a run of the user's build, through its wrapper if it has one.
func (s *survey) command(tool, arguments string) string {
	if _, ok := s.Tree.Lookup(tool + "w"); ok {
		tool = "./" + path.Base(tool) + "w"
	}
	return tool + " " + arguments
}
