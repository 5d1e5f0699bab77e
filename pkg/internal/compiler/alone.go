package compiler

import (
	"context"
	"fmt"
	"slices"
)

// javacBudget is about as many bytes of source as javac compiles while JDT.LS starts and
// does the same. It bounds the size of a project that javac compiles alone, and what it
// compiles again in one process before Eclipse's incremental builds are the better buy.
const javacBudget = 3 << 20

// RequireEclipse has Eclipse's compiler build every unit from now on, those too that javac
// has built. Only then are there warnings, and classes that can be compared with a draft's.
func (c *Compiler) RequireEclipse() { c.onlyEclipse.Store(true) }

// isUnfit reports whether a build must be done again, though nothing has changed.
func (c *Compiler) isUnfit(r report) bool { return r.ByJavac && c.onlyEclipse.Load() }

// sparesEclipse reports whether javac may build the next unit. Once Eclipse has built
// one, it builds all that change, since it must know of each change to what that sees.
func (c *Compiler) sparesEclipse() bool {
	if c.onlyEclipse.Load() || c.session != nil || c.plan.cyclic || c.recompiled > javacBudget {
		return false
	}
	var size int64
	for _, u := range c.plan.units {
		size += u.size()
	}
	return size <= javacBudget && !slices.ContainsFunc(c.plan.units, func(u *unit) bool { return u.Report.Serial != 0 && !u.Report.ByJavac })
}

// buildInJavac compiles the sources whose methods were edited, or all if whole is set.
// It reports false if javac refuses any, since only Eclipse writes classes for broken code.
func (c *Compiler) buildInJavac(ctx context.Context, u *unit, edited []string, whole bool) (built bool, err error) {
	names := edited
	if whole {
		names = u.sourceNames(func(string) bool { return true })
		u.Problems, u.Verdicts = nil, map[string]verdict{}
		if err := emptyFolder(u.abs(classesFolder)); err != nil {
			return false, err
		}
	}
	if len(names) == 0 {
		return true, nil
	}
	if u.Report.ByJavac {
		for _, name := range names {
			c.recompiled += u.Sources[name].Size
		}
	}
	run, err := c.compileSources(ctx, u, names)
	if err != nil {
		return false, err
	}
	if cause := run.cause(); cause != "" {
		fmt.Fprintf(c.log, "javac leaves %s to Eclipse's compiler: %s\n", u.title(), c.brief(cause))
		return false, nil
	}
	_, _, err = u.takeClasses(c.javac.scratch(), names, nil)
	return err == nil, err
}
