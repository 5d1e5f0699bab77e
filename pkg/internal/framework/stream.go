package framework

import (
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/graph"
)

const (
	cloudStream    = "org.springframework.cloud.stream."
	streamBridge   = cloudStream + "function.StreamBridge"
	streamListener = cloudStream + "annotation.StreamListener"
)

// streamFunctions gives the method of each kind of function that Spring Cloud Stream binds.
var streamFunctions = map[string]string{"java.util.function.Consumer": "accept", "java.util.function.Function": "apply", "java.util.function.Supplier": "get",
	"java.util.function.BiConsumer": "accept", "java.util.function.BiFunction": "apply"}

// boundTo returns the destinations of one of Spring Cloud Stream's bindings.
func (app *application) boundTo(t graph.Type, binding string) (names []string) {
	if hasHole(binding) {
		return []string{graph.Hole}
	}
	for _, renamed := range app.serviceSetting(t, "spring.cloud.stream.function.bindings."+binding, binding) {
		names = appendNew(names, splitList(app.serviceSetting(t, "spring.cloud.stream.bindings."+renamed+".destination", renamed)...)...)
	}
	return names
}

// boundToAll returns the destinations of a function's first input or output, and of each further one that a setting names.
func (app *application) boundToAll(t graph.Type, prefix string) []string {
	const mostInTuple = 8
	names := app.boundTo(t, prefix+"0")
	for i := 1; i < mostInTuple; i++ {
		binding := prefix + strconv.Itoa(i)
		names = appendNew(names, keep(app.boundTo(t, binding), func(name string) bool { return name != binding })...)
	}
	return names
}

// streamConsumers returns the functions that Spring Cloud Stream binds and the methods with @StreamListener, and enters them.
func (d *description) streamConsumers() (all []consumer) {
	add := func(c callee, from, to []string) {
		m := methodAround(c.method)
		d.enter(KindMessage, strings.ReplaceAll(strings.Join(orElse(from, strings.Join(to, ", ")), ", "), graph.Hole, Computed), m.Type, m)
		all = append(all, consumer{class: c.class, method: c.method, queues: func(*broker) []string { return from }, replies: to})
	}
	for u := range d.onMethods(streamListener) {
		var to []string
		for _, a := range keep(d.annotationsOn(u.owner, u.method), func(a annotation) bool { return a.name == sendTo }) {
			to = d.app.boundTo(u.owner, a.text("value"))
		}
		add(callee{u.owner, u.method}, d.app.boundTo(u.owner, orElse(u.texts("value", "target"), graph.Hole)[0]), to)
	}
	if len(d.Named(streamBridge)) == 0 {
		return all
	}
	r, beans := d.codeReader(d.app), d.app.container()
	functions := keep(beans.beans, func(b *definition) bool {
		if functionOf(b) == "" {
			return false
		}
		_, hasStream := b.home.Home().Type(streamBridge)
		return hasStream
	})
	for _, b := range functions {
		method, only := functionOf(b), ""
		if len(keep(beans.beside(b.root, functions), func(other *definition) bool { return other != b && !other.root.Test })) == 0 {
			only = b.names[0]
		}
		values := graph.Values{{Kind: graph.ValueNew, Text: b.typ.name}}
		if b.factory.Valid() {
			values = r.Returns(b.factory)
		}
		for _, chain := range strings.Split(strings.Join(d.app.serviceSetting(b.home, "spring.cloud.function.definition", only), ";"), ";") {
			parts := splitList(strings.ReplaceAll(chain, "|", ","))
			if !slices.ContainsFunc(parts, func(name string) bool { return slices.Contains(b.names, name) }) {
				continue
			}
			// Each function of a composition is taken to have its input and its output.
			ends := func(part string, way, none string) []string {
				if slices.ContainsFunc(beans.named(b.root, part), func(end *definition) bool { return functionOf(end) == none }) {
					return nil
				}
				return d.app.boundToAll(b.home, strings.Join(parts, "")+way)
			}
			for _, c := range d.calleesIn(values, method) {
				add(c, ends(parts[0], "-in-", "get"), ends(parts[len(parts)-1], "-out-", "accept"))
			}
		}
	}
	return all
}

// functionOf returns the functional method of a bean that is a function, or "".
func functionOf(b *definition) string {
	for name, method := range streamFunctions {
		if b.home.Valid() && isA(b.home, b.typ.name, name) {
			return method
		}
	}
	return ""
}

// streamSenders returns the sites that send through a StreamBridge, or through a channel that @Output binds.
func (p *project) streamSenders() []apiSite {
	sites := p.sitesOf("send", streamBridge, cloudStream+"function.StreamOperations")
	if len(p.Named(streamListener)) > 0 {
		sites = append(sites, p.sitesOf("send", "org.springframework.messaging.MessageChannel", "org.springframework.messaging.SubscribableChannel")...)
	}
	return sites
}

func (b *broker) streamDestinations(site apiSite, c graph.Call) (names []string) {
	var bindings []string
	if paramsOf(c) != nil && paramsOf(c)[0] == javaString {
		bindings = c.Argument(0).Strings()
	} else {
		for _, v := range c.Receiver() {
			binding := graph.Hole
			getter := v.Call.Symbol()
			for _, t := range b.Named(getter.Class) {
				for _, super := range t.Ancestors() {
					for _, u := range b.usesIn(super) {
						if u.name == cloudStream+"annotation.Output" && u.method.Valid() && u.method.Name() == getter.Member {
							binding = orElse(u.texts("value"), getter.Member)[0]
						}
					}
				}
			}
			bindings = append(bindings, binding)
		}
	}
	for _, binding := range orElse(bindings, graph.Hole) {
		names = appendNew(names, b.app.boundTo(site.holder.Type, binding)...)
	}
	return names
}
