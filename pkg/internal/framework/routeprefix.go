package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// The settings that put a path before every route of a kind, from the outermost.
var (
	servletBases = []string{"server.servlet.context-path"}
	springBases  = []string{"server.servlet.context-path", "spring.mvc.servlet.path", "spring.webflux.base-path"}
	jaxrsBases   = []string{"server.servlet.context-path", "quarkus.http.root-path"}
)

// basePaths returns what the settings put before the routes of class t, for each profile.
func (d *description) basePaths(t graph.Type, keys []string) []string {
	paths := []string{""}
	for _, key := range keys {
		paths = combine(paths, d.app.serviceSetting(t, key, ""), underPrefix)
	}
	return paths
}

// underPrefix joins two parts of a path, of which the second may be empty.
func underPrefix(prefix, path string) string {
	prefix = strings.TrimSuffix(prefix, "/")
	if prefix == "" || path == "" {
		return prefix + path
	}
	return rooted(prefix) + rooted(path)
}

// enterRoute adds a route below each of the bases.
func (d *description) enterRoute(verb string, bases []string, path string, t graph.Type, m graph.Method) {
	for _, whole := range d.pathsUnder(bases, path, t) {
		d.enter(KindHTTP, verb+" "+whole, t, m)
	}
}

// pathsUnder spells a path below each of the bases. A placeholder with no value stays as it is written.
func (d *description) pathsUnder(bases []string, path string, t graph.Type) (paths []string) {
	for _, whole := range combine(bases, []string{path}, underPrefix) {
		filled, _ := d.app.fill(t, whole)
		for _, one := range filled {
			paths = append(paths, withHolesShown(singleSlashes(rooted(one))))
		}
	}
	return paths
}

var repeatedSlashes = lazyPattern(`//+`)

func singleSlashes(path string) string {
	if !strings.Contains(path, "//") {
		return path
	}
	return repeatedSlashes().ReplaceAllString(path, "/")
}

// A pathPrefix is a call of addPathPrefix.
type pathPrefix struct {
	root      *graph.Root
	texts     []string
	predicate graph.Values
}

// pathPrefixes returns a function that gives the prefixes which a controller may get. The
// first whose predicate accepts it wins; where that cannot be told, the later ones stay too.
func (d *description) pathPrefixes() func(controller graph.Type) []string {
	sites := d.sitesOf("addPathPrefix", "org.springframework.web.servlet.config.annotation.PathMatchConfigurer",
		"org.springframework.web.reactive.config.PathMatchConfigurer")
	if len(sites) == 0 {
		return func(graph.Type) []string { return []string{""} }
	}
	r := newCodeReader(d.Snapshot, d.app)
	var prefixes []pathPrefix
	for _, site := range sites {
		for _, c := range r.callsAt(site) {
			prefixes = append(prefixes, pathPrefix{site.holder.Type.Root(), c.Argument(0).Strings(), c.Argument(1)})
		}
	}
	return func(controller graph.Type) (texts []string) {
		for _, prefix := range prefixes {
			root := controller.Root()
			if prefix.root.Test && !root.Test || !onOneClasspath(d.Snapshot, prefix.root, root) || d.app.runApart(prefix.root, root) {
				continue
			}
			accepted := r.accepts(prefix.predicate, controller, 0)
			if accepted != chanceNone {
				texts = appendNew(texts, prefix.texts...)
			}
			if accepted == chanceSure {
				return texts
			}
		}
		return appendNew(texts, "")
	}
}

// A chance says whether a predicate holds. "And" is the least of two, and "or" the greatest.
type chance int

const (
	chanceNone chance = iota
	chanceSome
	chanceSure
)

func chanceOf(holds bool) chance {
	if holds {
		return chanceSure
	}
	return chanceNone
}

// accepts evaluates a predicate on classes, or the result of a lambda that is one.
func (r *codeReader) accepts(predicate graph.Values, t graph.Type, depth int) chance {
	if len(predicate) != 1 || depth > 8 {
		return chanceSome
	}
	v := predicate[0]
	if body, ok := v.Body(); ok {
		return r.accepts(r.testOf(body), t, depth+1)
	}
	if v.Kind == graph.ValueNumber {
		return chanceOf(v.Text != "0")
	}
	c := v.Call
	called := c.Symbol()
	switch called.Member {
	case "and":
		return min(r.accepts(c.Receiver(), t, depth+1), r.accepts(c.Argument(0), t, depth+1))
	case "or":
		return max(r.accepts(c.Receiver(), t, depth+1), r.accepts(c.Argument(0), t, depth+1))
	case "negate":
		return chanceSure - r.accepts(c.Receiver(), t, depth+1)
	case "isAnnotationPresent":
		return selectsBy(c.Argument(0), func(name string) bool {
			return slices.ContainsFunc(t.Class().Annotations(), func(a segment.Annotation) bool { return a.Type == name })
		})
	case "isAssignableFrom":
		return selectsBy(c.Receiver(), t.Extends)
	case "startsWith", "endsWith", "contains", "equals":
		test := map[string]func(a, b string) bool{"startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix, "contains": strings.Contains,
			"equals": func(a, b string) bool { return a == b }}[called.Member]
		if name, ok := nameAskedOf(c.Place().Method, t); ok {
			return selectsBy(c.Argument(0), func(text string) bool { return test(name, text) })
		}
	}
	if !strings.HasPrefix(called.Class, "org.springframework.web.method.HandlerTypePredicate") {
		return chanceSome
	}
	return r.selects(callsBehind(predicate), t)
}

// testOf returns the constant or the one call that is a predicate's result. Code that
// negates or joins tests has constants beside its calls, and gives nothing.
func (r *codeReader) testOf(predicate graph.Method) graph.Values {
	tracer, ok := predicate.Type.Class().Tracer()
	if !ok || !own(predicate.Type) || predicate.Is(segment.Abstract) {
		return nil
	}
	trace := tracer.Trace(predicate.Code())
	if trace == nil {
		return nil
	}
	var results graph.Values
	for _, step := range trace.Steps() {
		if step.Kind == segment.StepNumber {
			results = append(results, graph.Value{Kind: graph.ValueNumber, Text: step.Text})
		}
	}
	for site := range predicate.Code().Sites() {
		if strings.HasSuffix(site.Ref.Descriptor(), "Z") {
			results = append(results, graph.Value{Kind: graph.ValueResult, Call: r.At(predicate, site)})
		}
	}
	return results
}

// nameAskedOf returns the name of t that a predicate's code asks for, if it asks for just one.
func nameAskedOf(predicate graph.Method, t graph.Type) (string, bool) {
	known := map[string]string{"java.lang.Class#getName": t.Name(), "java.lang.Class#getSimpleName": symbol.SimpleName(t.Name()),
		"java.lang.Class#getPackageName": t.Package(), "java.lang.Package#getName": t.Package()}
	var names []string
	for site := range predicate.Code().Sites() {
		if name, ok := known[site.Ref.Owner()+"#"+site.Ref.Name()]; ok {
			names = append(names, name)
		}
	}
	return strings.Join(names, ""), len(names) == 1
}

// selects evaluates a HandlerTypePredicate, which accepts what any of its selectors does.
func (r *codeReader) selects(calls []graph.Call, t graph.Type) chance {
	inPackage := func(name string) bool { return strings.HasPrefix(t.Name(), strings.TrimSuffix(name, ".")+".") }
	tests := map[string]func(string) bool{
		"basepackage":      inPackage,
		"basepackageclass": func(name string) bool { return inPackage(symbol.Package(name)) },
		"assignabletype":   t.Extends,
		"annotation":       func(name string) bool { _, ok := r.onType(springOrder(t), name); return ok },
	}
	result, selectors := chanceNone, 0
	for _, c := range calls {
		if test, ok := tests[strings.ToLower(strings.TrimPrefix(c.Symbol().Member, "for"))]; ok {
			for _, item := range r.itemsPassed(c, 0) {
				result, selectors = max(result, selectsBy(item, test)), selectors+1
			}
		}
	}
	return max(result, chanceOf(selectors == 0))
}

// selectsBy tests a constant string, or the name of a constant class.
func selectsBy(values graph.Values, test func(string) bool) chance {
	if len(values) != 1 || values[0].Kind != graph.ValueString && values[0].Kind != graph.ValueClass || hasHole(values[0].Text) {
		return chanceSome
	}
	return chanceOf(test(values[0].Text))
}
