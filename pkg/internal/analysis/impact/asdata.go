package impact

import (
	"iter"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/project/checkout"
	"jatlas/pkg/internal/project/layout"
)

// A test can read Java files, or their classes, as data. That takes two things: a name
// that leads there, and code that may open a file or search a package.

// markSourceReaders finds the tests' strings that may lead to some changed Java files.
func (a *Analysis) markSourceReaders(changed []string, before map[string][]byte) {
	names := map[string]bool{}
	clues := []string{`.java"`, `.class"`, `"../`, "classes", "java.class.path"}
	for _, name := range changed {
		if _, exists := a.state.Tree.Lookup(name); exists && before[name] != nil {
			a.sources = append(a.sources, name)
		}
		stem := strings.TrimSuffix(path.Base(name), ".java")
		names[stem+".java"], names[stem+".class"] = true, true
		first, _, _ := strings.Cut(strings.TrimPrefix(name, a.state.Sources.ModuleOf(name).Dir+"/"), "/")
		clues = append(clues, first)
	}
	var opening, others []graph.Method
	for at := range a.literalsOfTests(clues) {
		text, module := at.text, at.file.Module.Dir
		dir := path.Join(module, text)
		isFolder := dir != module && !isAbove(dir) && slices.ContainsFunc(changed, func(name string) bool { return checkout.Holds(dir, name) })
		isOutput := text == ".class" || text == "java.class.path" || strings.Contains(text, "classes") && a.isInClasses(dir)
		switch {
		case !isFolder && !isOutput && !names[path.Base(text)]:
		case len(a.sources) == len(changed) && (isFolder && layout.BelowSrc(dir+"/") || path.Ext(text) == ".java"):
			opening = append(opening, a.methodsWith(at)...)
		default:
			others = append(others, a.methodsWith(at)...)
		}
	}
	readers := func() []graph.Method { return a.libraryUse().Readers }
	a.addReading(Reflected{Holders: opening, OpensSources: true}, readers)
	a.addReading(Reflected{Holders: others}, readers)
}

// markPackageScanners allows for an unknown library that a test may have search a package whose classes have changed.
func (a *Analysis) markPackageScanners() {
	if len(a.editedPackages) == 0 {
		return
	}
	names := map[string]bool{}
	var clues []string
	for name := range a.editedPackages {
		first, _, _ := strings.Cut(name, ".")
		clues = append(clues, `"`+first, `"/`+first)
		// Alone, the first word of a longer name is too common.
		for ; name != "" && (a.editedPackages[name] || strings.Contains(name, ".")); name = symbol.Package(name) {
			names[name], names[strings.ReplaceAll(name, ".", "/")] = true, true
		}
	}
	var holders []graph.Method
	for at := range a.literalsOfTests(clues) {
		if names[strings.Trim(at.text, "./*")] {
			holders = append(holders, a.methodsWith(at)...)
		}
	}
	for _, name := range []string{"getPackage", "getPackageName"} {
		for holder, site := range a.state.Graph.Callsites(name) {
			if len(names) > 0 && holder.Type.Root().Test && site.Ref.Owner() == "java.lang.Class" {
				holders = append(holders, holder)
			}
		}
	}
	a.addReading(Reflected{Holders: holders}, func() []graph.Method { return a.libraryUse().Strangers })
}

func (a *Analysis) addReading(way Reflected, readers func() []graph.Method) {
	if len(way.Holders) > 0 {
		way.Reflectors = readers()
		a.readings = append(a.readings, way)
	}
}

// literalsOfTests yields the strings of those test sources whose text has one of some clues.
func (a *Analysis) literalsOfTests(clues []string) iter.Seq[literal] {
	clues = slices.Compact(slices.Sorted(slices.Values(clues)))
	return func(yield func(literal) bool) {
		for _, file := range a.state.Sources.Files() {
			if !file.Test {
				continue
			}
			code, _ := a.state.Sources.Text(file) // a doubt says if it cannot be read
			if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(code, clue) }) {
				continue
			}
			for offset, text := range literals(code) {
				if !yield(literal{file, offset, text}) {
					return
				}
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
