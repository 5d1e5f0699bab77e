package testrun

import (
	"slices"
	"testing"
)

func TestRecordsWithoutPlacesKeepTheirMethods(t *testing.T) {
	a, name := newArchive(), Name{"T", "t"}
	a.Keys = []string{keyOfPlace("A#a()V", "/1"), "A#a()V", keyOfPlace("B#b()V", "/2"), "B#b()V", "C#c()V"}
	a.Records[name] = record{Entered: set{0b00011}, RestsOn: set{0b01111}}
	a.Initializers["C"] = set{0b10100}
	a.forgetPlaces()
	r := a.Records[name]
	for want, got := range map[int]set{1: r.Entered, 2: r.RestsOn} {
		if numbers := slices.Collect(got.without(nil)); !slices.Equal(numbers, []int{0, 1}[:want]) {
			t.Errorf("want the first %d methods, got %v", want, numbers)
		}
	}
	if !r.Coarse || !slices.Equal(a.Keys, []string{"A#a()V", "B#b()V", "C#c()V"}) || !slices.Equal(a.Initializers["C"], set{0b100}) {
		t.Errorf("got %+v", a)
	}
}
