package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

const calc = "src/main/java/p/Calc.java"

// openCalc opens the sample with the build of one tool.
func openCalc(t *testing.T, tool string) *project {
	archive, err := os.ReadFile(filepath.Join("testdata", "runs", "calc.txtar"))
	fixture.Check(t, err)
	other := map[string]string{"maven": "build.gradle", "gradle": "pom.xml"}[tool]
	return open(t, strings.Replace(string(archive), "-- "+other+" --", "-- unused.md --", 1))
}

// expectRun sees that an account of a run of tests holds each of some texts.
func (p *project) expectRun(args string, texts ...string) {
	p.t.Helper()
	stdout, stderr, code := p.run(strings.Fields("test --json " + args)...)
	var a struct {
		Ran, Skipped   int
		Notes          []notice.Note
		Error          *notice.Error
		Failed, NotRun []struct {
			Class, Method, Message, File string
			Line                         int
		}
	}
	if err := json.Unmarshal([]byte(stdout), &a); err != nil {
		p.t.Fatalf("test %s: %s%s", args, stdout, stderr)
	}
	account := fmt.Sprintf("exit %d; ran %d; skipped %d; failed %v; not run %v; %v %v", code, a.Ran, a.Skipped, a.Failed, a.NotRun, a.Notes, a.Error)
	p.t.Logf("test %s: %s", args, account)
	for _, text := range texts {
		if !strings.Contains(account, text) {
			p.t.Errorf("test %s lacks %q", args, text)
		}
	}
}

// expectSelected sees that impact selects just some test methods, given in order.
func (p *project) expectSelected(args, want string) {
	p.t.Helper()
	var a struct{ Tests []struct{ Method string } }
	fixture.Check(p.t, json.Unmarshal([]byte(p.print(strings.Fields("impact --json "+args)...)), &a))
	var methods []string
	for _, test := range a.Tests {
		methods = append(methods, test.Method)
	}
	if slices.Sort(methods); strings.Join(methods, " ") != want {
		p.t.Errorf("impact %s selects %v, want %s", args, methods, want)
	}
}

// expectRecords follows a run of all tests.
func (p *project) expectRecords() {
	p.expectSelected("Calc#divide --static", "adds divides later")
	p.expectSelected("Calc#divide", "divides later") // A disabled test has no record.
	// One test of each pair did the work, and the other found it done.
	p.expectSelected("Units#count", "counts countsAgain reflects reflectsAgain spells spellsAgain")
	p.expectSelected("Units#spell", "spells spellsAgain")
	p.expectSelected("Units#shorten", "counts countsAgain")
	// The initializer could call this, and did not.
	p.expectSelected("Units#rare --static", "counts countsAgain reflects reflectsAgain spells spellsAgain")
	p.expectSelected("Units#rare", "")
	// Only one test took the branch, which now calls a new method.
	p.replace(calc, `append("plus");`, `append(plus());`)
	p.replace(calc, "public class Calc {", `public class Calc { private static String plus() { return "+"; }`)
	p.expectSelected("", "adds later")
	p.replace(calc, `append(plus());`, `append("plus");`)
	p.replace(calc, ` private static String plus() { return "+"; }`, "")
	p.replace(calc, "return divide(a, b);", "return +divide(a, b);")
	p.expectSelected("", "divides later")
	p.replace(calc, "return +divide(a, b);", "return divide(a, b);")
	// A new constant runs no code.
	p.replace(calc, "public class Calc {", "public class Calc { static final int TEN = 10;")
	p.expectSelected("", "")
	p.replace(calc, " static final int TEN = 10;", "")

	for file, want := range map[string]string{
		"w1.dat": "later readsAStream", "w2.dat": "later readsAPath",
		// The JDK keeps a bundle, so the second test shows no read.
		"w3.properties": "adds counts countsAgain divides keepsItsOptions later readsABundle readsAPath readsAStream readsItAgain reflects reflectsAgain spells spellsAgain",
	} {
		p.replace("src/test/resources/p/"+file, "\n", "0\n")
		p.expectSelected("", want)
		p.replace("src/test/resources/p/"+file, "0\n", "\n")
	}

	// The records were made before this edit, which leads adds to divide.
	p.replace(calc, "return a + b;", "return divide(a + b, 1);")
	p.expectSelected("Calc#divide", "adds divides later")
	p.replace(calc, "return divide(a + b, 1);", "return a + b;")
}

func TestRunningTests(t *testing.T) {
	for _, tool := range []string{"maven", "gradle"} {
		if tool == "gradle" && !fixture.Long() {
			continue
		}
		t.Run(tool, func(t *testing.T) {
			p := openCalc(t, tool)
			p.expectRun("--all --reports "+p.scratch, "exit 0; ran 13; skipped 1; failed []; not run []")
			report, err := os.ReadFile(filepath.Join(p.scratch, "TEST-p.UnitsTest.xml"))
			if fixture.Check(t, err); strings.Count(string(report), "<testcase ") != 6 || strings.Contains(string(report), "<property") {
				t.Errorf("the report is %s", report)
			}
			p.expectRun("", "exit 0; ran 0")
			p.expectRun("Calc", "exit 2", "is no test")
			p.expectRun("--all --classes "+p.scratch, "exit 2", "--classes")

			p.expectRecords()

			p.replace(calc, "a / b", "a / (b - b)")
			p.expectRun("", "exit 1", "failed [{p.CalcTest divides java.lang.ArithmeticException: / by zero "+calc+" 5}]; not run []")
			p.replace(calc, "a / (b - b)", "a / b")
			p.expectSelected("", "divides") // until it passes
			p.expectSelected("--static", "")
			if !fixture.Long() {
				return
			}
			p.expectRun("", "exit 0; ran 1")
			p.expectSelected("", "")
			// A record outlives an edit of a branch that its test did not take, which moves the lines of its own.
			p.replace(calc, `buffer.append("plus");`, "if (op < 0)\nreturn;\nbuffer.append(\"plus\");")
			p.expectRun("", "exit 0; ran 1")
			fixture.Commit(t, p.dir)
			p.replace(calc, `"other"`, `"more"`)
			p.expectSelected("", "divides later")
			p.replace(calc, "return a + b;", "return a + c;")
			p.expectRun("CalcTest#adds", "exit 3; ran 0", "not run [{p.CalcTest adds", "does-not-compile", " "+calc+":4: ")
			p.replace(calc, "return a + c;", "System.exit(0); return 2;")
			verdict := map[string]string{"maven": "build-failed", "gradle": "not-run"}[tool] // Gradle takes it for skipped.
			p.expectRun("CalcTest#adds", "exit 3; ran 0", "not run [{p.CalcTest adds", verdict, "a JVM ended during a test")
			p.replace(calc, "System.exit(0); return 2;", "for (;;) java.util.concurrent.locks.LockSupport.park();")
			p.expectRun("CalcTest#adds --timeout 45", "exit 3; ran 0", "not run [{p.CalcTest adds", "timed-out", "while p.CalcTest")
		})
	}
}

// The lines that ran are then not those of the checkout, so only whole methods count.
func TestABuildThatRewritesItsSources(t *testing.T) {
	if !fixture.Long() {
		t.Skip("set JATLAS_TEST_LONG")
	}
	p := openCalc(t, "gradle")
	p.replace("build.gradle", "test {", `def source = file('`+calc+`')
def tidy = tasks.register('tidy') { doLast { if (source.text.startsWith('package')) source.text = '\n\n' + source.text } }
compileJava.dependsOn tidy
test {`)
	fixture.Commit(t, p.dir)
	p.expectRun("--all", "exit 0; ran 13")
	p.replace(calc, `"other"`, `"more"`)
	p.expectSelected("", "adds divides later")
}

func TestRecordsOfEachRunner(t *testing.T) {
	if !fixture.Long() {
		t.Skip("set JATLAS_TEST_LONG")
	}
	archive, err := os.ReadFile(filepath.Join("testdata", "runs", "runners.txtar"))
	fixture.Check(t, err)
	p := open(t, string(archive))
	p.expectRun("--all", "exit 0; ran 22; skipped 0", "tests run in parallel")
	p.expectSelected("Sums#divide", "addsAtOnce afterSetUpNg divides4 divides6 dividesAlone dividesAtOnce dividesNg throwsNg")
	p.expectSelected("Sums#square", "squares4 squares4Again squares6 squares6Again squaresAlone squaresAtOnce")
	// A comment matters only to who reads the file.
	p.replace("four/src/main/java/r/Sums.java", "public class", "/* A comment. */ public class")
	p.expectSelected("", "readsEverySource")
	p.expectSelected("--static", "readsAnotherFile")
}

// javac alone compiles the sample, so nothing else has installed the library that the agent needs.
func TestRecordsWithNothingInstalled(t *testing.T) {
	if !fixture.Long() {
		t.Skip("set JATLAS_TEST_LONG")
	}
	home := t.TempDir()
	p := openCalc(t, "maven")
	p.env = append(p.env, "JATLAS_HOME="+home, "JDTLS_HOME=")
	p.expectRun("--all", "exit 0; ran 13")
	p.expectSelected("Calc#divide", "divides later")
}

func TestABuildOnJava8(t *testing.T) {
	if !fixture.Long() {
		t.Skip("set JATLAS_TEST_LONG")
	}
	archive, err := os.ReadFile(filepath.Join("testdata", "runs", "calc.txtar"))
	fixture.Check(t, err)
	p := open(t, strings.NewReplacer(">17<", ">${level}<", "Files.readString(Path.of(", "new String(Files.readAllBytes(Paths.get(", ".toURI()))", ".toURI())))",
		"-- build.gradle --", "-- .mvn/jvm.config --\n-Dlevel=8\n-- unused.md --").Replace(string(archive)))
	// This downloads all, since a JDK that tests install may not trust the repository.
	if log, passed := p.build("test"); !passed {
		t.Fatal(log)
	}
	p.env = append(p.env, "JAVA_HOME="+fixture.JDK(t, "8"))
	p.follow("clean")
	p.expectRun("--all", "exit 0; ran 13; skipped 1; failed []; not run []")
	p.expectRecords()
}
