package framework

import (
	"cmp"
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	pathVariableMark = springWeb + "PathVariable"
	springConverters = "org.springframework.core.convert.converter."
)

// An argumentMaker is an interface through which Spring turns a request into a handler's argument.
type argumentMaker struct {
	name, method string
	// What it makes is its last type argument, or else what the code of this method names.
	chooser string
	// resolves is set if it makes whole arguments, and not objects out of text.
	resolves bool
}

var argumentMakers = []argumentMaker{
	{name: springConverters + "Converter", method: "convert"},
	{name: springConverters + "ConverterFactory", method: "getConverter"},
	{name: "org.springframework.format.Parser", method: "parse"},
	{name: springConverters + "GenericConverter", method: "convert", chooser: "getConvertibleTypes"},
	{name: "org.springframework.web.method.support.HandlerMethodArgumentResolver", method: "resolveArgument", chooser: "supportsParameter", resolves: true},
	{name: "org.springframework.web.reactive.result.method.HandlerMethodArgumentResolver", method: "resolveArgument", chooser: "supportsParameter", resolves: true},
}

// printer is the other half of a formatter.
var printer = argumentMaker{name: "org.springframework.format.Printer", method: "print"}

// A maker implements an argumentMaker.
type maker struct {
	argumentMaker
	implementer
}

func (p *project) makersOf(kind argumentMaker) (makers []maker) {
	for _, i := range p.implementersOf(kind.method, kind.name) {
		if !i.class.Root().Test {
			makers = append(makers, maker{kind, i})
		}
	}
	return makers
}

// arguments links each of Spring's handlers to the converters, formatters and resolvers that make its
// arguments, and to those that its template may print with. It must come after the routes are entered.
func (d *description) arguments() {
	app, s, model := d.app, d.Snapshot, d.model
	makers, ends := d.makersOf(printer), map[graph.Method]bool{}
	for _, kind := range argumentMakers {
		makers = append(makers, d.makersOf(kind)...)
	}
	if len(makers) == 0 {
		return
	}
	for _, k := range makers {
		for _, c := range k.callees {
			ends[c.method] = true
		}
	}
	for key := range d.entered {
		ends[key.method] = ends[key.method] || key.kind == KindHTTP || key.kind == KindHandler
	}
	model.DeferLinks(func(n graph.Node) bool { return ends[n.Method] }, func() []graph.Link {
		p, links := newProject(s), newLinkSet()
		makers := keep(makers, func(k maker) bool {
			return p.isUsed(k.implementer) || len(app.container().ofClass[k.class]) > 0
		})
		made, prints := make([][]string, len(makers)), make([]bool, len(makers))
		for i, k := range makers {
			made[i], prints[i] = k.makes(), k.prints()
		}
		for _, h := range p.springHandlers(model) {
			wanted, renders := map[bool][]string{false: p.convertedFor(h), true: p.resolvedFor(h.method)}, p.rendersView(h)
			for i, k := range makers {
				link := func(kind graph.Kind) {
					for _, c := range k.callees {
						links.add(graph.Link{From: h.method.Node(), To: c.node(model), Kind: kind, Place: graph.Place{Method: h.method}})
					}
				}
				switch {
				case !onOneClasspath(s, h.method.Type.Root(), k.class.Root()):
				case mayMake(k.class, made[i], wanted[k.resolves]):
					link(Filter)
				case renders && prints[i]:
					link(graph.Callback)
				}
			}
		}
		return links.links
	})
}

// rendersView reports whether a template may follow a handler. Templates are not typed,
// so it may print an object of any class.
func (p *project) rendersView(h handler) bool {
	const body = springWeb + "ResponseBody"
	result := symbol.Return(h.method.Descriptor())
	writesBody := isA(h.method.Type, result, "org.springframework.http.HttpEntity") ||
		slices.ContainsFunc(append(h.method.Overridden(), h.method), func(m graph.Method) bool {
			return slices.ContainsFunc(p.annotationsOn(m.Type, m), func(a annotation) bool { return a.name == body })
		})
	return !writesBody && slices.ContainsFunc(h.entries, func(e graph.EntryPoint) bool {
		_, isRest := p.onType(springOrder(e.Class), body, springWeb+"RestController", springWeb+"RestControllerAdvice")
		return !isRest && (e.Kind == KindHTTP || e.Label == "@ExceptionHandler")
	})
}

// converts returns the types that a maker with no chooser takes and gives. Object stands for all.
func (k maker) converts() (from, to string) {
	from, to = javaString, object
	if k.lambda != nil {
		if k.method == "convert" {
			from = k.lambda.takes()
		}
		if k.method != "getConverter" {
			to = k.lambda.gives()
		}
		return from, to
	}
	arguments := orElse(typeArguments(k.class, k.name), generic{name: object})
	if len(arguments) == 2 {
		from = arguments[0].name
	}
	return from, arguments[len(arguments)-1].name
}

// prints reports whether k may turn an object into text.
func (k maker) prints() bool {
	if k.argumentMaker == printer || k.chooser != "" {
		return !k.resolves
	}
	from, to := k.converts()
	return from != javaString && (to == javaString || to == object)
}

// makes returns the types that k may make out of a request, and for a resolver the annotations
// that it may serve. Object stands for all.
func (k maker) makes() (names []string) {
	if k.chooser == "" {
		if from, to := k.converts(); k.argumentMaker != printer && isA(k.class, javaString, from) { // a request has only text
			return []string{to}
		}
		return nil
	}
	for _, chooser := range named(overrides(k.class), k.chooser) {
		for _, m := range codeBehind(chooser) {
			names = appendNew(names, namedBy(m, segment.OpClass)...)
		}
	}
	if !k.resolves { // it names the sources too
		names = keep(names, func(name string) bool { return name != "java.lang.String" })
	}
	return orElse(names, object)
}

func mayMake(from graph.Type, made, wanted []string) bool {
	return slices.ContainsFunc(made, func(have string) bool {
		return slices.ContainsFunc(wanted, func(name string) bool {
			return have == object || name != object && (isA(from, have, name) || isA(from, name, have))
		})
	})
}

// A handler is a method whose arguments Spring makes from a request, with its entry points.
type handler struct {
	method  graph.Method
	entries []graph.EntryPoint
}

func (p *project) springHandlers(model *graph.Model) (all []handler) {
	seen := map[graph.Method]bool{}
	for _, e := range model.EntryPoints() {
		if seen[e.Method] || e.Kind != KindHTTP && e.Kind != KindHandler {
			continue
		}
		if _, ok := p.onType(springOrder(e.Class), controller, requestMapping); ok || e.Kind == KindHandler {
			seen[e.Method], all = true, append(all, handler{e.Method, model.EntryPointsOf(e.Method)})
		}
	}
	return all
}

// parameterMarks returns the annotations of each of m's parameters, with those of what it overrides.
func (p *project) parameterMarks(m graph.Method) []marks {
	all := make([]marks, len(symbol.Params(m.Descriptor())))
	for i := range all {
		all[i] = marks{}
	}
	for _, declared := range append(m.Overridden(), m) {
		for i, written := range parameterAnnotations(declared) {
			for _, a := range p.expand(declared.Type.Home(), written) {
				all[i][a.name] = a
			}
		}
	}
	return all
}

// resolvedFor returns the types and the annotations of m's parameters.
func (p *project) resolvedFor(m graph.Method) []string {
	names := symbol.Params(m.Descriptor())
	for _, marked := range p.parameterMarks(m) {
		for name := range marked {
			names = append(names, name)
		}
	}
	return names
}

// convertedFor returns the types that Spring may make out of a request's text for a handler: those
// of its parameters, and of the properties of its model attributes.
func (p *project) convertedFor(h handler) (names []string) {
	types, all := signatureOf(h.method).types, p.parameterMarks(h.method)
	var bound typeSet
	for i := range min(len(types), len(all)) {
		erased, marked := symbol.Params(h.method.Descriptor())[i], all[i]
		if _, ok := marked.first(springWeb+"RequestBody", springWeb+"RequestPart", springWeb+"RequestAttribute", springWeb+"SessionAttribute"); ok {
			continue
		}
		classes := types[i].classes([]string{erased})
		_, isText := marked.first(pathVariableMark, springWeb+"RequestParam", springWeb+"RequestHeader", springWeb+"CookieValue", springWeb+"MatrixVariable")
		t, _ := h.method.Type.Home().Type(erased)
		if !isText && t.Valid() && own(t) && !t.Is(segment.Enum) {
			bound.add(t)
			// The attribute itself is converted if the request has its name.
			name := cmp.Or(marked[springWeb+"ModelAttribute"].text("value", "name"), defaultBeanName(symbol.SimpleName(erased)))
			if !slices.ContainsFunc(h.entries, func(e graph.EntryPoint) bool { return mayHaveVariable(e, name) }) {
				continue
			}
		}
		names = appendNew(names, classes...)
	}
	for i := 0; i < len(bound.list); i++ {
		for _, t := range onlyOwn(bound.list[i].Ancestors()) {
			for _, field := range fields(t) {
				held := typeOfField(field).classes(nil)
				names = appendNew(names, held...)
				for _, inner := range ownAmong(t, held) {
					bound.add(inner)
				}
			}
		}
	}
	return names
}

// readArguments links a handler to the entities that Spring Data loads by the ids in its request.
func (m *mapping) readArguments() {
	stored := map[*entity]bool{}
	for _, entities := range m.stored {
		for _, e := range entities {
			stored[e] = true
		}
	}
	for _, h := range m.springHandlers(m.model) {
		var loaded []*entity
		for _, t := range ownAmong(h.method.Type, m.convertedFor(h)) {
			if e := m.byClass[t]; stored[e] {
				loaded = append(loaded, e)
			}
		}
		if len(loaded) > 0 {
			m.operate(origin{h.method.Node(), graph.Place{Method: h.method}}, func(o *operation) {
				for _, e := range loaded {
					o.load(e)
				}
			})
		}
	}
}
