package framework

import (
	"cmp"
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

const (
	springGraphQL = "org.springframework.graphql.data.method.annotation."
	schemaMapping = springGraphQL + "SchemaMapping"
	batchMapping  = springGraphQL + "BatchMapping"
	dgs           = "com.netflix.graphql.dgs."
	dgsData       = dgs + "DgsData"
	dataFetcher   = "graphql.schema.DataFetcher"
	typeWiring    = "graphql.schema.idl.TypeRuntimeWiring"
	graphQLPath   = "${spring.graphql.http.path:${spring.graphql.path:${dgs.graphql.path:/graphql}}}"
)

// isOperation reports whether a GraphQL request can start at an entry point. Other fields are
// fetched within such a request.
func isOperation(e graph.EntryPoint) bool {
	return e.Kind == KindGraphQL && hasAnyPrefix(e.Label, "Query.", "Mutation.", "Subscription.")
}

// graphQLRoutes adds the methods that fetch a field, in Spring for GraphQL and in DGS.
func (d *description) graphQLRoutes() {
	for _, t := range classesUnder(d.bearers(schemaMapping, batchMapping, dgsData)) {
		hierarchy := springOrder(t)
		class, _ := d.onType(hierarchy, schemaMapping)
		_, isController := d.onType(hierarchy, controller)
		for u, m := range d.inherited(t, hierarchy, schemaMapping, batchMapping, dgsData) {
			if u.name != dgsData && !isController {
				continue
			}
			parent := cmp.Or(u.text("typeName", "parentType"), class.text("typeName"), sourceType(u))
			d.enter(KindGraphQL, parent+"."+cmp.Or(u.text("field", "value"), m.Name()), t, m)
		}
	}
}

// dataFetchers adds those that code gives to a runtime wiring or a code registry.
func (d *description) dataFetchers() {
	sites := d.sitesOf("dataFetcher dataFetchers dataFetcherIfAbsent defaultDataFetcher", typeWiring+"$Builder", "graphql.schema.GraphQLCodeRegistry$Builder")
	if len(sites) == 0 {
		return
	}
	tracer, wired := d.Tracer(), map[graph.Method][]string{}
	for _, site := range d.sitesOf("type", "graphql.schema.idl.RuntimeWiring$Builder") {
		call := tracer.At(site.holder, site.Site)
		for _, v := range call.Argument(len(symbol.Params(site.Ref.Descriptor())) - 1) {
			if body, ok := v.Body(); ok {
				wired[body] = append(wired[body], call.Argument(0).Strings()...)
			}
		}
	}
	for _, site := range sites {
		params := symbol.Params(site.Ref.Descriptor())
		for _, call := range tracer.At(site.holder, site.Site).Contexts() {
			fetchers := call.Argument(len(params) - 1)
			isAnything := slices.ContainsFunc(fetchers, func(v graph.Value) bool { return v.Open() && v.Text == object })
			if isAnything || params[len(params)-1] != dataFetcher { // The latter is a map or a factory of them.
				fetchers = graph.Values{{Text: dataFetcher}}
			}
			for _, label := range fieldsFetchedBy(call, wired[site.holder]) {
				for _, c := range d.calleesIn(fetchers, "get") {
					m := handlerBehind(c.method, "/DataFetchingEnvironment;")
					d.enter(KindGraphQL, label, m.Type, m)
				}
			}
		}
	}
}

// fieldsFetchedBy returns the labels of the fields that a call gives a fetcher, given the
// types that the code around it wires.
func fieldsFetchedBy(call graph.Call, types []string) []string {
	var fields []string
	if params := paramsOf(call); len(params) > 1 && params[0] == javaString && call.Symbol().Member == "dataFetcher" {
		fields = call.Argument(0).Strings()
	}
	for _, c := range callsBehind(slices.Concat(call.Receiver(), call.Argument(0))) {
		switch c.Symbol().Member {
		case "newTypeWiring", "typeName":
			types = appendNew(slices.Clip(types), c.Argument(0).Strings()...)
		case "coordinates":
			types, fields = c.Argument(0).Strings(), c.Argument(1).Strings()
		}
	}
	return combine(orElse(types, graph.Hole), orElse(fields, graph.Hole), func(parent, field string) string { return withHolesShown(parent + "." + field) })
}

// sourceType names the type whose field a method fetches after the parameter that gets the
// parent object, or a batch of them.
func sourceType(u use) string {
	annotations := parameterAnnotations(u.method)
	for i, param := range signatureOf(u.method).types {
		if u.name == batchMapping && len(param.args) == 1 {
			param = param.args[0]
		}
		var written []segment.Annotation
		if i < len(annotations) {
			written = annotations[i]
		}
		if len(written) == 0 && param.name != "" && !hasAnyPrefix(param.name, "java.", "graphql.", "org.dataloader.", "org.springframework.") {
			return symbol.SimpleName(param.name)
		}
	}
	return Computed
}
