package query

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/outline"
)

func TestFindingByWhatOneKnows(t *testing.T) {
	dir := fixture.Unpack(t, contentOf(t, filepath.Join("testdata", "depot.txtar")))
	classes := fixture.Javac(t, filepath.Join(dir, "src"))
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View = View{Classes: []string{classes}}
	same := func(got []string, want ...string) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
	found := func(q Search) (rows []string) {
		a := read(r, q)
		for _, t := range a.Types {
			rows = append(rows, fmt.Sprint(t.Name, " ", t.Line))
		}
		for _, m := range a.Members {
			rows = append(rows, fmt.Sprint(m.ID, " ", m.Line))
		}
		return rows
	}

	t.Log("members, and what bears an annotation")
	same(found(Search{Name: "size", Member: true}), "depot.Shelf#size 7")
	same(found(Search{Name: "Shelf#*etS*", Member: true}), "depot.Shelf#getSize() 10", "depot.Shelf#setSize(int) 11", "depot.Shelf#getSpace() 14")
	same(found(Search{Name: "Store#*etS*", Member: true}))
	same(found(Search{Name: "resto", Member: true, Fuzzy: true}), "depot.Store#restock() 4")
	same(found(Search{Annotation: "depot.Audited"}), "depot.Shelf 6", "depot.Shelf#size 7", "depot.Shelf#put(java.lang.String,int) 22")
	same(found(Search{Annotation: "@Override"}), "depot.Shelf$1#run() 24") // no class file has it
	same(found(Search{Annotation: "other.Audited"}))
	same(found(Search{Annotation: "Audited", Name: "Main"}))
	r.shows(read(r, Search{Annotation: "Audited"}).Text(), "Shelf  src/main/java/depot/Shelf.java:6\nShelf#size  :7  @Audited(\"size\")\n")

	t.Log("a description has annotations, places and lambdas")
	r.shows(read(r, Describe{Symbol: "Shelf"}).Text(), `@Audited("size") private int size  :7`, "getSpace()", "and 4 plain getters and setters", "!setLabel")
	r.shows(read(r, Describe{Symbol: "Store"}).Text(), "a lambda in Shelf#refill()  …/Shelf.java:30\n")
	r.shows(read(r, Describe{Symbol: "Runnable#run"}).Text(), "Overridden by:\n  Shelf$1  src/main/java/depot/Shelf.java:24\n")

	t.Log("calls have their lines, and accessors are counted")
	copies := read(r, Calls{"Shelf#copy", Callees, Walk{Depth: 1}})
	same(strings.Split(copies.Text(), "\n"), "depot.Shelf#copy(Shelf)",
		"  → Shelf#getSpace()  src/main/java/depot/Shelf.java:35,36  getSpace();", "  → 4 accessors of Shelf", "")
	if len(copies.Calls) != 6 || copies.Calls[0].Text != "setSize(other.getSize());" {
		t.Errorf("the rows are not whole: %+v", copies.Calls)
	}
	same([]string{Remainders(First(copies, 5)), Remainders(First(copies, 3))}, " (more sites of the calls above: 1)", " (direct calls in main code: 3)")

	t.Log("a trace that a JVM printed")
	trace := fixture.Output(t, exec.CommandContext(t.Context(), filepath.Join(fixture.JDK(t, "25"), "bin", "java"), "-cp", classes, "depot.Main"))
	frames := []string{
		"Main#main(String[]) 15 ", "Shelf$1#run() 25 ", "Shelf#put(String,int) 27 ", "Shelf#put(String) 18 lambda", "Shelf#put(String) 17 ",
		"Main#main(String[]) 9 lambda", "Store#restock() 4 proxy", "Main#main(String[]) 13 ",
	}
	for _, pasted := range []string{trace, strings.ReplaceAll(trace, "\n", "\r\nweb-1 | "), strings.Join(strings.Fields(trace), " "), fmt.Sprintf("%q", trace)} {
		var rows []string
		a := read(r, Describe{Symbol: pasted})
		for _, f := range a.Frames {
			rows = append(rows, fmt.Sprint(packagePrefix.ReplaceAllString(f.ID, ""), " ", f.Line, " ", f.Via))
			if !strings.HasSuffix(f.Text, "// frame") && f.Line != 17 {
				t.Errorf("%+v has the wrong line", f)
			}
		}
		same(rows, frames...)
		r.shows(a.Text(), "IllegalStateException: no restocking\n", "Caused by: java.lang.IllegalArgumentException: full\n")
	}
	if a := read(r, Calls{trace, Callees, Walk{Depth: 1}}); !slices.Equal(a.Targets, []string{"depot.Shelf$1#run()"}) || !noted(a.Outcome, "stack-trace") {
		t.Errorf("got %+v", a)
	}
	r.shows(read(r, Source{Type: "at depot.Shelf.put(Shelf.java:27)"}).Text(), "\n22\t    void put(String item, @Audited int count) {\n23\t", "!forEach")
	for frame, want := range map[string]string{
		"depot.Shelf.lambda$refill$1":                                  "depot.Shelf#refill()",
		"at depot.Shelf.lambda$0(Shelf.java:18)":                       "depot.Shelf#put(java.lang.String)",
		"at depot.Shelf$$SpringCGLIB$$0.copy(<generated>)":             "depot.Shelf#copy(depot.Shelf)",
		"depot.Shelf$HibernateProxy$a1B2.getSize(Unknown Source)":      "depot.Shelf#getSize()",
		"at app//depot.Shelf.copy(Shelf.java:33) ~[depot-1.0.jar:1.0]": "depot.Shelf#copy(depot.Shelf)",
		"at java.base/java.util.ArrayList.clear(ArrayList.java:1)":     "java.util.ArrayList#clear()",
	} {
		same(read(r, Calls{frame, Callers, Walk{Depth: 1}}).Targets, want)
	}
	if a := read(r, Describe{Symbol: "java.lang.Error\n\tat depot.Shelf.copy(Shelf.java:18)"}); !noted(a.Outcome, "stale-frame") || a.Frames[0].Line != 32 {
		t.Errorf("got %+v", a)
	}
	r.refuses(Describe{Symbol: "at a.B.c(B.java:1)\nat a.B.d(B.java:2)"}, "unknown-name")
}

func TestHowAFieldIsUsed(t *testing.T) {
	for statement, want := range map[string]string{
		"n = 1": "write", "this.n=1": "write", "(n) = 1": "write", "n\n= 1": "write",
		"n += 1": "both", "n >>>= 1": "both", "n++": "both", "--a.b().n": "both",
		"f(n == 1)": "read", "f(n <= 1)": "read", "f(n >= 1)": "read", "f(n != 1)": "read", "n[0] = 1": "read", "n.x = 1": "read", "++n.x": "read", "x = n": "read",
	} {
		const head = "class A { void f() { "
		access, alsoReads := accessAt(outline.Parse("A.java", head+statement+"; } }"), len(head)+strings.Index(statement, "n"), "n")
		if alsoReads {
			access = "both"
		}
		if access != want {
			t.Errorf("%s: %s, want %s", statement, access, want)
		}
	}
}

func TestMentionsShowNoValueOfASetting(t *testing.T) {
	for _, c := range []struct{ file, name, line, want string }{
		{"a.properties", "token", "shop.token=hunter2", "shop.token= …"},
		{"a.yml", "token", "  token: hunter2", "  token: …"},
		{"a.yml", "shop.Log", "url: db?password=hunter2&logger=shop.Log", "url: … shop.Log …"},
		{"a.properties", "shop.Log", "logger = shop.Log", "logger = shop.Log"},
		{"a.xml", "token", `<property name="token" value="hunter2"/>`, `<property name="token" value=…/>`},
		{"a.xml", "token", `<bean p:token='hunter2'><value>hunter2</value>`, `<bean p:token=…><value>…</value>`},
		{"a.xml", "shop.Log", `<entry value="shop.Log"/>`, `<entry value="shop.Log"/>`},
	} {
		m := mention.Mention{Location: Location{File: c.file}, Column: strings.Index(c.line, c.name) + 1, Text: c.line}
		if got := withoutValues(m, c.name); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSourceIsNumberedOnEveryPage(t *testing.T) {
	for want, a := range map[string]*SourceAnswer{
		"12\tc\n13\td\n14\te\n": {Line: 10, Code: "a\nb\nc\nd\ne\n"},
		"\n// Line 9\n9\te\n":   {Code: "// Line 3\nb\n\n// Line 9\ne\n", Runs: []Run{{1, 3, 1}, {4, 9, 1}}},
		"c\n":                   {Line: 1, Decompiled: true, Code: "a\nb\nc\n"},
	} {
		if _, got, _ := strings.Cut(Finish(a, 2, 0).Text(), "\n\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
