package compiler

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/jdtls"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

func unpack(t *testing.T, name string) string {
	archive, err := os.ReadFile(filepath.Join("testdata", name+".txtar"))
	fixture.Check(t, err)
	return fixture.Unpack(t, string(archive))
}

// Two compilations, in an awkward folder, live through edits, questions, restarts and damage.
func TestEdits(t *testing.T) {
	t.Setenv("LC_ALL", "C")
	root := filepath.Join(t.TempDir(), "我的 project [1] 100%")
	fixture.Check(t, os.Rename(unpack(t, "edits"), root))
	fixture.Write(t, root, "lib/l/Chinese.java", "package l;\r\npublic class Chinese { public static String text() { return \"\xc4\xe3\xba\xc3\"; } }\r\n")
	fixture.Write(t, root, "app/a/Marked.java", "\ufeffpackage a; class Marked { static String text() { return \"é\"; } }")
	s := newSample(t, root,
		&project.Compilation{ID: "app", Release: 17, Classpath: on("lib")},
		&project.Compilation{ID: "lib", Release: 8, Encoding: "GBK", Flags: []string{"--release", "8", "-Werror"}})
	s.RequireEclipse()
	first := s.compile()
	s.wantBuilt("lib", "app")
	s.run(first, "a.Main", "1 你好 é")
	if got := first.Diagnostics["app/a/Main.java"]; len(got) != 1 || got[0].Severity != project.Warning || got[0].Line != 2 {
		t.Errorf("want one unused import, got %v", got)
	}
	if again, _ := s.Current(t.Context(), s.input().Model); again != first || len(s.javac.workers) > 0 {
		t.Error("an unchanged project has another result, or javac ran for nothing")
	}

	t.Log("an edit of a body compiles that file alone")
	untouched := checkout.StampOf(s.classFile("lib", "l/Chinese"))
	s.replace("lib/l/Numbers.java", "return 1", "return 2")
	second := s.compile()
	s.wantBuilt("lib")
	if checkout.StampOf(s.classFile("lib", "l/Chinese")) != untouched || second.Generation == first.Generation {
		t.Error("an unchanged source was compiled again, or the generation stood still")
	}

	t.Log("a declaration reaches its users")
	s.replace("lib/l/Numbers.java", "BASE = 0", "BASE = 10")
	s.run(s.compile(), "a.Main", "12 你好 é")
	s.replace("lib/l/Numbers.java", "one()", "uno()")
	s.compile("app/a/Main.java:4")
	s.replace("lib/l/Numbers.java", "uno()", "one()")
	s.replace("lib/l/Numbers.java", "return 2", `return "ab".strip().length()`) // newer than its release
	s.compile("lib/l/Numbers.java:4")
	s.replace("lib/l/Numbers.java", ".strip()", "")
	fixture.Write(t, root, "lib/l/Twin.java", "package l; class Twin {} class Chinese {}")
	s.compile("lib/l/Twin.java:1")
	fixture.Check(t, os.Remove(filepath.Join(root, "lib/l/Twin.java")))
	last := s.compile()
	if checkout.StampOf(s.classFile("lib", "l/Twin")).Regular {
		t.Error("a deleted source left its class")
	}

	t.Log("another process needs no JVM, until it is asked for references")
	s.reopen()
	if stored, ok := s.Current(t.Context(), s.input().Model); !ok || stored.Generation != last.Generation || s.Status().PID != 0 {
		t.Error("the stored result was not used")
	}
	one := Place{"lib/l/Numbers.java", jdtls.Position{Line: 4, Column: 22}}
	want := []Place{{"app/a/Main.java", jdtls.Position{Line: 4, Column: 81}}}
	if got, err := s.References(t.Context(), s.input(), one); err != nil || !slices.Equal(got, want) {
		t.Errorf("references are %v, %v", got, err)
	}
	if got, err := s.ReferencesByName(t.Context(), s.input(), "java.lang.String#length()", []string{"lib", "app"}); err != nil || len(got) != 1 || got[0].File != one.File {
		t.Errorf("references by name are %v, %v", got, err)
	}
	err := s.Edit(t.Context(), s.input(), func(e *Editor) error {
		edits, err := e.Move(t.Context(), []string{one.File}, "m")
		if edits["app/a/Main.java"] == nil {
			t.Errorf("the move is %v", edits)
		}
		return err
	})
	fixture.Check(t, err)
	class, err := os.ReadFile(s.classFile("lib", "l/Numbers"))
	fixture.Check(t, err)
	if text, err := s.Decompile(t.Context(), Input{}, map[string][]byte{"l/Numbers": class}); !strings.Contains(text, "int one()") {
		t.Errorf("decompiled %q, %v", text, err)
	}

	t.Log("changed settings rebuild only what they concern")
	s.compilations[0].Flags = []string{"-parameters"}
	s.compile()
	s.wantBuilt("app")

	t.Log("a damaged cache is made again")
	s.reopen()
	fixture.Check(t, os.Remove(s.classFile("lib", "l/Chinese")))
	s.run(s.compile(), "a.Main", "12 你好 é")
}

// A small project is javac's, until an error, a question or the sum of its edits calls for Eclipse.
func TestJavacAlone(t *testing.T) {
	root := fixture.Unpack(t, `
-- lib/l/Numbers.java --
package l;
import java.util.List;
public class Numbers {
  public static final int BASE = 0;
  public static int one() { return new Object() { int n = 1; }.n; }
}
-- lib/l/Other.java --
package l; class Other {}
-- app/a/Main.java --
package a;
public class Main { public static void main(String[] args) { System.out.println(l.Numbers.BASE + l.Numbers.one()); } }
`)
	s := newSample(t, root, &project.Compilation{ID: "app", Classpath: on("lib")}, &project.Compilation{ID: "lib"})
	exists := func(class string) bool { return checkout.StampOf(s.classFile("lib", class)).Regular }
	wantServer := func(want bool) {
		t.Helper()
		if runs := s.Status().PID != 0; runs != want {
			t.Errorf("JDT.LS runs: %v", runs)
		}
	}
	s.run(s.compile(), "a.Main", "1")

	t.Log("an edit of a body compiles that file alone")
	untouched := checkout.StampOf(s.classFile("lib", "l/Other"))
	s.replace("lib/l/Numbers.java", "new Object() { int n = 1; }.n", "2")
	s.run(s.compile(), "a.Main", "2")
	if s.wantBuilt("lib"); checkout.StampOf(s.classFile("lib", "l/Other")) != untouched || exists("l/Numbers$1") {
		t.Error("an unchanged source was compiled again, or an anonymous class was left")
	}

	t.Log("a declaration reaches its users, in another process too")
	s.reopen()
	s.replace("lib/l/Numbers.java", "BASE = 0", "BASE = 10")
	fixture.Check(t, os.Remove(filepath.Join(root, "lib/l/Other.java")))
	s.run(s.compile(), "a.Main", "12")
	if wantServer(false); exists("l/Other") {
		t.Error("a deleted source left its class")
	}

	t.Log("an error is Eclipse's, and so is every later build")
	s.replace("lib/l/Numbers.java", "one()", "uno()")
	s.compile("app/a/Main.java:2")
	s.reopen()
	s.replace("lib/l/Numbers.java", "10;\n  public static int uno()", "20;\n  public static int one()")
	s.run(s.compile(), "a.Main", "22")
	wantServer(true)

	t.Log("warnings need Eclipse, though nothing has changed")
	afresh := func() {
		s.reopen()
		fixture.Check(t, os.RemoveAll(s.dir))
		s.compile()
		wantServer(false)
	}
	afresh()
	s.RequireEclipse()
	if got := s.compile().Diagnostics["lib/l/Numbers.java"]; len(got) != 1 || got[0].Severity != project.Warning || got[0].Line != 2 {
		t.Errorf("want one unused import, got %v", got)
	}

	t.Log("javac's edits have a budget")
	s.replace("lib/l/Numbers.java", "return 2;", "return 2; /*"+strings.Repeat(" ", javacBudget*2/3)+"*/")
	afresh()
	for n := 2; n < 5; n++ {
		s.replace("lib/l/Numbers.java", fmt.Sprint("return ", n), fmt.Sprint("return ", n+1))
		s.run(s.compile(), "a.Main", fmt.Sprint(21+n))
		wantServer(n == 4)
	}
}

func TestJavacDecides(t *testing.T) {
	s := newSample(t, unpack(t, "javac"),
		&project.Compilation{ID: "lib", Release: 17, Flags: []string{"--release", "17", "--enable-preview", "-Werror", "-Xplugin:ErrorProne -Xep:Foo:OFF"}},
		&project.Compilation{ID: "app", Release: 17, Classpath: on("lib"), Flags: []string{"--release", "17", "--enable-preview"}},
		&project.Compilation{ID: "base", Release: 8},
		&project.Compilation{ID: "versioned", Release: 11, Patches: map[string][]project.Entry{"base": on("base")}},
		&project.Compilation{ID: "named", Release: 17},
		&project.Compilation{ID: "user", Release: 17, ModulePath: on("named")})
	s.RequireEclipse()
	s.run(s.compile(), "a.Main", "1 text")
	if !checkout.StampOf(s.classFile("versioned", "module-info")).Regular {
		t.Error("a descriptor that patches other classes was not compiled")
	}

	t.Log("javac rests while nothing that it judged can have changed")
	judged := checkout.StampOf(s.classFile("lib", "l/Kinds"))
	s.replace("lib/l/Plain.java", `"text"`, `"words"`)
	s.run(s.compile(), "a.Main", "1 words")
	if checkout.StampOf(s.classFile("lib", "l/Kinds")) != judged {
		t.Error("javac ran again")
	}

	t.Log("a real error is reported, and no false one beside it")
	s.replace("lib/l/Kinds.java", "c != Long.class", "c != missing")
	s.compile("lib/l/Kinds.java:6")
	s.replace("lib/l/Kinds.java", "c != missing", "c == Long.class")
	s.replace("user/u/User.java", "n.Open", "n.hidden.Closed")
	s.run(s.compile("user/u/User.java:1"), "a.Main", "0 words")
}

func TestProcessors(t *testing.T) {
	root := unpack(t, "processors")
	lombok := []project.Entry{{Path: fixture.Artifact(t, "org.projectlombok:lombok:1.18.30")}}
	s := newSample(t, root,
		&project.Compilation{ID: "gen", Release: 17},
		&project.Compilation{ID: "app", Release: 17, Classpath: lombok, ProcessorPath: append(on("gen"), lombok...), ProcessorDir: "out/made", Flags: []string{"-Aword=hi"}},
		&project.Compilation{ID: "quiet", Release: 17, ProcessorPath: on("gen")},
		&project.Compilation{ID: "beans", Release: 17, ProcessorPath: on("gen")})
	result := s.compile()
	s.run(result, "a.Main", "hi there [name] Ada")
	roots := result.Modules[1].Compilations[0].Roots
	if made := roots[len(roots)-1]; !made.Generated || len(made.Files) != 1 || made.Files[0].Path != "out/made/a/Made.java" || !checkout.StampOf(made.Abs(made.Files[0].Path)).Regular {
		t.Errorf("the generated root is %+v", made)
	}

	t.Log("a class that they write as bytecode is the compilation's, until they no longer do")
	s.run(result, "b.Clock", "b.ClockDefinition")
	s.replace("beans/b/Bean.java", "@Bean class", "class")
	s.compile("beans/b/Bean.java:2")
	s.replace("beans/b/Bean.java", "class Clock", "@Bean class Clock")
	s.run(s.compile(), "b.Clock", "b.ClockDefinition")

	t.Log("what they write follows declarations, and their own code")
	s.replace("app/a/Person.java", "String name", "int age; String name")
	s.run(s.compile(), "a.Main", "hi there [age, name] Ada")
	s.replace("gen/g/Gen.java", `+ " " + fields`, `+ "! " + fields`)
	s.run(s.compile(), "a.Main", "hi there! [age, name] Ada")

	t.Log("and the resources that they read")
	s.replace("app-resources/word.txt", "there", "you")
	s.run(s.compile(), "a.Main", "hi you! [age, name] Ada")
	s.replace("app-resources/word.txt", "you", "there")
	s.run(s.compile(), "a.Main", "hi there! [age, name] Ada")
	fixture.Write(t, root, "quiet-resources/other.txt", "unread")
	s.compile()
	s.wantBuilt()
	fixture.Write(t, root, "quiet-resources/conf/rules.txt", "broken")
	s.compile("quiet/q/Ruled.java:1")
	fixture.Check(t, os.Remove(filepath.Join(root, "quiet-resources/conf/rules.txt")))

	t.Log("their errors are reported, and a syntax error does not undo their work")
	s.replace("app/a/Person.java", "int age;", "int forbidden;")
	s.compile("app/a/Person.java:3")
	s.replace("app/a/Person.java", "int forbidden;", "int age")
	s.compile("app/a/Person.java:3")

	t.Log("with no Lombok that Eclipse can run, javac stands in")
	s.replace("app/a/Person.java", "int age", "")
	s.reopen()
	fixture.Check(t, os.RemoveAll(s.dir))
	in := s.input()
	in.Fetch = nil
	s.RequireEclipse()
	_, err := s.Compile(t.Context(), in)
	fixture.Check(t, err)
	s.run(s.compile(), "a.Main", "hi there! [name] Ada")
}

func TestProcessorsThatReadFilesThemselves(t *testing.T) {
	root, library := unpack(t, "options"), t.TempDir()
	fixture.Check(t, os.CopyFS(library, os.DirFS(filepath.Join(root, "library"))))
	fixture.Run(t, library, filepath.Join(fixture.JDK(t, "17"), "bin", "javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "Direct.java")
	inMirror := filepath.Join(t.TempDir(), "schemas")
	s := newSample(t, root, &project.Compilation{
		ID: "app", Release: 17, Classpath: []project.Entry{{Path: library}}, Flags: []string{"-Afile=conf/word.txt", "-Afolders=none," + inMirror},
		OptionPaths: []project.OptionPath{{Word: "conf/word.txt", File: "conf/word.txt"}, {Word: "none", File: "none"}, {Word: inMirror, File: "schemas"}},
	})
	s.run(s.compile(), "a.Main", "one [a] up")
	s.replace("conf/word.txt", "one", "two")
	s.run(s.compile(), "a.Main", "two [a] up")
	fixture.Check(t, os.Rename(filepath.Join(root, "schemas/a"), filepath.Join(root, "schemas/b")))
	s.run(s.compile(), "a.Main", "two [b] up")
	s.replace("app-resources/conf/loaded.txt", "up", "down")
	s.run(s.compile(), "a.Main", "two [b] down")

	fixture.Write(t, root, "app-resources/other.txt", "unread")
	fixture.Write(t, root, "conf/other.txt", "unread")
	s.compile()
	s.wantBuilt()
}

func TestDeclarationsHash(t *testing.T) {
	for _, c := range []struct {
		source string
		seen   bool // whether others can see what stands at %d
	}{
		{`class A { int f() { return %d; } }`, false},
		{`class A { A() throws x.E, F { g("}", '}', %d); } }`, false},
		{"class A { void f() { /* } */ // }\n g(\"\"\"\n}\"\"\", \"\\\"}\", %d); } }", false},
		{`record R(int a) { int f() { return %d; } }`, false},
		{`class A { void record(int a) { g(%d); } }`, false},
		{`class A { void f() { { } } static final int N = %d; }`, true},
		{`record R(@A({1}) int a) { static final int N = %d; }`, true},
		{`record R<T>(T a) { static final int N = %d; }`, true},
		{`@A(x = {@B(1), @B(%d)}) class A {}`, true},
		{`@interface A { int[] a() default {%d}; }`, true},
		{`interface I { void f() throws E; class B { int a%d; } }`, true},
		{`class A { /** @deprecated %d */ void f() {} }`, true},
	} {
		if differs := declarationsHash(fmt.Sprintf(c.source, 1)) != declarationsHash(fmt.Sprintf(c.source, 2)); differs != c.seen {
			t.Errorf("%s: the hash differs: %v", c.source, differs)
		}
	}
}
