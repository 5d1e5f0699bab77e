package impact

import (
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project/checkout"
)

// A test can read Java files, or their classes, as data. That takes two things: a string
// that leads there, and code that may open a file.

// markSourceReaders finds the tests' strings that may lead to some changed Java files.
func (a *Analysis) markSourceReaders(changed []string) {
	names := map[string]bool{}
	// No such string is without one of the clues, and most files are.
	clues := []string{`.java"`, `.class"`, `"../`, "classes", "java.class.path"}
	for _, name := range changed {
		stem := strings.TrimSuffix(path.Base(name), ".java")
		names[stem+".java"], names[stem+".class"] = true, true
		first, _, _ := strings.Cut(strings.TrimPrefix(name, a.state.Sources.ModuleOf(name).Dir+"/"), "/")
		clues = append(clues, first)
	}
	clues = slices.Compact(slices.Sorted(slices.Values(clues)))
	for _, file := range a.state.Sources.Files() {
		if !file.Test {
			continue
		}
		code, _ := a.state.Sources.Text(file) // a doubt says if it cannot be read
		if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(code, clue) }) {
			continue
		}
		for offset, text := range literals(code) {
			at := path.Join(file.Module.Dir, text)
			isFolder := at != file.Module.Dir && !isAbove(at) && slices.ContainsFunc(changed, func(name string) bool { return checkout.Holds(at, name) })
			isOutput := strings.Contains(text, "classes") && a.isInClasses(at)
			if text == ".class" || text == "java.class.path" || isOutput || isFolder || names[path.Base(text)] {
				a.markPathToSources(literal{file, offset, text})
			}
		}
	}
}

// markPathToSources notes the method that holds a string. One elsewhere, or one that a
// container may run, counts as a change by itself.
func (a *Analysis) markPathToSources(at literal) {
	file := a.compiled(at.file)
	if file == nil {
		return
	}
	decl := file.memberAround(at.offset)
	if methods := file.methods[decl]; len(methods) > 0 && decl.Kind == outline.Method && !a.isManaged(methods[0].Type) {
		a.sourceNamers = append(a.sourceNamers, methods...)
	} else {
		a.markLiteral(at)
	}
}
