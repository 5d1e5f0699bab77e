package index

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

func (b *bench) jdk(home string) (jdk *JDK, built bool) {
	b.Helper()
	reports := make(chan struct{}, 1000)
	jdk, err := b.JDK(b.Context(), home, Options{Progress: func(notice.Progress) { reports <- struct{}{} }})
	fixture.Check(b, err)
	return jdk, len(reports) > 0
}

func TestRealJDK(t *testing.T) {
	b := newBench(t)
	home := fixture.JDK(t, "25")
	if _, built := b.jdk(home); !built {
		t.Error("no progress was reported")
	}
	b.restart()
	jdk, built := b.jdk(home)
	if again, _ := b.jdk(home); built || again != jdk || jdk.Release != 25 || jdk.Root.Label != "JDK 25" || len(jdk.Root.Notes) > 0 {
		t.Fatalf("built %t, release %d, notes %v", built, jdk.Release, jdk.Root.Notes)
	}
	classes := map[string]segment.Class{}
	for _, s := range jdk.Root.Units {
		for i := range s.NumClasses() {
			classes[s.Class(i).Name()] = s.Class(i)
		}
	}
	image, err := archive.OpenJDK(home)
	fixture.Check(t, err)
	defer image.Close()
	for _, c := range image.Classes() {
		if _, ok := classes[c.Name()]; !ok && c.Base != "module-info" {
			t.Fatalf("%s is missing", c.Name())
		}
	}
	list := classes["java.util.ArrayList"]
	add, ok := segment.Method{}, false
	for i := range list.NumMethods() {
		if m := list.Method(i); m.Name() == "add" && m.Descriptor() == "(Ljava/lang/Object;)Z" {
			add, ok = m, true
		}
	}
	if !ok || list.Super() != "java.util.AbstractList" || len(slices.Collect(add.Sites())) > 0 {
		t.Errorf("ArrayList extends %s; add is found: %t", list.Super(), ok)
	}
	if !jdk.Exports("java.util") || jdk.Exports("jdk.internal.misc") {
		t.Error("the exports are wrong")
	}
	if data, err := jdk.Root.ReadClass("java.util.Map$Entry"); err != nil || string(data[:4]) != "\xca\xfe\xba\xbe" {
		t.Errorf("ReadClass: %v", err)
	}
}

func TestJDKIndexFollowsContentAndSurvivesDamage(t *testing.T) {
	b := newBench(t)
	install := func(home, method string) string {
		b.write(home+"/jre/lib/rt.jar", b.jar("java/lang/Thing#"+method))
		return b.path(home)
	}
	check := func(home, method string, wantBuilt bool) {
		t.Helper()
		jdk, built := b.jdk(home)
		if members(jdk.Root); damaged([]*Root{jdk.Root}) {
			if found, err := b.Repair(t.Context()); !found || err != nil {
				t.Fatalf("Repair gives %t, %v", found, err)
			}
			jdk, built = b.jdk(home)
		}
		if got := members(jdk.Root); built != wantBuilt || jdk.Release != 8 || !slices.Equal(got, []string{"java.lang.Thing#" + method}) {
			t.Fatalf("built %t, release %d, members %v", built, jdk.Release, got)
		}
	}
	home := install("jdk", "old")
	check(home, "old", true)
	check(install("copy", "old"), "old", false)

	file := fixture.Files(t, b.cache, jdkSuffix)[0]
	sound, err := os.ReadFile(file)
	fixture.Check(t, err)
	flipped := func(i int) []byte { return slices.Concat(sound[:i], []byte{^sound[i]}, sound[i+1:]) }
	for _, data := range [][]byte{nil, sound[:len(sound)/2], flipped(20), flipped(len(sound) - 30), flipped(len(sound) - 9)} {
		b.restart()
		fixture.Check(t, os.WriteFile(file, data, 0o600))
		check(home, "old", true)
	}
	check(install("jdk", "updated"), "updated", true)

	if _, err := b.JDK(t.Context(), b.dir, Options{}); err == nil || notice.AsError(err).Code != "unreadable-jdk" {
		t.Errorf("a folder that is no JDK gives %v", err)
	}
	b.jdkDir = filepath.Join(file, "below-a-file")
	if _, err := b.JDK(t.Context(), install("other", "other"), Options{}); err == nil || notice.AsError(err).Code != "cache-unwritable" {
		t.Errorf("an unwritable cache gives %v", err)
	}
}
