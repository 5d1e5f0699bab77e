package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

var entityManagers = []string{
	jpa + "EntityManager", "javax.persistence.EntityManager", "org.hibernate.Session", "org.hibernate.StatelessSession",
	"org.hibernate.classic.Session", "org.springframework.orm.hibernate3.HibernateTemplate",
	"org.springframework.orm.hibernate4.HibernateTemplate", "org.springframework.orm.hibernate5.HibernateTemplate",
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
	if name == "find" && params[0] == javaString && strings.HasSuffix(site.Ref.Owner(), "HibernateTemplate") {
		name = "createQuery"
	}
	switch name {
	case "bulkUpdate", "findByNamedParam", "createQuery", "createSelectionQuery", "createMutationQuery", "createNativeQuery", "createSQLQuery", "createNativeMutationQuery", "createNamedQuery", "getNamedQuery", "findByNamedQuery":
		if params[0] == "java.lang.String" {
			m.eachText(holder, site, 0, func(at origin, text string) {
				switch {
				case strings.Contains(name, "NamedQuery"):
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
