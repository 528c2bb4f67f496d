package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/kernel"
)

type som struct {
	_ parallel.Pad
	kernel.SOMConfig
	clock *kernel.Clock
	// After Online, online's tiles hold the current weights, and rows is out of date until updateRows.
	rows   kernel.Rows
	online *online

	index *search // nil after a change
	gaps  bool
	epoch epoch
	// These two are Search's scratch space.
	directions []float32
	best       []kernel.Neighbor
	_          parallel.Pad
}

func (b backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	s := &som{SOMConfig: config, clock: b.clock}
	s.rows = s.asRows(slices.Clone(weights))
	return s, nil
}

func (s *som) Share() func() kernel.SOM {
	s.buildIndex()
	s.online = nil // the index has its tiles
	config, clock, rows, shared := s.SOMConfig, s.clock, s.rows, s.index.index
	return func() kernel.SOM {
		return &som{SOMConfig: config, clock: clock, rows: rows, index: &search{index: shared}}
	}
}

func (s *som) SetGaps(gaps bool) { s.gaps = gaps }

func (s *som) asRows(patterns []float32) kernel.Rows {
	return kernel.Rows{Values: patterns, Features: s.Features, Stride: s.Stride()}
}

// updateRows copies only the tiles that moved, since a learner searches after every step.
func (s *som) updateRows() {
	if s.online == nil {
		return
	}
	for tile, moved := range s.online.moved {
		for unit := tile * tileRows; moved && unit < min(s.Units(), (tile+1)*tileRows); unit++ {
			s.online.weights.get(unit, s.rows.Row(unit))
		}
	}
	clear(s.online.moved)
}

// changeRows must be called before the rows are written. It drops the copies that would become stale.
func (s *som) changeRows() {
	s.updateRows()
	s.online, s.index = nil, nil
}

func (s *som) Weights() ([]float32, error) {
	s.updateRows()
	return slices.Clone(s.rows.Values), nil
}

func (s *som) Close() {}

// compared returns the vectors that a search compares: the rows themselves or, for cosine, their directions. A direction has one extra
// feature, which is 1 for a zero vector and otherwise 0, so that a zero vector is at a right angle to all others.
func (s *som) compared(rows kernel.Rows) kernel.Rows { return s.comparedIn(new([]float32), rows) }

// comparedIn is compared with a reusable buffer. The buffer must have no other use, since its padding has to stay zero.
func (s *som) comparedIn(buffer *[]float32, rows kernel.Rows) kernel.Rows {
	if s.Metric != kernel.Cosine {
		return rows
	}
	*buffer = parallel.Scratch(*buffer, rows.Len()*kernel.Stride(s.Features+1))
	directions := kernel.Rows{Values: *buffer, Features: s.Features + 1, Stride: kernel.Stride(s.Features + 1)}
	if parallel.Small(rows.Len(), 4*s.Features) {
		setDirections(directions, rows, 0, rows.Len())
	} else { // only cancellation fails it
		_ = parallel.For(context.Background(), rows.Len(), 4*s.Features, func(from, to int) { setDirections(directions, rows, from, to) })
	}
	return directions
}

func setDirections(directions, rows kernel.Rows, from, to int) {
	for i := from; i < to; i++ {
		squares, direction := 0.0, directions.Row(i)
		for _, v := range rows.Row(i) {
			squares += float64(v) * float64(v)
		}
		gain := inverseLength(squares)
		for j, v := range rows.Row(i) {
			direction[j] = float32(float64(v) * gain)
		}
		direction[rows.Features] = 0
		if squares == 0 {
			direction[rows.Features] = 1
		}
	}
}

func inverseLength(squares float64) float64 {
	return 1 / math.Sqrt(max(squares, math.SmallestNonzeroFloat64))
}

// noDirection reports whether row i of compared comes from a zero vector.
func (s *som) noDirection(compared kernel.Rows, i int) bool {
	return s.Metric == kernel.Cosine && compared.Row(i)[s.Features] != 0
}

// patchOrder walks the lattice in bands of rows, and turns at the end of each, so that a run of units is a patch of neighbours.
func (s *som) patchOrder(band int) rowOrder {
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

func (s *som) buildIndex() {
	ix, all := &index{metric: kernel.Euclidean}, &arrangement{maxK: math.MaxInt} // a map's units are neither shuffled nor left out
	if s.Height > 1 || !s.Box {                                                  // otherwise they are the centres of k-means, whose order means nothing
		ix.mapOrder = s.patchOrder
	}
	ix.centre.Store(s.epoch.centre)
	if s.online != nil && s.Metric != kernel.Cosine {
		all.tiles.Store(&s.online.weights)
		ix.asked.Store(leastQueries) // the tiles exist already, so even one query should use them
	}
	if s.Metric == kernel.Manhattan {
		ix.metric = kernel.Manhattan
	}
	s.updateRows()
	ix.rows = s.compared(s.rows)
	ix.arranged.Store(all)
	s.index = &search{index: ix}
}

func (s *som) Search(ctx context.Context, patterns kernel.Input[float32], winnersOnly bool, found []kernel.Nearest) error {
	defer s.clock.Computing()()
	k := min(2, s.Units())
	if winnersOnly {
		k = 1
	}
	if s.index == nil {
		s.buildIndex()
	}
	s.best, s.index.gaps = parallel.Scratch(s.best, k*len(found)), s.gaps
	best, compared := s.best, s.comparedIn(&s.directions, s.asRows(patterns.Values))
	err := s.index.findNeighbors(ctx, compared.Values, k, best)
	for i := 0; s.Metric == kernel.Cosine && i < len(best); i++ {
		best[i].Distance *= best[i].Distance / 2
		if s.noDirection(compared, i/k) {
			best[i] = kernel.Neighbor{Distance: 1, Row: int32(i % k)}
		}
	}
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
