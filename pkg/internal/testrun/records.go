package testrun

import (
	"context"
	"path"
	"slices"
	"strings"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// A record says what a test did when it last passed, by the indexes of the archive's Keys.
type record struct {
	// Entered is the code that ran for it. RestsOn adds the work of others whose
	// results it may have used.
	Entered, RestsOn set
	// Coarse says that it knows no places, only whole methods.
	Coarse bool
}

// A judge is an archive as [impact.Records], for one analysis.
type judge struct {
	*archive
	types *typesOf
	// outdated holds the tests that what has changed since the archive was made can affect.
	outdated map[Name]bool
	// forDrift says that the analysis is the one that finds those.
	forDrift bool

	numbers map[string]int // of the keys; nil until it is asked
	// changed and files are the parts of touched that select a test by themselves.
	touched, changed, files set
	// inPart has the methods of which only some places are touched.
	inPart set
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
	if j.numbers == nil {
		j.translate(touched)
	}
	name := nameOf(test)
	r, recorded := j.Records[name]
	switch {
	case j.Failed[name] && !j.forDrift, r.Entered.meets(j.files): // However old the record: the graph may not know of that read.
		return impact.Affected
	case !recorded || !isRecordable(test) || j.outdated[name]:
		return impact.Unrecorded
	case r.Entered.meets(j.changed):
		return impact.Affected
	case j.unseen || r.Entered.meets(j.touched) || r.RestsOn.meets(j.touched) || r.Coarse && (r.Entered.meets(j.inPart) || r.RestsOn.meets(j.inPart)),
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
	j.numbers = j.index()
	for _, file := range touched.Files {
		// One that no test has opened may reach them in another shape.
		_, isOpened := j.numbers[keyOfFile(opened, path.Base(file))]
		_, isKept := j.numbers[keyOfFile(kept, path.Base(file))]
		j.unseen = j.unseen || !isOpened || isKept
		j.note(&j.files, keyOfFile(opened, path.Base(file)))
	}
	isSourceKept := false
	for _, file := range touched.Sources {
		_, isKept := j.numbers[keyOfFile(kept, path.Base(file))]
		isSourceKept = isSourceKept || isKept || !isTraceable(path.Base(file))
		j.note(&j.files, keyOfFile(opened, path.Base(file)))
	}
	for m, changed := range touched.Methods {
		if changed {
			j.note(&j.changed, j.keyOf(m))
		} else {
			j.note(&j.touched, j.keyOf(m))
		}
	}
	for m, paths := range touched.Places {
		key := j.keyOf(m)
		j.note(&j.inPart, key)
		for _, path := range slices.Concat(paths, []string{anyPlace}) {
			j.note(&j.changed, keyOfPlace(key, path))
		}
	}
	j.touched.addAll(j.changed)
	j.touched.addAll(j.files)
	for _, r := range touched.Reflected {
		if r.OpensSources && !isSourceKept {
			continue
		}
		if work := j.Initializers[keyOfUse(r.Initialized)]; r.Initialized == "" || work.meets(j.touched) || work.meets(j.inPart) {
			j.reflected = append(j.reflected, [2]set{j.setOf(r.Holders), j.setOf(r.Reflectors)})
		}
	}
}

// note adds a key to a set, if any record has it.
func (j *judge) note(into *set, key string) {
	if n, known := j.numbers[key]; known {
		into.add(n)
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

func (j *judge) setOf(methods []graph.Method) (keys set) {
	for _, m := range methods {
		j.note(&keys, j.keyOf(m))
	}
	return keys
}
