package framework

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
)

const (
	webServlet  = "jakarta.servlet.annotation.WebServlet"
	webFilter   = "jakarta.servlet.annotation.WebFilter"
	webListener = "jakarta.servlet.annotation.WebListener"
)

// A webPart is a servlet, a filter or a listener, with its URL patterns.
type webPart struct {
	role     string // as web.xml calls it
	class    graph.Type
	patterns []string
}

func (d *description) servlets() {
	for _, part := range d.webParts(d.app, d.read("web-app", "web-fragment")) {
		for _, m := range overrides(part.class) {
			name := m.Name()
			verb := strings.ToUpper(strings.TrimPrefix(name, "do"))
			kind, prefix := KindHTTP, verb+" "
			switch {
			case part.role == "filter" && strings.HasPrefix(name, "doFilter"):
				kind, prefix = KindFilter, ""
			case part.role == "servlet" && name == "service":
				prefix = anyVerb + " "
			case part.role != "servlet" || !slices.Contains([]string{"doGet", "doPost", "doPut", "doDelete", "doPatch", "doHead", "doOptions", "doTrace"}, name):
				d.enter(KindLifecycle, simpleName(part.class), part.class, m)
				continue
			}
			for _, pattern := range orElse(part.patterns, "(unmapped)") {
				if kind == KindHTTP && hasAnyPrefix(pattern, "/", graph.Hole) {
					d.enterRoute(strings.TrimSpace(prefix), d.basePaths(part.class, servletBases), pattern, part.class, m)
				} else {
					d.enter(kind, prefix+withHolesShown(cmp.Or(pattern, "/")), part.class, m)
				}
			}
		}
	}
}

// webParts returns the parts that annotations, descriptors and code register.
func (p *project) webParts(app *application, descriptors []document) []webPart {
	var parts []webPart
	for _, marked := range [][2]string{{webServlet, "servlet"}, {webFilter, "filter"}, {webListener, "listener"}} {
		for _, u := range p.usesOf(marked[0]) {
			parts = append(parts, webPart{marked[1], u.owner, u.texts("urlPatterns", "value")})
		}
	}
	for _, doc := range descriptors {
		for _, e := range doc.children {
			for _, class := range e.texts(e.name + "-class") {
				for _, t := range p.ownTypes(class) {
					parts = append(parts, webPart{e.name, t, urlPatterns(doc, e.name, e.texts(e.name+"-name"))})
				}
			}
		}
	}
	return append(parts, p.codeReader(app).registeredParts(parts)...)
}

// urlPatterns returns the patterns of the servlets or filters of those names.
// A filter that is mapped to a servlet has the servlet's.
func urlPatterns(doc document, role string, names []string) []string {
	var patterns []string
	for _, e := range doc.children {
		if e.name != role+"-mapping" || !slices.ContainsFunc(e.texts(role+"-name"), func(name string) bool { return slices.Contains(names, name) }) {
			continue
		}
		patterns = append(patterns, e.texts("url-pattern")...)
		if role == "filter" {
			patterns = append(patterns, urlPatterns(doc, "servlet", e.texts("servlet-name"))...)
		}
	}
	return patterns
}
