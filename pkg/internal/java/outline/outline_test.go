package outline

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

func tour(t testing.TB) *File {
	t.Helper()
	data, err := os.ReadFile("testdata/tour/Tour.java")
	fixture.Check(t, err)
	return Parse("Tour.java", string(data))
}

func listing(f *File) []string {
	var rows []string
	for d := range f.All() {
		if d.IsType() {
			rows = append(rows, d.Binary)
		} else {
			rows = append(rows, d.Binary+"#"+d.Name)
		}
	}
	return rows
}

func named(t *testing.T, f *File, name string) *Decl {
	t.Helper()
	for d := range f.All() {
		if d.Name == name {
			return d
		}
	}
	t.Fatalf("no %s in %v", name, listing(f))
	return nil
}

func TestDetails(t *testing.T) {
	f := tour(t)
	if len(f.Problems) > 0 {
		t.Errorf("problems: %v", f.Problems)
	}
	pick, second, escaped := named(t, f, "pick"), named(t, f, "second"), named(t, f, "escaped")
	for _, c := range [][2]any{
		{f.Package, "tour"},
		{f.Imports, []Import{{Name: "java.util.*"}, {Name: "java.lang.Math.max", Static: true}, {Name: "java.sql", Module: true}}},
		{f.Header(pick), "public static <A extends Comparable<A> & Cloneable, B extends A> B pick(B b, List<? super A>[] lists, int... more) throws Exception"},
		{f.DocText(pick), "Picks one.\n\n@param b the choice"},
		{f.AnnotationText(pick.Annotations[0]), `@SuppressWarnings({"a}", "b"})`},
		{pick.ErasedParams(), []string{"Comparable", "List[]", "int[]"}},
		{f.Header(second), "private final Map<String, Integer> second[]"},
		{f.InitializerText(named(t, f, "first")), "new HashMap<String, Integer>()"},
		{f.InitializerText(named(t, f, "greater")), "1 > 2"},
		{f.Slice(escaped.NameSpan), `\u0065sc\uu0061ped`},
		{f.DocText(named(t, f, "Point")), "A point,\nin Markdown."},
		{named(t, f, "Open").Modifiers, NonSealed},
		{named(t, f, "Open").Supertypes, []string{"Shape"}},
		{f.InitializerText(named(t, f, "value")), `{"x", "y"}`},
	} {
		if diff := cmp.Diff(c[1], c[0]); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOtherKindsOfFile(t *testing.T) {
	compact := Parse("app/Hello.java", "import module java.base;\nString name = \"x\";\nrecord R() {}\nvoid main() { new Object() {}; }")
	if diff := cmp.Diff([]string{"Hello", "Hello#name", "Hello$R", "Hello#main", "Hello$1"}, listing(compact)); diff != "" {
		t.Error(diff)
	}
	module := Parse("module-info.java", "import a.B;\n@Deprecated open module a.b { requires transitive c; provides B with a.C; }")
	info := Parse("package-info.java", "/** Doc. */ @A(b = {1}) package a.b;")
	if module.Module != "a.b" || info.Package != "a.b" || len(module.Types)+len(info.Types)+len(module.Problems)+len(info.Problems)+len(compact.Problems) > 0 {
		t.Errorf("module %+v\npackage %+v", module, info)
	}
}

func TestBrokenCodeKeepsItsNeighbours(t *testing.T) {
	for _, broken := range []string{
		"void b() {\n        x();",
		"void b() {\n        if (x) {\n            y();\n    }",
		"void b() {\n        x();\n        }\n    }",
		"void b() {\n        x(1, \n    }",
		"void b() {\n        s = \"open;\n    }",
		"void b(int x {\n    }",
		"void b(int) {\n    }",
		"void b()",
		"int b = 1",
		"int b;\n    private\n    List<",
		"int b;\n    x.y(1);",
		"int b;\n<<<<<<< HEAD\n=======\n>>>>>>> 123",
	} {
		f := Parse("A.java", "package p;\nclass A {\n    void a() {\n    }\n    "+broken+"\n    public void c() {\n    }\n}\nclass B {\n}\n")
		if got := listing(f); !slices.Equal(got, []string{"p.A", "p.A#a", "p.A#b", "p.A#c", "p.B"}) || len(f.Problems) == 0 {
			t.Errorf("%q gives %v with problems %v", broken, got, f.Problems)
		}
	}
}

func TestPlaces(t *testing.T) {
	f := Parse("A.java", `class A {
    /** Doc. */
    void a() {
        run(new Runnable() {
            public void run() {}
        });
    }
    /* 订😀 */ int b;
    record R(int x,
             int y) {}
}
`)
	var got []string
	for line := 1; line <= 11; line++ {
		got = append(got, f.At(line).Name)
	}
	if want := strings.Fields("A a a a run a a b R y A"); !slices.Equal(got, want) || f.At(12) != nil {
		t.Errorf("got %v, want %v", got, want)
	}
	b := named(t, f, "b")
	if line, column := f.Position(b.NameSpan.Start); line != 8 || column != 19 || f.Offset(8, 19) != b.NameSpan.Start || f.Around(b.NameSpan.Start) != b {
		t.Errorf("b is at %d:%d", line, column)
	}
}

func TestDigestsSeeOnlyTokens(t *testing.T) {
	const before = "@A(1) public static int m(int a) { return - -a + \"\"\"\n  x\n   y\"\"\".length(); }"
	digest := func(member string) (Digest, Digest) {
		f := Parse("C.java", "class C { "+member+" }")
		return f.Digest(f.Types[0]), f.Digest(f.Types[0].Children[0])
	}
	oldType, old := digest(before)
	for _, c := range []struct{ from, to, changes string }{
		{"return", "/* why */\n\treturn", ""},
		{"public static", "static public", ""},
		{"int m", `int \u006d`, ""},
		{"  x\n   y", "    x \n     y", ""},
		{"   y", "  y", "body"},
		{"- -a", "--a", "body"},
		{"@A(1)", "@A(2)", "annotations"},
		{"public ", "", "signature"},
		{"int a", "long a", "signature"},
	} {
		newType, now := digest(strings.Replace(before, c.from, c.to, 1))
		changes := ""
		for part, differs := range map[string]bool{"annotations": now.Annotations != old.Annotations, "signature": now.Signature != old.Signature, "body": now.Body != old.Body, "type": newType != oldType} {
			if differs {
				changes += part
			}
		}
		if changes != c.changes {
			t.Errorf("%q to %q changes %q, want %q", c.from, c.to, changes, c.changes)
		}
	}
	one, _ := digest("int a = 1; int b = a;")
	other, _ := digest("int b = a; int a = 1;")
	if one.Body == other.Body {
		t.Error("the order of initializers is not seen")
	}
}

func TestTheDeclaredDigestSeesWhatOtherFilesCan(t *testing.T) {
	const before = `package p; import a.Seen; import b.Inner;
		@Tag("t") class C<T> extends Base { static final int MAX = 1; static { init(); }
		private C() {} private void hidden() {} Seen m(int x) throws E { return new Inner() { void f() {} }; }
		enum Color { RED(7), BLUE } record R(long size) {} @interface A { int n() default 2; } }`
	for change, seen := range map[string]bool{
		"return>log(); return": false, "b.Inner>c.Inner": false, "void f>void g": false, "hidden>other": false, "init>start": false,
		"static final>/** Doc. */ static  final": false, "RED(7)>RED(8)": false,
		"package p>package q": true, "a.Seen>c.Seen": true, `"t">"u"`: true, "C<T>C<T, U": true, "Base>Other": true, "= 1>= 3": true,
		"private C>C": true, "private void>void": true, "int x>int y": true, "throws E>": true, "BLUE>GREEN": true,
		"long size>int size": true, "default 2>default 3": true, "enum>class": true, "; }\n>;\n": true,
	} {
		from, to, _ := strings.Cut(change, ">")
		after := strings.Replace(before, from, to, 1)
		if got := Parse("C.java", after).DeclaredDigest() != Parse("C.java", before).DeclaredDigest(); got != seen || after == before {
			t.Errorf("%q is seen: %t", change, got)
		}
	}
}

func TestMentions(t *testing.T) {
	f := Parse("A.java", `class A { @B C m(D d) { /* no */ e("no", F::g, new H<I>(), j); } }`)
	var got []string
	for m := range f.Mentions(named(t, f, "m")) {
		got = append(got, fmt.Sprint(m.Name, map[bool]string{true: "()"}[m.Call]))
	}
	if want := strings.Fields("B C D d e() F() g() H() I j"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExtremeNestingIsRefused(t *testing.T) {
	for _, unit := range []string{"class A {", "Object o = new A() {", "{", "(", "A<", "@A(", "int a = b<"} {
		if f := Parse("A.java", strings.Repeat(unit, 20_000)); len(f.Problems) == 0 {
			t.Errorf("%q has no problem", unit)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"package a; import b.*; enum E { A(1) { void f() {} }, B; int x = 1, y[]; }",
		"!A main(0",
		"record R<T extends U>(@A T... t) { R { new X<>(new Y() {}) {}; } }",
		"/** d */ void main() { class L {} var s = \"\"\"\n a\"\"\"; }\\u007d",
		"@interface A { int v() default 1; }\n /// d\n sealed class B permits C {\n  void f() {\n}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := Parse("A.java", text)
		file.PreambleDigest()
		for d := range file.All() {
			if d.Span.Start > d.NameSpan.Start || d.NameSpan.End > d.Span.End || d.Parent != nil && d.Span.End > d.Parent.Span.End {
				t.Fatalf("%s %q has span %v and name %v", d.Kind, d.Name, d.Span, d.NameSpan)
			}
			_ = file.Header(d) + file.DocText(d) + file.Slice(file.ExcerptSpan(d)) + file.Slice(d.Body)
			file.Digest(d)
			for range file.Mentions(d) {
			}
			line, _ := file.Position(d.NameSpan.Start)
			file.At(line)
			file.FindMethod(d.Binary, d.Name, "(I)V", line)
		}
	})
}
