package symbol

import (
	"strings"
	"testing"
)

func TestClassesIn(t *testing.T) {
	for signature, want := range map[string]string{
		"(I[Lshop/Line;J)V":                                            "shop.Line",
		"Ljava/util/Map<TKEY;+[Lshop/Order;>;":                         "java.util.Map shop.Order",
		"<LEFT:La/B;L::La/C<TLEFT;>;>(TL;)La/D<*>.Inner<La/E;>;^La/F;": "a.B a.C a.D a.E a.F",
		"(IZ)J": "",
	} {
		if got := strings.Join(ClassesIn(signature), " "); got != want {
			t.Errorf("%s names %q, want %q", signature, got, want)
		}
	}
}
