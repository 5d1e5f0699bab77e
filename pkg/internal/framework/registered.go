package framework

import (
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// bootServlet holds Spring Boot's registrations.
const bootServlet = "org.springframework.boot.web.servlet."

// unknownPath is that of a handler which is registered in a way that cannot be followed.
const unknownPath = "/" + graph.Hole

var (
	servletTypes     = []string{"jakarta.servlet.Servlet", "jakarta.servlet.GenericServlet", "jakarta.servlet.http.HttpServlet"}
	servletFilters   = []string{"jakarta.servlet.Filter", "org.springframework.web.filter.OncePerRequestFilter", "org.springframework.web.filter.GenericFilterBean"}
	servletListeners = []string{"jakarta.servlet.ServletContextListener", "jakarta.servlet.ServletContextAttributeListener", "jakarta.servlet.ServletRequestListener",
		"jakarta.servlet.ServletRequestAttributeListener", "jakarta.servlet.http.HttpSessionListener", "jakarta.servlet.http.HttpSessionAttributeListener",
		"jakarta.servlet.http.HttpSessionIdListener"}
)

// servletContainers are the types that have methods such as addServlet.
func servletContainers() []string {
	jetties := []string{"org.eclipse.jetty.", "org.eclipse.jetty.ee8.", "org.eclipse.jetty.ee9.", "org.eclipse.jetty.ee10.", "org.eclipse.jetty.ee11."}
	return append(combine(jetties, []string{"servlet.ServletContextHandler", "servlet.ServletHandler", "webapp.WebAppContext"}, func(pkg, name string) string { return pkg + name }),
		"jakarta.servlet.ServletContext", "org.apache.catalina.startup.Tomcat", "io.dropwizard.jetty.setup.ServletEnvironment", "org.glassfish.grizzly.servlet.WebappContext")
}

// A registration is what code hands to a server, and the patterns that it maps to that.
type registration struct {
	handlers graph.Values
	patterns []string
}

// registeredParts returns the servlets, filters and listeners that code or Spring Boot registers,
// given those that are declared.
func (r *codeReader) registeredParts(declared []webPart) (parts []webPart) {
	adders := sync.OnceValue(func() []apiSite {
		return r.sitesOf("addServlet addServletWithMapping addFilter addFilterWithMapping addListener", servletContainers()...)
	})
	for _, role := range []struct {
		name  string
		types []string
	}{{"servlet", servletTypes}, {"filter", servletFilters}, {"listener", servletListeners}} {
		classes := r.implementersOf("", role.types...)
		if len(classes) == 0 {
			continue
		}
		registrations := r.registrationsOf(role.name, adders())
		var rest []implementer
		for _, i := range classes {
			before := len(parts)
			for _, one := range registrations {
				if i.isAmong(one.handlers) {
					parts = append(parts, webPart{role.name, i.class, one.patterns})
				}
			}
			if len(parts) == before && !slices.ContainsFunc(declared, func(part webPart) bool { return part.class == i.class }) {
				rest = append(rest, i)
			}
		}
		parts = append(parts, r.unmappedParts(role.name, rest)...)
	}
	for i, part := range parts {
		if part.role == "filter" && (len(part.patterns) == 0 || slices.ContainsFunc(part.patterns, hasHole)) {
			parts[i].patterns = []string{"/*"}
		}
	}
	return parts
}

// registrationsOf reads Spring Boot's registration beans, and the methods such as addServlet
// that a servlet context and the embedded servers have.
func (r *codeReader) registrationsOf(role string, adders []apiSite) (all []registration) {
	const mappers = "addUrlMappings setUrlMappings addUrlPatterns setUrlPatterns addMapping addMappingForUrlPatterns"
	title := strings.ToUpper(role[:1]) + role[1:]
	beans := r.sitesOf(symbol.Constructor, bootServlet+strings.Replace(title, "Listener", "ServletListener", 1)+"RegistrationBean")
	adders = keep(adders, func(site apiSite) bool { return strings.HasPrefix(site.Ref.Name(), "add"+title) })
	if len(beans)+len(adders) == 0 {
		return nil
	}
	setters := r.librarySites(mappers + " set" + title)
	for n, site := range slices.Concat(beans, adders) {
		isBean := n < len(beans)
		if isBean && len(r.ownTypes(site.Ref.Owner())) > 0 { // a subclass, which calls the library's constructor itself
			continue
		}
		for _, start := range r.callsAt(site) {
			var one registration
			for _, c := range r.callsOn([]graph.Call{start}, setters) {
				if name := c.Symbol().Member; c == start || name == "set"+title {
					one.read(r, c, true)
				} else if slices.Contains(strings.Fields(mappers), name) {
					one.read(r, c, false)
				}
			}
			if len(one.patterns) == 0 {
				one.patterns = []string{map[bool]string{true: "/*", false: unknownPath}[isBean]}
			}
			all = append(all, one)
		}
	}
	return all
}

// read adds a call's arguments. Where it takes a handler, a string before that is a name.
func (one *registration) read(r *codeReader, c graph.Call, takesHandler bool) {
	params := paramsOf(c)
	for i, param := range params {
		isText := strings.HasPrefix(param, javaString) || param == "java.util.Collection"
		isClassName := param == javaString && slices.ContainsFunc(c.Argument(i).Strings(), func(text string) bool { return len(r.Named(text)) > 0 })
		switch {
		case takesHandler && (isClassName || !isText && !strings.HasSuffix(param, ".Context")):
			one.handlers, takesHandler = append(one.handlers, r.unwrapped(c.Argument(i))...), false
		case !takesHandler && isText:
			one.patterns = appendNew(one.patterns, patternsOf(r.Tracer, c.Argument(i))...)
		}
	}
}

// unmappedParts returns those of the classes that are beans, which Spring Boot registers by itself, and those that
// code may register in a way that is not followed.
func (r *codeReader) unmappedParts(role string, classes []implementer) (parts []webPart) {
	for _, i := range classes {
		var patterns []string
		for _, u := range slices.Concat(r.usesOf(bootServlet+"ServletRegistration"), r.usesOf(bootServlet+"FilterRegistration")) {
			if u.method.Valid() && slices.Contains(madeBy(u.method), i.class) || !u.method.Valid() && u.owner == i.class {
				patterns = append(patterns, orElse(u.texts("urlMappings", "urlPatterns"), "/*")...)
			}
		}
		if patterns == nil && role == "servlet" {
			patterns = r.patternsOfBeans(i.class, classes)
		}
		if patterns != nil || r.has(i.class, component) || r.isUsed(i) || len(r.app.container().ofClass[i.class]) > 0 {
			parts = append(parts, webPart{role, i.class, orElse(patterns, unknownPath)})
		}
	}
	return parts
}

// patternsOfBeans returns where Spring Boot maps the beans of one of the servlets that nothing else
// maps: an only one to the root, and each of several to its name.
func (r *codeReader) patternsOfBeans(servlet graph.Type, unmapped []implementer) (patterns []string) {
	if len(r.app.launched())+len(r.Named(bootServlet+"ServletRegistrationBean")) == 0 {
		return nil
	}
	c, count := r.app.container(), 0
	for _, i := range unmapped {
		count += len(keep(c.beside(servlet.Root(), c.ofClass[i.class]), func(b *definition) bool { return !b.root.Test }))
	}
	for _, b := range c.ofClass[servlet] {
		patterns = appendNew(patterns, map[bool]string{true: "/" + b.names[0] + "/", false: "/"}[count > 1])
	}
	return patterns
}
