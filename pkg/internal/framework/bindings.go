package framework

import (
	"slices"

	"jatlas/pkg/internal/graph"
)

// A Binding is a name outside Java that stands for a class or a member, so that
// whatever renames the one must edit the other.
type Binding struct {
	// Place has the name in Text, as it is written. It is spelled another way if it is a
	// property: "max-items" for maxItems or setMaxItems.
	Place graph.Place
	// Type is the class that is named, or that declares Method or Field.
	Type   graph.Type
	Method graph.Method
	Field  string
}

// Bindings returns the names in settings, bean XML and annotations' strings.
func Bindings(s *graph.Snapshot) []Binding {
	return slices.Clone(applicationOf(s).properties().bindings)
}
