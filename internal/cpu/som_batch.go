package cpu

import (
	"context"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/base/parallel"
	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

// epoch is the state of batch training.
type epoch struct {
	// sums has a cell for each slice of the patterns and each unit. The first slice's become the totals.
	sums []float64
	seen int // the patterns so far

	// These are for k-means. losses is for the margins, and centre keeps the rounded rows valid.
	history history
	losses  []float32
	centre  *[]float32
}

// cell is the length of one unit's sums. They are float64, because float32 would lose the far tail of the neighbourhood, which decides
// the weights in a region without patterns.
func (s *som) cell() int { return s.Cell(s.gaps) }

// slicesOf is the number of slices that the rows are cut into, to be summed in parallel. Each must be long enough to pay for merging
// its cells.
func (s *som) slicesOf(rows int) int {
	const mostSlices, rowsPerUnit, leastRows = 16, 32, 1 << 13
	return max(1, min(mostSlices, rows/max(leastRows, rowsPerUnit*s.Units())))
}

func (s *som) Revisit(patterns int, bytes int64) {
	s.epoch = epoch{}
	if patterns > 0 && s.Metric == kernel.Euclidean && !s.gaps {
		s.changeRows()
		s.epoch = epoch{history: newHistory(patterns, s.rows, bytes), losses: make([]float32, s.Units()), centre: new(centreOf(s.rows))}
	}
}

func (s *som) Batch(ctx context.Context, patterns kernel.Input[float32], radii []float64, done func() error) error {
	defer s.clock.Computing()()
	defer s.Revisit(0, 0)
	if len(radii) > 1 && slices.Max(radii) == 0 { // with a neighbourhood, units lie too close together for margins to last
		s.Revisit(patterns.Len(s.Stride()), math.MaxInt64)
	}
	for _, radius := range radii {
		totals, err := s.sum(ctx, patterns)
		if err == nil {
			err = s.update(ctx, totals, radius)
		}
		if err == nil {
			err = done()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *som) AddSums(ctx context.Context, patterns []float32, sums []float64) error {
	defer s.clock.Computing()()
	totals, err := s.sum(ctx, kernel.OnHost(patterns))
	floats.Add(sums, totals)
	return err
}

func (s *som) Update(ctx context.Context, sums []float64, radius float64) error {
	defer s.clock.Computing()()
	return s.update(ctx, sums, radius)
}

func (s *som) update(ctx context.Context, sums []float64, radius float64) error {
	s.changeRows()
	before, e := s.rows, &s.epoch
	if e.losses != nil {
		before.Values = slices.Clone(before.Values)
	}
	err := s.smooth(ctx, sums, s.Neighborhood(radius, kernel.BatchCutoff))
	e.seen = 0
	if err != nil || e.losses == nil {
		return err
	}
	moves := movesOf(before, s.rows)
	e.losses = marginLosses(moves)
	if e.history.bands == nil {
		return nil
	}
	return e.history.bands.follow(ctx, s.rows, moves)
}

func (s *som) Hits() ([]int, error) {
	hits := make([]int, s.Units())
	for unit := range hits {
		hits[unit] = int(s.epoch.sums[unit*s.cell()+s.Features])
	}
	return hits, nil
}

// sum adds up the next patterns of an epoch, by their winners. A core takes one slice at a time, and makes, searches and sums
// each block of it while that is in its cache. If there are too few slices for that, the cores share each search.
func (s *som) sum(ctx context.Context, patterns kernel.Input[float32]) (totals []float64, _ error) {
	if s.index == nil {
		s.buildIndex()
	}
	e, rows, size := &s.epoch, patterns.Len(s.Stride()), s.Units()*s.cell()
	count := s.slicesOf(rows)
	e.sums = parallel.Scratch(e.sums, count*size)
	newSummer := func() *summer {
		return &summer{som: s, search: search{index: s.index.index, gaps: s.gaps, serial: count >= 2*runtime.GOMAXPROCS(0)}}
	}
	err := parallel.With(ctx, count, math.MaxInt, newSummer, func(w *summer, slice int) {
		w.sumSlice(ctx, e.sums[slice*size:][:size], patterns, parallel.Cut(rows, slice, count), parallel.Cut(rows, slice+1, count))
	})
	for others := range slices.Chunk(e.sums[size:], size) {
		floats.Add(e.sums[:size], others)
	}
	e.seen += rows
	return e.sums[:size], err
}

// summer is one goroutine's scratch space for summing slices.
type summer struct {
	som              *som
	search           search
	room, directions []float32
	winners          []int32
}

// blockRows fits a block in the second-level cache, unless the search needs more queries at once: to share them among the cores, or
// to find some for each part of a large map.
func (w *summer) blockRows() int {
	const cachedValues, mostValues, rowsPerUnit = 1 << 16, 1 << 23, 4
	s := w.som
	if !w.search.serial {
		return max(1, min(mostValues/s.Stride(), 1<<16))
	}
	return max(1, min(mostValues/s.Stride(), max(cachedValues/s.Stride(), rowsPerUnit*s.Units(), 4*tileRows)))
}

// sumSlice sets sums to those of patterns [start, end). The caller sees any cancellation.
func (w *summer) sumSlice(ctx context.Context, sums []float64, patterns kernel.Input[float32], start, end int) {
	s, read := w.som, patterns.RangeOnAllCores
	if w.search.serial {
		read = patterns.Range
	}
	clear(sums)
	blocks := ceilDiv(end-start, w.blockRows())
	for block := range blocks {
		first := start + parallel.Cut(end-start, block, blocks)
		rows := s.asRows(read(first, start+parallel.Cut(end-start, block+1, blocks)-first, s.Stride(), &w.room))
		winners, err := w.findWinners(ctx, rows, s.epoch.seen+first)
		if err != nil {
			return
		}
		s.addByWinner(sums, rows, winners)
	}
}

// findWinners takes the number of the first row in its epoch.
func (w *summer) findWinners(ctx context.Context, rows kernel.Rows, first int) ([]int32, error) {
	s := w.som
	if h := s.epoch.history.part(first, rows.Len()); h.winners != nil {
		return h.winners, w.search.updateWinners(ctx, rows.Values, h, s.epoch.losses)
	}
	w.winners = parallel.Scratch(w.winners, rows.Len())
	compared := s.comparedIn(&w.directions, rows)
	err := w.search.findWinners(ctx, compared.Values, w.winners)
	for i := 0; s.Metric == kernel.Cosine && i < len(w.winners); i++ {
		if s.noDirection(compared, i) {
			w.winners[i] = 0
		}
	}
	return w.winners, err
}

func (s *som) addByWinner(sums []float64, rows kernel.Rows, winners []int32) {
	cell := s.cell()
	if !s.gaps {
		simd.AddRows(winners, rows.Values, rows.Stride, sums, cell)
	}
	for i := 0; s.gaps && i < len(winners); i++ {
		sum := sums[int(winners[i])*cell:][:cell]
		for j, v := range rows.Row(i) {
			if v != kernel.Gap {
				sum[j] += float64(v)
				sum[s.Features+1+j]++
			}
		}
	}
	counts := sums[s.Features:]
	for _, winner := range winners {
		counts[int(winner)*cell]++
	}
}
