package query

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestPagesJoinToTheWholeAnswer(t *testing.T) {
	kinds := map[string]struct {
		whole func() Answer
		rows  func(Answer) []string
		want  []string
	}{
		"rows": {
			func() Answer { return &ImpactAnswer{Changed: []string{"a", "b", "c"}} },
			func(a Answer) []string { return a.(*ImpactAnswer).Changed },
			[]string{"a", "b", "c"},
		},
		"lines": {
			func() Answer { return &SourceAnswer{Code: "a\r\n\nc"} },
			func(a Answer) []string { return slices.Collect(strings.Lines(a.(*SourceAnswer).Code)) },
			[]string{"a\r\n", "\n", "c"},
		},
		"relations": {
			func() Answer {
				return &RelatedAnswer{Nodes: []Relation{{"a", []string{"x", "y", "z"}}, {"b", nil}, {"c", []string{"x"}}}}
			},
			func(a Answer) (rows []string) {
				for _, node := range a.(*RelatedAnswer).Nodes {
					if len(node.Related) == 0 {
						rows = append(rows, node.Method)
					}
					for _, id := range node.Related {
						rows = append(rows, node.Method+id)
					}
				}
				return rows
			},
			[]string{"ax", "ay", "az", "b", "cx"},
		},
	}
	for name, kind := range kinds {
		for _, limit := range []int{1, 2, 3, math.MaxInt} {
			var got []string
			for offset := 0; offset < len(kind.want); offset += limit {
				page := Finish(kind.whole(), offset, limit)
				got = append(got, kind.rows(page)...)
				if omitted := page.Summary().Omitted; omitted != len(kind.want)-len(got) {
					t.Errorf("%s, offset %d, limit %d: omitted is %d", name, offset, limit, omitted)
				}
				rest := Finish(kind.whole(), offset, 0)
				if cut := First(rest, limit); !slices.Equal(kind.rows(cut), kind.rows(page)) || cut.Summary().Omitted != page.Summary().Omitted {
					t.Errorf("%s, offset %d: First(%d) gives %v", name, offset, limit, cut)
				}
				if !slices.Equal(kind.rows(rest), kind.want[offset:]) {
					t.Errorf("%s: First changed its argument to %v", name, rest)
				}
			}
			if !slices.Equal(got, kind.want) {
				t.Errorf("%s, limit %d: pages hold %q, want %q", name, limit, got, kind.want)
			}
		}
	}
}

func TestGatesCountRowsOffThePage(t *testing.T) {
	for _, tc := range []struct {
		last     string
		complete bool
		want     int
	}{{"error", true, 1}, {"error", false, 1}, {"warning", true, 0}, {"warning", false, 3}} {
		a := &DiagnosticsAnswer{Diagnostics: []Diagnostic{{Severity: "warning"}, {Severity: tc.last}}}
		a.Complete = tc.complete
		if got := Finish(a, 0, 1).ExitCode(); got != tc.want {
			t.Errorf("%+v: exit code %d", tc, got)
		}
	}
}
