package framework

import (
	"cmp"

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
