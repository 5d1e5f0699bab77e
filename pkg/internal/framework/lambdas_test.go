package framework_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
	"jatlas/pkg/internal/graph"
)

func TestCallbacksThatAreLambdas(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/lambdas.txtar")
	fixture.Check(t, err)
	jars := frameworkJars(t)
	s := newLoader(t).snapshot(t, []string{fixture.Javac(t, fixture.Unpack(t, string(data)), "-proc:none", "-cp", joinPaths(jars...))}, jars)
	reach := func(from graph.Node, direction graph.Direction) (nodes []graph.Node) {
		fixture.Check(t, s.Walker(graph.Options{}).Walk(t.Context(), []graph.Node{from}, direction, 0, func(edge graph.Edge, _ int) bool {
			nodes = append(nodes, direction.Far(edge))
			return true
		}))
		return nodes
	}
	starts := map[string]graph.Node{}
	for _, class := range []string{"Api", "Pages", "Till", "Books", "Routed", "Sender"} {
		for m := range s.Named("app." + class)[0].Methods() {
			starts[m.Name()] = m.Node()
		}
	}
	var want, got []string
	for _, match := range regexp.MustCompile(`(?:void|String>?|Object) (\w+)\(.*// =>(.*)`).FindAllStringSubmatch(string(data), -1) {
		var reached []string
		for _, n := range reach(starts[match[1]], graph.ToCallees) {
			name, _, _ := strings.Cut(strings.TrimPrefix(n.ID(), "app.Store#"), "(")
			if !strings.HasPrefix(n.ID(), "app.Store#") && !strings.HasPrefix(name, framework.TablePrefix) || slices.Contains(reached, name) {
				continue
			}
			if reached = append(reached, name); !slices.Contains(reach(n, graph.ToCallers), starts[match[1]]) {
				t.Errorf("%s is not among the callers of %s", match[1], name)
			}
		}
		want, got = append(want, match[1]+": "+sortedWords(match[2])), append(got, match[1]+": "+sortedWords(strings.Join(reached, " ")))
	}
	if len(want) != strings.Count(string(data), "// =>") {
		t.Fatalf("only these marks were read: %v", want)
	}
	expectSame(t, want, got)
}
