package framework_test

import (
	"cmp"
	"fmt"
	"strings"

	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// wiringFacts returns the beans, the names outside Java, and what runs around methods.
func wiringFacts(s *graph.Snapshot) (lines []string) {
	model := s.Model()
	for _, id := range model.Names(framework.BeanPrefix) {
		lines = append(lines, "defines "+id)
		for _, given := range framework.WiringOfNodes(s, []graph.Node{graph.NameOnly(id)}).Injected {
			lines = append(lines, "injects "+id+" "+given)
		}
	}
	for _, id := range model.Names(framework.PropertyPrefix) {
		place, _ := model.PlaceOf(id)
		lines = append(lines, "property "+id+" "+placeText(place))
	}
	for _, b := range framework.Bindings(s) {
		target := strings.TrimSuffix(b.Type.Name()+"#"+b.Field, "#")
		if b.Method.Valid() {
			target = b.Method.ID()
		}
		lines = append(lines, fmt.Sprintf("names %s %q %s", placeText(b.Place), b.Place.Text, target))
	}
	for _, d := range model.Dangling() {
		lines = append(lines, "dangling "+placeText(d.Place)+" "+d.Message)
	}
	for _, call := range framework.Bypasses(s) {
		lines = append(lines, fmt.Sprintf("bypass %s %s %s", call.From.ID(), call.To.ID(), call.Skipped))
	}
	for t := range s.Types(graph.Project) {
		for m := range t.Methods() {
			if annotation := framework.MayCallBecause(m); annotation != "" && len(model.EntryPointsOf(m)) == 0 {
				lines = append(lines, "unmodelled "+m.ID()+" "+annotation)
			}
			for link := range model.Links(m.Node(), graph.ToCallees) {
				if link.Kind == framework.Filter || link.Kind == framework.Advice {
					lines = append(lines, fmt.Sprintf("around %s %s", m.ID(), link.To.ID()))
				}
			}
		}
	}
	return lines
}

func placeText(place graph.Place) string {
	switch {
	case place.Resource != "":
		return fmt.Sprintf("%s:%d", place.Resource, place.Line)
	case place.Method.Valid():
		return symbol.SimpleName(place.Method.Type.Name()) + "#" + place.Method.Name()
	}
	return symbol.SimpleName(place.Type.Name()) + "#" + cmp.Or(place.Field, "class")
}
