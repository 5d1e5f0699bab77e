package index

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/index/store"
	"jatlas/pkg/internal/project/checkout"
)

// A bench is a cache and a folder of inputs, with the index of one process.
type bench struct {
	watch segment.Watch
	*testing.T
	*Index
	cache, dir string
	template   string
	options    Options
}

const templateSource = `
-- pppp/CCCCC.java --
package pppp;
public class CCCCC { public String mmmmm() { return toString().trim(); } }
`

func newBench(t *testing.T) *bench {
	dir := fixture.Cached(t, "index-template-"+fixture.Key(templateSource), func(dir string) {
		fixture.Check(t, os.CopyFS(dir, os.DirFS(fixture.Javac(t, fixture.Unpack(t, templateSource)))))
	})
	template, err := os.ReadFile(fixture.Files(t, dir, ".class")[0])
	fixture.Check(t, err)
	b := &bench{watch: segment.Watch{Resources: []segment.WatchedResource{{Pattern: "*.xml"}}}, T: t, cache: t.TempDir(), dir: t.TempDir(), template: string(template)}
	b.restart()
	t.Cleanup(b.stop)
	return b
}

func (b *bench) stop() {
	if b.Index != nil {
		fixture.Check(b, b.Close())
		fixture.Check(b, b.store.Close())
		b.Index = nil
	}
}

// restart stands for a new process.
func (b *bench) restart() {
	b.stop()
	s, err := store.Open(b.cache)
	fixture.Check(b, err)
	b.Index = New(s, filepath.Join(b.cache, "jdk"), b.watch)
}

// class returns a class file with a constructor and one method, and three call
// sites. The name is "package/Class".
func (b *bench) class(name, method string) string {
	constant := func(text string) string { return string([]byte{byte(len(text) >> 8), byte(len(text))}) + text }
	return strings.NewReplacer(constant("pppp/CCCCC"), constant(name), constant("mmmmm"), constant(method)).Replace(b.template)
}

// jar returns a jar with a class for each "package/Class#method", and the other
// entries as fixture.Zip takes them.
func (b *bench) jar(classes string, others ...string) string {
	for _, class := range strings.Fields(classes) {
		name, method, _ := strings.Cut(class, "#")
		others = append(others, name+".class", b.class(name, method))
	}
	return fixture.Zip(b, others...)
}

func (b *bench) write(name, content string) string {
	fixture.Write(b, b.dir, name, content)
	return b.path(name)
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, filepath.FromSlash(name)) }

// writeClasses writes each "package/Class#method" under a folder.
func (b *bench) writeClasses(folder, classes string) string {
	for _, class := range strings.Fields(classes) {
		name, method, _ := strings.Cut(class, "#")
		b.write(folder+"/"+name+".class", b.class(name, method))
	}
	return b.path(folder)
}

// settle waits until the stamps of all inputs can be trusted.
func (b *bench) settle() {
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for _, path := range fixture.Files(b, b.dir, "") {
		for stampSum(checkout.StampOf(path), time.Now()) == 0 {
			<-ticker.C
		}
	}
}

func (b *bench) load(entries ...Entry) ([]*Root, Stats) {
	b.Helper()
	roots, stats, err := b.Load(b.Context(), entries, b.options)
	fixture.Check(b, err)
	return slices.Concat(roots...), stats
}

// members lists a root's classes as "package.Class#method", and its resources.
func members(root *Root) (list []string) {
	for _, s := range root.Units {
		for i := range s.NumClasses() {
			class := s.Class(i)
			for m := range class.NumMethods() {
				if name := class.Method(m).Name(); name != "<init>" {
					list = append(list, class.Name()+"#"+name)
				}
			}
		}
		for name := range s.Resources() {
			list = append(list, name)
		}
	}
	slices.Sort(list)
	return list
}

func damaged(roots []*Root) bool {
	return slices.ContainsFunc(roots, func(root *Root) bool {
		return slices.ContainsFunc(root.Units, func(s *segment.Segment) bool { return s.Err() != nil })
	})
}

// describe gives a line for each root: own or lib, path, members, and the codes
// of its notes.
func (b *bench) describe(roots []*Root) (lines []string) {
	for _, root := range roots {
		words := []string{map[bool]string{true: "own", false: "lib"}[root.Own], filepath.ToSlash(strings.TrimPrefix(root.Path, b.dir+string(filepath.Separator)))}
		words = append(words, members(root)...)
		for _, note := range root.Notes {
			words = append(words, "!"+note.Code)
		}
		lines = append(lines, strings.Join(words, " "))
	}
	return lines
}

func (b *bench) want(roots []*Root, lines ...string) {
	b.Helper()
	if diff := cmp.Diff(lines, b.describe(roots)); diff != "" || damaged(roots) {
		b.Fatalf("roots (-want +got), damaged %t:\n%s", damaged(roots), diff)
	}
}

// wantRebuilt takes the causes as fmt prints a map.
func (b *bench) wantRebuilt(stats Stats, want string) {
	b.Helper()
	if got := fmt.Sprint(stats.Rebuilt); got != "map["+want+"]" {
		b.Fatalf("rebuilt %s of %d units, want %s", got, stats.Units, want)
	}
}

func own(path string) Entry     { return Entry{Path: path, Own: true} }
func library(path string) Entry { return Entry{Path: path} }
