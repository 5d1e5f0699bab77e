package testrun

import (
	"slices"
	"strings"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/program"
	"jatlas/pkg/internal/program/source"
)

// A placeFinder finds the places of a trace's methods in their source.
type placeFinder struct {
	*typesOf
	state *program.Program
	// ranAsIs reports whether the build compiled a file as the checkout has it. A formatter may have moved its lines.
	ranAsIs func(path string) bool
	files   map[*source.File]map[graph.Method][]outline.Place
}

func newPlaceFinder(state *program.Program, ranAsIs func(path string) bool) *placeFinder {
	return &placeFinder{newTypesOf(state), state, ranAsIs, map[*source.File]map[graph.Method][]outline.Place{}}
}

// paths returns, by probe, the places that a test which hit it may have reached.
func (t *trace) paths(placesOf func(method probe) ([]outline.Place, bool)) map[int][]string {
	blocks := map[probe][]int{}
	for n, p := range t.probes {
		if p.isCode() {
			blocks[p.method()] = append(blocks[p.method()], n)
		}
	}
	paths := map[int][]string{}
	for method, probes := range blocks { // The first is that of its start.
		places, known := placesOf(method)
		if !known {
			paths[probes[0]] = []string{anyPlace}
		}
		shownBy := make([][]int, len(places))
		for i, place := range places {
			shownBy[i] = t.withLines(probes, place.First, place.Last)
			if len(shownBy[i]) == 0 && place.Before >= 0 {
				shownBy[i] = shownBy[place.Before]
			} else if len(shownBy[i]) == 0 {
				shownBy[i] = probes[:1]
			}
			for _, n := range shownBy[i] {
				paths[n] = append(paths[n], place.Path)
			}
		}
	}
	return paths
}

// withLines returns those of some probes that have a line from the first to the last.
func (t *trace) withLines(probes []int, first, last int) (found []int) {
	for _, n := range probes {
		if slices.ContainsFunc(t.lines[n], func(line int) bool { return first <= line && line <= last }) {
			found = append(found, n)
		}
	}
	return found
}

func (f *placeFinder) placesOf(method probe) (places []outline.Place, known bool) {
	name, descriptor, _ := strings.Cut(method.member, "(")
	types := f.graph.Named(method.class)
	if len(types) != 1 || f.keyOf(method.class, name, "("+descriptor) != method.class+"#"+method.member {
		return nil, false
	}
	for m := range types[0].MethodsNamed(name) {
		if file, ok := f.state.FileOf(m.Type); ok && m.Descriptor() == "("+descriptor {
			places, known = f.placesIn(file)[m]
		}
	}
	return places, known
}

func (f *placeFinder) placesIn(file *source.File) map[graph.Method][]outline.Place {
	if known, ok := f.files[file]; ok {
		return known
	}
	places := map[graph.Method][]outline.Place{}
	f.files[file] = places
	parsed, err := f.state.Sources.Outline(file)
	if err != nil || !file.IsJava() || !f.ranAsIs(file.Path) {
		return places
	}
	for decl, methods := range program.MethodsOf(parsed, f.state.ClassesOf(file)) {
		if found, ok := parsed.Places(decl); ok && len(methods) == 1 {
			places[methods[0]] = found
		}
	}
	return places
}
