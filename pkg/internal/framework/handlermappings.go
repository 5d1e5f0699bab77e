package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springMVC  = "org.springframework.web.servlet."
	springFlux = "org.springframework.web.reactive."
	jdkHandler = "com.sun.net.httpserver.HttpHandler"
)

// handlerCallbacks are the interfaces of objects that a table of paths leads to.
var handlerCallbacks = []interfaceCallback{
	{KindHTTP, "handleRequest handleRequestInternal", springMVC + "mvc.Controller org.springframework.web.HttpRequestHandler"},
	{KindHTTP, "handle", "org.springframework.web.server.WebHandler " + jdkHandler},
	{KindMessage, "handle", springFlux + "socket.WebSocketHandler"},
	{KindMessage, "", "org.springframework.web.socket.WebSocketHandler"},
}

// mappedHandlers adds the handlers that are objects, with the paths that code or a bean's name gives them.
func (d *description) mappedHandlers() {
	var r *codeReader
	var registrations []registration
	for _, callback := range handlerCallbacks {
		for _, i := range d.implementersOf(callback.methods, strings.Fields(callback.types)...) {
			if r == nil {
				r = newCodeReader(d.Snapshot, d.app)
				registrations = r.handlerRegistrations()
			}
			bases := d.basePaths(i.class, springBases)
			if i.isAmong(graph.Values{{Text: jdkHandler}}) {
				bases = []string{""}
			}
			for _, path := range r.pathsOf(i, registrations) {
				for _, c := range i.callees {
					m, class := handlerBehind(c.method, "Request;", "Exchange;", "Session;"), i.class
					if i.lambda != nil {
						class = m.Type
					}
					for _, whole := range d.pathsUnder(bases, path, class) {
						d.enter(callback.kind, map[string]string{KindHTTP: anyVerb + " "}[callback.kind]+whole, class, m)
					}
				}
			}
		}
	}
}

// pathsOf returns a path with a hole for a handler that may be registered in a way that is not followed.
func (r *codeReader) pathsOf(i implementer, registrations []registration) (paths []string) {
	var beans []*definition
	if i.lambda == nil {
		beans = r.app.container().ofClass[i.class]
	} else {
		beans = keep(r.app.container().beans, func(b *definition) bool { return b.factory == i.lambda.holder && i.isAmong(r.Returns(b.factory)) })
	}
	var names []string
	for _, b := range beans {
		names = append(names, b.names...)
	}
	for _, one := range registrations {
		namesBean := func(v graph.Value) bool { return v.Kind == graph.ValueString && slices.Contains(names, v.Text) }
		if i.isAmong(one.handlers) || slices.ContainsFunc(one.handlers, namesBean) {
			paths = appendNew(paths, one.patterns...)
		}
	}
	paths = appendNew(paths, keep(names, func(name string) bool { return strings.HasPrefix(name, "/") })...)
	if len(paths) == 0 && (len(beans) > 0 || r.isUsed(i)) {
		return []string{unknownPath}
	}
	return paths
}

func (r *codeReader) handlerRegistrations() (all []registration) {
	each := func(sites []apiSite, read func(graph.Call)) {
		for _, site := range keep(sites, func(site apiSite) bool { return !site.holder.Type.Root().Test }) {
			for _, c := range r.callsAt(site) {
				read(c)
			}
		}
	}
	each(r.sitesOf("<init> setUrlMap setMappings", springMVC+"handler.SimpleUrlHandlerMapping", springFlux+"handler.SimpleUrlHandlerMapping"), func(c graph.Call) {
		if len(paramsOf(c)) == 0 {
			return
		}
		for _, filling := range r.callsOn(callsBehind(c.Argument(0)), nil) {
			if !slices.Contains([]string{"put", "putIfAbsent", "setProperty", "of", "singletonMap"}, filling.Symbol().Member) {
				continue
			}
			for i := 0; i+1 < len(paramsOf(filling)); i += 2 {
				all = append(all, registration{r.unwrapped(filling.Argument(i + 1)), filling.Argument(i).Strings()})
			}
		}
	})
	each(r.sitesOf("addHandler", "org.springframework.web.socket.config.annotation.WebSocketHandlerRegistry",
		"org.springframework.web.socket.config.annotation.WebSocketHandlerRegistration"), func(c graph.Call) {
		all = append(all, registration{r.unwrapped(c.Argument(0)), patternsOf(r.Tracer, c.Argument(1))})
	})
	each(r.sitesOf("createContext", "com.sun.net.httpserver.HttpServer", "com.sun.net.httpserver.HttpsServer"), func(c graph.Call) {
		var one registration
		for _, call := range callsAfter(c) {
			if i := slices.Index(paramsOf(call), jdkHandler); i >= 0 {
				one.handlers = append(one.handlers, call.Argument(i)...)
			}
		}
		for _, prefix := range c.Argument(0).Strings() {
			one.patterns = append(one.patterns, strings.TrimSuffix(prefix, "/")+"/**")
		}
		all = append(all, one)
	})
	for doc := range r.documents("beans") {
		for _, mapping := range keep(doc.all(), func(e *element) bool { return strings.HasSuffix(e.attribute("class"), ".SimpleUrlHandlerMapping") }) {
			for _, e := range keep(mapping.all(), func(e *element) bool { return e.attribute("key") != "" }) {
				name := graph.Value{Kind: graph.ValueString, Text: e.attribute("value-ref") + strings.TrimSpace(string(e.text))}
				all = append(all, registration{graph.Values{name}, []string{e.attribute("key")}})
			}
		}
	}
	return all
}

// mappedMethods adds the methods that code gives to registerMapping. Where a method cannot be told,
// the one that registers it stands for it, with a path that is not known.
func (d *description) mappedMethods() {
	sites := d.sitesOf("registerMapping", springMVC+"mvc.method.annotation.RequestMappingHandlerMapping", springMVC+"handler.AbstractHandlerMethodMapping",
		springFlux+"result.method.annotation.RequestMappingHandlerMapping", springFlux+"result.method.AbstractHandlerMethodMapping")
	if len(sites) == 0 {
		return
	}
	r := newCodeReader(d.Snapshot, d.app)
	for _, site := range sites {
		bases := d.basePaths(site.holder.Type, springBases)
		for _, c := range r.callsAt(site) {
			var verbs, paths []string
			for _, call := range callsAfter(callsBehind(c.Argument(0))...) {
				switch call.Symbol().Member {
				case "paths":
					paths = appendNew(paths, patternsOf(r.Tracer, call.Argument(0))...)
				case "methods":
					for _, item := range r.itemsPassed(call, 0) {
						verbs = appendNew(verbs, orElse(constantsOf(item), anyVerb)...)
					}
				}
			}
			methods, whole := r.methodsLookedUp(c.Argument(2), c.Argument(1))
			if around := methodAround(site.holder); !whole {
				d.enterRoute(anyVerb, bases, unknownPath, around.Type, around)
			}
			for _, m := range methods {
				implementations(m, func(t graph.Type, running graph.Method) {
					for _, verb := range orElse(verbs, anyVerb) {
						for _, path := range orElse(paths, unknownPath) {
							d.enterRoute(verb, bases, path, t, running)
						}
					}
				})
			}
		}
	}
}

// methodsLookedUp returns the project's methods that calls such as getMethod find by a constant
// name, in a class that they name or else in that of the objects.
func (r *codeReader) methodsLookedUp(lookups, objects graph.Values) (methods []graph.Method, whole bool) {
	whole = len(lookups) > 0
	for _, v := range lookups {
		c := v.Call
		at := slices.Index(paramsOf(c), javaString)
		if at < 0 || slices.ContainsFunc(c.Argument(at).Strings(), hasHole) {
			whole = false
			continue
		}
		named := c.Receiver()
		if at > 0 {
			named = c.Argument(0)
		}
		var classes []graph.Type
		for _, class := range named {
			if class.Kind == graph.ValueClass {
				classes = append(classes, r.ownTypes(class.Text)...)
			} else {
				classes = append(classes, r.classesOf(objects)...)
			}
		}
		for _, t := range classes {
			methods = appendNew(methods, keep(members(t), func(m graph.Method) bool {
				return slices.Contains(c.Argument(at).Strings(), m.Name()) && !m.Is(segment.Static) && mayTake(m, r.itemsPassed(c, at+1))
			})...)
		}
	}
	return methods, whole
}

// mayTake reports whether a method's parameters may be of the classes. It rules out only another constant class.
func mayTake(m graph.Method, classes []graph.Values) bool {
	params := symbol.Params(m.Descriptor())
	if slices.ContainsFunc(classes, func(item graph.Values) bool { return len(item) != 1 || item[0].Kind != graph.ValueClass }) {
		return true
	}
	return slices.EqualFunc(params, classes, func(param string, item graph.Values) bool { return param == item[0].Text })
}
