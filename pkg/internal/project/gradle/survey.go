package gradle

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

var (
	includedBuild = lazyRegexp(`\bincludeBuild[\s(]*["'](?:\$\{?(?:rootDir|settingsDir)\}?/)?([^"'$]+)["']`)
	projectDir    = lazyRegexp(`\bprojectDir\s*=.*?["'](?:\$\{?(?:rootDir|settingsDir)\}?/)?([^"'$]+)["']`)
	flatProject   = lazyRegexp(`\bincludeFlat[\s(]*["']([^"'$]+)["']`)
	movedOutput   = lazyRegexp(`\bbuildDir(?:ectory)?\s*(?:=[^=]|\.set\b)`)
	namedPath     = lazyRegexp(`["'](?:\$\{?[\w.]+\}?/)?([^"'$*:\s]+)["']`)
	namedVariable = lazyRegexp(`(?:getenv|environmentVariable)\s*(?:\(\s*\))?[\s(\[]*["'](\w+)["']|\b(?:env|getenv\(\))\.([A-Z_][A-Z_0-9]*)\b`)
)

// Survey implements [project.Tool]. Scripts are programs, so it sees only paths and
// variables that are written out in full. A run reports the rest.
func (Tool) Survey(tree *checkout.Tree, dir string, _ config.Import) project.Survey {
	var s project.Survey
	builds := findBuilds(tree, dir, &s)
	files := slices.DeleteFunc(slices.Clone(tree.Ignored()), func(file string) bool { return !checkout.Holds(dir, file) })
	for _, file := range tree.Under(dir) {
		files = append(files, file.Path)
	}
	for _, outside := range s.Needs {
		walkSettings(tree.Abs(outside), func(file string) { files = append(files, path.Join(outside, file)) })
	}
	variables := map[string]bool{"GRADLE_OPTS": true, "JAVA_OPTS": true, "GRADLE_USER_HOME": true}
	moved := false
	for _, file := range files {
		if !isSetting(file) {
			continue
		}
		s.Definition = append(s.Definition, file)
		if !isScript(file) {
			continue
		}
		if name := path.Base(file); strings.HasPrefix(name, "build.") || strings.HasPrefix(name, "settings.") {
			s.Outputs = append(s.Outputs, outputsIn(tree, path.Dir(file))...)
		}
		text := readText(tree.Abs(file))
		moved = moved || movedOutput().MatchString(text)
		for _, match := range namedVariable().FindAllStringSubmatch(text, -1) {
			variables[match[1]+match[2]] = true
		}
		for _, match := range namedPath().FindAllStringSubmatch(text, -1) {
			for _, base := range []string{path.Dir(file), cmp.Or(checkout.FoldersOf(builds).Nearest(file), dir)} {
				if named := path.Join(base, match[1]); mayBeRead(tree, match[1], named) {
					s.Definition = append(s.Definition, named)
				}
			}
		}
	}
	if moved { // A folder called build may then be the user's. A run tells.
		s.Outputs = slices.DeleteFunc(s.Outputs, func(output string) bool { return path.Base(output) == "build" })
	}
	for _, build := range builds {
		s.Definition = append(s.Definition, path.Join(build, "buildSrc/src"), path.Join(build, "gradle/wrapper"), path.Join(build, "gradle/verification-metadata.xml"))
	}
	s.Definition = append(s.Definition, userSettings()...)
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); variables[name] || strings.HasPrefix(name, "ORG_GRADLE_PROJECT_") {
			s.Environment = append(s.Environment, entry)
		}
	}
	for _, list := range []*[]string{&s.Definition, &s.Environment, &s.Outputs} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return s
}

// findBuilds returns the roots of a build and of those that it includes, and adds
// their folders outside it to the survey.
func findBuilds(tree *checkout.Tree, dir string, s *project.Survey) []string {
	reach := func(place string) {
		if !checkout.Holds(dir, place) && path.Base(place) != ".." && !checkout.FoldersOf(s.Needs).Holds(place) {
			s.Needs = append(s.Needs, place)
		}
	}
	builds := []string{dir}
	for i := 0; i < len(builds); i++ {
		file := tree.Abs(path.Join(builds[i], "settings.gradle"))
		settings := readText(file) + readText(file+".kts")
		for _, match := range includedBuild().FindAllStringSubmatch(settings, -1) {
			included := path.Join(builds[i], match[1])
			if !slices.Contains(builds, included) && !filepath.IsAbs(match[1]) {
				builds = append(builds, included)
				reach(included)
			}
		}
		for _, match := range projectDir().FindAllStringSubmatch(settings, -1) {
			reach(path.Join(builds[i], match[1]))
		}
		for _, match := range flatProject().FindAllStringSubmatch(settings, -1) {
			reach(path.Join(builds[i], "..", match[1]))
		}
	}
	return builds
}

// outputsIn returns the folders that Gradle writes in a project's. One called build
// may instead be a subproject.
func outputsIn(tree *checkout.Tree, dir string) []string {
	outputs := []string{path.Join(dir, ".gradle"), path.Join(dir, ".kotlin")}
	build := path.Join(dir, "build")
	if !slices.ContainsFunc(tree.Under(build), func(file checkout.File) bool { return isScript(file.Path) && path.Dir(file.Path) == build }) {
		outputs = append(outputs, build)
	}
	return outputs
}

// mayBeRead reports whether a string in a script names a file that the script
// may read, such as one that holds a version.
func mayBeRead(tree *checkout.Tree, text, file string) bool {
	if path.IsAbs(text) || project.LanguageOf(file) != "" || checkout.HasSegment(text, "build", ".git") {
		return false
	}
	_, kept := tree.Lookup(file)
	return kept || isSetting(file) && path.Base(text)[0] != '.' || strings.ContainsAny(text, "./") && checkout.StampOf(tree.Abs(file)).Regular
}

func isScript(file string) bool {
	return strings.HasSuffix(file, ".gradle") && path.Base(file) != ".gradle" || strings.HasSuffix(file, ".gradle.kts")
}

func isSetting(file string) bool {
	switch path.Ext(file) {
	case ".lockfile":
		return true
	case ".toml", ".properties":
		return path.Base(file) == "gradle.properties" || !checkout.HasSegment(file, "src", "build") && path.Base(file) != "jatlas.toml"
	}
	return isScript(file)
}

// userSettings lists what every build of this user reads.
func userSettings() (files []string) {
	for _, name := range []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d"} {
		files = append(files, filepath.ToSlash(filepath.Join(userHome(), name)))
	}
	return files
}

// walkSettings visits the scripts and settings below dir, by their slash path from it.
func walkSettings(dir string, visit func(file string)) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // Gradle reports what it needs and cannot read.
		case entry.IsDir() && slices.Contains([]string{"src", "build", "node_modules", ".git", ".gradle"}, entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && isSetting(file):
			visit(file)
		}
		return nil
	})
}

// learnSecrets has the credentials in a build's settings hidden from what Gradle says.
func learnSecrets(run project.Run) {
	for _, place := range append(userSettings(), run.Mirror.Path(run.Dir)) {
		notice.LearnSettings(readText(place))
		walkSettings(place, func(file string) { notice.LearnSettings(readText(filepath.Join(place, file))) })
	}
}

// readText returns "" for a file that cannot be read.
func readText(file string) string {
	content, _ := os.ReadFile(file)
	return string(content)
}
