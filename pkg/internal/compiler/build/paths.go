package build

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/project/checkout"
)

func anyHolds(dirs []string, file string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return checkout.Holds(dir, file) })
}

// relativeTo returns the slash path that leads from dir to file.
func relativeTo(dir, file string) string {
	rel, _ := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(file))
	return filepath.ToSlash(rel)
}

// A folderSet is anyHolds for many folders and many files.
type folderSet map[string]bool

func newFolderSet(dirs []string) folderSet {
	set := folderSet{}
	for _, dir := range dirs {
		set[dir] = true
	}
	return set
}

// nearest returns the innermost folder that is or holds file, or "".
func (s folderSet) nearest(file string) string {
	for end := len(file); end > 0 && len(s) > 0; end = strings.LastIndexByte(file[:end], '/') {
		if s[file[:end]] {
			return file[:end]
		}
	}
	if s["."] && !checkout.IsOutside(file) {
		return "."
	}
	return ""
}

func (s folderSet) holds(file string) bool { return s.nearest(file) != "" }

// filesUnder returns the part of a sorted list that lies below dir.
func filesUnder(files []checkout.File, dir string) []checkout.File {
	if dir == "." {
		return files
	}
	find := func(name string) int {
		i, _ := slices.BinarySearchFunc(files, name, func(f checkout.File, name string) int { return strings.Compare(f.Path, name) })
		return i
	}
	return files[find(dir+"/"):find(dir+"0")]
}

func hasSegment(file string, names ...string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(segment string) bool { return slices.Contains(names, segment) })
}

func isJava(file string) bool { return strings.HasSuffix(file, ".java") }
func isJar(file string) bool  { return strings.EqualFold(path.Ext(file), ".jar") }

func isDir(abs string) bool {
	info, err := os.Stat(abs)
	return err == nil && info.IsDir()
}

func isFile(abs string) bool {
	info, err := os.Stat(abs)
	return err == nil && info.Mode().IsRegular()
}

// readText returns the text of a file, or "" if there is none.
func readText(abs string) string {
	if !isFile(abs) {
		return ""
	}
	data, _ := os.ReadFile(abs)
	return charset.Skim(data, "")
}
