package rules_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/query"
)

const unusedOn = "[check]\nunused = true\n"

func TestUnused(t *testing.T) {
	t.Parallel()
	dir := fixture.Unpack(t, `
-- src/Main.java --
import java.util.*;
public class Main {
	static final int START = start();
	static int start() { return 1; }
	public static void main(String[] args) throws Exception {
		Shape shape = new Square();
		List<Point> points = new ArrayList<>(List.of(new Point(shape.area(), Limits.MAX)));
		points.sort(new ByX());
		points.forEach(Main::referenced);
		points.forEach(p -> inLambda());
		System.out.println(Color.RED.label() + new Saved());
		Main.class.getDeclaredMethod("reflected").invoke(null);
		ServiceLoader.load(Runnable.class).forEach(Runnable::run);
		overload(1);
		Commands.class.getMethod("do" + args[0]).invoke(null);
	}
	static void referenced(Point p) {}
	static void inLambda() {}
	static void reflected() {}
	static void overload(int n) {}
	static void overload(long n) {}
	static void ping() { pong(); }
	static void pong() { ping(); Runnable r = () -> onlyInDeadLambda(); new Object() { void inner() {} }; }
	static void onlyInDeadLambda() {}

	interface Shape { int area(); default int sides() { return 0; } }
	static class Square implements Shape { public int area() { return 1; } void spin() {} }
	record Point(int x, int y) {}
	static class ByX implements Comparator<Point> { public int compare(Point a, Point b) { return a.x() - b.x(); } }
	enum Color { RED { String label() { return "red"; } }; abstract String label(); }
	static final class Limits { static final int MAX = 9; private Limits() {} }
	static class Saved implements java.io.Serializable {
		public String toString() { return ""; }
		private void writeObject(java.io.ObjectOutputStream out) {}
		private Object readResolve() { return this; }
	}
	static class Commands { public static void doList() {} public static void doAdd(int n) {} public static void undo() {} }
	static class Orphan { void a() {} void b() {} }
	public static class Plugin implements Runnable { public Plugin() {} public void run() {} }
}
-- src/META-INF/services/java.lang.Runnable --
Main$Plugin
`)
	classes := fixture.Javac(t, filepath.Join(dir, "src"))
	p := open(t, dir, query.View{Classes: []string{classes}})
	wantFindings(t, p.check(t, unusedOn, query.Check{}), `
		Main#onlyInDeadLambda()
		Main#overload(long)
		Main#ping()
		Main#pong()
		Main$Commands#doAdd(int)
		Main$Commands#undo()
		Main$Orphan
		Main$Shape#sides()
		Main$Square#spin()`)
	wantFindings(t, p.check(t, "", query.Check{}), "")

	p.view.Classes = []string{fixture.Artifact(t, fixture.Lang3)}
	_, err := p.ask(t, unusedOn, query.Check{})
	wantError(t, err, "empty-rule", "no entry point")
}

func TestShop(t *testing.T) {
	t.Parallel()
	shop := fixture.Shop(t)
	p := open(t, shop.Dir, query.View{Classes: slices.Concat(shop.Classes, shop.TestClasses), Classpath: shop.Classpath})
	data, err := os.ReadFile(filepath.Join(shop.Dir, "jatlas.toml"))
	fixture.Check(t, err)
	settings := string(data)
	if !strings.Contains(settings, "unused = true") || !strings.Contains(settings, "transitive = true") || strings.Contains(settings, "linkage = false") {
		t.Fatalf("the sample leaves a check off:\n%s", settings)
	}
	wantFindings(t, p.check(t, settings, query.Check{}), "")
	if a := p.check(t, regexp.MustCompile(`except_through.*`).ReplaceAllString(settings, ""), query.Check{}); a.Failing == 0 {
		t.Error("the controllers reach no repository, even through the service")
	}

	source := fixture.Files(t, shop.Dir, string(filepath.Separator)+"OrderService.java")[0]
	data, err = os.ReadFile(source)
	fixture.Check(t, err)
	planted := strings.TrimSuffix(strings.TrimSpace(string(data)), "}") + "private void forgotten() {}\n}\n"
	fixture.Check(t, os.WriteFile(source, []byte(planted), 0o644))
	module, _, _ := strings.Cut(source, filepath.Join("src", "main"))
	fixture.Java(t, shop.Dir, "-m", "jdk.compiler/com.sun.tools.javac.Main", "-g", "-proc:none", "-d", filepath.Join(module, "target", "classes"),
		"-cp", strings.Join(slices.Concat(shop.Classes, shop.Classpath), string(filepath.ListSeparator)), source)
	wantFindings(t, p.check(t, settings, query.Check{}), "OrderService#forgotten()")
}

func TestWhatARunnerMakesIsUsed(t *testing.T) {
	t.Parallel()
	dir := fixture.Unpack(t, `
-- src/WayTest.java --
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
class WayTest {
	enum Way { UP(1); final int step; Way(int step) { this.step = step; } }
	enum Other { DOWN(1); Other(int step) {} }
	@ParameterizedTest @EnumSource(Way.class) void steps(Way way) { assert way.step > 0; }
}
`)
	jars := []string{fixture.Artifact(t, "org.junit.jupiter:junit-jupiter-api:5.12.2"), fixture.Artifact(t, "org.junit.jupiter:junit-jupiter-params:5.12.2")}
	classes := fixture.Javac(t, filepath.Join(dir, "src"), "-cp", strings.Join(jars, string(filepath.ListSeparator)))
	p := open(t, dir, query.View{Classes: []string{classes}, Classpath: jars})
	wantFindings(t, p.check(t, unusedOn+"linkage = false\n", query.Check{}), "WayTest$Other")
}
