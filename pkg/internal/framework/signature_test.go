package framework

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestSignatureClasses(t *testing.T) {
	s := parseSignature("<T::La/Bound;U:Ljava/lang/Object;>(I[TT;La/Map<+La/Key;*>.Entry<[La/Value;>;)La/List<-La/Item;>;^La/Thrown;")
	got := s.result.classes(generic{args: slices.Concat(s.bounds, s.types)}.classes(nil))
	if want := strings.Fields("a.Bound java.lang.Object a.Map$Entry a.Value a.List a.Item"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A JVM does not check signatures, so class files hold anything there.
func TestAnySignatureEnds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := parseSignature(rapid.StringOf(rapid.RuneFrom([]rune("<>():;.[+-*^LTIa/"))).Draw(t, "signature"))
		if len(s.variables) != len(s.bounds) {
			t.Fatalf("%d variables have %d bounds", len(s.variables), len(s.bounds))
		}
	})
}
