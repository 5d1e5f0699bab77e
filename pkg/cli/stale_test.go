package cli

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"jatlas/pkg/internal/fixture"
)

const (
	staleWeb   = "src/main/java/app/web/Page.java"
	staleExtra = "src/main/java/app/web/Extra.java"
	staleNew   = "src/main/java/app/admin/Tool.java"
	staleTool  = "package app.admin;\nclass Tool { void run() { app.db.Db.query(1); } }\n"
)

const staleSources = `
-- pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>app</artifactId><version>1</version></project>
-- .gitignore --
target/
-- jatlas.toml --
[[rule]]
name = "web-stays-off-the-database"
from = "app.web.."
forbid = ["app.db.."]
-- src/main/java/app/db/Db.java --
package app.db;
public class Db {
  public static int query(int n) { return n; }
}
-- src/main/java/app/db/package-info.java --
package app.db;
-- src/main/java/app/web/Page.java --
package app.web;
public class Page {
  record Row(int id) {}
  enum Mode { ON, OFF }
  int show() {
    return size(1);
  }
  int size(int n) { return n; }
}
-- src/main/java/app/web/Extra.java --
package app.web;
class Extra {}
-- src/test/java/app/web/PageTest.java --
package app.web;
class PageTest {}
-- other/pom.xml --
<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>other</artifactId><version>1</version></project>
-- other/src/main/java/app/web/Other.java --
package app.web;
class Other {}
`

// A staleProject is a checkout with classes that its own build has made.
type staleProject struct {
	*testing.T
	binary       string
	dir, classes string
	compiled     string // the classes of staleSources
}

func (p *staleProject) path(name string) string { return filepath.Join(p.dir, name) }

func (p *staleProject) git(args ...string) {
	fixture.Run(p, p.dir, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
}

func (p *staleProject) commit() {
	p.git("add", "-A")
	p.git("commit", "-qm", "change")
}

// tick waits until a file written now is newer than all written before.
func (p *staleProject) tick() {
	clock := filepath.Join(p.TempDir(), "clock")
	now := func() time.Time {
		fixture.Check(p, os.WriteFile(clock, []byte{0}, 0o600))
		info, err := os.Stat(clock)
		fixture.Check(p, err)
		return info.ModTime()
	}
	for start := now(); !now().After(start); {
		continue
	}
}

// build puts the classes in place, as a folder or a jar.
func (p *staleProject) build() {
	p.tick()
	defer p.tick()
	fixture.Check(p, os.RemoveAll(p.path(p.classes)))
	if !strings.HasSuffix(p.classes, ".jar") {
		fixture.Check(p, os.CopyFS(p.path(p.classes), os.DirFS(p.compiled)))
		return
	}
	var entries []string
	for _, file := range fixture.Files(p, p.compiled, ".class") {
		data, err := os.ReadFile(file)
		fixture.Check(p, err)
		entries = append(entries, filepath.ToSlash(file[len(p.compiled)+1:]), string(data))
	}
	fixture.Write(p, p.dir, p.classes, fixture.Zip(p, entries...))
}

func (p *staleProject) replace(name, from, to string) {
	data, err := os.ReadFile(p.path(name))
	fixture.Check(p, err)
	fixture.Write(p, p.dir, name, strings.Replace(string(data), from, to, 1))
}

// edit changes no declaration, line or call, so the classes cannot show it.
func (p *staleProject) edit() { p.replace(staleWeb, "size(1)", "size(2)") }

func (p *staleProject) remove(name string) { fixture.Check(p, os.RemoveAll(p.path(name))) }

func (p *staleProject) backdate(name string) {
	fixture.Check(p, filepath.WalkDir(p.path(name), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}))
}

// nextJob moves to a fresh clone, which gets the classes with their old dates.
func (p *staleProject) nextJob() {
	clone := filepath.Join(p.TempDir(), "clone")
	p.git("clone", "-q", ".", clone)
	p.dir = clone
	p.build()
	p.backdate("target")
}

// expect asks a question, and wants it incomplete because of that source, or
// complete if none is named.
func (p *staleProject) expect(source string) {
	p.Helper()
	out, _ := p.jatlas("scan", "--json")
	var answer struct {
		Complete bool
		Notes    []struct{ Code, Message string }
	}
	fixture.Check(p, json.Unmarshal(out, &answer))
	var notes string
	for _, note := range answer.Notes {
		if note.Code == "stale-classes" {
			notes += note.Message
		}
	}
	if answer.Complete != (source == "") || !strings.Contains(notes, source) || source == "" && notes != "" {
		p.Fatalf("want %q to be stale, got %s", source, out)
	}
}

func (p *staleProject) jatlas(args ...string) (stdout []byte, err error) {
	cmd := exec.Command(p.binary, append(args, "--classes", p.classes)...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), testEnvironment(p.T)...)
	return cmd.Output()
}

func TestStaleClasses(t *testing.T) {
	binary := fixture.Binary(t)
	compiled := fixture.Javac(t, filepath.Join(fixture.Unpack(t, staleSources), "src", "main", "java"))
	for _, c := range []struct {
		name, stale string
		change      func(p *staleProject)
	}{
		{"committed edit", staleWeb, func(p *staleProject) { p.edit(); p.commit() }},
		{"stash", staleWeb, func(p *staleProject) {
			p.edit()
			p.commit()
			p.replace(staleWeb, "size(2)", "size(1)")
			p.build()
			p.git("stash")
		}},
		{"new package", staleNew, func(p *staleProject) { fixture.Write(p, p.dir, staleNew, staleTool); p.commit() }},
		{"branch that lacks a class", staleExtra, func(p *staleProject) {
			p.git("checkout", "-qb", "lean")
			p.remove(staleExtra)
			p.commit()
			p.git("checkout", "-q", "-")
			p.build()
			p.git("checkout", "-q", "lean")
		}},
		{"old date", staleWeb, func(p *staleProject) { p.edit(); p.backdate(staleWeb) }},
		{"old date after a run, no git", staleWeb, func(p *staleProject) {
			p.remove(".git")
			p.backdate("target")
			p.backdate("src")
			p.expect("")
			p.edit()
			p.backdate("src")
		}},
		{"deleted in a fresh clone", staleExtra, func(p *staleProject) { p.nextJob(); p.git("rm", "-q", staleExtra) }},
		{"deleted, no git", staleExtra, func(p *staleProject) { p.remove(".git"); p.remove(staleExtra) }},
		{"deleted after a run, all dates old", staleExtra, func(p *staleProject) {
			p.remove(".git")
			p.expect("")
			p.remove(staleExtra)
			p.backdate("src")
			p.expect(staleExtra)
		}},
		{"deleted package", "app/db/Db.java", func(p *staleProject) { p.remove(".git"); p.remove("src/main/java/app/db") }},
		{"other commit's calls", staleWeb, func(p *staleProject) {
			p.replace(staleWeb, "size(1)", "app.db.Db.query(size(1))")
			p.commit()
			p.nextJob()
		}},
		{"other commit's lines", staleWeb, func(p *staleProject) { p.replace(staleWeb, "\n", "\n\n\n"); p.commit(); p.nextJob() }},
		{"other commit's methods", staleWeb, func(p *staleProject) { p.replace(staleWeb, "int n", "long n"); p.commit(); p.nextJob() }},
		{"other commit's files", staleNew, func(p *staleProject) { fixture.Write(p, p.dir, staleNew, staleTool); p.commit(); p.nextJob() }},
		{"edit in a fresh clone", staleWeb, func(p *staleProject) { p.nextJob(); p.edit() }},

		{"fresh clone", "", func(p *staleProject) { p.nextJob() }},
		{"fresh copy, no git", "", func(p *staleProject) { p.nextJob(); p.remove(".git") }},
		{"commit after the build", "", func(p *staleProject) { p.edit(); p.build(); p.commit() }},
		{"edit undone", "", func(p *staleProject) {
			p.expect("")
			p.edit()
			p.expect(staleWeb)
			p.git("checkout", "--", ".")
		}},
		{"rebuilt", "", func(p *staleProject) { p.edit(); p.expect(staleWeb); p.build() }},
		{"edits where no classes were given", "", func(p *staleProject) {
			p.replace("other/src/main/java/app/web/Other.java", "{}", "{ int x; }")
			p.replace("src/test/java/app/web/PageTest.java", "{}", "{ int x; }")
		}},
		{"generated class", "", func(p *staleProject) {
			fixture.Write(p, p.dir, "target/generated-sources/app/web/Extra.java", "package app.web;\nclass Extra {}\n")
			p.remove(staleExtra)
			p.commit()
			p.expect("")
			p.nextJob()
		}},
		{"source that the build excludes", "", func(p *staleProject) {
			p.replace("pom.xml", "</project>", "<build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><configuration>"+
				"<excludes><exclude>**/admin/*.java</exclude></excludes></configuration></plugin></plugins></build></project>")
			fixture.Write(p, p.dir, staleNew, staleTool)
			p.commit()
			p.nextJob()
		}},
	} {
		for _, classes := range []string{"target/classes", "target/app.jar"} {
			t.Run(c.name+"/"+filepath.Base(classes), func(t *testing.T) {
				p := &staleProject{T: t, binary: binary, dir: fixture.Unpack(t, staleSources), classes: classes, compiled: compiled}
				p.git("init", "-q")
				p.commit()
				p.build()
				c.change(p)
				p.expect(c.stale)
				if out, err := p.jatlas("check"); (err == nil) != (c.stale == "") {
					t.Errorf("check: %v\n%s", err, out)
				}
			})
		}
	}
}

func TestPublishedClassesAreNotStale(t *testing.T) {
	binary := fixture.Binary(t)
	libraries := []string{fixture.Lang3, "com.baomidou:mybatis-plus-core:3.5.7"} // the second uses Lombok
	if fixture.Long() {
		libraries = append(libraries, "com.google.guava:guava:33.3.1-jre", "org.springframework:spring-context:6.1.14",
			"org.eclipse.jdt:ecj:3.39.0", "org.apache.lucene:lucene-core:10.0.0")
	}
	for _, library := range libraries {
		t.Run(library, func(t *testing.T) {
			p := &staleProject{T: t, binary: binary, dir: t.TempDir(), classes: fixture.Artifact(t, library)}
			fixture.Write(t, p.dir, "pom.xml", "<project/>")
			fixture.Check(t, os.CopyFS(p.path("src/main/java"), os.DirFS(fixture.Unzip(t, fixture.Artifact(t, library+":jar:sources")))))
			if out, err := p.jatlas("scan", "--json"); err != nil || strings.Contains(string(out), "stale-classes") {
				t.Fatalf("%v\n%s", err, out)
			}
			if library == fixture.Lang3 {
				p.replace("src/main/java/org/apache/commons/lang3/StringUtils.java", "return !isBlank(cs);", "return !isEmpty(cs);")
				p.backdate("src")
				p.expect("StringUtils.java")
			}
		})
	}
}
