package framework

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"jatlas/pkg/internal/charset"
	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

const changeLog = "databaseChangeLog"

// changeLogFiles are those that may be Liquibase's, beside XML. Most JSON is data, and often large.
var changeLogFiles = []segment.WatchedResource{{Pattern: "*.yml"}, {Pattern: "*.yaml"}, {Pattern: "*[cC]hange*.json"},
	{Pattern: "db/*.json"}, {Pattern: "db/*/*.json"}, {Pattern: "db/*/*/*.json"}, {Pattern: "liquibase/*.json"}, {Pattern: "liquibase/*/*.json"}}

// readChangeLogs finds the tables, columns and views that Liquibase defines.
func (db *database) readChangeLogs() {
	documents := slices.Collect(db.documents(changeLog))
	db.resources(func(root *graph.Root, path string, data []byte) {
		if !bytes.Contains(data, []byte(changeLog)) {
			return
		}
		tops, _ := parseYAML(charset.Skim(data, "")) // Liquibase too reads JSON as YAML.
		for _, top := range tops {
			documents = append(documents, document{element: asElement("", top), root: root, path: path})
		}
	}, ".yml", ".yaml", ".json")
	for _, doc := range documents {
		for _, e := range doc.all() {
			for _, table := range definedBy(e) {
				db.defineTable(table, graph.Place{Root: doc.root, Resource: doc.path})
			}
		}
	}
}

// asElement gives a change in YAML the form that it has in XML, where a list has no element of its own.
func asElement(name string, node *yaml.Node) *element {
	e := &element{name: name, line: node.Line, lastLine: node.Line}
	if node.Kind != yaml.MappingNode {
		return e
	}
	for pair := range slices.Chunk(node.Content, 2) {
		switch key, value := pair[0], pair[1]; value.Kind {
		case yaml.ScalarNode:
			e.attributes = append(e.attributes, xml.Attr{Name: xml.Name{Local: key.Value}, Value: value.Value})
			e.lastLine = value.Line + strings.Count(value.Value, "\n")
		case yaml.SequenceNode:
			for _, item := range value.Content {
				e.children = append(e.children, asElement("", item).children...)
			}
		default:
			e.children = append(e.children, asElement(key.Value, value))
			e.children[len(e.children)-1].line = key.Line
		}
	}
	for _, child := range e.children {
		e.lastLine = max(e.lastLine, child.lastLine)
	}
	return e
}

// definedBy returns what one change defines.
func definedBy(e *element) []sqltext.Definition {
	at := func(e *element, name string) sqltext.Definition {
		return sqltext.Definition{Name: strings.ToLower(e.attribute(name)), Line: e.line, LastLine: e.lastLine, Creates: true}
	}
	table := at(e, "tableName")
	table.Creates = e.name == "createTable"
	switch e.name {
	case "createTable", "addColumn":
		for _, column := range keep(e.children, func(e *element) bool { return e.name == "column" }) {
			table.Columns = append(table.Columns, at(column, "name"))
		}
	case "renameColumn":
		table.Columns = append(table.Columns, at(e, "newColumnName"))
	case "renameTable":
		table = at(e, "newTableName")
	case "createView", "sql":
		script := cmp.Or(e.attribute("selectQuery"), e.attribute("sql"), string(e.text))
		if e.name == "createView" && e.attribute("fullDefinition") != "true" {
			script = "create view " + e.attribute("viewName") + " as " + script
		}
		tables := slices.Clone(ReadSchema([]byte(script)).Tables)
		for i, one := range tables {
			tables[i].Line, tables[i].LastLine, tables[i].Columns = e.line, e.lastLine, nil
			for _, column := range one.Columns {
				tables[i].Columns = append(tables[i].Columns, sqltext.Definition{Name: column.Name, Line: e.line, LastLine: e.lastLine})
			}
		}
		return tables
	default:
		return nil
	}
	return []sqltext.Definition{table}
}
