package segment

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// readAll calls every accessor.
func readAll(s *Segment) {
	s.Counts()
	s.MayName(Hash("run"))
	for range s.Resources() {
	}
	for range s.Provides() {
	}
	for range s.Tags() {
	}
	for range s.ClassHashes() {
	}
	for range s.SupertypeHashes() {
	}
	const enough = 50 // a hostile part can make every run as long as its whole column
	for i := range min(s.NumClasses(), enough) {
		c := s.Class(i)

		c.EnclosingMethod()
		_ = []any{c.Name(), c.Hash(), c.Flags(), c.Super(), c.Interface(c.NumInterfaces() - 1), c.SourceFile(), c.Signature(), c.Outer(), c.NestHost(), c.Annotations()}
		for i := range min(c.NumFields(), enough) {
			f := c.Field(i)
			c.FindField(f.Name(), f.Descriptor())
			f.Constant()
			_ = []any{f.Flags(), f.Signature(), f.Annotations()}
		}
		for i := range min(c.NumMethods(), enough) {
			readMethod(s, c.Method(i))
		}
	}
}

func readMethod(s *Segment, m Method) {
	for like := range s.MethodsLike(m.Name(), m.Descriptor()) {
		like.Class()
	}
	m.Lines()
	m.Default()
	_ = []any{m.Flags(), m.Signature(), m.Exceptions(), m.Annotations(), m.ParameterAnnotations()}
	for site := range m.Sites() {
		r := site.Ref
		_ = []any{site.Arguments(), site.Functional(), site.Unaimed(), r.Descriptor(), r.IsInterface(), slices.Collect(s.RefsNamed(r.Name())), slices.Collect(s.RefsOwnedBy(r.Owner()))}
		for user := range r.Uses() {
			user.Class().Name()
			break
		}
	}
}

func TestADamagedPartIsAnErrorAndReadsAsEmpty(t *testing.T) {
	sound, random := build(t, true, sampleOfPlugins(t, 5)...), rand.New(rand.NewPCG(1, 1))
	for p, part := range sound {
		newer := slices.Clone(part)
		newer[checksumSize]++
		seal(newer)
		damaged := [][]byte{nil, part[:len(part)-1], sound[(p+1)%NumParts], newer}
		for range 20 {
			flipped := slices.Clone(part)
			flipped[random.IntN(len(part))] ^= 1 << random.IntN(8)
			damaged = append(damaged, flipped)
		}
		for i, data := range damaged {
			parts := sound
			parts[p] = data
			s := FromParts(parts)
			readAll(s)
			if s.Class(0).Signature(); s.Class(0).NumMethods() > 0 && Part(p) == membersPart || s.Err() == nil {
				t.Errorf("damage %d to part %d went unnoticed", i, p)
			}
		}
	}
	gone := errors.New("gone")
	s := Open(func(Part) ([]byte, error) { return nil, gone }, nil)
	if readAll(s); !errors.Is(s.Err(), gone) {
		t.Errorf("got %v", s.Err())
	}
}

func TestARefusedClassLeavesNoTrace(t *testing.T) {
	classes, random := sampleOfPlugins(t, 200), rand.New(rand.NewPCG(1, 1))
	b, probe, late := NewBuilder(true, testWatch), NewBuilder(true, testWatch), 0
	for range 2 { // a used Builder is as good as new
		for i, data := range classes {
			for range 5 {
				bad := slices.Clone(classes[(i+1)%len(classes)])
				bad[len(bad)/2+random.IntN(len(bad)/2)] = 0xff
				if probe.AddClass(bad) == nil {
					continue
				}
				if b.AddClass(bad) == nil {
					t.Fatal("one Builder took what another refused")
				}
				if probe.file.Parse(bad) == nil {
					late++
				}
			}
			fixture.Check(t, b.AddClass(data))
		}
		got, _ := b.Finish()
		if want := build(t, true, classes...); !slices.EqualFunc(got[:], want[:], bytes.Equal) || late < 50 {
			t.Fatalf("the segments differ, or too few classes (%d) were refused halfway", late)
		}
	}
}

func TestAClassThatRepeatsALongConstantIsRefused(t *testing.T) {
	const classes = 20_000
	u2 := binary.BigEndian.AppendUint16
	data := append(u2([]byte("\xca\xfe\xba\xbe\x00\x00\x00\x3d"), 2+classes), "\x01\xff\xff"+strings.Repeat("a", 0xffff)+strings.Repeat("\x07\x00\x01", classes)...)
	data = u2(append(data, 0, 1, 0, 2, 0, 2), classes)
	for i := range uint16(classes) {
		data = u2(data, 2+i)
	}
	if err := NewBuilder(true, testWatch).AddClass(append(data, 0, 0, 0, 0, 0, 0)); !errors.Is(err, errTooCostly) {
		t.Errorf("got %v", err)
	}
}

func TestTheCacheBoundsWhatIsLoaded(t *testing.T) {
	parts := build(t, true, sampleOfPlugins(t, 3)...)
	want := listClass(FromParts(parts).Class(0))
	const segments, fitting = 30, 8
	cache := NewCache(int64(fitting * len(parts[membersPart])))
	var loads [NumParts]atomic.Int32
	var all []*Segment
	for range segments {
		all = append(all, Open(func(p Part) ([]byte, error) { loads[p].Add(1); return parts[p], nil }, cache))
	}
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for _, s := range slices.Repeat(all, 3) {
				if got := listClass(s.Class(0)); !slices.Equal(got, want) {
					t.Errorf("read %v", got)
				}
			}
		})
	}
	readers.Wait()
	held := 0
	for _, s := range all {
		if s.slots[membersPart].reader.Load() != nil {
			held++
		}
	}
	expect(t, "30 0 true true", loads[typesPart].Load(), loads[filterPart].Load(), loads[membersPart].Load() > segments, 0 < held && held <= fitting)
}

// fuzzSeeds returns small classes that between them use most of the format.
func fuzzSeeds(f *testing.F) [][]byte {
	text := string(readFile(f, "testdata/declarations.txtar")) + string(readFile(f, "testdata/values.txtar"))
	text = strings.Replace(text, "Each line", "-- notes --\n", 1)
	return classesIn(f, fixture.Cached(f, "segment-seeds-"+fixture.Key(text), func(dir string) {
		fixture.Check(f, os.CopyFS(dir, os.DirFS(fixture.Javac(f, fixture.Unpack(f, text)))))
	}))
}

// edited returns data with a byte set for each three bytes of edits, and cut short
// by the rest. The fuzzer's own insertions would rarely get past the first length.
func edited(data, edits []byte) []byte {
	data = slices.Clone(data)
	for ; len(edits) >= 3; edits = edits[3:] {
		data[int(binary.BigEndian.Uint16(edits))%len(data)] = edits[2]
	}
	if len(edits) == 2 && edits[0] == 0 {
		data = data[:len(data)*int(edits[1])/256]
	}
	return slices.Clip(data)
}

// addEdits seeds a fuzz target with random edits of each of its inputs.
func addEdits(f *testing.F, inputs int) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		f.Add(uint8(i%inputs), binary.BigEndian.AppendUint64(nil, random.Uint64())[:3+3*(i/inputs%2)])
	}
}

// FuzzRead changes one part of a segment, and mends its checksum.
func FuzzRead(f *testing.F) {
	sound := build(f, true, fuzzSeeds(f)...)
	addEdits(f, NumParts)
	f.Fuzz(func(_ *testing.T, p uint8, edits []byte) {
		parts := sound
		part := edited(sound[p%NumParts], edits)
		if parts[p%NumParts] = part; len(part) >= checksumSize {
			seal(part)
		}
		readAll(FromParts(parts))
	})
}

func FuzzAddClass(f *testing.F) {
	classes, empty := fuzzSeeds(f), build(f, true)
	addEdits(f, len(classes))
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		b := NewBuilder(true, testWatch)
		err := b.AddClass(edited(classes[int(which)%len(classes)], edits))
		parts, _ := b.Finish()
		if err != nil && !slices.EqualFunc(parts[:], empty[:], bytes.Equal) {
			t.Errorf("a refused class left a trace: %v", err)
		}
		s := FromParts(parts)
		readAll(s)
		fixture.Check(t, s.Err())
	})
}
