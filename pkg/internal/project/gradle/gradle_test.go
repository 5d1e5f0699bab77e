package gradle

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/trial"
)

func newTrial(t *testing.T, gradleHome, archive string) *trial.Trial {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Check(t, err)
	t.Setenv("GRADLE_HOME", gradleHome)
	return trial.New(t, project.Gradle, Tool{}, config.Home(filepath.Join(dir, "a home")), archive)
}

func TestRecord(t *testing.T) {
	for _, c := range []struct {
		name, version string
		long          bool
	}{
		{"everything", "", false}, {"everything", "7.4.2", true}, {"everything", "8.11.1", true}, {"groovy", "", true}, {"languages", "", true},
		{"bytecode", "", true}, {"bytecode", "7.4.2", true}, {"enhancer", "8.11.1", true},
	} {
		if c.long && !fixture.Long() {
			continue
		}
		t.Run(c.name+c.version, func(t *testing.T) {
			home := fixture.GradleHome(t)
			if c.version != "" {
				home = fixture.Conda(t, "--no-deps", "gradle="+c.version)
			}
			archive, err := os.ReadFile(filepath.Join("testdata", c.name+".txtar"))
			fixture.Check(t, err)
			newTrial(t, home, string(archive)).Check(string(txtar.Parse(archive).Comment))
		})
	}
}
