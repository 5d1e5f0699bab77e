package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A JDK is the open class library of a Java installation: its lib/modules
// image, or on Java 8 rt.jar and the jars beside it. Opening one reads only
// names, in a few milliseconds. It is safe for concurrent use.
type JDK struct {
	classes []JDKClass
	file    *os.File
	image   *image
	jars    []*Jar
}

// A JDKClass is the name of one class file of a JDK, module-info included.
type JDKClass struct {
	Module string // "java.base"; "" on Java 8
	Folder string // "java/util"
	Base   string // "Map$Entry"
	Size   int32

	jar, position int32
}

// Package returns the dotted name of the class's package.
func (c JDKClass) Package() string { return strings.ReplaceAll(c.Folder, "/", ".") }

// Name returns the class's dotted binary name.
func (c JDKClass) Name() string {
	if c.Folder == "" {
		return c.Base
	}
	return c.Package() + "." + c.Base
}

// JDKFiles returns the files that hold the class library of the Java at home.
func JDKFiles(home string) ([]string, error) {
	if modules := filepath.Join(home, "lib", "modules"); isFile(modules) {
		return []string{modules}, nil
	}
	for _, lib := range []string{filepath.Join(home, "jre", "lib"), filepath.Join(home, "lib")} {
		if !isFile(filepath.Join(lib, "rt.jar")) {
			continue
		}
		var files []string
		for _, name := range []string{"rt.jar", "jsse.jar", "jce.jar", "charsets.jar", "jfr.jar"} {
			files = append(files, filepath.Join(lib, name))
		}
		extensions, _ := jarsIn(filepath.Join(lib, "ext")) // the folder is optional
		return slices.DeleteFunc(append(files, extensions...), func(file string) bool { return !isFile(file) }), nil
	}
	return nil, fmt.Errorf("%s has neither lib/modules nor rt.jar: %w", home, fs.ErrNotExist)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// JDKRelease returns the feature release of the Java at home, such as 8 or 17,
// or 0 if it does not say.
func JDKRelease(home string) int {
	data, _ := os.ReadFile(filepath.Join(home, "release")) // some Java 8 packages have none
	version := strings.TrimPrefix(strings.Trim(ParseProperties(data)["JAVA_VERSION"], `"`), "1.")
	if end := strings.IndexAny(version, ".-+_"); end >= 0 {
		version = version[:end]
	}
	if release, err := strconv.Atoi(version); err == nil {
		return release
	}
	if files, err := JDKFiles(home); err == nil && IsJar(files[0]) {
		return 8
	}
	return 0
}

// OpenJDK opens the class library of the Java at home.
func OpenJDK(home string) (*JDK, error) {
	files, err := JDKFiles(home)
	if err != nil {
		return nil, err
	}
	jdk := new(JDK)
	if IsJar(files[0]) {
		err = jdk.openJars(files)
	} else if err = jdk.openImage(files[0]); err != nil {
		err = fmt.Errorf("cannot read %s: %w", files[0], err)
	}
	if err != nil {
		jdk.Close()
		return nil, err
	}
	return jdk, nil
}

func (j *JDK) openImage(path string) error {
	file, size, err := openRegular(path)
	if err != nil {
		return err
	}
	j.file = file
	if j.image, err = newImage(file, size); err != nil {
		return err
	}
	j.classes, err = j.image.classes()
	return err
}

func (j *JDK) openJars(paths []string) error {
	for i, file := range paths {
		jar, err := Open(file)
		if err != nil {
			return err
		}
		j.jars = append(j.jars, jar)
		for position, e := range jar.entries {
			if IsClass(e.Name) && !strings.HasPrefix(e.Name, "META-INF/") {
				folder, base := path.Split(strings.TrimSuffix(e.Name, ".class"))
				j.classes = append(j.classes, JDKClass{
					Folder: strings.TrimSuffix(folder, "/"), Base: base,
					Size: int32(min(e.Size(), maxEntryBytes)), jar: int32(i), position: int32(position),
				})
			}
		}
	}
	return nil
}

// Close releases the JDK's files.
func (j *JDK) Close() error {
	var err error
	if j.file != nil {
		err = j.file.Close()
	}
	for _, jar := range j.jars {
		err = errors.Join(err, jar.Close())
	}
	return err
}

// Classes returns every class, in no useful order. The caller must not change
// the slice.
func (j *JDK) Classes() []JDKClass { return j.classes }

// Find returns the class with that dotted binary name.
func (j *JDK) Find(name string) (JDKClass, bool) {
	dot := strings.LastIndexByte(name, '.')
	folder, base := strings.ReplaceAll(name[:max(dot, 0)], ".", "/"), name[dot+1:]
	for _, c := range j.classes {
		if c.Base == base && c.Folder == folder {
			return c, true
		}
	}
	return JDKClass{}, false
}

// Read returns the bytes of a class in a new slice.
func (j *JDK) Read(c JDKClass) ([]byte, error) {
	return new(Reader).ReadJDK(j, c)
}

// ReadJDK returns the bytes of one of j's classes.
func (r *Reader) ReadJDK(j *JDK, c JDKClass) ([]byte, error) {
	if j.image == nil {
		jar := j.jars[c.jar]
		return r.Read(jar, jar.entries[c.position])
	}
	data, err := j.image.read(r, int(c.position))
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w", c.Name(), j.file.Name(), err)
	}
	return data, nil
}
