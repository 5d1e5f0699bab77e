// Package linkage finds the uses that a JVM would fail to link on a module's
// classpath (JVMS 5.3.5, 5.4.3 and 5.4.4), and what an upgrade adds to them.
//
// All of a module's own code is checked. Other code is checked as far as the module
// reaches it, with virtual calls sent to the classes that reached code makes. A
// library often names classes that it can do without, so how surely a use is
// reached decides whether it counts; see [certainty].
//
// Not seen: module boundaries; class loaders other than one flat classpath;
// inlined constants; annotations; and library code that only reflection reaches.
package linkage

import (
	"cmp"
	"context"
	"slices"

	"jatlas/pkg/internal/graph"
)

// A Problem is a kind of finding.
type Problem string

// The problems, each with the error that a JVM throws for it.
const (
	MissingClass  Problem = "missing-class"  // NoClassDefFoundError
	MissingMethod Problem = "missing-method" // NoSuchMethodError
	MissingField  Problem = "missing-field"  // NoSuchFieldError
	Inaccessible  Problem = "inaccessible"   // IllegalAccessError
	Final         Problem = "final"          // IllegalAccessError, IncompatibleClassChangeError
	Abstract      Problem = "abstract"       // AbstractMethodError, InstantiationError
	Incompatible  Problem = "incompatible"   // IncompatibleClassChangeError, VerifyError
	Deprecated    Problem = "deprecated"     // none; only an upgrade reports it
)

// A Finding is one use that would not link.
type Finding struct {
	Problem Problem
	// From is the method that has the use, or the class whose declaration does. To
	// is the class, method or field that is used.
	From, To string
	// Reason says what is wrong with To, as in "is missing".
	Reason string
	// Module is the first whose classpath has the problem.
	Module string

	// Type, Method and Line are where the project has the use, or else where Chain
	// leaves the project. For a class's declaration Method is not valid and Line is 0.
	Type   graph.Type
	Method graph.Method
	Line   int
	// Chain holds the calls from the module's code to a use that lies outside it.
	Chain []graph.Edge

	cause     string     // the class that is at fault, which To may only extend
	holder    graph.Type // has the use
	line      int        // of the use
	certainty certainty
	removed   bool // To is a class of an upgrade's old version
	onlyIfNew bool // it counts only if the old version of an upgrade does not have it
	counts    bool // it is sure enough to be reported on its own
}

// Message returns the finding as a sentence with no final full stop.
func (f Finding) Message() string { return f.From + " uses " + f.To + ", which " + f.Reason }

// A use identifies a finding across classpaths and snapshots.
type use struct {
	problem  Problem
	from, to string
	line     int
}

func (f Finding) use() use { return use{f.Problem, f.From, f.To, f.line} }

// Check returns the uses that would not link, in a fixed order. A snapshot with no
// JDK has none, since it cannot tell.
func Check(ctx context.Context, s *graph.Snapshot) ([]Finding, error) {
	findings, err := examine(ctx, s, nil, false, nil)
	return distinct(findings, Finding.fails), err
}

func (f Finding) fails() bool { return f.counts && f.Problem != Deprecated }

// examine returns all that is found on every classpath, however unsure. It shows
// each finished walk to visit, if that is not nil.
func examine(ctx context.Context, s *graph.Snapshot, mayLack supertypeFilter, verifyLibraries bool, visit func(*walk)) (findings []Finding, err error) {
	own := map[*graph.Classpath][]graph.Type{}
	for t := range s.Types(graph.Project) {
		own[t.Home()] = append(own[t.Home()], t)
	}
	for _, cp := range s.Classpaths() {
		if _, ok := cp.Type(objectName); !ok {
			continue
		}
		w := newWalk(s, cp, mayLack)
		w.verifiesLibraries = verifyLibraries
		if err := w.run(ctx, own[cp]); err != nil {
			return nil, err
		}
		if findings = append(findings, w.findings()...); visit != nil {
			visit(w)
		}
	}
	return findings, nil
}

// distinct returns the first finding that keep accepts for each use, sorted.
func distinct(findings []Finding, keep func(Finding) bool) (kept []Finding) {
	seen := map[use]bool{}
	// A module's own view of its code comes before that of its dependents.
	for _, direct := range []bool{true, false} {
		for _, f := range findings {
			if (len(f.Chain) == 0) == direct && !seen[f.use()] && keep(f) {
				seen[f.use()], kept = true, append(kept, f)
			}
		}
	}
	slices.SortFunc(kept, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.holder.Origin(), b.holder.Origin()), cmp.Compare(a.From, b.From),
			a.line-b.line, cmp.Compare(a.To, b.To), cmp.Compare(a.Problem, b.Problem))
	})
	return kept
}
