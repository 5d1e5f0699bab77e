package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

const checkedOut = `
-- .gitignore --
/a/target/generated-sources
-- pom.xml --
<project><artifactId>parent</artifactId></project>
-- a/pom.xml --
<project><artifactId>alpha</artifactId></project>
-- a/src/main/java/p/target/Same.java --
package p.target;
public class Same { enum Inner {} void f() { record Local() {} new Object() {}; } }

class Second {}
-- a/src/main/java/wrong/Moved.java --
package right; @interface Moved {}
-- a/src/main/kotlin/Tools.kt --
@file:JvmName("Tools")
package p.kt
-- a/src/main/resources/mappers/M.xml --
-- a/src/test/resources/it/pom.xml --
-- a/src/test/resources/it/src/main/java/Data.java --
class Data {}
-- a/target/classes/mappers/M.xml --
-- a/target/site/Copy.java --
class Copy {}
-- a/target/generated-sources/g/Made.java --
package g; interface Made {}
-- b/pom.xml --
<project><artifactId>beta</artifactId></project>
-- b/src/main/java/p/target/Same.java --
package p.target; class Same {}
-- b/src/main/resources/mappers/M.xml --
-- notes/Stray.java --
class Stray {}
`

func scan(t *testing.T, dir string) *checkout.Tree {
	t.Helper()
	tree, err := checkout.Scan(t.Context(), dir, nil, checkout.Options{})
	fixture.Check(t, err)
	return tree
}

func update(t *testing.T, previous *Index, tree *checkout.Tree, model provider, cache *store.Store) *Index {
	t.Helper()
	x, err := Update(t.Context(), previous, tree, model(tree), config.Import{}, cache)
	fixture.Check(t, err)
	return x
}

func rows(x *Index) (rows []string) {
	for t := range x.Types() {
		rows = append(rows, fmt.Sprintf("%s %s %s:%d %s", t.Kind, t.Name, t.File.Path, t.Line, t.File.Module.Name))
	}
	return rows
}

// A provider gives the model of a tree.
type provider func(*checkout.Tree) *project.Model

func guessed(exclude ...string) provider {
	return func(tree *checkout.Tree) *project.Model {
		return new(layout.Guesser).Guess(tree, config.Import{Exclude: exclude})
	}
}

// imported has a build's word on the roots, so no stray file.
func imported(tree *checkout.Tree) *project.Model {
	model := guessed("notes")(tree).Clone()
	model.Guessed = false
	const generated = "a/target/generated-sources"
	main := model.Modules[1].Compilations[0]
	main.Roots = append(main.Roots, project.Root{Dir: generated, Path: tree.Abs(generated), Generated: true, Files: []checkout.File{{Path: generated + "/g/Made.java"}}})
	return model
}

func TestWhichFilesCount(t *testing.T) {
	dir := fixture.Unpack(t, checkedOut)
	always := []string{
		"class p.target.Same a/src/main/java/p/target/Same.java:2 alpha",
		"enum p.target.Same$Inner a/src/main/java/p/target/Same.java:2 alpha",
		"record p.target.Same$1Local a/src/main/java/p/target/Same.java:2 alpha",
		"class p.target.Second a/src/main/java/p/target/Same.java:4 alpha",
		"annotation right.Moved a/src/main/java/wrong/Moved.java:1 alpha",
	}
	const inB = "class p.target.Same b/src/main/java/p/target/Same.java:1 beta"
	for name, c := range map[string]struct {
		model provider
		more  []string
	}{
		"guessed":  {guessed(), []string{inB, "class Stray notes/Stray.java:1 parent"}},
		"excluded": {guessed("notes"), []string{inB}},
		"imported": {imported, []string{"interface g.Made a/target/generated-sources/g/Made.java:1 alpha", inB}},
	} {
		if diff := cmp.Diff(slices.Concat(always, c.more), rows(update(t, nil, scan(t, dir), c.model, nil))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if got := rows(update(t, nil, nil, guessed(), nil)); got != nil {
		t.Errorf("with no project: %v", got)
	}
}

func TestFindingFiles(t *testing.T) {
	dir := fixture.Unpack(t, checkedOut)
	pathOf := func(f *File, ok bool) string {
		if !ok {
			return ""
		}
		return f.Path
	}
	for _, model := range []provider{guessed(), imported} {
		x := update(t, nil, scan(t, dir), model, nil)
		for _, c := range [][2]string{
			{pathOf(x.FileOf("p.target.Same$7", "Same.java", Near{Dir: "a"})), "a/src/main/java/p/target/Same.java"},
			{pathOf(x.FileOf("p.target.Same", "Same.java", Near{Dir: "b/target/classes"})), "b/src/main/java/p/target/Same.java"},
			{pathOf(x.FileOf("p.target.Second", "", Near{Dir: "b"})), "a/src/main/java/p/target/Same.java"},
			{pathOf(x.FileOf("right.Moved", "Moved.java", Near{Dir: ""})), "a/src/main/java/wrong/Moved.java"},
			{pathOf(x.FileOf("wrong.Moved", "Moved.java", Near{Dir: ""})), ""},
			{pathOf(x.FileOf("p.kt.ToolsKt", "Tools.kt", Near{Dir: ""})), "a/src/main/kotlin/Tools.kt"},
			{pathOf(x.FileOf("other.ToolsKt", "Tools.kt", Near{Dir: ""})), ""},
			{pathOf(x.Resource("mappers/M.xml", "b")), "b/src/main/resources/mappers/M.xml"},
			{pathOf(x.Resource("mappers/M.xml", "a/target/classes")), "a/src/main/resources/mappers/M.xml"},
			{pathOf(x.Resource("pers/M.xml", "a")), ""},
		} {
			if c[0] != c[1] {
				t.Errorf("got %q, want %q", c[0], c[1])
			}
		}
		for name, want := range map[string]int{"Same.java": 2, "arget/Same.java": 0, "wrong/Moved.java": 1, filepath.ToSlash(dir) + "/b/src/main/java/p/target/Same.java": 1} {
			if got := x.FilesEndingIn(name); len(got) != want {
				t.Errorf("%s names %d files, want %d", name, len(got), want)
			}
		}
	}
}

func TestOnlyChangedFilesAreRead(t *testing.T) {
	dir := fixture.Unpack(t, checkedOut)
	cache, err := store.Open(t.TempDir())
	fixture.Check(t, err)
	defer cache.Close()
	tree := scan(t, dir)
	first := update(t, nil, tree, guessed(), cache)
	if update(t, first, tree, guessed(), cache) != first {
		t.Error("an unchanged tree got a new index")
	}
	fixture.Write(t, dir, "notes/Stray.java", "\nenum Astray {}")
	tree = scan(t, dir)
	want := append(rows(first)[:6], "enum Astray notes/Stray.java:2 parent")
	// Were the other sources read again, they would now be missing.
	for _, file := range fixture.Files(t, dir, "Same.java") {
		fixture.Check(t, os.Remove(file))
	}
	for name, x := range map[string]*Index{"previous index": update(t, first, tree, guessed(), nil), "store": update(t, nil, tree, guessed(), cache)} {
		if diff := cmp.Diff(want, rows(x)); diff != "" || x.Gaps() != nil {
			t.Errorf("from the %s: %v %s", name, x.Gaps(), diff)
		}
	}
	if gaps := update(t, nil, tree, guessed(), nil).Gaps(); len(gaps) != 1 || strings.Count(gaps[0].Message, "Same.java") != 2 {
		t.Errorf("with neither: %v", gaps)
	}
}

func TestDeclaredEncodingIsUsed(t *testing.T) {
	const text = "class Заказ {}\n"
	saved, err := charset.Lookup("Cp1251").NewEncoder().String(text)
	fixture.Check(t, err)
	dir := t.TempDir()
	fixture.Write(t, dir, "A.java", saved)
	tree := scan(t, dir)
	x := update(t, update(t, nil, tree, guessed(), nil), tree, func(tree *checkout.Tree) *project.Model {
		return new(layout.Guesser).Guess(tree, config.Import{Encoding: "Cp1251"})
	}, nil)
	parsed, err := x.Outline(x.Files()[0])
	if err != nil || parsed.Text != text || len(x.TypesNamed("Заказ")) != 1 {
		t.Errorf("got %v, %v", rows(x), err)
	}
}
