package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springContext         = "org.springframework.context."
	eventListener         = springContext + "event.EventListener"
	transactionalListener = "org.springframework.transaction.event.TransactionalEventListener"
	applicationListener   = springContext + "ApplicationListener"
	applicationEvent      = springContext + "ApplicationEvent"
	payloadEvent          = springContext + "PayloadApplicationEvent"
)

// publishers are the methods that publish an event, each with the type that declares it.
var publishers = []struct{ name, owner string }{
	{"publishEvent", springContext + "ApplicationEventPublisher"},
	{"multicastEvent", springContext + "event.ApplicationEventMulticaster"},
	{"registerEvent", "org.springframework.data.domain.AbstractAggregateRoot"},
}

var eventSupport = support{describe: (*description).events, calls: publishingCalls()}

// publishingCalls goes by name alone, since a call may name any subtype.
func publishingCalls() (calls []segment.WatchedCall) {
	for _, api := range publishers {
		calls = append(calls, segment.WatchedCall{Name: api.name})
	}
	return calls
}

// A listener is a method and one type of event that it takes.
type listener struct {
	callee
	event string
	// isLambda says that it has no entry point, and that its result is dropped.
	isLambda bool
}

// A publication is an event of a type, or with exact unset of any subtype too.
type publication struct {
	event string
	exact bool
}

func (d *description) events() {
	listeners, sources := d.listeners(), d.domainEvents()
	if len(listeners) == 0 {
		return
	}
	listens := map[graph.Method]bool{}
	for _, m := range sources {
		listens[m] = true
	}
	for _, l := range listeners {
		listens[l.method] = true
	}
	mayPublish := func(n graph.Node) bool {
		if t := n.Method.Type; t.Valid() && own(t) {
			for _, api := range publishers {
				if t.MayName(api.name) {
					return true
				}
			}
		}
		return listens[n.Method]
	}
	s, model := d.Snapshot, d.model
	model.DeferLinksBetween(mayPublish, func(n graph.Node) bool { return listens[n.Method] }, func() []graph.Link { return eventLinks(s, model, listeners, sources) })
}

// domainEvents returns the methods from which Spring Data takes an aggregate's events, and
// links to them each call that saves or deletes that aggregate.
func (d *description) domainEvents() (sources []graph.Method) {
	const repository = springData + "repository.Repository"
	for u := range d.onMethods(springData+"domain.DomainEvents", springData+"domain.AfterDomainEventPublication") {
		if u.name == springData+"domain.DomainEvents" {
			sources = append(sources, u.method)
		}
		var stores []string
		for _, t := range d.subtypes(repository) {
			stored := append(typeArguments(t, repository), generic{name: object})[0].name
			if isA(t, stored, u.owner.Name()) || u.owner.Extends(stored) {
				stores = append(stores, t.Name())
			}
		}
		for _, site := range d.sitesOf("save saveAll saveAndFlush saveAllAndFlush delete deleteAll deleteInBatch deleteAllInBatch", stores...) {
			if !strings.HasPrefix(site.Ref.Descriptor(), "()") {
				d.model.AddLink(graph.Link{From: site.holder.Node(), To: u.method.Node(), Kind: Event, Place: graph.Place{Line: site.Line}})
			}
		}
	}
	return sources
}

// eventLinks joins each publication to the listeners that may get it. What a
// listener or one of the sources returns is published too.
func eventLinks(s *graph.Snapshot, model *graph.Model, listeners []listener, sources []graph.Method) (links []graph.Link) {
	heard := map[publication][]callee{}
	publish := func(from graph.Method, line int, events []publication) {
		var targets []callee
		for _, event := range events {
			if _, ok := heard[event]; !ok {
				heard[event] = hearing(s, listeners, event)
			}
			targets = appendNew(targets, heard[event]...)
		}
		for _, to := range targets {
			links = append(links, graph.Link{From: from.Node(), To: to.node(model), Kind: Event, Place: graph.Place{Line: line}})
		}
	}
	for _, api := range publishers {
		for from, site := range s.Callsites(api.name) {
			if owner := site.Ref.Owner(); strings.HasPrefix(owner, "org.springframework.") || isA(from.Type, owner, api.owner) {
				publish(from, site.Line, published(site))
			}
		}
	}
	for _, l := range listeners {
		if !l.isLambda {
			sources = appendNew(sources, l.method)
		}
	}
	for _, m := range sources {
		_, last := m.Code().Lines()
		publish(m, last, returned(signatureOf(m).result.substitute(nil)))
	}
	return links
}

// listeners returns the project's listeners, and adds those that are no lambdas as entry points.
func (d *description) listeners() []listener {
	var listeners []listener
	add := func(t graph.Type, m graph.Method, event generic) {
		if event.name == payloadEvent && len(event.args) == 1 {
			event = event.args[0].substitute(nil)
		}
		listeners = append(listeners, listener{callee{m.Type, m}, event.name, false})
		d.enter(KindListener, symbol.ClassPart(event.name), t, m)
	}
	for u := range d.onMethods(eventListener) {
		implementations(u.method, func(t graph.Type, m graph.Method) {
			classes := u.texts("classes", "value")
			for _, class := range classes {
				add(t, m, generic{name: class})
			}
			if params := signatureOf(m).types; len(classes) == 0 && len(params) > 0 {
				add(t, m, generic{name: symbol.Params(m.Descriptor())[0], args: params[0].args})
			}
		})
	}
	for _, t := range d.subtypes(applicationListener) {
		if concrete(t) {
			for _, m := range named(overrides(t), "onApplicationEvent") {
				add(t, m, append(typeArguments(t, applicationListener), generic{name: applicationEvent})[0])
			}
		}
	}
	for _, l := range d.lambdasOf("onApplicationEvent", applicationListener) {
		event := l.takes()
		if !isA(l.holder.Type, event, applicationEvent) { // a reference to a method that ignores it, or takes any object
			event = applicationEvent
		}
		for _, c := range l.callees() {
			listeners = append(listeners, listener{c, event, true})
		}
	}
	return listeners
}

// published returns what a site may publish. A method reference may publish anything.
func published(site segment.Site) []publication {
	declared := append(symbol.Params(site.Ref.Descriptor()), object)[0]
	arguments := site.Arguments()
	if len(arguments) < 2 {
		return []publication{{event: declared}}
	}
	var events []publication
	for _, value := range arguments[1].Choices() {
		switch value.Kind {
		case segment.ValueNew, segment.ValueTyped:
			events = append(events, publication{value.Text, value.Kind == segment.ValueNew && value.Text != payloadEvent})
		case segment.ValueString:
			events = append(events, publication{"java.lang.String", true})
		default:
			events = append(events, publication{event: declared})
		}
	}
	return events
}

// returned gives the events in a listener's result, which Spring takes out of
// an array, a collection, a future or a reactive type.
func returned(result generic) []publication {
	switch {
	case result.name == "" || result.name == "java.lang.Void":
		return nil
	case len(result.args) == 1 && hasAnyPrefix(result.name, "java.util.", "reactor.", "org.reactivestreams."):
		return returned(result.args[0])
	}
	return []publication{{event: result.name}}
}

// hearing returns the listeners that may get the event. One that is no
// ApplicationEvent also arrives wrapped in one.
func hearing(s *graph.Snapshot, listeners []listener, event publication) []callee {
	classes := s.Named(event.event)
	anything := !event.exact && (event.event == object || event.event == payloadEvent)
	if !event.exact && !anything {
		classes = append(classes, s.Descendants(event.event)...)
	}
	var callees []callee
	for _, l := range listeners {
		everything := slices.Contains([]string{object, applicationEvent, payloadEvent, "java.util.EventObject"}, l.event)
		if anything || everything || l.event == event.event ||
			slices.ContainsFunc(classes, func(t graph.Type) bool { return t.Extends(l.event) }) {
			callees = appendNew(callees, l.callee)
		}
	}
	return callees
}
