package layout

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// BuildScripts are the names of the files that describe a module or a build.
var BuildScripts = []string{"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

// ToolFolders are the names, in lower case, of the folders that build tools and
// IDEs read or write.
var ToolFolders = []string{"src", "buildsrc", "gradle", "target", "build", ".mvn", ".gradle", ".settings"}

// IsPom reports whether a file is Maven's description of a module.
func IsPom(file string) bool { return path.Base(file) == "pom.xml" }

// IsScript reports whether a file is code that a build tool runs.
func IsScript(file string) bool {
	return strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".kts")
}

func isBuildScript(file string) bool {
	return IsPom(file) || strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts")
}

// IsBuildFile reports whether a file is named like a part of a build's definition.
func IsBuildFile(file string) bool {
	name := path.Base(file)
	return isBuildScript(file) || slices.Contains([]string{"gradle.properties", "lombok.config", ".classpath", "build.xml"}, name) ||
		strings.HasSuffix(name, ".versions.toml") || strings.HasSuffix(name, ".jar") ||
		slices.ContainsFunc([]string{".mvn/", "gradle/", "buildSrc/", "build-logic/"}, func(dir string) bool { return strings.HasPrefix(file, dir) })
}

// IsParentBuildFile reports whether a path, taken from a folder above the project,
// is a parent's pom or the like.
func IsParentBuildFile(file string) bool {
	return IsBuildFile(file) && (!strings.Contains(file, "/") || strings.HasPrefix(file, ".mvn/") || strings.Contains(file, "parent"))
}

// BelowSrc reports whether a file lies where builds keep sources and resources.
func BelowSrc(file string) bool { return strings.Contains("/"+file, "/src/") }

func has(tree *checkout.Tree, dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := tree.Lookup(path.Join(dir, name))
		return found
	})
}

func hasPom(tree *checkout.Tree, dir string) bool { return has(tree, dir, "pom.xml") }

func hasGradleScript(tree *checkout.Tree, dir string) bool {
	return has(tree, dir, "build.gradle", "build.gradle.kts")
}

// defaultOutputs takes a folder for output only beside the build file of the tool
// that writes there, so a package named target or build is safe.
func defaultOutputs(tree *checkout.Tree, dir string) (outputs []string) {
	if hasPom(tree, dir) {
		outputs = append(outputs, path.Join(dir, "target"))
	}
	if hasGradleScript(tree, dir) {
		outputs = append(outputs, path.Join(dir, "build"), path.Join(dir, ".gradle"))
	}
	return outputs
}

// UsualOutputs returns where any build of the module in dir may have written.
func UsualOutputs(dir string) []string {
	return []string{path.Join(dir, "target"), path.Join(dir, "build")}
}

// UsualSources returns the folder that a folder of classes, of the module in dir,
// is compiled from by default. It is "" if the classes are not where a build puts them.
func UsualSources(dir, classes string, test bool) string {
	switch {
	case !slices.Contains([]string{"classes", "test-classes", "main", "test"}, path.Base(classes)):
		return ""
	case test:
		return path.Join(dir, "src/test/java")
	}
	return path.Join(dir, "src/main/java")
}

// Filtering says whether a build may leave out some sources of a folder.
type Filtering int

// The zero Filtering is none of these.
const (
	CompilesAll Filtering = iota + 1
	MayLeaveOut
	NoBuildFile
)

var filePattern = regexp.MustCompile(`(?i)(ex|in)clude.*(\*|\.java)`)

// FilteringOf judges a folder by the text of the build files above it.
func (m *Map) FilteringOf(folder string) Filtering {
	result := NoBuildFile
	for dir := range upward(folder) {
		for _, name := range []string{"pom.xml", "build.gradle", "build.gradle.kts", "build.xml"} {
			if !has(m.tree, dir, name) {
				continue
			}
			if text, _ := os.ReadFile(m.tree.Abs(path.Join(dir, name))); filePattern.Match(text) {
				return MayLeaveOut
			}
			result = CompilesAll
		}
	}
	return result
}

// MayRead reports whether the build may read a file, or a submodule with a final
// slash, that is not checked out.
func (m *Map) MayRead(absent string) bool {
	dir, submodule := strings.CutSuffix(absent, "/")
	overlaps := func(p Place) bool { return p.Dir != "." && checkout.Holds(p.Dir, dir) || checkout.Holds(dir, p.Dir) }
	if BelowSrc(absent) || project.LanguageOf(absent) != "" || isBuildScript(absent) || !m.model.Guessed && slices.ContainsFunc(m.places, overlaps) {
		return true
	}
	if !submodule {
		return false
	}
	hasBuild := false
	for _, file := range m.tree.Files() {
		if isBuildScript(file.Path) {
			hasBuild = true
			if text, err := os.ReadFile(m.tree.Abs(file.Path)); err != nil || bytes.Contains(text, []byte(path.Base(dir))) {
				return true
			}
		}
	}
	return !hasBuild
}

// IsSamePom reports whether a file is a pom in which only comments and layout
// differ from an old version.
func (m *Map) IsSamePom(file string, old []byte) bool {
	abs := m.tree.Abs(file)
	if !IsPom(file) || old == nil || !checkout.StampOf(abs).Regular {
		return false
	}
	now, err := os.ReadFile(abs)
	return err == nil && sameXML(old, now)
}

// sameXML reports whether two documents differ only in comments and layout.
func sameXML(a, b []byte) bool {
	first, err := xmlTokens(a)
	second, other := xmlTokens(b)
	return err == nil && other == nil && slices.Equal(first, second)
}

func xmlTokens(data []byte) (tokens []string, err error) {
	decoder := charset.NewXMLDecoder(data)
	for {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			tokens = append(tokens, "<"+token.Name.Local)
			for _, attribute := range token.Attr {
				tokens = append(tokens, attribute.Name.Local+"="+attribute.Value)
			}
		case xml.EndElement:
			tokens = append(tokens, ">")
		case xml.CharData:
			tokens = append(tokens, strings.Fields(string(token))...)
		}
		if errors.Is(err, io.EOF) {
			return tokens, nil
		} else if err != nil {
			return nil, err
		}
	}
}
