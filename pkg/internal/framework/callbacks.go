package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

// An annotationCallback is an annotation that makes its method an entry point.
// The label is the annotation's name where the function is nil or finds nothing.
type annotationCallback struct {
	annotation, kind string
	label            func(*project, use) string
}

func annotationCallbacks() []annotationCallback {
	attribute := func(names ...string) func(*project, use) string {
		return func(_ *project, u use) string { return u.text(names...) }
	}
	// A handler method takes its label from the listener annotation of its class.
	ofClass := func(listener string, label func(*project, use) string) func(*project, use) string {
		return func(p *project, u use) string {
			class, _ := p.onType(u.owner.Ancestors(), listener)
			return label(p, class)
		}
	}
	topics := attribute("topics", "topicPattern")
	callbacks := []annotationCallback{
		{scheduled, KindScheduled, schedule},
		{"jakarta.ejb.Schedule", KindScheduled, nil},
		{"jakarta.ejb.Timeout", KindScheduled, nil},
		{"jakarta.annotation.PostConstruct", KindLifecycle, nil},
		{"jakarta.annotation.PreDestroy", KindLifecycle, nil},
		{kafkaListener, KindKafka, topics},
		{kafkaHandler, KindKafka, ofClass(kafkaListener, topics)},
		{"org.springframework.kafka.annotation.DltHandler", KindKafka, nil},
		{jmsListener, KindJMS, attribute("destination")},
		{rabbitListener, KindRabbit, queues},
		{rabbitHandler, KindRabbit, ofClass(rabbitListener, queues)},
		{messageMapping, KindMessage, attribute("value")},
		{"org.springframework.messaging.simp.annotation.SubscribeMapping", KindMessage, attribute("value")},
		{springWeb + "ExceptionHandler", KindHandler, nil},
		{springWeb + "InitBinder", KindHandler, nil},
		{springWeb + "ModelAttribute", KindHandler, nil},
		{"org.openjdk.jmh.annotations.Benchmark", KindBenchmark, nil},
		{"org.openjdk.jmh.annotations.Setup", KindBenchmark, nil},
		{"org.openjdk.jmh.annotations.TearDown", KindBenchmark, nil},
	}
	for _, name := range []string{"OnOpen", "OnMessage", "OnClose", "OnError"} {
		callbacks = append(callbacks, annotationCallback{"jakarta.websocket." + name, KindMessage, nil})
	}
	for _, name := range []string{"Before", "After", "AfterReturning", "AfterThrowing", "Around"} {
		callbacks = append(callbacks, annotationCallback{"org.aspectj.lang.annotation." + name, KindAdvice, attribute("pointcut", "value")})
	}
	return callbacks
}

func (d *description) annotatedCallbacks() {
	for _, callback := range annotationCallbacks() {
		for u := range d.onMethods(callback.annotation) {
			if u.name == messageMapping && d.takesFromBroker(u.method) {
				continue
			}
			label := u.mark()
			if callback.label != nil {
				label = cmp.Or(callback.label(d.project, u), label)
			}
			implementations(u.method, func(t graph.Type, m graph.Method) {
				if callback.annotation == scheduled && !d.has(t, component) {
					d.enterIfBean(graph.EntryPoint{Kind: callback.kind, Label: label, Method: m, Class: t})
				} else {
					d.enter(callback.kind, label, t, m)
				}
			})
		}
	}
}

// enterIfBean adds an entry point only if its class is that of a bean.
func (d *description) enterIfBean(entry graph.EntryPoint) {
	if key := (entryKey{entry.Kind, entry.Label, entry.Method}); d.entered[key] {
		return
	}
	app := d.app
	d.model.DeferEntryPoints(entry.Method.Name(), func() []graph.EntryPoint {
		if c := app.container(); len(c.ofClass[entry.Class]) == 0 && !c.open {
			return nil
		}
		return []graph.EntryPoint{entry}
	})
}

func schedule(_ *project, u use) string {
	for _, attribute := range []string{"cron", "fixedRate", "fixedDelay", "initialDelay"} {
		if text := u.text(attribute+"String", attribute); text != "" && text != "-1" {
			return strings.TrimSpace(attribute + " " + text + " " + strings.ToLower(u.text("timeUnit")))
		}
	}
	return ""
}

func queues(_ *project, u use) string {
	names := slices.Clone(u.texts("queues"))
	for _, queue := range declaredQueues(u.annotation) {
		names = append(names, queue.texts("name", "value")...)
	}
	return strings.Join(names, ", ")
}

// An interfaceCallback has names that are parted by spaces.
type interfaceCallback struct{ kind, methods, types string }

var brokerCallbacks = []interfaceCallback{
	{KindJMS, "onMessage", "jakarta.jms.MessageListener org.springframework.jms.listener.SessionAwareMessageListener"},
	{KindKafka, "onMessage", "org.springframework.kafka.listener.GenericMessageListener org.springframework.kafka.listener.MessageListener"},
	{KindRabbit, "onMessage onMessageBatch", "org.springframework.amqp.core.MessageListener"},
	{KindRabbit, "handle handleDelivery", "com.rabbitmq.client.DeliverCallback com.rabbitmq.client.Consumer com.rabbitmq.client.DefaultConsumer"},
}

// interfaceCallbacks adds the methods that a container calls on any object
// of a certain type that it is given.
func (d *description) interfaceCallbacks() {
	const factory = "org.springframework.beans.factory."
	for _, callback := range append([]interfaceCallback{
		{KindLifecycle, "afterPropertiesSet", factory + "InitializingBean"},
		{KindLifecycle, "destroy", factory + "DisposableBean"},
		{KindLifecycle, "afterSingletonsInstantiated", factory + "SmartInitializingSingleton"},
		{KindLifecycle, "start stop", "org.springframework.context.Lifecycle org.springframework.context.SmartLifecycle"},
		{KindLifecycle, "onStartup configure", "org.springframework.web.WebApplicationInitializer jakarta.servlet.ServletContainerInitializer"},
		{KindRunner, "run", commandLineRunner + " " + applicationRunner},
		{KindScheduled, "execute executeInternal", "org.quartz.Job org.springframework.scheduling.quartz.QuartzJobBean"},
		{KindFilter, "filter", reactiveFilter + " " + gateway + "filter.GlobalFilter " + gateway + "filter.GatewayFilter"},
		{KindFilter, "apply", gateway + "filter.factory.GatewayFilterFactory " + gateway + "filter.factory.AbstractGatewayFilterFactory"},
		{KindMessage, "onOpen onClose onError", "jakarta.websocket.Endpoint"},
		{KindFilter, "preHandle postHandle afterCompletion", handlerInterceptor},
	}, brokerCallbacks...) {
		for _, t := range d.subtypes(strings.Fields(callback.types)...) {
			if !concrete(t) {
				continue
			}
			for _, m := range overrides(t) {
				if slices.Contains(strings.Fields(callback.methods), m.Name()) {
					d.enter(callback.kind, simpleName(t), t, m)
				}
			}
		}
	}
}
