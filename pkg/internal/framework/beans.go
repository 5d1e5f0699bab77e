package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	stereotype        = "org.springframework.stereotype."
	component         = stereotype + "Component"
	configuration     = "org.springframework.context.annotation.Configuration"
	bean              = "org.springframework.context.annotation.Bean"
	autoConfiguration = "org.springframework.boot.autoconfigure.AutoConfiguration"
	scheduled         = "org.springframework.scheduling.annotation.Scheduled"
	commandLineRunner = "org.springframework.boot.CommandLineRunner"
	applicationRunner = "org.springframework.boot.ApplicationRunner"
)

// The resources are Spring Boot's lists of classes, which [ManagedTypes] reads.
var beanSupport = support{
	describe: (*description).beans,
	resources: []segment.WatchedResource{
		{Pattern: "META-INF/spring.factories", InLibraries: true},
		{Pattern: "META-INF/spring/*.imports", InLibraries: true},
	},
}

// beans adds the factory methods, and the methods that they have Spring call
// on what they make.
func (d *description) beans() {
	for u := range d.onMethods(bean) {
		implementations(u.method, func(t graph.Type, factory graph.Method) {
			name := orElse(u.texts("name", "value"), factory.Name())[0]
			d.enter(KindBean, name, t, factory)
			if result := symbol.Return(factory.Descriptor()); result == commandLineRunner || result == applicationRunner {
				d.enter(KindRunner, name, t, factory) // its lambda is what runs
			}
			destroy := []string{"close", "shutdown"}
			if _, written := u.values["destroyMethod"]; written && u.text("destroyMethod") != "(inferred)" {
				destroy = u.texts("destroyMethod")
			}
			for _, made := range madeBy(factory) {
				d.enterFirst("initMethod", made, u.texts("initMethod"))
				d.enterFirst("destroyMethod", made, destroy)
			}
		})
	}
}

// enterFirst adds the first of the named methods that t has with no parameters.
func (d *description) enterFirst(label string, t graph.Type, names []string) {
	for _, name := range names {
		for _, m := range named(members(t), name) {
			if running, ok := runs(t, m); ok && strings.HasPrefix(m.Descriptor(), "()") {
				d.enter(KindLifecycle, label, t, running)
				return
			}
		}
	}
}

// madeBy returns the project's classes that a factory method may return: those
// that it instantiates, or failing that any of its result type.
func madeBy(factory graph.Method) []graph.Type {
	result := symbol.Return(factory.Descriptor())
	made := slices.DeleteFunc(ownAmong(factory.Type, namedBy(factory, segment.OpNew)), func(t graph.Type) bool { return !t.Extends(result) })
	if len(made) > 0 {
		return made
	}
	return classesUnder(ownAmong(factory.Type, []string{result}))
}
