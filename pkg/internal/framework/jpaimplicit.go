package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/framework/sqltext"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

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
	o.mapped = appendNew(o.mapped, e.sql.storing...)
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
