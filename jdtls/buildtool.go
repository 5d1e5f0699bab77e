package jdtls

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
)

// A BuildTool is Maven or Gradle, with the release that is installed for a
// project that has no wrapper, on a machine that has none.
type BuildTool struct {
	Name, Version string
	// MinJava is the oldest Java that runs that release.
	MinJava int

	program, conda string
	marker         string // a pattern that matches in the home of every release
	variables      []string
	archive        archive
}

// The build tools.
var (
	Maven = BuildTool{
		Name: "Maven", Version: "3.9.11", MinJava: 8,
		program: "mvn", conda: "maven", marker: "lib/maven-core*.jar", variables: []string{"MAVEN_HOME", "M2_HOME"},
		archive: archive{
			"https://archive.apache.org/dist/maven/maven-3/3.9.11/binaries/apache-maven-3.9.11-bin.zip",
			"0d7125e8c91097b36edb990ea5934e6c68b4440eef4ea96510a0f6815e7eeadb",
		},
	}
	Gradle = BuildTool{
		Name: "Gradle", Version: "9.3.1", MinJava: 17,
		program: "gradle", conda: "gradle", marker: "lib/gradle-launcher-*.jar", variables: []string{"GRADLE_HOME"},
		archive: archive{
			"https://services.gradle.org/distributions/gradle-9.3.1-bin.zip",
			"b266d5ff6b90eada6dc3b20cb090e3731302e553a27c5d3e4df1f0d76beaff06",
		},
	}
)

// UserHome returns the home of the user's own install: the one that the tool's
// variable names, or else the one on PATH. It is "" if there is none, or if the
// program on PATH is a version manager's shim.
func (t BuildTool) UserHome() string {
	for _, name := range t.variables {
		if home := t.homeIn(os.Getenv(name)); home != "" {
			return home
		}
	}
	program, err := exec.LookPath(t.program)
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return ""
	}
	return t.homeIn(filepath.Dir(filepath.Dir(program)))
}

// homeIn returns the tool's home in dir, which may be a package manager's prefix
// or an unpacked archive, or "".
func (t BuildTool) homeIn(dir string) string {
	if dir == "" {
		return ""
	}
	named := "*" + t.conda + "*"
	for _, inner := range []string{".", "libexec", named, "share/" + named, "opt/" + named, "Library/*/" + named} {
		if found, _ := fs.Glob(os.DirFS(dir), path.Join(inner, t.marker)); found != nil {
			home, _ := filepath.Abs(filepath.Join(dir, filepath.FromSlash(path.Dir(path.Dir(found[0])))))
			return home
		}
	}
	return ""
}

func (in *Installer) toolDir(t BuildTool) string { return filepath.Join(in.Dir, t.conda+"-"+t.Version) }

// FindTool returns the home of an earlier install of the tool's pinned release.
func (in *Installer) FindTool(t BuildTool) (string, error) {
	if home := t.homeIn(in.toolDir(t)); home != "" {
		return home, nil
	}
	return "", fmt.Errorf("%s %s is %w", t.Name, t.Version, ErrNotInstalled)
}

// InstallTool is FindTool, installing the release if it is missing.
func (in *Installer) InstallTool(ctx context.Context, t BuildTool) (string, error) {
	return install(ctx, in, func() (string, error) { return in.FindTool(t) }, recipe{
		title: t.Name + " " + t.Version, dir: in.toolDir(t), conda: []string{"--no-deps", t.conda + "=" + t.Version},
		archive: func(context.Context) (archive, error) { return t.archive, nil },
		content: func(dir string) (string, error) {
			if home := t.homeIn(dir); home != "" {
				return home, nil
			}
			return "", fmt.Errorf("what was downloaded holds no %s", t.Name)
		},
	})
}
