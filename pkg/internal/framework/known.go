package framework

import (
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// A support is all that jatlas does for one framework, or one part of it.
type support struct {
	// describe adds its entry points, names and links.
	describe func(*description)
	// calls and resources are what describe needs the index to record.
	calls     []segment.WatchedCall
	resources []segment.WatchedResource
}

// supported is every framework. Entry points and links are listed in this order.
var supported = []support{
	{describe: (*description).launchers},
	{describe: (*description).springRoutes},
	{describe: (*description).functionalRoutes},
	{describe: (*description).mappedMethods},
	{describe: (*description).mappedHandlers},
	{describe: (*description).graphQLRoutes},
	{describe: (*description).dataFetchers},
	{describe: (*description).jaxrsRoutes},
	{describe: (*description).servlets, resources: xmlFiles},
	{describe: (*description).annotatedCallbacks},
	{describe: (*description).interfaceCallbacks},
	beanSupport,
	propertySupport,
	eventSupport,
	{describe: (*description).cdiEvents},
	{describe: (*description).messages},
	{describe: (*description).httpClients},
	mybatisSupport,
	{describe: (*description).springData},
	tableSupport,
	{describe: (*description).mapperBindings},
	{describe: (*description).tests},
	{describe: (*description).wiring},
	{describe: (*description).boundValues},
	{describe: (*description).standIns},
	{describe: (*description).fragments},
	{describe: (*description).bindings},
	{describe: (*description).advice},
	{describe: (*description).validation},
	{describe: (*description).filters},
	{describe: (*description).arguments},
	{describe: (*description).dataLoaders},
}

// Watch returns the calls and resources that an index must record for [Known].
func Watch() (w segment.Watch) {
	for _, s := range supported {
		w.Calls, w.Resources = appendNew(w.Calls, s.calls...), appendNew(w.Resources, s.resources...)
	}
	return w
}

// Known is every framework of this package. They share one reading of the
// project's annotations.
type Known struct{}

// Describe implements [graph.Framework].
func (Known) Describe(s *graph.Snapshot, model *graph.Model) {
	d := &description{project: newProject(s), model: model, app: newApplication(s), entered: map[entryKey]bool{}}
	model.Kept = d.app
	for _, framework := range supported {
		framework.describe(d)
	}
}
