package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	autowired        = springFactory + "Autowired"
	qualifier        = springFactory + "Qualifier"
	injectAnnotation = "jakarta.inject.Inject"
	resourceMark     = "jakarta.annotation.Resource"
)

var injectors = []string{autowired, injectAnnotation, resourceMark}

// An injection is a field or a parameter that Spring fills, on one bean or test.
type injection struct {
	slot   graph.Slot
	class  graph.Type  // of the object that gets it
	into   *definition // nil for a test
	wanted generic
	// wrapped is set for a collection or a provider of the wanted type, and many if all that fit are given.
	wrapped, many bool
	annotations   []annotation
	beans         []*definition // that may be injected
	// certain is set if the object is sure to be that of one of the beans.
	certain bool
}

func (in *injection) place() graph.Place {
	if in.slot.Method.Valid() {
		return graph.Place{Method: in.slot.Method}
	}
	return graph.Place{Type: in.slot.Type, Field: in.slot.Field.Name()}
}

// holders returns the methods that stand for the injection in the graph.
func (in *injection) holders() []graph.Method {
	if in.slot.Method.Valid() {
		return []graph.Method{in.slot.Method}
	}
	return constructors(in.slot.Type)
}

// name is what Spring falls back on when several beans fit.
func (in *injection) name() string {
	if !in.slot.Method.Valid() {
		return in.slot.Field.Name()
	}
	return in.slot.Method.Code().ParameterName(in.slot.Parameter)
}

// injectionsOf returns what Spring fills on an object of class t, which is the bean b or a test, in the
// members of t or of one of its superclasses.
func (c *container) injectionsOf(p *project, t graph.Type, b *definition, declaring graph.Type) (all []*injection) {
	marked := func(annotations []annotation) bool {
		return slices.ContainsFunc(annotations, func(a annotation) bool { return slices.Contains(injectors, a.name) })
	}
	if t == declaring && (b == nil || b.home == t && !b.factory.Valid() && b.place.Resource == "") {
		all = c.injectionsOfMethods(p, t, b, injectedConstructors(p, t, b, marked)...)
	}
	if !own(declaring) || declaring.Is(segment.Interface) || !declaring.Class().IsAnnotated() {
		return all
	}
	for _, field := range fields(declaring) {
		if annotations := p.expand(declaring.Home(), field.Annotations()); marked(annotations) {
			in := &injection{slot: graph.Slot{Type: declaring, Field: field}, class: t, into: b, annotations: annotations}
			all = c.resolve(all, in, typeOfField(field), symbol.Return("()"+field.Descriptor()))
		}
	}
	for m := range declaring.Methods() {
		if m.Name() == symbol.Constructor || m.Generated() || m.Is(segment.Static) || !marked(p.annotationsOn(declaring, m)) {
			continue
		}
		if running, _ := t.Runs(m); running == m {
			all = append(all, c.injectionsOfMethods(p, t, b, m)...)
		}
	}
	return all
}

func injectedConstructors(p *project, t graph.Type, b *definition, marked func([]annotation) bool) []graph.Method {
	all := constructors(t)
	if len(all) == 1 && b != nil && !p.has(t, configurationProperties) {
		return all
	}
	return slices.DeleteFunc(all, func(m graph.Method) bool { return !marked(p.annotationsOn(t, m)) })
}

func (c *container) injectionsOfMethods(p *project, t graph.Type, b *definition, methods ...graph.Method) (all []*injection) {
	for _, m := range methods {
		erased, types := symbol.Params(m.Descriptor()), signatureOf(m).types
		for i, written := range parameterAnnotations(m) {
			in := &injection{slot: graph.Slot{Type: m.Type, Method: m, Parameter: i}, class: t, into: b, annotations: p.expand(m.Type.Home(), written)}
			if b == nil || m != b.factory { // a qualifier on a factory method is that of its bean
				in.annotations = append(in.annotations, p.annotationsOn(m.Type, m)...)
			}
			declared := generic{name: strings.TrimSuffix(erased[i], "[]")}
			if len(types) == len(erased) {
				declared = types[i]
			}
			all = c.resolve(all, in, declared, erased[i])
		}
	}
	return all
}

// resolve appends an injection with its beans, unless it is that of a value.
func (c *container) resolve(all []*injection, in *injection, declared generic, erased string) []*injection {
	if declared.name == "" || slices.ContainsFunc(in.annotations, func(a annotation) bool { return a.name == valueAnnotation }) {
		return all
	}
	bindings := map[string]generic{}
	variables, arguments := parseSignature(in.slot.Type.Class().Signature()).variables, typeArguments(in.class, in.slot.Type.Name())
	for i := range min(len(variables), len(arguments)) {
		bindings[variables[i]] = arguments[i]
	}
	if in.wanted = declared.substitute(bindings); declared.variable && in.wanted.name == object {
		in.wanted.name = strings.TrimSuffix(erased, "[]")
	}
	switch wanted := in.wanted; {
	case strings.HasSuffix(erased, "[]"):
		in.wrapped, in.many = true, true
	case len(wanted.args) == 0:
	case slices.Contains([]string{"java.util.List", "java.util.Set", "java.util.Collection", "java.util.Map", "org.springframework.beans.factory.ObjectProvider"}, wanted.name):
		if element := wanted.args[len(wanted.args)-1]; len(c.ofType[element.name]) > 0 {
			in.wanted, in.wrapped, in.many = element, true, true
		}
	case slices.Contains([]string{"java.util.Optional", "jakarta.inject.Provider", "org.springframework.beans.factory.ObjectFactory"}, standard(wanted.name)):
		in.wanted, in.wrapped = wanted.args[0], true
	}
	c.choose(in)
	return append(all, in)
}

// choose follows Spring: by type, then qualifier, then @Primary, then name. A bean that may
// be absent wins at its step only when it is there, so the next steps' beans stay too.
func (c *container) choose(in *injection) {
	sure := func(b *definition) bool { return !b.conditional && in.class.Home().HoldsRoot(b.root) }
	fitting := keep(c.beside(in.class.Root(), c.ofType[in.wanted.name]), func(b *definition) bool { return b.fitsArguments(in) })
	// Spring gives a bean itself, or one that it makes, only if there is no other.
	if others := keep(fitting, func(b *definition) bool { return in.into == nil || b != in.into && b.parent != in.into }); slices.ContainsFunc(others, sure) || in.many {
		fitting = others
	}
	var steps []func(*definition) bool
	for _, a := range in.annotations {
		switch {
		case a.name == resourceMark:
			name := a.text("name")
			if name == "" && in.slot.Method.Valid() {
				name = defaultBeanName(strings.TrimPrefix(in.slot.Method.Name(), "set"))
			}
			name = cmp.Or(name, in.name())
			isNamed := func(b *definition) bool { return slices.Contains(b.names, name) }
			if steps = append(steps, isNamed); a.text("name") != "" {
				fitting = keep(fitting, isNamed)
			}
		case isQualifier(in.slot.Type, a):
			fitting = keep(fitting, func(b *definition) bool { return b.hasQualifier(a) })
		}
	}
	if !in.many && len(fitting) > 1 {
		steps = append(steps, func(b *definition) bool { return b.primary }, func(b *definition) bool { return slices.Contains(b.names, in.name()) })
	}
	for _, step := range append(steps, func(*definition) bool { return true }) {
		winners := keep(fitting, step)
		if in.beans = appendNew(in.beans, winners...); slices.ContainsFunc(winners, sure) {
			break
		}
	}
	// With none that is sure to be there, a library or code may give the bean.
	wanted, _ := in.slot.Type.Home().Type(in.wanted.name)
	onlyOurs := wanted.Valid() && own(wanted) && !c.open && !slices.ContainsFunc(c.ofType[object], func(b *definition) bool { return b.typ.name == object })
	inMain := slices.ContainsFunc(in.beans, func(b *definition) bool { return !b.root.Test })
	in.certain = slices.ContainsFunc(in.beans, sure) || inMain && onlyOurs
}

func keep[T any](list []T, test func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !test(item) })
}

// fitsArguments rules out a bean only if a type argument is plainly another.
func (b *definition) fitsArguments(in *injection) bool {
	have := b.typ.args
	if t, ok := in.class.Home().Type(b.typ.name); b.typ.name != in.wanted.name {
		if !ok || len(parseSignature(t.Class().Signature()).variables) > 0 {
			return true
		}
		have = typeArguments(t, in.wanted.name)
	}
	for i := range min(len(have), len(in.wanted.args)) {
		x, y := have[i], in.wanted.args[i]
		if !x.variable && x.name != object && y.name != object && !isA(in.class, x.name, y.name) && !isA(in.class, y.name, x.name) {
			return false
		}
	}
	return true
}

func isQualifier(from graph.Type, a annotation) bool {
	if a.name == qualifier || a.name == injectNamed {
		return a.text("value") != ""
	}
	declaration, ok := from.Home().Type(a.name)
	return ok && slices.ContainsFunc(declaration.Class().Annotations(), func(meta segment.Annotation) bool {
		return meta.Type == qualifier || standard(meta.Type) == "jakarta.inject.Qualifier"
	})
}

// hasQualifier compares the values that both sides write.
func (b *definition) hasQualifier(wanted annotation) bool {
	byName := func(a annotation) bool { return a.name == qualifier || a.name == injectNamed }
	return slices.Contains(b.names, wanted.text("value")) || b.place.Resource != "" && !byName(wanted) || slices.ContainsFunc(b.annotations, func(a annotation) bool {
		if byName(wanted) {
			return byName(a) && a.text("value") == wanted.text("value")
		}
		for attribute := range wanted.values {
			if _, written := a.values[attribute]; written && a.text(attribute) != wanted.text(attribute) {
				return false
			}
		}
		return a.name == wanted.name
	})
}

// injectionsIn returns the injections of the slots that t declares, on each bean or test that has them.
func (c *container) injectionsIn(p *project, t graph.Type) (all []*injection) {
	for _, sub := range classesUnder([]graph.Type{t}) {
		beans := c.ofClass[sub]
		if len(beans) == 0 && sub.Root().Test {
			beans = []*definition{nil}
		}
		for _, b := range beans {
			all = append(all, c.injectionsOf(p, sub, b, t)...)
		}
	}
	for _, b := range c.beans {
		if b.factory.Type == t {
			all = append(all, c.injectionsOfMethods(p, b.home, b, b.factory)...)
		}
	}
	return keep(all, func(in *injection) bool { return in.slot.Type == t })
}

// injections returns every injection of the project.
func (c *container) injections(p *project) (all []*injection) {
	var types typeSet
	for _, b := range c.beans {
		if b.factory.Valid() && own(b.factory.Type) {
			types.add(b.factory.Type)
		}
		for _, t := range b.classes {
			for _, super := range onlyOwn(t.Ancestors()) {
				types.add(super)
			}
		}
	}
	for _, t := range onlyOwn(p.mayBear(injectors...)) {
		types.add(t)
	}
	for _, t := range types.list {
		all = append(all, c.injectionsIn(p, t)...)
	}
	return all
}

// wiring adds the beans' names, a link to each from the code that it is injected into,
// and the narrowing of calls on them.
func (d *description) wiring() {
	app, s := d.app, d.Snapshot
	d.model.AddFiller(func(slot graph.Slot) (graph.Values, bool) { return app.injected(s, slot, 0) })
	d.model.DeferNames(func() map[string]graph.Place {
		names := map[string]graph.Place{}
		for _, b := range slices.Backward(app.container().beans) {
			if _, known := names[b.id()]; !known || !b.root.Test {
				names[b.id()] = b.place
			}
		}
		return names
	}, BeanPrefix)
	receivers := map[graph.Type]bool{}
	for _, t := range onlyOwn(d.mayBear(append([]string{component, bean, injectNamed}, injectors...)...)) {
		receivers[t] = true
	}
	mayBeEnd := func(n graph.Node) bool {
		m := n.Method
		if !m.Valid() {
			return Prefix(n.ID()) == BeanPrefix
		}
		return receivers[m.Type] && (m.Name() == symbol.Constructor || slices.ContainsFunc(m.Code().Annotations(), func(a segment.Annotation) bool {
			return a.Type == bean || isInjector(a)
		}))
	}
	d.model.DeferLinksToNames(mayBeEnd, func() (links []graph.Link) {
		seen := map[graph.Link]bool{}
		for _, in := range app.injections() {
			for _, from := range in.holders() {
				for _, b := range in.beans {
					link := graph.Link{From: from.Node(), To: graph.NameOnly(b.id()), Kind: Binds, Place: in.place()}
					if !seen[link] && mayBeEnd(link.From) {
						seen[link], links = true, append(links, link)
					}
				}
			}
		}
		return links
	})
}
