package query

import (
	"os"
	"path/filepath"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// newZoo returns a reader of testdata/zoo.txtar, as javac compiles it.
func newZoo(t *testing.T) reader {
	t.Helper()
	text := contentOf(t, filepath.Join("testdata", "zoo.txtar"))
	compiled := fixture.Cached(t, "zoo-"+fixture.Key(text), func(dir string) {
		fixture.Check(t, os.CopyFS(dir, os.DirFS(fixture.Javac(t, fixture.Unpack(t, text)))))
	})
	dir, classes, library := fixture.Unpack(t, text), t.TempDir(), t.TempDir()
	for _, pkg := range []string{"lib", "gone"} {
		fixture.Check(t, os.RemoveAll(filepath.Join(dir, pkg)))
	}
	fixture.Check(t, os.CopyFS(filepath.Join(classes, "zoo"), os.DirFS(filepath.Join(compiled, "zoo"))))
	fixture.Check(t, os.CopyFS(filepath.Join(library, "lib"), os.DirFS(filepath.Join(compiled, "lib"))))
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View = View{Classes: []string{classes}, Classpath: []string{library}}
	return r
}
