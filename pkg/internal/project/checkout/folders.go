package checkout

import (
	"slices"
	"strings"
)

// Folders is a set of clean slash paths, for asking which of them holds a file.
type Folders map[string]bool

// FoldersOf returns the set of the given folders.
func FoldersOf(dirs []string) Folders {
	set := make(Folders, len(dirs))
	for _, dir := range dirs {
		set[dir] = true
	}
	return set
}

// Nearest returns the innermost folder that is or holds file, or "".
func (s Folders) Nearest(file string) string {
	for end := len(file); end > 0 && len(s) > 0; end = strings.LastIndexByte(file[:end], '/') {
		if s[file[:end]] {
			return file[:end]
		}
	}
	if s["."] && !IsOutside(file) {
		return "."
	}
	return ""
}

// Holds reports whether one of the folders is or holds file.
func (s Folders) Holds(file string) bool { return s.Nearest(file) != "" }

// Under returns the part of a sorted list that lies below dir. For "." that is all.
func Under(files []File, dir string) []File {
	if dir == "" || dir == "." {
		return files
	}
	from, _ := Search(files, dir+"/")
	to, _ := Search(files, dir+"0") // the byte after the slash
	return files[from:to]
}

// Search returns where a path is, or would be, in a sorted list.
func Search(files []File, path string) (int, bool) {
	return slices.BinarySearchFunc(files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
}

// HasSegment reports whether a folder or file of a slash path has one of the names.
func HasSegment(file string, names ...string) bool {
	for segment := range strings.SplitSeq(file, "/") {
		if slices.Contains(names, segment) {
			return true
		}
	}
	return false
}
