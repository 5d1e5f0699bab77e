package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

const (
	amqpCore     = "org.springframework.amqp.core."
	rabbitCore   = "org.springframework.amqp.rabbit.core."
	rabbitClient = "com.rabbitmq.client.Channel"

	deadLetterExchange = "x-dead-letter-exchange"
	deadLetterKey      = "x-dead-letter-routing-key"
)

var rabbitTemplates = []string{amqpCore + "AmqpTemplate", amqpCore + "AsyncAmqpTemplate", rabbitCore + "RabbitTemplate", rabbitCore + "RabbitOperations",
	rabbitCore + "BatchingRabbitTemplate", rabbitCore + "RabbitMessagingTemplate", rabbitCore + "RabbitMessageOperations",
	"org.springframework.amqp.rabbit.AsyncRabbitTemplate", rabbitClient}

// exchanges are what the project declares to RabbitMQ.
type exchanges struct {
	kinds    map[string]string // by exchange: "direct", "topic", "fanout" or "headers"
	bound    []queueBinding
	expiring []deadLetterRule
	arrived  map[string][]string // the routing keys that reach each queue
}

// A queueBinding passes the messages with a key from an exchange on to a queue or another exchange.
type queueBinding struct {
	exchange, key, target string
	toExchange            bool
}

// A deadLetterRule says where a queue's expired and rejected messages go. With no keys, each keeps its own.
type deadLetterRule struct {
	queue           string
	exchanges, keys []string
	place           graph.Place
}

// declareRabbit reads the queues, exchanges and bindings of code and of annotations.
func (b *broker) declareRabbit(consumers []consumer) {
	b.kinds, b.arrived = map[string]string{"amq.fanout": "fanout"}, map[string][]string{}
	each := func(methods, owner string, read func(graph.Call, graph.Place)) {
		for _, site := range b.sitesOf(methods, owner) {
			for _, c := range b.callsAt(site) {
				read(c, site.place())
			}
		}
	}
	each(symbol.Constructor, amqpCore+"Queue", b.declareQueue)
	each("durable nonDurable", amqpCore+"QueueBuilder", b.declareQueue)
	for _, kind := range []string{"Direct", "Topic", "Fanout", "Headers"} {
		declare := func(c graph.Call, _ graph.Place) { b.declareExchange(c.Argument(0).Strings(), kind) }
		each(symbol.Constructor, amqpCore+kind+"Exchange", declare)
		each(strings.ToLower(kind)+"Exchange", amqpCore+"ExchangeBuilder", declare)
	}
	each("exchangeDeclare", rabbitClient, func(c graph.Call, _ graph.Place) {
		b.declareExchange(c.Argument(0).Strings(), append(constantsOf(c.Argument(1)), orElse(c.Argument(1).Strings(), "")...)[0])
	})
	each("queueBind", rabbitClient, func(c graph.Call, _ graph.Place) {
		b.bind(c.Argument(1).Strings(), c.Argument(2).Strings(), c.Argument(0).Strings(), false)
	})
	each("bind", amqpCore+"BindingBuilder", b.declareBinding)
	each(symbol.Constructor, amqpCore+"Binding", func(c graph.Call, _ graph.Place) {
		if at := len(paramsOf(c)) - 5; at >= 0 { // a queue may come first
			b.bind(c.Argument(at+2).Strings(), orElse(c.Argument(at+3).Strings(), ""), c.Argument(at).Strings(), slices.Contains(constantsOf(c.Argument(at+1)), "EXCHANGE"))
		}
	})
	for _, c := range consumers {
		b.declareAnnotated(c)
	}
}

func (b *broker) declareExchange(names []string, kind string) {
	for _, name := range names {
		b.kinds[name] = strings.ToLower(kind)
	}
}

func (b *broker) bind(exchanges, keys, targets []string, toExchange bool) {
	for _, exchange := range exchanges {
		for _, key := range keys {
			for _, target := range targets {
				b.bound = appendNew(b.bound, queueBinding{exchange, key, target, toExchange})
			}
		}
	}
}

func (b *broker) declareQueue(c graph.Call, at graph.Place) {
	arguments := map[string][]string{}
	for _, call := range callsAfter(c) {
		switch call.Symbol().Member {
		case "deadLetterExchange":
			arguments[deadLetterExchange] = call.Argument(0).Strings()
		case "deadLetterRoutingKey":
			arguments[deadLetterKey] = call.Argument(0).Strings()
		case "withArgument", "addArgument":
			addEntries(arguments, call)
		}
		if i := slices.Index(paramsOf(call), "java.util.Map"); i >= 0 {
			for _, filling := range callsAfter(callsBehind(call.Argument(i))...) {
				addEntries(arguments, filling)
			}
		}
	}
	b.declareQueues(b.namesOf(graph.Values{{Kind: graph.ValueResult, Call: c}}), arguments, at)
}

// addEntries adds the keys and values that a call such as put or Map.of takes in turns.
func addEntries(entries map[string][]string, c graph.Call) {
	for i := 0; i+1 < len(paramsOf(c)); i += 2 {
		for _, key := range c.Argument(i).Strings() {
			entries[key] = appendNew(entries[key], c.Argument(i+1).Strings()...)
		}
	}
}

func (b *broker) declareQueues(names []string, arguments map[string][]string, at graph.Place) {
	for _, name := range names {
		if hasHole(name) {
			continue
		}
		b.name(QueuePrefix+name, at)
		if targets := arguments[deadLetterExchange]; len(targets) > 0 {
			b.expiring = append(b.expiring, deadLetterRule{name, targets, arguments[deadLetterKey], at})
		}
	}
}

// declareBinding reads BindingBuilder.bind(target).to(exchange).with(key).
func (b *broker) declareBinding(bind graph.Call, _ graph.Place) {
	targets := b.passedNames(bind, 0)
	for _, to := range bind.Next() {
		var keys []string
		for _, with := range to.Next() {
			switch with.Symbol().Member {
			case "with":
				if names := constantsOf(with.Argument(0)); paramsOf(with)[0] == "java.lang.Enum" && names != nil {
					keys = append(keys, names...)
				} else {
					keys = append(keys, with.Argument(0).Strings()...)
				}
			case "withQueueName":
				keys = append(keys, targets...)
			}
		}
		// A fanout or a headers exchange asks for no key.
		b.bind(b.passedNames(to, 0), orElse(keys, graph.Hole), targets, slices.Contains(paramsOf(bind), amqpCore+"Exchange"))
	}
}

// declaredQueues returns the @Queue annotations in a @RabbitListener.
func declaredQueues(listener annotation) []annotation {
	queues := listener.nested("queuesToDeclare")
	for _, binding := range listener.nested("bindings") {
		queues = append(queues, binding.nested("value")...)
	}
	return queues
}

// declaredNames names a @Queue with no name after its listener.
func (b *broker) declaredNames(c consumer, queue annotation) []string {
	return orElse(b.destinations(c.class, queue.texts("name", "value")...), simpleName(c.class)+"."+c.method.Name())
}

func (b *broker) declareAnnotated(c consumer) {
	for _, queue := range declaredQueues(c.annotation) {
		arguments := map[string][]string{}
		for _, argument := range queue.nested("arguments") {
			arguments[argument.text("name")] = b.destinations(c.class, argument.text("value"))
		}
		b.declareQueues(b.declaredNames(c, queue), arguments, graph.Place{Method: c.method})
	}
	for _, binding := range c.nested("bindings") {
		for _, exchange := range binding.nested("exchange") {
			names := b.destinations(c.class, exchange.texts("name", "value")...)
			b.declareExchange(names, cmp.Or(exchange.text("type"), "direct"))
			for _, queue := range binding.nested("value") {
				b.bind(names, orElse(b.destinations(c.class, binding.texts("key")...), ""), b.declaredNames(c, queue), false)
			}
		}
	}
}

type rabbitAddress struct{ exchange, key string }

// rabbitAddresses reads a call whose leading strings are the exchange and the key, the key alone, or neither.
func (b *broker) rabbitAddresses(site apiSite, c graph.Call) (addresses []rabbitAddress) {
	params := append(symbol.Params(site.Ref.Descriptor()), "", "")
	var exchanges, keys []string
	switch {
	case params[0] == javaString && params[1] == javaString:
		exchanges, keys = orElse(b.namesOf(c.Argument(0)), ""), orElse(b.namesOf(c.Argument(1)), "")
	case params[0] == javaString, params[0] == object && params[1] == object:
		keys = orElse(b.namesOf(c.Argument(0)), "")
	default:
		keys = b.defaultOf(site, c, "spring.rabbitmq.template.routing-key", "", "setRoutingKey")
	}
	if exchanges == nil {
		exchanges = b.defaultOf(site, c, "spring.rabbitmq.template.exchange", "", "setExchange")
	}
	for _, exchange := range exchanges {
		for _, key := range keys {
			addresses = append(addresses, rabbitAddress{exchange, key})
		}
	}
	return addresses
}

// publish sends a message to the queues that an exchange passes it to. If the project binds
// none that fits, its destination is named as Spring spells an address: "exchange/key".
func (b *broker) publish(from graph.Node, at graph.Place, exchange, key string) {
	var queues []string
	switch exchange {
	case "":
		queues = []string{cmp.Or(key, graph.Hole)}
	case graph.Hole:
		queues = []string{graph.Hole}
	default:
		queues = orElse(b.routed(exchange, key), strings.TrimSuffix(exchange+"/"+key, "/"))
		if hasHole(exchange) {
			queues = appendNew(queues, graph.Hole)
		}
	}
	for _, queue := range queues {
		b.arrived[queue] = appendNew(b.arrived[queue], key)
	}
	b.send(from, at, queues...)
}

func (b *broker) routed(exchange, key string) (queues []string) {
	for reached, i := []string{exchange}, 0; i < len(reached); i++ {
		for _, binding := range b.bound {
			switch {
			case !mayEqual(reached[i], binding.exchange) || !keyFits(b.kinds[binding.exchange], binding.key, key):
			case binding.toExchange:
				reached = appendNew(reached, binding.target)
			default:
				queues = appendNew(queues, binding.target)
			}
		}
	}
	return queues
}

// deadLetters links each queue to those that get its dead letters, which may die in turn.
func (b *broker) deadLetters() {
	for known := -1; known != len(b.links); {
		known = len(b.links)
		for _, rule := range b.expiring {
			keys := rule.keys
			if len(keys) == 0 {
				keys = orElse(b.arrived[rule.queue], graph.Hole)
			}
			for _, exchange := range rule.exchanges {
				for _, key := range keys {
					b.publish(graph.NameOnly(QueuePrefix+rule.queue), rule.place, exchange, key)
				}
			}
		}
	}
}

// mayEqual reports whether two texts with holes may be the same.
func mayEqual(a, b string) bool {
	if !hasHole(a) || !hasHole(b) {
		return graph.Matches(a, b) || graph.Matches(b, a)
	}
	as, bs := strings.Split(a, graph.Hole), strings.Split(b, graph.Hole)
	endA, endB := as[len(as)-1], bs[len(bs)-1]
	return (strings.HasPrefix(as[0], bs[0]) || strings.HasPrefix(bs[0], as[0])) && (strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

var topicWildcard = lazyPattern(`\.?#\.?|\*`)

// keyFits takes an exchange of an unknown kind for a topic exchange, which passes on
// all that a direct one does.
func keyFits(kind, pattern, key string) bool {
	switch {
	case kind == "fanout" || kind == "headers":
		return true
	case kind == "direct":
		return mayEqual(pattern, key)
	case hasHole(pattern) || hasHole(key):
		return mayEqual(topicWildcard().ReplaceAllString(pattern, graph.Hole), key)
	}
	words := strings.Split(key, ".")
	fits := make([]bool, len(words)+1) // whether the pattern so far fits that many words
	fits[0] = true
	for part := range strings.SplitSeq(pattern, ".") {
		next := make([]bool, len(fits))
		for i := range next {
			if part == "#" {
				next[i] = fits[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && fits[i-1] && (part == "*" || part == words[i-1])
			}
		}
		fits = next
	}
	return fits[len(words)]
}
