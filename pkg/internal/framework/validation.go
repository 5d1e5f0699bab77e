package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	valid               = "jakarta.validation.Valid"
	validated           = "org.springframework.validation.annotation.Validated"
	constraintValidator = "jakarta.validation.ConstraintValidator"
	springValidator     = "org.springframework.validation.Validator"
)

// validation links each method whose arguments a framework validates to the project's code that does it.
func (d *description) validation() {
	s, model := d.Snapshot, d.model
	validators := d.subtypes(constraintValidator, springValidator)
	asserting := onlyOwn(d.mayBear("jakarta.validation.constraints.AssertTrue", "jakarta.validation.constraints.AssertFalse"))
	if len(validators)+len(asserting) == 0 {
		return
	}
	var ends, candidates typeSet
	for _, t := range graph.Family(onlyOwn(d.mayBear(valid, validated, constraint))) {
		candidates.add(t)
		ends.add(t)
	}
	for _, t := range graph.Family(append(validators, asserting...)) {
		for _, super := range onlyOwn(t.Ancestors()) {
			ends.add(super)
		}
	}
	model.DeferLinks(func(n graph.Node) bool { return ends.seen[n.Method.Type] }, func() (links []graph.Link) {
		p := newProject(s)
		for _, t := range candidates.list {
			_, proxied := p.onType(t.Ancestors(), validated)
			for m := range t.Methods() {
				entries := model.EntryPointsOf(m)
				if m.Is(segment.Abstract) || len(entries) == 0 && (!proxied || !proxiable(m)) {
					continue
				}
				for _, to := range keep(p.validatorsOf(m, entries), func(to graph.Method) bool { return ends.seen[to.Type] }) {
					links = append(links, graph.Link{From: m.Node(), To: to.Node(), Kind: Validates, Place: graph.Place{Method: m}})
				}
			}
		}
		return links
	})
}

// validatorsOf returns what checks the arguments of m, which has the annotations of what it overrides too.
func (p *project) validatorsOf(m graph.Method, entries []graph.EntryPoint) []graph.Method {
	v := validation{project: p}
	for _, declared := range append([]graph.Method{m}, m.Overridden()...) {
		v.constraints(declared.Type, declared.Code().Annotations())
		erased, types := symbol.Params(m.Descriptor()), signatureOf(m).types
		for i, written := range parameterAnnotations(declared) {
			if !v.constraints(declared.Type, written) || len(types) != len(erased) {
				continue
			}
			v.objects(m.Type, types[i].classes(nil))
			attribute := defaultBeanName(symbol.SimpleName(erased[i]))
			for _, a := range p.expand(declared.Type.Home(), written) {
				if a.name == springWeb+"ModelAttribute" && a.text("value", "name") != "" {
					attribute = a.text("value", "name")
				}
			}
			for _, route := range keep(entries, func(e graph.EntryPoint) bool { return e.Kind == KindHTTP }) {
				v.ofBinders(route, attribute)
			}
		}
	}
	return v.found
}

type validation struct {
	*project
	seen  typeSet
	found []graph.Method
}

func (v *validation) add(classes []graph.Type, name string) {
	for _, t := range classes {
		v.found = appendNew(v.found, named(overrides(t), name)...)
	}
}

// constraints adds the validators of annotations, and reports whether one asks to validate the object too.
func (v *validation) constraints(from graph.Type, written []segment.Annotation) (cascades bool) {
	for _, a := range v.expand(from.Home(), written) {
		if cascades = cascades || a.name == valid || a.name == validated; a.name == constraint {
			v.add(ownAmong(from, a.texts("validatedBy")), "isValid")
		}
	}
	return cascades
}

// objects adds what checks objects of the classes. Annotations on type arguments are not
// in the index, so the items of a collection are always taken to be checked.
func (v *validation) objects(from graph.Type, names []string) {
	for _, class := range graph.Family(ownAmong(from, names)) {
		for _, t := range onlyOwn(class.Ancestors()) {
			if !v.seen.add(t) {
				continue
			}
			v.constraints(t, t.Class().Annotations())
			for _, field := range fields(t) {
				held := typeOfField(field)
				if !v.constraints(t, field.Annotations()) {
					held.name = ""
				}
				v.objects(t, held.classes(nil))
			}
			for _, getter := range keep(slices.Collect(t.Methods()), isGetter) {
				annotations := getter.Code().Annotations()
				if v.constraints(t, annotations) {
					v.objects(t, signatureOf(getter).result.classes(nil))
				}
				if slices.ContainsFunc(annotations, func(a segment.Annotation) bool { return strings.Contains(a.Type, ".validation.constraints.Assert") }) {
					v.found = appendNew(v.found, getter)
				}
			}
		}
	}
}

// ofBinders adds the validators that @InitBinder methods set for a model attribute.
func (v *validation) ofBinders(route graph.EntryPoint, attribute string) {
	tracer := v.Tracer()
	for _, m := range v.preparers(route.Class, route.Method) {
		applies := slices.ContainsFunc(v.annotationsOn(m.Type, m), func(a annotation) bool {
			return a.name == springWeb+"InitBinder" && slices.Contains(orElse(a.texts("value"), attribute), attribute)
		})
		for site := range m.Code().Sites() {
			if !applies || !slices.Contains([]string{"setValidator", "addValidators", "replaceValidators"}, site.Ref.Name()) {
				continue
			}
			values := tracer.At(m, site).Argument(0)
			for _, array := range values {
				items, _ := tracer.Items(array)
				values = slices.Concat(values, slices.Concat(items...))
			}
			v.add(v.classesOf(values), "validate")
		}
	}
}
