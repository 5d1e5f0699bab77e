package program

import (
	"maps"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
)

// looseEnds are where a walk may go on with no link, because the queue or the path at the
// other end is not known.
type looseEnds struct {
	senders, listeners bool // it rests on all who send to some queue, and on all who listen to one
	requests           bool // it met one that no route is known to serve

	unrouted map[graph.Type][]graph.EntryPoint // see [framework.Unrouted]
	handlers map[graph.EntryPoint]bool         // those of them whose callers it lists; nil until a node is added
}

const (
	anyQueue = framework.QueuePrefix + framework.Computed
	anyRoute = framework.RoutePrefix + framework.Computed
)

// HasLooseEnds reports whether some walk may have [Basis.LooseEndGaps].
func (p *Program) HasLooseEnds() bool {
	_, hasQueue := p.Graph.Model().PlaceOf(anyQueue)
	return hasQueue || len(framework.Unrouted(p.Graph)) > 0 && framework.MakesRequests(p.Graph)
}

// AddLooseEnd adds what may lie beyond a node, if it is a queue or a handler with no known path.
func (b *Basis) AddLooseEnd(n graph.Node, direction graph.Direction) {
	e := &b.ends
	if e.handlers == nil {
		e.unrouted, e.handlers = framework.Unrouted(b.program.Graph), map[graph.EntryPoint]bool{}
	}
	switch {
	case n.Method.Valid():
		for _, entry := range e.unrouted[n.Method.Type] {
			if entry.Method == n.Method && direction == graph.ToCallers {
				e.handlers[entry] = true
			}
		}
	case framework.Prefix(n.ID()) != framework.QueuePrefix:
		e.requests = e.requests || n.ID() == anyRoute
	case (n.ID() != anyQueue) == (direction == graph.ToCallers): // From the unknown queue, a walk misses the ends of all others.
		e.senders = true
	default:
		e.listeners = true
	}
}

// MeetsLooseEnd reports whether one was added.
func (b *Basis) MeetsLooseEnd() bool {
	return b.ends.senders || b.ends.listeners || b.ends.requests || len(b.ends.handlers) > 0
}

// LooseEndGaps returns the notes on them.
func (b *Basis) LooseEndGaps() (gaps []notice.Note) {
	if len(b.ends.handlers) > 0 && framework.MakesRequests(b.program.Graph) {
		gaps = framework.UnknownPaths(slices.Collect(maps.Keys(b.ends.handlers)))
	}
	if b.ends.senders {
		gaps = append(gaps, b.program.ComputedGaps(anyQueue)...)
	}
	if !b.ends.listeners {
		return gaps
	}
	var listeners []string
	for link := range b.program.Graph.Model().Links(graph.NameOnly(anyQueue), graph.ToCallees) {
		listeners = append(listeners, symbol.Short(link.To.ID()))
	}
	if len(listeners) > 0 {
		gaps = append(gaps, notice.Notef("computed-target", "These listen to a queue that is not known, so it may be any: %s. Read how they are registered to be sure.", notice.Some(listeners)))
	}
	return gaps
}
