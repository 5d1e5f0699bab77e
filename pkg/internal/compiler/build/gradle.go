package build

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/project/checkout"
)

// gradleSurvey is what the text of Gradle's scripts says. They are programs, so
// only paths that are written out in full are seen.
type gradleSurvey struct {
	dirs  []string // the roots of the builds, included ones too
	logic []string // builds whose sources are part of the scripts
}

var (
	gradleIncluded = lazyRegexp(`\bincludeBuild[\s(]*["']([^"'$]+)["']`)
	gradleProject  = lazyRegexp(`\bprojectDir\s*=.*?["'](?:\$\{?(?:rootDir|settingsDir)\}?/)?([^"'$]+)["']`)
	gradleFlat     = lazyRegexp(`\bincludeFlat[\s(]*["']([^"'$]+)["']`)
	gradleNamed    = lazyRegexp(`(?:\b(?:fileTree|dirs?)[\s(:=]+["'](\$\{?\w+\}?/)?([^"'$*:]+)["'])|["'](\$\{?\w+\}?/)?([^"'$*:\s]+\.(?:jar|gradle|kts|toml|properties))["']`)
	gradlePlugin   = lazyRegexp("gradle-plugin|kotlin-dsl|gradleApi")
)

func (s *survey) surveyGradle(v *surveyor) {
	g := &s.gradle
	for _, file := range s.buildsOf(Gradle) {
		g.dirs = append(g.dirs, path.Dir(file))
	}
	if len(g.dirs) == 0 {
		return
	}
	script := func(dir, name string) string {
		return readText(s.Tree.Abs(path.Join(dir, name+".gradle"))) + readText(s.Tree.Abs(path.Join(dir, name+".gradle.kts")))
	}
	reach := func(dir string) {
		if checkout.IsOutside(dir) && path.Base(dir) != ".." && !anyHolds(s.beside, dir) {
			s.beside = append(s.beside, dir)
		}
	}
	for i := 0; i < len(g.dirs); i++ {
		dir, settings := g.dirs[i], script(g.dirs[i], "settings")
		g.logic = append(g.logic, path.Join(dir, "buildSrc"))
		for _, match := range gradleIncluded().FindAllStringSubmatch(settings, -1) {
			if included := path.Join(dir, match[1]); !slices.Contains(g.dirs, included) && !filepath.IsAbs(match[1]) {
				g.dirs = append(g.dirs, included)
				reach(included)
				if gradlePlugin().MatchString(script(included, "build")) {
					g.logic = append(g.logic, included)
				}
			}
		}
		for _, match := range gradleProject().FindAllStringSubmatch(settings, -1) {
			reach(path.Join(dir, match[1]))
		}
		for _, match := range gradleFlat().FindAllStringSubmatch(settings, -1) {
			reach(path.Join(dir, "..", match[1]))
		}
	}
	for _, ignored := range s.Tree.Ignored() {
		if isGradleSetting(ignored) {
			s.need(ignored)
		}
	}
	for _, file := range s.Tree.Files() {
		if !strings.HasSuffix(file.Path, ".gradle") && !strings.HasSuffix(file.Path, ".gradle.kts") {
			continue
		}
		parse := func() [][]string { return gradleNamed().FindAllStringSubmatch(readText(s.Tree.Abs(file.Path)), -1) }
		for _, match := range v.scripts.get(file.Hash, parse) {
			switch variable, named := match[1]+match[3], match[2]+match[4]; {
			case path.IsAbs(named) || hasSegment(named, "build"):
			case strings.Contains(variable, "root"):
				s.need(path.Join(cmp.Or(newFolderSet(g.dirs).nearest(file.Path), "."), named))
			case variable == "" || strings.Contains(variable, "projectDir"):
				s.need(path.Join(path.Dir(file.Path), named))
			}
		}
	}
	for _, name := range []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d"} {
		s.settings = append(s.settings, filepath.ToSlash(filepath.Join(gradleUserHome(), name)))
	}
}

func isGradleSetting(file string) bool {
	switch path.Ext(file) {
	case ".gradle", ".kts", ".lockfile":
		return true
	case ".toml", ".properties":
		return !hasSegment(file, "src", "build") && path.Base(file) != "jatlas.toml"
	}
	return false
}

func (g *gradleSurvey) defines(file string) bool {
	return len(g.dirs) > 0 && isGradleSetting(file) || g.isBuildLogic(file)
}

func (g *gradleSurvey) isBuildLogic(file string) bool {
	return anyHolds(g.logic, file) && hasSegment(file, "src")
}

func gradleUserHome() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle"))
}

// installedGradle returns the home of the user's own Gradle, or "".
func installedGradle() string { return installOf("gradle", "lib/gradle-launcher-*.jar", "GRADLE_HOME") }

var wrapperDistribution = lazyRegexp(`(?m)^distributionUrl\s*=.*/([^/]+)\.zip`)

// wrapperVersion returns the name of the Gradle that the wrapper asks for, or "".
func (s *survey) wrapperVersion() string {
	match := wrapperDistribution().FindStringSubmatch(readText(s.Tree.Abs(path.Join(s.gradle.dirs[0], "gradle/wrapper/gradle-wrapper.properties"))))
	if match == nil {
		return ""
	}
	return match[1]
}

// wrapperHome returns the home of the wrapper's Gradle if it has been downloaded.
func (s *survey) wrapperHome() string {
	if version := s.wrapperVersion(); version != "" {
		if found, _ := filepath.Glob(filepath.Join(gradleUserHome(), "wrapper", "dists", version, "*", "*", "bin")); found != nil {
			return filepath.Dir(found[0])
		}
	}
	return ""
}

//go:embed jatlas.init.gradle
var gradleInitScript []byte

// gradleFacts is what the init script records of a module, beside its build
// file in the mirror. Paths are absolute.
type gradleFacts struct {
	Name, Path, BuildDir, Encoding string
	Resources, Java                []string
}

func readGradleFacts(moduleDir string) gradleFacts {
	var facts gradleFacts
	data, _ := os.ReadFile(filepath.Join(moduleDir, ".jatlas-facts.json"))
	_ = json.Unmarshal(data, &facts) // without them the model is only poorer
	return facts
}
