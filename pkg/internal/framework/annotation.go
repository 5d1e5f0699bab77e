package framework

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const aliasFor = "org.springframework.core.annotation.AliasFor"

// maxExpansions bounds the meta-annotations that one annotation stands for. A
// crafted lattice of them could otherwise have exponentially many paths.
const maxExpansions = 256

// An annotation has a standard name, and only the values that were written.
type annotation struct {
	name   string
	values map[string]segment.Element
}

// texts returns the values of the first of the attributes that has any.
func (a annotation) texts(attributes ...string) []string {
	for _, attribute := range attributes {
		if texts := a.values[attribute].Strings(); len(texts) > 0 && (len(texts) > 1 || texts[0] != "") {
			return texts
		}
	}
	return nil
}

func (a annotation) text(attributes ...string) string {
	return strings.Join(a.texts(attributes...), ", ")
}

// mark returns the annotation as source would show it with no values.
func (a annotation) mark() string { return "@" + symbol.SimpleName(a.name) }

// A meaning is what an annotation type stands for beside itself.
type meaning struct {
	metas   []annotation
	aliases []alias
}

// An alias passes an attribute's value on to an attribute of a meta-annotation.
type alias struct {
	from             []string // the attribute, then those that mirror it
	fallback         segment.Element
	target, toTarget string // the meta-annotation and its attribute
}

type meaningKey struct {
	classpath *graph.Classpath
	name      string
}

// expand returns the annotations, each followed by those that it stands for.
// The container of a repeated annotation stands for its content.
func (p *project) expand(cp *graph.Classpath, written []segment.Annotation) []annotation {
	var all []annotation
	for _, a := range written {
		e := expansion{project: p, classpath: cp}
		e.visit(annotation{standard(a.Type), a.Elements}, nil)
		all = append(all, e.found...)
	}
	return all
}

type expansion struct {
	project   *project
	classpath *graph.Classpath
	path      []string
	found     []annotation
}

// An override is a value on its way to a meta-annotation.
type override struct {
	target, attribute string
	value             segment.Element
}

// visit takes a with the overrides from nearer annotations, the nearest last.
func (e *expansion) visit(a annotation, overrides []override) {
	if slices.Contains(e.path, a.name) || len(e.found) >= maxExpansions {
		return
	}
	for _, o := range overrides {
		if o.target == a.name {
			a = a.with(o.attribute, o.value)
		}
	}
	e.found = append(e.found, a)
	e.path = append(e.path, a.name)
	if len(a.values) == 1 {
		for _, item := range a.values["value"].Array {
			if item.Annotation != nil {
				e.visit(annotation{standard(item.Annotation.Type), item.Annotation.Elements}, nil)
			}
		}
	}
	if m := e.project.meaningOf(e.classpath, a.name); m != nil {
		overrides = append(m.overrides(a), overrides...)
		for _, meta := range m.metas {
			e.visit(meta, overrides)
		}
	}
	e.path = e.path[:len(e.path)-1]
}

// with returns a with one more value. Spring's own annotations spell "value"
// a second way, and the new value replaces both.
func (a annotation) with(attribute string, value segment.Element) annotation {
	values := map[string]segment.Element{}
	maps.Copy(values, a.values)
	if mirrors := []string{"value", "path", "url", "classes"}; strings.HasPrefix(a.name, "org.springframework.") && slices.Contains(mirrors, attribute) {
		for _, mirror := range mirrors {
			delete(values, mirror)
		}
	}
	values[attribute] = value
	return annotation{a.name, values}
}

// overrides returns what a passes on, with written values after defaults.
func (m *meaning) overrides(a annotation) []override {
	var defaults, written []override
	for _, alias := range m.aliases {
		i := slices.IndexFunc(alias.from, func(name string) bool { _, ok := a.values[name]; return ok })
		if i >= 0 {
			written = append(written, override{alias.target, alias.toTarget, a.values[alias.from[i]]})
		} else {
			defaults = append(defaults, override{alias.target, alias.toTarget, alias.fallback})
		}
	}
	return append(defaults, written...)
}

func (p *project) meaningOf(cp *graph.Classpath, name string) *meaning {
	if m, ok := builtIn()[name]; ok || hasAnyPrefix(name, "java.", "jakarta.", "kotlin.") {
		return m
	}
	key := meaningKey{cp, name}
	m, ok := p.meanings[key]
	if !ok {
		if t, found := cp.Type(name); found {
			m = readMeaning(t)
		}
		p.meanings[key] = m
	}
	return m
}

// readMeaning returns nil for an annotation type that stands for nothing.
func readMeaning(t graph.Type) *meaning {
	var m meaning
	for _, meta := range t.Class().Annotations() {
		if !hasAnyPrefix(meta.Type, "java.", "kotlin.", "org.apiguardian.") {
			m.metas = append(m.metas, annotation{standard(meta.Type), meta.Elements})
		}
	}
	if len(m.metas) == 0 {
		return nil
	}
	mirrors := map[string][]string{}
	for attribute := range t.Methods() {
		for _, a := range attribute.Code().Annotations() {
			if a.Type != aliasFor {
				continue
			}
			name := attribute.Name()
			other := cmp.Or(a.Elements["attribute"].Text, a.Elements["value"].Text, name)
			if target := a.Elements["annotation"].Text; target == "" || target == t.Name() {
				mirrors[other] = append(mirrors[other], name)
			} else {
				fallback, _ := attribute.Code().Default()
				m.aliases = append(m.aliases, alias{[]string{name}, fallback, target, other})
			}
		}
	}
	for i, a := range m.aliases {
		m.aliases[i].from = append(a.from, mirrors[a.from[0]]...)
	}
	return &m
}

// builtIn holds the meanings of the frameworks' own common annotations, so
// that their jars need be neither present nor read.
var builtIn = sync.OnceValue(func() map[string]*meaning {
	known := map[string]*meaning{}
	stand := func(meta string, names ...string) {
		for _, name := range names {
			known[name] = &meaning{metas: []annotation{{name: meta}}}
		}
	}
	stand(component, controller, configuration, stereotype+"Service", stereotype+"Repository",
		springWeb+"ControllerAdvice", springWeb+"RestControllerAdvice")
	stand(controller, springWeb+"RestController")
	stand(configuration, "org.springframework.boot.autoconfigure.SpringBootApplication", autoConfiguration)
	stand(testable, jupiterTest, testTemplate, jupiter+"TestFactory")
	stand(testTemplate, jupiter+"RepeatedTest", jupiterParams+"ParameterizedTest")
	known[transactionalListener] = &meaning{
		metas:   []annotation{{name: eventListener}},
		aliases: []alias{{from: []string{"classes", "value"}, target: eventListener, toTarget: "classes"}},
	}
	verbOf := func(meta, attribute, verb string, paths ...string) *meaning {
		m := &meaning{metas: []annotation{{meta, map[string]segment.Element{attribute: {Kind: segment.ElementString, Text: verb}}}}}
		if len(paths) > 0 {
			m.aliases = []alias{{from: paths, target: meta, toTarget: paths[0]}}
		}
		return m
	}
	for _, word := range []string{"Get", "Post", "Put", "Delete", "Patch"} {
		known[springWeb+word+"Mapping"] = verbOf(requestMapping, "method", strings.ToUpper(word), "path", "value")
		known[springExchange+word+"Exchange"] = verbOf(httpExchange, "method", strings.ToUpper(word), "url", "value")
	}
	for _, parent := range []string{"Query", "Mutation", "Subscription"} {
		known[springGraphQL+parent+"Mapping"] = verbOf(schemaMapping, "typeName", parent, "field", "name", "value")
		known[dgs+"Dgs"+parent] = verbOf(dgsData, "parentType", parent, "field")
	}
	stand(component, dgs+"DgsComponent")
	for _, verb := range httpVerbs {
		known[jaxrs+verb] = verbOf(httpMethod, "value", verb)
	}
	return known
})

// builtInFor gives, for an annotation, the built-in ones that directly stand for it.
var builtInFor = sync.OnceValue(func() map[string][]string {
	composed := map[string][]string{}
	for name, m := range builtIn() {
		for _, meta := range m.metas {
			composed[meta.name] = append(composed[meta.name], name)
		}
	}
	return composed
})
