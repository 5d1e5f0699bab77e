package archive

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func openJDK(t testing.TB, home string) *JDK {
	t.Helper()
	jdk, err := OpenJDK(home)
	fixture.Check(t, err)
	t.Cleanup(func() { jdk.Close() })
	return jdk
}

func readClass(t *testing.T, jdk *JDK, name string) []byte {
	t.Helper()
	class, ok := jdk.Find(name)
	if !ok {
		t.Fatalf("%s is not found", name)
	}
	data, err := jdk.Read(class)
	fixture.Check(t, err)
	return data
}

func fileNames(jdk *JDK) (list []string) {
	for _, c := range jdk.Classes() {
		list = append(list, c.Module+" "+strings.TrimPrefix(c.Folder+"/"+c.Base+".class", "/"))
	}
	return slices.Sorted(slices.Values(list))
}

func TestImageAgreesWithJimage(t *testing.T) {
	for release, major := range map[int]string{17: "17", 25: "25"} {
		home := fixture.JDK(t, major)
		modules, jdk := filepath.Join(home, "lib", "modules"), openJDK(t, home)
		want(t, "release", JDKRelease(home), release)

		var listed []string
		module := ""
		for line := range strings.Lines(tool(t, major, "jimage", "list", modules)) {
			if name, ok := strings.CutPrefix(strings.TrimSpace(line), "Module: "); ok {
				module = name
			} else if strings.HasSuffix(name, ".class") {
				listed = append(listed, module+" "+name)
			}
		}
		if slices.Sort(listed); !slices.Equal(fileNames(jdk), listed) {
			t.Errorf("Java %s: %d classes, and jimage lists %d", major, len(jdk.Classes()), len(listed))
		}

		dir := t.TempDir()
		tool(t, major, "jimage", "extract", "--dir", dir, "--include", "regex:/java.base/java/util/[^/]*class", modules)
		extracted := fixture.Files(t, dir, ".class")
		want(t, "enough were extracted", len(extracted) > 300, true)
		for _, path := range extracted {
			name := "java.util." + strings.TrimSuffix(filepath.Base(path), ".class")
			if data, _ := os.ReadFile(path); !bytes.Equal(readClass(t, jdk, name), data) {
				t.Errorf("Java %s: %s differs", major, name)
			}
		}
	}
}

func TestExportsAgreeWithTheLauncher(t *testing.T) {
	jdk := openJDK(t, fixture.JDK(t, "17"))
	exported, err := jdk.ExportedPackages()
	fixture.Check(t, err)
	inBase := map[string]bool{}
	for _, c := range jdk.Classes() {
		inBase[c.Package()] = inBase[c.Package()] || c.Module == "java.base"
	}
	var described []string
	for line := range strings.Lines(fixture.Java(t, t.TempDir(), "--describe-module", "java.base")) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "exports "); ok {
			described = append(described, name)
		}
	}
	slices.Sort(described)
	want(t, "exports", slices.DeleteFunc(exported, func(name string) bool { return !inBase[name] }), described)
}

func TestCompressedImages(t *testing.T) {
	images := [][2]string{{"17", "1"}, {"17", "2"}} // shared strings, and zip
	if fixture.Long() {
		images = append(images, [2]string{"25", "zip-6"})
	}
	for _, image := range images {
		major, compression := image[0], image[1]
		home := fixture.JDK(t, major)
		original := openJDK(t, home)
		linked := openJDK(t, fixture.Cached(t, "jlink-"+fixture.Key(home, compression, string(readClass(t, original, "java.lang.VersionProps"))), func(dir string) {
			output := filepath.Join(t.TempDir(), "runtime")
			tool(t, major, "jlink", "--add-modules", "java.base", "--compress="+compression, "--output", output)
			modules, err := os.ReadFile(filepath.Join(output, "lib", "modules"))
			fixture.Check(t, err)
			fixture.Write(t, dir, "lib/modules", string(modules))
		}))
		compressed := 0
		for _, c := range linked.Classes() {
			data, err := linked.Read(c)
			fixture.Check(t, err)
			// jlink generates and patches classes elsewhere.
			if l, _ := linked.image.location(int(c.position)); l[attributePackedSize] > 0 && c.Folder == "java/util" {
				compressed++
				if !bytes.Equal(data, readClass(t, original, c.Name())) {
					t.Fatalf("%v: %s differs", image, c.Name())
				}
			}
		}
		want(t, "enough were compressed", compressed > 300, true)
	}
}

func TestJava8(t *testing.T) {
	home := fixture.JDK(t, "8")
	jdk := openJDK(t, home)
	want(t, "release", JDKRelease(home), 8)
	files, err := JDKFiles(home)
	fixture.Check(t, err)
	ours, count := fileNames(jdk), 0
	for name := range strings.FieldsSeq(tool(t, "17", "jar", "tf", files[0])) {
		if _, found := slices.BinarySearch(ours, " "+name); found {
			count++
		} else if strings.HasSuffix(name, ".class") {
			t.Fatalf("%s is missing", name)
		}
	}
	exported, err := jdk.ExportedPackages()
	if err != nil || count < 15000 || !slices.Contains(exported, "java.util") || slices.Contains(exported, "sun.misc") {
		t.Errorf("%d classes, %d exported packages, error %v", count, len(exported), err)
	}
	want(t, "a class of jce.jar", string(readClass(t, jdk, "javax.crypto.Cipher")[:4]), "\xca\xfe\xba\xbe")
}

// tinyImage holds m/p/A.class three times: plain, zipped, and with its one
// string and one descriptor shared.
func tinyImage(order binary.AppendByteOrder, version uint32) (image, class []byte) {
	const text = "\x00class\x00m\x00p\x00A\x00zip\x00compact-cp\x00(L;)V\x00"
	at := func(s string) byte { return byte(strings.Index(text, "\x00"+s+"\x00") + 1) }
	const head = "\xca\xfe\xba\xbe\x00\x00\x00\x3d\x00\x03"
	class = []byte(head + "\x01\x00\x01A\x01\x00\x08(Lp/A;)Vrest")
	wrap := func(plugin string, body []byte) []byte {
		header := order.AppendUint64(order.AppendUint64(order.AppendUint32(nil, compressedMagic), uint64(len(body))), uint64(len(class)))
		return slices.Concat(order.AppendUint32(header, uint32(at(plugin))), make([]byte, 5), body)
	}
	var zipped bytes.Buffer
	writer := zlib.NewWriter(&zipped)
	_, _ = writer.Write(class)
	writer.Close()
	const short = 0xA0 // a number of one byte
	shared := slices.Concat([]byte(head), []byte{tagSharedString, short | at("A"), tagSharedDescriptor, short | at("(L;)V"), short | 2, short | at("p"), short | at("A")}, []byte("rest"))

	var offsets, locations, resources []byte
	for i, resource := range [][]byte{class, wrap("zip", zipped.Bytes()), wrap("compact-cp", shared)} {
		offsets = order.AppendUint32(offsets, uint32(len(locations)))
		for kind, value := range []byte{at("m"), at("p"), at("A"), at("class"), byte(len(resources)), byte(min(i, 1) * len(resource)), byte(len(class))} {
			locations = append(locations, byte(kind+1)<<3, value)
		}
		locations, resources = append(locations, attributeEnd), append(resources, resource...)
	}
	for _, field := range []uint32{imageMagic, version, 0, 3, 3, uint32(len(locations)), uint32(len(text))} {
		image = order.AppendUint32(image, field)
	}
	return slices.Concat(image, make([]byte, len(offsets)), offsets, locations, []byte(text), resources), class
}

func TestImageHeader(t *testing.T) {
	home := func(image []byte) string {
		return filepath.Dir(filepath.Dir(save(t, "lib/modules", string(image))))
	}
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		image, class := tinyImage(order, 1<<16)
		jdk := openJDK(t, home(image))
		want(t, "classes", len(jdk.Classes()), 3)
		for _, c := range jdk.Classes() {
			data, err := jdk.Read(c)
			fixture.Check(t, err)
			want(t, c.Name(), data, class)
		}
	}
	later, _ := tinyImage(binary.LittleEndian, 2<<16)
	sound, _ := tinyImage(binary.LittleEndian, 1<<16)
	for message, image := range map[string][]byte{"version 2.0": later, "damaged": sound[:60], "not a runtime image": make([]byte, 100)} {
		if _, err := OpenJDK(home(image)); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
}

func FuzzImage(f *testing.F) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		image, _ := tinyImage(order, 1<<16)
		f.Add(image)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := newImage(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		classes, _ := m.classes()
		var reader Reader
		for _, c := range classes {
			if content, err := m.read(&reader, int(c.position)); err == nil && len(content) != int(c.Size) {
				t.Errorf("%q has %d bytes, and declares %d", c.Name(), len(content), c.Size)
			}
		}
	})
}

func BenchmarkJDKNames(b *testing.B) {
	home := fixture.JDK(b, "25")
	for b.Loop() {
		jdk, err := OpenJDK(home)
		fixture.Check(b, err)
		jdk.Close()
	}
}
