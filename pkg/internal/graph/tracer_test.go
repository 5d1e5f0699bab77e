package graph_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/graph"
)

func TestTracer(t *testing.T) {
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "values.txtar"))
	fixture.Check(t, err)
	dir := compileCases(t, map[string]*txtar.Archive{"values": archive})
	fixture.Java(t, filepath.Join(dir, "values", "javac"), "-cp", "app", "app.Main")
	for _, compiler := range compilers {
		snapshot := snapshotOf(t, filepath.Join(dir, "values", compiler, "app"))
		tracer, probes := snapshot.Tracer(), 0
		tracer.Fill = func(slot graph.Slot) (graph.Values, bool) {
			for _, a := range slot.Annotations() {
				return graph.Values{{Kind: graph.ValueString, Text: "<" + a.Elements["value"].Text + ">"}}, true
			}
			return nil, false
		}
		for holder, site := range snapshot.Callsites("is") {
			probes++
			call := tracer.At(holder, site)
			if got, want := spell(call.Argument(1)), call.Argument(0)[0].Text; got != want {
				t.Errorf("%s, line %d: got %q, want %q", compiler, site.Line, got, want)
			}
		}
		if probes < 20 {
			t.Errorf("%s: only %d calls of is", compiler, probes)
		}
	}
}

func spell(values graph.Values) string {
	var texts []string
	for _, v := range values {
		switch {
		case v.Open():
			texts = append(texts, "?")
		case v.Kind == graph.ValueNew:
			texts = append(texts, "new "+v.Text)
		default:
			texts = append(texts, strings.ReplaceAll(v.Text, graph.Hole, "?"))
		}
	}
	slices.Sort(texts)
	return strings.Join(slices.Compact(texts), "|")
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"get", "get", true}, {"get", "getName", false}, {"get?", "getName", true}, {"get?", "get", true}, {"?", "", true},
		{"a?b?c", "axbxc", true}, {"a?b?c", "acb", false}, {"ab?b", "ab", false},
	} {
		if got := graph.Matches(strings.ReplaceAll(c.pattern, "?", graph.Hole), c.text); got != c.want {
			t.Errorf("Matches(%q, %q) = %v", c.pattern, c.text, got)
		}
	}
}
