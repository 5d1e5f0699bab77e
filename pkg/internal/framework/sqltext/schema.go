package sqltext

import "slices"

// A Definition is a table or a view that a script creates, or adds columns to.
type Definition struct {
	Name           string
	Line, LastLine int
	Creates        bool
	Columns        []Definition
	Reads          []string // the tables behind a view
}

// Definitions returns what a schema or a migration defines, in order, as far as it can be read.
func Definitions(script string) (all []Definition, problem *Problem) {
	tokens, problem := scan(script)
	for _, c := range split(tokens, ";") {
		d := Definition{Line: c[0].line, LastLine: c[len(c)-1].lastLine, Creates: c[0].word() == "create"}
		if !c.skip("create", "alter") {
			continue
		}
		c.skip("or", "replace", "global", "local", "temporary", "temp", "unlogged", "cached", "memory", "materialized", "virtual")
		view := c.skip("view")
		if !view && !c.skip("table") {
			continue
		}
		if c.skip("if", "not", "exists", "only"); c.peek(0).kind != name || c.peek(0).isComputed() {
			continue
		}
		d.Name = c.next().last()
		switch {
		case view:
			r := &reader{named: map[string]bool{}}
			r.definition(c)
			for _, t := range r.result().Tables {
				d.Reads = append(d.Reads, t.Name)
			}
		case d.Creates:
			d.Columns = columnsIn(c.peek(0).inner)
		default:
			d.alter(c)
		}
		all = append(all, d)
	}
	return all, problem
}

func (d *Definition) alter(changes cursor) {
	for _, c := range split(changes, ",") {
		to := slices.IndexFunc(c, func(t token) bool { return t.word() == "to" })
		switch verb := c.next().word(); {
		case verb == "add":
			if c.skip("column", "if", "not", "exists"); c.peek(0).kind == group {
				c = c.peek(0).inner
			}
			d.Columns = append(d.Columns, columnsIn(c)...)
		case verb == "change":
			c.skip("column")
			c.next()
			d.Columns = append(d.Columns, columnsIn(c)...)
		case verb == "rename" && to == 1 && c.peek(1).kind == name:
			d.Name, d.Creates = c.peek(1).last(), true
		case verb == "rename" && to > 1 && !isOneOf(c.peek(0), "constraint", "index", "key"):
			d.Columns = append(d.Columns, columnsIn(c[to:])...)
		}
	}
}

func columnsIn(list []token) (columns []Definition) {
	for _, item := range split(list, ",") {
		if t := item[0]; t.kind == name && !isOneOf(t, "primary", "foreign", "unique", "key", "index", "constraint", "check", "fulltext", "spatial", "like", "exclude") {
			columns = append(columns, Definition{Name: t.last(), Line: t.line, LastLine: item[len(item)-1].lastLine})
		}
	}
	return columns
}
