package build

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// A project is a checkout with its builder. Every call that builds also checks
// the first invariant: the checkout is as it was, and no mirror path is shown.
type project struct {
	*testing.T
	*Builder
	tree    *checkout.Tree
	offline bool
}

func open(t *testing.T, root string) *project {
	t.Helper()
	t.Setenv("JDTLS_HOME", fixture.JDTLS(t))
	t.Setenv("JAVA_HOME", fixture.JDK(t, "17"))
	t.Setenv("JATLAS_JAVA_HOME", fixture.JDK(t, "25"))
	home := config.Home(fixture.SharedHome(t))
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	fixture.Check(t, err)
	p := &project{T: t, Builder: New(config.RealPath(root), home, log)}
	t.Cleanup(func() {
		p.Close()
		fixture.Check(t, log.Close())
		if t.Failed() {
			lines := slices.DeleteFunc(strings.Split(readText(log.Name()), "\n"), func(line string) bool { return strings.HasPrefix(line, "\tat ") })
			t.Logf("the end of JDT.LS's log:\n%.4000s", strings.Join(lines[max(0, len(lines)-12):], "\n"))
		}
		fixture.Check(t, os.RemoveAll(home.Project(p.root).Dir))
	})
	return p
}

// unpack returns a new copy of the project in testdata/name.txtar.
func unpack(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	fixture.Check(t, err)
	return fixture.Unpack(t, string(text))
}

// reopen stands for a new process.
func (p *project) reopen() {
	p.Close()
	p.Builder, p.tree = New(p.root, p.home, p.log), nil
}

func (p *project) input() Input {
	p.Helper()
	var err error
	p.tree, err = checkout.Scan(p.Context(), p.root, p.tree, checkout.Options{})
	fixture.Check(p, err)
	settings, err := config.Load(p.root)
	fixture.Check(p, err)
	return Input{Tree: p.tree, Settings: settings.Import, Offline: p.offline}
}

func (p *project) isCurrent() bool {
	_, ok := p.Current(p.Context(), p.input())
	return ok
}

func (p *project) build() *Result {
	p.Helper()
	before := p.snapshot()
	result, err := p.Build(p.Context(), p.input())
	fixture.Check(p, err)
	if diff := cmp.Diff(before, p.snapshot()); diff != "" {
		p.Errorf("the checkout was written:\n%s", diff)
	}
	shown := fmt.Sprint(result.Gaps, result.Notes, result.Diagnostics)
	for _, module := range result.Modules {
		shown += module.Name + module.Dir
		for _, root := range module.Roots {
			shown += root.Dir
		}
	}
	if strings.Contains(shown, "mirror/") || strings.Contains(shown, p.dir) {
		p.Errorf("a path of the mirror is shown: %s", shown)
	}
	if !p.isCurrent() {
		p.Error("the result of a build is not current")
	}
	return result
}

// whole builds, and expects no gap and no error.
func (p *project) whole() *Result {
	p.Helper()
	result := p.build()
	if errors := errorsOf(result); len(result.Gaps)+len(errors) > 0 {
		p.Fatalf("gaps %v, errors %v", result.Gaps, errors)
	}
	return result
}

// snapshot describes every file and folder, git's included.
func (p *project) snapshot() map[string]string {
	all := map[string]string{}
	fixture.Check(p, filepath.WalkDir(p.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.ReadFile(path)
		info, err := entry.Info()
		all[path] = fmt.Sprint(checkout.Sum(content), info.ModTime(), info.Mode())
		return err
	}))
	return all
}

func (p *project) write(file, text string) { fixture.Write(p, p.root, file, text) }
func (p *project) remove(file string)      { fixture.Check(p, os.RemoveAll(filepath.Join(p.root, file))) }

func (p *project) replace(file, old, text string) {
	p.Helper()
	content, err := os.ReadFile(filepath.Join(p.root, file))
	if err != nil || !strings.Contains(string(content), old) {
		p.Fatalf("%s does not hold %q (%v)", file, old, err)
	}
	p.write(file, strings.Replace(string(content), old, text, 1))
}

func (p *project) module(result *Result, name string) Module {
	p.Helper()
	i := slices.IndexFunc(result.Modules, func(m Module) bool { return m.Name == name })
	if i < 0 {
		p.Fatalf("no module %s among %d", name, len(result.Modules))
	}
	return result.Modules[i]
}

// run has a JVM run a class on a module's classpath, and expects its output.
func (p *project) run(result *Result, module, class, want string) {
	p.Helper()
	var paths []string
	for _, entry := range p.module(result, module).TestClasspath {
		paths = append(paths, entry.Path)
	}
	cmd := append(slices.Clone(fixture.QuickJVM), "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", "@", class)
	cmd[len(cmd)-2] = strings.Join(paths, string(filepath.ListSeparator))
	p.Setenv("LC_ALL", "C.UTF-8")
	got := strings.TrimSpace(fixture.Run(p, p.TempDir(), filepath.Join(result.JDK, "bin", "java"), cmd...))
	p.Setenv("LC_ALL", "C")
	if got != want {
		p.Errorf("%s printed %q, want %q", class, got, want)
	}
}

// classFile returns the file of a class in a module's outputs, or "".
func classFile(module Module, name string) string {
	for _, root := range module.Roots {
		if file := filepath.Join(root.Output, strings.ReplaceAll(name, ".", "/")+".class"); isFile(file) {
			return file
		}
	}
	return ""
}

// errorsOf lists errors as "file:line".
func errorsOf(result *Result) []string {
	var errors []string
	for file, list := range result.Diagnostics {
		for _, d := range list {
			if d.Severity == "error" {
				errors = append(errors, fmt.Sprintf("%s:%d %s", file, d.Line, d.Message))
			}
		}
	}
	slices.Sort(errors)
	return errors
}

// wantNotes expects exactly these codes, each followed by words of its message.
func wantNotes(t *testing.T, notes []notice.Note, codesAndWords ...string) {
	t.Helper()
	ok := len(notes) == len(codesAndWords)/2
	for i := 0; ok && i < len(notes); i++ {
		ok = notes[i].Code == codesAndWords[2*i] && strings.Contains(notes[i].Message, codesAndWords[2*i+1])
	}
	if !ok {
		t.Errorf("notes are %v, want %q", notes, codesAndWords)
	}
	t.Log(notes)
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	fixture.Run(t, dir, "git", "init", "-q")
	fixture.Run(t, dir, "git", "add", "-A")
	fixture.Run(t, dir, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Start")
}

func copyFile(t *testing.T, from, dir, to string) {
	t.Helper()
	content, err := os.ReadFile(from)
	fixture.Check(t, err)
	fixture.Write(t, dir, to, string(content))
}
