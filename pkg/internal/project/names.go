package project

import (
	"path"
	"strconv"
	"strings"
)

// CompilationID returns the ID of the compilation called name, in the module that
// lies in dir and that its tool knows by selector.
func CompilationID(dir, selector, name string) string { return dir + "|" + selector + "|" + name }

// LanguageOf returns the language of a source file, or "" for any other file.
func LanguageOf(file string) string {
	switch path.Ext(file) {
	case ".java":
		return Java
	case ".kt":
		return "kotlin"
	case ".groovy":
		return "groovy"
	case ".scala":
		return "scala"
	}
	return ""
}

// ParseRelease reads a Java level such as "1.8" or "17". It is 0 for other text.
func ParseRelease(level string) int {
	release, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(level), "1."))
	return release
}
