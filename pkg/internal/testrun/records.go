package testrun

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A record says what a test did when it last passed, by places in the archive's Keys.
type record struct {
	// Entered is the code that ran for it. RestsOn adds the work of others whose
	// results it may have used.
	Entered, RestsOn set
}

// keyOf names a method alike whichever compiler made it. Compilers number lambdas and
// anonymous classes as they like, so those of one file are not told apart.
func (h *typesOf) keyOf(class, name, descriptor string) string {
	switch {
	case strings.HasPrefix(name, "lambda$"):
		return topOf(class) + "#lambda$"
	case isNumbered(class) && !slices.ContainsFunc(h.graph.Named(class), isNumberedAlike):
		return topOf(class) + "#$" + name
	}
	return class + "#" + name + descriptor
}

// isNumberedAlike reports whether t is the body of an enum's constant, and no other
// anonymous class is made among the constants. All compilers then number them in order.
func isNumberedAlike(t graph.Type) bool {
	enum, ok := t.Home().Type(t.Class().Super())
	if !ok || !t.Is(segment.Enum) || !enum.Is(segment.Enum) || isNumbered(enum.Name()) {
		return false
	}
	for n := 1; ; n++ {
		other, ok := t.Home().Type(enum.Name() + "$" + strconv.Itoa(n))
		if !ok {
			return true
		}
		if method, _ := other.Class().EnclosingMethod(); !other.Is(segment.Enum|segment.Synthetic) && (method == "" || method == symbol.ClassInitializer || strings.HasPrefix(method, "lambda$")) {
			return false
		}
	}
}

// keyOfUse stands for any use of a class, which has it initialized.
func keyOfUse(class string) string {
	if isNumbered(class) {
		return topOf(class) + "#$"
	}
	return class
}

// keyOfFile stands for a kind of probe of any resource with that last name.
func keyOfFile(kind, name string) string { return kind + "/" + name }

func isNumbered(class string) bool {
	return slices.ContainsFunc(strings.Split(class, "$")[1:], func(part string) bool { return part != "" && part[0] >= '0' && part[0] <= '9' })
}

// A judge is an archive as [impact.Records], for one analysis.
type judge struct {
	*archive
	types *typesOf
	// outdated holds the tests that what has changed since the archive was made can affect.
	outdated map[Name]bool
	// forDrift says that the analysis is the one that finds those.
	forDrift bool

	asked bool
	// changed is the part of touched that selects a test by itself.
	touched, changed set
	// reflected has the holders and the reflectors of each [impact.Reflected].
	reflected [][2]set
	unseen    bool // something is touched that no record shows
}

// Records returns what earlier runs have left, or nil.
func (r *Runner) Records(ctx context.Context, state *program.Program) (impact.Records, error) {
	if state.Model.Prebuilt || state.Tree == nil {
		return nil, nil
	}
	a := r.shelf().load(state.Tree)
	if len(a.Records)+len(a.Failed) == 0 {
		return nil, nil
	}
	outdated, err := a.outdated(ctx, state)
	return &judge{archive: a, types: newTypesOf(state), outdated: outdated}, err
}

// outdated returns the tests whose records no longer hold: those that would be selected
// for the change from the archive's files to today's.
func (a *archive) outdated(ctx context.Context, state *program.Program) (map[Name]bool, error) {
	outdated := map[Name]bool{}
	all := a.Setting != settingOf(state)
	if change := a.changeUntil(state.Tree); !all && len(a.Records) > 0 && len(change.Files) > 0 {
		drift := impact.New(state)
		drift.UseRecords(&judge{archive: a, types: newTypesOf(state), forDrift: true})
		if err := drift.AddChange(ctx, change); err != nil {
			return nil, err
		}
		result, err := drift.Result(ctx)
		if err != nil {
			return nil, err
		}
		all = result.RunAll || len(result.Gaps) > 0
		for _, test := range result.Tests {
			outdated[nameOf(test.Test)] = true
		}
	}
	if all {
		for name := range a.Records {
			outdated[name] = true
		}
	}
	return outdated, nil
}

// Judge implements [impact.Records]. Where only others' work is touched, the graph
// may still show that the test cannot use it.
func (j *judge) Judge(test framework.Test, touched *impact.Touched) impact.Verdict {
	if !j.asked {
		j.asked = true
		j.translate(touched)
	}
	name := nameOf(test)
	r, recorded := j.Records[name]
	switch {
	case j.Failed[name] && !j.forDrift:
		return impact.Affected
	case !recorded || !isRecordable(test) || j.outdated[name]:
		return impact.Unrecorded
	case r.Entered.meets(j.changed):
		return impact.Affected
	case j.unseen || r.Entered.meets(j.touched) || r.RestsOn.meets(j.touched),
		slices.ContainsFunc(j.reflected, func(pair [2]set) bool { return r.RestsOn.meets(pair[0]) && r.RestsOn.meets(pair[1]) }):
		return impact.Unrecorded
	}
	return impact.Unaffected
}

// isRecordable leaves out the tests whose shared work a library keeps, as a container does.
func isRecordable(test framework.Test) bool {
	return !test.Context && test.Unknown == "" && !test.Suite && test.Name() != "*"
}

func (j *judge) translate(touched *impact.Touched) {
	keys := map[string]bool{}
	for _, file := range touched.Files {
		// One that no test has opened may reach them in another shape.
		key := keyOfFile(opened, path.Base(file))
		keys[key] = true
		j.unseen = j.unseen || !slices.Contains(j.Keys, key) || slices.Contains(j.Keys, keyOfFile(kept, path.Base(file)))
	}
	for m, changed := range touched.Methods {
		keys[j.keyOf(m)] = keys[j.keyOf(m)] || changed
	}
	for i, key := range j.Keys {
		if _, isTouched := keys[key]; isTouched {
			j.touched.add(i)
		}
		if keys[key] {
			j.changed.add(i)
		}
	}
	for _, r := range touched.Reflected {
		j.reflected = append(j.reflected, [2]set{j.placesOf(r.Holders), j.placesOf(r.Reflectors)})
	}
}

// keyOf returns "" for a method that no record shows.
func (j *judge) keyOf(m graph.Method) string {
	switch {
	case m.Type.Origin() != graph.Project || m.Is(segment.Native):
		j.unseen = true
		return ""
	// The build's compiler may have no such method.
	case m.Name() == symbol.ClassInitializer, m.Is(segment.Synthetic) && !strings.HasPrefix(m.Name(), "lambda$"):
		return keyOfUse(m.Type.Name())
	}
	return j.types.keyOf(m.Type.Name(), m.Name(), m.Descriptor())
}

func (j *judge) placesOf(methods []graph.Method) (places set) {
	keys := map[string]bool{}
	for _, m := range methods {
		keys[j.keyOf(m)] = true
	}
	for i, key := range j.Keys {
		if keys[key] {
			places.add(i)
		}
	}
	return places
}
