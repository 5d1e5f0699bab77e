package classfile_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/fixture"
)

// The expected counts are ASM's.
func TestCountsOfJDTLSPlugins(t *testing.T) {
	type counts struct{ Classes, Methods, CallSites, Oldest, Newest int }
	got := counts{Oldest: 999}
	var c classfile.Class
	var data []byte
	for _, entry := range fixture.ClassEntries(fixture.PluginJars(t)...) {
		data = fixture.Inflate(t, entry, data)
		if err := c.Parse(data); err != nil {
			t.Fatalf("%s: %v", entry.Name, err)
		}
		got.Classes, got.Methods = got.Classes+1, got.Methods+len(c.Methods)
		got.Oldest, got.Newest = min(got.Oldest, c.Major), max(got.Newest, c.Major)
		for i := range c.Methods {
			code, _ := c.Code(&c.Methods[i])
			for in := range code.Instructions() {
				if op := in.Opcode(); classfile.InvokeVirtual <= op && op <= classfile.InvokeDynamic {
					got.CallSites++
				}
			}
		}
		if err := c.Err(); err != nil {
			t.Fatalf("%s: %v", entry.Name, err)
		}
	}
	if want := (counts{25426, 216047, 861270, 45, 69}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCodeEqualsJavap(t *testing.T) {
	classes, dir := fixture.PluginClasses(t, 500), t.TempDir()
	args := []string{"-J-Dstdout.encoding=UTF-8", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-c", "-l", "-p"}
	for i, data := range classes {
		args = append(args, fmt.Sprintf("%d.class", i))
		fixture.Write(t, dir, args[len(args)-1], string(data))
	}
	listings := strings.Split(fixture.Run(t, dir, filepath.Join(fixture.JDK(t, "25"), "bin", "javap"), args...), "\n}\n")
	if len(listings) != len(classes)+1 {
		t.Fatalf("javap listed %d of %d classes", len(listings)-1, len(classes))
	}
	var c classfile.Class
	calls, lines := 0, 0
	for i, data := range classes {
		fixture.Check(t, c.Parse(data))
		want := readJavap(listings[i])
		if diff := cmp.Diff(want, listCode(&c)); diff != "" || c.Err() != nil {
			t.Fatalf("%s: %v (-javap +ours):\n%s", c.ClassName(c.This), c.Err(), diff)
		}
		all := strings.Join(want, "\n")
		calls, lines = calls+strings.Count(all, " invoke"), lines+strings.Count(all, "\nline ")
	}
	if t.Logf("%d calls and %d lines agree", calls, lines); calls < 5000 || lines < 5000 {
		t.Error("too little was compared")
	}
}

var (
	javapInstruction = regexp.MustCompile(`^ +(\d+): ([a-z]\w+) *(\d*)(?:[^/]*// (?:InvokeDynamic #\d+:|(Method |InterfaceMethod |Field |class ))(.*))?`)
	javapCase        = regexp.MustCompile(`^ +(-?\d+|default): (\d+)$`)
	javapHandler     = regexp.MustCompile(`^ +(\d+) +(\d+) +(\d+) +(?:Class (.*)|any)$`)
	javapLine        = regexp.MustCompile(`^ +line \d+: \d+$`)
)

// readJavap reduces a listing to the form that listCode gives.
func readJavap(listing string) (rows []string) {
	cases := ""
	for line := range strings.SplitSeq(listing, "\n") {
		if m := javapInstruction.FindStringSubmatch(line); m != nil {
			row, name := m[1], m[2]
			if strings.HasPrefix(name, "invoke") || strings.HasSuffix(name, "field") || strings.HasSuffix(name, "static") {
				row += " " + name
			}
			if strings.HasPrefix(name, "if") || strings.HasPrefix(name, "goto") || strings.HasPrefix(name, "jsr") {
				row += " >" + m[3]
			}
			if m[5] != "" && !strings.Contains(line, "// String ") {
				row += " " + m[4] + strings.ReplaceAll(m[5], `"`, "")
			}
			rows = append(rows, row)
		} else if m := javapCase.FindStringSubmatch(line); m != nil {
			if m[1] != "default" {
				cases += " >" + m[2]
				continue
			}
			rows[len(rows)-1] += " >" + m[2] + cases
			cases = ""
		} else if m := javapHandler.FindStringSubmatch(line); m != nil {
			rows = append(rows, "catch "+strings.Join(m[1:], " "))
		} else if javapLine.MatchString(line) || line == "    Code:" {
			rows = append(rows, strings.TrimSpace(line))
		}
	}
	return rows
}

// listCode gives a row for each instruction, with what it names and where it
// jumps, and for each handler and line.
func listCode(c *classfile.Class) (rows []string) {
	names := map[classfile.Opcode]string{
		classfile.GetStatic: "getstatic", classfile.PutStatic: "putstatic", classfile.GetField: "getfield", classfile.PutField: "putfield",
		classfile.InvokeVirtual: "invokevirtual", classfile.InvokeSpecial: "invokespecial",
		classfile.InvokeStatic: "invokestatic", classfile.InvokeInterface: "invokeinterface",
	}
	kinds := map[classfile.Tag]string{classfile.TagFieldref: "Field", classfile.TagMethodref: "Method", classfile.TagInterfaceMethodref: "InterfaceMethod"}
	for i := range c.Methods {
		code, ok := c.Code(&c.Methods[i])
		if ok {
			rows = append(rows, "Code:")
		}
		for in := range code.Instructions() {
			row := fmt.Sprint(in.PC)
			switch i := in.Constant(); c.Tag(i) {
			case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
				class, name, descriptor := c.Ref(i)
				owner := ""
				if class != c.This {
					owner = string(c.ClassName(class)) + "."
				}
				row += fmt.Sprintf(" %s %s %s%s:%s", names[in.Opcode()], kinds[c.Tag(i)], owner, c.UTF8(name), c.UTF8(descriptor))
			case classfile.TagInvokeDynamic:
				_, name, descriptor := c.Dynamic(i)
				row += fmt.Sprintf(" invokedynamic %s:%s", c.UTF8(name), c.UTF8(descriptor))
			case classfile.TagClass:
				row += " class " + string(c.ClassName(i))
			}
			for pc := range in.Targets() {
				row += fmt.Sprint(" >", pc)
			}
			rows = append(rows, row)
		}
		for h := range code.Handlers() {
			var caught []byte
			if h.Type != 0 {
				caught = c.ClassName(h.Type)
			}
			rows = append(rows, fmt.Sprintf("catch %d %d %d %s", h.Start, h.End, h.PC, caught))
		}
		for pc, line := range code.Lines() {
			rows = append(rows, fmt.Sprintf("line %d: %d", line, pc))
		}
	}
	return rows
}

func TestAReusedClassAllocatesNothing(t *testing.T) {
	classes := fixture.PluginClasses(t, 100)
	var c classfile.Class
	allocations := testing.AllocsPerRun(2, func() {
		for _, data := range classes {
			fixture.Check(t, c.Parse(data))
			for i := range c.Methods {
				code, _ := c.Code(&c.Methods[i])
				for in := range code.Instructions() {
					if in.Opcode() == classfile.InvokeVirtual {
						class, _, _ := c.Ref(in.Constant())
						c.ClassName(class)
					}
				}
			}
		}
	})
	if allocations > 0 {
		t.Errorf("reading %d classes allocated %v times", len(classes), allocations)
	}
}
