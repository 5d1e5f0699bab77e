package program

import (
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project"
)

// An Uncompiled is code whose calls are in no class file: ECJ replaced it with a
// throw, or wrote nothing for it.
type Uncompiled struct {
	// Node has only a name when no method was written.
	Node graph.Node
	// File, Outline and Decl are nil when the source is not in the checkout.
	File    *source.File
	Outline *outline.File
	Decl    *outline.Decl
}

// Uncompiled returns all such code, in the order of files and lines.
func (p *Program) Uncompiled() []Uncompiled { return p.uncompiled() }

// FilesWithErrors returns the source files that the compiler refused, sorted.
func (p *Program) FilesWithErrors() (paths []string) {
	for path := range p.Model.Diagnostics {
		if symbol.IsSourceFile(path) && p.hasErrors(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (p *Program) hasErrors(path string) bool {
	return slices.ContainsFunc(p.Model.Diagnostics[path], func(d project.Diagnostic) bool { return d.Severity == project.Error })
}

// ClassesOf returns the project's classes that were compiled from a file.
func (p *Program) ClassesOf(file *source.File) []graph.Type {
	if byFile, ok := p.packages()[file.Package()]; ok {
		return slices.Clone(byFile()[file])
	}
	return nil
}

func (p *Program) classesOf(files map[*source.File]bool) map[*source.File][]graph.Type {
	packages := map[string]bool{}
	for file := range files {
		packages[file.Package()] = true
	}
	classes := map[*source.File][]graph.Type{}
	for t := range p.Graph.Types(graph.Project) {
		if packages[t.Package()] {
			if file, ok := p.FileOf(t); ok && files[file] {
				classes[file] = append(classes[file], t)
			}
		}
	}
	return classes
}

// groupClasses returns, by package, a function that gives its classes by their files.
func (p *Program) groupClasses() map[string]func() map[*source.File][]graph.Type {
	members := map[string][]graph.Type{}
	for t := range p.Graph.Types(graph.Project) {
		members[t.Package()] = append(members[t.Package()], t)
	}
	packages := map[string]func() map[*source.File][]graph.Type{}
	for name, types := range members {
		packages[name] = sync.OnceValue(func() map[*source.File][]graph.Type {
			classes := map[*source.File][]graph.Type{}
			for _, t := range types {
				if file, ok := p.FileOf(t); ok {
					classes[file] = append(classes[file], t)
				}
			}
			return classes
		})
	}
	return packages
}

func (p *Program) findUncompiled() (all []Uncompiled) {
	suspects := map[*source.File]bool{}
	for _, path := range p.FilesWithErrors() {
		if file, ok := p.Sources.File(path); ok {
			suspects[file] = true
		}
	}
	for t := range p.Graph.TypesWhere(graph.Project, func(c segment.Class) bool { return c.Flags().Has(segment.Broken) }) {
		if file, ok := p.FileOf(t); ok {
			suspects[file] = true
			continue
		}
		for m := range t.Methods() {
			if m.Is(segment.Broken) && !m.Generated() {
				all = append(all, Uncompiled{Node: m.Node()})
			}
		}
	}
	if len(suspects) == 0 {
		return all
	}
	classes := p.classesOf(suspects)
	for _, file := range p.Sources.Files() {
		if !suspects[file] {
			continue
		}
		if parsed, err := p.Sources.Outline(file); err == nil {
			all = append(all, uncompiledIn(file, parsed, classes[file])...)
		}
	}
	return all
}

// MethodsOf returns, for each declaration in a file, the methods of its classes
// that hold its code. A field or an initializer is in each constructor, or in
// the class initializer.
func MethodsOf(parsed *outline.File, classes []graph.Type) map[*outline.Decl][]graph.Method {
	methods := map[*outline.Decl][]graph.Method{}
	for _, t := range classes {
		for m := range t.Methods() {
			if m.Generated() {
				continue
			}
			first, _ := m.Code().Lines()
			if m.Name() != symbol.ClassInitializer {
				if decl := parsed.FindMethod(t.Name(), m.Name(), m.Descriptor(), first); decl != nil {
					methods[decl] = append(methods[decl], m)
				}
			}
			if !strings.HasPrefix(m.Name(), "<") {
				continue
			}
			if class := parsed.FindType(t.Name(), first); class != nil {
				for _, decl := range class.Children {
					if decl.Initializes() && decl.IsStatic() == (m.Name() == symbol.ClassInitializer) {
						methods[decl] = append(methods[decl], m)
					}
				}
			}
		}
	}
	return methods
}

func uncompiledIn(file *source.File, parsed *outline.File, classes []graph.Type) (found []Uncompiled) {
	methods := MethodsOf(parsed, classes)
	for decl := range parsed.All() {
		if decl.IsType() || decl.Body == (outline.Span{}) {
			continue
		}
		for _, m := range methods[decl] {
			if m.Is(segment.Broken) {
				found = append(found, Uncompiled{m.Node(), file, parsed, decl})
			}
		}
		// A local class that is missing is part of the member around it, and a
		// constant needs no code.
		constant := decl.Kind == outline.Field && slices.ContainsFunc(classes, func(t graph.Type) bool {
			return t.Name() == decl.Binary && !t.Is(segment.Broken)
		})
		if len(methods[decl]) == 0 && !decl.IsLocal() && !constant {
			found = append(found, Uncompiled{graph.NameOnly(writtenID(decl)), file, parsed, decl})
		}
	}
	return found
}

// writtenID names the method that decl would be in, with types as written.
func writtenID(decl *outline.Decl) string {
	name := decl.Name
	switch {
	case decl.Initializes() && decl.IsStatic():
		name = symbol.ClassInitializer
	case decl.Initializes():
		name = symbol.Constructor
	}
	return decl.Binary + "#" + name + "(" + strings.Join(decl.ErasedParams(), ",") + ")"
}

// CompileErrorsCode is the code of the note for code that did not compile.
const CompileErrorsCode = "compile-errors"

// CompileErrors returns the note for code that did not compile, if there is any that
// no gap of the build explains.
func (p *Program) CompileErrors() []notice.Note {
	explained := func(file *source.File) bool { return file != nil && len(p.GapsOf(file.Compilation)) > 0 }
	places := slices.DeleteFunc(p.FilesWithErrors(), func(path string) bool {
		file, _ := p.Sources.File(path)
		return explained(file)
	})
	if len(places) == 0 {
		for _, u := range p.Uncompiled() {
			if !explained(u.File) {
				places = append(places, u.Node.ID())
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	return []notice.Note{notice.Notef(CompileErrorsCode,
		`Some code does not compile, so its calls are unknown: %s. Callers found only in its source are marked unverified. See the errors with "jatlas diagnostics", or getDiagnostics.`,
		notice.Some(places))}
}
