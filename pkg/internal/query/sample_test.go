package query

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// A sample is a test's own model of a two-module project, from which both the
// files and the expected calls follow. Every method is an overload of work, so
// one question covers them all. Names have one length, so that a call can change
// in a file that keeps its size.
type sample struct {
	classes map[int]modelClass
	flag    bool    // core.Flag.ON, which the compiler inlines
	jars    [2]bool // vendor.Api.ON in each of two jars
	jar     int     // the one that the pom names
}

// A modelClass has one method for each of overloads, and each makes one call.
type modelClass struct {
	module, pkg int
	calls       [len(overloads)]modelCall
}

type modelCall struct{ class, overload int }

var (
	modelModules = [...]string{"core", "site"} // the second depends on the first
	overloads    = [...]struct{ param, argument string }{{"int", "100"}, {"long", "10L"}, {"char", "'c'"}}
)

const modelPackages = 3

// newSample starts with class 0, which is never moved or deleted, and so is
// always there to be called.
func newSample(random *rand.Rand) sample {
	p := sample{classes: map[int]modelClass{0: {}}, flag: true, jars: [2]bool{true, false}}
	for id := 1; id < 8; id++ {
		p.add(random, id)
	}
	return p
}

func (p sample) clone() sample {
	p.classes = maps.Clone(p.classes)
	return p
}

// pick returns a class that a module can see.
func (p sample) pick(random *rand.Rand, module int) int {
	visible := slices.DeleteFunc(slices.Sorted(maps.Keys(p.classes)), func(id int) bool { return p.classes[id].module > module })
	return visible[random.IntN(len(visible))]
}

func (p sample) add(random *rand.Rand, id int) {
	c := modelClass{module: random.IntN(len(modelModules)), pkg: random.IntN(modelPackages)}
	for i := range c.calls {
		c.calls[i] = modelCall{p.pick(random, c.module), random.IntN(len(overloads))}
	}
	p.classes[id] = c
}

// retarget changes one call.
func (p sample) retarget(random *rand.Rand) {
	id := p.pick(random, 1)
	c := p.classes[id]
	for c == p.classes[id] {
		c.calls[random.IntN(len(c.calls))] = modelCall{p.pick(random, c.module), random.IntN(len(overloads))}
	}
	p.classes[id] = c
}

// mend leads each call to a class that is gone or out of sight to class 0.
func (p sample) mend() {
	for id, c := range p.classes {
		for i, call := range c.calls {
			if callee, ok := p.classes[call.class]; !ok || callee.module > c.module {
				c.calls[i].class = 0
			}
		}
		p.classes[id] = c
	}
}

func (p sample) pkg(id int) string {
	return fmt.Sprintf("%s.p%d", modelModules[p.classes[id].module], p.classes[id].pkg)
}

func (p sample) name(id int) string { return fmt.Sprintf("%s.C%03d", p.pkg(id), id) }

func (p sample) file(id int) string {
	return modelModules[p.classes[id].module] + "/src/main/java/" + strings.ReplaceAll(p.name(id), ".", "/") + ".java"
}

// guard returns the constant that a method's call depends on, and its value.
func (p sample) guard(overload int) (string, bool) {
	return [...]string{"true", "core.Flag.ON", "vendor.Api.ON"}[overload], [...]bool{true, p.flag, p.jars[p.jar]}[overload]
}

// sources returns the Java files by path.
func (p sample) sources() map[string]string {
	files := map[string]string{
		"core/src/main/java/core/Flag.java": fmt.Sprintf("package core; public class Flag { public static final boolean ON = %-5v; }\n", p.flag),
	}
	for id, c := range p.classes {
		text := fmt.Sprintf("package %s;\npublic class C%03d {\n", p.pkg(id), id)
		for i, call := range c.calls {
			guard, _ := p.guard(i)
			text += fmt.Sprintf("  public static void work(%s x) { if (%s) %s.work(%s); }\n",
				overloads[i].param, guard, p.name(call.class), overloads[call.overload].argument)
		}
		files[p.file(id)] = text + "}\n"
	}
	return files
}

// calls returns the expected rows, sorted, as placedRows spells them.
func (p sample) calls() (rows []string) {
	for id, c := range p.classes {
		for i, call := range c.calls {
			if _, on := p.guard(i); on {
				rows = append(rows, fmt.Sprintf("%s#work(%s) > %s#work(%s) at %s:%d in %s", p.name(id), overloads[i].param,
					p.name(call.class), overloads[call.overload].param, p.file(id), 3+i, modelModules[c.module]))
			}
		}
	}
	slices.Sort(rows)
	return rows
}

func placedRows(calls []Call) (rows []string) {
	for _, c := range calls {
		rows = append(rows, fmt.Sprintf("%s > %s at %s in %s", c.Caller, c.Callee, c.Place(), c.Module))
	}
	slices.Sort(rows)
	return rows
}

// unitsChangedSince counts the packages and jars whose bytecode differs.
func (p sample) unitsChangedSince(old sample) int {
	changed := map[string]bool{}
	recompiled := p.flag != old.flag || p.jars[p.jar] != old.jars[old.jar]
	now, before := p.sources(), old.sources()
	for id := range p.classes {
		if recompiled || now[p.file(id)] != before[p.file(id)] {
			changed[p.pkg(id)] = true
		}
	}
	for id := range old.classes {
		if now[old.file(id)] == "" {
			changed[old.pkg(id)] = true
		}
	}
	if p.flag != old.flag {
		changed["core"] = true
	}
	if p.jars[p.jar] != old.jars[old.jar] {
		changed["vendor"] = true
	}
	return len(changed)
}
