package catalog

import (
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/archive"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/notice"
)

// A JDK is the names of a Java installation's types. It holds no file open.
type JDK struct {
	home  string
	image os.FileInfo
	types []jdkType
}

type jdkType struct {
	name, module string
	exported     bool
	flags        atomic.Uint32 // segment.Flags; 0 until read
}

// JDKs remembers the names of each JDK that it has read. The zero value is
// ready for concurrent use.
type JDKs struct {
	mu     sync.Mutex
	byHome map[string]*JDK
}

// Open returns the names of the Java at home, as it is now.
func (j *JDKs) Open(home string) (*JDK, error) {
	files, err := archive.JDKFiles(home)
	if err != nil {
		return nil, unreadableJDK(err)
	}
	image, err := os.Stat(files[0])
	if err != nil {
		return nil, unreadableJDK(err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if known := j.byHome[home]; known != nil && known.image.Size() == image.Size() && known.image.ModTime().Equal(image.ModTime()) {
		return known, nil
	}
	jdk := &JDK{home: home, image: image}
	if jdk.types, err = readNames(home); err != nil {
		return nil, unreadableJDK(err)
	}
	if j.byHome == nil {
		j.byHome = map[string]*JDK{}
	}
	j.byHome[home] = jdk
	return jdk, nil
}

func unreadableJDK(err error) error {
	return notice.Failed("unreadable-jdk", "cannot read the JDK's classes: "+err.Error(), "Set JAVA_HOME to a complete JDK.")
}

func readNames(home string) ([]jdkType, error) {
	library, err := archive.OpenJDK(home)
	if err != nil {
		return nil, err
	}
	defer library.Close()
	packages, err := library.ExportedPackages()
	if err != nil {
		return nil, err
	}
	exported := make(map[string]bool, len(packages))
	for _, name := range packages {
		exported[strings.ReplaceAll(name, ".", "/")] = true
	}
	types := make([]jdkType, 0, len(library.Classes()))
	for _, class := range library.Classes() {
		if !strings.HasSuffix(class.Base, "-info") {
			types = append(types, jdkType{name: class.Name(), module: class.Module, exported: exported[class.Folder]})
		}
	}
	return slices.Clip(types), nil
}

// A jdkReader reads classes of a JDK, which it opens if and when it must.
type jdkReader struct {
	jdk     *JDK
	library *archive.JDK
	class   classfile.Class
}

func (r *jdkReader) close() {
	if r.library != nil {
		r.library.Close()
	}
}

func (r *jdkReader) read(name string) (data []byte, err error) {
	if r.library == nil {
		if r.library, err = archive.OpenJDK(r.jdk.home); err != nil {
			return nil, unreadableJDK(err)
		}
	}
	class, ok := r.library.Find(name)
	if !ok {
		return nil, unreadableJDK(os.ErrNotExist)
	}
	if data, err = r.library.Read(class); err != nil {
		return nil, unreadableJDK(err)
	}
	return data, nil
}

// parse leaves the named class in r.class.
func (r *jdkReader) parse(name string) error {
	data, err := r.read(name)
	if err != nil {
		return err
	}
	if err := r.class.Parse(data); err != nil {
		return unreadableJDK(err)
	}
	return nil
}

func (r *jdkReader) kind(t *jdkType) (outline.Kind, error) {
	if t.flags.Load() == 0 {
		if err := r.parse(t.name); err != nil {
			return "", err
		}
		flags := segment.Flags(r.class.Flags) | segment.Public // so that it is never 0
		if r.class.IsRecord {
			flags |= segment.Record
		}
		t.flags.Store(uint32(flags))
	}
	return KindOf(segment.Flags(t.flags.Load())), nil
}
