package framework

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

const (
	kafkaListener  = "org.springframework.kafka.annotation.KafkaListener"
	kafkaHandler   = "org.springframework.kafka.annotation.KafkaHandler"
	rabbitListener = "org.springframework.amqp.rabbit.annotation.RabbitListener"
	rabbitHandler  = "org.springframework.amqp.rabbit.annotation.RabbitHandler"
	jmsListener    = "org.springframework.jms.annotation.JmsListener"
	messageMapping = "org.springframework.messaging.handler.annotation.MessageMapping"
	sendTo         = "org.springframework.messaging.handler.annotation.SendTo"

	sendMethods    = "send convertAndSend sendAndReceive convertSendAndReceive convertSendAndReceiveAsType"
	receiveMethods = "receive receiveAndConvert receiveSelected receiveSelectedAndConvert receiveAndReply"
)

var (
	kafkaSenders = []string{"org.springframework.kafka.core.KafkaTemplate", "org.springframework.kafka.core.KafkaOperations",
		"org.springframework.kafka.requestreply.ReplyingKafkaTemplate", "org.springframework.kafka.core.reactive.ReactiveKafkaProducerTemplate",
		"org.apache.kafka.clients.producer.Producer", "org.apache.kafka.clients.producer.KafkaProducer"}
	jmsTemplates = []string{"org.springframework.jms.core.JmsTemplate", "org.springframework.jms.core.JmsOperations",
		"org.springframework.jms.core.JmsMessagingTemplate", "org.springframework.jms.core.JmsMessageOperations",
		"jakarta.jms.JMSProducer", "jakarta.jms.MessageProducer"}
)

// A consumer is a method that gets messages, with the annotation that says from where.
type consumer struct {
	annotation
	class  graph.Type
	method graph.Method
	// With no annotation, queues says from where, and replies to where its results go.
	queues  func(*broker) []string
	replies []string
}

// A broker joins the senders of all modules to their listeners, by the queues' names.
type broker struct {
	*codeReader
	*linkSet
	exchanges
	setters       []apiSite // of the queues of containers
	subscriptions []registration
	// vague are the messages whose destination is known only in part. They are
	// delivered last, when all names are known.
	vague []func()
}

// senderSites are the calls that send messages, by how they are read.
type senderSites struct{ rabbit, kafka, jms, stream []apiSite }

func (s senderSites) all() []apiSite { return slices.Concat(s.rabbit, s.kafka, s.jms, s.stream) }

// messages links senders to queues, and queues to listeners. It must come after the callbacks are entered.
func (d *description) messages() {
	polls := d.sitesOf(receiveMethods, slices.Concat(rabbitTemplates, jmsTemplates)...)
	clients := d.sitesOf("poll receive receiveNoWait receiveBody receiveBodyNoWait", pollingClients...)
	s, app, consumers, listeners := d.Snapshot, d.app, d.consumers(), map[graph.Method]bool{}
	for _, c := range consumers {
		listeners[c.method] = true
	}
	senders := sync.OnceValue(func() senderSites {
		p := newProject(s)
		return senderSites{p.sitesOf(sendMethods+" basicPublish", rabbitTemplates...), p.sitesOf("send sendDefault sendAndReceive", kafkaSenders...),
			p.sitesOf(sendMethods, jmsTemplates...), p.streamSenders()}
	})
	sends := withCallers(func() []apiSite { return senders().all() }, listeners) // which may reply
	receives := withCallers(func() []apiSite { return slices.Concat(polls, clients) }, listeners)
	d.deferLinkSet(QueuePrefix, sends, receives, sync.OnceValue(func() *linkSet {
		if len(senders().all())+len(polls)+len(clients)+len(consumers) == 0 {
			return newLinkSet()
		}
		rabbit, kafka, jms, stream := senders().rabbit, senders().kafka, senders().jms, senders().stream
		b := &broker{codeReader: newCodeReader(s, app), linkSet: newLinkSet()}
		b.declareRabbit(consumers)
		if len(rabbit) > 0 {
			b.declareInXML(rabbit[0].holder.Type)
		}
		b.subscribe()
		for _, c := range consumers {
			b.listen(c)
		}
		send := func(at graph.Place, name string) { b.send(at.Method.Node(), at, name) }
		for _, site := range rabbit {
			eachTarget(b.codeReader, site, func(c graph.Call) []rabbitAddress { return b.rabbitAddresses(site, c) },
				func(at graph.Place, to rabbitAddress) { b.publish(at.Method.Node(), at, to.exchange, to.key) })
		}
		for _, site := range kafka {
			eachTarget(b.codeReader, site, func(c graph.Call) []string { return b.kafkaTopics(site, c) }, send)
		}
		for _, site := range jms {
			eachTarget(b.codeReader, site, func(c graph.Call) []string { return b.jmsDestinations(site, c) }, send)
		}
		for _, site := range stream {
			eachTarget(b.codeReader, site, func(c graph.Call) []string { return b.streamDestinations(site, c) }, send)
		}
		receive := func(at graph.Place, name string) { b.eachQueue(name, at, b.deliverTo(at)) }
		for _, site := range polls { // RabbitMQ's templates name the queue as those of JMS do
			eachTarget(b.codeReader, site, func(c graph.Call) []string { return b.jmsDestinations(site, c) }, receive)
		}
		for _, site := range clients {
			eachTarget(b.codeReader, site, b.queuesOf, receive)
		}
		b.deadLetters()
		for _, deliver := range b.vague {
			deliver()
		}
		return b.linkSet
	}))
}

func (d *description) consumers() (all []consumer) {
	add := func(a annotation, m graph.Method) {
		implementations(m, func(t graph.Type, running graph.Method) {
			all = append(all, consumer{annotation: a, class: t, method: running})
		})
	}
	for u := range d.onMethods(kafkaListener, rabbitListener, jmsListener) {
		add(u.annotation, u.method)
	}
	for _, pair := range [][2]string{{kafkaHandler, kafkaListener}, {rabbitHandler, rabbitListener}} {
		for u := range d.onMethods(pair[0]) {
			for _, t := range classesUnder([]graph.Type{u.owner}) {
				class, _ := d.onType(t.Ancestors(), pair[1])
				for _, one := range d.usesIn(t) { // the annotation may be repeated
					if one.name == pair[1] && !one.method.Valid() {
						class = use{}
						add(one.annotation, u.method)
					}
				}
				if class.name != "" {
					add(class.annotation, u.method)
				}
			}
		}
	}
	all = append(all, d.consumersInXML()...)
	return slices.Concat(all, d.consumersInCode(all), d.streamConsumers())
}

// takesFromBroker reports whether a method has a broker's annotation. Each of those stands
// for @MessageMapping too, without making the method one of its kind.
func (p *project) takesFromBroker(m graph.Method) bool {
	return slices.ContainsFunc(p.annotationsOn(m.Type, m), func(a annotation) bool {
		return hasAnyPrefix(a.name, "org.springframework.kafka.", "org.springframework.amqp.", "org.springframework.jms.")
	})
}

var (
	queueOfBean    = lazyPattern(`^#\{\s*@?(\w+)(?:\.name|\.getName\(\)|\.actualName)?\s*\}$`)
	splitOfSetting = lazyPattern(`^#\{\s*'([^']*)'(\.split\(', ?'\))?\s*\}$`)
)

// destinations returns the names that the texts of an annotation stand for.
func (b *broker) destinations(t graph.Type, texts ...string) (names []string) {
	for _, text := range texts {
		if match := queueOfBean().FindStringSubmatch(text); match != nil {
			var found []string
			for _, one := range b.app.container().named(t.Root(), match[1]) {
				if one.factory.Valid() {
					found = append(found, b.namesOf(b.Returns(one.factory))...)
				}
			}
			names = appendNew(names, orElse(found, graph.Hole)...)
		} else if match := splitOfSetting().FindStringSubmatch(text); match != nil {
			names = appendNew(names, splitList(b.app.textsOf(t, match[1])...)...)
		} else {
			names = appendNew(names, b.app.textsOf(t, text)...)
		}
	}
	return names
}

// namesOf returns the names of destinations, which are strings or the objects that declare them.
func (b *broker) namesOf(values graph.Values) (names []string) {
	for _, v := range values {
		if v.Kind == graph.ValueString {
			names = appendNew(names, v.Text)
			continue
		}
		var found []string
		for _, c := range callsBehind(graph.Values{v}) {
			called, params := c.Symbol(), paramsOf(c)
			declares := called.Member == symbol.Constructor && hasAnyPrefix(called.Class, "org.springframework.amqp.", "org.springframework.kafka.", "org.apache.") ||
				slices.Contains([]string{"durable", "nonDurable", "createQueue", "createTopic"}, called.Member) ||
				called.Class == amqpCore+"ExchangeBuilder" && strings.HasSuffix(called.Member, "Exchange") ||
				called.Class == "org.springframework.kafka.config.TopicBuilder" && called.Member == "name"
			switch {
			case declares && len(params) > 0 && params[0] == javaString:
				found = append(found, c.Argument(0).Strings()...)
			case called.Class == amqpCore+"AnonymousQueue", called.Class == amqpCore+"QueueBuilder" && declares:
				found = append(found, c.Place().Method.Name()) // the broker names it, so we take its bean's name
			}
		}
		names = appendNew(names, orElse(found, graph.Hole)...)
	}
	return names
}

// eachQueue calls link with the queue of a name. For a name with a hole, that is the
// computed queue, and each known one that the rest of the name fits.
func (b *broker) eachQueue(name string, at graph.Place, link func(graph.Node)) {
	if !hasHole(name) {
		link(b.name(QueuePrefix+name, at))
		return
	}
	if !at.Method.Valid() || !at.Method.Type.Root().Test {
		link(b.name(QueuePrefix+Computed, at))
	}
	if strings.Trim(name, graph.Hole) != "" {
		b.eachQueueThat(func(known string) bool { return graph.Matches(name, known) }, link)
	}
}

func (b *broker) eachQueueThat(fits func(name string) bool, link func(graph.Node)) {
	b.vague = append(b.vague, func() {
		for _, id := range slices.Sorted(maps.Keys(b.places)) {
			if name := strings.TrimPrefix(id, QueuePrefix); name != Computed && fits(name) {
				link(graph.NameOnly(id))
			}
		}
	})
}

func (b *broker) send(from graph.Node, at graph.Place, names ...string) {
	written := at
	if from.Method.Valid() && at.Line > 0 {
		written = graph.Place{Line: at.Line}
	}
	for _, name := range names {
		b.eachQueue(name, at, func(queue graph.Node) { b.add(graph.Link{From: from, To: queue, Kind: Message, Place: written}) })
	}
}

func (b *broker) deliverTo(at graph.Place) func(graph.Node) {
	return func(queue graph.Node) { b.add(graph.Link{From: queue, To: at.Method.Node(), Kind: Message, Place: at}) }
}

func (b *broker) listen(c consumer) {
	at := graph.Place{Method: c.method}
	names := b.destinations(c.class, slices.Concat(c.texts("topics"), c.texts("destination"), c.texts("queues"))...)
	for _, partition := range c.nested("topicPartitions") {
		names = append(names, b.destinations(c.class, partition.texts("topic")...)...)
	}
	for _, queue := range declaredQueues(c.annotation) {
		names = append(names, b.declaredNames(c, queue)...)
	}
	for _, pattern := range b.destinations(c.class, c.texts("topicPattern")...) {
		if expression, err := regexp.Compile("^(?:" + pattern + ")$"); err == nil && !hasHole(pattern) {
			b.eachQueueThat(expression.MatchString, b.deliverTo(at))
		} else {
			names = append(names, graph.Hole)
		}
	}
	if c.queues != nil {
		names = c.queues(b)
	} else if c.text("topicPattern") == "" {
		names = orElse(names, graph.Hole)
	}
	for _, name := range names {
		b.eachQueue(name, at, b.deliverTo(at))
	}
	if b.send(c.method.Node(), at, c.replies...); c.replies != nil {
		return
	}
	for _, a := range keep(b.annotationsOn(c.method.Type, c.method), func(a annotation) bool { return a.name == sendTo }) {
		for _, name := range orElse(b.destinations(c.class, a.texts("value")...), graph.Hole) {
			if strings.Contains(name, "!{") { // an expression on the request
				name = graph.Hole
			}
			if exchange, key, ok := strings.Cut(name, "/"); ok && c.name == rabbitListener {
				b.publish(c.method.Node(), at, exchange, key)
			} else {
				b.send(c.method.Node(), at, name)
			}
		}
	}
}

// defaultOf returns what a template uses where a call does not say: what one of
// the setters was given, or else a setting.
func (b *broker) defaultOf(site apiSite, c graph.Call, key, fallback string, setters ...string) []string {
	var names []string
	for _, call := range callsAfter(callsBehind(c.Receiver())...) {
		if slices.Contains(setters, call.Symbol().Member) {
			names = append(names, b.namesOf(call.Argument(0))...)
		}
	}
	if len(names) == 0 {
		names = b.defaultsInXML(site.holder.Type, setters)
	}
	if len(names) > 0 {
		return names
	}
	return b.app.serviceSetting(site.holder.Type, key, fallback)
}

func (b *broker) kafkaTopics(site apiSite, c graph.Call) (topics []string) {
	switch first := append(symbol.Params(site.Ref.Descriptor()), "")[0]; {
	case site.Ref.Name() == "sendDefault":
	case first == "org.springframework.messaging.Message":
		calls := callsBehind(c.Argument(0))
		for _, call := range calls {
			if call.Symbol().Member == "setHeader" && slices.Contains(call.Argument(0).Strings(), "kafka_topic") {
				topics = append(topics, call.Argument(1).Strings()...)
			}
		}
		if len(calls) == 0 {
			topics = []string{graph.Hole}
		}
	default:
		topics = b.passedNames(c, 0)
	}
	if len(topics) == 0 {
		topics = b.defaultOf(site, c, "spring.kafka.template.default-topic", graph.Hole, "setDefaultTopic")
	}
	return topics
}

// passedNames returns the names of the destination that is an argument.
func (b *broker) passedNames(c graph.Call, argument int) []string {
	return orElse(b.namesOf(c.Argument(argument)), graph.Hole)
}

// jmsDestinations returns the destination that a call names, or else its template's default.
func (b *broker) jmsDestinations(site apiSite, c graph.Call) []string {
	params := append(symbol.Params(site.Ref.Descriptor()), "", "")
	selector := strings.HasPrefix(site.Ref.Name(), "receiveSelected") && params[1] == ""
	generic := params[0] == object && (params[1] == object || params[1] == "org.springframework.messaging.Message")
	if params[0] == javaString && !selector || standard(params[0]) == "jakarta.jms.Destination" || generic {
		return b.passedNames(c, 0)
	}
	for _, made := range callsBehind(c.Receiver()) {
		if made.Symbol().Member == "createProducer" {
			return b.passedNames(made, 0)
		}
	}
	return b.defaultOf(site, c, "spring.jms.template.default-destination", graph.Hole,
		"setDefaultDestination", "setDefaultDestinationName", "setDefaultReceiveQueue")
}
