package cpu

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// cell is the length of one unit's sums. They are float64, because float32 would lose the far tail of the neighbourhood, which decides
// the weights in a region without patterns.
func (s *som) cell() int { return s.Cell(s.gaps) }

// slicesOf is the number of slices that the rows are cut into, to be summed in parallel. Each must be long enough to pay for merging
// its cells.
func (s *som) slicesOf(rows int) int {
	const mostSlices, rowsPerUnit, leastRows = 16, 32, 1 << 13
	return max(1, min(mostSlices, rows/max(leastRows, rowsPerUnit*s.Units())))
}

func (s *som) Batch(ctx context.Context, patterns kernel.Input[float32], radii []float64, done func() error) error {
	defer s.clock.Computing()()
	rows := s.asRows(patterns.Values)
	compared, winners := s.compared(rows), make([]kernel.Neighbor, rows.Len())
	s.sums = make([]float64, s.Units()*s.cell()*s.slicesOf(rows.Len()))
	defer func() { s.sums = nil }()
	var kept margins
	// With a neighbourhood, units lie too close together for margins to last.
	if len(radii) > 1 && slices.Max(radii) == 0 && s.Metric == kernel.Euclidean && !s.gaps {
		kept = make(margins, rows.Len())
	}
	for _, radius := range radii {
		if err := s.search(ctx, compared, 1, winners, true, kept); err != nil {
			return err
		}
		if err := s.sumSlices(ctx, rows, winners); err != nil {
			return err
		}
		s.changeRows()
		before := s.rows
		if kept != nil {
			before.Values = slices.Clone(before.Values)
		}
		if err := s.smooth(ctx, s.sums, s.Neighborhood(radius, kernel.BatchCutoff)); err != nil {
			return err
		}
		if kept != nil {
			kept.shrink(winners, before, s.rows)
		}
		if err := done(); err != nil {
			return err
		}
	}
	return nil
}

func (s *som) AddSums(ctx context.Context, patterns []float32, sums []float64) error {
	defer s.clock.Computing()()
	rows := s.asRows(patterns)
	s.best, s.sums = parallel.Scratch(s.best, rows.Len()), parallel.Scratch(s.sums, len(sums)*s.slicesOf(rows.Len()))
	if err := s.search(ctx, s.comparedIn(&s.directions, rows), 1, s.best, true, nil); err != nil {
		return err
	}
	err := s.sumSlices(ctx, rows, s.best)
	floats.Add(sums, s.sums[:len(sums)])
	return err
}

func (s *som) Update(ctx context.Context, sums []float64, radius float64) error {
	defer s.clock.Computing()()
	s.changeRows()
	return s.smooth(ctx, sums, s.Neighborhood(radius, kernel.BatchCutoff))
}

func (s *som) Hits() ([]int, error) {
	hits := make([]int, s.Units())
	for unit := range hits {
		hits[unit] = int(s.sums[unit*s.cell()+s.Features])
	}
	return hits, nil
}

// sumSlices leaves the totals in the first slice's cells.
func (s *som) sumSlices(ctx context.Context, rows kernel.Rows, winners []kernel.Neighbor) error {
	size := s.Units() * s.cell()
	count := len(s.sums) / size
	err := parallel.For(ctx, count, len(rows.Values), func(from, to int) {
		for slice := from; slice < to; slice++ {
			first, end := parallel.Cut(len(winners), slice, count), parallel.Cut(len(winners), slice+1, count)
			s.sumByWinner(s.sums[slice*size:][:size], s.asRows(rows.Values[first*rows.Stride:]), winners[first:end])
		}
	})
	for others := range slices.Chunk(s.sums[size:], size) {
		floats.Add(s.sums[:size], others)
	}
	return err
}

func (s *som) sumByWinner(sums []float64, rows kernel.Rows, winners []kernel.Neighbor) {
	clear(sums)
	cell := s.cell()
	for i, winner := range winners {
		sum, x := sums[int(winner.Row)*cell:][:cell], rows.Values[i*rows.Stride:][:rows.Stride]
		for j := 0; s.gaps && j < s.Features; j++ {
			if x[j] != kernel.Gap {
				sum[j] += float64(x[j])
				sum[s.Features+1+j]++
			}
		}
		if !s.gaps {
			simd.AddWide(sum[:len(x)], x)
		}
		sum[rows.Features]++
	}
}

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
