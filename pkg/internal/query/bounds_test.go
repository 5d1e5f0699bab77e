package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestNoFileFromOutsideIsGivenOut(t *testing.T) {
	r := newZoo(t)
	root := r.engine.workspace.Root()
	outside := fixture.Unpack(t, `
-- key --
hunter2
-- Private.java --
class Private { String password = "hunter2"; }
-- shared/settings.xml --
<password>hunter2</password>
-- shared/Linked.java --
package shared; class Linked {}
`)
	fixture.Write(t, root, "own.xml", "<own/>")
	fixture.Write(t, root, ".env", "hunter2")
	for link, target := range map[string]string{
		"Key.java": filepath.Join(outside, "key"), "key.xml": filepath.Join(outside, "key"), "Env.java": ".env",
		"shared": filepath.Join(outside, "shared"), "Own.java": "own.xml",
	} {
		fixture.Check(t, os.Symlink(target, filepath.Join(root, link)))
	}

	r.View.Classes = append(r.View.Classes, fixture.Javac(t, filepath.Join(outside, "shared")))
	r.shows(read(r, Source{Type: "Linked"}).Code, "class Linked")
	for _, q := range []Question{
		Source{Type: "Key.java"}, Source{Type: "Env.java:1"}, File{Path: "Key.java"}, Source{Type: "Own.java"},
	} {
		r.refuses(q, "foreign-file")
	}

	for _, name := range []string{"own.xml", "key.xml", "shared/settings.xml"} {
		r.refuses(File{Path: name}, "unknown-file")
	}

	private := filepath.Join(outside, "Private.java")
	relative, err := filepath.Rel(root, private)
	fixture.Check(t, err)
	for _, name := range []string{private, relative, "shared/../Private.java"} {
		r.refuses(File{Path: name}, "unknown-file")
		for _, q := range []Question{Source{Type: name}, Describe{Symbol: name + ":1"}, callersOf(name + ":1")} {
			r.refuses(q, "unknown-name")
		}
	}

	key := filepath.Join(outside, "key")
	for _, q := range []Question{Check{Baseline: key}, Check{Baseline: key, UpdateBaseline: true}, Upgrade{Old: key, New: key}} {
		if _, err := r.engine.Ask(t.Context(), Request{Question: q, Options: r.Options}, nil); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v gave %v", q, err)
		}
	}
	r.shows(contentOf(t, key), "hunter2")
}

// expiring is a context whose time runs out when it has been polled so often.
type expiring struct {
	context.Context
	polls atomic.Int64
}

func (c *expiring) Err() error {
	if c.polls.Add(-1) < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestAnEnormousWalkKeepsToItsLimitAndItsTimeout(t *testing.T) {
	// Each step calls every step, so there are steps² calls, and more paths than atoms.
	const steps = 460
	var source strings.Builder
	source.WriteString("interface Step { void run(Step next); }\nclass Knot { void start(Step s) { s.run(s); } }\n")
	for i := range steps {
		fmt.Fprintf(&source, "class S%d implements Step { public void run(Step s) { s.run(s); } }\n", i)
	}
	dir := t.TempDir()
	fixture.Write(t, dir, "Knot.java", source.String())
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View, r.Limit = View{Classes: []string{fixture.Javac(t, dir)}}, 10

	if a := read(r, Calls{"Knot#start", Callees, Walk{Depth: 1}}); len(a.Calls) != 10 || a.Total != steps || noted(a.Outcome, "count-capped") {
		t.Errorf("one level has %d calls and %+v", len(a.Calls), a.Outcome)
	}
	callees := Calls{"Knot#start", Callees, Walk{}}
	if a := read(r, callees); len(a.Calls) != 10 || a.Omitted != 200_000 || !noted(a.Outcome, "count-capped") {
		t.Errorf("all levels have %d calls and %+v", len(a.Calls), a.Outcome)
	}
	path := Path{"Knot#start", "S7#run", Walk{}}
	if a := read(r, path); len(a.Paths) != 10 || len(a.Paths[0]) != 1 || !noted(a.Outcome, "more-paths") {
		t.Errorf("there are %d paths and %+v", len(a.Paths), a.Outcome)
	}

	// A walk polls at each method, so it meets this deadline well before its end.
	hurried := func(q Question) error {
		ctx := &expiring{Context: t.Context()}
		ctx.polls.Store(steps / 10)
		_, err := r.engine.Ask(ctx, Request{Question: q, Options: Options{View: r.View}}, nil)
		return err
	}
	fixture.Check(t, hurried(Calls{"Knot#start", Callees, Walk{Depth: 1}}))
	related := Related{MethodFilter{Type: "Knot"}, Callees}
	for _, q := range []Question{callees, Calls{"S7#run", Callers, Walk{}}, path, related, Impact{Symbols: []string{"S7#run"}}} {
		if err := hurried(q); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%+v ended with %v", q, err)
		}
	}
}
