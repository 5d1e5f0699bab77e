package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

// Each of the classes looks up a method by a name and a class that it is handed. Only those of
// the first and the last are A's.
func TestDistantReflectionIsCountedAndNeverLost(t *testing.T) {
	const classes = 600
	var source strings.Builder
	source.WriteString("class A { public A() {} public void run() {} private void hidden() {} }\nclass Other { public void run() {} }\n")
	for i := range classes {
		class := "Other"
		if i == 0 || i == classes-1 {
			class = "A"
		}
		fmt.Fprintf(&source, `class R%03d {
			static void find(Class<?> c, String name) throws Exception { c.getMethod(name); }
			static void start() throws Exception { find(%s.class, "run"); } }`+"\n", i, class)
	}
	dir := t.TempDir()
	fixture.Write(t, dir, "A.java", source.String())
	r := newReader(t, dir, fixture.JDK(t, "17"))
	r.View = View{Classes: []string{fixture.Javac(t, dir)}}
	rows := func(a *CallsAnswer) (all []string) {
		for _, call := range a.Calls {
			all = append(all, call.Caller[:len("R000")]+" "+call.Kind)
		}
		return all
	}

	wide := Calls{"A#run", Callers, Walk{Depth: 1, Wide: true}}
	hurried := &expiring{Context: t.Context()}
	hurried.polls.Store(classes / 10)
	read(r, Scan{})
	if _, err := r.engine.Ask(hurried, Request{Question: wide, Options: r.Options}, nil); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("following all reflection ended with %v", err)
	}
	if got := rows(read(r, wide)); !slices.Equal(got, []string{"R000 reflection", "R599 reflection"}) {
		t.Errorf("with all reflection followed, the callers are %v", got)
	}

	const near = 96
	callers := Calls{"A#run", Callers, Walk{Depth: 1}}
	first := read(r, callers)
	if !slices.Equal(rows(first), []string{"R000 reflection"}) || first.Omitted != classes-near || first.Total != 1+first.Omitted {
		t.Errorf("the callers are %v with %+v", rows(first), first.Outcome)
	}
	if deep := read(r, Calls{"A#run", Callers, Walk{}}); !first.Complete || deep.Complete || !noted(deep.Outcome, "distant-reflection") {
		t.Errorf("one level has %+v, and all have %+v", first.Outcome, deep.Outcome)
	}
	if a := read(r, Calls{"A#hidden", Callers, Walk{Depth: 1}}); a.Total != 0 {
		t.Errorf("getMethod finds a private method: %+v", a.Outcome)
	}
	r.Limit = 10
	if a := read(r, callers); len(a.Calls) != 10 || a.Total != first.Total {
		t.Errorf("a page has %v with %+v", rows(a), a.Outcome)
	}
	r.Limit, r.Offset = 0, 1
	if got := rows(read(r, callers)); len(got) != first.Omitted || got[0] != "R096 possible" || got[len(got)-1] != "R599 possible" {
		t.Errorf("the rest are %v", got)
	}
}
