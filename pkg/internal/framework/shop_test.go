package framework_test

import (
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestShop(t *testing.T) {
	t.Parallel()
	shop, l := fixture.Shop(t), newLoader(t)
	classes := slices.Concat(shop.Classes, shop.TestClasses)
	ask := func(t *testing.T, classpath []string, args ...string) []string {
		return strings.Split(fixture.Java(t, shop.Dir, append([]string{"-cp", joinPaths(append(classpath, oracles(t))...)}, args...)...), "\n")
	}
	found := facts(l.snapshot(t, classes, shop.Classpath))

	t.Run("routes are those of the running application", func(t *testing.T) {
		served := ask(t, slices.Concat(shop.Classes, shop.Classpath), "oracle.Routes", "shop.ShopApplication")
		expectSame(t, only(served, "http"), only(found, "http"))
	})
	t.Run("tests are those that JUnit finds", func(t *testing.T) {
		discovered := ask(t, slices.Concat(classes, shop.Classpath, frameworkJars(t)), "oracle.Tests", "shop")
		expectSame(t, only(discovered, "runs"), only(found, "runs"))
	})
	t.Run("the frameworks' jars are not needed", func(t *testing.T) {
		kinds := strings.Fields("main http handler scheduled lifecycle bean listener test fixture event sql context starts")
		expectSame(t, only(found, kinds...), only(facts(l.snapshot(t, classes, nil)), kinds...))
	})
}
