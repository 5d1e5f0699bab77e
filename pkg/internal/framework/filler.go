package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// maxFactories bounds a chain of factory methods that each return what they are given.
const maxFactories = 4

// injected returns the objects that Spring, or a test by reflection, may put in a slot.
// It reports false unless they are all known.
func (app *application) injected(s *graph.Snapshot, slot graph.Slot, depth int) (values graph.Values, known bool) {
	p := newProject(s)
	isConstructor := slot.Method.Valid() && slot.Method.Name() == symbol.Constructor
	if depth > maxFactories || !isConstructor && len(slot.Annotations()) == 0 {
		return nil, false
	}
	c := app.container()
	found := keep(c.injectionsIn(p, slot.Type), func(in *injection) bool { return in.slot == slot })
	inXML := slices.ContainsFunc(slot.Type.Descendants(), func(t graph.Type) bool {
		return slices.ContainsFunc(c.ofClass[t], func(b *definition) bool { return b.place.Resource != "" })
	})
	if len(found) == 0 || inXML || slices.ContainsFunc(found, func(in *injection) bool { return !in.certain || in.wrapped }) {
		return nil, false
	}
	tracer := s.Tracer()
	tracer.Fill = func(inner graph.Slot) (graph.Values, bool) { return app.injected(s, inner, depth+1) }
	for _, in := range found {
		for _, b := range in.beans {
			switch {
			case b.opaque:
				values = append(values, graph.Value{Text: b.typ.name})
			case b.factory.Valid():
				values = append(values, tracer.Returns(b.factory)...)
			default:
				values = append(values, graph.Value{Kind: graph.ValueNew, Text: b.typ.name})
			}
		}
		values = slices.Concat(values, p.replacements(in), p.setByTests(tracer, in))
	}
	for i, v := range values {
		if v.Open() {
			values[i] = graph.Value{Text: v.Text}
		}
		values[i].Call = graph.Call{} // it belongs to this tracer
	}
	return values, true
}

func isInjector(a segment.Annotation) bool { return slices.Contains(injectors, standard(a.Type)) }

// usesSpring tells Spring's use of the standard annotations from that of CDI, Guice or Dagger.
func (p *project) usesSpring() bool {
	// CDI's own beans.xml has no <bean>.
	return len(onlyOwn(p.mayBear(component, bean, autowired))) > 0 || slices.ContainsFunc(slices.Collect(p.documents("beans")), func(doc document) bool {
		return slices.ContainsFunc(doc.all(), func(e *element) bool { return e.name == "bean" || e.name == "component-scan" })
	})
}

// replacements returns what the project's post-processors may give in a bean's place.
func (p *project) replacements(in *injection) (values graph.Values) {
	for _, processor := range p.subtypes("org.springframework.beans.factory.config.BeanPostProcessor") {
		for m := range processor.Methods() {
			for _, t := range ownAmong(processor, namedBy(m, segment.OpNew)) {
				if t.Extends(in.wanted.name) {
					values = append(values, graph.Value{Kind: graph.ValueNew, Text: t.Name()})
				}
			}
		}
	}
	return values
}

// setByTests returns what Mockito's @InjectMocks and Spring's ReflectionTestUtils may put in a slot.
func (p *project) setByTests(tracer *graph.Tracer, in *injection) (values graph.Values) {
	fieldsWith := func(t graph.Type, annotation string) []segment.Field {
		return keep(fields(t), func(f segment.Field) bool {
			return slices.ContainsFunc(f.Annotations(), func(a segment.Annotation) bool { return a.Type == annotation })
		})
	}
	for _, test := range onlyOwn(p.mayBear("org.mockito.InjectMocks")) {
		if !slices.ContainsFunc(fieldsWith(test, "org.mockito.InjectMocks"), func(f segment.Field) bool { return isA(test, typeOfField(f).name, in.slot.Type.Name()) }) {
			continue
		}
		for _, spy := range fieldsWith(test, "org.mockito.Spy") {
			if name := typeOfField(spy).name; isA(test, name, in.wanted.name) {
				values = append(values, graph.Value{Text: name})
			}
		}
	}
	for m, site := range p.Callsites("setField") {
		if !strings.HasPrefix(site.Ref.Owner(), "org.springframework.") || !m.Type.MayName(in.class.Name()) {
			continue
		}
		call, params := tracer.At(m, site), symbol.Params(site.Ref.Descriptor())
		onIt := slices.ContainsFunc(call.Argument(0), func(v graph.Value) bool {
			return isA(m.Type, v.Text, in.slot.Type.Name()) || v.Open() && in.class.Extends(v.Text)
		})
		for i := 2; i < len(params); i++ {
			if onIt && params[i] == object {
				values = append(values, keep(call.Argument(i), func(v graph.Value) bool {
					return v.Text == object || isA(m.Type, v.Text, in.wanted.name)
				})...)
			}
		}
	}
	return values
}
