package framework

import (
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// An application holds what several frameworks and questions need of one snapshot.
// Each part is worked out on first use, on any goroutine, and never changes.
type application struct {
	launched      func() []*graph.Root // the roots of main code that have a Spring Boot application
	requests      func() *requestLinks // nil until the model is described, as is makesRequests
	makesRequests func() bool
	unrouted      map[graph.Type][]graph.EntryPoint // see Unrouted
	settings      func() *settings
	properties    func() *propertyUses
	container     func() *container
	injections    func() []*injection
	advice        func() []advice
	names         func() *binder // of classes and members
	beanNames     func() *binder
	mapperNames   func() *mapperBinder
	database      func() *database // nil until the model is described
}

func newApplication(s *graph.Snapshot) *application {
	app := &application{}
	app.settings = sync.OnceValue(func() *settings { return readSettings(newProject(s)) })
	app.properties = sync.OnceValue(func() *propertyUses { return findPropertyUses(newProject(s), app.settings()) })
	app.container = sync.OnceValue(func() *container { return findBeans(newProject(s)) })
	app.injections = sync.OnceValue(func() []*injection { return app.container().injections(newProject(s)) })
	app.advice = sync.OnceValue(func() []advice { return findAdvice(newProject(s), app) })
	app.names = sync.OnceValue(func() *binder { return findNames(newProject(s), app) })
	app.beanNames = sync.OnceValue(func() *binder { return findBeanNames(newProject(s), app) })
	app.mapperNames = sync.OnceValue(func() *mapperBinder { return bindMappers(newProject(s), true) })
	app.launched = sync.OnceValue(func() (roots []*graph.Root) {
		for _, t := range onlyOwn(s.Tagged(segment.TagAnnotation, springBootApp)) {
			if !t.Root().Test {
				roots = appendNew(roots, t.Root())
			}
		}
		return roots
	})
	return app
}

// applicationOf must not be called while the model is being described.
func applicationOf(s *graph.Snapshot) *application {
	if app, ok := s.Model().Kept.(*application); ok {
		return app
	}
	return newApplication(s)
}
