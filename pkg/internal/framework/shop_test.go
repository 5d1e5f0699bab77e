package framework_test

import (
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/framework"
)

func TestShop(t *testing.T) {
	t.Parallel()
	shop, l := fixture.Shop(t), newLoader(t)
	classes := slices.Concat(shop.Classes, shop.TestClasses)
	ask := func(t *testing.T, classpath []string, args ...string) []string {
		return strings.Split(fixture.Java(t, shop.Dir, append([]string{"-cp", joinPaths(append(classpath, oracles(t))...)}, args...)...), "\n")
	}
	whole := l.snapshot(t, classes, shop.Classpath)
	found := facts(whole)

	t.Run("tests are those that JUnit finds", func(t *testing.T) {
		discovered := ask(t, slices.Concat(classes, shop.Classpath, frameworkJars(t)), "oracle.Tests", "shop")
		expectSame(t, only(discovered, "runs"), only(found, "runs"))
	})
	t.Run("without the frameworks' jars", func(t *testing.T) {
		bare := l.snapshot(t, classes, nil)
		kinds := strings.Fields("main http handler scheduled lifecycle bean listener test fixture event sql context starts")
		expectSame(t, only(found, kinds...), only(facts(bare), kinds...))
		if missing := framework.Missing(bare); !slices.Contains(missing, "org.springframework.data.jpa.repository.JpaRepository") {
			t.Errorf("missing: %v", missing)
		}
		if missing := framework.Missing(whole); len(missing) > 0 {
			t.Errorf("missing from the whole classpath: %v", missing)
		}
	})
}

// BenchmarkModel measures what every question pays once for each snapshot.
func BenchmarkModel(b *testing.B) {
	shop, l := fixture.Shop(b), newLoader(b)
	classes := slices.Concat(shop.Classes, shop.TestClasses)
	for range b.N {
		b.StopTimer()
		s := l.snapshot(b, classes, shop.Classpath)
		s.Descendants("shop.Order") // the index of subtypes is not the frameworks' cost
		b.StartTimer()
		s.Model()
	}
}
