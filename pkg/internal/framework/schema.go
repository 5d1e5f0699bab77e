package framework

import (
	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
)

// A Schema is what one SQL script defines.
type Schema struct {
	Tables  []sqltext.Definition
	Problem *sqltext.Problem
}

var schemasRead memory[Schema]

// ReadSchema reads a schema or a migration. The result must not be changed.
func ReadSchema(script []byte) Schema {
	return schemasRead.recall(script, func() Schema {
		tables, problem := sqltext.Definitions(charset.Skim(script, ""))
		return Schema{tables, problem}
	})
}

// SchemaNotes names the SQL scripts among the project's resources that are malformed.
func SchemaNotes(s *graph.Snapshot) (notes []notice.Note) {
	newProject(s).resources(func(_ *graph.Root, path string, data []byte) {
		if problem := ReadSchema(data).Problem; problem != nil {
			notes = appendNew(notes, notice.Notef("unreadable-sql", "%s:%d: %s, so what the script defines after that may be missing. Correct it.", path, problem.Line, problem.Cause))
		}
	}, ".sql")
	return notes
}

// readSchemas finds where tables and columns are defined: in SQL scripts, as Flyway
// has them, and in Liquibase's change logs.
func (db *database) readSchemas() {
	db.resources(func(root *graph.Root, path string, data []byte) {
		for _, table := range ReadSchema(data).Tables {
			db.defineTable(table, graph.Place{Root: root, Resource: path})
		}
	}, ".sql")
	db.readChangeLogs()
}

func (db *database) defineTable(table sqltext.Definition, file graph.Place) {
	at := func(d sqltext.Definition) graph.Place {
		file.Line, file.LastLine = d.Line, d.LastLine
		return file
	}
	_, known := db.places[TablePrefix+table.Name]
	if table.Creates {
		db.define(table.Name, "", at(table))
	}
	for _, column := range table.Columns {
		db.define(table.Name, column.Name, at(column))
	}
	if !known && len(table.Reads) > 0 {
		view := access{origin: origin{graph.NameOnly(TablePrefix + table.Name), at(table)}}
		for _, base := range table.Reads {
			view.use(base, false)
		}
		db.accesses = append(db.accesses, view)
	}
}
