package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

const (
	// queueSetters say which queues a container, an endpoint or a consumer takes messages from.
	queueSetters = "setQueueNames addQueueNames setQueues addQueues setDestination setDestinationName subscribe assign"
	// queueMakers make one for the queues of their first argument.
	queueMakers = "createContainer createConsumer createReceiver createSubscriber createDurableSubscriber createDurableConsumer " +
		"createSharedConsumer createSharedDurableConsumer"
	containerProperties = "org.springframework.kafka.listener.ContainerProperties"
)

var (
	brokerPackages   = []string{"org.springframework.amqp.", "org.springframework.jms.", "org.springframework.kafka.", "org.apache.kafka.", "jakarta.jms.", "com.rabbitmq."}
	pollingClients   = []string{"org.apache.kafka.clients.consumer.Consumer", "org.apache.kafka.clients.consumer.KafkaConsumer", "jakarta.jms.MessageConsumer", "jakarta.jms.JMSConsumer"}
	listenerAdapters = []interfaceCallback{
		{KindRabbit, "handleMessage", "org.springframework.amqp.rabbit.listener.adapter.MessageListenerAdapter"},
		{KindJMS, "handleMessage", "org.springframework.jms.listener.adapter.MessageListenerAdapter"},
	}
)

// consumersInCode returns the listeners that code hands to a container, and enters the methods that stand for them.
func (d *description) consumersInCode(annotated []consumer) (all []consumer) {
	add := func(isAmong func(graph.Values) bool, callees []callee) {
		for _, c := range keep(callees, func(c callee) bool {
			return !slices.ContainsFunc(annotated, func(a consumer) bool { return a.method == c.method })
		}) {
			all = append(all, consumer{class: c.class, method: c.method, queues: func(b *broker) []string { return b.queuesGiven(isAmong) }})
		}
	}
	enter := func(kind string, callees []callee) {
		for _, c := range callees {
			m := methodAround(c.method)
			d.enter(kind, simpleName(m.Type), m.Type, m)
		}
	}
	for _, callback := range brokerCallbacks {
		for _, i := range d.implementersOf(callback.methods, strings.Fields(callback.types)...) {
			if add(i.isAmong, i.callees); i.lambda != nil {
				enter(callback.kind, i.callees)
			}
		}
	}
	r := d.codeReader(d.app)
	for _, adapter := range listenerAdapters {
		for _, site := range d.sitesOf(symbol.Constructor, adapter.types) {
			for _, made := range r.callsAt(site) {
				callees := r.adaptedBy(made, adapter.methods)
				enter(adapter.kind, callees)
				add(func(values graph.Values) bool {
					return slices.ContainsFunc(values, func(v graph.Value) bool {
						return isSameCall(v.Call, made) || v.Open() && isA(site.holder.Type, adapter.types, v.Text)
					})
				}, callees)
			}
		}
	}
	return all
}

// adaptedBy returns the methods to which a MessageListenerAdapter hands its messages.
func (r *codeReader) adaptedBy(made graph.Call, fallback string) (callees []callee) {
	var delegates graph.Values
	var names []string
	for _, c := range callsAfter(made) {
		if c != made && !slices.Contains([]string{"setDelegate", "setDefaultListenerMethod"}, c.Symbol().Member) {
			continue
		}
		for i, param := range paramsOf(c) {
			switch param {
			case object:
				delegates = append(delegates, c.Argument(i)...)
			case javaString:
				names = append(names, c.Argument(i).Strings()...)
			}
		}
	}
	for _, t := range r.classesOf(delegates) {
		callees = appendNew(callees, calleesOf(keep(members(t), func(m graph.Method) bool {
			return m.Name() != symbol.Constructor && slices.ContainsFunc(orElse(names, fallback), func(name string) bool { return graph.Matches(name, m.Name()) })
		})...)...)
	}
	return callees
}

// brokerSites returns the sites that call the methods on a type of a broker's client.
func (p *project) brokerSites(methods string) []apiSite {
	return keep(p.librarySites(methods), func(site apiSite) bool {
		m, _ := calledAt(site.holder, site.Site)
		return hasAnyPrefix(standard(site.Ref.Owner()), brokerPackages...) || m.Valid() && hasAnyPrefix(standard(m.Type.Name()), brokerPackages...)
	})
}

// subscribe finds the listeners that code gives to containers and channels, with their queues.
func (b *broker) subscribe() {
	b.setters = b.brokerSites(queueSetters)
	for _, site := range b.brokerSites("setMessageListener setupMessageListener basicConsume") {
		for _, c := range b.callsAt(site) {
			var one registration
			for i, param := range paramsOf(c) {
				if param == object || !strings.HasPrefix(param, "java.") {
					one.handlers = append(one.handlers, b.unwrapped(c.Argument(i))...)
				}
			}
			if site.Ref.Name() == "basicConsume" {
				one.patterns = b.passedNames(c, 0)
			} else {
				one.patterns = b.queuesOf(c)
			}
			b.subscriptions = append(b.subscriptions, one)
		}
	}
}

// queuesGiven returns the queues of a listener. One that no container is seen to get may have any.
func (b *broker) queuesGiven(isAmong func(graph.Values) bool) (names []string) {
	for _, one := range b.subscriptions {
		if isAmong(one.handlers) {
			names = appendNew(names, one.patterns...)
		}
	}
	return orElse(names, graph.Hole)
}

// queuesOf returns the queues of the container or the consumer on which a call is made.
func (b *broker) queuesOf(on graph.Call) (names []string) {
	for _, v := range on.Receiver() {
		made := callsBehind(graph.Values{v})
		for _, c := range made {
			if i := slices.Index(paramsOf(c), containerProperties); i >= 0 {
				made = appendNew(slices.Clip(made), callsBehind(c.Argument(i))...)
			}
		}
		var found []string
		for _, c := range b.callsOn(made, b.setters) {
			called := c.Symbol()
			if slices.Contains(strings.Fields(queueSetters+" "+queueMakers), called.Member) || called.Class == containerProperties && called.Member == symbol.Constructor {
				found = appendNew(found, b.namesOf(itemsOf(b.Tracer, c.Argument(0)))...)
			}
		}
		names = appendNew(names, orElse(found, graph.Hole)...)
	}
	// A container that cannot be told may be this one.
	for _, site := range b.setters {
		c := b.At(site.holder, site.Site)
		mayBeIt := func(v graph.Value) bool {
			return v.Open() && slices.ContainsFunc(on.Receiver(), func(it graph.Value) bool { return isA(site.holder.Type, it.Text, v.Text) })
		}
		if slices.ContainsFunc(c.Receiver(), mayBeIt) {
			names = appendNew(names, b.namesOf(itemsOf(b.Tracer, c.Argument(0)))...)
		}
	}
	return orElse(names, graph.Hole)
}
