package build

import (
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"
)

// A classpathEntry is one line of an Eclipse .classpath file.
type classpathEntry struct {
	Kind      string `xml:"kind,attr"`
	Path      string `xml:"path,attr"`
	Output    string `xml:"output,attr"`
	Excluding string `xml:"excluding,attr"`
}

func decodeXML(file string, into any) bool {
	decoder := xml.NewDecoder(strings.NewReader(readText(file)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return decoder.Decode(into) == nil
}

func escapeXML(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text))
	return out.String()
}

func readClasspath(dir string) []classpathEntry {
	var file struct {
		Entries []classpathEntry `xml:"classpathentry"`
	}
	decodeXML(path.Join(dir, ".classpath"), &file)
	return file.Entries
}

// readProjectFile returns the name and the natures in an Eclipse .project file.
func readProjectFile(dir string) (string, []string) {
	var file struct {
		Name    string   `xml:"name"`
		Natures []string `xml:"natures>nature"`
	}
	decodeXML(path.Join(dir, ".project"), &file)
	return file.Name, file.Natures
}

const javaNature = "org.eclipse.jdt.core.javanature"

func (s *survey) isEclipseProject(dir string) bool {
	_, natures := readProjectFile(s.Tree.Abs(dir))
	return slices.Contains(natures, javaNature)
}

func (s *survey) surveyEclipse() {
	for _, file := range s.buildsOf(Eclipse) {
		dir := path.Dir(file)
		for _, name := range []string{".project", ".classpath", ".settings", ".factorypath"} {
			s.need(path.Join(dir, name))
		}
		for _, entry := range readClasspath(s.Tree.Abs(dir)) {
			if entry.Kind == "lib" && !path.IsAbs(entry.Path) {
				s.eclipseLibraries = append(s.eclipseLibraries, path.Join(dir, entry.Path))
				s.need(path.Join(dir, entry.Path))
			}
		}
	}
}

func (s *survey) isEclipseLibrary(file string) bool { return anyHolds(s.eclipseLibraries, file) }

// eclipseOwner returns the folder of the project that a file of Eclipse's own
// describes, and "" for any other file.
func eclipseOwner(file string) string {
	switch dir := path.Dir(file); {
	case strings.HasSuffix(file, ".prefs") && path.Base(dir) == ".settings":
		return path.Dir(dir)
	case slices.Contains([]string{".project", ".classpath", ".factorypath"}, path.Base(file)):
		return dir
	}
	return ""
}

func (s *survey) isEclipseSetting(file string) bool {
	owner := eclipseOwner(file)
	return owner != "" && slices.Contains(s.builds, declaredBuild{Eclipse, path.Join(owner, ".classpath")})
}

var (
	jreContainer = lazyRegexp(`(org\.eclipse\.jdt\.launching\.JRE_CONTAINER)/[^"]*`)
	oldLevel     = lazyRegexp(`(?m)^(org\.eclipse\.jdt\.core\.compiler\.(?:source|compliance|codegen\.targetPlatform))=1\.[1-7]\b`)
	builderPrefs = lazyRegexp(`(?m)^org\.eclipse\.jdt\.core\.(?:builder\.|incompleteClasspath|circularClasspath|compiler\.problem\.\w+=error).*$`)
	linkedFolder = lazyRegexp(`(?s)<link>.*?<location(?:URI)?>\s*([^<]*).*?</link>`)
	pathVariable = lazyRegexp(`<variable>\s*<name>\s*([^<\s]*)\s*</name>\s*<value>\s*([^<]*)`)
	firstSegment = lazyRegexp(`^(?:\$%7B|\$\{)?(?:PARENT-\d+-)?([\w.-]*:?)`)
)

// adaptEclipseSetting frees a project from the machine that it was made on: a
// JRE known by its name there, a level that the compiler no longer has, style
// rules that stop a method from compiling, and links to fixed places, through
// which Eclipse could write to the checkout.
func adaptEclipseSetting(file string, content []byte) []byte {
	switch path.Base(file) {
	case ".classpath":
		return jreContainer().ReplaceAll(content, []byte("$1"))
	case ".project":
		return dropFixedLinks(content)
	case "org.eclipse.jdt.core.prefs":
		return builderPrefs().ReplaceAll(oldLevel().ReplaceAll(content, []byte("$1=1.8")), nil)
	}
	return content
}

// dropFixedLinks keeps only the links of a .project that move with the project.
func dropFixedLinks(content []byte) []byte {
	variables := map[string]string{}
	for _, match := range pathVariable().FindAllStringSubmatch(string(content), -1) {
		variables[match[1]] = match[2]
	}
	return linkedFolder().ReplaceAllFunc(content, func(link []byte) []byte {
		location := string(linkedFolder().FindSubmatch(link)[1])
		for range len(variables) + 1 {
			start := firstSegment().FindStringSubmatch(location)[1]
			if start == "PROJECT_LOC" || start == "PARENT_LOC" || start == "WORKSPACE_LOC" || start == "virtual:" {
				return link
			}
			location = variables[start]
		}
		return nil
	})
}

// sourceEntry spells a source folder for a .classpath file.
func sourceEntry(dir, output string, excluded []string, test bool) string {
	attributes := `<attribute name="optional" value="true"/>`
	if test {
		attributes += `<attribute name="test" value="true"/>`
	}
	if dir == "." {
		dir = ""
	}
	return `<classpathentry kind="src" path="` + escapeXML(dir) + `" output="` + escapeXML(output) +
		`" excluding="` + escapeXML(strings.Join(excluded, "|")) + `"><attributes>` + attributes + "</attributes></classpathentry>\n"
}
