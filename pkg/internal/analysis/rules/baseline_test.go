package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/query"
)

const oldCode = `
-- old/Main.java --
package old;
public class Main {
	public static void main(String[] args) { new old.web.Page().all(); }
	public static void help() { old.db.Db.open(); }
	static void dead() {}
}
-- old/db/Db.java --
package old.db;
public class Db {
	public enum Mode { A, B }
	old.web.Page owner;
	public static int open() { return 1; }
	public static int read() { return 2; }
}
-- old/web/Page.java --
package old.web;
import old.db.Db;
public class Page {
	// top
	int handle = Db.open();
	public void all() { lambdas(1); first().run(); second().run(); local(1, ""); deep(); switches(null); }
	void lambdas(int n) { Runnable r = () -> { Runnable inner = () -> System.out.println(Db.read() + n); inner.run(); }; r.run(); }
	Runnable first() { return new Runnable() { public void run() { Db.read(); } }; }
	Runnable second() { return new Runnable() { public void run() { Db.read(); } }; }
	void local(int n, String s) { class Local { Local() { System.out.println(s + n + Db.read()); } } new Local(); }
	void deep() { old.Main.help(); }
	int switches(Db.Mode mode) { switch (mode) { case A: return 1; default: return 0; } }
}
`

// renumbering moves every line of Page, and takes the first number of each kind.
const renumbering = `

	static {
		Runnable a = () -> {}, b = new Runnable() { public void run() {} };
		class Local {}
		new Local();
	}
`

const oldSettings = `
[check]
unused = true
[[rule]]
name = "layers"
from = "old.web.."
forbid = "old.db.."
[[rule]]
name = "cycles"
no_cycles = "old.(*).."
[[rule]]
name = "reach"
from = "Page#deep"
forbid = "old.db.."
transitive = true
`

func TestBaselines(t *testing.T) {
	t.Parallel()
	p := open(t, t.TempDir(), query.View{Classes: []string{fixture.Javac(t, fixture.Unpack(t, oldCode))}})
	content := func(name string) string {
		data, err := os.ReadFile(name)
		fixture.Check(t, err)
		return string(data)
	}
	version1 := content(filepath.Join("testdata", "version1.baseline"))
	path := filepath.Join(p.dir, "accepted")
	read, update := query.Check{Baseline: "accepted"}, query.Check{Baseline: "accepted", UpdateBaseline: true}
	passes := func(t *testing.T, p project) {
		t.Helper()
		if a := p.check(t, oldSettings, read); a.ExitCode() != 0 || a.Text() != "No new findings.\nThe baseline accepts 11 findings.\n" {
			t.Errorf("exit code %d\n%s", a.ExitCode(), a.Text())
		}
	}

	t.Run("version 1 is written", func(t *testing.T) {
		_, err := p.ask(t, oldSettings, read)
		wantError(t, err, "no-baseline", path)
		if a := p.check(t, oldSettings, update); a.ExitCode() != 0 {
			t.Error(a.Text())
		}
		if diff := cmp.Diff(version1, content(path)); diff != "" {
			t.Errorf("(-want +got)\n%s", diff)
		}
		if files := fixture.Files(t, p.dir, ""); len(files) != 2 {
			t.Errorf("want the settings and the baseline alone, got %v", files)
		}
	})

	t.Run("as editors save it", func(t *testing.T) {
		for _, text := range []string{version1, "\ufeff" + strings.ReplaceAll(version1, "\n", " \r\n"), strings.TrimSpace(version1)} {
			fixture.Write(t, p.dir, "accepted", text)
			passes(t, p)
		}
	})

	t.Run("moved, renumbered and compiled by ECJ", func(t *testing.T) {
		moved := p
		moved.view.Classes = []string{fixture.ECJ(t, fixture.Unpack(t, strings.Replace(oldCode, "// top", renumbering, 1)))}
		if text := moved.check(t, oldSettings, query.Check{}).Text(); !strings.Contains(text, "Page$3#run()") || !strings.Contains(text, "Page$2Local") {
			t.Errorf("nothing was renumbered:\n%s", text)
		}
		fixture.Write(t, p.dir, "accepted", version1)
		passes(t, moved)
	})

	t.Run("new findings fail and fixed ones are told", func(t *testing.T) {
		const twice, gone = "layers | old.web.Page$_#run() | old.db.Db#read()\n", "layers | old.web.Gone#x() | old.db.Db#read()"
		fixture.Write(t, p.dir, "accepted", version1+gone)
		if a := p.check(t, oldSettings, read); a.ExitCode() != 0 || !slices.Equal(a.Fixed, []string{gone}) || !strings.Contains(a.Text(), gone) {
			t.Errorf("exit code %d\n%s", a.ExitCode(), a.Text())
		}
		fixture.Write(t, p.dir, "accepted", strings.NewReplacer(twice+twice, twice, "cycles | old.web | old.db\n", "").Replace(version1))
		a := p.check(t, oldSettings, read)
		wantFindings(t, a, "web > db\nPage$2#run() > Db#read()")
		if a.ExitCode() != query.ExitGateFailed || a.Accepted != 9 {
			t.Errorf("exit code %d\n%s", a.ExitCode(), a.Text())
		}
	})

	t.Run("an incomplete answer", func(t *testing.T) {
		torn := p
		torn.view.Classpath = []string{filepath.Join(fixture.Unpack(t, "-- torn.jar --\nnot a jar"), "torn.jar")}
		before := version1 + "unused | old.Gone\n"
		fixture.Write(t, p.dir, "accepted", before)
		_, err := torn.ask(t, oldSettings, update)
		wantError(t, err, "incomplete", "not written")
		a, err := torn.ask(t, oldSettings, read)
		fixture.Check(t, err)
		if content(path) != before || len(a.Fixed) > 0 || a.ExitCode() != query.ExitCannotAnswer {
			t.Errorf("exit code %d\n%s\n%s", a.ExitCode(), a.Text(), content(path))
		}
	})

	t.Run("other files are left alone", func(t *testing.T) {
		for _, text := range []string{"<project/>\n", "\n" + version1, "jatlas-baseline 2\nnew | things\n"} {
			fixture.Write(t, p.dir, "accepted", text)
			for _, q := range []query.Check{read, update} {
				_, err := p.ask(t, oldSettings, q)
				wantError(t, err, "bad-baseline", path)
			}
			if content(path) != text {
				t.Errorf("%q became %q", text, content(path))
			}
		}
		_, err := p.ask(t, oldSettings, query.Check{Baseline: ".", UpdateBaseline: true})
		wantError(t, err, "bad-baseline", "not an ordinary file")
	})

	t.Run("an unfinished merge is refused, and can be written over", func(t *testing.T) {
		fixture.Write(t, p.dir, "accepted", version1+"<<<<<<< HEAD\nunused | A\n=======\nunused | B\n>>>>>>> main\n")
		_, err := p.ask(t, oldSettings, read)
		wantError(t, err, "bad-baseline-entry", "accepted:15")
		p.check(t, oldSettings, update)
		passes(t, p)
	})
}
