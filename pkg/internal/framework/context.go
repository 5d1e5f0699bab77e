package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// startsContext reports whether the runner starts a container for t's tests.
func (p *project) startsContext(t graph.Type) bool {
	const springTest = "org.springframework.test.context."
	containers := []string{springTest, "org.springframework.boot.test.context.", "org.springframework.boot.test.autoconfigure.",
		"org.mybatis.spring.boot.test.", "io.quarkus.test.", "io.micronaut.test.", "io.dropwizard.testing.",
		"org.jboss.arquillian.", "org.jboss.weld.junit", "org.glassfish.jersey.test."}
	isContainer := func(name string) bool { return hasAnyPrefix(name, containers...) }
	ancestors, missing := t.Home().Ancestors(t)
	for _, super := range ancestors {
		if isContainer(super.Name()) {
			return true
		}
		for _, u := range p.usesIn(super) {
			if u.method.Valid() {
				break
			}
			if isContainer(u.name) {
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
