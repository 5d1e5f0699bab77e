package symbol

import "testing"

func TestArity(t *testing.T) {
	for descriptor, want := range map[string]int{
		"()V": 0, "(I)V": 1, "([[JLa/B;D)La/C;": 3, "([La/L;LL;)V": 2, "(IJ": 2, "(La/B": 1, "([": 1, "": 0,
	} {
		if got := Arity(descriptor); got != want {
			t.Errorf("%s has %d parameters, want %d", descriptor, got, want)
		}
	}
}
