package impact_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/analysis/impact"
	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/fixture"
	"jatlas/pkg/internal/notice"
	"jatlas/pkg/internal/workspace"
)

// checkShopSelections checks that selections are small, and explained. That they
// are safe is for the mutants to show.
func checkShopSelections(t *testing.T, shop *project) {
	p := &project{T: t, dir: shop.dir, workspace: shop.workspace}
	const core = "core/src/main/java/shop/"
	for _, c := range []struct {
		name, file, old, now string
		changed              string
		in, out              string // parts of the names of tests
		entry                string
		runAll               bool
	}{
		{name: "comments and layout", file: core + "Money.java", old: "return (cents", now: "// rounds\r\n        return (\n cents", out: "#"},
		{name: "a pom's comment", file: "pom.xml", old: "<modelVersion>", now: "<!-- why -->\n<modelVersion>", out: "#"},
		{name: "a body", file: core + "Money.java", old: "%d.%02d", now: "%d,%02d", changed: "shop.Money#format(long)",
			in: "formatsWithCurrency listsAPlacedOrder", out: "roundsHalfUp shop.OrderTest DiscountTest", entry: "POST /orders"},
		{name: "an inlined constant", file: core + "Limits.java", old: "BULK_QUANTITY = 10", now: "BULK_QUANTITY = 11", changed: "shop.Limits#BULK_QUANTITY",
			in: "startsAtTenPieces restocks", out: "MoneyTest shop.OrderTest"},
		{name: "an unused method", file: core + "Money.java", old: "private Money() {}", now: "private Money() {} static void spare(Order[] o) {}",
			changed: "shop.Money#spare(shop.Order[])", out: "#"},
		{name: "a deleted test", file: "core/src/test/java/shop/MoneyTest.java",
			old: "@Test\n    void formatsWithCurrency() {\n        assertEquals(\"12.05 EUR\", Money.format(1205));\n    }", now: "",
			changed: "shop.MoneyTest#formatsWithCurrency()", out: "#"},
		{name: "a nested fixture", file: "core/src/test/java/shop/OrderTest.java", old: `"cup", 1000`, now: `"cup", 999`,
			changed: "shop.OrderTest$WithLines#addLines()", in: "WithLines#addsTax", out: "shop.OrderTest# Controller"},
		{name: "another module's implementation", file: "server/data/src/main/java/shop/data/StockInventory.java",
			old: "take(sku, quantity)", now: "take(sku, quantity + 1)",
			changed: "shop.data.StockInventory#reserve(java.lang.String,int)", in: "reservesPieces refusesWhatIsOutOfStock", out: "OrderServiceTest", entry: "POST /orders"},
		{name: "a resource", file: "server/data/src/main/resources/schema.sql", old: "50", now: "51", in: "LedgerTest StockControllerTest", out: "MoneyTest"},
		{name: "the build", file: "lombok.config", now: "config.stopBubbling = true\n", in: "MoneyTest LedgerTest", runAll: true},
	} {
		if c.old == "" {
			fixture.Write(t, p.dir, c.file, c.now)
		} else {
			p.replace(c.file, c.old, c.now)
		}
		result, selected := p.impact(p.state())
		p.restore()
		tests := strings.Join(slices.Sorted(maps.Keys(selected)), " ")
		if got := strings.Join(result.Changed, " "); got != c.changed || result.RunAll != c.runAll {
			t.Errorf("%s: changed %q with runAll %v, want %q with %v", c.name, got, result.RunAll, c.changed, c.runAll)
		}
		for _, part := range strings.Fields(c.in + " " + c.out) {
			if want := slices.Contains(strings.Fields(c.in), part); strings.Contains(tests, part) != want {
				t.Errorf("%s: want %s selected: %v; got %s", c.name, part, want, tests)
			}
		}
		if c.entry != "" && !slices.ContainsFunc(result.EntryPoints, func(e impact.EntryPoint) bool { return e.Label == c.entry && len(e.Why) > 0 }) {
			t.Errorf("%s: no chain from %s", c.name, c.entry)
		}
		for _, test := range result.Tests {
			if test.Reason == impact.Widened && len(result.Notes) == 0 || len(test.Why) > 0 && test.Why[0].From.Method != test.Method {
				t.Errorf("%s: %s is not explained", c.name, test.Method.ID())
			}
		}
	}
}

func TestHistories(t *testing.T) {
	t.Parallel()
	dir := fixture.Unpack(t, "-- app/A.java --\npackage app;\nclass A { int one() { return 1; } int two() { return 2; } }\n")
	classes := fixture.Javac(t, dir)
	p := commit(t, dir)
	p.request.Classes = []string{classes}
	p.git("checkout", "-q", "-b", "topic")
	p.replace("app/A.java", "return 1", "return 10")
	p.git("commit", "-qam", "topic")
	p.git("checkout", "-q", "main")
	p.replace("app/A.java", "return 2", "return 20")
	p.git("commit", "-qam", "main moves on")
	p.git("checkout", "-q", "topic")
	fixture.Write(t, dir, "app/A.java", p.read("app/A.java")) // git would refresh its index for this

	index := p.read(".git/index")
	analysis := impact.New(p.state())
	change, err := p.since(p.state(), "main")
	fixture.Check(t, err)
	fixture.Check(t, analysis.AddChange(t.Context(), change))
	result, err := analysis.Result(t.Context())
	fixture.Check(t, err)
	if !slices.Equal(result.Changed, []string{"app.A#one()"}) {
		t.Errorf("since the merge base, changed %v", result.Changed)
	}
	if p.read(".git/index") != index {
		t.Error("git's index was rewritten")
	}

	// Neither build output nor a cache in the checkout is a change.
	fixture.Write(t, dir, "out/app/A.class", "")
	cached, err := workspace.Open(dir, workspace.Options{Home: config.Home(filepath.Join(dir, ".cache"))})
	fixture.Check(t, err)
	defer cached.Close()
	fixture.Write(t, dir, ".cache/mirror/pom.xml", "<project/>")
	state, err := cached.Compiled(t.Context(), p.request)
	fixture.Check(t, err)
	if result, _ := p.impact(state); len(result.Notes) > 0 {
		t.Errorf("output and a cache gave %v", result.Notes)
	}

	// A changed file that is not compared is not read: this link leads to a terabyte.
	huge := filepath.Join(t.TempDir(), "huge")
	fixture.Check(t, os.WriteFile(huge, nil, 0o600))
	fixture.Check(t, os.Truncate(huge, 1<<40))
	fixture.Check(t, os.Symlink(huge, filepath.Join(dir, "data.bin")))
	if result, _ := p.impact(p.state()); !slices.ContainsFunc(result.Notes, func(n notice.Note) bool { return strings.Contains(n.Message, "data.bin changed") }) {
		t.Errorf("a new data file gave %v", result.Notes)
	}

	refuses := func(revision, code, advice string) {
		t.Helper()
		_, err := p.since(p.state(), revision)
		if err == nil || notice.AsError(err).Code != code || !strings.Contains(err.Error(), advice) {
			t.Errorf("base %s: got %v, want %s with %q", revision, err, code, advice)
		}
	}
	refuses("--output=x", "unknown-revision", "--output=x")
	shallow := filepath.Join(t.TempDir(), "shallow")
	p.git("clone", "-q", "--depth=1", "--no-single-branch", "file://"+filepath.ToSlash(dir), shallow)
	fixture.Check(t, os.RemoveAll(filepath.Join(dir, ".git")))
	refuses("HEAD", "no-git", "symbols")
	fixture.Check(t, os.Rename(filepath.Join(shallow, ".git"), filepath.Join(dir, ".git")))
	refuses("origin/main", "no-merge-base", "--unshallow")
}
