package cpu

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

// Batch keeps cells of float64, each a sum of patterns and then their count: float32
// would lose the far tail of the neighbourhood, which decides an empty region's weights.
func (s *som) Batch(ctx context.Context, patterns []float32, radii []float64, done func() error) error {
	defer kernel.Computing(ctx)()
	cell := s.stride + 1
	prepared, zero := s.prepare(patterns)
	sums := make([]float64, s.Units()*cell)
	for _, radius := range radii {
		found, err := s.search(ctx, prepared, zero, 1)
		if err != nil {
			return err
		}
		clear(sums)
		for i, nearest := range found {
			sum, x := sums[int(nearest.unit)*cell:][:cell], s.row(patterns, i)
			for j := 0; j < len(x); j += 4 {
				to, from := (*[4]float64)(sum[j:]), (*[4]float32)(x[j:])
				to[0], to[1], to[2], to[3] = to[0]+float64(from[0]), to[1]+float64(from[1]), to[2]+float64(from[2]), to[3]+float64(from[3])
			}
			sum[s.stride]++
		}
		if err := s.smooth(ctx, sums, s.Neighborhood(radius, kernel.BatchCutoff)); err != nil {
			return err
		}
		s.changed(0, s.weights.padded()/tileRows)
		if err := done(); err != nil {
			return err
		}
	}
	return nil
}

// profile is one axis of h around a place, from its first factor that is not 0 to its last.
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

// part is what falls on so many places, counted from another.
func (p profile) part(from, count int) profile {
	first, end := max(p.first, from), min(p.first+len(p.factors), from+count)
	if first >= end {
		return profile{}
	}
	return profile{first - from, p.factors[first-p.first : end-p.first]}
}

// weigh sets total to the weighted sum of cells that are each as long.
func (p profile) weigh(total, cells []float64) {
	clear(total)
	if p.factors != nil {
		matrix := blas64.General{Rows: len(p.factors), Cols: len(total), Stride: len(total), Data: cells[p.first*len(total):]}
		blas64.Gemv(blas.Trans, 1, matrix, blas64.Vector{Inc: 1, Data: p.factors}, 1, blas64.Vector{Inc: 1, Data: total})
	}
}

// smooth applies h one axis at a time, for one column of units after another.
func (s *som) smooth(ctx context.Context, sums []float64, n kernel.Neighborhood) error {
	cell, least := s.stride+1, math.Exp(-kernel.EmptyCutoff)
	across, down := factors(nil, n.HalfReach, n.HalfDecay), factors(nil, n.RowReach, n.RowDecay)
	// Each place takes a part of these: h around the last row, and around the last column and half a column further.
	last := s.Height - 1
	downward := newProfile(down, 2*last+1, func(i int) int { return s.RowsApart(max(0, i-last), max(0, last-i)) })
	var sideways [2]profile
	for half := range sideways {
		sideways[half] = newProfile(across, 2*s.Width, func(x int) int { return s.HalvesApart(2*x, 2*s.Width-2+half) })
	}
	return parallel.For(ctx, 2*s.Width, s.Height*(s.Width+s.Height)*cell/4, func(from, to int) {
		alongRows, total := make([]float64, s.Height*cell), make([]float64, cell)
		for place := from; place < to; place++ { // in half columns
			if place%2 == 1 && !s.Hexagonal {
				continue
			}
			for y := range s.Height {
				halves := place - s.HalfSteps(0, y) // from the row's first unit, and at least −1
				sideways[halves&1].part(s.Width-1-halves>>1, s.Width).weigh(alongRows[y*cell:][:cell], sums[y*s.Width*cell:])
			}
			for y := range s.Height {
				if s.HalfSteps(place/2, y) != place {
					continue
				}
				downward.part(last-y, s.Height).weigh(total, alongRows)
				if total[s.stride] > least {
					s.setMean(y*s.Width+place/2, total)
				}
			}
		}
	})
}

func (s *som) setMean(unit int, total []float64) {
	for i, w := 0, s.weights.from(unit); i < s.Features; i++ {
		w[i*tileRows] = float32(total[i] / total[s.stride])
	}
}
