// Package catalog finds types by name, and their source text, in a project, its
// libraries and its JDK.
//
// It needs no JVM, no compiled project and no index of the JDK's members, so it
// answers while an import is still running: from the project's outlines, the
// name table of the JDK, and whatever class roots are known by then.
//
// Blind spots: a type that only a compiler or an annotation processor declares
// is found once the project's classes are among the roots. A sources jar is
// taken at its word; nothing checks that it matches its classes.
package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project"
)

// A Catalog is the types that are known at one moment.
type Catalog struct {
	Sources *source.Index
	Roots   []Root // in classpath order
	JDK     *JDK   // nil if there is none
}

// A Root is a folder or jar of the project's classes or of a library's.
type Root struct {
	*index.Root
	// Library names a library in answers.
	Library string
	// Entry is what the build knows of a library.
	Entry project.Entry
	// Dir is the folder of the module whose output the root is.
	Dir string
}

// A Type is one definition of a type.
type Type struct {
	Name   string // binary
	Origin graph.Origin
	// File and Line are the project's source of it, as far as they are known.
	File *source.File
	Line int
	// Root holds its class. It is nil for the JDK's types and for outlined ones.
	Root *Root

	kind  outline.Kind
	class segment.Class
	inJDK *jdkType
	score int
}

// Library names the library or the JDK's module that holds t.
func (t Type) Library() string {
	switch {
	case t.inJDK != nil:
		return cmp.Or(t.inJDK.module, "JDK")
	case t.Origin == graph.Library:
		return t.Root.Library
	}
	return ""
}

// CodeLine returns a line within t's source, or 0. It tells apart the anonymous
// classes that compilers number differently.
func (t Type) CodeLine() int {
	for i := 0; t.Root != nil && i < t.class.NumMethods(); i++ {
		if first, _ := t.class.Method(i).Lines(); first > 0 {
			return first
		}
	}
	return t.Line
}

// internal reports whether t is in a package that the JDK does not export.
func (t Type) internal() bool { return t.inJDK != nil && !t.inJDK.exported }

// OnlyInternal reports whether types has none but the JDK's internal ones. Those
// are no reason to answer before the libraries are known.
func OnlyInternal(types []Type) bool {
	return !slices.ContainsFunc(types, func(t Type) bool { return !t.internal() })
}

// KindOf returns the kind of a compiled type.
func KindOf(flags segment.Flags) outline.Kind {
	switch {
	case flags.Has(segment.AnnotationType):
		return outline.Annotation
	case flags.Has(segment.Interface):
		return outline.Interface
	case flags.Has(segment.Enum) && !flags.Has(segment.Anonymous):
		return outline.Enum
	case flags.Has(segment.Record):
		return outline.Record
	}
	return outline.Class
}

// Kinds returns the kind of each type. That costs a read for each of the JDK's,
// once, so ask only for those that are shown.
func (c *Catalog) Kinds(types []Type) ([]outline.Kind, error) {
	kinds := make([]outline.Kind, len(types))
	reader := jdkReader{jdk: c.JDK}
	defer reader.close()
	for i, t := range types {
		if kinds[i] = t.kind; t.inJDK != nil {
			var err error
			if kinds[i], err = reader.kind(t.inJDK); err != nil {
				return nil, err
			}
		}
	}
	return kinds, nil
}

// Search returns the types that match a pattern: the project's first, and then
// best first. The JDK's internal types are left out unless the pattern is
// qualified or they are all that there is.
func (c *Catalog) Search(pattern string, fuzzy bool) []Type {
	types := c.matching(symbol.NewSearch(pattern, fuzzy).Score)
	if !strings.Contains(pattern, ".") && !OnlyInternal(types) {
		types = slices.DeleteFunc(types, Type.internal)
	}
	flag := func(set bool) int {
		if set {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(types, func(a, b Type) int {
		if order := cmp.Or(flag(a.Origin != graph.Project)-flag(b.Origin != graph.Project), flag(a.internal())-flag(b.internal()), b.score-a.score); order != 0 {
			return order
		}
		return strings.Compare(a.Name, b.Name)
	})
	return types
}

// matching returns the types whose names score, in the order in which they hide
// one another: the project's, the JDK's, and the libraries' by classpath.
func (c *Catalog) matching(score func(binary string) int) []Type {
	var types []Type
	outlined := map[string]bool{}
	for t := range c.Sources.Types() {
		if n := score(t.Name); n > 0 {
			outlined[t.Name] = true
			types = append(types, Type{Name: t.Name, Origin: graph.Project, File: t.File, Line: t.Line, kind: t.Kind, score: n})
		}
	}
	types = c.appendCompiled(types, graph.Project, func(binary string) int {
		if outlined[binary] {
			return 0
		}
		return score(binary)
	})
	if c.JDK != nil {
		for i := range c.JDK.types {
			t := &c.JDK.types[i]
			if n := score(t.name); n > 0 {
				types = append(types, Type{Name: t.name, Origin: graph.JDK, inJDK: t, score: n})
			}
		}
	}
	return c.appendCompiled(types, graph.Library, score)
}

func (c *Catalog) appendCompiled(types []Type, origin graph.Origin, score func(binary string) int) []Type {
	for root, class := range c.classes(origin) {
		n := score(class.Name())
		if n == 0 || !declared(class) {
			continue
		}
		t := Type{Name: class.Name(), Origin: origin, Root: root, kind: KindOf(class.Flags()), class: class, score: n}
		if origin == graph.Project {
			t.File, _ = c.Sources.FileOf(t.Name, class.SourceFile(), source.Near{Dir: root.Dir, Compilation: root.Entry.Compilation})
		}
		types = append(types, t)
	}
	return types
}

func declared(class segment.Class) bool {
	return !class.Flags().Has(segment.Synthetic) && !strings.HasSuffix(class.Name(), "-info")
}

func (c *Catalog) classes(origin graph.Origin) iter.Seq2[*Root, segment.Class] {
	return func(yield func(*Root, segment.Class) bool) {
		for i := range c.Roots {
			root := &c.Roots[i]
			if root.Own != (origin == graph.Project) {
				continue
			}
			for _, unit := range root.Units {
				for n := range unit.NumClasses() {
					if !yield(root, unit.Class(n)) {
						return
					}
				}
			}
		}
	}
}

// Nearest returns up to limit names of types that are like one which matches
// nothing.
func (c *Catalog) Nearest(name string, limit int) []string {
	return symbol.Nearest(strings.ReplaceAll(name, "*", ""), func(yield func(string) bool) {
		for t := range c.Sources.Types() {
			if !yield(t.Name) {
				return
			}
		}
		for i := 0; c.JDK != nil && i < len(c.JDK.types); i++ {
			if t := &c.JDK.types[i]; t.exported && !yield(t.name) {
				return
			}
		}
		for _, origin := range []graph.Origin{graph.Project, graph.Library} {
			for _, class := range c.classes(origin) {
				if declared(class) && !yield(class.Name()) {
					return
				}
			}
		}
	}, limit)
}

// TypeOf returns the catalog's form of a snapshot's type, if it has one.
func (c *Catalog) TypeOf(t graph.Type) (Type, bool) {
	for _, found := range c.Find(t.Name()) {
		if found.Origin == t.Origin() && (found.Root == nil || found.Root.Path == t.Root().Path) {
			return found, true
		}
	}
	return Type{}, false
}

// Find returns the definitions that a type as written is likeliest to mean,
// those that hide others first. A qualified name beats a simple one. Among
// simple ones the project's written come first, and those that it could not use last.
func (c *Catalog) Find(written string) []Type {
	types := c.matching(func(binary string) int { return int(symbol.FitType(written, binary)) })
	rank := func(t Type) int {
		switch fit := symbol.Fit(t.score); {
		case fit >= symbol.Qualified:
			return 10 + t.score
		case t.Origin == graph.Project && (t.File == nil || !t.File.Generated):
			return 6
		case t.Origin == graph.Project:
			return 5
		case t.Name == "java.lang."+written:
			return 4
		case t.internal(), t.Origin == graph.Library && !t.class.Flags().Has(segment.Public):
			return 1
		case fit == symbol.Nested:
			return 2
		}
		return 3
	}
	best := 0
	for _, t := range types {
		best = max(best, rank(t))
	}
	return slices.DeleteFunc(types, func(t Type) bool { return rank(t) < best })
}
