package importer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/eclipse"
)

// A buildID names a build by its tool and the folder of its root.
type buildID struct {
	Kind project.Kind
	Dir  string
}

// kinds is the order of preference in a folder that has the files of several tools.
var kinds = []project.Kind{project.Maven, project.Gradle, project.Eclipse}

func kindOf(file string) project.Kind {
	switch path.Base(file) {
	case "pom.xml":
		return project.Maven
	case "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts":
		return project.Gradle
	case eclipse.Marker:
		return project.Eclipse
	}
	return ""
}

// findBuilds lists the outermost Maven and Gradle builds, and the Eclipse projects
// outside them.
func findBuilds(tree *checkout.Tree, settings config.Import) (builds []buildID) {
	var candidates []buildID
	consider := func(file string) {
		if kind := kindOf(file); kind != "" && !settings.Excludes(file) && (settings.Tool == "" || settings.Tool == string(kind)) {
			candidates = append(candidates, buildID{kind, path.Dir(file)})
		}
	}
	for _, file := range tree.Files() {
		consider(file.Path)
	}
	for _, ignored := range tree.Ignored() {
		if path.Base(ignored) == eclipse.Marker {
			consider(ignored)
		}
	}
	depth := func(b buildID) int { return strings.Count(path.Join(b.Dir, "file"), "/") }
	slices.SortStableFunc(candidates, func(a, b buildID) int {
		return cmp.Or(depth(a)-depth(b), slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind))
	})
	taken := checkout.Folders{}
	for _, build := range candidates {
		switch {
		case taken.Holds(build.Dir):
		case build.Kind != project.Eclipse:
			builds, taken[build.Dir] = append(builds, build), true
		case eclipse.IsProject(tree.Abs(build.Dir)):
			builds = append(builds, build)
		}
	}
	return builds
}
