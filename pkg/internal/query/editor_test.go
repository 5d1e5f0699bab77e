package query

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
)

// An editor changes a checkout to follow its sample, and asks about it.
type editor struct {
	reader
	sample
	dir     string
	home    config.Home
	random  *rand.Rand
	vendor  map[bool]string // the library's jar, by the value of its constant
	written map[string]string
	// other is the sample on the branch that is not checked out.
	other  sample
	nextID int
}

func newEditor(t *testing.T) *editor {
	t.Helper()
	t.Setenv("JAVA_HOME", fixture.JDK(t, "17"))
	t.Setenv("JDTLS_HOME", fixture.JDTLS(t))
	t.Setenv("JATLAS_JAVA_HOME", fixture.JDK(t, "25"))
	e := &editor{
		reader: reader{T: t}, dir: filepath.Join(t.TempDir(), "project"), home: config.Home(fixture.SharedHome(t)),
		random: rand.New(rand.NewPCG(4, 200)), vendor: map[bool]string{}, nextID: 100,
	}
	for _, on := range []bool{false, true} {
		source := fmt.Sprintf("package vendor; public class Api { public static final boolean ON = %v; public void is%[1]v() {} }", on)
		classes := fixture.Cached(t, "vendor-"+fixture.Key(source), func(dir string) {
			fixture.Check(t, os.CopyFS(dir, os.DirFS(fixture.Javac(t, fixture.Unpack(t, "-- Api.java --\n"+source)))))
		})
		e.vendor[on] = fixture.Zip(t, "vendor/Api.class", contentOf(t, filepath.Join(classes, "vendor", "Api.class")))
	}
	e.sample = newSample(e.random)
	e.save(false)
	e.git("init", "-q", "-b", "first")
	e.commit()
	e.git("branch", "second")
	e.other = e.clone()
	e.open()
	t.Cleanup(func() {
		if e.engine != nil {
			fixture.Check(t, e.engine.Close())
		}
		fixture.Check(t, os.RemoveAll(e.home.Project(e.dir).Dir))
	})
	return e
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	fixture.Check(t, err)
	return string(data)
}

func (e *editor) run(name string, test func()) {
	outer := e.T
	outer.Run(name, func(t *testing.T) {
		e.T = t
		defer func() { e.T = outer }()
		test()
	})
}

func (e *editor) open() {
	var err error
	e.engine, err = NewEngine(e.dir, EngineOptions{Home: e.home})
	fixture.Check(e.T, err)
}

// whileClosed runs change between two owners of the project.
func (e *editor) whileClosed(change func()) {
	engine := e.engine
	e.engine = nil
	fixture.Check(e.T, engine.Close())
	change()
	e.open()
}

func (e *editor) git(args ...string) {
	fixture.Run(e.T, e.dir, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
}

func (e *editor) commit() {
	e.git("add", "-A")
	e.git("commit", "-q", "--allow-empty", "-m", "Edit")
}

func (e *editor) files() map[string]string {
	const parent = "<groupId>model</groupId><artifactId>top</artifactId><version>1-SNAPSHOT</version>"
	pom := func(body string) string { return "<project><modelVersion>4.0.0</modelVersion>" + body + "</project>\n" }
	vendor := fmt.Sprintf(`<dependency><groupId>model</groupId><artifactId>vendor</artifactId><version>%d-SNAPSHOT</version>
<scope>system</scope><systemPath>${project.basedir}/../lib/vendor-%[1]d-SNAPSHOT.jar</systemPath></dependency>`, e.jar)
	files := e.sources()
	files[".gitignore"] = "target/\n"
	files["pom.xml"] = pom(parent + `<packaging>pom</packaging><modules><module>core</module><module>site</module></modules>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>`)
	files["core/pom.xml"] = pom("<parent>" + parent + "</parent><artifactId>core</artifactId><dependencies>" + vendor + "</dependencies>")
	files["site/pom.xml"] = pom("<parent>" + parent + "</parent><artifactId>site</artifactId><dependencies>" + vendor +
		"<dependency><groupId>model</groupId><artifactId>core</artifactId><version>1-SNAPSHOT</version></dependency></dependencies>")
	for i, on := range e.jars {
		files[fmt.Sprintf("lib/vendor-%d-SNAPSHOT.jar", i)] = e.vendor[on]
	}
	return files
}

// save writes the files that differ. In disguise, they keep their mtimes.
func (e *editor) save(disguised bool) {
	files := e.files()
	for name := range e.written {
		if _, kept := files[name]; !kept {
			fixture.Check(e.T, os.Remove(filepath.Join(e.dir, name)))
		}
	}
	for name, text := range files {
		switch {
		case text == e.written[name]:
		case disguised:
			overwriteInDisguise(e.T, filepath.Join(e.dir, name), text)
		default:
			fixture.Write(e.T, e.dir, name, text)
		}
	}
	e.written = files
}

func overwriteInDisguise(t *testing.T, path, text string) {
	t.Helper()
	info, err := os.Stat(path)
	fixture.Check(t, err)
	if info.Size() != int64(len(text)) {
		t.Fatalf("%s would change its size", path)
	}
	fixture.Check(t, os.WriteFile(path, []byte(text), 0o644))
	fixture.Check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

// edit makes one change of a kind.
func (e *editor) edit(kind string) {
	// Class 0 stays, so the kinds that need another class make one if they must.
	victim := func() int {
		for len(e.classes) > 1 {
			if id := e.pick(e.random, 1); id != 0 {
				return id
			}
		}
		e.edit("new")
		return e.nextID
	}
	switch kind {
	case "edit", "same-stamp":
		e.retarget(e.random)
	case "constant":
		e.flag = !e.flag
	case "new":
		e.nextID++
		e.add(e.random, e.nextID)
	case "move":
		id := victim()
		c := e.classes[id]
		for c == e.classes[id] {
			c.module, c.pkg = e.random.IntN(len(modelModules)), e.random.IntN(modelPackages)
		}
		e.classes[id] = c
	case "delete":
		delete(e.classes, victim())
	case "jar":
		e.jars[e.jar] = !e.jars[e.jar]
	case "pom":
		e.jars[1-e.jar] = !e.jars[e.jar]
		e.jar = 1 - e.jar
	case "branch":
		e.commit()
		if strings.Contains(contentOf(e.T, filepath.Join(e.dir, ".git", "HEAD")), "first") {
			e.git("checkout", "-q", "second")
		} else {
			e.git("checkout", "-q", "first")
		}
		e.sample, e.other = e.other, e.sample
		e.written = e.files()
		e.jars, e.jar = e.other.jars, e.other.jar // another library would cost an import
	case "closed":
		e.whileClosed(func() {
			for _, kind := range []string{"same-stamp", "delete", "new", "move"} {
				e.edit(kind)
			}
		})
	}
	e.mend()
	e.save(kind == "same-stamp")
}

var allWork = Calls{Symbol: "#work", Direction: Callers, Walk: Walk{Depth: 1}}

// agrees checks the next answer against the sample, and returns how many units
// were indexed for it.
func (e *editor) agrees(when string) (indexed int) {
	e.Helper()
	a := read(e.reader, allWork)
	if diff := cmp.Diff(e.calls(), placedRows(a.Calls)); diff != "" || !a.Complete {
		e.Fatalf("%s: notes %v, calls (-want +got):\n%s", when, a.Notes, diff)
	}
	stats := e.engine.workspace.Status().Latest.Stats
	library := read(e.reader, Methods{MethodFilter{Type: "vendor.Api", Keyword: "#is"}}).Methods
	if len(library) != 1 || library[0].ID != fmt.Sprintf("vendor.Api#is%v()", e.jars[e.jar]) {
		e.Fatalf("%s: the library has %v", when, library)
	}
	return stats.Units - stats.ReusedUnits
}

// wholeGraph returns every method and every call of the project.
func (e *editor) wholeGraph() (all []any) {
	scan := *read(e.reader, Scan{})
	scan.ReusedUnits = 0
	for _, m := range read(e.reader, Methods{}).Methods {
		all = append(all, m, read(e.reader, Calls{Symbol: m.ID, Direction: Callees, Walk: Walk{Depth: 1, Scope: ScopeAll}}))
	}
	return append(all, scan)
}
