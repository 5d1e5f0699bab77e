package query

import (
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/program"
)

// wiringOf leaves libraries alone: their classes are not searched for beans.
func (s *session) wiringOf(found program.Target) framework.Wiring {
	g := s.state.Graph
	switch {
	case found.Whole && found.Types[0].Origin() == graph.Project:
		return framework.WiringOfType(g, found.Types[0])
	case found.Whole:
	case len(found.Nodes) == 0 && found.Fields[0].Owner.Origin() == graph.Project:
		return framework.WiringOfField(g, found.Fields[0].Owner, found.Fields[0].Name())
	case len(found.Nodes) > 0 && (!found.Nodes[0].Method.Valid() || found.Nodes[0].Method.Type.Origin() == graph.Project):
		return framework.WiringOfNodes(g, found.Nodes)
	}
	return framework.Wiring{}
}

func writeWiring(b *strings.Builder, w framework.Wiring) {
	format.WriteSection(b, "Beans", w.Beans)
	format.WriteSection(b, "Injected", w.Injected)
	format.WriteSection(b, "Wrapped by", w.Advice)
	format.WriteSection(b, "Runs before it", w.Filters)
}
