package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

const hibernateMarks = "org.hibernate.annotations."

// mappedSQL holds the statements that an entity's mapping spells out, by when Hibernate runs them.
type mappedSQL struct{ reading, joining, storing, removing []string }

// readMappedSQL takes those of an entity's class, its superclasses and their members.
func (m *mapping) readMappedSQL(e *entity) {
	onMember := func(all []segment.Annotation) {
		for _, a := range all {
			e.addSQL(annotation{a.Type, a.Elements}, true)
		}
	}
	for _, t := range onlyOwn(slices.Collect(e.class.Home().Superclasses(e.class))) {
		for _, u := range m.usesIn(t) {
			e.addSQL(u.annotation, u.method.Valid())
		}
		for _, field := range fields(t) {
			onMember(field.Annotations())
		}
	}
	for _, a := range e.attributes {
		if a.target != nil || a.joinTable != "" {
			a.conditions = appendNew(a.conditions, e.sql.joining...)
		}
	}
}

func (e *entity) addSQL(a annotation, onMember bool) {
	name, ok := strings.CutPrefix(a.name, hibernateMarks)
	if !ok {
		return
	}
	for _, repeated := range a.nested("value") {
		e.addSQL(repeated, onMember)
	}
	text := cmp.Or(a.text("sql"), a.text("clause"), a.text("condition"), a.text("defaultCondition"), a.text("value"))
	if text == "" {
		return
	}
	switch name {
	case "Subselect", "SQLSelect":
		e.sql.reading = append(e.sql.reading, text)
		if onMember {
			e.sql.joining = append(e.sql.joining, text)
		}
	case "SQLInsert", "SQLUpdate":
		e.sql.storing = append(e.sql.storing, text)
	case "SQLDelete", "SQLDeleteAll":
		e.sql.removing = append(e.sql.removing, text)
		if onMember { // Storing a collection takes members out of it.
			e.sql.storing = append(e.sql.storing, text)
		}
	case "Formula", "JoinFormula", "DiscriminatorFormula", "Where", "SQLRestriction", "Filter", "FilterDef", "WhereJoinTable", "SQLJoinTableRestriction", "FilterJoinTable":
		text = "select (" + strings.ReplaceAll(text, "{alias}.", "") + ")"
		if strings.Contains(name, "JoinTable") || onMember && !strings.HasSuffix(name, "Formula") {
			e.sql.joining = append(e.sql.joining, text) // Its bare columns are another table's.
		} else if len(e.tables) > 0 {
			e.sql.reading = append(e.sql.reading, text+" from "+strings.Join(e.tables, ", "))
		}
	}
}

// hibernateStatements gives the annotation for each element or attribute of .hbm.xml that holds SQL.
var hibernateStatements = map[string]string{"formula": "Formula", "subselect": "Subselect", "where": "Where", "condition": "Where", "filter": "Where",
	"sql-insert": "SQLInsert", "sql-update": "SQLUpdate", "sql-delete": "SQLDelete", "sql-delete-all": "SQLDelete"}

// hibernateSQL annotates a class with the SQL in an element and below it.
func (f *mappingFiles) hibernateSQL(t graph.Type, e *element, inCollection bool) {
	inCollection = inCollection || isHibernateCollection(e)
	add := func(name, text string) {
		kinds := strings.Fields(hibernateStatements[name])
		switch {
		case inCollection && (name == "formula" || slices.Contains(kinds, "Where")):
			kinds = []string{"WhereJoinTable"}
		case inCollection && slices.Contains(kinds, "SQLDelete"):
			kinds = append(kinds, "SQLUpdate")
		}
		for _, kind := range kinds {
			f.annotate(t, graph.Method{}, annotation{hibernateMarks + kind, mark("", "value", strings.TrimSpace(text)).values})
		}
	}
	add(e.name, string(e.text))
	for _, attribute := range e.attributes {
		add(attribute.Name.Local, attribute.Value)
	}
	for _, child := range e.children {
		if hibernateStrategies[child.name] == "" {
			f.hibernateSQL(t, child, inCollection)
		}
	}
}
