package query

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

// with adds Java files, given by module and path, until the running test ends.
func (e *editor) with(files map[string]string) {
	t := e.T
	for name, text := range files {
		module, path, _ := strings.Cut(name, "/")
		name = module + "/src/main/java/" + path
		fixture.Write(t, e.dir, name, text)
		t.Cleanup(func() { fixture.Check(t, os.RemoveAll(filepath.Join(e.dir, name))) })
	}
}

func (e *editor) checkBrokenCode() {
	files := map[string]string{}
	for name, text := range map[string]string{
		"Goal":      "class Goal { Goal() {} Goal(int size) {} static int hit() { return 1; } static int calm() { return hit(); } }",
		"Method":    "class Method { void bad() { Goal.hit(); nothing(); } void good() { Goal.hit(); } void miss() { int hit = nothing; } }",
		"Supertype": "class Supertype extends Nothing { void run() { Goal.hit(); } }",
		"Syntax":    "class Syntax { void run() { Goal.hit(); int x = ; } }",
		"Unclosed":  "class Unclosed { void run() { if (true) { Goal.hit(); }",
		"Field":     "class Field { int x = Goal.hit() + nothing; }",
		"Static":    "class Static { static int x = Goal.hit() + nothing; }",
		"Lambda":    "class Lambda { void run() { Runnable r = () -> { Goal.hit(); nothing(); }; r.run(); } }",
		"Handle":    "class Handle { void run() { Runnable r = Goal::hit; nothing(); } }",
		"Anonymous": "class Anonymous { Object make() { return new Nothing() { void run() { Goal.hit(); } }; } }",
		"Signature": "class Signature { void run(Nothing n) { Goal.hit(); } }",
		"Import":    "import no.Such; class Import { void run() { Goal.hit(); } }",
		"Maker":     "class Maker { void run() { new Goal(nothing); } }",
		"Heir":      "class Heir extends Goal { Heir() { super(1); nothing(); } }",
	} {
		files["core/bad/"+name+".java"] = "package bad;\n" + text + "\n"
	}
	// While only a method's body is broken, a walk that avoids it is whole.
	e.with(map[string]string{"core/bad/Goal.java": files["core/bad/Goal.java"], "core/bad/Method.java": files["core/bad/Method.java"]})
	for name, complete := range map[string]bool{"bad.Method#good": true, "bad.Method#bad": false} {
		if a := read(e.reader, Calls{Symbol: name, Direction: Callees}); a.Complete != complete {
			e.Errorf("the callees of %s: %+v", name, a.Outcome)
		}
	}
	e.with(files)

	a := read(e.reader, Calls{Symbol: "bad.Goal#hit", Direction: Callers, Walk: Walk{Depth: 1}})
	kinds := map[string]string{}
	for _, c := range a.Calls {
		kinds[c.Caller] += c.Kind
		if owner, _, _ := strings.Cut(strings.TrimPrefix(c.Caller, "bad."), "#"); c.Line != 2 || !strings.HasSuffix(c.File, "/"+owner+".java") {
			e.Errorf("misplaced: %+v", c)
		}
	}
	// ECJ may or may not leave a method intact beside a bad import.
	if kinds["bad.Import#run()"] != "" {
		kinds["bad.Import#run()"] = "listed"
	}
	want := map[string]string{"bad.Goal#calm()": "direct", "bad.Method#good()": "direct", "bad.Import#run()": "listed"}
	for _, caller := range []string{
		"Method#bad()", "Supertype#run()", "Syntax#run()", "Unclosed#run()", "Field#<init>()", "Static#<clinit>()",
		"Lambda#run()", "Handle#run()", "Anonymous#make()", "Signature#run(Nothing)",
	} {
		want["bad."+caller] = "unverified"
	}
	if diff := cmp.Diff(want, kinds); diff != "" || a.Complete || !noted(a.Outcome, "compile-errors") {
		e.Errorf("%+v, with callers (-want +got):\n%s", a.Outcome, diff)
	}
	for caller := range kinds {
		if b := read(e.reader, Calls{Symbol: caller, Direction: Callees}); b.Complete && kinds[caller] == "unverified" {
			e.Errorf("the callees of %s: %+v", caller, b.Outcome)
		}
	}

	made := read(e.reader, Calls{Symbol: "bad.Goal#<init>(int)", Direction: Callers, Walk: Walk{Depth: 1}})
	if diff := cmp.Diff([]string{"1 Heir#<init>() > Goal#<init>(int) unverified", "1 Maker#run() > Goal#<init>(int) unverified"}, briefRows(made.Calls)); diff != "" {
		e.Errorf("the constructor's callers (-want +got):\n%s", diff)
	}
	e.fails(Calls{Symbol: "bad.Goal#gone", Direction: Callers}, "unknown-name", ExitCannotAnswer)
}

func (e *editor) checkTwins() {
	files := map[string]string{}
	for _, module := range modelModules {
		files[module+"/twin/Twin.java"] = fmt.Sprintf("package twin; public class Twin { public static void same() { %s(); } static void %[1]s() {} }", module)
		files[module+"/"+module+"/User.java"] = "package " + module + "; class User { void use() { twin.Twin.same(); } }"
	}
	e.with(files)
	for _, module := range modelModules {
		want := []string{"1 User#use() > Twin#same() direct", "2 Twin#same() > Twin#" + module + "() direct"}
		down := read(e.reader, Calls{Symbol: module + ".User#use", Direction: Callees}).Calls
		up := read(e.reader, Calls{Symbol: module + "/src/main/java/twin/Twin.java:1", Direction: Callers}).Calls
		elsewhere := func(c Call) bool { return c.Module != module || !strings.HasPrefix(c.File, module+"/") }
		if !slices.Equal(briefRows(down), want) || len(up) == 0 || slices.ContainsFunc(slices.Concat(down, up), elsewhere) {
			e.Errorf("in %s, callees are %+v and callers %+v", module, down, up)
		}
	}
	both := read(e.reader, Calls{Symbol: "Twin#same", Direction: Callers})
	if len(both.Calls) != 2 || !slices.Equal(both.Targets, []string{"twin.Twin#same()"}) {
		e.Errorf("got %+v", both)
	}
}
