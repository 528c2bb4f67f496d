package cpuref

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vkann/vkann/internal/kernel"
)

type som struct {
	config  kernel.SOMConfig
	weights index
	hits    []int
	gaps    bool
}

func (backend) NewSOM(config kernel.SOMConfig, weights []float32) (kernel.SOM, error) {
	s := &som{config: config}
	for unit := range config.Units() {
		s.weights = append(s.weights, s.row(weights, unit))
	}
	return s, nil
}

func (s *som) SetGaps(gaps bool) { s.gaps = gaps }

func (s *som) row(values []float32, i int) []float64 {
	return widen(values[i*s.config.Stride():][:s.config.Stride()])
}

func (s *som) nearest(x []float64) kernel.Nearest {
	units, gain := s.weights, 1.0
	if slices.Contains(x, kernel.Gap) {
		units = nil
		for _, w := range s.weights {
			units = append(units, s.present(w, x))
		}
		x = s.present(x, x)
		gain = float64(s.config.Features) / float64(len(x))
	}
	if s.config.Metric == kernel.Euclidean {
		gain = math.Sqrt(gain)
	}
	best := append(units.nearest(s.config.Metric, x, min(2, len(units))), kernel.Neighbor{Row: -1})
	return kernel.Nearest{Unit: best[0].Row, RunnerUp: best[1].Row, Distance: float32(gain * float64(best[0].Distance))}
}

// present returns the values of the features that x has.
func (s *som) present(values, x []float64) (kept []float64) {
	for i, v := range x[:s.config.Features] {
		if v != kernel.Gap {
			kept = append(kept, values[i])
		}
	}
	return kept
}

// h is the neighbourhood function.
func (s *som) h(winner, unit int, radius float64) float64 {
	c := s.config
	wx, wy := c.Position(winner)
	ux, uy := c.Position(unit)
	dx, dy := math.Abs(wx-ux), math.Abs(wy-uy)
	if c.Toroidal {
		dx, dy = min(dx, float64(c.Width)-dx), min(dy, float64(c.Height)*c.RowStep()-dy)
	}
	switch {
	case winner == unit, c.Box && max(dx, dy) <= radius+kernel.BoxSlack:
		return 1
	case c.Box:
		return 0
	}
	return math.Exp(-(dx*dx + dy*dy) / (2 * radius * radius))
}

func (s *som) Search(ctx context.Context, patterns kernel.Input[float32], _ bool, found []kernel.Nearest) error {
	for i := 0; i < len(found) && ctx.Err() == nil; i++ {
		found[i] = s.nearest(s.row(patterns.Values, i))
	}
	return ctx.Err()
}

func (s *som) Online(ctx context.Context, patterns kernel.Input[float32], steps []kernel.SOMStep) error {
	for t := 0; t < len(steps) && ctx.Err() == nil; t++ {
		x := s.row(patterns.Values, t)
		winner := int(s.nearest(x).Unit)
		for unit, w := range s.weights {
			pull := steps[t].Rate * s.h(winner, unit, steps[t].Radius)
			for i := range w {
				if x[i] != kernel.Gap {
					w[i] += pull * (x[i] - w[i])
				}
			}
		}
	}
	return ctx.Err()
}

func (s *som) Batch(ctx context.Context, patterns kernel.Input[float32], radii []float64, done func() error) error {
	values := patterns.All(s.config.Stride())
	stride := s.config.Stride()
	for _, radius := range radii {
		sums, present, totals := make([]float64, len(s.weights)*stride), make([]float64, len(s.weights)*stride), make([]float64, len(s.weights))
		s.hits = make([]int, len(s.weights))
		for i := range len(values) / stride {
			if err := ctx.Err(); err != nil {
				return err
			}
			x := s.row(values, i)
			winner, has := int(s.nearest(x).Unit), slices.Repeat([]float64{1}, stride)
			s.hits[winner]++
			for j, v := range x {
				if v == kernel.Gap {
					x[j], has[j] = 0, 0
				}
			}
			for unit := range s.weights {
				h := s.h(winner, unit, radius)
				floats.AddScaled(sums[unit*stride:][:stride], h, x)
				floats.AddScaled(present[unit*stride:][:stride], h, has)
				totals[unit] += h
			}
		}
		for unit, w := range s.weights {
			least := max(math.Exp(-kernel.EmptyCutoff), kernel.LeastPresent*totals[unit])
			for j, sum := range sums[unit*stride:][:stride] {
				if present[unit*stride+j] > least {
					w[j] = sum / present[unit*stride+j]
				}
			}
		}
		if err := done(); err != nil {
			return err
		}
	}
	return nil
}

func (*som) Revisit(int, int64) {}

func (s *som) AddSums(ctx context.Context, patterns []float32, sums []float64) error {
	features := s.config.Features
	for i := 0; i < len(patterns)/s.config.Stride() && ctx.Err() == nil; i++ {
		x := s.row(patterns, i)
		cell := sums[int(s.nearest(x).Unit)*s.config.Cell(s.gaps):]
		cell[features]++
		for j, v := range x[:features] {
			if v == kernel.Gap {
				continue
			}
			cell[j] += v
			if s.gaps {
				cell[features+1+j]++
			}
		}
	}
	return ctx.Err()
}

func (s *som) Update(ctx context.Context, sums []float64, radius float64) error {
	features, cell := s.config.Features, s.config.Cell(s.gaps)
	totals := make([]float64, len(sums))
	for winner := 0; winner < len(s.weights) && ctx.Err() == nil; winner++ {
		for unit := 0; unit < len(s.weights) && sums[winner*cell+features] > 0; unit++ {
			floats.AddScaled(totals[unit*cell:][:cell], s.h(winner, unit, radius), sums[winner*cell:][:cell])
		}
	}
	for unit, w := range s.weights {
		total := totals[unit*cell:]
		for j, sum := range total[:features] {
			present := total[features]
			if s.gaps {
				present = total[features+1+j]
			}
			if present > max(math.Exp(-kernel.EmptyCutoff), kernel.LeastPresent*total[features]) {
				w[j] = sum / present
			}
		}
	}
	return ctx.Err()
}

func (s *som) Hits() ([]int, error) { return s.hits, nil }

func (s *som) Weights() (weights []float32, _ error) {
	for _, w := range s.weights {
		weights = append(weights, narrow(w)...)
	}
	return weights, nil
}

func (s *som) Close() {}
