package framework

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// mappingRoots are the root elements of JPA's orm.xml and of Hibernate's .hbm.xml.
var mappingRoots = []string{"entity-mappings", "hibernate-mapping"}

// mappingFiles holds what those say, as the annotations that say the same. The annotations of
// classes and methods are added to the project's own, ahead of those that they override.
type mappingFiles struct {
	*project
	classes []graph.Type // all that they name
	fields  map[mappedField]marks
	listed  map[graph.Type]bool // only their fields that are mapped are stored
	// complete has the classes whose own annotations do not count.
	complete map[graph.Type]bool
	queries  []annotation

	doc document // that is being read
	pkg string
}

type mappedField struct {
	class graph.Type // that has the field, and may inherit it
	name  string
}

// readMappingFiles must come before p is asked for entities.
func (p *project) readMappingFiles() *mappingFiles {
	f := &mappingFiles{project: p, fields: map[mappedField]marks{}, listed: map[graph.Type]bool{}, complete: map[graph.Type]bool{}}
	for f.doc = range p.documents(mappingRoots...) {
		f.pkg = f.doc.attribute("package") + strings.Join(f.doc.texts("package"), "")
		for _, e := range f.doc.children {
			if f.doc.name == "hibernate-mapping" {
				f.hibernateClass(e)
			} else {
				f.jpaClass(e)
			}
		}
		for _, e := range f.doc.all() {
			if kind := map[string]string{"named-query": "NamedQuery", "query": "NamedQuery", "named-native-query": "NamedNativeQuery", "sql-query": "NamedNativeQuery"}[e.name]; kind != "" {
				f.queries = append(f.queries, mark(kind, "name", e.attribute("name"), "query", strings.Join(e.texts("query"), "")+string(e.text)))
			}
		}
	}
	return f
}

// mark makes one of JPA's annotations from its attributes' names and texts, in turns.
func mark(name string, pairs ...string) annotation {
	a := annotation{jpa + name, map[string]segment.Element{}}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			a.values[pair[0]] = segment.Element{Kind: segment.ElementString, Text: pair[1]}
		}
	}
	return a
}

func (a annotation) appendItem(attribute string, item segment.Element) {
	a.values[attribute] = segment.Element{Kind: segment.ElementArray, Array: append(a.values[attribute].Array, item)}
}

func (a annotation) appendText(attribute, text string) {
	a.appendItem(attribute, segment.Element{Kind: segment.ElementString, Text: text})
}

func (a annotation) appendNested(attribute string, inner annotation) {
	a.appendItem(attribute, segment.Element{Annotation: &segment.Annotation{Type: inner.name, Elements: inner.values}})
}

func (f *mappingFiles) qualified(name string) string {
	if name == "" || f.pkg == "" || strings.Contains(name, ".") {
		return name
	}
	return f.pkg + "." + name
}

// class reports false for a library's class, and for one of main code that a test's file maps.
func (f *mappingFiles) class(name string) (graph.Type, bool) {
	types := keep(f.classesNamed(f.doc.root, f.qualified(name)), func(t graph.Type) bool { return t.Root().Test || !f.doc.root.Test })
	if len(types) == 0 {
		return graph.Type{}, false
	}
	f.classes = appendNew(f.classes, types[0])
	return types[0], true
}

// annotate takes a method that is not valid for the class itself.
func (f *mappingFiles) annotate(t graph.Type, m graph.Method, a annotation) {
	u := use{a, t, m}
	f.byName[a.name] = append(f.usesOf(a.name), u)
	if m.Valid() {
		f.byType[t] = append(f.usesIn(t), u)
	} else {
		f.byType[t] = append([]use{u}, f.usesIn(t)...)
	}
}

// marksOf returns the annotations that count for a field which a holder gives an entity, or false if it is not stored.
func (f *mappingFiles) marksOf(entity, holder graph.Type, field string, written marks) (marks, bool) {
	// An entity maps the fields of its plain superclasses in its own way.
	for _, t := range append(keep(slices.Collect(entity.Home().Superclasses(entity)), func(t graph.Type) bool { return t.Extends(holder.Name()) }), holder) {
		if mapped, ok := f.fields[mappedField{t, field}]; ok {
			_, transient := mapped[jpa+"Transient"]
			return mapped, !transient
		}
	}
	if f.complete[holder] {
		written = nil
	}
	return written, !f.listed[holder]
}

// jpaClass reads an <entity>, a <mapped-superclass> or an <embeddable>.
func (f *mappingFiles) jpaClass(e *element) {
	t, ok := f.class(e.attribute("class"))
	if !ok {
		return
	}
	wholeUnit := slices.ContainsFunc(f.doc.children, func(e *element) bool { return e.texts("xml-mapping-metadata-complete") != nil })
	if !f.complete[t] && (wholeUnit || e.attribute("metadata-complete") == "true") {
		f.complete[t] = true
		f.byType[t] = keep(f.usesIn(t), func(u use) bool { return !strings.HasPrefix(u.name, jpa) })
	}
	f.annotate(t, graph.Method{}, f.asAnnotation(e))
	listeners := mark("EntityListeners")
	for _, part := range slices.Concat(e.children, keep(f.doc.all(), func(e *element) bool { return e.name == "persistence-unit-defaults" })) {
		for _, listener := range keep(part.all(), func(e *element) bool { return e.name == "entity-listener" }) {
			if class, ok := f.class(listener.attribute("class")); ok {
				listeners.appendText("value", class.Name())
				f.callbacks(class, listener)
			}
		}
		if part.name != "attributes" {
			f.annotate(t, graph.Method{}, f.asAnnotation(part))
			continue
		}
		for _, field := range part.children {
			marked := marks{jpa + "AttributeOverrides": mark("AttributeOverrides")}
			for _, one := range append([]*element{field}, field.children...) {
				a := f.asAnnotation(one)
				if marked[a.name] = a; one.name == "attribute-override" {
					marked[jpa+"AttributeOverrides"].appendNested("value", a)
				}
			}
			f.fields[mappedField{t, field.attribute("name")}] = marked
		}
	}
	if f.callbacks(t, e); len(listeners.values) > 0 {
		f.annotate(t, graph.Method{}, listeners)
	}
}

func (f *mappingFiles) callbacks(t graph.Type, e *element) {
	for _, event := range e.children {
		for _, m := range named(members(t), event.attribute("method-name")) {
			f.annotate(m.Type, m, f.asAnnotation(event))
		}
	}
}

// asAnnotation relies on orm.xml's names being those of the annotations, with dashes.
func (f *mappingFiles) asAnnotation(e *element) annotation {
	camel := func(name string) string {
		words := strings.Split(name, "-")
		for i, word := range words[1:] {
			words[i+1] = strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
		}
		return strings.Join(words, "")
	}
	a := mark(camel("-" + e.name))
	for _, attribute := range e.attributes {
		name, text := camel(attribute.Name.Local), attribute.Value
		if name == "targetEntity" || name == "converter" {
			text = f.qualified(text)
		}
		maps.Copy(a.values, mark("", name, text).values)
	}
	for _, child := range e.children {
		if child.name == "cascade" {
			for _, operation := range child.children {
				a.appendText("cascade", strings.ToUpper(strings.TrimPrefix(operation.name, "cascade-")))
			}
		} else if strings.HasSuffix(child.name, "column") {
			a.appendNested(cmp.Or(map[string]string{"column": "column"}[child.name], camel(child.name)+"s"), f.asAnnotation(child))
		}
	}
	return a
}
