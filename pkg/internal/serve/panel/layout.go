package panel

import (
	"cmp"
	"math"
	"slices"
)

// The layered layout of Sugiyama, Tagawa and Toda, in pixels: break the cycles,
// put each box in a column, lead long arcs through waypoints, order each column
// to avoid crossings, and pull boxes level with their neighbours.
const (
	columnGap    = 80
	boxGap       = 14
	layoutSweeps = 4
)

// A box is a rectangle to be placed. X is its left side and Y its middle.
type box struct {
	W, H, X, Y float64

	column  int
	in, out []*box // neighbours in the columns before and after
}

// An arc leads from one box to another, through the waypoints that layOut gives it.
type arc struct {
	from, to *box
	// outward is set if the arc was found by walking from its head to its tail,
	// so that its tail should stay near its head.
	outward bool
	// backward arcs close a cycle, and run from right to left.
	backward bool
	// route holds the boxes from left to right, the ends included. It is empty for a loop.
	route []*box
}

// layOut places boxes so that none overlap and arcs run from left to right. It
// returns the size of the whole, whose top left corner is the origin. The
// boxes come in the order of a walk from the roots.
func layOut(boxes []*box, arcs []*arc) (width, height float64) {
	if len(boxes) == 0 {
		return 0, 0
	}
	columns := route(boxes, arcs, assignColumns(boxes, arcs))
	arrange(columns, boxes[0].column)
	top, bottom := boxes[0].Y, boxes[0].Y
	for _, column := range columns {
		widest := 0.0
		for _, b := range column {
			widest = max(widest, b.W)
			top, bottom = min(top, b.Y-b.H/2), max(bottom, b.Y+b.H/2)
		}
		for _, b := range column {
			b.X, b.W = width, widest
		}
		width += widest + columnGap
	}
	for _, column := range columns {
		for _, b := range column {
			b.Y -= top
		}
	}
	return width - columnGap, bottom - top
}

// spread widens the gaps of a layout that is narrower than wanted, and returns its new width.
func spread(boxes []*box, arcs []*arc, width, wanted float64) float64 {
	gaps, all := 0, map[*box]bool{}
	for _, b := range boxes {
		gaps, all[b] = max(gaps, b.column), true
	}
	for _, a := range arcs {
		for _, waypoint := range a.route {
			all[waypoint] = true
		}
	}
	extra := math.Floor(min(max(wanted-width, 0)/float64(max(gaps, 1)), 2*columnGap))
	for b := range all {
		b.X += extra * float64(b.column)
	}
	return width + extra*float64(gaps)
}

func (a *arc) ends() (left, right *box) {
	if a.backward {
		return a.to, a.from
	}
	return a.from, a.to
}

// assignColumns puts each box as near to the roots as its longest chain of
// arcs allows, and returns the number of columns.
func assignColumns(boxes []*box, arcs []*arc) int {
	leaving := map[*box][]*arc{}
	child := func(a *arc) *box {
		if a.outward {
			return a.from
		}
		return a.to
	}
	for _, a := range arcs {
		parent := a.from
		if a.outward {
			parent = a.to
		}
		leaving[parent] = append(leaving[parent], a)
	}
	const active, done = 1, 2
	state := map[*box]int{}
	var finished []*box
	var search func(*box)
	search = func(b *box) {
		state[b] = active
		for _, a := range leaving[b] {
			if a.backward = state[child(a)] == active; state[child(a)] == 0 {
				search(child(a))
			}
		}
		state[b] = done
		finished = append(finished, b)
	}
	for _, b := range boxes {
		if state[b] == 0 {
			search(b)
		}
	}
	first, last := 0, 0
	for _, b := range slices.Backward(finished) {
		first, last = min(first, b.column), max(last, b.column)
		for _, a := range leaving[b] {
			switch next := child(a); {
			case a.backward:
			case a.outward:
				next.column = min(next.column, b.column-1)
			default:
				next.column = max(next.column, b.column+1)
			}
		}
	}
	for _, b := range boxes {
		b.column -= first
	}
	return last - first + 1
}

// route gives each arc a waypoint in every column that it crosses, and returns
// the columns in their first order.
func route(boxes []*box, arcs []*arc, count int) [][]*box {
	columns := make([][]*box, count)
	add := func(b *box) {
		b.Y = float64(len(columns[b.column]))
		columns[b.column] = append(columns[b.column], b)
	}
	for _, b := range boxes {
		add(b)
	}
	for _, a := range arcs {
		left, right := a.ends()
		if left.column >= right.column {
			continue
		}
		a.route = []*box{left}
		for column := left.column + 1; column < right.column; column++ {
			waypoint := &box{column: column}
			add(waypoint)
			a.route = append(a.route, waypoint)
		}
		a.route = append(a.route, right)
		for i, b := range a.route[1:] {
			b.in, a.route[i].out = append(b.in, a.route[i]), append(a.route[i].out, b)
		}
	}
	for _, column := range columns {
		stack(column, func(*box) float64 { return 0 })
	}
	return columns
}

// arrange orders and places each column by its neighbours, sweeping away from
// the first root's column and back. The last sweep that orders runs away from
// it, which leaves a tree with no crossing.
func arrange(columns [][]*box, middle int) {
	before := func(b *box) []*box { return b.in }
	after := func(b *box) []*box { return b.out }
	both := func(b *box) []*box { return slices.Concat(b.in, b.out) }
	left, right := columns[:middle], columns[middle+1:]
	away := func(reorder bool) {
		for _, column := range slices.Backward(left) {
			settle(column, after, reorder)
		}
		for _, column := range right {
			settle(column, before, reorder)
		}
	}
	for sweep := range layoutSweeps {
		if sweep > 0 {
			for _, column := range left {
				settle(column, before, true)
			}
			for _, column := range slices.Backward(right) {
				settle(column, after, true)
			}
			settle(columns[middle], both, true)
		}
		away(true)
	}
	for range layoutSweeps {
		for _, column := range columns {
			settle(column, both, false)
		}
	}
	away(false)
}

// settle moves a column's boxes towards the mean of their neighbours.
func settle(column []*box, neighbours func(*box) []*box, reorder bool) {
	wanted := make(map[*box]float64, len(column))
	for _, b := range column {
		wanted[b] = b.Y
		if near := neighbours(b); len(near) > 0 {
			sum := 0.0
			for _, n := range near {
				sum += n.Y
			}
			wanted[b] = sum / float64(len(near))
		}
	}
	if reorder {
		slices.SortStableFunc(column, func(a, b *box) int { return cmp.Compare(wanted[a], wanted[b]) })
	}
	stack(column, func(b *box) float64 { return wanted[b] })
}

// stack places a column's boxes in order, as near to where they are wanted as
// they can be without touching. Boxes that would collide move as one run.
func stack(column []*box, wanted func(*box) float64) {
	type run struct{ sum, count float64 }
	var runs []run
	offsets := make([]float64, len(column))
	for i, b := range column {
		if i > 0 {
			offsets[i] = offsets[i-1] + (column[i-1].H+b.H)/2 + boxGap
		}
		r := run{wanted(b) - offsets[i], 1}
		for len(runs) > 0 {
			above := runs[len(runs)-1]
			if above.sum/above.count < r.sum/r.count {
				break
			}
			r, runs = run{r.sum + above.sum, r.count + above.count}, runs[:len(runs)-1]
		}
		runs = append(runs, r)
	}
	i := 0
	for _, r := range runs {
		for range int(r.count) {
			column[i].Y = r.sum/r.count + offsets[i]
			i++
		}
	}
}
