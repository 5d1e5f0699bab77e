package maven

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/jdtls"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/importer"
	"jatlas/pkg/internal/project/trial"
)

// useMaven puts a release of Maven on PATH, and returns its home.
func useMaven(t *testing.T, version string) string {
	home := filepath.Join(fixture.Unzip(t, fixture.Artifact(t, "org.apache.maven:apache-maven:"+version+":zip:bin")), "apache-maven-"+version)
	fixture.Check(t, os.Chmod(filepath.Join(home, "bin", "mvn"), 0o700))
	t.Setenv("PATH", filepath.Join(home, "bin")+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return home
}

func TestRecord(t *testing.T) {
	for _, c := range []struct {
		name, version string
		long          bool
	}{{"everything", "", false}, {"everything", "3.9.11", true}, {"everything", "4.0.0-rc-4", true}, {"languages", "", true}, {"plugin", "", true}, {"native", "", true}, {"bytecode", "", true}, {"borrowed", "", true}} {
		if c.long && !fixture.Long() {
			continue
		}
		t.Run(c.name+c.version, func(t *testing.T) {
			if c.version != "" {
				useMaven(t, c.version)
			}
			archive, err := os.ReadFile(filepath.Join("testdata", c.name+".txtar"))
			fixture.Check(t, err)
			trial.New(t, project.Maven, Tool{}, config.Home(fixture.SharedHome(t)), string(archive)).Check(string(txtar.Parse(archive).Comment))
		})
	}
}

func TestTheExtensionCompilesClean(t *testing.T) {
	java, err := jdtls.ReadJDK(fixture.JDK(t, "17"))
	fixture.Check(t, err)
	sources, err := filepath.Glob(filepath.Join("extension", "*.java"))
	fixture.Check(t, err)
	// Maven's jars name others that are not there, which is what "path" reports.
	args := slices.Concat(javacArgs(java, useMaven(t, "3.8.8"), t.TempDir()), []string{"-Xlint:all,-path", "-Werror"}, sources)
	fixture.Output(t, exec.CommandContext(t.Context(), filepath.Join(java.Home, "bin", "javac"), args...))
}

func TestFetchUsesNothingOfTheCheckoutWithoutATree(t *testing.T) {
	c := trial.New(t, project.Maven, Tool{}, config.Home(fixture.SharedHome(t)), "-- project/pom.xml --\nbroken\n-- project/.mvn/jvm.config --\n-Xbroken\n")
	jar, err := c.Importer.ResolveArtifact(t.Context(), importer.Input{}, fixture.Lang3)
	fixture.Check(t, err)
	if readText(jar) != readText(fixture.Artifact(t, fixture.Lang3)) {
		t.Errorf("%s is not the library", jar)
	}
}

func TestOptionsAreSplitAsTheScriptSplitsThem(t *testing.T) {
	got := words("# a comment\r\n-Dhosts=a|b -Ddir=C:\\x\n-Dname=\"two words\" -Dword=a#b")
	if want := `-Dhosts=a|b,-Ddir=C:\x,-Dname=two words,-Dword=a#b`; strings.Join(got, ",") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
