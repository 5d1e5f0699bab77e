// Package pom reads the few facts of a Maven pom that are needed before Maven
// has run: where its modules and its parent are, and what it declares.
//
// It reads one file as written. Inheritance, profile activation and properties
// from elsewhere are Maven's business, so the contents of every profile count.
package pom

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Project is one pom.
type Project struct {
	Section
	ArtifactID string    `xml:"artifactId"`
	Packaging  string    `xml:"packaging"`
	Parent     *Parent   `xml:"parent"`
	Profiles   []Section `xml:"profiles>profile"`
}

// A Parent is the reference to the pom that a project inherits from.
type Parent struct {
	ArtifactID   string  `xml:"artifactId"`
	RelativePath *string `xml:"relativePath"`
}

// A Section is what a project and each of its profiles may both declare.
type Section struct {
	Modules []string `xml:"modules>module"`
}

// Read parses the pom in a file, in whatever encoding it declares.
func Read(file string) (*Project, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	marked := bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) || bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	decoder := xml.NewDecoder(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	decoder.Entity = xml.HTMLEntity // Maven accepts these
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if marked || err != nil {
			return input, nil
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	project := new(Project)
	if err := decoder.Decode(project); err != nil {
		return nil, err
	}
	return project, nil
}

// Sections returns the project's own section and those of all its profiles.
func (p *Project) Sections() []Section {
	return append([]Section{p.Section}, p.Profiles...)
}

// ModulePoms returns the slash paths of the modules' poms, relative to this
// pom's folder.
func (p *Project) ModulePoms() []string {
	var poms []string
	for _, section := range p.Sections() {
		for _, module := range section.Modules {
			poms = append(poms, pomAt(module))
		}
	}
	return poms
}

// ParentPom returns where Maven looks for the parent before it asks a
// repository, relative to this pom's folder, or "" if it does not look.
func (p *Project) ParentPom() string {
	switch {
	case p.Parent == nil:
		return ""
	case p.Parent.RelativePath == nil:
		return "../pom.xml"
	case strings.TrimSpace(*p.Parent.RelativePath) == "":
		return ""
	}
	return pomAt(*p.Parent.RelativePath)
}

// pomAt accepts, as Maven does, a folder or a file, with either kind of slash.
func pomAt(location string) string {
	location = path.Clean(strings.ReplaceAll(strings.TrimSpace(location), `\`, "/"))
	if strings.HasSuffix(location, ".xml") {
		return location
	}
	return path.Join(location, "pom.xml")
}
