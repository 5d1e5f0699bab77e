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

func quotedRow(caller, file string, line int, text string) Call {
	return Call{Caller: caller, Callee: "p.T#t()", Kind: "direct", Depth: 1, Location: Location{File: file, Line: line}, Text: text}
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
    ← post  :30  [via api, entry: http POST /o]
      ← place  :4  [cycle]
  ← batch  :20  [lambda, dispatch]
    ← post  :31  [entry: http POST /o, repeat]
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
  → setUp  :2
    → outside  :5
  → setUp  :3  [lambda, via task]
    → inLambda  :4
Not listed: 2 calls into the JDK (scope "all" lists them).
`},
		{name: "paths and packages are said once, unless they tell namesakes apart", answer: CallsAnswer{Direction: Callers, Targets: []string{"p.T#t()"}, Calls: []Call{
			quotedRow("p.A#a()", "main/p/A.java", 1, "t();"), quotedRow("p.A#a()", "main/p/A.java", 2, "x = t();"), quotedRow("p.A#a()", "main/p/A.java", 3, "t();"),
			quotedRow("p.B#b()", "main/p/B.java", 4, ""), quotedRow("p.A$1#a()", "main/p/A.java", 5, ""),
			quotedRow("p.C#c()", "main/p/C.java", 6, ""), quotedRow("q.C#c()", "main/q/C.java", 7, ""),
		}}, want: `
p.T#t()
  ← A#a()  main/p/A.java:1,3  t();
      :2  x = t();
  ← B#b()  …/B.java:4
  ← A$1#a()  A.java:5
  ← p.C#c()  main/p/C.java:6
  ← q.C#c()  main/q/C.java:7
`},
		{name: "many repeats are counted", answer: CallsAnswer{Direction: Callers, Targets: []string{"t"}, Calls: []Call{
			siteRow(1, "a", "t", "", "direct", 1), siteRow(1, "b", "t", "", "direct", 2), siteRow(1, "c", "t", "", "direct", 3), siteRow(1, "d", "t", "", "direct", 4),
			siteRow(2, "b", "a", "", "direct", 5), siteRow(2, "c", "a", "", "direct", 6), siteRow(2, "d", "a", "", "direct", 7), siteRow(2, "e", "a", "", "direct", 8),
		}}, want: `
t
  ← a  F.java:1  [+3 repeats]
    ← e  :8
  ← b  :2
  ← c  :3
  ← d  :4
`},
		{name: "overloads stay distinct", answer: CallsAnswer{Direction: Callees, Targets: []string{"a.A#f(a.B[],int)"}, Calls: []Call{
			siteRow(1, "a.A#f(a.B[],int)", "a.A#g(java.util.Date)", "", "direct", 1),
			siteRow(1, "a.A#f(a.B[],int)", "a.A#g(java.sql.Date)", "", "direct", 2),
		}}, want: `
a.A#f(B[],int)
  → A#g(java.util.Date)  F.java:1
  → A#g(java.sql.Date)  :2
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
