package gradle

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// A distribution is a release of Gradle, and the way to start it. Its scripts are
// not used, since they put GRADLE_OPTS on a command line.
type distribution struct {
	jar, mainClass string
	// version is the major and the minor number, or nil if it is not known.
	version []int
}

const wrapperMain = "org.gradle.wrapper.GradleWrapperMain"

var versionInName = lazyRegexp(`-(\d+)\.(\d+)`)

func versionOf(name string) []int {
	if match := versionInName().FindStringSubmatch(name); match != nil {
		return []int{number(match[1]), number(match[2])}
	}
	return nil
}

// installedAt returns the distribution in a home, whose jar is "" if it holds none.
func installedAt(home string) distribution {
	for _, pattern := range []string{"lib/gradle-gradle-cli-main-*.jar", "lib/gradle-launcher-*.jar"} {
		if jar := firstMatch(home, pattern); jar != "" {
			return distribution{jar, "org.gradle.launcher.GradleMain", versionOf(filepath.Base(jar))}
		}
	}
	return distribution{}
}

func firstMatch(dir, pattern string) string {
	if found, _ := fs.Glob(os.DirFS(dir), pattern); dir != "" && found != nil {
		return filepath.Join(dir, filepath.FromSlash(found[0]))
	}
	return ""
}

// wrapperName returns the name of the archive that the wrapper asks for, or "".
func (s *session) wrapperName() string {
	address, _, _ := strings.Cut(s.wrapper["distributionUrl"], "?")
	if address == "" {
		return ""
	}
	return strings.TrimSuffix(path.Base(address), ".zip")
}

// downloaded returns the wrapper's distribution, if it has been unpacked.
func (s *session) downloaded() distribution {
	base, below := userHome(), "wrapper/dists"
	if s.wrapper["distributionBase"] == "PROJECT" {
		base = s.Mirror.Path(s.Dir)
	}
	if named := s.wrapper["distributionPath"]; named != "" {
		below = named
	}
	sign := firstMatch(filepath.Join(base, filepath.FromSlash(below), s.wrapperName()), "*/*.ok")
	if sign == "" {
		return distribution{}
	}
	return installedAt(filepath.Dir(firstMatch(filepath.Dir(sign), "*/lib")))
}

// choose takes the wrapper's Gradle, or else another.
func (s *session) choose(ctx context.Context) error {
	jar := s.Mirror.Path(path.Join(s.Dir, "gradle/wrapper/gradle-wrapper.jar"))
	switch {
	case s.wrapperName() == "":
	case checkout.StampOf(jar).Regular && !s.Offline:
		s.gradle = distribution{jar, wrapperMain, versionOf(s.wrapperName())}
		return nil
	case s.downloaded().jar != "":
		s.gradle = s.downloaded()
		return nil
	case s.Offline:
		s.wrapperFailure = "cannot be downloaded offline"
	default:
		s.wrapperFailure = "cannot be downloaded without gradle-wrapper.jar"
	}
	return s.chooseInstalled(ctx)
}

// chooseInstalled takes the user's Gradle, unless it is too old, or else the pinned one.
func (s *session) chooseInstalled(ctx context.Context) error {
	if s.gradle = installedAt(jdtls.Gradle.UserHome()); slices.Compare(s.gradle.version, []int{7, 0}) >= 0 {
		return nil
	}
	home, err := s.installer().InstallTool(ctx, jdtls.Gradle)
	s.gradle = installedAt(home)
	return err
}

func (s *session) installer() *jdtls.Installer {
	return &jdtls.Installer{Dir: s.Home.Installs(), Offline: s.Offline, Progress: func(p jdtls.Progress) {
		s.Progress.Report(notice.Progress{Stage: "install", Message: p.Message, Done: p.Done, Total: p.Total})
	}}
}

// firstToRun gives, for each Java from 18 on, the first Gradle that runs on it.
var firstToRun = [][]int{{7, 5}, {7, 6}, {8, 3}, {8, 5}, {8, 8}, {8, 10}, {8, 14}, {9, 1}}

func (d distribution) runsOn(jdk jdtls.JDK) bool {
	switch {
	case d.version == nil:
		return true
	case jdk.Major < 18:
		return d.version[0] < 9 || jdk.Major >= jdtls.Gradle.MinJava
	}
	return slices.Compare(d.version, firstToRun[min(jdk.Major-18, len(firstToRun)-1)]) >= 0
}

// chooseJDKs returns the JDK that runs the build, which is the user's if Gradle
// runs on it, and the one for Gradle's client, which must read a file of arguments.
func (s *session) chooseJDKs(ctx context.Context) (build, client jdtls.JDK, err error) {
	found := jdtls.FindJDKs(s.Home.Installs())
	if own, err := jdtls.ReadJDK(s.JDK); s.JDK != "" && err == nil {
		found = slices.Insert(found, 0, own)
	}
	first := func(fits func(jdtls.JDK) bool) (jdtls.JDK, error) {
		if i := slices.IndexFunc(found, fits); i >= 0 {
			return found[i], nil
		}
		return s.installer().InstallJava(ctx)
	}
	if build, err = first(func(jdk jdtls.JDK) bool { return jdk.Compiler && s.gradle.runsOn(jdk) }); err != nil || build.Major > 8 {
		return build, build, err
	}
	client, err = first(func(jdk jdtls.JDK) bool { return jdk.Major > 8 })
	return build, client, err
}
