package query

import (
	"cmp"
	"slices"
	"strings"

	"jatlas/pkg/internal/format"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// A Subtype is a type, a method or a lambda that extends or implements a described symbol.
type Subtype struct {
	// ID is, for a lambda, that of the method in which it is written.
	ID string `json:"id"`
	Location
	Lambda bool `json:"lambda"`
}

// A foundSubtype has what orders it.
type foundSubtype struct {
	Subtype
	in graph.Type
}

// setSubtypes orders them: main code, tests, libraries, and then the lambdas.
func (a *DescribeAnswer) setSubtypes(found []foundSubtype) {
	slices.SortStableFunc(found, func(x, y foundSubtype) int {
		return cmp.Or(falseFirst(x.Lambda, y.Lambda), cmp.Compare(x.in.Origin(), y.in.Origin()), falseFirst(isTest(x.in), isTest(y.in)))
	})
	seen := map[Subtype]bool{}
	for _, s := range found {
		key := s.Subtype
		if !s.Lambda {
			key.Location = Location{} // a type that several modules compile
		}
		if seen[key] {
			continue
		}
		seen[key], a.SubtypePlaces = true, append(a.SubtypePlaces, s.Subtype)
		if !s.Lambda {
			a.Subtypes = append(a.Subtypes, s.ID)
		}
	}
}

func (s *session) placeOfType(t graph.Type) Location {
	if t.Origin() != graph.Project {
		return Location{}
	}
	return s.state.LocateType(t)
}

func (s *session) placeOfMethod(m graph.Method) Location {
	if m.Type.Origin() != graph.Project {
		return Location{}
	}
	return s.state.Locate(m.Node())
}

// lambdasOf returns the project's lambdas and method references of the interfaces or of
// those below them. If method is not "", they must implement one of that name.
func (s *session) lambdasOf(interfaces []graph.Type, method string) (found []foundSubtype) {
	family, names := map[string]bool{}, map[string]bool{}
	for _, t := range graph.Family(interfaces) {
		if !t.Is(segment.Interface) {
			continue
		}
		family[t.Name()] = true
		for _, above := range t.Ancestors() {
			for m := range above.Methods() {
				if m.Is(segment.Abstract) && (method == "" || m.Name() == method) {
					names[m.Name()] = true
				}
			}
		}
	}
	methods := slices.Collect(sortedKeys(names))
	walker := s.state.Graph.Walker(graph.Options{})
	for t := range s.state.Graph.Types(graph.Project) {
		if !slices.ContainsFunc(methods, t.MayName) {
			continue
		}
		for m := range t.Methods() {
			for site := range m.Code().Sites() {
				if site.Op != segment.OpLambda || !names[site.Functional().Name] ||
					!slices.ContainsFunc(site.Functional().Interfaces, func(name string) bool { return family[name] }) {
					continue
				}
				// A serializable lambda is made a second time, in a method that stands for none.
				if holders := walker.NodesFor(m); len(holders) > 0 && m.Name() != "$deserializeLambda$" {
					found = append(found, foundSubtype{Subtype{ID: holders[0].ID(), Location: s.state.LineIn(t, site.Line), Lambda: true}, t})
				}
			}
		}
	}
	return found
}

// subtypeRows pages the subtypes and their places as one list.
type subtypeRows struct {
	places *[]Subtype
	ids    *[]string
}

func (r subtypeRows) len() int { return max(len(*r.places), len(*r.ids)) }

func (r subtypeRows) keep(from, to int) {
	*r.places = (*r.places)[min(from, len(*r.places)):min(to, len(*r.places))]
	*r.ids = (*r.ids)[min(from, len(*r.ids)):min(to, len(*r.ids))]
}

func (r subtypeRows) after(_, to int) []Remainder { return []Remainder{{"subtypes", r.len() - to}} }

func (a *DescribeAnswer) subtypeLines() (lines []string) {
	ids, files := []string{a.ID}, []string{a.File}
	for _, s := range a.SubtypePlaces {
		ids, files = append(ids, s.ID), append(files, s.File)
	}
	spell := format.NewAbbreviator(ids, files)
	spell.Place(a.File) // the heading has it
	_, member, _ := symbol.Split(a.ID)
	for _, s := range a.SubtypePlaces {
		name := spell.Name(s.ID, s.File)
		if s.Lambda {
			name = "a lambda in " + name
		} else if member != "" && s.File != "" {
			name, _, _ = strings.Cut(name, "#")
		}
		lines = append(lines, strings.TrimSpace(name+"  "+spell.Place(s.File, s.Line)))
	}
	return lines
}
