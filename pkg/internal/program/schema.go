package program

import (
	"iter"
	"os"
	"path"
	"strings"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// maxScriptBytes passes over dumps of a whole database's rows.
const maxScriptBytes = 16 << 20

// A Definition is the lines of a file that define something.
type Definition struct {
	Location
	Text string
}

// DefinedElsewhere finds a table or a column in the checkout's SQL scripts, if no script
// on the classpath defines it. Many projects keep their schema beside the documents.
func (p *Program) DefinedElsewhere(n graph.Node) (Definition, bool) {
	prefix := framework.Prefix(n.ID())
	if prefix != framework.TablePrefix && prefix != framework.ColumnPrefix || p.Tree == nil {
		return Definition{}, false
	}
	if place, _ := p.Graph.Model().PlaceOf(n.ID()); path.Ext(place.Resource) == ".sql" {
		return Definition{}, false
	}
	for definition := range p.Definitions(n) {
		return definition, true
	}
	return Definition{}, false
}

// Definitions yields each place in the checkout's SQL scripts that defines a table or a
// column. A project may have a schema for each database.
func (p *Program) Definitions(n graph.Node) iter.Seq[Definition] {
	name, column, _ := strings.Cut(strings.TrimPrefix(n.ID(), framework.Prefix(n.ID())), ".")
	return func(yield func(Definition) bool) {
		for _, file := range p.Tree.Files() {
			if path.Ext(file.Path) != ".sql" || p.Sources.IsOutput(file.Path) {
				continue
			}
			if info, err := os.Lstat(p.Tree.Abs(file.Path)); err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptBytes {
				continue
			}
			script, _ := os.ReadFile(p.Tree.Abs(file.Path)) // one that cannot be read defines nothing
			at := func(line, last int) Definition {
				lines := strings.SplitAfterN(charset.Skim(script, ""), "\n", last+1)
				text := strings.Join(lines[min(line-1, len(lines)):min(last, len(lines))], "")
				return Definition{Location{File: file.Path, Line: line, Module: p.Sources.ModuleOf(file.Path).Name}, text}
			}
			for _, table := range framework.ReadSchema(script).Tables {
				if table.Name == name && column == "" && table.Creates && !yield(at(table.Line, table.LastLine)) {
					return
				}
				for _, c := range table.Columns {
					if table.Name == name && c.Name == column && !yield(at(c.Line, c.LastLine)) {
						return
					}
				}
			}
		}
	}
}
