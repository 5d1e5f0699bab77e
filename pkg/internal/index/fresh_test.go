package index

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/notice"
)

func TestNothingChanged(t *testing.T) {
	b := newBench(t)
	entries := []Entry{own(b.writeClasses("classes", "a/A#a b/B#b")), own(b.write("x.jar", b.jar("x/X#x", "y.jar", b.jar("y/Y#y")))), library(b.path("gone"))}
	first, stats := b.load(entries...)
	b.wantRebuilt(stats, "new:4")
	b.settle()
	second, stats := b.load(entries...)
	b.wantRebuilt(stats, "")
	if !slices.Equal(first, second) {
		t.Error("the roots are new")
	}

	b.restart()
	before := fixture.Digest(t, b.cache)
	// With the building lock held, a Load that opened any file would wait for ever.
	fixture.Check(t, b.building.lock(t.Context()))
	roots, stats := b.load(entries...)
	b.want(roots, "own classes a.A#a b.B#b", "own x.jar x.X#x", "lib x.jar!/y.jar y.Y#y", "lib gone !missing-path")
	b.stop()
	if stats.ReusedUnits != 4 || stats.Counts != (segment.Counts{Classes: 4, Methods: 8, CallSites: 12}) || fixture.Digest(t, b.cache) != before {
		t.Errorf("stats %+v, or the store was written", stats)
	}
}

func TestEditsKeepingSizeAndTime(t *testing.T) {
	b := newBench(t)
	rewrite := func(name, content string) {
		info, err := os.Stat(b.path(name))
		fixture.Check(t, err)
		fixture.Check(t, os.Chtimes(b.write(name, content), info.ModTime(), info.ModTime()))
	}
	snapshot := func(method string) string { return b.jar("", "BOOT-INF/lib/s.jar", b.jar("s/S#"+method)) }
	entries := []Entry{own(b.writeClasses("classes", "a/A#m0 b/B#b")), library(b.write("1.0-SNAPSHOT.jar", snapshot("m0")))}
	before, _ := b.load(entries...)
	for i := 1; i < 10; i++ {
		if i == 5 {
			b.settle()
			b.load(entries...)
		}
		method := fmt.Sprint("m", i)
		rewrite("classes/a/A.class", b.class("a/A", method))
		rewrite("1.0-SNAPSHOT.jar", snapshot(method))
		roots, stats := b.load(entries...)
		b.want(roots, "own classes a.A#"+method+" b.B#b", "lib 1.0-SNAPSHOT.jar", "lib 1.0-SNAPSHOT.jar!/BOOT-INF/lib/s.jar s.S#"+method)
		b.wantRebuilt(stats, "changed:2")
		if roots[0].Units[1] != before[0].Units[1] {
			t.Fatal("the other package has a new segment")
		}
	}
	fixture.Check(t, os.Remove(b.path("classes/b/B.class")))
	b.writeClasses("classes", "c/C#c")
	b.restart()
	roots, _ := b.load(entries[0])
	b.want(roots, "own classes a.A#m9 c.C#c")
}

func TestGenerationSparesTheWalk(t *testing.T) {
	b := newBench(t)
	entry := Entry{Path: b.writeClasses("out", "a/A#old"), Own: true, Generation: "1"}
	b.load(entry)
	b.writeClasses("out", "a/A#new")
	b.restart()
	roots, _ := b.load(entry)
	b.want(roots, "own out a.A#old")
	entry.Generation = "2"
	roots, _ = b.load(entry)
	b.want(roots, "own out a.A#new")
}

func TestContentIsReusedElsewhere(t *testing.T) {
	b := newBench(t)
	first, _ := b.load(own(b.writeClasses("one", "a/A#a")), library(b.write("one.jar", b.jar("x/X#x"))))
	second, stats := b.load(own(b.writeClasses("two", "a/A#a")), library(b.write("two.jar", b.jar("x/X#x", "README", "text"))))
	b.want(second, "own two a.A#a", "lib two.jar x.X#x")
	b.wantRebuilt(stats, "")
	if first[0].Units[0] == second[0].Units[0] {
		t.Error("two roots share a segment")
	}
}

func TestCorruptDownloadDoesNotStick(t *testing.T) {
	b := newBench(t)
	sound := b.jar("x/X#x")
	roots, _ := b.load(library(b.write("x.jar", sound[:60]+"\xff\xff\xff\xff"+sound[64:])))
	b.want(roots, "lib x.jar !unreadable-file")
	roots, _ = b.load(library(b.write("x.jar", sound)))
	b.want(roots, "lib x.jar x.X#x")
}

func TestEditInABigPackageRebuildsLittle(t *testing.T) {
	b := newBench(t)
	padding := strings.Repeat("m", 8000)
	for i := range 300 {
		b.writeClasses("classes", fmt.Sprintf("p/C%d#%s p/C%d$1#m", i, padding, i))
	}
	_, stats := b.load(own(b.path("classes")))
	if stats.Units < 10 || stats.Units > 40 || stats.Classes != 600 {
		t.Fatalf("%+v", stats)
	}
	for _, class := range []string{"p/C150#edited", "p/Added#m", "p/C7$2#m"} {
		b.writeClasses("classes", class)
		if _, stats = b.load(own(b.path("classes"))); stats.Units-stats.ReusedUnits > 2 {
			t.Errorf("%s rebuilt %v", class, stats.Rebuilt)
		}
	}
}

func TestCancellationAndProgress(t *testing.T) {
	b := newBench(t)
	var entries []Entry
	for i := range 10 {
		entries = append(entries, library(b.write(fmt.Sprint(i, ".jar"), b.jar(fmt.Sprintf("p/C%d#m", i)))))
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := b.Load(ctx, entries, Options{Threads: 1, Progress: func(p notice.Progress) {
		if p.Done == 5 && p.Total == 10 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if _, stats := b.load(entries...); stats.Classes != 10 || stats.ReusedUnits < 4 || stats.ReusedUnits > 5 {
		t.Errorf("after the cancellation: %+v", stats)
	}
}

func TestViewsAtOnce(t *testing.T) {
	b := newBench(t)
	shared := library(b.write("shared.jar", b.jar("s/S#s")))
	seen := make([]*Root, 6)
	var group sync.WaitGroup
	for view := range seen {
		group.Go(func() {
			for i := range 15 {
				folder := b.writeClasses(fmt.Sprint("view", view), fmt.Sprint("p/C#m", i))
				roots, _, err := b.Load(t.Context(), []Entry{own(folder), shared}, Options{})
				if err != nil || !slices.Equal(members(roots[0][0]), []string{fmt.Sprint("p.C#m", i)}) {
					t.Errorf("view %d, edit %d: error %v", view, i, err)
					return
				}
				seen[view] = roots[1][0]
			}
		})
	}
	group.Wait()
	if len(slices.Compact(seen)) != 1 {
		t.Error("the views have different roots for one jar")
	}
}

func TestManyJarsLeaveNoFileOpen(t *testing.T) {
	b := newBench(t)
	for i := range 300 {
		b.write(fmt.Sprintf("lib/%d.jar", i), b.jar(fmt.Sprintf("p/C%d#m", i), "n.jar", b.jar("n/N#n")))
	}
	openInputs := func() (count int) {
		descriptors, _ := os.ReadDir("/proc/self/fd") // elsewhere, only the classes are counted
		for _, d := range descriptors {
			if path, _ := os.Readlink("/proc/self/fd/" + d.Name()); strings.HasPrefix(path, b.dir) {
				count++
			}
		}
		return count
	}
	most := 0
	b.options.Progress = func(notice.Progress) { most = max(most, openInputs()) }
	if _, stats := b.load(own(b.path("lib"))); stats.Classes != 600 || openInputs() > 0 || most > runtime.GOMAXPROCS(0)+1 {
		t.Errorf("%d classes; %d jars were open at once, and %d are still", stats.Classes, most, openInputs())
	}
}
