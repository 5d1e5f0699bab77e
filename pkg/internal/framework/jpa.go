package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

var entityManagers = []string{
	jpa + "EntityManager", "javax.persistence.EntityManager", "org.hibernate.Session", "org.hibernate.StatelessSession",
	"org.springframework.orm.hibernate5.HibernateTemplate",
}

func (db *database) readJPA() {
	m := db.newMapping()
	m.readRepositories()
	db.calls(m.readManagerCall, entityManagers...)
	if len(m.entities) > 0 {
		m.readCriteria()
		m.readLazyLoads()
		m.readArguments()
		m.readResponses()
		m.readTransactions()
	}
}

// An operation is what JPA does for one call.
type operation struct {
	*mapping
	access
	done      map[operationStep]bool
	callbacks []graph.Method
}

type operationStep struct {
	entity *entity
	name   string
}

// operate records what work does, from one origin.
func (m *mapping) operate(at origin, work func(*operation)) {
	o := &operation{mapping: m, access: access{origin: at}, done: map[operationStep]bool{}}
	work(o)
	m.accesses = append(m.accesses, o.access)
	for _, callback := range o.callbacks {
		m.links = append(m.links, graph.Link{From: at.node, To: callback.Node(), Kind: graph.Callback, Place: at.place})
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
		for _, table := range e.tables {
			o.use(table, false)
		}
	})
}

// join reads the tables that lead to an association's target.
func (o *operation) join(a *attribute) {
	o.use(a.joinTable, false, a.joinColumns...)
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
		for _, a := range e.attributes {
			if o.relink(a); a.cascade("REMOVE") {
				o.fetch(a)
				o.remove(a.target)
			}
		}
	})
}

// entitiesOf returns the entities that the values may be, or be the classes of. It
// has nil for one that is not known.
func (m *mapping) entitiesOf(from graph.Type, values graph.Values) (found []*entity) {
	const mostValues = 100
	for i := 0; i < len(values); i++ {
		v := values[i]
		call := v.Call.Symbol()
		// The manager returns an object of its argument's class.
		if v.Kind == graph.ValueResult && slices.Contains(entityManagers, call.Class) && slices.Contains([]string{"merge", "find", "getReference", "get"}, call.Member) && len(values) < mostValues {
			values = slices.Concat(values, v.Call.Argument(0))
			continue
		}
		t, _ := from.Home().Type(v.Text)
		below := slices.DeleteFunc(slices.Clone(m.entities), func(e *entity) bool { return !t.Valid() || !own(t) || !e.class.Extends(t.Name()) })
		if e := m.byClass[t]; e != nil || len(below) == 0 {
			below = []*entity{e}
		}
		found = appendNew(found, below...)
	}
	return found
}

func (m *mapping) readManagerCall(holder graph.Method, site segment.Site) {
	name, params := site.Ref.Name(), append(symbol.Params(site.Ref.Descriptor()), "")
	var work func(*operation, *entity)
	switch name {
	case "createQuery", "createSelectionQuery", "createMutationQuery", "createNativeQuery", "createSQLQuery", "createNativeMutationQuery", "createNamedQuery", "getNamedQuery":
		if params[0] == "java.lang.String" {
			m.eachText(holder, site, 0, func(at origin, text string) {
				switch {
				case strings.Contains(name, "Named"):
					if !m.runNamed(at, text) {
						m.runUnknown(at, false, true)
					}
				case strings.Contains(name, "Native") || strings.Contains(name, "SQL"):
					m.runSQL(at, text)
				default:
					m.runJPQL(at, text)
				}
			})
		}
	case "createStoredProcedureQuery", "createNamedStoredProcedureQuery":
		m.runUnknown(atSite(holder, site.Line), false, true)
	case "find", "get", "load", "getReference", "refresh", "byId", "createCriteria", "loadAll":
		work = (*operation).load
	case "persist", "save", "insert":
		work = func(o *operation, e *entity) { o.store(e, "PERSIST") }
	case "merge", "update", "saveOrUpdate":
		work = func(o *operation, e *entity) { o.store(e, "MERGE") }
	case "remove", "delete":
		work = (*operation).remove
	}
	if work != nil {
		m.operateOnArgument(holder, site, work)
	}
}

func (m *mapping) operateOnArgument(holder graph.Method, site segment.Site, work func(*operation, *entity)) {
	m.operate(atSite(holder, site.Line), func(o *operation) {
		for _, e := range m.entitiesOf(holder.Type, m.tracer.At(holder, site).Argument(0)) {
			work(o, e)
		}
	})
}

// readCriteria follows the Criteria API as far as the classes and associations that it names.
func (m *mapping) readCriteria() {
	for _, name := range []string{"from", "createCriteriaUpdate", "createCriteriaDelete", "join", "fetch"} {
		for holder, site := range m.Callsites(name) {
			owner := standard(site.Ref.Owner())
			switch {
			case !strings.HasPrefix(owner, jpa+"criteria.") || name == "from" && !strings.HasSuffix(strings.ToLower(owner), "query"):
			case name == "from":
				m.operateOnArgument(holder, site, (*operation).load)
			case name == "join" || name == "fetch":
				m.operate(atSite(holder, site.Line), func(o *operation) {
					for _, v := range m.tracer.At(holder, site).Argument(0) {
						o.joinNamed(v)
					}
				})
			default:
				m.operateOnArgument(holder, site, (*operation).erase)
			}
		}
	}
}

// joinNamed joins every association that a string, or a field of the metamodel, may name.
func (o *operation) joinNamed(v graph.Value) {
	name, found := v.Text, false
	if v.Kind == graph.ValueFilled && !v.Slot.Method.Valid() {
		name = v.Slot.Field.Name()
	}
	for _, e := range o.entities {
		if a := e.attribute(name); a != nil && (a.target != nil || a.joinTable != "") {
			o.join(a)
			found = true
		}
	}
	if !found {
		o.scan(nil)
	}
}

// readLazyLoads links the code that reads a lazy association's field to what that loads.
func (m *mapping) readLazyLoads() {
	done := map[*attribute]bool{}
	for _, e := range m.entities {
		for _, a := range e.attributes {
			if done[a] || a.eager || a.target == nil && a.joinTable == "" {
				continue
			}
			done[a] = true
			readers := map[graph.Method]bool{}
			for holder, site := range m.Callsites(a.name) {
				if site.Op == segment.OpGetField && holder.Name() != symbol.Constructor && !readers[holder] && isA(holder.Type, site.Ref.Owner(), a.holder.Name()) {
					readers[holder] = true
					m.operate(atSite(holder, site.Line), func(o *operation) { o.fetch(a) })
				}
			}
		}
	}
}

// readResponses links a route that returns entities to the lazy associations that writing
// them as JSON loads. Spring Boot keeps the session open for that, unless it is told not to.
func (m *mapping) readResponses() {
	app, done := applicationOf(m.Snapshot), map[graph.Method]bool{}
	for _, route := range m.model.EntryPoints() {
		if route.Kind != KindHTTP || done[route.Method] {
			continue
		}
		done[route.Method] = true
		var written []*entity
		for _, t := range ownAmong(route.Class, signatureOf(route.Method).result.classes(nil)) {
			if e := m.byClass[t]; e != nil {
				written = appendNew(written, e.family()...)
			}
		}
		if len(written) == 0 {
			continue
		}
		if open, _ := app.fill(route.Class, "${spring.jpa.open-in-view:true}"); !slices.Contains(open, "true") {
			continue
		}
		m.operate(origin{route.Method.Node(), graph.Place{Method: route.Method}}, func(o *operation) {
			for i := 0; i < len(written); i++ {
				for _, a := range written[i].attributes {
					if a.serialized && !a.eager {
						o.fetch(a)
					}
					if a.serialized && a.target != nil {
						written = appendNew(written, a.target.family()...)
					}
				}
			}
		})
	}
}

// readTransactions finds the changes that are written with no call of save: those that
// a transaction makes to entities, when it also loads them.
func (m *mapping) readTransactions() {
	loaded := map[graph.Method][]sqltext.Table{}
	for _, a := range m.accesses {
		if a.node.Method.Valid() {
			loaded[a.node.Method] = append(loaded[a.node.Method], a.Tables...)
		}
	}
	fields := map[string][]*entity{} // by the name of an attribute
	for _, e := range m.entities {
		for _, a := range e.attributes {
			fields[a.name] = appendNew(fields[a.name], e)
		}
	}
	for _, method := range m.transactions() {
		code := codeBehind(method)
		m.operate(origin{method.Node(), graph.Place{Method: method}}, func(o *operation) {
			read := m.tablesLoadedBy(code, loaded)
			for _, holder := range code {
				for _, change := range changesIn(holder) {
					for _, e := range fields[change.Member] {
						if len(e.tables) > 0 && read[e.tables[0]] && e.class.Extends(change.Class) {
							o.change(e, e.attribute(change.Member))
						}
					}
				}
			}
		})
	}
}

func (m *mapping) tablesLoadedBy(code []graph.Method, loaded map[graph.Method][]sqltext.Table) map[string]bool {
	read := map[string]bool{}
	for _, holder := range code {
		tables := loaded[holder]
		for site := range holder.Code().Sites() {
			if t, ok := holder.Type.Home().Type(site.Ref.Owner()); ok && isCall(site) && m.stored[t] != nil && hasAnyPrefix(site.Ref.Name(), loadingPrefixes...) {
				probe := &operation{mapping: m, done: map[operationStep]bool{}}
				for _, e := range m.stored[t] {
					probe.load(e)
				}
				tables = slices.Concat(tables, probe.Tables)
			}
		}
		for _, table := range tables {
			read[table.Name] = read[table.Name] || !table.Write
		}
	}
	return read
}

func (o *operation) change(e *entity, a *attribute) {
	if len(a.columns) > 0 {
		o.use(a.table, true, a.columns...)
		o.call(e, "PreUpdate", "PostUpdate")
	}
	if o.relink(a); a.cascade("PERSIST") {
		o.store(a.target, "PERSIST")
	}
	if a.removesOrphans && a.target != nil {
		o.remove(a.target)
	}
}

// changesIn returns the fields that a method assigns, and, if it changes any
// collection, the collections that it reads from a field or a getter.
func changesIn(m graph.Method) (fields []graph.Symbol) {
	if m.Name() == symbol.Constructor {
		return nil
	}
	var collections []graph.Symbol
	changesCollection := false
	for site := range m.Code().Sites() {
		field := graph.Symbol{Class: site.Ref.Owner(), Member: site.Ref.Name()}
		property, getter := strings.CutPrefix(field.Member, "get")
		switch {
		case site.Op == segment.OpPutField:
			fields = append(fields, field)
		case site.Op == segment.OpGetField && strings.HasPrefix(site.Ref.Descriptor(), "Ljava/util/"):
			collections = append(collections, field)
		case getter && property != "" && strings.HasPrefix(site.Ref.Descriptor(), "()Ljava/util/"):
			field.Member = strings.ToLower(property[:1]) + property[1:]
			collections = append(collections, field)
		case strings.HasPrefix(field.Class, "java.util.") && hasAnyPrefix(field.Member, "add", "remove", "clear", "put", "retainAll"):
			changesCollection = true
		}
	}
	if changesCollection {
		return append(fields, collections...)
	}
	return fields
}

// transactions returns the methods that run in a transaction that may write.
func (p *project) transactions() (methods []graph.Method) {
	names := []string{"org.springframework.transaction.annotation.Transactional", "jakarta.transaction.Transactional"}
	for _, t := range classesUnder(p.bearers(append(names, "jakarta.ejb.Stateless")...)) {
		hierarchy := springOrder(t)
		class, whole := p.onType(hierarchy, append(names, "jakarta.ejb.Stateless")...)
		marked := map[graph.Method]use{}
		for u, m := range p.inherited(t, hierarchy, names...) {
			if _, nearer := marked[m]; !nearer {
				marked[m] = u
			}
		}
		for _, m := range members(t) {
			u, ok := marked[m]
			if !ok {
				u, ok = class, whole && m.Name() != symbol.Constructor
			}
			if ok && u.text("readOnly") != "true" && !m.Is(segment.Abstract|segment.Private|segment.Static) {
				methods = appendNew(methods, m)
			}
		}
	}
	p.calls(func(holder graph.Method, site segment.Site) {
		if hasAnyPrefix(site.Ref.Name(), "execute", "commit") {
			methods = appendNew(methods, holder)
		}
	}, "org.springframework.transaction.support.TransactionTemplate", jpa+"EntityTransaction", "javax.persistence.EntityTransaction")
	return methods
}
