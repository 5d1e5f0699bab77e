package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springJDBC   = "org.springframework.jdbc.core."
	simpleInsert = springJDBC + "simple.SimpleJdbcInsert"
)

// sqlRunners are the types whose methods take SQL as their first string.
var sqlRunners = []string{
	"java.sql.Connection", "java.sql.Statement", "java.sql.PreparedStatement",
	springJDBC + "JdbcTemplate", springJDBC + "JdbcOperations", springJDBC + "simple.JdbcClient", springJDBC + "PreparedStatementCreatorFactory",
	springJDBC + "namedparam.NamedParameterJdbcTemplate", springJDBC + "namedparam.NamedParameterJdbcOperations",
	"org.springframework.r2dbc.core.DatabaseClient", "org.apache.commons.dbutils.QueryRunner", "org.jdbi.v3.core.Handle",
}

// queryBuilders are the types that make SQL which is not followed.
var queryBuilders = []string{
	"org.jooq.DSLContext", "com.querydsl.jpa.impl.JPAQueryFactory", "com.querydsl.jpa.JPQLQueryFactory", "com.querydsl.jpa.impl.JPAQuery", "com.querydsl.sql.SQLQueryFactory",
	springJDBC + "simple.SimpleJdbcCall", springData + "jdbc.core.JdbcAggregateTemplate", springData + "r2dbc.core.R2dbcEntityTemplate",
}

// calls calls visit with each of the project's calls that names one of the types.
func (p *project) calls(visit func(graph.Method, segment.Site), owners ...string) {
	for _, owner := range owners {
		for holder, site := range p.Mentions(owner) {
			if isCall(site) {
				visit(holder, site)
			}
		}
	}
}

func (db *database) readJDBC() {
	runners := slices.Clone(sqlRunners)
	for _, t := range db.subtypes(springJDBC+"JdbcTemplate", springJDBC+"namedparam.NamedParameterJdbcTemplate") {
		runners = append(runners, t.Name())
	}
	db.calls(func(holder graph.Method, site segment.Site) {
		i := slices.IndexFunc(symbol.Params(site.Ref.Descriptor()), func(param string) bool { return strings.TrimSuffix(param, "[]") == "java.lang.String" })
		runs := hasAnyPrefix(site.Ref.Name(), "prepare", "execute", "addBatch", "query", "update", "batch", "insert", "select", "sql", "createQuery", "createUpdate") ||
			site.Ref.Name() == symbol.Constructor
		if i >= 0 && i <= 1 && runs && !strings.HasPrefix(site.Ref.Descriptor(), "(Lorg/springframework/") {
			db.eachText(holder, site, i, func(at origin, text string) {
				db.runSQL(at, text)
				db.narrowUnknown(site.Ref.Name())
			})
		}
	}, runners...)
	db.calls(func(holder graph.Method, site segment.Site) {
		if hasAnyPrefix(site.Ref.Name(), "execute") {
			a := access{origin: atSite(holder, site.Line)}
			for _, table := range db.insertedTables(holder, site) {
				a.use(tableCalled(table), true, sqltext.All)
			}
			db.accesses = append(db.accesses, a)
		}
	}, simpleInsert, simpleInsert+"Operations")
	db.calls(func(holder graph.Method, site segment.Site) {
		switch name := site.Ref.Name(); {
		case hasAnyPrefix(name, "select", "from", "fetch", "find", "count", "exists", "result"):
			db.runUnknown(atSite(holder, site.Line), false)
		case hasAnyPrefix(name, "insert", "update", "delete", "merge", "truncate", "batch", "save", "execute", "query", "newRecord"):
			db.runUnknown(atSite(holder, site.Line), true)
		}
	}, queryBuilders...)
}

// narrowUnknown drops the writes of the last access's unknown tables, if the method
// that runs it only reads.
func (db *database) narrowUnknown(method string) {
	if a := &db.accesses[len(db.accesses)-1]; hasAnyPrefix(method, "query", "executeQuery", "select") {
		a.Tables = slices.DeleteFunc(slices.Clone(a.Tables), func(t sqltext.Table) bool { return t.Write && t.Name == sqltext.Unknown })
	}
}

// texts returns the strings that the values may be, or hold if they are arrays.
func (db *database) texts(values graph.Values) (texts []string) {
	for _, v := range values {
		items, ok := db.tracer.Items(v)
		if !ok {
			items = []graph.Values{{v}}
		}
		for _, item := range items {
			texts = appendNew(texts, item.Strings()...)
		}
	}
	return texts
}

// eachText calls visit with what an argument may be. Where a helper runs what each of
// its callers passes, the text is the caller's, so that one does not get another's tables.
func (db *database) eachText(holder graph.Method, site segment.Site, argument int, visit func(origin, string)) {
	call := db.tracer.At(holder, site)
	all := db.texts(call.Argument(argument))
	contexts := []graph.Call{call}
	if len(all) > 1 {
		contexts = call.Contexts()
	}
	differ := slices.ContainsFunc(contexts, func(c graph.Call) bool { return len(db.texts(c.Argument(argument))) < len(all) })
	if !differ {
		contexts = []graph.Call{call}
	}
	for _, c := range contexts {
		at := atSite(holder, site.Line)
		if caller := c.Caller(); caller.Valid() {
			at = atSite(caller.Place().Method, caller.Place().Line)
		}
		for _, text := range db.texts(c.Argument(argument)) {
			visit(at, text)
		}
	}
}

// insertedTables returns the names that a SimpleJdbcInsert was given: in the chain
// of calls that made it, or else anywhere in the class that uses it.
func (db *database) insertedTables(holder graph.Method, site segment.Site) (names []string) {
	const longestChain = 20
	naming := func(method string) bool { return method == "withTableName" || method == "setTableName" }
	values := db.tracer.At(holder, site).Receiver()
	for i := 0; i < len(values) && i < longestChain; i++ {
		if call := values[i].Call; naming(call.Symbol().Member) {
			names = appendNew(names, call.Argument(0).Strings()...)
		} else if values[i].Kind == graph.ValueResult {
			values = append(slices.Clip(values), call.Receiver()...)
		}
	}
	if len(names) == 0 {
		db.calls(func(other graph.Method, site segment.Site) {
			if other.Type == holder.Type && naming(site.Ref.Name()) {
				names = appendNew(names, db.tracer.At(other, site).Argument(0).Strings()...)
			}
		}, simpleInsert, simpleInsert+"Operations")
	}
	return orElse(names, graph.Hole)
}

// tableCalled returns the name of a table or a column as a setting spells it.
func tableCalled(name string) string {
	name = strings.ToLower(strings.Trim(name[strings.LastIndexByte(name, '.')+1:], "\"`[]"))
	if strings.Contains(name, graph.Hole) || strings.Contains(name, "{") {
		return sqltext.Unknown
	}
	return name
}
