package symbol

import (
	"slices"
	"testing"
)

var names = []string{
	"shop.Order", "shop.Order$Line", "shop.Order$1", "shop.Order$1Helper", "shop.web.OrderController", "shop.OrderService",
	"shop.Border", "shop.BackOrder", "shop.Cart$Order", "other.ORDER", "java.lang.NullPointerException", "shop.Émission", "shop.订单服务",
}

func found(pattern string, fuzzy bool) []string {
	search := NewSearch(pattern, fuzzy)
	matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return search.Score(name) == 0 })
	slices.SortStableFunc(matches, func(a, b string) int { return search.Score(b) - search.Score(a) })
	return matches
}

func TestStrictSearch(t *testing.T) {
	for pattern, want := range map[string][]string{
		"Order":           {"shop.Order", "shop.Cart$Order"},
		"order":           {},
		"shop.Order.Line": {"shop.Order$Line"},
		"Order$1":         {"shop.Order$1"},
		"Helper":          {"shop.Order$1Helper"},
		"Order*er":        {"shop.web.OrderController"},
		"*Order":          {"shop.Order", "shop.BackOrder", "shop.Cart$Order"},
		"shop.web.*":      {"shop.web.OrderController"},
		"Order.*":         {"shop.Order$Line", "shop.Order$1Helper"},
		"":                {},
	} {
		if got := found(pattern, false); !slices.Equal(got, want) {
			t.Errorf("%q found %v, want %v", pattern, got, want)
		}
	}
}

func TestFuzzySearchPutsTheBestFirst(t *testing.T) {
	for pattern, want := range map[string][]string{
		"Order":    {"shop.Order", "shop.Cart$Order", "other.ORDER", "shop.OrderService", "shop.web.OrderController", "shop.BackOrder", "shop.Border"},
		"npe":      {"java.lang.NullPointerException"},
		"NuPoEx":   {"java.lang.NullPointerException"},
		"poiex":    {"java.lang.NullPointerException"},
		"ordserv":  {"shop.OrderService"},
		"odrs":     {},
		"web.oc":   {"shop.web.OrderController"},
		"SHOP.WEB": {"shop.web.OrderController"},
		"ord*vice": {"shop.OrderService"},
		"émis":     {"shop.Émission"},
		"订服":       {"shop.订单服务"},
	} {
		if got := found(pattern, true); !slices.Equal(got, want) {
			t.Errorf("%q found %v, want %v", pattern, got, want)
		}
	}
}

func TestScoringDoesNotAllocate(t *testing.T) {
	for _, search := range []*Search{NewSearch("Order", false), NewSearch("*.O*r", false), NewSearch("shop.ordS", true)} {
		if n := testing.AllocsPerRun(10, func() {
			for _, name := range names {
				search.Score(name)
			}
		}); n != 0 {
			t.Errorf("%q allocates %v times", search.pattern, n)
		}
	}
}

func TestNearest(t *testing.T) {
	methods := []string{"a.R#delete(a.O)", "a.R#saveAll(java.lang.Iterable)", "a.R#save(a.O)"}
	for _, c := range []struct {
		name      string
		ids, want []string
	}{
		{"sav", methods, []string{methods[2], methods[1]}},
		{"OrdreService", names, []string{"shop.OrderService"}},
		{"other.Order", names, []string{"other.ORDER", "shop.Order"}},
		{"Zebra", names, nil},
	} {
		if got := Nearest(c.name, slices.Values(c.ids), 2); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, want %v", c.name, got, c.want)
		}
	}
}

func BenchmarkFuzzyScore(b *testing.B) {
	search := NewSearch("hashmap", true)
	for i := 0; b.Loop(); i++ {
		search.Score(names[i%len(names)])
	}
}
