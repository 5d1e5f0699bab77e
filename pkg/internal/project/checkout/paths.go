package checkout

import (
	"path/filepath"
	"strings"
)

// Holds reports whether file is dir or lies below it. Both are clean slash
// paths relative to the project, whose root "." holds nothing that IsOutside.
func Holds(dir, file string) bool {
	if dir == "." {
		return !IsOutside(file)
	}
	return strings.HasPrefix(file, dir) && (len(file) == len(dir) || file[len(dir)] == '/')
}

// HoldsAbs is Holds for absolute paths, as the system spells them. It follows
// no link.
func HoldsAbs(dir, file string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}

// IsOutside reports whether a clean slash path relative to the project leaves it.
func IsOutside(rel string) bool { return rel == ".." || strings.HasPrefix(rel, "../") }
