package query

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jatlas/pkg/internal/fixture"
)

func TestAFlowHasOnlyChainsThatCanRun(t *testing.T) {
	data, err := os.ReadFile("testdata/applications.txtar")
	fixture.Check(t, err)
	archive := strings.TrimSpace(string(data)) + pomOf("shared", "")
	for _, module := range []string{"front", "back", "plugin"} {
		archive += pomOf(module, "<dependencies><dependency><groupId>g</groupId><artifactId>shared</artifactId><version>1</version></dependency></dependencies>")
	}
	r := newReader(t, fixture.Unpack(t, archive), fixture.JDK(t, "17"))
	flow := func(symbol string) *FlowAnswer {
		a, err := r.engine.Ask(t.Context(), Request{Question: Flow{Symbol: symbol}, Options: r.Options}, nil)
		fixture.Check(t, err)
		return a.(*FlowAnswer)
	}
	expect := func(symbol string, want, got []string) {
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" {
			t.Errorf("%s (-want +got)\n%s", symbol, diff)
		}
	}
	routes := map[string][]string{}
	for _, line := range regexp.MustCompile(`(?m)^(GET \S+|Query\S+): (.*)$`).FindAllStringSubmatch(archive, -1) {
		var got []string
		for _, effect := range flow(line[1]).Effects {
			if table, ok := strings.CutPrefix(effect.Target, "table:"); ok {
				got = append(got, table)
			}
		}
		expect(line[1], strings.Fields(line[2]), got)
		for table := range strings.FieldsSeq(line[2]) {
			routes[table] = append(routes[table], line[1])
		}
	}
	if len(routes) == 0 {
		t.Fatal("nothing is expected")
	}
	for table, want := range routes {
		var got []string
		a := flow("table:" + table)
		for _, entry := range a.EntryPoints {
			starts := slices.ContainsFunc(a.Effects, func(e Effect) bool { return e.Chain[0].Caller == entry.Method })
			if (entry.Kind == "http" || entry.Kind == "graphql") && starts {
				got = append(got, entry.Label)
			}
		}
		expect(table, want, got)
	}
}
