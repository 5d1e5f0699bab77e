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

func TestTwoApplications(t *testing.T) {
	data, err := os.ReadFile("testdata/applications.txtar")
	fixture.Check(t, err)
	archive := strings.TrimSpace(string(data)) + pomOf("shared", "")
	for _, module := range []string{"front", "back", "plugin"} {
		archive += pomOf(module, "<dependencies><dependency><groupId>g</groupId><artifactId>shared</artifactId><version>1</version></dependency></dependencies>")
	}
	r := newReader(t, fixture.Unpack(t, archive), fixture.JDK(t, "17"))
	flowsHaveOnlyChainsThatCanRun(r, archive)
	checkFindsFaultsOfWiring(r)
}

func (r reader) expectSet(what string, want, got []string) {
	r.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" {
		r.Errorf("%s (-want +got)\n%s", what, diff)
	}
}

func checkFindsFaultsOfWiring(r reader) {
	findings := func(q Check) (found []string) {
		for _, f := range read(r, q).Findings {
			found = append(found, f.Rule+" "+f.From)
		}
		return found
	}
	inMailer := []string{"proxy-bypass app.faults.Mailer#all()", "missing-route app.faults.Mailer#ask()"}
	others := []string{"missing-statement app.faults.Notes#forgotten()", "linkage front/src/main/resources/Notes.xml"}
	r.expectSet("check", slices.Concat(inMailer, others), findings(Check{}))
	r.expectSet("include", inMailer, findings(Check{Include: []string{"*Mailer"}}))
	r.expectSet("exclude", others, findings(Check{Exclude: []string{"*Mailer"}}))
}

func flowsHaveOnlyChainsThatCanRun(r reader, archive string) {
	routes := map[string][]string{}
	for _, line := range regexp.MustCompile(`(?m)^(GET \S+|Query\S+): (.*)$`).FindAllStringSubmatch(archive, -1) {
		var got []string
		for _, effect := range read(r, Flow{Symbol: line[1]}).Effects {
			if table, ok := strings.CutPrefix(effect.Target, "table:"); ok {
				got = append(got, table)
			}
		}
		r.expectSet(line[1], strings.Fields(line[2]), got)
		for table := range strings.FieldsSeq(line[2]) {
			routes[table] = append(routes[table], line[1])
		}
	}
	if len(routes) == 0 {
		r.Fatal("nothing is expected")
	}
	for table, want := range routes {
		var got []string
		a := read(r, Flow{Symbol: "table:" + table})
		for _, entry := range a.EntryPoints {
			starts := slices.ContainsFunc(a.Effects, func(e Effect) bool { return e.Chain[0].Caller == entry.Method })
			if (entry.Kind == "http" || entry.Kind == "graphql") && starts {
				got = append(got, entry.Label)
			}
		}
		r.expectSet(table, want, got)
	}
}
