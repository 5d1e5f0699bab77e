package archive

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Contents is a jar as a class loader sees it.
type Contents struct {
	// Files are the classes and resources, sorted by name. In a Boot jar or a
	// war they are the application's, without the launcher's.
	Files []Entry
	// Shadowed are the classes of a multi-release jar that the release does
	// not load, under their full names.
	Shadowed []Entry
	// Bundled are the libraries of a Boot jar or a war, in classpath order.
	Bundled []Entry
	// Embedded are all other nested jars, which no standard loader opens.
	Embedded []Entry
	// ClassPath holds the files that the manifest adds to the classpath. They
	// need not exist.
	ClassPath []string
}

const versionsFolder = "META-INF/versions/"

// Contents sorts the jar's entries out for a Java release; 0 is the newest.
// An error tells of a bad manifest or of too many nested jars, and comes with
// the rest of the contents.
func (j *Jar) Contents(release int) (Contents, error) {
	attributes, err := j.manifest()
	var c Contents
	if j.depth == 0 {
		c.ClassPath = attributes.classPath(filepath.Dir(j.path))
	}
	if !strings.EqualFold(attributes["multi-release"], "true") {
		release = 8
	} else if release == 0 {
		release = math.MaxInt
	}
	var layout Layout
	for _, e := range j.entries {
		layout.Observe(e.Name)
	}

	type candidate struct {
		Entry
		version, position int
	}
	candidates := make([]candidate, 0, len(j.entries))
	for position, e := range j.entries {
		name, visible := layout.Name(e.Name)
		switch {
		case IsJar(e.Name) && len(c.Bundled)+len(c.Embedded) == maxNestedJars:
			if err == nil {
				err = fmt.Errorf("%s%s%s and the jars after it: %w", j.path, Separator, e.Name, limitf("one archive may hold %d jars", maxNestedJars))
			}
		case layout.Bundles(e.Name):
			c.Bundled = append(c.Bundled, e)
		case IsJar(e.Name):
			c.Embedded = append(c.Embedded, e)
		case visible:
			name, version := splitVersion(name)
			if version <= release {
				candidates = append(candidates, candidate{Entry{name, e.file}, version, position})
			} else if IsClass(name) {
				c.Shadowed = append(c.Shadowed, e)
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), b.version-a.version, b.position-a.position)
	})
	c.Files = make([]Entry, 0, len(candidates))
	for i, e := range candidates {
		if i == 0 || candidates[i-1].Name != e.Name {
			c.Files = append(c.Files, e.Entry)
		} else if IsClass(e.Name) && candidates[i-1].version != e.version {
			c.Shadowed = append(c.Shadowed, j.entries[e.position])
		}
	}
	j.orderBundled(c.Bundled, cmp.Or(attributes["spring-boot-classpath-index"], "BOOT-INF/classpath.idx"))
	return c, err
}

// splitVersion returns the name that a versioned entry stands for and the
// release from which it does, or else the name itself and 0.
func splitVersion(name string) (string, int) {
	if rest, ok := strings.CutPrefix(name, versionsFolder); ok {
		number, plain, _ := strings.Cut(rest, "/")
		if version, err := strconv.Atoi(number); err == nil && version > 0 && !strings.HasPrefix(plain, "META-INF/") {
			return plain, max(version, 9)
		}
	}
	return name, 0
}

// orderBundled puts libraries in the order of Boot's classpath index, where
// there is one. Those that it does not list come last.
func (j *Jar) orderBundled(bundled []Entry, indexName string) {
	if len(bundled) == 0 {
		return
	}
	entry, ok := j.Find(indexName)
	if !ok {
		return
	}
	data, err := j.Read(entry)
	if err != nil {
		return
	}
	rank := map[string]int{}
	for line := range strings.Lines(string(data)) {
		rank[path.Base(strings.Trim(line, "- \"\r\n"))] = len(rank) - math.MaxInt32
	}
	slices.SortStableFunc(bundled, func(a, b Entry) int {
		return cmp.Compare(rank[path.Base(a.Name)], rank[path.Base(b.Name)])
	})
}

// A Layout says where an archive, or an unpacked one, keeps its classes. The
// zero value is that of a plain jar.
type Layout struct {
	folder string // "BOOT-INF/", "WEB-INF/" or ""
}

// Observe learns from the name of one file. Show it every name first.
func (l *Layout) Observe(name string) {
	for _, folder := range [...]string{"BOOT-INF/", "WEB-INF/"} {
		// A plain jar may carry WEB-INF/web.xml, so only code counts.
		if rest, ok := strings.CutPrefix(name, folder); ok && l.folder == "" &&
			(strings.HasPrefix(rest, "classes/") && IsClass(rest) || strings.HasPrefix(rest, "lib/") && IsJar(rest)) {
			l.folder = folder
		}
	}
}

// Name returns the name that the application knows a file by, and false for
// the classes of the launcher around it.
func (l Layout) Name(file string) (string, bool) {
	if l.folder == "" {
		return file, true
	}
	if name, ok := strings.CutPrefix(file, l.folder+"classes/"); ok {
		return name, true
	}
	return file, !IsClass(file)
}

// Bundles reports whether a file is one of the application's libraries.
func (l Layout) Bundles(file string) bool {
	return l.folder != "" && IsJar(file) &&
		(strings.HasPrefix(file, l.folder+"lib/") || strings.HasPrefix(file, l.folder+"lib-provided/"))
}

// IsJar reports whether a file is named as a jar or a war.
func IsJar(name string) bool {
	extension := name[max(0, len(name)-len(".jar")):]
	return (strings.EqualFold(extension, ".jar") || strings.EqualFold(extension, ".war")) && !isResourceFork(name)
}

// IsClass reports whether a file, named with slashes, is named as a class.
func IsClass(name string) bool {
	return strings.HasSuffix(name, ".class") && !isResourceFork(name)
}

// isResourceFork recognizes the "._" twin that macOS writes beside a file.
func isResourceFork(name string) bool {
	return strings.HasPrefix(name[strings.LastIndexByte(name, '/')+1:], "._")
}
