package framework

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

var tableSupport = support{describe: (*description).tables, resources: append([]segment.WatchedResource{
	{Pattern: "*.sql"}, {Pattern: "application*.properties"},
}, changeLogFiles...)}

// tables links statements, repositories and code to the tables and columns that they
// use. None of that is worked out until a walk comes near it.
func (d *description) tables() {
	s, model := d.Snapshot, d.model
	found := sync.OnceValue(func() *database {
		db := &database{project: newProject(s), model: model, tracer: s.Tracer(), places: map[string]graph.Place{}, columns: map[string][]string{},
			defined: map[string]bool{}, exported: map[string]bool{}}
		db.readSchemas()
		db.readStatements()
		db.readMyBatisPlus()
		db.readJPA()
		db.readJDBC()
		db.link()
		return db
	})
	d.app.database = found
	inCode := sync.OnceValue(func() bool { return newProject(s).usesTablesInCode() })
	d.model.DeferNames(func() map[string]graph.Place { return found().places }, TablePrefix, ColumnPrefix)
	d.model.DeferLinksToNames(func(n graph.Node) bool {
		if t := n.Type(); t.Valid() {
			return own(t) && inCode()
		}
		return hasAnyPrefix(n.ID(), SQLPrefix, TablePrefix, ColumnPrefix)
	}, func() []graph.Link { return found().links })
}

// usesTablesInCode reports whether a method, and not only a statement, may be linked to a table.
func (p *project) usesTablesInCode() bool {
	if len(p.repositoriesOfTables())+len(p.plusTypes())+len(onlyOwn(p.mayBear(jpaEntity))) > 0 {
		return true
	}
	for _, owner := range slices.Concat(sqlRunners, queryBuilders, entityManagers, []string{simpleInsert, simpleInsert + "Operations"}) {
		for range p.Mentions(owner) {
			return true
		}
	}
	return false
}

// A database is what one snapshot's code does with tables.
type database struct {
	*project
	model  *graph.Model
	tracer *graph.Tracer

	accesses []access
	columns  map[string][]string // those that are known, by table
	defined  map[string]bool     // the tables whose columns a schema or an entity lists
	exported map[string]bool     // those that a library's routes may use
	places   map[string]graph.Place
	links    []graph.Link
	stored   []*attribute // the fields of all entities
}

// An origin is where links start.
type origin struct {
	node  graph.Node
	place graph.Place
}

func atSite(holder graph.Method, line int) origin {
	return origin{holder.Node(), graph.Place{Line: line}}
}

// An access is one statement, or what a framework does in place of one.
type access struct {
	origin
	text string
	sqltext.Statement
}

func (a *access) use(table string, write bool, columns ...string) {
	if table == "" {
		return
	}
	a.Tables = append(a.Tables, sqltext.Table{Name: table, Write: write})
	for _, column := range columns {
		a.Columns = append(a.Columns, sqltext.Column{Name: column, Tables: [][]string{{table}}, Write: write})
	}
}

var statementsRead memory[sqltext.Statement]

func readSQL(text string) sqltext.Statement {
	return statementsRead.recall([]byte(text), func() sqltext.Statement { return sqltext.Read(text) })
}

// shown returns a statement on one line, with "${?}" for what is computed.
func shown(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		// On one line, a comment would take the rest of the statement with it.
		if code, _, ok := strings.Cut(line, "--"); ok && strings.Count(code, "'")%2 == 0 {
			line = code
		}
		lines = append(lines, strings.Fields(strings.ReplaceAll(line, sqltext.Branch, " "))...)
	}
	return strings.ReplaceAll(strings.Join(lines, " "), sqltext.Hole, "${?}")
}

// runSQL records that a text is run.
func (db *database) runSQL(at origin, text string) {
	db.accesses = append(db.accesses, access{at, shown(text), readSQL(text)})
}

// runUnknown records a use of tables that cannot be told.
func (db *database) runUnknown(at origin, writes ...bool) {
	a := access{origin: at}
	for _, write := range writes {
		a.use(sqltext.Unknown, write)
	}
	db.accesses = append(db.accesses, a)
}

// name returns the node for an ID. The first place given for it stands.
func (db *database) name(id string, place graph.Place) graph.Node {
	if _, known := db.places[id]; !known {
		db.places[id] = place
	}
	return graph.NameOnly(id)
}

func (db *database) define(table, column string, place graph.Place) {
	if column == "" {
		db.name(TablePrefix+table, place)
		return
	}
	db.name(ColumnPrefix+table+"."+column, place)
	db.defined[table], db.columns[table] = true, appendNew(db.columns[table], column)
}

// link turns the accesses into links. A table that nothing defines is placed at its
// first use, and has the columns that statements name.
func (db *database) link() {
	for _, a := range db.accesses {
		for _, c := range a.Columns {
			if len(c.Tables) > 0 && len(c.Tables[0]) == 1 && c.Name != sqltext.All && c.Name != sqltext.Unknown {
				if table := c.Tables[0][0]; !db.defined[table] || c.Write || len(c.Path) > 1 || len(c.Tables) == 1 {
					db.columns[table] = appendNew(db.columns[table], c.Name)
				}
			}
		}
	}
	type key struct {
		id    string
		write bool
	}
	seen := map[key]bool{}
	for _, a := range db.accesses {
		clear(seen)
		written := a.place
		if !a.node.Method.Valid() {
			written = db.model.Places[a.node.ID()]
		} else if !written.Type.Valid() {
			written.Method = a.node.Method
		}
		add := func(id string, write bool) {
			if seen[key{id, write}] {
				return
			}
			seen[key{id, write}] = true
			link := graph.Link{From: a.node, To: db.name(id, written), Kind: Reads, Place: a.place, Text: a.text}
			if write {
				link.Kind = Writes
			}
			if a.Problem != nil && id == TablePrefix+Computed {
				link.Problem = "its SQL is malformed (" + a.Problem.Cause + ")"
			}
			db.links = append(db.links, link)
		}
		for _, t := range a.Tables {
			add(TablePrefix+t.Name, t.Write)
		}
		for _, c := range a.Columns {
			for _, column := range db.columnsMeant(c) {
				add(ColumnPrefix+column, c.Write)
			}
		}
	}
}

// columnsMeant returns what a mention may be, as "table.column".
func (db *database) columnsMeant(c sqltext.Column) (found []string) {
	var unlisted []string
	for _, tables := range c.Tables {
		for _, table := range tables {
			switch known := db.columns[table]; {
			case table == "" || table == sqltext.Unknown:
			case c.Name == sqltext.All:
				for _, column := range known {
					found = append(found, table+"."+column)
				}
			case c.Name == sqltext.Unknown || slices.Contains(known, c.Name):
				found = append(found, table+"."+c.Name)
			case !db.defined[table]:
				unlisted = append(unlisted, table+"."+Computed)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return unlisted
}

// resources calls visit with the project's resources whose names end in one of the
// suffixes, the product's before the tests'.
func (p *project) resources(visit func(root *graph.Root, path string, data []byte), suffixes ...string) {
	for _, test := range []bool{false, true} {
		for _, root := range p.Roots() {
			if root.Origin != graph.Project || root.Test != test {
				continue
			}
			files := map[string][]byte{}
			for _, unit := range root.Units {
				for path, data := range unit.Resources() {
					if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(path, suffix) }) {
						files[path] = data
					}
				}
			}
			for _, path := range slices.SortedFunc(maps.Keys(files), compareNumbered) {
				visit(root, path, files[path])
			}
		}
	}
}

// compareNumbered orders names as migrations are run: V2 before V10.
func compareNumbered(a, b string) int {
	pad := func(name string) string {
		var out strings.Builder
		for name != "" {
			digits := len(name) - len(strings.TrimLeft(name, "0123456789"))
			if digits > 0 {
				out.WriteString(strings.Repeat("0", max(0, 20-digits)))
			}
			out.WriteString(name[:max(digits, 1)])
			name = name[max(digits, 1):]
		}
		return out.String()
	}
	return cmp.Or(strings.Compare(pad(a), pad(b)), strings.Compare(a, b))
}

// codeBehind returns m and the project's methods that it may call, as far as the
// hierarchy tells. It stands in for a walk, which links cannot use.
func codeBehind(m graph.Method) []graph.Method {
	const most = 500
	methods, seen := []graph.Method{m}, map[graph.Method]bool{m: true}
	add := func(_ graph.Type, callee graph.Method) {
		if !seen[callee] && own(callee.Type) && len(methods) < most {
			seen[callee], methods = true, append(methods, callee)
		}
	}
	for i := 0; i < len(methods); i++ {
		for site := range methods[i].Code().Sites() {
			switch callee, ok := calledAt(methods[i], site); {
			case !ok || !own(callee.Type) || seen[callee]:
			case callee.Is(segment.Abstract):
				implementations(callee, add)
			default:
				add(callee.Type, callee)
			}
		}
	}
	return methods
}

func isCall(site segment.Site) bool {
	return site.Op != segment.OpDynamic && strings.HasPrefix(site.Ref.Descriptor(), "(")
}

// calledAt returns the method that a site resolves to.
func calledAt(holder graph.Method, site segment.Site) (graph.Method, bool) {
	if !isCall(site) {
		return graph.Method{}, false
	}
	owner, ok := holder.Type.Home().Type(site.Ref.Owner())
	if !ok {
		return graph.Method{}, false
	}
	return holder.Type.Home().Resolve(owner, site.Ref.Name(), site.Ref.Descriptor())
}

// ClassesBehind returns the JDK's classes that a framework uses, out of sight, to do what an edge says.
func ClassesBehind(edge graph.Edge) []string {
	if from := edge.From.Method; Prefix(edge.To.ID()) == TablePrefix && (!from.Valid() || from.Is(segment.Abstract)) {
		return []string{"java.sql.Connection", "java.sql.PreparedStatement", "javax.sql.DataSource"}
	}
	return nil
}
