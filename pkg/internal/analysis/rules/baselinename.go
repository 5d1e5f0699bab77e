package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// CheckBaselineTarget refuses a path in the project at root to which a client
// may not write a baseline. It may replace a baseline, or make a file that no
// build would read. sourceDirs are the build's source and resource folders,
// relative to root and with "/".
func CheckBaselineTarget(root, path string, sourceDirs []string) error {
	if _, err := os.Lstat(path); err == nil {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return notice.Bad("bad-baseline", path+" is not a baseline: it is not an ordinary file", "Name a file.")
		}
		if info.Size() > 0 {
			return refuseOtherFile(path)
		}
	}
	existing, made := splitExisting(path)
	realRoot, _ := splitExisting(root)
	rel, err := filepath.Rel(realRoot, filepath.Join(existing, made))
	rel = filepath.ToSlash(rel)
	folders := strings.Split(strings.ToLower(rel), "/")
	name, folders := folders[len(folders)-1], folders[:len(folders)-1]
	newFolders := strings.Split(filepath.ToSlash(made), "/")
	if err != nil || !filepath.IsLocal(rel) || !isBaselineName(name) || slices.ContainsFunc(folders, isBuildFolder) ||
		slices.ContainsFunc(newFolders[:len(newFolders)-1], func(folder string) bool { return strings.LastIndex(folder, ".") > 0 }) ||
		slices.ContainsFunc(sourceDirs, func(dir string) bool { return checkout.Holds(dir, rel) }) {
		return notice.Bad("bad-baseline", fmt.Sprintf("%s cannot be a baseline, because a build might read it", path),
			"Name a file that ends in .baseline, outside the folders of sources and of the build, such as jatlas.baseline.")
	}
	return nil
}

// splitExisting returns as much of an absolute path as exists, with its links
// followed, and the rest.
func splitExisting(path string) (existing, rest string) {
	for ; filepath.Dir(path) != path; path = filepath.Dir(path) {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return real, rest
		}
		rest = filepath.Join(filepath.Base(path), rest)
	}
	return path, rest
}

// isBaselineName lists what is allowed, since no list could hold all that
// builds read. On Windows, a name with a colon makes the file before it.
func isBaselineName(name string) bool {
	stem, isText := strings.CutSuffix(name, ".txt")
	return !strings.Contains(name, ":") && (strings.HasSuffix(name, "baseline") ||
		isText && !slices.Contains([]string{"cmakelists", "requirements", "constraints", "version"}, stem))
}

func isBuildFolder(name string) bool {
	return slices.Contains([]string{"meta-inf", "web-inf", ".git"}, name) || slices.Contains(layout.ToolFolders, name)
}
