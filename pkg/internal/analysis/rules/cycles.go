package rules

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"

	"jatlas/pkg/internal/config"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/java/symbol"
)

// maxExactSlices is the largest tangle whose lightest cut is found exactly. The
// work doubles with each slice.
const maxExactSlices = 16

// A dependency is all the uses of one slice by another.
type dependency struct {
	pairs map[[2]graph.Symbol]bool
	first graph.Use
	class graph.Type
}

// A sliceGraph holds dependencies by their two slices.
type sliceGraph map[string]map[string]*dependency

func (g sliceGraph) weight(from, to string) int {
	if d := g[from][to]; d != nil {
		return len(d.pairs)
	}
	return 0
}

var capture = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([^)]*\)`) })

// slicer returns what gives a class's slice, or "" if it is in none. A slice is
// named by the pattern with its captures filled in. With no capture, each package
// is one.
func slicer(pattern string) (func(class string) string, error) {
	expression, err := packageExpression(pattern, "")
	known := map[string]string{}
	return func(class string) string {
		pkg := symbol.Package(class)
		slice, ok := known[pkg]
		if ok {
			return slice
		}
		if captured := expression.FindStringSubmatch(pkg); len(captured) == 1 {
			slice = pkg
		} else if captured != nil {
			slice = capture().ReplaceAllStringFunc(strings.TrimSuffix(pattern, ".."), func(string) string {
				captured = captured[1:]
				return captured[0]
			})
		}
		known[pkg] = slice
		return slice
	}, err
}

func (c *checker) cycles(ctx context.Context, rule config.Rule) error {
	sliceOf, err := slicer(rule.NoCycles)
	if err != nil {
		return malformed(rule, "no_cycles", rule.NoCycles, err)
	}
	subjects := c.subjects(func(t graph.Type) bool { return sliceOf(t.Name()) != "" })
	if len(subjects) == 0 {
		return matchesNothing(rule, "no_cycles", rule.NoCycles, "the project")
	}
	g := sliceGraph{}
	for _, t := range subjects {
		if err := ctx.Err(); err != nil {
			return err
		}
		from := sliceOf(t.Name())
		if g[from] == nil {
			g[from] = map[string]*dependency{}
		}
		for _, u := range c.walker.Uses(t) {
			if to := sliceOf(u.To.Class); to != "" && to != from {
				if g[from][to] == nil {
					g[from][to] = &dependency{pairs: map[[2]graph.Symbol]bool{}, first: u, class: t}
				}
				g[from][to].pairs[[2]graph.Symbol{u.From, u.To}] = true
			}
		}
	}

	for _, tangle := range g.tangles() {
		order := g.lightestOrder(tangle)
		for i, from := range order {
			for j, to := range order {
				d := g[from][to]
				if d == nil {
					continue
				}
				advice := "This is among the lightest edges to cut"
				if i < j {
					advice = "This edge closes it"
				}
				c.Findings = append(c.Findings, Finding{
					Rule: rule.Name, From: from, To: to, minor: i < j,
					Type: d.class, Method: d.first.Method, Field: d.first.Field(), Line: d.first.Line,
					Message: fmt.Sprintf("cycle: %s → %s. %s: %d use(s), such as %s using %s", from, strings.Join(g.route(to, from), " → "),
						advice, len(d.pairs), symbol.Short(d.first.From.ID()), symbol.Short(d.first.To.ID())),
				})
			}
		}
	}
	return nil
}

// routes returns, for each slice that start leads to, the one before it on a
// shortest way there.
func (g sliceGraph) routes(start string) map[string]string {
	previous := map[string]string{start: ""}
	for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range slices.Sorted(maps.Keys(g[queue[0]])) {
			if _, seen := previous[next]; !seen {
				previous[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	return previous
}

func (g sliceGraph) route(from, to string) (way []string) {
	for previous := g.routes(from); to != ""; to = previous[to] {
		way = append(way, to)
	}
	slices.Reverse(way)
	return way
}

// tangles returns the sets of slices that all lead to one another.
func (g sliceGraph) tangles() (all [][]string) {
	names := slices.Sorted(maps.Keys(g))
	reach := map[string]map[string]string{}
	for _, slice := range names {
		reach[slice] = g.routes(slice)
	}
	for _, slice := range names {
		tangle := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
			_, there := reach[slice][other]
			_, back := reach[other][slice]
			return !there || !back
		})
		if len(tangle) > 1 && tangle[0] == slice {
			all = append(all, tangle)
		}
	}
	return all
}

// lightestOrder sorts a tangle so that the dependencies that point backwards,
// whose removal ends all its cycles, weigh least.
func (g sliceGraph) lightestOrder(tangle []string) []string {
	if len(tangle) > maxExactSlices {
		return g.greedyOrder(tangle)
	}
	weights := make([][]int, len(tangle))
	for i, from := range tangle {
		for _, to := range tangle {
			weights[i] = append(weights[i], g.weight(from, to))
		}
	}
	// cost[set] is the least backward weight among the slices of set, and
	// last[set] the slice that then comes last.
	cost, last := make([]int, 1<<len(tangle)), make([]int, 1<<len(tangle))
	for set := 1; set < len(cost); set++ {
		cost[set] = -1
		for i := range tangle {
			if set&(1<<i) == 0 {
				continue
			}
			total := cost[set&^(1<<i)]
			for rest := uint(set &^ (1 << i)); rest != 0; rest &= rest - 1 {
				total += weights[i][bits.TrailingZeros(rest)]
			}
			if cost[set] < 0 || total < cost[set] {
				cost[set], last[set] = total, i
			}
		}
	}
	var order []string
	for set := len(cost) - 1; set != 0; set &^= 1 << last[set] {
		order = append(order, tangle[last[set]])
	}
	slices.Reverse(order)
	return order
}

// greedyOrder takes next the slice that most outweighs its users.
func (g sliceGraph) greedyOrder(tangle []string) (order []string) {
	for rest := slices.Clone(tangle); len(rest) > 0; {
		balance := map[string]int{}
		for _, slice := range rest {
			for _, other := range rest {
				balance[slice] += g.weight(slice, other) - g.weight(other, slice)
			}
		}
		next := slices.MaxFunc(rest, func(a, b string) int { return cmp.Compare(balance[a], balance[b]) })
		order = append(order, next)
		rest = slices.DeleteFunc(rest, func(slice string) bool { return slice == next })
	}
	return order
}
