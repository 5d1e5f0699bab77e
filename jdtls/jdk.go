package jdtls

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A JDK is an installed Java, which may be only a runtime.
type JDK struct {
	// Home has no symbolic links in it.
	Home string
	// Version is as the JDK spells it, such as "1.8.0_402" or "21.0.2", and
	// Major is then 8 or 21.
	Version string
	Major   int
	// Compiler is false for a mere runtime.
	Compiler bool
}

// ReadJDK describes the Java in home, without running it. Home may also be a
// macOS bundle or a conda prefix.
func ReadJDK(home string) (JDK, error) {
	for _, inner := range []string{".", "Contents/Home", "libexec/openjdk.jdk/Contents/Home", "lib/jvm", "Library/lib/jvm", "Library", "libexec"} {
		if jdk, ok := readHome(filepath.Join(home, filepath.FromSlash(inner))); ok {
			return jdk, nil
		}
	}
	return JDK{}, fmt.Errorf("%s is not a Java home: it needs bin/java and a release file", home)
}

func readHome(home string) (JDK, bool) {
	if _, err := os.Stat(javaProgram(home)); err != nil {
		return JDK{}, false
	}
	home, _ = filepath.Abs(home)
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return JDK{}, false
	}
	_, err = os.Stat(filepath.Join(home, "bin", executable("javac")))
	jdk := JDK{Home: home, Compiler: err == nil}
	release, _ := os.ReadFile(filepath.Join(home, "release"))
	for line := range strings.Lines(string(release)) {
		if value, ok := strings.CutPrefix(line, "JAVA_VERSION="); ok {
			jdk.Version = strings.Trim(value, "\"\r\n ")
		}
	}
	if _, err := os.Stat(filepath.Join(home, "jre", "lib", "rt.jar")); err == nil && jdk.Version == "" {
		jdk.Version = "1.8.0" // Some distributions' Java 8 has no release file.
	}
	if numbers := versionNumbers(jdk.Version); len(numbers) > 0 {
		jdk.Major = numbers[0]
	}
	return jdk, jdk.Major > 0
}

func versionNumbers(version string) []int {
	var numbers []int
	for field := range strings.FieldsFuncSeq(strings.TrimPrefix(version, "1."), func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(field)
		numbers = append(numbers, n)
	}
	return numbers
}

// LikeliestJDK returns the home of the first of [FindJDKs], or "". It searches no further than it must.
func LikeliestJDK(folders ...string) string {
	for _, home := range []string{os.Getenv("JAVA_HOME"), homeOnPath()} {
		if home == "" {
			continue
		}
		if jdk, err := ReadJDK(home); err == nil {
			return jdk.Home
		}
	}
	if found := FindJDKs(folders...); len(found) > 0 {
		return found[0].Home
	}
	return ""
}

// FindJDKs lists this machine's Javas without running any: that of JAVA_HOME,
// that on PATH, and then, newest first, those in the usual places and directly
// under the given folders.
func FindJDKs(folders ...string) []JDK {
	var found []JDK
	add := func(home string) {
		if jdk, err := ReadJDK(home); home != "" && err == nil && !slices.Contains(found, jdk) {
			found = append(found, jdk)
		}
	}
	add(os.Getenv("JAVA_HOME"))
	add(homeOnPath())
	chosen := len(found)
	for _, entry := range os.Environ() {
		// CI images name their JDKs as in JAVA_HOME_21_X64.
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "JAVA_HOME_") || name == "JDK_HOME" || name == "CONDA_PREFIX" {
			add(value)
		}
	}
	for _, folder := range append(usualFolders(), folders...) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") && (!crowded(folder) || namedLikeJava(entry.Name())) {
				add(filepath.Join(folder, entry.Name()))
			}
		}
	}
	slices.SortFunc(found[chosen:], func(a, b JDK) int {
		return cmp.Or(slices.Compare(versionNumbers(b.Version), versionNumbers(a.Version)), cmp.Compare(a.Home, b.Home))
	})
	return found
}

func homeOnPath() string {
	program, err := exec.LookPath("java")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return ""
	}
	home := filepath.Dir(filepath.Dir(program))
	if filepath.Base(home) == "jre" { // Java 8 keeps its runtime inside the JDK.
		if _, ok := readHome(filepath.Dir(home)); ok {
			return filepath.Dir(home)
		}
	}
	return home
}

// usualFolders lists the folders in which packages and version managers put JDKs.
func usualFolders() []string {
	var folders []string
	switch runtime.GOOS {
	case "darwin":
		folders = []string{"/Library/Java/JavaVirtualMachines", "/opt/homebrew/opt", "/usr/local/opt"}
	case "windows":
		for _, vendor := range []string{"Java", "Eclipse Adoptium", "Microsoft", "Amazon Corretto", "Zulu", "BellSoft", "Semeru"} {
			folders = append(folders, filepath.Join(cmp.Or(os.Getenv("ProgramFiles"), `C:\Program Files`), vendor))
		}
	default:
		folders = []string{"/usr/lib/jvm", "/usr/lib64/jvm", "/usr/java", "/opt/java", "/opt", "/home/linuxbrew/.linuxbrew/opt"}
	}
	if user, err := os.UserHomeDir(); err == nil {
		for _, name := range []string{
			".sdkman/candidates/java", ".jdks", ".gradle/jdks", ".asdf/installs/java", ".local/share/mise/installs/java",
			".jenv/versions", ".jabba/jdk", "Library/Java/JavaVirtualMachines",
		} {
			folders = append(folders, filepath.Join(user, filepath.FromSlash(name)))
		}
	}
	return folders
}

// crowded reports whether a folder mostly holds other software.
func crowded(folder string) bool { return filepath.Base(folder) == "opt" }

func namedLikeJava(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"jdk", "java", "jre", "temurin", "zulu", "corretto", "graal"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}
