package framework

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	typeHandler     = "org.apache.ibatis.type.TypeHandler"
	baseTypeHandler = "org.apache.ibatis.type.BaseTypeHandler"
)

// mybatisPlugins returns the classes that MyBatis calls once a setting or a scan names them.
func (p *project) mybatisPlugins() []graph.Type {
	return classesUnder(p.subtypes(typeHandler, baseTypeHandler, "org.apache.ibatis.plugin.Interceptor"))
}

// mapperBindings links each statement to the accessors, constructors and type
// handlers that its names make MyBatis call.
func (d *description) mapperBindings() {
	s, isUsed := d.Snapshot, len(d.mayBear(statementAnnotations()...)) > 0
	for root := range s.TaggedUnits(segment.TagXML, "mapper", "configuration") {
		isUsed = isUsed || root.Origin == graph.Project
	}
	if !isUsed {
		return
	}
	found := sync.OnceValue(func() *mapperBinder { return bindMappers(newProject(s), false) })
	d.model.DeferDangling(func() []graph.Dangling { return found().dangling })
	d.model.DeferLinks(func(n graph.Node) bool {
		m := n.Method
		if !m.Valid() {
			return strings.HasPrefix(n.ID(), SQLPrefix)
		}
		return own(m.Type) && !m.Is(segment.Abstract) && mayBeBound(m)
	}, func() []graph.Link { return found().links })
}

// mayBeBound reports whether m is a type handler's, or makes or accesses what may be
// data. Spring's components are not.
func mayBeBound(m graph.Method) bool {
	if slices.Contains([]string{"setParameter", "setNonNullParameter", "getResult", "getNullableResult"}, m.Name()) {
		return true
	}
	return (m.Name() == symbol.Constructor || isGetter(m) || isSetter(m)) && !slices.ContainsFunc(m.Type.Class().Annotations(), func(a segment.Annotation) bool {
		return hasAnyPrefix(a.Type, springWeb, configuration, controller, stereotype+"Service", stereotype+"Repository")
	})
}

type mapperBinder struct {
	*project
	files      *mapperFiles
	aliases    map[string][]string // classes, by their aliases in lower case
	handlers   map[string][]graph.Type
	members    map[graph.Type][]graph.Method
	properties map[propertyKey]mappedProperty

	links    []graph.Link
	dangling []graph.Dangling
	bindings []Binding
	loose    []Binding // see [LooseBindings]
	named    map[Binding]bool
	lenient  int // above 0, a name that means nothing is no error

	// These are of the statement at hand.
	from    graph.Node
	linked  map[graph.Method]bool
	visited map[*element]bool
}

// bindMappers reads all mappers. Only with withNames does it keep their bindings.
func bindMappers(p *project, withNames bool) *mapperBinder {
	b := &mapperBinder{project: p, files: p.mapperFiles(), properties: map[propertyKey]mappedProperty{}, handlers: map[string][]graph.Type{}, members: map[graph.Type][]graph.Method{}}
	if withNames {
		b.named = map[Binding]bool{}
	}
	b.readHandlers()
	for _, statement := range b.files.statements {
		b.begin(SQLPrefix + statement.id())
		at := statement.place(statement.element)
		given := b.class(statement.attribute("parameterType"), at)
		var methods []graph.Method
		for _, t := range p.ownTypes(statement.namespace()) {
			methods = append(methods, named(slices.Clone(b.membersOf(t)), statement.attribute("id"))...)
			b.written(t.Name(), statement.place(statement.doc.element), Binding{Type: t})
		}
		for _, m := range methods {
			b.written(m.Name(), at, Binding{Type: m.Type, Method: m})
			b.nestedSelects(statement, m)
		}
		names := variables{root: given}
		if len(methods) == 1 {
			names = parametersOf(methods[0])
		} else if len(methods) > 1 {
			names = variables{}
		}
		b.body(statement, statement.element, names, statement.place)
		b.results(statement, statement.element, generic{})
	}
	for u := range p.onMethods(statementAnnotations()...) {
		b.begin(SQLPrefix + u.owner.Name() + "." + u.method.Name())
		at := graph.Place{Method: u.method}
		text, script := annotatedSQL(u)
		script = cmp.Or(script, &element{text: []byte(text)})
		b.body(statementOf(u, script), script, parametersOf(u.method), func(*element) graph.Place { return at })
		b.annotatedResults(u, at)
	}
	// A result map that no statement uses is still loaded, and so are the settings.
	b.begin("")
	for _, id := range slices.Sorted(maps.Keys(b.files.resultMaps)) {
		for _, part := range b.files.resultMaps[id] {
			b.results(part, part.element, generic{})
		}
	}
	for doc := range p.documents("configuration") {
		for _, e := range doc.all() {
			if attribute, ok := map[string]string{"typeAlias": "type", "typeHandler": "handler", "plugin": "interceptor", "mapper": "class"}[e.name]; ok {
				b.class(e.attribute(attribute), mapperPart{e, doc}.place(e))
			}
		}
	}
	return b
}

// nestedSelects records where a statement's own file names it without its namespace.
func (b *mapperBinder) nestedSelects(statement mapperPart, m graph.Method) {
	if b.named == nil || statement.name != "select" {
		return
	}
	for _, e := range statement.doc.all() {
		if e.attribute("select") == m.Name() {
			b.written(m.Name(), statement.place(e), Binding{Type: m.Type, Method: m})
		}
	}
}

func (b *mapperBinder) begin(id string) {
	b.from, b.linked, b.visited = graph.NameOnly(id), map[graph.Method]bool{}, map[*element]bool{}
}

func (b *mapperBinder) bind(at graph.Place, methods ...graph.Method) {
	for _, m := range methods {
		if !b.linked[m] && b.from.ID() != "" {
			b.linked[m] = true
			b.links = append(b.links, graph.Link{From: b.from, To: m.Node(), Kind: Binds, Place: at})
		}
	}
}

// written records that a name at a place stands for a class or a member.
func (b *mapperBinder) written(name string, at graph.Place, binding Binding) {
	binding.Place = at
	if binding.Place.Text = name; b.named != nil && !b.named[binding] {
		b.named[binding], b.bindings = true, append(b.bindings, binding)
	}
}

func (b *mapperBinder) dangle(at graph.Place, name, format string, args ...any) {
	if b.lenient == 0 {
		b.dangling = appendNew(b.dangling, graph.Dangling{Place: at, Name: name, Message: fmt.Sprintf(format, args...)})
	}
}

func (b *mapperBinder) leniently(bind func()) {
	b.lenient++
	bind()
	b.lenient--
}

// handle binds the type handler that is named, or else those of a type.
func (b *mapperBinder) handle(named string, of generic, prefix string, at graph.Place) {
	handlers := b.handlers[of.name]
	if named != "" {
		handlers = b.ownTypes(b.class(named, at).name)
	}
	for _, t := range handlers {
		for _, m := range overrides(t) {
			if strings.HasPrefix(m.Name(), prefix) {
				b.bind(at, m)
			}
		}
	}
}

// variables are the names that a statement's expressions may start with.
type variables struct {
	named map[string]generic
	root  generic // the one parameter, whose properties need no prefix
}

func parametersOf(m graph.Method) variables {
	v, types, annotations := variables{named: map[string]generic{}}, signatureOf(m).types, m.Code().ParameterAnnotations()
	for i, t := range types {
		v.named[fmt.Sprint("param", i+1)], v.named[fmt.Sprint("arg", i)] = t, t
		if len(types) == 1 {
			v.root, v.named["_parameter"] = t, t
		}
		for _, a := range append(annotations, nil)[min(i, len(annotations))] {
			if a.Type == mybatis+"Param" {
				v.named[a.Elements["value"].Text], v.root = t, generic{}
			}
		}
	}
	if len(v.root.args) > 0 && strings.HasPrefix(v.root.name, "java.util.") {
		v.named["list"], v.named["collection"] = v.root, v.root
	} else if strings.HasPrefix(m.Descriptor(), "([") {
		v.named["array"], v.root = v.root, generic{}
	}
	return v
}

func (v variables) with(name string, t generic) variables {
	named := map[string]generic{}
	maps.Copy(named, v.named)
	named[name] = t
	return variables{named, v.root}
}

// path binds the accessors along a name such as "item.order.id", and returns its type.
func (b *mapperBinder) path(v variables, path string, write bool, at graph.Place) generic {
	t, steps := v.root, strings.Split(path, ".")
	for i, step := range steps {
		step, _, indexed := strings.Cut(strings.TrimSpace(step), "[")
		if variable, ok := v.named[step]; ok && i == 0 {
			t = variable
		} else if strings.HasPrefix(step, "_") {
			return generic{}
		} else {
			before := strings.TrimSpace(strings.Join(append(steps[:i:i], ""), "."))
			unknown := t.name == "" || t.variable || t.name == object || t.name == "java.util.Map"
			if unknown && b.named != nil && (i > 0 || len(v.named) == 0) {
				at.Text = step
				b.loose = append(b.loose, Binding{Place: at, Spelling: AsMapped, Path: before})
			}
			t = b.property(t, before, step, write && i == len(steps)-1, at)
		}
		if indexed {
			t = elementOf(t)
		}
	}
	return t
}

// elementOf returns what a collection holds. An array already stands for its element.
func elementOf(t generic) generic {
	if len(t.args) > 0 {
		return t.args[len(t.args)-1]
	}
	return t
}

var (
	parameterMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[#$]\{([^}]*)\}`) })
	ognlName      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"[^"]*"|[@#]?[\pL_][\pL\d_.]*\(?|\d\w*`) })
)

// expression binds the names in an OGNL expression. Its grammar is not followed, so
// none of them counts as dangling.
func (b *mapperBinder) expression(v variables, text string, at graph.Place) (last generic) {
	for _, name := range ognlName().FindAllString(text, -1) {
		if called, ok := strings.CutSuffix(name, "("); ok {
			name = called[:max(0, strings.LastIndexByte(called, '.'))]
		}
		if name != "" && !strings.ContainsAny(name[:1], `'"@#0123456789`) && !slices.Contains([]string{"null", "and", "or", "not", "true", "false"}, name) {
			b.leniently(func() { last = b.path(v, name, false, at) })
		}
	}
	return last
}

// body binds the names in a statement's SQL.
func (b *mapperBinder) body(in mapperPart, e *element, v variables, place func(*element) graph.Place) {
	at := place(e)
	b.expression(v, e.attribute("test"), at)
	switch e.name {
	case "foreach":
		v = v.with(e.attribute("item"), elementOf(b.expression(v, e.attribute("collection"), at))).with(e.attribute("index"), generic{})
	case "include":
		if fragment, ok := in.find(b.files.fragments, e.attribute("refid")); ok && !b.visited[e] {
			// A fragment may serve several parameter types, each with its own branches.
			b.visited[e] = true
			b.leniently(func() { b.body(fragment, fragment.element, v, fragment.place) })
		}
	}
	for key := range strings.FieldsFuncSeq(e.attribute("keyProperty"), func(r rune) bool { return r == ',' }) {
		b.leniently(func() { b.path(v, key, true, at) }) // it may lack its parameter's name
	}
	if e == in.element {
		for _, inner := range e.all() {
			if inner.name == "bind" {
				b.expression(v, inner.attribute("value"), place(inner))
				v = v.with(inner.attribute("name"), generic{})
			}
		}
	}
	for _, match := range parameterMark().FindAllSubmatchIndex(e.text, -1) {
		if at.Resource != "" {
			at.Line = e.lineAt(match[0])
		}
		text := string(e.text[match[2]:match[3]])
		if e.text[match[0]] == '$' {
			b.expression(v, text, at)
			continue
		}
		options, handler := strings.Split(text, ","), ""
		for _, option := range options[1:] {
			if key, value, _ := strings.Cut(option, "="); strings.TrimSpace(key) == "typeHandler" {
				handler = strings.TrimSpace(value)
			}
		}
		t := v.root
		if name, _, _ := strings.Cut(options[0], ":"); !b.isHandled(t.name) && !strings.Contains(name, "{") {
			t = b.path(v, name, false, at)
		}
		b.handle(handler, t, "set", at)
	}
	for _, child := range e.children {
		b.body(in, child, v, place)
	}
}

// results binds what makes the objects of a select, a result map or a part of one.
func (b *mapperBinder) results(in mapperPart, e *element, t generic) {
	if b.visited[e] {
		return
	}
	b.visited[e] = true
	at := in.place(e)
	if e.name == "collection" {
		t = elementOf(t)
		b.class(e.attribute("javaType"), at)
	}
	for _, attribute := range []string{"type", "resultType", "ofType", "javaType"} {
		if name := e.attribute(attribute); name != "" && (attribute != "javaType" || e.name != "collection") {
			t = b.class(name, at)
		}
	}
	for id := range strings.FieldsFuncSeq(e.attribute("resultMap")+","+e.attribute("extends"), func(r rune) bool { return r == ',' || r == ' ' }) {
		if other, ok := in.find(b.files.resultMaps, id); ok {
			b.results(other, other.element, generic{})
		}
	}
	if e.name == "select" {
		b.mapByName(t, at, e)
		return
	}
	for _, class := range b.ownTypes(t.name) {
		b.bind(at, constructors(class)...)
	}
	for _, child := range e.children {
		switch child.name {
		case "id", "result", "association", "collection":
			held := b.path(variables{root: t}, child.attribute("property"), true, in.place(child))
			if child.name == "id" || child.name == "result" {
				b.class(child.attribute("javaType"), in.place(child))
				b.handle(child.attribute("typeHandler"), held, "get", in.place(child))
			} else {
				b.results(in, child, held)
			}
		case "constructor":
			for _, argument := range child.children {
				b.handle(argument.attribute("typeHandler"), b.class(argument.attribute("javaType"), in.place(argument)), "get", in.place(argument))
				b.results(in, argument, generic{})
			}
		case "discriminator":
			for _, choice := range child.children {
				b.results(in, choice, t)
			}
		}
	}
}

// mapByName binds a class whose properties are filled from the columns of their names.
func (b *mapperBinder) mapByName(t generic, at graph.Place, statement *element) {
	b.handle("", t, "get", at)
	for _, class := range b.ownTypes(t.name) {
		b.bind(at, constructors(class)...)
		for _, m := range b.membersOf(class) {
			if isSetter(m) {
				if b.named != nil && maySelect(statement, strings.TrimPrefix(m.Name(), "set")) {
					b.loose = append(b.loose, Binding{Place: at, Type: m.Type, Method: m})
				}
				b.bind(at, m)
				b.handle("", append(signatureOf(m).types, generic{})[0], "get", at)
			}
		}
	}
}

// maySelect reports whether a statement may yield a column that fills a property.
func maySelect(statement *element, property string) bool {
	return slices.ContainsFunc(statement.all(), func(e *element) bool {
		sql := strings.ToLower(strings.ReplaceAll(string(e.text), "_", ""))
		return e.name == "include" || strings.Contains(strings.ReplaceAll(sql, "(*)", ""), "*") || strings.Contains(sql, strings.ToLower(property))
	})
}

func (b *mapperBinder) annotatedResults(statement use, at graph.Place) {
	t := elementOf(signatureOf(statement.method).result)
	if statement.name == mybatis+"Select" {
		sql, _ := annotatedSQL(statement)
		b.mapByName(t, at, &element{text: []byte(sql)})
	}
	for _, u := range b.usesIn(statement.owner) {
		switch {
		case u.method != statement.method:
		case u.name == mybatis+"Result":
			b.handle(u.text("typeHandler"), b.path(variables{root: t}, u.text("property"), true, at), "get", at)
		case u.name == mybatis+"ResultMap":
			if part, ok := statementOf(u, nil).find(b.files.resultMaps, u.text("value")); ok {
				b.results(part, part.element, generic{})
			}
		}
	}
}
