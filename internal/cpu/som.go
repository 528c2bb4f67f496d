package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/cpu/simd"
	"github.com/vkann/vkann/internal/kernel"
)

type som struct {
	kernel.SOMConfig
	stride  int
	weights tiles
	// compared is what patterns are compared with: the weights or, for cosine, their directions.
	compared tiles
	zero     []bool // the units that have no direction; nil but for cosine
	measure  metric
}

func (backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	s := &som{SOMConfig: config, stride: config.Stride(), weights: newTiles(config.Features, weights), measure: squared}
	s.compared = s.weights
	switch config.Metric {
	case kernel.Manhattan:
		s.measure = absolute
	case kernel.Cosine:
		s.compared.values, s.zero = make([]float32, len(s.weights.values)), make([]bool, s.weights.padded())
		s.changed(0, s.weights.padded()/tileRows)
	}
	return s, nil
}

func (s *som) row(values []float32, i int) []float32 { return values[i*s.stride:][:s.stride] }

// changed follows every change of the weights in some tiles.
func (s *som) changed(from, to int) {
	for tile := from; tile < to && s.zero != nil; tile++ {
		var gains [tileRows]float64
		w, directions := s.weights.from(tile * tileRows)[:tileRows*s.Features], s.compared.from(tile*tileRows)
		for i, v := range w {
			gains[i%tileRows] += float64(v) * float64(v)
		}
		for lane, squares := range gains {
			gains[lane], s.zero[tile*tileRows+lane] = gain(squares), squares == 0
		}
		for i, v := range w {
			directions[i] = float32(float64(v) * gains[i%tileRows])
		}
	}
}

func gain(squares float64) float64 { return 1 / math.Sqrt(max(squares, math.SmallestNonzeroFloat64)) }

// prepare returns patterns as they are compared and, for cosine, marks those that have no direction.
func (s *som) prepare(patterns []float32) (_ []float32, zero []bool) {
	zero = make([]bool, len(patterns)/s.stride)
	if s.zero == nil {
		return patterns, zero
	}
	directions := make([]float32, len(patterns))
	for i := range zero {
		squares := 0.0
		for _, v := range s.row(patterns, i) {
			squares += float64(v) * float64(v)
		}
		zero[i], squares = squares == 0, gain(squares)
		for j, v := range s.row(patterns, i) {
			directions[i*s.stride+j] = float32(float64(v) * squares)
		}
	}
	return directions, zero
}

// candidate is a unit with a number that grows with its distance.
type candidate struct {
	sum  float32
	unit int32
}

var noCandidate = candidate{math.MaxFloat32, -1}

func (c candidate) before(other candidate) bool {
	return c.sum < other.sum || c.sum == other.sum && c.unit < other.unit
}

// placeOf finds the first of the least sums.
func placeOf(least float32, sums []float32) int {
	return simd.FirstBelow(sums, math.Float32frombits(math.Float32bits(least)+1))
}

// enter puts a run of units, which comes after all earlier ones, into a list of the best one or two.
func (s *som) enter(best []candidate, first int, sums []float32, zeroPattern bool) {
	const rightAngle = 2 // |x̂ − ŵ|², and what a zero vector counts as
	for i := 0; s.zero != nil && i < len(sums); i++ {
		if zeroPattern || s.zero[first+i] {
			sums[i] = rightAngle
		}
	}
	last := &best[len(best)-1]
	for range best {
		least := simd.Least(sums)
		if least >= last.sum {
			return
		}
		i := placeOf(least, sums)
		*last, sums[i] = (candidate{least, int32(first + i)}), math.MaxFloat32
		if least < best[0].sum {
			best[0], *last = *last, best[0]
		}
	}
}

// search returns so many of the best units for each prepared pattern.
func (s *som) search(ctx context.Context, patterns []float32, zero []bool, places int) ([]candidate, error) {
	best := slices.Repeat([]candidate{noCandidate}, places*len(zero))
	// Cutting a map up costs about as much as a hundred searches.
	if s.zero == nil && len(zero) >= 8*patchGroup && s.Units() >= 8*tileRows {
		if done, err := s.newPatches().search(ctx, patterns, best, places); done {
			return best, err
		}
		copy(best, slices.Repeat([]candidate{noCandidate}, places*patchGroup))
	}
	visit := func(q, first int, sums []float32) { s.enter(best[q*places:][:places], first, sums, zero[q]) }
	return best, s.compared.scan(ctx, patterns, s.measure, func(int, int) (visitor, func()) { return visit, func() {} })
}

func (s *som) Search(ctx context.Context, patterns []float32, found []kernel.Nearest) error {
	defer kernel.Computing(ctx)()
	patterns, zero := s.prepare(patterns)
	best, err := s.search(ctx, patterns, zero, 2)
	for i := range found {
		found[i] = kernel.Nearest{Unit: best[2*i].unit, RunnerUp: best[2*i+1].unit, Distance: best[2*i].sum}
		switch s.Metric {
		case kernel.Euclidean:
			found[i].Distance = float32(math.Sqrt(float64(found[i].Distance)))
		case kernel.Cosine:
			found[i].Distance /= 2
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

func (s *som) Weights() ([]float32, error) {
	weights := make([]float32, s.Units()*s.stride)
	for unit := range s.Units() {
		s.weights.get(unit, s.row(weights, unit))
	}
	return weights, nil
}

func (s *som) Close() {}
