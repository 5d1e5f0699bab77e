package framework

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// loadingPrefixes start the names of a repository's methods that return entities.
var loadingPrefixes = []string{"find", "read", "get", "query", "search", "stream"}

// classStoredBy returns the class of a repository's objects.
func (p *project) classStoredBy(repository graph.Type) (graph.Type, bool) {
	definition, _ := p.onType([]graph.Type{repository}, springData+"repository.RepositoryDefinition")
	name := definition.text("domainClass")
	for _, base := range repositoryBases() {
		if arguments := typeArguments(repository, base); len(arguments) > 0 {
			name = cmp.Or(name, arguments[0].name)
		}
	}
	return repository.Home().Type(name)
}

// repositoriesOfTables leaves out the repositories of documents and other stores.
func (p *project) repositoriesOfTables() []graph.Type {
	return slices.DeleteFunc(p.repositories(), func(repository graph.Type) bool {
		ofOtherStore := func(name string) bool {
			return strings.HasPrefix(name, springData) && !hasAnyPrefix(name[len(springData):], "repository.", "querydsl.", "jpa.", "jdbc.", "r2dbc.", "relational.", "annotation.", "envers.")
		}
		ancestors, names := repository.Home().Ancestors(repository)
		for _, t := range ancestors {
			names = append(names, t.Name())
		}
		if class, ok := p.classStoredBy(repository); ok {
			for _, a := range class.Class().Annotations() {
				names = append(names, a.Type)
			}
		}
		return slices.ContainsFunc(names, ofOtherStore)
	})
}

func (m *mapping) readRepositories() {
	repositories := m.repositoriesOfTables()
	for _, repository := range repositories {
		class, ok := m.classStoredBy(repository)
		e := m.byClass[class]
		if e == nil && ok && own(class) && concrete(class) && (m.has(class, relational+"Table") || len(m.Named(relational+"Table")) > 0) {
			e = m.aggregateOf(class)
		}
		if e != nil {
			for _, t := range onlyOwn(repository.Ancestors()) {
				m.stored[t] = appendNew(m.stored[t], e)
			}
		}
	}
	for _, repository := range repositories {
		for _, q := range m.queriesIn(repository) {
			m.runDeclared(origin{graph.NameOnly(q.id), graph.Place{Method: q.method}}, repository, q.use)
		}
		for _, method := range members(repository) {
			if resolved, _ := repository.Home().Resolve(repository, method.Name(), method.Descriptor()); resolved == method && method.Is(segment.Abstract) {
				m.readRepositoryMethod(repository, method)
			}
		}
		m.linkThroughInterfaces(repository, repositories)
		m.export(repository)
	}
	m.eachInheritedCall(repositories, true, func(at origin, repository graph.Type, name string) { m.runDerived(at, repository, name, nil) })
}

// linkThroughInterfaces leads calls of a plain interface to the repository that extends it.
func (m *mapping) linkThroughInterfaces(repository graph.Type, repositories []graph.Type) {
	for _, super := range onlyOwn(repository.Ancestors()) {
		if slices.Contains(repositories, super) || len(m.ownTypes(super.Name()+"Impl")) > 0 {
			continue
		}
		m.calls(func(holder graph.Method, site segment.Site) {
			method, ok := repository.Home().Resolve(repository, site.Ref.Name(), site.Ref.Descriptor())
			if ok && own(method.Type) && holder.Type.Home().Holds(repository) {
				to := m.model.Member(repository, method.Unbridged())
				m.links = append(m.links, graph.Link{From: holder.Node(), To: to, Kind: graph.Dispatch, Place: graph.Place{Line: site.Line}})
			}
		}, super.Name())
	}
}

// readRepositoryMethod does as Spring Data does: it takes a hand-written method, or else
// a declared query, a named one, or what the name says.
func (m *mapping) readRepositoryMethod(repository graph.Type, method graph.Method) {
	at := origin{m.model.Member(repository, method), graph.Place{Method: method}}
	for _, super := range onlyOwn(repository.Ancestors()) {
		for _, class := range m.ownTypes(super.Name() + "Impl") {
			if written, ok := class.Home().Resolve(class, method.Name(), method.Descriptor()); ok && !written.Is(segment.Abstract) {
				if super != method.Type || !class.Extends(super.Name()) { // else dispatch finds it
					m.links = append(m.links, graph.Link{From: at.node, To: written.Node(), Kind: graph.Dispatch, Place: at.place})
				}
				return
			}
		}
	}
	var graphPaths []string
	declared := false
	for _, u := range m.usesIn(method.Type) {
		switch {
		case u.method != method || !strings.HasPrefix(u.name, springData):
		case strings.HasSuffix(u.name, ".Query"):
			declared = true
		case strings.HasSuffix(u.name, ".Procedure"):
			declared = true
			m.runUnknown(at, false, true)
		case strings.HasSuffix(u.name, ".EntityGraph"):
			graphPaths = append(u.texts("attributePaths"), m.namedGraph(u.text("value"))...)
		}
	}
	for _, e := range m.stored[repository] {
		declared = declared || m.runNamed(at, e.name+"."+method.Name())
	}
	name := method.Name()
	if declared {
		name = ""
	}
	m.runDerived(at, repository, name, graphPaths)
}

func (m *mapping) namedGraph(name string) (paths []string) {
	for _, u := range m.usesOf(jpa + "NamedEntityGraph") {
		if name != "" && u.text("name") == name {
			for _, node := range u.nested("attributeNodes") {
				paths = append(paths, node.text("value"))
			}
		}
	}
	return paths
}

func (m *mapping) runDeclared(at origin, repository graph.Type, query use) {
	native := query.text("nativeQuery") == "true" || !strings.HasPrefix(query.name, springData+"jpa.")
	if query.text("value") == "" && !m.runNamed(at, query.text("name")) {
		m.runUnknown(at, false)
	}
	for _, text := range append(query.texts("value"), query.texts("countQuery")...) {
		texts := []string{text}
		if entities := m.stored[repository]; strings.Contains(text, "#{#entityName}") && len(entities) > 0 {
			texts = nil
			for _, e := range entities {
				texts = append(texts, strings.ReplaceAll(text, "#{#entityName}", e.name))
			}
		}
		for _, text := range texts {
			if native {
				m.runSQL(at, text)
			} else {
				m.runJPQL(at, text)
			}
		}
	}
}

var nameConnectives = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(OrderBy|And|Or|Asc|Desc)(\p{Lu})`) })

// runDerived records what a method's name says, such as findByOwnerLastName.
func (m *mapping) runDerived(at origin, repository graph.Type, name string, graphPaths []string) {
	entities := m.stored[repository]
	if len(entities) == 0 {
		entities = []*entity{nil}
	}
	m.operate(at, func(o *operation) {
		for _, e := range entities {
			switch {
			case hasAnyPrefix(name, loadingPrefixes...):
				o.load(e)
			case hasAnyPrefix(name, "count", "exists"):
				o.scan(e)
			case strings.HasPrefix(name, "save"):
				o.store(e, "PERSIST")
				o.store(e, "MERGE")
			case strings.HasSuffix(name, "InBatch"):
				o.erase(e)
			case hasAnyPrefix(name, "delete", "remove"):
				o.load(e)
				o.remove(e)
			}
			_, criteria, _ := strings.Cut(name, "By")
			for _, criterion := range strings.Fields(nameConnectives().ReplaceAllString(criteria, " $2")) {
				o.follow(e, propertyPath(e, criterion), false)
			}
			for _, path := range graphPaths {
				steps := strings.Split(path, ".")
				for i := range steps {
					if a := o.follow(e, steps[:i+1], false); a != nil {
						o.fetch(a)
					}
				}
			}
		}
	})
}

// propertyPath reads the attributes at the start of a criterion, the longest name first.
func propertyPath(e *entity, criterion string) (path []string) {
	for e != nil {
		var longest *attribute
		criterion = strings.TrimPrefix(strings.ToLower(criterion), "_")
		for _, a := range e.attributes {
			if strings.HasPrefix(criterion, strings.ToLower(a.name)) && (longest == nil || len(a.name) > len(longest.name)) {
				longest = a
			}
		}
		if longest == nil {
			break
		}
		path, criterion = append(path, longest.name), criterion[len(strings.ToLower(longest.name)):]
		if longest.target != nil {
			e = longest.target
		}
	}
	return path
}

// eachInheritedCall calls visit for the methods that the types have from a library, and
// that the project calls. A proxy's abstract method is a node of its own; any other
// starts at its callers. Where a call names only the library's type and the object
// cannot be told, the type is not valid.
func (db *database) eachInheritedCall(types []graph.Type, proxied bool, visit func(at origin, t graph.Type, name string)) {
	var owners []string
	for _, t := range types {
		ancestors, missing := t.Home().Ancestors(t)
		for _, super := range ancestors {
			if super == t || super.Origin() == graph.Library {
				owners = appendNew(owners, super.Name())
			}
		}
		owners = appendNew(owners, missing...)
	}
	// What a generic base of the project does with itself, it does for each caller's type.
	isBase := func(t graph.Type) bool {
		return t.Valid() && own(t) && strings.HasPrefix(t.Class().Signature(), "<") && slices.Contains(types, t)
	}
	inBases, done := map[graph.Method][]string{}, map[graph.Node]bool{}
	db.calls(func(holder graph.Method, site segment.Site) {
		method, resolved := calledAt(holder, site)
		if resolved && method.Type.Origin() != graph.Library {
			return
		}
		home := holder.Type.Home()
		t, _ := home.Type(cmp.Or(site.Functional().Receiver, site.Ref.Owner()))
		if site.Op == segment.OpSpecial {
			t = holder.Type
		}
		switch named := slices.Contains(types, t); {
		case t == holder.Type && isBase(t):
			inBases[holder] = appendNew(inBases[holder], site.Ref.Name())
		case named && resolved && proxied && method.Is(segment.Abstract):
			if method, _ = home.Resolve(t, method.Name(), method.Descriptor()); !done[method.InheritedBy(t)] && !own(method.Type) {
				done[method.InheritedBy(t)] = true
				visit(origin{method.InheritedBy(t), graph.Place{Type: t}}, t, method.Name())
			}
		case named:
			visit(atSite(holder, site.Line), t, site.Ref.Name())
		case !t.Valid() || !own(t):
			var receivers []graph.Type
			for _, v := range db.tracer.At(holder, site).Receiver() {
				t, _ := home.Type(v.Text)
				if slices.Contains(types, t) {
					receivers = appendNew(receivers, t)
				} else if !t.Valid() || !own(t) {
					receivers = appendNew(receivers, graph.Type{})
				}
			}
			for _, t := range receivers {
				visit(atSite(holder, site.Line), t, site.Ref.Name())
			}
		}
	}, owners...)
	db.calls(func(holder graph.Method, site segment.Site) {
		t, _ := holder.Type.Home().Type(site.Ref.Owner())
		if site.Op == segment.OpSpecial {
			t = holder.Type
		}
		if method, ok := calledAt(holder, site); ok && isBase(method.Type) && (t != holder.Type || !isBase(t)) {
			for _, behind := range codeBehind(method) {
				for _, name := range inBases[behind] {
					visit(atSite(holder, site.Line), t, name)
				}
			}
		}
	}, owners...)
}
