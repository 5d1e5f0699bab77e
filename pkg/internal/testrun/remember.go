package testrun

import (
	"context"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/project/checkout"
)

// notRecorded is the code of a note that says why a run left no records.
const notRecorded = "not-recorded"

// maxRecordBytes bounds what each question about impact must read.
const maxRecordBytes = 128 << 20

// remember stores what a run has shown.
func (r *Runner) remember(ctx context.Context, t *tally, traces []*trace) error {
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
			a.Keys = nil
		}
		for _, cause := range a.add(traces, passing, newTypesOf(state)) {
			t.Notes = append(t.Notes, notice.Notef(notRecorded, "Some tests have no record, so the call graph alone selects them: %s.", t.clean(cause)))
		}
		if len(a.Records)*len(a.Keys)/4 > maxRecordBytes {
			t.Notes = append(t.Notes, notice.Notef(notRecorded, "The records of so many tests and methods are too large to keep."))
			a.Records, a.Keys = nil, nil
		}
		if err := a.moveTo(state); err != nil {
			return err
		}
	}
	maps.DeleteFunc(a.Records, func(name Name, _ record) bool { return owed[name] })
	return r.shelf().save(a, state.Tree)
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
func (a *archive) add(traces []*trace, passing map[Name]bool, h *typesOf) (causes []string) {
	places := map[string]int{}
	for i, key := range a.Keys {
		places[key] = i
	}
	place := func(key string) int {
		if _, known := places[key]; !known {
			places[key], a.Keys = len(a.Keys), append(a.Keys, key)
		}
		return places[key]
	}
	made, doubted := map[Name]record{}, map[string]bool{}
	for _, t := range traces {
		for _, p := range t.probes {
			if p.kind == kept {
				place(keyOfFile(kept, p.member))
			}
		}
		if t.spoiled != "" {
			causes = append(causes, t.spoiled)
			for _, p := range t.probes {
				doubted[p.class] = doubted[p.class] || p.kind == entered
			}
			continue
		}
		keys := make([][]int, len(t.probes))
		translate := func(probes set, into *set) {
			for n := range probes.without(nil) {
				if p := t.probes[n]; p.kind == opened || p.kind == kept {
					keys[n] = []int{place(keyOfFile(opened, p.member))}
				} else if keys[n] == nil {
					for _, class := range h.ancestors(p.class) {
						keys[n] = append(keys[n], place(keyOfUse(class)))
					}
					if name, descriptor, ok := strings.Cut(p.member, "("); ok && p.kind == entered {
						keys[n] = append(keys[n], place(h.keyOf(p.class, name, "("+descriptor)))
					}
				}
				for _, key := range keys[n] {
					into.add(key)
				}
			}
		}
		var escapes set
		for n, p := range t.probes {
			if p.kind == escaped {
				escapes.add(n)
			}
		}
		sharing := t.share(h)
		for _, span := range t.spans {
			if !passing[span.name] {
				continue
			}
			r, restsOn := made[span.name], sharing.restsOn(span)
			translate(span.withContainers(), &r.Entered)
			translate(restsOn, &r.RestsOn)
			// One that hit nothing ran in code that the agent did not see.
			made[span.name], passing[span.name] = r, len(span.hit) > 0 && !restsOn.meets(escapes)
		}
	}
	for name, r := range made {
		if passing[name] && !doubted[name.Class] {
			a.Records[name] = r
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(causes)))
}

// typesOf is the hierarchy of a graph.
type typesOf struct {
	graph *graph.Snapshot
	known map[string][]string
}

func newTypesOf(state *program.Program) *typesOf { return &typesOf{state.Graph, map[string][]string{}} }

func (h *typesOf) ancestors(class string) []string {
	if h.known[class] == nil {
		h.known[class] = []string{class}
		for _, t := range h.graph.Named(class) {
			for _, ancestor := range t.Ancestors() {
				if ancestor.Origin() == graph.Project && ancestor != t {
					h.known[class] = append(h.known[class], ancestor.Name())
				}
			}
		}
	}
	return h.known[class]
}

func (h *typesOf) isAmbient(class string) bool {
	return slices.ContainsFunc(h.graph.Named(class), func(t graph.Type) bool { return t.Root().Test || t.Extends("java.lang.Enum") })
}
