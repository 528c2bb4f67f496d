package lattice

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestAdjacentPairs(t *testing.T) {
	for l, want := range map[Lattice]int{
		{3, 2, true, false}: 9, {11, 7, true, false}: 196, {3, 2, false, false}: 11, {1, 1, true, false}: 0,
		{5, 4, true, true}: 3 * 20, {5, 3, false, true}: 4 * 15, {2, 1, false, true}: 1,
	} {
		ends := 0
		for unit := range l.Units() {
			ends += len(l.Neighbors(unit))
		}
		if ends != 2*want {
			t.Errorf("%+v: %d pairs, want %d", l, ends/2, want)
		}
	}
}

func TestNeighborsAreTheUnitsOneStepAwayInThePlane(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := Lattice{Width: rapid.IntRange(1, 8).Draw(t, "width"), Height: rapid.IntRange(1, 8).Draw(t, "height"), Hexagonal: true}
		a, b := rapid.IntRange(0, l.Units()-1).Draw(t, "a"), rapid.IntRange(0, l.Units()-1).Draw(t, "b")
		ax, ay := l.Position(a)
		bx, by := l.Position(b)
		want := math.Abs(math.Hypot(ax-bx, ay-by)-1) < 1e-9
		if l.Adjacent(a, b) != want || slices.Contains(l.Neighbors(a), b) != want {
			t.Fatal("want", want)
		}
	})
}
