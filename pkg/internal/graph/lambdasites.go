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
				if made.Name == name && !yield(made.holder, made.site) {
					return
				}
			}
		}
	}
}

type madeLambda struct {
	siteIn
	segment.Functional
}

// lambdasMadeBy returns the lambdas and method references in a class's code.
func lambdasMadeBy(t Type) (all []madeLambda) {
	for holder := range t.Methods() {
		for site := range holder.Code().Sites() {
			if site.Op == segment.OpLambda {
				all = append(all, madeLambda{siteIn{holder, site}, site.Functional()})
			}
		}
	}
	return all
}
