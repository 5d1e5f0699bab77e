package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// twoModules is a repository whose project is in app. Each module has one test.
const twoModules = `
-- .gitignore --
target/
-- api/openapi.yaml --
schema: {$ref: "../types/pet.yaml"}
-- types/pet.yaml --
type: object
-- core/pom.xml --
<project><artifactId>core</artifactId></project>
-- core/src/main/java/Core.java --
class Core {}
-- unrelated/src/main/java/Other.java --
class Other {}
-- app/pom.xml --
<project><artifactId>app</artifactId><modules><module>a</module><module>b</module><module>../core</module></modules></project>
-- app/README.md --
Text.
-- app/docs/guide.md --
Text.
-- app/docs/example.json --
{}
-- app/a/README.md --
Text.
-- app/a/db/changelog.xml --
<changes/>
-- app/a/pom.xml --
<project><artifactId>a</artifactId><properties><spec>${project.basedir}/../../api/openapi.yaml</spec></properties></project>
-- app/a/src/main/java/a/resources/A.java --
package a.resources;
public class A { public static int one() { return 1; } }
-- app/a/src/test/java/a/ATest.java --
package a;
public class ATest { @org.junit.Test public void one() { a.resources.A.one(); } }
-- app/b/pom.xml --
<project><artifactId>b</artifactId></project>
-- app/b/src/main/java/b/B.java --
package b;
public class B { public static int two() { return 1; } }
-- app/b/src/test/java/b/BTest.java --
package b;
public class BTest { @org.junit.Test public void two() { B.two(); new java.io.File("../docs/example.json"); } }
`

// Shell functions for the cases, which start in the project with all committed.
const hidingTools = `set -e
A=a/src/main/java/a/resources/A.java B=b/src/main/java/b/B.java
edit() { sed 's/return 1/return 2/' "$1" > "$HOME/edited"; cat "$HOME/edited" > "$1"; }
commit() { git add -A; git commit -qm Change; }
repository() { (cd "$1"; git init -q; commit); }
submodule() {
	mv b/src/main "$HOME/sub"; repository "$HOME/sub"; commit
	git -c protocol.file.allow=always submodule -q add "$HOME/sub" b/src/main; commit
}
link() { mv b/src/main/java "$1"; ln -s "$PWD/$1" b/src/main/java; commit; }
`

func TestNoChangeIsHidden(t *testing.T) {
	t.Parallel()
	binary, environment := fixture.Binary(t), testEnvironment(t)
	sources := fixture.Unpack(t, twoModules+"-- app/Test.java --\npackage org.junit;\n"+
		"@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) public @interface Test {}\n")
	classes := fixture.Javac(t, filepath.Join(sources, "app"))
	const a, b, methodA, methodB = "a.ATest", "b.BTest", "a.resources.A#one()", "b.B#two()"
	const both = a + " " + b // with --classes, a widening concerns every module
	for _, c := range []struct {
		name, script, ask string
		tests, changed    string
		gap               string // the code of a note that makes the answer incomplete
	}{
		{name: "what nothing reads", script: `for f in README.md a/README.md docs/guide.md ../unrelated/src/main/java/Other.java; do echo >> $f; done`},
		{name: "a module beside", script: `echo 'class More {}' >> ../core/src/main/java/Core.java`, tests: both},
		{name: "an input beside", script: `echo 'x: y' >> ../api/openapi.yaml`, tests: both},
		{name: "an input of an input", script: `rm ../types/pet.yaml`, tests: both},
		{name: "a changelog that is data", script: `echo '<more/>' > a/db/changelog.xml`, tests: both},
		{name: "a document that a test reads", script: `echo '[]' > docs/example.json`, tests: both},
		{name: "a package named resources", script: `edit $A`, tests: a, changed: methodA},
		{name: "assume-unchanged", script: `git update-index --assume-unchanged $B; edit $B`, tests: b, changed: methodB},
		{name: "skip-worktree", script: `git update-index --skip-worktree $B; edit $B`, tests: b, changed: methodB},
		{name: "a replaced commit", script: `edit $B; commit; git replace HEAD~ $(git commit-tree -m Same HEAD^{tree})`, ask: "impact --base HEAD~", tests: b, changed: methodB},
		{name: "a filter", script: `echo '*.java filter=hide' > ../.git/info/attributes
			git config filter.hide.clean "touch '$HOME/ran'; sed 's/return 2/return 1/'"; edit $B`, tests: b, changed: methodB},
		{name: "a resource that one clone ignores", script: `echo '*.txt' > ../.git/info/exclude; mkdir b/src/main/resources; echo > b/src/main/resources/new.txt`, tests: both},
		{name: "converted line ends", script: `git config core.autocrlf true; rm a/db/changelog.xml; git checkout -q .; grep -q "$(printf '\r')" a/db/changelog.xml`},
		{name: "a dirty submodule", script: `submodule; git config submodule.app/b/src/main.ignore dirty; edit $B`, tests: b, changed: methodB},
		{name: "a bumped submodule", script: `submodule; git config diff.ignoreSubmodules all; edit $B; cd b/src/main; commit`, tests: b, changed: methodB},
		{name: "a linked folder", script: `link ../unrelated/shared; edit $B`, tests: b, changed: methodB},
		{name: "a link to another repository", script: `link ../../far; repository ../../far; edit $B`, tests: b, changed: methodB},
		{name: "a link out of git", script: `link ../../far`, tests: both, gap: "unknown-change"},
		{name: "a sparse checkout", script: `cd ..; git sparse-checkout set --no-cone '/*' '!B.java'`, ask: "callers A#one", gap: "absent-source"},
		{name: "a sparse checkout without documents", script: `cd ..; git sparse-checkout set --no-cone '/*' '!guide.md' '!unrelated'`},
		{name: "a sparse checkout without an input", script: `cd ..; git sparse-checkout set --no-cone '/*' '!api'`, tests: both, gap: "unknown-change"},
		{name: "an uninitialised submodule", script: `submodule; git submodule -q deinit --all`, ask: "callers A#one", gap: "absent-source"},
		{name: "a git that refuses", script: `git config core.repositoryFormatVersion 99`, ask: "callers A#one", gap: "git-refused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			top := filepath.Join(home, "repository")
			fixture.Check(t, os.Rename(fixture.Unpack(t, twoModules), top))
			run := func(program string, args ...string) []byte {
				cmd := exec.CommandContext(t.Context(), program, args...)
				cmd.Dir, cmd.Stderr = filepath.Join(top, "app"), t.Output()
				cmd.Env = slices.Concat(os.Environ(), environment, []string{"HOME=" + home})
				out, err := cmd.Output()
				fixture.Check(t, err)
				return out
			}
			fixture.Write(t, home, ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
			run("sh", "-c", hidingTools+"repository ..\n"+c.script)
			args := strings.Fields(c.ask)
			if c.ask == "" {
				args = []string{"impact"}
			}
			for _, module := range []string{"a", "b"} { // as a build after the edit would
				output := filepath.Join(module, "target", "classes")
				fixture.Check(t, os.CopyFS(filepath.Join(top, "app", output, module), os.DirFS(filepath.Join(classes, module))))
				args = append(args, "--classes", output)
			}
			before := fixture.Digest(t, filepath.Join(top, ".git"))
			out := run(binary, append(args, "--json")...)
			var answer struct {
				Changed  []string
				Tests    []struct{ Class string }
				Complete bool
			}
			fixture.Check(t, json.Unmarshal(out, &answer))
			var tests []string
			for _, test := range answer.Tests {
				tests = append(tests, test.Class)
			}
			if strings.Join(tests, " ") != c.tests || strings.Join(answer.Changed, " ") != c.changed ||
				answer.Complete != (c.gap == "") || !strings.Contains(string(out), c.gap) {
				t.Errorf("want the tests %q, the change %q and the gap %q, got %s", c.tests, c.changed, c.gap, out)
			}
			if _, err := os.Stat(filepath.Join(home, "ran")); err == nil {
				t.Error("a program that the repository names was run")
			}
			if fixture.Digest(t, filepath.Join(top, ".git")) != before {
				t.Error(".git was written to")
			}
		})
	}
}
