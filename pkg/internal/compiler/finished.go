package compiler

import (
	"jatlas/pkg/internal/project"
)

// Underway reports whether a compile has finished some compilations, and not all.
func (c *Compiler) Underway() bool { return c.underway.Load() != nil }

// Finished is [Compiler.Current] for a compile of the model that is under way. The
// compilations that it has yet to finish have no Output, and are named by a gap. It
// returns nil if there is no such compile.
//
// The classes stay as they are for as long as intact reports true.
func (c *Compiler) Finished(model *project.Model) (finished *project.Model, intact func() bool) {
	compiles := c.compiles.Load()
	o := c.underway.Load()
	if o == nil || o.Model != model.Generation {
		return nil, nil
	}
	return c.result(o, model), func() bool { return c.compiles.Load() == compiles }
}

// offer makes the first units of the plan known to [Compiler.Finished].
func (c *Compiler) offer(model *project.Model, done int) {
	// In a cycle, no unit is done until all are.
	if done > 0 && !c.plan.cyclic {
		c.underway.Store(outcomeOf(model, c.plan.units[:done]))
	}
}
