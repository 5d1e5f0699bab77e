package rules

import (
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// MissingRoute is the rule that a call to one of the checkout's services has a route there.
const MissingRoute = "missing-route"

func (c *checker) missingRoutes() {
	for _, m := range framework.MissingRoutes(c.state.Graph) {
		from := m.Caller.ID()
		c.Findings = append(c.Findings, Finding{
			Rule: MissingRoute, From: from, To: framework.RoutePrefix + m.Route, Type: m.Caller.Type, Method: m.Caller,
			At:      c.state.LocateSite(graph.Edge{From: m.Caller.Node(), Place: &m.Place}),
			Message: symbol.Short(from) + " calls " + m.Route + " on " + m.Service + ", which has no such route",
		})
	}
}
