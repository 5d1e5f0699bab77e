package pom

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// maxSteps ends a circle of parents or of properties.
const maxSteps = 16

// SourceEncoding returns the encoding that the pom in a file gives the compiler,
// itself or through its parents on disk, or "". It runs no Maven, so it sees
// neither profiles nor a parent in a repository.
func SourceEncoding(file string) string {
	var encoding, parentID string
	properties := Values{}
	for step := range maxSteps {
		project, err := Read(file)
		if err != nil || step > 0 && project.ArtifactID != parentID {
			break
		}
		for _, plugin := range slices.Concat(project.Plugins, project.ManagedPlugins) {
			if plugin.ArtifactID == "maven-compiler-plugin" {
				encoding = cmp.Or(encoding, plugin.Configuration["encoding"])
			}
		}
		for name, value := range project.Properties {
			properties[name] = cmp.Or(properties[name], value)
		}
		parent := project.ParentPom()
		if parent == "" {
			break
		}
		file, parentID = filepath.Join(filepath.Dir(file), filepath.FromSlash(parent)), project.Parent.ArtifactID
	}
	encoding = cmp.Or(encoding, properties["encoding"], properties["project.build.sourceEncoding"])
	for range maxSteps {
		name, isReference := strings.CutPrefix(encoding, "${")
		if !isReference {
			return encoding
		}
		encoding = properties[strings.TrimSuffix(name, "}")]
	}
	return ""
}
