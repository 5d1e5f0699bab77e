package acceptance

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the output of the manual's examples")

var (
	example = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	prompt  = regexp.MustCompile(`(?m)^\$ `)
)

// cutShort ends an output of which the manual shows only the start.
const cutShort = "…\n"

// Each block of the manual that is marked "console" is typed into a shell, in a clone of shop.
func TestTheManualsExamples(t *testing.T) {
	p := openFolder(t, fixture.Sample(t, "shop"))
	// In the shared cache, the record of a failed test would reach other tests' copies of shop.
	p.env = append(p.env, "JATLAS_HOME="+t.TempDir(), "PATH="+filepath.Dir(p.binary)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	p.print("scan")
	examples := 0
	for _, file := range append(fixture.Files(t, filepath.Join(fixture.Repo(), "docs"), ".md"), filepath.Join(fixture.Repo(), "README.md")) {
		saved, err := os.ReadFile(file)
		fixture.Check(t, err)
		page := example.ReplaceAllStringFunc(string(saved), func(block string) string {
			examples++
			return "```console\n" + p.replay(example.FindStringSubmatch(block)[1]) + "```"
		})
		if diff := cmp.Diff(string(saved), page); diff != "" && *update {
			fixture.Check(t, os.WriteFile(file, []byte(page), 0o644))
		} else if diff != "" {
			t.Errorf("%s is out of date; run this test with -update (-saved +printed):\n%s", filepath.Base(file), diff)
		}
	}
	if examples == 0 {
		t.Error("the manual has no example")
	}
}

// replay returns a session with what its commands print now, and undoes its edits.
func (p *project) replay(session string) (replayed string) {
	for _, step := range prompt.Split(session, -1)[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		cmd := exec.CommandContext(p.t.Context(), "sh", "-c", command)
		var stderr strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = p.dir, p.env, &stderr
		out, _ := cmd.Output()
		if cmd.ProcessState.ExitCode() > 1 { // A gate that fails exits with 1.
			p.t.Errorf("%s exits with %d: %s", command, cmd.ProcessState.ExitCode(), &stderr)
		}
		printed := string(out)
		if lines, kept := strings.SplitAfter(printed, "\n"), strings.Count(shown, "\n")-1; strings.HasSuffix(shown, cutShort) && len(lines) > kept+1 {
			printed = strings.Join(lines[:kept], "") + cutShort
		}
		replayed += "$ " + command + "\n" + printed
	}
	fixture.Run(p.t, p.dir, "git", "reset", "-q", "--hard")
	fixture.Run(p.t, p.dir, "git", "clean", "-qfd")
	return replayed
}
