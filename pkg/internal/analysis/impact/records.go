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
	// Files are the changed resources that existed before and still do, by their
	// paths in the project.
	Files []string
	// Reflected are the classes whose members or static values have changed, as reflection shows.
	Reflected []Reflected
}

// Reflected matters to a test that entered one method of each list: one that gets hold of
// the class, and one that reflects.
type Reflected struct{ Holders, Reflectors []graph.Method }

// touched works out what to look for in records, which know only the old code.
func (a *Analysis) touched(seeds []graph.Node, reach graph.Reach) *Touched {
	t := &Touched{Methods: map[graph.Method]bool{}, Files: a.resources}
	add := func(methods ...graph.Method) {
		for _, m := range methods {
			if !t.Methods[m] {
				t.Methods[m] = false
			}
		}
	}
	seen := map[graph.Node]bool{}
	for queue := slices.Clone(seeds); len(queue) > 0; queue = queue[1:] {
		n, m := queue[0], queue[0].Method
		if seen[n] {
			continue
		}
		seen[n] = true
		hasCode := m.Valid() && m.Type.Origin() == graph.Project && !m.Is(segment.Abstract)
		if hasCode {
			t.Methods[n.Body()] = t.Methods[n.Body()] || a.seeds[n]
		}
		if hasCode && (!a.fresh[m] || n.Lambda() != "") {
			continue
		}
		for _, edge := range a.walker.Callers(n) {
			queue = append(queue, edge.From)
		}
		if !m.Valid() || a.isTest([]graph.Method{m}) {
			continue
		}
		// A library may call it, on any object of its class.
		if !hasCode || framework.MayBeProperty(m) || len(m.Code().Annotations()) > 0 || len(m.Overridden()) > 0 {
			add(a.holders([]graph.Type{m.Type})...)
		}
	}
	if len(a.reshaped) > 0 {
		t.Reflected = append(t.Reflected, Reflected{a.holders(slices.Collect(maps.Keys(a.reshaped))), a.libraryUse().Listers})
	}
	if classes := a.initializedAnew(reach); len(classes) > 0 {
		r := Reflected{Reflectors: a.fieldReaders()}
		for _, class := range classes {
			r.Holders = append(r.Holders, a.namers(class)...)
		}
		t.Reflected = append(t.Reflected, r)
	}
	if len(a.lost) > 0 {
		t.Reflected = append(t.Reflected, Reflected{a.holders(slices.Collect(maps.Keys(a.lost))), a.reflective()})
	}
	return t
}

// UseRecords has the selection go by records where they are valid.
func (a *Analysis) UseRecords(records Records) { a.records = records }
