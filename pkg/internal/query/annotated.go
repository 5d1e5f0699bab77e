package query

import (
	"fmt"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// doubtAnnotated names those of the nodes, whose callers an answer lists, that a framework may
// call in a way that is not modelled. That is a gap where it would make "No callers" false.
func (s *session) doubtAnnotated(o *Outcome, walker *graph.Walker, nodes []graph.Node) {
	var uncalled, called []string
	seen := map[graph.Node]bool{}
	for _, n := range nodes {
		if seen[n] || n.Lambda() != "" {
			continue
		}
		seen[n] = true
		annotation := framework.MayCallBecause(n.Method)
		if annotation == "" || len(s.state.Graph.Model().EntryPointsOf(n.Method)) > 0 {
			continue
		}
		name := fmt.Sprintf("%s (@%s)", format.ShortName(n.ID()), symbol.SimpleName(annotation))
		if len(walker.Callers(n)) == 0 {
			uncalled = append(uncalled, name)
		} else {
			called = append(called, name)
		}
	}
	const message = "A framework may call these because of an annotation, and such calls are not listed: %s."
	if len(uncalled) > 0 {
		o.gap(notice.Notef("framework-may-call", message, notice.Some(append(uncalled, called...))))
	} else if len(called) > 0 {
		o.note(notice.Notef("framework-may-call", message, notice.Some(called)))
	}
}
