package framework

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	contextAnnotation = springContext + "annotation."
	bootProperties    = "org.springframework.boot.context.properties."
	springBootApp     = "org.springframework.boot.autoconfigure.SpringBootApplication"
	injectNamed       = "jakarta.inject.Named"
	factoryBean       = "org.springframework.beans.factory.FactoryBean"
	feignClientMark   = "org.springframework.cloud.openfeign.FeignClient"
)

// A definition is one bean of Spring's container, as the project declares it.
type definition struct {
	names   []string     // its name, then its aliases
	derived bool         // the name comes from that of its class or its factory method
	home    graph.Type   // its class, or that of its factory method; not valid for a library's class in XML
	factory graph.Method // valid if a @Bean method makes it
	parent  *definition  // the bean that has the factory method
	typ     generic      // as it is declared
	classes []graph.Type // the project's classes that its object may have
	opaque  bool         // its object may be of other classes too
	primary bool
	// conditional is set if it may be absent: a profile, a condition, a test or code decides.
	conditional bool
	annotations []annotation
	place       graph.Place
	root        *graph.Root
}

func (b *definition) id() string { return BeanPrefix + b.names[0] }

// A container holds every bean that the project may define, in any profile.
type container struct {
	snapshot *graph.Snapshot
	beans    []*definition
	withName map[string][]*definition
	ofType   map[string][]*definition // by each supertype's name
	ofClass  map[graph.Type][]*definition
	// open is set if code registers beans, which may then have any name or type.
	open bool
}

// A containerBuilder finds the beans.
type containerBuilder struct {
	*project
	*container
	pending []*definition // whose imports and factory methods are still to be read
}

func findBeans(p *project) *container {
	c := &containerBuilder{project: p, container: &container{
		snapshot: p.Snapshot, withName: map[string][]*definition{}, ofType: map[string][]*definition{}, ofClass: map[graph.Type][]*definition{},
	}}
	if !p.usesSpring() {
		return c.container
	}
	documents := slices.Collect(p.documents("beans"))
	c.scanned(documents)
	for _, t := range p.listedClasses() {
		c.addClass(t, t.Name(), true)
	}
	for _, doc := range documents {
		c.declaredIn(doc)
	}
	c.proxies()
	c.expandPending()
	c.registeredInCode()
	c.expandPending()
	return c.container
}

func (c *containerBuilder) add(b *definition) {
	b.conditional = b.conditional || b.root.Test || b.parent != nil && b.parent.conditional
	for _, a := range b.annotations {
		b.primary = b.primary || a.name == contextAnnotation+"Primary"
		b.conditional = b.conditional || a.name == contextAnnotation+"Profile" || strings.HasPrefix(symbol.SimpleName(a.name), "Conditional") ||
			a.text("autowireCandidate") == "false" || a.text("defaultCandidate") == "false"
	}
	c.beans = append(c.beans, b)
	for _, name := range b.names {
		c.withName[name] = append(c.withName[name], b)
	}
	supertypes := []string{b.typ.name}
	for _, t := range slices.Concat(c.Named(b.typ.name), b.classes) {
		ancestors, missing := t.Home().Ancestors(t)
		for _, super := range ancestors {
			supertypes = appendNew(supertypes, super.Name())
		}
		supertypes = appendNew(supertypes, missing...)
	}
	for _, name := range supertypes {
		c.ofType[name] = append(c.ofType[name], b)
	}
	for _, t := range b.classes {
		c.ofClass[t] = append(c.ofClass[t], b)
	}
	if len(b.classes) > 0 {
		c.pending = append(c.pending, b)
	}
}

// annotationsOn returns the annotations of a method or, if that is not valid, of the class itself.
func (p *project) annotationsOn(t graph.Type, m graph.Method) []annotation {
	if m.Valid() {
		return p.expand(t.Home(), m.Code().Annotations())
	}
	return p.expand(t.Home(), t.Class().Annotations())
}

// addClass adds the bean that Spring constructs from a class, unless it has one.
func (c *containerBuilder) addClass(t graph.Type, name string, conditional bool) {
	if slices.ContainsFunc(c.ofClass[t], func(b *definition) bool { return b.home == t && !b.factory.Valid() }) {
		return
	}
	b := &definition{names: []string{name}, derived: true, home: t, typ: generic{name: t.Name()}, classes: []graph.Type{t}, opaque: !concrete(t),
		conditional: conditional, annotations: c.annotationsOn(t, graph.Method{}), place: graph.Place{Type: t}, root: t.Root()}
	for _, a := range b.annotations {
		if given := a.text("value"); given != "" && a.values["value"].Kind == segment.ElementString && c.namesBean(t, a.name) {
			b.names, b.derived = []string{given}, false
			break
		}
	}
	if args := typeArguments(t, factoryBean); t.Extends(factoryBean) {
		product := *b
		product.typ, product.classes, product.opaque = append(args, generic{name: object})[0], nil, true
		c.add(&product)
		b.names = []string{"&" + b.names[0]}
	}
	c.add(b)
}

// namesBean reports whether an annotation is a stereotype, whose value is the bean's name.
func (p *project) namesBean(t graph.Type, name string) bool {
	return name == injectNamed || !strings.HasSuffix(name, "ControllerAdvice") &&
		slices.ContainsFunc(p.expand(t.Home(), []segment.Annotation{{Type: name}}), func(a annotation) bool { return a.name == component })
}

// defaultBeanName is a class's short name as JavaBeans decapitalizes it.
func defaultBeanName(className string) string {
	name := []rune(strings.ReplaceAll(symbol.ClassPart(className), "$", "."))
	if len(name) == 1 || len(name) > 1 && !unicode.IsUpper(name[1]) {
		name[0] = unicode.ToLower(name[0])
	}
	return string(name)
}

// A scan is the packages in which one application looks for classes.
type scan struct {
	root     *graph.Root
	packages []string
	filtered bool
}

func (s scan) covers(t graph.Type) bool { return inPackages(t, s.packages) }

func inPackages(t graph.Type, packages []string) bool { return isScanned(t.Package(), packages) }

// isScanned takes a computed name for any package.
func isScanned(name string, packages []string) bool {
	return slices.ContainsFunc(packages, func(pkg string) bool {
		if fixed := strings.IndexAny(pkg, "*$#"); fixed >= 0 {
			return strings.HasPrefix(name+".", pkg[:fixed])
		}
		return pkg == "" || strings.HasPrefix(name+".", pkg+".")
	})
}

func splitList(texts ...string) []string {
	return strings.FieldsFunc(strings.Join(texts, ","), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

func scanOf(u use) scan {
	packages := splitList(u.texts("basePackages", "scanBasePackages", "value")...)
	for _, class := range u.texts("basePackageClasses", "scanBasePackageClasses") {
		packages = append(packages, symbol.Package(class))
	}
	return scan{u.owner.Root(), orElse(packages, u.owner.Package()), len(u.values["excludeFilters"].Array) > 0 && u.name != springBootApp}
}

// scanned adds the components. One that no application scans is no bean. A project that
// declares no scan at all is scanned by others.
func (c *containerBuilder) scanned(documents []document) {
	var scans []scan
	for _, u := range slices.Concat(c.usesOf(springBootApp), c.usesOf(contextAnnotation+"ComponentScan")) {
		if !u.owner.Is(segment.AnnotationType) {
			scans = append(scans, scanOf(u))
		}
	}
	for _, doc := range documents {
		for _, e := range doc.all() {
			if e.name == "component-scan" {
				scans = append(scans, scan{doc.root, splitList(e.attribute("base-package")), len(e.children) > 0})
			}
		}
	}
	inCode := false
	for _, name := range []string{"scan", "doScan", "findCandidateComponents"} {
		for _, site := range c.Callsites(name) {
			inCode = inCode || strings.HasPrefix(site.Ref.Owner(), "org.springframework.")
		}
	}
	for _, site := range c.Mentions(contextAnnotation + "AnnotationConfigApplicationContext") {
		inCode = inCode || site.Ref.Name() == symbol.Constructor && strings.Contains(site.Ref.Descriptor(), "String")
	}
	for _, t := range c.bearers(component, injectNamed) {
		if !concrete(t) || t.Is(segment.Local|segment.Anonymous) || t.Class().Outer() != "" && !t.Is(segment.Static) || !c.has(t, component, injectNamed) {
			continue
		}
		reaching := slices.DeleteFunc(slices.Clone(scans), func(s scan) bool { return !onOneClasspath(c.Snapshot, t.Root(), s.root) })
		surely := slices.ContainsFunc(reaching, func(s scan) bool { return s.covers(t) && !s.filtered && !s.root.Test })
		nobodyScans := !slices.ContainsFunc(reaching, func(s scan) bool { return !s.root.Test })
		possibly := inCode || t.Root().Test || c.has(t, springBootApp, contextAnnotation+"ComponentScan") ||
			slices.ContainsFunc(reaching, func(s scan) bool { return s.covers(t) })
		if surely || nobodyScans || possibly {
			c.addClass(t, defaultBeanName(t.Name()), !surely && !nobodyScans)
		}
	}
	for _, u := range c.usesOf(bootProperties + "ConfigurationPropertiesScan") {
		for _, t := range c.bearers(configurationProperties) {
			if scanOf(u).covers(t) && c.has(t, configurationProperties) {
				c.addProperties(t, false)
			}
		}
	}
}

func onOneClasspath(s *graph.Snapshot, a, b *graph.Root) bool {
	return a == b || slices.ContainsFunc(s.Classpaths(), func(cp *graph.Classpath) bool { return cp.HoldsRoot(a) && cp.HoldsRoot(b) })
}

func (c *containerBuilder) addProperties(t graph.Type, conditional bool) {
	u, _ := c.onType(t.Ancestors(), configurationProperties)
	c.addClass(t, strings.TrimPrefix(u.text("prefix", "value")+"-"+t.Name(), "-"), conditional)
}

// proxies adds the interfaces that a framework implements.
func (c *containerBuilder) proxies() {
	types := appendNew(c.repositories(), c.mappers(slices.Collect(c.documents("mapper")))...)
	for _, u := range c.usesOf("org.mybatis.spring.annotation.MapperScan") {
		packages := scanOf(u)
		for t := range c.Types(graph.Project) {
			if t.Is(segment.Interface) && !t.Is(segment.AnnotationType|segment.Synthetic) && packages.covers(t) {
				types = appendNew(types, t)
			}
		}
	}
	for _, t := range types {
		generic := len(parseSignature(t.Class().Signature()).variables) > 0
		if generic || c.has(t, springData+"repository.NoRepositoryBean") {
			continue
		}
		c.addClass(t, defaultBeanName(t.Name()), false)
		for _, fragment := range c.fragmentsOf(t) {
			c.addClass(fragment, defaultBeanName(fragment.Name()), true)
		}
	}
	for _, t := range c.bearers(feignClientMark) {
		c.addClass(t, t.Name(), false)
	}
}

// expandPending adds what the beans so far import and make.
func (c *containerBuilder) expandPending() {
	for len(c.pending) > 0 {
		b := c.pending[0]
		c.pending = c.pending[1:]
		for _, t := range b.classes {
			if concrete(t) && !b.factory.Valid() {
				c.configure(b, t)
			}
		}
	}
}

func (c *containerBuilder) configure(b *definition, t graph.Type) {
	hierarchy := onlyOwn(t.Ancestors())
	for _, super := range hierarchy {
		for _, a := range c.annotationsOn(super, graph.Method{}) {
			switch a.name {
			case contextAnnotation + "Import":
				for _, imported := range ownAmong(t, a.texts("value")) {
					selects := imported.Extends(contextAnnotation+"ImportSelector") || imported.Extends(contextAnnotation+"ImportBeanDefinitionRegistrar")
					if c.open = c.open || selects; !selects {
						c.addClass(imported, imported.Name(), b.conditional)
					}
				}
			case bootProperties + "EnableConfigurationProperties":
				for _, enabled := range ownAmong(t, a.texts("value")) {
					c.addProperties(enabled, b.conditional)
				}
			}
		}
	}
	var done []graph.Method
	for u, m := range c.inherited(t, hierarchy, bean) {
		if slices.Contains(done, m) {
			continue
		}
		done = append(done, m)
		made := &definition{names: orElse(u.texts("name", "value"), m.Name()), derived: u.text("name", "value") == "", home: t, factory: m, parent: b,
			typ: signatureOf(m).result, classes: madeBy(m), annotations: c.annotationsOn(u.owner, u.method), place: graph.Place{Method: m}, root: t.Root()}
		made.typ.name = symbol.Return(m.Descriptor())
		if product, ok := t.Home().Type(made.typ.name); ok && product.Extends(factoryBean) {
			made.typ, made.opaque = slices.Concat(made.typ.args, typeArguments(product, factoryBean), []generic{{name: object}})[0], true
		}
		c.add(made)
	}
}

// registeredInCode adds the classes that code or a test hands to a container, and the
// configurations that are beans for a reason that is not seen.
func (c *containerBuilder) registeredInCode() {
	register := func(types []graph.Type) {
		for _, t := range types {
			if concrete(t) && len(c.ofClass[t]) == 0 {
				c.addClass(t, defaultBeanName(t.Name()), true)
			}
		}
	}
	for _, name := range []string{"register", "registerBean", "registerSingleton", "registerBeanDefinition", "withBean", "withUserConfiguration", "run", "sources"} {
		for m, site := range c.Callsites(name) {
			if !hasAnyPrefix(site.Ref.Owner(), springContext, "org.springframework.beans.", "org.springframework.web.context.", "org.springframework.boot.SpringApplication",
				"org.springframework.boot.builder.", "org.springframework.boot.test.context.") {
				continue
			}
			if register(ownAmong(m.Type, namedBy(m, segment.OpClass))); strings.Contains(name, "Bean") || name == "registerSingleton" {
				c.open = true
				register(ownAmong(m.Type, namedBy(m, segment.OpNew)))
			}
		}
	}
	for m := range c.Mentions(contextAnnotation + "AnnotationConfigApplicationContext") {
		register(ownAmong(m.Type, namedBy(m, segment.OpClass)))
	}
	const springTest = "org.springframework.test.context."
	for _, name := range []string{contextAnnotation + "Import", springTest + "ContextConfiguration", "org.springframework.boot.test.context.SpringBootTest",
		springTest + "junit.jupiter.SpringJUnitConfig"} {
		for _, u := range c.usesOf(name) {
			if u.owner.Root().Test || u.owner.Is(segment.AnnotationType) {
				register(ownAmong(u.owner, u.texts("classes", "value")))
			}
		}
	}
	for _, t := range c.bearers(bean) {
		outer, nested := t.Home().Type(t.Class().Outer())
		if t.Root().Test || c.open || nested && len(c.ofClass[outer]) > 0 {
			register([]graph.Type{t})
		}
	}
}

// xmlBeanNames returns the names of a <bean>. One with none is called after its class.
func xmlBeanNames(e *element) []string {
	return orElse(splitList(e.attribute("id"), e.attribute("name")), cmp.Or(e.attribute("class"), e.attribute("parent"), e.attribute("factory-bean")))
}

func (c *containerBuilder) declaredIn(doc document) {
	aliases := map[string][]string{}
	for _, e := range doc.all() {
		if e.name == "alias" {
			aliases[e.attribute("name")] = append(aliases[e.attribute("name")], e.attribute("alias"))
		}
	}
	for _, e := range doc.all() {
		names := xmlBeanNames(e)
		if e.name != "bean" || e.attribute("abstract") == "true" || names[0] == "" {
			continue
		}
		// Whether the file is loaded is not followed, so the bean may be absent.
		b := &definition{names: append(names, aliases[names[0]]...), typ: generic{name: cmp.Or(xmlBeanClass(doc, e), object)}, primary: e.attribute("primary") == "true",
			conditional: true, place: graph.Place{Root: doc.root, Resource: doc.path, Line: e.line}, root: doc.root}
		for _, child := range e.children {
			if child.name == "qualifier" {
				b.names = append(b.names, child.attribute("value"))
			}
		}
		b.classes = c.classesNamed(doc.root, b.typ.name)
		if len(b.classes) > 0 {
			b.home = b.classes[0]
		}
		if e.attribute("factory-method") != "" || slices.ContainsFunc(c.Named(b.typ.name), func(t graph.Type) bool { return t.Extends(factoryBean) }) {
			b.typ, b.classes, b.opaque = generic{name: object}, nil, true
		}
		c.add(b)
	}
}

// xmlBeanClass returns the class of a <bean>, which may come from a parent in the same file.
func xmlBeanClass(doc document, e *element) string {
	for range maxXMLDepth {
		parent := e.attribute("parent")
		if e.attribute("class") != "" || parent == "" {
			break
		}
		i := slices.IndexFunc(doc.children, func(other *element) bool { return other.name == "bean" && slices.Contains(xmlBeanNames(other), parent) })
		if i < 0 {
			break
		}
		e = doc.children[i]
	}
	return e.attribute("class")
}

// classesNamed returns the project's classes that a resource may mean. As in Spring, a
// nested class may be written with a dot.
func (p *project) classesNamed(root *graph.Root, name string) []graph.Type {
	types := p.ownTypes(name)
	if i := strings.LastIndexByte(name, '.'); len(types) == 0 && i > 0 {
		types = p.ownTypes(name[:i] + "$" + name[i+1:])
	}
	if near := slices.DeleteFunc(slices.Clone(types), func(t graph.Type) bool { return !onOneClasspath(p.Snapshot, t.Root(), root) }); len(near) > 0 {
		return near
	}
	return types
}

// named returns the beans of that name that may be in one application with code of a root.
func (c *container) named(root *graph.Root, name string) []*definition {
	return c.beside(root, c.withName[name])
}

func (c *container) beside(root *graph.Root, beans []*definition) []*definition {
	return slices.DeleteFunc(slices.Clone(beans), func(b *definition) bool { return !onOneClasspath(c.snapshot, root, b.root) })
}
