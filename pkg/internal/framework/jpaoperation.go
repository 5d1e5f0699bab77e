package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
)

// An operation is what JPA does for one call.
type operation struct {
	*mapping
	access
	done      map[operationStep]bool
	callbacks []graph.Method
	mapped    []string // see mappedSQL
}

type operationStep struct {
	entity *entity
	name   string
}

// operate records what work does, from one origin.
func (m *mapping) operate(at origin, work func(*operation)) {
	o := &operation{mapping: m, access: access{origin: at}, done: map[operationStep]bool{}}
	if work(o); m.guessed {
		o.doubtNames()
	}
	m.accesses = append(m.accesses, o.access)
	for _, text := range o.mapped {
		m.runSQL(at, text)
	}
	for _, callback := range o.callbacks {
		m.links = append(m.links, graph.Link{From: at.node, To: callback.Node(), Kind: graph.Callback, Place: at.place})
	}
}

// doubtNames adds the unknown table for each use of a table or a column that no schema has.
func (o *operation) doubtNames() {
	for _, t := range o.Tables {
		if o.places[TablePrefix+t.Name].Resource == "" {
			o.use(sqltext.Unknown, t.Write)
		}
	}
	for _, c := range o.Columns {
		if o.places[ColumnPrefix+c.Tables[0][0]+"."+c.Name].Resource == "" {
			o.use(sqltext.Unknown, c.Write)
		}
	}
}

// each calls visit with e and its subclasses, unless the step was taken for them. No
// entity stands for one that is not known.
func (o *operation) each(e *entity, step string, visit func(*entity)) {
	if e == nil {
		o.use(sqltext.Unknown, step != "load" && step != "scan")
		return
	}
	for _, member := range e.family() {
		if !o.done[operationStep{member, step}] {
			o.done[operationStep{member, step}] = true
			visit(member)
		}
	}
}

// call adds an entity's methods, and its listeners', that have one of the annotations.
func (o *operation) call(e *entity, events ...string) {
	types := slices.Collect(e.class.Home().Superclasses(e.class))
	for _, t := range types {
		if listeners, ok := o.onType([]graph.Type{t}, jpa+"EntityListeners"); ok {
			for _, listener := range ownAmong(t, listeners.texts("value")) {
				types = append(types, listener.Ancestors()...)
			}
		}
	}
	for _, t := range onlyOwn(types) {
		for _, u := range o.usesIn(t) {
			if u.method.Valid() && slices.Contains(events, strings.TrimPrefix(u.name, jpa)) {
				o.callbacks = appendNew(o.callbacks, u.method)
			}
		}
	}
}

// useColumns adds the row of one object.
func (o *operation) useColumns(e *entity, write bool) {
	for _, table := range e.tables {
		o.use(table, write)
	}
	o.mapped = appendNew(o.mapped, map[bool][]string{false: e.sql.reading, true: e.sql.storing}[write]...)
	method := map[bool]string{false: "convertToEntityAttribute", true: "convertToDatabaseColumn"}[write]
	for _, a := range e.attributes {
		if len(a.columns) > 0 {
			o.use(a.table, write, a.columns...)
		}
		for _, converter := range ownAmong(a.holder, a.converters) {
			o.callbacks = appendNew(o.callbacks, named(members(converter), method)...)
		}
	}
}

// scan reads an entity's tables, and makes no object.
func (o *operation) scan(e *entity) {
	o.each(e, "scan", func(e *entity) {
		o.mapped = appendNew(o.mapped, e.sql.reading...)
		for _, table := range e.tables {
			o.use(table, false)
		}
	})
}

// join reads the tables that lead to an association's target.
func (o *operation) join(a *attribute) {
	o.use(a.joinTable, false, a.joinColumns...)
	o.mapped = appendNew(o.mapped, a.conditions...)
	if a.target != nil {
		o.scan(a.target)
	}
}

func (o *operation) load(e *entity) {
	o.each(e, "load", func(e *entity) {
		o.useColumns(e, false)
		o.call(e, "PostLoad")
		for _, a := range e.attributes {
			if a.eager {
				o.fetch(a)
			}
		}
	})
}

func (o *operation) fetch(a *attribute) {
	if o.join(a); a.target != nil {
		o.load(a.target)
	}
}

// relink writes the rows that hold a collection's members.
func (o *operation) relink(a *attribute) {
	if a.mappedBy == "" {
		o.use(a.joinTable, true, a.joinColumns...)
	}
	if a.keyInTarget != "" && a.target != nil && len(a.target.tables) > 0 {
		o.use(a.target.tables[0], true, a.keyInTarget)
	}
}

// store is a PERSIST or a MERGE. A merge reads the object first, and may insert it.
func (o *operation) store(e *entity, cascade string) {
	if cascade == "MERGE" {
		o.load(e)
	}
	o.each(e, cascade, func(e *entity) {
		o.useColumns(e, true)
		if o.call(e, "PrePersist", "PostPersist"); cascade == "MERGE" {
			o.call(e, "PreUpdate", "PostUpdate")
		}
		for _, a := range e.attributes {
			if o.relink(a); a.cascade(cascade) {
				o.store(a.target, cascade)
			}
			if a.many && cascade == "MERGE" { // to replace its members
				o.fetch(a)
			}
			if a.removesOrphans && cascade == "MERGE" && a.target != nil {
				o.remove(a.target)
			}
		}
	})
}

// erase deletes rows with one statement, which passes over cascades and callbacks.
func (o *operation) erase(e *entity) {
	o.each(e, "erase", func(e *entity) {
		for _, table := range e.tables {
			o.use(table, true)
		}
		for _, a := range e.attributes {
			if a.mappedBy == "" {
				o.use(a.joinTable, true)
			}
		}
	})
}

func (o *operation) remove(e *entity) {
	o.erase(e)
	o.each(e, "remove", func(e *entity) {
		o.call(e, "PreRemove", "PostRemove")
		o.mapped = appendNew(o.mapped, e.sql.removing...)
		for _, a := range e.attributes {
			if o.relink(a); a.cascade("REMOVE") {
				o.fetch(a)
				o.remove(a.target)
			}
		}
	})
}
