package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	fixture.Check(t, err)
	t.Cleanup(func() { fixture.Check(t, s.Close()) })
	return s
}

// valueOf gives each number a value of its own; some are small enough for the
// tables, and the rest go to the value log.
func valueOf(i int) []byte {
	value := make([]byte, []int{0, 40, 3000, 20000}[i%4])
	_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8)}).Read(value)
	return value
}

func keyOf(i int) string { return fmt.Sprintf("key/%04d", i) }

func fill(t testing.TB, s *Store, from, to int) {
	t.Helper()
	for i := from; i < to; i++ {
		fixture.Check(t, s.Put(keyOf(i), valueOf(i)))
	}
}

// survivors counts the first n values that are there. Any other outcome than
// the right value or a missing one fails the test.
func survivors(t *testing.T, s *Store, n int) (count int) {
	t.Helper()
	for i := range n {
		value, err := s.Get(keyOf(i))
		if err == nil && bytes.Equal(value, valueOf(i)) {
			count++
		} else if !errors.Is(err, ErrMissing) {
			t.Fatalf("value %d has %d wrong bytes, error %v", i, len(value), err)
		}
	}
	return count
}

func wantSurvivors(t *testing.T, s *Store, n, want int) {
	t.Helper()
	if got := survivors(t, s, n); got != want {
		t.Fatalf("%d of %d values are there, want %d", got, n, want)
	}
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if err == nil || notice.AsError(err).Code != code {
		t.Fatalf("got error %v, want one with code %s", err, code)
	}
}

func diskBytes(t *testing.T, dir string) (total int64) {
	t.Helper()
	for _, path := range fixture.Files(t, dir, "") {
		info, err := os.Stat(path)
		fixture.Check(t, err)
		total += info.Size()
	}
	return total
}

func TestValuesOutliveTheProcess(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	wantSurvivors(t, s, 8, 0)
	fill(t, s, 0, 8)
	fixture.Check(t, s.Put("other", nil))
	fixture.Check(t, s.Delete(keyOf(6), keyOf(7)))
	fixture.Check(t, s.Close())
	if _, err := s.Get(keyOf(0)); !errors.Is(err, errClosed) {
		t.Errorf("a closed store gave %v", err)
	}

	before := fixture.Digest(t, dir)
	s = open(t, dir)
	wantSurvivors(t, s, 8, 6)
	keys, err := s.Keys("key/")
	fixture.Check(t, err)
	if len(keys) != 6 || !slices.IsSorted(keys) || s.Loss() != "" {
		t.Errorf("keys %v, loss %q", keys, s.Loss())
	}
	fixture.Check(t, s.Close())
	if fixture.Digest(t, dir) != before {
		t.Error("reading changed the store's files")
	}
}

func TestOneProcessHasTheStore(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	_, err := Open(dir)
	wantCode(t, err, "store-busy")
	fixture.Check(t, first.Close())
	open(t, dir)
}

func TestDamageOnlyLosesValues(t *testing.T) {
	const n = 12
	sound := t.TempDir()
	s := open(t, sound)
	fill(t, s, 0, n/2)
	fixture.Check(t, s.Flush())
	fill(t, s, n/2, n)
	fixture.Check(t, s.Close())

	random := rand.New(rand.NewPCG(1, 2))
	damages := map[string]func([]byte) []byte{
		"missing":    func([]byte) []byte { return nil },
		"empty":      func(b []byte) []byte { return b[:0] },
		"halved":     func(b []byte) []byte { return b[:len(b)/2] },
		"zeroed":     func(b []byte) []byte { return make([]byte, len(b)) },
		"first byte": func(b []byte) []byte { b[0] ^= 0xFF; return b },
		"last byte":  func(b []byte) []byte { b[len(b)-1] ^= 0xFF; return b },
		"byte 22":    func(b []byte) []byte { b[min(22, len(b)-1)] ^= 0xFF; return b }, // a value's length
		"any bit":    func(b []byte) []byte { b[random.IntN(len(b))] ^= 1; return b },
	}
	for _, file := range fixture.Files(t, filepath.Join(sound, formatFolder), "") {
		for _, name := range slices.Sorted(maps.Keys(damages)) {
			t.Run(filepath.Base(file)+" "+name, func(t *testing.T) {
				dir := t.TempDir()
				fixture.Check(t, os.CopyFS(dir, os.DirFS(sound)))
				data, err := os.ReadFile(file)
				fixture.Check(t, err)
				path := filepath.Join(dir, formatFolder, filepath.Base(file))
				fixture.Check(t, os.Remove(path))
				if data = damages[name](data); data != nil {
					fixture.Check(t, os.WriteFile(path, data, 0o600))
				}
				s := open(t, dir)
				if survivors(t, s, n) == n {
					t.Error("the damage went unnoticed")
				}
				fill(t, s, 0, n)
				fixture.Check(t, s.Close())
				wantSurvivors(t, open(t, dir), n, n)
			})
		}
	}
}

func TestLogCutShortWhileOpen(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	fill(t, s, 0, 8)
	fixture.Check(t, s.Flush())
	wantSurvivors(t, s, 8, 8)
	fixture.Check(t, os.Truncate(fixture.Files(t, dir, ".vlog")[0], 0))
	if survivors(t, s, 8) > 4 {
		t.Error("values came from a log that is gone")
	}
	fill(t, s, 0, 8)
	wantSurvivors(t, s, 8, 8)
}

func TestCacheDeletedWhileOpen(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	s := open(t, dir)
	fill(t, s, 4, 8)
	fixture.Check(t, os.RemoveAll(dir))
	fill(t, s, 0, 4)
	fixture.Check(t, s.Close())
	wantSurvivors(t, open(t, dir), 8, 4)
}

// Each of these makes Badger create a file in the folder that has gone.
func TestCacheDeletedDuringWrites(t *testing.T) {
	for name, size := range map[string]int{"a memtable fills": 200, "a value log fills": 8 << 20} {
		t.Run(name, func(t *testing.T) {
			// The Badger that is given up may still write a table, which fails the clean-up of t.TempDir.
			dir, failure := os.MkdirTemp("", "jatlas-store")
			fixture.Check(t, failure)
			t.Cleanup(func() { _ = os.RemoveAll(dir) })
			s, value := open(t, dir), make([]byte, size)
			fixture.Check(t, s.Put("first", value))
			fixture.Check(t, os.RemoveAll(s.dir))
			var err error
			for i := 0; err == nil && i*size < 100<<20; i++ {
				err = s.Put(fmt.Sprint(i), value)
			}
			if !IsDeleted(err) {
				t.Fatalf("got %v", err)
			}
			fixture.Check(t, s.Put("last", value))
			fixture.Check(t, s.Flush())
			_, err = s.Get("last")
			fixture.Check(t, err)
		})
	}
}

func TestOlderFormatIsRemoved(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, folderPrefix+"0/MANIFEST", "old")
	fixture.Write(t, dir, "neighbour", "kept")
	if loss := open(t, dir).Loss(); loss != LossFormat {
		t.Errorf("loss %q", loss)
	}
	if _, err := os.Stat(filepath.Join(dir, folderPrefix+"0")); !errors.Is(err, fs.ErrNotExist) || !exists(filepath.Join(dir, "neighbour")) {
		t.Errorf("left %v", fixture.Files(t, dir, ""))
	}
}

// TestKillKeepsWhatWasSealed runs itself as a writer that never stops.
func TestKillKeepsWhatWasSealed(t *testing.T) {
	const sealed, all = 8, 400
	if dir := os.Getenv("STORE_TEST_WRITER"); dir != "" {
		s := open(t, dir)
		for i := 0; ; i++ {
			fixture.Check(t, s.Put(keyOf(sealed+i%(all-sealed)), valueOf(sealed+i%(all-sealed))))
			fmt.Println()
			if i%50 == 49 {
				fixture.Check(t, s.Flush())
			}
		}
	}
	dir := t.TempDir()
	s := open(t, dir)
	fill(t, s, 0, sealed)
	fixture.Check(t, s.Close())
	for _, writes := range []int{1, 20, 50, 51, 100} {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKillKeepsWhatWasSealed$")
		writer.Env = append(os.Environ(), "STORE_TEST_WRITER="+dir)
		output, err := writer.StdoutPipe()
		fixture.Check(t, err)
		fixture.Check(t, writer.Start())
		lines := bufio.NewScanner(output)
		for range writes {
			if !lines.Scan() || lines.Text() != "" {
				t.Fatalf("the writer stopped: %s", lines.Text())
			}
		}
		fixture.Check(t, writer.Process.Kill())
		_ = writer.Wait()

		s := open(t, dir)
		survivors(t, s, all)
		if s.Loss() == "" { // a kill within a compaction may cost everything
			wantSurvivors(t, s, sealed, sealed)
		} else if writes == 1 {
			t.Fatal("a crash cost the sealed values")
		}
		fill(t, s, 0, sealed)
		fixture.Check(t, s.Close())
	}
}

func TestRoomComesBack(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	fill(t, s, 0, 8)
	fixture.Check(t, s.Put("big", make([]byte, 8<<20)))
	fixture.Check(t, s.Flush())
	if size := diskBytes(t, dir); size < 8<<20 || s.Size() < size*9/10 || s.Size() > size {
		t.Fatalf("%d bytes on disk, and Size says %d", size, s.Size())
	}
	fixture.Check(t, s.Delete("big"))
	fixture.Check(t, s.Flush())
	if size := diskBytes(t, dir); size > 100<<10 {
		t.Errorf("%d bytes are left", size)
	}
	for range slackFiles {
		fill(t, s, 3, 4)
		fixture.Check(t, s.Flush())
	}
	if files := fixture.Files(t, dir, ""); len(files) > slackFiles+2 {
		t.Errorf("%d files are left", len(files))
	}
	wantSurvivors(t, s, 8, 8)
}

func TestCompactionInSeveralPasses(t *testing.T) {
	s := open(t, t.TempDir())
	big := make([]byte, maxMappedBytes/4+1)
	for _, key := range []string{"a", "b"} {
		fixture.Check(t, s.Put(key, big))
	}
	fill(t, s, 0, 8)
	fixture.Check(t, s.Flush())
	s.mu.Lock()
	s.compact()
	s.mu.Unlock()
	if value, err := s.Get("b"); err != nil || len(value) != len(big) || len(fixture.Files(t, s.dir, ".sst")) != 2 {
		t.Errorf("%d bytes, error %v, files %v", len(value), err, fixture.Files(t, s.dir, ""))
	}
	wantSurvivors(t, s, 8, 8)
	if s.Put("c", make([]byte, maxValueBytes+1)) == nil {
		t.Error("an oversized value was taken")
	}
}

func TestFullDisk(t *testing.T) {
	s := open(t, t.TempDir())
	fill(t, s, 0, 4)
	setFree := func(free func(string) (int64, error)) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.freeBytes = free
	}
	setFree(func(string) (int64, error) { return 1 << 20, nil })
	wantCode(t, s.Put(keyOf(4), valueOf(4)), "disk-full")
	wantCode(t, s.Flush(), "disk-full")
	wantSurvivors(t, s, 8, 4)
	setFree(freeBytes)
	fill(t, s, 4, 8)
	fixture.Check(t, s.Flush())
	wantSurvivors(t, s, 8, 8)
}

func TestUnwritableCache(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, "file", "")
	_, err := Open(filepath.Join(dir, "file", "cache"))
	wantCode(t, err, "cache-unwritable")
}

func TestConcurrentUse(t *testing.T) {
	s := open(t, t.TempDir())
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for i := worker * 20; i < (worker+1)*20; i++ {
				err := s.Put(keyOf(i), valueOf(i))
				if i%20 == 10 {
					err = errors.Join(err, s.Flush())
				}
				if value, missing := s.Get(keyOf(i)); err != nil || missing != nil || !bytes.Equal(value, valueOf(i)) {
					t.Errorf("value %d: %v, %v", i, err, missing)
				}
			}
		})
	}
	group.Wait()
	wantSurvivors(t, s, 160, 160)
}

func BenchmarkOpenGetClose(b *testing.B) {
	dir := b.TempDir()
	s := open(b, dir)
	for i := range 4 {
		fill(b, s, i*500, (i+1)*500)
		fixture.Check(b, s.Flush())
	}
	fixture.Check(b, s.Close())
	for b.Loop() {
		s, err := Open(dir)
		fixture.Check(b, err)
		_, err = s.Get(keyOf(3))
		fixture.Check(b, errors.Join(err, s.Close()))
	}
}

func TestManyValuesAtOnce(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	var want []Entry
	for i := range 30 {
		want = append(want, Entry{keyOf(i), valueOf(i)})
	}
	fixture.Check(t, s.PutAll(want[:15]...))
	fixture.Check(t, s.PutAll(want[15:]...))
	wantSurvivors(t, s, 30, 30)
	fixture.Check(t, s.Flush())
	got := s.GetAll("key/001")
	if !slices.EqualFunc(got, want[10:20], func(a, b Entry) bool { return a.Key == b.Key && bytes.Equal(a.Value, b.Value) }) {
		t.Errorf("the prefix of ten keys gave %d entries, or wrong ones", len(got))
	}
}
