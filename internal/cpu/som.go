package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

type som struct {
	kernel.SOMConfig
	// One of these has the weights: the rows or, after Online, its tiles.
	rows   kernel.Rows
	online *online

	index *index // nil after a change
	gaps  bool
	sums  []float64 // a cell for each slice and unit, during Batch
}

func (backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	s := &som{SOMConfig: config}
	s.rows = s.asRows(slices.Clone(weights))
	return s, nil
}

func (s *som) SetGaps(gaps bool) { s.gaps = gaps }

func (s *som) asRows(patterns []float32) kernel.Rows {
	return kernel.Rows{Values: patterns, Features: s.Features, Stride: s.Stride()}
}

// updateRows ends a run of online steps.
func (s *som) updateRows() {
	for unit := 0; s.online != nil && unit < s.Units(); unit++ {
		s.online.weights.get(unit, s.rows.Row(unit))
	}
	s.online = nil
}

func (s *som) Weights() ([]float32, error) {
	s.updateRows()
	return slices.Clone(s.rows.Values), nil
}

func (s *som) Close() {}

// compared returns what a search compares: the rows themselves or, for cosine, their directions. Those have one
// more feature, which is 1 for a zero vector and so puts it at a right angle to the others.
func (s *som) compared(rows kernel.Rows) kernel.Rows {
	if s.Metric != kernel.Cosine {
		return rows
	}
	directions := kernel.Rows{Features: s.Features + 1, Stride: kernel.Stride(s.Features + 1)}
	directions.Values = make([]float32, rows.Len()*directions.Stride)
	_ = parallel.For(context.Background(), rows.Len(), 4*s.Features, func(from, to int) { // only cancellation fails it
		for i := from; i < to; i++ {
			squares, direction := 0.0, directions.Row(i)
			for _, v := range rows.Row(i) {
				squares += float64(v) * float64(v)
			}
			gain := inverseLength(squares)
			for j, v := range rows.Row(i) {
				direction[j] = float32(float64(v) * gain)
			}
			if squares == 0 {
				direction[s.Features] = 1
			}
		}
	})
	return directions
}

func inverseLength(squares float64) float64 {
	return 1 / math.Sqrt(max(squares, math.SmallestNonzeroFloat64))
}

// noDirection takes one of the compared rows.
func (s *som) noDirection(compared kernel.Rows, i int) bool {
	return s.Metric == kernel.Cosine && compared.Row(i)[s.Features] != 0
}

// patchOrder walks the lattice in bands, so that a run of units is a patch of neighbours.
func (s *som) patchOrder() rowOrder {
	const band = 8 // rows; the walk turns at the end of each
	units := make(rowOrder, 0, s.Units())
	for top := 0; top < s.Height; top += band {
		for x := range s.Width {
			if top/band%2 == 1 {
				x = s.Width - 1 - x
			}
			for y := top; y < min(s.Height, top+band); y++ {
				units = append(units, int32(y*s.Width+x))
			}
		}
	}
	return units
}

// search fills found with the best k units for each of the compared patterns.
func (s *som) search(ctx context.Context, compared kernel.Rows, k int, found []kernel.Neighbor, rowsOnly bool) error {
	if s.index == nil {
		s.index = &index{metric: kernel.Euclidean, mapOrder: s.patchOrder, enoughK: math.MaxInt} // a map's own order will do
		if s.online != nil && s.Metric != kernel.Cosine {
			s.index.tiles = &s.online.weights
		}
		if s.Metric == kernel.Manhattan {
			s.index.metric = kernel.Manhattan
		}
		s.updateRows()
		s.index.rows = s.compared(s.rows)
	}
	err := (&search{index: s.index, queries: compared.Values, k: k, found: found, rowsOnly: rowsOnly, gaps: s.gaps}).run(ctx)
	for i := 0; s.Metric == kernel.Cosine && i < len(found); i++ {
		found[i].Distance *= found[i].Distance / 2
		if s.noDirection(compared, i/k) {
			found[i] = kernel.Neighbor{Distance: 1, Row: int32(i % k)}
		}
	}
	return err
}

func (s *som) Search(ctx context.Context, patterns []float32, found []kernel.Nearest) error {
	defer kernel.Computing(ctx)()
	k := min(2, s.Units())
	if kernel.WinnersOnly(ctx) {
		k = 1
	}
	best := make([]kernel.Neighbor, k*len(found))
	err := s.search(ctx, s.compared(s.asRows(patterns)), k, best, false)
	for i := range found {
		found[i] = kernel.Nearest{Unit: best[k*i].Row, RunnerUp: -1, Distance: best[k*i].Distance}
		if k == 2 {
			found[i].RunnerUp = best[k*i+1].Row
		}
	}
	return err
}

// factors tabulates one axis of the neighbourhood, by distance.
func factors(table []float64, reach int, decay float64) []float64 {
	table = table[:0]
	for d := range reach + 1 {
		table = append(table, math.Exp(-decay*float64(d*d)))
	}
	return table
}
