package framework

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const transactional = "org.springframework.transaction.annotation.Transactional"

var adviceAnnotations = []string{aspectj + "Around", aspectj + "Before", aspectj + "After", aspectj + "AfterReturning", aspectj + "AfterThrowing"}

// wrappers are the annotations that make a proxy run a library's code around a method.
var wrappers = append([]string{transactional, "jakarta.transaction.Transactional", springCache + "Cacheable", springCache + "CachePut", springCache + "CacheEvict",
	"org.springframework.scheduling.annotation.Async", securityChecks + "PreAuthorize", securityChecks + "PostAuthorize",
	"org.springframework.security.access.annotation.Secured"}, fallbackAnnotations...)

// An advice is a method of an aspect, with where it applies.
type advice struct {
	method  graph.Method
	applies pointcut
}

func findAdvice(p *project, app *application) (all []advice) {
	for u := range p.onMethods(adviceAnnotations...) {
		all = append(all, advice{u.method, parsePointcut(u.text("pointcut", "value"), u.method)})
	}
	for doc := range p.documents("beans") {
		pointcuts := map[string]string{}
		for _, e := range doc.all() {
			if e.name == "pointcut" {
				pointcuts[e.attribute("id")] = e.attribute("expression")
			}
		}
		for _, aspect := range keep(doc.all(), func(e *element) bool { return e.name == "aspect" }) {
			for _, b := range app.container().named(doc.root, aspect.attribute("ref")) {
				for _, e := range aspect.children {
					methods, _ := methodsCalled(b.classes, func(m graph.Method) bool { return m.Name() == e.attribute("method") })
					for _, m := range methods {
						all = append(all, advice{m, parsePointcut(cmp.Or(e.attribute("pointcut"), pointcuts[e.attribute("pointcut-ref")]), graph.Method{})})
					}
				}
			}
		}
	}
	return all
}

// proxiable reports whether a proxy can stand between m and its callers.
func proxiable(m graph.Method) bool {
	return !m.Is(segment.Private|segment.Static|segment.Final) && !m.Generated() && m.Name() != symbol.Constructor
}

// advice links each method of a bean to the project's advice that wraps it.
func (d *description) advice() {
	app, s := d.app, d.Snapshot
	var matched sync.Map // by method; every walk asks about each that it meets
	mayBeEnd := func(n graph.Node) bool {
		m := n.Method
		if !m.Valid() || !own(m.Type) || len(app.advice()) == 0 {
			return false
		}
		fits, known := matched.Load(m)
		if !known {
			fits = slices.ContainsFunc(app.advice(), func(a advice) bool {
				return a.method == m || proxiable(m) && a.applies(joinPoint{method: m}) != no
			})
			matched.Store(m, fits)
		}
		return fits == true
	}
	d.model.DeferLinks(mayBeEnd, func() []graph.Link { return adviceLinks(newProject(s), app.container(), app.advice()) })
}

func adviceLinks(p *project, c *container, all []advice) (links []graph.Link) {
	// An aspect that is no bean does nothing, unless AspectJ's own weaver is given it.
	woven := len(slices.Collect(p.documents("aspectj"))) > 0
	all = keep(all, func(a advice) bool {
		return woven || slices.ContainsFunc(classesUnder([]graph.Type{a.method.Type}), func(t graph.Type) bool { return len(c.ofClass[t]) > 0 })
	})
	seen := map[graph.Link]bool{}
	for _, b := range c.beans {
		for _, t := range b.classes {
			near := keep(all, func(a advice) bool {
				return !t.Extends(a.method.Type.Name()) && onOneClasspath(p.Snapshot, t.Root(), a.method.Type.Root())
			})
			if len(near) == 0 || p.has(t, aspectj+"Aspect") {
				continue
			}
			for _, m := range members(t) {
				if running, ok := runs(t, m); !proxiable(m) || ok && running != m {
					continue
				}
				for _, a := range near {
					link := graph.Link{From: m.Node(), To: a.method.Node(), Kind: Advice, Place: graph.Place{Method: m}}
					if !seen[link] && a.applies(joinPoint{m, t, b.names}) != no {
						seen[link], links = true, append(links, link)
					}
				}
			}
		}
	}
	return links
}

// wrappersOf returns the annotations, on m, on what it overrides or on their classes, that
// make the proxy of a bean run a library's code around it. The nearest of each name stands.
func (p *project) wrappersOf(c *container, m graph.Method) (found []annotation) {
	isBean := slices.ContainsFunc(m.Type.Descendants(), func(t graph.Type) bool { return len(c.ofClass[t]) > 0 })
	if !isBean || !proxiable(m) {
		return nil
	}
	for _, declared := range append([]graph.Method{m}, m.Overridden()...) {
		annotations := p.annotationsOn(declared.Type, declared)
		for _, super := range onlyOwn(declared.Type.Ancestors()) {
			annotations = append(annotations, p.annotationsOn(super, graph.Method{})...)
		}
		for _, a := range annotations {
			if a.name == springCache+"Caching" {
				a.name = springCache + "Cacheable"
			}
			if slices.Contains(wrappers, a.name) && !slices.ContainsFunc(found, func(known annotation) bool { return known.name == a.name }) {
				found = append(found, a)
			}
		}
	}
	return found
}

// adviceOf returns the project's methods that a proxy runs around m.
func adviceOf(s *graph.Snapshot, m graph.Method) []graph.Method { return linkedFrom(s, m, Advice) }

func linkedFrom(s *graph.Snapshot, m graph.Method, kinds ...graph.Kind) (methods []graph.Method) {
	for link := range s.Model().Links(m.Node(), graph.ToCallees) {
		if slices.Contains(kinds, link.Kind) {
			methods = appendNew(methods, link.To.Method)
		}
	}
	return methods
}

// A Bypass is a call on "this" to a method that a proxy wraps, which the proxy never sees.
type Bypass struct {
	From, To graph.Method // From may be a lambda's body
	Line     int
	Skipped  string // an annotation, as in "@Transactional", or the advice
}

// Bypasses returns the calls on "this" that lose something. One that would only join the
// transaction that it is already in, or repeat the advice that its caller has, loses nothing.
func Bypasses(s *graph.Snapshot) (all []Bypass) {
	p, c := newProject(s), applicationOf(s).container()
	var types typeSet
	for _, b := range c.beans {
		for _, t := range b.classes {
			for _, super := range onlyOwn(t.Ancestors()) {
				types.add(super)
			}
		}
	}
	for _, t := range types.list {
		calls := callsOnThis(t)
		for _, call := range calls {
			for _, a := range p.wrappersOf(c, call.To) {
				joins := strings.HasSuffix(a.name, ".Transactional") && !strings.Contains(a.text("propagation"), "_") && a.text("propagation") != "NESTED" &&
					!slices.Contains([]string{"REQUIRES_NEW", "NOT_SUPPORTED"}, a.text("value"))
				if !joins || !always(calls, call.From, nil, func(m graph.Method) bool {
					return slices.ContainsFunc(p.wrappersOf(c, m), func(outer annotation) bool { return strings.HasSuffix(outer.name, ".Transactional") })
				}) {
					call.Skipped = cmp.Or(call.Skipped, a.mark())
				}
			}
			for _, around := range adviceOf(s, call.To) {
				if !always(calls, call.From, nil, func(m graph.Method) bool { return slices.Contains(adviceOf(s, m), around) }) {
					call.Skipped = cmp.Or(call.Skipped, "advice "+symbol.Short(around.ID()))
				}
			}
			if call.Skipped != "" && call.From != call.To {
				all = append(all, call)
			}
		}
	}
	return all
}

// always reports whether m passes a test or, being private, is only called from methods that always do.
func always(calls []Bypass, m graph.Method, open []graph.Method, test func(graph.Method) bool) bool {
	if slices.Contains(open, m) || test(m) {
		return true
	}
	return m.Is(segment.Private) && len(open) < 8 && !slices.ContainsFunc(calls, func(call Bypass) bool {
		return call.To == m && !always(calls, call.From, append(slices.Clip(open), m), test)
	})
}

// callsOnThis returns the calls, lambdas and method references that t's code makes on its own object.
func callsOnThis(t graph.Type) (calls []Bypass) {
	tracer, ok := t.Class().Tracer()
	if !ok {
		return nil
	}
	for m := range t.Methods() {
		if m.Is(segment.Static | segment.Abstract | segment.Bridge) {
			continue
		}
		trace := tracer.Trace(m.Code())
		if trace == nil {
			continue
		}
		for _, step := range trace.Parameter(0).Uses() {
			isCall := step.Kind == segment.StepCall || step.Kind == segment.StepLambda
			if !isCall || step.Op == segment.OpStatic || step.Op == segment.OpSpecial && step.Owner != t.Name() || !slices.Contains(step.Operand(0), trace.Parameter(0)) {
				continue
			}
			if to, ok := t.Home().Resolve(t, step.Name, step.Descriptor); ok && own(to.Type) {
				calls = append(calls, Bypass{From: m, To: to.Unbridged(), Line: step.Line})
			}
		}
	}
	return calls
}
