package impact

import (
	"maps"
	"slices"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// Records say what tests did when they last ran.
type Records interface {
	// Judge is asked once about each known test, with the same Touched for all.
	Judge(test framework.Test, touched *Touched) Verdict
}

// A Verdict is what a record says of a test.
type Verdict int

// The verdicts.
const (
	// Unrecorded leaves the test to the graph. It has no record, or one that cannot
	// be trusted, as when code that it entered has changed since in other ways.
	Unrecorded Verdict = iota
	// Affected selects it: it met something that is touched, or it failed.
	Affected
	// Unaffected spares it, unless it is itself changed, or the change is of a kind
	// that no record shows, such as one to the build or to a container's wiring.
	Unaffected
)

// Touched is what a test must have met, before the change, to behave differently now.
type Touched struct {
	// Methods may be lambdas' bodies. They are true if they have changed. The others
	// may now lead to what is new or has no code, which the graph can rule out.
	Methods map[graph.Method]bool
	// Places holds, for methods that have changed only in part, the paths of the [outline.Place]s where that begins.
	Places map[graph.Method][]string
	// Files are the changed resources that existed before and still do, by their
	// paths in the project.
	Files []string
	// Sources are such Java files. They matter as data to a test that opened one.
	Sources []string
	// Reflected are the classes whose members or static values have changed, as reflection shows.
	Reflected []Reflected
}

// Reflected matters to a test that entered one method of each list: one that gets hold of
// the class, and one that reflects on it or reads its file.
type Reflected struct {
	Holders, Reflectors []graph.Method
	// Initialized, if set, is a class. Nothing shows unless its initializer met what is touched.
	Initialized string
	// OpensSources says that nothing shows unless one of the Sources is opened.
	OpensSources bool
}

// touched works out what to look for in records, which know only the old code.
func (a *Analysis) touched(seeds []graph.Node, reach graph.Reach) *Touched {
	t := &Touched{Methods: map[graph.Method]bool{}, Places: map[graph.Method][]string{}, Files: a.resources, Sources: a.sources, Reflected: append(a.reflectedIn(reach), a.readings...)}
	var queue []graph.Node
	for _, n := range seeds {
		if divergence, ok := a.diverging[n]; ok {
			t.Places[n.Method] = divergence.Paths
		} else {
			queue = append(queue, n)
		}
	}
	for seen := map[graph.Node]bool{}; len(queue) > 0; queue = queue[1:] {
		n, m := queue[0], queue[0].Method
		if seen[n] {
			continue
		}
		seen[n] = true
		hasCode := m.Valid() && m.Type.Origin() == graph.Project && !m.Is(segment.Abstract)
		if _, inPart := a.diverging[n]; hasCode {
			t.Methods[n.Body()] = t.Methods[n.Body()] || a.seeds[n] && !inPart
		}
		if hasCode && (!a.fresh[m] || n.Lambda() != "") {
			continue
		}
		for _, edge := range a.walker.Callers(n) {
			if !a.isInChangedCode(edge) {
				queue = append(queue, edge.From)
			}
		}
		if !m.Valid() || a.isTest([]graph.Method{m}) {
			continue
		}
		// A library may call it, on any object of its class.
		if !hasCode || framework.MayBeProperty(m) || len(m.Code().Annotations()) > 0 || len(m.Overridden()) > 0 {
			for _, holder := range a.holders([]graph.Type{m.Type}) {
				if _, known := t.Methods[holder]; !known {
					t.Methods[holder] = false
				}
			}
		}
	}
	return t
}

// isInChangedCode reports whether a call is made only by runs that have met the change.
func (a *Analysis) isInChangedCode(call graph.Edge) bool {
	caller := call.From.Method.Node()
	divergence, inPart := a.diverging[caller]
	return inPart && slices.ContainsFunc(divergence.Lines, func(lines [2]int) bool { return lines[0] <= call.Line && call.Line <= lines[1] })
}

// reflectedIn returns the ways in which reflection shows the change.
func (a *Analysis) reflectedIn(reach graph.Reach) (ways []Reflected) {
	if len(a.reshaped) > 0 {
		ways = append(ways, Reflected{Holders: a.holders(slices.Collect(maps.Keys(a.reshaped))), Reflectors: a.libraryUse().Listers})
	}
	if len(a.lost) > 0 {
		ways = append(ways, Reflected{Holders: a.holders(slices.Collect(maps.Keys(a.lost))), Reflectors: a.reflective()})
	}
	for _, m := range a.affectedMethods(reach) {
		if !isInitializer(m) {
			continue
		}
		r := Reflected{Reflectors: a.fieldReaders()}
		for _, class := range withOuters([]graph.Type{m.Type}) {
			r.Holders = append(r.Holders, a.namers(class)...)
		}
		if !a.seeds[m.Node()] { // One that has changed may be new.
			r.Initialized = m.Type.Name()
		}
		ways = append(ways, r)
	}
	return ways
}

// UseRecords has the selection go by records where they are valid.
func (a *Analysis) UseRecords(records Records) { a.records = records }
