package jdtls

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// One server answers all of these, because an import is slow.
func TestServer(t *testing.T) {
	options := testOptions(t)
	root := options.Folders[0]
	greeter, main := filepath.Join(root, "src", "demo", "Greeter.java"), filepath.Join(root, "src", "demo", "Main.java")
	ctx := t.Context()
	s, err := Start(ctx, options)
	check(t, err)
	defer s.Close(ctx)
	check(t, s.WaitImported(ctx))
	greet := Position{5, 19}

	t.Run("diagnostics of the first build", func(t *testing.T) {
		clean, err := s.Build(ctx, true)
		check(t, err)
		equal(t, clean, false)
		all, err := s.Diagnostics(ctx)
		check(t, err)
		equal(t, all[filepath.Join(root, "src", "demo", "Broken.java")], []Diagnostic{{
			Range: Range{Position{3, 16}, Position{3, 23}}, Severity: Error, Code: "16777218", Message: "Missing cannot be resolved to a type",
		}})
		equal(t, s.LoggedErrors(), []string(nil))
	})

	t.Run("projects", func(t *testing.T) {
		dirs, err := s.Projects(ctx)
		check(t, err)
		equal(t, dirs, []string{root})
	})

	t.Run("a deleted file loses its diagnostics", func(t *testing.T) {
		broken := filepath.Join(root, "src", "demo", "Broken.java")
		check(t, os.Remove(broken))
		check(t, s.Changed(ctx, Changes{Deleted: []string{broken}}))
		clean, err := s.Build(ctx, false)
		check(t, err)
		equal(t, clean, true)
		all, err := s.Diagnostics(ctx)
		check(t, err)
		equal(t, len(all[broken]), 0)
	})

	t.Run("every edit reaches the next build", func(t *testing.T) {
		path := filepath.Join(root, "src", "demo", "Edited.java")
		for i := range 40 {
			marker, valid := fmt.Sprint("edit", i, "x"), i%3 != 2
			kind := map[bool]string{true: "int", false: "Nothing"}[valid]
			write(t, path, "package demo; public class Edited { public "+kind+" "+marker+"; }")
			changes := Changes{Modified: []string{path}}
			if i == 0 {
				changes = Changes{Created: []string{path}}
			}
			check(t, s.Changed(ctx, changes))
			_, err := s.Build(ctx, false)
			check(t, err)
			class, err := os.ReadFile(filepath.Join(root, "bin", "demo", "Edited.class"))
			check(t, err)
			all, err := s.Diagnostics(ctx)
			check(t, err)
			if valid && !strings.Contains(string(class), marker) || valid != (len(all[path]) == 0) {
				t.Fatalf("edit %d was missed; diagnostics: %v", i, all[path])
			}
		}
	})

	t.Run("errors move with their package", func(t *testing.T) {
		from := ""
		for _, name := range []string{"a/b", "c/d", "a", "a/b"} {
			to := filepath.Join(root, "src", "moved", name, "Moved.java")
			check(t, os.RemoveAll(filepath.Join(root, "src", "moved")))
			write(t, to, "package moved."+strings.ReplaceAll(name, "/", ".")+";\r\nclass Moved { Lost field; }")
			changes := Changes{Created: []string{to}}
			if from != "" {
				changes.Deleted = []string{from}
			}
			check(t, s.Changed(ctx, changes))
			_, err := s.Build(ctx, false)
			check(t, err)
			for range 2 { // The second time, they are not sent again.
				all, err := s.Diagnostics(ctx)
				check(t, err)
				equal(t, all[from], nil)
				if len(all[to]) != 1 || all[to][0].Message != "Lost cannot be resolved to a type" || all[to][0].Range.Start != (Position{2, 15}) {
					t.Fatalf("in %s: %v", name, all)
				}
			}
			from = to
		}
	})

	t.Run("navigation", func(t *testing.T) {
		symbols, err := s.Symbols(ctx, "Greet", true)
		check(t, err)
		equal(t, symbols, []Symbol{{"Greeter", "demo", Location{greeter, Range{Position{3, 14}, Position{3, 21}}}}})

		symbols, err = s.Symbols(ctx, "java.util.Stack", false)
		check(t, err)
		if !slices.Contains(symbols, Symbol{"Stack", "java.util", Location{"", Range{Position{1, 1}, Position{1, 1}}}}) {
			t.Errorf("library symbols: %v", symbols)
		}

		uses, err := s.References(ctx, greeter, greet)
		check(t, err)
		if len(uses) != 1 || uses[0].Path != main || uses[0].Start != (Position{5, 30}) {
			t.Errorf("references: %v", uses)
		}

		callers, err := s.IncomingCalls(ctx, greeter, greet)
		check(t, err)
		if len(callers) != 1 || callers[0].Type != "demo.Main" || !strings.HasPrefix(callers[0].Name, "run(") || callers[0].Sites[0].Start.Line != 5 {
			t.Errorf("callers: %v", callers)
		}

		hover, err := s.Hover(ctx, greeter, greet)
		check(t, err)
		contains(t, hover, "String demo.Greeter.greet(String name)", "Says hello.")
	})

	t.Run("names", func(t *testing.T) {
		names, err := s.Names(ctx, []string{main}, []string{"greet"})
		check(t, err)
		text, err := os.ReadFile(main)
		check(t, err)
		equal(t, names[main], []Name{{Offset: strings.Index(string(text), "greet("), Word: "greet", Means: "demo.Greeter#greet(java.lang.String)", Overrides: []string{}}})
	})

	t.Run("decompile", func(t *testing.T) {
		classes := map[string][]byte{}
		for _, name := range []string{"Greeter", "Greeter$Mood"} {
			classes["demo."+name], err = os.ReadFile(filepath.Join(root, "bin", "demo", name+".class"))
			check(t, err)
		}
		text, err := s.Decompile(ctx, classes)
		check(t, err)
		contains(t, text, "decompiled", "public String greet(String name)", "enum Mood")
		if text, err := s.Decompile(ctx, map[string][]byte{"Bad": []byte("junk")}); err == nil {
			t.Errorf("junk was decompiled to %q", text)
		}
	})

	t.Run("a refusal leaves the server running", func(t *testing.T) {
		contains(t, fmt.Sprint(s.Execute(ctx, nil, "no.such.command")), "refused", "no.such.command")
		if s.Memory() < 10<<20 {
			t.Errorf("memory is %d", s.Memory())
		}
	})

	t.Run("close", func(t *testing.T) {
		s.Close(context.Background())
		equal(t, s.process.outcome().Success(), true)
		_, err := s.Projects(ctx)
		if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Reason != reasonStopped {
			t.Errorf("after Close: %v", err)
		}
		saved, _ := filepath.Glob(filepath.Join(options.Data, "workspace", ".metadata", ".plugins", "org.eclipse.jdt.core", "*.index"))
		if !slices.ContainsFunc(saved, func(path string) bool {
			index, _ := os.ReadFile(path)
			return strings.Contains(string(index), "Greeter")
		}) {
			t.Error("the project's index was not saved")
		}
	})
}

var testProject = map[string]string{
	".project": `<projectDescription><name>demo</name>
<buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec>
<natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>`,
	".classpath": `<classpath><classpathentry kind="src" path="src"/>
<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/><classpathentry kind="output" path="bin"/></classpath>`,
	".settings/org.eclipse.jdt.core.prefs": `org.eclipse.jdt.core.compiler.source=17
org.eclipse.jdt.core.compiler.compliance=17
org.eclipse.jdt.core.compiler.codegen.targetPlatform=17`,
	"src/demo/Greeter.java": `package demo;

public class Greeter {
    /** Says hello. */
    public String greet(String name) { return "Hello, " + name; }
    enum Mood { GLAD }
}`,
	"src/demo/Main.java": `package demo;

public class Main {
    String run() {
        return new Greeter().greet("you");
    }
}`,
	"src/demo/Broken.java": `package demo;

class Broken { Missing field; }`,
}

// testOptions launch the real server on a small project at an awkward path.
func testOptions(t *testing.T) Options {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	root := filepath.Join(dir, "项目 a+b%20#")
	for name, text := range testProject {
		write(t, filepath.Join(root, name), text)
	}
	cache, err := os.UserCacheDir()
	check(t, err)
	installer := Installer{Dir: filepath.Join(cache, "jatlas-test", "installs")}
	home, err := installer.InstallServer(t.Context())
	check(t, err)
	java, err := installer.InstallJava(t.Context())
	check(t, err)
	return Options{
		Home: home, JavaHome: java.Home, Folders: []string{root}, Data: filepath.Join(dir, "data 数"),
		SharedIndex: filepath.Join(cache, "jatlas-test", "jdtls-index"),
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.2000s", part, text)
		}
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
}
