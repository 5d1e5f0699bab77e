package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Role says why a framework has a type in hand.
type Role string

// The roles. A type with several has the first.
const (
	AutoConfiguration Role = "auto-configuration" // listed for Spring Boot under META-INF
	Component         Role = "component"          // a container constructs it
	Properties        Role = "properties"         // settings are bound to it
	Entity            Role = "entity"             // a database's rows are mapped to it
	Repository        Role = "repository"         // an interface that a framework implements
	Bean              Role = "bean"               // a factory method hands it to a container
	Bound             Role = "bound"              // JSON, XML or a result set is mapped to or from it
	Named             Role = "named"              // an annotation names it, as a converter or the like
	Annotated         Role = "annotated"          // it has an annotation that is not modelled
)

// A Managed is a type of the project whose objects a framework makes or
// inspects out of sight.
type Managed struct {
	Type graph.Type
	Role Role
	// Methods are those that the framework may call, beside entry points:
	// constructors, injection points, accessors of what it maps, and overrides
	// of a library's or the JDK's methods. Inherited ones are among them.
	Methods []graph.Method
}

// ManagedTypes returns the project's managed types. It errs on the side of more.
func ManagedTypes(s *graph.Snapshot) []Managed {
	types := slices.Collect(s.Types(graph.Project))
	r := declaredRoles(s, types)
	for u := range r.onMethods(bean) {
		for _, t := range madeBy(u.method) {
			r.add(t, Bean)
		}
	}
	r.payloads(types)
	for _, t := range types {
		for _, a := range t.Class().EveryAnnotation() {
			for _, class := range ownAmong(t, a.AppendTypes(nil)) {
				if concrete(class) {
					r.add(class, Named, constructors(class)...)
				}
			}
		}
	}
	for _, b := range applicationOf(s).names().bindings {
		if b.Method.Valid() && b.Place.Resource != "" {
			r.add(b.Type, Component, b.Method)
		}
	}
	r.annotated(types)
	return r.managed
}

// Components returns the managed types that are declared to have that role. It costs far less
// than ManagedTypes, which also searches for data.
func Components(s *graph.Snapshot) map[graph.Type]bool {
	components := map[graph.Type]bool{}
	for _, managed := range declaredRoles(s, slices.Collect(s.Types(graph.Project))).managed {
		components[managed.Type] = managed.Role == Component
	}
	return components
}

func declaredRoles(s *graph.Snapshot, types []graph.Type) *registry {
	r := &registry{project: newProject(s), index: map[graph.Type]int{}}
	r.construct(AutoConfiguration, r.listedClasses()...)
	r.containers(types)
	r.persistence()
	return r
}

type registry struct {
	*project
	managed []Managed
	index   map[graph.Type]int
	mapped  typeSet // those whose properties are recorded
}

// add records t, with its hooks, its overrides and the given methods.
func (r *registry) add(t graph.Type, role Role, methods ...graph.Method) {
	i, ok := r.index[t]
	if !ok {
		i, r.index[t] = len(r.managed), len(r.managed)
		managed := Managed{Type: t, Role: role}
		for _, m := range members(t) {
			if m.Name() != symbol.Constructor && (slices.ContainsFunc(m.Code().Annotations(), isHook) || takesFromCDI(m)) {
				if running, ok := runs(t, m); ok {
					managed.Methods = appendNew(managed.Methods, running)
				}
			}
		}
		if concrete(t) {
			managed.Methods = appendNew(managed.Methods, overrides(t)...)
		}
		r.managed = append(r.managed, managed)
	}
	r.managed[i].Methods = appendNew(r.managed[i].Methods, methods...)
}

// isHook reports whether an annotation has a framework call its method on a managed object.
func isHook(a segment.Annotation) bool {
	return isBinding(a) || hasAnyPrefix(standard(a.Type), "org.springframework.beans.factory.annotation.", "jakarta.inject.", "com.google.inject.",
		"jakarta.annotation.Resource", "jakarta.persistence.", "jakarta.validation.", "jakarta.enterprise.", "jakarta.ejb.", "jakarta.interceptor.",
		springData+"annotation.", springData+"domain.", "org.springframework.jmx.export.annotation.", "org.springframework.retry.annotation.Recover",
		"org.springframework.boot.actuate.endpoint.annotation.", "org.aspectj.lang.annotation.Pointcut")
}

// takesFromCDI reports whether m observes an event or disposes of a bean, which
// only a parameter's annotation says.
func takesFromCDI(m graph.Method) bool {
	return slices.ContainsFunc(slices.Concat(m.Code().ParameterAnnotations()...), func(a segment.Annotation) bool {
		return hasAnyPrefix(standard(a.Type), "jakarta.enterprise.event.Observes", "jakarta.enterprise.inject.Disposes")
	})
}

// listedNames returns the places of the names in Spring Boot's lists under META-INF.
func (p *project) listedNames() (places []graph.Place) {
	for _, root := range p.Roots() {
		if root.Origin != graph.Project {
			continue
		}
		for _, unit := range root.Units {
			for path, data := range unit.Resources() {
				if !strings.HasSuffix(path, "/spring.factories") && !strings.HasSuffix(path, ".imports") {
					continue
				}
				for i, line := range strings.Split(string(data), "\n") {
					line, _, _ = strings.Cut(line, "#")
					for name := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune("\ufeff=:,\\ \t\r", c) }) {
						places = append(places, graph.Place{Root: root, Resource: path, Line: i + 1, Text: name})
					}
				}
			}
		}
	}
	return places
}

func (p *project) listedClasses() (types []graph.Type) {
	for _, at := range p.listedNames() {
		types = append(types, p.ownTypes(at.Text)...)
	}
	return types
}

func (r *registry) construct(role Role, types ...graph.Type) {
	for _, t := range types {
		r.add(t, role, constructors(t)...)
	}
}

// containers adds what Spring, CDI, EJB, JAX-RS and servlet containers
// construct, and what the launcher does for an instance main method.
func (r *registry) containers(types []graph.Type) {
	for _, t := range types {
		for _, u := range r.usesIn(t) {
			switch {
			case u.name == "org.springframework.context.annotation.Import":
				r.construct(Component, ownAmong(t, u.texts("value"))...)
			case u.name == configurationProperties && u.method.Valid():
				r.bind(Properties, madeBy(u.method)...)
			case u.method.Valid() || !concrete(t):
			case u.name == configurationProperties:
				r.bind(Properties, t)
			case hasAnyPrefix(u.name, "jakarta.inject.", "jakarta.enterprise.context.", "jakarta.ejb.", "com.google.inject.") ||
				slices.Contains([]string{component, jaxrsProvider, applicationPath, "jakarta.websocket.server.ServerEndpoint",
					"org.openjdk.jmh.annotations.State"}, u.name):
				r.construct(Component, t)
			}
		}
	}
	for _, entry := range r.Model().EntryPoints() {
		if entry.Kind == KindHTTP || entry.Kind == KindLocator || entry.Kind == KindMain && !entry.Method.Is(segment.Static) {
			r.construct(Component, entry.Class)
		}
	}
	for _, part := range r.webParts(applicationOf(r.Snapshot), slices.Collect(r.documents("web-app", "web-fragment"))) {
		r.construct(Component, part.class)
	}
	for doc := range r.documents("beans") {
		for _, e := range doc.all() {
			r.xmlBean(e)
		}
	}
}

func (r *registry) xmlBean(e *element) {
	called := []string{e.attribute("init-method"), e.attribute("destroy-method"), e.attribute("factory-method")}
	for _, t := range r.ownTypes(e.attribute("class")) {
		r.construct(Component, t)
		r.add(t, Component, slices.DeleteFunc(members(t), func(m graph.Method) bool {
			return !slices.Contains(called, m.Name()) && !isSetter(m)
		})...)
	}
}

var entityAnnotations = []string{jpa + "Entity", jpa + "Embeddable", jpa + "MappedSuperclass", springData + "mongodb.core.mapping.Document",
	springData + "relational.core.mapping.Table", "com.baomidou.mybatisplus.annotation.TableName"}

// persistence adds entities, repositories with their custom parts, mappers, and
// whatever the methods of the last two take and give.
func (r *registry) persistence() {
	for _, t := range r.readMappingFiles().classes {
		r.bind(Entity, t)
		for _, u := range keep(r.usesIn(t), func(u use) bool { return u.method.Valid() && hasAnyPrefix(u.name, jpa+"Pre", jpa+"Post") }) {
			r.add(t, Entity, u.method)
		}
	}
	for _, t := range onlyOwn(r.mayBear(append([]string{jpa + "Converter"}, entityAnnotations...)...)) {
		if r.has(t, entityAnnotations...) {
			r.bind(Entity, t)
		} else if r.has(t, jpa+"Converter") {
			r.construct(Component, t)
		}
	}
	documents := slices.Collect(r.documents("mapper", "configuration"))
	r.construct(Component, r.mybatisPlugins()...)
	repositories := r.repositories()
	for _, t := range repositories {
		for _, fragment := range r.fragmentsOf(t) {
			r.construct(Component, fragment)
			r.add(fragment, Component, keep(members(fragment), func(m graph.Method) bool { return len(m.Overridden()) > 0 && !m.Is(segment.Abstract) })...)
		}
	}
	for _, t := range append(repositories, r.mappers(documents)...) {
		r.add(t, Repository)
		r.bind(Bound, typeArgumentsOf(t)...)
		for _, m := range members(t) {
			r.bind(Bound, typesOf(t, m)...)
		}
	}
	for _, doc := range documents {
		for _, e := range doc.all() {
			for _, attribute := range []string{"type", "resultType", "parameterType", "ofType", "javaType", "typeHandler", "handler", "interceptor"} {
				r.bind(Bound, r.ownTypes(e.attribute(attribute))...)
			}
		}
	}
}
