package compiler

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"jatlas/jdtls"
	"jatlas/pkg/internal/project"
	"jatlas/pkg/internal/project/checkout"
)

// A verdict is what javac made of a source that Eclipse's compiler did not accept.
type verdict struct {
	// Key covers the source, and all that it can see.
	Key      checkout.Hash
	Accepted bool
	Errors   []project.Diagnostic
	// Classes holds the time of each class file that javac's replaced, by its name
	// in the unit.
	Classes map[string]int64
}

// isDuplicateType reports whether a problem is a type that two files declare. javac
// cannot see that, since it is given only one of them. The problem's code does not
// tell: an incremental build gives it none. A second package-info is no error to javac.
func isDuplicateType(p jdtls.Diagnostic) bool {
	return strings.HasPrefix(p.Message, "The type ") && strings.HasSuffix(p.Message, " is already defined") && !strings.Contains(p.Message, "package-info")
}

// standingProblems returns the problems of a source. If javac has judged it, the
// errors are on the lines that javac names, and in Eclipse's words where it has any.
func (u *unit) standingProblems(name string) (list []project.Diagnostic) {
	v := u.Verdicts[name]
	if v.Accepted {
		return nil
	}
	confirmed, told := map[int]bool{}, map[int]bool{}
	for _, e := range v.Errors {
		confirmed[e.Line] = true
	}
	for _, p := range u.Problems[name] {
		d := project.Diagnostic{Line: p.Range.Start.Line, Column: p.Range.Start.Column, Severity: project.Warning, Message: p.Message}
		switch {
		case p.Severity == jdtls.Warning:
			list = append(list, d)
		case p.Severity == jdtls.Error && (confirmed[d.Line] || len(v.Errors) == 0):
			d.Severity, told[d.Line] = project.Error, true
			list = append(list, d)
		}
	}
	for _, e := range v.Errors {
		if !told[e.Line] {
			list = append(list, e)
		}
	}
	return list
}

// suspects returns the sources that javac must judge. Crash says how Eclipse's
// build failed, or is "".
func (p *plan) suspects(u *unit, crash string) []string {
	isError := func(p jdtls.Diagnostic) bool { return p.Severity == jdtls.Error }
	cutShort := slices.ContainsFunc(u.Problems[""], isError)
	return u.sourceNames(func(name string) bool {
		problems := u.Problems[name]
		switch {
		case slices.ContainsFunc(problems, isDuplicateType):
			return false
		case crash != "", slices.ContainsFunc(problems, isError), name == u.descriptor && !u.named:
			return true
		case u.lombok != "" && p.agent == "" && u.Sources[name].Lombok:
			return true
		}
		return cutShort && (u.Verdicts[name].Accepted || !checkout.StampOf(u.abs(classOf(name))).Regular)
	})
}

// judge has javac compile the suspects whose verdicts no longer hold, against
// Eclipse's classes of the rest. It returns the class files that it wrote or
// removed, and why javac could not judge, or "".
func (c *Compiler) judge(ctx context.Context, u *unit, crash string) (replaced []string, failure string, err error) {
	if crash != "" {
		fmt.Fprintf(c.log, "Eclipse's compiler failed in %s: %s\n", u.title(), crash)
	}
	suspects, seen := c.plan.suspects(u, crash), u.seen()
	keyOf := func(name string) checkout.Hash {
		k := newKey()
		k.add(u.settings, u.Declared, seen, u.Sources[name].Hash)
		return k.sum()
	}
	for name, v := range u.Verdicts {
		intact := u.intactClasses(v.Classes)
		_, suspect := slices.BinarySearch(suspects, name)
		if suspect && len(intact) == len(v.Classes) {
			continue
		}
		// Eclipse has compiled the source again, or it has gone.
		for _, class := range intact {
			if err := os.Remove(u.abs(class)); err != nil {
				return nil, "", err
			}
		}
		replaced = append(replaced, intact...)
		delete(u.Verdicts, name)
	}
	pending := slices.DeleteFunc(suspects, func(name string) bool { return u.Verdicts[name].Key == keyOf(name) })
	reject := func(name string, key checkout.Hash, errors []project.Diagnostic) {
		v := u.Verdicts[name]
		v.Key, v.Accepted, v.Errors = key, false, errors
		u.Verdicts[name] = v
	}
	// javac writes nothing while any file has an error, so those are taken out in turn.
	for len(pending) > 0 {
		run, err := c.compileSources(ctx, u, pending)
		if err != nil {
			return nil, "", err
		}
		if run.cause() == "" {
			placed, err := u.accept(c.javac.scratch(), pending, keyOf)
			return append(replaced, placed...), "", err
		}
		errors := map[string][]project.Diagnostic{}
		for _, e := range run.errors {
			errors[e.name] = append(errors[e.name], e.Diagnostic)
		}
		rest := slices.DeleteFunc(slices.Clone(pending), func(name string) bool { return errors[name] != nil })
		if len(rest) == len(pending) {
			failure = run.cause()
			for _, name := range pending {
				reject(name, checkout.Hash{}, nil)
			}
			if errors[u.descriptor] != nil && u.descriptor != "" {
				failure = "" // The descriptor's own errors tell the cause.
			}
			break
		}
		for _, name := range pending {
			if errors[name] != nil {
				reject(name, keyOf(name), errors[name])
			}
		}
		pending = rest
	}
	return replaced, failure, nil
}

// intactClasses returns those of javac's class files that Eclipse has not touched.
func (u *unit) intactClasses(times map[string]int64) (intact []string) {
	for class, time := range times {
		if stamp := checkout.StampOf(u.abs(class)); stamp.Regular && stamp.Mtime == time {
			intact = append(intact, class)
		}
	}
	return intact
}

// accept makes the classes that javac wrote to dir those of some sources. It returns
// the class files that it wrote or removed.
func (u *unit) accept(dir string, names []string, keyOf func(string) checkout.Hash) (replaced []string, err error) {
	var old []string
	for _, name := range names {
		old = slices.AppendSeq(old, maps.Keys(u.Verdicts[name].Classes))
		u.Verdicts[name] = verdict{Key: keyOf(name), Accepted: true, Classes: map[string]int64{}}
	}
	owners, replaced, err := u.takeClasses(dir, names, old)
	for class, name := range owners {
		u.Verdicts[name].Classes[class] = checkout.StampOf(u.abs(class)).Mtime
	}
	return replaced, err
}
