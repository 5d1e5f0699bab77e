package framework

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

const (
	jpa        = "jakarta.persistence."
	jpaEntity  = jpa + "Entity"
	relational = springData + "relational.core.mapping."
)

// transientFlag is the bit that means varargs on a method.
const transientFlag = segment.Varargs

// An entity is a class whose objects are rows.
type entity struct {
	class      graph.Type
	name       string   // in JPQL
	tables     []string // that hold one of its objects: its own, then its parents' and secondary ones
	attributes []*attribute
	children   []*entity
	sql        mappedSQL
}

// An attribute is a persistent field.
type attribute struct {
	name       string
	holder     graph.Type // that declares it
	table      string
	columns    []string
	converters []string

	// These are of an association, or of a collection of values.
	targetClass    string
	target         *entity
	many, eager    bool
	cascades       []string
	mappedBy       string
	joinTable      string
	joinColumns    []string
	keyInTarget    string   // the column of a one-to-many that has no other side
	conditions     []string // statements that stand for the SQL on its entity's associations
	removesOrphans bool
	serialized     bool // Jackson writes it
}

func (a *attribute) cascade(operation string) bool {
	return a.target != nil && (slices.Contains(a.cascades, "ALL") || slices.Contains(a.cascades, operation) || operation == "REMOVE" && a.removesOrphans)
}

func (e *entity) attribute(name string) *attribute {
	for _, member := range e.family() {
		if i := slices.IndexFunc(member.attributes, func(a *attribute) bool { return strings.EqualFold(a.name, name) }); i >= 0 {
			return member.attributes[i]
		}
	}
	return nil
}

// family returns e and its subclasses.
func (e *entity) family() []*entity {
	all := []*entity{e}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].children...)
	}
	return all
}

// A mapping is the project's entities.
type mapping struct {
	*database
	files     *mappingFiles
	snakeCase bool
	// guessed is set if the project has a naming strategy of its own.
	guessed  bool
	entities []*entity
	byClass  map[graph.Type]*entity
	building map[graph.Type]bool
	stored   map[graph.Type][]*entity // by repository, and by each of its interfaces in the project
}

func (db *database) newMapping() *mapping {
	m := &mapping{database: db, byClass: map[graph.Type]*entity{}, building: map[graph.Type]bool{}, stored: map[graph.Type][]*entity{}}
	m.files, m.guessed = db.readMappingFiles(), len(db.namingStrategies()) > 0
	// Spring Boot sets a naming strategy. JPA's own keeps names as they are.
	m.snakeCase = len(db.Named("org.springframework.boot.SpringApplication")) > 0 ||
		len(db.bearers("org.springframework.boot.autoconfigure.SpringBootApplication")) > 0
	db.resources(func(root *graph.Root, _ string, data []byte) {
		for line := range bytes.Lines(data) {
			if setting, _, _ := bytes.Cut(line, []byte("#")); !root.Test && bytes.Contains(setting, []byte("PhysicalNamingStrategyStandardImpl")) {
				m.snakeCase = false
			}
		}
	}, ".properties", ".yml", ".yaml")
	for _, t := range db.bearers(jpaEntity) {
		m.entityOf(t)
	}
	for _, e := range m.entities {
		for _, a := range e.attributes {
			if t, ok := e.class.Home().Type(a.targetClass); ok {
				a.target = m.byClass[t]
			}
		}
	}
	for _, e := range m.entities {
		for _, a := range e.attributes {
			m.completeJoin(a)
		}
		m.declare(e)
		m.readMappedSQL(e)
	}
	return m
}

// namingStrategies returns the project's own, which may make any name out of an entity's.
func (p *project) namingStrategies() []graph.Type {
	const naming = "org.hibernate.boot.model.naming."
	return keep(p.subtypes(naming+"PhysicalNamingStrategy", naming+"ImplicitNamingStrategy", "org.hibernate.cfg.NamingStrategy", relational+"NamingStrategy"),
		func(t graph.Type) bool { return concrete(t) && !t.Root().Test })
}

// NamingNotes names the cause for which an entity's tables may be other than those listed.
func NamingNotes(s *graph.Snapshot) (notes []notice.Note) {
	for _, t := range newProject(s).namingStrategies() {
		notes = appendNew(notes, notice.Notef("naming-strategy", "%s names the tables and columns of entities, and is not run. "+
			"So an entity that no schema script confirms may be in any table.", simpleName(t)))
	}
	return notes
}

// declare places what no schema defines at the entity.
func (m *mapping) declare(e *entity) {
	for _, table := range e.tables {
		m.define(table, "", graph.Place{Type: e.class})
	}
	m.database.stored = append(m.database.stored, e.attributes...)
	for _, a := range e.attributes {
		for _, column := range a.columns {
			m.define(a.table, column, graph.Place{Type: a.holder})
		}
		if a.joinTable != "" && a.mappedBy == "" {
			for _, column := range append([]string{""}, a.joinColumns...) {
				m.define(a.joinTable, column, graph.Place{Type: a.holder})
			}
		}
	}
}

// physical returns the name in the database. A schema that has the name as it is
// written outweighs the strategy, which may be set out of sight.
func (m *mapping) physical(name string) string {
	plain, snake := tableCalled(name), tableCalled(snakeCase(name, false))
	_, hasPlain := m.places[TablePrefix+plain]
	_, hasSnake := m.places[TablePrefix+snake]
	if hasSnake && !hasPlain || m.snakeCase && hasSnake == hasPlain {
		return snake
	}
	return plain
}

// snakeCase puts "_" between words. Hibernate sees a word only where a capital stands
// between two small letters; with everyCapital, each capital starts one.
func snakeCase(name string, everyCapital bool) string {
	letters := []rune(name)
	small := func(i int) bool {
		return i < len(letters) && (unicode.IsLower(letters[i]) || unicode.IsDigit(letters[i]))
	}
	var b strings.Builder
	for i, letter := range letters {
		if i > 0 && unicode.IsUpper(letter) && (everyCapital || small(i-1) && small(i+1)) {
			b.WriteByte('_')
		}
		b.WriteRune(unicode.ToLower(letter))
	}
	return b.String()
}

// marks are the annotations of a field and of its getter, by name.
type marks map[string]annotation

func (m marks) first(names ...string) (annotation, bool) {
	for _, name := range names {
		if a, ok := m[name]; ok {
			return a, true
		}
	}
	return annotation{}, false
}

// nested returns the annotations that are an attribute's value.
func (a annotation) nested(attribute string) (all []annotation) {
	value := a.values[attribute]
	for _, item := range append([]segment.Element{value}, value.Array...) {
		if item.Annotation != nil {
			all = append(all, annotation{standard(item.Annotation.Type), item.Annotation.Elements})
		}
	}
	return all
}

// eachField calls visit with the fields of t that may be stored.
func eachField(t graph.Type, visit func(segment.Field, marks)) {
	getters := map[string][]segment.Annotation{}
	for m := range t.Methods() {
		if isGetter(m) && !m.Generated() {
			getters[strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(m.Name(), "get"), "is"))] = m.Code().Annotations()
		}
	}
	for i := range t.Class().NumFields() {
		field, found := t.Class().Field(i), marks{}
		for _, a := range slices.Concat(getters[strings.ToLower(field.Name())], field.Annotations()) {
			found[standard(a.Type)] = annotation{standard(a.Type), a.Elements}
		}
		_, transient := found.first(jpa+"Transient", springData+"annotation.Transient", hibernateMarks+"Formula")
		if !transient && !field.Flags().Has(segment.Static|segment.Synthetic|transientFlag) {
			visit(field, found)
		}
	}
}

func (m *mapping) entityOf(t graph.Type) *entity {
	if e, ok := m.byClass[t]; ok {
		return e
	}
	marked, _ := m.onType([]graph.Type{t}, jpaEntity)
	table, _ := m.onType([]graph.Type{t}, jpa+"Table")
	e := &entity{class: t, name: cmp.Or(marked.text("name"), symbol.SimpleName(t.Name()))}
	m.byClass[t], m.entities = e, append(m.entities, e)
	e.tables = []string{m.physical(cmp.Or(table.text("name"), e.name))}

	supers := slices.Collect(t.Home().Superclasses(t))
	inheritance, _ := m.onType(supers, jpa+"Inheritance")
	perClass := inheritance.text("strategy") == "TABLE_PER_CLASS"
	if i := slices.IndexFunc(supers[1:], func(super graph.Type) bool { return m.has(super, jpaEntity) }); i >= 0 {
		parent := m.entityOf(supers[i+1])
		parent.children = append(parent.children, e)
		if !perClass {
			e.attributes, supers = slices.Clone(parent.attributes), supers[:i+1]
			if inheritance.text("strategy") != "JOINED" {
				e.tables = nil
			}
			e.tables = append(e.tables, parent.tables...)
		}
	}
	if perClass && !concrete(t) {
		e.tables = nil
		return e
	}
	var overrides []annotation
	for _, u := range m.usesIn(t) {
		switch u.name {
		case jpa + "SecondaryTable":
			e.tables = append(e.tables, m.physical(u.text("name")))
		case jpa + "AttributeOverride":
			overrides = append(overrides, u.annotation)
		}
	}
	for _, super := range slices.Backward(supers) {
		if m.has(super, jpaEntity, jpa+"MappedSuperclass") {
			e.attributes = append(e.attributes, m.attributesOf(e, super, overrides)...)
		}
	}
	return e
}

// attributesOf reads the fields that one class gives an entity. Those of an embedded
// class follow the field that embeds them.
func (m *mapping) attributesOf(e *entity, t graph.Type, overrides []annotation) (all []*attribute) {
	if m.building[t] {
		return nil
	}
	m.building[t] = true
	defer delete(m.building, t)
	eachField(t, func(field segment.Field, marked marks) {
		marked, stored := m.files.marksOf(e.class, t, field.Name(), marked)
		if !stored {
			return
		}
		held, column := fieldType(field), marked[jpa+"Column"]
		for _, override := range overrides {
			if override.text("name") == field.Name() {
				column = append(override.nested("column"), column)[0]
			}
		}
		a := &attribute{name: field.Name(), holder: t, table: e.tables[0], converters: marked[jpa+"Convert"].texts("converter")}
		if table := column.text("table"); table != "" {
			a.table = m.physical(table)
		}
		all = append(all, a)
		class, known := t.Home().Type(held.name)
		if relation, ok := marked.first(jpa+"ManyToOne", jpa+"OneToOne", jpa+"OneToMany", jpa+"ManyToMany", jpa+"ElementCollection"); ok {
			m.relate(e, a, relation, marked, held)
		} else if known && m.has(class, jpa+"Embeddable") {
			inner := m.attributesOf(e, class, append(marked[jpa+"AttributeOverrides"].nested("value"), marked[jpa+"AttributeOverride"]))
			for _, part := range inner {
				a.columns = append(a.columns, part.columns...)
			}
			all = append(all, inner...)
		} else {
			a.columns = []string{m.physical(cmp.Or(column.text("name"), a.name))}
		}
	})
	return all
}

func (m *mapping) relate(e *entity, a *attribute, relation annotation, marked marks, held generic) {
	a.many = !strings.HasSuffix(relation.name, "ToOne")
	a.eager = cmp.Or(relation.text("fetch"), map[bool]string{false: "EAGER"}[a.many]) == "EAGER"
	a.cascades, a.mappedBy, a.removesOrphans = relation.texts("cascade"), relation.text("mappedBy"), relation.text("orphanRemoval") == "true"
	a.cascades = append(a.cascades, marked["org.hibernate.annotations.Cascade"].texts("value")...)
	a.targetClass = cmp.Or(relation.text("targetEntity"), elementOf(held).name)
	const jackson = "com.fasterxml.jackson.annotation."
	_, ignored := marked.first(jackson+"JsonIgnore", jackson+"JsonBackReference")
	a.serialized = !ignored && slices.ContainsFunc(members(a.holder), func(m graph.Method) bool {
		return isGetter(m) && m.Is(segment.Public) && strings.EqualFold(m.Name(), "get"+a.name)
	})
	join, joined := marked[jpa+"JoinColumn"]
	table, hasTable := marked.first(jpa+"JoinTable", jpa+"CollectionTable")
	for _, column := range slices.Concat(table.nested("joinColumns"), table.nested("inverseJoinColumns")) {
		a.joinColumns = append(a.joinColumns, m.physical(column.text("name")))
	}
	switch {
	case a.mappedBy != "":
	case relation.name == jpa+"ElementCollection":
		a.joinTable = m.physical(cmp.Or(table.text("name"), e.name+"_"+a.name))
		a.joinColumns = append(orElse(a.joinColumns, m.physical(e.name+"_id")), m.physical(cmp.Or(marked[jpa+"Column"].text("name"), a.name)))
	case hasTable || a.many && !joined:
		a.joinTable = m.physical(table.text("name"))
		if len(a.joinColumns) == 0 {
			a.joinColumns = []string{m.physical(e.name + "_id"), m.physical(a.name + "_id")}
		}
		if a.joinTable == "" {
			a.joinTable = unnamedJoin
		}
	case a.many:
		a.keyInTarget = m.physical(cmp.Or(join.text("name"), a.name+"_id"))
	default:
		a.columns = []string{m.physical(cmp.Or(join.text("name"), a.name+"_id"))}
	}
}

// unnamedJoin stands for a join table's name until the target's table is known.
const unnamedJoin = "_"

// completeJoin names a join table: Spring Boot after the field, JPA after the target.
// The other side of a many-to-many gets the same.
func (m *mapping) completeJoin(a *attribute) {
	switch {
	case a.target == nil || len(a.target.tables) == 0:
	case a.joinTable == unnamedJoin && m.snakeCase:
		a.joinTable = m.physical(a.table + "_" + a.name)
	case a.joinTable == unnamedJoin:
		a.joinTable = a.table + "_" + a.target.tables[0]
	case a.mappedBy != "":
		if other := a.target.attribute(a.mappedBy); other != nil && other.mappedBy == "" {
			m.completeJoin(other)
			a.joinTable, a.joinColumns = other.joinTable, other.joinColumns
		}
	}
	if a.joinTable == unnamedJoin {
		a.joinTable = Computed
	}
}

// aggregateOf returns the entity for a class that Spring Data JDBC or R2DBC stores. What
// it holds of the project's other classes is loaded and saved with it.
func (m *mapping) aggregateOf(t graph.Type) *entity {
	if e, ok := m.byClass[t]; ok {
		return e
	}
	table, _ := m.onType([]graph.Type{t}, relational+"Table")
	e := &entity{class: t, name: symbol.SimpleName(t.Name())}
	e.tables = []string{tableCalled(cmp.Or(table.text("value", "name"), snakeCase(e.name, false)))}
	m.byClass[t], m.entities = e, append(m.entities, e)
	for super := range t.Home().Superclasses(t) {
		if !own(super) {
			break
		}
		eachField(super, func(field segment.Field, marked marks) {
			a, held := &attribute{name: field.Name(), holder: super, table: e.tables[0]}, fieldType(field)
			class, ok := t.Home().Type(elementOf(held).name)
			if _, mapped := marked[relational+"MappedCollection"]; ok && own(class) && !class.Is(segment.Enum) && (mapped || m.has(class, relational+"Table") || len(held.args) > 0 && strings.HasPrefix(held.name, "java.")) {
				a.target, a.eager, a.cascades = m.aggregateOf(class), true, []string{"ALL"}
			} else {
				a.columns = []string{tableCalled(cmp.Or(marked[relational+"Column"].text("value"), snakeCase(a.name, false)))}
			}
			e.attributes = append(e.attributes, a)
		})
	}
	m.declare(e)
	return e
}
