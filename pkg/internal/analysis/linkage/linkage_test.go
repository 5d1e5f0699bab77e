package linkage

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
)

func check(t *testing.T, s *graph.Snapshot) []Finding {
	t.Helper()
	findings, err := Check(t.Context(), s)
	fixture.Check(t, err)
	return findings
}

func compare(t *testing.T, s *graph.Snapshot, old, next Version, bringsDependencies bool) *Upgrade {
	t.Helper()
	u, err := Compare(t.Context(), s, old, next, bringsDependencies)
	fixture.Check(t, err)
	return u
}

// rows spells the findings whose text has the given part.
func rows(findings []Finding, part string) (texts []string) {
	for _, f := range findings {
		text := fmt.Sprintf("%s > %s: %s @%s:%d", f.From, f.To, f.Change(), f.Type.Name(), f.Line)
		for _, edge := range f.Chain {
			text += " >" + edge.To.Method.Name()
		}
		if strings.Contains(text, part) {
			texts = append(texts, text)
		}
	}
	return texts
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryKindOfChange(t *testing.T) {
	t.Parallel()
	src, l := unpack(t, "kinds.txtar"), newLoader(t)
	old := fixture.Javac(t, src+"/old")
	next := fixture.Javac(t, src+"/new", "-sourcepath", src+"/extra", "-implicit:none")
	other := fixture.Javac(t, src+"/other", "-cp", old)
	app := fixture.Javac(t, src+"/app", "-cp", classpath(old, other))
	failures := failuresOnJVM(t, app, next, other)
	from, to := l.version(old), l.version(next)

	t.Run("upgrade", func(t *testing.T) {
		u := compare(t, l.snapshot(app, old, other), from, to, false)
		compareWithJVM(t, u.Breaks, failures)
		expect(t, rows(u.Breaks, "app.RemovedInLambda#"), "app.RemovedInLambda#run() > lib.Api#gone(): removed @app.RemovedInLambda:13")
		expect(t, rows(u.Breaks, "app.OtherResult"), "app.OtherResult#run() > lib.Api#returns(): now returns long, not int @app.OtherResult:15")
		expect(t, rows(u.Breaks, "app.HiddenClass"), "app.HiddenClass#run() > lib.Hidden: no longer public @app.HiddenClass:38")
		expect(t, rows(u.Breaks, "app.NewAbstractMethod"),
			"app.NewAbstractMethod$1 > lib.Grows#second(): now abstract, with no implementation in app.NewAbstractMethod$1 @app.NewAbstractMethod$1:0")
		expect(t, rows(u.Breaks, "app.ThroughOtherDispatch"), "other.Other$Made#work() > lib.Api#gone(): removed @app.ThroughOtherDispatch:60 >work >work")
		expect(t, rows(u.Deprecated, ""),
			"app.Deprecations#run() > lib.Api#old(): now deprecated @app.Deprecations:54",
			"app.Deprecations#run() > lib.Retired: now deprecated @app.Deprecations:54")
		expect(t, slices.DeleteFunc(u.Changed, func(id string) bool { return !strings.HasPrefix(id, "lib.Code#") && !strings.Contains(id, "hoisted") }),
			"lib.Code#constant()", "lib.Code#inner()", "lib.Code#keys(int)", "lib.Code#lambda()")
		expect(t, u.Needs, "extra.Extra")
	})
	t.Run("upgrade with its dependencies", func(t *testing.T) {
		u := compare(t, l.snapshot(app, old, other), from, to, true)
		compareWithJVM(t, u.Breaks, failuresOnJVM(t, app, next, other, fixture.Javac(t, src+"/extra")))
		expect(t, u.Needs, "extra.Extra")
	})
	t.Run("upgrade whichever version the classpath has", func(t *testing.T) {
		for _, libraries := range [][]string{{other, next}, {other}} {
			u := compare(t, l.snapshot(app, libraries...), from, to, false)
			if compareWithJVM(t, u.Breaks, failures); len(u.Replaced) != len(libraries)-1 || !u.Used {
				t.Errorf("replaced %d of %v; used: %t", len(u.Replaced), libraries, u.Used)
			}
		}
		u := compare(t, l.snapshot(app, old, other), from, from, false)
		expect(t, slices.Concat(rows(u.Breaks, ""), rows(u.Deprecated, ""), u.Changed))
	})
	t.Run("check", func(t *testing.T) {
		expect(t, rows(check(t, l.snapshot(app, old, other)), ""))
		compareWithJVM(t, check(t, l.snapshot(app, next, other)), failures)
		expect(t, rows(check(t, graph.New(l.roots([]string{app})[:1], nil)), ""))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := Check(ended, l.snapshot(app)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("check what ECJ compiled", func(t *testing.T) {
		app := fixture.ECJ(t, src+"/app", "-cp", classpath(old, other))
		compareWithJVM(t, check(t, l.snapshot(app, next, other)), failuresOnJVM(t, app, next, other))
	})
	t.Run("check each module on its own classpath", func(t *testing.T) {
		const appRoot, otherRoot, oldRoot, nextRoot = 0, 1, 2, 3
		roots := l.roots([]string{app, other}, old, next)
		roots[appRoot].Module, roots[otherRoot].Module = "app", "other"
		findings := check(t, graph.New(roots, []graph.Order{
			{Module: "other", Roots: []int{otherRoot, oldRoot}}, {Module: "app", Roots: []int{appRoot, otherRoot, nextRoot}},
		}))
		expect(t, rows(findings, "#forOther("), "other.Other#direct() > lib.Api#forOther(): removed @other.Other:4 >direct")
		expect(t, rows(findings, "forOtherUnreached"))
		if slices.ContainsFunc(findings, func(f Finding) bool { return f.Module != "app" }) {
			t.Error("a finding is not the module app's")
		}
	})
}

func TestLostSupertypes(t *testing.T) {
	t.Parallel()
	src, l := unpack(t, "supertypes.txtar"), newLoader(t)
	old, next := fixture.Javac(t, src+"/old"), fixture.Javac(t, src+"/new")
	other := fixture.Javac(t, src+"/other", "-cp", old)
	app := fixture.Javac(t, src+"/app", "-cp", classpath(old, other))
	failures := failuresOnJVM(t, app, next, other)
	u := compare(t, l.snapshot(app, old, other), l.version(old), l.version(next), false)
	if compareWithJVM(t, u.Breaks, failures); len(failures) != 11 {
		t.Errorf("the JVM refuses %v", failures)
	}
	expect(t, rows(u.Breaks, "app.AsInterface"), "app.AsInterface#run() > lib.Car: no longer a lib.Named @app.AsInterface:3")
	expect(t, rows(check(t, l.snapshot(app, old, other)), ""))
}

func TestGuavaUpgradeEqualsAJVM(t *testing.T) {
	t.Parallel()
	old, next := fixture.Artifact(t, "com.google.guava:guava:19.0"), fixture.Artifact(t, "com.google.guava:guava:33.5.0-jre")
	needed := fixture.Artifact(t, "com.google.guava:failureaccess:1.0.3")
	app, l := fixture.Javac(t, unpack(t, "guava.txtar"), "-cp", old), newLoader(t)
	from, to := l.version(old), l.version(next)
	failures := failuresOnJVM(t, app, next, needed)

	u := compare(t, l.snapshot(app, old, needed), from, to, false)
	compareWithJVM(t, u.Breaks, failures)
	if len(failures) < 8 || len(rows(u.Deprecated, "Hashing#md5()")) != 1 || len(u.Changed) == 0 {
		t.Errorf("%d failures, %d changed methods, deprecated: %q", len(failures), len(u.Changed), rows(u.Deprecated, ""))
	}

	// Maven would bring failureaccess, which the old version did not need.
	u = compare(t, l.snapshot(app, old), from, to, true)
	compareWithJVM(t, u.Breaks, failures)
	expect(t, u.Needs, "com.google.common.util.concurrent.internal.InternalFutureFailureAccess")
}

func TestShop(t *testing.T) {
	t.Parallel()
	shop, l := fixture.Shop(t), newLoader(t)
	own := slices.Concat(shop.Classes, shop.TestClasses)
	expect(t, rows(check(t, graph.New(l.roots(own, shop.Classpath...), nil)), ""))

	// Spring logs through this jar, which the shop's code never names.
	without := slices.DeleteFunc(slices.Clone(shop.Classpath), func(jar string) bool { return strings.HasPrefix(filepath.Base(jar), "spring-jcl-") })
	if findings := check(t, graph.New(l.roots(own, without...), nil)); len(rows(findings, "> org.apache.commons.logging.LogFactory:")) == 0 {
		t.Errorf("without spring-jcl: %q", rows(findings, ""))
	}
}
