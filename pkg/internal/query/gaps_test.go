package query

import (
	"slices"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// incompleteFor checks that an answer has just these notes, and is complete only with none.
func (r reader) incompleteFor(q Question, codes ...string) Answer {
	r.Helper()
	a, err := r.engine.Ask(r.Context(), Request{Question: q, Options: r.Options}, nil)
	fixture.Check(r, err)
	var got []string
	for _, note := range a.Summary().Notes {
		if !slices.Contains([]string{"run-all", "widened"}, note.Code) {
			got = append(got, note.Code)
		}
	}
	if !slices.Equal(got, codes) || a.Summary().Complete != (len(codes) == 0) {
		r.Errorf("%+v: got %+v, want the gaps %v", q, *a.Summary(), codes)
	}
	return a
}

func walkUp(name string, walk Walk) Calls { return Calls{Symbol: name, Direction: Callers, Walk: walk} }
func walkDown(name string) Calls          { return Calls{Symbol: name, Direction: Callees} }

func TestStaleClassesSpoilOnlyWhatTheyCanAlter(t *testing.T) {
	dir := fixture.Unpack(t, `
-- app/Db.java --
package app;
class Db { static void query() {} static void flush() {} static void drop() { flush(); } }
-- app/Step.java --
package app;
interface Step { void take(); static void run(Step step) { step.take(); } }
-- app/Page.java --
package app;
class Page { static void show() { Db.drop(); } }
`)
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View.Classes = []string{fixture.Javac(t, dir)}
	r.incompleteFor(Scan{})
	fixture.Write(t, dir, "app/Page.java", "package app;\nclass Page { static void show() { Step.run(() -> Db.query()); } }\n")

	const stale = "stale-classes"
	r.incompleteFor(Scan{}, stale)
	r.incompleteFor(walkUp("Db#query", Walk{Depth: 1}), stale) // a new call
	r.incompleteFor(walkUp("Db#drop", Walk{Depth: 1}), stale)  // one that is gone
	r.incompleteFor(walkUp("Db#flush", Walk{Depth: 1}))
	r.incompleteFor(walkUp("Db#flush", Walk{}), stale)
	r.incompleteFor(walkDown("Db#drop"))
	r.incompleteFor(walkDown("Page#show"), stale)
	r.incompleteFor(walkDown("Step#run"), stale) // a new lambda
	r.incompleteFor(Path{From: "Db#drop", To: "Db#query"})
	r.incompleteFor(Path{From: "Page#show", To: "Db#query"}, stale)
}
