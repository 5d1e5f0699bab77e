package maven

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
)

// options are what the user's own mvn command would add to its command line.
type options struct {
	top      string // the folder of .mvn
	getenv   func(string) string
	jvm      []string // from jvm.config and MAVEN_OPTS
	implicit []string // those that every JVM takes from the environment
	config   []string // from maven.config, which Maven reads itself
	args     []string // from MAVEN_ARGS
}

func readOptions(top string, getenv func(string) string) options {
	jvmConfig := strings.NewReplacer("${MAVEN_PROJECTBASEDIR}", top, "$MAVEN_PROJECTBASEDIR", top).Replace(readText(filepath.Join(top, ".mvn", "jvm.config")))
	return options{
		top: top, getenv: getenv,
		jvm:      words(jvmConfig + "\n" + getenv("MAVEN_OPTS")),
		implicit: words(getenv("JAVA_TOOL_OPTIONS") + "\n" + getenv("JDK_JAVA_OPTIONS") + "\n" + getenv("_JAVA_OPTIONS")),
		config:   words(readText(filepath.Join(top, ".mvn", "maven.config"))),
		args:     words(getenv("MAVEN_ARGS")),
	}
}

func readText(file string) string {
	content, _ := os.ReadFile(file)
	return charset.Skim(content, "")
}

var word = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:^|[ \t])#.*|(?:"[^"\n]*"|\S)+`) })

// words splits options as the mvn script does. That is not as a shell would: a
// backslash or a bar, as in a Windows path or in nonProxyHosts, is plain text.
func words(text string) (all []string) {
	for _, w := range word().FindAllString(text, -1) {
		if !strings.HasPrefix(strings.TrimSpace(w), "#") {
			all = append(all, strings.ReplaceAll(w, `"`, ""))
		}
	}
	return all
}

// property returns the value that the last -D gives a name.
func (o options) property(name string) (value string) {
	for _, w := range slices.Concat(o.implicit, o.jvm, o.config, o.args) {
		if rest, ok := strings.CutPrefix(w, "-D"+name+"="); ok {
			value = o.expand(rest)
		}
	}
	return value
}

// flag returns the value of one of Maven's flags.
func (o options) flag(short, long string) (value string) {
	all := slices.Concat(o.config, o.args)
	for i, w := range all {
		if name, joined, ok := strings.Cut(w, "="); ok && (name == short || name == long) {
			value = joined
		} else if (w == short || w == long) && i+1 < len(all) {
			value = all[i+1]
		}
	}
	return o.expand(value)
}

// withoutProjectSettings drops the flags that name settings by a relative path, which
// means a file of the project.
func withoutProjectSettings(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, file, joined := strings.Cut(args[i], "=")
		if !joined && i+1 < len(args) {
			file = args[i+1]
		}
		if !slices.Contains([]string{"-s", "--settings", "-gs", "--global-settings", "-t", "--toolchains"}, name) || filepath.IsAbs(file) {
			kept = append(kept, args[i])
		} else if !joined {
			i++
		}
	}
	return kept
}

func (o options) expand(value string) string {
	return expression().ReplaceAllStringFunc(value, func(whole string) string {
		name := whole[2 : len(whole)-1]
		if variable, ok := strings.CutPrefix(name, "env."); ok {
			return cmp.Or(o.getenv(variable), whole)
		}
		switch name {
		case "user.home":
			return o.userHome()
		case "session.rootDirectory", "session.topDirectory", "maven.multiModuleProjectDirectory":
			return o.top
		}
		return whole
	})
}

// userHome is Java's user.home, which comes from the account and not from HOME.
func (o options) userHome() string {
	for _, w := range slices.Backward(slices.Concat(o.implicit, o.jvm)) {
		if home, ok := strings.CutPrefix(w, "-Duser.home="); ok {
			return home
		}
	}
	if account, err := user.Current(); err == nil && account.HomeDir != "" {
		return account.HomeDir
	}
	home, _ := os.UserHomeDir()
	return home
}

// namedSettings returns the file that jatlas.toml names, or "".
func namedSettings(abs func(string) string, settings config.Import) string {
	if settings.MavenSettings == "" {
		return ""
	}
	return abs(settings.MavenSettings)
}

// settingsFiles returns the files of settings for a command in dir, the one that
// prevails first. They need not exist.
func (o options) settingsFiles(dir, named string) []string {
	m2 := filepath.Join(o.userHome(), ".m2")
	files := []string{cmp.Or(named, o.flag("-s", "--settings"), filepath.Join(m2, "settings.xml"))}
	if global := o.flag("-gs", "--global-settings"); global != "" {
		files = append(files, global)
	} else if home := jdtls.Maven.UserHome(); home != "" {
		files = append(files, filepath.Join(home, "conf", "settings.xml"))
	}
	files = append(files, cmp.Or(o.flag("-t", "--toolchains"), filepath.Join(m2, "toolchains.xml")))
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(dir, file)
		}
	}
	return files
}

// localRepository returns the folder as the user wrote it, which may be relative.
func (o options) localRepository(settingsFiles []string) string {
	found := o.property("maven.repo.local")
	for _, file := range settingsFiles {
		var settings struct {
			Local string `xml:"localRepository"`
		}
		if content, err := os.ReadFile(file); found == "" && err == nil && charset.DecodeXML(content, &settings) == nil {
			found = o.expand(strings.TrimSpace(settings.Local))
		}
	}
	return cmp.Or(found, filepath.Join(o.userHome(), ".m2", "repository"))
}

// quickFlags suit a JVM that runs briefly. They come before the user's, which so
// prevail, but two collectors would keep it from starting.
func (o options) quickFlags() []string {
	flags := []string{"-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"}
	hasCollector := slices.ContainsFunc(slices.Concat(o.implicit, o.jvm), func(w string) bool {
		return strings.HasPrefix(w, "-XX:+Use") && strings.HasSuffix(w, "GC") || strings.HasPrefix(w, "@")
	})
	if !hasCollector {
		flags = append(flags, "-XX:+UseSerialGC")
	}
	return flags
}

// rcFiles are the scripts that the mvn command reads first. They need not exist.
func rcFiles() []string {
	home, err := os.UserHomeDir()
	if runtime.GOOS == "windows" || err != nil || os.Getenv("MAVEN_SKIP_RC") != "" {
		return nil
	}
	return []string{"/usr/local/etc/mavenrc", "/etc/mavenrc", filepath.Join(home, ".mavenrc")}
}
