package segment

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

var compilers = map[string]func(testing.TB, string, ...string) string{"javac": fixture.Javac, "ecj": fixture.ECJ}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	fixture.Check(t, err)
	return data
}

func classesIn(t testing.TB, dir string) (classes [][]byte) {
	for _, path := range fixture.Files(t, dir, ".class") {
		classes = append(classes, readFile(t, path))
	}
	return classes
}

func allMethods(s *Segment) iter.Seq[Method] {
	return func(yield func(Method) bool) {
		for i := range s.NumClasses() {
			for j := range s.Class(i).NumMethods() {
				if !yield(s.Class(i).Method(j)) {
					return
				}
			}
		}
	}
}

// byName returns a segment's classes, and its methods as "class#name".
func byName(s *Segment) (map[string]Class, map[string]Method) {
	classes, methods := map[string]Class{}, map[string]Method{}
	for i := range s.NumClasses() {
		classes[s.Class(i).Name()] = s.Class(i)
	}
	for m := range allMethods(s) {
		methods[m.Class().Name()+"#"+m.Name()] = m
	}
	return classes, methods
}

func expect(t *testing.T, want string, got ...any) {
	t.Helper()
	if text := strings.TrimSuffix(fmt.Sprintln(got...), "\n"); text != want {
		t.Errorf("got  %q\nwant %q", text, want)
	}
}

func spellValues(values []Value) (texts []string) {
	kinds := strings.Fields("? String Class ClassOf New Typed List Member Choice")
	for _, v := range values {
		text, items := kinds[v.Kind], spellValues(v.Items)
		if v.Kind == ValueChoice {
			slices.Sort(items)
		}
		if v.Kind != ValueUnknown {
			text += "(" + v.Text + strings.Join(items, " ") + ")"
		}
		texts = append(texts, text)
	}
	return texts
}

func TestArgumentsOfWatchedCalls(t *testing.T) {
	src := fixture.Unpack(t, string(readFile(t, "testdata/values.txtar")))
	want := map[int]string{}
	for i, line := range strings.Split(string(readFile(t, src+"/v/Values.java")), "\n") {
		if m := regexp.MustCompile(`// (.*)`).FindStringSubmatch(line); m != nil {
			want[i+1] = m[1]
		}
	}
	for name, compile := range compilers {
		got := map[int]string{}
		for m := range allMethods(FromParts(build(t, true, classesIn(t, compile(t, src))...))) {
			for site := range m.Sites() {
				if arguments := site.Arguments(); arguments != nil && want[site.Line] == "..." {
					got[site.Line] = "..."
				} else if arguments != nil {
					got[site.Line] += site.Ref.Name() + ": " + strings.Join(spellValues(arguments), " ")
				}
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s, by line (-want +got):\n%s", name, diff)
		}
	}
}

func TestDeclarationsAndSites(t *testing.T) {
	src := fixture.Unpack(t, string(readFile(t, "testdata/declarations.txtar")))
	for name, compile := range compilers {
		t.Run(name, func(t *testing.T) {
			files := classesIn(t, compile(t, src))
			s := FromParts(build(t, true, files...))
			checkClasses(t, s)
			checkDetails(t, s)
			checkSites(t, s)

			s = FromParts(build(t, false, files...))
			checkClasses(t, s)
			classes, methods := byName(s)
			expect(t, "0 0 1 0", s.Counts().CallSites, len(slices.Collect(methods["d.Task#run"].Sites())),
				len(classes["d.Task"].Annotations()), len(methods["d.Task#marked"].Annotations()))
		})
	}
}

func checkClasses(t *testing.T, s *Segment) {
	classes, _ := byName(s)
	for name, want := range map[string]Flags{
		"d.Task": Public, "d.Task$Member": Protected | Static | Final | Nested, "d.Task$1": Anonymous | Nested,
		"d.Task$1Named": Local | Nested, "d.Box": Final | Record, "d.Shape": Interface | Abstract | Sealed,
	} {
		if got := classes[name].Flags(); got != want {
			t.Errorf("%s has flags %x, want %x", name, got, want)
		}
	}
	expect(t, "[d.Task] [] [(unit)]", tagged(s, TagMain, ""), tagged(s, TagXML, ""), tagged(s, TagService, "d.Task"))
	anonymous, member := classes["d.Task$1"], classes["d.Task$Member"]
	expect(t, "true", member.LinkFlags() == Public|Final)
	name, descriptor := anonymous.EnclosingMethod()
	expect(t, "d.Task run ()V d.Task Task.java d.Task", anonymous.Outer(), name, descriptor, anonymous.NestHost(), anonymous.SourceFile(), member.Outer())
	expect(t, "map[java.lang.Runnable:d.Task] false", maps.Collect(s.Provides()), classes["module-info"] != Class{})
}

func checkDetails(t *testing.T, s *Segment) {
	classes, methods := byName(s)
	task, marked := classes["d.Task"], methods["d.Task#marked"]
	want := []Annotation{{"d.Mark", map[string]Element{
		"names":   {Kind: ElementArray, Array: []Element{{Kind: ElementString, Text: "one"}}},
		"inner":   {Kind: ElementAnnotation, Annotation: &Annotation{"java.lang.annotation.Retention", map[string]Element{"value": {Kind: ElementEnum, Text: "SOURCE"}}}},
		"type":    {Kind: ElementClass, Text: "java.util.Map$Entry[]"},
		"initial": {Kind: ElementPrimitive, Text: "é"},
		"on":      {Kind: ElementPrimitive, Text: "true"},
		"size":    {Kind: ElementPrimitive, Text: "1099511627776"},
	}}}
	if diff := cmp.Diff(want, task.Annotations()); diff != "" {
		t.Error(diff)
	}
	expect(t, "true [java.io.IOException java.lang.InterruptedException] [[] [{d.Mark map[]}]] true",
		marked.Flags().Has(Deprecated), marked.Exceptions(), marked.ParameterAnnotations(), slices.Contains(tagged(s, TagAnnotation, "d.Mark"), "d.Task"))
	names, _ := methods["d.Mark#names"].Default()
	class, _ := methods["d.Mark#type"].Default()
	none, ok := marked.Default()
	expect(t, "[x y] [void] [] false", names.Strings(), class.Strings(), none.Strings(), ok)
	var fields []string
	for _, field := range [][2]string{{"ON", "Z"}, {"EMPTY", "Ljava/lang/String;"}, {"names", "Ljava/util/List;"}} {
		f, _ := task.FindField(field[0], field[1])
		value, ok := f.Constant()
		fields = append(fields, fmt.Sprintf("%q %t %s %d", value, ok, f.Signature(), len(f.Annotations())))
	}
	expect(t, `"true" true  0,"" true  0,"" false Ljava/util/List<Ljava/lang/String;>; 1`, strings.Join(fields, ","))
}

func checkSites(t *testing.T, s *Segment) {
	_, methods := byName(s)
	ops := strings.Fields("- virtual special static interface getfield putfield getstatic putstatic new type class name lambda handle dynamic")
	list := func(method string, keep ...Op) (rows []string) {
		for site := range methods[method].Sites() {
			if slices.Contains(keep, site.Op) {
				rows = append(rows, strings.TrimSpace(fmt.Sprint(ops[site.Op], " ", ops[site.Handle], " ", site.Ref.Owner(), " ", site.Ref.Name())))
			}
		}
		return rows
	}
	expect(t, "type - java.lang.Object,type - d.Task,class - java.util.Map$Entry,name - a.b.Name,type - d.Task$Member,"+
		"type - java.lang.IllegalStateException,virtual - [Ljava/lang/Object; clone", strings.Join(list("d.Task#types", OpType, OpClass, OpName, OpVirtual), ","))
	var unguarded []string
	for site := range methods["d.Task#guards"].Sites() {
		if !site.Guarded {
			unguarded = append(unguarded, site.Ref.Name())
		}
	}
	expect(t, "[trim strip intern getBytes]", unguarded)
	first, last := methods["d.Task#types"].Lines()
	expect(t, "23 30", first, last)
	expect(t, "dynamic static java.lang.runtime.ObjectMethods bootstrap,type - d.Box,handle getfield d.Box size",
		strings.Join(list("d.Box#toString", OpDynamic, OpType, OpHandle), ","))
	expect(t, "lambda virtual java.util.ArrayList size,lambda interface java.util.Set size,lambda new d.Task <init>",
		strings.Join(list("d.Task#lambdas", OpLambda)[:3], ","))
	var lambdas []any
	for site := range methods["d.Task#lambdas"].Sites() {
		if f := site.Functional(); site.Op == OpLambda {
			f.Interfaces = slices.DeleteFunc(f.Interfaces, func(name string) bool { return name == "d.Task$Tight" }) // only javac repeats it
			slices.Sort(f.Interfaces)
			slices.Sort(f.Descriptors)
			f.Descriptors = slices.Compact(f.Descriptors)
			lambdas = append(lambdas, f)
		}
	}
	expect(t, "{[java.util.function.IntSupplier] getAsInt [()I] java.util.ArrayList} "+
		"{[java.util.function.ToIntFunction] applyAsInt [(Ljava/lang/Object;)I] java.util.Set} "+
		"{[java.util.function.Supplier] get [()Ljava/lang/Object;] } "+
		"{[d.Task$Both d.Task$Marker] get [()Ljava/lang/Object; ()Ljava/lang/String;] }", lambdas...)
}

func TestCodeThatDidNotCompileIsBroken(t *testing.T) {
	dir := fixture.Unpack(t, `
-- B.java --
class Partly { void bad() { missing(); } void good() { toString(); } }
interface Orphan extends Missing {}
class Sound { void talks() { System.out.println("Unresolved compilation problem"); } void fails() { throw new Error("no"); } }
`)
	ecj := exec.CommandContext(t.Context(), filepath.Join(fixture.JDK(t, "17"), "bin", "java"), "-jar", fixture.ECJJar(t), "-17", "-proceedOnError", dir)
	if out, _ := ecj.CombinedOutput(); !strings.Contains(string(out), "2 errors") {
		t.Fatalf("ECJ said: %s", out)
	}
	classes, methods := byName(FromParts(build(t, true, classesIn(t, dir)...)))
	expect(t, "true false", methods["Partly#bad"].Flags().Has(Broken), methods["Partly#good"].Flags().Has(Broken))
	expect(t, "true true false", classes["Partly"].Flags().Has(Broken), classes["Orphan"].Flags().Has(Broken), classes["Sound"].Flags().Has(Broken))
}

func TestResources(t *testing.T) {
	b := NewBuilder(true, testWatch)
	for _, name := range strings.Fields("META-INF/services/a.B META-INF/services/ META-INF/spring.factories META-INF/spring/a.imports META-INF/spring/a.txt m/Mapper.xml a.properties") {
		if testWatch.WantsResource(name, true) {
			b.AddResource(name, fmt.Append(nil, testWatch.WantsResource(name, false)))
		}
	}
	parts, _ := b.Finish()
	expect(t, "map[META-INF/services/a.B:true META-INF/spring.factories:true META-INF/spring/a.imports:true m/Mapper.xml:false]",
		fmt.Sprintf("%s", maps.Collect(FromParts(parts).Resources())))
}

// tagged returns the names of what has a tag.
func tagged(s *Segment, kind TagKind, name string) (names []string) {
	for tag, class := range s.Tags() {
		switch {
		case tag != kind.Of(name):
		case class == NoClass:
			names = append(names, "(unit)")
		default:
			names = append(names, s.Class(class).Name())
		}
	}
	return names
}

func TestResourcesAreTagged(t *testing.T) {
	b := NewBuilder(true, testWatch)
	b.AddResource("META-INF/services/a.B", []byte("\uFEFFa.C # a.D\r\n\n"))
	b.AddResource("m.xml", []byte(`<?xml version="1.0" encoding="GBK"?><!-- <beans> --><m:mapper><select/></m:mapper>`))
	parts, _ := b.Finish()
	s := FromParts(parts)
	expect(t, "map[a.B:a.C] [(unit)] [(unit)] []", maps.Collect(s.Provides()), tagged(s, TagService, "a.B"), tagged(s, TagService, "a.C"), tagged(s, TagService, "a.D"))
	expect(t, "[(unit)] [] [] []", tagged(s, TagXML, "mapper"), tagged(s, TagXML, "beans"), tagged(s, TagXML, "select"), tagged(s, TagService, "mapper"))
}
