package build

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
)

// mavenSettings are what makes the user's own mvn work. The files are absolute,
// and need not exist.
type mavenSettings struct {
	userSettings, globalSettings, rcFile string
	properties                           map[string]string // those that mvn gives its JVM
}

var (
	settingsFlag   = lazyRegexp(`(?:^|\s)(-s|--settings|-gs|--global-settings)[\s=]*("[^"]*"|\S+)`)
	systemProperty = lazyRegexp(`(?:^|[\s"'])-D([\w.-]+)=("[^"]*"|'[^']*'|[^\s"']*)`)
)

func (s *survey) surveyMavenSettings(dir string) {
	m := &s.maven
	m.dotMvn = path.Join(dir, ".mvn")
	for above := dir; ; above = path.Join(above, "..") {
		if isDir(s.Tree.Abs(path.Join(above, ".mvn"))) {
			m.dotMvn = path.Join(above, ".mvn")
			break
		}
		if abs := s.Tree.Abs(above); filepath.Dir(abs) == abs {
			break
		}
	}
	s.need(m.dotMvn)

	m.flags = withoutComments(readText(s.Tree.Abs(path.Join(m.dotMvn, "maven.config"))))
	named := s.Settings.MavenSettings
	if named != "" {
		named = s.Tree.Abs(named)
	}
	m.mavenSettings = findMavenSettings(s.Tree.Abs(path.Dir(m.dotMvn)), m.flags, readText(s.Tree.Abs(path.Join(m.dotMvn, "jvm.config"))), named)
	for _, file := range []string{m.userSettings, m.globalSettings, m.rcFile} {
		if file != "" {
			s.settings = append(s.settings, filepath.ToSlash(file))
		}
	}
}

// findMavenSettings looks where the mvn command does when it is run in dir with
// these flags and JVM options. named, if not "", overrides the user's settings.
func findMavenSettings(dir, flags, jvmOptions, named string) mavenSettings {
	home, _ := os.UserHomeDir()
	found := mavenSettings{userSettings: filepath.Join(home, ".m2", "settings.xml"), rcFile: filepath.Join(home, ".mavenrc")}
	if install := installOf("mvn", "conf/settings.xml", "MAVEN_HOME", "M2_HOME"); install != "" {
		found.globalSettings = filepath.Join(install, "conf", "settings.xml")
	}
	locate := func(file string) string {
		if filepath.IsAbs(file) {
			return file
		}
		return filepath.Join(dir, file)
	}
	for _, flag := range settingsFlag().FindAllStringSubmatch(flags+" "+os.Getenv("MAVEN_ARGS"), -1) {
		if file := locate(strings.Trim(flag[2], `"`)); flag[1] == "-s" || flag[1] == "--settings" {
			found.userSettings = file
		} else {
			found.globalSettings = file
		}
	}
	if named != "" {
		found.userSettings = locate(named)
	}
	found.properties = systemProperties(jvmOptions, os.Getenv("MAVEN_OPTS"), os.ExpandEnv(readText(found.rcFile)))
	return found
}

func withoutComments(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "#") })
	return strings.Join(lines, "\n")
}

// systemProperties returns the -D options in JVM command lines. Proxies and
// trust stores are named by those.
func systemProperties(commandLines ...string) map[string]string {
	properties := map[string]string{}
	for _, match := range systemProperty().FindAllStringSubmatch(withoutComments(strings.Join(commandLines, "\n")), -1) {
		properties[match[1]] = strings.Trim(match[2], `"'`)
	}
	return properties
}

// installOf returns the folder where a program is installed, known by a file
// that matches marker: one named by a variable, or the one on PATH.
func installOf(program, marker string, variables ...string) string {
	var candidates []string
	for _, name := range variables {
		candidates = append(candidates, os.Getenv(name))
	}
	if found, err := exec.LookPath(program); err == nil {
		prefix := filepath.Dir(filepath.Dir(config.RealPath(found)))
		shared, _ := filepath.Glob(filepath.Join(prefix, "share", program+"*"))
		candidates = append(append(candidates, prefix, filepath.Join(prefix, "libexec")), shared...)
	}
	for _, dir := range candidates {
		if matches, _ := filepath.Glob(filepath.Join(dir, filepath.FromSlash(marker))); dir != "" && matches != nil {
			return dir
		}
	}
	return ""
}
