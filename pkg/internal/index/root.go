package index

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/notice"
)

// A Root is one folder or jar of classes, or a JDK. It never changes: while its
// content stays the same, Load returns the same pointer, and after a change the
// same pointers for the units that it spared. No two roots share a *Segment.
type Root struct {
	Path        string // a nested jar is outer.jar!/lib/inner.jar; a JDK is its home
	Own         bool
	Coordinates string // Maven's group:artifact:version, if the jar tells
	Label       string // the coordinates, or else the file's name
	Units       []*segment.Segment
	Counts      segment.Counts
	// Notes say what was not read. With any, answers may be incomplete.
	Notes []notice.Note

	form    form
	release int
}

// A form is the kind of thing that holds a root's classes.
type form uint8

const (
	formMissing form = iota
	formFolder
	formJar
	formJDK
)

// ReadClass returns the class file with that dotted binary name, as it is now.
// The error wraps fs.ErrNotExist if there is none.
func (r *Root) ReadClass(name string) ([]byte, error) {
	switch r.form {
	case formFolder:
		if path, ok := r.classFile(name); ok {
			return readFile(path)
		}
	case formJar:
		jar, err := archive.Open(r.Path)
		if err != nil {
			return nil, err
		}
		defer jar.Close()
		contents, _ := jar.Contents(r.release) // the root's notes have told of any fault
		if i := findClass(name, len(contents.Files), func(i int) string { return contents.Files[i].Name }); i >= 0 {
			return jar.Read(contents.Files[i])
		}
	case formJDK:
		jdk, err := archive.OpenJDK(r.Path)
		if err != nil {
			return nil, err
		}
		defer jdk.Close()
		if class, ok := jdk.Find(name); ok {
			return jdk.Read(class)
		}
	}
	return nil, fmt.Errorf("%s has no class %s: %w", r.Path, name, fs.ErrNotExist)
}

// ClassFile returns the file on disk that holds a class: the class file in a
// folder, or else the outermost jar.
func (r *Root) ClassFile(name string) string {
	path, _ := archive.SplitPath(r.Path)
	if r.form == formFolder {
		path, _ = r.classFile(name)
	}
	return path
}

func (r *Root) classFile(name string) (string, bool) {
	if file := filepath.FromSlash(classFileName(name)); filepath.IsLocal(file) {
		path := filepath.Join(r.Path, file)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path, true
		}
	}
	// The folder may be a level or two above its packages, as target/ is.
	files := listFolder(r.Path, false, segment.Watch{}).files
	if i := findClass(name, len(files), func(i int) string { return files[i].name }); i >= 0 {
		return files[i].path, true
	}
	return "", false
}

func classFileName(name string) string { return strings.ReplaceAll(name, ".", "/") + ".class" }

// findClass returns which of n files holds a class, or -1: the one in its proper
// place, or else the first that is so below some folder.
func findClass(name string, n int, fileName func(int) string) int {
	want, found := classFileName(name), -1
	for i := range n {
		prefix, ok := strings.CutSuffix(fileName(i), want)
		if ok && prefix == "" {
			return i
		}
		if ok && found < 0 && strings.HasSuffix(prefix, "/") {
			found = i
		}
	}
	return found
}
