package graph

import (
	"iter"

	"jatlas/pkg/internal/index/segment"
)

// Lambdas is [Snapshot.Callsites] for the lambdas and method references whose functional
// method has that name.
func (s *Snapshot) Lambdas(name string) iter.Seq2[Method, segment.Site] {
	return func(yield func(Method, segment.Site) bool) {
		for _, u := range s.unitsNaming(name, Project) {
			for code, site := range u.Lambdas(name) {
				if holder := u.method(code); !holder.Type.hidden() && !yield(holder, site) {
					return
				}
			}
		}
	}
}
