package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	handlerInterceptor = "org.springframework.web.servlet.HandlerInterceptor"
	reactiveFilter     = "org.springframework.web.server.WebFilter"
)

// classesOf returns the project's classes that values may be objects of.
func (p *project) classesOf(values graph.Values) (classes []graph.Type) {
	for _, v := range values {
		if v.Kind == graph.ValueNew {
			classes = appendNew(classes, p.ownTypes(v.Text)...)
		} else if v.Open() {
			classes = appendNew(classes, classesUnder(p.Named(v.Text))...)
		}
	}
	return classes
}

// patternsOf returns the texts of a string, or of an array or a list of them. One that is
// not known has a graph.Hole.
func patternsOf(tracer *graph.Tracer, values graph.Values) []string {
	return itemsOf(tracer, values).Strings()
}

// itemsOf returns the values, with its items in place of each array or list whose items are known.
func itemsOf(tracer *graph.Tracer, values graph.Values) (all graph.Values) {
	seen := map[graph.Value]bool{} // A list may hold itself.
	var add func(graph.Values)
	add = func(values graph.Values) {
		for _, v := range values {
			if seen[v] {
				continue
			}
			seen[v] = true
			items, isArray := tracer.Items(v)
			if call := v.Call.Symbol(); v.Kind == graph.ValueResult && strings.HasPrefix(call.Class, "java.util.") && slices.Contains([]string{"of", "asList", "singletonList", "singleton"}, call.Member) {
				for i := range symbol.Params(call.Descriptor) {
					items, isArray = append(items, v.Call.Argument(i)), true
				}
			}
			if !isArray {
				all = append(all, v)
			}
			add(slices.Concat(items...))
		}
	}
	add(values)
	return all
}

// A guard is a method that runs around the handlers of some paths.
type guard struct {
	callee
	isServlet        bool
	root             *graph.Root // of the code that registers it
	include, exclude []string    // in Spring's patterns; none is all
}

func (g guard) covers(route string) bool {
	return (len(g.include) == 0 || slices.ContainsFunc(g.include, func(pattern string) bool { return overlaps(pattern, route) })) &&
		!slices.ContainsFunc(g.exclude, func(pattern string) bool {
			return !strings.Contains(pattern, graph.Hole) && matchesPath(pattern, route) && !strings.Contains(route, "*")
		})
}

// overlaps reports whether some request may fit both a pattern and a route.
func overlaps(pattern, route string) bool {
	wanted, have := strings.Split(rooted(pattern), "/"), strings.Split(route, "/")
	for i, part := range wanted {
		if part == "**" || strings.HasPrefix(part, "{*") || strings.Contains(part, graph.Hole) || strings.Contains(part, "${") {
			return true
		}
		if i >= len(have) {
			return false
		}
		if have[i] == "**" || strings.HasPrefix(have[i], "{*") || strings.Contains(have[i], "${") {
			return true
		}
		if !matchesSegment(part, have[i]) && (strings.ContainsAny(part, "{*?") && !strings.ContainsAny(have[i], "{*?") || !matchesSegment(have[i], part)) {
			return false
		}
	}
	return len(wanted) == len(have)
}

// fromServletPattern turns a URL pattern of the servlet API into one of Spring's.
func fromServletPattern(pattern string) string {
	if prefix, ok := strings.CutSuffix(pattern, "/*"); ok {
		return prefix + "/**"
	}
	if strings.HasPrefix(pattern, "*") || pattern == "/" || pattern == "(unmapped)" {
		return "/**"
	}
	return pattern
}

// guards returns the filters among the entry points, with the paths that they are given.
func (p *project) guards(filters []graph.EntryPoint) (all []guard) {
	intercept := func(objects graph.Values, g guard) {
		for _, e := range filters {
			if g.callee = (callee{e.Method.Type, e.Method}); (implementer{class: e.Class}).isAmong(objects) {
				all = append(all, g)
			}
		}
	}
	for _, e := range filters {
		switch {
		case strings.HasPrefix(e.Method.Name(), "doFilter"):
			all = append(all, guard{callee: callee{e.Method.Type, e.Method}, isServlet: true, root: e.Class.Root(), include: []string{fromServletPattern(e.Label)}})
		case e.Method.Name() == "filter" && e.Class.Extends(reactiveFilter):
			all = append(all, guard{callee: callee{e.Method.Type, e.Method}, root: e.Class.Root()})
		}
	}
	tracer := p.Tracer()
	for m, site := range p.Callsites("addInterceptor") {
		if !strings.HasSuffix(site.Ref.Owner(), ".InterceptorRegistry") {
			continue
		}
		call := tracer.At(m, site)
		g := guard{root: m.Type.Root()}
		for chain := call.Next(); len(chain) > 0; chain = append(chain[1:], chain[0].Next()...) {
			switch chain[0].Symbol().Member {
			case "addPathPatterns":
				g.include = append(g.include, patternsOf(tracer, chain[0].Argument(0))...)
			case "excludePathPatterns":
				g.exclude = append(g.exclude, patternsOf(tracer, chain[0].Argument(0))...)
			}
		}
		intercept(call.Argument(0), g)
	}
	for m, site := range p.Mentions("org.springframework.web.servlet.handler.MappedInterceptor") {
		if site.Ref.Name() == symbol.Constructor {
			call := tracer.At(m, site)
			at := slices.Index(symbol.Params(site.Ref.Descriptor()), handlerInterceptor)
			intercept(call.Argument(at), guard{root: m.Type.Root(), include: patternsOf(tracer, call.Argument(0))})
		}
	}
	for doc := range p.documents("beans") {
		for _, list := range keep(doc.all(), func(e *element) bool { return e.name == "interceptors" }) {
			for _, interceptor := range list.children {
				g, objects := guard{root: doc.root}, graph.Values(nil)
				for _, e := range interceptor.all() {
					switch e.name {
					case "mapping":
						g.include = append(g.include, e.attribute("path"))
					case "exclude-mapping":
						g.exclude = append(g.exclude, e.attribute("path"))
					case "bean":
						for _, t := range p.classesNamed(doc.root, e.attribute("class")) {
							objects = append(objects, graph.Value{Kind: graph.ValueNew, Text: t.Name()})
						}
					case "ref":
						objects = append(objects, graph.Value{Text: handlerInterceptor})
					}
				}
				intercept(objects, g)
			}
		}
	}
	return keep(all, func(g guard) bool { return !g.root.Test })
}

// lambdaGuards returns the filters that are lambdas. Each counts for every path.
func (p *project) lambdaGuards() (all []guard) {
	for _, l := range slices.Concat(p.lambdasOf("doFilter", servletFilters[0]), p.lambdasOf("filter", reactiveFilter)) {
		for _, c := range l.callees() {
			all = append(all, guard{callee: c, root: l.holder.Type.Root()})
		}
	}
	return keep(all, func(g guard) bool { return !g.root.Test })
}

// filters links each handler to what runs before it. It must come after the routes and filters are entered.
func (d *description) filters() {
	app, s, model := d.app, d.Snapshot, d.model
	for _, f := range appendNew(nil, d.routerFilters...) {
		model.AddLink(graph.Link{From: f.handler.Node(), To: f.node(model), Kind: Filter, Place: graph.Place{Method: f.handler}})
	}
	lambdas := d.lambdaGuards()
	ends, before, routed := map[graph.Method]bool{}, len(lambdas) > 0, false
	for _, g := range lambdas {
		ends[g.method] = true
	}
	for key := range d.entered {
		prepares := key.kind == KindHandler && key.label != "@ExceptionHandler"
		if runsBefore := key.kind == KindFilter || prepares; runsBefore || key.kind == KindHTTP || key.kind == KindGraphQL {
			ends[key.method], before, routed = true, before || runsBefore, routed || !runsBefore
		}
	}
	if !before || !routed {
		return
	}
	model.DeferLinks(func(n graph.Node) bool { return ends[n.Method] }, func() (links []graph.Link) {
		p, entries := newProject(s), model.EntryPoints()
		guards := append(p.guards(keep(entries, func(e graph.EntryPoint) bool { return e.Kind == KindFilter })), lambdas...)
		seen := map[graph.Link]bool{}
		for _, route := range keep(entries, func(e graph.EntryPoint) bool { return e.Kind == KindHTTP || isOperation(e) }) {
			var callees []callee
			for _, g := range guards {
				if onOneClasspath(s, route.Class.Root(), g.root) && slices.ContainsFunc(app.pathsSeenBy(g, route), g.covers) {
					callees = append(callees, g.callee)
				}
			}
			if route.Kind == KindHTTP {
				callees = append(callees, calleesOf(p.preparers(route.Class, route.Method)...)...)
			}
			for _, c := range callees {
				if link := (graph.Link{From: route.Method.Node(), To: c.node(model), Kind: Filter, Place: graph.Place{Method: route.Method}}); !seen[link] {
					seen[link], links = true, append(links, link)
				}
			}
		}
		return links
	})
}

// pathsSeenBy returns a route's path as a guard's patterns are matched against it: without
// the context path and, for an interceptor or a WebFilter, without the path of Spring's dispatcher too.
func (app *application) pathsSeenBy(g guard, route graph.EntryPoint) (paths []string) {
	if route.Kind == KindGraphQL {
		paths, _ = app.fill(route.Class, graphQLPath)
		return paths
	}
	prefix := "${server.servlet.context-path:}"
	if !g.isServlet {
		prefix += "${spring.mvc.servlet.path:}${spring.webflux.base-path:}"
	}
	_, path := splitRoute(route.Label)
	contexts, _ := app.fill(route.Class, prefix)
	for _, context := range contexts {
		if rest, ok := strings.CutPrefix(path+"/", strings.ReplaceAll(strings.TrimRight(context, "/"), "//", "/")+"/"); ok {
			paths = appendNew(paths, rooted(strings.TrimSuffix(rest, "/")))
		}
	}
	return orElse(paths, path)
}

// preparers returns the @ModelAttribute and @InitBinder methods that Spring runs before a
// handler on a controller: its own, and those of the controller advice that applies to it.
func (p *project) preparers(controller graph.Type, handler graph.Method) (methods []graph.Method) {
	if _, ok := p.onType(springOrder(controller), stereotype+"Controller", requestMapping); !ok {
		return nil
	}
	classes := []graph.Type{controller}
	for _, u := range slices.Concat(p.usesOf(springWeb+"ControllerAdvice"), p.usesOf(springWeb+"RestControllerAdvice")) {
		packages := scanOf(u).packages
		if u.text("basePackages", "value", "basePackageClasses") == "" {
			packages = nil
		}
		selects := packages != nil || u.text("assignableTypes", "annotations") != ""
		selected := inPackages(controller, packages) || slices.ContainsFunc(u.texts("assignableTypes"), controller.Extends) || p.has(controller, u.texts("annotations")...)
		if concrete(u.owner) && !u.owner.Root().Test && (selected || !selects) && onOneClasspath(p.Snapshot, controller.Root(), u.owner.Root()) {
			classes = append(classes, u.owner)
		}
	}
	binds := !strings.HasPrefix(handler.Descriptor(), "()")
	for _, name := range []string{springWeb + "ModelAttribute", springWeb + "InitBinder"} {
		for _, t := range classes {
			for u, m := range p.inherited(t, springOrder(t), name) {
				isHandler := slices.ContainsFunc(p.annotationsOn(u.owner, u.method), func(a annotation) bool { return a.name == requestMapping })
				if isModel := name == springWeb+"ModelAttribute"; own(m.Type) && !isHandler && (isModel || binds) && !m.Is(segment.Abstract) {
					methods, binds = appendNew(methods, m), binds || !strings.HasPrefix(m.Descriptor(), "()")
				}
			}
		}
	}
	return methods
}
