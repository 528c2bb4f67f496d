package cpu

import (
	"context"
	"math"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// profile is the neighbourhood function h along one axis, without the zeros at both ends.
type profile struct {
	first   int
	factors []float64
}

func newProfile(table []float64, count int, apart func(i int) int) (p profile) {
	for i := range count {
		if d := apart(i); d < len(table) {
			if p.factors == nil {
				p.first = i
			}
			p.factors = append(append(p.factors, make([]float64, i-p.first-len(p.factors))...), table[d])
		}
	}
	return p
}

// part returns the factors for the positions [from, from+count), renumbered from 0.
func (p profile) part(from, count int) profile {
	first, end := max(p.first, from), min(p.first+len(p.factors), from+count)
	if first >= end {
		return profile{}
	}
	return profile{first - from, p.factors[first-p.first : end-p.first]}
}

// weigh sets total to the sum of the cells, weighted by the factors. Each cell is as long as total.
func (p profile) weigh(total, cells []float64) {
	if p.factors == nil {
		clear(total)
		return
	}
	simd.WeightedSum(total, p.factors, cells[p.first*len(total):])
}

// smooth applies h one axis at a time. A block of columns shares each row of sums while that is in the cache.
func (s *som) smooth(ctx context.Context, sums []float64, n kernel.Neighborhood) error {
	const block = 4
	cell := s.cell()
	across, down := factors(nil, n.HalfReach, n.HalfDecay), factors(nil, n.RowReach, n.RowDecay)
	// Every unit's profile is a shifted part of one of three long ones: h centred on the last row, on the last column, and half a
	// column past it.
	last := s.Height - 1
	downward := newProfile(down, 2*last+1, func(i int) int { return s.RowsApart(max(0, i-last), max(0, last-i)) })
	var sideways [2]profile
	for half := range sideways {
		sideways[half] = newProfile(across, 2*s.Width, func(x int) int { return s.HalvesApart(2*x, 2*s.Width-2+half) })
	}
	var places []int // of the columns, in half columns
	for place := range 2 * s.Width {
		if place%2 == 0 || s.Hexagonal {
			places = append(places, place)
		}
	}
	column := s.Height * cell
	return parallel.With(ctx, ceilDiv(len(places), block), block*(s.Width+s.Height)*column/8, func() []float64 {
		return make([]float64, cell+min(block, len(places))*column)
	}, func(scratch []float64, b int) {
		total, alongRows, own := scratch[:cell], scratch[cell:], places[b*block:min(len(places), (b+1)*block)]
		for y := range s.Height {
			for i, place := range own {
				halves := place - s.HalfSteps(0, y) // from the row's first unit, and at least −1
				sideways[halves&1].part(s.Width-1-halves>>1, s.Width).weigh(alongRows[i*column+y*cell:][:cell], sums[y*s.Width*cell:])
			}
		}
		for i, place := range own {
			for y := range s.Height {
				if s.HalfSteps(place/2, y) != place {
					continue
				}
				downward.part(last-y, s.Height).weigh(total, alongRows[i*column:])
				s.setMean(s.rows.Row(y*s.Width+place/2), total)
			}
		}
	})
}

var leastCount = math.Exp(-kernel.EmptyCutoff)

func (s *som) setMean(w []float32, total []float64) {
	count := total[len(w)]
	least := max(leastCount, kernel.LeastPresent*count)
	for i := range w {
		if s.gaps {
			count = total[len(w)+1+i]
		}
		if count > least {
			w[i] = float32(total[i] / count)
		}
	}
}
