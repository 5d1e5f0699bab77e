package rules_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/query"
)

const everyUse = `
	Every#annotated > Table
	Every#annotationValue() > Row
	Every#bounded() > Store
	Every#calls() > Row#load()
	Every#casts(Object) > Row
	Every#catches() > Fault
	Every#constructorReference() > Row#<init>()
	Every#declares() > Fault
	Every#enumValue() > Mode
	Every#field > Row
	Every#generic > Row
	Every#lambda() > Rows#load()
	Every#literal() > Row
	Every#makes() > Row#<init>()
	Every#makesArray() > Row
	Every#reads() > Row#count
	Every#reference() > Rows#load()
	Every#returns() > Row
	Every#switches(Mode) > Mode
	Every#switches(Mode) > Mode#ordinal()
	Every#takes(Row) > Row
	Every#takesMarked(int) > Table
	Every#tests(Object) > Row
	Every#writes() > Row#count
	Every$1 > Store
	Every$Argument > Row
	Every$Extends > Row$Key
	Every$Extends#<init>() > Row$Key#<init>()
	Every$Marked > Table
	Every$Opens#value() > Mode`

func TestRules(t *testing.T) {
	t.Parallel()
	sources, err := os.ReadFile(filepath.Join("testdata", "layers.txtar"))
	fixture.Check(t, err)
	dir := fixture.Unpack(t, string(sources))
	classes, library := fixture.Javac(t, filepath.Join(dir, "src")), t.TempDir()
	fixture.Check(t, os.Rename(filepath.Join(classes, "lib"), filepath.Join(library, "lib")))
	fixture.Check(t, os.RemoveAll(filepath.Join(dir, "src", "lib")))
	p := open(t, dir, query.View{Classes: []string{classes}, Classpath: []string{library}})

	const web, far = "from = 'app.web..'; forbid = ", "from = 'app.far..'; transitive = true; forbid = "
	for _, c := range []struct{ name, keys, want string }{
		{"every kind of use", "from = 'app.uses'; forbid = 'app.db..'", everyUse},
		{"packages below", web + "'app.db.*..'", "Page#pool() > Pool#take()"},
		{"one package", web + "'app.dbx'", "Page#near() > Near#miss()"},
		{"a package anywhere", web + "'..inner..'", "Page#pool() > Pool#take()"},
		{"alternatives", web + "'app.[db.in*|dbx]..'", "Page#near() > Near#miss()\nPage#pool() > Pool#take()"},
		{"a type and those in it", web + "'app.db.Row'",
			"Page#all() > Row#load()\nPage#count() > Row#count\nPage#key() > Row$Key#<init>()\nPage#one() > Row#load(int)"},
		{"a nested type", web + "'app.db.Row.Key'", "Page#key() > Row$Key#<init>()"},
		{"a simple name", web + "'Rows'", "Page#many() > Rows#load()"},
		{"types by their ending", web + "'app..*ool'", "Page#pool() > Pool#take()"},
		{"overloads, also through a subclass", web + "'app.db.Row#load'", "Page#all() > Row#load()\nPage#one() > Row#load(int)\nPage#wide() > Wide#load(int)"},
		{"one overload", web + "'Row::load()'", "Page#all() > Row#load()"},
		{"a method after a dot", web + "'app.db.Row.load()'", "Page#all() > Row#load()"},
		{"a field", web + "'Row#count'", "Page#count() > Row#count"},
		{"a method that is not called", web + "'Row#save'", ""},
		{"what an annotation marks", web + "'@Risky'", "Page#tools() > Tools#level\nPage#tools() > Tools#sharp()\nPage#tools() > Tools$Saw#cut()"},
		{"an annotation that marks nothing yet", web + "'@app.mark.Spare'", ""},
		{"from a method", "from = 'Page#one'; forbid = 'app.db..'", "Page#one() > Row#load(int)"},
		{"from an annotation", "from = '@Risky'; forbid = ['app.dbx..', 'Rows']", "Page#near() > Near#miss()"},
		{"direct only", "from = 'app.far..'; forbid = ['app.db..', 'java.sql..']", "Front#direct() > Rows#<init>()"},
		{"transitive", far + "'app.db..'", `
			Front#both() > Service#run() > Rows#load()
			Front#direct() > Rows#<init>()
			Front#dispatched(Job) > Job$Saving#work() > Rows#load()
			Front#helped() > Help#deep() > Help#shallow() > Rows#load()
			Front#later() > Help#shallow() > Rows#load()
			Front#reads() > Help#count() > Row#count
			Front#served() > Service#run() > Rows#load()`},
		{"except through", far + "'Rows#load'; except_through = ['app.service..', 'Job']", `
			Front#both() > Help#deep() > Help#shallow() > Rows#load()
			Front#direct() > Help#deep() > Help#shallow() > Rows#load()
			Front#helped() > Help#deep() > Help#shallow() > Rows#load()
			Front#later() > Help#shallow() > Rows#load()`},
		{"through a library", "from = 'Front#library'; transitive = true; forbid = 'java.sql..'",
			"Front#library() > Client#send() > Client$Sql#write() > DriverManager#println(String)"},
		{"a library's class that is never made", "from = 'Front#quietLibrary'; transitive = true; forbid = 'java.sql..'", ""},
		{"except through a library", far + "'java.sql..'; except_through = 'lib..'", ""},
	} {
		t.Run(c.name, func(t *testing.T) { wantFindings(t, p.check(t, rule(c.keys), query.Check{}), c.want) })
	}

	t.Run("places", func(t *testing.T) {
		places := map[string]string{}
		for _, f := range p.check(t, rule("from = 'app.uses'; forbid = 'app.db..'"), query.Check{}).Findings {
			places[strings.TrimPrefix(f.From, "app.uses.Every")] = f.Place()
		}
		for from, line := range map[string]string{"#generic": "7", "#takes(app.db.Row)": "10", "#calls()": "15", "$Marked": "31"} {
			if want := "src/app/uses/Every.java:" + line; places[from] != want {
				t.Errorf("%s is at %s, want %s", from, places[from], want)
			}
		}
	})

	t.Run("cycles", func(t *testing.T) {
		for pattern, want := range map[string]string{
			"ring.(*)..":   "ring.c>ring.a",
			"ring.(a|b)..": "",
			"ring.(*)":     "",
			"ring.(**)":    "ring.c.deep>ring.a ring.d>ring.d.in",
			"ring.d..":     "ring.d>ring.d.in",
			"cross.(**)":   "",
			"cross.*.(*)":  "cross.*.user>cross.*.bill",
		} {
			var got []string
			for _, f := range p.check(t, rule("no_cycles = '"+pattern+"'"), query.Check{}).Findings {
				got = append(got, f.From+">"+f.To)
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%s: got %v, want %s", pattern, got, want)
			}
		}
		text := p.check(t, rule("no_cycles = 'ring.(*)..'"), query.Check{}).Text()
		if !strings.HasPrefix(text, "src/ring/c/deep/C.java:4") || !strings.Contains(text, "ring.c → ring.a → ring.b → ring.c") {
			t.Error(text)
		}
	})

	t.Run("a rule that matches nothing", func(t *testing.T) {
		for keys, culprit := range map[string]string{
			"from = 'app.wbe..'; forbid = 'app.db..'": `jatlas.toml:5: in the rule "r", from = "app.wbe.."`,
			"from = 'lib..'; forbid = 'app.db..'":     `from = "lib.."`,
			"from = '@Spare'; forbid = 'app.db..'":    `from = "@Spare"`,
			web + "['app.db..', 'java.sqll..']":       `forbid = "java.sqll.."`,
			web + "'Row#laod'":                        `"Row#laod"`,
			web + "'Row#load(long)'":                  `"Row#load(long)"`,
			web + "'@Riksy'":                          `"@Riksy"`,
			far + "'Row'; except_through = 'svc..'":   `except_through = "svc.."`,
			"no_cycles = 'rnig.(*)..'":                `no_cycles = "rnig.(*).."`,
		} {
			_, err := p.ask(t, rule(keys), query.Check{})
			wantError(t, err, "empty-rule", culprit)
		}
	})

	t.Run("a malformed pattern", func(t *testing.T) {
		for _, keys := range []string{"no_cycles = 'ring.(*..'", "no_cycles = 'ring.((*))'", web + "'app.[db..'", web + "'a|b'", web + "'Row#load(int'"} {
			_, err := p.ask(t, rule(keys), query.Check{})
			wantError(t, err, "bad-pattern", "jatlas.toml:"+strconv.Itoa(5+strings.Count(keys, "; "))+":")
		}
	})

	t.Run("linkage", func(t *testing.T) {
		wantFindings(t, p.check(t, "", query.Check{}), "")
		other := p
		other.view.Classpath = []string{fixture.Javac(t, fixture.Unpack(t, "-- Client.java --\npackage lib; public class Client { public static void send() {} }"))}
		a := other.check(t, "", query.Check{})
		wantFindings(t, a, "Front#quietLibrary() > Client#quiet()")
		if !strings.HasPrefix(a.Text(), "src/app/far/Front.java:12  [linkage]") {
			t.Error(a.Text())
		}
	})

	t.Run("test code", func(t *testing.T) {
		split := p
		tests := filepath.Join(dir, "target", "test-classes")
		fixture.Check(t, os.MkdirAll(filepath.Join(tests, "app"), 0o755))
		fixture.Check(t, os.Rename(filepath.Join(classes, "app", "web"), filepath.Join(tests, "app", "web")))
		split.view.Classes = []string{classes, tests}
		wantFindings(t, split.check(t, rule("from = 'app..'; forbid = 'app.dbx'"), query.Check{}), "Every#near() > Near#miss()")
		wantFindings(t, split.check(t, rule("from = ['app.uses', 'app.web']; forbid = 'app.dbx'"), query.Check{}),
			"Every#near() > Near#miss()\nPage#near() > Near#miss()")
	})
}
