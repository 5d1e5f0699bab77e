package acceptance

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

// A project is a fresh clone, with a daemon of its own.
type project struct {
	t            *testing.T
	dir, scratch string
	binary       string
	env          []string
}

func open(t *testing.T, archive string) *project { return openFolder(t, fixture.Unpack(t, archive)) }

func openFolder(t *testing.T, dir string) *project {
	p := &project{t: t, dir: dir, scratch: t.TempDir(), binary: fixture.Binary(t)}
	fixture.Commit(t, p.dir)
	p.env = append(os.Environ(), "CI=false", "JATLAS_HOME="+fixture.SharedHome(t), "JDTLS_HOME="+fixture.JDTLS(t), "JAVA_HOME="+fixture.JDK(t, "17"))
	if p.tool() == "gradle" {
		p.env = append(p.env, "GRADLE_HOME="+fixture.GradleHome(t))
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(p.print("status"))
		}
		p.print("clean")
	})
	return p
}

func (p *project) tool() string {
	if _, err := os.Stat(filepath.Join(p.dir, "pom.xml")); err == nil {
		return "maven"
	}
	return "gradle"
}

// run returns what a command prints, and sees that it leaves the checkout as it was.
func (p *project) run(args ...string) (stdout, stderr string, code int) {
	p.t.Helper()
	before := fixture.Digest(p.t, p.dir)
	var out, errs bytes.Buffer
	cmd := exec.Command(p.binary, args...) // It also runs in a clean-up, when the test's context has ended.
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	if fixture.Digest(p.t, p.dir) != before {
		p.t.Errorf("%q wrote to the checkout", args)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// print returns the output of a command that must succeed.
func (p *project) print(args ...string) string {
	p.t.Helper()
	stdout, stderr, code := p.run(args...)
	if code != 0 {
		p.t.Fatalf("%q exits with %d: %s%s", args, code, stdout, stderr)
	}
	return stdout
}

type call struct{ Caller, Callee, Kind string }

// An answer holds the fields of the documented JSON that these tests read.
type answer struct {
	Complete    bool
	Notes       []notice.Note
	Failing     int
	Calls       []call
	Diagnostics []struct {
		File, Severity, Message string
		Line                    int
	}
	Error *notice.Error
}

func (p *project) ask(args ...string) (a answer) {
	p.t.Helper()
	stdout, stderr, _ := p.run(append(args, "--json")...)
	if err := json.Unmarshal([]byte(stdout), &a); err != nil || a.Error != nil {
		p.t.Fatalf("%q: %s%s", args, stdout, stderr)
	}
	return a
}

func (p *project) replace(file, old, replacement string) {
	p.t.Helper()
	content, err := os.ReadFile(filepath.Join(p.dir, file))
	if fixture.Check(p.t, err); !bytes.Contains(content, []byte(old)) {
		p.t.Fatalf("%s does not hold %q", file, old)
	}
	fixture.Write(p.t, p.dir, file, strings.Replace(string(content), old, replacement, 1))
}

// build runs the project's own tool on a copy, so that the checkout stays unbuilt.
func (p *project) build(args ...string) (log string, passed bool) {
	dir := filepath.Join(p.t.TempDir(), "copy")
	fixture.Check(p.t, os.CopyFS(dir, os.DirFS(p.dir)))
	command := fixture.Maven
	if p.tool() == "gradle" {
		command = fixture.Gradle
	}
	out, err := command(p.t, dir, args...).CombinedOutput()
	return string(out), err == nil
}
