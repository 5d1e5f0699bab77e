package graph

import (
	"iter"

	"jatlas/pkg/internal/index/segment"
)

// Lambdas is [Snapshot.Callsites] for the lambdas and method references whose functional
// method has that name.
func (s *Snapshot) Lambdas(name string) iter.Seq2[Method, segment.Site] {
	return func(yield func(Method, segment.Site) bool) {
		for _, t := range s.bearing(segment.TagLambda, name) {
			for _, made := range lambdasMadeBy(t) {
				if made.name == segment.Hash(name) && !yield(made.holder, made.site) {
					return
				}
			}
		}
	}
}

// A madeLambda has the hashes of what it implements, since the names would keep their part in memory.
type madeLambda struct {
	siteIn
	name       uint64
	interfaces []uint64
}

// lambdasMadeBy returns the lambdas and method references in a class's code.
func lambdasMadeBy(t Type) (all []madeLambda) {
	for holder := range t.Methods() {
		if !holder.Is(segment.MakesLambdas) {
			continue
		}
		for site := range holder.Code().Sites() {
			if site.Op == segment.OpLambda {
				functional := site.Functional()
				made := madeLambda{siteIn: siteIn{holder, site}, name: segment.Hash(functional.Name)}
				for _, name := range functional.Interfaces {
					made.interfaces = append(made.interfaces, segment.Hash(name))
				}
				all = append(all, made)
			}
		}
	}
	return all
}
