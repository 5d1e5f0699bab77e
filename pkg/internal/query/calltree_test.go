package query

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// siteRow builds a call in F.java. An end is a name, with "/key" for a lambda.
func siteRow(depth int, caller, callee, declared, kind string, line int) Call {
	c := Call{Depth: depth, Declared: declared, Kind: kind, Location: Location{File: "F.java", Line: line}}
	c.Caller, c.CallerLambda, _ = strings.Cut(caller, "/")
	c.Callee, c.CalleeLambda, _ = strings.Cut(callee, "/")
	return c
}

func TestCallTreeText(t *testing.T) {
	callers := []Call{
		siteRow(1, "place", "jpa", "save", "dispatch", 9),
		siteRow(1, "place", "memory", "save", "dispatch", 9),
		siteRow(1, "place", "jpa", "save", "dispatch", 3),
		siteRow(1, "batch/1", "jpa", "save", "dispatch", 20),
		siteRow(1, "batch", "batch/1", "batch", "reference", 19),
		siteRow(2, "post", "place", "api", "dispatch", 30),
		siteRow(2, "post", "batch", "batch", "direct", 31),
		siteRow(3, "place", "post", "post", "direct", 4),
	}
	for _, tc := range []struct {
		name          string
		answer        CallsAnswer
		offset, limit int
		want          string
	}{
		{name: "sites merge, and cycles, repeats and entry points are marked", answer: CallsAnswer{
			Direction: Callers, Targets: []string{"save", "unused"}, Calls: callers,
			Reach: Reach{EntryPoints: []EntryPoint{{Kind: "http", Label: "POST /o", Method: "post"}}},
		}, want: `
save
  ← place  F.java:3,9  [dispatch]
    ← post  F.java:30  [via api, entry: http POST /o]
      ← place  F.java:4  [cycle]
  ← batch  F.java:20  [lambda, dispatch]
    ← post  F.java:31  [entry: http POST /o, repeat]
No callers of unused in what could be read. The answer is incomplete.
`},
		{name: "a later page", answer: CallsAnswer{Direction: Callers, Targets: []string{"save"}, Calls: callers}, offset: 6, limit: 1, want: `
batch  [continued, at depth 1]
  ← post  F.java:31
`},
		{name: "a lambda is apart from its method", answer: CallsAnswer{
			Direction: Callees, Targets: []string{"run"}, Reach: Reach{JDKCalls: 2}, Calls: []Call{
				siteRow(1, "run/1", "own", "own", "direct", 1),
				siteRow(1, "run", "setUp", "setUp", "direct", 2),
				siteRow(1, "run", "setUp/7", "task", "dispatch", 3),
				siteRow(2, "setUp/7", "inLambda", "inLambda", "direct", 4),
				siteRow(2, "setUp", "outside", "outside", "direct", 5),
			}}, want: `
run
  → own  F.java:1
  → setUp  F.java:2
    → outside  F.java:5
  → setUp  F.java:3  [lambda, via task]
    → inLambda  F.java:4
Not listed: 2 calls into the JDK (scope "all" lists them).
`},
		{name: "overloads stay distinct", answer: CallsAnswer{Direction: Callees, Targets: []string{"a.A#f(a.B[],int)"}, Calls: []Call{
			siteRow(1, "a.A#f(a.B[],int)", "a.A#g(java.util.Date)", "", "direct", 1),
			siteRow(1, "a.A#f(a.B[],int)", "a.A#g(java.sql.Date)", "", "direct", 2),
		}}, want: `
a.A#f(B[],int)
  → a.A#g(java.util.Date)  F.java:1
  → a.A#g(java.sql.Date)  F.java:2
`},
	} {
		if diff := cmp.Diff(tc.want[1:], Finish(&tc.answer, tc.offset, tc.limit).Text()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", tc.name, diff)
		}
	}
}

func TestPicturesKeepProjectTextInLabels(t *testing.T) {
	const odd = "A#<init>\"];\n\\N&%%"
	a := &CallsAnswer{Targets: []string{odd}, Calls: []Call{siteRow(1, odd, "b", "", "init", 1), siteRow(1, odd, "b", "", "init", 2)}}
	for format, want := range map[string]string{
		"dot": `digraph calls {
  rankdir=LR;
  node [shape=box];
  n0 [label="A#<init>\"]; \\N&amp;%%", style=bold];
  n1 [label="b"];
  n0 -> n1 [label="init", style=dashed];
}
`,
		"mermaid": `flowchart LR
  n0["A#35;#60;init#62;#34;]#59; #92;N#38;#37;#37;"]
  style n0 stroke-width:3px
  n1["b"]
  n0 -.->|"init"| n1
`,
	} {
		got, err := Render(a, format)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", format, err, diff)
		}
	}
}
