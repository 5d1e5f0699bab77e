package refactor

import (
	"slices"

	"jatlas/pkg/internal/analysis/mention"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/program"
)

// reflectionIn finds the project's reflection that reaches what the change names in some
// files. No search for text sees a name that is put together at run time. Reflection that
// knows neither a class nor a name is left out, since it depends on none.
func (c *Change) reflectionIn(p *program.Program, files []string) (found []finding) {
	walker := p.Graph.Walker(graph.Options{Safe: true, Possible: graph.WalkConfined})
	isOwn := func(n graph.Node) bool { return n.Method.Valid() && n.Method.Type.Origin() == graph.Project }
	for _, name := range files {
		file, ok := p.Sources.File(name)
		if !ok {
			continue
		}
		for _, t := range p.ClassesOf(file) {
			for m := range t.Methods() {
				isMade := m.Name() == symbol.ClassInitializer && slices.Contains(c.words, symbol.SimpleName(t.Name()))
				if !isMade && !slices.Contains(c.words, wordOf(mention.OfMethod(m))) {
					continue
				}
				for edge := range walker.ReflectiveCallers(m, isOwn) {
					if edge.Kind == graph.Reflection || edge.Kind == graph.Possible {
						at := p.LocateSite(edge)
						found = append(found, finding{at, at.Place()})
					}
				}
			}
		}
	}
	return found
}

func (c *Change) doubtLostReflection(before, after []finding) {
	var places []string
	for _, f := range surplus(before, after, c.draft.pathAfter) {
		places = append(places, f.what)
	}
	if slices.Sort(places); len(places) > 0 {
		c.Gaps = append(c.Gaps, notice.Notef("unjudged-mention", "Reflection may no longer find what it finds now; check %s.", notice.Some(slices.Compact(places))))
	}
}
