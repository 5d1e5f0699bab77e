package query

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

// editKinds returns the kinds of n edits. The costly ones come once in a
// hundred, and each kind at least once.
func editKinds(random *rand.Rand, n int) (kinds []string) {
	common := []string{"edit", "same-stamp", "new", "move", "delete", "constant", "branch", "edit", "same-stamp", "new"}
	for len(kinds) < n {
		if len(kinds)%100 == 0 {
			kinds = append(kinds, "closed", "pom", "jar")
		}
		kinds = append(kinds, common[len(kinds)%len(common)])
	}
	random.Shuffle(n, func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	return kinds
}

// All that needs a live JDT.LS shares this project.
func TestAProjectThatKeepsChanging(t *testing.T) {
	e := newEditor(t)
	if status := read(e.reader, Status{}); status.Index.Scanned {
		t.Errorf("before any scan, the index is %+v", status.Index)
	}
	e.agrees("at first")
	e.run("broken code", e.checkBrokenCode)
	e.run("two classes of one name", e.checkTwins)
	e.agrees("with the extra files gone")

	e.run("no answer is stale", func() {
		edits, total := 25, 0
		if fixture.Long() {
			edits = 200
		}
		for i, kind := range editKinds(e.random, edits) {
			before := e.clone()
			e.edit(kind)
			when := fmt.Sprintf("after edit %d (%s)", i+1, kind)
			indexed := e.agrees(when)
			if changed := e.unitsChangedSince(before); indexed > changed {
				e.Errorf("%s: %d units changed, and %d were indexed", when, changed, indexed)
			}
			total += indexed
		}
		e.Logf("%d edits had %d units indexed", edits, total)
	})
	edited := e.wholeGraph()

	t.Setenv("JATLAS_JVM_IDLE", "50ms")
	e.whileClosed(func() { fixture.Check(t, os.RemoveAll(e.home.Project(e.dir).Dir)) })
	e.run("a fresh scan gives the same graph", func() {
		if diff := cmp.Diff(e.wholeGraph(), edited); diff != "" {
			e.Errorf("(-fresh +edited):\n%s", diff)
		}
	})

	e.run("an idle JVM is stopped, and answers go on", func() {
		poll, deadline := time.Tick(20*time.Millisecond), time.After(3*time.Minute)
		for read(e.reader, Status{}).JDTLS.PID != 0 {
			select {
			case <-poll:
			case <-deadline:
				e.Fatal("JDT.LS still runs")
			}
		}
		e.agrees("with no JVM")
		e.ranNoJVM()
	})

	t.Setenv("JATLAS_JVM_IDLE", "0")
	e.run("a restored cache serves a fresh checkout with no JVM", func() {
		e.Setenv("JDTLS_HOME", filepath.Join(e.dir, "nowhere"))
		classes := read(e.reader, Scan{}).Classes
		e.whileClosed(func() {
			for _, dir := range []string{e.dir, e.home.Project(e.dir).Dir} {
				fixture.Check(e.T, os.Rename(dir, dir+".old"))
				fixture.Check(e.T, os.CopyFS(dir, os.DirFS(dir+".old")))
				fixture.Check(e.T, os.RemoveAll(dir+".old"))
			}
		})
		if index := read(e.reader, Status{}).Index; !index.Scanned || index.Classes != classes {
			e.Errorf("before this owner's first scan, the index is %+v", index)
		}
		if indexed := e.agrees("in a fresh checkout"); indexed != 0 {
			e.Errorf("%d units were indexed again", indexed)
		}
		e.ranNoJVM()
	})

	e.run("restart leaves a JVM running", func() {
		a := read(e.reader, Restart{})
		if a.JDTLS.PID == 0 || a.JDTLS.PID != read(e.reader, Status{}).JDTLS.PID {
			e.Errorf("JDT.LS is %+v", a.JDTLS)
		}
		e.edit("edit")
		e.agrees("after a restart")
	})
}

// ownBuild compiles the program as its user would, and updates out to match.
func (e *editor) ownBuild(out string, disguised bool) {
	sources := e.TempDir()
	for name, text := range e.sources() {
		fixture.Write(e.T, sources, name, text)
	}
	classes := fixture.Javac(e.T, sources, "-cp", e.View.Classpath[0])
	if !disguised {
		fixture.Check(e.T, os.RemoveAll(out))
		fixture.Check(e.T, os.CopyFS(out, os.DirFS(classes)))
		return
	}
	for _, path := range fixture.Files(e.T, classes, ".class") {
		if text, old := contentOf(e.T, path), out+strings.TrimPrefix(path, classes); text != contentOf(e.T, old) {
			overwriteInDisguise(e.T, old, text)
		}
	}
}

func TestClassesThatKeepChanging(t *testing.T) {
	e := newEditor(t)
	out := filepath.Join(e.dir, "target", "classes")
	e.View = View{Classes: []string{out}, Classpath: []string{filepath.Join(e.dir, "lib", "vendor-0-SNAPSHOT.jar")}}
	// Both calls are in the constant pool already, so trading them keeps the size.
	trade := func() {
		c := e.classes[0]
		c.calls[0], c.calls[1] = c.calls[1], c.calls[0]
		e.classes[0] = c
	}
	e.classes[0] = modelClass{calls: [3]modelCall{{0, 0}, {0, 2}, {0, 1}}}
	e.save(false)
	e.commit()
	e.ownBuild(out, false)
	e.agrees("at first")

	trade()
	e.save(true)
	e.ownBuild(out, true)
	if indexed := e.agrees("after a class kept its size and mtime"); indexed != 1 {
		t.Errorf("%d units were indexed", indexed)
	}
	before := e.clone()
	e.edit("jar")
	e.edit("closed")
	e.ownBuild(out, false)
	if indexed := e.agrees("after changes while closed"); indexed > e.unitsChangedSince(before) {
		t.Errorf("%d units were indexed", indexed)
	}

	// expect also checks that asking git did not write to the checkout.
	expect := func(when string, note, complete bool) {
		t.Helper()
		digest := fixture.Digest(t, e.dir)
		a := read(e.reader, allWork)
		if noted(a.Outcome, "stale-classes") != note || a.Complete != complete || note && !strings.Contains(a.Notes[0].Message, e.file(0)) {
			t.Errorf("%s: %+v", when, a.Outcome)
		}
		if fixture.Digest(t, e.dir) != digest {
			t.Errorf("%s: the checkout was written", when)
		}
	}
	source := filepath.Join(e.dir, e.file(0))
	class := filepath.Join(out, "core", "p0", "C000.class")
	touch := func(path string, ahead time.Duration) {
		fixture.Check(t, os.Chtimes(path, time.Time{}, time.Now().Add(ahead)))
	}
	e.commit()
	fixture.Write(t, e.dir, e.file(0), contentOf(t, source)+"// A comment changes no bytecode.\n")
	touch(source, time.Minute)
	expect("with an uncommitted edit", true, false)
	e.commit()
	expect("with that edit committed", true, false)
	touch(class, 2*time.Minute)
	expect("after a build that wrote the same bytes", false, true)
	fixture.Check(t, os.Remove(source))
	expect("with the source deleted", true, false)
	expect("asked again", true, false)
	fixture.Check(t, os.Remove(class))
	if a := read(e.reader, allWork); noted(a.Outcome, "stale-classes") {
		t.Errorf("with its class deleted too: %+v", a.Outcome)
	}

	if a := read(e.reader, Restart{}); a.JDTLS.PID != 0 || !noted(a.Outcome, "no-jvm-needed") {
		t.Errorf("restart gave %+v", a)
	}
	e.ranNoJVM()
}
