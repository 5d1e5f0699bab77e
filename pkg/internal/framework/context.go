package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const springTest = "org.springframework.test.context."

// isContainer reports whether a class is part of the support for tests of a known container.
func isContainer(name string) bool {
	// From version 4, each of Spring Boot's modules has its own slices.
	isSlice := hasAnyPrefix(name, "org.springframework.") && strings.Contains(name, ".test.autoconfigure.")
	return isSlice || hasAnyPrefix(name, springTest, "org.springframework.boot.test.context.", "org.mybatis.spring.boot.test.", "io.quarkus.test.",
		"io.micronaut.test.", "io.dropwizard.testing.", "org.jboss.arquillian.", "org.jboss.weld.junit", "org.glassfish.jersey.test.")
}

// startsContext reports whether the runner starts a container for t's tests.
func (p *project) startsContext(t graph.Type) bool {
	ancestors, missing := t.Home().Ancestors(t)
	for _, super := range ancestors {
		if isContainer(super.Name()) {
			return true
		}
		for _, u := range p.usesIn(super) {
			if u.method.Valid() {
				break
			}
			// Spring's other projects have annotations that start one, such as @SpringBatchTest.
			if isContainer(u.name) || strings.HasPrefix(u.name, "org.springframework.") && strings.HasSuffix(u.name, "Test") {
				return true
			}
			if u.name != extendWith && u.name != runWith {
				continue
			}
			for _, name := range u.texts("value") {
				if isContainer(name) || isA(t, name, springTest+"junit.jupiter.SpringExtension") || isA(t, name, springTest+"junit4.SpringJUnit4ClassRunner") {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(missing, isContainer)
}

// leftOutOfSlice returns the controllers that a slice of Spring Boot does not make.
func (p *project) leftOutOfSlice(chain []graph.Type, controllers func() []graph.Type) map[graph.Type]bool {
	var kept []string
	slicesFound := 0
	for u := range p.usesOn(chain, graph.Method{}) {
		if !strings.HasPrefix(u.name, "org.springframework.boot.") || !strings.HasSuffix(u.name, "Test") {
			continue
		}
		slicesFound++
		name := symbol.SimpleName(u.name)
		kept = u.texts("controllers", "value")
		namesControllers := (name == "WebMvcTest" || name == "WebFluxTest") && len(kept) > 0
		hasNone := strings.HasPrefix(name, "Data") || name == "JdbcTest" || name == "JooqTest" || name == "JsonTest"
		if !namesControllers && !hasNone || u.values["includeFilters"].Kind != 0 || u.values["useDefaultFilters"].Kind != 0 {
			return nil
		}
	}
	if slicesFound != 1 {
		return nil
	}
	leftOut := map[graph.Type]bool{}
	for _, t := range controllers() {
		if !slices.ContainsFunc(kept, t.Extends) {
			leftOut[t] = true
		}
	}
	return leftOut
}

// scannedControllers returns the controllers that are nothing else, and that only
// Spring Boot's own scan, which slices filter, can bring into a container.
func (p *project) scannedControllers() []graph.Type {
	const context = "org.springframework.context.annotation."
	if len(p.bearers(context+"ComponentScan", context+"ImportResource")) > 0 {
		return nil
	}
	named := map[string]bool{}
	for t := range p.Types(graph.Project) {
		for _, a := range t.Class().EveryAnnotation() {
			if a.Type == springTest+"ContextConfiguration" && a.Elements["classes"].Kind == 0 {
				return nil // XML, or an initializer
			}
			for _, name := range a.AppendTypes(nil) {
				named[name] = named[name] || !strings.HasSuffix(a.Type, "WebMvcTest") && !strings.HasSuffix(a.Type, "WebFluxTest")
			}
		}
	}
	for u := range p.onMethods(bean) {
		for _, t := range madeBy(u.method) {
			named[t.Name()] = true
		}
	}
	return slices.DeleteFunc(classesUnder(p.bearers(controller)), func(t graph.Type) bool {
		for _, site := range p.Mentions(t.Name()) {
			named[t.Name()] = named[t.Name()] || site.Op == segment.OpClass || site.Op == segment.OpName
		}
		ancestors, missing := t.Home().Ancestors(t)
		_, advises := p.onType(ancestors, springWeb+"ControllerAdvice", springWeb+"RestControllerAdvice")
		return named[t.Name()] || advises || t.Is(segment.Nested) || slices.ContainsFunc(missing, func(name string) bool { return !strings.HasPrefix(name, "java.") }) ||
			slices.ContainsFunc(ancestors, func(super graph.Type) bool { return super.Origin() == graph.Library })
	})
}

// Starters returns the project's methods that start a container or a
// dispatcher in code, as SpringApplication.run and MockMvcBuilders do. Whatever
// reaches one is as a [Test] with Context set. A method may be a lambda's body.
func Starters(s *graph.Snapshot) []graph.Method {
	const spring = "org.springframework."
	var methods []graph.Method
	for _, api := range []struct{ names, owners string }{
		{"run", spring + "boot.SpringApplication " + spring + "boot.builder. " + spring + "boot.test.context.runner."},
		{"standaloneSetup webAppContextSetup bindToController bindToApplicationContext of from", spring + "test.web."},
		{symbol.Constructor, spring + "context.annotation.AnnotationConfigApplicationContext " + spring + "context.support.ClassPathXml " +
			spring + "context.support.FileSystemXml " + spring + "context.support.Generic " + spring + "web.context.support.AnnotationConfig " +
			spring + "test.context.junit4.rules. " + spring + "test.context.TestContextManager " +
			"org.apache.catalina.startup.Tomcat org.eclipse.jetty.server.Server org.glassfish.jersey.server.ResourceConfig"},
		{"createEntityManagerFactory buildSessionFactory", "jakarta.persistence. javax.persistence. org.hibernate."},
		{"createInjector", "com.google.inject.Guice"},
		{"refresh registerBean", spring + "context. " + spring + "beans.factory.support. " + spring + "web.context.support."},
		{"initialize", "jakarta.enterprise.inject.se. javax.enterprise.inject.se. org.jboss.weld."},
		{"createHttpServer createWebContainer", "org.glassfish.jersey."},
	} {
		owners := strings.Fields(api.owners)
		for name := range strings.FieldsSeq(api.names) {
			for m, site := range s.Callsites(name) {
				if hasAnyPrefix(site.Ref.Owner(), owners...) {
					methods = appendNew(methods, m)
				}
			}
		}
	}
	return methods
}
