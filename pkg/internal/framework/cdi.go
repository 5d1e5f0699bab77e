package framework

import (
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const cdiEvents = "jakarta.enterprise.event."

// An observer is a listener of CDI's. It gets only events that have all its qualifiers.
type observer struct {
	listener
	async      bool
	qualifiers []string
}

// cdiEvents adds the observers as entry points, and links each call that fires an event to them.
func (d *description) cdiEvents() {
	observers, ends := d.observers(), map[graph.Method]bool{}
	if len(observers) == 0 {
		return
	}
	sites := d.sitesOf("fire fireAsync fireEvent", cdiEvents+"Event", "jakarta.enterprise.inject.spi.BeanManager")
	for _, site := range sites {
		ends[site.holder] = true
	}
	for _, o := range observers {
		ends[o.method] = true
	}
	s, model := d.Snapshot, d.model
	model.DeferLinks(func(n graph.Node) bool { return ends[n.Method] }, func() []graph.Link {
		tracer, set := s.Tracer(), newLinkSet()
		for _, site := range sites {
			c := tracer.At(site.holder, site.Site)
			var listeners []listener
			for _, o := range observers {
				if o.async == (site.Ref.Name() == "fireAsync") && (site.Ref.Name() == "fireEvent" || mayQualify(c.Receiver(), o.qualifiers)) {
					listeners = append(listeners, o.listener)
				}
			}
			for _, event := range publicationsOf(c.Argument(0)) {
				for _, m := range hearing(s, listeners, event) {
					set.add(graph.Link{From: site.holder.Node(), To: m.node(model), Kind: Event, Place: graph.Place{Line: site.Line}})
				}
			}
		}
		return set.links
	})
}

func (d *description) observers() (all []observer) {
	for _, t := range onlyOwn(d.mayBear(cdiEvents+"Observes", cdiEvents+"ObservesAsync")) {
		for m := range t.Methods() {
			for i, written := range parameterAnnotations(m) {
				has := func(name string) bool {
					return slices.ContainsFunc(written, func(a segment.Annotation) bool { return standard(a.Type) == cdiEvents+name })
				}
				if m.Generated() || !has("Observes") && !has("ObservesAsync") {
					continue
				}
				event := symbol.Params(m.Descriptor())[i]
				implementations(m, func(class graph.Type, running graph.Method) {
					all = append(all, observer{listener{callee: callee{running.Type, running}, event: event}, has("ObservesAsync"), cdiQualifiers(t, written)})
					d.enter(KindListener, symbol.ClassPart(event), class, running)
				})
			}
		}
	}
	return all
}

// cdiQualifiers leaves out @Any and @Default, which an event has without saying so.
func cdiQualifiers(from graph.Type, written []segment.Annotation) (names []string) {
	for _, a := range written {
		declaration, ok := from.Home().Type(a.Type)
		if ok && !hasAnyPrefix(standard(a.Type), "jakarta.enterprise.inject.") && slices.ContainsFunc(declaration.Class().Annotations(), func(meta segment.Annotation) bool {
			return standard(meta.Type) == "jakarta.inject.Qualifier"
		}) {
			names = append(names, a.Type)
		}
	}
	return names
}

// mayQualify reports whether an Event may have all the qualifiers. Only one that is
// fired as it was injected is known to lack any.
func mayQualify(source graph.Values, qualifiers []string) bool {
	return slices.ContainsFunc(source, func(v graph.Value) bool {
		if v.Kind != graph.ValueFilled {
			return true
		}
		has := cdiQualifiers(v.Slot.Type, v.Slot.Annotations())
		return !slices.ContainsFunc(qualifiers, func(name string) bool { return !slices.Contains(has, name) })
	})
}

func publicationsOf(values graph.Values) (events []publication) {
	for _, v := range values {
		switch v.Kind {
		case graph.ValueString:
			events = append(events, publication{javaString, true})
		case graph.ValueNew, graph.ValueUnknown, graph.ValueResult, graph.ValueFilled:
			events = append(events, publication{v.Text, v.Kind == graph.ValueNew})
		default:
			events = append(events, publication{event: object})
		}
	}
	return events
}
