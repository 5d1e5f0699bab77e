package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// maxCounted is how many rows beyond a page a walk goes on to count.
const maxCounted = 200_000

// maxTraced is how many sites of one walk have their receivers followed.
const maxTraced = 2000

// maxTracedClasses is how many classes a walk to callers reads for that, past its first level.
const maxTracedClasses = 500

var untracedReceivers = notice.Note{Code: "untraced-receivers", Message: "The walk is so large that the objects at its furthest calls on JDK types, such as " +
	`Runnable#run, were not followed, so those calls are left out. Ask about a method at that level, or use "wide", which lists them all.`}

var countCapped = notice.Note{Code: "count-capped", Message: fmt.Sprintf(
	"The walk stopped counting %d rows past this page, so there are more than omitted says. Lower the depth or narrow the scope.", maxCounted)}

func (d Direction) walk() graph.Direction { return graph.Direction(d == Callers) }

// resolve returns the methods that a name means in this walk.
func (w Walk) resolve(s *session, name string) (program.Target, error) {
	found, err := s.state.ResolveMethods(name)
	if err != nil || !w.Overrides {
		return found, err
	}
	known := map[graph.Node]bool{}
	for _, n := range found.Nodes {
		known[n] = true
	}
	for _, n := range found.Nodes {
		if !n.Method.Valid() {
			continue
		}
		for _, m := range n.Type().Overriders(n.Method) {
			if m.Type.Origin() == graph.Project && !known[m.Node()] {
				known[m.Node()] = true
				found.Nodes = append(found.Nodes, m.Node())
			}
		}
	}
	return found, nil
}

// options returns the graph's form of a walk that is about the asked nodes.
func (s *session) options(w Walk, asked ...[]graph.Node) graph.Options {
	o := graph.Options{Wide: w.Wide, MaxTraced: maxTraced, Asked: slices.Concat(asked...), MoreCallers: s.unverifiedCallers}
	switch w.Scope {
	case ScopeLibraries:
		o.Scope = graph.Libraries
	case ScopeAll:
		o.Scope = graph.All
	}
	if w.ExcludeTests || len(w.Include) > 0 || len(w.Exclude) > 0 {
		o.Skip = w.skips
	}
	return o
}

func (w Walk) skips(n graph.Node) bool {
	var name string
	if t := n.Type(); !t.Valid() {
		name = strings.TrimPrefix(n.ID(), "sql:")
		if strings.Contains(name, ":") {
			return false // a queue or a table is in no package
		}
	} else if name = t.Name(); w.ExcludeTests && t.Root().Test {
		return true
	}
	within := func(pkg string) bool {
		rest, ok := strings.CutPrefix(name, strings.TrimRight(pkg, ".*"))
		return ok && (rest == "" || strings.ContainsAny(rest[:1], ".$#"))
	}
	return slices.ContainsFunc(w.Exclude, within) || len(w.Include) > 0 && !slices.ContainsFunc(w.Include, within)
}

// basisOf starts the basis of a walk from some nodes. Unknown code of the project
// can join a walk through libraries or the JDK's types anywhere.
func (s *session) basisOf(w Walk, starts []graph.Node, direction graph.Direction) *program.Basis {
	basis := s.state.NewBasis()
	if basis.WithoutTests = w.ExcludeTests; w.Wide || w.Scope == ScopeLibraries || w.Scope == ScopeAll {
		basis.AddEverything()
	}
	for _, n := range starts {
		expand(basis, n, direction)
	}
	return basis
}

// expand adds a node whose edges a walk lists.
func expand(basis *program.Basis, n graph.Node, direction graph.Direction) {
	basis.AddLooseEnd(n, direction)
	if direction == graph.ToCallers {
		basis.AddCallers(n)
	} else {
		basis.AddCode(n)
	}
}

// follow adds an edge that a walk has found at a depth, of at most limit.
func follow(basis *program.Basis, edge graph.Edge, direction graph.Direction, depth, limit int) {
	if direction == graph.ToCallers {
		basis.AddCaller(edge)
	} else {
		basis.AddCall(edge)
	}
	if depth != limit || edge.Kind == graph.Contains {
		expand(basis, direction.Far(edge), direction)
	}
}

// pathGaps returns the gaps that can alter the paths between two sets of nodes.
// Unknown code is on a path only if it can be reached from both ends.
func (s *session) pathGaps(ctx context.Context, w Walk, from, to []graph.Node) ([]notice.Note, error) {
	var doubts []*program.Doubt
	var loose []notice.Note
	hasLooseEnds := s.state.HasLooseEnds()
	bothDoubted, bothLoose := true, true
	for _, end := range []struct {
		starts    []graph.Node
		direction graph.Direction
	}{{from, graph.ToCallees}, {to, graph.ToCallers}} {
		basis := s.basisOf(w, end.starts, end.direction)
		if basis.Doubtless() && !hasLooseEnds {
			return nil, nil
		}
		err := s.state.Graph.Walker(s.options(w, to)).Sweep(ctx, end.starts, end.direction, w.Depth, func(edge graph.Edge, depth int) bool {
			follow(basis, edge, end.direction, depth, w.Depth)
			return true
		})
		found := basis.Doubts()
		bothDoubted, bothLoose = bothDoubted && len(found) > 0, bothLoose && basis.MeetsLooseEnd()
		if err != nil || !bothDoubted && !bothLoose {
			return nil, err
		}
		doubts, loose = append(doubts, found...), append(loose, basis.LooseEndGaps()...)
	}
	if !bothDoubted {
		doubts = nil
	}
	if !bothLoose {
		loose = nil
	}
	return append(program.NotesOf(doubts), loose...), nil
}

// report adds to an answer what a walker met and could not show.
func (s *session) report(o *Outcome, gaps graph.Gaps) {
	o.gap(s.state.Graph.Model().Notes...)
	if len(gaps.Missing) > 0 {
		o.gap(notice.Notef("missing-types", "The code uses types that are not on the classpath, so calls through them are not followed: %s. %s",
			notice.Some(slices.Sorted(maps.Keys(gaps.Missing))), s.state.Model.AdviceOnMissingTypes()))
	}
	if gaps.Distant {
		o.gap(notice.Notef("distant-reflection", "The project has so much reflection that only the nearest was followed, and the rest may call "+
			`the methods at deeper levels too. Ask about one of those, or use "wide", which follows it all.`))
	}
	if len(gaps.Reflection) > 0 {
		nodes := slices.SortedFunc(maps.Keys(gaps.Reflection), func(a, b graph.Node) int {
			return cmp.Or(cmp.Compare(a.Method.Type.Origin(), b.Method.Type.Origin()), a.Compare(b))
		})
		places := make([]string, len(nodes))
		for i, n := range nodes {
			places[i] = format.ShortName(n.ID())
			if at := s.state.LineIn(n.Method.Type, gaps.Reflection[n]); at.File != "" {
				places[i] = fmt.Sprintf("%s (%s)", shortUser(n.ID()), path.Base(at.Place()))
			}
		}
		o.note(notice.Notef("unresolved-reflection", "Reflection on names that are not constant may call more: %s.", notice.Some(places)))
	}
}

// entryPointsOf returns the entry points among the nodes, each once.
func (s *session) entryPointsOf(nodes []graph.Node) (entries []EntryPoint) {
	seen := map[graph.Method]bool{}
	for _, n := range nodes {
		if n.Lambda() != "" || seen[n.Method] {
			continue
		}
		seen[n.Method] = true
		for _, entry := range s.state.Graph.Model().EntryPointsOf(n.Method) {
			entries = append(entries, s.entryPoint(entry))
		}
	}
	return entries
}
