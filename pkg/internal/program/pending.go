package program

import (
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program/source"
	"jatlas/pkg/internal/project"
)

// Pending returns the gap that names the compilations which are yet to be compiled,
// if the program was made while a compile was under way.
func (p *Program) Pending() (project.Gap, bool) {
	for _, gap := range p.Model.Gaps {
		if gap.Code == project.ImportPending {
			return gap, true
		}
	}
	return project.Gap{}, false
}

// SettlesCallers reports whether the pending compilations can alter neither what a
// name was found to mean nor the walk to its callers. None may share a classpath with
// the code that the walk met. From outside a classpath, code is reached only through an
// entry point or a named node, such as a queue, so the walk may have passed neither.
func (b *Basis) SettlesCallers(name string, found Target) bool {
	p := b.program
	pending, ok := p.Pending()
	if !ok || b.all || !p.settlesName(name, found, pending.Compilations) {
		return false
	}
	for v := range b.seen {
		m := v.node.Method
		if v.as == asCallee && (!m.Valid() || m.Type.Origin() != graph.Project || len(p.Graph.Model().EntryPointsOf(m)) > 0) {
			return false
		}
	}
	for id, c := range p.compilations() {
		seen := func(other string) bool { return c.sees[other] }
		for met := range b.compilations {
			if p.Sees(id, met) && slices.ContainsFunc(pending.Compilations, seen) {
				return false
			}
		}
	}
	return true
}

// settlesName reports whether a name means a written type that no pending source can rival.
func (p *Program) settlesName(name string, found Target, pending []string) bool {
	readings, err := symbol.Parse(name)
	if err != nil || symbol.IsFrame(name) || len(found.Types) == 0 {
		return false
	}
	for _, t := range found.Types {
		if file, ok := p.FileOf(t); !ok || file.Generated {
			return false
		}
	}
	isPending := func(t source.Type) bool { return slices.Contains(pending, t.File.Compilation) }
	return !slices.ContainsFunc(readings, func(r symbol.Reading) bool {
		return r.File == "" && (r.Type == "" || slices.ContainsFunc(p.Sources.TypesNamed(r.SimpleName()), isPending))
	})
}
