package framework

import (
	"slices"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// fragmentsOf returns the classes that implement part of a Spring Data repository by hand.
func (p *project) fragmentsOf(repository graph.Type) (classes []graph.Type) {
	for _, super := range onlyOwn(repository.Ancestors()) {
		classes = append(classes, keep(p.ownTypes(super.Name()+"Impl"), concrete)...)
	}
	return classes
}

// fragments links a repository's method to the fragment's that its proxy runs, where the
// two share only a signature, so that no dispatch joins them.
func (d *description) fragments() {
	for _, repository := range d.repositories() {
		for _, fragment := range d.fragmentsOf(repository) {
			for _, m := range members(repository) {
				running, ok := fragment.Declared(m.Name(), m.Descriptor())
				if ok && m.Is(segment.Abstract) && !slices.Contains(fragment.Ancestors(), m.Type) {
					for _, from := range appendNew([]graph.Node{m.Node()}, d.model.Member(repository, m)) {
						d.model.AddLink(graph.Link{From: from, To: running.Node(), Kind: graph.Dispatch, Place: graph.Place{Method: m}})
					}
				}
			}
		}
	}
}
