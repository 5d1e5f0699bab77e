package panel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// randomWalk returns boxes around one root, with callers and callees joined by
// a tree and then by extra arcs, which may close cycles.
func randomWalk(random *rand.Rand, extra int) (boxes []*box, arcs []*arc) {
	add := func() *box {
		boxes = append(boxes, &box{W: 60 + 200*random.Float64(), H: 44 + 18*float64(random.IntN(2))})
		return boxes[len(boxes)-1]
	}
	root := add()
	for _, outward := range []bool{true, false} {
		side := []*box{root}
		join := func(parent, child *box) {
			if outward {
				parent, child = child, parent
			}
			arcs = append(arcs, &arc{from: parent, to: child, outward: outward})
		}
		for range random.IntN(25) {
			parent := side[random.IntN(len(side))]
			side = append(side, add())
			join(parent, side[len(side)-1])
		}
		for range extra {
			join(side[random.IntN(len(side))], side[random.IntN(len(side))])
		}
	}
	return boxes, arcs
}

func TestLayoutKeepsBoxesAndLinesApart(t *testing.T) {
	const slack = 1e-6
	for seed := range uint64(300) {
		boxes, arcs := randomWalk(rand.New(rand.NewPCG(seed, 1)), int(seed%10))
		width, height := layOut(boxes, arcs)
		placed := boxes
		for _, a := range arcs {
			if (a.route == nil) != (a.from == a.to) {
				t.Fatalf("seed %d: only a loop may have no route", seed)
			}
			for i := 1; i < len(a.route); i++ {
				if gap := a.route[i].X - a.route[i-1].X - a.route[i-1].W; math.Abs(gap-columnGap) > slack {
					t.Fatalf("seed %d: a line leaps %v pixels, and not to the next column", seed, gap)
				}
			}
			if len(a.route) > 2 {
				placed = append(placed, a.route[1:len(a.route)-1]...)
			}
		}
		for i, a := range placed {
			if a.X < 0 || a.X+a.W > width+slack || a.Y-a.H/2 < -slack || a.Y+a.H/2 > height+slack {
				t.Fatalf("seed %d: %+v is outside %v by %v", seed, a, width, height)
			}
			for _, b := range placed[:i] {
				if a.X < b.X+b.W && b.X < a.X+a.W && math.Abs(a.Y-b.Y) < (a.H+b.H)/2+boxGap-slack {
					t.Fatalf("seed %d: %+v touches %+v", seed, a, b)
				}
			}
		}
	}
}

func TestLayoutOfATreeHasNoCrossing(t *testing.T) {
	for seed := range uint64(300) {
		boxes, arcs := randomWalk(rand.New(rand.NewPCG(seed, 2)), 0)
		layOut(boxes, arcs)
		for _, a := range arcs {
			for _, b := range arcs {
				if a.backward || a.from.X == b.from.X && a.from.Y < b.from.Y && a.to.Y > b.to.Y {
					t.Fatalf("seed %d: two lines cross, or one runs backwards", seed)
				}
			}
		}
	}
}
