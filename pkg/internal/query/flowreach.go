package query

import (
	"context"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

// A flowArea is the part of the graph that lies in one direction from some nodes. Not every
// chain in it can run: a [flowReach] finds those that can.
type flowArea struct {
	edges     map[graph.Node][]graph.Edge // by their near end
	direction graph.Direction
	runs      *framework.Runs
}

func exploreFlow(ctx context.Context, walker *graph.Walker, runs *framework.Runs, starts []graph.Node, direction graph.Direction) (*flowArea, error) {
	area := &flowArea{map[graph.Node][]graph.Edge{}, direction, runs}
	return area, walker.Walk(ctx, starts, direction, 0, func(edge graph.Edge, _ int) bool {
		near := (!direction).Far(edge)
		area.edges[near] = append(area.edges[near], edge)
		return true
	})
}

// A flowReach is a search of an area. It arrives at a node once for each run that can be there.
type flowReach struct {
	*flowArea
	steps []*flowStep // nearest first
	seen  map[flowState]bool
}

type flowState struct {
	node graph.Node
	run  framework.Run
}

// A flowStep is the end of a shortest chain.
type flowStep struct {
	flowState
	edge   *graph.Edge // that led here; nil at a start
	before *flowStep
}

func (area *flowArea) newReach() *flowReach {
	return &flowReach{flowArea: area, seen: map[flowState]bool{}}
}

// start adds a node that runs on an object of a class. The class is not valid for a name.
func (r *flowReach) start(n graph.Node, class graph.Type) {
	for run := range r.runs.In(class) {
		r.arrive(flowStep{flowState: flowState{n, run}})
	}
}

// startWith adds the far end of an edge.
func (r *flowReach) startWith(edge *graph.Edge) {
	for run := range r.runs.In((!r.direction).Far(*edge).Type()) {
		r.take(&flowStep{flowState: flowState{run: run}}, edge)
	}
}

func (r *flowReach) arrive(step flowStep) {
	if !r.seen[step.flowState] {
		r.seen[step.flowState], r.steps = true, append(r.steps, &step)
	}
}

// take reports whether an edge can follow a step, and if so goes along it.
func (r *flowReach) take(from *flowStep, edge *graph.Edge) (taken bool) {
	for run := range r.runs.Along(from.run, edge, r.direction) {
		r.arrive(flowStep{flowState{r.direction.Far(*edge), run}, edge, from})
		taken = true
	}
	return taken
}

// spread goes on from the starts, and calls visit with each edge that it takes, maybe from several steps.
func (r *flowReach) spread(visit func(from *flowStep, edge *graph.Edge)) {
	expanded := map[*flowStep]bool{}
	var expand func(*flowStep)
	expand = func(step *flowStep) {
		if expanded[step] {
			return
		}
		expanded[step] = true
		var lambdas []*flowStep // which are no further than the code around them
		edges := r.edges[step.node]
		for i := range edges {
			known := len(r.steps)
			if r.take(step, &edges[i]) {
				visit(step, &edges[i])
			}
			if edges[i].Kind == graph.Contains {
				lambdas = append(lambdas, r.steps[known:]...)
			}
		}
		for _, lambda := range lambdas {
			expand(lambda)
		}
	}
	for i := 0; i < len(r.steps); i++ {
		expand(r.steps[i])
	}
}

// nodes returns those that were reached, nearest first.
func (r *flowReach) nodes() (nodes []graph.Node) {
	listed := map[graph.Node]bool{}
	for _, step := range r.steps {
		if !listed[step.node] {
			listed[step.node], nodes = true, append(nodes, step.node)
		}
	}
	return nodes
}

// edgesBack returns the edges that led to a step, the last first.
func (s *flowStep) edgesBack() (edges []*graph.Edge) {
	for ; s != nil && s.edge != nil; s = s.before {
		edges = append(edges, s.edge)
	}
	return edges
}
