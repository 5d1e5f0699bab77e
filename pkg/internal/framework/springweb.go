package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

const (
	springWeb      = "org.springframework.web.bind.annotation."
	springExchange = "org.springframework.web.service.annotation."
	requestMapping = springWeb + "RequestMapping"
	httpExchange   = springExchange + "HttpExchange"
	controller     = stereotype + "Controller"

	anyVerb = "ANY"
)

// springRoutes serves MVC and WebFlux, which share their annotations. The
// nearest mapping of a method wins, and so does that of its class.
func (d *description) springRoutes() {
	prefixesOf := d.pathPrefixes()
	for _, t := range classesUnder(d.bearers(controller, requestMapping)) {
		hierarchy := springOrder(t)
		class, mapped := d.onType(hierarchy, requestMapping, httpExchange)
		if _, ok := d.onType(hierarchy, controller); !ok && (!mapped || !d.has(t, component) || !beforeSpring6(t)) {
			continue
		}
		bases := combine(d.basePaths(t, springBases), prefixesOf(t), underPrefix)
		var done []graph.Method
		for u, m := range d.inherited(t, hierarchy, requestMapping, httpExchange) {
			if slices.Contains(done, m) {
				continue
			}
			done = append(done, m)
			for _, verb := range orElse(appendNew(slices.Clone(class.texts("method")), u.texts("method")...), anyVerb) {
				for _, prefix := range orElse(class.texts("path", "url", "value"), "") {
					for _, path := range orElse(u.texts("path", "url", "value"), "") {
						d.enterRoute(verb, bases, springPath(prefix, path), t, m)
					}
				}
			}
		}
	}
}

// beforeSpring6 reports whether a mapping alone makes a bean a controller.
func beforeSpring6(t graph.Type) bool {
	_, web := t.Home().Type(requestMapping)
	_, six := t.Home().Type("org.springframework.http.HttpStatusCode")
	return web && !six
}

// springOrder returns t's hierarchy as Spring searches it for annotations:
// depth first, with interfaces before the superclass.
func springOrder(t graph.Type) []graph.Type {
	var order typeSet
	var visit func(graph.Type)
	visit = func(at graph.Type) {
		if at.Origin() == graph.JDK || !order.add(at) {
			return
		}
		class := at.Class()
		for i := range class.NumInterfaces() {
			if super, ok := t.Home().Type(class.Interface(i)); ok {
				visit(super)
			}
		}
		if super, ok := t.Home().Type(class.Super()); ok {
			visit(super)
		}
	}
	visit(t)
	return order.list
}

// springPath keeps a final slash, which Spring tells apart.
func springPath(prefix, path string) string {
	if prefix == "" || path == "" {
		return cmp.Or(prefix, path)
	}
	return strings.TrimSuffix(strings.TrimSuffix(rooted(prefix), "/*"), "/") + rooted(path)
}

func rooted(path string) string { return "/" + strings.TrimPrefix(path, "/") }

func orElse[T any](values []T, fallback T) []T {
	if len(values) == 0 {
		return []T{fallback}
	}
	return values
}
