package query

import (
	"regexp"
	"slices"
	"sync"

	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/program"
)

// unverifiedCallers returns an edge for each place where code that did not
// compile seems to call a method of n's name.
func (s *session) unverifiedCallers(n graph.Node) (edges []graph.Edge) {
	uncompiled := s.state.Uncompiled()
	if len(uncompiled) == 0 {
		return nil
	}
	owner, name, _ := symbol.Split(n.ID())
	// Code that cannot see a method can call it only through one that it overrides.
	var compilation string
	if n.Method.Valid() && len(n.Method.Overridden()) == 0 {
		compilation = s.state.CompilationOf(n.Type().Root())
	}
	for _, u := range uncompiled {
		if u.Decl == nil || !s.state.Sees(u.File.Compilation, compilation) {
			continue
		}
		var offsets []int
		if name == symbol.Constructor {
			offsets = constructions(u, owner)
		} else {
			offsets = mentionedCalls(u, name)
		}
		for _, offset := range offsets {
			edge := graph.Edge{From: u.Node, To: n, Declared: n, Kind: graph.Unverified, Line: u.Outline.Line(offset)}
			if !slices.Contains(edges, edge) {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// mentionedCalls returns the offsets at which u uses a name as in a call.
func mentionedCalls(u program.Uncompiled, name string) (offsets []int) {
	for mention := range u.Outline.Mentions(u.Decl) {
		if mention.Call && mention.Name == name {
			offsets = append(offsets, mention.Offset)
		}
	}
	return offsets
}

var (
	referenceTo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*::\s*([\pL\pN_$]+)`) })
	thisCall    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bthis\s*\(`) })
)

// constructions returns the offsets at which u seems to call a constructor of
// owner. A constructor that does not call this calls super, written or not.
func constructions(u program.Uncompiled, owner string) []int {
	text, simple := u.Outline.Text, symbol.SimpleName(owner)
	offsets := slices.DeleteFunc(mentionedCalls(u, simple), func(offset int) bool {
		member := referenceTo().FindStringSubmatch(text[min(offset+len(simple), len(text)):])
		return member != nil && member[1] != "new"
	})
	if u.Decl.Name != symbol.Constructor || u.Decl.Kind == outline.Initializer {
		return offsets
	}
	chained := u.Decl.Binary
	if !thisCall().MatchString(text[u.Decl.Body.Start:u.Decl.Body.End]) {
		if chained = ""; u.Node.Method.Valid() {
			chained = u.Node.Type().Class().Super()
		}
	}
	if chained == owner {
		offsets = append(offsets, u.Decl.NameSpan.Start)
	}
	return offsets
}
