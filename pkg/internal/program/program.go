// Package program is a project at one moment: its model, its sources and its call
// graph. It holds the one resolver of the names that users write, and knows where
// each declaration is. Analyses are functions of a [Program].
//
// Nothing here runs a build or decides when to look again; workspace does.
package program

import (
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program/catalog"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// A Program is immutable and safe for concurrent use.
type Program struct {
	Input
	Sources *source.Index
	// Graph is nil unless the model has a classpath.
	Graph *graph.Snapshot
	// JDK is nil if there is no Graph, or no JDK could be read.
	JDK *index.JDK
	// Gaps are all that is missing or failed, but for CompileErrors. A [Basis] picks
	// those that can alter one answer.
	Gaps []notice.Note
	// Stats describe the load that made the program.
	Stats index.Stats

	*linked
	jdkNames  *catalog.JDKs
	stale     []source.Gap  // prebuilt classes that do not match their sources
	unindexed []notice.Note // libraries and classes that could not be read

	// What is worked out when it is first needed.
	uncompiled   func() []Uncompiled
	compilations func() compilationSet
	doubts       func() []*Doubt
	packages     func() map[string]func() map[*source.File][]graph.Type
}

// An Input is what a program is made from.
type Input struct {
	Tree     *checkout.Tree // nil when there is no project
	Settings config.Settings
	Model    *project.Model
	// Imported is Model as it was before it was compiled. It is nil if no build was read.
	Imported *project.Model
	// JDKHome is "" on a machine with no Java.
	JDKHome string
	// MoreLibraries are added to every classpath. One may end in "*".
	MoreLibraries []string
	// LibrariesOnly leaves the project's own classes out of the graph.
	LibrariesOnly bool
}

// linked is what a graph was made from, and is shared for as long as it is.
type linked struct {
	inputs    []*index.Root
	resources resourceSet
	origins   map[*graph.Root]Origin
}

// An Origin says where one of the graph's roots came from.
type Origin struct {
	*index.Root
	// Entry is the compilation or the library, as the model names it.
	Entry project.Entry
}

// OriginOf returns where a root of the graph came from.
func (p *Program) OriginOf(root *graph.Root) Origin { return p.origins[root] }

// FileOf returns the source file of one of the project's classes.
func (p *Program) FileOf(t graph.Type) (*source.File, bool) {
	if !t.Valid() || t.Origin() != graph.Project {
		return nil, false
	}
	return p.Sources.FileOf(t.Name(), t.Class().SourceFile(), source.Near{Dir: t.Root().Dir, Compilation: p.origins[t.Root()].Entry.Compilation})
}

// Catalog returns the types that the program knows.
func (p *Program) Catalog() (*catalog.Catalog, error) {
	c := &catalog.Catalog{Sources: p.Sources}
	if p.Graph != nil {
		for _, root := range p.Graph.Roots() {
			if origin := p.origins[root]; root.Origin != graph.JDK {
				c.Roots = append(c.Roots, catalog.Root{Root: origin.Root, Library: root.Library, Entry: origin.Entry, Dir: root.Dir})
			}
		}
	}
	if p.JDKHome == "" || p.Graph != nil && p.JDK == nil {
		return c, nil // a gap says so
	}
	var err error
	// Before the import the JDK is a guess, and no reason to fail.
	if c.JDK, err = p.jdkNames.Open(p.JDKHome); err != nil && p.Graph != nil {
		return nil, err
	}
	return c, nil
}
