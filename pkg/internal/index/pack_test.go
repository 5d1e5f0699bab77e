package index

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/segment"
)

func TestPacksOnlySaveTime(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	var want []string
	for i := range minPackedUnits { // A package is a unit.
		b.writeClasses("out", fmt.Sprintf("p%04d/C#m", i))
		want = append(want, fmt.Sprintf("p%04d.C#m", i))
	}
	check := func(when string) {
		t.Helper()
		b.restart()
		roots, _ := b.load(own(b.path("out")))
		unfiltered := slices.ContainsFunc(roots[0].Units, func(s *segment.Segment) bool { return !s.MayName(segment.Hash("trim")) })
		if !slices.Equal(members(roots[0]), want) || unfiltered || damaged(roots) {
			t.Fatalf("%s, the classes are wrong", when)
		}
	}
	check("at first")

	b.writeClasses("out", "p0000/C#other")
	want[0] = "p0000.C#other"
	check("after an edit")

	fixture.Check(t, b.store.Put(packKey(0, 1), []byte("\x03\x00\x00\x00abc\xff\xff\xff\x7fd")))
	fixture.Check(t, b.store.Delete(packKey(0, 2)))
	check("with two packs lost")

	var loose []string
	for _, r := range b.records {
		for _, u := range r.Units[1:] {
			loose = append(loose, u.Key.part(segment.NumResidentParts-1))
		}
	}
	fixture.Check(t, b.store.Delete(loose...))
	check("with filters only in packs")
}

func TestRecordsThatAreReadAheadAreStillChecked(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	var want []string
	for i := range minReadAhead + 1 {
		b.write(fmt.Sprintf("jars/%02d.jar", i), b.jar(fmt.Sprintf("p%d/C#m", i), "in.jar", b.jar(fmt.Sprintf("q%d/C#m", i))))
		want = append(want, fmt.Sprintf("own jars/%02d.jar p%d.C#m", i, i), fmt.Sprintf("lib jars/%02d.jar!/in.jar q%d.C#m", i, i))
	}
	b.settle()
	b.load(own(b.path("jars")))

	b.write("jars/00.jar", b.jar("p0/C#other"))
	fixture.Check(t, os.Remove(b.path("jars/01.jar")))
	b.restart()
	roots, stats := b.load(own(b.path("jars")))
	b.want(roots[1:], append([]string{"own jars/00.jar p0.C#other"}, want[4:]...)...)
	b.wantRebuilt(stats, "changed:1")
}
