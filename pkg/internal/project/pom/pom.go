// Package pom reads the few facts of a Maven pom that are needed before Maven
// has run: where its modules and its parent are, and what it declares.
//
// It reads one file as written. Inheritance, profile activation and properties
// from elsewhere are Maven's business, so the contents of every profile count.
package pom

import (
	"encoding/xml"
	"os"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
)

// A Project is one pom.
type Project struct {
	Section
	GroupID    string    `xml:"groupId"`
	ArtifactID string    `xml:"artifactId"`
	Version    string    `xml:"version"`
	Packaging  string    `xml:"packaging"`
	Parent     *Parent   `xml:"parent"`
	Profiles   []Section `xml:"profiles>profile"`
}

// A Parent is the reference to the pom that a project inherits from.
type Parent struct {
	GroupID      string  `xml:"groupId"`
	ArtifactID   string  `xml:"artifactId"`
	Version      string  `xml:"version"`
	RelativePath *string `xml:"relativePath"`
}

// A Section is what a project and each of its profiles may both declare.
type Section struct {
	Modules            []string `xml:"modules>module"`
	Subprojects        []string `xml:"subprojects>subproject"` // Maven 4's word for modules
	Properties         Values   `xml:"properties"`
	Directory          string   `xml:"build>directory"`
	Plugins            []Plugin `xml:"build>plugins>plugin"`
	ManagedPlugins     []Plugin `xml:"build>pluginManagement>plugins>plugin"`
	SystemPaths        []string `xml:"dependencies>dependency>systemPath"`
	ManagedSystemPaths []string `xml:"dependencyManagement>dependencies>dependency>systemPath"`
	Repositories       []string `xml:"repositories>repository>url"`
}

// A Plugin is the declaration of a build plugin.
type Plugin struct {
	ArtifactID    string `xml:"artifactId"`
	Configuration Values `xml:"configuration"`
}

// Values holds the text of an element's children, by name.
type Values map[string]string

// UnmarshalXML implements [xml.Unmarshaler].
func (v *Values) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var element struct {
		Children []struct {
			XMLName xml.Name
			Text    string `xml:",chardata"`
		} `xml:",any"`
	}
	err := d.DecodeElement(&element, &start)
	*v = Values{}
	for _, child := range element.Children {
		(*v)[child.XMLName.Local] = strings.TrimSpace(child.Text)
	}
	return err
}

// Read parses the pom in a file, however it was saved.
func Read(file string) (*Project, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	project := new(Project)
	if err := charset.DecodeXML(data, project); err != nil {
		return nil, err
	}
	return project, nil
}

// Salvage returns what a pom declares before the place where it is not well-formed.
func Salvage(file string) *Project {
	project := new(Project)
	if data, err := os.ReadFile(file); err == nil {
		_ = charset.DecodeXML(data, project) // It fills in as it goes.
	}
	return project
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
		for _, module := range slices.Concat(section.Modules, section.Subprojects) {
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
