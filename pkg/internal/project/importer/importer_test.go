package importer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/record"
)

// A countingTool stands in for Maven where a test is about when a build runs. It
// generates a class from ../api/name.txt, which its survey does not know of. The
// packages maven and gradle test the importer with the real tools.
type countingTool struct {
	project.Tool
	runs int
}

func (*countingTool) Survey(*checkout.Tree, string, config.Import) project.Survey {
	return project.Survey{Definition: []string{"pom.xml"}, Outputs: []string{"target"}}
}

func (c *countingTool) Record(_ context.Context, run project.Run) (*project.Recording, error) {
	c.runs++
	at := run.Mirror.Path
	if pom, _ := os.ReadFile(at("pom.xml")); strings.Contains(string(pom), "broken") {
		return record.Convert(project.Maven, run, []record.Event{{Gap: &record.Gap{Code: record.ImportFailed, Cause: "no"}}}), nil
	}
	if err := os.RemoveAll(at("target")); err != nil {
		return nil, err
	}
	if name, err := os.ReadFile(at("../api/name.txt")); err == nil {
		if err := run.Mirror.Write("target/gen/"+strings.TrimSpace(string(name))+".java", name); err != nil {
			return nil, err
		}
	}
	sources, _ := filepath.Glob(at("*/*/*.java"))
	seen, _ := filepath.Glob(at("src/main/seen/*.java"))
	sources = append(sources, seen...)
	return record.Convert(project.Maven, run, []record.Event{
		{Module: &record.Module{Selector: "g:a", Name: "a", Dir: at("."), OutputDir: at("target")}},
		{Compilation: &record.Compilation{Module: "g:a", Name: "main", Output: at("target/classes"), Roots: []string{at("src/main"), at("target/gen")}, Sources: sources}},
		{Inputs: []string{at("../api/name.txt")}},
		{Declarations: []string{at("src/main/seen")}},
	}), nil
}

type subject struct {
	*Importer
	t    *testing.T
	root string
	home config.Home
	tool *countingTool
}

func open(t *testing.T, archive, dir string) *subject {
	root, err := filepath.EvalSymlinks(filepath.Join(fixture.Unpack(t, archive), dir))
	fixture.Check(t, err)
	s := &subject{t: t, root: root, home: config.Home(t.TempDir()), tool: new(countingTool)}
	s.restart()
	return s
}

func (s *subject) restart() {
	s.Importer = New(s.root, s.home, map[project.Kind]project.Tool{project.Maven: s.tool})
}

func (s *subject) model() *project.Model {
	s.t.Helper()
	tree, err := checkout.Scan(s.t.Context(), s.root, nil, checkout.Options{})
	fixture.Check(s.t, err)
	model, err := s.Import(s.t.Context(), Input{Tree: tree})
	fixture.Check(s.t, err)
	if again, err := s.Current(s.t.Context(), Input{Tree: tree}); again != model {
		s.t.Errorf("the model is not current right after its import: %v", err)
	}
	return model
}

// describe gives each compilation a line, with its files and what it sees.
func (s *subject) describe(model *project.Model) (lines []string) {
	for module, c := range model.Compilations() {
		line := fmt.Sprintf("%s/%s:", module.Name, c.Name)
		for _, root := range c.Roots {
			for _, file := range root.Files {
				if line += " " + file.Path; !checkout.StampOf(root.Abs(file.Path)).Regular {
					s.t.Errorf("%s cannot be read", file.Path)
				}
			}
		}
		for _, entry := range c.Visible() {
			line += " <" + entry.Compilation + strings.TrimPrefix(entry.Path, s.root+"/") + ">"
		}
		lines = append(lines, line)
	}
	for _, gap := range model.Gaps {
		lines = append(lines, gap.Code)
	}
	return lines
}

func (s *subject) expect(after string, runs int, want ...string) {
	s.t.Helper()
	before := s.tool.runs
	if got := s.describe(s.model()); !slices.Equal(got, want) || s.tool.runs-before != runs {
		s.t.Errorf("after %s, the build ran %d times, and the model is\n%q\nwant %d and\n%q", after, s.tool.runs-before, got, runs, want)
	}
}

func TestABuildRunsOnlyWhenWhatItReadsChanges(t *testing.T) {
	s := open(t, "-- p/pom.xml --\n-- p/src/main/A.java --\n-- p/target/gen/Old.java --\n-- api/name.txt --\nOne\n", "p")
	s.expect("a first import, which finds an input that was not copied", 2, "a/main: src/main/A.java target/gen/One.java")
	fixture.Write(t, s.root, "src/main/A.java", "class A {}")
	fixture.Write(t, s.root, "src/main/B.java", "class B {}")
	fixture.Write(t, s.root, "README.md", "")
	s.expect("edits of Java", 0, "a/main: src/main/A.java src/main/B.java target/gen/One.java")
	s.restart()
	s.expect("a restart", 0, "a/main: src/main/A.java src/main/B.java target/gen/One.java")

	want := "a/main: src/main/A.java src/main/B.java target/gen/Two.java"
	fixture.Write(t, s.root, "../api/name.txt", "Two")
	s.expect("an edit of the generator's input", 1, want)
	fixture.Write(t, s.root, "src/other/C.java", "")
	s.expect("a source in an unknown folder", 1, want)
	fixture.Check(t, os.RemoveAll(s.mirror.Path("target")))
	s.expect("damage to the cache", 1, want)

	fixture.Write(t, s.root, "pom.xml", "broken")
	s.expect("breaking the build", 1, want, "import-failed")
	s.expect("asking again", 0, want, "import-failed")
	fixture.Write(t, s.root, "pom.xml", "mended")
	s.expect("mending it", 1, want)
}

func TestJavaThatIsCompiledAgainstCountsByItsDeclarations(t *testing.T) {
	const file, want = "src/main/seen/A.java", "a/main: src/main/seen/A.java"
	s := open(t, "-- p/pom.xml --\n-- p/"+file+" --\nclass A { int m() { return 1; } }\n", "p")
	s.expect("a first import", 1, want)
	for _, step := range []struct {
		source string
		runs   int
	}{
		{"class A {\r\n int m() { return 2; } }", 0},
		{"class A { long m() { return 2; } }", 1},
		{"class A { long m() { return 3; } }", 0},
		{"import org.codehaus.groovy.ast.ASTNode; class A { long m() { return 3; } }", 1},
		{"import org.codehaus.groovy.ast.ASTNode; class A { long m() { return 4; } }", 1},
	} {
		fixture.Write(t, s.root, file, step.source)
		s.expect(step.source, step.runs, want)
		s.restart()
	}
}

func TestBulkIsNotCopied(t *testing.T) {
	s := open(t, "-- p/pom.xml --\n-- p/.gitignore --\nlocal.*\n-- p/local.properties --\n-- p/src/main/A.java --\n-- api/name.txt --\nOne\n", "p")
	for i := range maxFiles + 1 {
		fixture.Write(t, s.root, fmt.Sprintf("web/%d/%d.js", i%50, i), "")
	}
	s.model()
	if web, local := checkout.StampOf(s.mirror.Path("web")).Folder, s.mirror.IsCopy("local.properties"); web || !local {
		t.Errorf("the front end was copied: %t; the ignored settings were: %t", web, local)
	}
}

func TestAPlainFolder(t *testing.T) {
	s := open(t, `
-- p/.gitignore --
lib/
-- p/lib/x.jar --
-- p/src/a/A.java --
package a;
-- p/src/a/Unfinished.java --
-- p/test/a/ATest.java --
package a;
`, "p")
	s.expect("an import", 0, "p/main: src/a/A.java src/a/Unfinished.java <lib/x.jar>", "p/test: test/a/ATest.java <.||main> <lib/x.jar>")
	before := s.model().Structure
	if fixture.Write(t, s.root, "lib/x.jar", "rebuilt"); s.model().Structure == before {
		t.Error("a rebuilt jar went unnoticed")
	}
}

func TestEclipseProjects(t *testing.T) {
	const java = "<natures><nature>org.eclipse.jdt.core.javanature</nature></natures>"
	s := open(t, `
-- .gitignore --
.project
.classpath
.settings/
vendor/
-- base/.project --
<projectDescription><name>Base</name>`+java+`</projectDescription>
-- base/.classpath --
<classpath>
  <classpathentry kind="src" path="" excluding="old/"/>
  <classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER/org.eclipse.jdt.internal.debug.ui.launcher.StandardVMType/jdk1.6.0_45"/>
  <classpathentry kind="lib" path="vendor/shared.jar" exported="true"/>
  <classpathentry kind="lib" path="vendor/private.jar"/>
</classpath>
-- base/.settings/org.eclipse.core.resources.prefs --
encoding/<project>=GBK
-- base/vendor/shared.jar --
-- base/vendor/private.jar --
-- base/Base.java --
-- base/old/Old.java --
-- app/.project --
<projectDescription><name>App</name>`+java+`
  <linkedResources><link><name>more</name><locationURI>PARENT-1-PROJECT_LOC/common</locationURI></link></linkedResources>
</projectDescription>
-- app/.classpath --
<classpath><classpathentry kind="src" path="code"/><classpathentry kind="src" path="more"/><classpathentry kind="src" path="/Base"/></classpath>
-- app/code/Main.java --
-- common/Common.java --
`, ".")
	app := "App/main: app/code/Main.java common/Common.java <base||main> <base/vendor/shared.jar>"
	s.expect("an import", 0, app, "Base/main: base/Base.java <base/vendor/shared.jar> <base/vendor/private.jar>")
	if encoding := s.model().Modules[1].Compilations[0].Encoding; encoding != "GBK" {
		t.Errorf("the encoding is %q", encoding)
	}
	fixture.Check(t, os.Remove(filepath.Join(s.root, "base/vendor/private.jar")))
	s.expect("losing a jar", 0, app, "Base/main: base/Base.java <base/vendor/shared.jar>", "unresolved-dependency")
	fixture.Write(t, s.root, "base/vendor/private.jar", "")
	s.expect("its return", 0, app, "Base/main: base/Base.java <base/vendor/shared.jar> <base/vendor/private.jar>")
}

func TestAFolderWithNoJava(t *testing.T) {
	open(t, "-- README.md --\n", ".").expect("an import", 0, "no-project")
}

// An annotation processor may read it.
func TestAnEditOfAResourceMakesANewGeneration(t *testing.T) {
	s := open(t, "-- src/main/java/A.java --\n-- src/main/resources/words.txt --\none\n", ".")
	before := s.model()
	fixture.Write(t, s.root, "src/main/resources/words.txt", "another")
	if after := s.model(); after.Generation == before.Generation || after.Structure != before.Structure {
		t.Errorf("the model went from %+v to %+v", before, after)
	}
}
