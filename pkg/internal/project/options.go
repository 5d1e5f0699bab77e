package project

import (
	"path/filepath"
	"strings"

	"jatlas/pkg/internal/project/checkout"
)

// An OptionPath is a word in an option of annotation processors that may name a
// file or a folder, which they may then read without the compiler's knowledge.
type OptionPath struct {
	// Word is how the option spells it.
	Word string
	// File is the place that it stands for, which need not exist. It is absolute for
	// one that is read where it is, and "" for an output of the build, which is at Word.
	File string
	// Contents are the files at or below File, sorted by Path.
	Contents []checkout.File `json:"-"`
}

// MapOptionWords returns a flag of javac's with each word replaced, if it is an
// option of processors. Words are what its value lists.
func MapOptionWords(flag string, replace func(word string) string) string {
	name, value, _ := strings.Cut(flag, "=")
	if !strings.HasPrefix(name, "-A") || value == "" {
		return flag
	}
	mapped := name + "="
	for value != "" {
		end := strings.IndexAny(value, ",;"+string(filepath.ListSeparator))
		switch {
		case end < 0:
			return mapped + replace(value)
		case end > 0:
			mapped += replace(value[:end])
		}
		mapped, value = mapped+value[end:end+1], value[end+1:]
	}
	return mapped
}
