package compiler

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// A sample is a project whose model is made by hand. Each compilation is a module
// of its own, with its sources in the folder of its name.
type sample struct {
	*Compiler
	t            *testing.T
	compilations []*project.Compilation
	built        []string // the units that the last request built
}

func newSample(t *testing.T, root string, compilations ...*project.Compilation) *sample {
	t.Setenv("JDTLS_HOME", fixture.JDTLS(t))
	home := config.Home(fixture.SharedHome(t))
	s := &sample{Compiler: New(root, home, testLog(t)), t: t, compilations: compilations}
	t.Cleanup(func() {
		s.Close()
		fixture.Check(t, os.RemoveAll(home.Project(root).Dir))
	})
	return s
}

// testLog returns a file that is shown if the test fails.
func testLog(t *testing.T) *os.File {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	fixture.Check(t, err)
	t.Cleanup(func() {
		if content, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("%s", content[max(0, len(content)-3000):])
		}
		fixture.Check(t, log.Close())
	})
	return log
}

// reopen stands for another process.
func (s *sample) reopen() {
	s.StopServer(s.t.Context())
	s.Compiler = New(s.root, s.home, s.log)
}

func on(ids ...string) (entries []project.Entry) {
	for _, id := range ids {
		entries = append(entries, project.Entry{Compilation: id})
	}
	return entries
}

func (s *sample) input() Input {
	tree, err := checkout.Scan(s.t.Context(), s.root, nil, checkout.Options{})
	fixture.Check(s.t, err)
	model, structure := &project.Model{JDK: fixture.JDK(s.t, "17")}, newKey()
	for _, declared := range s.compilations {
		c := *declared
		structure.add(c)
		c.Name, c.Language, c.Release = "main", project.Java, max(c.Release, 8)
		sources := slices.DeleteFunc(slices.Clone(tree.Under(c.ID)), func(f checkout.File) bool { return !strings.HasSuffix(f.Path, ".java") })
		c.Roots = []project.Root{
			{Dir: c.ID, Path: tree.Abs(c.ID), Files: sources},
			{Dir: c.ID + "-resources", Path: tree.Abs(c.ID + "-resources"), Resources: true, Contents: tree.Under(c.ID + "-resources")},
		}
		c.OptionPaths = slices.Clone(c.OptionPaths)
		for i, named := range c.OptionPaths {
			c.OptionPaths[i].Contents = slices.DeleteFunc(slices.Clone(tree.Files()), func(f checkout.File) bool { return !checkout.Holds(named.File, f.Path) })
		}
		model.Modules = append(model.Modules, &project.Module{Name: c.ID, Dir: c.ID, Compilations: []*project.Compilation{&c}})
	}
	model.Structure, model.Generation = structure.sum(), fmt.Sprint(structure.sum(), tree.Fingerprint())
	s.built = nil
	return Input{
		Model: model,
		Fetch: func(_ context.Context, coordinates string) (string, error) {
			return fixture.Artifact(s.t, coordinates), nil
		},
		Progress: func(p notice.Progress) {
			if p.Stage == "compile" {
				s.built = append(s.built, strings.Fields(p.Message)[1])
			}
		},
	}
}

// compile checks that there is no gap, and errors only at the places given as "file:line".
func (s *sample) compile(want ...string) *project.Model {
	s.t.Helper()
	result, err := s.Compile(s.t.Context(), s.input())
	fixture.Check(s.t, err)
	var got []string
	for file, list := range result.Diagnostics {
		for _, d := range list {
			if d.Severity == project.Error {
				got = append(got, fmt.Sprint(file, ":", d.Line))
			}
		}
	}
	if slices.Sort(got); !slices.Equal(slices.Compact(got), want) || len(result.Gaps) > 0 {
		s.t.Errorf("want errors at %v, got %v and the gaps %v", want, result.Diagnostics, result.Gaps)
	}
	return result
}

func (s *sample) wantBuilt(want ...string) {
	s.t.Helper()
	if !slices.Equal(s.built, want) {
		s.t.Errorf("built %v, want %v", s.built, want)
	}
}

func (s *sample) replace(file, old, new string) {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.root, file))
	if err != nil || !strings.Contains(string(content), old) {
		s.t.Fatalf("%s has no %q: %v", file, old, err)
	}
	fixture.Write(s.t, s.root, file, strings.Replace(string(content), old, new, 1))
}

// run checks what a class prints on a JVM, with every compilation's classes.
func (s *sample) run(result *project.Model, class, want string) {
	s.t.Helper()
	var classpath []string
	for _, c := range result.Compilations() {
		classpath = append(classpath, c.Output)
	}
	got := fixture.Run(s.t, s.root, filepath.Join(result.JDK, "bin", "java"), "-XX:TieredStopAtLevel=1", "--enable-preview", "-Dfile.encoding=UTF-8",
		"-cp", strings.Join(classpath, pathSeparator), class)
	if strings.TrimSpace(got) != want {
		s.t.Errorf("%s printed %q, want %q", class, got, want)
	}
}

func (s *sample) classFile(id, class string) string {
	return filepath.Join(s.unitDir(unitName(id)), classesFolder, class+".class")
}
