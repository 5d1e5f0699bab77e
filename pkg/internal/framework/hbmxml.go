package framework

import (
	"cmp"
	"strings"

	"jatlas/pkg/internal/graph"
)

// hibernateStrategies gives the inheritance of each element that maps a class.
var hibernateStrategies = map[string]string{"class": "SINGLE_TABLE", "subclass": "SINGLE_TABLE", "joined-subclass": "JOINED", "union-subclass": "TABLE_PER_CLASS"}

func (f *mappingFiles) hibernateClass(e *element) {
	strategy, isClass := hibernateStrategies[e.name]
	if !isClass {
		return
	}
	t, ok := f.class(e.attribute("name"))
	if !ok {
		return
	}
	for super := range t.Home().Superclasses(t) {
		if own(super) {
			f.listed[super] = true
			f.annotate(super, graph.Method{}, mark("MappedSuperclass"))
		}
	}
	for _, a := range []annotation{mark("Entity", "name", e.attribute("entity-name")), mark("Table", "name", e.attribute("table")), mark("Inheritance", "strategy", strategy)} {
		f.annotate(t, graph.Method{}, a)
	}
	f.hibernateFields(t, e, "")
	f.hibernateSQL(t, e, false)
}

// hibernateFields reads what is inside an element. The table is "" for the class's own.
func (f *mappingFiles) hibernateFields(t graph.Type, parent *element, table string) {
	for _, e := range parent.children {
		marked := marks{}
		add := func(all ...annotation) {
			for _, a := range all {
				marked[a.name] = a
			}
		}
		switch name := e.attribute("name"); {
		case hibernateStrategies[e.name] != "":
			f.hibernateClass(e)
		case e.name == "join":
			f.annotate(t, graph.Method{}, mark("SecondaryTable", "name", e.attribute("table")))
			f.hibernateFields(t, e, e.attribute("table"))
		case e.name == "natural-id", e.name == "properties", e.name == "composite-id" && name == "":
			f.hibernateFields(t, e, table)
		case e.name == "component", e.name == "composite-id":
			add(f.hibernateComponent(t, e))
		case strings.HasSuffix(e.name, "many-to-one"):
			add(f.hibernateRelation("ManyToOne", e, e), mark("JoinColumn", "name", cmp.Or(columnOf(e), name)), mark("Column", "table", table))
		case e.name == "one-to-one":
			add(f.hibernateRelation("OneToOne", e, e))
		case isHibernateCollection(e):
			add(f.hibernateCollection(e)...)
		case strings.Contains(" id property key-property version timestamp ", " "+e.name+" ") && e.attribute("formula") == "" && e.texts("formula") == nil:
			add(mark("Column", "name", columnOf(e), "table", table))
		}
		if len(marked) > 0 {
			f.fields[mappedField{t, e.attribute("name")}] = marked
		}
	}
}

func isHibernateCollection(e *element) bool {
	return strings.Contains(" set bag idbag list map array primitive-array ", " "+e.name+" ")
}

func columnOf(e *element) string {
	for _, child := range e.children {
		if child.name == "column" {
			return child.attribute("name")
		}
	}
	return e.attribute("column")
}

// hibernateComponent gives the columns as overrides, since another use of the class may have others.
func (f *mappingFiles) hibernateComponent(t graph.Type, e *element) annotation {
	name := e.attribute("class")
	for _, super := range t.Ancestors() {
		for _, field := range fields(super) {
			if field.Name() == e.attribute("name") {
				name = cmp.Or(name, fieldType(field).name)
			}
		}
	}
	overrides := mark("AttributeOverrides")
	if class, ok := f.class(name); ok {
		f.listed[class] = true
		f.annotate(class, graph.Method{}, mark("Embeddable"))
		f.hibernateFields(class, e, "")
		for _, part := range e.children {
			override := mark("AttributeOverride", "name", part.attribute("name"))
			override.appendNested("column", mark("Column", "name", columnOf(part)))
			overrides.appendNested("value", override)
		}
	}
	return overrides
}

// hibernateCascades gives JPA's names for Hibernate's. A call of saveOrUpdate counts as a merge.
var hibernateCascades = map[string]string{"save-update": "PERSIST MERGE", "delete": "REMOVE", "all-delete-orphan": "ALL"}

// hibernateRelation takes the element of the field, and the one that names its target.
func (f *mappingFiles) hibernateRelation(kind string, field, target *element) annotation {
	// With no column of its own, a one-to-one cannot be told from null without being loaded.
	eager := field.attribute("lazy") == "false" || field.attribute("fetch") == "join" || field.attribute("outer-join") == "true" ||
		kind == "OneToOne" && field.attribute("constrained") != "true" || field.attribute("lazy") == "" && f.doc.attribute("default-lazy") == "false"
	cascades := cmp.Or(field.attribute("cascade"), f.doc.attribute("default-cascade"))
	a := mark(kind, "targetEntity", f.qualified(target.attribute("class")), "fetch", map[bool]string{true: "EAGER", false: "LAZY"}[eager],
		"orphanRemoval", map[bool]string{true: "true"}[strings.Contains(cascades, "delete-orphan")],
		"mappedBy", map[bool]string{true: Computed}[kind == "OneToMany" && field.attribute("inverse") == "true" || kind == "OneToOne"])
	for _, cascade := range splitList(cascades) {
		for name := range strings.FieldsSeq(cmp.Or(hibernateCascades[cascade], strings.ToUpper(cascade))) {
			a.appendText("cascade", name)
		}
	}
	return a
}

func (f *mappingFiles) hibernateCollection(e *element) []annotation {
	table, key := mark("JoinTable", "name", cmp.Or(e.attribute("table"), e.attribute("name"))), mark("JoinColumn")
	for _, part := range e.children {
		column := mark("JoinColumn", "name", cmp.Or(columnOf(part), "elt"))
		switch part.name {
		case "key":
			key = column
			table.appendNested("joinColumns", key)
		case "one-to-many":
			return []annotation{f.hibernateRelation("OneToMany", e, part), key}
		case "many-to-many":
			table.appendNested("inverseJoinColumns", column)
			return []annotation{f.hibernateRelation("ManyToMany", e, part), table}
		case "element", "composite-element":
			return []annotation{f.hibernateRelation("ElementCollection", e, part), table, mark("Column", "name", column.text("name"))}
		}
	}
	return nil
}
