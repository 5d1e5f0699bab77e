package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	jaxrs           = "jakarta.ws.rs."
	jaxrsPath       = jaxrs + "Path"
	jaxrsProvider   = jaxrs + "ext.Provider"
	applicationPath = jaxrs + "ApplicationPath"
	httpMethod      = jaxrs + "HttpMethod"
)

// maxPathsPerResource bounds the paths listed for one class. Sub-resources that
// lead to each other have a path for every order of them.
const maxPathsPerResource = 100

func (d *description) jaxrsRoutes() {
	paths := map[graph.Type]int{}
	for _, t := range classesUnder(d.bearers(jaxrsPath)) {
		if class, ok := d.onType(jaxrsOrder(t), jaxrsPath); ok {
			d.resource(jaxrsJoin(d.applicationPrefix(class.owner), class.text("value")), []graph.Type{t}, paths)
		}
	}
	for _, t := range classesUnder(d.bearers(jaxrsProvider)) {
		if d.has(t, jaxrsProvider) {
			for _, m := range overrides(t) {
				d.enter(KindProvider, simpleName(t), t, m)
			}
		}
	}
}

// applicationPrefix returns the path of the one application that can see the
// resource and is written for the same namespace. Of several, none is chosen,
// since they say in code which resources are theirs.
func (d *description) applicationPrefix(resource graph.Type) string {
	var paths []string
	for _, u := range d.usesOf(applicationPath) {
		if u.owner.Home().Holds(resource) && usesJavax(u.owner) == usesJavax(resource) {
			paths = appendNew(paths, strings.TrimSuffix(u.text("value"), "*"))
		}
	}
	for _, key := range []string{"spring.jersey.application-path", "quarkus.rest.path", "quarkus.resteasy.path"} {
		if set := d.app.serviceSetting(resource, key, "")[0]; set != "" {
			return set
		}
	}
	if len(paths) != 1 {
		return ""
	}
	return paths[0]
}

func usesJavax(t graph.Type) bool {
	return slices.ContainsFunc(t.Class().Annotations(), func(a segment.Annotation) bool { return strings.HasPrefix(a.Type, "javax.ws.rs.") })
}

// jaxrsOrder returns t's hierarchy with classes before interfaces.
func jaxrsOrder(t graph.Type) []graph.Type {
	return appendNew(slices.Collect(t.Home().Superclasses(t)), t.Ancestors()...)
}

// resource adds the routes of the last class of a chain of locators. A method
// takes its annotations from one declaration, the nearest that has any.
func (d *description) resource(prefix string, chain []graph.Type, paths map[graph.Type]int) {
	t := chain[len(chain)-1]
	paths[t]++
	type mapping struct {
		method, declared graph.Method
		verb, path       string
	}
	var mappings []mapping
	for u, m := range d.inherited(t, jaxrsOrder(t), httpMethod, jaxrsPath) {
		i := slices.IndexFunc(mappings, func(known mapping) bool { return known.method == m })
		if i < 0 {
			i, mappings = len(mappings), append(mappings, mapping{method: m, declared: u.method})
		}
		switch {
		case mappings[i].declared != u.method:
		case u.name == httpMethod:
			mappings[i].verb = u.text("value")
		default:
			mappings[i].path = u.text("value")
		}
	}
	for _, m := range mappings {
		path := jaxrsJoin(prefix, m.path)
		switch {
		case !m.method.Is(segment.Public):
		case m.verb != "":
			d.enterRoute(m.verb, d.basePaths(t, jaxrsBases), path, t, m.method)
		default:
			d.enter(KindLocator, path, t, m.method)
			for _, sub := range located(m.method) {
				if !slices.Contains(chain, sub) && paths[sub] < maxPathsPerResource {
					d.resource(path, append(slices.Clip(chain), sub), paths)
				}
			}
		}
	}
}

// located returns the classes that a locator may return, as objects or as
// classes. For one that returns Object, they are those that its code names.
func located(locator graph.Method) []graph.Type {
	names := signatureOf(locator).result.classes(nil)
	if symbol.Return(locator.Descriptor()) == object {
		names = namedBy(locator, segment.OpNew, segment.OpClass)
	}
	return classesUnder(ownAmong(locator.Type, names))
}

// namedBy returns the types that m's code names with one of the operations.
func namedBy(m graph.Method, ops ...segment.Op) []string {
	var names []string
	for site := range m.Code().Sites() {
		if slices.Contains(ops, site.Op) {
			names = appendNew(names, site.Ref.Owner())
		}
	}
	return names
}

// ownAmong returns the project's types that the names mean in the code of from.
func ownAmong(from graph.Type, names []string) []graph.Type {
	var types []graph.Type
	for _, name := range names {
		if t, ok := from.Home().Type(name); ok && own(t) {
			types = append(types, t)
		}
	}
	return types
}

func jaxrsJoin(prefix, path string) string {
	return "/" + strings.Trim(strings.Trim(prefix, "/")+"/"+strings.Trim(path, "/"), "/")
}
