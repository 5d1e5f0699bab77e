package framework

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

const (
	gateway  = "org.springframework.cloud.gateway."
	dataREST = springData + "rest.webmvc.RepositoryRestController"
)

var restRoutes = notice.Note{Code: "library-routes", Message: "Spring Data REST serves the repositories with no method of the project, so those routes are not listed."}

func hasGateway(s *graph.Snapshot) bool {
	return len(s.Named(gateway+"route.RouteLocator"))+len(s.Named(gateway+"server.mvc.handler.GatewayRouterFunctions")) > 0
}

// LibraryRoutes returns a gap for each library that serves routes which are not among the entry points.
func LibraryRoutes(s *graph.Snapshot) (gaps []notice.Note) {
	if hasGateway(s) {
		gaps = append(gaps, notice.Notef("library-routes", "Spring Cloud Gateway forwards requests with no method of the project, so those routes are not listed."))
	}
	if len(s.Named(dataREST)) > 0 && len(newProject(s).repositories()) > 0 {
		gaps = append(gaps, restRoutes)
	}
	return gaps
}

// LibraryRoutesTo returns a gap if such a route may use a table or a column.
func LibraryRoutesTo(s *graph.Snapshot, id string) []notice.Note {
	table, _, _ := strings.Cut(strings.TrimPrefix(id, Prefix(id)), ".")
	if find := applicationOf(s).database; find != nil && hasAnyPrefix(id, TablePrefix, ColumnPrefix) && find().exported[table] {
		return []notice.Note{restRoutes}
	}
	return nil
}

// export notes the tables that Spring Data REST may use for a repository.
func (m *mapping) export(repository graph.Type) {
	_, served := repository.Home().Type(dataREST)
	marked, _ := m.onType(repository.Ancestors(), springData+"rest.core.annotation.RepositoryRestResource", springData+"rest.core.annotation.RestResource")
	if !served || marked.text("exported") == "false" || marked.name == "" && !repository.Is(segment.Public) {
		return
	}
	probe := &operation{mapping: m, done: map[operationStep]bool{}}
	for _, e := range m.stored[repository] {
		probe.store(e, "MERGE")
		probe.remove(e)
	}
	for _, table := range probe.Tables {
		m.exported[table.Name] = true
	}
}

// UnknownPaths returns a gap if some of the entry points serve a path that is not known.
func UnknownPaths(entries []graph.EntryPoint) []notice.Note {
	var methods []string
	for _, e := range keep(entries, HasUnknownPath) {
		methods = append(methods, symbol.Short(e.Method.ID()))
	}
	if slices.Sort(methods); len(methods) == 0 {
		return nil
	}
	return []notice.Note{notice.Notef("computed-route", "These are registered in a way that could not be followed, so {?} may be any path: %s. "+
		"Read the code that registers them.", notice.Some(slices.Compact(methods)))}
}
