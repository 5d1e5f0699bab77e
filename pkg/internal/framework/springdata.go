package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const springData = "org.springframework.data."

// springData links each method to its @Query, of whichever store. Overloads
// that both have one are told apart by their parameters.
func (d *description) springData() {
	for _, t := range d.repositories() {
		d.model.AddProxied(t)
		for _, q := range d.queriesIn(t) {
			d.linkInherited(q.method, d.model.AddName(q.id, graph.Place{Method: q.method}))
		}
	}
}

// A declaredQuery is a @Query with the name of its node.
type declaredQuery struct {
	use
	id string
}

func (p *project) queriesIn(t graph.Type) (queries []declaredQuery) {
	var queried []graph.Method
	for _, u := range p.usesIn(t) {
		if u.method.Valid() && strings.HasPrefix(u.name, springData) && strings.HasSuffix(u.name, ".Query") && !slices.Contains(queried, u.method) {
			queried, queries = append(queried, u.method), append(queries, declaredQuery{u, SQLPrefix + t.Name() + "." + u.method.Name()})
		}
	}
	for i, m := range queried {
		if len(named(slices.Clone(queried), m.Name())) > 1 {
			queries[i].id += "(" + strings.Join(symbol.Params(m.Descriptor()), ",") + ")"
		}
	}
	return queries
}

// linkInherited links an abstract method to its SQL, also as a member of each
// interface that inherits it.
func (d *description) linkInherited(m graph.Method, to graph.Node) {
	d.model.AddLink(graph.Link{From: m.Node(), To: to, Kind: SQL})
	for _, t := range m.Type.Descendants()[1:] {
		if inherited, _ := t.Home().Resolve(t, m.Name(), m.Descriptor()); inherited == m && t.Is(segment.Interface) {
			d.model.AddLink(graph.Link{From: m.InheritedBy(t), To: to, Kind: SQL})
		}
	}
}

// repositories returns the interfaces that Spring Data implements. The
// subinterfaces of Repository are named for when their jar is missing.
func (p *project) repositories() []graph.Type {
	types := appendNew(p.subtypes(repositoryBases()...), p.bearers(springData+"repository.RepositoryDefinition")...)
	return slices.DeleteFunc(types, func(t graph.Type) bool { return !t.Is(segment.Interface) })
}

func repositoryBases() (names []string) {
	for _, name := range []string{"repository.Repository", "repository.CrudRepository", "repository.ListCrudRepository",
		"repository.PagingAndSortingRepository", "repository.reactive.ReactiveCrudRepository",
		"jpa.repository.JpaRepository", "mongodb.repository.MongoRepository"} {
		names = append(names, springData+name)
	}
	return names
}
