// Package sqltext finds the tables and columns in SQL and JPQL, and what a schema
// defines. It knows no one dialect's grammar: it follows the clauses that all share,
// so that it can read dynamic SQL with every branch in place. Names are in lower
// case and without quotes.
package sqltext

import (
	"slices"
	"strings"
)

// Names with a meaning of their own.
const (
	Unknown = "?" // a table or a column that is computed
	All     = "*" // every column
)

// A Statement is what a text reads and writes.
type Statement struct {
	Tables  []Table
	Columns []Column
	Problem *Problem
}

// A Table is one mention of a table, or in JPQL of an entity or an association.
type Table struct {
	Name  string   // the last of Path, or Unknown
	Path  []string // as written: a schema or an alias may come first
	Alias string
	Write bool
	Fetch bool // it follows JPQL's "join fetch"
}

// A Column is one mention of a column.
type Column struct {
	Name string // or Unknown, or All
	Path []string
	// Tables are those that it may belong to: first those of its own query, then those
	// of each query around that.
	Tables   [][]string
	Write    bool
	Selected bool // it starts an item of the outermost select list

	late bool // it is in a clause that may name what is selected
}

// Read finds what a text uses. If it is malformed, an Unknown table is among them.
func Read(text string) Statement {
	tokens, problem := scan(text)
	r := &reader{problem: problem, named: map[string]bool{}}
	for _, statement := range split(tokens, ";") {
		for isOneOf(statement.peek(0), "{", "=", "begin", "explain") || statement.peek(0).kind == value {
			statement.next()
		}
		switch first := statement.peek(0); {
		case first.kind == 0, isOneOf(first, "end", "}", "commit", "rollback", "show", "set", "use", "declare", "pragma", "savepoint", "release", "values", "shutdown", "checkpoint"):
		case first.isComputed(), isOneOf(first, "call", "exec", "execute", "do"):
			r.unknown(false, true)
		case isOneOf(first, "create", "alter", "drop", "comment", "grant", "revoke", "analyze", "optimize", "lock", "unlock", "rename", "vacuum", "refresh"):
			r.definition(statement)
		case first.kind == group || startsQuery(first) || isOneOf(first, "from", "truncate", "replace", "upsert", "if"):
			r.query(statement, nil)
		default:
			r.fail(first.line, "no statement starts with "+first.text)
			r.query(statement, nil)
		}
	}
	if r.problem != nil {
		r.unknown(false, !slices.ContainsFunc(tokens[:min(1, len(tokens))], func(t token) bool { return t.word() == "select" }))
	}
	return r.result()
}

type reader struct {
	scopes  []*scope
	named   map[string]bool // the queries that "with" names
	problem *Problem
}

// A scope is one query. A source with no Name is a subquery.
type scope struct {
	outer   *scope
	sources []*Table
	columns []Column
	aliases []string // of what it selects
	clause  string
	deleted []string // the aliases in "delete a, b from"
}

func (r *reader) fail(line int, cause string) {
	if r.problem == nil {
		r.problem = &Problem{line, cause}
	}
}

func (r *reader) open(outer *scope) *scope {
	s := &scope{outer: outer}
	r.scopes = append(r.scopes, s)
	return s
}

func (r *reader) unknown(writes ...bool) {
	s := r.open(nil)
	for _, write := range writes {
		s.sources = append(s.sources, &Table{Name: Unknown, Write: write})
	}
}

// definition takes a change to a table's shape for a write.
func (r *reader) definition(c cursor) {
	for len(c) > 0 && !isOneOf(c.peek(0), "table", "as") {
		c.next()
	}
	if c.skip("table") {
		c.skip("if", "not", "exists")
		r.tables(&c, r.open(nil), true)
	}
	if i := slices.IndexFunc(c, func(t token) bool { return t.word() == "select" }); i >= 0 {
		r.query(c[i:], nil)
	}
}

func startsQuery(t token) bool {
	return isOneOf(t, "select", "with", "insert", "update", "delete", "merge")
}

func isQuery(g token) bool {
	first := cursor(g.inner).peek(0)
	return startsQuery(first) || first.word() == "from" || first.kind == group && isQuery(first) && (len(g.inner) == 1 || isOneOf(g.inner[1], "union", "intersect", "except"))
}

// query reads the clauses of one statement, or of several in a row.
func (r *reader) query(c cursor, outer *scope) {
	s, target := r.open(outer), (*scope)(nil)
	begin := func(clause string) {
		if s.clause != "" {
			s = r.open(outer)
		}
		s.clause = clause
	}
	for before := (token{}); len(c) > 0; {
		t := c.next()
		switch word, call := t.word(), c.peek(0).kind == group; {
		case word == "with" && r.with(&c, outer):
		case word == "select":
			begin(word)
		case word == "update" && isOneOf(before, "for", "no"):
		case word == "update" && target != nil && isOneOf(before, "key", "do", "then"):
			s, target.clause = target, "set"
		case word == "update":
			begin(word)
			c.skip("low_priority", "ignore", "only", "versioned")
			// Of several tables, those are written whose columns are set.
			r.tables(&c, s, false)
			for _, updated := range s.sources {
				updated.Write = !isOneOf(c.peek(0), ",", "join", "inner", "left", "right")
			}
		case word == "insert" && before.word() == "then" && target != nil:
			s = target
			r.inserted(&c, s)
		case (word == "insert" || word == "merge" || word == "replace" || word == "upsert") && !call && (word == "insert" || s.clause == ""),
			word == "into" && target != nil && s == target:
			begin("insert")
			c.skip("low_priority", "delayed", "high_priority", "ignore", "or", "replace", "abort", "all", "into", "overwrite", "table")
			target = s
			if r.tables(&c, s, true); word != "merge" || !isOneOf(c.peek(0), "using") {
				r.inserted(&c, s)
			}
		case word == "delete" && before.word() != "then", word == "truncate" && s.clause == "":
			begin("delete")
			c.skip("low_priority", "quick", "ignore", "table")
			if i := slices.IndexFunc(c, func(t token) bool { return isOneOf(t, "from", "where") }); i > 0 && c[i].word() == "from" {
				for _, alias := range c[:i] {
					s.deleted = append(s.deleted, strings.TrimSuffix(alias.text, ".*"))
				}
				c = c[i:]
			} else {
				c.skip("from")
				r.tables(&c, s, true)
			}
		case word == "from" && (before.word() != "distinct" || s.clause == "select" && len(s.columns) == 0), word == "join", word == "straight_join" && s.clause != "select",
			word == "using" && (!call || isQuery(c.peek(0))), word == "," && s.clause == "from":
			s.clause = "from"
			r.tables(&c, s, false)
		case word == "," && s.clause == "update":
			r.tables(&c, s, false)
		case isOneOf(t, "use", "force", "ignore") && c.skip("index", "key"):
			c.next()
		case isOneOf(t, "where", "set", "group", "order", "having", "values", "limit", "returning", "window", "when") && (word != "when" || s == target):
			s.clause = word
		default:
			r.operand(s, before, t, c.peek(0), true)
		}
		before = t
	}
}

// with reads the queries that "with" names, and reports whether there were any.
func (r *reader) with(c *cursor, outer *scope) (found bool) {
	for c.skip("recursive"); c.peek(0).kind == name; c.next() {
		rest := (*c)[1:]
		if rest.peek(0).kind == group {
			rest.next()
		}
		if !rest.skip("as") {
			break
		}
		rest.skip("not", "materialized")
		r.named[c.peek(0).text], found = true, true
		r.query(rest.next().inner, outer)
		if *c = rest; c.peek(0).word() != "," {
			break
		}
	}
	return found
}

// tables reads one table with its alias, or the several that dynamic SQL chooses among.
func (r *reader) tables(c *cursor, s *scope, write bool) {
	fetch := c.skip("fetch")
	c.skip("lateral", "only")
	var read []*Table
	for first := c.peek(0); ; {
		t := c.peek(0)
		source := &Table{Path: t.path, Write: write, Fetch: fetch}
		switch {
		case t.kind == group && isQuery(t):
			r.query(t.inner, s)
		case t.kind == group:
			if joins := len(r.scopes); cursor(t.inner).peek(0).word() != "values" {
				r.query(append(cursor{{kind: name, text: "from", path: []string{"from"}}}, t.inner...), s)
				s.sources = append(s.sources, r.scopes[joins].sources...)
			}
		case t.kind == name && c.peek(1).kind == group && !write: // a function
			c.next()
			r.expression(s, c.peek(0).inner)
		case t.kind != name || !t.isIdentifier() && !isOneOf(t, "order", "group", "user", "lock") || t.word() != "" && c.peek(1).word() == "by":
			if t.kind != value && !t.branch {
				r.fail(max(t.line, 1), "a table's name is missing")
			}
			return
		case strings.Contains(t.last(), holeWord):
			source.Name = Unknown
		case !r.named[t.text] && t.text != "dual":
			source.Name = t.last()
		}
		c.next()
		s.sources, read = append(s.sources, source), append(read, source)
		if next := c.peek(0); c.skip("as") || next.isIdentifier() && !next.branch && !next.isComputed() && !isOneOf(next, "value", "key") {
			alias := c.next().text
			for _, source := range read {
				if source.Alias == "" {
					source.Alias = alias
				}
			}
		}
		if next := c.peek(0); !first.branch || !next.branch || !next.isIdentifier() {
			return
		}
	}
}

// inserted reads the columns after an insert's table. With none, all are written.
func (r *reader) inserted(c *cursor, s *scope) {
	list := c.peek(0)
	if list.kind != group || isQuery(list) {
		if list.word() != "set" {
			s.columns = append(s.columns, Column{Name: All, Write: true})
		}
		return
	}
	for _, t := range c.next().inner {
		if t.kind == name {
			s.columns = append(s.columns, columnOf(t, true))
		}
	}
}

func columnOf(t token, write bool) Column {
	if t.isComputed() {
		return Column{Name: Unknown, Write: write}
	}
	return Column{Name: t.last(), Path: t.path, Write: write}
}

func (r *reader) expression(s *scope, c cursor) {
	for before := (token{}); len(c) > 0; {
		t := c.next()
		r.operand(s, before, t, c.peek(0), false)
		before = t
	}
}

// operand takes a token that starts no clause. Top says that it is in no brackets.
func (r *reader) operand(s *scope, before, t, after token, top bool) {
	startsItem := top && (t.branch || isOneOf(before, ",", "select", "distinct", "all", "set", "update"))
	afterValue := !t.branch && (before.kind == value || before.kind == group || before.isIdentifier() && !before.isComputed() || isOneOf(before, "end", "null"))
	switch {
	case t.kind == group && isQuery(t):
		r.query(t.inner, s)
	case t.kind == group:
		r.expression(s, t.inner)
	case t.word() == "*" && s.clause == "select" && startsItem:
		s.columns = append(s.columns, Column{Name: All})
	case t.isComputed() && t.kind == name:
		s.columns = append(s.columns, columnOf(t, s.clause == "set" && startsItem))
	case !t.isIdentifier(), after.kind == group, t.word() == "new", before.kind == sign && strings.HasSuffix(before.text, ":"):
	case before.word() == "as", afterValue:
		s.aliases = append(s.aliases, t.text)
	case after.kind == value && after.text[0] == '\'' && !after.branch, isOneOf(before, "nulls", "duplicate", "fetch", "for", "collate", "lock"), !top && after.word() == "from":
	default:
		column := columnOf(t, s.clause == "set" && startsItem && after.text != "" && after.text[0] == '=')
		column.late = s.clause == "order" || s.clause == "group" || s.clause == "having"
		column.Selected = s.outer == nil && s.clause == "select" && startsItem
		s.columns = append(s.columns, column)
	}
}

func (s *scope) source(qualifier string) []*Table {
	for ; s != nil; s = s.outer {
		found := slices.DeleteFunc(slices.Clone(s.sources), func(t *Table) bool {
			return t.Alias != qualifier && (len(t.Path) == 0 || t.Path[len(t.Path)-1] != qualifier)
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// owners returns the sources that a column may belong to, by query.
func (s *scope) owners(c Column) (levels [][]*Table) {
	switch {
	case len(c.Path) > 1:
		return [][]*Table{s.source(c.Path[len(c.Path)-2])}
	case c.Write:
		return [][]*Table{s.sources[:min(1, len(s.sources))]}
	case c.Name == All || c.Name == Unknown:
		return [][]*Table{s.sources}
	}
	for ; s != nil; s = s.outer {
		levels = append(levels, s.sources)
	}
	return levels
}

func (r *reader) result() Statement {
	result := Statement{Problem: r.problem}
	for _, s := range r.scopes {
		for _, alias := range s.deleted {
			for _, t := range s.source(alias) {
				t.Write = true
			}
		}
		for _, c := range s.columns {
			if len(c.Path) == 1 && !c.Write && slices.Contains(s.aliases, c.Name) && c.late {
				continue
			}
			for _, level := range s.owners(c) {
				var names []string
				for _, t := range level {
					t.Write = t.Write || c.Write
					names = append(names, t.Name)
				}
				c.Tables = append(c.Tables, names)
			}
			result.Columns = append(result.Columns, c)
		}
	}
	for _, s := range r.scopes {
		for _, t := range s.sources {
			if t.Name != "" {
				result.Tables = append(result.Tables, *t)
			}
		}
	}
	return result
}
