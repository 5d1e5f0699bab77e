package build

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/jdtls"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

func encoded(t *testing.T, encoding, text string) string {
	t.Helper()
	out, err := charset.Lookup(encoding).NewEncoder().String(text)
	fixture.Check(t, err)
	return out
}

// One plain folder, saved in every awkward way, lives through edits, restarts and damage.
func TestPlainFolder(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	root := filepath.Join(t.TempDir(), "我的 project [1] 100%")
	fixture.Check(t, os.Rename(unpack(t, "plain"), root))
	fixture.Write(t, root, "src/build/Chinese.java", encoded(t, "GBK", "package build;\r\n// 中文注释，订单服务\r\npublic class Chinese { public static String text() { return \"你好世界\"; } }\r\n"))
	fixture.Write(t, root, "src/target/Japanese.java", encoded(t, "Shift_JIS", "package target;\n// これは日本語のコメントです\npublic class Japanese { public static String text() { return \"ソースの表\"; } }\n"))
	fixture.Write(t, root, "src/lib/French.java", encoded(t, "ISO-8859-1", "package lib;\npublic class French { public static String text() { return \"déjà vu\"; } }\n"))
	elsewhere := fixture.Unpack(t, "-- Marked.java --\n\ufeffpackage linked;\npublic class Marked { public static String text() { return \"é\"; } }\n")
	fixture.Check(t, os.Symlink(elsewhere, filepath.Join(root, "src", "linked")))
	copyFile(t, fixture.Artifact(t, "org.apache.commons:commons-lang3:3.17.0"), root, "lib/lang.jar")
	commitAll(t, root)
	p := open(t, root)
	name := filepath.Base(root)

	first := p.whole()
	p.run(first, name, "app.Main", "One 1")
	p.run(first, name, "app.Texts", "你好世界 ソースの表 déjà vu é")
	module := p.module(first, name)
	if len(module.Classpath) != 2 || module.Classpath[1].Path != filepath.Join(p.root, "lib", "lang.jar") ||
		module.Level != 17 || module.Kind != Plain || !strings.Contains(classFile(module, "app.MainTest"), "test") {
		t.Errorf("module is %+v", module)
	}

	t.Log("what is not compiled changes nothing")
	p.write("README.md", "words")
	p.write("src/app/messages.properties", "a=b")
	if result, ok := p.Current(t.Context(), p.input()); !ok || result.Generation != first.Generation {
		t.Error("a text file made the build stale")
	}

	t.Log("warnings are there for whoever asks")
	warned, err := p.Diagnostics(t.Context(), p.input())
	fixture.Check(t, err)
	if got := warned.Diagnostics["test/app/MainTest.java"]; len(got) != 1 || got[0].Severity != "warning" || got[0].Line != 2 || warned.Generation != first.Generation {
		t.Errorf("diagnostics are %v", warned.Diagnostics)
	}

	t.Log("an edit compiles what depends on it, and no more")
	untouched := func() int64 {
		info, err := os.Stat(classFile(module, "lib.French"))
		fixture.Check(t, err)
		return info.ModTime().UnixNano()
	}
	compiled := untouched()
	var result *Result
	for _, change := range []string{"1;2", "2;3", "3;4"} {
		p.replace("src/app/Numbers.java", "= "+change[:1], "= "+change[2:])
		if p.isCurrent() {
			t.Fatal("an edit went unnoticed")
		}
		result = p.whole()
	}
	p.run(result, name, "app.Main", "One 4")
	if untouched() != compiled || result.Generation == first.Generation {
		t.Error("an unchanged source was compiled again, or the generation stood still")
	}
	p.replace("src/app/Numbers.java", "word()", "name()")
	if got := errorsOf(p.build()); len(got) != 1 || !strings.HasPrefix(got[0], "src/app/Main.java:7 ") {
		t.Errorf("errors are %v", got)
	}
	p.replace("src/app/Numbers.java", "name()", "word()")
	p.write("src/app/deep/er/Extra.java", "package app.deep.er; class Extra { class Inner {} }")
	if p.whole(); classFile(module, "app.deep.er.Extra$Inner") == "" {
		t.Error("a file in a new folder was not compiled")
	}
	p.remove("src/app/deep")
	if p.whole(); classFile(module, "app.deep.er.Extra$Inner") != "" {
		t.Error("a deleted file left its classes")
	}

	t.Log("questions for the server")
	word := Place{"src/app/Numbers.java", jdtls.Position{Line: 6, Column: 19}}
	uses, err := p.References(t.Context(), p.input(), word)
	fixture.Check(t, err)
	if len(uses) != 1 || uses[0].File != "src/app/Main.java" || uses[0].Line != 7 {
		t.Errorf("references are %v", uses)
	}
	link := "org.apache.commons.lang3.StringUtils#capitalize(java.lang.String)"
	uses, err = p.ReferencesByName(t.Context(), p.input(), link, []string{name})
	fixture.Check(t, err)
	if len(uses) != 1 || uses[0].File != "src/app/Main.java" {
		t.Errorf("references by name are %v", uses)
	}

	t.Log("a new process needs no JVM, and sees what was edited meanwhile")
	p.write("src/app/Gone.java", "package app; class Gone {}")
	result = p.whole()
	p.reopen()
	if again := p.whole(); again.Generation != result.Generation || p.Status().PID != 0 {
		t.Error("an unchanged project was built again")
	}
	p.replace("src/app/Numbers.java", "= 4", "= 5")
	p.remove("src/app/Gone.java")
	p.run(p.whole(), name, "app.Main", "One 5")
	if classFile(module, "app.Gone") != "" || classFile(module, "JatlasProbe") != "" || untouched() != compiled {
		t.Error("a warm start kept a deleted class, or compiled everything")
	}

	t.Log("a killed JVM and a damaged class file are replaced")
	jvm, err := os.FindProcess(p.Status().PID)
	fixture.Check(t, errors.Join(err, jvm.Kill()))
	p.replace("src/app/Numbers.java", "= 5", "= 6")
	p.run(p.whole(), name, "app.Main", "One 6")
	p.reopen()
	fixture.Check(t, os.WriteFile(classFile(module, "app.Main"), []byte("damaged"), 0o600))
	p.run(p.whole(), name, "app.Main", "One 6")
}

func TestEclipseProjects(t *testing.T) {
	root := unpack(t, "eclipse")
	copyFile(t, fixture.Artifact(t, "org.apache.commons:commons-lang3:3.17.0"), root, "base/vendor/lang.jar")
	commitAll(t, root)
	p := open(t, root)
	result := p.whole()
	p.run(result, "App", "Main", "Base")
	if base := p.module(result, "Base"); base.Kind != Eclipse || base.Level != 8 || base.Dir != "base" {
		t.Errorf("module is %+v", base)
	}
	p.replace("base/Base.java", `"base"`, `"edited"`)
	p.run(p.whole(), "App", "Main", "Edited")

	p.remove("base/vendor")
	wantNotes(t, p.build().Gaps, "unresolved-dependency", "base/vendor/lang.jar")
}

func TestNoProject(t *testing.T) {
	p := open(t, fixture.Unpack(t, "-- README.md --\n"))
	wantNotes(t, p.build().Gaps, "no-project", "--classes")
	if p.Status().PID != 0 {
		t.Error("a JVM was started for nothing")
	}
}

func TestNoJava(t *testing.T) {
	p := open(t, fixture.Sample(t, "plain"))
	t.Setenv("JATLAS_JAVA_HOME", fixture.JDK(t, "17"))
	_, err := p.Build(t.Context(), p.input())
	if got := notice.AsError(err); got.Code != "no-java" || !strings.Contains(got.Message, "17") || !strings.Contains(got.Action, "JATLAS_JAVA_HOME") {
		t.Errorf("error is %v", err)
	}
}

// Decompiling imports nothing, and an import that its caller gave up goes on.
func TestOneServerAtATime(t *testing.T) {
	p := open(t, fixture.Sample(t, "plain"))
	classes := fixture.Javac(t, fixture.Unpack(t, "-- Outer.java --\nclass Outer { class Inner { int answer() { return 42; } } }"))
	contents := map[string][]byte{}
	for _, name := range []string{"Outer", "Outer$Inner"} {
		content, err := os.ReadFile(filepath.Join(classes, name+".class"))
		fixture.Check(t, err)
		contents[name] = content
	}
	decompile := func() {
		text, err := p.Decompile(t.Context(), Input{}, contents)
		if err != nil || !strings.Contains(text, "return 42;") {
			t.Errorf("decompiled %q, %v", text, err)
		}
	}
	if decompile(); isDir(p.mirror.Base()) {
		t.Error("decompiling made a mirror")
	}
	pids := []int{p.Status().PID}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := p.input()
	in.Progress = func(progress notice.Progress) {
		if pid := p.Status().PID; pid != 0 && pid != pids[0] {
			cancel()
		}
	}
	if _, err := p.Build(ctx, in); !errors.Is(err, context.Canceled) {
		t.Fatalf("error is %v", err)
	}
	pids = append(pids, p.Status().PID)
	p.whole()
	decompile()
	if pids = slices.Compact(append(pids, p.Status().PID)); len(pids) != 2 {
		t.Errorf("servers were %v", pids)
	}
}
