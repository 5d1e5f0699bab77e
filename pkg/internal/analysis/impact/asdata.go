package impact

import (
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// A test can read Java files, or their classes, as data. That takes two things: a string
// that leads there, and code that may open a file.

// dataReaders holds the tests' methods with such a string.
type dataReaders struct {
	// edited are the Java files that have changed, and existed before and still do. Only who
	// opens one can tell, and a record shows that.
	edited []string
	// ofEdited can see no other change than to those.
	ofEdited, others []graph.Method
}

func (r *dataReaders) all() []graph.Method { return slices.Concat(r.ofEdited, r.others) }

// markSourceReaders finds the tests' strings that may lead to some changed Java files.
func (a *Analysis) markSourceReaders(changed []string, before map[string][]byte) {
	names := map[string]bool{}
	// No such string is without one of the clues, and most files are.
	clues := []string{`.java"`, `.class"`, `"../`, "classes", "java.class.path"}
	for _, name := range changed {
		if _, exists := a.state.Tree.Lookup(name); exists && before[name] != nil {
			a.asData.edited = append(a.asData.edited, name)
		}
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
				namers := &a.asData.others
				if len(a.asData.edited) == len(changed) && (isFolder && layout.BelowSrc(at+"/") || path.Ext(text) == ".java") {
					namers = &a.asData.ofEdited
				}
				*namers = append(*namers, a.methodsWith(literal{file, offset, text})...)
			}
		}
	}
}

// methodsWith returns the method that holds a string. One elsewhere, or one that a
// container may run, counts as a change by itself.
func (a *Analysis) methodsWith(at literal) []graph.Method {
	file := a.compiled(at.file)
	if file == nil {
		return nil
	}
	decl := file.memberAround(at.offset)
	if methods := file.methods[decl]; len(methods) > 0 && decl.Kind == outline.Method && !a.isManaged(methods[0].Type) {
		return methods
	}
	a.markLiteral(at)
	return nil
}
