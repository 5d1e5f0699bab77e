package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// functionalPackages hold the router functions of MVC and of WebFlux, which are alike.
var functionalPackages = []string{"org.springframework.web.servlet.function.", "org.springframework.web.reactive.function.server."}

var httpVerbs = []string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"}

// isFunctional reports whether a type is the one of that simple name in either package.
func isFunctional(name, simple string) bool {
	return hasAnyPrefix(name, functionalPackages...) && symbol.ClassPart(name) == simple
}

// A requestShape is what a request predicate asks of the verb and the path. "" asks nothing.
type requestShape struct{ verb, path string }

// A routerReader enters the routes of one router.
type routerReader struct {
	*codeReader
	d     *description
	home  graph.Type
	bases []string
	left  int // calls that may still be read, since routers can hold each other
	// handlers are those of the routes so far.
	handlers []graph.Method
	read     map[routeSite]bool // by any reader
}

// A routeSite is a call of the API, by its line and its method's name.
type routeSite struct {
	graph.Place
	name string
}

// functionalRoutes adds the routes of the router functions that are beans or that code serves. Any
// other that is made may be served too, below a path that is not known.
func (d *description) functionalRoutes() {
	var types, servers []string
	for _, pkg := range functionalPackages {
		types, servers = append(types, pkg+"RouterFunctions", pkg+"RouterFunctions$Builder", pkg+"RouterFunction"), append(servers, pkg+"support.RouterFunctionMapping")
	}
	code, read := d.codeReader(d.app), map[routeSite]bool{}
	reader := func(home graph.Type, bases ...string) *routerReader {
		return &routerReader{codeReader: code, d: d, home: home, bases: bases, left: 16 * maxChain, read: read}
	}
	for u := range d.onMethods(bean) {
		if isFunctional(symbol.Return(u.method.Descriptor()), "RouterFunction") {
			reader(u.owner, d.basePaths(u.owner, springBases)...).router(code.Returns(u.method), []requestShape{{}})
		}
	}
	sites := d.sitesOf("toHttpHandler toWebHandler <init> setRouterFunction route andRoute "+strings.Join(httpVerbs, " "), slices.Concat(types, servers)...)
	takes := func(site apiSite, simple string) bool {
		return !site.holder.Type.Root().Test && slices.ContainsFunc(symbol.Params(site.Ref.Descriptor()), func(param string) bool { return isFunctional(param, simple) })
	}
	for _, site := range keep(sites, func(site apiSite) bool { return takes(site, "RouterFunction") }) {
		bases := []string{""}
		if slices.Contains(servers, site.Ref.Owner()) {
			bases = d.basePaths(site.holder.Type, springBases)
		}
		reader(site.holder.Type, bases...).router(code.At(site.holder, site.Site).Argument(0), []requestShape{{}})
	}
	for _, site := range keep(sites, func(site apiSite) bool {
		return takes(site, "HandlerFunction") && !read[routeSite{site.place(), site.Ref.Name()}]
	}) {
		if d.mayRun(methodAround(site.holder)) {
			reader(site.holder.Type, d.basePaths(site.holder.Type, springBases)...).call(code.At(site.holder, site.Site), []requestShape{{path: unknownPath}})
		}
	}
}

// mayRun reports false for a method that nothing names, and that nothing marks as one for a framework to call.
func (p *project) mayRun(m graph.Method) bool {
	for range p.Callsites(m.Name()) {
		return true
	}
	return m.Is(segment.Public) || strings.HasPrefix(m.Name(), "<") || len(m.Code().Annotations())+len(m.Overridden()) > 0
}

// router reads a router function, or a lambda that supplies one or fills a builder.
func (r *routerReader) router(values graph.Values, outer []requestShape) {
	calls := callsBehind(values)
	for _, v := range values {
		body, ok := v.Body()
		if r.left--; !ok || r.left < 0 {
			continue
		}
		if v.Text == "java.util.function.Supplier" {
			r.router(r.Returns(body), outer)
			continue
		}
		for site := range body.Code().Sites() {
			if c := r.At(body, site); isFunctional(c.Symbol().Class, "RouterFunctions$Builder") && len(callsBehind(c.Receiver())) == 0 {
				calls = append(calls, c)
			}
		}
	}
	// A builder keeps what each call adds, whether or not the call's result is used.
	builders := keep(calls, func(c graph.Call) bool {
		return isFunctional(symbol.Return(c.Symbol().Descriptor), "RouterFunctions$Builder")
	})
	added := keep(callsAfter(builders...), func(c graph.Call) bool { return isFunctional(c.Symbol().Class, "RouterFunctions$Builder") })
	var filters []callee
	first := len(r.handlers)
	for _, c := range appendNew(calls, added...) {
		if r.left--; r.left >= 0 && hasAnyPrefix(c.Symbol().Class, functionalPackages...) {
			r.call(c, outer)
			filters = appendNew(filters, r.filtersOf(c)...)
		}
	}
	for _, handler := range r.handlers[first:] {
		for _, filter := range filters {
			r.d.routerFilters = append(r.d.routerFilters, routerFilter{handler, filter})
		}
	}
}

// A routerFilter is code that a router runs around one of its handlers.
type routerFilter struct {
	handler graph.Method
	callee
}

// filtersOf returns what a call of the API has run around the router's handlers.
func (r *routerReader) filtersOf(c graph.Call) (filters []callee) {
	if !slices.Contains([]string{"filter", "before", "after", "onError", "andThen", "ofRequestProcessor", "ofResponseProcessor", "ofErrorHandler"}, c.Symbol().Member) {
		return nil
	}
	for i := range paramsOf(c) {
		for _, method := range []string{"filter", "apply", "test"} {
			filters = appendNew(filters, r.d.calleesIn(keep(c.Argument(i), func(v graph.Value) bool { return !isFunctional(v.Call.Symbol().Class, "HandlerFilterFunction") }), method)...)
		}
		for _, part := range callsBehind(c.Argument(i)) {
			if r.left--; r.left >= 0 && isFunctional(part.Symbol().Class, "HandlerFilterFunction") {
				filters = appendNew(filters, r.filtersOf(part)...)
				filters = appendNew(filters, r.d.calleesIn(keep(part.Receiver(), func(v graph.Value) bool { return !v.Open() }), "filter")...)
			}
		}
	}
	return filters
}

// call reads one call of the API by its parameters: what narrows the request comes first,
// and then the handler or the router that gets it.
func (r *routerReader) call(c graph.Call, shapes []requestShape) {
	name := c.Symbol().Member
	r.read[routeSite{c.Place(), name}] = true
	if slices.Contains(httpVerbs, name) {
		shapes = bothShapes(shapes, []requestShape{{verb: name}})
	}
	for i, param := range paramsOf(c) {
		switch {
		case param == javaString:
			shapes = bothShapes(shapes, pathShapes("", c.Argument(i)))
		case isFunctional(param, "RequestPredicate"):
			shapes = bothShapes(shapes, r.predicate(c.Argument(i)))
		case isFunctional(param, "HandlerFunction"):
			r.handler(c.Argument(i), shapes)
		case isFunctional(param, "RouterFunction"), name == "nest", name == "path":
			r.router(c.Argument(i), shapes)
		}
	}
}

func pathShapes(verb string, paths graph.Values) (shapes []requestShape) {
	for _, path := range paths.Strings() {
		shapes = append(shapes, requestShape{verb, path})
	}
	return shapes
}

func (r *routerReader) predicate(values graph.Values) (shapes []requestShape) {
	for _, v := range values {
		c := v.Call
		name := c.Symbol().Member
		switch r.left--; {
		case r.left < 0:
		case name == "and":
			shapes = appendNew(shapes, bothShapes(r.predicate(c.Receiver()), r.predicate(c.Argument(0)))...)
		case name == "or":
			shapes = appendNew(shapes, append(r.predicate(c.Receiver()), r.predicate(c.Argument(0))...)...)
		case name == "path":
			shapes = appendNew(shapes, pathShapes("", c.Argument(0))...)
		case slices.Contains(httpVerbs, name):
			shapes = appendNew(shapes, pathShapes(name, c.Argument(0))...)
		case name == "method":
			for _, verb := range orElse(constantsOf(c.Argument(0)), "") {
				shapes = appendNew(shapes, requestShape{verb: verb})
			}
		default:
			shapes = appendNew(shapes, requestShape{})
		}
	}
	return shapes
}

// bothShapes returns the requests that fit one of each list.
func bothShapes(outer, inner []requestShape) (shapes []requestShape) {
	for _, a := range outer {
		for _, b := range inner {
			if (a.verb == "" || b.verb == "" || a.verb == b.verb) && len(shapes) < maxChain {
				shapes = appendNew(shapes, requestShape{max(a.verb, b.verb), underPrefix(a.path, b.path)})
			}
		}
	}
	return shapes
}

func (r *routerReader) handler(values graph.Values, shapes []requestShape) {
	var methods []graph.Method
	for _, v := range values {
		if body, ok := v.Body(); ok {
			methods = append(methods, handlerBehind(body, "/ServerRequest;"))
			continue
		}
		for _, t := range classesUnder(ownAmong(r.home, []string{v.Text})) {
			methods = append(methods, named(overrides(t), "handle")...)
		}
	}
	for _, m := range methods {
		implementations(m, func(t graph.Type, running graph.Method) {
			r.handlers = append(r.handlers, running)
			for _, shape := range shapes {
				verb, path := shape.verb, shape.path
				if verb == "" {
					verb = anyVerb
				}
				if path == "" {
					path = "/**"
				}
				r.d.enterRoute(verb, r.bases, path, t, running)
			}
		})
	}
}
