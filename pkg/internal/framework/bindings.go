package framework

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Binding is a name outside Java that stands for a class or a member, so that
// whatever renames the one must edit the other.
type Binding struct {
	// Place has the name in Text, as it is written. A property or a bean spells it another
	// way: "max-items" for setMaxItems, and "orderService" for OrderService. Text is empty
	// where the name is implied, as by a @MethodSource with no value.
	Place graph.Place
	// Type is the class that is named, or that declares Method or Field.
	Type   graph.Type
	Method graph.Method
	Field  string
	// Spelling says how Text follows from the name in Java.
	Spelling Spelling
	// Path is what leads to a property or a part of a key: "item." or "shop.limits.".
	Path string
}

// Bindings returns the names in settings, bean XML, mapper files and annotations' strings.
func Bindings(s *graph.Snapshot) []Binding {
	app := applicationOf(s)
	all := slices.Concat(app.properties().bindings, app.names().bindings, app.beanNames().bindings, app.mapperNames().bindings)
	for i, b := range all {
		if b.Spelling == AsName && b.Method.Valid() && b.Place.Text != "" && b.Place.Text != b.Method.Name() {
			all[i].Spelling = AsProperty
		}
	}
	return all
}

// A binder resolves names outside Java.
type binder struct {
	*project
	app      *application
	bindings []Binding
	links    []graph.Link
	dangling []graph.Dangling
}

// fallbackAnnotations name another method of their class, in one of fallbackAttributes.
var (
	fallbackAnnotations = []string{resilience + "circuitbreaker.annotation.CircuitBreaker", resilience + "retry.annotation.Retry",
		resilience + "ratelimiter.annotation.RateLimiter", resilience + "bulkhead.annotation.Bulkhead", resilience + "timelimiter.annotation.TimeLimiter",
		"com.netflix.hystrix.contrib.javanica.annotation.HystrixCommand", "org.eclipse.microprofile.faulttolerance.Fallback", retryable,
		"com.alibaba.csp.sentinel.annotation.SentinelResource"}
	fallbackAttributes = []string{"fallbackMethod", "recover", "fallback", "blockHandler", "defaultFallback"}
	// sourceAnnotations name a method that JUnit calls for a test.
	sourceAnnotations = []string{methodSource, jupiter + "condition.EnabledIf", jupiter + "condition.DisabledIf"}
)

const (
	resilience   = "io.github.resilience4j."
	retryable    = "org.springframework.retry.annotation.Retryable"
	methodSource = jupiterParams + "provider.MethodSource"
)

func (d *description) bindings() {
	app := d.app
	d.read("beans")
	d.model.DeferDangling(func() []graph.Dangling { return slices.Concat(app.names().dangling, app.beanNames().dangling) })
	d.model.DeferLinks(func(n graph.Node) bool {
		return n.Method.Valid() && own(n.Method.Type) || !n.Method.Valid() && Prefix(n.ID()) == BeanPrefix
	}, func() []graph.Link { return app.names().links })
}

// findNames resolves the names of methods and classes. It looks for the beans only if a name needs them.
func findNames(p *project, app *application) *binder {
	b := &binder{project: p, app: app}
	for _, name := range fallbackAnnotations {
		for _, u := range p.usesOf(name) {
			b.fallbacks(u)
		}
	}
	for u := range p.onMethods(sourceAnnotations...) {
		b.testSources(u)
	}
	for u := range p.onMethods(bean) {
		from := []graph.Node{graph.NameOnly(BeanPrefix + orElse(u.texts("name", "value"), u.method.Name())[0])}
		for _, attribute := range []string{"initMethod", "destroyMethod"} {
			if name := u.text(attribute); name != "" && name != "(inferred)" {
				b.methods(from, u.placeOf(name), madeBy(u.method), "@Bean's "+attribute)
			}
		}
	}
	b.expressions()
	for doc := range p.documents("beans") {
		b.beanXML(doc)
	}
	for doc := range p.documents("web-app", "web-fragment") {
		for _, e := range doc.all() {
			if strings.HasSuffix(e.name, "-class") {
				b.class(graph.Place{Root: doc.root, Resource: doc.path, Line: e.line, Text: strings.TrimSpace(string(e.text))})
			}
		}
	}
	return b
}

func (u use) placeOf(text string) graph.Place {
	if u.method.Valid() {
		return graph.Place{Method: u.method, Text: text}
	}
	return graph.Place{Type: u.owner, Text: text}
}

// covered returns the nodes of the methods that an annotation applies to.
func (u use) covered() (nodes []graph.Node) {
	if u.method.Valid() {
		return []graph.Node{u.method.Node()}
	}
	for m := range u.owner.Methods() {
		if proxiable(m) {
			nodes = append(nodes, m.Node())
		}
	}
	return nodes
}

func (b *binder) bind(from []graph.Node, at graph.Place, m graph.Method) {
	if !own(m.Type) {
		return
	}
	b.bindings = append(b.bindings, Binding{Place: at, Type: m.Type, Method: m})
	for _, n := range from {
		if n != m.Node() {
			b.links = append(b.links, graph.Link{From: n, To: m.Node(), Kind: Binds, Place: at})
		}
	}
}

// methodsCalled returns the methods that pass a test on an object of one of the types, or of a
// subtype. Whole is false if a supertype that could have one is missing.
func methodsCalled(types []graph.Type, test func(graph.Method) bool) (found []graph.Method, whole bool) {
	whole = len(types) > 0
	for _, t := range appendNew(slices.Clone(types), classesUnder(types)...) {
		ancestors, missing := t.Home().Ancestors(t)
		whole = whole && len(missing) == 0
		for _, super := range ancestors {
			for m := range super.Methods() {
				if m.Generated() || !test(m) {
					continue
				}
				if running, ok := runs(t, m); ok {
					m = running
				}
				found = appendNew(found, m)
			}
		}
	}
	return found, whole
}

// methods binds the name at a place to the methods of that name.
func (b *binder) methods(from []graph.Node, at graph.Place, types []graph.Type, what string) []graph.Method {
	return b.matching(from, at, types, what, "method", func(m graph.Method) bool { return m.Name() == at.Text })
}

func (b *binder) matching(from []graph.Node, at graph.Place, types []graph.Type, what, kind string, test func(graph.Method) bool) []graph.Method {
	if strings.Contains(at.Text, "{") {
		return nil
	}
	found, whole := methodsCalled(types, test)
	for _, m := range found {
		b.bind(from, at, m)
	}
	if len(found) == 0 && whole && !slices.ContainsFunc(types, isBroken) {
		b.dangle(at, "%s names the %s %s, which %s does not have", what, kind, at.Text, types[0].Name())
	}
	return found
}

// isBroken reports whether t did not compile, so that its class file may lack members.
func isBroken(t graph.Type) bool {
	return slices.ContainsFunc(slices.Collect(t.Methods()), func(m graph.Method) bool { return m.Is(segment.Broken) })
}

func (b *binder) dangle(at graph.Place, format string, args ...any) {
	b.dangling = appendNew(b.dangling, graph.Dangling{Place: at, Name: at.Text, Message: fmt.Sprintf(format, args...)})
}

// class binds the name at a place to a class. A missing one is reported only if its package,
// or the one above, is the project's: any other may be in a library that is not given.
func (b *binder) class(at graph.Place) []graph.Type {
	root := at.Root
	if root == nil {
		root = cmp.Or(at.Method.Type, at.Type).Root()
	}
	types := b.classesNamed(root, at.Text)
	for _, t := range types {
		b.bindings = append(b.bindings, Binding{Place: at, Type: t})
	}
	pkg := symbol.Package(at.Text)
	if len(types) > 0 || pkg == "" || strings.Contains(at.Text, "{") || len(b.Named(at.Text)) > 0 || len(b.Named(pkg+"$"+symbol.ClassPart(at.Text))) > 0 {
		return types
	}
	for t := range b.Types(graph.Project) {
		if t.Package() == pkg || t.Package() == symbol.Package(pkg) && t.Package() != "" {
			b.dangle(at, "there is no class %s", at.Text)
			break
		}
	}
	return nil
}

func (b *binder) fallbacks(u use) {
	if u.owner.Is(segment.AnnotationType) {
		return
	}
	for _, attribute := range fallbackAttributes {
		if name := u.text(attribute); name != "" {
			classes := []graph.Type{u.owner}
			if elsewhere := u.texts(attribute+"Class", strings.Replace(attribute, "defaultF", "f", 1)+"Class"); elsewhere != nil {
				classes = ownAmong(u.owner, elsewhere)
			}
			b.methods(u.covered(), u.placeOf(name), classes, u.mark()+"'s "+attribute)
		}
	}
}

func (b *binder) testSources(u use) {
	around := []graph.Type{u.owner}
	for outer, ok := u.owner.Home().Type(u.owner.Class().Outer()); ok && !slices.Contains(around, outer); outer, ok = outer.Home().Type(outer.Class().Outer()) {
		around = append(around, outer)
	}
	for _, reference := range orElse(u.texts("value"), "") {
		name, _, _ := strings.Cut(reference, "(")
		classes := around
		if class, member, ok := strings.Cut(name, "#"); ok {
			classes, name = b.class(u.placeOf(class)), member
		}
		wanted := cmp.Or(name, u.method.Name())
		first := len(b.bindings)
		b.matching(u.covered(), u.placeOf(wanted), classes, u.mark(), "method", func(m graph.Method) bool { return m != u.method && m.Name() == wanted })
		for i := range b.bindings[first:] {
			b.bindings[first+i].Place.Text = name
		}
	}
}

// classesOfBean returns the project's types that the beans of a name may have.
func (b *binder) classesOfBean(root *graph.Root, name string) (types []graph.Type) {
	for _, def := range b.app.container().named(root, name) {
		types = appendNew(types, def.classes...)
		if len(def.classes) == 0 {
			types = appendNew(types, b.ownTypes(def.typ.name)...)
		}
	}
	return types
}

// beanXML binds the names in each <bean>, and the methods that other elements call on one.
func (b *binder) beanXML(doc document) {
	at := func(e *element, text string) graph.Place {
		return graph.Place{Root: doc.root, Resource: doc.path, Line: e.line, Text: text}
	}
	for _, e := range doc.all() {
		if ref := e.attribute("ref"); e.name != "bean" && ref != "" {
			for _, user := range e.all() { // an aspect's advice is inside it
				if name := user.attribute("method"); name != "" {
					b.methods([]graph.Node{graph.NameOnly(BeanPrefix + ref)}, at(user, name), b.classesOfBean(doc.root, ref), "<"+user.name+">")
				}
			}
		}
		if e.name != "bean" {
			continue
		}
		from := []graph.Node{graph.NameOnly(BeanPrefix + xmlBeanNames(e)[0])}
		classes := b.classesNamed(doc.root, xmlBeanClass(doc, e))
		if name := e.attribute("class"); name != "" {
			b.class(at(e, name))
		}
		if name := e.attribute("factory-method"); name != "" {
			if maker := e.attribute("factory-bean"); maker != "" {
				classes = b.classesOfBean(doc.root, maker)
			}
			factories := b.methods(from, at(e, name), classes, "factory-method")
			classes = nil
			for _, factory := range factories {
				classes = appendNew(classes, madeBy(factory)...)
			}
		} else {
			for _, t := range classes {
				for _, m := range constructors(t) {
					b.links = append(b.links, graph.Link{From: from[0], To: m.Node(), Kind: Binds, Place: at(e, e.attribute("class"))})
				}
			}
		}
		for _, attribute := range []string{"init-method", "destroy-method"} {
			if name := e.attribute(attribute); name != "" && name != "(inferred)" {
				b.methods(from, at(e, name), classes, attribute)
			}
		}
		setter := func(e *element, name string) {
			if name != "" && !strings.ContainsAny(name, ".[") {
				b.matching(from, at(e, name), classes, "<property>", "writable property", func(m graph.Method) bool { return isSetter(m) && strings.EqualFold(m.Name(), "set"+name) })
			}
		}
		for _, a := range e.attributes {
			if a.Name.Space != "" && strings.HasSuffix(doc.attribute(a.Name.Space), "/schema/p") { // the prefix, as xmlns declares it
				setter(e, strings.TrimSuffix(a.Name.Local, "-ref"))
			}
		}
		for _, child := range e.children {
			if child.name == "property" {
				setter(child, child.attribute("name"))
			}
			for _, part := range child.all() {
				ref := part.attribute("ref")
				if part.name == "ref" {
					ref = part.attribute("bean")
				}
				if len(b.app.container().named(doc.root, ref)) > 0 {
					b.links = append(b.links, graph.Link{From: from[0], To: graph.NameOnly(b.app.container().named(doc.root, ref)[0].id()), Kind: Binds, Place: at(part, ref)})
					b.beanName(at(part, ref), doc.root)
				}
			}
		}
	}
}

// beanName binds a bean's name to the class or the factory method that it comes from.
func (b *binder) beanName(at graph.Place, root *graph.Root) {
	for _, def := range b.app.container().named(root, at.Text) {
		if def.derived && def.factory.Valid() {
			b.bindings = append(b.bindings, Binding{Place: at, Type: def.factory.Type, Method: def.factory, Spelling: AsBean})
		} else if def.derived {
			b.bindings = append(b.bindings, Binding{Place: at, Type: def.home, Spelling: AsBean})
		}
	}
}

// findBeanNames resolves the names that make no link, so that no walk waits for them:
// qualifiers, the other strings that name a bean, and lists of auto-configurations.
func findBeanNames(p *project, app *application) *binder {
	b := &binder{project: p, app: app}
	if len(onlyOwn(p.mayBear(qualifier, injectNamed, resourceMark))) > 0 {
		for _, in := range app.injections() {
			b.qualifiers(in)
		}
	}
	for _, u := range p.usesOf(contextAnnotation + "DependsOn") {
		for _, name := range u.texts("value") {
			b.beanName(u.placeOf(name), u.owner.Root())
		}
	}
	for _, at := range p.listedNames() {
		b.class(at)
	}
	tracer := p.Tracer()
	for from, site := range p.Callsites("getBean") {
		if strings.HasPrefix(site.Ref.Owner(), "org.springframework.") {
			for _, name := range tracer.At(from, site).Argument(0).Strings() {
				b.beanName(graph.Place{Method: from, Line: site.Line, Text: name}, from.Type.Root())
			}
		}
	}
	return b
}

// qualifiers reports a name only if no library and no code could give it a bean.
func (b *binder) qualifiers(in *injection) {
	attributes := map[string]string{qualifier: "value", injectNamed: "value", resourceMark: "name"}
	optional := in.wrapped || slices.ContainsFunc(in.annotations, func(a annotation) bool {
		return a.text("required") == "false" || strings.HasSuffix(a.name, ".Nullable")
	})
	for _, a := range in.annotations {
		at := in.place()
		if at.Text = a.text(attributes[a.name]); at.Text == "" {
			continue
		}
		b.beanName(at, in.class.Root())
		c := b.app.container()
		ours := len(ownAmong(in.class, []string{in.wanted.name})) > 0 && len(c.ofType[in.wanted.name]) > 0
		if len(in.beans) == 0 && len(c.withName[at.Text]) == 0 && ours && !optional && !c.open && in.into != nil && !strings.ContainsAny(at.Text, "{:/") {
			b.dangle(at, "%s names the bean %s, and no %s is called that", a.mark(), at.Text, in.wanted.name)
		}
	}
}
