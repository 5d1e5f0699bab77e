package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

const (
	mybatis       = "org.apache.ibatis.annotations."
	mybatisMapper = mybatis + "Mapper"
)

var mybatisSupport = support{describe: (*description).mybatis, resources: xmlFiles}

func statementAnnotations() []string {
	return []string{mybatis + "Select", mybatis + "Insert", mybatis + "Update", mybatis + "Delete"}
}

func providerAnnotations() []string {
	return []string{mybatis + "SelectProvider", mybatis + "InsertProvider", mybatis + "UpdateProvider", mybatis + "DeleteProvider"}
}

// statements holds MyBatis's statements and result maps by their full ids.
type statements struct {
	declared map[string]bool
	// next gives the result maps and the nested selects that each one names.
	next map[string][]string
}

func (d *description) mybatis() {
	known := statements{map[string]bool{}, map[string][]string{}}
	declare := func(id string, place graph.Place) {
		known.declared[id] = true
		d.model.AddName(SQLPrefix+id, place)
	}
	documents := d.read("mapper")
	d.noteEmptyMappers()
	for _, doc := range documents {
		namespace := doc.attribute("namespace")
		for _, e := range doc.children {
			id := qualify(namespace, e.attribute("id"))
			if slices.Contains([]string{"select", "insert", "update", "delete"}, e.name) {
				declare(id, graph.Place{Root: doc.root, Resource: doc.path, Line: e.line, LastLine: e.lastLine})
			} else if id = "map:" + id; e.name != "resultMap" {
				continue
			}
			known.next[id] = append(known.next[id], references(namespace, e)...)
		}
	}
	for u := range d.onMethods(slices.Concat(statementAnnotations(), providerAnnotations())...) {
		id := u.owner.Name() + "." + u.method.Name()
		declare(id, graph.Place{Method: u.method})
		for _, provider := range providersOf(u) {
			d.linkInherited(u.method, provider.Node())
		}
	}
	for u := range d.onMethods(mybatis+"ResultMap", mybatis+"Result") {
		id, namespace := u.owner.Name()+"."+u.method.Name(), u.owner.Name()
		for _, name := range u.texts("value") {
			known.next[id] = append(known.next[id], "map:"+qualify(namespace, name))
		}
		for _, nested := range []*segment.Annotation{u.values["one"].Annotation, u.values["many"].Annotation} {
			if nested != nil {
				known.next[id] = append(known.next[id], qualify(namespace, nested.Elements["select"].Text))
			}
		}
	}
	d.linkMappers(d.mappers(documents), known)
	d.linkSessions(known)
}

func qualify(namespace, id string) string {
	if strings.Contains(id, ".") {
		return id
	}
	return namespace + "." + id
}

// references returns the result maps and nested selects that e names.
func references(namespace string, e *element) []string {
	var ids []string
	for _, inner := range e.all() {
		if id := inner.attribute("select"); id != "" {
			ids = append(ids, qualify(namespace, id))
		}
		for id := range strings.FieldsFuncSeq(inner.attribute("resultMap")+","+inner.attribute("extends"), func(r rune) bool { return r == ',' || r == ' ' }) {
			ids = append(ids, "map:"+qualify(namespace, id))
		}
	}
	return ids
}

// mappers returns the interfaces that MyBatis implements.
func (p *project) mappers(documents []document) []graph.Type {
	types := p.bearers(slices.Concat(statementAnnotations(), providerAnnotations(), []string{mybatisMapper})...)
	types = append(types, p.subtypes("com.baomidou.mybatisplus.core.mapper.BaseMapper")...)
	for _, doc := range documents {
		types = append(types, p.ownTypes(doc.attribute("namespace"))...)
	}
	var mappers typeSet
	for _, t := range types {
		for _, sub := range t.Descendants() {
			if own(sub) && sub.Is(segment.Interface) {
				mappers.add(sub)
			}
		}
	}
	return mappers.list
}

// linkMappers looks each method up as MyBatis does: in the mapper's namespace,
// then in those of its superinterfaces. A call that names the declaring
// interface may run the statement of any mapper.
func (d *description) linkMappers(mappers []graph.Type, known statements) {
	type binding struct {
		method graph.Method
		id     string
	}
	done := map[binding]bool{}
	for _, mapper := range mappers {
		d.model.AddProxied(mapper)
		ancestors := mapper.Ancestors()
		for _, m := range members(mapper) {
			i := slices.IndexFunc(ancestors, func(t graph.Type) bool { return known.declared[t.Name()+"."+m.Name()] })
			if i < 0 || !m.Is(segment.Abstract) {
				continue
			}
			b := binding{m, ancestors[i].Name() + "." + m.Name()}
			if mapper != m.Type {
				d.linkStatement(graph.Link{From: m.InheritedBy(mapper)}, b.id, known)
			}
			if !done[b] {
				done[b] = true
				d.linkStatement(graph.Link{From: m.Node()}, b.id, known)
			}
		}
	}
}

// linkStatement completes a link for a statement, and for each select nested in its results.
func (d *description) linkStatement(link graph.Link, id string, known statements) {
	for ids, i := []string{id}, 0; i < len(ids); i++ {
		if known.declared[ids[i]] {
			link.To, link.Kind = graph.NameOnly(SQLPrefix+ids[i]), cmp.Or(link.Kind, SQL)
			d.model.AddLink(link)
		}
		ids = appendNew(ids, known.next[ids[i]]...)
	}
}
