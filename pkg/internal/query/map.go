package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// Map asks for an [Overview], with the classes at which the application is
// entered and what each of them leads to.
type Map struct{}

func (Map) declaration() Declaration { return Declaration{} }

func (Map) newAnswer() *MapAnswer { return new(MapAnswer) }

// MapAnswer is an overview with its handlers, by module and class.
type MapAnswer struct {
	OverviewAnswer
	Handlers []Handler `json:"handlers"`
	// Forwards pairs each queue with those that its messages go on to, as dead letters do.
	Forwards [][2]string `json:"forwards"`
}

// A Handler is a class outside test code that has entry points.
type Handler struct {
	Class       string       `json:"class"`
	Module      string       `json:"module"`
	EntryPoints []EntryPoint `json:"entryPoints"`
	// Uses end at a queue and at another handler: what lies beyond is that one's.
	Uses []Use `json:"uses"`
	// Listens names the queues that it takes messages from.
	Listens []string `json:"listens"`
}

// A Use is a table that is read or written, a queue that is sent to, or the class
// of a handler that is called by HTTP.
type Use struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
}

func (Map) answer(ctx context.Context, s *session) (Answer, error) {
	overview, err := Overview{}.answer(ctx, s)
	if err != nil {
		return nil, err
	}
	a, model := &MapAnswer{OverviewAnswer: *overview.(*OverviewAnswer)}, s.state.Graph.Model()
	listens := map[graph.Type][]string{}
	for _, queue := range model.Names(framework.QueuePrefix) {
		for link := range model.Links(graph.NameOnly(queue), graph.ToCallees) {
			if link.To.Method.Valid() {
				listens[link.To.Type()] = append(listens[link.To.Type()], queue)
			} else {
				a.Forwards = append(a.Forwards, [2]string{queue, link.To.ID()})
			}
		}
	}
	entries := slices.DeleteFunc(model.EntryPoints(), func(e graph.EntryPoint) bool { return !EntryPoints{ExcludeTests: true}.keeps(s, e) })
	sortEntryPoints(entries)
	byClass := map[graph.Type][]graph.EntryPoint{}
	for _, e := range entries {
		byClass[e.Class] = append(byClass[e.Class], e)
	}
	walk := Walk{ExcludeTests: true}
	options := s.options(walk)
	options.Remember, options.Skip = true, walk.skipsColumns
	walker := s.state.Graph.Walker(options)
	classes := slices.SortedFunc(maps.Keys(byClass), func(x, y graph.Type) int {
		return cmp.Or(cmp.Compare(x.Root().Module, y.Root().Module), cmp.Compare(x.Name(), y.Name()))
	})
	for _, class := range classes {
		h := Handler{Class: class.Name(), Module: s.state.LineIn(class, 0).Module, Listens: withoutRepeats(listens[class])}
		var starts []graph.Node
		for _, e := range byClass[class] {
			h.EntryPoints, starts = append(h.EntryPoints, s.entryPoint(e)), append(starts, e.Method.Node())
		}
		if h.Uses, err = usesFrom(ctx, walker, starts); err != nil {
			return nil, err
		}
		a.Handlers = append(a.Handlers, h)
	}
	return a, nil
}

// usesFrom returns what a walk arrives at before it crosses a queue or a request.
func usesFrom(ctx context.Context, walker *graph.Walker, starts []graph.Node) ([]Use, error) {
	next, uses := map[graph.Node][]graph.Node{}, map[graph.Node][]Use{}
	err := walker.Walk(ctx, starts, graph.ToCallees, 0, func(edge graph.Edge, _ int) bool {
		prefix := ""
		if !edge.To.Method.Valid() {
			prefix = framework.Prefix(edge.To.ID())
		}
		switch {
		case edge.Kind == framework.HTTP && edge.To.Method.Valid():
			uses[edge.From] = append(uses[edge.From], Use{string(edge.Kind), edge.To.Type().Name()})
			return true
		case prefix == framework.TablePrefix || prefix == framework.QueuePrefix:
			uses[edge.From] = append(uses[edge.From], Use{string(edge.Kind), edge.To.ID()})
		}
		if prefix != framework.QueuePrefix {
			next[edge.From] = append(next[edge.From], edge.To)
		}
		return true
	})
	var found []Use
	for todo := slices.Clone(starts); len(todo) > 0; todo = todo[1:] {
		n := todo[0]
		found, todo = append(found, uses[n]...), append(todo, next[n]...)
		delete(uses, n)
		delete(next, n)
	}
	slices.SortFunc(found, func(x, y Use) int { return cmp.Or(cmp.Compare(x.Target, y.Target), cmp.Compare(x.Kind, y.Kind)) })
	return slices.Compact(found), err
}
