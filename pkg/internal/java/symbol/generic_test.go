package symbol

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseSignature(t *testing.T) {
	for text, want := range map[string]Signature{
		"<T::Ljava/lang/Comparable<-TT;>;:Ljava/io/Closeable;X:Ljava/lang/Exception;U:Ljava/lang/Object;>(Ljava/util/Map$Entry<*+[TT;>;[[I)TT;^TX;": {
			TypeParams: "<T extends Comparable<? super T> & Closeable, X extends Exception, U>",
			Params:     []string{"Map.Entry<?, ? extends T[]>", "int[][]"}, Types: []string{"T"}, Throws: []string{"X"},
		},
		"La/Outer<TK;>.Inner<TV;>;La/Port;": {Types: []string{"Outer<K>.Inner<V>", "Port"}},
		"()V":                               {Types: []string{"void"}},
	} {
		got, ok := ParseSignature(text)
		if diff := cmp.Diff(want, got); !ok || diff != "" {
			t.Errorf("%s: %v %s", text, ok, diff)
		}
	}
	for _, text := range []string{"", "(", "<T", "La/B", "La<;", "(Q)V", "["} {
		if got, ok := ParseSignature(text); ok {
			t.Errorf("%q was read as %+v", text, got)
		}
	}
}
