package main

import (
	"strings"
	"testing"
)

func TestRowsJudgeTheRatioOfMedians(t *testing.T) {
	b := new(bench)
	b.report("quick", "s", series{9, 1, 2}, "peer", series{100}, atMost(1, 50))
	b.report("slow", "s", series{3, 1, 2, 9}, "peer", series{100}, atMost(1, 50))
	b.report("tie", "MB", series{1234}, "peer", series{1234}, less)
	b.report("shown", "MB", series{3}, "peer", series{2}, target{})
	want := `| quick | 2.00 s | peer | 100 s | 1/50.0 | at most 1/50 | yes |
| slow | 2.50 s | peer | 100 s | 1/40.0 | at most 1/50 | **no** |
| tie | 1234 MB | peer | 1234 MB | 1.00 | below 1 | **no** |
| shown | 3.00 MB | peer | 2.00 MB | 1.50 | none |  |
`
	if got := markdown(b.rows); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRenamerMovesOnlyItsPackages(t *testing.T) {
	r := renamer{"c1/", map[string]bool{"org/a": true}}
	for text, want := range map[string]string{
		"org/a/List":                           "c1/org/a/List",
		"org/a/b/Other":                        "org/a/b/Other",
		"[Lorg/a/X$Y;":                         "[Lc1/org/a/X$Y;",
		"(ILjava/util/List;Lorg/a/X;)V":        "(ILjava/util/List;Lc1/org/a/X;)V",
		"<L:Lorg/a/X;>Lorg/a/Y<TL;Lorg/a/Z;>;": "<L:Lc1/org/a/X;>Lc1/org/a/Y<TL;Lc1/org/a/Z;>;",
		"LineNumberTable":                      "LineNumberTable",
	} {
		if got := r.text(text); got != want {
			t.Errorf("%s becomes %s, want %s", text, got, want)
		}
	}
}

func TestPlacesAreReadFromEitherWay(t *testing.T) {
	places := []string{"A.java:3,9", "B.xml:4"}
	for text, want := range map[string]string{
		"← a()  p/A.java:3  x();\n  :9  y();\n← b  …/B.xml:4,5\n": "",
		"p/A.java\n3:x();\n9-y();\nB.xml\n4\t<a/>\n":              "",
		"p/A.java\n3=void a() {\n90:y();\nC.xml\n4:<a/>\n":        "A.java:3 A.java:9 B.xml:4",
	} {
		if got := strings.Join(missingPlaces(text, places), " "); got != want {
			t.Errorf("%q lacks %q, want %q", text, got, want)
		}
	}
}

func TestEveryTaskHasAnAnswerAndBothWays(t *testing.T) {
	sets := readTaskSets("testdata/tasks")
	if len(sets) < 3 {
		t.Errorf("there are tasks for %d projects", len(sets))
	}
	for _, set := range sets {
		for _, task := range set.Tasks {
			if len(task.Places)+len(task.Want) == 0 || len(task.Jatlas) == 0 || len(task.Grep) == 0 {
				t.Errorf("%s: %+v", set.Name, task)
			}
		}
	}
}
