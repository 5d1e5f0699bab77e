package testrun

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

type flatHierarchy struct{}

func (flatHierarchy) ancestors(class string) []string { return []string{class} }
func (flatHierarchy) isAmbient(string) bool           { return false }

// Each test is a word: it enters a method of its own, then reads (r), changes (w) or finds
// altered (u) one field, and may leave that in a state.
func TestWorkThatATestFindsDone(t *testing.T) {
	for tests, want := range map[string]string{
		"rw r -":                "0 01 2",
		"r rw r":                "0 1 12",
		"rw rw r":               "0 01 012",
		"rw=a rw=b r":           "0 01 012",
		"rw=a rw=b r rw=a r":    "0 01 012 013 04",
		"- r - ru r":            "0 1 2 123 1234",
		"rw=a - ru rw=b rw r -": "0 1 012 0123 01234 012345 6",
	} {
		text := "r\tS\tf\nw\tS\tf\nu\tS\tf\n"
		for i, word := range strings.Fields(tests) {
			uses, state, _ := strings.Cut(word, "=")
			text += fmt.Sprintf("m\tM\t%d\n>\tT\tt%[1]d\n", i)
			if state != "" {
				text += "=\t1\t" + state + "\n"
			}
			text += fmt.Sprint("+\t", 3+i) + strings.NewReplacer("r", "\t0", "w", "\t1", "u", "\t2", "-", "").Replace(uses) + "\n<\n"
		}
		trace := parseTrace(text)
		shared := trace.share(flatHierarchy{})
		var got []string
		for _, test := range trace.spans[1:] {
			methods := ""
			for n := range shared.restsOn(test).without(set{0b111}) {
				methods += trace.probes[n].member
			}
			got = append(got, methods)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("the tests %s rest on the methods %v, want %s", tests, got, want)
		}
	}
}
