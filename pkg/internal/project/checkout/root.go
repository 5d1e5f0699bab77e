package checkout

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/pom"
)

// RootOf returns the root of the project that the user named as dir: the root
// of the build if dir is one of its modules, and otherwise dir itself. The
// result is absolute, with links resolved.
func RootOf(dir string) (string, error) {
	dir, err := existingFolder(dir)
	if err != nil {
		return "", err
	}
	return buildRoot(dir), nil
}

// RootAround returns the root of the project that a working directory is in:
// that of the nearest Maven or Gradle build or jatlas.toml, else the top of the
// git work tree, else the nearest Eclipse project. With none of those, the
// error has the code "no-project".
func RootAround(dir string) (string, error) {
	dir, err := existingFolder(dir)
	if err != nil {
		return "", err
	}
	for above := range upFrom(dir) {
		if holdsAny(above, "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "jatlas.toml") {
			return buildRoot(above), nil
		}
		if openRepository(above) != nil {
			return above, nil
		}
	}
	for above := range upFrom(dir) {
		if holdsAny(above, ".classpath") {
			return above, nil
		}
	}
	return "", notice.Bad("no-project", fmt.Sprintf("no Maven, Gradle, Eclipse or git project is at or above %s", dir),
		"Name the project's folder with --project, or its compiled code with --classes.")
}

func existingFolder(dir string) (string, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if !StampOf(abs).Folder {
		return "", notice.Bad("no-project", fmt.Sprintf("%s is not a folder", dir), "Name the project's folder with --project.")
	}
	return config.RealPath(abs), nil
}

func buildRoot(dir string) string {
	switch {
	case holdsAny(dir, "settings.gradle", "settings.gradle.kts"):
		return dir
	case holdsAny(dir, "pom.xml"):
		return mavenRoot(dir)
	case holdsAny(dir, "build.gradle", "build.gradle.kts", "src"):
		return gradleRoot(dir)
	}
	return dir
}

// mavenRoot returns the highest folder whose pom reaches dir through modules.
// A parent that does not list dir is only a parent.
func mavenRoot(dir string) string {
	root := dir
	for above := range upFrom(filepath.Dir(dir)) {
		if aggregates(filepath.Join(above, "pom.xml"), root, map[string]bool{}) {
			root = above
		}
	}
	return root
}

func aggregates(file, dir string, seen map[string]bool) bool {
	if seen[file] || !StampOf(file).Regular {
		return false
	}
	seen[file] = true
	project, err := pom.Read(file)
	if err != nil {
		// A module keeps its project while the aggregator above it is being edited.
		return isChildOf(dir, file)
	}
	modules := project.ModulePoms()
	for i, module := range modules {
		if modules[i] = filepath.Join(filepath.Dir(file), module); filepath.Dir(modules[i]) == dir {
			return true
		}
	}
	return slices.ContainsFunc(modules, func(module string) bool { return aggregates(module, dir, seen) })
}

func isChildOf(dir, parentPom string) bool {
	project, err := pom.Read(filepath.Join(dir, "pom.xml"))
	return err == nil && filepath.Join(dir, project.ParentPom()) == parentPom
}

// gradleRoot looks for the nearest settings file, as Gradle does, but not
// beyond the repository.
func gradleRoot(dir string) string {
	for above := range upFrom(dir) {
		if holdsAny(above, "settings.gradle", "settings.gradle.kts") {
			return above
		}
		if openRepository(above) != nil {
			break
		}
	}
	return dir
}

func holdsAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return StampOf(filepath.Join(dir, name)) != Stamp{} })
}

// upFrom yields dir and then each folder above it.
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}
