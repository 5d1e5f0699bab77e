package classfile_test

import (
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/fixture"
)

// classWith returns the file of a class A with one method, which has one attribute.
// Constant 1 is the text "A", 2 the class and 3 the attribute's name.
func classWith(attribute, body string) []byte {
	data := []byte("\xca\xfe\xba\xbe\x00\x00\x00\x3d" + "\x00\x04" + "\x01\x00\x01A" + "\x07\x00\x01" + "\x01")
	data = append(binary.BigEndian.AppendUint16(data, uint16(len(attribute))), attribute...)
	data = append(data, "\x00\x01\x00\x02\x00\x00"+"\x00\x00"+"\x00\x00"+"\x00\x01"+"\x00\x01\x00\x01\x00\x01\x00\x01"+"\x00\x03"...)
	return append(append(binary.BigEndian.AppendUint32(data, uint32(len(body))), body...), 0, 0)
}

func classWithCode(code string) []byte {
	return classWith("Code", "\x00\x01\x00\x01"+string(binary.BigEndian.AppendUint32(nil, uint32(len(code))))+code+"\x00\x00\x00\x00")
}

func patched(data []byte, offset int, with string) []byte {
	data = slices.Clone(data)
	copy(data[offset:], with)
	return data
}

// readAll calls every accessor, whatever Parse said, and returns the first fault.
func readAll(c *classfile.Class, data []byte) error {
	_ = c.Parse(data)
	c.Annotations(&c.Declaration)
	for entry := range c.InnerClasses() {
		c.ClassName(entry.Inner)
	}
	for _, providers := range c.Provides() {
		classNames(c, providers)
	}
	for _, m := range slices.Concat(c.Fields, c.Methods, c.Components) {
		c.Annotations(&m.Declaration)
		c.ParameterAnnotations(&m)
		c.Default(&m)
	}
	listCode(c)
	err := c.Err()
	for i := range classfile.Index(min(c.PoolSize()+1, 300)) {
		c.UTF8(i)
		c.ClassName(i)
		c.Text(i)
		c.Number(i)
		c.Ref(i)
		c.MethodHandle(i)
		c.Dynamic(i)
	}
	return err
}

var (
	soundClass = classWithCode("\xb1")
	codeOffset = len(soundClass) - 7

	faults = []struct {
		reason string
		data   []byte
		offset int
	}{
		{"ends too early", nil, 0},
		{"0xCAFEBABE", []byte("PK\x03\x04 not a class"), 0},
		{"version 44", patched(soundClass, 6, "\x00\x2c"), 6},
		{"unknown tag 2", patched(soundClass, 14, "\x02"), 14},
		{"ends too early", patched(soundClass, 11, "\xff\xff"), 10},
		{"this_class #1", patched(soundClass, 26, "\x00\x01"), 26},
		{"attribute name #2", patched(soundClass, 44, "\x00\x02"), 44},
		{"ends too early", patched(soundClass, 46, "\xff\xff\xff\xff"), 50},
		{"more than 65535 bytes", patched(soundClass, codeOffset-4, "\xff\xff\xff\xff"), codeOffset - 4},
		{"too short", patched(soundClass, codeOffset-4, "\x00\x00\x10\x00"), codeOffset},
		{"opcode 0xcb", classWithCode("\x00\xcb"), codeOffset + 1},
		{"opcode 0xb6", classWithCode("\xb6\x00"), codeOffset},
		{"opcode 0xc4", classWithCode("\xc4\xa7\x00\x00"), codeOffset},
		{"opcode 0xaa", classWithCode("\xaa\x00\x00\x00" + "\x00\x00\x00\x00" + "\x80\x00\x00\x00" + "\x7f\xff\xff\xff"), codeOffset},
		{"opcode 0xab", classWithCode("\xab\x00\x00\x00" + "\x00\x00\x00\x00" + "\xff\xff\xff\xff"), codeOffset},
		{"too short", classWith("RuntimeVisibleAnnotations", "\xff\xff\x00\x01\xff\xff"), 77},
		{"unknown kind 0x3f", classWith("AnnotationDefault", "?"), 63},
		{"more than 64 deep", classWith("AnnotationDefault", strings.Repeat("[\x00\x01", 100_000)), 63 + 3*63 + 1},
	}
)

func TestAFaultIsNamedWithItsOffset(t *testing.T) {
	for _, fault := range faults {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := readAll(new(classfile.Class), fault.data)
		runtime.ReadMemStats(&after)
		if got, ok := errors.AsType[*classfile.Error](err); !ok || got.Offset != fault.offset || !strings.Contains(got.Reason, fault.reason) {
			t.Errorf("got %v, want %q at byte %d", err, fault.reason, fault.offset)
		}
		if size := after.TotalAlloc - before.TotalAlloc; size > 100_000 {
			t.Errorf("%s: allocated %d bytes", fault.reason, size)
		}
	}
}

func TestALaterVersionAndAnUnknownAttributeAreRead(t *testing.T) {
	var c classfile.Class
	fixture.Check(t, readAll(&c, patched(classWith("NotInventedYet", "\x01\x02\x03"), 4, "\xff\xff\x01\x00")))
	expect(t, "256 65535 A 1", c.Major, c.Minor, c.ClassName(c.This), len(c.Methods))
}

func TestAConstantOfTheWrongKindIsAFaultUntilTheNextParse(t *testing.T) {
	var c classfile.Class
	fixture.Check(t, c.Parse(soundClass))
	expect(t, " bad class file at byte 14: constant #2 has tag 7, and is used as text", c.UTF8(2), c.Err())
	fixture.Check(t, c.Parse(soundClass))
}

func TestEveryTruncationIsRefused(t *testing.T) {
	var c classfile.Class
	for _, data := range fixture.PluginClasses(t, 10) {
		for size := range min(len(data), 4000) {
			if readAll(&c, data[:size:size]) == nil {
				t.Fatalf("%d of %d bytes were accepted", size, len(data))
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, fault := range faults {
		f.Add(fault.data[:min(len(fault.data), 500)])
	}
	for _, data := range fixture.PluginClasses(f, 150) {
		if len(data) < 3000 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := readAll(new(classfile.Class), slices.Clip(data)); err != nil {
			if fault, ok := errors.AsType[*classfile.Error](err); !ok || fault.Offset < 0 || fault.Offset > len(data) {
				t.Errorf("a file of %d bytes: %v", len(data), err)
			}
		}
	})
}
