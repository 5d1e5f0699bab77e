package panel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"jatlas/pkg/internal/fixture"
)

// calcProject has a test that waits for the file GATE, so that a run can be seen under way.
const calcProject = `
-- pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.12.2</version><scope>test</scope></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.6</version>
<configuration><runOrder>alphabetical</runOrder></configuration></plugin></plugins></build></project>
-- src/main/java/p/Calc.java --
package p;
public class Calc {
    public static int half(int a) {
        return a / 2;
    }
}
-- src/test/java/p/CalcTest.java --
package p;
class CalcTest {
    @org.junit.jupiter.api.Test void halves() { if (Calc.half(4) != 2) throw new AssertionError(); }
}
-- src/test/java/p/SlowTest.java --
package p;
class SlowTest {
    @org.junit.jupiter.api.Test void waits() throws Exception {
        while (!new java.io.File("GATE").exists()) Thread.sleep(20);
        Calc.half(0);
    }
}
`

func TestReviewInABrowser(t *testing.T) {
	t.Parallel()
	const calc = "src/main/java/p/Calc.java"
	outside := t.TempDir()
	dir := fixture.Unpack(t, strings.Replace(calcProject, "GATE", filepath.ToSlash(filepath.Join(outside, "gate")), 1))
	fixture.Commit(t, dir)
	edit := func(file, old, replacement string) {
		text, err := os.ReadFile(filepath.Join(dir, file))
		fixture.Check(t, err)
		fixture.Write(t, dir, file, strings.Replace(string(text), old, replacement, 1))
	}
	ui := serveBinary(t, dir) + root
	b := openTab(t)
	b.open(ui + "?token=" + token)

	b.run("bad settings show at once, even while text is selected", func(t *testing.T) {
		b.see("#verdict", "Not imported yet")
		b.do(chromedp.Evaluate[chromedp.Void]("getSelection().selectAllChildren(document.querySelector('h1'))"))
		fixture.Write(t, dir, "jatlas.toml", "[import]\nrelease = 5\n")
		b.see("#verdict.failure", "jatlas.toml:2")
		b.see("#index .state", "Failed")
		fixture.Check(t, os.Remove(filepath.Join(dir, "jatlas.toml")))
		b.see("#verdict", "Not imported yet")
	})

	b.run("a class opens before the import ends, and a failed import leads to its log", func(*testing.T) {
		edit("pom.xml", "</dependencies>", "<dependency><artifactId>nameless</artifactId></dependency></dependencies>")
		b.open(ui + "search?type=p.Calc")
		b.see(".member", "half(int)")
		b.see(".members", "follow the import")
		b.press("7")
		b.see("#verdict.failure", "The import failed")
		b.see(".build .state.bad", "not imported")
		b.shoot("status-failed")
		b.click(".build a", "Build log")
		b.see(".log", "nameless")
	})

	b.run("what is mended goes away by itself", func(*testing.T) {
		edit(calc, "a / 2", "a / two")
		edit("pom.xml", "<dependency><artifactId>nameless</artifactId></dependency>", "")
		b.press("7")
		b.see(".build .state.bad", "does not compile")
		b.shoot("status-errors")
		b.click("#verdict a", "See the errors")
		b.see("#errors li", "Calc.java:4")
		b.press("7")
		b.see("#verdict.warning", "")
		edit(calc, "a / two", "a / 2")
		b.see("#verdict.success", "Ready")
	})

	b.run("from an edit to a failing test and its line", func(t *testing.T) {
		edit(calc, "return a / 2;", "if (a > 0) throw new IllegalStateException(\""+markup+"\");\n        return 0;\n    }\n    public static void unused() {")
		b.press("4")
		b.see("#changed", "Calc#half(int)")
		b.see("#contracts summary", "added")
		b.see("#untested", "Calc#unused()")
		b.click("#tests button", "Run 2 tests")
		b.see(".live .bad", "p.CalcTest failed")
		b.see("#run", "Running p.SlowTest")
		b.shoot("run-live")
		fixture.Write(t, outside, "gate", "")
		b.see("#run", "1 of 2 tests failed")
		b.see(".failed-test pre", markup)
		if evaluate[bool](b, "'injected' in window") {
			t.Error("a failure's message was read as HTML")
		}
		b.shoot("run-failed")
		b.click(".failed-test .place", "Calc.java:4")
		b.see(".source .marked", "throw new IllegalStateException")

		b.press("4")
		fixture.Check(t, os.Remove(filepath.Join(outside, "gate")))
		b.click("#tests button", "Run 2 tests")
		b.click("#run button", "Stop")
		b.see("#run", "The run was stopped")
	})

	b.run("a refactoring shows as a diff", func(*testing.T) {
		b.click(".segments a", "Refactor")
		b.click(".chips a", "Rename")
		b.click("[name='arg.symbol']", "")
		b.press("Calc#half", kb.Tab, "halve", kb.Enter)
		b.see("#patch", "3 files +3 −3")
		b.see(".file-diff .removed", "int half(int a)")
		b.see(".file-diff .added", "Calc.halve(4)")
		b.see(".file-diff", markup)
		b.shoot("diff")
		b.open(ui + "impact?show=refactor&kind=delete&preview=true&arg.symbols=Calc%23half")
		b.see("[role=alert]", "would break")
		b.shoot("refused")
		b.click("#reasons .place", "CalcTest.java:3")
		b.see(".source .marked", "Calc.half(4)")
	})
}
