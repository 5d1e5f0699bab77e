package graph

import (
	"iter"
	"slices"

	"jatlas/pkg/internal/index/segment"
)

// Reflection that shows neither its class nor its name can reach any method, and only
// following its values rules one out. That work goes by the size of the project. So a
// question can keep it to the classes nearest to its node, in the order of the classpath and
// of packages, and take the sites of all others for possible callers.

const (
	// maxTracedReflectors is the most classes with one aim that are all traced. Of more, a node
	// has the block that it falls in and the two beside that.
	maxTracedReflectors = 512
	blockClasses        = 32
)

// A block is a run of the classes with one aim. What its sites reach is worked out once.
type block struct {
	aim        string
	first, end int
}

// nearRun returns which of the classes with an aim are traced for the methods of t.
func (w *Walker) nearRun(t Type, aim string, classes []Type) (first, end int) {
	named := aim != "" && aim != segment.AimAnyMethod && aim != segment.AimLifecycle && aim != segment.AimField
	if !w.options.NearReflection || named || len(classes) <= maxTracedReflectors {
		return 0, len(classes)
	}
	at, _ := slices.BinarySearchFunc(classes, t, compareNumbers)
	first = max(0, at/blockClasses-1) * blockClasses
	return first, min(first+3*blockClasses, len(classes))
}

// blocksFor yields those of the near run.
func (w *Walker) blocksFor(t Type, aim string, classes []Type) iter.Seq[block] {
	return func(yield func(block) bool) {
		first, end := w.nearRun(t, aim, classes)
		size := blockClasses
		if end-first == len(classes) {
			size = len(classes)
		} else if w.deep {
			w.Gaps.Distant = true
		}
		for ; first < end && yield(block{aim, first, min(first+size, end)}); first += size {
		}
	}
}

// Distant is some sites of one class, which were not traced and may call one node.
type Distant struct {
	Sites int

	class  Type
	walker *Walker
	to     Node
	runs   string
}

// DistantReflection yields the sites that [Options.NearReflection] keeps out of n's callers.
// It loads nothing.
func (w *Walker) DistantReflection(n Node) iter.Seq[Distant] {
	return func(yield func(Distant) bool) {
		if !n.Method.Valid() || n.Lambda() != "" {
			return
		}
		for _, runs := range w.unaimedAt(n.Method) {
			aim := aimsOfUnaimed[runs]
			traced := w.reflectors().aiming(aim)
			first, end := w.nearRun(n.Method.Type, aim, traced)
			if end-first == len(traced) {
				continue
			}
			sites := w.snapshot.bearing(segment.TagUnaimed, runs)
			for count := 0; len(sites) > 0; sites = sites[count:] {
				t := sites[0]
				for count = 1; count < len(sites) && sites[count] == t; count++ {
				}
				near := traced[first].number <= t.number && t.number <= traced[end-1].number
				if !near && w.takes(Method{Type: t}.Node(), new(int)) && !yield(Distant{count, t, w, n, runs}) {
					return
				}
			}
		}
	}
}

var aimsOfUnaimed = map[string]string{
	segment.RunsInitializers: "", segment.RunsConstructors: segment.AimLifecycle, segment.RunsCallbacks: segment.AimLifecycle,
	segment.RunsMethods: segment.AimAnyMethod, segment.RunsPublicMethods: segment.AimAnyMethod,
}

// unaimedAt returns the sorts of reflection that can run m.
func (w *Walker) unaimedAt(m Method) []string {
	switch {
	case m.isInitializer():
		return []string{segment.RunsInitializers}
	case m.isConstructor():
		return []string{segment.RunsConstructors, segment.RunsCallbacks}
	}
	sorts := []string{segment.RunsMethods}
	if m.Is(segment.Public) {
		sorts = append(sorts, segment.RunsPublicMethods)
	}
	if w.reflectors().hasLifecycle && w.isLifecycle(m) {
		sorts = append(sorts, segment.RunsCallbacks)
	}
	return sorts
}

// Edges returns a possible call for each site.
func (d Distant) Edges() (edges []Edge) {
	for _, at := range reflectiveSites(d.class) {
		if !slices.Contains(at.site.Unaimed(), d.runs) {
			continue
		}
		from := at.holder.Node()
		if at.holder.Generated() {
			from = append(d.walker.NodesFor(at.holder), from)[0]
		}
		edges = append(edges, Edge{From: from, To: d.to, Declared: d.to, Kind: Possible, Line: at.site.Line})
	}
	return edges
}
