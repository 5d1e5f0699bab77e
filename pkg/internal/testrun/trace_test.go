package testrun

import (
	"slices"
	"testing"
)

// B runs on another thread while A and then C run. It works in A's time, and stores the result in C's.
func TestTestsThatOverlap(t *testing.T) {
	trace := parseTrace("r\tS\tf\nw\tS\tf\nm\tM\twork\n" +
		">\tA\ta\n(\tB\tb\n+\t2\n<\n>\tC\tc\n+\t1\n)\n<\n" +
		">\tReader\tr\n+\t0\n<\n>\tIdle\ti\n+\n<\n")
	if got := slices.Sorted(slices.Values(trace.overlapping())); trace.spoiled != "" || !slices.Equal(got, []string{"A", "B", "C"}) {
		t.Errorf("%v overlap, and the trace is spoiled by %q", got, trace.spoiled)
	}
	shared, work := trace.share(flatHierarchy{}), set{1 << 2}
	if reader, idle := trace.spans[3], trace.spans[4]; !shared.restsOn(reader).meets(work) || shared.restsOn(idle).meets(work) {
		t.Error("want the work to count for the test that reads the field, and not for the other")
	}
}
