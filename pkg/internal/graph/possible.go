package graph

import "slices"

// Possibles says what a walker does with the calls that could not be ruled out.
// Such a call is vague if nothing is known of its site but an arity or a JDK type.
type Possibles uint8

// The choices.
const (
	OmitPossible Possibles = iota // they are only noted in Gaps
	ListPossible                  // a walk visits them last and goes no further; the vague ones only at its starts
	WalkConfined                  // they are walked, and the vague ones are only noted
	WalkPossible                  // they are edges like any other
)

func (w *Walker) walksPossible() bool {
	return w.options.Wide || w.options.Possible >= WalkConfined
}

// givesPossible reports whether a site's possible calls are edges.
func (w *Walker) givesPossible(vague bool) bool {
	switch {
	case w.options.Wide || w.options.Possible == WalkPossible:
		return true
	case w.options.Possible == ListPossible:
		return !vague || !w.deep
	}
	return w.options.Possible == WalkConfined && !vague
}

func possibleLast(edges []Edge) []Edge {
	isPossible := func(e Edge) bool { return e.Kind == Possible }
	if !slices.ContainsFunc(edges, isPossible) {
		return edges
	}
	var possible []Edge
	for i := range edges {
		if edges[i].Kind == Possible {
			possible = append(possible, edges[i])
		}
	}
	return append(slices.DeleteFunc(edges, isPossible), possible...)
}
