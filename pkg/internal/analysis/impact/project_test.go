package impact_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/program"
	model "jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/workspace"
)

// A project is a committed checkout with its workspace.
type project struct {
	*testing.T
	dir       string
	workspace *workspace.Workspace
	request   workspace.Request
	servers   map[string]*testServer // by module
}

func commit(t *testing.T, dir string) *project {
	p := &project{T: t, dir: dir, servers: map[string]*testServer{}}
	p.git("init", "-q", "-b", "main")
	p.git("add", "-A")
	p.git("commit", "-q", "-m", "base")
	var err error
	p.workspace, err = workspace.Open(dir, workspace.Options{Home: config.Home(fixture.SharedHome(t))})
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, p.workspace.Close()) })
	return p
}

func (p *project) git(args ...string) string {
	return fixture.Run(p, p.dir, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.autocrlf=false"}, args...)...)
}

func (p *project) restore() {
	p.git("checkout", "-q", ".")
	p.git("clean", "-qfd")
}

func (p *project) read(file string) string {
	data, err := os.ReadFile(filepath.Join(p.dir, file))
	fixture.Check(p, err)
	return string(data)
}

func (p *project) replace(file, old, replacement string) {
	text := p.read(file)
	if !strings.Contains(text, old) {
		p.Fatalf("%s has no %q", file, old)
	}
	fixture.Write(p, p.dir, file, strings.Replace(text, old, replacement, 1))
}

func (p *project) state() *program.Program {
	state, err := p.workspace.Compiled(p.Context(), p.request)
	fixture.Check(p, err)
	return state
}

func (p *project) since(state *program.Program, revision string) (*checkout.Change, error) {
	return checkout.Compare(p.Context(), state.Tree, revision, impact.Inputs(state), impact.NeedsBefore)
}

// impact returns the effect of the uncommitted changes, and the tests selected.
func (p *project) impact(state *program.Program) (*impact.Result, map[string]bool) {
	analysis := impact.New(state)
	change, err := p.since(state, "HEAD")
	fixture.Check(p, err)
	fixture.Check(p, analysis.AddChange(p.Context(), change))
	result, err := analysis.Result(p.Context())
	fixture.Check(p, err)
	selected := map[string]bool{}
	for _, test := range result.Tests {
		selected[test.Class.Name()+"#"+test.Name()] = true
	}
	return result, selected
}

// runTests runs every test of every module on a JVM, and says of each whether
// it failed.
func (p *project) runTests(state *program.Program) map[string]bool {
	failed := map[string]bool{}
	for module, c := range state.Model.Compilations() {
		if !c.Test || !slices.ContainsFunc(c.Roots, func(root model.Root) bool { return len(root.Files) > 0 }) {
			continue
		}
		var own, libraries []string
		for _, entry := range program.RunPath(module, c) {
			if entry.Compilation == "" {
				libraries = append(libraries, entry.Path)
			} else {
				own = append(own, foldersOf(state.Model, entry.Compilation)...)
			}
			if version, ok := strings.CutPrefix(entry.Coordinates, "org.junit.platform:junit-platform-engine:"); ok {
				libraries = append(libraries, fixture.Artifact(p, "org.junit.platform:junit-platform-launcher:"+version))
			}
		}
		if p.servers[module.Name] == nil {
			p.servers[module.Name] = startTestServer(p.T, libraries)
		}
		if !p.servers[module.Name].run(append([]string{c.Output}, own...), failed) {
			delete(p.servers, module.Name)
		}
	}
	return failed
}

// foldersOf returns a compilation's resources and classes.
func foldersOf(m *model.Model, id string) (dirs []string) {
	for _, c := range m.Compilations() {
		if c.ID != id {
			continue
		}
		for _, root := range c.Roots {
			if root.Resources {
				dirs = append(dirs, root.Path)
			}
		}
		dirs = append(dirs, c.Output)
	}
	return dirs
}

type testServer struct {
	cmd *exec.Cmd
	in  io.Writer
	out *bufio.Scanner
}

func startTestServer(t *testing.T, libraries []string) *testServer {
	cmd := exec.CommandContext(t.Context(), filepath.Join(fixture.JDK(t, "17"), "bin", "java"), append(fixture.QuickJVM[:2:2],
		"-ea", "-Dspring.test.context.cache.maxSize=1", "--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.util=ALL-UNNAMED",
		"-cp", strings.Join(libraries, string(filepath.ListSeparator)), filepath.Join("testdata", "TestServer.java"))...)
	in, err := cmd.StdinPipe()
	fixture.Check(t, err)
	out, err := cmd.StdoutPipe()
	fixture.Check(t, err)
	fixture.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return &testServer{cmd, in, bufio.NewScanner(out)}
}

// run reports whether the server survived. A test that hangs or ends the JVM has
// failed.
func (s *testServer) run(classpath []string, failed map[string]bool) bool {
	const patience = 4 * time.Minute
	watchdog := time.AfterFunc(patience, func() { _ = s.cmd.Process.Kill() })
	defer watchdog.Stop()
	fmt.Fprintln(s.in, strings.Join(classpath, string(filepath.ListSeparator)))
	last := "the start of the run"
	for s.out.Scan() {
		switch event, test, _ := strings.Cut(s.out.Text(), " "); event {
		case "done":
			return true
		case "started", "failed":
			last, failed[test] = test, failed[test] || event == "failed"
		}
	}
	failed[last] = true
	return false
}
