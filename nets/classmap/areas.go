package classmap

import (
	"math"
	"slices"

	"github.com/vkann/vkann/nets/dataset"
)

// Areas adds up the pixels and the ground of each winner, over the maps of one input or of several.
type Areas struct {
	// These go by 1 + the winner. The square metres lack those of the latest input if its ground is even: it has the pixels since earlier.
	pixels, earlier []int
	metres          []float64
	// ground is of the latest input, whose index is file.
	ground   *ground
	file     int
	unplaced bool
}

// NewAreas takes the number of winners that there are.
func NewAreas(winners int) *Areas {
	return &Areas{pixels: make([]int, 1+winners), metres: make([]float64, 1+winners)}
}

// Add takes a winner for each of a batch's rows.
func (a *Areas) Add(batch dataset.Batch, winners []int32) error {
	if err := checkBatch(batch, winners, len(a.pixels)-1); err != nil {
		return err
	}
	if a.ground == nil || batch.File != a.file {
		for i := range a.metres {
			a.metres[i] = a.squareMetres(i)
		}
		a.ground, a.file, a.earlier = groundOf(batch), batch.File, slices.Clone(a.pixels)
		a.unplaced = a.unplaced || a.ground.lattice == nil && math.IsNaN(a.ground.even)
	}
	for _, winner := range winners {
		a.pixels[1+winner]++
	}
	if a.ground.lattice != nil {
		var areas []float64
		for y := batch.Window.Min.Y; y < batch.Window.Max.Y; y++ {
			areas = a.ground.appendRow(areas, batch.Window.Min.X, batch.Window.Dx(), y)
		}
		batch.EachPresent(func(pixel, row int) { a.metres[1+winners[row]] += areas[pixel] })
	}
	return nil
}

func (a *Areas) squareMetres(index int) float64 {
	if a.ground == nil || a.ground.lattice != nil {
		return a.metres[index]
	}
	return a.metres[index] + a.ground.even*float64(a.pixels[index]-a.earlier[index])
}

// Pixels counts a winner's. It takes −1 for those that have data but no winner.
func (a *Areas) Pixels(winner int) int { return a.pixels[1+winner] }

// Placed reports whether every input has had a grid in a known reference system, without which there are no hectares.
func (a *Areas) Placed() bool { return a.ground != nil && !a.unplaced }

// Hectares is the area of a winner's pixels, if they are [Areas.Placed].
func (a *Areas) Hectares(winner int) float64 { return a.squareMetres(1+winner) / 10_000 }
