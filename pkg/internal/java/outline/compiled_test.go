package outline

import (
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/java/symbol"
)

const synthetic = 0x1000

// agreeWithCompiler checks an outline against the classes compiled from it:
// each class, field and method has a declaration of its own, in which its code
// lies, and each declaration was compiled. It returns the number of methods.
func agreeWithCompiler(t *testing.T, name string, f *File, classes [][]byte) (methods int) {
	t.Helper()
	if len(f.Problems) > 0 {
		t.Errorf("%s:%d: %s", name, f.Line(f.Problems[0].Offset), f.Problems[0].Message)
	}
	if len(classes) == 0 {
		return 0 // src.zip also holds examples and build tools
	}
	compiled := map[*Decl]bool{}
	for _, data := range classes {
		var c classfile.Class
		fixture.Check(t, c.Parse(data))
		if c.Flags&synthetic != 0 {
			continue
		}
		binary := strings.ReplaceAll(string(c.ClassName(c.This)), "/", ".")
		if writtenByJlink(binary) {
			continue
		}
		for i := range c.Methods {
			m := &c.Methods[i]
			method, descriptor := string(c.UTF8(m.Name)), string(c.UTF8(m.Descriptor))
			if m.Flags&synthetic != 0 || method == symbol.ClassInitializer {
				continue
			}
			var lines []int
			if code, ok := c.Code(m); ok {
				for _, line := range code.Lines() {
					lines = append(lines, line)
				}
			}
			line := 0
			if len(lines) > 0 {
				line = lines[0]
			}
			owner, d := f.FindType(binary, line), f.FindMethod(binary, method, descriptor, line)
			if owner == nil {
				t.Errorf("%s has no type %s", name, binary)
				break
			}
			compiled[owner] = true
			id := symbol.MethodID(binary, method, descriptor)
			switch {
			case d == nil && isImplicit(owner, method):
			case d == nil:
				t.Errorf("%s has no %s", name, id)
			case compiled[d], d.Kind != RecordComponent && line > 0 && !f.covers(d, line):
				t.Errorf("%s: %s at line %d is taken for %s", name, id, line, f.Header(d))
			case !owner.IsLocal() && f.FindMethod(binary, method, descriptor, 0) != d:
				t.Errorf("%s: %s is not found without its line", name, id)
			default:
				compiled[d] = true
				methods++
			}
		}
		if owner := f.FindType(binary, 0); owner != nil && !owner.IsLocal() {
			compiled[owner] = true
			if want := kindOf(&c); owner.Kind != want {
				t.Errorf("%s is a %s, not a %s", binary, want, owner.Kind)
			}
			for _, field := range c.Fields {
				d := f.FindField(binary, string(c.UTF8(field.Name)))
				if compiled[d] = true; d == nil && field.Flags&synthetic == 0 {
					t.Errorf("%s has no field %s", binary, c.UTF8(field.Name))
				}
			}
		} else if owner == nil && len(c.Methods) == 0 {
			t.Errorf("%s has no type %s", name, binary)
		}
	}
	for d := range f.All() {
		// A local class in dead code is not compiled.
		if !compiled[d] && !writtenByJlink(d.Binary) && d.Kind != Initializer && !d.IsLocal() {
			t.Errorf("%s:%d: %s was not compiled", name, f.Line(d.NameSpan.Start), f.Header(d))
		}
	}
	return methods
}

func writtenByJlink(binary string) bool {
	return symbol.Package(binary) == "java.lang.invoke" && (strings.HasSuffix(binary, "$Holder") || strings.Contains(binary, "$Species_")) ||
		strings.HasPrefix(binary, "jdk.internal.module.SystemModules")
}

func isImplicit(owner *Decl, method string) bool {
	if method == symbol.Constructor {
		return owner.Kind == Record || !slices.ContainsFunc(owner.Children, func(d *Decl) bool { return d.Kind == Constructor })
	}
	return owner.Kind == Enum && (method == "values" || method == "valueOf") ||
		owner.Kind == Record && (method == "toString" || method == "hashCode" || method == "equals")
}

func kindOf(c *classfile.Class) Kind {
	switch {
	case c.Flags&0x2000 != 0:
		return Annotation
	case c.Flags&0x200 != 0:
		return Interface
	case c.Flags&0x4000 != 0:
		return Enum
	case c.IsRecord:
		return Record
	}
	return Class
}

func TestTourAgreesWithJavac(t *testing.T) {
	out := t.TempDir()
	fixture.Run(t, "testdata/tour", filepath.Join(fixture.JDK(t, "25"), "bin", "javac"), "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d", out, "Tour.java")
	var classes [][]byte
	for _, name := range fixture.Files(t, out, ".class") {
		data, err := os.ReadFile(name)
		fixture.Check(t, err)
		classes = append(classes, data)
	}
	f := tour(t)
	methods, declared, types := agreeWithCompiler(t, "Tour.java", f, classes), 0, 0
	for d := range f.All() {
		if d.IsType() {
			types++
		} else if d.Kind == Method || d.Kind == Constructor {
			declared++
		}
	}
	if types != len(classes) || methods < declared {
		t.Errorf("%d types for %d classes; %d methods of which %d were compiled", types, len(classes), declared, methods)
	}
}

func TestJDKSourceAgreesWithItsImage(t *testing.T) {
	home := fixture.JDK(t, "25")
	sources, err := archive.Open(filepath.Join(home, "lib", "src.zip"))
	fixture.Check(t, err)
	defer sources.Close()
	image, err := archive.OpenJDK(home)
	fixture.Check(t, err)
	defer image.Close()
	byFolder := map[string][]archive.JDKClass{}
	for _, class := range image.Classes() {
		byFolder[class.Module+"/"+class.Folder] = append(byFolder[class.Module+"/"+class.Folder], class)
	}
	random := rand.New(rand.NewPCG(25, 1))
	files, methods := 0, 0
	for _, entry := range sources.Entries() {
		if !strings.HasSuffix(entry.Name, ".java") || !fixture.Long() && random.IntN(20) > 0 {
			continue
		}
		data, err := sources.Read(entry)
		fixture.Check(t, err)
		f := Parse(entry.Name, charset.Skim(data, ""))
		var classes [][]byte
		for _, class := range byFolder[path.Dir(entry.Name)] {
			top, _, _ := strings.Cut(class.Base, "$")
			if top+".java" == path.Base(entry.Name) && !strings.Contains(top, "-") || slices.ContainsFunc(f.Types, func(d *Decl) bool { return d.Name == top }) {
				data, err := image.Read(class)
				fixture.Check(t, err)
				classes = append(classes, data)
			}
		}
		files++
		methods += agreeWithCompiler(t, entry.Name, f, classes)
	}
	t.Logf("%d files, %d methods", files, methods)
	if files < 500 || methods < 5000 {
		t.Error("too little was compared")
	}
}

func BenchmarkParse(b *testing.B) {
	data, err := archive.ReadEntry(filepath.Join(fixture.JDK(b, "25"), "lib", "src.zip"), "java.base/java/util/concurrent/ConcurrentHashMap.java")
	fixture.Check(b, err)
	text := string(data)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Parse("ConcurrentHashMap.java", text)
	}
}
