package panel

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"jatlas/pkg/internal/java/symbol"
	"jatlas/pkg/internal/query"
)

const (
	// rowsPerPage is how many of the symbol's own neighbours the tree lists at once.
	rowsPerPage = 100
	// drawnBranches is how many neighbours of one method the picture draws, and
	// how many the tree lists below its first level.
	drawnBranches = 12
	// openBranches is how large a tree may grow by levels that nobody asked for.
	openBranches = 24
	// maxBranches ends the opening of branches, whatever the address asks for.
	maxBranches = 1500
	// packageChips is how many packages are offered as filters of a long list.
	packageChips = 8
)

// A callTree is the callers or the callees of a symbol, as far as they are open.
// Each method is continued at one branch, the nearest to a root.
type callTree struct {
	Direction query.Direction
	Roots     []*branch
	// Total counts the roots' neighbours, and Matching those that pass the filter.
	Total, Matching int
	Packages        []packageCount
	Pager           *pager
	JDKCalls        int
	// Idle counts the methods of the symbol that are no root, since no neighbour of theirs passes.
	Idle int

	around *neighbourhood
	// matchingOf splits Matching by root.
	matchingOf map[string]int
}

type packageCount struct {
	Name  string
	Count int
}

// A branch is a method in a tree, with the calls that join it to its parent.
type branch struct {
	Name  name
	Entry query.EntryPoint
	Kind  string
	// Site is the first of Sites calls.
	Site     place
	Sites    int
	InLambda bool

	// Count is the number of its neighbours, or -1 if they have not been asked for.
	Count    int
	Open     bool
	Children []*branch
	// More counts the neighbours of an open branch that are not among its children.
	More int
	// Repetition is "cycle" or "repeat" if the method is continued at another branch.
	Repetition string
	Selected   bool

	// Key is the method's name in an address, where it may stand on either side.
	Key                     string
	Toggle, Centre, Inspect address

	parent *branch
	calls  []query.Call
	asked  bool // it is open because the address says so
}

// sideMark starts the key of a method on one side of the symbol.
func sideMark(direction query.Direction) string {
	if direction == query.Callers {
		return "<"
	}
	return ">"
}

// newCallTree opens whole levels, down to depth, while the tree stays small,
// and then opens and closes the branches that the address names. So a click
// on one branch never changes another.
func newCallTree(around *neighbourhood, targets []string, depth int) *callTree {
	t := &callTree{Direction: around.direction, around: around, matchingOf: map[string]int{}}
	here := around.visit.Here
	first := t.firstLevel(targets)
	opened := t.openLevels(targets, first, depth)

	continued := map[string]*branch{}
	var queue []*branch
	for _, id := range targets {
		root := t.newBranch(nil, &bundle{far: id})
		root.Open = true
		continued[id] = root
		if len(first[id]) > 0 || len(targets) == 1 {
			t.Roots = append(t.Roots, root)
			queue = append(queue, root)
		} else if t.matchingOf[id] == 0 {
			t.Idle++
		}
	}
	for i := 0; i < len(queue); i++ {
		b := queue[i]
		id := b.Name.ID
		bundles := first[id]
		if b.parent != nil {
			b.asked = here.has("open", b.Key)
			b.Open = b.Repetition == "" && len(queue) < maxBranches && (b.asked || opened[id] && !here.has("close", b.Key))
			if _, known := around.bundles[id]; b.Open && !known {
				around.exploreFrom(id)
			}
			b.count(around)
			if b.Open = b.Open && b.Count > 0; !b.Open {
				b.Toggle = here.moved(b.Key, "close", "open")
				continue
			}
			b.Toggle = here.moved(b.Key, "open", "close")
			bundles = around.bundles[id][:min(b.Count, drawnBranches)]
			b.More = b.Count - len(bundles)
		} else {
			b.count(around)
		}
		for _, next := range bundles {
			child := t.newBranch(b, next)
			if earlier := continued[next.far]; earlier == nil {
				continued[next.far] = child
			} else {
				child.Repetition = child.repetitionOf(earlier)
			}
			b.Children = append(b.Children, child)
			queue = append(queue, child)
		}
	}
	return t
}

// firstLevel returns, for each root, its neighbours that pass the filter and
// are on this page.
func (t *callTree) firstLevel(targets []string) map[string][]*bundle {
	v := t.around.visit
	filter := squeezed(v.Here.Get("filter"))
	parameter := string(t.Direction) + "From"
	from := v.Here.number(parameter, 0)
	page, packages := map[string][]*bundle{}, map[string]int{}
	for _, id := range targets {
		for _, b := range t.around.bundles[id] {
			if t.Total++; filter != "" && !strings.Contains(squeezed(b.far)+"\n"+squeezed(nameOf(b.far).String()), filter) {
				continue
			}
			if t.Matching >= from && t.Matching < from+rowsPerPage {
				page[id] = append(page[id], b)
			}
			t.Matching++
			t.matchingOf[id]++
			owner, _, _ := symbol.Split(b.far)
			packages[symbol.Package(owner)]++
		}
	}
	t.Pager = v.pager(parameter, rowsPerPage, t.Matching)
	if delete(packages, ""); t.Matching > 2*drawnBranches && len(packages) > 1 {
		names := slices.SortedFunc(maps.Keys(packages), func(a, b string) int { return cmp.Or(packages[b]-packages[a], cmp.Compare(a, b)) })
		for _, name := range names[:min(len(names), packageChips)] {
			t.Packages = append(t.Packages, packageCount{name, packages[name]})
		}
	}
	return page
}

// squeezed returns a name in lower case and with no spaces, to be compared.
func squeezed(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

// offPage counts the symbol's methods whose neighbours are all on other pages, and those neighbours.
func (t *callTree) offPage() (methods, neighbours int) {
	methods, neighbours = len(t.matchingOf), t.Matching
	for _, root := range t.Roots {
		if n := t.matchingOf[root.Name.ID]; n > 0 {
			methods, neighbours = methods-1, neighbours-n
		}
	}
	return methods, neighbours
}

// openLevels returns the methods that are open before any click.
func (t *callTree) openLevels(targets []string, first map[string][]*bundle, depth int) map[string]bool {
	opened := map[string]bool{}
	var level []*bundle
	for _, id := range targets {
		opened[id] = true
		level = append(level, first[id]...)
	}
	for size := len(level); depth > 1; depth-- {
		var next []*bundle
		opening := map[string]bool{}
		for _, b := range level {
			if bundles, known := t.around.bundles[b.far]; known && !opened[b.far] && !opening[b.far] {
				opening[b.far] = true
				next = append(next, bundles[:min(len(bundles), drawnBranches)]...)
			}
		}
		if size += len(next); size > openBranches {
			break
		}
		maps.Copy(opened, opening)
		level = next
	}
	return opened
}

func (t *callTree) newBranch(parent *branch, from *bundle) *branch {
	v := t.around.visit
	b := &branch{Name: nameOf(from.far), Key: sideMark(t.Direction) + from.far, Centre: centredOn(v, from.far), parent: parent, calls: from.calls}
	if parent != nil {
		call := from.calls[0]
		b.Kind, b.Site, b.Sites = from.kind(), v.Place(call.Location), len(from.calls)
		b.InLambda = call.CallerLambda != "" && t.Direction == query.Callers || call.CalleeLambda != "" && t.Direction == query.Callees
		caller, callee := b.call(t.Direction)
		b.Inspect = inspecting(v, caller, callee)
		b.Selected = v.Here.Get("caller") == caller && v.Here.Get("callee") == callee
	}
	return b
}

// call returns the two ends of the calls that join a branch to its parent.
func (b *branch) call(direction query.Direction) (caller, callee string) {
	if direction == query.Callers {
		return b.Name.ID, b.parent.Name.ID
	}
	return b.parent.Name.ID, b.Name.ID
}

func (b *branch) count(around *neighbourhood) {
	b.Entry, b.Count = around.entries[b.Name.ID], -1
	if bundles, known := around.bundles[b.Name.ID]; known {
		b.Count = len(bundles)
	}
}

func (b *branch) repetitionOf(earlier *branch) string {
	for up := b.parent; up != nil; up = up.parent {
		if up == earlier {
			return "cycle"
		}
	}
	return "repeat"
}

// Expandable reports whether a click can open or close the branch.
func (b *branch) Expandable() bool { return b.parent != nil && b.Repetition == "" && b.Count != 0 }

// each calls yield for every branch of the tree, level by level.
func (t *callTree) each(yield func(*branch) bool) {
	queue := slices.Clone(t.Roots)
	for i := 0; i < len(queue) && yield(queue[i]); i++ {
		queue = append(queue, queue[i].Children...)
	}
}
