package testrun

import (
	"context"
	"maps"
	"slices"

	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
)

// notRecorded is the code of a note that says why a run left no records.
const notRecorded = "not-recorded"

// maxRecordBytes bounds what each question about impact must read.
const maxRecordBytes = 128 << 20

// remember stores what a run has shown.
func (r *Runner) remember(ctx context.Context, t *tally, traces []*trace, ranAsIs func(path string) bool) error {
	state := t.order.State
	a := r.shelf().load(state.Tree)
	passing, owed := map[Name]bool{}, map[Name]bool{}
	count := map[Name]int{}
	for i, test := range t.order.Known {
		name, status := nameOf(test), t.statusOf(test)
		classFailed := t.statuses[Name{Class: name.Class}] == failed || t.statuses[Name{Class: test.Top.Name()}] == failed
		chosen := t.choice.Tests[i].Chosen || t.order.All
		if status == failed || classFailed || status == unheard && (a.Failed[name] || chosen && t.cutShort[test.Top.Name()]) {
			owed[name] = true
		}
		// Two tests of one name cannot be told apart.
		count[name]++
		passing[name] = count[name] == 1 && t.statuses[name] == passed && !owed[name] && isRecordable(test)
	}
	for name := range a.Failed { // Code that does not compile can hide a test.
		if count[name] == 0 && len(t.Gaps) > 0 {
			owed[name] = true
		}
	}
	a.Failed = owed
	if len(traces) > 0 && isSelfContained(state) {
		outdated, err := a.outdated(ctx, state)
		if err != nil {
			return err
		}
		maps.DeleteFunc(a.Records, func(name Name, _ record) bool {
			return outdated[name] || count[name] != 1 || t.statuses[name] != unheard
		})
		if len(a.Records) == 0 {
			a.Keys, a.Initializers = nil, map[string]set{}
		}
		for _, cause := range a.add(traces, passing, newPlaceFinder(state, ranAsIs)) {
			t.Notes = append(t.Notes, notice.Notef(notRecorded, "Some tests have no record, so the call graph alone selects them: %s.", t.clean(cause)))
		}
		if a.size() > maxRecordBytes {
			a.forgetPlaces()
		}
		if a.size() > maxRecordBytes {
			t.Notes = append(t.Notes, notice.Notef(notRecorded, "The records of so many tests and methods are too large to keep."))
			a.Records, a.Keys, a.Initializers = nil, nil, nil
		}
		if err := a.moveTo(state); err != nil {
			return err
		}
	}
	maps.DeleteFunc(a.Records, func(name Name, _ record) bool { return owed[name] })
	return r.shelf().save(a, state.Tree)
}

func (a *archive) size() int { return (2*len(a.Records) + len(a.Initializers)) * len(a.Keys) / 8 }

// forgetPlaces leaves records that know only whole methods, and are some times smaller.
func (a *archive) forgetPlaces() {
	var keys []string
	moves := map[int]int{}
	for i, key := range a.Keys {
		if !isKeyOfPlace(key) {
			moves[i], keys = len(keys), append(keys, key)
		}
	}
	move := func(old set) (moved set) {
		for n := range old.without(nil) {
			if to, stays := moves[n]; stays {
				moved.add(to)
			}
		}
		return moved
	}
	for name, r := range a.Records {
		a.Records[name] = record{move(r.Entered), move(r.RestsOn), true}
	}
	for class, work := range a.Initializers {
		a.Initializers[class] = move(work)
	}
	a.Keys = keys
}

// isSelfContained reports whether the project's tree has all its sources, so that an
// archive's files show every change to them.
func isSelfContained(state *program.Program) bool {
	for _, c := range state.Model.Compilations() {
		for _, root := range c.Roots {
			if !root.Generated && checkout.IsOutside(root.Dir) {
				return false
			}
		}
	}
	return true
}

// add makes the records of the passing tests, and returns why some traces are of no use.
// A test that ran in several JVMs has what it did in all.
func (a *archive) add(traces []*trace, passing map[Name]bool, finder *placeFinder) (causes []string) {
	numberOf := a.numbering()
	made, doubted := map[Name]record{}, map[string]bool{}
	for _, t := range traces {
		var escapes set
		for n, p := range t.probes {
			switch {
			case p.kind == kept:
				numberOf(keyOfFile(kept, p.member))
			case p.kind == escaped:
				escapes.add(n)
			case p.kind == entered && t.spoiled != "":
				doubted[topOf(p.class)] = true
			}
		}
		if t.spoiled != "" {
			causes = append(causes, t.spoiled)
			continue
		}
		for _, class := range t.overlapping() {
			doubted[topOf(class)], causes = true, append(causes, "tests run in parallel")
		}
		keys, paths := make([][]int, len(t.probes)), t.paths(finder.placesOf)
		translate := func(probes, into set) set {
			for n := range probes.without(nil) {
				if keys[n] == nil {
					for _, key := range finder.keysOf(t.probes[n], paths[n]) {
						keys[n] = append(keys[n], numberOf(key))
					}
				}
				for _, key := range keys[n] {
					into.add(key)
				}
			}
			return into
		}
		sharing := t.share(finder)
		for class, work := range sharing.ofInitializers {
			a.Initializers[keyOfUse(class)] = translate(work, a.Initializers[keyOfUse(class)])
		}
		for _, span := range t.spans {
			if !passing[span.name] {
				continue
			}
			r, restsOn := made[span.name], sharing.restsOn(span)
			made[span.name] = record{Entered: translate(span.withContainers(), r.Entered), RestsOn: translate(restsOn, r.RestsOn)}
			// One that hit nothing ran in code that the agent did not see.
			passing[span.name] = len(span.hit) > 0 && !restsOn.meets(escapes)
		}
	}
	for name, r := range made {
		if passing[name] && !doubted[topOf(name.Class)] {
			a.Records[name] = r
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(causes)))
}

// index returns the place of each key.
func (a *archive) index() map[string]int {
	numbers := map[string]int{}
	for i, key := range a.Keys {
		numbers[key] = i
	}
	return numbers
}

// numbering returns a function that gives the index of a key, which it adds if it is new.
func (a *archive) numbering() func(key string) int {
	numbers := a.index()
	return func(key string) int {
		if _, known := numbers[key]; !known {
			numbers[key], a.Keys = len(a.Keys), append(a.Keys, key)
		}
		return numbers[key]
	}
}
