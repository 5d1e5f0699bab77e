package index

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/segment"
)

// loadRepaired does what a caller must: read, and on damage repair and read again.
func (b *bench) loadRepaired(entries ...Entry) ([]*Root, Stats) {
	b.Helper()
	roots, stats := b.load(entries...)
	if b.describe(roots); damaged(roots) {
		found, err := b.Repair(b.Context())
		if !found || err != nil {
			b.Fatalf("Repair gives %t, %v", found, err)
		}
		roots, stats = b.load(entries...)
	}
	return roots, stats
}

func TestDamagedStoreIsRebuilt(t *testing.T) {
	b := newBench(t)
	entries := []Entry{{Path: b.writeClasses("out", "a/A#a b/B#b"), Own: true, Generation: "1"}, library(b.write("x.jar", b.jar("x/X#x")))}
	b.settle()
	damages := map[string]func(path string, data []byte){
		"missing":   func(path string, _ []byte) { fixture.Check(t, os.Remove(path)) },
		"truncated": func(path string, data []byte) { fixture.Check(t, os.Truncate(path, int64(len(data)/2))) },
		"flipped": func(path string, data []byte) {
			for i := len(data) / 8; i < len(data); i += 97 {
				data[i] ^= 0x10
			}
			fixture.Check(t, os.WriteFile(path, data, 0o600))
		},
	}
	for name, damage := range damages {
		for _, suffix := range []string{".vlog", ".sst", "MANIFEST", "SEAL"} {
			b.stop()
			b.cache = t.TempDir()
			b.restart()
			b.load(entries...)
			b.stop()
			path := fixture.Files(t, b.cache, suffix)[0]
			data, err := os.ReadFile(path)
			fixture.Check(t, err)
			damage(path, data)
			b.restart()
			roots, stats := b.loadRepaired(entries...)
			b.want(roots, "own out a.A#a b.B#b", "lib x.jar x.X#x")
			if stats.Rebuilt["damaged"] == 0 && suffix != ".vlog" {
				t.Errorf("%s %s: rebuilt %v", name, suffix, stats.Rebuilt)
			}
		}
	}
}

func TestRepairRebuildsOnlyWhatIsDamaged(t *testing.T) {
	b := newBench(t)
	entries := []Entry{{Path: b.writeClasses("out", "a/A#a b/B#b"), Own: true, Generation: "1"}, library(b.write("x.jar", b.jar("x/X#x")))}
	b.settle()
	before, _ := b.load(entries...)
	if found, err := b.Repair(t.Context()); found || err != nil {
		t.Fatalf("Repair of a sound index gives %t, %v", found, err)
	}
	// The store's own checksum is right, so only the segment can tell.
	fixture.Check(t, b.store.Put(b.records[origin{Path: entries[0].Path, Own: true}].Units[0].Key.part(0), []byte("rubbish")))
	roots, stats := b.loadRepaired(entries...)
	b.want(roots, "own out a.A#a b.B#b", "lib x.jar x.X#x")
	b.wantRebuilt(stats, "damaged:1")
	if roots[1] != before[1] || roots[0].Units[1] != before[0].Units[1] {
		t.Error("sound segments were replaced")
	}
}

func TestRecordOfAnotherVersionIsNotBelieved(t *testing.T) {
	b := newBench(t)
	entry := Entry{Path: b.writeClasses("out", "a/A#old"), Own: true, Generation: "1"}
	b.load(entry)
	older := *b.records[origin{Path: entry.Path, Own: true}]
	older.Version--
	data, err := json.Marshal(older)
	fixture.Check(t, err)
	fixture.Check(t, b.store.Put(older.Origin.key(), data))
	b.writeClasses("out", "a/A#new")
	b.restart()
	roots, stats := b.load(entry)
	b.want(roots, "own out a.A#new")
	b.wantRebuilt(stats, "older-format:1")
}

func TestUnitsOfAnotherWatchAreRebuilt(t *testing.T) {
	b := newBench(t)
	entry := Entry{Path: b.writeClasses("out", "a/A#m"), Own: true, Generation: "1"}
	b.load(entry)
	b.watch.Calls = append(b.watch.Calls, segment.WatchedCall{Name: "send"})
	b.restart()
	_, stats := b.load(entry)
	b.wantRebuilt(stats, "older-format:1")
}

// testdata/store-1 was left by this test's Load, in the first format. Whether a
// later version reuses it or rebuilds it, the answer must be the same.
func TestStoreOfTheFirstFormat(t *testing.T) {
	b := newBench(t)
	b.stop()
	fixture.Check(t, os.CopyFS(b.cache, os.DirFS(filepath.Join("testdata", "store-1"))))
	b.restart()
	if loss := b.store.Loss(); loss == "damaged" {
		t.Errorf("the store counts as %s", loss)
	}
	b.writeClasses("out", "a/A#a")
	b.write("x.jar", b.jar("x/X#x"))
	t.Chdir(b.dir)
	roots, stats := b.loadRepaired(Entry{Path: "out", Own: true, Generation: "1"}, library("x.jar"))
	b.want(roots, "own out a.A#a", "lib x.jar x.X#x")
	t.Logf("reused %d of %d units", stats.ReusedUnits, stats.Units)
}

func TestThousandEditsDoNotGrowTheStore(t *testing.T) {
	const edits, editBytes = 1000, 20_000
	b := newBench(t)
	padding := strings.Repeat("m", editBytes)
	entry := own(b.writeClasses("out", "a/A#first"))
	otherView := library(b.write("x.jar", b.jar("x/X#x")))
	b.load(otherView, library(b.write("deleted.jar", b.jar("d/D#d"))))
	fixture.Check(t, os.Remove(b.path("deleted.jar")))
	b.restart()
	held, _ := b.load(entry)

	most := int64(0)
	for i := range edits {
		b.writeClasses("out", fmt.Sprintf("a/A#%s%d", padding, i))
		b.load(entry)
		if most = max(most, b.store.Size()); i%50 == 0 {
			runtime.GC()
		}
	}
	if most > edits*editBytes/3 || len(b.opened) > edits/5 {
		t.Errorf("the store reached %d bytes, and %d segments are tracked", most, len(b.opened))
	}
	t.Logf("%d edits of %d bytes: at most %d bytes", edits, editBytes, most)
	b.want(held, "own out a.A#first") // it had loaded no part yet
	roots, stats := b.load(otherView)
	b.want(roots, "lib x.jar x.X#x")
	b.wantRebuilt(stats, "")
	keys, err := b.store.Keys(recordPrefix)
	if err != nil || slices.ContainsFunc(keys, func(key string) bool { return strings.HasSuffix(key, "deleted.jar") }) {
		t.Errorf("records %v, error %v", keys, err)
	}
}
