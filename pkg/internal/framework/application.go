package framework

import (
	"sync"

	"jatlas/pkg/internal/graph"
)

// An application holds what several frameworks and questions need of one snapshot.
// Each part is worked out on first use, on any goroutine, and never changes.
type application struct {
	settings   func() *settings
	properties func() *propertyUses
}

func newApplication(s *graph.Snapshot) *application {
	app := &application{}
	app.settings = sync.OnceValue(func() *settings { return readSettings(newProject(s)) })
	app.properties = sync.OnceValue(func() *propertyUses { return findPropertyUses(newProject(s), app.settings()) })
	return app
}

// applicationOf must not be called while the model is being described.
func applicationOf(s *graph.Snapshot) *application {
	if app, ok := s.Model().Kept.(*application); ok {
		return app
	}
	return newApplication(s)
}
