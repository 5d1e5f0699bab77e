package source

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/project/checkout"
)

// checkoutGaps reports what git keeps from the index.
func (x *Index) checkoutGaps() (gaps []notice.Note) {
	if x.tree == nil {
		return nil
	}
	if refusal := x.tree.Refusal(); refusal != "" {
		gaps = append(gaps, notice.Notef("git-refused",
			`git would not list the project's files, so some may be missing. Make "git status" work in the project. git said: %s`, refusal))
	}
	var absent []string
	for _, name := range x.tree.Absent() {
		if !x.layout.Settings.Excludes(name) && x.isBuilt(name) {
			absent = append(absent, name)
		}
	}
	if absent != nil {
		gaps = append(gaps, notice.Notef("absent-source", `Part of the project is not checked out: %s. `+
			`Get it with "git sparse-checkout add" or "git submodule update --init", or exclude it in jatlas.toml.`, notice.Some(absent)))
	}
	return gaps
}

// isBuilt reports whether the build may read an absent file or submodule.
func (x *Index) isBuilt(name string) bool {
	dir, submodule := strings.CutSuffix(name, "/")
	if strings.Contains("/"+name, "/src/") || symbol.IsSourceFile(name) || isBuildScript(name) ||
		slices.ContainsFunc(x.layout.Roots, func(root Root) bool {
			return root.Dir != "." && checkout.Holds(root.Dir, dir) || checkout.Holds(dir, root.Dir)
		}) {
		return true
	}
	if !submodule {
		return false
	}
	hasBuild := false
	for _, file := range x.tree.Files() {
		if isBuildScript(file.Path) {
			hasBuild = true
			if text, err := os.ReadFile(x.tree.Abs(file.Path)); err != nil || bytes.Contains(text, []byte(path.Base(dir))) {
				return true
			}
		}
	}
	return !hasBuild
}

func isBuildScript(file string) bool {
	return path.Base(file) == "pom.xml" || strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts")
}
