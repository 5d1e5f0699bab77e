package compiler

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project"
)

func onlyWhenLong(t *testing.T) {
	if !fixture.Long() {
		t.Skip("set JATLAS_TEST_LONG=1")
	}
}

func TestNothingToCompile(t *testing.T) {
	s := newSample(t, t.TempDir(), &project.Compilation{ID: "empty"})
	if output := s.compile().Modules[0].Compilations[0].Output; output == "" || s.Status().PID != 0 {
		t.Errorf("the output is %q, or a JVM was started for nothing", output)
	}
}

func TestNoJava(t *testing.T) {
	s := newSample(t, fixture.Unpack(t, "-- app/A.java --\nclass A {}"), &project.Compilation{ID: "app"})
	t.Setenv("JATLAS_JAVA_HOME", fixture.JDK(t, "17"))
	s.RequireEclipse()
	_, err := s.Compile(t.Context(), s.input())
	if got := notice.AsError(err); got.Code != "no-java" || !strings.Contains(got.Message, "17") || !strings.Contains(got.Action, "JATLAS_JAVA_HOME") {
		t.Errorf("error is %v", err)
	}
}

// Each compilation has its own JDK, Eclipse's projects may form a cycle, and a class
// folder may change.
func TestPaths(t *testing.T) {
	onlyWhenLong(t)
	folder := filepath.Join(t.TempDir(), "classes")
	setFolder := func(value string) {
		classes := fixture.Javac(t, fixture.Unpack(t, "-- K.java --\npackage k; public class K { public static final int N = "+value+"; }"), "--release", "8")
		fixture.Check(t, errors.Join(os.RemoveAll(folder), os.CopyFS(folder, os.DirFS(classes))))
	}
	setFolder("1")
	s := newSample(t, unpack(t, "paths"),
		&project.Compilation{ID: "hen", Classpath: append(on("egg"), project.Entry{Path: folder})},
		&project.Compilation{ID: "egg", Classpath: on("hen")},
		&project.Compilation{ID: "old", JDK: fixture.JDK(t, "8")},
		&project.Compilation{ID: "new", JDK: fixture.JDK(t, "25"), Release: 25, Flags: []string{"--release", "25", "--enable-preview"}},
		&project.Compilation{ID: "inside", Release: 17, Flags: []string{"--add-exports=java.base/sun.security.x509=ALL-UNNAMED"}})
	s.run(s.compile(), "h.Hen", "1")
	for _, id := range []string{"hen", "egg", "old", "new", "inside"} {
		if verdicts := s.records[unitName(id)].Verdicts; len(verdicts) > 0 {
			t.Errorf("%s needed javac: %v", id, verdicts)
		}
	}
	setFolder("2")
	s.compilations[0].ProcessorDir = "elsewhere" // for a new Structure
	s.replace("old/Old.java", `"8")`, `"8".strip())`)
	s.run(s.compile("old/Old.java:1"), "h.Hen", "2")
}

// Decompiling opens no project, and neither a request that is given up nor a deleted
// cache leaves a wrong result.
func TestInterruptions(t *testing.T) {
	onlyWhenLong(t)
	s := newSample(t, unpack(t, "paths"), &project.Compilation{ID: "first"}, &project.Compilation{ID: "second", Classpath: on("first")})
	s.RequireEclipse()
	class, err := os.ReadFile(filepath.Join(fixture.Javac(t, filepath.Join(s.root, "first")), "First.class"))
	fixture.Check(t, err)
	if text, err := s.Decompile(t.Context(), Input{}, map[string][]byte{"First": class}); !strings.Contains(text, "return 42;") {
		t.Errorf("decompiled %q, %v", text, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := s.input()
	in.Progress = func(p notice.Progress) {
		if strings.Contains(p.Message, "second") {
			cancel()
		}
	}
	if _, err := s.Compile(ctx, in); !errors.Is(err, context.Canceled) {
		t.Fatalf("error is %v", err)
	}
	if _, ok := New(s.root, s.home, nil).Current(t.Context(), in.Model); ok {
		t.Error("another process would trust half a build")
	}
	pid := s.Status().PID
	s.run(s.compile(), "Second", "42")
	if !slices.Equal(s.built, []string{"second"}) || s.Status().PID != pid {
		t.Errorf("work was thrown away: built %v", s.built)
	}

	fixture.Check(t, os.RemoveAll(s.dir))
	s.run(s.compile(), "Second", "42")
}
