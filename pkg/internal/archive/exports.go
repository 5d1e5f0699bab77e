package archive

import (
	"maps"
	"slices"
	"strings"
)

// ExportedPackages returns the dotted packages that any code may use, sorted.
// They are known by their names.
func (j *JDK) ExportedPackages() ([]string, error) {
	exported := map[string]bool{}
	for _, c := range j.classes {
		if isStandard(c.Folder) {
			exported[c.Package()] = true
		}
	}
	return slices.Sorted(maps.Keys(exported)), nil
}

func isStandard(folder string) bool {
	return slices.ContainsFunc([]string{"java/", "javax/", "javafx/", "org/w3c/", "org/xml/", "org/ietf/", "org/omg/", "com/sun/net/httpserver"},
		func(prefix string) bool { return strings.HasPrefix(folder, prefix) })
}
