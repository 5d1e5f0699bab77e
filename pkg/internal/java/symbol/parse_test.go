package symbol

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	line  = "shop.Order$Line"
	total = "([Ljava/lang/String;ILjava/util/Map$Entry;)[[J"
)

func TestSpelling(t *testing.T) {
	id := MethodID(line, "total", total)
	for _, c := range [][2]string{
		{id, "shop.Order$Line#total(java.lang.String[],int,java.util.Map$Entry)"},
		{Short(id), "Order$Line#total(String[],int,Map$Entry)"},
		{Colon(id), "shop.Order$Line:total(java.lang.String[],int,java.util.Map$Entry)"},
		{Return(total), "long[][]"},
		{Return("Lshop/Order;"), "shop.Order"},
		{MethodID("A", Constructor, "()V"), "A#<init>()"},
		{Short(FieldID(line, "id")), "Order$Line#id"},
		{Short("sql:shop.OrderMapper.insert"), "sql:shop.OrderMapper.insert"},
		{SimpleName(line), "Line"},
		{SimpleName("shop.Order$1"), ""},
		{SimpleName("shop.Order$12Local"), "Local"},
		{SimpleName("shop.Order$"), "Order$"},
		{SimpleName("shop.$Proxy"), "$Proxy"},
		{Package(line), "shop"},
		{Package("Main"), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func means(input, owner, name, descriptor string) bool {
	readings, _ := Parse(input)
	return slices.ContainsFunc(readings, func(r Reading) bool {
		return FitType(r.Type, owner) != NoFit && r.MatchesMethod(name, descriptor)
	})
}

func TestForgivingSpellingsOfAMethod(t *testing.T) {
	id := MethodID(line, "total", total)
	for _, input := range []string{
		id, Short(id), Colon(id), line, "Line", "Order.Line", "shop/Order$Line", "Line#total", "Line:total", "Line::total", "shop.Order.Line.total",
		" Line # total ( String ... , int , Entry < K , List<? extends V> > ) ",
		"public long[][] Order<T>.Line.total(final @Named(a = 1, b = 2) String names[], int n, Map.Entry<K, V> e) throws X",
		"at shop.Order$Line.total(Order.java:31)", "`Line#total(..)`",
	} {
		if !means(input, line, "total", total) {
			t.Errorf("%q does not mean %s", input, id)
		}
	}
	for _, input := range []string{
		"ine#total", "hop.Order.Line#total", "shop.Line#total", "Order#total", "Line#tota", "line#total", "shop$Order$Line",
		"Line#total()", "Line#total(String,int,Entry)", "Line#total(String[],long,Entry)", "Line#total(lang.String[],int,Entry)",
	} {
		if means(input, line, "total", total) {
			t.Errorf("%q means %s", input, id)
		}
	}
}

func TestSpellingsOfAConstructor(t *testing.T) {
	for _, input := range []string{"Line#<init>", "Line.<init>(int)", "Line::new", "Line.new", "new Line", "new Order.Line<>(int)", "Line(int)", "Line#Line", "shop.Order.Line(int)"} {
		if !means(input, line, Constructor, "(I)V") || means(input, line, "total", "(I)V") {
			t.Errorf("%q does not mean just the constructor", input)
		}
	}
}

func TestReadings(t *testing.T) {
	for input, want := range map[string][]Reading{
		`core\src\My Shop\Order.java:31`: {{File: "core/src/My Shop/Order.java", Line: 31}},
		"./Order.java:31:7":              {{File: "Order.java", Line: 31}},
		"a/Order.kt#L31-L40":             {{File: "a/Order.kt", Line: 31}},
		"a/Order.java":                   {{File: "a/Order.java"}},
		"sql:shop.OrderMapper.insert":    {{Node: "sql:shop.OrderMapper.insert"}},
		"a:run":                          {{Node: "a:run"}, {Type: "a", Member: "run"}},
		"shop.Order.id":                  {{Type: "shop.Order.id"}, {Type: "shop.Order", Member: "id"}},
		"订单#总价()":                        {{Type: "订单", Member: "总价", Params: []string{}}},
		"#save":                          {{Member: "save"}},
		"A#<clinit>":                     {{Type: "A", Member: ClassInitializer}},
	} {
		got, err := Parse(input)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", input, err, diff)
		}
	}
	for _, input := range []string{"", " ", "#", "A#", "A#b(", "A#b(int,)", "List<A", "shop..A", "two words", "A#b#c", strings.Repeat("a", 5000)} {
		if got, err := Parse(input); err == nil {
			t.Errorf("%q was read as %+v", input, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a.B$C#d(int[],E...)", "new A<B>(@C(d) E f)", "a/B.java:3:4", "sql:a.b", "A::<init>", "(L;[)", "a*b.C"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		readings, err := Parse(input)
		if (err == nil) == (len(readings) == 0) {
			t.Fatalf("%d readings with error %v", len(readings), err)
		}
		for _, r := range readings {
			if r.Node+r.File+r.Type+r.Member == "" {
				t.Fatal("an empty reading")
			}
			r.MatchesMethod(r.Member, input)
		}
		Short(MethodID(input, input, input) + Return(input))
		ParseSignature(input)
		Nearest(input, slices.Values([]string{line, input}), 3)
		if NewSearch(input, false).Score(line) > 0 && NewSearch(input, true).Score(line) == 0 {
			t.Fatal("a strict match is not a fuzzy one")
		}
		NewSearch("oL", true).Score(input)
	})
}
