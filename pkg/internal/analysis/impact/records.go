package impact

import (
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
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
	// Methods may be lambdas' bodies. For what is new or has no code, they hold the
	// code that now leads there.
	Methods map[graph.Method]bool
	// Files are the changed resources that existed before and still do, by their
	// paths in the project.
	Files []string
}

// UseRecords has the selection go by records where they are valid.
func (a *Analysis) UseRecords(records Records) { a.records = records }
