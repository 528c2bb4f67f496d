package cpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkann/vkann/internal/kernel"
	"github.com/vkann/vkann/internal/parallel"
)

type som struct {
	kernel.SOMConfig
	stride  int
	weights []float32
	// compared is what patterns are compared with: the weights or, for cosine, their directions.
	compared []float32
	zero     []bool // the units that have no direction; nil but for cosine
}

func (backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	s := &som{SOMConfig: config, stride: config.Stride(), weights: slices.Clone(weights)}
	if s.compared = s.weights; config.Metric == kernel.Cosine {
		s.compared, s.zero = make([]float32, len(weights)), make([]bool, config.Units())
		for unit := range config.Units() {
			s.changed(unit)
		}
	}
	return s, nil
}

func (s *som) row(values []float32, i int) []float32 { return values[i*s.stride:][:s.stride] }

// changed follows every change of a unit's weights.
func (s *som) changed(unit int) {
	if s.zero != nil {
		s.zero[unit] = !normalize(s.row(s.compared, unit), s.row(s.weights, unit))
	}
}

// candidate is a unit with a number that grows with its distance.
type candidate struct {
	sum  float32
	unit int32
}

var nobody = candidate{math.MaxFloat32, -1}

// prepare returns the pattern as it is compared, in spare if need be; or nil if it has no direction.
func (s *som) prepare(spare, x []float32) []float32 {
	switch {
	case s.zero == nil:
		return x
	case normalize(spare, x):
		return spare
	}
	return nil
}

// bestTwo searches the units from up to to, for a prepared pattern.
func (s *som) bestTwo(x []float32, from, to int) (best, second candidate) {
	const rightAngle = 2 // |x̂ − ŵ|², and what a zero vector counts as
	best, second = nobody, nobody
	for unit := from; unit < to; unit++ {
		sum := float32(rightAngle)
		if x != nil {
			// A zero unit lies at 1 from any direction, so the bound lets through each that counts.
			skipped, found := firstCloser(s.Metric, x, s.compared[unit*s.stride:to*s.stride], second.sum)
			if unit += skipped; unit == to {
				break
			}
			if s.zero == nil || !s.zero[unit] {
				sum = found
			}
		}
		if next := (candidate{sum, int32(unit)}); sum < best.sum {
			best, second = next, best
		} else if sum < second.sum {
			second = next
		}
	}
	return best, second
}

func (s *som) Search(ctx context.Context, patterns []float32, found []kernel.Nearest) error {
	return parallel.For(ctx, len(found), len(s.weights), func(from, to int) {
		spare := make([]float32, s.stride)
		for i := from; i < to; i++ {
			best, second := s.bestTwo(s.prepare(spare, s.row(patterns, i)), 0, s.Units())
			found[i] = kernel.Nearest{Unit: best.unit, RunnerUp: second.unit, Distance: best.sum}
			switch s.Metric {
			case kernel.Euclidean:
				found[i].Distance = float32(math.Sqrt(float64(best.sum)))
			case kernel.Cosine:
				found[i].Distance /= 2
			}
		}
	})
}

// factors tabulates one axis of the neighbourhood, by distance.
func factors(table []float64, reach int, decay float64) []float64 {
	table = table[:0]
	for d := range reach + 1 {
		table = append(table, math.Exp(-decay*float64(d*d)))
	}
	return table
}

func (s *som) Weights() ([]float32, error) { return slices.Clone(s.weights), nil }

func (s *som) Close() {}
