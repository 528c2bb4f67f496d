package cpu

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/parallel"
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
			sum := sums[int(nearest.unit)*cell:][:cell]
			for j, v := range s.row(patterns, i) {
				sum[j] += float64(v)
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

// smooth applies h one axis at a time, for one column of units after another.
func (s *som) smooth(ctx context.Context, sums []float64, n kernel.Neighborhood) error {
	cell, least := s.stride+1, math.Exp(-kernel.EmptyCutoff)
	across, down := factors(nil, n.HalfReach, n.HalfDecay), factors(nil, n.RowReach, n.RowDecay)
	hit := make([][]int, s.Height) // the columns of each row that won any pattern
	for unit := range s.Units() {
		if sums[unit*cell+s.stride] > 0 {
			hit[unit/s.Width] = append(hit[unit/s.Width], unit%s.Width)
		}
	}
	return parallel.For(ctx, 2*s.Width, s.Height*s.Height*cell, func(from, to int) {
		alongRows, total := make([]float64, s.Height*cell), make([]float64, cell)
		for place := from; place < to; place++ { // in half columns
			if place%2 == 1 && !s.Hexagonal {
				continue
			}
			clear(alongRows)
			for y, columns := range hit {
				for _, x := range columns {
					if halves := s.HalvesApart(s.HalfSteps(x, y), place); halves < len(across) {
						floats.AddScaled(alongRows[y*cell:][:cell], across[halves], sums[(y*s.Width+x)*cell:][:cell])
					}
				}
			}
			for y := range s.Height {
				if s.HalfSteps(place/2, y) != place {
					continue
				}
				clear(total)
				for other := range s.Height {
					if rows := s.RowsApart(other, y); rows < len(down) && alongRows[other*cell+s.stride] > 0 {
						floats.AddScaled(total, down[rows], alongRows[other*cell:][:cell])
					}
				}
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
