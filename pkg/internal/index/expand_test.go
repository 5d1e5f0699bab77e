package index

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/segment"
)

const manifestName = "META-INF/MANIFEST.MF"

func TestCorpusCounts(t *testing.T) {
	b := newBench(t)
	plugins := own(filepath.Join(fixture.JDTLS(t), "plugins"))
	roots, stats := b.load(plugins)
	// ASM gives these for the same folder.
	if want := (segment.Counts{Classes: 25426, Methods: 216047, CallSites: 861270}); stats.Counts != want || len(roots) != 1+127+78 {
		t.Errorf("%d roots with %+v, want %+v", len(roots), stats.Counts, want)
	}
	for _, root := range roots {
		if len(root.Notes) > 0 || root.Own == strings.Contains(root.Path, "!/") {
			t.Errorf("%s: own %t, notes %v", root.Path, root.Own, root.Notes)
		}
	}
	b.restart()
	if size := b.store.Size(); size > 50*861270 {
		t.Errorf("the store takes %d bytes, which is over 50 for a call site", size)
	}
	_, again := b.load(plugins)
	if again.Counts != stats.Counts || again.ReusedUnits != again.Units {
		t.Errorf("a second process gives %+v", again)
	}
	t.Logf("%d units, %d bytes", stats.Units, b.store.Size())
}

func TestBootJarFromMaven(t *testing.T) {
	b := newBench(t)
	b.options.MaxJars = 2
	boot := fixture.Shop(t).BootJar
	roots, _ := b.load(own(boot))
	var bundled []string
	for line := range strings.Lines(fixture.Run(t, b.dir, filepath.Join(fixture.JDK(t, "17"), "bin", "jar"), "tf", boot)) {
		if line = strings.TrimSpace(line); strings.HasSuffix(line, ".jar") {
			bundled = append(bundled, line)
		}
	}
	if len(roots) != 1+len(bundled) || !roots[0].Own || roots[1].Own || len(roots[2].Units) == 0 || roots[3].Notes[0].Code != "max-jars" {
		t.Fatalf("%d roots for %d bundled jars", len(roots), len(bundled))
	}
	application := strings.Join(members(roots[0]), " ")
	if !strings.Contains(application, "OrderController#create") || strings.Contains(application, "org.springframework") {
		t.Errorf("the application holds %s", application)
	}
}

func TestLayouts(t *testing.T) {
	b := newBench(t)
	application := func(inf string) []string {
		return []string{
			"loader/Main.class", b.class("loader/Main", "launch"),
			inf + "/classes/app/A.class", b.class("app/A", "run"),
			inf + "/classes/mapper.xml", "<mapper/>",
			inf + "/lib/x.jar", b.jar("x/X#x", "ignored.xml", "<a/>"),
			"tools/t.jar", b.jar("t/T#t"),
		}
	}
	boot := b.write("boot.jar", "#!/bin/sh\nexec java -jar $0\n"+b.jar("", application("BOOT-INF")...))
	war := b.write("site.war", b.jar("", application("WEB-INF")...))
	for files, i := application("WEB-INF"), 0; i < len(files); i += 2 {
		b.write("unpacked/"+files[i], files[i+1])
	}
	roots, _ := b.load(own(boot), own(war), own(b.path("unpacked")), library(war))
	b.want(roots,
		"own boot.jar app.A#run mapper.xml", "lib boot.jar!/BOOT-INF/lib/x.jar x.X#x", "lib boot.jar!/tools/t.jar t.T#t",
		"own site.war app.A#run mapper.xml", "lib site.war!/WEB-INF/lib/x.jar x.X#x", "lib site.war!/tools/t.jar t.T#t",
		"own unpacked app.A#run mapper.xml", "lib unpacked/WEB-INF/lib/x.jar x.X#x", "lib unpacked/tools/t.jar t.T#t",
		"lib site.war app.A#run", "lib site.war!/WEB-INF/lib/x.jar x.X#x")
	for _, root := range roots {
		name, method, _ := strings.Cut(members(root)[0], "#")
		data, err := root.ReadClass(name)
		if _, missing := os.Stat(root.ClassFile(name)); err != nil || missing != nil || string(data) != b.class(strings.ReplaceAll(name, ".", "/"), method) {
			t.Errorf("%s in %s: error %v, file %v", name, root.Path, err, missing)
		}
		if _, err := root.ReadClass("loader.Missing"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing class gives %v", err)
		}
	}
}

func TestFolders(t *testing.T) {
	b := newBench(t)
	b.write("jars/a.jar", b.jar("a/A#a", manifestName, "Class-Path: sub/b.jar\n"))
	b.write("jars/sub/b.jar", b.jar("b/B#b"))
	classes := b.writeClasses("classes", "c/C#c")
	b.write("classes/data.jar", b.jar("d/D#d"))
	b.write("classes/c/._C.class", "a resource fork")
	b.write("classes/META-INF/services/c.S", "c.C")
	b.write("classes/META-INF/versions/21/c/C.class", b.class("c/C", "newer"))
	b.writeClasses("elsewhere", "e/E#e")
	fixture.Check(t, os.Symlink(b.path("elsewhere/e"), b.path("classes/e")))
	fixture.Check(t, os.Symlink(b.dir, b.path("classes/c/loop")))

	roots, _ := b.load(own(b.path("jars")), library(classes), own(b.path("gone")), Entry{Path: b.path("no-sources"), Own: true, Generation: "1"})
	b.want(roots, "own jars", "own jars/a.jar a.A#a", "own jars/sub/b.jar b.B#b",
		"lib classes META-INF/services/c.S c.C#c e.E#e", "own gone !missing-path", "own no-sources")
}

func TestManifestClassPath(t *testing.T) {
	b := newBench(t)
	app := b.write("app.jar", b.jar("app/A#a", manifestName, "Class-Path: lib/one%20.jar missing.jar . conf/\n"))
	b.write("lib/one .jar", b.jar("one/O#o", manifestName, "Class-Path: two.jar ../app.jar\n"))
	b.write("lib/two.jar", b.jar("two/T#t", manifestName, "Class-Path: one%20.jar\n"))
	b.writeClasses("conf", "c/C#c")
	roots, _ := b.load(own(app))
	b.want(roots, "own app.jar app.A#a", "lib lib/one .jar one.O#o", "lib lib/two.jar two.T#t", "lib conf c.C#c")

	b.write("missing.jar", b.jar("m/M#m"))
	b.options.MaxJars = 1
	roots, _ = b.load(own(app))
	b.want(roots, "own app.jar app.A#a", "lib lib/one .jar one.O#o", "lib lib/two.jar !max-jars", "lib missing.jar !max-jars", "lib conf c.C#c")
}

func TestMultiRelease(t *testing.T) {
	b := newBench(t)
	jar := b.write("m.jar", b.jar("m/M#base", manifestName, "Multi-Release: true\n",
		"META-INF/versions/11/m/M.class", b.class("m/M", "eleven"), "META-INF/versions/21/m/M.class", b.class("m/M", "latest")))
	for release, method := range map[int]string{8: "base", 17: "eleven", 21: "latest", 0: "latest"} {
		b.options.Release = release
		roots, stats := b.load(library(jar))
		b.want(roots, "lib m.jar m.M#"+method)
		if data, _ := roots[0].ReadClass("m.M"); string(data) != b.class("m/M", method) || stats.Classes != 3 {
			t.Errorf("release %d reads other bytes, or counts %d classes", release, stats.Classes)
		}
	}
}

func TestBadInputIsNamedAndTheRestIndexed(t *testing.T) {
	b := newBench(t)
	deep := b.jar("d/D#d")
	for range 3 {
		deep = b.jar("", "n.jar", deep)
	}
	jar := b.write("mixed.jar", b.jar("good/G#g", "bad/B.class", "not a class", "bomb/Z.class", strings.Repeat("\x00", 2<<20),
		"../../escape/E.class", b.class("escape/E", "e"), "broken.jar", "not a jar", "n.jar", deep))
	cut := b.jar("c/C#c")
	folder := b.writeClasses("classes", "f/F#f")
	fixture.Check(t, os.Truncate(b.write("classes/f/Huge.class", ""), 33<<20))
	roots, _ := b.load(own(jar), library(b.write("cut.jar", cut[:len(cut)/2])), own(folder))
	b.want(roots, "own mixed.jar escape.E#e good.G#g !unreadable-class !over-limit",
		"lib mixed.jar!/broken.jar !unreadable-jar",
		"lib mixed.jar!/n.jar", "lib mixed.jar!/n.jar!/n.jar", "lib mixed.jar!/n.jar!/n.jar!/n.jar", "lib mixed.jar!/n.jar!/n.jar!/n.jar!/n.jar !over-limit",
		"lib cut.jar !unreadable-jar", "own classes f.F#f !over-limit")
	for i, name := range []string{"mixed.jar!/bad/B.class", "mixed.jar!/bomb/Z.class"} {
		if message := roots[0].Notes[i].Message; !strings.Contains(message, name) {
			t.Errorf("%q does not name %s", message, name)
		}
	}
	if files := fixture.Files(t, filepath.Dir(b.dir), "E.class"); len(files) > 0 {
		t.Errorf("something was extracted: %v", files)
	}
}

func TestManyFaultsAreCounted(t *testing.T) {
	b := newBench(t)
	for i := range maxNotes + 5 {
		b.write("classes/"+strings.Repeat("p", i+1)+"/Bad.class", "?")
	}
	roots, _ := b.load(own(b.path("classes")))
	if notes := roots[0].Notes; len(notes) != maxNotes+1 || !strings.Contains(notes[maxNotes].Message, "5 more files") {
		t.Errorf("notes %v", notes)
	}
}
