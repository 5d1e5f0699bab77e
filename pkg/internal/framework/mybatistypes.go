package framework

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// builtInAliases are MyBatis's own, without a "_" before or a "[]" after.
const builtInAliases = " string byte char character long short int integer double float boolean date decimal bigdecimal biginteger" +
	" object map hashmap list arraylist collection iterator resultset "

// readHandlers finds the type handlers of each class: by their own declarations, and by those of the
// configuration, in XML or in code. A library's handler has an entry with no type.
func (b *mapperBinder) readHandlers() {
	add := func(class string, handlers ...graph.Type) {
		b.handlers[class] = appendNew(b.handlers[class], handlers...)
	}
	for _, t := range classesUnder(b.subtypes(typeHandler, baseTypeHandler)) {
		u, _ := b.onType([]graph.Type{t}, "org.apache.ibatis.type.MappedTypes")
		handled := u.texts("value")
		for _, super := range []string{baseTypeHandler, typeHandler} {
			if arguments := typeArguments(t, super); len(handled) == 0 && len(arguments) > 0 && !slices.Contains([]string{object, "java.lang.String"}, arguments[0].name) {
				handled = []string{arguments[0].name}
			}
		}
		for _, name := range handled {
			add(name, t)
		}
	}
	for doc := range b.documents("configuration") {
		for _, e := range keep(doc.all(), func(e *element) bool { return e.name == "typeHandler" }) {
			b.leniently(func() {
				at := mapperPart{e, doc}.place(e)
				if class := b.class(e.attribute("javaType"), at).name; class != "" {
					add(class, b.ownTypes(b.class(e.attribute("handler"), at).name)...)
				}
			})
		}
	}
	tracer := b.Tracer()
	for m, site := range b.Mentions("org.apache.ibatis.type.TypeHandlerRegistry") {
		last := len(symbol.Params(site.Ref.Descriptor())) - 1
		if site.Ref.Name() != "register" || last < 1 {
			continue
		}
		call := tracer.At(m, site)
		var handlers []graph.Type
		for _, v := range call.Argument(last) {
			handlers = append(handlers, b.ownTypes(v.Text)...)
		}
		for _, v := range call.Argument(0) {
			for _, class := range b.classesMeantBy(v, m) {
				add(class, handlers...)
			}
		}
	}
}

// classesMeantBy returns the classes that a method may mean by a value for which it registers a
// handler. One that is computed may be any that the method names, as a literal or by a TypeReference.
func (b *mapperBinder) classesMeantBy(v graph.Value, m graph.Method) (classes []string) {
	references := []string{v.Text}
	switch {
	case v.Kind == graph.ValueClass, v.Kind == graph.ValueClassOf && v.Text != object:
		references, classes = nil, references
	case v.Kind != graph.ValueNew:
		references, classes = namedBy(m, segment.OpNew), namedBy(m, segment.OpClass)
	}
	for _, t := range ownAmong(m.Type, references) {
		if referred := typeArguments(t, "org.apache.ibatis.type.TypeReference"); len(referred) > 0 {
			classes = append(classes, referred[0].name)
		}
	}
	return keep(classes, func(class string) bool { return len(b.ownTypes(class)) > 0 })
}

func (b *mapperBinder) isHandled(class string) bool {
	_, ok := b.handlers[class]
	return ok
}

// readAliases gives an alias every class that some configuration could mean by it.
func (b *mapperBinder) readAliases() {
	b.aliases = map[string][]string{}
	add := func(alias, class string) {
		alias = strings.ToLower(alias)
		b.aliases[alias] = appendNew(b.aliases[alias], class)
	}
	declaring := 0
	for doc := range b.documents("configuration") {
		for _, e := range doc.all() {
			switch e.name {
			case "typeAliases":
				declaring++
			case "typeAlias":
				add(cmp.Or(e.attribute("alias"), symbol.SimpleName(e.attribute("type"))), e.attribute("type"))
			}
		}
	}
	for _, u := range b.usesOf("org.apache.ibatis.type.Alias") {
		add(u.text("value"), u.owner.Name())
	}
	declared := maps.Clone(b.aliases)
	for t := range b.Types(graph.Project) { // any package may be scanned
		if alias := strings.ToLower(symbol.SimpleName(t.Name())); declared[alias] == nil || declaring > 1 {
			add(alias, t.Name())
		}
	}
}

// class returns what a class's name or alias means, and reports one that means nothing.
func (b *mapperBinder) class(name string, at graph.Place) generic {
	alias := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(name, "_"), "[]"))
	if name == "" || strings.ContainsAny(name, "{[") || strings.Contains(builtInAliases, " "+alias+" ") {
		return generic{}
	}
	if types := b.Named(name); len(types) > 0 {
		for _, t := range onlyOwn(types) {
			b.written(name, at, Binding{Type: t})
		}
		return generic{name: name}
	}
	if b.aliases == nil {
		b.readAliases()
	}
	if classes := b.aliases[alias]; len(classes) == 1 {
		for _, t := range b.ownTypes(classes[0]) {
			if strings.EqualFold(symbol.SimpleName(t.Name()), name) {
				b.written(name, at, Binding{Type: t})
			}
		}
		return generic{name: classes[0]}
	} else if len(classes) == 0 && b.isSurelyMissing(name) {
		b.dangle(at, name, "MyBatis needs the class %s, and there is none of that name or alias.", name)
	}
	return generic{}
}

// isSurelyMissing allows for libraries that are not there, and for aliases that code registers.
func (b *mapperBinder) isSurelyMissing(name string) bool {
	withLibraries := len(b.Named(typeHandler)) > 0
	if parts := strings.Split(name, "."); len(parts) > 1 {
		home := strings.Join(parts[:min(2, len(parts)-1)], ".") + "."
		for range b.TypesWhere(graph.Project, func(c segment.Class) bool { return strings.HasPrefix(c.Name(), home) }) {
			return true
		}
		return withLibraries
	}
	for range b.Callsites("registerAlias") {
		return false
	}
	for range b.TypesWhere(graph.Library, func(c segment.Class) bool { return strings.EqualFold(symbol.SimpleName(c.Name()), name) }) {
		return false
	}
	return withLibraries
}

func (b *mapperBinder) membersOf(t graph.Type) []graph.Method {
	if _, ok := b.members[t]; !ok {
		b.members[t] = members(t)
	}
	return b.members[t]
}

type propertyKey struct {
	class, name string
	write       bool
}

// A mappedProperty is what MyBatis uses for a name: accessors, or else a field.
type mappedProperty struct {
	members []Binding
	holds   generic
	missing bool
}

// property binds the getter or the setter of one of a class's properties, and returns
// the property's type.
func (b *mapperBinder) property(of generic, path, name string, write bool, at graph.Place) generic {
	if of.name == "" || of.variable || name == "" {
		return generic{}
	}
	key := propertyKey{of.name, name, write}
	found, ok := b.properties[key]
	if !ok {
		found = b.findProperty(key)
		b.properties[key] = found
	}
	for _, member := range found.members {
		member.Spelling, member.Path = AsMapped, path
		if b.written(name, at, member); member.Method.Valid() {
			b.bind(at, member.Method)
		}
	}
	if found.missing {
		b.dangle(at, name, "MyBatis needs the property %s, and %s has none of that name.", name, of.name)
	}
	return found.holds
}

func (b *mapperBinder) findProperty(key propertyKey) (found mappedProperty) {
	types := b.ownTypes(key.class)
	if len(types) == 0 {
		return found
	}
	accesses := func(m graph.Method) bool {
		name := m.Name()
		prefix := len(name) - len(key.name)
		return prefix >= 0 && strings.EqualFold(name[prefix:], key.name) && slices.Contains([]string{"get", "set", "is", ""}, name[:prefix]) &&
			(key.write && isSetter(m) || !key.write && isGetter(m))
	}
	// A parameter may be of any subclass.
	family := types[0].Descendants()
	for _, t := range family {
		for _, m := range b.membersOf(t) {
			if accesses(m) {
				signature := signatureOf(m)
				found.members, found.holds = append(found.members, Binding{Type: m.Type, Method: m}), append(signature.types, signature.result)[0].substitute(nil)
			}
		}
		if len(found.members) > 0 {
			return found
		}
	}
	for _, t := range family {
		ancestors, missing := t.Home().Ancestors(t)
		for _, super := range ancestors {
			for i := range super.Class().NumFields() {
				if f := super.Class().Field(i); strings.EqualFold(f.Name(), key.name) {
					return mappedProperty{members: []Binding{{Type: super, Field: f.Name()}}, holds: fieldType(f)}
				}
			}
			if !own(super) && (super.Name() == "java.util.Map" || slices.ContainsFunc(slices.Collect(super.Methods()), accesses)) {
				return found
			}
		}
		if len(missing) > 0 || t.Is(segment.Interface|segment.Enum) || b.isHandled(t.Name()) {
			return found
		}
	}
	return mappedProperty{missing: true}
}

func fieldType(f segment.Field) generic {
	return append(parseSignature(cmp.Or(f.Signature(), f.Descriptor())).types, generic{})[0]
}
