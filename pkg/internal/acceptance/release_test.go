package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// firstRelease is the commit whose files later versions must open.
const firstRelease = "552949c"

func openReleasedProject(t *testing.T) (p *project, baseline string) {
	archive, err := os.ReadFile(filepath.Join("testdata", "release", "project.txtar"))
	fixture.Check(t, err)
	p = open(t, string(archive))
	p.env = append(p.env, "CI=true")
	text, err := os.ReadFile(filepath.Join(p.dir, "jatlas.baseline"))
	fixture.Check(t, err)
	return p, string(text)
}

// expectAccepted sees that check finds just what the baseline holds.
func (p *project) expectAccepted(baseline string, args ...string) {
	p.t.Helper()
	var a struct {
		Complete        bool
		Accepted        int
		Findings, Fixed []any
	}
	stdout, stderr, code := p.run(append([]string{"check", "--json", "--baseline", "jatlas.baseline"}, args...)...)
	fixture.Check(p.t, json.Unmarshal([]byte(stdout), &a))
	entries := len(strings.Split(strings.TrimSpace(baseline), "\n")) - 1 - strings.Count(baseline, "\n#")
	if code != 0 || !a.Complete || a.Accepted != entries || entries == 0 || len(a.Findings)+len(a.Fixed) > 0 {
		p.t.Errorf("of %d entries, check %q says with exit %d: %s%s", entries, args, code, stdout, stderr)
	}
}

func TestSettingsAndBaselineOfTheFirstReleaseOpenWhole(t *testing.T) {
	t.Parallel()
	p, baseline := openReleasedProject(t)
	p.expectAccepted(baseline, "--classes", fixture.Javac(t, p.dir))
}

// A cache is tied to its project's path, so the release itself has to write it here.
func TestCacheOfTheFirstReleaseOpensWhole(t *testing.T) {
	if !fixture.Long() {
		t.Skip("builds the first release from git's history, with JATLAS_TEST_LONG=1")
	}
	built := fixture.Cached(t, "release-"+firstRelease, func(dir string) {
		fixture.Run(t, fixture.Repo(), "git", "archive", "-o", filepath.Join(dir, "source.tar"), firstRelease)
		fixture.Run(t, dir, "tar", "xf", "source.tar")
		fixture.Run(t, dir, "go", "build", "-o", "bin"+string(filepath.Separator), "./cmd/jatlas")
	})
	p, baseline := openReleasedProject(t)
	p.env = append(p.env, "JATLAS_HOME="+t.TempDir())
	old := *p
	old.binary = fixture.Files(t, filepath.Join(built, "bin"), "")[0]
	rewritten := filepath.Join(p.scratch, "baseline")
	old.print("check", "--baseline", rewritten, "--update-baseline")
	if text, err := os.ReadFile(rewritten); err != nil || string(text) != baseline {
		t.Fatalf("the release writes this baseline (%v):\n%s", err, text)
	}
	classes := []string{"--classes", fixture.Javac(t, p.dir)}
	old.print(append([]string{"scan"}, classes...)...)

	p.print("status")
	for _, args := range [][]string{classes, nil} {
		if a := p.ask(append([]string{"callers", "Db#read"}, args...)...); !a.Complete || len(a.Calls) == 0 || a.Calls[0].Caller != "app.web.Page#show(int)" {
			t.Errorf("callers %q says %+v", args, a)
		}
	}
	p.expectAccepted(baseline)
	old.expectAccepted(baseline) // A user may go back.
	p.expectAccepted(baseline)
}
