package framework

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	mybatisPlus = "com.baomidou.mybatisplus."
	plusMapper  = mybatisPlus + "core.mapper.BaseMapper"
)

// plusBases are the types whose last type argument is the class of a table's rows.
var plusBases = []string{
	plusMapper, mybatisPlus + "extension.service.IService", mybatisPlus + "extension.service.impl.ServiceImpl",
	mybatisPlus + "extension.repository.IRepository", mybatisPlus + "extension.repository.CrudRepository", mybatisPlus + "extension.activerecord.Model",
}

func (p *project) plusTypes() []graph.Type { return p.subtypes(plusBases...) }

// readMyBatisPlus reads the statements that MyBatis-Plus makes for its mappers and services.
func (db *database) readMyBatisPlus() {
	mappers := db.subtypes(plusMapper)
	services := slices.DeleteFunc(db.plusTypes(), func(t graph.Type) bool { return slices.Contains(mappers, t) })
	if len(mappers)+len(services) == 0 {
		return
	}
	prefix, setting := "", regexp.MustCompile(`(?m)^[^#\n]*table-?[pP]refix\s*[:=]\s*["']?(\w+)`)
	db.resources(func(_ *graph.Root, _ string, data []byte) {
		if match := setting.FindSubmatch(data); match != nil {
			prefix = cmp.Or(prefix, string(match[1]))
		}
	}, ".properties", ".yml", ".yaml")
	run := func(at origin, t graph.Type, name string) {
		a := access{origin: at}
		for _, class := range rowClasses(t) {
			table, columns := db.plusTable(class, prefix)
			if hasAnyPrefix(name, "select", "list", "page", "count", "exists", "getById", "getOpt", "getOne", "getMap", "getObj", "query", "lambdaQuery") || strings.Contains(name, "OrUpdate") {
				a.use(table, false, columns...)
			}
			if hasAnyPrefix(name, "insert", "save", "update", "lambdaUpdate") {
				a.use(table, true, columns...)
			} else if hasAnyPrefix(name, "delete", "remove") {
				a.use(table, true)
			}
		}
		db.accesses = append(db.accesses, a)
	}
	db.eachInheritedCall(mappers, true, run)
	db.eachInheritedCall(services, false, run)
}

// rowClasses returns the classes that t and its subtypes store, or one that is not valid.
func rowClasses(t graph.Type) (classes []graph.Type) {
	if t.Valid() {
		for _, sub := range t.Descendants() {
			for _, base := range plusBases {
				arguments := append([]generic{{}}, typeArguments(sub, base)...)
				if class, ok := sub.Home().Type(arguments[len(arguments)-1].name); ok && class.Origin() != graph.JDK && concrete(class) {
					classes = appendNew(classes, class)
				}
			}
		}
	}
	if len(classes) == 0 {
		return []graph.Type{{}}
	}
	return classes
}

func (db *database) plusTable(class graph.Type, prefix string) (table string, columns []string) {
	if !class.Valid() {
		return sqltext.Unknown, nil
	}
	supers := onlyOwn(slices.Collect(class.Home().Superclasses(class)))
	marked, _ := db.onType(supers, mybatisPlus+"annotation.TableName")
	if marked.text("value") != "" && marked.text("keepGlobalPrefix") != "true" {
		prefix = ""
	}
	table = tableCalled(prefix + cmp.Or(marked.text("value"), snakeCase(symbol.SimpleName(class.Name()), true)))
	db.define(table, "", graph.Place{Type: class})
	for _, super := range supers {
		eachField(super, func(field segment.Field, marked marks) {
			if a, _ := marked.first(mybatisPlus+"annotation.TableField", mybatisPlus+"annotation.TableId"); a.text("exist") != "false" {
				columns = append(columns, tableCalled(cmp.Or(a.text("value"), snakeCase(field.Name(), true))))
				db.define(table, columns[len(columns)-1], graph.Place{Type: super})
			}
		})
	}
	return table, columns
}
