package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// crowded returns a report whose last item is the only one of its level.
func crowded(items int, failing bool) Report {
	r := Report{Gate: "check", Complete: true}
	for i := range items {
		r.Items = append(r.Items, Item{Rule: "r", Failing: failing == (i < items-1), Key: fmt.Sprint(i), Step: Step{Message: "m", File: "A.java", Line: i + 1}})
	}
	return r
}

func TestSARIFFitsGitHub(t *testing.T) {
	text := crowded(25_002, false).SARIF()
	var log struct {
		Runs []struct{ Results []struct{ Level string } }
	}
	if err := json.Unmarshal([]byte(text), &log); err != nil {
		t.Fatal(err)
	}
	if results := log.Runs[0].Results; len(results) != 25_000 || results[0].Level != "error" || !strings.Contains(text, "leaves out 2 results") {
		t.Errorf("got %d results, the first %+v, in %.600s", len(results), results[0], text)
	}
}

func TestAnnotationsSayWhatGitHubHides(t *testing.T) {
	if text := crowded(11, true).GitHub(); strings.Contains(text, "::notice") {
		t.Errorf("ten errors and a warning give:\n%s", text)
	}
	text := crowded(12, true).GitHub()
	if !strings.HasPrefix(text, "::notice title=jatlas check::There are 11 errors") || !strings.Contains(text, "title=r::A.java:11: m\n") {
		t.Errorf("eleven errors give:\n%s", text)
	}
}
