package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

// consumersInXML returns the methods that the <listener> elements of JMS and RabbitMQ name, and enters them.
func (d *description) consumersInXML() (all []consumer) {
	for doc := range d.documents("beans") {
		for _, e := range keep(doc.all(), func(e *element) bool { return e.name == "listener" }) {
			kind, texts := KindJMS, []string{e.attribute("destination")}
			if texts[0] == "" {
				kind, texts = KindRabbit, splitList(e.attribute("queue-names"))
				for _, id := range splitList(e.attribute("queues")) {
					texts = append(texts, d.queueInXML(id))
				}
			}
			names := strings.Fields(cmp.Or(e.attribute("method"), "onMessage handleMessage"))
			for _, b := range d.app.container().named(doc.root, e.attribute("ref")) {
				for _, t := range b.classes {
					for _, m := range keep(members(t), func(m graph.Method) bool { return slices.Contains(names, m.Name()) && len(texts) > 0 }) {
						d.enter(kind, strings.Join(texts, ", "), t, m)
						all = append(all, consumer{class: t, method: m, queues: func(b *broker) []string { return b.destinations(t, texts...) }})
					}
				}
			}
		}
	}
	return all
}

// queueInXML returns the name of the queue that has an id, or an expression for one that code declares.
func (p *project) queueInXML(id string) string {
	for doc := range p.documents("beans") {
		for _, e := range doc.all() {
			if e.name == "queue" && cmp.Or(e.attribute("id"), e.attribute("name")) == id {
				return cmp.Or(e.attribute("name"), id)
			}
		}
	}
	return "#{" + id + "}"
}

// declareInXML reads RabbitMQ's exchanges and bindings. Their placeholders are filled in as a listener's are.
func (b *broker) declareInXML(home graph.Type) {
	for doc := range b.documents("beans") {
		for _, e := range doc.all() {
			kind, ok := strings.CutSuffix(e.name, "-exchange")
			if !ok {
				continue
			}
			names := b.destinations(home, e.attribute("name"))
			b.declareExchange(names, kind)
			for _, binding := range keep(e.all(), func(e *element) bool { return e.name == "binding" }) {
				target := cmp.Or(binding.attribute("exchange"), b.queueInXML(binding.attribute("queue")))
				keys := b.destinations(home, cmp.Or(binding.attribute("key"), binding.attribute("pattern"), target))
				b.bind(names, keys, b.destinations(home, target), binding.attribute("exchange") != "")
			}
		}
	}
}

// xmlDefaults gives, for the setter of a template's default, the attribute of <rabbit:template> that stands for it.
var xmlDefaults = map[string]string{"setExchange": "exchange", "setRoutingKey": "routing-key", "setDefaultReceiveQueue": "queue"}

// defaultsInXML returns what bean XML gives to the setters of any template.
func (b *broker) defaultsInXML(home graph.Type, setters []string) (names []string) {
	for doc := range b.documents("beans") {
		for _, e := range doc.all() {
			for _, setter := range setters {
				if text := e.attribute(xmlDefaults[setter]); e.name == "template" && text != "" {
					names = appendNew(names, b.destinations(home, text)...)
				}
				for _, property := range e.children {
					if strings.HasSuffix(e.attribute("class"), "Template") && property.attribute("name") == PropertyOf(setter) {
						names = appendNew(names, b.destinations(home, cmp.Or(property.attribute("value"), graph.Hole))...)
					}
				}
			}
		}
	}
	return names
}
