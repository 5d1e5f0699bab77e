package segment

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/fixture"
)

var testWatch = Watch{
	Calls:     []WatchedCall{{Name: "publish*"}},
	Resources: []WatchedResource{{"META-INF/spring.factories", true}, {"META-INF/spring/*.imports", true}, {"*.xml", false}},
}

func build(t testing.TB, withCode bool, classes ...[]byte) [NumParts][]byte {
	t.Helper()
	b := NewBuilder(withCode, testWatch)
	for _, data := range classes {
		fixture.Check(t, b.AddClass(data))
	}
	parts, _ := b.Finish()
	return parts
}

// sampleOfPlugins returns real classes, without the module-info files.
func sampleOfPlugins(t testing.TB, n int) [][]byte {
	var file classfile.Class
	return slices.DeleteFunc(fixture.PluginClasses(t, n), func(data []byte) bool {
		return file.Parse(data) == nil && string(file.ClassName(file.This)) == "module-info"
	})
}

func TestCountsAndSizeOfJDTLSPlugins(t *testing.T) {
	var total Counts
	var data []byte
	size, b := 0, NewBuilder(true, testWatch)
	for _, jar := range fixture.PluginJars(t) {
		for _, entry := range fixture.ClassEntries(jar) {
			data = fixture.Inflate(t, entry, data)
			if err := b.AddClass(data); err != nil {
				t.Fatalf("%s: %v", entry.Name, err)
			}
		}
		parts, counts := b.Finish()
		if stored := FromParts(parts).Counts(); stored != counts {
			t.Fatalf("stored %v, returned %v", stored, counts)
		}
		total = Counts{total.Classes + counts.Classes, total.Methods + counts.Methods, total.CallSites + counts.CallSites}
		size += len(slices.Concat(parts[:]...))
	}
	const moduleInfos = 26
	if want := (Counts{25426 - moduleInfos, 216047, 861270}); total != want {
		t.Errorf("got %+v, want %+v", total, want)
	}
	if t.Logf("%d bytes, %.1f a call site", size, float64(size)/float64(total.CallSites)); size > 45*total.CallSites {
		t.Error("the segments leave too little of 50 bytes a call site to the store")
	}
}

// listFile lists a class's members, and their field accesses and plain calls.
func listFile(c *classfile.Class) []string {
	var interfaces []string
	for i := range c.Interfaces.Len() {
		interfaces = append(interfaces, dotted(string(c.ClassName(c.Interfaces.At(i)))))
	}
	rows := []string{fmt.Sprint(dotted(string(c.ClassName(c.This))), " ", dotted(string(c.ClassName(c.Super))), interfaces)}
	for _, m := range slices.Concat(c.Fields, c.Methods) {
		var signature []byte
		if m.Signature != 0 {
			signature = c.UTF8(m.Signature)
		}
		rows = append(rows, fmt.Sprintf("%s %s %s %x %d", c.UTF8(m.Name), c.UTF8(m.Descriptor), signature, m.Flags&^0x1000, len(c.Annotations(&m.Declaration))))
		code, _ := c.Code(&m)
		for in := range code.Instructions() {
			if op := in.Opcode(); op < classfile.GetStatic || op > classfile.InvokeInterface {
				continue
			}
			nearest, itsLine := -1, 0
			for pc, line := range code.Lines() {
				if nearest <= pc && pc <= in.PC {
					nearest, itsLine = pc, line
				} else if nearest < 0 && (itsLine == 0 || line < itsLine) {
					itsLine = line
				}
			}
			class, name, descriptor := c.Ref(in.Constant())
			owner := string(c.ClassName(class))
			if owner[0] != '[' {
				owner = dotted(owner)
			}
			rows = append(rows, fmt.Sprintf("  %x %s %s %s %t %d", in.Opcode(), owner, c.UTF8(name), c.UTF8(descriptor), c.Tag(in.Constant()) == classfile.TagInterfaceMethodref, itsLine))
		}
	}
	return rows
}

// listClass is listFile for a class of a segment.
func listClass(c Class) []string {
	opcodes := map[Op]int{OpGetStatic: 0xb2, OpPutStatic: 0xb3, OpGetField: 0xb4, OpPutField: 0xb5, OpVirtual: 0xb6, OpSpecial: 0xb7, OpStatic: 0xb8, OpInterface: 0xb9}
	var interfaces []string
	for i := range c.NumInterfaces() {
		interfaces = append(interfaces, c.Interface(i))
	}
	rows := []string{fmt.Sprint(c.Name(), " ", c.Super(), interfaces)}
	for i := range c.NumFields() {
		f := c.Field(i)
		rows = append(rows, fmt.Sprintf("%s %s %s %x %d", f.Name(), f.Descriptor(), f.Signature(), uint16(f.Flags()&^Synthetic), len(f.Annotations())))
	}
	for i := range c.NumMethods() {
		m := c.Method(i)
		rows = append(rows, fmt.Sprintf("%s %s %s %x %d", m.Name(), m.Descriptor(), m.Signature(), uint16(m.Flags()&^Synthetic), len(m.Annotations())))
		for s := range m.Sites() {
			if opcode, ok := opcodes[s.Op]; ok {
				rows = append(rows, fmt.Sprintf("  %x %s %s %s %t %d", opcode, s.Ref.Owner(), s.Ref.Name(), s.Ref.Descriptor(), s.Ref.IsInterface(), s.Line))
			}
		}
	}
	return rows
}

func TestASegmentHoldsWhatTheReaderSaw(t *testing.T) {
	classes := sampleOfPlugins(t, 1500)
	s := FromParts(build(t, true, classes...))
	stored := map[int][]uint32{}
	for i, hash := range s.ClassHashes() {
		stored[i] = []uint32{hash}
	}
	for i, hash := range s.SupertypeHashes() {
		stored[i] = append(stored[i], hash)
	}
	var file classfile.Class
	for i, data := range classes {
		fixture.Check(t, file.Parse(data))
		c := s.Class(i)
		if want, got := listFile(&file), listClass(c); !slices.Equal(want, got) {
			t.Fatalf("%s (-file +segment):\n%s", c.Name(), cmp.Diff(want, got))
		}
		hashes := []uint32{uint32(Hash(c.Name())), uint32(Hash(c.Super()))}
		for i := range c.NumInterfaces() {
			hashes = append(hashes, uint32(Hash(c.Interface(i))))
		}
		if got := stored[i]; !slices.Equal(got, hashes) || c.Hash() != hashes[0] {
			t.Fatalf("%s has the hashes %x, want %x", c.Name(), got, hashes)
		}
	}
	fixture.Check(t, s.Err())
}

func TestLookupsEqualAScanOfAllSites(t *testing.T) {
	s := FromParts(build(t, true, sampleOfPlugins(t, 1500)...))
	type use struct {
		Method
		Site
	}
	collect := func(uses func(func(Method, Site) bool)) (all []use) {
		for m, site := range uses {
			all = append(all, use{m, site})
		}
		return all
	}
	uses, lambdas, tags := map[Ref][]use{}, 0, map[[2]int]int{}
	for tag, class := range s.Tags() {
		tags[[2]int{int(tag), class}]++
	}
	unaimed := map[[2]int]int{}
	named, owned := map[string][]Ref{}, map[string][]Ref{}
	for m := range allMethods(s) {
		if !slices.Contains(slices.Collect(s.MethodsLike(m.Name(), m.Descriptor())), m) || m.Class().Method(m.Index()) != m {
			t.Fatalf("%s#%s is not found again", m.Class().Name(), m.Name())
		}
		for site := range m.Sites() {
			if r := site.Ref; uses[r] == nil {
				named[r.Name()], owned[r.Owner()] = append(named[r.Name()], r), append(owned[r.Owner()], r)
			}
			uses[site.Ref] = append(uses[site.Ref], use{m, site})
			if site.Op == OpLambda && !m.Flags().Has(MakesLambdas) || IsReflective(site.Ref.Owner(), site.Ref.Name()) && !m.Flags().Has(MayReflect) {
				t.Fatalf("%s#%s lacks the flag for %s", m.Class().Name(), m.Name(), site.Ref.Name())
			}
			for _, name := range site.Functional().Interfaces {
				if lambdas++; tags[[2]int{int(TagLambda.Of(name)), m.Class().Index()}] != 1 {
					t.Fatalf("%s has no tag for its lambda of %s", m.Class().Name(), name)
				}
			}
			for _, runs := range site.Unaimed() {
				unaimed[[2]int{int(TagUnaimed.Of(runs)), m.Class().Index()}]++
			}
		}
	}
	delete(named, "")
	for ref, want := range uses {
		if !slices.Equal(collect(ref.Uses()), want) {
			t.Fatalf("wrong uses of %s#%s", ref.Owner(), ref.Name())
		}
		if ref.IsOnlyVirtual() == slices.ContainsFunc(want, func(u use) bool { return u.Op != OpVirtual && u.Op != OpInterface }) {
			t.Fatalf("%s#%s is only virtual: %t", ref.Owner(), ref.Name(), ref.IsOnlyVirtual())
		}
	}
	members := 0
	for ref, hashes := range new(RefHasher).Members(s) {
		if members++; hashes != ref.Hashes() {
			t.Fatalf("wrong hashes of %s#%s", ref.Owner(), ref.Name())
		}
	}
	for _, refs := range named {
		members -= len(refs)
	}
	if members != 0 {
		t.Errorf("%d more refs are hashed than have names", members)
	}
	for key, sites := range unaimed {
		if tags[key] != sites {
			t.Fatalf("%s has %d tags for %d unaimed sites", s.Class(key[1]).Name(), tags[key], sites)
		}
	}
	for name, want := range named {
		if !slices.Equal(slices.Collect(s.RefsNamed(name)), want) || !s.MayName(Hash(name)) {
			t.Fatalf("wrong refs named %s", name)
		}
	}
	for name, want := range owned {
		if !slices.Equal(slices.Collect(s.RefsOwnedBy(name)), want) || !s.MayName(Hash(name)) {
			t.Fatalf("wrong refs owned by %s", name)
		}
	}
	passed := 0
	for i := range 100_000 {
		if s.MayName(Hash(fmt.Sprint("absent", i))) {
			passed++
		}
	}
	if t.Logf("%d refs, %d lambdas; the filter passed %d of 100000 absent names", len(uses), lambdas, passed); passed > 30 || lambdas < 5 || len(unaimed) == 0 {
		t.Error("the filter passes too much, or the sample has too few lambdas or no reflection")
	}
}

// Compilers compute max_stack on their own, which checks the analysis's idea of
// what each instruction does.
func TestFlowFindsTheCompilersStackDepth(t *testing.T) {
	b, methods, exact := NewBuilder(true, testWatch), 0, 0
	for _, data := range fixture.PluginClasses(t, 1500) {
		fixture.Check(t, b.AddClass(data))
		for i := range b.file.Methods {
			m := &b.file.Methods[i]
			code, ok := b.file.Code(m)
			if !ok {
				continue
			}
			f, deepest := &b.flow, 0
			f.analyze(subject{file: &b.file, method: m, code: &code, watched: &b.watched}, maxFlowSteps)
			for _, start := range f.blocks {
				f.frame = frame{slices.Clone(start.entry.locals), slices.Clone(start.entry.stack)}
				for i, more := start.first, start.reached; more && (i == start.first || f.block(f.instructions[i].PC) == nil); i++ {
					deepest = max(deepest, len(f.stack))
					more = f.step(f.instructions[i])
					deepest = max(deepest, len(f.stack))
				}
			}
			if f.steps < 0 || deepest > code.MaxStack {
				t.Errorf("%s#%s: depth %d of %d, %d steps left", b.file.ClassName(b.file.This), b.file.UTF8(m.Name), deepest, code.MaxStack, f.steps)
			}
			if methods++; deepest == code.MaxStack {
				exact++
			}
		}
	}
	if t.Logf("%d of %d methods reach max_stack", exact, methods); exact < methods*98/100 {
		t.Error("too few")
	}
}

// BenchmarkExtraction reports the time to make the segments of JDT.LS's plugins as
// a multiple of the time to inflate their classes.
func BenchmarkExtraction(b *testing.B) {
	jars, builder := fixture.PluginJars(b), NewBuilder(true, testWatch)
	var inflating, extracting time.Duration
	var data []byte
	last := time.Now()
	charge := func(to *time.Duration) {
		now := time.Now()
		*to, last = *to+now.Sub(last), now
	}
	b.ReportAllocs()
	for b.Loop() {
		for _, jar := range jars {
			for _, entry := range jar.File {
				if strings.HasSuffix(entry.Name, ".class") {
					data = fixture.Inflate(b, entry, data)
					charge(&inflating)
					if err := builder.AddClass(data); err != nil {
						b.Fatal(err)
					}
					charge(&extracting)
				}
			}
			builder.Finish()
			charge(&extracting)
		}
	}
	b.ReportMetric(float64(extracting)/float64(inflating), "x-inflating")
}
