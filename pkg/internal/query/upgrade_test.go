package query_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/query"
)

func TestUpgrade(t *testing.T) {
	t.Parallel()
	const oldGuava, newGuava = "com.google.guava:guava:19.0", "com.google.guava:guava:33.5.0-jre"
	old, next := fixture.Artifact(t, oldGuava), fixture.Artifact(t, newGuava)
	dir := fixture.Unpack(t, `
-- src/app/Report.java --
package app;

import com.google.common.base.Objects;

class Report {
	String describe() { return Objects.toStringHelper(this).toString(); }
	Object digest() { return com.google.common.hash.Hashing.md5(); }
	Object later() { return com.google.common.util.concurrent.SettableFuture.create(); }

	static class Rule implements com.google.common.collect.MapConstraint<String, String> {
		public void checkKeyValue(String key, String value) {}
	}
}
-- lib/torn.jar --
not a jar
`)
	engine, err := query.NewEngine(dir, query.EngineOptions{Home: config.Home(fixture.SharedHome(t))})
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, engine.Close()) })
	classes := []string{fixture.Javac(t, filepath.Join(dir, "src"), "-cp", old)}
	ask := func(old, next string, classpath ...string) (*query.UpgradeAnswer, error) {
		return query.Ask(t.Context(), engine, query.Upgrade{Old: old, New: next}, query.Options{View: query.View{Classes: classes, Classpath: classpath}}, nil)
	}
	codes := func(a *query.UpgradeAnswer) (codes string) {
		for _, note := range a.Notes {
			codes += note.Code + " "
		}
		return strings.TrimSpace(codes)
	}

	t.Run("coordinates", func(t *testing.T) {
		a, err := ask(oldGuava, newGuava, old)
		fixture.Check(t, err)
		const want = `3 uses would break.

Breaks:
  app.Report#describe() → com.google.common.base.Objects#toStringHelper(Object)  [removed]  src/app/Report.java:6
  app.Report#describe() → com.google.common.base.Objects$ToStringHelper  [removed]  src/app/Report.java:6
  app.Report$Rule → com.google.common.collect.MapConstraint  [removed]  src/app/Report.java:10

Newly deprecated:
  app.Report#digest() → com.google.common.hash.Hashing#md5()  [now deprecated]  src/app/Report.java:7
`
		got, _, _ := strings.Cut(a.Text(), "\nReached, and its code changed:\n")
		if diff := cmp.Diff(want, got); diff != "" || codes(a) != "new-dependency" || !a.Complete || a.ExitCode() != query.ExitGateFailed {
			t.Errorf("notes %v (-want +got)\n%s", a.Notes, diff)
		}
		if data, _ := json.Marshal(a); strings.Contains(string(data), "null") {
			t.Errorf("a list is null: %s", data)
		}
	})

	t.Run("jars bring no dependency", func(t *testing.T) {
		a, err := ask(old, next)
		fixture.Check(t, err)
		if !strings.Contains(a.Text(), "app.Report#later() → com.google.common.util.concurrent.SettableFuture  [now needs ") || codes(a) != "new-dependency library-added" {
			t.Errorf("notes %v\n%s", a.Notes, a.Text())
		}
	})

	t.Run("a use in another library", func(t *testing.T) {
		other := classes[0]
		caller := fixture.Javac(t, fixture.Unpack(t, "-- Main.java --\npackage app; class Main { void go() { new Report().describe(); } }"), "-cp", other)
		a, err := query.Ask(t.Context(), engine, query.Upgrade{Old: old, New: next}, query.Options{View: query.View{Classes: []string{caller}, Classpath: []string{other, old}}}, nil)
		fixture.Check(t, err)
		if a.Failing != 2 || !strings.Contains(a.Text(), "[removed]\n    reached in 1 call, starting with app.Main#go() → app.Report#describe()\n") {
			t.Errorf("notes %v\n%s", a.Notes, a.Text())
		}
	})

	t.Run("no change", func(t *testing.T) {
		a, err := ask(old, old, old)
		fixture.Check(t, err)
		if a.Text() != "Nothing would break.\n" || codes(a) != "" || a.ExitCode() != query.ExitAnswered {
			t.Errorf("notes %v\n%s", a.Notes, a.Text())
		}
	})

	t.Run("the project's libraries are not given", func(t *testing.T) {
		unrelated := fixture.ECJJar(t)
		a, err := ask(unrelated, unrelated)
		fixture.Check(t, err)
		if codes(a) != "missing-types library-unused" || a.ExitCode() != query.ExitCannotAnswer {
			t.Errorf("notes %v\n%s", a.Notes, a.Text())
		}
	})

	t.Run("bad operands", func(t *testing.T) {
		for operand, want := range map[string]string{"lib/absent.jar": "no jar at", "lib/torn.jar": "has no class that can be read", "src": "has no class", "a:b:c d": "neither a jar nor"} {
			_, err := ask(old, operand, old)
			if err == nil || notice.AsError(err).Blame != notice.BadRequest || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v", operand, err)
			}
		}
	})
}
