// Package lattice is the geometry of a self-organizing map. Training, the U-matrix,
// the topographic error and the plots all take their positions and neighbours from it.
package lattice

import (
	"math"
	"slices"
)

// Lattice holds unit y·Width + x at column x of row y.
type Lattice struct {
	Width, Height int
	Hexagonal     bool
	Toroidal      bool // a hexagonal torus needs an even height
}

// Units is their number.
func (l Lattice) Units() int { return l.Width * l.Height }

// RowStep is the distance between rows, where that between columns is 1.
func (l Lattice) RowStep() float64 {
	if l.Hexagonal {
		return math.Sqrt(3) / 2
	}
	return 1
}

// HalfSteps is a unit's place along its row, in half columns. On a hexagonal
// lattice every other row is shifted right, and the last is not, as in MiniSom.
func (l Lattice) HalfSteps(x, y int) int {
	if l.Hexagonal {
		return 2*x + (l.Height-1-y)&1
	}
	return 2 * x
}

// Position is where a unit lies in the plane.
func (l Lattice) Position(unit int) (x, y float64) {
	row := unit / l.Width
	return float64(l.HalfSteps(unit%l.Width, row)) / 2, float64(row) * l.RowStep()
}

func (l Lattice) apart(a, b, period int) int {
	d := max(a-b, b-a)
	if l.Toroidal {
		return min(d, period-d)
	}
	return d
}

// HalvesApart is the distance between two results of HalfSteps, the short way round.
func (l Lattice) HalvesApart(a, b int) int { return l.apart(a, b, 2*l.Width) }

// RowsApart is the distance between two rows, the short way round.
func (l Lattice) RowsApart(a, b int) int { return l.apart(a, b, l.Height) }

// Adjacent reports whether two units touch: each has up to 8 neighbours, or 6 on a hexagonal lattice.
func (l Lattice) Adjacent(a, b int) bool {
	ay, by := a/l.Width, b/l.Width
	// In the next row of a hexagonal lattice the distances are odd, so this leaves two of them.
	return a != b && l.RowsApart(ay, by) <= 1 && l.HalvesApart(l.HalfSteps(a%l.Width, ay), l.HalfSteps(b%l.Width, by)) <= 2
}

// Neighbors lists the units adjacent to one.
func (l Lattice) Neighbors(unit int) (found []int) {
	for i := range 9 {
		x, y := (unit%l.Width+i%3-1+l.Width)%l.Width, (unit/l.Width+i/3-1+l.Height)%l.Height
		if other := y*l.Width + x; l.Adjacent(unit, other) && !slices.Contains(found, other) {
			found = append(found, other)
		}
	}
	return found
}

// Around returns a run of indices that covers those within reach of centre, along an axis of the given size. Its length does not
// depend on centre. On a torus it may pass the end, so take its indices modulo size.
func (l Lattice) Around(centre, reach, size int) (first, count int) {
	count = min(2*reach+1, size)
	if l.Toroidal {
		return (centre - count/2 + size) % size, count
	}
	return max(0, min(centre-reach, size-count)), count
}
