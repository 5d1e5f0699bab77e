package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

const (
	manifestName = "META-INF/MANIFEST.MF"
	launchScript = "#!/bin/bash\nexec java -jar \"$0\" \"$@\"\n"
)

func save(t *testing.T, name, content string) string {
	t.Helper()
	dir := t.TempDir()
	fixture.Write(t, dir, name, content)
	return filepath.Join(dir, name)
}

func openBytes(t *testing.T, name, content string) *Jar {
	t.Helper()
	jar, err := newJar(name, strings.NewReader(content), int64(len(content)))
	fixture.Check(t, err)
	return jar
}

func names(entries []Entry) (list []string) {
	for _, e := range entries {
		list = append(list, e.Name)
	}
	return list
}

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func tool(t *testing.T, major, name string, args ...string) string {
	t.Helper()
	return fixture.Run(t, t.TempDir(), filepath.Join(fixture.JDK(t, major), "bin", name), append([]string{"-J-XX:TieredStopAtLevel=1"}, args...)...)
}

func TestRealJarAgreesWithTheJarTool(t *testing.T) {
	path, dir := fixture.ECJJar(t), t.TempDir()
	fixture.Run(t, dir, filepath.Join(fixture.JDK(t, "17"), "bin", "jar"), "xf", path)
	jar, err := Open(path)
	fixture.Check(t, err)
	defer jar.Close()
	want(t, "entries", len(jar.Entries()), len(fixture.Files(t, dir, "")))
	var reader Reader
	for _, e := range jar.Entries() {
		got, err := reader.Read(jar, e)
		fixture.Check(t, err)
		if extracted, err := os.ReadFile(filepath.Join(dir, e.Name)); err != nil || !bytes.Equal(got, extracted) {
			t.Fatalf("%s differs (%v)", e.Name, err)
		}
	}
}

func TestZip64AndLaunchScripts(t *testing.T) {
	many := make([]string, 0, 140_000)
	for i := range 70_000 {
		many = append(many, fmt.Sprint("e", i), "")
	}
	zip64 := fixture.Zip(t, append(many, "last.txt", "text")...)

	// Boot's own plugin counts the script into the offsets; cat does not.
	adjusted := bytes.NewBufferString(launchScript)
	writer := zip.NewWriter(adjusted)
	writer.SetOffset(int64(len(launchScript)))
	entry, err := writer.Create("last.txt")
	fixture.Check(t, err)
	_, err = entry.Write([]byte("text"))
	fixture.Check(t, errors.Join(err, writer.Close()))

	for name, content := range map[string]string{
		"zip64": zip64, "script and zip64": launchScript + zip64,
		"script": launchScript + fixture.Zip(t, "last.txt", "text"), "counted script": adjusted.String(),
	} {
		data, err := ReadEntry(save(t, "app.jar", content), "last.txt")
		want(t, name, fmt.Sprint(string(data), err), "text<nil>")
	}
}

func TestNestedPaths(t *testing.T) {
	inner := fixture.Zip(t, "x.txt", "first", `dir\y.txt`, "backslash", "x.txt", "last")
	outer := save(t, "odd!/outer.jar", fixture.Zip(t, "BOOT-INF/lib/stored.jar", fixture.Zip(t, "deflated.jar", inner)))
	path := outer + "!/BOOT-INF/lib/stored.jar!/deflated.jar"
	for name, text := range map[string]string{"x.txt": "last", "dir/y.txt": "backslash"} {
		data, err := ReadEntry(path, name)
		want(t, name, fmt.Sprint(string(data), err), text+"<nil>")
	}
	for _, missing := range [][2]string{{path, "z.txt"}, {outer + "!/no.jar", "x.txt"}, {outer + "x", "x.txt"}, {outer, "../outer.jar"}} {
		if _, err := ReadEntry(missing[0], missing[1]); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v gives %v", missing, err)
		}
	}
	if _, err := Open(filepath.Dir(outer)); err == nil {
		t.Error("a folder opens as a jar")
	}
}

func TestContents(t *testing.T) {
	boot := openBytes(t, filepath.Join("dir", "app.jar"), fixture.Zip(t,
		manifestName, "\uFEFFmulti-release: TRUE\r\nClass-Path: lib/a%20b.jar ../u\r\n p.jar https://example.invalid/x.jar\r\n\r\nName: x\r\nClass-Path: no.jar\r\n",
		"org/springframework/boot/loader/JarLauncher.class", "",
		"BOOT-INF/classes/", "", "BOOT-INF/classes/b/B.class", "", "BOOT-INF/classes/a/A.class", "base",
		"BOOT-INF/classes/META-INF/versions/11/a/A.class", "eleven", "BOOT-INF/classes/META-INF/versions/21/a/A.class", "",
		"BOOT-INF/lib/unlisted.jar", "", "BOOT-INF/lib/second.jar", "", "BOOT-INF/lib/first.jar", "", "tools/other.JAR", "",
		"BOOT-INF/classpath.idx", "- \"BOOT-INF/lib/first.jar\"\n- \"BOOT-INF/lib/second.jar\"\n"))
	c, err := boot.Contents(17)
	fixture.Check(t, err)
	want(t, "files", names(c.Files), []string{"BOOT-INF/classpath.idx", manifestName, "a/A.class", "b/B.class"})
	data, _ := boot.Read(c.Files[2])
	want(t, "a/A.class", string(data), "eleven")
	want(t, "shadowed", len(c.Shadowed), 2)
	want(t, "bundled", names(c.Bundled), []string{"BOOT-INF/lib/first.jar", "BOOT-INF/lib/second.jar", "BOOT-INF/lib/unlisted.jar"})
	want(t, "embedded", names(c.Embedded), []string{"tools/other.JAR"})
	want(t, "Class-Path", c.ClassPath, []string{filepath.Join("dir", "lib", "a b.jar"), "up.jar"})

	// Without the manifest's word a jar is not multi-release, and web.xml makes no war.
	c, err = openBytes(t, "plain.jar", fixture.Zip(t, "a/A.class", "", "META-INF/versions/9/a/B.class", "", "WEB-INF/web.xml", "")).Contents(0)
	fixture.Check(t, err)
	want(t, "plain files", names(c.Files), []string{"WEB-INF/web.xml", "a/A.class"})
}

func TestCoordinates(t *testing.T) {
	pom := func(artifact string) []string {
		return []string{"META-INF/maven/g/" + artifact + "/pom.properties", "#Generated\r\ngroupId=g\r\nartifactId=" + artifact + "\r\nversion=1.0\r\n"}
	}
	shaded := fixture.Zip(t, slices.Concat(pom("asm"), pom("tool"), pom("tool-core"))...)
	want(t, "its own", openBytes(t, "tool-core-1.0.jar", shaded).Coordinates(), "g:tool-core:1.0")
	want(t, "only others'", openBytes(t, "agent-2.jar", shaded).Coordinates(), "")
}

// declare rewrites the sizes in the directory record of a zip's last entry.
func declare(archive string, packed, inflated uint32) string {
	data := []byte(archive)
	record := data[strings.LastIndex(archive, "PK\x01\x02"):]
	if packed > 0 {
		binary.LittleEndian.PutUint32(record[20:], packed)
	}
	binary.LittleEndian.PutUint32(record[24:], inflated)
	return string(data)
}

func TestLimitsRefuseWithoutInflating(t *testing.T) {
	zeros := strings.Repeat("\x00", 900<<10)
	bomb := fixture.Zip(t, "x", strings.Repeat(zeros, 8))
	for name, c := range map[string]struct {
		archive string
		limit   bool
	}{
		"ratio":                {bomb, true},
		"size":                 {declare(bomb, 0, 1<<31), true},
		"understated size":     {declare(bomb, 0, 100), false},
		"data beyond the file": {declare(bomb, 30<<20, 30<<20), false},
	} {
		jar := openBytes(t, "bad.jar", c.archive)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := jar.Read(jar.entries[0])
		runtime.ReadMemStats(&after)
		if err == nil || errors.Is(err, ErrLimit) != c.limit || !strings.Contains(err.Error(), "bad.jar!/x") || after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: error %v after allocating %d bytes", name, err, after.TotalAlloc-before.TotalAlloc)
		}
	}

	// Each level is within the ratio, but not both together.
	outer := openBytes(t, "outer.jar", fixture.Zip(t, "inner.jar", fixture.Zip(t, "a", zeros, "b", zeros, "c", zeros)))
	if _, err := outer.OpenNested(outer.entries[0]); !errors.Is(err, ErrLimit) {
		t.Errorf("a nested bomb gives %v", err)
	}

	// Many directory records point at the same data.
	one := []byte(bomb)
	start, end := strings.LastIndex(bomb, "PK\x01\x02"), strings.LastIndex(bomb, "PK\x05\x06")
	binary.LittleEndian.PutUint16(one[end+10:], 5)
	binary.LittleEndian.PutUint32(one[end+12:], uint32(5*(end-start)))
	overlapping := slices.Concat(one[:start], bytes.Repeat(one[start:end], 5), one[end:])
	if _, err := newJar("overlap.jar", bytes.NewReader(overlapping), int64(len(overlapping))); !errors.Is(err, ErrLimit) {
		t.Errorf("overlapping entries give %v", err)
	}

	var jars []string
	for i := range maxNestedJars + 1 {
		jars = append(jars, fmt.Sprint(i, ".jar"), "")
	}
	if c, err := openBytes(t, "many.jar", fixture.Zip(t, jars...)).Contents(0); !errors.Is(err, ErrLimit) || len(c.Embedded) != maxNestedJars {
		t.Errorf("%d nested jars, error %v", len(c.Embedded), err)
	}
}

func TestExpandClasspath(t *testing.T) {
	dir := fixture.Unpack(t, "-- lib/b.JAR --\n-- lib/a.jar --\n-- lib/._a.jar --\n-- lib/notes.txt --\n-- lib/deep/c.jar --\n")
	list := strings.Join([]string{"my classes", "", "lib/*"}, string(filepath.ListSeparator))
	utf16 := []byte{0xFF, 0xFE}
	for _, c := range []byte(list + "\r\n") {
		utf16 = append(utf16, c, 0)
	}
	files := map[string]string{
		"maven": list, "lines": "\uFEFF# comment\r\nmy classes\r\n\r\nlib/*\r\n",
		"argfile": "-cp \"" + list + "\"\n", "option-line": "--class-path\n'" + list + "'", "powershell": string(utf16),
	}
	spellings := []string{list}
	for name, content := range files {
		fixture.Write(t, dir, name, content)
		spellings = append(spellings, "@"+name)
	}
	for _, spelling := range spellings {
		paths, err := ExpandClasspath(spelling, dir)
		fixture.Check(t, err)
		want(t, spelling, paths, []string{filepath.Join(dir, "my classes"), filepath.Join(dir, "lib", "a.jar"), filepath.Join(dir, "lib", "b.JAR")})
	}
	for _, spelling := range []string{"@missing", "missing/*"} {
		if _, err := ExpandClasspath(spelling, dir); err == nil || !strings.Contains(err.Error(), "missing") {
			t.Errorf("%s gives %v", spelling, err)
		}
	}
}

func FuzzJar(f *testing.F) {
	plain := fixture.Zip(f, manifestName, "Multi-Release: true\nClass-Path: a.jar file:/b\n", "a/A.class", "aaaaaaaaaaaa",
		"META-INF/versions/9/a/A.class", "b", "META-INF/maven/g/x/pom.properties", "groupId=g\nartifactId=x\nversion=1")
	f.Add([]byte(plain))
	f.Add([]byte(launchScript + fixture.Zip(f, "BOOT-INF/lib/x.jar", plain, "BOOT-INF/classpath.idx", "- x.jar", "x.jar", plain)))
	f.Add([]byte(declare(plain, 1<<32-1, 1<<32-1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		var reader Reader
		var explore func(*Jar, error)
		explore = func(jar *Jar, err error) {
			if err != nil {
				return
			}
			jar.Coordinates()
			c, _ := jar.Contents(17)
			for _, e := range slices.Concat(c.Files, c.Shadowed) {
				if content, err := reader.Read(jar, e); err == nil && int64(len(content)) != e.Size() {
					t.Errorf("%q has %d bytes, and declares %d", e.Name, len(content), e.Size())
				}
			}
			for _, e := range slices.Concat(c.Bundled, c.Embedded) {
				explore(jar.OpenNested(e))
			}
		}
		explore(newJar("x.jar", bytes.NewReader(data), int64(len(data))))
	})
}
