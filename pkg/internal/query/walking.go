package query

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// maxCounted is how many rows beyond a page a walk goes on to count.
const maxCounted = 200_000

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
	o := graph.Options{Wide: w.Wide, Asked: slices.Concat(asked...), MoreCallers: s.unverifiedCallers}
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

// A walked is what decides whether code that did not compile could alter a walk
// towards callees.
type walked struct{ dispatched bool }

func (w *walked) add(edge graph.Edge) {
	m := edge.Declared.Method
	w.dispatched = w.dispatched || edge.Kind == graph.Dispatch || m.Valid() && m.Is(segment.Abstract)
}

// report adds to an answer what a walker met and could not show. Code that did
// not compile may call anything, but is called only where a walk arrives at it
// or at a dispatch that its lambdas and classes could join.
func (s *session) report(o *Outcome, gaps graph.Gaps, direction graph.Direction, w walked) {
	unwritten := false
	for _, u := range s.state.Uncompiled() {
		unwritten = unwritten || !u.Node.Method.Valid()
	}
	if direction == graph.ToCallers || len(gaps.Broken) > 0 || w.dispatched || unwritten {
		o.gap(s.state.CompileErrors()...)
	}
	o.gap(s.state.Graph.Model().Notes...)
	if len(gaps.Missing) > 0 {
		o.gap(notice.Notef("missing-types", "The code uses types that are not on the classpath, so calls through them are not followed: %s. %s",
			notice.Some(slices.Sorted(maps.Keys(gaps.Missing))), s.state.Model.AdviceOnMissingTypes()))
	}
	if len(gaps.Reflection) > 0 {
		nodes := slices.SortedFunc(maps.Keys(gaps.Reflection), func(a, b graph.Node) int {
			return cmp.Or(cmp.Compare(a.Method.Type.Origin(), b.Method.Type.Origin()), a.Compare(b))
		})
		places := make([]string, len(nodes))
		for i, n := range nodes {
			places[i] = format.ShortName(n.ID())
			if at := s.state.LineIn(n.Method.Type, gaps.Reflection[n]).Place(); at != "" {
				places[i] += " (" + at + ")"
			}
		}
		o.note(notice.Notef("unresolved-reflection", "Reflection on names that are not constant may call more: %s.", notice.Some(places)))
	}
	if len(gaps.WideOnly) > 0 {
		var counts []string
		for _, n := range slices.SortedFunc(maps.Keys(gaps.WideOnly), graph.Node.Compare) {
			counts = append(counts, fmt.Sprintf("%s for %s", format.Counted(gaps.WideOnly[n], "site"), format.ShortName(n.ID())))
		}
		o.note(notice.Notef("jdk-receivers", "Calls through a JDK type are left out: %s. Ask again with --wide (wide: true) to list them.",
			notice.Some(counts)))
	}
}

// entryPointsOf returns the entry points among the nodes, each once.
func (s *session) entryPointsOf(nodes []graph.Node) (entries []EntryPoint) {
	seen := map[graph.Method]bool{}
	for _, n := range nodes {
		if n.Lambda != "" || seen[n.Method] {
			continue
		}
		seen[n.Method] = true
		for _, entry := range s.state.Graph.Model().EntryPointsOf(n.Method) {
			entries = append(entries, s.entryPoint(entry))
		}
	}
	return entries
}
