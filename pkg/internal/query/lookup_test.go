package query

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

// A reader puts questions about types to the engine of one project.
type reader struct {
	*testing.T
	engine *Engine
	Options
}

func newReader(t *testing.T, dir, java string) reader {
	t.Helper()
	t.Setenv("JAVA_HOME", java)
	t.Setenv("JDTLS_HOME", fixture.JDTLS(t))
	t.Setenv("JATLAS_JAVA_HOME", fixture.JDK(t, "25"))
	home := config.Home(fixture.SharedHome(t))
	engine, err := NewEngine(dir, EngineOptions{Home: home})
	fixture.Check(t, err)
	t.Cleanup(func() {
		fixture.Check(t, engine.Close())
		fixture.Check(t, os.RemoveAll(home.Project(dir).Dir))
	})
	return reader{T: t, engine: engine}
}

func read[A Answer](r reader, q QuestionFor[A]) A {
	r.Helper()
	a, err := Ask(r.Context(), r.engine, q, r.Options, nil)
	if err != nil {
		r.Fatalf("%+v: %v", q, err)
	}
	return a
}

func (r reader) refuses(q Question, code string, candidates ...string) {
	r.Helper()
	_, err := r.engine.Ask(r.Context(), Request{Question: q, Options: r.Options}, nil)
	if err == nil {
		r.Errorf("%+v was answered", q)
		return
	}
	failure := notice.AsError(err)
	missing := slices.ContainsFunc(candidates, func(name string) bool { return !slices.Contains(failure.Candidates, name) })
	if failure.Code != code || failure.Blame != notice.BadRequest || missing {
		r.Errorf("%+v: got %+v, want %s with %v", q, *failure, code, candidates)
	}
}

// shows checks that text has each part, and lacks each that starts with "!".
func (r reader) shows(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(text, unwanted) == negated {
			r.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

func (r reader) ranNoJVM() {
	r.Helper()
	if pid := r.engine.workspace.Compiler().Status().PID; pid != 0 {
		r.Errorf("JDT.LS runs, as process %d", pid)
	}
}

func noted(o Outcome, code string) bool {
	return slices.ContainsFunc(o.Notes, func(n notice.Note) bool { return n.Code == code })
}

func TestProjectAndJDKTypesAreFoundBeforeTheImport(t *testing.T) {
	r := newReader(t, fixture.Sample(t, "shop"), fixture.JDK(t, "25"))

	order := read(r, Search{Name: "Order"})
	want := Type{Name: "shop.Order", Kind: "class", Origin: OriginSource, Location: Location{File: "core/src/main/java/shop/Order.java", Line: 9, Module: "core"}}
	if len(order.Types) != 1 || order.Types[0] != want || order.Complete || !noted(order.Outcome, "classpath-pending") {
		t.Errorf("got %+v", order)
	}
	for name, want := range map[string]Type{
		"Map.Entry":    {Name: "java.util.Map$Entry", Kind: "interface", Library: "java.base"},
		"Override":     {Name: "java.lang.Override", Kind: "annotation", Library: "java.base"},
		"JDBCType":     {Name: "java.sql.JDBCType", Kind: "enum", Library: "java.sql"},
		"UnixDomainP*": {Name: "jdk.net.UnixDomainPrincipal", Kind: "record", Library: "jdk.net"},
		"String":       {Name: "java.lang.String", Kind: "class", Library: "java.base"},
	} {
		if want.Origin = OriginJDK; !slices.Equal(read(r, Search{Name: name}).Types, []Type{want}) {
			t.Errorf("%s: got %+v", name, read(r, Search{Name: name}).Types)
		}
	}

	all := read(r, Search{Name: "ordser", Fuzzy: true})
	r.Offset, r.Limit = 1, 1
	page := read(r, Search{Name: "ordser", Fuzzy: true})
	if all.Types[0].Name != "shop.OrderService" || !slices.Equal(page.Types, all.Types[1:2]) || page.Total != len(all.Types) || page.Omitted != len(all.Types)-2 {
		t.Errorf("all: %+v\npage: %+v", all, page)
	}
	if page := read(r, Source{Type: "Order"}); page.Code != "\n" || page.Omitted < 100 {
		t.Errorf("the second line: %+v", page)
	}
	r.Options = Options{}

	file, err := os.ReadFile(filepath.Join(fixture.Repo(), "testdata", "shop", want.File))
	fixture.Check(t, err)
	got := read(r, Source{Type: "Order"})
	if bare, _ := Render(got, "java"); bare != "// shop.Order\n// File: "+want.File+"\n\n"+string(file) || !got.Complete {
		t.Errorf("got %+v", got)
	}
	line := read(r, Source{Type: "Order.Line"})
	r.shows(line.Text(), "// shop.Order$Line\n", "\t    /** A quantity of one article. */\n", "\t    @Embeddable\n", "!class Order")
	if lines := strings.SplitAfter(string(file), "\n"); !strings.HasPrefix(line.Code, lines[line.Line-1]) {
		t.Errorf("the nested type does not start at line %d", line.Line)
	}
	r.shows(read(r, Source{Type: "Order", Methods: []string{"add", "toString"}}).Code,
		"// Lines 28-39\n    /**\n     * Adds an article", "// Lines 41-44\n    /** Adds one piece", "    @Override\n", "!getId")
	for _, name := range []string{"Order#add(java.lang.String,long)", "Order.add(String sku, long cents)", "Order.java:43"} {
		r.shows(read(r, Source{Type: name}).Code, "Adds one piece", "!Adds an article")
	}
	r.shows(read(r, Source{Type: "new Order.Line"}).Code, "protected Line()", "Line(String sku", "!total")
	r.shows(read(r, Source{Type: "Order", Methods: []string{"total"}}).Code, "String... freeSkus", "!taxPercent")
	if some := read(r, Source{Type: "Order", Methods: []string{"getId", "nothing"}}); !noted(some.Outcome, "unknown-method") {
		t.Errorf("got %+v", some)
	}
	r.refuses(Source{Type: "Order", Methods: []string{"totl"}}, "unknown-name", "shop.Order#total(String[])")

	add := read(r, Source{Type: "java.util.ArrayList", Methods: []string{"add"}})
	r.shows(add.Text(), "// File: src.zip!/java.base/java/util/ArrayList.java\n", "Appends the specified element", "public boolean add(E e)", "public void add(int index, E element)", "!addAll(")
	if add.Decompiled || !add.Complete || add.Origin != OriginJDK {
		t.Errorf("got %+v", add.Outcome)
	}
	r.shows(read(r, Source{Type: "java.util.List#add(int,java.lang.Object)"}).Code, "void add(int index, E element);", "!boolean add(")
	r.refuses(Source{Type: "List"}, "ambiguous-name", "java.util.List", "java.awt.List")
	r.ranNoJVM()
}

func TestTypesOfAProjectThatIsAlreadyBuilt(t *testing.T) {
	shop := fixture.Shop(t)
	r := newReader(t, shop.Dir, fixture.JDK(t, "25"))
	r.View, r.Offline = View{Classes: shop.Classes, Classpath: shop.Classpath}, true

	order := read(r, Search{Name: "Order"})
	r.shows(order.Text(), " type(s) matching \"Order\":\n\n── Project Sources (1) ──\n  [src] Class shop.Order  (core/src/main/java/shop/Order.java:9)\n\n── Dependencies / JDK (",
		"\n  [JAR] Interface jakarta.persistence.criteria.Order  (jakarta.persistence", "\n  [JAR] Annotation org.springframework.core.annotation.Order  (")
	if !order.Complete {
		t.Errorf("got %+v", order.Outcome)
	}
	r.shows(read(r, Search{Name: "OrderServce"}).Text(), "No Java types found matching \"OrderServce\".\n", "shop.OrderService")
	r.refuses(Source{Type: "shop.Ordr"}, "unknown-name", "shop.Order")

	r.shows(read(r, Describe{Symbol: "Order"}).Text(), "shop.Order  core/src/main/java/shop/Order.java:9\n@Entity\n@Table(name = \"orders\")\npublic class Order\n\nWhat one customer buys at one time.\n",
		"  @Enumerated(EnumType.STRING) private Status status = Status.OPEN  :17\n", "  public long total(String... freeSkus)  :47\n", "  @Embeddable public static class Line  :", "!lambda", "!getSku")
	reserve := read(r, Describe{Symbol: "Inventory#reserve"})
	if reserve.ID != "shop.Inventory#reserve(java.lang.String,int)" || !strings.HasSuffix(reserve.Doc, "@throws OutOfStockException if there are too few") ||
		!slices.Equal(reserve.Subtypes, []string{"shop.data.StockInventory#reserve(java.lang.String,int)"}) {
		t.Errorf("got %+v", reserve)
	}
	if got := read(r, Describe{Symbol: reserve.Subtypes[0]}); !slices.Equal(got.Supertypes, []string{reserve.ID}) {
		t.Errorf("got %+v", got)
	}
	if got := read(r, Describe{Symbol: "Inventory"}); !slices.Equal(got.Subtypes, []string{"shop.data.StockInventory"}) || len(got.Supertypes) > 0 {
		t.Errorf("got %+v", got)
	}
	if got := read(r, Describe{Symbol: "Order#add"}); len(got.Members) != 2 || !noted(got.Outcome, "overloaded") {
		t.Errorf("got %+v", got)
	}
	r.shows(read(r, Describe{Symbol: "Order#id"}).Text(), "@Id\n@GeneratedValue(strategy = GenerationType.IDENTITY)\nprivate Long id\n")
	r.shows(read(r, Describe{Symbol: "sql:shop.OrderMapper.insert"}).Text(), "OrderMapper.xml:")

	// An override with generic parameters is seen from both ends, and its bridge is not.
	r.shows(read(r, Describe{Symbol: "java.lang.String#compareTo"}).Text(), "Compares two strings lexicographically.", "Overrides:\n  java.lang.Comparable#compareTo(java.lang.Object)\n")
	r.shows(read(r, Describe{Symbol: "Comparable#compareTo"}).Text(), "  java.lang.String#compareTo(String)\n", "!java.lang.String#compareTo(Object)")
	// A method that is declared again as abstract overrides too.
	r.shows(read(r, Describe{Symbol: "java.util.List#size"}).Text(), "Overrides:\n  java.util.Collection#size()\n", "  java.util.ArrayList#size()\n")
	r.ranNoJVM()
}

const shelf = `
-- lib/Shelf.java --
package lib;

/** Holds things. */
@Deprecated(since = "2")
public abstract class Shelf<T extends Comparable<T>> extends java.util.AbstractList<T> implements Cloneable {
    public static final String LABEL = "oak";
    private int hidden;

    /** Puts things on the shelf. */
    protected <E extends Exception> int put(java.util.Map<String, ? extends T> things, int... places) throws E {
        return things.size() + 41;
    }

    public int other() { return 0; }

    public enum Side { LEFT }
}

class Bracket {}
`

// jarOf packs the files of a folder.
func jarOf(t *testing.T, dir string) string {
	t.Helper()
	var entries []string
	for _, file := range fixture.Files(t, dir, "") {
		data, err := os.ReadFile(file)
		fixture.Check(t, err)
		entries = append(entries, filepath.ToSlash(file[len(dir)+1:]), string(data))
	}
	return fixture.Zip(t, entries...)
}

func TestSourceOfALibrary(t *testing.T) {
	sources, libs := fixture.Unpack(t, shelf), t.TempDir()
	fixture.Write(t, libs, "shelf.jar", jarOf(t, fixture.Javac(t, sources)))
	// A JDK whose src.zip is a dangling link, as Debian installs it.
	java, whole := t.TempDir(), fixture.JDK(t, "25")
	fixture.Check(t, os.Mkdir(filepath.Join(java, "lib"), 0o755))
	for link, target := range map[string]string{"bin": "bin", "release": "release", "lib/modules": "lib/modules", "lib/src.zip": "absent"} {
		fixture.Check(t, os.Symlink(filepath.Join(whole, target), filepath.Join(java, link)))
	}
	r := newReader(t, t.TempDir(), java)
	r.View = View{Classes: []string{t.TempDir()}, Classpath: []string{filepath.Join(libs, "shelf.jar")}}

	r.shows(read(r, Describe{Symbol: "Shelf"}).Text(), "lib.Shelf  shelf.jar\n@Deprecated(since = \"2\")\npublic abstract class Shelf<T extends Comparable<T>> extends AbstractList<T> implements Cloneable\n",
		"  public static final String LABEL = \"oak\"\n", "  protected <E extends Exception> int put(Map<String, ? extends T>, int...) throws E\n", "  public enum Side\n", "  java.util.Collection\n", "!hidden")
	r.ranNoJVM()

	put := read(r, Source{Type: "Shelf", Methods: []string{"put"}})
	r.shows(put.Text(), "// lib.Shelf\n// File: shelf.jar (decompiled)\n\n", "size() + 41", "!other()")
	r.shows(read(r, Source{Type: "Shelf.Side"}).Code, "enum Side", "LEFT", "!class Shelf")
	r.shows(read(r, Source{Type: "java.util.ArrayList", Methods: []string{"add"}}).Text(), "(decompiled)", "public boolean add(E ", "!addAll(")
	r.engine.workspace.Compiler().StopServer(t.Context())
	if again := read(r, Source{Type: "Shelf", Methods: []string{"put"}}); !again.Decompiled || again.Code != put.Code {
		t.Errorf("got %+v", again)
	}
	r.ranNoJVM()

	fixture.Write(t, libs, "shelf-sources.jar", "not an archive")
	if got := read(r, Source{Type: "Shelf"}); !got.Decompiled || !noted(got.Outcome, "no-sources") {
		t.Errorf("with a damaged sources jar: %+v", got.Outcome)
	}
	fixture.Write(t, libs, "shelf-sources.jar", jarOf(t, sources))
	r.shows(read(r, Source{Type: "Shelf#put"}).Text(), "// File: shelf-sources.jar!/lib/Shelf.java\n\n// Lines 9-12\n9\t    /** Puts things")
	r.shows(read(r, Source{Type: "lib.Bracket"}).Text(), "lib/Shelf.java\n", "class Bracket")
	r.shows(read(r, Describe{Symbol: "Shelf#put"}).Text(), "int... places) throws E\n\nPuts things on the shelf.\n")
}

func TestAnUnmatchedNameWaitsForTheImport(t *testing.T) {
	coordinates := strings.Split(fixture.Lang3, ":")
	dir := fixture.Unpack(t, `
-- pom.xml --
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sample</groupId><artifactId>app</artifactId><version>1</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
  <dependencies>
    <dependency><groupId>`+coordinates[0]+`</groupId><artifactId>`+coordinates[1]+`</artifactId><version>`+coordinates[2]+`</version></dependency>
  </dependencies>
</project>
-- src/main/java/app/Main.java --
package app;
class Main { Runnable task = new Runnable() { public void run() {} }; }
-- notes/Stray.java --
class Stray {}
`)
	r := newReader(t, dir, fixture.JDK(t, "17"))
	found := read(r, Search{Name: "CharSequenceUtils"})
	if want := (Type{Name: "org.apache.commons.lang3.CharSequenceUtils", Kind: "class", Origin: OriginLibrary, Library: fixture.Lang3}); !slices.Equal(found.Types, []Type{want}) || !found.Complete {
		t.Errorf("got %+v", found)
	}
	r.shows(read(r, Source{Type: "org.apache.commons.lang3.StringUtils", Methods: []string{"isBlank"}}).Text(),
		"-sources.jar!/org/apache/commons/lang3/StringUtils.java\n", "Checks if a CharSequence is empty", "!decompiled")
	if got := read(r, Source{Type: "app.Main$1"}); got.Code != "new Runnable() { public void run() {} }\n" || got.Module != "app" {
		t.Errorf("got %+v", got)
	}
	r.engine.workspace.Compiler().StopServer(t.Context())
	if got := read(r, Search{Name: "Stray"}); len(got.Types) > 0 || !got.Complete {
		t.Errorf("a file outside the source roots: %+v", got)
	}
	r.ranNoJVM()
}
