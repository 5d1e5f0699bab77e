package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
)

const callingSources = `
-- project/src/main/java/a/A.java --
package a;
public class A {
    static final String URL = "https://ann:inTheSource@repo.invalid";
    void run() { new B().work(); }
}
-- project/src/main/java/a/B.java --
package a;
class B { void work() {} }
`

// A scratchProject is a folder that has a project in "project", and the
// environment in which the binary is run on it.
type scratchProject struct {
	t      *testing.T
	dir    string
	binary string
	env    []string
}

// newScratchProject unpacks a txtar text, in which @DIR@ stands for the folder.
func newScratchProject(t *testing.T, archive string) scratchProject {
	p := scratchProject{t: t, dir: t.TempDir(), binary: fixture.Binary(t), env: append(os.Environ(), testEnvironment(t)...)}
	for _, file := range txtar.Parse([]byte(strings.ReplaceAll(archive, "@DIR@", filepath.ToSlash(p.dir)))).Files {
		fixture.Write(t, p.dir, file.Name, string(file.Data))
	}
	return p
}

func (p scratchProject) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), p.binary, args...)
	cmd.Dir, cmd.Env = filepath.Join(p.dir, "project"), p.env
	return cmd
}

// Each file in testdata/outputs is a build that names outputs at fixed places,
// where the user has files. $BUILD_ROOT is the folder "elsewhere".
func TestOutputsStayInTheCache(t *testing.T) {
	for _, file := range fixture.Files(t, filepath.Join("testdata", "outputs"), ".txtar") {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := os.ReadFile(file)
			fixture.Check(t, err)
			p := newScratchProject(t, string(archive)+callingSources)
			p.env = append(p.env, "BUILD_ROOT="+filepath.Join(p.dir, "elsewhere"), "GRADLE_HOME="+fixture.GradleHome(t), "JAVA_HOME="+fixture.JDK(t, "17"))
			files, digest := fixture.Files(t, p.dir, ""), fixture.Digest(t, p.dir)
			out, err := p.command("callers", "B#work", "--json").CombinedOutput()
			if answer := string(out); err != nil || !strings.Contains(answer, "a.A#run()") || !strings.Contains(answer, `"complete":true`) {
				t.Errorf("%v: %s", err, answer)
			}
			if fixture.Digest(t, p.dir) != digest {
				t.Errorf("the user's files changed, from\n%q to\n%q", files, fixture.Files(t, p.dir, ""))
			}
		})
	}
}
