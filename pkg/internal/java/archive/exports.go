package archive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/classfile"
)

// ExportedPackages returns the dotted packages that any code may use, sorted.
// Java 8 does not say, so there they are known by their names.
func (j *JDK) ExportedPackages() ([]string, error) {
	exported := map[string]bool{}
	var reader Reader
	var module classfile.Class
	for _, c := range j.classes {
		if j.image == nil && isStandard(c.Folder) {
			exported[c.Package()] = true
		}
		if c.Base != "module-info" {
			continue
		}
		data, err := reader.ReadJDK(j, c)
		if err != nil {
			return nil, err
		}
		if err := module.Parse(data); err != nil {
			return nil, fmt.Errorf("the descriptor of module %s: %w", c.Module, err)
		}
		for folder, onlyTo := range module.Exports() {
			if onlyTo.Len() == 0 {
				exported[strings.ReplaceAll(string(module.Text(folder)), "/", ".")] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(exported)), nil
}

func isStandard(folder string) bool {
	return slices.ContainsFunc([]string{"java/", "javax/", "javafx/", "org/w3c/", "org/xml/", "org/ietf/", "org/omg/", "com/sun/net/httpserver"},
		func(prefix string) bool { return strings.HasPrefix(folder, prefix) })
}
