package query

import (
	"fmt"
	"strings"
	"testing"
)

func TestALimitListsWhatTheTextOfImpactLeavesOut(t *testing.T) {
	a := &ImpactAnswer{SelectedTests: 20, KnownTests: 20}
	for i := range 20 {
		a.Tests = append(a.Tests, Test{Class: fmt.Sprint("p.T", i), Method: "runs", Reason: "calls"})
	}
	if text := a.Text(); strings.Contains(text, "p.T19#runs") || !strings.Contains(text, "and 14 more") {
		t.Errorf("the short text is\n%s", text)
	}
	if text, err := RenderUnabridged(a, "text"); err != nil || strings.Count(text, "#runs") != 20 {
		t.Errorf("%v: the whole text is\n%s", err, text)
	}
}
