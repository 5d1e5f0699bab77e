package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
)

// runNamed records a named query, and reports whether there is one of that name.
func (m *mapping) runNamed(at origin, name string) (found bool) {
	queries := slices.Clip(m.files.queries)
	for _, t := range onlyOwn(m.mayBear(jpa+"NamedQuery", jpa+"NamedQueries", jpa+"NamedNativeQuery", jpa+"NamedNativeQueries")) {
		for _, u := range m.usesIn(t) {
			queries = append(queries, u.annotation)
		}
	}
	for _, query := range queries {
		switch {
		case name == "" || query.text("name") != name || query.text("query") == "":
			continue
		case query.name == jpa+"NamedQuery":
			m.runJPQL(at, query.text("query"))
		default:
			m.runSQL(at, query.text("query"))
		}
		found = true
	}
	return found
}

func (m *mapping) entityCalled(name string) *entity {
	for _, e := range m.entities {
		if strings.EqualFold(e.name, name) || strings.EqualFold(e.class.Name(), name) {
			return e
		}
	}
	return nil
}

// runJPQL records a query over entities as the tables behind them.
func (m *mapping) runJPQL(at origin, text string) {
	query := readSQL(text)
	verb := strings.ToLower(append(strings.Fields(text), "")[0])
	m.operate(at, func(o *operation) {
		o.text, o.Problem = shown(text), query.Problem
		aliases := map[string]*entity{}
		var roots []*entity
		for _, t := range query.Tables {
			e := m.entityCalled(strings.Join(t.Path, "."))
			switch {
			case e == nil && len(t.Path) > 1 && aliases[t.Path[0]] != nil:
				if a := o.follow(aliases[t.Path[0]], t.Path[1:], false); a != nil {
					if e = a.target; t.Fetch {
						o.fetch(a)
					}
					o.join(a)
				}
			case e == nil:
				o.use(sqltext.Unknown, t.Write)
			case t.Write && verb == "delete":
				o.erase(e)
			case t.Write:
				o.use(append(slices.Clip(e.tables), "")[0], true)
			case verb == "from" && len(roots) == 0:
				o.load(e)
			default:
				o.scan(e)
			}
			if e != nil && t.Write { // A restriction holds for bulk statements too.
				o.mapped = appendNew(o.mapped, e.sql.reading...)
			}
			if e != nil {
				aliases[t.Alias], roots = e, append(roots, e)
			}
		}
		for _, c := range query.Columns {
			if len(c.Path) == 0 {
				continue
			}
			e, path := aliases[c.Path[0]], c.Path[1:]
			if i := slices.IndexFunc(roots, func(root *entity) bool { return root.attribute(c.Path[0]) != nil }); e == nil && i >= 0 {
				e, path = roots[i], c.Path
			}
			switch a := o.follow(e, path, c.Write); {
			case e != nil && len(path) == 0 && c.Selected:
				o.load(e)
			case a != nil && c.Selected:
				o.fetch(a)
			}
		}
	})
}

// follow uses the columns and the joins along a path of attributes, and returns its last.
func (o *operation) follow(e *entity, path []string, write bool) (a *attribute) {
	for i, name := range path {
		if e == nil {
			return nil
		}
		if a = e.attribute(name); a == nil {
			return nil
		}
		if embeds := a.target == nil && i < len(path)-1; embeds {
			continue
		}
		for _, column := range a.columns {
			o.Columns = append(o.Columns, sqltext.Column{Name: column, Tables: [][]string{{a.table}}, Write: write})
		}
		// The key of a to-one is at hand with no join.
		if rest := path[i+1:]; len(a.columns) > 0 && len(rest) == 1 && strings.EqualFold(rest[0], "id") {
			return nil
		} else if len(rest) > 0 || len(a.columns) == 0 {
			o.join(a)
		}
		e = a.target
	}
	return a
}
